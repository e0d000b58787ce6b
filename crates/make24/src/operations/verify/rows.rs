//! The pass over every row: that it is there, that its columns agree, and that its witness holds.

use make24_census::{Column, Columns, Game};
use make24_check::{Hands, PRIME, Reason, Residue, Rules, has_checksum, judge_witness};
use make24_core::hand_text;
use make24_core::parallel;
use make24_store::{Cell, Digester, Row};
use num_bigint::BigUint;

use super::Check;
use super::fault::{RowFault, Stop};
use super::proof::Claims;

/// Witnesses that are judged together, on all threads.
const BATCH: usize = 8_192;

/// The row that should come next.
#[derive(Default)]
pub(super) struct Expected {
    pub id: i64,
    pub cards: Vec<u64>,
    pub hand: String,
    target: i64,
    game_label: String,
    /// The cells that follow from its hand.
    pub of_hand: Vec<(Column, Cell<'static>)>,
}

struct Witness {
    cards: Vec<u64>,
    target: i64,
    text: String,
}

/// What a batch of witnesses takes: each card is a word, and at most three more as text.
pub(super) fn waiting_bytes(game: &Game) -> usize {
    BATCH * (size_of::<Witness>() + 4 * size_of::<u64>() * game.cards)
}

pub(super) struct Read {
    /// The unsolvable rows, and the solvable.
    pub by_solvable: [u64; 2],
    pub witnesses: u64,
    /// What their counts add up to at the checksum's point.
    pub claimed: Residue,
    pub digest: String,
}

/// Whether one column of the expected row fits `solvable`.
fn agrees(column: Column, row: &Row<'_>, expected: &Expected, solvable: bool) -> bool {
    let is_there = || (row.cell(column) != Cell::Null) == solvable;
    match column {
        // These follow from the hand and the game.
        Column::HandId
        | Column::Hand
        | Column::Target
        | Column::Cards
        | Column::Orderings
        | Column::Deals
        | Column::Game
        | Column::Size => true,
        Column::Solvable => row.flag(column).is_some(),
        Column::Witness | Column::Needs | Column::CardsUsed => is_there(),
        Column::Expressions | Column::Solutions => {
            row.whole(column).is_some_and(|count| count.signum() == i64::from(solvable))
        }
        Column::Complexity | Column::Difficulty | Column::NoviceDifficulty => {
            is_there() && row.real(column).is_none_or(f64::is_finite)
        }
        Column::NearestWhole => (row.whole(column) == Some(expected.target)) == solvable,
        Column::Distance => (row.whole(column) == Some(0)) == solvable,
        Column::TargetsMade
        | Column::FirstMissed
        | Column::HandsSolvable
        | Column::RateByHand
        | Column::RateByDraw
        | Column::RateByDeal
        | Column::DrawsSolvable
        | Column::DealsSolvable
        | Column::AllHands
        | Column::AllDraws
        | Column::AllDeals => unreachable!("sums are checked apart"),
    }
}

/// Empties `waiting`, and names the first witness that fails.
fn judge(waiting: &mut Vec<Witness>, rules: &Rules) -> Result<(), Stop> {
    let reasons = parallel::map(&*waiting, |Witness { cards, target, text }| {
        judge_witness(text, cards, *target, rules).reason
    });
    match waiting.drain(..).zip(reasons).find(|&(_, reason)| reason != Reason::Ok) {
        Some((Witness { cards, target, text }, reason)) => {
            Err(RowFault::Witness { witness: text, reason }.at(&cards, target))
        }
        None => Ok(()),
    }
}

/// A count that is absent, or too large, is null.
pub(super) fn count_cell(count: Option<BigUint>) -> Cell<'static> {
    count.and_then(|count| count.try_into().ok()).map_or(Cell::Null, Cell::Whole)
}

impl Expected {
    pub fn of(game: &Game) -> Self {
        Self { game_label: game.label(), ..Self::default() }
    }

    pub fn deal(
        &mut self,
        (id, cards): (i64, Vec<u64>),
        game: &Game,
        rules: &Rules,
        columns: Columns,
    ) {
        (self.id, self.hand) = (id, hand_text(&cards));
        let cell = |column| match column {
            Column::Cards => Some(Cell::Text(format!("[{}]", self.hand.replace(' ', ",")).into())),
            Column::Orderings => Some(count_cell(Some(Hands::orderings(&cards, rules)))),
            Column::Deals => {
                Some(count_cell(Hands::deals(&cards, |card| game.deck.copies_of(card), rules)))
            }
            Column::Game => Some(Cell::Text(self.game_label.clone().into())),
            Column::Size => Some(Cell::Whole(cards.len() as i64)),
            _ => None,
        };
        self.of_hand = columns.iter().filter_map(|column| Some((column, cell(column)?))).collect();
        self.cards = cards;
    }

    /// Which of `hand_id`, `hand` and `target` the row has right.
    fn matches(&self, row: &Row<'_>) -> [bool; 3] {
        [
            row.whole(Column::HandId) == Some(self.id),
            row.text(Column::Hand) == Some(&self.hand),
            row.whole(Column::Target) == Some(self.target),
        ]
    }

    /// The fault of a row that is not the expected one.
    fn misplaced(&self, row: &Row<'_>, game: &Game) -> RowFault {
        let is_a_target =
            row.whole(Column::Target).is_some_and(|target| game.targets.contains(&target));
        let (column, right) = match self.matches(row) {
            [false, true, true] => (Column::HandId, self.id.to_string()),
            [true, false, true] => (Column::Hand, self.hand.clone()),
            [true, true, false] if !is_a_target => (Column::Target, self.target.to_string()),
            _ => {
                let (id, target) = (row.cell(Column::HandId), row.cell(Column::Target));
                let hand = row.text(Column::Hand).unwrap_or_default();
                return RowFault::Missing {
                    id: self.id,
                    found: format!("hand_id {id}, {hand:?} for {target}"),
                };
            }
        };
        RowFault::Wrong { column, stated: row.cell(column).to_string(), right }
    }

    fn check_hand(&self, row: &Row<'_>) -> Result<(), RowFault> {
        let check =
            |(column, right): &(_, _)| RowFault::unless_equal(*column, &row.cell(*column), right);
        self.of_hand.iter().try_for_each(check)
    }
}

impl Check<'_> {
    pub fn read_rows(&self) -> Result<Read, Stop> {
        let (stored, game, progress) = (self.stored, &self.stored.game, self.job.progress);
        let (targets, hands) = (game.targets.len() as u64, game.dealer().count());
        let mut dealt = self.game.hands();
        let mut expected = Expected::of(game);
        // Moves on to the row with this number, if the game has one.
        let mut expect = |expected: &mut Expected, row: u64| {
            if row.is_multiple_of(targets) {
                expected.deal(dealt.next()?, game, &self.game.rules, stored.columns);
                progress.advance((row / targets) as f64 / hands as f64);
            }
            expected.target = game.targets[(row % targets) as usize];
            Some(())
        };

        progress.phase("checking rows", 0.0);
        let (mut by_solvable, mut witnesses, mut waiting) = ([0; 2], 0, Vec::new());
        let (mut claims, mut digester) =
            (Claims::new(&self.game, &self.point), Digester::new(game, stored.columns));
        let has_checksum = has_checksum(&self.game);
        stored.each_row(Columns::all(), &self.job.resources.cancel, |row| {
            let rows: u64 = by_solvable.iter().sum();
            if rows > 0 && expected.matches(row) == [true; 3] {
                return Err(RowFault::Repeated.at(&expected.cards, expected.target));
            }
            expect(&mut expected, rows).ok_or(Stop::SurplusRows(rows))?;
            let at_this_row = |fault: RowFault| fault.at(&expected.cards, expected.target);
            if expected.matches(row) != [true; 3] {
                return Err(at_this_row(expected.misplaced(row, game)));
            }
            expected.check_hand(row).map_err(at_this_row)?;
            let solvable = row.flag(Column::Solvable) == Some(true);
            if let Some(column) =
                stored.columns.iter().find(|&column| !agrees(column, row, &expected, solvable))
            {
                return Err(self.explain(row, column));
            }
            // The checksum would not see a count that is too large by the prime.
            if has_checksum && row.whole(Column::Expressions) >= Some(PRIME.cast_signed()) {
                return Err(self.explain(row, Column::Expressions));
            }
            claims.add(row);
            digester.add(row);
            by_solvable[usize::from(solvable)] += 1;
            if let Some(text) = row.text(Column::Witness) {
                waiting.push(Witness {
                    cards: expected.cards.clone(),
                    target: expected.target,
                    text: text.into(),
                });
                witnesses += 1;
            }
            if waiting.len() == BATCH { judge(&mut waiting, &self.game.rules) } else { Ok(()) }
        })?;
        judge(&mut waiting, &self.game.rules)?;
        match expect(&mut expected, by_solvable.iter().sum()) {
            Some(()) => Err(RowFault::MissingToTheEnd.at(&expected.cards, expected.target)),
            None => {
                Ok(Read { by_solvable, witnesses, claimed: claims.sum, digest: digester.digest() })
            }
        }
    }
}
