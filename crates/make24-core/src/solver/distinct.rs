//! Finds a hand's distinct solutions, building only the forms that the tables say reach the target.

use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::forms::{Form, Handle, Simplified, Store, Traits};
use super::memo::Memoised;
use super::search::{Node, Search};
use super::shape::Part;
use super::ways::{Absorb, Operand, Way};
use super::weigh::ease_rank;
use crate::assemble::{Step, assemble};
use crate::{Expression, Op, Result};

/// The bytes that one form is assumed to take, with its places in maps and lists.
pub(super) const FORM_BYTES: usize = 160;

/// What is remembered of the expressions that share a form.
pub(super) trait Trail<N>: Clone {
    /// Whether the operands of a collapsed step matter.
    const DETAILED: bool;
    fn extend(step: impl FnOnce() -> Option<Step<N>>, operands: &[&Self]) -> Self;
    /// The least is kept.
    fn key(&self) -> u64;
}

/// Counting remembers nothing.
impl<N> Trail<N> for () {
    const DETAILED: bool = false;
    fn extend(_: impl FnOnce() -> Option<Step<N>>, _: &[&Self]) {}
    fn key(&self) -> u64 {
        0
    }
}

/// Listing remembers the easiest expression, as a tree of shared steps.
#[derive(Clone)]
struct Easiest<N>(Arc<(u64, Option<Step<N>>, Vec<Self>)>);

impl<N: Clone> Trail<N> for Easiest<N> {
    const DETAILED: bool = true;

    fn extend(step: impl FnOnce() -> Option<Step<N>>, operands: &[&Self]) -> Self {
        let step = step();
        let own = step.as_ref().map_or(0, |step| step.key.0);
        let key = operands.iter().fold(own, |key, operand| key.saturating_add(operand.key()));
        Self(Arc::new((key, step, operands.iter().copied().cloned().collect())))
    }

    fn key(&self) -> u64 {
        self.0.0
    }
}

impl<N: Clone> Easiest<N> {
    fn steps(&self, steps: &mut Vec<Step<N>>) {
        steps.extend(self.0.1.clone());
        self.0.2.iter().for_each(|operand| operand.steps(steps));
    }
}

/// A stretch of [`Workspace::lists`].
type List = (usize, usize);

/// The forms of small sub-hands, kept from one hand to the next.
pub(super) struct Workspace<T> {
    store: Store,
    lists: Vec<(Handle, T)>,
    /// By table and entry.
    tabled: FxHashMap<(u64, usize), List>,
}

impl<T> Default for Workspace<T> {
    fn default() -> Self {
        Self { store: Store::default(), lists: Vec::new(), tabled: FxHashMap::default() }
    }
}

impl<T> Workspace<T> {
    /// Starts afresh once it holds more than `forms`.
    pub fn trim(&mut self, forms: usize) {
        if self.store.len().max(self.lists.len()) > forms {
            self.store.clear();
            self.lists.clear();
            self.tabled.clear();
        }
    }
}

struct Finder<'a, N, T> {
    search: &'a Search<'a, N>,
    space: &'a mut Workspace<T>,
    searched: FxHashMap<(Node, N), List>,
}

impl<N: Memoised, T: Trail<N>> Finder<'_, N, T> {
    /// Each distinct solution, with its trail and the cards that it uses.
    fn solutions(&mut self, target: &N) -> FxHashMap<Form, (T, Part)> {
        let mut found: FxHashMap<Form, (T, Part)> = FxHashMap::default();
        let search = self.search;
        for part in search.selections() {
            if search.operand(search.node(part), target).is_none() {
                continue;
            }
            self.each_form(search.node(part), target, &mut |store, simplified, _, trail| {
                let rank =
                    |(trail, part): &(T, Part)| ease_rank(trail.key(), search.shape.size(*part));
                let new = (trail, part);
                let entry = found.entry(store.solution(simplified, target.is_zero()));
                let kept = entry.or_insert_with(|| new.clone());
                if T::DETAILED && rank(&new) < rank(kept) {
                    *kept = new;
                }
                found.len() % 1024 != 0 || search.has_room(2 * found.len() * FORM_BYTES)
            });
        }
        found
    }

    fn list(&mut self, operand: &Operand<'_, N>) -> List {
        let known = match operand.entry {
            Some((table, at)) => self.space.tabled.get(&(table.id, at)),
            None => self.searched.get(&(operand.node, operand.value.clone())),
        };
        if let Some(&list) = known {
            return list;
        }
        let mut forms = Vec::new();
        self.each_form(operand.node, operand.value, &mut |store, simplified, sealing, trail| {
            forms.push((store.handle(simplified, sealing), trail));
            true
        });
        forms.sort_by_key(|(handle, trail)| (*handle, trail.key()));
        forms.dedup_by_key(|(handle, _)| *handle);
        if !self.search.hold((1 + forms.len()) * FORM_BYTES * (1 + 2 * usize::from(T::DETAILED))) {
            return (0, 0);
        }
        let start = self.space.lists.len();
        self.space.lists.append(&mut forms);
        let list = (start, self.space.lists.len());
        match operand.entry {
            Some((table, at)) => self.space.tabled.insert((table.id, at), list),
            None => self.searched.insert((operand.node, operand.value.clone()), list),
        };
        list
    }

    /// Emits the form of every expression of `node` that makes `value`, some more than once.
    /// `emit` takes whether the form may be sealed, and says whether to go on.
    fn each_form(
        &mut self,
        node: Node,
        value: &N,
        emit: &mut impl FnMut(&mut Store, Simplified, bool, T) -> bool,
    ) {
        let (search, result) = (self.search, Traits::of(value));
        if !search.has_room(0) {
            return;
        }
        let absorb = if T::DETAILED { Absorb::Every } else { Absorb::Some };
        _ = search.ways(node, value, absorb, &mut |way| {
            let step = || search.record(&way, value);
            match &way {
                Way::Card(_) | Way::Numeral(_) => {
                    let number = Simplified::New(Form::Number(value.to_exact()));
                    emit(&mut self.space.store, number, false, T::extend(step, &[]));
                }
                Way::Unary(op, operand) => {
                    let (start, end) = self.list(operand);
                    let Workspace { store, lists, .. } = &mut *self.space;
                    for (inner, trail) in &lists[start..end] {
                        let form = result.collapses(*op);
                        let form = form
                            .unwrap_or_else(|| store.unary(*op, *inner, operand.value == value));
                        emit(store, form, result.unit, T::extend(step, &[trail]));
                    }
                }
                Way::Binary { op, operands: [a, b], .. } => {
                    // The side with no table is the one that may turn out to have no forms.
                    let (first, second) = if a.entry.is_none() { (a, b) } else { (b, a) };
                    let first = self.list(first);
                    if first.0 == first.1 {
                        return Continue(());
                    }
                    let second = self.list(second);
                    let (left, right) =
                        if a.entry.is_none() { (first, second) } else { (second, first) };
                    let Workspace { store, lists, .. } = &mut *self.space;
                    let traits = [Traits::of(a.value), Traits::of(b.value), result];
                    let sealing = result.unit && !matches!(op, Op::Mul | Op::Div);
                    for (x, x_trail) in &lists[left.0..left.1] {
                        for (y, y_trail) in &lists[right.0..right.1] {
                            let form = result.collapses(*op);
                            let form = form.unwrap_or_else(|| store.binary(*op, [*x, *y], traits));
                            if !emit(store, form, sealing, T::extend(step, &[x_trail, y_trail])) {
                                return std::ops::ControlFlow::Break(());
                            }
                        }
                    }
                }
            }
            Continue(())
        });
    }
}

impl<N: Memoised> Search<'_, N> {
    pub fn count_distinct(&self, target: &N, space: &mut Workspace<()>) -> Result<i64> {
        let mut finder = Finder { search: self, space, searched: FxHashMap::default() };
        let count = finder.solutions(target).len();
        self.checked(count as i64)
    }

    /// The easiest expression of each distinct solution, the easiest first.
    pub fn list_distinct(&self, target: &N, limit: usize) -> Result<Vec<Expression>> {
        let space = &mut Workspace::<Easiest<N>>::default();
        let mut finder = Finder { search: self, space, searched: FxHashMap::default() };
        let mut found: Vec<_> = self.checked(finder.solutions(target))?.into_values().collect();
        found.sort_by_key(|(trail, part)| ease_rank(trail.key(), self.shape.size(*part)));
        let written = found.iter().take(limit).map(|(trail, part)| {
            let mut steps = Vec::new();
            trail.steps(&mut steps);
            assemble(steps, &self.cards(*part), N::card, target.clone(), self.rules)
        });
        Ok(written.collect())
    }
}
