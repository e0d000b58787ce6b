//! Gives outlines to the sub-hands that have one card more than any table, where that saves time.
//!
//! An outline is built once the questions that it would have spared have cost as much as it will.

use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Outline;
use crate::deal::SubHandId;
use crate::solver::memo::{Memoised, ValueTable};
use crate::solver::search::{OfPart, Search};
use crate::{Binary, Unary};

/// By the cards of a sub-hand, the questions that take as long as its outline does.
const QUESTIONS_PER_OUTLINE: [u32; 7] = [u32::MAX, u32::MAX, u32::MAX, 5, 10, 100, 600];
/// With unary operators or numerals, an outline takes exact arithmetic. Only that of three cards repays it.
const QUESTIONS_PER_EXACT_OUTLINE: u32 = 20;
/// By the cards that a sub-hand lacks, the questions that a full search for one target asks of it.
const QUESTIONS_OF_FULL_SEARCH: [u32; 4] = [1, 6, 32, 600];

impl<N: Memoised> Search<'_, N> {
    /// Counts one more question that is asked of `part`.
    #[inline]
    pub fn note_question(&self, part: SubHandId) {
        let asked = &self.of_parts[part as usize].asked;
        asked.set(asked.get().saturating_add(1));
    }

    /// The outline of a sub-hand that has no table, once that is likely to save time.
    #[inline]
    pub fn outline(&self, part: SubHandId) -> Option<&Outline> {
        let OfPart { outline, asked, .. } = &self.of_parts[part as usize];
        if let Some(outline) = outline.get() {
            return outline.as_deref();
        }
        let size = self.sub_hands.size(part);
        let lacking = (self.sub_hands.size(self.sub_hands.whole()) - size)
            .min(QUESTIONS_OF_FULL_SEARCH.len() - 1);
        let foreseen = u32::from(self.is_exhaustive.get()) * QUESTIONS_OF_FULL_SEARCH[lacking];
        let enough = match self.has_binary_steps_alone() {
            true => *QUESTIONS_PER_OUTLINE.get(size)?,
            false => (size == 3).then_some(QUESTIONS_PER_EXACT_OUTLINE)?,
        };
        let is_due = size == self.depth.get() + 1 && asked.get().max(foreseen) >= enough;
        is_due.then(|| outline.get_or_init(|| self.fetch_outline(part)).as_deref())?
    }

    /// Whether only binary steps give new magnitudes.
    fn has_binary_steps_alone(&self) -> bool {
        self.rules.ops.unary.is_subset(Unary::Neg.into()) && self.rules.ops.notation.is_empty()
    }

    fn build_outline(&self, part: SubHandId) -> Option<Outline> {
        let sides = |&(small, large): &_| [self.table(small), self.table(large)];
        let splits = SmallVec::<[_; 16]>::from_iter(self.splits(part).iter().map(sides));
        let pairs = splits.iter().map(|[xs, ys]| xs.values.len() * ys.values.len()).sum();
        if !self.quota.spend(pairs) || !self.quota.has_room(Outline::most_bytes(pairs)) {
            return None;
        }
        if !self.has_binary_steps_alone() {
            return Some(self.exact_outline(part, &splits, pairs));
        }
        let has_powers = self.rules.ops.has(Binary::Pow);
        Outline::of_steps(&splits, has_powers, self.has_magnitudes(), self.solver.instructions)
    }

    /// Takes each step exactly, since only the exact result says whether it has a root or a factorial.
    fn exact_outline(
        &self,
        part: SubHandId,
        splits: &[[&ValueTable<N>; 2]],
        pairs: usize,
    ) -> Outline {
        let (mut outline, room) = (Outline::for_about(pairs), self.node(part).room);
        // Where every magnitude is made too, only an exponent need be negative.
        let is_signed = !self.has_magnitudes();
        let is_needed = |value: &N| is_signed || !value.is_negative();
        let mut add = |value: &N| {
            if is_needed(value) {
                outline.add(value.approx());
                self.leads_to(value, room, &mut |result| {
                    outline.add(result.approx());
                    false
                });
            }
            false
        };
        _ = self.leaves(part, &mut add, |_, _| Continue(()));
        for (xs, ys) in splits.iter().flat_map(|&[xs, ys]| [(xs, ys), (ys, xs)]) {
            let is_mirrored = xs.id > ys.id;
            for x in xs.values.keys().filter(|x| is_needed(x)) {
                self.spend(ys.values.len());
                for op in self.rules.ops.binary.iter().filter(|op| !is_mirrored || !op.commutes()) {
                    let ys = ys.values.keys().filter(|y| op == Binary::Pow || is_needed(y));
                    ys.filter_map(|y| self.rules.binary(op, x, y))
                        .for_each(|value| _ = add(&value));
                }
            }
        }
        outline
    }

    fn fetch_outline(&self, part: SubHandId) -> Option<Arc<Outline>> {
        let (memo, cards, budget) =
            (N::memo(self.solver), self.cards(part), self.solver.tuning.shared_bytes);
        let is_shared = budget > 0 && self.was_dealt(part) && self.is_common(part);
        let known = is_shared.then(|| memo.outline(self.negatives, &cards)).flatten();
        let outline = known.or_else(|| {
            let outline = Arc::new(self.build_outline(part).filter(|_| !self.quota.is_stopped())?);
            if is_shared {
                memo.insert_outline(self.negatives, &cards, outline.clone(), budget);
            }
            Some(outline)
        })?;
        self.structures.hold(outline.bytes());
        Some(outline)
    }
}
