//! The two scores and the distinct solutions of one hand, from its *scored* expressions.
//!
//! Unlike the [enumerator](crate::Enumerator) it meets `a+b` and `b+a` once, takes equal cards for
//! the same card, and skips the negative steps that a solution can do without. That is what lets it
//! cover a whole census of five cards.

mod costs;
mod witness;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use num_rational::{BigRational, Rational64};
use num_traits::{Signed, Zero};
use rustc_hash::FxHashMap;

pub use self::costs::{Cost, Weights};
use crate::card::{Card, Dealt, cards_of, exactly};
use crate::enumerate::{
    ITEM_BYTES, Key, SOLUTION_BYTES_PER_CARD, key, leaves, proper_splits, splits, undone, value_of,
};
use crate::quota::Quota;
use crate::{Binary, Rules, Solution, Tree, Unary, arithmetic};

/// Sub-hands get tables up to this size, or up to half a hand. Larger ones are searched from the
/// top, unless some step takes any of their values.
const ALWAYS_TABLED_CARDS: usize = 3;

/// The count and the scores of some expressions.
#[derive(Clone, Copy)]
struct Tally {
    least: Cost,
    /// The sum of exp(−cost).
    ease: f64,
    /// How many trees stand for them.
    trees: f64,
}

impl Tally {
    fn of_step(cost: Cost, written: f64) -> Self {
        Self { least: cost, ease: written * (f64::from(cost) / -100.0).exp(), trees: 1.0 }
    }

    fn and(self, other: Self) -> Self {
        let (ease, trees) = (self.ease * other.ease, self.trees * other.trees);
        Self { least: self.least + other.least, ease, trees }
    }

    fn or(self, other: Self) -> Self {
        let (ease, trees) = (self.ease + other.ease, self.trees + other.trees);
        Self { least: self.least.min(other.least), ease, trees }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Scores {
    /// `complexity`
    pub least_cost: Cost,
    /// `difficulty`
    pub difficulty: f64,
    /// What [`Scorer::solutions`] would have to list.
    pub trees: f64,
}

/// Some cards with a value to make, and the most unary operators that may end the expression.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Goal {
    cards: Rc<[Card]>,
    value: Key,
    depth: u32,
}

/// The last step to a goal.
enum Way {
    Leaf(Tree),
    Unary(Unary, Goal),
    Binary(Binary, [Goal; 2]),
}

/// One operator between two parts of some cards, and the number of ways in which that is written.
struct Joining {
    op: Binary,
    sides: [Rc<[Card]>; 2],
    written: f64,
}

struct Table {
    tallies: FxHashMap<Key, Tally>,
    values: Vec<(BigRational, Tally)>,
}

/// Scores hands. A scorer remembers the sub-hands that it has seen, so drop it to free them.
pub struct Scorer<'a> {
    rules: &'a Rules,
    weights: &'a Weights,
    /// Whether any scored step has a negative value.
    signed: bool,
    /// Whether every step with a negative value is scored.
    scores_all: bool,
    most_tabled: usize,
    quota: Quota<'a>,
    joinings: FxHashMap<Rc<[Card]>, Rc<[Joining]>>,
    tables: FxHashMap<(Rc<[Card]>, u32), Rc<Table>>,
    tallies: FxHashMap<Goal, Option<Tally>>,
    trees: FxHashMap<Goal, Rc<[Rc<Tree>]>>,
}

/// A step that turns a negative value back is not scored, unless it may be the only way.
fn is_scored([a, b, result]: [&BigRational; 3]) -> bool {
    result.is_negative() || !(a.is_negative() || b.is_negative())
}

/// Whether a solution may need a negative value.
fn needs_negatives(rules: &Rules, cards: &[Card]) -> bool {
    let has = |op| rules.binary.contains(&op);
    has(Binary::Pow)
        || (has(Binary::Sub) && !has(Binary::Add))
        || rules.unary.contains(&Unary::Negate)
        || rules.fixed_order
        || cards.iter().any(|card| card.is_negative())
}

impl<'a> Scorer<'a> {
    /// A scorer for targets from `least_target` up. It often asks whether it `may_hold` the bytes
    /// that it does.
    pub fn new(
        rules: &'a Rules,
        weights: &'a Weights,
        least_target: i64,
        may_hold: &'a dyn Fn(usize) -> bool,
    ) -> Self {
        Self {
            rules,
            weights,
            signed: least_target < 0,
            scores_all: false,
            most_tabled: ALWAYS_TABLED_CARDS,
            quota: Quota::new(may_hold),
            joinings: FxHashMap::default(),
            tables: FxHashMap::default(),
            tallies: FxHashMap::default(),
            trees: FxHashMap::default(),
        }
    }

    /// Whether the scorer was ever told to stop. No answer from then on means anything.
    pub fn was_stopped(&self) -> bool {
        self.quota.was_stopped()
    }

    /// `None` if the cards do not make the target.
    pub fn scores(
        &mut self,
        cards: &[impl Dealt],
        target: impl Into<Rational64>,
    ) -> Option<Scores> {
        let cards = &cards_of(cards);
        let goals = self.goals(cards, exactly(target));
        let of_selection =
            |(goal, written): (Goal, f64)| Some(self.tally(&goal)?.and(Tally::of_step(0, written)));
        let Tally { least, ease, trees } = goals.filter_map(of_selection).reduce(Tally::or)?;
        let soft_minimum = (-ease.ln()).min(f64::from(least) / 100.0);
        Some(Scores {
            least_cost: least,
            difficulty: soft_minimum + self.weights.of_hand(cards),
            trees,
        })
    }

    pub fn solutions(&mut self, cards: &[impl Dealt], target: impl Into<Rational64>) -> usize {
        let mut distinct = BTreeSet::new();
        for (goal, _) in self.goals(&cards_of(cards), exactly(target)) {
            for tree in self.trees(&goal).iter() {
                let is_new = distinct.insert(Solution::of(tree));
                if !self.quota.hold(usize::from(is_new) * cards.len() * SOLUTION_BYTES_PER_CARD) {
                    return 0;
                }
            }
        }
        self.quota.release(distinct.len() * cards.len() * SOLUTION_BYTES_PER_CARD);
        distinct.len()
    }

    /// One for each different selection of the cards, with the number that are like it.
    fn goals(
        &mut self,
        cards: &[Card],
        target: BigRational,
    ) -> impl Iterator<Item = (Goal, f64)> + use<> {
        let scores_all = needs_negatives(self.rules, cards);
        if scores_all != self.scores_all {
            self.scores_all = scores_all;
            (self.tables, self.tallies, self.trees) = Default::default();
        }
        self.most_tabled = self.most_tabled.max(cards.len() / 2);
        let rules = self.rules;
        let (least, depth) = (if rules.use_all { cards.len() } else { 1 }, rules.depth());
        let selections = different(splits(cards)).into_iter();
        selections
            .filter(move |([picked, _], _)| picked.len() >= least)
            .map(move |([cards, _], like)| (Goal { cards, value: key(&target), depth }, like))
    }

    fn joinings(&mut self, cards: &Rc<[Card]>) -> Rc<[Joining]> {
        if let Some(known) = self.joinings.get(cards) {
            return known.clone();
        }
        let mut joinings = Vec::new();
        for (sides, like) in different(proper_splits(cards, self.rules)) {
            for &op in &self.rules.binary {
                let commutes = matches!(op, Binary::Add | Binary::Mul) && !self.rules.fixed_order;
                if !commutes || sides[0] <= sides[1] {
                    let orders = if commutes && sides[0] != sides[1] { 2.0 } else { 1.0 };
                    joinings.push(Joining { op, sides: sides.clone(), written: orders * like });
                }
            }
        }
        self.quota.hold(joinings.len() * ITEM_BYTES);
        self.joinings.entry(cards.clone()).or_insert(joinings.into()).clone()
    }

    fn leaf(&self, leaf: &Tree) -> Tally {
        let cost =
            if let Tree::Numeral(_, numeral) = leaf { self.weights.numeral(numeral) } else { 0 };
        Tally::of_step(cost, 1.0)
    }

    /// The result of a scored step.
    fn step(&self, op: Binary, a: &BigRational, b: &BigRational) -> Option<BigRational> {
        let result = self.rules.binary_step(op, a, b)?;
        let is_kept = (self.signed || !result.is_negative()) && is_scored([a, b, &result]);
        (self.scores_all || is_kept).then_some(result)
    }

    fn table(&mut self, cards: &Rc<[Card]>, depth: u32) -> Rc<Table> {
        if let Some(known) = self.tables.get(&(cards.clone(), depth)) {
            return known.clone();
        }
        let mut tallies: FxHashMap<Key, Tally> = FxHashMap::default();
        let mut add = |scorer: &Self, value: BigRational, tally: Tally| {
            let digits = (value.numer().bits() + value.denom().bits()) as usize;
            let known = tallies.entry(value.into_raw()).and_modify(|sum| *sum = sum.or(tally));
            known.or_insert_with(|| {
                scorer.quota.hold(2 * ITEM_BYTES + digits);
                tally
            });
        };
        if depth > 0 {
            let (bare, inner) = (self.table(cards, 0), self.table(cards, depth - 1));
            bare.values.iter().for_each(|(value, tally)| add(self, value.clone(), *tally));
            for (operand, tally) in inner.values.iter().take_while(|_| self.quota.hold(0)) {
                for &op in &self.rules.unary {
                    if let Some(value) = self.rules.unary_step(op, operand) {
                        let step = Tally::of_step(self.weights.unary(op, operand, &value), 1.0);
                        add(self, value, tally.and(step));
                    }
                }
            }
        } else {
            for leaf in leaves(cards, self.rules, &self.quota) {
                add(self, leaf.value().clone(), self.leaf(&leaf));
            }
            for Joining { op, sides, written } in self.joinings(cards).iter() {
                let [left, right] =
                    sides.each_ref().map(|side| self.table(side, self.rules.depth()));
                let pairs =
                    left.values.iter().flat_map(|a| right.values.iter().map(move |b| (a, b)));
                for ((a, of_a), (b, of_b)) in pairs.take_while(|_| self.quota.hold(0)) {
                    if let Some(value) = self.step(*op, a, b) {
                        let step =
                            Tally::of_step(self.weights.binary(*op, [a, b, &value]), *written);
                        add(self, value, of_a.and(*of_b).and(step));
                    }
                }
            }
        }
        let values = tallies.iter().map(|(value, &tally)| (value_of(value), tally)).collect();
        let table = Rc::new(Table { tallies, values });
        self.tables.insert((cards.clone(), depth), table.clone());
        table
    }

    fn tally(&mut self, goal: &Goal) -> Option<Tally> {
        if goal.cards.len() <= self.most_tabled || self.rules.depth() > 0 {
            return self.table(&goal.cards, goal.depth).tallies.get(&goal.value).copied();
        }
        if let Some(&known) = self.tallies.get(goal) {
            return known;
        }
        let tally = self.ways(goal).into_iter().map(|(_, tally)| tally).reduce(Tally::or);
        self.tallies.insert(goal.clone(), tally);
        tally
    }

    /// Each last step to the goal, with the tally of the expressions that end in it.
    fn ways(&mut self, goal: &Goal) -> Vec<(Way, Tally)> {
        let (value, mut ways) = (value_of(&goal.value), Vec::new());
        if !self.quota.hold(ITEM_BYTES) {
            return ways;
        }
        for leaf in leaves(&goal.cards, self.rules, &self.quota) {
            if *leaf.value() == value {
                let tally = self.leaf(&leaf);
                ways.push((Way::Leaf(leaf), tally));
            }
        }
        for joining in self.joinings(&goal.cards).iter() {
            self.add_binary_ways(joining, &value, &mut ways);
        }
        let Some(depth) = goal.depth.checked_sub(1) else { return ways };
        for (operand, tally) in &self.table(&goal.cards, depth).values {
            for &op in &self.rules.unary {
                if self
                    .rules
                    .unary_step(op, operand)
                    .is_some_and(|result| key(&result) == goal.value)
                {
                    let inner = Goal { cards: goal.cards.clone(), value: key(operand), depth };
                    let step = Tally::of_step(self.weights.unary(op, operand, &value), 1.0);
                    ways.push((Way::Unary(op, inner), tally.and(step)));
                }
            }
        }
        ways
    }

    /// Solves for the larger side, from each value of the smaller.
    fn add_binary_ways(
        &mut self,
        joining: &Joining,
        value: &BigRational,
        ways: &mut Vec<(Way, Tally)>,
    ) {
        let (Joining { op, sides, written }, depth) = (joining, self.rules.depth());
        let left_is_known = sides[0].len() <= sides[1].len();
        let [known, unknown] =
            if left_is_known { [&sides[0], &sides[1]] } else { [&sides[1], &sides[0]] };
        for (x, of_x) in &self.table(known, depth).values {
            let mut try_with = |scorer: &mut Self, y: BigRational| {
                (scorer.signed || scorer.scores_all || !y.is_negative()).then_some(())?;
                let sought = Goal { cards: unknown.clone(), value: y.into_raw(), depth };
                let (of_y, y) = (scorer.tally(&sought)?, value_of(&sought.value));
                let (a, b) = if left_is_known { (x, &y) } else { (&y, x) };
                scorer.step(*op, a, b).filter(|result| key(result) == key(value))?;
                let step = Tally::of_step(scorer.weights.binary(*op, [a, b, value]), *written);
                let given = Goal { cards: known.clone(), value: key(x), depth };
                let operands = if left_is_known { [given, sought] } else { [sought, given] };
                ways.push((Way::Binary(*op, operands), of_x.and(of_y).and(step)));
                Some(())
            };
            match undone(*op, left_is_known, x, value) {
                Some(y) => _ = try_with(self, y),
                None if *op != Binary::Pow && x.is_zero() != value.is_zero() => {}
                None => {
                    // A power that is wider than the value is given up at once.
                    let bits = value.numer().bits().max(value.denom().bits());
                    for (y, _) in &self.table(unknown, depth).values {
                        let (a, b) = if left_is_known { (x, y) } else { (y, x) };
                        if arithmetic::binary(*op, a, b, bits)
                            .is_ok_and(|result| key(&result) == key(value))
                        {
                            try_with(self, y.clone());
                        }
                    }
                }
            }
        }
    }

    fn trees(&mut self, goal: &Goal) -> Rc<[Rc<Tree>]> {
        if let Some(known) = self.trees.get(goal) {
            return known.clone();
        }
        let (value, mut trees) = (value_of(&goal.value), Vec::new());
        for (way, tally) in self.ways(goal) {
            if !self.quota.hold(tally.trees as usize * ITEM_BYTES) {
                break;
            }
            match way {
                Way::Leaf(leaf) => trees.push(leaf),
                Way::Unary(op, inner) => {
                    let on = |x: &Rc<Tree>| Tree::Unary(value.clone(), op, x.clone());
                    trees.extend(self.trees(&inner).iter().map(on));
                }
                Way::Binary(op, [left, right]) => {
                    let (lefts, rights) = (self.trees(&left), self.trees(&right));
                    for y in rights.iter() {
                        let join =
                            |x: &Rc<Tree>| Tree::Binary(value.clone(), op, x.clone(), y.clone());
                        trees.extend(lefts.iter().map(join));
                    }
                }
            }
        }
        let trees: Rc<[_]> = trees.into_iter().map(Rc::new).collect();
        self.trees.insert(goal.clone(), trees.clone());
        trees
    }
}

/// Each different pair of parts, with the number of splits that are like that.
fn different(
    splits: impl IntoIterator<Item = (Vec<Card>, Vec<Card>)>,
) -> BTreeMap<[Rc<[Card]>; 2], f64> {
    let mut different = BTreeMap::new();
    for (picked, left) in splits {
        *different.entry([picked.into(), left.into()]).or_default() += 1.0;
    }
    different
}
