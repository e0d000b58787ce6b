//! A deck, a hand size, targets and rules.

mod error;
mod holdings;
mod label;
mod lists;
mod options;
mod presets;
mod spelling;
mod targets;
mod words;

use std::sync::Arc;

use make24_core::{Card, Dealer, Deck, Fraction, Holding, Rules, Ways, naturals, orderings};

pub use self::error::{GameError, OptionError};
pub(crate) use self::lists::{bounded, named};
pub use self::lists::{parse_range, parse_shard, ranges_text};
pub use self::options::{GameOption, GameOptions};
pub use self::spelling::Spelling;
pub use self::words::{Audience, rules_in_words};

/// A game whose options have been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// The deck.
    pub deck: Deck,
    /// The size of a hand.
    pub cards: usize,
    /// Ascending, and not empty. There may be a million, so clones share them.
    pub targets: Arc<[i64]>,
    /// All the targets, ascending, if any is a fraction. `targets` then has their numerators, which
    /// serve only for estimates.
    pub(crate) exact_targets: Option<Arc<[Fraction]>>,
    /// The rules.
    pub rules: Rules,
    /// A census has only the hands that all of these keep.
    pub holdings: Vec<Holding>,
    /// What A, J, Q and K count as.
    pub letters: [u64; 4],
    pub(crate) lean: bool,
}

impl Game {
    /// The one spelling of this game, with no preset in it.
    pub fn spelling(&self) -> Spelling {
        let mut spelling = Spelling::default();
        for &option in GameOption::ALL {
            option.spell(self).into_iter().for_each(|text| spelling.insert(option, text));
        }
        spelling
    }

    /// Deals the hands of a census.
    pub fn dealer(&self) -> Dealer {
        Dealer::new(self.deck.clone(), self.cards, &self.holdings, self.rules.order)
    }

    /// What that takes.
    pub fn dealer_bytes(&self) -> usize {
        Dealer::bytes(&self.deck, self.cards, &self.holdings, self.rules.order)
    }

    /// The ordered draws that give `hand`.
    pub fn orderings(&self, hand: &[impl Card]) -> Ways {
        orderings(hand, self.rules.order)
    }

    /// The ways to deal `hand`, unless one of its values is unlimited or could be in no deck.
    pub fn deals(&self, hand: &[impl Card]) -> Option<Ways> {
        self.deck.deals(&naturals(hand)?, self.rules.order)
    }

    /// The most orderings of any hand.
    pub(crate) fn most_orderings(&self) -> Ways {
        self.orderings(&self.deck.most_varied(self.cards))
    }

    /// And the most deals.
    pub(crate) fn most_deals(&self) -> Option<Ways> {
        self.deck.most_deals(self.cards, self.rules.order)
    }

    /// What its targets and its deck take, with the copies made while they were read.
    pub fn bytes(&self) -> usize {
        const BYTES_PER_VALUE: usize = 80;
        2 * (size_of_val(&*self.targets) + self.exact_targets.as_deref().map_or(0, size_of_val))
            + BYTES_PER_VALUE * self.deck.values().len()
    }

    /// # Errors
    ///
    /// If the order is fixed, which `command` cannot take.
    pub fn refuse_fixed_order(&self, command: &'static str) -> Result<(), GameError> {
        if self.rules.order.is_fixed() {
            Err(GameError::OrderHasNoMeaning(command))
        } else {
            Ok(())
        }
    }
}
