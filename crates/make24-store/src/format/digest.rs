//! One line that stands for the rows of a census. docs/formats.md defines it, and it never changes.

use arrow_schema::DataType;
use make24_census::{By, Column, Columns, Game};
use xxhash_rust::xxh3::xxh3_128;

use crate::Row;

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
    /// The columns of text or lists, those of flags, and those of doubles. The rest are whole numbers.
    texts: Columns,
    flags: Columns,
    reals: Columns,
    rows_per_hand: usize,
    /// How many rows of the current hand have been taken.
    rows_taken: usize,
    block: Vec<u8>,
    sum: u128,
}

impl Digester {
    pub fn new(game: &Game, columns: Columns) -> Self {
        let rows_per_hand = if By::of(columns) == By::Puzzle { game.targets.len() } else { 1 };
        let of_type = |is: fn(&DataType) -> bool| {
            columns.iter().filter(|column| is(column.field().data_type())).collect()
        };
        Self {
            columns: columns - LEFT_OUT,
            texts: of_type(|kind| kind.is_nested() || *kind == DataType::Utf8),
            flags: of_type(|kind| *kind == DataType::Boolean),
            reals: of_type(DataType::is_floating),
            rows_per_hand,
            rows_taken: 0,
            block: Vec::new(),
            sum: 0,
        }
    }

    pub(crate) fn columns(&self) -> Columns {
        self.columns
    }

    /// This asks each column for one type, since a `match` on the cell's own would be mispredicted.
    #[inline(always)]
    fn write(&mut self, row: &Row<'_>, columns: Columns) {
        for column in columns {
            if self.texts.contains(column) {
                let text = row.text(column);
                self.block.push(text.is_some().into());
                if let Some(text) = text {
                    self.block.extend_from_slice(text.as_bytes());
                    self.block.push(0);
                }
                continue;
            }
            let (word, length) = if self.flags.contains(column) {
                (row.flag(column).map(i64::from), 1)
            } else if self.reals.contains(column) {
                (row.real(column).map(|real| real.to_bits().cast_signed()), 8)
            } else {
                (row.whole(column), 8)
            };
            let end = self.block.len() + 1 + length * usize::from(word.is_some());
            self.block.push(word.is_some().into());
            self.block.extend_from_slice(&word.unwrap_or(0).to_le_bytes());
            self.block.truncate(end);
        }
    }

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
