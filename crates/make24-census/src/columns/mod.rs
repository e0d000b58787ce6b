//! The one table of columns, for `census` and `annotate` alike. docs/output.md defines each.

mod by;
pub mod descriptions;
mod request;
mod rows;
mod solved;

use arrow_schema::{DataType, Field};
use enumset::{EnumSet, EnumSetType};
use make24_core::{Outcome, Wanted, hand_text};
use strum::IntoStaticStr;

pub use self::by::By;
use self::descriptions::described;
pub use self::request::ColumnRequest;
pub use self::rows::{Hand, RowTargets, Rows};
pub use self::solved::SolvedPuzzle;
use crate::{Game, Rate, Rates};

/// A column, in the order of the file.
#[derive(Debug, EnumSetType, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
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
    NearestWhole,
    Distance,
    CardsUsed,
    Needs,
    TargetsMade,
    FirstMissed,
    HandsSolvable,
    RateByHand,
    RateByDraw,
    RateByDeal,
    DrawsSolvable,
    DealsSolvable,
    AllHands,
    AllDraws,
    AllDeals,
    NoviceDifficulty,
    Game,
    Size,
}

pub type Columns = EnumSet<Column>;

/// In `needs`, the name that stands beside those of the operators.
pub const FRACTION: &str = "fraction";

/// What the columns that take searches of their own say of one row. What was not asked is `None`, or false.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Analysis {
    /// The whole value nearest the target that the hand makes.
    pub nearest_whole: Option<i64>,
    /// How far that is from the target, if that is whole.
    pub distance: Option<i64>,
    /// The fewest cards of a solution.
    pub cards_used: Option<i64>,
    /// What the hand has no solution without.
    pub needs: Option<Vec<&'static str>>,
    /// The puzzle has a solution, and none without `div`. `novice_difficulty` reads this.
    pub needs_division: bool,
}

/// Where a column's cells come from, which also gives its Arrow type.
#[derive(Clone, Copy)]
enum Cells {
    /// The cards, as text.
    HandText,
    /// The cards, as a list.
    HandList,
    /// The game's label, which every row shares.
    Game,
    /// The number of cards.
    Size,
    Target,
    Solvable,
    /// An int64 that every row of a hand shares. In a census it is never null.
    OfHand(HandNumber),
    /// An int64, 0 for an unsolvable row.
    Count(fn(&Outcome) -> i64),
    /// A float64, null for an unsolvable row.
    Score(fn(&Outcome) -> Option<f64>),
    /// A score that depends on the cards and the analysis too.
    NoviceDifficulty,
    /// A string, null for an unsolvable row.
    Witness,
    /// An int64 that may be null, for a question of its own.
    Analysed(fn(&Analysis) -> Option<i64>),
    /// A list of strings, null for an unsolvable row.
    Needs,
    /// How many of the targets a hand makes.
    TargetsMade,
    FirstMissed,
    /// A target's rate over all the hands: a float64, or one of its two int64s.
    Rate(Weighting),
    Solved(Weighting),
    OutOf(Weighting),
}

#[derive(Clone, Copy)]
enum HandNumber {
    Id,
    Orderings,
    Deals,
}

/// Picks one of a target's rates.
type Weighting = fn(&Rates) -> &Rate;

const BY_HAND: Weighting = |rates| &rates.by_hand;
const BY_DRAW: Weighting = |rates| &rates.by_draw;
const BY_DEAL: Weighting = |rates| rates.by_deal.as_ref().expect("the plan checked for deals");

/// How a column's values run, which says how they are best stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// The values rise in small steps.
    Rising,
    /// The values seldom repeat.
    Varied,
    /// The values often repeat.
    Repeating,
}

struct Definition {
    /// What the engine must compute for it.
    needs: Wanted,
    cells: Cells,
    storage: Storage,
}

impl Column {
    /// The four that a census always has.
    pub const LEAST: Columns =
        enumset::enum_set!(Self::HandId | Self::Hand | Self::Target | Self::Solvable);
    /// The columns that tell more of a hand, whatever its target.
    pub const OF_HANDS: Columns = enumset::enum_set!(Self::Cards | Self::Orderings | Self::Deals);
    /// The columns that every row of a census shares. They are for stacking censuses.
    pub const OF_GAME: Columns = enumset::enum_set!(Self::Game | Self::Size);
    /// The columns that have no meaning with unlimited copies.
    pub const OF_DEALS: Columns =
        enumset::enum_set!(Self::Deals | Self::RateByDeal | Self::DealsSolvable | Self::AllDeals);
    /// These columns are stable only to 1e-9, since two methods add their terms in different
    /// orders.
    pub const APPROXIMATE: Columns = enumset::enum_set!(Self::Difficulty | Self::NoviceDifficulty);

    fn definition(self) -> Definition {
        use Storage::{Repeating, Rising, Varied};
        let free = |cells, storage| Definition { needs: Wanted::NONE, cells, storage };
        match self {
            Self::HandId => free(Cells::OfHand(HandNumber::Id), Rising),
            Self::Hand => free(Cells::HandText, Varied),
            Self::Target => free(Cells::Target, Rising),
            Self::Solvable => free(Cells::Solvable, Repeating),
            Self::Cards => free(Cells::HandList, Repeating),
            Self::Orderings => free(Cells::OfHand(HandNumber::Orderings), Repeating),
            Self::Deals => free(Cells::OfHand(HandNumber::Deals), Repeating),
            Self::Witness => {
                Definition { needs: Wanted::WITNESS, cells: Cells::Witness, storage: Varied }
            }
            Self::Expressions => Definition {
                needs: Wanted { expressions: true, ..Wanted::NONE },
                cells: Cells::Count(|outcome| outcome.expressions),
                storage: Varied,
            },
            Self::Solutions => Definition {
                needs: Wanted { solutions: true, ..Wanted::NONE },
                cells: Cells::Count(|outcome| outcome.solutions),
                storage: Repeating,
            },
            Self::Complexity => Definition {
                needs: Wanted { complexity: true, ..Wanted::NONE },
                cells: Cells::Score(|outcome| outcome.complexity),
                storage: Repeating,
            },
            Self::Difficulty => Definition {
                needs: Wanted { difficulty: true, ..Wanted::NONE },
                cells: Cells::Score(|outcome| outcome.difficulty),
                storage: Varied,
            },
            Self::NearestWhole => free(Cells::Analysed(|analysis| analysis.nearest_whole), Rising),
            Self::Distance => free(Cells::Analysed(|analysis| analysis.distance), Repeating),
            Self::CardsUsed => free(Cells::Analysed(|analysis| analysis.cards_used), Repeating),
            Self::Needs => free(Cells::Needs, Repeating),
            Self::TargetsMade => free(Cells::TargetsMade, Repeating),
            Self::FirstMissed => free(Cells::FirstMissed, Repeating),
            Self::HandsSolvable => free(Cells::Solved(BY_HAND), Varied),
            Self::DrawsSolvable => free(Cells::Solved(BY_DRAW), Varied),
            Self::DealsSolvable => free(Cells::Solved(BY_DEAL), Varied),
            Self::RateByHand => free(Cells::Rate(BY_HAND), Varied),
            Self::RateByDraw => free(Cells::Rate(BY_DRAW), Varied),
            Self::RateByDeal => free(Cells::Rate(BY_DEAL), Varied),
            Self::AllHands => free(Cells::OutOf(BY_HAND), Repeating),
            Self::AllDraws => free(Cells::OutOf(BY_DRAW), Repeating),
            Self::AllDeals => free(Cells::OutOf(BY_DEAL), Repeating),
            Self::NoviceDifficulty => Definition {
                needs: Wanted { expressions: true, difficulty: true, ..Wanted::NONE },
                cells: Cells::NoviceDifficulty,
                storage: Varied,
            },
            Self::Game => free(Cells::Game, Repeating),
            Self::Size => free(Cells::Size, Repeating),
        }
    }

    /// The column's name in a file.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn storage(self) -> Storage {
        self.definition().storage
    }

    /// The column's name, type and description in a census.
    pub fn field(self) -> Field {
        let (data_type, nullable) = match self.definition().cells {
            Cells::HandText | Cells::Game => (DataType::Utf8, false),
            Cells::HandList => (DataType::new_list(DataType::Int64, true), false),
            Cells::Solvable => (DataType::Boolean, false),
            Cells::Target
            | Cells::Size
            | Cells::OfHand(_)
            | Cells::Count(_)
            | Cells::TargetsMade
            | Cells::Solved(_)
            | Cells::OutOf(_) => (DataType::Int64, false),
            Cells::Analysed(_) | Cells::FirstMissed => (DataType::Int64, true),
            Cells::Needs => (DataType::new_list(DataType::Utf8, true), true),
            Cells::Rate(_) => (DataType::Float64, false),
            Cells::Score(_) | Cells::NoviceDifficulty => (DataType::Float64, true),
            Cells::Witness => (DataType::Utf8, true),
        };
        described(Field::new(self.name(), data_type, nullable), self.description())
    }

    /// About the most that one cell takes in Arrow, in a census of `game`.
    fn cell_bytes(self, game: &Game) -> usize {
        let (offset, cards) = (size_of::<i32>(), game.cards);
        let hand_text = hand_text(&game.deck.highest(cards)).len();
        match self.definition().cells {
            Cells::Solvable => 1,
            Cells::Game => offset + game.label().len(),
            Cells::HandText => offset + hand_text,
            Cells::HandList => offset + size_of::<i64>() * cards,
            // An operator stands in place of each space, and there may be a bracket either side.
            Cells::Witness => offset + hand_text + 2 * cards,
            // A hand seldom needs as many things as it has cards.
            Cells::Needs => offset + (offset + "fraction".len()) * cards,
            Cells::Target
            | Cells::Size
            | Cells::OfHand(_)
            | Cells::Count(_)
            | Cells::Score(_)
            | Cells::NoviceDifficulty
            | Cells::Analysed(_)
            | Cells::TargetsMade
            | Cells::FirstMissed
            | Cells::Rate(_)
            | Cells::Solved(_)
            | Cells::OutOf(_) => size_of::<i64>(),
        }
    }

    /// About the most that one row of these columns takes in Arrow.
    pub fn row_bytes(columns: Columns, game: &Game) -> usize {
        columns.iter().map(|column| column.cell_bytes(game)).sum()
    }

    /// What the engine must compute for these columns.
    pub fn needs(columns: Columns) -> Wanted {
        columns.iter().map(|column| column.definition().needs).fold(Wanted::NONE, Wanted::or)
    }

    /// The names of `columns`, in the order of the file.
    pub fn names(columns: Columns) -> Vec<&'static str> {
        columns.iter().map(Self::name).collect()
    }
}
