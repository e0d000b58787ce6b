//! Solves one hand at a time by trying every split of its cards, each card by its position.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use num_bigint::BigInt;
use num_rational::{BigRational, Rational64};
use num_traits::Zero;

use crate::Rules;
use crate::Tree;
use crate::card::{Card, Dealt, cards_of, exactly};
use crate::quota::Quota;
use crate::rules::numeral_allowed;
use crate::{Binary, Numeral};
use crate::{Solution, arithmetic};

/// One value, answer, leaf or tree, with its place in a table that is growing.
pub(crate) const ITEM_BYTES: usize = 360;
/// One simplified solution, for each of its cards.
pub(crate) const SOLUTION_BYTES_PER_CARD: usize = 400;

/// Numerator and denominator. `BigRational` hashes by continued fraction, which is slow.
pub(crate) type Key = (BigInt, BigInt);
/// How many expressions have each value.
type Counts = HashMap<Key, u128>;

pub(crate) fn key(value: &BigRational) -> Key {
    (value.numer().clone(), value.denom().clone())
}

pub(crate) fn value_of(key: &Key) -> BigRational {
    BigRational::new_raw(key.0.clone(), key.1.clone())
}

/// The cards that `mask` picks and those that it leaves, for every mask.
pub(crate) fn splits(cards: &[Card]) -> impl Iterator<Item = (Vec<Card>, Vec<Card>)> + '_ {
    (0..1usize << cards.len()).map(|mask| {
        let side = |bit| {
            let picked = cards.iter().enumerate().filter(|(i, _)| mask >> i & 1 == bit);
            picked.map(|(_, &card)| card).collect()
        };
        (side(1), side(0))
    })
}

/// The left and the right side of a step: any two parts of the cards, or with a fixed order their
/// start and their end.
pub(crate) fn proper_splits(cards: &[Card], rules: &Rules) -> Vec<(Vec<Card>, Vec<Card>)> {
    if rules.fixed_order {
        return (1..cards.len()).map(|at| (cards[..at].to_vec(), cards[at..].to_vec())).collect();
    }
    splits(cards).filter(|(left, right)| !left.is_empty() && !right.is_empty()).collect()
}

/// The ways to write all of `cards` as one number.
pub(crate) fn leaves(cards: &[Card], rules: &Rules, quota: &Quota<'_>) -> Vec<Tree> {
    let mut leaves = Vec::new();
    if let [card] = cards {
        leaves.push(Tree::Card(card.value()));
    }
    if cards.iter().any(|card| card.natural().is_none_or(|card| card > 9))
        || (cards.len() > 1 && !rules.concat)
    {
        return leaves;
    }
    // These are let go again, so only the room for them is asked.
    let cuts = if rules.decimal || rules.repeat { (cards.len() + 1).pow(2) } else { 1 };
    let rearranged = if rules.fixed_order { 1 } else { cards.len() };
    let bytes = (1..=rearranged).fold(cuts * ITEM_BYTES, usize::saturating_mul);
    if !quota.hold(bytes) {
        return leaves;
    }
    quota.release(bytes);
    let mut orders = vec![String::new()];
    for card in cards {
        let with_card = |s: &String, at| format!("{}{card}{}", &s[..at], &s[at..]);
        let first_place = |s: &String| if rules.fixed_order { s.len() } else { 0 };
        let every_place = |s| (first_place(s)..=String::len(s)).map(move |at| with_card(s, at));
        orders = orders.iter().flat_map(every_place).collect();
    }
    let cuts = (0..=cards.len()).flat_map(|end| (0..=end).map(move |point| (point, end)));
    for (digits, (point, end)) in cuts.flat_map(|cut| orders.iter().map(move |s| (s, cut))) {
        if !quota.hold(0) {
            break;
        }
        let numeral = Numeral {
            whole: digits[..point].into(),
            fraction: digits[point..end].into(),
            repeating: digits[end..].into(),
        };
        if (cards.len() > 1 || numeral.has_point())
            && !numeral.has_leading_zero()
            && numeral_allowed(&numeral, rules)
            && let Ok(value) = arithmetic::within(numeral.value(), rules.bit_limit())
            && rules.allows_step(&value)
        {
            leaves.push(Tree::Numeral(value, numeral));
        }
    }
    leaves
}

/// The other operand of `op`, from the `known` one and the result. `None` if there is none, or many.
pub(crate) fn undone(
    op: Binary,
    left_is_known: bool,
    known: &BigRational,
    result: &BigRational,
) -> Option<BigRational> {
    let (inverse, a, b) = match (op, left_is_known) {
        (Binary::Add, _) => (Binary::Sub, result, known),
        (Binary::Sub, true) => (Binary::Sub, known, result),
        (Binary::Sub, false) => (Binary::Add, result, known),
        (Binary::Mul, _) => (Binary::Div, result, known),
        (Binary::Div, true) => (Binary::Div, known, result),
        (Binary::Div, false) => (Binary::Mul, result, known),
        (Binary::Pow, _) => return None,
    };
    arithmetic::binary(inverse, a, b, u64::MAX).ok()
}

/// The plain solver. It remembers the sub-hands that it has seen, so drop it to free them.
pub struct Enumerator<'a> {
    rules: Rules,
    quota: Quota<'a>,
    /// The values made, by cards and by the most unary operators that may end the expression.
    values: HashMap<(Vec<Card>, u32), Rc<Counts>>,
    counts: HashMap<(Vec<Card>, Key), u128>,
    trees: HashMap<(Vec<Card>, Key, u32), Vec<Rc<Tree>>>,
}

impl<'a> Enumerator<'a> {
    /// An enumerator for one set of rules. Growing operators need `max_bits`.
    pub fn new(rules: Rules) -> Self {
        Self::limited(rules, &|_| true)
    }

    /// An enumerator that often asks whether it may go on, given the bytes that it holds.
    pub fn limited(rules: Rules, may_hold: &'a dyn Fn(usize) -> bool) -> Self {
        Self {
            rules,
            quota: Quota::new(may_hold),
            values: HashMap::new(),
            counts: HashMap::new(),
            trees: HashMap::new(),
        }
    }

    /// Whether the enumerator was ever told to stop. No answer from then on means anything.
    pub fn was_stopped(&self) -> bool {
        self.quota.was_stopped()
    }

    /// Adds expressions of one value to a table.
    fn add(&self, counts: &mut Counts, value: BigRational, count: u128) {
        let digits = (value.numer().bits() + value.denom().bits()) as usize / 2;
        *counts.entry(value.into_raw()).or_insert_with(|| {
            self.quota.hold(ITEM_BYTES + digits);
            0
        }) += count;
    }

    /// Every value of the hand, with the number of written expressions that have it.
    pub fn reach(&mut self, cards: &[impl Dealt]) -> Vec<(BigRational, u128)> {
        let mut all = Counts::new();
        for selection in self.selections(cards) {
            for (value, count) in self.values(&selection, self.rules.depth()).iter() {
                *all.entry(value.clone()).or_default() += count;
            }
        }
        let mut all: Vec<_> = all.iter().map(|(key, &count)| (value_of(key), count)).collect();
        all.sort();
        all
    }

    /// How many written expressions equal the target. Equal cards count as different cards.
    pub fn expressions(&mut self, cards: &[impl Dealt], target: impl Into<Rational64>) -> u128 {
        let target = exactly(target);
        self.selections(cards).iter().map(|selection| self.count(selection, &target)).sum()
    }

    /// Every written expression that equals the target.
    pub fn list(&mut self, cards: &[impl Dealt], target: impl Into<Rational64>) -> Vec<Rc<Tree>> {
        let (target, depth) = (exactly(target), self.rules.depth());
        self.selections(cards).iter().flat_map(|cards| self.trees(cards, &target, depth)).collect()
    }

    /// The expressions that equal the target and that differ once simplified.
    pub fn distinct(
        &mut self,
        cards: &[impl Dealt],
        target: impl Into<Rational64>,
    ) -> BTreeSet<Solution> {
        let mut distinct = BTreeSet::new();
        for tree in self.list(cards, target) {
            let is_new = distinct.insert(Solution::of(&tree));
            if !self.quota.hold(usize::from(is_new) * cards.len() * SOLUTION_BYTES_PER_CARD) {
                break;
            }
        }
        distinct
    }

    pub fn solutions(&mut self, cards: &[impl Dealt], target: impl Into<Rational64>) -> usize {
        self.distinct(cards, target).len()
    }

    fn selections(&self, cards: &[impl Dealt]) -> Vec<Vec<Card>> {
        let mut cards = cards_of(cards);
        if !self.rules.fixed_order {
            cards.sort_unstable();
        }
        if self.rules.use_all {
            return vec![cards];
        }
        splits(&cards).map(|(picked, _)| picked).filter(|picked| !picked.is_empty()).collect()
    }

    /// Every operator on every pair of values of every split: the definition itself.
    fn values(&mut self, cards: &[Card], depth: u32) -> Rc<Counts> {
        if let Some(known) = self.values.get(&(cards.to_vec(), depth)) {
            return known.clone();
        }
        let mut counts = Counts::new();
        if !self.quota.hold(ITEM_BYTES) {
            return Rc::new(counts);
        }
        if depth > 0 {
            let (bare, inner) = (self.values(cards, 0), self.values(cards, depth - 1));
            for (value, &count) in bare.iter().take_while(|_| self.quota.hold(0)) {
                self.add(&mut counts, value_of(value), count);
            }
            for (operand, &count) in inner.iter().take_while(|_| self.quota.hold(0)) {
                let operand = value_of(operand);
                for value in
                    self.rules.unary.iter().filter_map(|&op| self.rules.unary_step(op, &operand))
                {
                    self.add(&mut counts, value, count);
                }
            }
        } else {
            for leaf in leaves(cards, &self.rules, &self.quota) {
                self.add(&mut counts, leaf.value().clone(), 1);
            }
            for (left, right) in proper_splits(cards, &self.rules) {
                let (left, right) = (self.listed(&left), self.listed(&right));
                let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
                for ((a, m), (b, n)) in pairs.take_while(|_| self.quota.hold(0)) {
                    for value in
                        self.rules.binary.iter().filter_map(|&op| self.rules.binary_step(op, a, b))
                    {
                        self.add(&mut counts, value, m * n);
                    }
                }
                if self.was_stopped() {
                    break;
                }
            }
        }
        let counts = Rc::new(counts);
        self.values.insert((cards.to_vec(), depth), counts.clone());
        counts
    }

    fn listed(&mut self, cards: &[Card]) -> Vec<(BigRational, u128)> {
        self.values(cards, self.rules.depth()).iter().map(|(key, &n)| (value_of(key), n)).collect()
    }

    /// The pairs of operands that could make `value` from a split; the caller finds out whether
    /// the larger side really has its operand. Solving for that operand spares listing its values.
    fn operands(
        &mut self,
        op: Binary,
        (left, right): (&[Card], &[Card]),
        value: &BigRational,
    ) -> Vec<(BigRational, BigRational)> {
        let left_is_known = left.len() <= right.len();
        let (known, unknown) = if left_is_known { (left, right) } else { (right, left) };
        let mut pairs = Vec::new();
        for (x, _) in self.listed(known) {
            if !self.quota.hold(0) {
                break;
            }
            let candidates = match undone(op, left_is_known, &x, value) {
                Some(y) => vec![y],
                None if op != Binary::Pow && x.is_zero() != value.is_zero() => continue,
                None => self.listed(unknown).into_iter().map(|(y, _)| y).collect(),
            };
            for y in candidates {
                let (a, b) = if left_is_known { (x.clone(), y) } else { (y, x.clone()) };
                if self.rules.binary_step(op, &a, &b).is_some_and(|v| key(&v) == key(value)) {
                    pairs.push((a, b));
                }
            }
        }
        pairs
    }

    fn count(&mut self, cards: &[Card], value: &BigRational) -> u128 {
        if cards.len() <= 4 || self.rules.depth() > 0 {
            return self.values(cards, self.rules.depth()).get(&key(value)).copied().unwrap_or(0);
        }
        let question = (cards.to_vec(), key(value));
        if let Some(&known) = self.counts.get(&question) {
            return known;
        }
        if !self.quota.hold(ITEM_BYTES) {
            return 0;
        }
        let mut total =
            leaves(cards, &self.rules, &self.quota).iter().filter(|l| l.value() == value).count()
                as u128;
        for (left, right) in proper_splits(cards, &self.rules) {
            for op in self.rules.binary.clone() {
                for (a, b) in self.operands(op, (&left, &right), value) {
                    total += self.count(&left, &a) * self.count(&right, &b);
                }
            }
            if self.was_stopped() {
                break;
            }
        }
        self.counts.insert(question, total);
        total
    }

    fn trees(&mut self, cards: &[Card], value: &BigRational, depth: u32) -> Vec<Rc<Tree>> {
        if self.count(cards, value) == 0 || !self.quota.hold(0) {
            return Vec::new();
        }
        let question = (cards.to_vec(), key(value), depth);
        if let Some(known) = self.trees.get(&question) {
            return known.clone();
        }
        let mut trees = leaves(cards, &self.rules, &self.quota);
        trees.retain(|leaf| leaf.value() == value);
        for (left, right) in proper_splits(cards, &self.rules) {
            for op in self.rules.binary.clone() {
                for (a, b) in self.operands(op, (&left, &right), value) {
                    let lefts = self.trees(&left, &a, self.rules.depth());
                    for y in self.trees(&right, &b, self.rules.depth()) {
                        if !self.quota.hold(lefts.len() * ITEM_BYTES) {
                            return Vec::new();
                        }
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
                    if self.rules.unary_step(op, &operand).as_ref() == Some(value) {
                        let inner = self.trees(cards, &operand, depth - 1);
                        self.quota.hold(inner.len() * ITEM_BYTES);
                        trees.extend(inner.into_iter().map(|x| Tree::Unary(value.clone(), op, x)));
                    }
                }
            }
        }
        let trees: Vec<_> = trees.into_iter().map(Rc::new).collect();
        self.quota.hold(ITEM_BYTES);
        self.trees.insert(question, trees.clone());
        trees
    }
}
