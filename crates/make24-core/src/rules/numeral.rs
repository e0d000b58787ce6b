//! Numbers written with the digits of dealt cards: `12`, `.5`, `1.(3)`.
//!
//! Twelve cards have half a billion orders, so the numerals of a hand are never held in a list.

use std::cmp::Reverse;
use std::fmt;
use std::ops::ControlFlow::{self, Continue};

use num_integer::Integer;
use num_traits::ToPrimitive;
use smallvec::SmallVec;

use crate::deal::Cards;
use crate::number::{Exact, Number};
use crate::{Card, Notation, Rules};

type Digits = SmallVec<[u8; 16]>;

/// One-digit cards in a row, cut into a whole part, a fraction and a repeating part.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Numeral {
    pub(crate) digits: Digits,
    /// How many digits stand before the point.
    pub(crate) point: usize,
    /// How many digits stand before the repeating part.
    pub(crate) period: usize,
}

/// `cards` as digits, if the rules let them all stand in one numeral.
fn digits_of(cards: &[impl Card], rules: &Rules) -> Option<Digits> {
    let joinable = cards.len() == 1 || rules.ops.notation.contains(Notation::Concat);
    let digit =
        |card: Option<u64>| card.filter(|&card| joinable && card <= 9).map(|card| card as u8);
    cards.iter().map(|card| digit(card.natural())).collect()
}

impl Numeral {
    /// The cards that it is written with, from left to right.
    pub(crate) fn cards(&self) -> Cards {
        self.digits.iter().map(|&digit| digit.into()).collect()
    }

    /// Visits every numeral of all of `cards`, bar a card as it is, with its value if the
    /// rules allow that. Searches rely on the order: by digits, then by falling period and point.
    pub(crate) fn each(
        cards: &[impl Card],
        rules: &Rules,
        mut visit: impl FnMut(Option<(Self, Exact)>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(mut digits) = digits_of(cards, rules) else { return Continue(()) };
        loop {
            for numeral in Self::cuts(&digits, rules) {
                let value = numeral.value();
                visit(rules.allows(&value).then_some((numeral, value)))?;
            }
            if !rules.space().next_order(&mut digits) {
                return Continue(());
            }
        }
    }

    /// The numerals of [`each`](Self::each) that equal `value`, in the same order. The value fixes
    /// the digits, so only a few rows of them need be tried.
    pub(crate) fn with_value(cards: &[impl Card], rules: &Rules, value: &Exact) -> Vec<Self> {
        let Some(dealt) = digits_of(cards, rules) else { return Vec::new() };
        let is_dealt = |row: &[u8]| {
            let mut hand = Digits::from_slice(row);
            rules.space().arrange(&mut hand);
            hand == dealt
        };
        Self::of_length(dealt.len(), rules, value, is_dealt)
    }

    /// The numerals of `length` digits that equal `value`, and whose row of digits is wanted.
    pub(crate) fn of_length(
        length: usize,
        rules: &Rules,
        value: &Exact,
        is_wanted: impl Fn(&[u8]) -> bool,
    ) -> Vec<Self> {
        let notation = rules.ops.notation;
        let is_joinable = length == 1 || notation.contains(Notation::Concat);
        let needs_point = !value.is_whole() && notation == Notation::Concat;
        if !is_joinable || needs_point || value.is_negative() {
            return Vec::new();
        }
        let mut rows = match value.small() {
            Some((numerator, denominator)) => expansions(numerator, denominator, length),
            None => {
                let (numerator, denominator) = value.to_rational().into_raw();
                expansions(numerator, denominator, length)
            }
        };
        rows.retain(|row| row.len() == length && is_wanted(row));
        rows.sort_unstable();
        rows.dedup();
        let mut found: Vec<Self> = rows.iter().flat_map(|row| Self::cuts(row, rules)).collect();
        found.retain(|numeral| numeral.value() == *value);
        debug_assert!(found.is_sorted_by_key(|n| (&n.digits, Reverse((n.period, n.point)))));
        found
    }

    /// Each way that the rules let one row of digits be cut.
    fn cuts<'d>(digits: &'d Digits, rules: &Rules) -> impl Iterator<Item = Self> + use<'d> {
        let length = digits.len();
        let repeat = rules.ops.notation.contains(Notation::Repeat);
        let decimal = rules.ops.notation.contains(Notation::Decimal);
        let periods = (if repeat { 0 } else { length }..=length).rev();
        periods.flat_map(move |period| {
            let points = (if decimal { 0 } else { period }..=period).rev();
            let is_plain_card = move |point: usize| length == 1 && point == 1;
            let has_leading_zero = |point: usize| point > 1 && digits[0] == 0;
            points
                .filter(move |&point| !is_plain_card(point) && !has_leading_zero(point))
                .map(move |point| Self { digits: digits.clone(), point, period })
        })
    }

    pub(crate) fn value(&self) -> Exact {
        let ten = Exact::whole(10);
        let append = |number: Exact, digit: u8| number.mul(&ten).add(&Exact::whole(digit.into()));
        let read = |digits: &[u8]| digits.iter().copied().fold(Exact::whole(0), append);
        let (fixed, repeating) = self.digits.split_at(self.period);
        let mut value = read(fixed);
        if !repeating.is_empty() {
            value = value.add(&read(repeating).div(&read(&vec![9; repeating.len()])));
        }
        (self.point..self.period).fold(value, |value, _| value.div(&ten))
    }
}

/// The rows of `length` digits or more with which a decimal expansion of the fraction starts.
/// There are at most four: 1/2 is `.50…` or `.49…`, each with or without a 0 before the point.
fn expansions<T>(numerator: T, denominator: T, length: usize) -> Vec<Digits>
where
    T: Integer + Clone + From<u8> + ToPrimitive,
{
    let ten = || T::from(10);
    let digit = |number: T| number.to_u8().expect("a digit is under ten");
    let mut rows = Vec::new();
    for ends_in_nines in [false, true] {
        // Long division. An expansion that ends in nines never lets the remainder reach zero.
        let divide = |dividend: T| match dividend.div_rem(&denominator) {
            (quotient, rest) if ends_in_nines && rest.is_zero() && !quotient.is_zero() => {
                (quotient - T::one(), denominator.clone())
            }
            plain => plain,
        };
        let (mut whole, mut rest) = divide(numerator.clone());
        let below_one = whole.is_zero();
        let mut digits = Digits::new();
        while !whole.is_zero() {
            let (tens, units) = whole.div_rem(&ten());
            digits.insert(0, digit(units));
            whole = tens;
        }
        while digits.len() < length {
            let next;
            (next, rest) = divide(rest * ten());
            digits.push(digit(next));
        }
        let after_a_zero = below_one.then(|| [0].iter().chain(&digits[..length - 1]).copied());
        let after_a_zero: Option<Digits> = after_a_zero.map(Iterator::collect);
        rows.extend([digits].into_iter().chain(after_a_zero));
    }
    rows
}

impl fmt::Display for Numeral {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, digit) in self.digits.iter().enumerate() {
            let point = if at == self.point { "." } else { "" };
            let open = if at == self.period { "(" } else { "" };
            write!(f, "{point}{open}{digit}")?;
        }
        f.write_str(if self.period < self.digits.len() { ")" } else { "" })
    }
}

#[test]
fn a_value_leads_to_exactly_the_numerals_that_have_it() {
    let mut long = vec![9u64; 20];
    long[0] = 0;
    let hands =
        [vec![0], vec![9], vec![0, 0], vec![0, 1, 9], vec![0, 4, 5, 9], vec![3, 3, 3], long];
    for bits in 1..8 {
        let mut rules = Rules::default();
        rules.ops.notation = enumset::EnumSet::from_u8(bits);
        for cards in &hands {
            let mut all = Vec::new();
            _ = Numeral::each(cards, &rules, |numeral| {
                all.extend(numeral);
                Continue(())
            });
            let others = [Exact::whole(1), Exact::new(1, 2), Exact::new(-1, 3)];
            let values = all.iter().step_by(1 + all.len() / 100).map(|(_, value)| value);
            for value in values.chain(&others) {
                let equal = all.iter().filter(|(_, other)| other == value);
                let expected: Vec<_> = equal.map(|(numeral, _)| numeral.clone()).collect();
                assert_eq!(
                    Numeral::with_value(cards, &rules, value),
                    expected,
                    "{cards:?} {value}"
                );
            }
        }
    }
}
