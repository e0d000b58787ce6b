//! Reduces the totals of one finished batch of targets to its rows, which take a third of the memory.
//!
//! Where cards may be left out, the rows of a hand follow from those of its sub-hands of one card fewer:
//!
//! ```text
//! sum[h] = scale(h) · totals[h] + Σ sum[h − c],   over the cards c of h
//! ```
//!
//! That counts a selection once for each order in which the other cards can be taken away. The scales
//! make up for it, so that a whole hand of n cards counts every selection n! times.
//!
//! **Time** is one read for each card of each cell, and one trace for each witness that is needed.

use std::hint::select_unpredictable;

use super::trace::Tracer;
use crate::deal::Cards;
use crate::instructions::prefetch;
use crate::join::cells::Cells;
use crate::join::graph::Graph;
use crate::join::semiring::Semiring;
use crate::join::tables::Tables;
use crate::puzzle::OutcomeBuilder;
use crate::score::{Key, Tally, ease_rank};
use crate::witness::{Packed, SmallCards, Tokens};
use crate::{Expression, Outcome};

/// A row is its count with the fields below, the bits of its ease, and its witness.
pub const ROW_WORDS: usize = 3;
/// Eight cards have under 2^39 expressions. The positions of the witness's cards follow the count, and
/// then its cost in hundredths.
const POSITIONS_SHIFT: u32 = 40;
const COST_SHIFT: u32 = 48;

/// The solutions of one hand for one target.
#[derive(Clone, Copy)]
struct Solved {
    count: u64,
    ease: f64,
    /// The [`ease_rank`] of the easiest, its cell, and a bit for the position of each of its cards.
    rank: u64,
    cell: u32,
    positions: u32,
}

fn small(hand: &[u64]) -> SmallCards {
    SmallCards::new(hand).expect("only small cards are settled")
}

/// See [`AnyTables::settle`](crate::join::tables::AnyTables::settle).
pub fn settle<R: Semiring>(tables: &Tables<'_, R>, batch: usize, cells: &Cells) -> Vec<u64> {
    let (problem, hands) = (&tables.context.problem, &tables.context.space.hands);
    let (width, cards) = (problem.batch_targets(), problem.cards());
    let (mut sums, mut scale) = (Vec::<Solved>::new(), 1);
    for size in problem.sizes.clone() {
        scale *= (cards + 1 - size) as u64;
        let none = Solved { count: 0, ease: 0.0, rank: u64::MAX, cell: 0, positions: 0 };
        let smaller = std::mem::replace(&mut sums, vec![none; problem.count(size) * width]);
        for (id, row) in sums.chunks_exact_mut(width).enumerate() {
            let (hand, first) =
                (hands.hand(size, id as u32), problem.first_cell(size) + id * width);
            let times = scale * hands.selections(&hand, true)[0].labellings;
            cells.each_tally(first, width, |at, tally| {
                let Tally { count, best, ease } = tally.repeated(times);
                let (cell, positions) = ((first + at) as u32, (1 << size) - 1);
                row[at] = Solved { count, ease, rank: ease_rank(best, size), cell, positions };
            });
            for position in (0..size).filter(|_| !smaller.is_empty()) {
                let mut rest = Cards::from_slice(&hand);
                rest.remove(position);
                let rest = hands.id(&rest).expect("the deck deals every part of a hand") as usize;
                for (own, more) in row.iter_mut().zip(&smaller[rest * width..]) {
                    // The cards from this position on stand one place later in the larger hand.
                    let later = more.positions >> position << position;
                    let theirs = (more.rank, more.cell, more.positions.wrapping_add(later));
                    let ours = (own.rank, own.cell, own.positions);
                    (own.rank, own.cell, own.positions) =
                        select_unpredictable(more.rank < own.rank, theirs, ours);
                    (own.count, own.ease) = (own.count + more.count, own.ease + more.ease);
                }
            }
        }
    }

    let (mut codes, mut rows) = (vec![0; problem.cells()], vec![0; sums.len() * ROW_WORDS]);
    for (id, rows) in rows.as_chunks_mut::<ROW_WORDS>().0.chunks_mut(width).enumerate() {
        let (hand, sums) = (small(&hands.hand(cards, id as u32)), &sums[id * width..][..width]);
        sums.iter().for_each(|sum| cells.prefetch(sum.cell as usize));
        for (row, sum) in rows.iter_mut().zip(sums).filter(|(_, sum)| sum.count > 0) {
            let (key, cell, positions) =
                (Key::of_rank(sum.rank), sum.cell as usize, u64::from(sum.positions));
            if problem.is_traced() && codes[cell] == 0 {
                let (tracer, cards) =
                    (Tracer::new(tables, &tables.batches[batch].outside), hand.selected(positions));
                let traced =
                    tracer.witness(cells.traceback(cell), key.0, &Cards::from_iter(cards.iter()));
                codes[cell] = traced
                    .and_then(|traced| traced.tokens.packed())
                    .map_or(0, |packed| packed.codes);
            }
            let fields = positions << POSITIONS_SHIFT | key.hundredths() << COST_SHIFT;
            *row = [(sum.count / scale) | fields, (sum.ease / scale as f64).to_bits(), codes[cell]];
        }
    }
    rows
}

/// See [`AnyTables::settled_outcomes`](crate::join::tables::AnyTables::settled_outcomes).
pub fn outcomes<R: Semiring>(
    tables: &Tables<'_, R>,
    settled: &[Vec<u64>],
    hands: &[&[u64]],
) -> Vec<Outcome> {
    let (problem, rules) = (&tables.context.problem, tables.semiring.graph().rules());
    let mut outcomes = Vec::with_capacity(hands.len() * problem.targets.len());
    for &hand in hands {
        let id = tables.context.space.hands.id(hand).expect("the deck deals this hand") as usize;
        let (builder, first, cards) =
            (OutcomeBuilder::new(hand, problem.wanted), id * problem.batch_targets(), small(hand));
        for (rows, batch) in settled.iter().zip(&tables.batches) {
            let (rows, later) =
                rows.as_chunks::<ROW_WORDS>().0[first..].split_at(batch.targets.len());
            prefetch(&later[..later.len().min(rows.len())]);
            outcomes.extend(rows.iter().map(|&[word, ease, codes]| {
                let (count, best) =
                    (word % (1 << POSITIONS_SHIFT), Key::of_cost(word >> COST_SHIFT).0);
                let mut outcome =
                    builder.outcome(Tally { count, best, ease: f64::from_bits(ease) });
                let tokens = || {
                    Tokens::Packed(Packed { codes, cards: cards.selected(word >> POSITIONS_SHIFT) })
                };
                outcome.witness = (codes != 0).then(|| Expression::of(tokens(), rules));
                outcome
            }));
        }
    }
    outcomes
}
