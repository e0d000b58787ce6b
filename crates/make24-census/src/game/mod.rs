//! A deck, a hand size, targets and rules.

mod error;
mod holdings;
mod label;
mod lists;
mod options;
mod presets;
mod rule_limits;
mod spelling;
mod targets;
mod words;

use std::sync::Arc;

use make24_core::{
    Card, Dealer, Deck, DeckJob, Fraction, Holding, Rational, Rules, Wanted, Ways, naturals,
};

pub use self::error::{GameError, OptionError};
pub use self::lists::{bounded, named, parse_range, parse_shard, ranges_text};
pub use self::options::{GameOption, GameOptions};
pub use self::rule_limits::RuleLimits;
pub use self::spelling::Spelling;
pub use self::words::{Audience, rules_in_words};

/// A game whose options have been checked. The targets of a census are whole numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game<T = i64> {
    pub deck: Deck,
    pub cards: usize,
    /// Ascending, and not empty. There may be a million, so clones share them.
    pub targets: Arc<[T]>,
    pub rules: Rules,
    /// A census has only the hands that all of these keep.
    pub holdings: Vec<Holding>,
    /// What A, J, Q and K count as.
    pub letters: [u64; 4],
    pub(crate) lean: bool,
}

/// The game of a command that is given its hands, and so takes any fraction as a target.
pub type GivenGame = Game<Fraction>;

impl Game {
    /// What the methods are to do for the hands of `dealer`.
    pub(crate) fn deck_job<'g>(&'g self, dealer: &'g Dealer, wanted: Wanted) -> DeckJob<'g> {
        let Self { cards, rules, ref targets, .. } = *self;
        DeckJob { hands: dealer.hands(), cards, dealt: dealer.count(), rules, targets, wanted }
    }
}

impl<T: Rational> Game<T> {
    /// The one spelling of this game, with no preset in it.
    pub fn spelling(&self) -> Spelling {
        let mut spelling = Spelling::default();
        for &option in GameOption::ALL {
            option.spell(self).into_iter().for_each(|text| spelling.insert(option, text));
        }
        spelling
    }

    pub fn dealer(&self) -> Dealer {
        Dealer::new(self.deck.clone(), self.cards, &self.holdings, self.rules.order)
    }

    pub fn dealer_bytes(&self) -> usize {
        Dealer::bytes(&self.deck, self.cards, &self.holdings, self.rules.order)
    }

    /// The ordered draws that give `hand`.
    pub fn orderings(&self, hand: &[impl Card]) -> Ways {
        let space = self.rules.space();
        space.orderings(&space.repeats(hand))
    }

    /// The ways to deal `hand`, unless one of its values is unlimited or could be in no deck.
    pub fn deals(&self, hand: &[impl Card]) -> Option<Ways> {
        self.rules.space().deals(&self.deck, &naturals(hand)?)
    }

    pub(crate) fn most_orderings(&self) -> Ways {
        self.orderings(&self.deck.most_varied(self.cards))
    }

    pub(crate) fn most_deals(&self) -> Option<Ways> {
        self.rules.space().most_deals(&self.deck, self.cards)
    }

    /// What its targets and its deck take, with the copies made while they were read.
    pub fn bytes(&self) -> usize {
        const BYTES_PER_VALUE: usize = 80;
        2 * size_of_val(&*self.targets) + BYTES_PER_VALUE * self.deck.values().len()
    }

    /// Refuses `--order fixed` for a command that cannot use it. The error names that `command`.
    pub fn refuse_fixed_order(&self, command: &'static str) -> Result<(), GameError> {
        if self.rules.order.is_fixed() {
            Err(GameError::OrderHasNoMeaning(command))
        } else {
            Ok(())
        }
    }
}
