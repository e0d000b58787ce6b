//! Where a table keeps its hands, targets and games, and what each row has there.

use std::borrow::Cow;

use arrow_array::RecordBatch;
use regex::Regex;

use super::chooser::Chooser;
use super::pattern::{hand_in, target_in};
use super::place::{Place, Values};
use super::{ColumnError, RowError, RowResult, Sought};
use crate::answers::prompt_text;
use crate::hands::cards::excerpt;
use crate::{Batch, CardError, HandStyle, Result, Table, parse_cards, parse_target};
use make24_core::Fraction;

/// What reading a row has to know of its game.
#[derive(Clone, Copy, Debug)]
pub struct RowStyle {
    pub hand: HandStyle,
    /// The game's target, if it has only one, for a row that has none of its own.
    pub target: Option<Fraction>,
}

enum Target {
    /// The row has no target of its own.
    Usual,
    At(Place),
    InPrompt(Place, Regex),
    AfterTheHand,
}

pub struct PuzzleColumns {
    /// Empty if one hand is given for every row.
    hand: Vec<Place>,
    fixed_hand: Option<String>,
    hand_pattern: Option<Regex>,
    target: Target,
    game: Option<Place>,
    /// No target was found or given, and each hand seems to end in one.
    pub seems_to_have_targets_last: bool,
    /// The column was taken for its name alone, and its first cells are no hands.
    pub(super) seems_to_be_prompts: bool,
}

/// The column of targets that is named, by the user or as targets usually are.
pub(super) fn named_target(chooser: &Chooser<'_>, sought: &Sought<'_>) -> Result<Option<Place>> {
    let choices = sought.choices;
    let sources = [
        ("--target", sought.fixed_target),
        ("--target-column", choices.target.is_some() && choices.target_pattern.is_none()),
        ("--target-pattern", choices.target_pattern.is_some()),
        ("--target-last", choices.target_last),
    ];
    let mut given = sources.iter().filter(|source| source.1).map(|source| source.0);
    if choices.hand_pattern.is_some() && choices.target_last {
        return Err(ColumnError::LastOfPattern.into());
    }
    match (given.next(), given.next(), &choices.target) {
        (Some(first), Some(second), _) => Err(ColumnError::TwoTargets(first, second).into()),
        (.., Some(name)) => chooser.named("--target-column", name).map(Some),
        (None, ..) => chooser.target(),
        _ => Ok(None),
    }
}

impl PuzzleColumns {
    /// Finds the puzzles of a table that has no answers.
    pub fn find(table: &Table, sought: &Sought<'_>) -> Result<Self> {
        let chooser = Chooser::new(table, sought)?;
        Self::choose(&chooser, sought, named_target(&chooser, sought)?, None)
    }

    /// `target` and `answer` are the places that names have already settled.
    pub(super) fn choose(
        chooser: &Chooser<'_>,
        sought: &Sought<'_>,
        mut target: Option<Place>,
        answer: Option<&Place>,
    ) -> Result<Self> {
        let choices = sought.choices;
        if let Some(hand) = &choices.fixed_hand {
            return Self::with_fixed_hand(hand, chooser, sought, target);
        }
        let taken: Vec<_> =
            target.iter().filter(|_| choices.target_pattern.is_none()).chain(answer).collect();
        let is_left_to_us = choices.hand.is_none() && choices.hand_pattern.is_none();
        if let Some(header) =
            chooser.spaced_header().filter(|_| is_left_to_us && !choices.target_last)
        {
            return Err(ColumnError::SpacedColumns(excerpt(header)).into());
        }
        let mut hand = match (&choices.hand, &choices.hand_pattern) {
            (Some(names), None) => chooser.all_named("--hand-column", names)?,
            (Some(name), Some(_)) => vec![chooser.named("--hand-column", name)?],
            (None, None) => chooser.hand(&taken)?,
            (None, Some(_)) => chooser.prompt(&taken)?,
        };
        let first = chooser.seen(&hand[0])?;
        if sought.is_record && first.is_null() {
            return Err(ColumnError::NullHand(excerpt(&first.place.name)).into());
        }
        let is_given = sought.fixed_target
            || choices.target.is_some()
            || choices.target_pattern.is_some()
            || choices.target_last;
        if is_left_to_us && hand.len() == 1 {
            match chooser.numbers_beside(&hand[0]).pop() {
                Some(last) if choices.target_last && last.column > hand[0].column => {
                    target = Some(last)
                }
                Some(numbers) if !is_given => {
                    return Err(ColumnError::UnnamedNumbers(excerpt(&numbers.name)).into());
                }
                _ => {}
            }
        }
        if hand.len() == 1 && first.holds_pairs() {
            hand = vec![first.place.inside("0")];
            let second = chooser.seen(&first.place.inside("1"))?;
            match &target {
                _ if is_given => {}
                Some(named) if !chooser.seen(named)?.has_targets_of(&second) => {
                    let columns =
                        format!("{}, {}", excerpt(&named.name), excerpt(&second.place.name));
                    return Err(ColumnError::Several { what: "target", columns }.into());
                }
                _ => target = Some(second.place),
            }
        }
        if !is_given && target.is_none() {
            target = chooser.unnamed_target(&hand)?;
        }
        let seems_to_have_targets_last = !is_given
            && target.is_none()
            && choices.hand_pattern.is_none()
            && sought.style.seem_to_end_in_targets(&first_hands(chooser, &hand)?);
        let target = match (target, choices.target_pattern.clone()) {
            (place, Some(pattern)) => {
                Target::InPrompt(place.unwrap_or_else(|| hand[0].clone()), pattern)
            }
            (Some(place), None) => Target::At(place),
            (None, None) if !choices.target_last => Target::Usual,
            (None, None) if hand.len() == 1 => Target::AfterTheHand,
            (None, None) => Target::At(hand.remove(hand.len() - 1)),
        };
        let has_no_cards = !first.is_empty() && first.hands.iter().all(Option::is_none);
        Ok(Self {
            hand,
            fixed_hand: None,
            hand_pattern: choices.hand_pattern.clone(),
            target,
            game: chooser.game(),
            seems_to_have_targets_last,
            seems_to_be_prompts: has_no_cards && choices.hand_pattern.is_none(),
        })
    }

    fn with_fixed_hand(
        hand: &str,
        chooser: &Chooser<'_>,
        sought: &Sought<'_>,
        target: Option<Place>,
    ) -> Result<Self> {
        let choices = sought.choices;
        let rivals = [
            ("--hand-column", choices.hand.is_some()),
            ("--hand-pattern", choices.hand_pattern.is_some()),
            ("--target-last", choices.target_last),
            (
                "--target-pattern, or name its column with --target-column",
                choices.target_pattern.is_some() && target.is_none(),
            ),
        ];
        if let Some((option, _)) = rivals.iter().find(|rival| rival.1) {
            return Err(ColumnError::TwoHands(option).into());
        }
        sought.style.typed_hand(hand).map_err(ColumnError::Hand)?;
        let target = match (target, choices.target_pattern.clone()) {
            (Some(place), Some(pattern)) => Target::InPrompt(place, pattern),
            (place, _) => place.map_or(Target::Usual, Target::At),
        };
        Ok(Self {
            hand: Vec::new(),
            fixed_hand: Some(hand.into()),
            hand_pattern: None,
            target,
            game: chooser.game(),
            seems_to_have_targets_last: false,
            seems_to_be_prompts: false,
        })
    }

    pub fn has_targets(&self) -> bool {
        !matches!(self.target, Target::Usual)
    }

    pub fn has_games(&self) -> bool {
        self.game.is_some()
    }

    fn target_place(&self) -> Option<&Place> {
        match &self.target {
            Target::At(place) | Target::InPrompt(place, _) => Some(place),
            Target::Usual | Target::AfterTheHand => None,
        }
    }

    pub(super) fn places(&self) -> impl Iterator<Item = &Place> {
        self.hand.iter().chain(self.target_place()).chain(&self.game)
    }

    /// The columns that it reads, ascending.
    pub fn columns(&self) -> Vec<usize> {
        Place::columns(self.places())
    }

    /// The columns that hands are taken from, quoted.
    pub fn hand_names(&self) -> String {
        if self.fixed_hand.is_some() {
            return "--hand".into();
        }
        self.hand.iter().map(|place| excerpt(&place.name)).collect::<Vec<_>>().join(", ")
    }

    /// Says where targets and games were taken from. `target` is for rows that have none.
    pub(super) fn describe_targets(&self, target: Option<Fraction>) -> String {
        let games =
            self.game.as_ref().map(|place| format!("games from {}, ", excerpt(&place.name)));
        let targets = match (&self.target, target.filter(|_| games.is_none())) {
            (Target::At(place) | Target::InPrompt(place, _), _) => {
                format!("targets from {}", excerpt(&place.name))
            }
            (Target::AfterTheHand, _) => "the last number of each hand as its target".to_owned(),
            (Target::Usual, Some(target)) => format!("the target {target} for every row"),
            (Target::Usual, None) => "the target of each row's game".to_owned(),
        };
        format!("{}and {targets}", games.unwrap_or_default())
    }

    /// Whether a hand of this many cards left one of its columns empty.
    pub fn is_short(&self, cards: usize) -> bool {
        cards < self.hand.len()
    }

    /// What each row has in the column of games, if there is one.
    pub fn games<'b>(&self, batch: &'b RecordBatch) -> Result<Option<Vec<Cow<'b, str>>>> {
        let values = self.game.as_ref().map(|place| place.values(batch)).transpose()?;
        Ok(values.map(|mut values| (0..batch.num_rows()).map(|row| values.text(row)).collect()))
    }

    /// The hand of each row, or why it has none. Its target need not be readable.
    pub fn hands(&self, batch: &Batch, style: HandStyle) -> Result<Vec<RowResult<Vec<Fraction>>>> {
        let mut cells = self.cells(&batch.columns)?;
        let hand = |row: usize| {
            batch.faults[row].clone().map_or(Ok(()), Err)?;
            Ok(cells.cards(row, style)?.0)
        };
        Ok((0..batch.lines.len()).map(hand).collect())
    }

    pub(super) fn cells<'b>(&self, batch: &'b RecordBatch) -> Result<PuzzleCells<'_, 'b>> {
        Ok(PuzzleCells {
            columns: self,
            hand: self.hand.iter().map(|place| place.values(batch)).collect::<Result<_>>()?,
            targets: self.target_place().map(|place| place.values(batch)).transpose()?,
        })
    }
}

/// The cells of those columns in one batch.
pub(super) struct PuzzleCells<'c, 'b> {
    columns: &'c PuzzleColumns,
    hand: Vec<Values<'b>>,
    targets: Option<Values<'b>>,
}

impl PuzzleCells<'_, '_> {
    /// The cards of a row, and the target if it follows them.
    fn cards(
        &mut self,
        row: usize,
        style: HandStyle,
    ) -> RowResult<(Vec<Fraction>, Option<Fraction>)> {
        if let Some(hand) = &self.columns.fixed_hand {
            return Ok((style.typed_hand(hand)?, None));
        }
        Ok(match (&mut self.hand[..], &self.columns.hand_pattern, &self.columns.target) {
            ([cells], Some(pattern), _) => {
                (hand_in(&prompt_text(cells.text(row), false), pattern, style)?, None)
            }
            ([cells], None, Target::AfterTheHand) => {
                let (cards, target) = style.hand_and_target(&cells.text(row))?;
                (cards, Some(target))
            }
            ([cells], None, _) => (style.hand(&cells.text(row))?, None),
            (columns, ..) => (one_card_each(columns, row, style)?, None),
        })
    }

    /// The cards and the target of a row.
    pub fn read(&mut self, row: usize, style: RowStyle) -> RowResult<(Vec<Fraction>, Fraction)> {
        let (cards, last) = self.cards(row, style.hand)?;
        let target = match (&mut self.targets, &self.columns.target) {
            (Some(cells), Target::InPrompt(_, pattern)) => {
                target_in(&prompt_text(cells.text(row), false), pattern)?
            }
            (Some(cells), _) => cells.target(row)?,
            (None, _) => last.or(style.target).ok_or(RowError::NoTarget)?,
        };
        Ok((cards, target))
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
) -> RowResult<Vec<Fraction>> {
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
