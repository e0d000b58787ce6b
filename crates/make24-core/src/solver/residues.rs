//! A quick test that rules out most folded hands whose numbers are too large for doubles.
//!
//! An equation between fractions also holds modulo a prime, unless some divisor is 0 there. So if no
//! residue of one half of the hand meets a residue of the other, no values do. Signs are ignored and
//! all four operators are tried, which can only let more hands through.

use rustc_hash::FxHashSet;

use crate::Fraction;

const PRIME: u64 = (1 << 61) - 1;

/// A residue other than 0, with its inverse.
#[derive(Clone, Copy)]
struct Unit {
    residue: u64,
    inverse: u64,
}

fn product(a: u64, b: u64) -> u64 {
    let wide = u128::from(a) * u128::from(b);
    let sum = (wide as u64 & PRIME) + (wide >> PRIME.count_ones()) as u64;
    if sum >= PRIME { sum - PRIME } else { sum }
}

/// Inverts all of `residues` with one power, by Montgomery's trick. `None` if one is 0.
fn units(residues: &[u64]) -> Option<Vec<Unit>> {
    let (mut units, mut all) = (Vec::with_capacity(residues.len()), 1);
    for &residue in residues {
        // Until the second pass, `inverse` is the product of the residues before this one.
        units.push(Unit { residue, inverse: all });
        all = product(all, residue);
    }
    if all == 0 {
        return None;
    }
    let mut inverse = (0..PRIME.count_ones()).rev().fold(1, |power, bit| {
        product(product(power, power), if (PRIME - 2) >> bit & 1 == 1 { all } else { 1 })
    });
    for unit in units.iter_mut().rev() {
        unit.inverse = product(unit.inverse, inverse);
        inverse = product(inverse, unit.residue);
    }
    Some(units)
}

/// The lesser of a residue and its negation.
fn unsigned(residue: u64) -> u64 {
    residue.min(PRIME - residue)
}

fn residue_of(number: Fraction) -> Option<u64> {
    let [top, bottom] = [number.numer(), number.denom()].map(|part| part.unsigned_abs() % PRIME);
    Some(unsigned(product(top, units(&[bottom])?[0].inverse)))
}

/// What one step on `a` and `b` makes. It is also what, beside `a`, makes `b`.
fn results(a: Unit, b: Unit) -> [u64; 5] {
    let (x, y) = (a.residue, b.residue);
    [x + y, x.abs_diff(y), product(x, y), product(x, b.inverse), product(y, a.inverse)]
        .map(unsigned)
}

/// False only if no last step on two halves of `hand` makes `target`.
pub(super) fn halves_may_meet(hand: &[Fraction], target: Fraction) -> bool {
    residues_meet(hand, target).unwrap_or(true)
}

/// `None` if a residue is 0, which leaves the question open.
fn residues_meet(hand: &[Fraction], target: Fraction) -> Option<bool> {
    let target = units(&[residue_of(target)?])?[0];
    let (all, half) = ((1_usize << hand.len()) - 1, hand.len() as u32 / 2);
    // A sub-hand is a mask of positions, so each comes after its own parts.
    let mut tables: Vec<Vec<Unit>> = vec![Vec::new(); all];
    let mut made = FxHashSet::default();
    for cards in (1..all).filter(|cards| cards.count_ones() <= half) {
        made.clear();
        if cards.is_power_of_two() {
            made.insert(residue_of(hand[cards.ilog2() as usize])?);
        }
        for left in (1..cards).filter(|&left| left & cards == left && left < cards - left) {
            for &a in &tables[left] {
                tables[cards - left].iter().for_each(|&b| made.extend(results(a, b)));
            }
        }
        // The other half has a table by now if it is the earlier of the two.
        let mut needed = tables[all - cards].iter().flat_map(|&other| results(other, target));
        if needed.any(|residue| made.contains(&residue)) {
            return Some(true);
        }
        tables[cards] = units(&Vec::from_iter(made.iter().copied()))?;
    }
    Some(false)
}

#[test]
fn halves_meet_wherever_exact_values_do() {
    use crate::number::{Exact, Number};
    use crate::{Binary, Rules};

    let hand = [(10_007, 1), (-29_989, 1), (15_013, 7), (20_011, 1), (733, 1), (27_449, 1)];
    let hand = hand.map(|(top, bottom)| Fraction::new(top, bottom));
    let ops = [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div];
    let mut tried = 0;
    for choice in 0..ops.len().pow(5) {
        let step = |nth: u32, a: &Exact, b: &Exact| {
            Rules::CLASSIC.binary(ops[choice / ops.len().pow(nth) % ops.len()], a, b).unwrap()
        };
        let card = |at: usize| Exact::given(hand[(at + choice) % hand.len()]);
        let left = step(1, &card(0), &step(0, &card(1), &card(2)));
        let right = step(3, &step(2, &card(3), &card(4)), &card(5));
        if let Some(target) = step(4, &left, &right).to_card() {
            assert_eq!(residues_meet(&hand, target), Some(true), "{target}");
            tried += 1;
        }
    }
    assert!(tried > 500);
    assert_eq!(residues_meet(&hand, 24.into()), Some(false));
}
