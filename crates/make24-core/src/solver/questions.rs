//! Questions about a hand beyond its solutions: how near it comes, and with how few cards.

use std::ops::ControlFlow::Continue;

use super::Solver;
use super::memo::Memoised;
use super::search::Search;
use crate::number::{Exact, Fast};
use crate::{Error, Fraction, Result, hand_text, whole};

/// A larger hand has too many values to list, and nearly always makes a neighbour of the target.
const MOST_CARDS_LISTED_AT_ONCE: usize = 6;
/// How far from the target it is asked, before its values are listed after all.
const FARTHEST_ASKED: i64 = 64;

impl Solver {
    /// For each of the sorted `targets`, the whole value nearest to it that the hand makes, which at
    /// a tie is the lower. `None` if it makes no whole value.
    /// A nearest value or a distance that does not fit 64 bits is an error.
    pub fn nearest_wholes(
        &self,
        cards: &[Fraction],
        targets: &[Fraction],
    ) -> Result<Vec<Option<i64>>> {
        let mut nearest = vec![None; targets.len()];
        if cards.len() > MOST_CARDS_LISTED_AT_ONCE {
            for (found, &target) in nearest.iter_mut().zip(targets) {
                let Some(target) = whole(target) else { continue };
                *found = self.nearest_neighbour(cards, target)?;
            }
        }
        if !nearest.contains(&None) {
            return Ok(nearest);
        }
        let quota = self.quota();
        // A negative value is no nearer than its negation, unless the hand cannot make that.
        let signed = self.rules.needs_negatives(targets[0].to_integer().saturating_sub(1));
        // In doubles, a value of the whole hand is whole only if it seems so.
        let (wholes, has_larger) = match self.machine_numbers(cards, &[]) {
            true => Search::<Fast>::new(self, &quota, cards, signed, cards.len())?.wholes()?,
            false => Search::<Exact>::new(self, &quota, cards, signed, cards.len())?.wholes()?,
        };
        for (found, &target) in nearest.iter_mut().zip(targets) {
            // In units of one over its denominator.
            let (top, bottom) = (i128::from(*target.numer()), i128::from(*target.denom()));
            let distance = |whole: i64| (i128::from(whole) * bottom).abs_diff(top);
            let above = wholes.partition_point(|&whole| i128::from(whole) * bottom < top);
            let around = wholes[above.saturating_sub(1)..].iter().take(2).copied();
            *found = around.min_by_key(|&whole| distance(whole));
            let to_the_edge = distance(i64::MAX).min(distance(i64::MIN));
            let widest = (i128::from(i64::MAX) * bottom).unsigned_abs();
            let farthest = if has_larger { to_the_edge } else { widest };
            if found.map_or(has_larger, |whole| distance(whole) > farthest) {
                return Err(Error::NearestTooLarge(hand_text(cards)));
            }
        }
        Ok(nearest)
    }

    fn nearest_neighbour(&self, cards: &[Fraction], target: i64) -> Result<Option<i64>> {
        let offsets = (0..=FARTHEST_ASKED).flat_map(|distance| [-distance, distance]).skip(1);
        for value in offsets.map_while(|offset| target.checked_add(offset)) {
            if self.solve(cards, &[value])?[0].solvable {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// For each of the sorted `targets`, which the hand makes, the fewest cards of a solution.
    pub fn fewest_cards(&self, cards: &[Fraction], targets: &[Fraction]) -> Result<Vec<usize>> {
        if self.rules.use_all {
            return Ok(vec![cards.len(); targets.len()]);
        }
        let (quota, signed) = (self.quota(), self.rules.needs_negatives(targets[0]));
        let depth = self.tuning.depth;
        match self.machine_numbers(cards, targets) {
            true => Search::<Fast>::new(self, &quota, cards, signed, depth)?.fewest_cards(targets),
            false => {
                Search::<Exact>::new(self, &quota, cards, signed, depth)?.fewest_cards(targets)
            }
        }
    }
}

impl<N: Memoised> Search<'_, N> {
    /// The whole values that fit 64 bits, ascending, and whether there are others.
    fn wholes(&self) -> Result<(Vec<i64>, bool)> {
        let (mut wholes, mut has_larger) = (Vec::<i64>::new(), false);
        let account = self.quota.account();
        let mut keep = |value: &N| {
            has_larger |= value.to_i64().is_none();
            if wholes.len() == wholes.capacity() {
                account.hold(size_of_val(&wholes[..]) * 2);
            }
            wholes.extend(value.to_i64());
        };
        for part in self.selections() {
            if part == self.sub_hands.whole() && self.rules.unary_room() == 0 {
                _ = self.forward(part, N::is_whole, |value, _| {
                    keep(&value);
                    Continue(())
                });
            } else {
                self.table(part).values.keys().filter(|value| value.is_whole()).for_each(&mut keep);
            }
        }
        wholes.sort_unstable();
        self.checked((wholes, has_larger))
    }

    fn fewest_cards(&self, targets: &[Fraction]) -> Result<Vec<usize>> {
        let (&whole, smaller) = self.sub_hands.selections.split_last().expect("a hand has a card");
        let fewest = |&target: &Fraction| {
            self.forget_if_large();
            let value = N::given(target);
            let makes_it = |&&part: &&_| {
                self.operand(self.node(part), &value).is_some_and(|root| self.reaches(&root))
            };
            self.sub_hands.size(*smaller.iter().find(makes_it).unwrap_or(&whole))
        };
        self.checked(targets.iter().map(fewest).collect())
    }
}
