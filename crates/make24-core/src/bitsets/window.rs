//! Marks the whole numbers that some last steps make, as far as they are wanted.
//!
//! Only the values that could land on a number that is still open are tried. Where the larger side
//! has bits, adding or subtracting a whole number is a shift of those.
//!
//! **Time** is about two cycles for each step. **Memory** is a bit for each number up to the highest.

use smallvec::SmallVec;

use super::game::BitsGame;
use super::shifts::{or_lowered, or_raised, set};
use super::steps::{Batch, SplitTables, Stepper, widened};
use super::table::{Role, Table};
use super::values::{Interval, Ratio, Ratios};
use super::whole_steps::WholeWindow;
use crate::Instructions;
use crate::score::{is_whole, nearest_whole};

#[inline(always)]
fn as_it_is(result: Ratio) -> [Ratio; 1] {
    [result]
}

/// The product and the quotient of a card and a value.
#[inline(always)]
fn with_card(card: usize) -> impl Fn(Ratio) -> [Ratio; 2] + Copy {
    let card = Ratio::whole(card as i64 as f64);
    move |value| [card.times(value), card.quotient(value)]
}

/// Sets the bits of the whole numbers up to `high` that some steps make from each of these values.
#[inline(always)]
fn mark<T: Copy + Into<f64>, const STEPS: usize>(
    bits: &mut [u64],
    values: Ratios<'_, T>,
    high: f64,
    instructions: Instructions,
    steps: impl Fn(Ratio) -> [Ratio; STEPS] + Copy,
) {
    const WORD: usize = u64::BITS as usize;
    let [numerators, denominators] =
        [values.numerators, values.denominators].map(|all| all.as_flattened().chunks(WORD / STEPS));
    instructions.run_narrow(
        #[inline(always)]
        move |_| {
            // A branch on each result would be mispredicted, so the whole ones are marked in a word.
            let mut keys = [0.0; WORD];
            for (numerators, denominators) in numerators.zip(denominators) {
                let mut found = 0u64;
                for (at, (&above, &below)) in
                    (0..WORD / STEPS).zip(numerators.iter().zip(denominators))
                {
                    let results =
                        steps(Ratio { numerator: above.into(), denominator: below.into() });
                    for (step, key) in results.map(Ratio::key).into_iter().enumerate() {
                        keys[step * (WORD / STEPS) + at] = key;
                        found |= u64::from(is_whole(key) & (key <= high))
                            << (step * (WORD / STEPS) + at);
                    }
                }
                while found != 0 {
                    set(bits, nearest_whole(keys[found.trailing_zeros() as usize]) as usize);
                    found &= found.wrapping_sub(1);
                }
            }
        },
    );
}

/// The whole numbers from zero up, of which some are wanted. One that is wanted is *open* until it is made.
pub struct Window {
    /// A bit for each number that is not wanted, up to the end of a spare word.
    unwanted: Vec<u64>,
    /// A bit for each number that has been made, or is not wanted.
    settled: Vec<u64>,
    /// The lowest and the highest number that is wanted.
    ends: [usize; 2],
    /// The lowest and the highest number that may still be open.
    low: usize,
    high: usize,
    instructions: Instructions,
    batch: Box<Batch>,
}

impl Window {
    pub fn new(wanted: impl Iterator<Item = usize> + Clone, instructions: Instructions) -> Self {
        let ends = [wanted.clone().min(), wanted.clone().max()].map(|end| end.unwrap_or(0));
        let mut bits = vec![0; ends[1] / 64 + 2];
        wanted.for_each(|number| set(&mut bits, number));
        let unwanted = Vec::from_iter(bits.into_iter().map(|word| !word));
        let batch = Batch::new();
        Self { settled: unwanted.clone(), unwanted, ends, low: 0, high: 0, instructions, batch }
    }

    /// Opens every wanted number again.
    pub fn open(&mut self) {
        self.settled.copy_from_slice(&self.unwanted);
        [self.low, self.high] = self.ends;
    }

    /// The bits of the wanted numbers that have been made. Those of other numbers mean nothing.
    pub fn made(&self) -> &[u64] {
        &self.settled
    }

    /// The bits of the wanted numbers that have been made, and no others. The window must then be opened.
    pub fn finish(&mut self, has_zero: bool) -> &[u64] {
        self.settled.iter_mut().zip(&self.unwanted).for_each(|(word, unwanted)| *word &= !unwanted);
        self.settled[0] &= !u64::from(!has_zero);
        &self.settled
    }

    /// Narrows the window to the numbers that are still open, and says whether there are any.
    #[inline(always)]
    pub fn narrow(&mut self) -> bool {
        let words = self.low / 64..self.high / 64 + 1;
        let mut open = words.filter(|&at| self.settled[at] != u64::MAX);
        let Some(first) = open.next() else { return false };
        let last = open.next_back().unwrap_or(first);
        self.low = 64 * first + self.settled[first].trailing_ones() as usize;
        self.high = 64 * last + 63 - self.settled[last].leading_ones() as usize;
        true
    }

    fn interval(&self) -> Interval {
        [self.low, self.high].map(|end| end as i64 as f64)
    }

    /// Lets `work` take steps whose results are wanted within some `intervals`, and marks what the
    /// `last_steps` make of each result.
    #[inline(always)]
    fn stepping<const STEPS: usize>(
        &mut self,
        intervals: &[Interval],
        last_steps: impl Fn(Ratio) -> [Ratio; STEPS] + Copy,
        work: impl FnOnce(&mut Stepper<'_>),
    ) {
        let ([_, high], instructions) = (self.interval(), self.instructions);
        let take = &mut |results: Ratios<'_>| {
            mark(&mut self.settled, results, high, instructions, last_steps)
        };
        // A result that is not stepped on again must be whole itself.
        let wants_fractions = STEPS > 1;
        Stepper::run(intervals, wants_fractions, instructions, &mut self.batch, take, work);
    }

    /// Marks the numbers in a set of bits.
    pub fn mark_bits(&mut self, bits: &[u64]) {
        let words = self.settled.len() - 1;
        self.settled[..words].iter_mut().zip(bits).for_each(|(ours, theirs)| *ours |= theirs);
    }

    /// Marks the values of a sub-hand, for games in which the other cards may be left out.
    pub fn mark_values(&mut self, table: &Table, game: &BitsGame) {
        match table.bits(game) {
            Some((_, bits)) => self.mark_bits(bits),
            None => {
                let (wholes, high) = (table.operands(Role::Any).wholes.flat().iter(), self.high);
                let wholes = wholes.map(|&whole| nearest_whole(whole) as usize);
                wholes
                    .filter(|&whole| whole <= high)
                    .for_each(|whole| set(&mut self.settled, whole));
            }
        }
    }

    /// Marks each number in `bits` minus x, and plus x if it `adds`.
    #[inline(always)]
    fn mark_shifted(&mut self, bits: &[u64], x: usize, adds: bool) {
        let start = self.low / 64 * 64;
        let words = &mut self.settled[start / 64..=self.high / 64];
        match x.checked_sub(start) {
            _ if !adds => {}
            Some(above) => or_raised(words, bits, above),
            None => or_lowered(words, bits, start - x),
        }
        or_lowered(words, bits, start + x);
    }

    /// Marks the sums and differences of the two sides of each split.
    pub fn mark_sums(&mut self, splits: &[SplitTables<'_>], game: &BitsGame, has_fractions: bool) {
        for split in splits {
            let Some((reversed, bits)) = split.larger.bits(game) else { continue };
            self.instructions.run(
                #[inline(always)]
                |_| {
                    let xs = split.smaller.operands(Role::Term).wholes.iter();
                    for x in xs.map(|x| x.numerator as i64 as usize).filter(|&x| x <= game.top) {
                        self.mark_shifted(bits, x, !split.subtracts_only);
                        if x >= self.low {
                            let words = &mut self.settled[..=self.high / 64];
                            or_lowered(words, reversed, game.top - x);
                        }
                    }
                },
            );
        }
        let unshifted =
            |split: SplitTables<'_>| split.larger.bits(game).map_or(0, |_| game.top as u32 + 1);
        if has_fractions {
            return self.stepping(&[widened(self.interval())], as_it_is, |stepper| {
                splits.iter().for_each(|&split| stepper.sums(split, unshifted(split).into()));
            });
        }
        self.with_whole_steps(
            #[inline(always)]
            |window| {
                for &split in splits {
                    window.mark_sums(split, unshifted(split).into());
                }
            },
        );
    }

    /// Marks the products and quotients of the two sides of each split.
    pub fn mark_products(&mut self, splits: &[SplitTables<'_>], has_fractions: bool) {
        let splits = splits.iter().copied().filter(|split| !split.subtracts_only);
        if has_fractions {
            return self.stepping(&[widened(self.interval())], as_it_is, |stepper| {
                splits.for_each(|split| stepper.products(split, Role::Factor));
            });
        }
        self.with_whole_steps(
            #[inline(always)]
            |window| {
                for split in splits {
                    window.mark_products(split);
                }
            },
        );
    }

    /// Lets `work` mark steps that must all be whole.
    #[inline(always)]
    pub fn with_whole_steps(&mut self, work: impl FnOnce(&mut WholeWindow<'_>)) {
        let (bits, low, high) = (&mut self.settled[..], self.low as u64, self.high as u64);
        self.instructions.run(
            #[inline(always)]
            |_| work(&mut WholeWindow { bits, low, high }),
        );
    }

    /// Marks the sums and differences of a card and the whole values in `bits`.
    pub fn mark_sums_with_card(&mut self, card: usize, bits: &[u64], adds: bool) {
        self.instructions.run(
            #[inline(always)]
            |_| {
                self.mark_shifted(bits, card, adds);
                let (Some(most), words) = (card.checked_sub(self.low), &mut self.settled) else {
                    return;
                };
                // Bit i of a reversed word stands for the value that is 63 - i above its start.
                for (start, word) in (0..=most).step_by(64).zip(bits) {
                    let reversed = [word.reverse_bits(), 0];
                    match (card - start).checked_sub(63) {
                        Some(by) => or_raised(words, &reversed, by),
                        None => or_lowered(words, &reversed, 63 - (card - start)),
                    }
                }
            },
        );
    }

    /// Marks the product and the quotient of a card and each of these values.
    pub fn mark_products_with_values(&mut self, card: usize, values: Ratios<'_, i32>) {
        let [_, high] = self.interval();
        mark(&mut self.settled, values, high, self.instructions, with_card(card));
    }

    /// Marks the products and quotients of a card and each value that one step makes from `splits`.
    /// Without fractions it marks only those values over the card.
    pub fn mark_two_steps(&mut self, card: usize, splits: &[SplitTables<'_>], has_fractions: bool) {
        if card == 0 {
            return set(&mut self.settled, 0);
        }
        if !has_fractions {
            return self.with_whole_steps(
                #[inline(always)]
                |window| {
                    for &split in splits {
                        window.divide_by_card(card as u64, split);
                    }
                },
            );
        }
        let (c, [low, high]) = (card as i64 as f64, widened(self.interval()));
        let mut intervals = SmallVec::<[Interval; 3]>::new();
        // These are the values that can be divided by the card, multiplied by it, and divided into it.
        let all = [[c * low, c * high], [low / c, high / c], [c / high, c / low.max(0.5)]];
        for [from, to] in all {
            match intervals.last_mut().filter(|last| from <= last[1] && last[0] <= to) {
                Some(last) => *last = [from.min(last[0]), to.max(last[1])],
                None => intervals.push([from, to]),
            }
        }
        // Two cards of one product can change places, so the higher is left to be taken last.
        let has_higher_card = |side: &Table| side.card().is_some_and(|other| other > c);
        self.stepping(&intervals, with_card(card), |stepper| {
            for &split in splits {
                stepper.sums(split, 0.0);
                if !split.subtracts_only && !has_higher_card(split.smaller) {
                    stepper.products(split, Role::Factor);
                }
            }
        });
    }
}
