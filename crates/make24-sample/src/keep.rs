//! `--keep`: which puzzles a sample may have, or which rows of a census are written.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, BooleanArray, RecordBatch};
use arrow_schema::DataType;
use enumset::enum_set;
use make24_core::{Op, Ops};

use crate::millionths::Millionths;
use make24_census::FRACTION;
use make24_census::SolvedPuzzle;
use make24_census::named;
use make24_census::{Column, Columns, Game, OptionError};

const LEVEL: &str = "level";
/// These columns say the same of every unsolvable puzzle.
const OF_SOLUTIONS: Columns = enum_set!(
    Column::Expressions
        | Column::Solutions
        | Column::Complexity
        | Column::Difficulty
        | Column::NoviceDifficulty
        | Column::CardsUsed
        | Column::Needs
);

/// A number must lie in one of `ranges`, or with `!=` in none.
#[derive(Clone, Debug)]
struct Ranges {
    /// The whole test, as it was written.
    text: String,
    ranges: Vec<RangeInclusive<Millionths>>,
    is_negated: bool,
}

impl Ranges {
    fn keep(&self, number: Millionths) -> bool {
        self.ranges.iter().any(|range| range.contains(&number)) != self.is_negated
    }
}

#[derive(Clone, Debug)]
enum Test {
    Number(Column, Ranges),
    /// The puzzle must need this, or must do without it.
    Needs {
        name: &'static str,
        is_needed: bool,
    },
}

impl Test {
    fn column(&self) -> Column {
        match self {
            Self::Number(column, _) => *column,
            Self::Needs { .. } => Column::Needs,
        }
    }

    /// A null passes no test.
    fn passes(&self, solved: &SolvedPuzzle<'_>) -> bool {
        match self {
            Self::Number(column, ranges) => {
                solved.number(*column).is_some_and(|number| ranges.keep(number))
            }
            Self::Needs { name, is_needed } => {
                let needs = solved.analysis.needs.as_ref();
                needs.is_some_and(|needs| needs.contains(name) == *is_needed)
            }
        }
    }

    /// The same, for a cell of this test's column.
    fn passes_cell(&self, cells: &dyn Array, row: usize) -> bool {
        cells.is_valid(row)
            && match self {
                Self::Number(_, ranges) => ranges.keep(match cells.data_type() {
                    DataType::Boolean => i64::from(cells.as_boolean().value(row)).into(),
                    DataType::Float64 => cells.as_primitive::<Float64Type>().value(row).into(),
                    _ => cells.as_primitive::<Int64Type>().value(row).into(),
                }),
                Self::Needs { name, is_needed } => {
                    let needs = cells.as_list::<i32>().value(row);
                    needs.as_string::<i32>().iter().any(|need| need == Some(name)) == *is_needed
                }
            }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(_, ranges) => f.write_str(&ranges.text),
            Self::Needs { name, is_needed: true } => write!(f, "needs={name}"),
            Self::Needs { name, is_needed: false } => write!(f, "needs!={name}"),
        }
    }
}

/// Bounds on a column's numbers in the solvable or the unsolvable puzzles of a game. `None` where
/// the column is null in them all.
fn bounds(column: Column, game: &Game, solvable: bool) -> Option<RangeInclusive<i64>> {
    let (cards, most) = (game.cards as i64, i64::MAX);
    Some(match (column, solvable) {
        (Column::Expressions | Column::Solutions, false) | (Column::Distance, true) => 0..=0,
        (_, false) if OF_SOLUTIONS.contains(column) => return None,
        (Column::Solvable, _) => solvable.into()..=solvable.into(),
        (Column::Size, _) => cards..=cards,
        (Column::CardsUsed, _) => (if game.rules.use_all { cards } else { 1 })..=cards,
        (Column::Expressions | Column::Solutions | Column::Distance, _)
        | (Column::Orderings | Column::Deals, _) => 1..=most,
        (Column::HandId | Column::Complexity, _) => 0..=most,
        _ => i64::MIN..=most,
    })
}

/// The tests that a puzzle must all pass.
#[derive(Clone, Debug, Default)]
pub struct Keep {
    tests: Vec<Test>,
    /// A level is known only once all the puzzles of a size are drawn.
    levels: Vec<Ranges>,
}

/// `3`, `2.5..4`, `2.5..` or `..4`
fn parse_range(text: &str) -> Option<RangeInclusive<Millionths>> {
    let Some((low, high)) = text.split_once("..") else {
        return Millionths::parse(text).map(|number| number..=number);
    };
    let end = |text: &str, open| match text.trim().trim_start_matches('=') {
        "" => Some(Millionths(open)),
        text => Millionths::parse(text),
    };
    Some(end(low, i128::MIN)?..=end(high, i128::MAX)?).filter(|range| !range.is_empty())
}

impl FromStr for Keep {
    type Err = OptionError;

    /// `level=1,3..4,needs!=fraction`. Each item with a name and `=` starts another test.
    fn from_str(text: &str) -> Result<Self, OptionError> {
        let mut tests: Vec<(&str, Vec<&str>)> = Vec::new();
        for item in text.split(',') {
            let named = item.split_once('=').filter(|(name, _)| !name.ends_with(".."));
            match (named, tests.last_mut()) {
                (Some((name, first)), _) => tests.push((name, vec![first])),
                (None, Some((_, items))) => items.push(item),
                (None, None) => return Err(OptionError::NotATest(item.into())),
            }
        }
        let mut keep = Self::default();
        tests.into_iter().try_for_each(|(name, items)| keep.add(name, &items))?;
        Ok(keep)
    }
}

impl Keep {
    fn add(&mut self, written: &str, items: &[&str]) -> Result<(), OptionError> {
        let text = format!("{written}={}", items.join(","));
        let malformed = || OptionError::NotATest(text.clone());
        if written.contains(['<', '>']) {
            return Err(malformed());
        }
        let is_tested = |&column: &Column| {
            column.is_number() || (Column::Needs | Column::Solvable).contains(column)
        };
        let columns = Columns::all().iter().filter(is_tested);
        let choices = columns.map(Some).chain([None]);
        let column = named("--keep", written.trim_end_matches('!'), choices, |column| {
            column.map_or(LEVEL, Column::name)
        })?;
        let is_negated = written.ends_with('!');
        let ranges = || {
            let ranges = items.iter().map(|item| parse_range(item)).collect::<Option<_>>();
            ranges
                .map(|ranges| Ranges { text: text.clone(), ranges, is_negated })
                .ok_or_else(malformed)
        };
        match column {
            None => self.levels.push(ranges()?),
            Some(Column::Needs) => {
                for item in items {
                    let known = Ops::ALL.iter().map(Op::name).chain([FRACTION]);
                    let name = named("--keep needs", item, known, |name| name)?;
                    self.tests.push(Test::Needs { name, is_needed: !is_negated });
                }
            }
            Some(Column::Solvable) => {
                let flag = |item: &&str| {
                    let flag = named("--keep solvable", item, [false, true], |flag| {
                        if flag { "true" } else { "false" }
                    })?;
                    Ok(Millionths::from(i64::from(flag))..=Millionths::from(i64::from(flag)))
                };
                let ranges = items.iter().map(flag).collect::<Result<_, OptionError>>()?;
                self.tests
                    .push(Test::Number(Column::Solvable, Ranges { text, ranges, is_negated }));
            }
            Some(column) => self.tests.push(Test::Number(column, ranges()?)),
        }
        Ok(())
    }

    /// The tests for one kind of puzzle in a sample that has both, less those that say nothing of
    /// it.
    pub(crate) fn for_kind(&self, solvable: bool) -> Self {
        let of_others = if solvable { Column::Distance.into() } else { OF_SOLUTIONS };
        let tests = self.tests.iter().filter(|test| !of_others.contains(test.column()));
        Self { tests: tests.cloned().collect(), levels: self.levels.clone() }
    }

    pub fn columns(&self) -> Columns {
        self.tests.iter().map(Test::column).collect()
    }

    /// What every puzzle must need.
    pub(crate) fn needed(&self) -> impl Iterator<Item = &'static str> {
        self.tests.iter().filter_map(|test| match test {
            Test::Needs { name, is_needed } => is_needed.then_some(*name),
            Test::Number(..) => None,
        })
    }

    /// Whether any test is of `level`, which only a sample has.
    pub fn tests_levels(&self) -> bool {
        !self.levels.is_empty()
    }

    pub(crate) fn keeps_level(&self, level: u32) -> bool {
        self.levels.iter().all(|ranges| ranges.keep(i64::from(level).into()))
    }

    /// Each test of a puzzle, as it is written.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.tests.iter().map(Test::to_string)
    }

    /// Whether each row of a census passes. The batch has all the [`columns`](Self::columns).
    pub fn passing(&self, batch: &RecordBatch) -> BooleanArray {
        let tests =
            Vec::from_iter(self.tests.iter().map(|test| (test, &batch[test.column().name()])));
        let passes = |row| tests.iter().all(|(test, cells)| test.passes_cell(cells, row));
        Vec::from_iter((0..batch.num_rows()).map(passes)).into()
    }

    /// The position of the first test that the puzzle fails.
    pub(crate) fn first_failed(&self, solved: &SolvedPuzzle<'_>) -> Option<usize> {
        self.tests.iter().position(|test| !test.passes(solved))
    }

    /// The tests of one column that no solvable, or no unsolvable, puzzle of `game` could pass.
    pub(crate) fn contradiction(&self, game: &Game, solvable: bool) -> Option<String> {
        let column =
            self.columns().iter().find(|&column| !self.may_pass(column, game, solvable))?;
        let tests = self.tests.iter().filter(|test| test.column() == column);
        Some(Vec::from_iter(tests.map(Test::to_string)).join(","))
    }

    fn may_pass(&self, column: Column, game: &Game, solvable: bool) -> bool {
        let Some(bounds) = bounds(column, game, solvable) else { return false };
        if column == Column::Needs {
            let is_barred = |needed| {
                let bars = |test: &Test| matches!(test, Test::Needs { name, is_needed: false } if *name == needed);
                self.tests.iter().any(bars)
            };
            return !self.needed().any(is_barred);
        }
        let tests = Vec::from_iter(self.tests.iter().filter_map(|test| match test {
            Test::Number(of, ranges) if *of == column => Some(ranges),
            _ => None,
        }));
        let passes = |number: Millionths| tests.iter().all(|ranges| ranges.keep(number));
        if column == Column::Target || (column == Column::NearestWhole && solvable) {
            return game.targets.iter().any(|&target| passes(target.into()));
        }
        // The least number that passes is the column's own least, or lies at the end of a range.
        let bounds = Millionths::from(*bounds.start())..=Millionths::from(*bounds.end());
        let unit = if column.field().data_type().is_floating() { 1 } else { Millionths::ONE.0 };
        let ranges = tests.iter().flat_map(|test| &test.ranges).chain([&bounds]);
        let ends = ranges.flat_map(|range| [range.start(), range.end()]);
        ends.filter(|end| bounds.contains(end))
            .flat_map(|end| [0, 1].map(|above| Millionths((end.0.div_euclid(unit) + above) * unit)))
            .any(|number| bounds.contains(&number) && passes(number))
    }
}
