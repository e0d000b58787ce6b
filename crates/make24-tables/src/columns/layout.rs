//! Where a table keeps its puzzles, and each row's puzzle.

use std::borrow::Cow;
use std::ops::Range;

use super::chooser::Chooser;
use super::place::{Place, Values};
use super::{Answers, ColumnError, RowError, Sought};
use crate::answers::{answer_text, each_answer};
use crate::cards::excerpt;
use crate::{Batch, CardError, Fraction, HandStyle, Result, Table, parse_cards, parse_target};

/// One row, read.
pub struct Puzzle<'a> {
    /// Sorted, unless the game keeps their order.
    pub cards: Vec<Fraction>,
    /// The row's own, or the game's.
    pub target: Fraction,
    /// As many as are sought.
    pub answers: Vec<Cow<'a, str>>,
    /// Its value in each of the columns that rows are grouped by.
    pub group: Vec<Cow<'a, str>>,
}

/// Where a row's target is.
enum Target {
    /// It has none of its own.
    Usual,
    At(Place),
    AfterTheHand,
}

/// Where a table keeps its puzzles.
pub struct Layout {
    hand: Vec<Place>,
    target: Target,
    answer: Option<Place>,
    answers: Answers,
    group: Vec<Place>,
    style: HandStyle,
    /// No target was found or given, and each hand seems to end in one.
    pub seems_to_have_targets_last: bool,
}

impl Layout {
    /// # Errors
    ///
    /// If a column is missing, or two fit equally.
    pub fn find(table: &Table, sought: &Sought<'_>) -> Result<Self> {
        let (chooser, choices) = (Chooser::new(table, sought)?, sought.choices);
        let sources = [
            ("--target", sought.fixed_target),
            ("--target-column", choices.target.is_some()),
            ("--target-last", choices.target_last),
        ];
        let given: Vec<_> =
            sources.iter().filter(|source| source.1).map(|source| source.0).collect();
        let target = match (&given[..], &choices.target) {
            ([first, second, ..], _) => return Err(ColumnError::TwoTargets(first, second).into()),
            (_, Some(name)) => Some(chooser.named("--target-column", name)?),
            ([], None) => chooser.target()?,
            ([_], None) => None,
        };
        let mut answer = match &choices.answer {
            Some(name) => Some(chooser.named("--answer-column", name)?),
            None if sought.answers == Answers::None => None,
            None => chooser.answer(target.as_ref())?,
        };
        let mut hand = match &choices.hand {
            Some(names) => chooser.all_named("--hand-column", names)?,
            None => chooser.hand(&target.iter().chain(&answer).collect::<Vec<_>>())?,
        };
        if sought.answers != Answers::None && answer.is_none() {
            answer = Some(chooser.unnamed_answer(&hand.iter().chain(&target).collect::<Vec<_>>())?);
        }
        let seems_to_have_targets_last = given.is_empty()
            && target.is_none()
            && sought.style.seem_to_end_in_targets(&first_hands(&chooser, &hand)?);
        let target = match target {
            Some(place) => Target::At(place),
            None if !choices.target_last => Target::Usual,
            None if hand.len() == 1 => Target::AfterTheHand,
            None => Target::At(hand.remove(hand.len() - 1)),
        };
        let group =
            choices.by.as_ref().map(|names| chooser.all_named("--by", names)).transpose()?;
        Ok(Self {
            hand,
            target,
            answer,
            answers: sought.answers,
            group: group.unwrap_or_default(),
            style: sought.style,
            seems_to_have_targets_last,
        })
    }

    /// Whether each row has its own target.
    pub fn has_targets(&self) -> bool {
        !matches!(self.target, Target::Usual)
    }

    fn target_place(&self) -> Option<&Place> {
        if let Target::At(place) = &self.target { Some(place) } else { None }
    }

    /// The columns that it reads, ascending.
    pub fn columns(&self) -> Vec<usize> {
        let places =
            self.hand.iter().chain(self.target_place()).chain(&self.answer).chain(&self.group);
        let mut all: Vec<_> = places.map(|place| place.column).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The names of the columns that rows are grouped by.
    pub fn group_names(&self) -> Vec<String> {
        self.group.iter().map(|place| place.name.clone()).collect()
    }

    /// The columns that hands are taken from, quoted.
    pub fn hand_names(&self) -> String {
        self.hand.iter().map(|place| excerpt(&place.name)).collect::<Vec<_>>().join(", ")
    }

    /// Says which columns were taken. `target` is for rows that have none.
    pub fn describe(&self, target: Fraction) -> String {
        let quoted = |place: &Place| excerpt(&place.name);
        let hands = self.hand_names();
        let answers = self
            .answer
            .as_ref()
            .map_or(String::new(), |at| format!(", answers from {}", quoted(at)));
        let targets = match &self.target {
            Target::At(place) => format!("targets from {}", quoted(place)),
            Target::AfterTheHand => "the last number of each hand as its target".to_owned(),
            Target::Usual => format!("the target {target} for every row"),
        };
        format!("took hands from {hands}{answers}, and {targets}")
    }

    /// Whether a row left one of its columns of cards empty.
    pub fn is_short(&self, puzzle: &Puzzle<'_>) -> bool {
        puzzle.cards.len() < self.hand.len()
    }

    /// The cards in these columns of hands, and the target if it follows them.
    fn cards(
        &self,
        hand: &mut [Values<'_>],
        batch: &Batch,
        row: usize,
    ) -> std::result::Result<(Vec<Fraction>, Option<Fraction>), RowError> {
        batch.faults[row].clone().map_or(Ok(()), Err)?;
        Ok(match (hand, &self.target) {
            ([cells], Target::AfterTheHand) => {
                let (cards, target) = self.style.hand_and_target(&cells.text(row))?;
                (cards, Some(target))
            }
            ([cells], _) => (self.style.hand(&cells.text(row))?, None),
            (columns, _) => (one_card_each(columns, row, self.style)?, None),
        })
    }

    /// The hand of each row, or why it has none. Its target need not be readable.
    ///
    /// # Errors
    ///
    /// If one of the columns has no text.
    pub fn hands(
        &self,
        batch: &Batch,
    ) -> Result<Vec<std::result::Result<Vec<Fraction>, RowError>>> {
        let mut hand = self
            .hand
            .iter()
            .map(|place| place.values(&batch.columns))
            .collect::<Result<Vec<_>>>()?;
        Ok((0..batch.lines.len()).map(|row| Ok(self.cards(&mut hand, batch, row)?.0)).collect())
    }

    /// The puzzle of each of `rows`, or why it has none. `usual_target` is for rows that have no
    /// target.
    ///
    /// # Errors
    ///
    /// If one of the columns has no text.
    pub fn puzzles<'b>(
        &self,
        batch: &'b Batch,
        rows: Range<usize>,
        usual_target: Fraction,
    ) -> Result<Vec<std::result::Result<Puzzle<'b>, RowError>>> {
        let values = |place: &Place| place.values(&batch.columns);
        let mut hand = self.hand.iter().map(values).collect::<Result<Vec<_>>>()?;
        let mut group = self.group.iter().map(values).collect::<Result<Vec<_>>>()?;
        let mut targets = self.target_place().map(values).transpose()?;
        let mut answers = self.answer.as_ref().map(values).transpose()?;
        let puzzle = |row: usize| {
            let (cards, target) = self.cards(&mut hand, batch, row)?;
            let own_target = targets.as_mut().map(|cells| parse_target(&cells.text(row)));
            Ok(Puzzle {
                cards,
                target: own_target.unwrap_or(Ok(target.unwrap_or(usual_target)))?,
                answers: match (answers.as_mut(), self.answers) {
                    (Some(cells), Answers::One) => vec![answer_text(cells.text(row))],
                    (Some(cells), Answers::Each) => each_answer(cells.text(row)),
                    _ => Vec::new(),
                },
                group: group.iter_mut().map(|cells| cells.text(row)).collect(),
            })
        };
        Ok(rows.map(puzzle).collect())
    }
}

/// The cards of the first rows, in the order written.
fn first_hands(chooser: &Chooser<'_>, hand: &[Place]) -> Result<Vec<Vec<Fraction>>> {
    let columns =
        hand.iter().map(|place| Ok(chooser.seen(place)?.hands)).collect::<Result<Vec<_>>>()?;
    let cards = |row: usize| {
        columns.iter().flat_map(|cells| cells.get(row)).flatten().flatten().copied().collect()
    };
    let rows = (0..columns[0].len()).map(cards);
    Ok(rows.filter(|cards: &Vec<Fraction>| !cards.is_empty()).collect())
}

/// An empty cell is no card. `4,0` or `1 000` in a cell must not become two.
fn one_card_each(
    columns: &mut [Values<'_>],
    row: usize,
    style: HandStyle,
) -> std::result::Result<Vec<Fraction>, RowError> {
    let texts: Vec<_> = columns.iter_mut().map(|cells| cells.text(row)).collect();
    // The commas of `1,000,24` would have made it three cells.
    if texts.iter().any(|text| text.starts_with('0'))
        && let Err(grouped @ CardError::Thousands(_)) = parse_cards(&texts.join(" "), style.letters)
    {
        return Err(grouped.into());
    }
    let mut hand = Vec::new();
    for text in &texts {
        match (&parse_cards(text, style.letters)?[..], parse_target(text)) {
            (cards @ ([] | [_]), _) => hand.extend(cards),
            (_, Ok(card)) => hand.push(card),
            _ => return Err(RowError::NotOneCard(excerpt(text))),
        }
    }
    Ok(style.arranged(hand)?)
}
