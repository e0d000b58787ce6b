//! The values of one sub-hand.
//!
//! **Memory** is 8 bytes for each whole value and 16 for each fraction, and twice that in a table that
//! keeps its terms and factors apart.

use super::game::BitsGame;
use super::shifts::set;
use super::values::{ListPlace, ListStore, Operands};
use crate::instructions::prefetch;
use crate::score::nearest_whole;

/// A table has bits if it has one whole value for every two words of a window, and this many more where
/// there are fractions, whose steps are taken in vectors anyway.
const LEAST_WHOLES_FOR_BITS: usize = 16;

/// The values that are [sifted](super::whole_steps) at once.
pub const SIFTED: usize = u32::BITS as usize;

/// What some values of a table are to be in the next step. [`steps`](super::steps) has the reason.
#[derive(Clone, Copy)]
pub enum Role {
    Any,
    Term,
    Factor,
}

pub struct Table {
    pub cards: usize,
    /// By role, the places of the whole values and of the fractions.
    places: [[ListPlace; 2]; 3],
    store: ListStore,
    /// If it has [bits](Self::bits), these are first those in reverse and then the others.
    words: Box<[u64]>,
    /// With whole steps, the values ascend. This has the low half of each, and room to sift from the last.
    pub halves: Box<[u32]>,
    /// How many of those values are no higher than the game's top.
    pub small_count: usize,
    /// How many of them equal their low halves.
    pub narrow_count: usize,
}

fn reversed_words(game: &BitsGame) -> usize {
    game.top / 64 + 2
}

impl Table {
    pub fn new(
        game: &BitsGame,
        cards: usize,
        has_fractions: bool,
        places: [[ListPlace; 2]; 3],
        store: ListStore,
    ) -> Self {
        let mut table = Self {
            cards,
            places,
            store,
            words: Box::default(),
            halves: Box::default(),
            small_count: 0,
            narrow_count: 0,
        };
        let wholes = table.operands(Role::Any).wholes;
        let halves = wholes.flat().iter().map(|&value| nearest_whole(value) as u32);
        let halves =
            if has_fractions { Box::default() } else { halves.chain([0; SIFTED]).collect() };
        let small_count = wholes.flat().partition_point(|&value| value <= game.top as f64);
        let narrow_count = wholes.flat().partition_point(|&value| value <= u32::MAX.into());
        let least_wholes = game.top / 128 + usize::from(has_fractions) * LEAST_WHOLES_FOR_BITS;
        if wholes.len >= least_wholes {
            let mut words = vec![0; reversed_words(game) + game.top / 32 + 3];
            let (reversed, bits) = words.split_at_mut(reversed_words(game));
            let values = wholes.iter().map(|value| value.numerator as i64 as usize);
            for value in values.filter(|&value| value <= 2 * game.top) {
                set(bits, value);
                game.top.checked_sub(value).into_iter().for_each(|below| set(reversed, below));
            }
            table.words = words.into();
        }
        Self { halves, small_count, narrow_count, ..table }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.words)
            + size_of_val(&*self.halves)
            + self.store.bytes()
    }

    /// The card, if this is the table of one.
    #[inline(always)]
    pub fn card(&self) -> Option<f64> {
        (self.cards == 1).then(|| self.operands(Role::Any).wholes.flat().first().copied())?
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        if self.halves.is_empty() {
            return self.store.prefetch();
        }
        prefetch(&self.words[self.words.len() / 3..]);
        prefetch(&self.halves);
        self.store.prefetch_bands();
    }

    #[inline(always)]
    pub fn operands(&self, role: Role) -> Operands<'_> {
        let [wholes, fractions] = self.places[role as usize];
        Operands { wholes: self.store.list(wholes), fractions: self.store.list(fractions) }
    }

    /// Two sets of bits, in a table that has many whole values. In the first, bit i says that the game's
    /// top minus i is a value. In the second, it says that i is one, up to twice the top.
    #[inline(always)]
    pub fn bits(&self, game: &BitsGame) -> Option<(&[u64], &[u64])> {
        self.words.split_at_checked(reversed_words(game))
    }
}
