//! Finds all that a small hand cannot do without, in one search:
//!
//! ```text
//! needs(S, v) = ∩ (what the step uses ∪ the needs of its operands),   over ways(S, v)
//! ```
//!
//! A way is passed over if its own step uses all that is still thought to be needed.
//!
//! The search avoids negative steps where it can. But `a-(b-c)` can stand in for `a+(c-b)`, so it also
//! notes whether the negative of each value can be made with no addition.
//!
//! **Time** and **memory** are at most those of counting the expressions.

use std::ops::ControlFlow::{Break, Continue};

use enumset::EnumSet;
use rustc_hash::FxHashMap;

use super::Solver;
use super::memo::Memoised;
use super::quota::{Account, hashed_bytes};
use super::search::{Node, Search};
use super::sieve::FreeValues;
use super::ways::Way;
use crate::number::{Exact, Fast};
use crate::{Binary, Fraction, Op, Result};

/// What every one of some expressions uses.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Needs {
    binary: EnumSet<Binary>,
    /// Some step gives a fraction.
    pub fractions: bool,
    /// No expression without addition gives the negative of the value.
    negative_adds: bool,
}

impl Needs {
    /// Whether every expression has this operator.
    pub fn has(self, op: Op) -> bool {
        matches!(op, Op::Binary(op) if self.binary.contains(op))
    }

    fn and(self, other: Self) -> Self {
        Self {
            binary: self.binary & other.binary,
            fractions: self.fractions & other.fractions,
            negative_adds: self.negative_adds & other.negative_adds,
        }
    }

    /// What a step that uses this needs, on operands with these needs. With `turns`, a difference may be
    /// written the other way round.
    fn after(self, [x, y]: [Self; 2], turns: bool) -> Self {
        let [[x_up, x_down], [y_up, y_down]] =
            [x, y].map(|operand| [!operand.binary.contains(Binary::Add), !operand.negative_adds]);
        let (alike, unlike) = (x_up & y_up | x_down & y_down, x_up & y_down | x_down & y_up);
        // Whether the value, and its negative, can be made with no addition.
        let (up, down) = match self.binary.iter().next() {
            Some(Binary::Add) => (unlike & turns, unlike & turns),
            Some(Binary::Sub) => (alike, alike & turns),
            _ => (alike, unlike),
        };
        let adds = if up { EnumSet::empty() } else { Binary::Add.into() };
        Self {
            binary: ((self.binary | x.binary | y.binary) - Binary::Add) | adds,
            fractions: self.fractions | x.fractions | y.fractions,
            negative_adds: !down,
        }
    }
}

impl Solver {
    /// What every solution uses, if there is any. The game must have no operator beyond the four.
    pub fn needs(&self, cards: &[Fraction], target: Fraction) -> Result<Option<Needs>> {
        assert!(!self.rules.ops.has_extra(), "`Needs` has only the four operators");
        let (quota, signed, depth) =
            (&self.quota(), self.rules.needs_negatives(target), self.tuning.depth);
        match self.machine_numbers(cards, &[target]) {
            true => Search::<Fast>::new(self, quota, cards, signed, depth)?.needs(target),
            false => Search::<Exact>::new(self, quota, cards, signed, depth)?.needs(target),
        }
    }
}

type Answers<N> = FxHashMap<(Node, N), Option<Needs>>;

impl<N: Memoised> Search<'_, N> {
    fn needs(&self, target: Fraction) -> Result<Option<Needs>> {
        self.is_exhaustive.set(true);
        let (target, account, mut answers) =
            (N::given(target), self.quota.account(), Answers::default());
        let roots = self.selections().filter_map(|part| self.operand(self.node(part), &target));
        let of_each =
            roots.filter_map(|root| self.needs_of(root.node, &target, &mut answers, &account));
        self.checked(of_each.reduce(Needs::and))
    }

    fn needs_of(
        &self,
        node: Node,
        value: &N,
        answers: &mut Answers<N>,
        account: &Account<'_>,
    ) -> Option<Needs> {
        let question = (node, value.clone());
        if let Some(&known) = answers.get(&question) {
            return known;
        }
        account.hold(hashed_bytes::<((Node, N), Option<Needs>)>() + value.heap_bytes());
        let mut needs: Option<Needs> = None;
        let turns = !self.is_signed()
            && self.rules.steps.allow_negatives()
            && self.rules.ops.has(Binary::Sub);
        // This is the least that any expression needs.
        let least = Needs { negative_adds: !turns, ..Needs::default() };
        _ = self.ways(node, value, FreeValues::Every.into(), &mut |way| {
            let Way::Binary { op, operands: [x, y], .. } = way else {
                needs = Some(Needs { negative_adds: !(turns && value.is_zero()), ..least });
                return Break(());
            };
            let step = Needs { binary: op.into(), fractions: !value.is_whole(), ..least };
            if needs.is_none_or(|needs| needs.and(step.after([least; 2], turns)) != needs)
                && let Some(x) = self.needs_of(x.node, x.value, answers, account)
                && let Some(y) = self.needs_of(y.node, y.value, answers, account)
            {
                let of_way = step.after([x, y], turns);
                needs = Some(needs.map_or(of_way, |needs| needs.and(of_way)));
            }
            if needs == Some(least) { Break(()) } else { Continue(()) }
        });
        answers.insert(question, needs);
        needs
    }
}
