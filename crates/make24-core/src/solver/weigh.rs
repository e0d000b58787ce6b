//! Weighs all the expressions of a hand that make a target, and traces the easiest.

use std::ops::ControlFlow::{Break, Continue};

use super::memo::Memoised;
use super::quota::hashed_bytes;
use super::search::{Node, Search};
use super::sieve::{FreeValues, Sieve};
use super::ways::{Operand, Way};
use crate::deal::SubHandId;
use crate::rules::Annihilator;
use crate::score::Tally;
use crate::score::{Key, ease_rank};
use crate::witness::{Step, assemble};
use crate::{Expression, Ops, Steps, Token};

/// The tally of a whole hand, and the selection of cards that its easiest solution uses.
#[derive(Clone, Copy)]
pub(super) struct Weighed {
    pub tally: Tally,
    pub part: SubHandId,
}

impl Weighed {
    pub const NONE: Self = Self { tally: Tally::NONE, part: 0 };
}

impl<N: Memoised> Search<'_, N> {
    /// The expressions of one selection of the cards, with equal cards told apart.
    pub fn weighed(&self, part: SubHandId, tally: Tally) -> Weighed {
        Weighed { tally: tally.repeated(self.sub_hands.labellings(part)), part }
    }

    /// Adds the expressions of another selection.
    pub fn merge(&self, total: &mut Weighed, other: Weighed) {
        let rank =
            |weighed: &Weighed| ease_rank(weighed.tally.best, self.sub_hands.size(weighed.part));
        let easiest =
            if total.tally.count == 0 || rank(&other) < rank(total) { other } else { *total };
        total.tally.include(other.tally);
        total.tally.best = easiest.tally.best;
        total.part = easiest.part;
    }

    /// One target, from the top down.
    pub fn weigh(&self, target: &N) -> Weighed {
        let mut total = Weighed::NONE;
        for part in self.selections() {
            self.merge(&mut total, self.weighed(part, self.tally_of(self.node(part), target)));
        }
        total
    }

    /// All the sorted `targets` in one pass upwards, which beats asking for each when they are many.
    pub fn sweep(&self, targets: &[i64]) -> Vec<Weighed> {
        let (low, high) = (targets[0], targets[targets.len() - 1]);
        let contiguous = high.abs_diff(low) == targets.len() as u64 - 1;
        let position = |value: &N| match value.to_i64().filter(|v| (low..=high).contains(v))? {
            v if contiguous => Some(v.abs_diff(low) as usize),
            v => targets.binary_search(&v).ok(),
        };
        let mut totals = vec![Weighed::NONE; targets.len()];
        for part in self.selections() {
            let mut tallies = vec![Tally::NONE; targets.len()];
            let mut add = |value: &N, tally| {
                if let Some(at) = position(value) {
                    tallies[at].include(tally);
                }
            };
            if self.sub_hands.size(part) <= self.depth.get() || self.rules.unary_room() > 0 {
                let values = self.table(part).values.iter();
                values.for_each(|(value, tally)| add(value, self.tally_in(part, value, tally)));
            } else {
                _ = self.forward(
                    part,
                    |value| position(value).is_some(),
                    |value, tally| {
                        add(&value, tally);
                        Continue(())
                    },
                );
            }
            for (total, tally) in totals.iter_mut().zip(tallies).filter(|(_, t)| t.count > 0) {
                self.merge(total, self.weighed(part, tally));
            }
        }
        totals
    }

    fn tally_of(&self, node: Node, value: &N) -> Tally {
        self.operand(node, value).map_or(Tally::NONE, |operand| self.tally(&operand))
    }

    #[inline]
    fn tally(&self, operand: &Operand<'_, N>) -> Tally {
        match operand.entry {
            Some((table, at)) => self.tally_in(operand.node.part, operand.value, &table.values[at]),
            None => self.tally_by_search(operand.node, operand.value),
        }
    }

    /// The tally of an entry in the table of `part`. One that is empty has not been weighed yet.
    #[inline(always)]
    pub fn tally_in(&self, part: SubHandId, value: &N, stored: &Tally) -> Tally {
        if stored.count > 0 { *stored } else { self.tally_by_search(self.node(part), value) }
    }

    /// Whether these cards have been asked for this value, and do not make it.
    #[inline]
    pub fn was_weighed_in_vain(&self, question: &(Node, N)) -> bool {
        self.tallies.borrow().get(question).is_some_and(|tally| tally.count == 0)
    }

    #[inline(never)]
    fn tally_by_search(&self, node: Node, value: &N) -> Tally {
        let question = (node, value.clone());
        if let Some(&known) = self.tallies.borrow().get(&question) {
            return known;
        }
        let mut total = Tally::NONE;
        if !self.answers.hold(hashed_bytes::<((Node, N), Tally)>() + value.heap_bytes()) {
            return total;
        }
        _ = self.ways(node, value, FreeValues::None.into(), &mut |way| {
            total.include(self.way_tally(&way, value));
            Continue(())
        });
        let result = value.to_i64().filter(|result| result.unsigned_abs() <= 1);
        for annihilator in result.iter().flat_map(|_| Annihilator::all(self.rules)) {
            for &(small, large) in
                self.splits(node.part).iter().filter(|_| result == Some(annihilator.result))
            {
                let sides = self.sub_hands.sides((small, large));
                let written = match annihilator.known_first {
                    true => sides.left.into(),
                    false if annihilator.op.commutes() && !self.sub_hands.is_ordered => {
                        sides.count()
                    }
                    false => sides.right.into(),
                };
                let known = self.tally_of(self.node(small), &N::whole(annihilator.known));
                if known.count > 0 && written > 0 {
                    total.include(
                        known.times(self.annihilated(large, annihilator)).repeated(written),
                    );
                }
            }
        }
        self.tallies.borrow_mut().insert(question, total);
        total
    }

    pub fn step_of(&self, way: &Way<'_, N>, value: &N) -> Tally {
        match way {
            Way::Card(_) => Tally::ONE,
            Way::Numeral(numeral) => Tally::step(Key::numeral(numeral)),
            Way::Unary(op, operand) => self.unary_step(*op, operand.value, value),
            Way::Binary { op, operands: [a, b], .. } => self.step(*op, a.value, b.value, value),
        }
    }

    #[inline]
    fn way_tally(&self, way: &Way<'_, N>, value: &N) -> Tally {
        let below = match way {
            Way::Unary(_, operand) => self.tally(operand),
            Way::Binary { operands: [a, b], written, .. } => {
                self.tally(a).times(self.tally(b)).repeated(*written)
            }
            Way::Card(_) | Way::Numeral(_) => Tally::ONE,
        };
        if below.count == 0 { Tally::NONE } else { below.times(self.step_of(way, value)) }
    }

    /// The weight of an annihilator's step over all the expressions of `part`, without its known operand.
    pub fn annihilated(&self, part: SubHandId, annihilator: Annihilator) -> Tally {
        if self.annihilated.borrow().get(&part).is_none() {
            let sums = self.sum_annihilated(part);
            self.annihilated.borrow_mut().insert(part, sums);
        }
        let sums = &self.annihilated.borrow()[&part];
        sums.iter().find(|(known, _)| *known == annihilator).map_or(Tally::NONE, |&(_, sum)| sum)
    }

    fn sum_annihilated(&self, part: SubHandId) -> Vec<(Annihilator, Tally)> {
        let mut sums =
            Vec::from_iter(Annihilator::all(self.rules).map(|known| (known, Tally::NONE)));
        let every_step_counts =
            self.rules.is_plain() && self.rules.ops == Ops::BASIC && self.rules.steps == Steps::Any;
        if every_step_counts && self.is_signed() && !self.scores() && self.sub_hands.size(part) > 1
        {
            // Only division by zero is invalid, so the count needs no list of values. It is at most
            // `written_expressions`, which fits 63 bits, so even twice that cannot overflow.
            let (mut valid, [times, over]) = (0, [0, 1].map(|at| sums[at].0));
            for &(a, b) in self.splits(part) {
                let [[all_a, nonzero_a], [all_b, nonzero_b]] =
                    [a, b].map(|side| [times, over].map(|step| self.annihilated(side, step).count));
                let both_orders = 6 * all_a * all_b + all_a * nonzero_b + nonzero_a * all_b;
                valid += if a == b { both_orders / 2 } else { both_orders };
            }
            let nonzero = valid.saturating_sub(self.tally_of(self.node(part), &N::whole(0)).count);
            return vec![(times, Tally::ONE.repeated(valid)), (over, Tally::ONE.repeated(nonzero))];
        }
        let mut add = |y: &N, tally: Tally| {
            for &mut (Annihilator { op, known_first, known, result }, ref mut sum) in &mut sums {
                let (known, result) = (&N::whole(known), N::whole(result));
                let (left, right) = if known_first { (known, y) } else { (y, known) };
                if self.rules.binary(op, left, right).as_ref() == Some(&result) {
                    sum.include(tally.times(self.step(op, left, right, &result)));
                }
            }
        };
        if self.sub_hands.size(part) <= self.depth.get() || self.rules.unary_room() > 0 {
            self.table(part)
                .values
                .iter()
                .for_each(|(y, tally)| add(y, self.tally_in(part, y, tally)));
        } else {
            // The values are only added up, so they need no table.
            let visit = |y, tally| {
                add(&y, tally);
                Continue(())
            };
            _ = self.forward(part, |_| true, visit);
        }
        sums
    }

    /// The easiest solution behind a tally that is not empty. If it ends in a binary step, that is across `split`.
    pub fn easiest(
        &self,
        weighed: Weighed,
        target: &N,
        split: Option<u16>,
    ) -> crate::Result<Expression> {
        let mut steps = Vec::new();
        self.trace(self.node(weighed.part), target, weighed.tally.best, split, &mut steps);
        self.checked(())?;
        // Assembling goes by values alone, so it could put a step on a result in place of its card.
        if self.sub_hands.is_ordered || !self.was_dealt(weighed.part) {
            return Ok(Expression::new(
                steps.into_iter().map(|step| step.token).collect(),
                self.rules,
            ));
        }
        steps.retain(|step| !step.token.is_card());
        Ok(assemble(&steps, &self.names, &self.cards(weighed.part), target, self.rules))
    }

    /// Adds the steps of the first expression with this key, cards included, in postfix order.
    fn trace(&self, node: Node, value: &N, key: u64, split: Option<u16>, steps: &mut Vec<Step>) {
        _ = self.ways(node, value, Sieve { split, ..FreeValues::Every.into() }, &mut |way| {
            if self.way_tally(&way, value).best != key {
                return Continue(());
            }
            for operand in way.operands() {
                self.trace(operand.node, operand.value, self.tally(operand).best, None, steps);
            }
            steps.push(self.record(&way, value));
            Break(())
        });
    }

    /// A way's own step.
    pub fn record(&self, way: &Way<'_, N>, value: &N) -> Step {
        let (key, names) = (Key(self.step_of(way, value).best), &self.names);
        match way {
            Way::Card(card) => names.step(key, Token::card(*card), value, value),
            Way::Numeral(numeral) => {
                names.step(key, Token::Numeral((*numeral).clone().into()), value, value)
            }
            Way::Unary(op, operand) => names.step(key, Token::Unary(*op), operand.value, value),
            Way::Binary { op, operands: [a, b], .. } => {
                names.binary(key, *op, [a.value, b.value, value], self.sub_hands.is_ordered)
            }
        }
    }
}
