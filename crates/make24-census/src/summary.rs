//! Exact totals over a census: how much is solvable, by hand, by draw and by deal.

use make24_core::{Ways, orderings};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::{Game, Rows};

/// The unsolvable rows that a summary remembers.
const LISTED: usize = 100;

/// A sum of [`Ways`]. Under 2^64 terms of one word each cannot overflow two.
#[derive(Clone, Debug, Default)]
struct Sum(u128, BigUint);

impl Sum {
    #[inline]
    fn add(&mut self, ways: &Ways) {
        match ways {
            Ways::Small(ways) => self.0 += u128::from(*ways),
            Ways::Big(ways) => self.1 += ways,
        }
    }

    fn total(&self) -> BigUint {
        &self.1 + self.0
    }
}

/// Hands, draws and deals.
#[derive(Clone, Debug, Default)]
struct Weights([Sum; 3]);

impl Weights {
    fn merge(&mut self, other: &Self) {
        for (sum, other) in self.0.iter_mut().zip(&other.0) {
            sum.0 += other.0;
            sum.1 += &other.1;
        }
    }
}

/// So many solvable out of so many.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Rate {
    pub solvable: BigUint,
    pub of: BigUint,
}

impl Rate {
    /// From 0 to 1.
    pub fn fraction(&self) -> f64 {
        let excess = self.of.bits().saturating_sub(512);
        let size = |count: &BigUint| (count >> excess).to_f64().unwrap_or(f64::NAN);
        size(&self.solvable) / size(&self.of)
    }
}

/// One rate under each weighting of the hands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Rates {
    pub by_hand: Rate,
    pub by_draw: Rate,
    /// Absent when copies are unlimited.
    pub by_deal: Option<Rate>,
}

/// Totals over some of a census's hands.
#[derive(Clone, Debug)]
pub struct Summary {
    all: Weights,
    /// For each target. Most rows are solvable, so these are the fewer additions.
    unsolvable: Vec<Weights>,
    dealt: bool,
    /// Hands that make every target.
    pub complete_hands: u64,
    /// The sum of `expressions`.
    pub expressions: u128,
    /// The sum of `solutions`.
    pub solutions: u128,
    /// The first unsolvable rows, as hand and target.
    pub first_unsolvable: Vec<(Vec<u64>, i64)>,
}

impl Summary {
    /// Of no hands.
    pub fn new(game: &Game) -> Self {
        Self {
            all: Weights::default(),
            unsolvable: vec![Weights::default(); game.targets.len()],
            dealt: game.deck.size().is_some(),
            complete_hands: 0,
            expressions: 0,
            solutions: 0,
            first_unsolvable: Vec::new(),
        }
    }

    pub(crate) fn of(game: &Game, slices: &[Rows]) -> Self {
        let mut summary = Self::new(game);
        let sum = |counts: &[i64]| {
            counts.iter().map(|count| u128::from(count.unsigned_abs())).sum::<u128>()
        };
        for rows in slices {
            for (cards, solvable) in
                rows.cards.chunks(game.cards).zip(rows.solvable.chunks(game.targets.len()))
            {
                summary.add_hand(game, cards, solvable);
            }
            summary.expressions += sum(&rows.expressions);
            summary.solutions += sum(&rows.solutions);
        }
        summary
    }

    /// Adds one hand, with whether it makes each target.
    pub fn add_hand(&mut self, game: &Game, cards: &[u64], solvable: &[bool]) {
        let deals = if self.dealt { game.deck.deals(cards) } else { None };
        let ways = [Ways::Small(1), orderings(cards), deals.unwrap_or(Ways::Small(0))];
        let add = |weights: &mut Weights| {
            weights.0.iter_mut().zip(&ways).for_each(|(sum, ways)| sum.add(ways))
        };
        add(&mut self.all);
        self.complete_hands += u64::from(!solvable.contains(&false));
        for at in (0..solvable.len()).filter(|&at| !solvable[at]) {
            add(&mut self.unsolvable[at]);
            if self.first_unsolvable.len() < LISTED {
                self.first_unsolvable.push((cards.to_vec(), game.targets[at]));
            }
        }
    }

    /// Adds the totals of other hands.
    pub fn merge(&mut self, other: Self) {
        self.all.merge(&other.all);
        self.unsolvable.iter_mut().zip(&other.unsolvable).for_each(|(own, other)| own.merge(other));
        self.complete_hands += other.complete_hands;
        self.expressions += other.expressions;
        self.solutions += other.solutions;
        self.first_unsolvable.extend(other.first_unsolvable);
        self.first_unsolvable.sort();
        self.first_unsolvable.truncate(LISTED);
    }

    /// How many hands.
    pub fn hands(&self) -> u64 {
        self.all.0[0].0 as u64
    }

    /// How many rows.
    pub fn rows(&self) -> u64 {
        self.hands() * self.unsolvable.len() as u64
    }

    /// How many rows are unsolvable.
    pub fn unsolvable(&self) -> u64 {
        self.unsolvable.iter().map(|weights| weights.0[0].0 as u64).sum()
    }

    /// The rates of each target, in order.
    pub fn target_rates(&self) -> impl Iterator<Item = Rates> + '_ {
        self.unsolvable.iter().map(|unsolvable| self.rates_of(unsolvable, 1))
    }

    /// The rates over all rows.
    pub fn rates(&self) -> Rates {
        let mut unsolvable = Weights::default();
        self.unsolvable.iter().for_each(|weights| unsolvable.merge(weights));
        self.rates_of(&unsolvable, self.unsolvable.len())
    }

    fn rates_of(&self, unsolvable: &Weights, targets: usize) -> Rates {
        let rate = |at: usize| {
            let of = self.all.0[at].total() * targets;
            Rate { solvable: &of - unsolvable.0[at].total(), of }
        };
        Rates { by_hand: rate(0), by_draw: rate(1), by_deal: self.dealt.then(|| rate(2)) }
    }
}
