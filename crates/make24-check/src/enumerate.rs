//! Solves one hand at a time by trying every split of its cards, each card by its position.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Zero;

use crate::judge::numeral_allowed;
use crate::rules::Rules;
use crate::syntax::{Binary, Numeral, Unary};
use crate::{arithmetic, forms};

/// A written expression, with the value of every node.
#[derive(Debug)]
pub enum Tree {
    /// A card.
    Card(BigRational),
    /// A number written with the digits of one or more cards.
    Numeral(BigRational, Numeral),
    /// An operator on one operand.
    Unary(BigRational, Unary, Rc<Tree>),
    /// An operator on two.
    Binary(BigRational, Binary, Rc<Tree>, Rc<Tree>),
}

impl Tree {
    /// What the expression equals.
    pub fn value(&self) -> &BigRational {
        let (Self::Card(v) | Self::Numeral(v, _) | Self::Unary(v, ..) | Self::Binary(v, ..)) = self;
        v
    }
}

/// Numerator and denominator. `BigRational` hashes by continued fraction, which is slow.
type Key = (BigInt, BigInt);
/// How many expressions have each value.
type Counts = HashMap<Key, u128>;

fn key(value: &BigRational) -> Key {
    (value.numer().clone(), value.denom().clone())
}

fn value_of(key: &Key) -> BigRational {
    BigRational::new_raw(key.0.clone(), key.1.clone())
}

/// The cards that `mask` picks and those that it leaves, for every mask.
fn splits(cards: &[u64]) -> impl Iterator<Item = (Vec<u64>, Vec<u64>)> + '_ {
    (0..1usize << cards.len()).map(|mask| {
        let side = |bit| {
            let picked = cards.iter().enumerate().filter(|(i, _)| mask >> i & 1 == bit);
            picked.map(|(_, &card)| card).collect()
        };
        (side(1), side(0))
    })
}

fn proper_splits(cards: &[u64]) -> impl Iterator<Item = (Vec<u64>, Vec<u64>)> + '_ {
    splits(cards).filter(|(left, right)| !left.is_empty() && !right.is_empty())
}

/// The plain solver. It remembers the sub-hands that it has seen, so drop it to free them.
pub struct Enumerator {
    rules: Rules,
    /// By cards, and by the most unary operators that may end the expression.
    values: HashMap<(Vec<u64>, u32), Rc<Counts>>,
    counts: HashMap<(Vec<u64>, Key), u128>,
    trees: HashMap<(Vec<u64>, Key, u32), Vec<Rc<Tree>>>,
}

impl Enumerator {
    /// An enumerator for one set of rules. Growing operators need `max_bits`.
    pub fn new(rules: Rules) -> Self {
        Self { rules, values: HashMap::new(), counts: HashMap::new(), trees: HashMap::new() }
    }

    /// Every value of the hand, with the number of written expressions that have it.
    pub fn reach(&mut self, cards: &[u64]) -> Vec<(BigRational, u128)> {
        let mut all = Counts::new();
        for selection in self.selections(cards) {
            for (value, count) in self.values(&selection, self.depth()).iter() {
                *all.entry(value.clone()).or_default() += count;
            }
        }
        let mut all: Vec<_> = all.iter().map(|(key, &count)| (value_of(key), count)).collect();
        all.sort();
        all
    }

    /// How many written expressions equal the target. Equal cards count as different cards.
    pub fn expressions(&mut self, cards: &[u64], target: i64) -> u128 {
        let target = BigRational::from(BigInt::from(target));
        self.selections(cards).iter().map(|selection| self.count(selection, &target)).sum()
    }

    /// Every written expression that equals the target.
    pub fn list(&mut self, cards: &[u64], target: i64) -> Vec<Rc<Tree>> {
        let (target, depth) = (BigRational::from(BigInt::from(target)), self.depth());
        self.selections(cards).iter().flat_map(|cards| self.trees(cards, &target, depth)).collect()
    }

    /// How many of them differ once simplified.
    pub fn solutions(&mut self, cards: &[u64], target: i64) -> usize {
        let trees = self.list(cards, target);
        trees.iter().map(|tree| forms::of_solution(tree)).collect::<BTreeSet<_>>().len()
    }

    fn depth(&self) -> u32 {
        if self.rules.unary.is_empty() { 0 } else { self.rules.unary_depth }
    }

    fn selections(&self, cards: &[u64]) -> Vec<Vec<u64>> {
        let mut cards = cards.to_vec();
        cards.sort_unstable();
        if self.rules.use_all {
            return vec![cards];
        }
        splits(&cards).map(|(picked, _)| picked).filter(|picked| !picked.is_empty()).collect()
    }

    fn max_bits(&self) -> u64 {
        self.rules.max_bits.unwrap_or(u64::MAX)
    }

    fn binary(&self, op: Binary, a: &BigRational, b: &BigRational) -> Option<BigRational> {
        arithmetic::binary(op, a, b, self.max_bits()).ok().filter(|v| self.rules.allows_step(v))
    }

    fn unary(&self, op: Unary, a: &BigRational) -> Option<BigRational> {
        arithmetic::unary(op, a, self.max_bits()).ok().filter(|v| self.rules.allows_step(v))
    }

    /// The ways to write all of `cards` as one number.
    fn leaves(&self, cards: &[u64]) -> Vec<Tree> {
        let mut leaves = Vec::new();
        if let [card] = cards {
            leaves.push(Tree::Card(BigInt::from(*card).into()));
        }
        if cards.iter().any(|&card| card > 9) || (cards.len() > 1 && !self.rules.concat) {
            return leaves;
        }
        let mut orders = vec![String::new()];
        for card in cards {
            let with_card = |s: &String, at| format!("{}{card}{}", &s[..at], &s[at..]);
            let every_place = |s| (0..=String::len(s)).map(move |at| with_card(s, at));
            orders = orders.iter().flat_map(every_place).collect();
        }
        let cuts = (0..=cards.len()).flat_map(|end| (0..=end).map(move |point| (point, end)));
        for (digits, (point, end)) in cuts.flat_map(|cut| orders.iter().map(move |s| (s, cut))) {
            let numeral = Numeral {
                whole: digits[..point].into(),
                fraction: digits[point..end].into(),
                repeating: digits[end..].into(),
            };
            if (cards.len() > 1 || numeral.has_point())
                && !numeral.has_leading_zero()
                && numeral_allowed(&numeral, &self.rules)
                && let Ok(value) = arithmetic::within(numeral.value(), self.max_bits())
                && self.rules.allows_step(&value)
            {
                leaves.push(Tree::Numeral(value, numeral));
            }
        }
        leaves
    }

    /// Every operator on every pair of values of every split: the definition itself.
    fn values(&mut self, cards: &[u64], depth: u32) -> Rc<Counts> {
        if let Some(known) = self.values.get(&(cards.to_vec(), depth)) {
            return known.clone();
        }
        let mut counts = Counts::new();
        if depth > 0 {
            counts = (*self.values(cards, 0)).clone();
            for (operand, count) in self.values(cards, depth - 1).iter() {
                for v in
                    self.rules.unary.iter().filter_map(|&op| self.unary(op, &value_of(operand)))
                {
                    *counts.entry(v.into_raw()).or_default() += count;
                }
            }
        } else {
            for leaf in self.leaves(cards) {
                *counts.entry(key(leaf.value())).or_default() += 1;
            }
            for (left, right) in proper_splits(cards) {
                let (left, right) = (self.listed(&left), self.listed(&right));
                for ((a, m), (b, n)) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b)))
                {
                    for v in self.rules.binary.iter().filter_map(|&op| self.binary(op, a, b)) {
                        *counts.entry(v.into_raw()).or_default() += m * n;
                    }
                }
            }
        }
        let counts = Rc::new(counts);
        self.values.insert((cards.to_vec(), depth), counts.clone());
        counts
    }

    fn listed(&mut self, cards: &[u64]) -> Vec<(BigRational, u128)> {
        self.values(cards, self.depth()).iter().map(|(key, &n)| (value_of(key), n)).collect()
    }

    /// The pairs of operands that could make `value` from a split; the caller finds out whether
    /// the larger side really has its operand. Solving for that operand spares listing its values.
    fn operands(
        &mut self,
        op: Binary,
        (left, right): (&[u64], &[u64]),
        value: &BigRational,
    ) -> Vec<(BigRational, BigRational)> {
        let left_is_known = left.len() <= right.len();
        let (known, unknown) = if left_is_known { (left, right) } else { (right, left) };
        let mut pairs = Vec::new();
        for (x, _) in self.listed(known) {
            let undo = |op, a, b| arithmetic::binary(op, a, b, u64::MAX).ok();
            let solved = match (op, left_is_known) {
                (Binary::Add, _) => undo(Binary::Sub, value, &x),
                (Binary::Sub, true) => undo(Binary::Sub, &x, value),
                (Binary::Sub, false) => undo(Binary::Add, value, &x),
                (Binary::Mul, _) => undo(Binary::Div, value, &x),
                (Binary::Div, true) => undo(Binary::Div, &x, value),
                (Binary::Div, false) => undo(Binary::Mul, value, &x),
                (Binary::Pow, _) => None,
            };
            let candidates = match solved {
                Some(y) => vec![y],
                None if op != Binary::Pow && x.is_zero() != value.is_zero() => continue,
                None => self.listed(unknown).into_iter().map(|(y, _)| y).collect(),
            };
            for y in candidates {
                let (a, b) = if left_is_known { (x.clone(), y) } else { (y, x.clone()) };
                if self.binary(op, &a, &b).is_some_and(|v| key(&v) == key(value)) {
                    pairs.push((a, b));
                }
            }
        }
        pairs
    }

    fn count(&mut self, cards: &[u64], value: &BigRational) -> u128 {
        if cards.len() <= 4 || self.depth() > 0 {
            return self.values(cards, self.depth()).get(&key(value)).copied().unwrap_or(0);
        }
        let question = (cards.to_vec(), key(value));
        if let Some(&known) = self.counts.get(&question) {
            return known;
        }
        let mut total = self.leaves(cards).iter().filter(|l| l.value() == value).count() as u128;
        for (left, right) in proper_splits(cards) {
            for op in self.rules.binary.clone() {
                for (a, b) in self.operands(op, (&left, &right), value) {
                    total += self.count(&left, &a) * self.count(&right, &b);
                }
            }
        }
        self.counts.insert(question, total);
        total
    }

    fn trees(&mut self, cards: &[u64], value: &BigRational, depth: u32) -> Vec<Rc<Tree>> {
        if self.count(cards, value) == 0 {
            return Vec::new();
        }
        let question = (cards.to_vec(), key(value), depth);
        if let Some(known) = self.trees.get(&question) {
            return known.clone();
        }
        let mut trees = self.leaves(cards);
        trees.retain(|leaf| leaf.value() == value);
        for (left, right) in proper_splits(cards) {
            for op in self.rules.binary.clone() {
                for (a, b) in self.operands(op, (&left, &right), value) {
                    let lefts = self.trees(&left, &a, self.depth());
                    for y in self.trees(&right, &b, self.depth()) {
                        let join =
                            |x: &Rc<Tree>| Tree::Binary(value.clone(), op, x.clone(), y.clone());
                        trees.extend(lefts.iter().map(join));
                    }
                }
            }
        }
        if depth > 0 {
            for operand in self.values(cards, depth - 1).keys().map(value_of) {
                for op in self.rules.unary.clone() {
                    if self.unary(op, &operand).as_ref() == Some(value) {
                        let inner = self.trees(cards, &operand, depth - 1);
                        trees.extend(inner.into_iter().map(|x| Tree::Unary(value.clone(), op, x)));
                    }
                }
            }
        }
        let trees: Vec<_> = trees.into_iter().map(Rc::new).collect();
        self.trees.insert(question, trees.clone());
        trees
    }
}
