//! A deck, a hand size, targets and rules.

mod holdings;
mod lists;
mod options;
mod presets;
mod spelling;

use std::sync::Arc;

use make24_core::{
    Card, Dealer, Deck, DeckError, Fraction, Holding, Ops, Rules, Ways, hand_text, naturals,
    orderings,
};

pub use self::lists::{OptionError, parse_range, parse_shard, ranges_text};
pub(crate) use self::lists::{bounded, named};
pub use self::options::{GameOption, GameOptions};
pub use self::spelling::Spelling;

/// Why some options give no game, or not the one that a command needs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum GameError {
    #[error(transparent)]
    Option(#[from] OptionError),
    #[error(transparent)]
    Deck(#[from] DeckError),
    #[error("--copies is too large for this deck; use unlimited")]
    TooManyCopies,
    #[error("--unary-depth has no effect here; add {} to --ops, or leave it out", any_unary())]
    UnaryDepthHasNoEffect,
    #[error(
        "--max-bits has no effect on the four operators, which are exact at any size; add another to --ops, or leave it out"
    )]
    MaxBitsHaveNoEffect,
    #[error("--cards has no effect on this command, which takes hands of any size; leave it out")]
    CardsHaveNoEffect,
    #[error("--cards says {said}, and the hand has {held}; leave --cards out")]
    WrongSize { said: usize, held: usize },
    #[error("that deck cannot deal {0}; leave out --deck, --values and --copies to take any hand")]
    NotDealt(String),
    #[error("this command takes one target, not {0}; give --target a single number")]
    SeveralTargets(String),
    #[error("--holding lists {0}, and the deck has no such card; change it, or --values")]
    NotInDeck(String),
    #[error("--holding asks for {least} cards, and a hand has {cards}")]
    HoldsTooMany { least: usize, cards: usize },
    #[error("there are too many --holding options for a deck of this size; give fewer")]
    TooManyHoldings,
    #[error(
        "--holding chooses the hands of a census, and has no effect on this command; leave it out"
    )]
    HoldingHasNoEffect,
    #[error(
        "with --order fixed, this deck has too many different numbers of copies for such large hands; use fewer --cards, or one --copies for all"
    )]
    TooManyKindsOfValue,
    #[error(
        "the target {0} is a fraction, which only solve, reach, annotate and grade take, since a census or a sample has whole targets"
    )]
    FractionTarget(Fraction),
    #[error("{0} takes hands in any order, and so cannot take --order fixed; use census")]
    OrderHasNoMeaning(&'static str),
}

/// `sqrt, factorial, primorial or neg`
fn any_unary() -> String {
    let mut names: Vec<&str> = Ops::ALL.unary.iter().map(Into::into).collect();
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}", names.join(", "))
}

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

    /// Cards, values and targets, and whatever else differs from the 24 game.
    pub fn distinctions(&self) -> Vec<(GameOption, String)> {
        let always = [GameOption::Cards, GameOption::Values, GameOption::Target];
        let spelt =
            GameOption::ALL.iter().filter_map(|&option| Some((option, option.spell(self)?)));
        let is_shown = |(option, text): &(GameOption, String)| {
            always.contains(option) || option.usual().as_ref() != Some(text)
        };
        spelt.filter(is_shown).collect()
    }

    /// Those as options: `--cards 4 --values 1..13 --target 24`.
    pub fn command_line(&self) -> String {
        let words = self.distinctions().into_iter();
        words
            .map(|(option, text)| format!("--{} {text}", option.name()))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The `game` column: its [command line](Self::command_line), unless that is too long for every
    /// row. It is then cut, and told apart by a checksum.
    pub fn label(&self) -> String {
        const LONGEST: usize = 500;
        match self.command_line() {
            line if line.len() <= LONGEST => line,
            line => format!("{}… {:08x}", &line[..LONGEST], crc32fast::hash(line.as_bytes())),
        }
    }

    /// What its targets and its deck take, with the copies made while they were read.
    pub fn bytes(&self) -> usize {
        const BYTES_PER_VALUE: usize = 80;
        2 * (size_of_val(&*self.targets) + self.exact_targets.as_deref().map_or(0, size_of_val))
            + BYTES_PER_VALUE * self.deck.values().len()
    }

    /// Its targets, whole or not, ascending.
    pub fn given_targets(&self) -> impl ExactSizeIterator<Item = Fraction> + Clone {
        let exact = self.exact_targets.as_deref();
        let target =
            move |at| exact.map_or_else(|| Fraction::from(self.targets[at]), |all| all[at]);
        (0..exact.map_or(self.targets.len(), <[_]>::len)).map(target)
    }

    /// Whether this is one of them.
    pub fn has_target(&self, value: Fraction) -> bool {
        match &self.exact_targets {
            Some(exact) => exact.binary_search(&value).is_ok(),
            None => value.is_integer() && self.targets.binary_search(value.numer()).is_ok(),
        }
    }

    /// # Errors
    ///
    /// If a target is a fraction.
    pub fn refuse_fractions(&self) -> Result<(), GameError> {
        let mut exact = self.exact_targets.iter().flat_map(|all| all.iter());
        exact
            .find(|target| !target.is_integer())
            .map_or(Ok(()), |&one| Err(GameError::FractionTarget(one)))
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

    /// The one target of a command that takes only one.
    ///
    /// # Errors
    ///
    /// If there are more.
    pub fn single_target(&self) -> Result<Fraction, GameError> {
        match (self.exact_targets.as_deref(), &self.targets[..]) {
            (Some(&[target]), _) => Ok(target),
            (None, &[target]) => Ok(target.into()),
            (Some(exact), _) => Err(GameError::SeveralTargets(hand_text(exact).replace(' ', ","))),
            (None, all) => Err(GameError::SeveralTargets(ranges_text(all))),
        }
    }
}
