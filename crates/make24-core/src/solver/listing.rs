//! Writes out each distinct solution, by its easiest expression.

use std::rc::Rc;

use super::distinct::{DistinctSolution, FormLister, Trail};
use super::forms::{Form, Forms, MOST_KEPT_LEAVES};
use super::memo::Memoised;
use super::search::Search;
use super::workspace::Workspace;
use crate::score::ease_rank;
use crate::witness::{Step, assemble};
use crate::{Expression, Result};

/// What a listed solution takes for each card, by the time its steps have been put in words.
const LISTED_BYTES_PER_CARD: usize = 160;

/// The easiest expression of a form. Expressions share their operands.
#[derive(Clone)]
struct Easiest(Rc<Tree>);

struct Tree {
    /// The sum of its steps' keys.
    key: u64,
    last: Step,
    operands: Vec<Easiest>,
}

impl Trail for Easiest {
    const DETAILED: bool = true;
    /// The tree, its counts of references, and its two lists.
    const BYTES: usize = size_of::<Tree>() + 64;

    fn extend(step: impl FnOnce() -> Step, operands: &[&Self]) -> Self {
        let last = step();
        let key =
            operands.iter().fold(last.key.0, |key, operand| key.saturating_add(operand.key()));
        Self(Rc::new(Tree { key, last, operands: operands.iter().copied().cloned().collect() }))
    }

    fn key(&self) -> u64 {
        self.0.key
    }
}

impl Easiest {
    /// Adds the expression's steps in postfix order, cards included.
    fn collect_steps(&self, steps: &mut Vec<Step>) {
        let Tree { last, operands, .. } = &*self.0;
        // A step has the larger operand of `+` and `*` first.
        if operands.first().is_some_and(|first| first.0.last.result != last.operands[0]) {
            operands.iter().rev().for_each(|operand| operand.collect_steps(steps));
        } else {
            operands.iter().for_each(|operand| operand.collect_steps(steps));
        }
        steps.push(last.clone());
    }
}

impl<N: Memoised> Search<'_, N> {
    /// The easiest expression of each distinct solution, the easiest first. The first is the witness.
    pub fn list_distinct(&self, target: &N, limit: usize) -> Result<Vec<Expression>> {
        let space = &mut Workspace::<Easiest>::new(MOST_KEPT_LEAVES);
        let mut lister = FormLister::new(self, space);
        let mut solutions = Vec::from_iter(self.checked(lister.solutions(target))?);
        let rank = |(_, found): &(Form, DistinctSolution<Easiest>)| {
            ease_rank(found.trail.key(), self.sub_hands.size(found.part))
        };
        solutions.sort_unstable_by_key(rank);

        // With a fixed order nothing is assembled, and the witness is what a trace finds.
        let is_traced = self.sub_hands.is_ordered && !solutions.is_empty();
        let witness =
            is_traced.then(|| self.easiest(self.weigh(target), target, None)).transpose()?;
        let bytes_each = LISTED_BYTES_PER_CARD * self.sub_hands.size(self.sub_hands.whole());
        let mut listed = Vec::new();
        for equally_easy in solutions.chunk_by(|a, b| rank(a) == rank(b)) {
            if listed.len() >= limit || !lister.account.hold(equally_easy.len() * bytes_each) {
                break;
            }
            let write = |(form, found): &_| {
                self.write(form, found, target, witness.as_ref(), lister.forms())
            };
            let mut written: Vec<_> = equally_easy.iter().map(write).collect();
            written.sort_by_cached_key(|(assembled, text)| (!assembled, text.to_string()));
            listed.extend(written.into_iter().map(|(_, expression)| expression));
        }
        listed.truncate(limit);
        self.checked(listed)
    }

    /// An expression of `form`, and whether it is the `witness`, or else what [`assemble`] builds.
    ///
    /// That one reads best, and is what a witness is. But `(3+1+2)*4` and `(4+2)*(3+1)` are
    /// built from the same three steps, so it may belong to another solution.
    fn write(
        &self,
        form: &Form,
        found: &DistinctSolution<Easiest>,
        target: &N,
        witness: Option<&Expression>,
        forms: &mut Forms,
    ) -> (bool, Expression) {
        let mut steps = Vec::new();
        found.trail.collect_steps(&mut steps);
        let as_found = steps.iter().map(|step| step.token.clone()).collect();
        steps.retain(|step| !step.token.is_card());

        let assembled = witness.cloned().unwrap_or_else(|| {
            assemble(&steps, &self.names, &self.cards(found.part), target, self.rules)
        });
        if forms.of_expression(&assembled, self.rules) == *form {
            (true, assembled)
        } else {
            (false, Expression::new(as_found, self.rules))
        }
    }
}
