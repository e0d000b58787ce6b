//! The recurrence upwards: every value of some cards, from the tables of the two sides of each split.
//!
//! ```text
//! reach(S) = the card or the numerals S  ∪  { x op y : x in reach(A), y in reach(B) },   over S = A + B
//! ```
//!
//! Unary operators are then applied to those. **Time** is one step for each operator and pair of values.

use std::ops::ControlFlow::{self, Break, Continue};

use super::memo::{GROWING, Memoised, ValueTable, Values};
use super::search::Search;
use crate::deal::SubHandId;
use crate::score::{Key, Tally};
use crate::{Binary, Numeral};

/// A growing table is held against the quota once in this many values.
const CHECK_EVERY: usize = 1_024;
/// Most tables of three cards have no more values than this, so each starts with room for them.
pub(super) const SMALL_TABLE_VALUES: usize = 112;

impl<N: Memoised> Search<'_, N> {
    /// The values of a small `part`, whose tallies are left to be [searched for](Self::tally_in).
    pub fn build_unweighed(&self, part: SubHandId) -> Values<N> {
        let mut values = Values::with_capacity_and_hasher(SMALL_TABLE_VALUES, Default::default());
        let add = |value: &N| {
            values.insert(value.clone(), Tally::NONE);
            false
        };
        _ = self.forward(part, add, |_, _| Continue(()));
        values
    }

    /// The values of `part` that are `wanted`, and those from which unary operators lead to one. They
    /// come with their [`split_starts`](ValueTable::split_starts). `note` is told the positions of a value and
    /// of a split whenever that split makes it more easily than any before.
    pub fn build(
        &self,
        part: SubHandId,
        wanted: impl Fn(&N) -> bool,
        mut note: impl FnMut(usize, usize),
    ) -> (Values<N>, Vec<usize>) {
        let growing = self.quota.account();
        let mut include = |values: &mut Values<N>, value: N, tally: Tally, split: Option<usize>| {
            let (before, heap_bytes) = (values.len(), value.heap_bytes());
            let entry = values.entry(value);
            let (at, total) = (entry.index(), entry.or_insert(Tally::NONE));
            split.filter(|_| tally.best < total.best).into_iter().for_each(|split| note(at, split));
            total.include(tally);
            let is_new = values.len() > before;
            let is_due = is_new && values.len().is_multiple_of(CHECK_EVERY);
            let entry_bytes = if is_due { CHECK_EVERY * ValueTable::<N>::ENTRY_BYTES } else { 0 };
            let bytes = GROWING * entry_bytes + if is_new { heap_bytes } else { 0 };
            if bytes == 0 || growing.hold(bytes) { Continue(()) } else { Break(()) }
        };
        let capacity = if self.sub_hands.size(part) > 2 { SMALL_TABLE_VALUES } else { 0 };
        let mut values = Values::with_capacity_and_hasher(capacity, Default::default());
        let room = self.node(part).room;
        let is_needed =
            |value: &N| wanted(value) || (room > 0 && self.leads_to(value, room, &mut &wanted));
        let mut split_starts = Vec::new();
        _ = self.leaves(part, is_needed, |value, tally| include(&mut values, value, tally, None));
        for (at, &split) in self.splits(part).iter().enumerate() {
            split_starts.extend((room == 0).then_some(values.len()));
            _ = self.across(split, is_needed, |value, tally| {
                include(&mut values, value, tally, Some(at))
            });
        }

        // Each layer has one more unary operator on the results of the last.
        let mut layer: Vec<(N, Tally)> = Vec::new();
        for depth in 0..room {
            let bare = values.iter().filter(|_| depth == 0);
            let operands = bare.chain(layer.iter().map(|(value, tally)| (value, tally)));
            let mut next = Vec::new();
            for (operand, tally) in operands.take_while(|_| self.spend(1)) {
                for op in self.rules.ops.unary {
                    if let Some(result) = self.rules.unary(op, operand) {
                        growing.hold(GROWING * size_of::<(N, Tally)>());
                        let tally = tally.times(self.unary_step(op, operand, &result));
                        next.push((result, tally));
                    }
                }
            }
            _ = next
                .iter()
                .try_for_each(|(value, tally)| include(&mut values, value.clone(), *tally, None));
            layer = next;
        }
        (values, split_starts)
    }

    /// Whether up to `room` unary operators, and at least one, take `value` to one that is `wanted`.
    pub fn leads_to(&self, value: &N, room: u8, wanted: &mut dyn FnMut(&N) -> bool) -> bool {
        let mut results = self
            .rules
            .ops
            .unary
            .iter()
            .filter(|_| room > 0)
            .filter_map(|op| self.rules.unary(op, value));
        results.any(|result| wanted(&result) || self.leads_to(&result, room - 1, wanted))
    }

    /// Emits the `wanted` values of the expressions of `part` that do not end in a unary operator,
    /// until `emit` breaks. A value may come many times.
    pub fn forward(
        &self,
        part: SubHandId,
        mut wanted: impl FnMut(&N) -> bool,
        mut emit: impl FnMut(N, Tally) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.leaves(part, &mut wanted, &mut emit)?;
        self.splits(part).iter().try_for_each(|&split| self.across(split, &mut wanted, &mut emit))
    }

    fn go_on(&self, operands: usize) -> ControlFlow<()> {
        if self.spend(operands) { Continue(()) } else { Break(()) }
    }

    /// The part of [`forward`](Self::forward) for cards and numerals.
    pub fn leaves(
        &self,
        part: SubHandId,
        mut wanted: impl FnMut(&N) -> bool,
        mut emit: impl FnMut(N, Tally) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let cards = self.cards(part);
        if let [card] = cards[..]
            && wanted(&N::given(card))
        {
            emit(N::given(card), Tally::ONE)?;
        }
        if !self.rules.ops.notation.is_empty() && self.was_dealt(part) {
            Numeral::each(&cards, self.rules, |allowed| {
                if let Some((numeral, value)) = allowed
                    && let value = N::from_exact(value)
                    && wanted(&value)
                {
                    emit(value, Tally::step(Key::numeral(&numeral)))?;
                }
                self.go_on(1)
            })?;
        }
        Continue(())
    }

    /// The part of [`forward`](Self::forward) for the steps on one split.
    #[inline(always)]
    fn across(
        &self,
        (small, large): (SubHandId, SubHandId),
        mut wanted: impl FnMut(&N) -> bool,
        mut emit: impl FnMut(N, Tally) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let sides = self.sub_hands.sides((small, large));
        for (x, x_tally) in &self.table(small).values {
            let others = &self.table(large).values;
            for (at, (y, y_tally)) in others.iter().enumerate() {
                if at.is_multiple_of(CHECK_EVERY) {
                    self.go_on(CHECK_EVERY.min(others.len() - at))?;
                }
                // A macro, so that each step is compiled with its operator known.
                macro_rules! try_step {
                    ($op:expr, $a:expr, $b:expr) => {
                        if self.rules.ops.has($op)
                            && let Some(result) = self.rules.binary($op, $a, $b)
                            && (self.is_signed() || !result.is_negative())
                            && wanted(&result)
                        {
                            let step = self.step($op, $a, $b, &result);
                            let written = if $op.commutes() { sides.count() } else { 1 };
                            let of_x = self.tally_in(small, x, x_tally);
                            let both = of_x.times(self.tally_in(large, y, y_tally));
                            emit(result, both.times(step).repeated(written))?;
                        }
                    };
                }
                // The order of a table's values decides the first solution, so it never changes.
                try_step!(Binary::Add, x, y);
                if sides.left {
                    try_step!(Binary::Sub, x, y);
                }
                try_step!(Binary::Mul, x, y);
                if sides.left {
                    try_step!(Binary::Div, x, y);
                    try_step!(Binary::Pow, x, y);
                }
                if sides.right {
                    try_step!(Binary::Sub, y, x);
                    try_step!(Binary::Div, y, x);
                    try_step!(Binary::Pow, y, x);
                }
            }
        }
        Continue(())
    }
}
