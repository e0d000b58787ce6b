//! The weight of the expressions of one pattern that make the targets.
//!
//! An expression has one lowest node that holds over half its cards. That node is a leaf, or it cuts
//! the expression into a context and two children, none with over half. Two of their tables are
//! combined, and looked up in the third.

use std::collections::HashMap;
use std::iter::Sum;
use std::rc::Rc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cuts::{Context, Cuts, Side};
use super::operators::{Direction, Kinds, Operators};
use super::patterns::{Card, Face, Pattern, Patterns, arrangements, named};
use super::table::{Entry, Table};
use super::value::Value;
use super::{Point, Residue, Stopped, Watch};
use crate::Steps;

/// Tables of other patterns are kept up to this size, since a later one may name the same cards.
const KEPT_BYTES: usize = 100_000_000;
const HIGHEST_DIGIT: u64 = 9;

/// What the whole expression must equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    /// Each target counts with its weight.
    Targets,
    Zero,
}

/// What a table holds.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    /// The values that these cards make.
    Reach(Pattern),
    /// The values that the context turns into the goal, by way of any unary operators on them.
    Need(Goal, Context),
}

impl Subject {
    fn cards(&self) -> &[Card] {
        let (Self::Reach(cards) | Self::Need(_, Context { cards, .. })) = self;
        cards
    }
}

pub(super) struct Weigher<'a, V> {
    operators: &'a Operators<'a, V>,
    cuts: Cuts,
    patterns: &'a Patterns<'a>,
    point: &'a Point,
    targets: &'a [i64],
    watch: &'a Watch<'a>,
    tables: HashMap<Subject, Rc<Table<V>>>,
    totals: HashMap<Pattern, Kinds>,
    held_bytes: usize,
}

impl<'a, V: Value> Weigher<'a, V> {
    pub fn new(
        operators: &'a Operators<'a, V>,
        patterns: &'a Patterns<'a>,
        point: &'a Point,
        targets: &'a [i64],
        watch: &'a Watch<'a>,
    ) -> Self {
        Self {
            operators,
            cuts: Cuts { fixed_order: operators.rules.fixed_order },
            patterns,
            point,
            targets,
            watch,
            tables: HashMap::new(),
            totals: HashMap::new(),
            held_bytes: patterns.bytes(),
        }
    }

    /// Forgets the tables that name any other values than these, unless there is room to spare.
    pub fn make_room(&mut self, kept: &[Face]) {
        if self.held_bytes < KEPT_BYTES && self.watch.check(4 * KEPT_BYTES).is_ok() {
            return;
        }
        let is_kept = |pattern: &[Card]| named(pattern).iter().all(|face| kept.contains(face));
        self.tables.retain(|subject, _| is_kept(subject.cards()));
        self.totals.retain(|pattern, _| is_kept(pattern));
        let tables: usize = self.tables.values().map(|table| table.bytes()).sum();
        self.held_bytes = self.patterns.bytes() + tables;
    }

    pub fn weigh(&mut self, pattern: &[Card]) -> Result<Residue, Stopped> {
        self.weigh_for(Goal::Targets, pattern)
    }

    fn weigh_for(&mut self, goal: Goal, pattern: &[Card]) -> Result<Residue, Stopped> {
        let (half, mut sum) = (pattern.len() / 2, Residue::ZERO);
        for (node, context) in self.cuts.nodes(pattern) {
            if node.len() <= half {
                continue;
            }
            let needed = self.need(goal, &context)?;
            self.each_leaf(&node, &mut |value, weight| meet(&needed, &mut sum, &value, weight))?;
            for ([a, b], side) in self.cuts.children(&node) {
                if a.len().max(b.len()) <= half {
                    let children = [self.reach(&a)?, self.reach(&b)?];
                    sum += self.cut(&needed, &children, side, [&a, &b])?;
                }
            }
            // No value is asked of a node that is absorbed, so no cut is met beneath it.
            for ((sibling, above), side) in self.cuts.siblings(&context) {
                let (results, known) = (self.need(goal, &above)?, self.reach(&sibling)?);
                sum += self.absorbed(&results, &known, side, &node)?;
            }
        }
        Ok(sum)
    }

    /// The weight of the steps that take many values of `node`, with `known` on this side.
    fn absorbed(
        &mut self,
        results: &Table<V>,
        known: &Table<V>,
        side: Side,
        node: &[Card],
    ) -> Result<Residue, Stopped> {
        let absorbing = self.operators.absorbing(results, known, side);
        if absorbing == Kinds::default() {
            return Ok(Residue::ZERO);
        }
        Ok(absorbing.dot(self.totals(node)?))
    }

    /// `side` is where the first child stands.
    fn cut(
        &mut self,
        context: &Table<V>,
        children: &[Rc<Table<V>>; 2],
        side: Side,
        cards: [&[Card]; 2],
    ) -> Result<Residue, Stopped> {
        let (at, side) = match children[0].entries.len() <= children[1].entries.len() {
            true => (0, side),
            false => (1, side.other()),
        };
        let (operators, lesser, greater) = (self.operators, &*children[at], &*children[1 - at]);
        if context.entries.len() > greater.entries.len() {
            return self.sum_over_pairs(greater, lesser, |a, b, sum| {
                operators.up(b, a, side, |value, weight| meet(context, sum, &value, weight));
            });
        }
        let by_value: Residue = self.sum_over_pairs(context, lesser, |result, known, sum| {
            operators.down(result, known, side, |x, weight| meet(greater, sum, &x, weight));
        })?;
        Ok(by_value + self.absorbed(context, lesser, side, cards[1 - at])?)
    }

    fn sum_over_pairs<T: Default + Sum + Send>(
        &self,
        firsts: &Table<V>,
        seconds: &Table<V>,
        add: impl Fn(&Entry<V>, &Entry<V>, &mut T) + Sync,
    ) -> Result<T, Stopped> {
        const PAIRS_PER_TASK: usize = 1 << 16;
        let (watch, held_bytes) = (self.watch, self.held_bytes);
        let of_some = |some: &[Entry<V>]| {
            let mut sum = T::default();
            for first in some {
                seconds.entries.iter().for_each(|second| add(first, second, &mut sum));
            }
            watch.check(held_bytes).map(|()| sum)
        };
        let at_once = PAIRS_PER_TASK.div_ceil(seconds.entries.len().max(1));
        firsts.entries.par_chunks(at_once).map(of_some).sum()
    }

    /// Emits the value and the weight of each way to write all of `node` as one number.
    fn each_leaf(&self, node: &[Card], emit: &mut dyn FnMut(V, Residue)) -> Result<(), Stopped> {
        if let [card] = node {
            for &value in self.patterns.values(&card.face) {
                emit(V::whole(value.cast_signed()), self.point.of_card(card.place, value));
            }
        }
        if self.operators.further.is_none() || (node.len() > 1 && !self.operators.rules.concat) {
            return Ok(());
        }
        let orders = if self.cuts.fixed_order { vec![node.into()] } else { arrangements(node) };
        orders.iter().try_for_each(|cards| self.each_numeral(&[], Residue::ONE, cards, emit))
    }

    /// Emits the numerals that start with `digits`, and go on with those of the cards `later`.
    fn each_numeral(
        &self,
        digits: &[u64],
        weight: Residue,
        later: &[Card],
        emit: &mut dyn FnMut(V, Residue),
    ) -> Result<(), Stopped> {
        let Some((card, later)) = later.split_first() else {
            let values = self.operators.further.iter().flat_map(|steps| steps.numerals(digits));
            values.for_each(|value| emit(value, weight));
            return self.watch.check(self.held_bytes);
        };
        for &digit in self.patterns.values(&card.face).iter().filter(|&&v| v <= HIGHEST_DIGIT) {
            let weight = weight * self.point.of_card(card.place, digit);
            self.each_numeral(&[digits, &[digit]].concat(), weight, later, emit)?;
        }
        Ok(())
    }

    /// The weights of all the expressions of a node, whose values get no table.
    fn totals(&mut self, node: &[Card]) -> Result<Kinds, Stopped> {
        if let Some(&known) = self.totals.get(node) {
            return Ok(known);
        }
        let (operators, mut totals) = (self.operators, Kinds::default());
        let rules = operators.rules;
        self.each_leaf(node, &mut |value, weight| operators.add_to(&mut totals, value, weight))?;
        if rules.steps == Steps::Any && rules.max_bits.or(rules.max_value).is_none() {
            // Only a division by zero fails, so no other value matters.
            for ([a, b], side) in self.cuts.children(node) {
                let (a, b) = (self.totals(&a)?, self.totals(&b)?);
                totals.all += operators.all_steps(a, b);
                if side.is_right() {
                    totals.all += operators.all_steps(b, a);
                }
            }
            totals.not_zero = totals.all - self.weigh_for(Goal::Zero, node)?;
        } else {
            for ([a, b], side) in self.cuts.children(node) {
                let (a, b) = (self.reach(&a)?, self.reach(&b)?);
                let of_steps = self.sum_over_pairs(&a, &b, |a, b, sum| {
                    operators.up(a, b, side, |value, weight| operators.add_to(sum, value, weight));
                })?;
                totals = [totals, of_steps].into_iter().sum();
            }
        }
        self.totals.insert(node.into(), totals);
        Ok(totals)
    }

    fn reach(&mut self, cards: &[Card]) -> Result<Rc<Table<V>>, Stopped> {
        self.table(Subject::Reach(cards.into()))
    }

    fn need(&mut self, goal: Goal, context: &Context) -> Result<Rc<Table<V>>, Stopped> {
        self.table(Subject::Need(goal, context.clone()))
    }

    fn table(&mut self, subject: Subject) -> Result<Rc<Table<V>>, Stopped> {
        if let Some(known) = self.tables.get(&subject) {
            return Ok(known.clone());
        }
        let mut growing = Growing {
            operators: self.operators,
            direction: match subject {
                Subject::Reach(_) => Direction::Up,
                Subject::Need(..) => Direction::Down,
            },
            weights: FxHashMap::default(),
        };
        // The pairs of tables that one step combines, and where the second stands.
        let mut sources = Vec::new();
        match &subject {
            Subject::Reach(node) => {
                self.each_leaf(node, &mut |value, weight| growing.add(value, weight))?;
                for ([a, b], side) in self.cuts.children(node) {
                    sources.push((self.reach(&b)?, self.reach(&a)?, side));
                }
            }
            Subject::Need(goal, context) if !context.cards.is_empty() => {
                for ((sibling, above), side) in self.cuts.siblings(context) {
                    sources.push((self.need(*goal, &above)?, self.reach(&sibling)?, side));
                }
            }
            Subject::Need(Goal::Zero, _) => growing.add(V::whole(0), Residue::ONE),
            Subject::Need(Goal::Targets, _) => {
                for &target in self.targets {
                    growing.add(V::whole(target), self.point.of_target(target));
                }
            }
        }
        for (firsts, seconds, side) in sources {
            for first in &firsts.entries {
                seconds.entries.iter().for_each(|second| growing.step(first, second, side));
                self.watch.check(self.held_bytes + Table::bytes_for(&growing.weights))?;
            }
        }
        let table = Rc::new(Table::new(growing.weights));
        self.held_bytes += table.bytes();
        self.tables.insert(subject, table.clone());
        Ok(table)
    }
}

/// Adds `weight` times that of `value` in the table.
#[inline]
fn meet<V: Value>(table: &Table<V>, sum: &mut Residue, value: &V, weight: Residue) {
    if let Some(found) = table.find(value) {
        *sum += weight * found;
    }
}

/// A table as it is filled.
struct Growing<'a, V> {
    operators: &'a Operators<'a, V>,
    direction: Direction,
    weights: FxHashMap<V, Residue>,
}

impl<V: Value> Growing<'_, V> {
    /// Adds the other end of each chain of unary operators from `value`.
    fn add(&mut self, value: V, weight: Residue) {
        let add = &mut |value| *self.weights.entry(value).or_default() += weight;
        self.operators.chains(self.direction, value, add);
    }

    /// Adds the steps with `second` on this side. `first` is the other operand, or going down the
    /// result.
    fn step(&mut self, first: &Entry<V>, second: &Entry<V>, side: Side) {
        let (operators, direction) = (self.operators, self.direction);
        let add = |value, weight| self.add(value, weight);
        match direction {
            Direction::Up => operators.up(second, first, side, add),
            Direction::Down => operators.down(first, second, side, add),
        }
    }
}
