//! The weight of the expressions of one pattern that make the targets.
//!
//! An expression has one lowest node that holds over half its cards. That cuts it into a context
//! and two children, none with over half. Two of their tables are combined, and looked up in the
//! third.

use std::collections::HashMap;
use std::rc::Rc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::patterns::{Card, Pattern, Patterns, named, splits};
use super::table::{Entry, Operators, Table, Totals};
use super::value::Value;
use super::{Point, Residue, Stopped, Watch};
use crate::Steps;

/// Tables of other patterns are kept up to this size, since a later one may name the same cards.
const KEPT_BYTES: usize = 100_000_000;

/// What a table says of its cards.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    /// The values that they make.
    Reach,
    /// The values that they turn into a target, each target with its weight.
    NeedForTargets,
    NeedForZero,
}

pub(super) struct Weigher<'a, V> {
    operators: Operators,
    patterns: &'a Patterns<'a>,
    point: &'a Point,
    targets: &'a [i64],
    watch: &'a Watch<'a>,
    tables: HashMap<(Role, Pattern), Rc<Table<V>>>,
    totals: HashMap<Pattern, Totals>,
    held_bytes: usize,
}

impl<'a, V: Value> Weigher<'a, V> {
    pub fn new(
        operators: Operators,
        patterns: &'a Patterns<'a>,
        point: &'a Point,
        targets: &'a [i64],
        watch: &'a Watch<'a>,
    ) -> Self {
        let (tables, totals) = (HashMap::new(), HashMap::new());
        Self {
            operators,
            patterns,
            point,
            targets,
            watch,
            tables,
            totals,
            held_bytes: patterns.bytes(),
        }
    }

    /// Forgets the tables that name any other cards than these, unless there is room to spare.
    pub fn make_room(&mut self, kept: &[Card]) {
        if self.held_bytes < KEPT_BYTES && self.watch.check(4 * KEPT_BYTES).is_ok() {
            return;
        }
        let is_kept = |pattern: &Pattern| named(pattern).iter().all(|card| kept.contains(card));
        self.tables.retain(|(_, pattern), _| is_kept(pattern));
        self.totals.retain(|pattern, _| is_kept(pattern));
        let tables: usize = self.tables.values().map(|table| table.bytes()).sum();
        self.held_bytes = self.patterns.bytes() + tables;
    }

    pub fn weigh(&mut self, pattern: &[Card]) -> Result<Residue, Stopped> {
        self.weigh_for(Role::NeedForTargets, pattern)
    }

    fn weigh_for(&mut self, need: Role, pattern: &[Card]) -> Result<Residue, Stopped> {
        if let [_] = pattern {
            return Ok(self.table(Role::Reach, pattern)?.dot(&*self.table(need, &[])?));
        }
        let (half, mut sum) = (pattern.len() / 2, Residue::ZERO);
        for (node, context) in splits(pattern).into_iter().filter(|(node, _)| node.len() > half) {
            for (a, b) in splits(&node) {
                if a <= b && a.len().max(b.len()) <= half {
                    let children = [self.table(Role::Reach, &a)?, self.table(Role::Reach, &b)?];
                    let context = self.table(need, &context)?;
                    sum += self.cut(&context, children)? * share(&a, &b);
                }
            }
            // No value is asked of a node that a zero absorbs, so no cut is met beneath it.
            for (sibling, above) in splits(&context).into_iter().skip(1) {
                let (results, known) =
                    (self.table(need, &above)?, self.table(Role::Reach, &sibling)?);
                let absorbing = self.operators.absorbing(&results, &known);
                if absorbing != Residue::ZERO {
                    sum += absorbing * self.operators.absorbed(self.totals(&node)?);
                }
            }
        }
        Ok(sum)
    }

    fn cut(&self, context: &Table<V>, mut children: [Rc<Table<V>>; 2]) -> Result<Residue, Stopped> {
        children.sort_by_key(|table| table.entries.len());
        let (operators, lesser, greater) = (self.operators, &*children[0], &*children[1]);
        let meet = |table: &Table<V>, sum: &mut Residue, value: V, weight: Residue| {
            table.find(&value).into_iter().for_each(|found| *sum += weight * found);
        };
        if context.entries.len() > greater.entries.len() {
            return self.sum_over_pairs(greater, lesser, |a, b, sum| {
                operators.up(a, b, |value, weight| meet(context, sum, value, weight));
            });
        }
        let by_value = self.sum_over_pairs(context, lesser, |result, known, sum| {
            operators.down(result, known, |value, weight| meet(greater, sum, value, weight));
        })?;
        Ok(match operators.absorbing(context, lesser) {
            Residue::ZERO => by_value,
            absorbing => by_value + absorbing * operators.absorbed(greater.totals()),
        })
    }

    fn sum_over_pairs(
        &self,
        firsts: &Table<V>,
        seconds: &Table<V>,
        add: impl Fn(&Entry<V>, &Entry<V>, &mut Residue) + Sync,
    ) -> Result<Residue, Stopped> {
        const PAIRS_PER_TASK: usize = 1 << 16;
        let (watch, held_bytes) = (self.watch, self.held_bytes);
        let of_some = |some: &[Entry<V>]| {
            let mut sum = Residue::ZERO;
            for first in some {
                seconds.entries.iter().for_each(|second| add(first, second, &mut sum));
            }
            watch.check(held_bytes).map(|()| sum)
        };
        let at_once = PAIRS_PER_TASK.div_ceil(seconds.entries.len().max(1));
        firsts.entries.par_chunks(at_once).map(of_some).sum()
    }

    /// The totals of all the expressions of a pattern, whatever their values.
    fn totals(&mut self, pattern: &[Card]) -> Result<Totals, Stopped> {
        if let Some(&known) = self.totals.get(pattern) {
            return Ok(known);
        }
        // With fractions only a division by zero fails, so the other values need no table.
        let totals = if pattern.len() == 1 || self.operators.steps != Steps::Any {
            self.table(Role::Reach, pattern)?.totals()
        } else {
            let mut all = Residue::ZERO;
            for (a, b) in
                splits(pattern).into_iter().filter(|(a, b)| !a.is_empty() && !b.is_empty())
            {
                all += self.operators.all_steps(self.totals(&a)?, self.totals(&b)?);
            }
            Totals { all, not_zero: all - self.weigh_for(Role::NeedForZero, pattern)? }
        };
        self.totals.insert(pattern.into(), totals);
        Ok(totals)
    }

    fn table(&mut self, role: Role, pattern: &[Card]) -> Result<Rc<Table<V>>, Stopped> {
        if let Some(known) = self.tables.get(&(role, pattern.into())) {
            return Ok(known.clone());
        }
        let of_card = |&card: &u64| (V::whole(card.cast_signed()), self.point.of_card(card));
        let of_target = |&target: &i64| (V::whole(target), self.point.of_target(target));
        let weights = match (role, pattern) {
            (Role::Reach, [card]) => self.patterns.values(card).iter().map(of_card).collect(),
            (Role::NeedForTargets, []) => self.targets.iter().map(of_target).collect(),
            (Role::NeedForZero, []) => FxHashMap::from_iter([(V::whole(0), Residue::ONE)]),
            _ => self.combined(role, pattern)?,
        };
        let table = Rc::new(Table::new(weights));
        self.held_bytes += table.bytes();
        self.tables.insert((role, pattern.into()), table.clone());
        Ok(table)
    }

    /// The table from each split of the pattern into a smaller table of its role, and a child.
    fn combined(&mut self, role: Role, pattern: &[Card]) -> Result<FxHashMap<V, Residue>, Stopped> {
        let mut sources = Vec::new();
        for (child, rest) in splits(pattern).into_iter().skip(1) {
            if role != Role::Reach || child <= rest {
                let share = if role == Role::Reach { share(&child, &rest) } else { Residue::ONE };
                sources.push((self.table(role, &rest)?, self.table(Role::Reach, &child)?, share));
            }
        }
        let mut weights: FxHashMap<V, Residue> = FxHashMap::default();
        for (rest, child, share) in sources {
            for first in &rest.entries {
                let mut add = |value, weight| *weights.entry(value).or_default() += share * weight;
                for second in &child.entries {
                    match role {
                        Role::Reach => self.operators.up(first, second, &mut add),
                        _ => self.operators.down(first, second, &mut add),
                    }
                }
                self.watch.check(self.held_bytes + Table::bytes_for(&weights))?;
            }
        }
        Ok(weights)
    }
}

/// Two like children meet in both orders already, and each step is written in both again.
fn share(a: &[Card], b: &[Card]) -> Residue {
    if a == b { Residue::from(2).inverse() } else { Residue::ONE }
}
