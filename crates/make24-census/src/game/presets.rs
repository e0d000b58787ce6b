//! The named decks and games. Every default of a game is here, or in [`Rules::CLASSIC`].

use std::ops::RangeInclusive;

use make24_core::{Copies, Rules, Steps};

use super::lists::ValueRun;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct NamedDeck {
    pub name: &'static str,
    pub values: &'static [ValueRun],
    /// The copies of each value that has no count of its own.
    pub copies: Copies,
    /// What J, Q and K count as, where it is not 11, 12 and 13.
    pub faces: Option<u64>,
}

const fn usual(values: RangeInclusive<u64>) -> ValueRun {
    ValueRun { values, own_copies: None }
}

const fn each(copies: u32, values: RangeInclusive<u64>) -> ValueRun {
    ValueRun { values, own_copies: Some(Some(copies)) }
}

const STANDARD: NamedDeck =
    NamedDeck { name: "standard", values: &[usual(1..=13)], copies: Some(4), faces: None };
const TEN: NamedDeck = NamedDeck { name: "ten", values: &[usual(1..=10)], ..STANDARD };
const DIGITS: NamedDeck =
    NamedDeck { name: "digits", values: &[usual(0..=9)], copies: None, faces: None };

pub(super) const DECKS: &[NamedDeck] = &[
    STANDARD,
    TEN,
    NamedDeck { name: "faces-ten", faces: Some(10), ..TEN },
    NamedDeck { name: "faces-one", faces: Some(1), ..TEN },
    NamedDeck { name: "jokers", values: &[usual(1..=13), each(2, 14..=14)], ..STANDARD },
    DIGITS,
];

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Preset {
    pub name: &'static str,
    pub deck: NamedDeck,
    pub cards: usize,
    pub targets: RangeInclusive<i64>,
    pub rules: Rules,
    /// The census has millions of rows, so by default it writes only `solvable`.
    pub lean: bool,
}

pub(super) const CLASSIC: Preset = Preset {
    name: "24",
    deck: STANDARD,
    cards: 4,
    targets: 24..=24,
    rules: Rules::CLASSIC,
    lean: false,
};

pub(super) const PRESETS: &[Preset] = &[
    CLASSIC,
    Preset {
        name: "countdown",
        deck: NamedDeck {
            name: "countdown",
            values: &[
                usual(1..=10),
                each(1, 25..=25),
                each(1, 50..=50),
                each(1, 75..=75),
                each(1, 100..=100),
            ],
            copies: Some(2),
            faces: None,
        },
        cards: 6,
        targets: 100..=999,
        rules: Rules { steps: Steps::Positive, use_all: false, ..Rules::CLASSIC },
        lean: true,
    },
    Preset {
        name: "krypto",
        deck: NamedDeck {
            name: "krypto",
            values: &[each(3, 1..=6), usual(7..=10), each(2, 11..=17), each(1, 18..=25)],
            ..STANDARD
        },
        cards: 5,
        targets: 1..=25,
        rules: Rules { steps: Steps::Natural, ..Rules::CLASSIC },
        lean: true,
    },
    Preset { name: "make-10", deck: DIGITS, targets: 10..=10, ..CLASSIC },
];
