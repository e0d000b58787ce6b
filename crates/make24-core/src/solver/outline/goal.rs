//! Solves `x op y = goal` for y in doubles, and looks each y up in an outline.

use super::{
    Block, LANES, LEAST_GAP, Outline, STEPS, cell, estimate, is_in_range, log_of, of_steps,
};
use crate::Instructions;
use crate::number::Number;
use crate::solver::memo::ValueTable;
use crate::solver::sieve::Equations;

/// The result that is wanted of a step, as far as outlines need it.
pub(in crate::solver) struct Goal {
    pub estimate: f64,
    reciprocal: f64,
    /// This is NaN in a game with no powers.
    log: f64,
    /// No exponent that gives the result is larger, unless the result is 0 or ±1.
    largest_exponent: f64,
    instructions: Instructions,
}

impl Goal {
    pub fn new(value: &impl Number, has_powers: bool, instructions: Instructions) -> Self {
        let estimate = estimate(value);
        let log = if has_powers { log_of(estimate) } else { f64::NAN };
        let largest_exponent = if has_powers { value.to_exact().most_degree() as f64 } else { 0.0 };
        Self { estimate, reciprocal: 1.0 / estimate, log, largest_exponent, instructions }
    }

    /// The unknowns of the equations of the four operators, where x is known.
    #[inline(always)]
    fn unknowns(&self, x: f64) -> [f64; STEPS] {
        let goal = self.estimate;
        [goal - x, goal + x, goal / x, goal * x, x * self.reciprocal]
    }

    #[inline(always)]
    fn is_accurate(&self, x: f64) -> bool {
        (self.estimate.abs() - x.abs()).abs() > LEAST_GAP * x.abs()
    }

    /// The equations of the four operators that x may solve, given which of its unknowns pass.
    #[inline(always)]
    fn open_steps(&self, x: f64, passes: impl Fn(usize) -> bool) -> u8 {
        /// The first two equations have unknowns of the same magnitude.
        const SOLVED: [u8; STEPS] = [0b11, 1 << 2, 1 << 3, 1 << 4, 1 << 5];
        let unsure = if self.is_accurate(x) { 0 } else { !Equations::POWERS.0 };
        (0..STEPS).fold(unsure, |open, step| open | if passes(step) { SOLVED[step] } else { 0 })
    }

    /// The same for a whole block.
    #[inline(always)]
    fn open_block(&self, xs: &Block, outline: &Outline) -> [u8; LANES] {
        let cells = of_steps(xs, |x| self.unknowns(x).map(cell));
        let ([positions, masks], last) = (outline.places(&cells), outline.words.len() - 1);
        let (words, mut found) = (&outline.words[..=last], [0; STEPS * LANES]);
        found.iter_mut().zip(&positions).for_each(|(word, &at)| *word = words[at as usize & last]);
        let passes = |at: usize| found[at] & masks[at] == masks[at];
        let is_any_open = (0..STEPS * LANES).fold(false, |any, at| any | passes(at))
            | xs.iter().fold(false, |any, &x| any | !self.is_accurate(x));
        let mut open = [0; LANES];
        for (lane, open) in open.iter_mut().enumerate().filter(|_| is_any_open) {
            *open = self.open_steps(xs[lane], |step| passes(step * LANES + lane));
        }
        open
    }

    /// The powers that x may solve, where it has this logarithm.
    #[inline]
    fn open_powers(&self, x: f64, log: f64, outline: &Outline) -> u8 {
        if self.log.is_nan() || log.is_nan() {
            return Equations::POWERS.0;
        }
        let has_base = x.abs() <= self.largest_exponent && {
            let base = (self.log / x).exp();
            !is_in_range(base) || outline.passes(base)
        };
        u8::from(outline.passes(self.log / log)) << 6 | u8::from(has_base) << 7
    }

    /// The first block of `known` from this one on in which some equations may be solved, and those of
    /// each of its values.
    #[inline(always)]
    pub fn next_open<N>(
        &self,
        known: &ValueTable<N>,
        from: usize,
        outline: Option<&Outline>,
    ) -> Option<(usize, [u8; LANES])> {
        let (blocks, logs) = (known.estimates.get(from..)?, &known.logs);
        let x = blocks.first()?[0];
        let Some(outline) = outline else { return Some((from, [Equations::ALL.0; LANES])) };
        if known.values.len() > 1 {
            return self.scan(&known.estimates, logs, from, outline);
        }
        let unknowns = self.unknowns(x);
        let open = self.open_steps(x, |step| outline.passes(unknowns[step]))
            | logs.first().map_or(0, |&log| self.open_powers(x, log, outline));
        (open != 0).then_some((from, [open; LANES]))
    }

    #[inline(always)]
    fn scan(
        &self,
        blocks: &[Block],
        logs: &[f64],
        from: usize,
        outline: &Outline,
    ) -> Option<(usize, [u8; LANES])> {
        let mut found = None;
        self.instructions.run_narrow(
            #[inline(always)]
            |_| {
                for (number, xs) in blocks.iter().enumerate().skip(from) {
                    let mut open = self.open_block(xs, outline);
                    let logs = logs.get(number.wrapping_mul(LANES)..).unwrap_or_default();
                    for ((open, &x), &log) in open.iter_mut().zip(xs).zip(logs) {
                        *open |= self.open_powers(x, log, outline);
                    }
                    if open != [0; LANES] {
                        found = Some((number, open));
                        return;
                    }
                }
            },
        );
        found
    }
}
