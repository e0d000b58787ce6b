//! The elements of the semirings: what is known of a set of expressions.
//!
//! An element has some counts, which are added and multiplied, and some [`Scores`]. Only the kernels
//! and the semirings need to know how many of each. All else is generic over [`Element`].

use std::hint::select_unpredictable;

use crate::join::table::BackPointer;
use crate::score::Key;

/// What the two scores need of some expressions. The alignment lets a term go without padding.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Scores {
    /// The sum of exp(−cost), in the real semiring.
    pub ease: f64,
    /// The least [`Key`], in the min-plus semiring.
    pub key: i64,
}

impl Scores {
    /// The scores of no expressions. The key is above any other, and two such keys can be added.
    pub const ZERO: Self = Self { ease: 0.0, key: 1 << 61 };
    /// The scores of one expression that has no steps.
    pub const ONE: Self = Self { ease: 1.0, key: 0 };

    /// The scores of one step, which can be written in this many ways.
    pub fn of_step(key: Key, ways: u8) -> Self {
        Self { ease: f64::from(ways) * key.ease(), key: key.0.cast_signed() }
    }

    pub fn is_zero(self) -> bool {
        self.key >= Self::ZERO.key
    }

    /// Adds `other`, and says whether it has the easier expression.
    #[inline(always)]
    pub fn include(&mut self, other: Self) -> bool {
        let is_easier = other.key < self.key;
        *self = Self { ease: self.ease + other.ease, key: self.key.min(other.key) };
        is_easier
    }

    /// The key of a product may pass that of [`ZERO`](Self::ZERO), so a product must be included in
    /// a sum before it is multiplied again.
    pub fn times(self, other: Self) -> Self {
        Self { ease: self.ease * other.ease, key: self.key.wrapping_add(other.key) }
    }
}

/// Scores, with a back-pointer to the expression that has the least key.
#[derive(Clone, Copy)]
pub struct Scored {
    pub scores: Scores,
    pub easiest: BackPointer,
}

impl Scored {
    pub const ZERO: Self = Self { scores: Scores::ZERO, easiest: BackPointer::NONE };

    /// A branch on which has the easier expression would be mispredicted, so this has none.
    #[inline(always)]
    pub fn include(&mut self, Self { scores, easiest }: Self) -> bool {
        let (is_easier, old) = (self.scores.include(scores), self.easiest);
        self.easiest.operands = select_unpredictable(is_easier, easiest.operands, old.operands);
        self.easiest.label = select_unpredictable(is_easier, easiest.label, old.label);
        is_easier
    }

    pub fn times(self, scores: Scores) -> Self {
        Self { scores: self.scores.times(scores), ..self }
    }
}

/// An element of a semiring, in the form in which it is added up.
pub trait Element: Copy + Send + Sync {
    const COUNTS: usize;
    const SCORES: usize;
    const ZERO: Self;
    /// The smaller form that a table keeps, which has no back-pointers.
    type Packed: Copy + Send + Sync;

    /// The weight of expressions that all have one sign, unless the element has no such sign.
    fn of_sign(sign: usize, count: f64, scored: Scored) -> Option<Self>;
    fn counts(&self) -> &[f64];
    fn scored(&self) -> &[Scored];
    fn include(&mut self, other: &Self);
    fn pack(&self) -> Self::Packed;
    fn unpack(packed: &Self::Packed) -> (&[i32], &[Scores]);

    /// Every expression that is scored is also counted, so the counts alone tell.
    fn is_zero(&self) -> bool {
        self.counts().iter().fold(true, |is_zero, &count| is_zero & (count == 0.0))
    }
}

/// The weight of one sub-hand in a polynomial.
#[derive(Clone, Copy)]
pub struct Term<E: Element> {
    pub hand: u32,
    pub weight: E::Packed,
}

impl<E: Element> Term<E> {
    pub fn counts(&self) -> &[i32] {
        E::unpack(&self.weight).0
    }

    pub fn scores(&self) -> &[Scores] {
        E::unpack(&self.weight).1
    }
}

/// The element with C counts and S scores.
#[derive(Clone, Copy)]
pub struct Weight<const C: usize, const S: usize> {
    pub counts: [f64; C],
    pub scored: [Scored; S],
}

impl<const C: usize, const S: usize> Weight<C, S> {
    /// Every part is one.
    pub const ONE: Self =
        Self { counts: [1.0; C], scored: [Scored { scores: Scores::ONE, ..Scored::ZERO }; S] };

    /// The sum of each part times the same part of `factors`. The back-pointer is this element's.
    #[inline(always)]
    pub fn dot(&self, factors: &Self) -> Weight<1, 1> {
        let mut sum = Weight::ZERO;
        (0..C).for_each(|part| sum.counts[0] += self.counts[part] * factors.counts[part]);
        (0..S).for_each(|at| {
            _ = sum.scored[0].include(self.scored[at].times(factors.scored[at].scores))
        });
        sum
    }
}

impl<const C: usize, const S: usize> Element for Weight<C, S> {
    const COUNTS: usize = C;
    const SCORES: usize = S;
    const ZERO: Self = Self { counts: [0.0; C], scored: [Scored::ZERO; S] };
    type Packed = ([i32; C], [Scores; S]);

    fn of_sign(sign: usize, count: f64, scored: Scored) -> Option<Self> {
        let mut weight = Self::ZERO;
        *weight.counts.get_mut(sign)? = count;
        weight.scored.get_mut(sign).into_iter().for_each(|own| *own = scored);
        Some(weight)
    }

    fn counts(&self) -> &[f64] {
        &self.counts
    }

    fn scored(&self) -> &[Scored] {
        &self.scored
    }

    #[inline(always)]
    fn include(&mut self, other: &Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.scored.iter_mut().zip(other.scored).for_each(|(own, more)| _ = own.include(more));
    }

    #[inline(always)]
    fn pack(&self) -> Self::Packed {
        let counts = self.counts.map(|count| count as i32);
        assert!(counts.map(f64::from) == self.counts, "the counts of a term are whole, and fit");
        (counts, self.scored.map(|scored| scored.scores))
    }

    fn unpack((counts, scores): &Self::Packed) -> (&[i32], &[Scores]) {
        (counts, scores)
    }
}
