//! The columns of a census.

use make24_core::{Result, Wanted, hand_text};

use crate::{Game, lists};

/// A column, in the order of the file. docs/output.md defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Column {
    HandId,
    Hand,
    Target,
    Solvable,
    Cards,
    Orderings,
    Deals,
    Witness,
    Expressions,
    Solutions,
    Complexity,
    Difficulty,
}

const NAMED: [(&str, Column); 12] = [
    ("hand_id", Column::HandId),
    ("hand", Column::Hand),
    ("target", Column::Target),
    ("solvable", Column::Solvable),
    ("cards", Column::Cards),
    ("orderings", Column::Orderings),
    ("deals", Column::Deals),
    ("witness", Column::Witness),
    ("expressions", Column::Expressions),
    ("solutions", Column::Solutions),
    ("complexity", Column::Complexity),
    ("difficulty", Column::Difficulty),
];

impl Column {
    /// Its name in a file.
    pub fn name(self) -> &'static str {
        lists::name_of(self, &NAMED)
    }
}

/// A set of columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Columns(u16);

impl Columns {
    /// The four that a census always has.
    pub const LEAST: Self = Self(0b1111);
    /// Every column.
    pub const ALL: Self = Self((1 << NAMED.len()) - 1);

    /// Exactly the columns named in a list such as `witness,expressions`.
    pub fn parse(text: &str) -> Result<Self> {
        let mut columns = text.split(',').map(|name| lists::named("--columns", name, &NAMED));
        columns.try_fold(Self(0), |set, column| Ok(set.with(column?)))
    }

    /// Whether the set has `column`.
    pub fn has(self, column: Column) -> bool {
        self.0 >> column as u16 & 1 == 1
    }

    /// The set with one more.
    pub fn with(self, column: Column) -> Self {
        Self(self.0 | 1 << column as u16)
    }

    /// The set with one fewer.
    pub fn without(self, column: Column) -> Self {
        Self(self.0 & !(1 << column as u16))
    }

    /// The set with the four that a census always has.
    pub fn with_least(self) -> Self {
        Self(self.0 | Self::LEAST.0)
    }

    /// In the order of the file.
    pub fn iter(self) -> impl Iterator<Item = Column> {
        NAMED.into_iter().map(|(_, column)| column).filter(move |&column| self.has(column))
    }

    /// Their names, in the order of the file.
    pub fn names(self) -> Vec<&'static str> {
        self.iter().map(Column::name).collect()
    }

    /// About the most that one row of `game` takes in Arrow.
    pub fn row_bytes(self, game: &Game) -> f64 {
        let hand = hand_text(&game.deck.highest(game.cards)).len();
        let bytes = self.iter().map(|column| match column {
            Column::Solvable => 1,
            Column::Hand => 4 + hand,
            Column::Witness => 4 + hand + 2 * game.cards,
            Column::Cards => 4 + 8 * game.cards,
            _ => 8,
        });
        bytes.sum::<usize>() as f64
    }

    /// What the engine must compute for them.
    pub fn wanted(self) -> Wanted {
        Wanted {
            witness: self.has(Column::Witness),
            expressions: self.has(Column::Expressions),
            solutions: self.has(Column::Solutions),
            complexity: self.has(Column::Complexity),
            difficulty: self.has(Column::Difficulty),
        }
    }
}
