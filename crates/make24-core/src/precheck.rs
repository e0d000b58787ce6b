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

use std::array::from_fn;

use smallvec::SmallVec;

use crate::Rules;

/// The most cards that it serves.
const MOST_CARDS: usize = 4;
/// `a+b`, `a-b`, `b-a`, `a*b`, `a/b` and `b/a`. Undoing a step is one of the same six.
const STEPS: usize = 6;
/// As many as every processor's vectors hold.
const LANES: usize = 8;

/// Several fractions, side by side.
#[derive(Clone, Copy)]
struct Fractions {
    top: [u16; LANES],
    bottom: [u16; LANES],
}

#[inline(always)]
fn lanewise(a: [u16; LANES], b: [u16; LANES], op: impl Fn(u16, u16) -> u16) -> [u16; LANES] {
    from_fn(|lane| op(a[lane], b[lane]))
}

impl Fractions {
    /// The same in every lane.
    #[inline(always)]
    fn all(top: u16, bottom: u16) -> Self {
        Self { top: [top; LANES], bottom: [bottom; LANES] }
    }

    /// The results of two whole numbers, one in each lane. Spare lanes repeat the first.
    #[inline(always)]
    fn of_pair(a: u16, b: u16) -> Self {
        let (sum, product) = (a.wrapping_add(b), a.wrapping_mul(b));
        Self {
            top: [sum, a.wrapping_sub(b), b.wrapping_sub(a), product, a, b, sum, sum],
            bottom: [1, 1, 1, 1, b, a, 1, 1],
        }
    }

    /// The results of each lane with `other`'s.
    #[inline(always)]
    fn steps(self, other: Self) -> [Self; STEPS] {
        let times = |a, b| lanewise(a, b, u16::wrapping_mul);
        let (ours, theirs) = (times(self.top, other.bottom), times(other.top, self.bottom));
        let bottom = times(self.bottom, other.bottom);
        [
            Self { top: lanewise(ours, theirs, u16::wrapping_add), bottom },
            Self { top: lanewise(ours, theirs, u16::wrapping_sub), bottom },
            Self { top: lanewise(theirs, ours, u16::wrapping_sub), bottom },
            Self { top: times(self.top, other.top), bottom },
            Self { top: ours, bottom: theirs },
            Self { top: theirs, bottom: ours },
        ]
    }
}

/// Whether any lane of `needed` may be a result of the cards `a` and `b`.
#[inline(always)]
fn pair_may_make(a: u16, b: u16, needed: &[Fractions]) -> bool {
    let made = Fractions::of_pair(a, b);
    let mut found = [0; LANES];
    for needed in needed {
        for (top, bottom) in made.top.into_iter().zip(made.bottom).take(STEPS) {
            let is_equal = |x: u16, y: u16| (x.wrapping_mul(bottom) == y.wrapping_mul(top)).into();
            found = lanewise(found, lanewise(needed.top, needed.bottom, is_equal), |x, y| x | y);
        }
    }
    found != [0; LANES]
}

/// With every one of `cards`.
fn all_may_make(cards: &[u16], target: u16) -> bool {
    let whole = |number| Fractions::all(number, 1);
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

/// False only if `cards` cannot make `target`. It is always true of more than four cards, or with
/// any operator beyond the four.
pub fn may_make(rules: &Rules, cards: &[u64], target: i64) -> bool {
    if cards.len() > MOST_CARDS || !rules.is_plain() {
        return true;
    }
    let all = (1u32 << cards.len()) - 1;
    (if rules.use_all { all } else { 1 }..all + 1).any(|selection| {
        let places = (0..cards.len()).filter(|place| selection >> place & 1 == 1);
        let selected: SmallVec<[u16; MOST_CARDS]> = places.map(|at| cards[at] as u16).collect();
        all_may_make(&selected, target as u16)
    })
}
