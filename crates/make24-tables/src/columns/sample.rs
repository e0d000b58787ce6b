//! What the first rows of a table hold.

use std::ops::ControlFlow::{Break, Continue};

use arrow_schema::DataType;

use super::place::Place;
use crate::literal::Literal;
use crate::{Batch, Error, Fraction, HandStyle, Result, Table, parse_cards, parse_target};

/// The rows whose content is looked at.
const SAMPLE: usize = 200;
/// A longer cell, in bytes, is a reply or a prompt, and is not searched for numbers.
const LONGEST_HAND: usize = 2_000;
/// The rows whose objects are searched for keys, and how deep.
const SEARCHED_ROWS: usize = 8;
const SEARCHED_DEPTH: usize = 5;

/// A place, and what its first cells look like.
pub(super) struct Seen {
    pub place: Place,
    /// The cards that each cell spells, in its own order, if it spells any.
    pub hands: Vec<Option<Vec<Fraction>>>,
    filled: usize,
    whole_numbers: usize,
}

impl Seen {
    fn look_at(&mut self, cell: &str, style: HandStyle, target_last: bool) {
        self.filled += usize::from(!cell.trim().is_empty());
        if cell.trim().len() > LONGEST_HAND {
            return self.hands.push(None);
        }
        let with_target = || Some(style.hand_and_target(cell).ok().filter(|_| target_last)?.0);
        let cards = || parse_cards(cell, style.letters).ok().filter(|cards| !cards.is_empty());
        let digits = style.digits(cell).filter(|digits| digits.len() >= style.cards);
        self.hands.push(digits.or_else(cards).or_else(with_target));
        self.whole_numbers +=
            usize::from(parse_target(cell).is_ok_and(|target| target.is_integer()));
    }

    pub fn is_empty(&self) -> bool {
        self.filled == 0 && !self.hands.is_empty()
    }

    pub fn is_numeric(&self) -> bool {
        2 * self.whole_numbers > self.filled
    }

    fn mostly(&self, test: impl Fn(&[Fraction]) -> bool) -> bool {
        2 * self.hands.iter().flatten().filter(|hand| test(hand)).count() >= self.filled.max(1)
    }

    pub fn holds_hands(&self) -> bool {
        self.mostly(|hand| hand.len() > 1)
    }

    pub fn holds_one_card(&self) -> bool {
        self.mostly(|hand| hand.len() == 1) && !self.holds_hands()
    }

    /// Whether two places hold the same hands.
    pub fn agrees_with(&self, other: &Self, style: HandStyle) -> bool {
        let hand = |cards: &Option<Vec<Fraction>>| style.arranged(cards.clone()?).ok();
        self.hands.iter().map(hand).eq(other.hands.iter().map(hand))
    }
}

/// Looks at the first rows, however they are cut into batches.
pub(super) fn look_at(
    table: &Table,
    places: Vec<Place>,
    style: HandStyle,
    target_last: bool,
) -> Result<Vec<Seen>> {
    let unseen = |place| Seen { place, hands: Vec::new(), filled: 0, whole_numbers: 0 };
    let mut all: Vec<_> = places.into_iter().map(unseen).collect();
    let mut left = SAMPLE;
    table.each_batch::<Error>(None, |batch| {
        let rows = batch.lines.len().min(left);
        for seen in &mut all {
            if let Ok(mut values) = seen.place.values(&batch.columns) {
                (0..rows).for_each(|row| seen.look_at(&values.text(row), style, target_last));
            }
        }
        left -= rows;
        Ok(if left == 0 { Break(()) } else { Continue(()) })
    })?;
    Ok(all)
}

/// Every column, and then the fields of its structs and objects whose names pass `is_wanted`.
pub(super) fn places(table: &Table, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Place>> {
    let fields = table.schema().fields().iter().enumerate();
    let column = |(column, field): (usize, &arrow_schema::FieldRef)| Place {
        column,
        path: Vec::new(),
        name: field.name().clone(),
    };
    let columns: Vec<Place> = fields.map(column).collect();
    let mut nested = Vec::new();
    table.each_batch::<Error>(None, |batch| {
        for (place, field) in columns.iter().zip(batch.columns.schema_ref().fields()) {
            add_fields(place, Some(field.data_type()), &batch, &mut nested);
        }
        Ok(Break(()))
    })?;
    nested.retain(|place| is_wanted(place.own_name()));
    Ok([columns, nested].concat())
}

fn add_fields(place: &Place, data_type: Option<&DataType>, batch: &Batch, found: &mut Vec<Place>) {
    /// An object with more keys than this is data, not a record.
    const MAX_FIELDS: usize = 100;
    let mut fields: Vec<(String, Option<&DataType>)> = Vec::new();
    if let Some(DataType::Struct(known)) = data_type {
        fields.extend(known.iter().map(|field| (field.name().clone(), Some(field.data_type()))));
    } else if let Ok(mut values) = place.values(&batch.columns) {
        // The text that is kept of a broken row may look like an object too.
        let sound_rows = (0..batch.faults.len()).filter(|&row| batch.faults[row].is_none());
        for text in sound_rows.take(SEARCHED_ROWS).map(|row| values.text(row)) {
            let members = Literal::new(&text).members().filter(|all| all.len() <= MAX_FIELDS);
            for (key, _) in members.unwrap_or_default() {
                if fields.iter().all(|(known, _)| *known != key) {
                    fields.push((key.into_owned(), None));
                }
            }
        }
    }
    for (key, data_type) in fields {
        let inner = place.inside(&key);
        if inner.path.len() < SEARCHED_DEPTH {
            add_fields(&inner, data_type, batch, found);
        }
        found.push(inner);
    }
}
