//! Multiplies the two polynomials of one edge, across its step:
//!
//! ```text
//! sum[p ∪ q][k] += Σ step[i][j][k] · p[i] · q[j],   for each term p of one and q of the other
//! ```
//!
//! Here i, j and k are parts of an element, such as its counts of positive and of negative values.
//!
//! **Time** is one small matrix product for each pair of terms, which is the join's innermost loop.

use std::array::from_fn;
use std::hint::select_unpredictable;

use super::{Accumulator, Element, Scored, Scores, Term, Weight};
use crate::Instructions;
use crate::join::graph::Direction;
use crate::join::semiring::Semiring;
use crate::join::space::UnionTable;
use crate::join::table::{BackPointer, TablePair};

/// This many outer terms are multiplied together, where their factors fit the registers.
const TOGETHER: usize = 4;

/// The weight of a step, for each part of the elements of its three values.
pub type Tensor<T, const N: usize> = [[[T; N]; N]; N];

/// Says how the three values of an edge stand in the loops of [`Products`].
#[derive(Clone, Copy)]
pub struct Orientation {
    pub direction: Direction,
    /// The outer loop runs over the terms of the edge's first value.
    pub has_first_outside: bool,
}

impl Orientation {
    /// Transposes a tensor that is indexed by x, y and u into one that is indexed by the outer
    /// value, the inner value and the pivot.
    #[inline(always)]
    pub fn transpose<T: Copy, const N: usize>(self, tensor: &Tensor<T, N>) -> Tensor<T, N> {
        let mut transposed = *tensor;
        let weights = transposed.as_flattened_mut().as_flattened_mut();
        for (at, weight) in weights.iter_mut().enumerate() {
            let (outer, inner, pivot) = (at / (N * N), at / N % N, at % N);
            let (first, second) =
                if self.has_first_outside { (outer, inner) } else { (inner, outer) };
            *weight = match self.direction {
                Direction::Up => tensor[first][second][pivot],
                Direction::Down => tensor[pivot][second][first],
            };
        }
        transposed
    }
}

/// A tensor of counts, transposed ahead of time for every [`Orientation`].
pub struct OrientedTensor<const N: usize>([[Tensor<f64, N>; 2]; 2]);

impl<const N: usize> OrientedTensor<N> {
    pub fn new(by_x_y_u: &Tensor<f64, N>) -> Self {
        Self([Direction::Up, Direction::Down].map(|direction| {
            [false, true].map(|has_first_outside| {
                Orientation { direction, has_first_outside }.transpose(by_x_y_u)
            })
        }))
    }

    pub fn get(&self, orientation: Orientation) -> &Tensor<f64, N> {
        &self.0[orientation.direction as usize][usize::from(orientation.has_first_outside)]
    }
}

/// The pairs of terms of one edge, which wait for a semiring to supply the step.
pub struct Products<'p, E: Element> {
    pub orientation: Orientation,
    /// The shorter polynomial and then the longer, each with the position of its first term.
    outer: (u32, &'p [Term<E>]),
    inner: (u32, &'p [Term<E>]),
    unions: &'p UnionTable,
    /// The edge counts as this much: one, or a half.
    share: f64,
    accumulator: &'p mut Accumulator<E>,
    instructions: Instructions,
}

impl<'p, E: Element> Products<'p, E> {
    /// The edge has these `ids` in a `pair` of tables, and `place` is that of its y.
    #[inline(always)]
    pub fn new<R: Semiring<Element = E>>(
        pair: &'p TablePair<'_, R>,
        ids: [u32; 2],
        place: usize,
        is_diagonal: bool,
        accumulator: &'p mut Accumulator<E>,
        instructions: Instructions,
    ) -> Self {
        let (first, second) =
            (pair.first.polynomials.get(ids[0]), pair.second.polynomials.get(ids[1]));
        let has_first_outside = first.1.len() <= second.1.len();
        let (outer, inner) =
            select_unpredictable(has_first_outside, (first, second), (second, first));
        let orientation = Orientation { direction: pair.direction(), has_first_outside };
        let unions = &pair.unions[place][usize::from(has_first_outside)];
        let share = if is_diagonal { 0.5 } else { 1.0 };
        Self { orientation, outer, inner, unions, share, accumulator, instructions }
    }
}

/// The step times one outer term. It is a matrix from the parts of an inner term to those of a sum.
#[derive(Clone, Copy)]
struct Factor<'p, const N: usize, const S: usize> {
    /// The counts are stored by diagonals, so that they multiply rotations of one vector.
    diagonals: [[f64; N]; N],
    scored: [[Scored; S]; S],
    position: u32,
    /// The union of the outer term with each sub-hand.
    unions: &'p [u32],
}

impl<'p, const C: usize, const S: usize> Products<'p, Weight<C, S>> {
    /// Adds the products, for a step that acts on the scores and on the N counts from `FROM` on.
    #[inline(always)]
    pub fn add<const N: usize, const FROM: usize>(
        mut self,
        counts: &Tensor<f64, N>,
        scored: &Tensor<Scored, S>,
    ) {
        let (outer, inner, before) =
            (self.outer.1.len(), self.inner.1.len(), self.accumulator.products);
        self.accumulator.products = before.wrapping_add(outer.wrapping_mul(inner));
        let (is_listed, mut at) = (self.accumulator.products <= self.accumulator.touched.len(), 0);
        // Several outer terms share each read of an inner term, and their cache misses overlap.
        while S == 0 && N <= 2 && !is_listed && at + TOGETHER <= outer {
            let mut factors = [self.factor::<N, FROM>(at, counts, scored); TOGETHER];
            for (more, factor) in (1..TOGETHER).zip(&mut factors[1..]) {
                *factor = self.factor::<N, FROM>(at + more, counts, scored);
            }
            self.multiply::<N, FROM, TOGETHER>(factors, None);
            at += TOGETHER;
        }
        for at in at..outer {
            let factor = [self.factor::<N, FROM>(at, counts, scored)];
            match is_listed {
                true => self.multiply::<N, FROM, 1>(factor, Some(before + at * inner)),
                false => self.multiply::<N, FROM, 1>(factor, None),
            }
        }
    }

    /// The factor of the outer term that is `at` this place in its polynomial.
    #[inline(always)]
    fn factor<const N: usize, const FROM: usize>(
        &self,
        at: usize,
        counts: &Tensor<f64, N>,
        scored: &Tensor<Scored, S>,
    ) -> Factor<'p, N, S> {
        let Term { hand, weight: (own_counts, own_scores) } = self.outer.1[at];
        let (mut matrix, mut of_scores) = ([[0.0; N]; N], [[Scored::ZERO; S]; S]);
        for (&count, step) in own_counts[FROM..].iter().zip(counts) {
            for (cell, &step) in matrix.as_flattened_mut().iter_mut().zip(step.as_flattened()) {
                *cell = self.instructions.add_product(*cell, self.share * f64::from(count), step);
            }
        }
        for (&Scores { ease, key }, step) in own_scores.iter().zip(scored) {
            for (cell, step) in of_scores.as_flattened_mut().iter_mut().zip(step.as_flattened()) {
                cell.include(step.times(Scores { ease: self.share * ease, key }));
            }
        }
        let (UnionTable { ids, row_length }, mut diagonals) = (self.unions, matrix);
        for (at, cell) in diagonals.as_flattened_mut().iter_mut().enumerate() {
            *cell = matrix[(at / N + at) % N][at % N];
        }
        let unions = &ids[(hand as usize).wrapping_mul(*row_length)..][..*row_length];
        let position = self.outer.0.wrapping_add(at as u32);
        Factor { diagonals, scored: of_scores, position, unions }
    }

    /// Multiplies each inner term by each of the factors. With one factor, the unions can be `listed`
    /// in the accumulator from some position on.
    #[inline(always)]
    fn multiply<const N: usize, const FROM: usize, const FACTORS: usize>(
        &mut self,
        factors: [Factor<'_, N, S>; FACTORS],
        listed: Option<usize>,
    ) {
        let Accumulator { sums, touched, unused, .. } = &mut *self.accumulator;
        let (sums, touched) = (&mut sums[..], &mut touched[..]);
        // A back-pointer names the term of the edge's first value before that of its second.
        let turn = u32::BITS * u32::from(!self.orientation.has_first_outside);
        let named = |terms| BackPointer::NONE.with_terms(terms).operands.rotate_left(turn);
        let (mut operands, next_inner) =
            (factors.map(|factor| named([factor.position, self.inner.0])), named([0, 1]));
        for (at, Term { hand, weight: (counts, scores) }) in self.inner.1.iter().enumerate() {
            let unions: [u32; FACTORS] = from_fn(|factor| factors[factor].unions[*hand as usize]);
            if let Some(listed) = listed {
                touched[listed.wrapping_add(at)] = unions[0];
            }
            let counts: [f64; N] = from_fn(|part| counts[FROM + part].into());
            for ((factor, union), operands) in factors.iter().zip(unions).zip(&mut operands) {
                let sum = &mut sums[union as usize];
                let mut total: [f64; N] = from_fn(|part| sum.counts[FROM + part]);
                for (shift, diagonal) in factor.diagonals.iter().enumerate() {
                    for part in 0..N {
                        let count = counts[(part + shift) % N];
                        total[part] =
                            self.instructions.add_product(total[part], diagonal[part], count);
                    }
                }
                sum.counts[FROM..FROM + N].copy_from_slice(&total);
                let operands = std::mem::replace(operands, operands.wrapping_add(next_inner));
                for (cells, &scores) in factor.scored.iter().zip(scores) {
                    for (total, cell) in sum.scored.iter_mut().zip(cells) {
                        let easiest = BackPointer { operands, ..cell.easiest };
                        // One choice of address takes fewer instructions than a choice for each word.
                        let is_easier = total.scores.include(cell.scores.times(scores));
                        *select_unpredictable(is_easier, &mut total.easiest, &mut *unused) =
                            easiest;
                    }
                }
            }
        }
    }
}
