//! The options that describe a game. The command line, Python, the Rust API, claims and stored
//! files all take their list from [`GameOption`], and turn text into types in [`GameOptions::set`].

use std::sync::Arc;

use make24_core::{
    Card, Copies, Deck, Fraction, MAX_BITS, MAX_CARDS, Op, Ops, Order, Rational, Rules, Steps,
    hand_text, naturals,
};
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::holdings;
use super::lists::{self, OpList, TargetList, ValueRun};
use super::presets::{CLASSIC, DECKS, NamedDeck, PRESETS, Preset};
use super::{Game, GameError, GivenGame, OptionError};

pub(super) const MAX_UNARY_DEPTH: u8 = 4;
/// A value that takes the faces stands for this many ranks: its own, J, Q and K.
const RANKS_WITH_FACES: u32 = 4;

/// One option of a game, in the order in which files store them.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum GameOption {
    Game,
    Cards,
    Deck,
    Values,
    Copies,
    Target,
    Ops,
    Steps,
    Use,
    UnaryDepth,
    MaxBits,
    Holding,
    Order,
    MaxValue,
}

fn listed(names: impl Iterator<Item = &'static str>) -> String {
    names.collect::<Vec<_>>().join(", ")
}

fn use_name(use_all: bool) -> &'static str {
    if use_all { "all" } else { "any" }
}

impl GameOption {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The option's name on the command line, after `--`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether its value is a list of numbers and ranges.
    pub fn is_list(self) -> bool {
        matches!(self, Self::Values | Self::Target)
    }

    /// Whether the option may be given again. Its values are then joined with commas.
    pub fn repeats(self) -> bool {
        self == Self::Holding
    }

    /// What its value is called, and what it does.
    pub fn help(self) -> (&'static str, String) {
        let presets = listed(PRESETS.iter().map(|preset| preset.name));
        let ops = listed(Ops::ALL.iter().map(Op::name));
        let unary = listed(Ops::ALL.unary.iter().map(Into::into));
        let steps = listed(Steps::VARIANTS.iter().map(Into::into));
        let (value, what) = match self {
            Self::Game => ("NAME", format!("A preset that other options override: {presets}")),
            Self::Cards => ("N", "The hand size".into()),
            Self::Deck => ("NAME", listed(DECKS.iter().map(|deck| deck.name))),
            Self::Values => (
                "LIST",
                "Card values, such as 1..10,25,50; 1x16 gives a value its own copies".into(),
            ),
            Self::Copies => ("N", "Copies of each value, or unlimited".into()),
            Self::Target => ("LIST", "Targets, such as 18,28 or 100..999; for a given hand also 1/6 or 32.25".into()),
            Self::Ops => ("LIST", format!("Any of {ops}; or all. +pow,+sqrt adds to the game's own")),
            Self::Steps => ("KIND", format!("What each step may give: {steps}")),
            Self::Use => ("WHICH", "all of the cards, or any selection of them".into()),
            Self::UnaryDepth => ("N", format!("The most of {unary} on one node")),
            Self::MaxBits => ("N", "The widest value, with operators beyond the four".into()),
            Self::MaxValue => ("N", "No step may give more than N, or less than -N. A card may be larger".into()),
            Self::Holding => ("K:LIST", "Only hands with K cards from LIST, such as 2:25,50,75,100; K may be a range, and this may be repeated".into()),
            Self::Order => ("WHICH", "any, or fixed to keep the cards in the order given [default: any]".into()),
        };
        let default = self.usual().map_or(String::new(), |usual| format!(" [default: {usual}]"));
        (value, what + &default)
    }

    /// The option's value in the 24 game, or once an operator gives it an effect there.
    pub(super) fn usual(self) -> Option<String> {
        let mut classic = GameOptions::default().resolve().expect("the 24 game is a game");
        self.spell(&classic).or_else(|| {
            classic.rules.ops = Ops::ALL;
            self.spell(&classic)
        })
    }

    /// The text that gives this part of `game` with no preset, if the game needs any.
    pub(super) fn spell<T: Rational>(self, game: &Game<T>) -> Option<String> {
        let rules = &game.rules;
        match self {
            Self::Game | Self::Deck => None,
            Self::Cards => Some(game.cards.to_string()),
            Self::Values => Some(values_text(&game.deck)),
            Self::Copies => uniform_copies(&game.deck).map(copies_text),
            Self::Target => Some(lists::ranges_text(&game.targets)),
            Self::Ops => Some(rules.ops.iter().map(Op::name).collect::<Vec<_>>().join(",")),
            Self::Steps => Some(<&str>::from(rules.steps).into()),
            Self::Use => Some(use_name(rules.use_all).into()),
            Self::UnaryDepth => {
                (!rules.ops.unary.is_empty()).then(|| rules.unary_depth.to_string())
            }
            Self::MaxBits => rules.bit_limit().map(|bits| bits.to_string()),
            Self::MaxValue => rules.max_value.map(|most| most.to_string()),
            Self::Holding => (!game.holdings.is_empty()).then(|| holdings::text(&game.holdings)),
            Self::Order => {
                (rules.order != Rules::CLASSIC.order).then(|| <&str>::from(rules.order).into())
            }
        }
    }
}

fn copies_text(copies: Copies) -> String {
    copies.map_or("unlimited".into(), |copies| copies.to_string())
}

fn uniform_copies(deck: &Deck) -> Option<Copies> {
    let first = deck.copies_of(deck.values()[0]);
    deck.iter().all(|(_, copies)| copies == first).then_some(first)
}

fn values_text(deck: &Deck) -> String {
    let is_uniform = uniform_copies(deck).is_some();
    let continues = |&a: &u64, &b: &u64| a + 1 == b && deck.copies_of(a) == deck.copies_of(b);
    let runs = deck.values().chunk_by(continues).map(|run| {
        let range = lists::ranges_text(run);
        if is_uniform { range } else { format!("{range}x{}", copies_text(deck.copies_of(run[0]))) }
    });
    runs.collect::<Vec<_>>().join(",")
}

fn ascending<T: Ord>(targets: impl Iterator<Item = T>) -> Arc<[T]> {
    let mut targets = Vec::from_iter(targets);
    targets.sort_unstable();
    targets.dedup();
    targets.into()
}

/// The options that were given. What is absent comes from the preset.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GameOptions {
    preset: Option<&'static Preset>,
    cards: Option<usize>,
    deck: Option<&'static NamedDeck>,
    values: Option<Vec<ValueRun>>,
    copies: Option<Copies>,
    targets: Option<TargetList>,
    ops: Option<OpList>,
    steps: Option<Steps>,
    use_all: Option<bool>,
    order: Option<Order>,
    unary_depth: Option<u8>,
    max_bits: Option<u32>,
    max_value: Option<i64>,
    holdings: Vec<holdings::Written>,
}

impl GameOptions {
    pub fn set(&mut self, option: GameOption, text: &str) -> Result<(), OptionError> {
        match option {
            GameOption::Game => {
                self.preset = Some(lists::named("--game", text, PRESETS, |p| p.name)?)
            }
            GameOption::Cards => self.cards = Some(lists::bounded("--cards", text, 1..=MAX_CARDS)?),
            GameOption::Deck => self.deck = Some(lists::named("--deck", text, DECKS, |d| d.name)?),
            GameOption::Values => self.values = Some(lists::values(text)?),
            GameOption::Copies => self.copies = Some(lists::copies("--copies", text)?),
            GameOption::Target => self.targets = Some(lists::targets(text)?),
            GameOption::Ops => self.ops = Some(lists::ops(text)?),
            GameOption::Steps => {
                self.steps = Some(*lists::named("--steps", text, Steps::VARIANTS, Into::into)?);
            }
            GameOption::Use => {
                self.use_all = Some(lists::named("--use", text, [true, false], use_name)?)
            }
            GameOption::UnaryDepth => {
                self.unary_depth =
                    Some(lists::bounded("--unary-depth", text, 0..=MAX_UNARY_DEPTH)?);
            }
            GameOption::MaxBits => {
                self.max_bits = Some(lists::bounded("--max-bits", text, 1..=MAX_BITS)?)
            }
            GameOption::MaxValue => {
                self.max_value = Some(lists::bounded("--max-value", text, 1..=i64::MAX)?)
            }
            GameOption::Holding => self.holdings = holdings::parse(text)?,
            GameOption::Order => {
                self.order = Some(*lists::named("--order", text, Order::VARIANTS, Into::into)?);
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn has_preset(&self) -> bool {
        self.preset.is_some()
    }

    pub fn has_target(&self) -> bool {
        self.targets.is_some()
    }

    pub fn resolve(&self) -> Result<Game, GameError> {
        let TargetList { ranges, fractions } = self.target_list();
        let game = self.resolve_with(ascending(ranges.into_iter().flatten()))?;
        fractions
            .into_iter()
            .min()
            .map_or(Ok(game), |target| Err(GameError::FractionTarget(target)))
    }

    /// The game of a command that is given its hands, and so takes fractions as targets.
    pub fn resolve_for_given_hands(&self) -> Result<GivenGame, GameError> {
        let TargetList { ranges, fractions } = self.target_list();
        self.resolve_with(ascending(
            ranges.into_iter().flatten().map(Fraction::from).chain(fractions),
        ))
    }

    fn target_list(&self) -> TargetList {
        let usual = || TargetList {
            ranges: vec![self.preset.unwrap_or(&CLASSIC).targets.clone()],
            fractions: Vec::new(),
        };
        self.targets.clone().unwrap_or_else(usual)
    }

    fn resolve_with<T>(&self, targets: Arc<[T]>) -> Result<Game<T>, GameError> {
        let preset = self.preset.unwrap_or(&CLASSIC);
        let named = self.deck.unwrap_or(&preset.deck);
        let face = |usual| named.faces.unwrap_or(usual);
        let (deck, cards) = (self.resolve_deck(named)?, self.cards.unwrap_or(preset.cards));
        let rules = self.resolve_rules(preset.rules)?;
        Ok(Game {
            holdings: holdings::resolve(&self.holdings, &deck, cards, rules.order)?,
            deck,
            cards,
            targets,
            rules,
            letters: [1, face(11), face(12), face(13)],
            lean: preset.lean,
        })
    }

    /// The game of a command that takes hands of any size. Giving `--cards` or `--holding` is an error.
    pub fn resolve_for_any_size(&self) -> Result<GivenGame, GameError> {
        self.refuse_sizes()?;
        self.resolve_for_given_hands()
    }

    /// The game for hands of any size, with absent options taken from `base` unless `--game` was
    /// given.
    pub fn resolve_over(&self, base: &GivenGame) -> Result<GivenGame, GameError> {
        if self.has_preset() {
            return self.resolve_for_any_size();
        }
        let rules = self.resolve_rules(base.rules)?;
        let own = Self { ops: None, unary_depth: None, max_bits: None, ..self.clone() }
            .resolve_for_any_size()?;
        let with_deck = if self.names_a_deck() { &own } else { base };
        let with_targets = if self.has_target() { &own } else { base };
        Ok(Game {
            deck: with_deck.deck.clone(),
            letters: with_deck.letters,
            targets: with_targets.targets.clone(),
            // A stored limit came with operators that may be gone now.
            rules: Rules { max_bits: rules.max_bits.filter(|_| rules.ops.has_extra()), ..rules },
            holdings: Vec::new(),
            cards: base.cards,
            lean: base.lean,
        })
    }

    /// Refuses `--cards` and `--holding`, which mean nothing to a command that takes hands of any size.
    pub fn refuse_sizes(&self) -> Result<(), GameError> {
        self.refuse_holding()?;
        if self.cards.is_some() { Err(GameError::CardsHaveNoEffect) } else { Ok(()) }
    }

    fn names_a_deck(&self) -> bool {
        self.deck.is_some() || self.values.is_some() || self.copies.is_some()
    }

    fn refuse_holding(&self) -> Result<(), GameError> {
        if self.holdings.is_empty() { Ok(()) } else { Err(GameError::HoldingHasNoEffect) }
    }

    /// Checks that a typed `hand` has the size that `--cards` gave, and that a named deck can deal it.
    pub fn check_hand(&self, game: &GivenGame, hand: &[impl Card]) -> Result<(), GameError> {
        self.refuse_holding()?;
        if let Some(said) = self.cards.filter(|&said| said != hand.len()) {
            return Err(GameError::WrongSize { said, held: hand.len() });
        }
        let is_dealt = |cards: &[u64]| {
            let held = |card: u64| cards.iter().filter(|&&other| other == card).count();
            cards
                .iter()
                .all(|&card| game.deck.copies_of(card).is_none_or(|n| held(card) <= n as usize))
        };
        if self.names_a_deck() && !naturals(hand).is_some_and(|cards| is_dealt(&cards)) {
            return Err(GameError::NotDealt(hand_text(hand)));
        }
        Ok(())
    }

    fn resolve_deck(&self, named: &NamedDeck) -> Result<Deck, GameError> {
        let usual = self.copies.unwrap_or(named.copies);
        let spelt_out = |runs: &[ValueRun]| {
            let each = |run: &ValueRun| {
                let copies = run.own_copies.unwrap_or(usual);
                run.values.clone().map(move |value| (value, copies))
            };
            runs.iter().flat_map(each).collect::<Vec<_>>()
        };
        if let Some(runs) = &self.values {
            return Ok(Deck::new(spelt_out(runs))?);
        }
        let mut values = spelt_out(named.values);
        for (value, copies) in &mut values {
            *copies = self.copies.unwrap_or(*copies);
            if let Some(each) = copies.as_mut().filter(|_| named.faces == Some(*value)) {
                *each = each.checked_mul(RANKS_WITH_FACES).ok_or(GameError::TooManyCopies)?;
            }
        }
        Ok(Deck::new(values)?)
    }

    fn resolve_rules(&self, preset: Rules) -> Result<Rules, GameError> {
        let listed = |OpList { ops, is_added }| {
            ops.iter().chain(preset.ops.iter().filter(|_| is_added)).collect()
        };
        let rules = Rules {
            ops: self.ops.map_or(preset.ops, listed),
            order: self.order.unwrap_or(preset.order),
            steps: self.steps.unwrap_or(preset.steps),
            use_all: self.use_all.unwrap_or(preset.use_all),
            unary_depth: self.unary_depth.unwrap_or(preset.unary_depth),
            max_bits: self.max_bits.or(preset.max_bits),
            max_value: self.max_value.or(preset.max_value),
        };
        if self.unary_depth.is_some() && rules.ops.unary.is_empty() {
            return Err(GameError::UnaryDepthHasNoEffect);
        }
        if self.max_bits.is_some() && !rules.ops.has_extra() {
            return Err(GameError::MaxBitsHaveNoEffect);
        }
        Ok(rules)
    }
}
