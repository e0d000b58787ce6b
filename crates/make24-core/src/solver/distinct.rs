//! Finds a hand's distinct solutions, by listing their [forms](super::forms):
//!
//! ```text
//! forms(S, v) = { form(x op y) : (A, a) op (B, b) in ways(S, v), x in forms(A, a), y in forms(B, b) }
//! solutions   = |forms(hand, target)|
//! ```
//!
//! It works down from the target, so it builds only forms that can be part of a solution.
//!
//! **Invariants.** Each list has a form once, with the least trail that led to it. A list depends
//! on its cards and its value alone, so those of small sub-hands serve later hands too.
//!
//! **Time** is a few steps for each solution, since a chain is met once for each operand that could
//! come last, and [`Forms::regroups`] prunes most of those. **Memory** is a few forms for each
//! solution. Both grow about twentyfold with each card.

use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::forms::{ChainKind, FORM_BYTES, Form, Forms, MOST_REGROUPED_BITS, Simplified, Traits};
use super::memo::Memoised;
use super::quota::{Account, hashed_bytes};
use super::search::{Node, Search};
use super::sieve::{Equations, FreeValues, Sieve};
use super::ways::{Operand, Way};
use super::workspace::{List, Slot, Workspace};
use crate::deal::SubHandId;
use crate::score::ease_rank;
use crate::witness::Step;
use crate::{Binary, Ops, Result, Steps};

/// A hand of six cards has about this many solutions and lists, so each set starts with room for them.
const ITEMS_OF_SIX: usize = 400;
/// A growing collection is held against the quota once in this many items.
const CHECK_EVERY: usize = 1_024;

/// What is remembered of the expressions that share a form.
pub(super) trait Trail: Clone {
    /// Whether it matters which trail is found.
    const DETAILED: bool;
    /// The bytes that one step of it holds.
    const BYTES: usize;
    /// One more step, on operands with these trails.
    fn extend(step: impl FnOnce() -> Step, operands: &[&Self]) -> Self;
    /// Where two trails lead to one form, the one with the lesser key is kept.
    fn key(&self) -> u64;
}

/// Counting remembers nothing.
impl Trail for () {
    const DETAILED: bool = false;
    const BYTES: usize = 0;
    fn extend(_: impl FnOnce() -> Step, _: &[&Self]) {}
    fn key(&self) -> u64 {
        0
    }
}

#[derive(Clone)]
pub(super) struct DistinctSolution<T> {
    pub trail: T,
    /// The cards that it uses.
    pub part: SubHandId,
}

/// Takes the form of one expression with its trail, and says whether to go on.
trait Emit<T>: FnMut(&mut Forms, Simplified, T) -> ControlFlow<()> {}
impl<T, F: FnMut(&mut Forms, Simplified, T) -> ControlFlow<()>> Emit<T> for F {}

fn go_on_if(condition: bool) -> ControlFlow<()> {
    if condition { Continue(()) } else { Break(()) }
}

pub(super) struct FormLister<'a, N, T> {
    search: &'a Search<'a, N>,
    space: &'a mut Workspace<T>,
    /// The lists of this hand alone.
    lists: FxHashMap<(Node, N), List>,
    /// The slot of the first entry of each sub-hand's table, once that has been needed.
    first_slots: Vec<Option<Slot>>,
    /// The workspace's number for each sub-hand that has no table, likewise.
    untabled_numbers: Vec<Option<usize>>,
    /// Whether every grouping of a sum is allowed, so that one may stand for them all. Under a limit on
    /// bits, that holds only for narrow forms.
    regroups_sums: bool,
    /// Whether every grouping of a product is allowed.
    regroups_products: bool,
    pub account: Account<'a>,
}

impl<'a, N: Memoised, T: Trail> FormLister<'a, N, T> {
    pub fn new(search: &'a Search<'a, N>, space: &'a mut Workspace<T>) -> Self {
        let rules = search.rules;
        let any_grouping = !T::DETAILED
            && search.has_magnitudes()
            && rules.ops.basic() == Ops::BASIC
            && rules.max_value.is_none()
            && rules.bit_limit().is_none_or(|bits| bits >= MOST_REGROUPED_BITS);
        Self {
            search,
            space,
            lists: Self::roomy_map(search),
            first_slots: vec![None; search.sub_hands.whole() as usize + 1],
            untabled_numbers: vec![None; search.sub_hands.whole() as usize + 1],
            regroups_sums: any_grouping && search.rules.steps != Steps::Positive,
            regroups_products: any_grouping && search.rules.steps == Steps::Any,
            account: search.quota.account(),
        }
    }

    fn roomy_map<K, V>(search: &Search<'_, N>) -> FxHashMap<K, V> {
        let is_large = search.sub_hands.size(search.sub_hands.whole()) > 5;
        FxHashMap::with_capacity_and_hasher(if is_large { ITEMS_OF_SIX } else { 0 }, FxBuildHasher)
    }

    pub fn forms(&mut self) -> &mut Forms {
        &mut self.space.forms
    }

    /// Each distinct solution, with its least trail.
    pub fn solutions(&mut self, target: &N) -> FxHashMap<Form, DistinctSolution<T>> {
        let search = self.search;
        let mut solutions = Self::roomy_map(search);
        let bytes_each = hashed_bytes::<(Form, DistinctSolution<T>)>() + T::BYTES;
        let rank = |found: &DistinctSolution<T>| {
            ease_rank(found.trail.key(), search.sub_hands.size(found.part))
        };
        let account = search.quota.account();
        for part in search.selections() {
            if search.operand(search.node(part), target).is_none() {
                continue;
            }
            self.each_form(search.node(part), target, &mut |forms, simplified, trail| {
                let (new, before) = (DistinctSolution { trail, part }, solutions.len());
                let form = forms.finished(simplified, target.is_zero());
                let kept: &mut DistinctSolution<T> =
                    solutions.entry(form).or_insert_with(|| new.clone());
                if T::DETAILED && rank(&new) < rank(kept) {
                    *kept = new;
                }
                let due = solutions.len() > before && solutions.len().is_multiple_of(CHECK_EVERY);
                go_on_if(!due || account.hold(CHECK_EVERY * bytes_each))
            });
        }
        let held = account.held();
        drop(account);
        self.account.hold(held);
        solutions
    }

    /// Where the forms of an operand are kept for later hands, if its sub-hand is small enough.
    #[inline]
    fn slot(&mut self, operand: &Operand<'_, N>) -> Option<Slot> {
        let (search, space, Node { part, room }) = (self.search, &mut *self.space, operand.node);
        if search.sub_hands.size(part) > space.forms.kept_leaves {
            return None;
        }
        if let Some((table, entry)) = operand.entry {
            let first =
                self.first_slots[part as usize].get_or_insert_with(|| space.first_slot(table));
            return Some(Slot(first.0 + entry));
        }
        // In machine numbers, to find the forms again is as quick as to look them up.
        let value = operand.value.as_exact().filter(|_| search.was_dealt(part))?;
        let number = self.untabled_numbers[part as usize]
            .get_or_insert_with(|| space.untabled_number(search.negatives, search.cards(part)));
        Some(space.untabled_slot(*number, room, value.clone()))
    }

    /// The forms of an operand, made when first asked for.
    #[inline]
    fn list(&mut self, operand: &Operand<'_, N>) -> List {
        if let Some(slot) = self.slot(operand) {
            return self.space.kept_at(slot).unwrap_or_else(|| self.gather(operand, Some(slot)));
        }
        let question = (operand.node, operand.value.clone());
        if operand.entry.is_none() && self.search.was_weighed_in_vain(&question) {
            return List::EMPTY;
        }
        self.lists.get(&question).copied().unwrap_or_else(|| {
            let list = self.gather(operand, None);
            self.account.hold(hashed_bytes::<((Node, N), List)>() + operand.value.heap_bytes());
            self.lists.insert(question, list);
            list
        })
    }

    #[inline(never)]
    fn gather(&mut self, operand: &Operand<'_, N>, slot: Option<Slot>) -> List {
        let quota = self.search.quota;
        let bytes_each = FORM_BYTES + T::BYTES;
        let mut listed = Vec::new();
        // Forms of every width regroup where there is no limit.
        let bits = self.search.rules.bit_limit().map_or(0, |_| operand.value.to_exact().bits());
        self.each_form(operand.node, operand.value, &mut |forms, simplified, trail| {
            if forms.is_full() {
                return go_on_if(quota.has_room(usize::MAX));
            }
            listed.push((forms.store(simplified, bits), trail));
            let due = listed.len().is_multiple_of(CHECK_EVERY);
            go_on_if(!due || quota.has_room(listed.len() * bytes_each))
        });
        listed.sort_unstable_by_key(|(handle, trail)| (*handle, trail.key()));
        listed.dedup_by_key(|(handle, _)| *handle);
        if !self.account.hold(listed.len() * bytes_each) {
            listed.clear();
        }
        self.space.add(listed, slot)
    }

    /// Emits the form of every expression of `node` that makes `value`, some more than once.
    fn each_form(&mut self, node: Node, value: &N, emit: &mut impl Emit<T>) {
        let search = self.search;
        if !search.quota.has_room(0) {
            return;
        }
        let is_sieved = search.rules.is_plain() && !search.is_signed();
        let kinds = |kind: Equations, allowed: bool| if is_sieved && allowed { kind.0 } else { 0 };
        let sieve = Sieve {
            // Every `0*y` is the one form 0, though one y may be easier than another.
            free: if T::DETAILED { FreeValues::Every } else { FreeValues::Some },
            regrouped: Equations(
                kinds(Equations::SUMS, self.regroups_sums)
                    | kinds(Equations::PRODUCTS, self.regroups_products),
            ),
            avoids_negatives: !T::DETAILED && search.has_magnitudes(),
            split: None,
        };
        let result = Traits::of(value);
        _ = search.ways(node, value, sieve, &mut |way| {
            let step = || search.record(&way, value);
            match &way {
                Way::Card(_) | Way::Numeral(_) => {
                    let leaf = Simplified::leaf(value.to_exact());
                    emit(&mut self.space.forms, leaf, T::extend(step, &[]))
                }
                Way::Unary(op, operand) => {
                    let list = self.list(operand);
                    let (forms, [inners]) = self.space.open([list]);
                    inners.iter().try_for_each(|(inner, trail)| {
                        let form = forms.unary(
                            *op,
                            *inner,
                            operand.value.is_zero(),
                            operand.value == value,
                        );
                        emit(forms, form, T::extend(step, &[trail]))
                    })
                }
                Way::Binary { op, operands, .. } => {
                    self.each_of_pair(*op, operands, result, &step, emit)
                }
            }
        });
    }

    /// Emits the form of one binary step on each pair of its operands' forms.
    #[inline]
    fn each_of_pair(
        &mut self,
        op: Binary,
        [left, right]: &[Operand<'_, N>; 2],
        result: Traits,
        step: &impl Fn() -> Step,
        emit: &mut impl Emit<T>,
    ) -> ControlFlow<()> {
        if let Some(number) = Simplified::of_absorbing_step(op, result).filter(|_| !T::DETAILED) {
            let is_made = self.search.reaches(left) && self.search.reaches(right);
            return match is_made {
                true => emit(&mut self.space.forms, number, T::extend(step, &[])),
                false => Continue(()),
            };
        }
        // A side with no table may turn out to have no forms, which spares listing the other's.
        let left_first = left.entry.is_none();
        let first = self.list(if left_first { left } else { right });
        if first.is_empty() {
            return Continue(());
        }
        let second = self.list(if left_first { right } else { left });

        let regrouped = ChainKind::of(op).filter(|chain| match chain {
            _ if result.negative => false,
            ChainKind::Sum => self.regroups_sums,
            ChainKind::Product => self.regroups_products && !result.zero,
        });
        let left_cards = self.search.sub_hands.size(left.node.part);
        let right_cards = self.search.sub_hands.size(right.node.part);
        let traits = [Traits::of(left.value), Traits::of(right.value), result];
        let (forms, [lefts, rights]) =
            self.space.open(if left_first { [first, second] } else { [second, first] });
        for (x, x_trail) in lefts {
            for (y, y_trail) in rights {
                let (a, b) = ((*x, left_cards), (*y, right_cards));
                let is_met_elsewhere = regrouped.is_some_and(|chain| {
                    x.is_narrow()
                        && y.is_narrow()
                        && (forms.regroups(chain, a, b) || forms.regroups(chain, b, a))
                });
                if !is_met_elsewhere {
                    let form = forms.binary(op, [*x, *y], traits);
                    emit(forms, form, T::extend(step, &[x_trail, y_trail]))?;
                }
            }
        }
        Continue(())
    }
}

impl<N: Memoised> Search<'_, N> {
    pub fn count_distinct(&self, target: &N, space: &mut Workspace<()>) -> Result<i64> {
        let count = FormLister::new(self, space).solutions(target).len();
        self.checked(i64::try_from(count).expect("the solutions fit in memory"))
    }
}
