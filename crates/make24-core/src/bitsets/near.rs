//! What is kept of a sub-hand that lacks only one card of a hand.
//!
//! Such sub-hands are the most numerous and have the most values, so they have no tables. They keep only
//! the values that are *near*: those that one more card can turn into a target.

use super::game::BitsGame;
use super::shifts::set;
use super::values::{LANES, Ratio, Ratios};
use crate::bloom::{BloomFilter, hash};
use crate::instructions::{each_where, prefetch};
use crate::score::{is_whole, nearest_whole};

#[derive(Clone, Default)]
pub struct Near {
    /// A bit for each whole value up to the game's top, and a spare word. These are for sums.
    pub bits: Box<[u64]>,
    /// The numerators of the [factors](Self::factors), and then their denominators.
    factors: Option<Box<[[i32; LANES]]>>,
}

impl Near {
    pub fn of_bits(bits: &[u64]) -> Self {
        Self { bits: bits.into(), factors: None }
    }

    /// Picks the near ones of a sub-hand's values, which come with their keys.
    pub fn of_values(
        game: &BitsGame,
        filter: &BloomFilter,
        keys: &[f64],
        values: &[Ratio],
    ) -> Self {
        let (mut bits, mut kept) = (vec![0; game.top / 64 + 2], Vec::with_capacity(keys.len()));
        let is_small = |_, &key: &f64| is_whole(key) & (key <= game.top as f64);
        each_where(keys, is_small, |_, &key| set(&mut bits, nearest_whole(key) as usize));
        let is_factor = |_, key: &f64| filter.may_have(hash(key.to_bits()));
        each_where(keys, is_factor, |at, _| kept.push(values[at]));
        // The lanes after the last value hold 0/0, which makes nothing.
        let mut factors = vec![[0; LANES]; 2 * kept.len().div_ceil(LANES)];
        let (numerators, denominators) = factors.split_at_mut(kept.len().div_ceil(LANES));
        let parts = numerators.as_flattened_mut().iter_mut().zip(denominators.as_flattened_mut());
        for ((numerator, denominator), value) in parts.zip(kept) {
            (*numerator, *denominator) = (value.numerator as i32, value.denominator as i32);
        }
        Self { bits: bits.into(), factors: Some(factors.into()) }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.bits) + self.factors.as_deref().map_or(0, size_of_val)
    }

    /// The values for products and quotients, if they are kept.
    #[inline(always)]
    pub fn factors(&self) -> Option<Ratios<'_, i32>> {
        let factors = self.factors.as_deref()?;
        let (numerators, denominators) = factors.split_at(factors.len() / 2);
        Some(Ratios { numerators, denominators })
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.bits);
        prefetch(self.factors.as_deref().unwrap_or_default());
    }
}
