//! Finds a hand's distinct solutions, building only the forms that the tables say reach the target.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::forms::{Form, Handle, KEPT_NUMBERS, MAX_FORMS, Simplified, Store, Traits};
use super::memo::Memoised;
use super::search::{Node, Search};
use super::shape::Part;
use super::ways::{Absorb, Operand, PRODUCTS, SUMS, Sieve, Way};
use super::weigh::ease_rank;
use crate::assemble::{Step, assemble};
use crate::{Expression, Op, Ops, Result, Steps};

/// The bytes that one form is assumed to take, with its places in maps and lists.
const FORM_BYTES: usize = 160;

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

/// The forms of one value of some cards: a stretch of one of [`Workspace::lists`].
#[derive(Clone, Copy)]
struct List {
    kept: bool,
    start: u32,
    end: u32,
}

/// The forms of small sub-hands, kept from one hand to the next, and room for the others.
pub(super) struct Workspace<T> {
    store: Store,
    /// Those of this hand alone, then those that are kept.
    lists: [Vec<(Handle, T)>; 2],
    /// For each table, where its entries start in `of_entry`.
    tables: FxHashMap<u64, usize>,
    /// The start and end of each entry's kept list; an end of 0 until it is made.
    of_entry: Vec<(u32, u32)>,
}

impl<T> Default for Workspace<T> {
    fn default() -> Self {
        Self {
            store: Store::default(),
            lists: [Vec::new(), Vec::new()],
            tables: FxHashMap::default(),
            of_entry: Vec::new(),
        }
    }
}

impl<T> Workspace<T> {
    /// Forgets the last hand, and everything once it holds more than `bytes`.
    pub fn trim(&mut self, bytes: usize) {
        self.store.passing.clear();
        self.lists[0].clear();
        if self.store.kept.len() * FORM_BYTES + 24 * (self.lists[1].len() + self.of_entry.len())
            > bytes
        {
            *self = Self::default();
        }
    }

    fn split(&mut self, lists: [List; 2]) -> (&mut Store, [&[(Handle, T)]; 2]) {
        let stretch = |list: List| {
            &self.lists[usize::from(list.kept)][list.start as usize..list.end as usize]
        };
        (&mut self.store, lists.map(stretch))
    }
}

struct Finder<'a, N, T> {
    search: &'a Search<'a, N>,
    space: &'a mut Workspace<T>,
    searched: FxHashMap<(Node, N), List>,
    /// Whether sums, and whether products, may be taken in one grouping only.
    regroupable: [bool; 2],
}

impl<'a, N: Memoised, T: Trail<N>> Finder<'a, N, T> {
    fn new(search: &'a Search<'a, N>, space: &'a mut Workspace<T>) -> Self {
        // Every grouping must be allowed, and it must not matter which is found.
        let free = !T::DETAILED && !search.signed && search.rules.ops == Ops::BASIC;
        let regroupable = [
            free && search.rules.steps != Steps::Positive,
            free && search.rules.steps == Steps::Any,
        ];
        Self { search, space, searched: FxHashMap::default(), regroupable }
    }

    /// Each distinct solution, with its trail and the cards that it uses.
    fn solutions(&mut self, target: &N) -> FxHashMap<Form, (T, Part)> {
        let search = self.search;
        let likely = if search.shape.size(search.shape.whole()) > 5 { 400 } else { 0 };
        let mut found =
            FxHashMap::<Form, (T, Part)>::with_capacity_and_hasher(likely, FxBuildHasher);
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
                !found.len().is_multiple_of(1024) || search.has_room(2 * found.len() * FORM_BYTES)
            });
        }
        found
    }

    #[inline]
    fn list(&mut self, operand: &Operand<'_, N>) -> List {
        let small = self.search.shape.size(operand.node.part) <= KEPT_NUMBERS;
        if let Some((table, at)) = operand.entry.filter(|_| small) {
            let Workspace { tables, of_entry, .. } = &mut *self.space;
            let first = *tables.entry(table.id).or_insert_with(|| {
                of_entry.resize(of_entry.len() + table.values.len(), (0, 0));
                of_entry.len() - table.values.len()
            });
            if let (start, end @ 1..) = of_entry[first + at] {
                return List { kept: true, start, end };
            }
            let list = self.gather(operand, true);
            self.space.of_entry[first + at] = (list.start, list.end);
            return list;
        }
        let question = (operand.node, operand.value.clone());
        self.searched.get(&question).copied().unwrap_or_else(|| {
            let list = self.gather(operand, false);
            self.searched.insert(question, list);
            list
        })
    }

    #[inline(never)]
    fn gather(&mut self, operand: &Operand<'_, N>, kept: bool) -> List {
        let (search, mut forms) = (self.search, Vec::new());
        self.each_form(operand.node, operand.value, &mut |store, simplified, sealing, trail| {
            let room = store.kept.len().max(store.passing.len()) < MAX_FORMS;
            if room {
                forms.push((store.handle(simplified, sealing), trail));
            }
            room || search.has_room(usize::MAX)
        });
        forms.sort_unstable_by_key(|(handle, trail)| (*handle, trail.key()));
        forms.dedup_by_key(|(handle, _)| *handle);
        if !self.search.hold((1 + forms.len()) * FORM_BYTES * (1 + 2 * usize::from(T::DETAILED))) {
            forms.clear();
        }
        let lists = &mut self.space.lists[usize::from(kept)];
        let position = |length: usize| u32::try_from(length).expect("forms are under a budget");
        let start = position(lists.len());
        lists.append(&mut forms);
        List { kept, start, end: position(lists.len()) }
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
        let regrouped =
            (SUMS * u8::from(self.regroupable[0])) | (PRODUCTS * u8::from(self.regroupable[1]));
        _ = search.ways(node, value, Sieve { absorb, regrouped }, &mut |way| {
            let step = || search.record(&way, value);
            match &way {
                Way::Card(_) | Way::Numeral(_) => {
                    let number = Simplified::New(Form::Number(value.to_exact()));
                    emit(&mut self.space.store, number, false, T::extend(step, &[]));
                }
                Way::Unary(op, operand) => {
                    let list = self.list(operand);
                    let (store, [inners, _]) = self.space.split([list; 2]);
                    for (inner, trail) in inners {
                        let form = result.collapses(*op);
                        let form = form
                            .unwrap_or_else(|| store.unary(*op, *inner, operand.value == value));
                        emit(store, form, result.unit, T::extend(step, &[trail]));
                    }
                }
                Way::Binary { op, operands, .. } => {
                    return self.each_of_pair(*op, operands, result, &step, emit);
                }
            }
            Continue(())
        });
    }

    #[inline]
    fn each_of_pair(
        &mut self,
        op: Op,
        [a, b]: &[Operand<'_, N>; 2],
        result: Traits,
        step: &impl Fn() -> Option<Step<N>>,
        emit: &mut impl FnMut(&mut Store, Simplified, bool, T) -> bool,
    ) -> ControlFlow<()> {
        // A side with no table is the one that may turn out to have no forms.
        let (first, second) = if a.entry.is_none() { (a, b) } else { (b, a) };
        let first = self.list(first);
        if first.start == first.end {
            return Continue(());
        }
        let second = self.list(second);
        let sizes = [a, b].map(|operand| self.search.shape.size(operand.node.part));
        let (store, [lefts, rights]) =
            self.space.split(if a.entry.is_none() { [first, second] } else { [second, first] });
        let (product, traits) =
            (matches!(op, Op::Mul | Op::Div), [Traits::of(a.value), Traits::of(b.value), result]);
        let free = self.regroupable[usize::from(product)] && !(product && result.zero);
        for (x, x_trail) in lefts {
            for (y, y_trail) in rights {
                if free
                    && (store.regroups(product, (*x, sizes[0]), sizes[1], *y)
                        || store.regroups(product, (*y, sizes[1]), sizes[0], *x))
                {
                    continue;
                }
                let form =
                    result.collapses(op).unwrap_or_else(|| store.binary(op, [*x, *y], traits));
                if !emit(store, form, result.unit && !product, T::extend(step, &[x_trail, y_trail]))
                {
                    return Break(());
                }
            }
        }
        Continue(())
    }
}

impl<N: Memoised> Search<'_, N> {
    pub fn count_distinct(&self, target: &N, space: &mut Workspace<()>) -> Result<i64> {
        let mut finder = Finder::new(self, space);
        let count = finder.solutions(target).len();
        self.checked(count as i64)
    }

    /// The easiest expression of each distinct solution, the easiest first.
    pub fn list_distinct(&self, target: &N, limit: usize) -> Result<Vec<Expression>> {
        let space = &mut Workspace::<Easiest<N>>::default();
        let mut finder = Finder::new(self, space);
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
