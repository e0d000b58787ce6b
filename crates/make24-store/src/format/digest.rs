//! One line that stands for the rows of a census. docs/formats.md defines it, and it never changes.

use make24_census::{By, Column, Columns, Game};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Cell, Row};

/// A hand with more rows than this is hashed in several blocks.
const ROWS_PER_BLOCK: usize = 1_024;
/// `cards` repeats `hand`, and the others the metadata.
const REPEATS: Columns = enumset::enum_set!(Column::Cards | Column::Game | Column::Size);
/// Any rounding of an approximate score would sometimes part two equal censuses.
const LEFT_OUT: Columns = enumset::enum_set_union!(REPEATS, Column::APPROXIMATE);
/// Every row of a hand has the same, so a block has them once.
const OF_HANDS: Columns =
    enumset::enum_set!(Column::HandId | Column::Hand | Column::Orderings | Column::Deals);

/// Takes the rows of whole hands. Blocks are added up, so hands may come in any order.
#[derive(Clone)]
pub struct Digester {
    columns: Columns,
    rows_per_hand: usize,
    /// How many rows of the current hand have been taken.
    rows_taken: usize,
    block: Vec<u8>,
    sum: u128,
}

impl Digester {
    /// A digester for a census of `game` with these columns.
    pub fn new(game: &Game, columns: Columns) -> Self {
        let rows_per_hand = if By::of(columns) == By::Puzzle { game.targets.len() } else { 1 };
        Self {
            columns: columns - LEFT_OUT,
            rows_per_hand,
            rows_taken: 0,
            block: Vec::new(),
            sum: 0,
        }
    }

    /// The columns that the digest reads.
    pub(crate) fn columns(&self) -> Columns {
        self.columns
    }

    #[inline(always)]
    fn write(&mut self, row: &Row<'_>, columns: Columns) {
        for cell in columns.iter().map(|column| row.cell(column)) {
            self.block.push((!matches!(cell, Cell::Null)).into());
            match cell {
                Cell::Null => {}
                Cell::Flag(flag) => self.block.push(flag.into()),
                Cell::Whole(whole) => self.block.extend_from_slice(&whole.to_le_bytes()),
                Cell::Real(real) => self.block.extend_from_slice(&real.to_le_bytes()),
                Cell::Text(text) => {
                    self.block.extend_from_slice(text.as_bytes());
                    self.block.push(0);
                }
            }
        }
    }

    /// Takes the next row.
    pub fn add(&mut self, row: &Row<'_>) {
        if self.block.is_empty() {
            self.write(row, self.columns & OF_HANDS);
        }
        self.write(row, self.columns - OF_HANDS);
        self.rows_taken += 1;
        if self.rows_taken == self.rows_per_hand {
            self.rows_taken = 0;
        }
        if self.rows_taken.is_multiple_of(ROWS_PER_BLOCK) {
            self.sum = self.sum.wrapping_add(xxh3_128(&self.block));
            self.block.clear();
        }
    }

    /// Takes the hands that another has taken.
    pub(crate) fn include(&mut self, other: &Self) {
        self.sum = self.sum.wrapping_add(other.sum);
    }

    /// The digest, in 32 hexadecimal digits.
    pub fn digest(&self) -> String {
        let names = Column::names(self.columns).join(",");
        format!("{:032x}", xxh3_128(&[names.as_bytes(), &self.sum.to_le_bytes()].concat()))
    }
}
