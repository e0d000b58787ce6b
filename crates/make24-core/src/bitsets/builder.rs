//! Builds the table of a sub-hand from the two sides of each of its splits.
//!
//! **Time** is a few nanoseconds for each step on a pair of values, most of it to drop repeats.

use std::hint::select_unpredictable;

use super::game::BitsGame;
use super::near::Near;
use super::steps::{BATCH, Batch, SplitTables, Stepper};
use super::table::{Role, Table};
use super::values::{LANES, ListPlace, ListStore, Ratio, Ratios};
use crate::bloom::{BloomFilter, hash};
use crate::instructions::each_where;
use crate::score::is_whole;
use crate::{Instructions, Steps};

/// The kinds of last step that make a value, as bits.
const BY_SUM: u8 = 1;
const BY_PRODUCT: u8 = 2;

/// The index of a table has this many slots for each pair of values, up to a limit.
const SLOTS_PER_PAIR: usize = 4;
const MOST_SLOTS: usize = 1 << 22;

/// The distinct values of the table that is being built.
#[derive(Default)]
struct Distinct {
    /// These are longer than the `count`, since they serve one table after another.
    keys: Vec<f64>,
    values: Vec<Ratio>,
    last_steps: Vec<u8>,
    count: usize,
    /// By hash, the position of the last value that was met. A value that loses its slot may be listed
    /// twice, which costs only time.
    slots: Vec<u32>,
    slot_count: usize,
    /// The keys of the results that are being added.
    new_keys: Vec<f64>,
}

impl Distinct {
    /// Adds the results of steps of one kind, as far as they are new and are allowed.
    #[inline(always)]
    fn add(&mut self, results: Ratios<'_>, last_step: u8, has_fractions: bool, has_zero: bool) {
        self.new_keys.resize(LANES * BATCH, 0.0);
        let new_keys = results.keys(&mut self.new_keys);
        let room = self.keys.len().max(self.count + new_keys.len());
        self.keys.resize(room, 0.0);
        self.values.resize(room, Ratio::default());
        self.last_steps.resize(room, 0);
        let (keys, values) = (&mut self.keys[..room], &mut self.values[..room]);
        let (last_steps, slots) =
            (&mut self.last_steps[..room], &mut self.slots[..self.slot_count]);
        let mut count = self.count;
        let is_allowed = |_, &key: &f64| {
            (key < f64::INFINITY) & (has_fractions | is_whole(key)) & (has_zero | (key > 0.0))
        };
        each_where(
            new_keys,
            is_allowed,
            #[inline(always)]
            |at, &key| {
                let slot = &mut slots[hash(key.to_bits()) as usize & slots.len().wrapping_sub(1)];
                // A slot may be left from an earlier table, and then points to another value or to none.
                let old = *slot as usize;
                let is_old = (old < count) & (keys[old.min(count)] == key);
                // A branch on that would be mispredicted, so every result is written.
                (keys[count], last_steps[count]) = (key, 0);
                values[count] = results.get(at);
                let position = select_unpredictable(is_old, old, count);
                last_steps[position] |= last_step;
                *slot = position as u32;
                count = count.wrapping_add((!is_old).into());
            },
        );
        self.count = count;
    }
}

/// Builds one table after another, in the same memory.
pub struct Builder {
    batch: Box<Batch>,
    instructions: Instructions,
    distinct: Distinct,
    list: Vec<Ratio>,
    store: ListStore,
}

impl Builder {
    pub fn new(instructions: Instructions) -> Self {
        let (distinct, list, store) = Default::default();
        Self { batch: Batch::new(), instructions, distinct, list, store }
    }

    /// The table of one card, or else the empty table of the values that it makes by subtracting.
    pub fn of_card(game: &BitsGame, card: Option<u64>) -> Table {
        let mut store = ListStore::default();
        let wholes = store.add::<1>(card.map(|card| Ratio::whole(card as f64)).as_slice());
        Table::new(game, 1, false, [[wholes, ListPlace::default()]; 3], store)
    }

    /// Finds all that one step makes from any of these splits.
    pub fn find_values(
        &mut self,
        game: &BitsGame,
        splits: &[SplitTables<'_>],
        has_fractions: bool,
    ) {
        let (batch, instructions) = (&mut *self.batch, self.instructions);
        let len = |table: &Table| table.operands(Role::Any).len();
        let pairs: usize = splits.iter().map(|split| len(split.smaller) * len(split.larger)).sum();
        let (distinct, has_zero) = (&mut self.distinct, game.steps != Steps::Positive);
        distinct.slot_count = (SLOTS_PER_PAIR * pairs).min(MOST_SLOTS).next_power_of_two();
        distinct.slots.resize(distinct.slots.len().max(distinct.slot_count), 0);
        distinct.count = 0;
        // With whole steps, `(x*y)/z` may be allowed where `y/z` is not, so no value is passed over.
        let of_products = if has_fractions { Role::Factor } else { Role::Any };
        for last_step in [BY_SUM, BY_PRODUCT] {
            let take = &mut |results: Ratios<'_>| {
                instructions.run_narrow(
                    #[inline(always)]
                    |_| distinct.add(results, last_step, has_fractions, has_zero),
                );
            };
            Stepper::run(&[], has_fractions, instructions, batch, take, |stepper| {
                for &split in splits {
                    match last_step {
                        BY_SUM => stepper.sums(split, 0.0),
                        _ if split.subtracts_only => {}
                        _ => stepper.products(split, of_products),
                    }
                }
            });
        }
    }

    /// The near values among those that were last found.
    pub fn near(&self, game: &BitsGame, filter: &BloomFilter) -> Near {
        let Distinct { keys, values, count, .. } = &self.distinct;
        Near::of_values(game, filter, &keys[..*count], values)
    }

    /// The table of the values that were last found.
    pub fn table(&mut self, game: &BitsGame, cards: usize, has_fractions: bool) -> Table {
        let has_zero = game.steps != Steps::Positive;
        // A table of two thirds of a hand is only ever a larger side whose values are all tried.
        let is_operand = 3 * cards < 2 * game.cards;
        self.store.clear();
        let mut places = [self.add_lists(0, has_fractions); 3];
        // `x+(y-y)` is not allowed with positive steps, so `(x+y)-y` must stand for it.
        if is_operand && (has_zero || !game.use_all) {
            places[Role::Term as usize] = self.add_lists(BY_SUM, has_fractions);
        }
        if is_operand {
            places[Role::Factor as usize] = self.add_lists(BY_PRODUCT, has_fractions);
        }
        Table::new(game, cards, has_fractions, places, self.store.clone())
    }

    /// Stores the whole values and the fractions that no last step of this kind makes.
    fn add_lists(&mut self, last_step: u8, has_fractions: bool) -> [ListPlace; 2] {
        let Self {
            distinct: Distinct { keys, values, last_steps, count, .. }, list, store, ..
        } = self;
        let (keys, is_wanted) = (&keys[..*count], |at: usize| last_steps[at] & last_step == 0);
        list.clear();
        let is_wanted_whole = |at, &key: &f64| is_wanted(at) & is_whole(key);
        each_where(keys, is_wanted_whole, |_, &key| list.push(Ratio::whole(key)));
        if !has_fractions {
            list.sort_unstable_by_key(|whole| whole.numerator.to_bits());
        }
        let wholes = store.add::<1>(list);
        list.clear();
        each_where(keys, |at, &key| is_wanted(at) & !is_whole(key), |at, _| list.push(values[at]));
        [wholes, store.add::<2>(list)]
    }
}
