//! A quick test that rules out most folded hands whose numbers are too large for doubles.
//!
//! If no
//! residue of one half of the hand meets a residue of the other, no values do. Signs are ignored and
//! all four operators are tried, which can only let more hands through.

use rustc_hash::FxHashSet;

use crate::Fraction;
use crate::number::{Exact, Number, Residue};

/// A residue other than 0, with its inverse.
#[derive(Clone, Copy)]
struct Unit {
    residue: Residue,
    inverse: Residue,
}

/// `None` if one of `residues` is 0.
fn units(residues: &[Residue]) -> Option<Vec<Unit>> {
    let unit =
        |(&residue, inverse)| (residue != Residue::ZERO).then_some(Unit { residue, inverse });
    residues.iter().zip(Residue::inverses(residues)).map(unit).collect()
}

fn residue_of(number: Fraction) -> Option<Residue> {
    Residue::of(&Exact::given(number)).map(Residue::unsigned)
}

/// What one step on `a` and `b` makes. It is also what, beside `a`, makes `b`.
fn results(a: Unit, b: Unit) -> [Residue; 5] {
    let (x, y) = (a.residue, b.residue);
    [x + y, x - y, x * y, x * b.inverse, y * a.inverse].map(Residue::unsigned)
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
