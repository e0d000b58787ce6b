//! Numbers written with the digits of dealt cards: `12`, `.5`, `1.(3)`.

use std::fmt;

use crate::number::{Exact, Number};
use crate::{Op, Rules};

/// One-digit cards in a row, cut into a whole part, a fraction and a repeating part.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Numeral {
    pub(crate) digits: Vec<u8>,
    /// How many digits stand before the point.
    pub(crate) point: usize,
    /// How many digits stand before the repeating part.
    pub(crate) period: usize,
}

impl Numeral {
    /// Every numeral that the rules allow from all of the sorted `cards`, bar a card as it is.
    pub(crate) fn all(cards: &[u64], rules: &Rules) -> Vec<(Self, Exact)> {
        let mut numerals = Vec::new();
        let length = cards.len();
        if cards.iter().any(|&card| card > 9) || (length > 1 && !rules.ops.has(Op::Concat)) {
            return numerals;
        }
        let mut digits: Vec<u8> = cards.iter().map(|&card| card as u8).collect();
        loop {
            for period in (0..=length).rev().filter(|&at| at == length || rules.ops.has(Op::Repeat))
            {
                for point in
                    (0..=period).rev().filter(|&at| at == period || rules.ops.has(Op::Decimal))
                {
                    let numeral = Self { digits: digits.clone(), point, period };
                    let value = numeral.value();
                    let leading_zero = point > 1 && digits[0] == 0;
                    if !leading_zero && (length > 1 || point == 0) && rules.allows(&value) {
                        numerals.push((numeral, value));
                    }
                }
            }
            if !next_permutation(&mut digits) {
                return numerals;
            }
        }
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

fn next_permutation(digits: &mut [u8]) -> bool {
    let Some(pivot) = digits.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    let next = digits.iter().rposition(|&d| d > digits[pivot]).expect("the pivot's neighbour");
    digits.swap(pivot, next);
    digits[pivot + 1..].reverse();
    true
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
