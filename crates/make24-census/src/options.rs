//! A game as its options spell it, with the presets. Files store a game in the same words.

use make24_core::{Copies, Deck, MAX_BITS, MAX_CARDS, Op, Ops, Result, Rules, Steps, refuse};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Game, lists};

const MAX_UNARY_DEPTH: u8 = 4;
pub(crate) const USES: [(&str, bool); 2] = [("all", true), ("any", false)];

#[derive(Clone, Copy)]
struct NamedDeck {
    values: &'static str,
    copies: Copies,
    /// What J, Q and K count as, where it is not 11, 12 and 13.
    faces: Option<u64>,
}

const fn deck(values: &'static str, copies: Copies) -> NamedDeck {
    NamedDeck { values, copies, faces: None }
}

const STANDARD: NamedDeck = deck("1..13", Some(4));
const DIGITS: NamedDeck = deck("0..9", None);
const DECKS: [(&str, NamedDeck); 6] = [
    ("standard", STANDARD),
    ("ten", deck("1..10", Some(4))),
    ("faces-ten", NamedDeck { faces: Some(10), ..deck("1..10", Some(4)) }),
    ("faces-one", NamedDeck { faces: Some(1), ..deck("1..10", Some(4)) }),
    ("jokers", deck("1..13,14x2", Some(4))),
    ("digits", DIGITS),
];

#[derive(Clone, Copy)]
struct Preset {
    deck: NamedDeck,
    cards: usize,
    target: &'static str,
    steps: Steps,
    use_all: bool,
    /// It has millions of rows, so by default it writes only `solvable`.
    lean: bool,
}

const CLASSIC: Preset = Preset {
    deck: STANDARD,
    cards: 4,
    target: "24",
    steps: Steps::Any,
    use_all: true,
    lean: false,
};
const COUNTDOWN: NamedDeck = deck("1..10,25x1,50x1,75x1,100x1", Some(2));
const KRYPTO: NamedDeck = deck("1..6x3,7..10,11..17x2,18..25x1", Some(4));
const PRESETS: [(&str, Preset); 4] = [
    ("24", CLASSIC),
    (
        "countdown",
        Preset {
            deck: COUNTDOWN,
            cards: 6,
            target: "100..999",
            steps: Steps::Positive,
            use_all: false,
            lean: true,
        },
    ),
    (
        "krypto",
        Preset {
            deck: KRYPTO,
            cards: 5,
            target: "1..25",
            steps: Steps::Natural,
            use_all: true,
            lean: true,
        },
    ),
    ("make-10", Preset { deck: DIGITS, target: "10", ..CLASSIC }),
];

/// The options that describe a game, as they were typed. What is absent comes from the preset.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct GameOptions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", with = "number")]
    pub cards: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deck: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", with = "number")]
    pub copies: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "number::deserialize")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ops: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", rename = "use")]
    pub using: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", with = "number")]
    pub unary_depth: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", with = "number")]
    pub max_bits: Option<String>,
}

/// An option that a file holds as a number wherever it is one.
mod number {
    use super::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(text: &Option<String>, out: S) -> Result<S::Ok, S::Error> {
        match text.as_deref().map(str::parse::<i64>) {
            Some(Ok(number)) => number.serialize(out),
            _ => text.serialize(out),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a whole number or a string")]
        enum Either {
            Number(i64),
            Text(String),
        }
        Ok(Some(match Either::deserialize(from)? {
            Either::Number(number) => number.to_string(),
            Either::Text(text) => text,
        }))
    }
}

impl GameOptions {
    /// The game that the options describe.
    pub fn resolve(&self) -> Result<Game> {
        let preset = self
            .game
            .as_ref()
            .map_or(Ok(CLASSIC), |name| lists::named("--game", name, &PRESETS))?;
        let named = self
            .deck
            .as_ref()
            .map_or(Ok(preset.deck), |name| lists::named("--deck", name, &DECKS))?;
        let face = |usual| named.faces.unwrap_or(usual);
        Ok(Game {
            deck: self.resolve_deck(named)?,
            cards: self
                .cards
                .as_ref()
                .map_or(Ok(preset.cards), |n| lists::bounded("--cards", n, 1..=MAX_CARDS))?,
            targets: lists::targets(self.target.as_deref().unwrap_or(preset.target))?,
            rules: self.resolve_rules(&preset)?,
            letters: [1, face(11), face(12), face(13)],
            lean: preset.lean,
        })
    }

    fn resolve_deck(&self, named: NamedDeck) -> Result<Deck> {
        let given =
            self.copies.as_ref().map(|copies| lists::copies("--copies", copies)).transpose()?;
        let usual = given.unwrap_or(named.copies);
        if let Some(values) = &self.values {
            return Deck::new(lists::values(values, usual)?);
        }
        let mut values = lists::values(named.values, usual)?;
        for (value, copies) in &mut values {
            *copies = given.unwrap_or(*copies);
            if let Some(each) = copies.as_mut().filter(|_| named.faces == Some(*value)) {
                let Some(with_faces) = each.checked_mul(4) else {
                    refuse!("--copies is too large for this deck; use unlimited")
                };
                *each = with_faces;
            }
        }
        Deck::new(values)
    }

    fn resolve_rules(&self, preset: &Preset) -> Result<Rules> {
        let mut rules = Rules { steps: preset.steps, use_all: preset.use_all, ..Rules::default() };
        if let Some(ops) = &self.ops {
            rules.ops = ops
                .split(',')
                .map(|op| lists::named("--ops", op, &Op::NAMED))
                .collect::<Result<Ops>>()?;
        }
        if let Some(steps) = &self.steps {
            rules.steps = lists::named("--steps", steps, &Steps::NAMED)?;
        }
        if let Some(using) = &self.using {
            rules.use_all = lists::named("--use", using, &USES)?;
        }
        if let Some(depth) = &self.unary_depth {
            rules.unary_depth = lists::bounded("--unary-depth", depth, 0..=MAX_UNARY_DEPTH)?;
            if rules.ops.unary().next().is_none() {
                refuse!(
                    "--unary-depth has no effect here; add sqrt, factorial or primorial to --ops, or leave it out"
                );
            }
        }
        if let Some(bits) = &self.max_bits {
            rules.max_bits = lists::bounded("--max-bits", bits, 1..=MAX_BITS)?;
            if !rules.ops.has_extra() {
                refuse!(
                    "--max-bits has no effect on the four operators, which are exact at any size; add another to --ops, or leave it out"
                );
            }
        }
        Ok(rules)
    }
}
