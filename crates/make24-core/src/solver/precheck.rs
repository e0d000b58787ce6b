//! Rules out most targets that a small hand misses, in a fraction of a microsecond.
//!
//! Every solution has a step that joins two cards. Undoing its other steps, from the target
//! inwards, gives the value that this step must have. So the hand makes the target only if one of
//! those values is one of the six that the two cards make.
//!
//! Values are fractions whose two parts wrap at 2^16, and they are compared by cross-multiplying.
//! What is equal stays equal when it wraps, so no solution is ever ruled out, whatever the size of
//! the numbers. Where a step cannot be undone, as in `x*0 = 0`, the fraction is 0/0, which equals
//! everything. A few misses pass, and the solver decides those.

use wide::u16x8;

use crate::{Fraction, Rules};

/// The most cards that it serves.
const MOST_CARDS: usize = 4;
/// `a+b`, `a-b`, `b-a`, `a*b`, `a/b` and `b/a`. Undoing a step is one of the same six.
const STEPS: usize = 6;

/// Several fractions, side by side. The arithmetic of vectors wraps.
#[derive(Clone, Copy)]
struct Fractions {
    top: u16x8,
    bottom: u16x8,
}

impl Fractions {
    /// One whole number in every lane.
    #[inline(always)]
    fn whole(number: u16) -> Self {
        Self { top: u16x8::splat(number), bottom: u16x8::splat(1) }
    }

    /// The results of two whole numbers, one in each lane. Spare lanes hold `a+b` again.
    #[inline(always)]
    fn of_pair(a: u16, b: u16) -> Self {
        const MINUS: u16 = u16::MAX;
        let lanes = |numbers: [u16; 8]| u16x8::from(numbers);
        let (a, b) = (u16x8::splat(a), u16x8::splat(b));
        Self {
            top: a * lanes([1, 1, MINUS, 0, 1, 0, 1, 1])
                + b * lanes([1, MINUS, 1, 0, 0, 1, 1, 1])
                + a * b * lanes([0, 0, 0, 1, 0, 0, 0, 0]),
            bottom: lanes([1, 1, 1, 1, 0, 0, 1, 1])
                + b * lanes([0, 0, 0, 0, 1, 0, 0, 0])
                + a * lanes([0, 0, 0, 0, 0, 1, 0, 0]),
        }
    }

    /// The results of each lane with `other`'s.
    #[inline(always)]
    fn steps(self, other: Self) -> [Self; STEPS] {
        let (ours, theirs) = (self.top * other.bottom, other.top * self.bottom);
        let bottom = self.bottom * other.bottom;
        [
            Self { top: ours + theirs, bottom },
            Self { top: ours - theirs, bottom },
            Self { top: theirs - ours, bottom },
            Self { top: self.top * other.top, bottom },
            Self { top: ours, bottom: theirs },
            Self { top: theirs, bottom: ours },
        ]
    }
}

/// Whether any lane of `needed` may be a result of the cards `a` and `b`.
#[inline(always)]
fn pair_may_make(a: u16, b: u16, needed: &[Fractions]) -> bool {
    may_be_equal(&Fractions::whole(a).steps(Fractions::whole(b)), needed)
}

#[inline(always)]
fn may_be_equal(made: &[Fractions; STEPS], needed: &[Fractions]) -> bool {
    let mut equal = u16x8::splat(0);
    for needed in needed {
        for made in made {
            equal |= (needed.top * made.bottom).simd_eq(needed.bottom * made.top);
        }
    }
    equal != u16x8::splat(0)
}

/// Whether the target may be made with every one of `cards`.
fn all_may_make(cards: &[u16], target: u16) -> bool {
    let whole = Fractions::whole;
    match *cards {
        [a] => a == target,
        [a, b] => pair_may_make(a, b, &[whole(target)]),
        [a, b, c] => [[a, b, c], [a, c, b], [b, c, a]]
            .into_iter()
            .any(|[a, b, last]| pair_may_make(a, b, &[Fractions::of_pair(target, last)])),
        [a, b, c, d] => {
            let in_chain = |[a, b, next, last]: [u16; 4]| {
                pair_may_make(a, b, &Fractions::of_pair(target, last).steps(whole(next)))
            };
            let in_halves = |[a, b, c, d]: [u16; 4]| {
                pair_may_make(a, b, &Fractions::of_pair(c, d).steps(whole(target)))
            };
            [[a, b, c, d], [a, c, b, d], [a, d, b, c]].into_iter().any(|[a, b, c, d]| {
                let chains = [[a, b, c, d], [a, b, d, c], [c, d, a, b], [c, d, b, a]];
                in_halves([a, b, c, d]) || chains.into_iter().any(in_chain)
            })
        }
        _ => unreachable!("a hand that is served has from one to four cards"),
    }
}

/// False only if `numbers` cannot make `target`. It serves the three that one step leaves of four
/// cards, which may be fractions, and is true of any others.
pub(crate) fn three_may_make(rules: &Rules, numbers: &[Fraction], target: Fraction) -> bool {
    let (&[a, b, c], true) = (numbers, rules.use_all && !rules.ops.has_extra()) else {
        return true;
    };
    // Each of the first three lanes has another pair, and the other lanes repeat the first.
    let lanes = |[first, second, third]: [Fraction; 3]| {
        let each = [first, second, third, first, first, first, first, first];
        let part =
            |part: fn(&Fraction) -> &i64| u16x8::from(each.map(|number| *part(&number) as u16));
        Fractions { top: part(Fraction::numer), bottom: part(Fraction::denom) }
    };
    may_be_equal(
        &lanes([a, a, b]).steps(lanes([b, c, c])),
        &lanes([target; 3]).steps(lanes([c, b, a])),
    )
}

/// False only if `cards` cannot make `target`. It is always true of more than four cards, or with
/// any operator beyond the four.
pub fn may_make(rules: &Rules, cards: &[u64], target: i64) -> bool {
    if cards.len() > MOST_CARDS || rules.ops.has_extra() {
        return true;
    }
    let makes_it = |selection: u32| {
        let (mut selected, mut count) = ([0; MOST_CARDS], 0);
        for (place, &card) in cards.iter().enumerate() {
            selected[count] = card as u16;
            count += (selection >> place & 1) as usize;
        }
        all_may_make(&selected[..count], target as u16)
    };
    let all = (1 << cards.len()) - 1;
    makes_it(all) || (!rules.use_all && (1..all).any(makes_it))
}
