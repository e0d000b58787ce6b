//! The pass over every row: that it is there, that its columns agree, and that its witness holds.

use make24_census::{Column, Columns, Game};
use make24_check::{Hands, Reason, Rules, judge_witness};
use make24_core::hand_text;
use make24_store::{Row, Stored};
use rayon::prelude::*;

use super::recount::{Claim, Sample};
use super::{RowFault, Stop};
use crate::operations::Job;
use crate::operations::checker::plain_rules;

/// Witnesses that are judged together, on all threads.
const BATCH: usize = 8_192;

/// The row that should come next.
struct Expected {
    id: i64,
    cards: Vec<u64>,
    hand: String,
    target: i64,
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
    pub rows: u64,
    pub witnesses: u64,
}

/// Whether one column of the expected row fits its hand and `solvable`.
fn agrees(column: Column, row: &Row<'_>, expected: &Expected, solvable: bool, game: &Game) -> bool {
    let Expected { cards, hand, .. } = expected;
    let is_score =
        |score: Option<f64>| score.map_or(!solvable, |score| solvable && score.is_finite());
    match column {
        // These made it the expected row.
        Column::HandId | Column::Hand | Column::Target | Column::Solvable => true,
        Column::Cards => row.text(column).is_some_and(|list| {
            list.trim_matches(['[', ']']).split(',').map(str::trim).eq(hand.split(' '))
        }),
        Column::Orderings => {
            row.whole(column).is_some_and(|n| Hands::orderings(cards).try_into() == Ok(n))
        }
        Column::Deals => {
            let deals = Hands::deals(cards, |card| game.deck.copies_of(card));
            row.whole(column).zip(deals).is_some_and(|(n, deals)| deals.try_into() == Ok(n))
        }
        Column::Witness => row.text(column).is_some() == solvable,
        Column::Expressions | Column::Solutions => {
            row.whole(column).is_some_and(|count| count.signum() == i64::from(solvable))
        }
        Column::Complexity => {
            is_score(row.real(column)) && row.real(column).is_none_or(|cost| cost >= 0.0)
        }
        Column::Difficulty => is_score(row.real(column)),
        Column::NearestWhole => (row.whole(column) == Some(expected.target)) == solvable,
        Column::Distance => {
            let distance = row.whole(column).map(u64::try_from);
            let gap = row
                .whole(Column::NearestWhole)
                .map(|nearest| Ok(nearest.abs_diff(expected.target)));
            (distance == Some(Ok(0))) == solvable && (gap.is_none() || gap == distance)
        }
        Column::CardsUsed => {
            let fewest = if game.rules.use_all { cards.len() } else { 1 };
            row.whole(column).map_or(!solvable, |used| {
                solvable && (fewest as i64..=cards.len() as i64).contains(&used)
            })
        }
        Column::Needs => row.text(column).is_some() == solvable,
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
        | Column::AllDeals => unreachable!("rows that sum others are refused"),
    }
}

/// Checks that a row is the expected one and that its columns agree, and returns `solvable`.
fn check_row(stored: &Stored, row: &Row<'_>, expected: &Expected) -> Result<bool, RowFault> {
    let (id, hand, target) =
        (row.whole(Column::HandId), row.text(Column::Hand), row.whole(Column::Target));
    if (id, hand, target) != (Some(expected.id), Some(&expected.hand), Some(expected.target)) {
        let show = |number: Option<i64>| number.map_or("null".into(), |number| number.to_string());
        let found =
            format!("hand_id {}, {:?} for {}", show(id), hand.unwrap_or_default(), show(target));
        return Err(RowFault::Missing { id: expected.id, found });
    }
    let solvable = row.flag(Column::Solvable).ok_or(RowFault::Undecided)?;
    match stored
        .columns
        .iter()
        .find(|&column| !agrees(column, row, expected, solvable, &stored.game))
    {
        Some(column) => Err(RowFault::Disagrees(column.name())),
        None => Ok(solvable),
    }
}

/// Empties `waiting`, and names the first witness that fails.
fn judge(waiting: &mut Vec<Witness>, rules: &Rules) -> Result<(), Stop> {
    let failure = waiting.par_drain(..).find_map_first(|Witness { cards, target, text }| {
        let reason = judge_witness(&text, &cards, target, rules).reason;
        (reason != Reason::Ok).then_some(Stop::Row {
            cards,
            target,
            fault: RowFault::Witness { witness: text, reason },
        })
    });
    failure.map_or(Ok(()), Err)
}

/// Checks the rows of a game of this many `hands`, and offers them to `sample`.
pub(super) fn check_all(
    stored: &Stored,
    hands: u64,
    sample: &mut Sample,
    job: Job<'_>,
) -> Result<Read, Stop> {
    let (game, rules) = (&stored.game, plain_rules(&stored.game.rules));
    let targets = game.targets.len() as u64;
    let is_kept = |(_, cards): &(i64, Vec<u64>)| {
        let held = |values: &[u64]| cards.iter().filter(|card| values.contains(card)).count();
        game.holdings.iter().all(|holding| holding.cards.contains(&held(&holding.values)))
    };
    let mut dealt =
        (0..).zip(Hands::new(&game.deck.iter().collect::<Vec<_>>(), game.cards)).filter(is_kept);
    let mut expected = Expected { id: -1, cards: Vec::new(), hand: String::new(), target: 0 };
    // Moves on to the row with this number, if the game has one.
    let mut expect = |expected: &mut Expected, row: u64| {
        if row.is_multiple_of(targets) {
            (expected.id, expected.cards) = dealt.next()?;
            expected.hand = hand_text(&expected.cards);
            job.progress.advance((row / targets) as f64 / hands as f64);
        }
        expected.target = game.targets[(row % targets) as usize];
        Some(())
    };

    job.progress.phase("checking rows", 0.0);
    let mut read = Read { rows: 0, witnesses: 0 };
    let mut waiting = Vec::new();
    stored.each_row(Columns::all(), &job.resources.cancel, |row| {
        expect(&mut expected, read.rows).ok_or(Stop::SurplusRows(read.rows))?;
        read.rows += 1;
        let (cards, target) = (|| expected.cards.clone(), expected.target);
        let solvable = check_row(stored, row, &expected).map_err(|fault| Stop::Row {
            cards: cards(),
            target,
            fault,
        })?;
        let (expressions, solutions) =
            (row.whole(Column::Expressions), row.whole(Column::Solutions));
        let witness = row.text(Column::Witness);
        // A witness is all the proof that a solvable row needs, unless it has counts.
        if witness.is_none() || expressions.or(solutions).is_some() {
            sample.offer(solvable, || Claim {
                cards: cards(),
                target,
                solvable,
                expressions,
                solutions,
            });
        }
        waiting.extend(witness.map(|text| Witness { cards: cards(), target, text: text.into() }));
        read.witnesses += u64::from(witness.is_some());
        if waiting.len() == BATCH { judge(&mut waiting, &rules) } else { Ok(()) }
    })?;
    judge(&mut waiting, &rules)?;
    match expect(&mut expected, read.rows) {
        Some(()) => Err(Stop::Row {
            cards: expected.cards,
            target: expected.target,
            fault: RowFault::MissingToTheEnd,
        }),
        None => Ok(read),
    }
}
