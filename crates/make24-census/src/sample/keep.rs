//! `--keep`: which puzzles a sample may have.

use std::ops::RangeInclusive;
use std::str::FromStr;

use enumset::enum_set;
use make24_core::{Op, Ops};

use crate::columns::Solved;
use crate::game::named;
use crate::millionths::Millionths;
use crate::questions::FRACTION;
use crate::{By, Column, Columns, OptionError};

const LEVEL: &str = "level";
/// These say the same of every unsolvable puzzle.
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
}

/// The tests that a puzzle must all pass.
#[derive(Clone, Debug, Default)]
pub(super) struct Keep {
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
        let malformed = || OptionError::NotATest(format!("{written}={}", items.join(",")));
        if written.contains(['<', '>']) {
            return Err(malformed());
        }
        let columns = By::Puzzle
            .columns()
            .iter()
            .filter(|&column| column.is_number() || column == Column::Needs);
        let choices = columns.map(Some).chain([None]);
        let column = named("--keep", written.trim_end_matches('!'), choices, |column| {
            column.map_or(LEVEL, Column::name)
        })?;
        let is_negated = written.ends_with('!');
        let ranges = || {
            let ranges = items.iter().map(|item| parse_range(item)).collect::<Option<_>>();
            ranges.map(|ranges| Ranges { ranges, is_negated }).ok_or_else(malformed)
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
            Some(column) => self.tests.push(Test::Number(column, ranges()?)),
        }
        Ok(())
    }

    /// For one kind of puzzle in a sample that has both, less the tests that say nothing of it.
    pub fn for_kind(&self, solvable: bool) -> Self {
        let of_others = if solvable { Column::Distance.into() } else { OF_SOLUTIONS };
        let tests = self.tests.iter().filter(|test| !of_others.contains(test.column()));
        Self { tests: tests.cloned().collect(), levels: self.levels.clone() }
    }

    /// The columns that it tests.
    pub fn columns(&self) -> Columns {
        self.tests.iter().map(Test::column).collect()
    }

    /// What every puzzle must need.
    pub fn needed(&self) -> impl Iterator<Item = &'static str> {
        self.tests.iter().filter_map(|test| match test {
            Test::Needs { name, is_needed } => is_needed.then_some(*name),
            Test::Number(..) => None,
        })
    }

    pub fn tests_levels(&self) -> bool {
        !self.levels.is_empty()
    }

    pub fn keeps_level(&self, level: u32) -> bool {
        self.levels.iter().all(|ranges| ranges.keep(i64::from(level).into()))
    }

    /// A null passes no test.
    pub fn keeps(&self, solved: &Solved<'_>) -> bool {
        self.tests.iter().all(|test| match test {
            Test::Number(column, ranges) => {
                solved.number(*column).is_some_and(|number| ranges.keep(number))
            }
            Test::Needs { name, is_needed } => solved
                .answers
                .needs
                .as_ref()
                .is_some_and(|needs| needs.contains(name) == *is_needed),
        })
    }
}
