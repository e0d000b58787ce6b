//! What the first rows of a table hold.

use std::ops::ControlFlow::{Break, Continue};

use arrow_schema::DataType;

use super::Sought;
use super::names::{GAMES, is_among};
use super::pattern::hand_in;
use super::place::Place;
use crate::answers::{holds_objects, prompt_text};
use crate::cells::literal::Literal;
use crate::{Batch, Error, HandStyle, Result, RowError, Table, parse_cards, parse_target};
use make24_core::Fraction;

/// The rows whose content is looked at.
const SAMPLE: usize = 200;
/// A longer cell, in bytes, is a reply or a prompt, and is not searched for numbers.
const LONGEST_HAND: usize = 2_000;
/// The rows whose objects are searched for keys, and how deep.
const SEARCHED_ROWS: usize = 8;
const SEARCHED_DEPTH: usize = 5;

/// A place, and what its first cells look like.
#[derive(Clone)]
pub(super) struct Seen {
    pub place: Place,
    /// The cards that each cell spells, in its own order, if it spells any.
    pub hands: Vec<Option<Vec<Fraction>>>,
    targets: Vec<Option<Fraction>>,
    cells: Counts,
}

/// How many cells are of each kind.
#[derive(Clone, Default)]
struct Counts {
    filled: usize,
    nulls: usize,
    whole_numbers: usize,
    /// A hand and its target, as in `[[3, 9], 27]`.
    pairs: usize,
    formulas: usize,
    objects: usize,
    games: usize,
}

/// The hand of a cell such as `[[3, 9], 27]`.
fn paired_hand(cell: &str) -> Option<&str> {
    match Literal::new(cell).items()?[..] {
        [hand, target] if hand.items().is_some() && parse_target(&target.text()).is_ok() => {
            Some(hand.raw())
        }
        _ => None,
    }
}

impl Seen {
    fn look_at(&mut self, cell: &str, sought: &Sought<'_>) {
        let (style, target_last, counts) =
            (sought.style, sought.choices.target_last, &mut self.cells);
        counts.filled += usize::from(!cell.trim().is_empty());
        counts.objects += usize::from(holds_objects(Literal::new(cell)));
        counts.formulas +=
            usize::from(cell.contains(['+', '*', '×']) && cell.contains(char::is_numeric));
        counts.games +=
            usize::from(is_among(self.place.own_name(), GAMES) && (sought.is_game)(cell));
        if let Some(pattern) = &sought.choices.hand_pattern {
            self.hands.push(hand_in(&prompt_text(cell.into(), false), pattern, style).ok());
        }
        let is_short = cell.trim().len() <= LONGEST_HAND;
        let target = is_short.then(|| parse_target(cell).ok()).flatten();
        self.targets.push(target);
        counts.whole_numbers += usize::from(target.is_some_and(|target| target.is_integer()));
        if sought.choices.hand_pattern.is_some() {
            return;
        }
        if !is_short {
            return self.hands.push(None);
        }
        let paired = paired_hand(cell).filter(|_| !target_last);
        counts.pairs += usize::from(paired.is_some());
        let cell = paired.unwrap_or(cell);
        let with_target = || Some(style.hand_and_target(cell).ok().filter(|_| target_last)?.0);
        let cards = || parse_cards(cell, style.letters).ok().filter(|cards| !cards.is_empty());
        let digits = style.digits(cell).filter(|digits| digits.len() >= style.cards);
        self.hands.push(digits.or_else(cards).or_else(with_target));
    }

    pub fn is_empty(&self) -> bool {
        self.cells.filled == 0 && !self.hands.is_empty()
    }

    pub fn is_mostly_empty(&self) -> bool {
        2 * self.cells.filled < self.hands.len()
    }

    pub fn is_null(&self) -> bool {
        self.is_empty() && self.cells.nulls == self.hands.len()
    }

    fn is_most(&self, cells: usize) -> bool {
        2 * cells > self.cells.filled
    }

    pub fn is_numeric(&self) -> bool {
        self.is_most(self.cells.whole_numbers)
    }

    pub fn holds_targets(&self) -> bool {
        self.is_most(self.targets.iter().flatten().count())
    }

    pub fn holds_pairs(&self) -> bool {
        self.is_most(self.cells.pairs)
    }

    pub fn holds_formulas(&self) -> bool {
        self.is_most(self.cells.formulas)
    }

    pub fn holds_objects(&self) -> bool {
        self.is_most(self.cells.objects)
    }

    pub fn holds_games(&self) -> bool {
        self.is_most(self.cells.games)
    }

    fn mostly(&self, test: impl Fn(&[Fraction]) -> bool) -> bool {
        2 * self.hands.iter().flatten().filter(|hand| test(hand)).count()
            >= self.cells.filled.max(1)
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

    /// Whether two places hold the same targets.
    pub fn has_targets_of(&self, other: &Self) -> bool {
        self.targets == other.targets
    }
}

/// Looks at the first rows, however they are cut into batches.
pub(super) fn look_at(table: &Table, places: Vec<Place>, sought: &Sought<'_>) -> Result<Vec<Seen>> {
    let unseen =
        |place| Seen { place, hands: Vec::new(), targets: Vec::new(), cells: Counts::default() };
    let mut all: Vec<_> = places.into_iter().map(unseen).collect();
    let mut left = SAMPLE;
    table.each_batch::<Error>(None, |batch| {
        let rows = batch.lines.len().min(left);
        for seen in &mut all {
            if let Ok(mut values) = seen.place.values(&batch.columns) {
                // The cells of a row that could not be read may be in the wrong columns.
                for row in (0..rows).filter(|&row| {
                    !matches!(
                        batch.faults[row],
                        Some(RowError::Surplus { .. } | RowError::NotJson(_))
                    )
                }) {
                    let text = values.text(row);
                    seen.cells.nulls += usize::from(text.is_empty() && values.is_null(row));
                    seen.look_at(&text, sought);
                }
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
