//! How the join is cut into passes, and what it will cost.
//!
//! Every expression has exactly one lowest node that holds over half the cards. That node cuts
//! the hand into a context and two children. The largest of the three is indexed, and the other
//! two are combined and looked up in the index. A *pass* handles one index.

use super::JoinGame;
use super::kernel::BLOCK;
use super::tables::{Pairing, Tables};
use super::totals::Totals;
use super::weight::Direction;
use crate::{Estimate, Op, suits_machine_numbers};

pub(super) struct Pass {
    /// `Up` combines two children and indexes contexts. `Down` combines a context with a child.
    pub direction: Direction,
    /// The cards of an indexed part. Above half a hand there are no tables, and the pass serves
    /// only `0*x` and `0/x`, under which a cut cannot be found by value.
    pub indexed: usize,
    /// The sizes of the smaller child.
    pub smaller: Vec<usize>,
}

impl Pass {
    pub fn all(cards: usize) -> Vec<Self> {
        let half = cards / 2;
        let mut passes = Vec::new();
        let mut add = |direction, indexed, size| match passes
            .iter_mut()
            .find(|p: &&mut Self| (p.direction, p.indexed) == (direction, indexed))
        {
            Some(pass) => pass.smaller.push(size),
            None => passes.push(Self { direction, indexed, smaller: vec![size] }),
        };
        for larger in 1..cards {
            for smaller in
                (1..=larger.min(cards - larger)).filter(|smaller| smaller + larger > half)
            {
                let context = cards - smaller - larger;
                // The target is a leaf of the context, so a context is as large as one more card.
                if context >= larger {
                    add(Direction::Up, context, smaller);
                } else {
                    add(Direction::Down, larger, smaller);
                }
            }
        }
        passes
    }

    /// The pairs of tables that make up one combined part.
    pub fn pairings<'t, const L: usize>(
        &self,
        tables: Tables<'t, L>,
        combined: &[u64],
    ) -> impl Iterator<Item = Pairing<'t, L>> {
        let of_size = move |&size: &usize| {
            // Children of one size take each other's place in the index.
            let twice = self.direction == Direction::Down && size == self.indexed;
            let pairings = tables.pairings(self.direction, combined, size);
            pairings.map(move |pairing| Pairing { twice: twice || pairing.twice, ..pairing })
        };
        self.smaller.iter().flat_map(of_size)
    }

    /// Entries of one indexed table.
    fn indexed_values(&self, game: &JoinGame<'_>, estimate: &Estimate) -> f64 {
        match self.direction {
            Direction::Up => need_values(estimate, self.indexed),
            Direction::Down if self.indexed <= game.cards / 2 => estimate.values(self.indexed),
            Direction::Down => 0.0,
        }
    }

    /// A guess at the time for one target, in nanoseconds.
    pub fn work(&self, game: &JoinGame<'_>, estimate: &Estimate) -> f64 {
        let (combined, values) = (game.cards - self.indexed, self.indexed_values(game, estimate));
        let pairs = |&size: &usize| {
            let rest = combined - size;
            let first = if self.direction == Direction::Up {
                estimate.values(rest)
            } else {
                need_values(estimate, rest)
            };
            crate::estimate::binomial(combined, size) * first * estimate.values(size)
        };
        let probing = 30.0 * self.smaller.iter().map(pairs).sum::<f64>();
        let spreading = game.hands.count(self.indexed) as f64 * (15.0 + values / 3.0);
        if values == 0.0 {
            0.0
        } else {
            game.hands.count(combined) as f64 * (2_000.0 + probing + spreading)
        }
    }
}

fn need_values(estimate: &Estimate, size: usize) -> f64 {
    if size == 0 { 1.0 } else { 1.2 * estimate.values(size + 1) }
}

/// What a join is expected to take.
#[derive(Clone, Copy, Debug)]
pub struct JoinEstimate {
    /// Memory that all threads share.
    pub bytes: f64,
    /// Memory for each thread.
    pub thread_bytes: f64,
    /// Time on one thread.
    pub nanoseconds: f64,
}

impl JoinGame<'_> {
    pub(super) fn sizes(&self) -> Estimate {
        Estimate::new(&self.rules, &self.hands.deck().highest(self.cards), false)
    }

    /// Whether the join gives exact results for this game.
    fn is_supported(&self) -> bool {
        let (deck, rules) = (self.hands.deck(), &self.rules);
        // A cell of a row counts the expressions with one choice of indexed cards, four times
        // over. That is under 2^53 through ten cards. For eleven it is when at least three cards
        // lie outside the indexed part, and they do unless a card or the target is zero.
        let zeros = deck.values()[0] == 0 || self.targets.contains(&0);
        (2..=if zeros { 10 } else { 11 }).contains(&self.cards)
            && rules.use_all
            && rules.ops.has(Op::Add)
            && rules.ops.has(Op::Sub)
            && !(self.wanted.scores() && rules.needs_negatives(self.targets[0]))
            && suits_machine_numbers(rules, &deck.highest(self.cards), self.targets)
            && (0..=self.cards).all(|size| self.hands.count(size) < 1 << 31)
    }

    /// `None` if the join cannot serve this game.
    pub fn estimate(&self) -> Option<JoinEstimate> {
        if !self.is_supported() {
            return None;
        }
        let (sizes, passes, scored) = (self.sizes(), Pass::all(self.cards), self.wanted.scores());
        let count = |size: usize| self.hands.count(size) as f64;
        let (targets, weight) = (self.targets.len() as f64, if scored { 32.0 } else { 16.0 });
        let table = |size: usize, values: f64| count(size) * (150.0 + values * (40.0 + weight));
        let reach: f64 = (1..=self.cards / 2).map(|size| table(size, sizes.values(size))).sum();
        let need: f64 =
            (0..self.cards.div_ceil(2)).map(|size| table(size, need_values(&sizes, size))).sum();
        let postings =
            passes.iter().map(|pass| count(pass.indexed) * pass.indexed_values(self, &sizes));
        let (all_postings, most_postings) =
            (postings.clone().sum::<f64>(), postings.fold(0.0, f64::max));
        let unions =
            4.0 * self.hands.deck().values().len() as f64 * (0..self.cards).map(count).sum::<f64>();
        let totals = count(self.cards) * targets * Totals::bytes_each(scored) as f64;
        let kept_needs = if self.wanted.easiest() { targets } else { 1.0 };
        let rows =
            count(self.cards - 1).min(1e6) * 8.0 * BLOCK as f64 * if scored { 3.0 } else { 1.0 };

        let work: f64 = passes.iter().map(|pass| pass.work(self, &sizes)).sum();
        (most_postings < 2e9).then_some(JoinEstimate {
            bytes: reach
                + kept_needs * need
                + all_postings * (4.0 + weight)
                + 16.0 * most_postings
                + unions
                + totals,
            thread_bytes: rows + 6.0 * most_postings,
            nanoseconds: reach + 10.0 * unions + targets * (2e5 + need + work) * weight / 16.0,
        })
    }
}
