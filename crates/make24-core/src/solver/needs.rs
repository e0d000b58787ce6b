//! Finds all that a small hand cannot do without, in one search:
//!
//! ```text
//! needs(S, v) = ∩ (what the step uses ∪ the needs of its operands),   over ways(S, v)
//! ```
//!
//! A way is passed over if its own step uses all that is still thought to be needed.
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
}

impl Needs {
    /// Whether every expression has this operator.
    pub fn has(self, op: Op) -> bool {
        matches!(op, Op::Binary(op) if self.binary.contains(op))
    }

    fn and(self, other: Self) -> Self {
        Self { binary: self.binary & other.binary, fractions: self.fractions & other.fractions }
    }

    fn or(self, other: Self) -> Self {
        Self { binary: self.binary | other.binary, fractions: self.fractions | other.fractions }
    }
}

impl Solver {
    /// What every solution uses, if there is any. The game must have no operator beyond the four.
    ///
    /// Negative steps are avoided where they can be. So `add` may be listed although `a-(b-c)` could stand
    /// in for it, and only a search without it can tell.
    ///
    /// # Errors
    ///
    /// If the search is stopped.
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
        let mut needs = None;
        _ = self.ways(node, value, FreeValues::Every.into(), &mut |way| {
            let of_step = match way {
                Way::Binary { op, .. } => Needs { binary: op.into(), fractions: !value.is_whole() },
                Way::Card(_) | Way::Numeral(_) | Way::Unary(..) => Needs::default(),
            };
            if needs.is_some_and(|needs: Needs| needs.and(of_step) == needs) {
                return Continue(());
            }
            let of_way = way.operands().iter().try_fold(of_step, |used, operand| {
                Some(used.or(self.needs_of(operand.node, operand.value, answers, account)?))
            });
            needs = needs.into_iter().chain(of_way).reduce(Needs::and);
            if needs == Some(Needs::default()) { Break(()) } else { Continue(()) }
        });
        answers.insert(question, needs);
        needs
    }
}
