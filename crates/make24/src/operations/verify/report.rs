//! How far each column of a census was checked.

use indexmap::IndexMap;
use make24_census::{Column, Columns};
use make24_check::chance_of_a_miss;
use serde::Serialize;

use super::recount::Recounted;
use super::rows::Read;
use super::{Check, READ, SCORES, SOLVABLE, UNSOLVABLE};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Standing {
    /// Directly, in every row.
    Checked,
    /// The checksum proved the column in every row.
    Proved {
        chance_of_a_miss: f64,
    },
    /// The column was recomputed in so many of the rows that needed it.
    Recomputed {
        rows: u64,
        of: u64,
        /// The engine's method that did it, where the checker did not.
        #[serde(skip_serializing_if = "Option::is_none")]
        method: Option<&'static str>,
    },
    /// A column of sums was added up again in every row, from puzzles that the engine decided again.
    AddedUp {
        /// The engine's method that decided them.
        method: &'static str,
        /// The checksum proved this many of the rows.
        rows_proved: u64,
        /// The checker recomputed this many of the puzzles.
        puzzles_sampled: u64,
    },
    NotChecked {
        why: &'static str,
    },
}

impl Standing {
    /// The standing of a column that was added to a census after it was written.
    pub const OF_OTHER_COLUMNS: Self = Self::NotChecked { why: "it is no part of the census" };
    /// The standing of a score that this release would not have given.
    pub const OF_OTHER_WEIGHTS: Self =
        Self::NotChecked { why: "the census was scored with other weights" };

    pub(super) fn proved(game: &make24_check::Game) -> Self {
        Self::Proved { chance_of_a_miss: chance_of_a_miss(game) }
    }

    /// Whether the check covers every row.
    pub fn is_complete(&self) -> bool {
        match self {
            Self::Checked | Self::Proved { .. } => true,
            Self::Recomputed { rows, of, .. } => rows == of,
            Self::AddedUp { .. } | Self::NotChecked { .. } => false,
        }
    }
}

/// What was checked, in a census that passed.
#[derive(Serialize)]
pub struct Checked {
    pub rows: u64,
    pub witnesses: u64,
    pub unsolvable_confirmed: u64,
    pub solvable_recounted: u64,
    pub solutions_recounted: u64,
    pub seed: u64,
    /// The witnesses that were shown to be easiest solutions, where they should be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub easiest_confirmed: Option<u64>,
    pub columns: IndexMap<String, Standing>,
    /// Every column of every row was checked.
    pub complete: bool,
    pub digest: String,
    /// The census has its digest, which is then the same.
    pub digest_is_stated: bool,
}

/// A census that fails is an answer of "no", not an error.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Finding {
    Passed(Checked),
    Failed {
        fault: String,
        /// The file does not name its game, and no option did.
        #[serde(skip)]
        game_is_assumed: bool,
    },
}

#[derive(Serialize)]
pub struct Verified {
    pub ok: bool,
    #[serde(flatten)]
    pub finding: Finding,
}

/// The report on one of several hand sizes.
#[derive(Serialize)]
pub struct OfSize {
    pub size: usize,
    #[serde(flatten)]
    pub report: Verified,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Reports {
    One(Box<Verified>),
    Several { ok: bool, complete: bool, sizes: Vec<OfSize> },
}

impl Reports {
    pub(super) fn of_sizes(sizes: Vec<OfSize>) -> Self {
        let is_complete = |size: &OfSize| matches!(&size.report.finding, Finding::Passed(checked) if checked.complete);
        let ok = sizes.iter().all(|size| size.report.ok);
        Self::Several { ok, complete: sizes.iter().all(is_complete), sizes }
    }

    pub fn are_ok(&self) -> bool {
        match self {
            Self::One(report) => report.ok,
            Self::Several { ok, .. } => *ok,
        }
    }
}

/// What a check that passed has done.
pub(super) struct Evidence {
    pub read: Read,
    /// The checksum has proved `solvable`, and any counts.
    pub is_proved: bool,
    /// The columns that were left to recompute, in unsolvable rows and in solvable ones.
    pub unsettled: [Columns; 2],
    /// What the checker did of that.
    pub recounted: Recounted,
    /// The engine's method, if it recomputed every row in the checker's place.
    pub method: Option<&'static str>,
    /// The file's columns that are no part of the census.
    pub other_columns: Vec<String>,
}

impl Evidence {
    /// The rows of one kind in which a column was left to recompute.
    fn open(&self, column: Column, kind: usize) -> u64 {
        if self.unsettled[kind].contains(column) { self.read.by_solvable[kind] } else { 0 }
    }

    /// The rows of one kind in which a column was recomputed.
    fn done(&self, column: Column, kind: usize) -> u64 {
        if self.method.is_some() {
            self.open(column, kind)
        } else {
            self.recounted.rows(column)[kind]
        }
    }

    /// The rows of one kind that were shown to be so, other than by a witness.
    fn confirmed(&self, kind: usize) -> u64 {
        if self.is_proved {
            return self.read.by_solvable[kind];
        }
        self.done(Column::Solvable, kind).max(self.done(Column::Expressions, kind))
    }
}

impl Check<'_> {
    fn standing(&self, column: Column, evidence: &Evidence) -> Standing {
        let rows = evidence.done(column, UNSOLVABLE) + evidence.done(column, SOLVABLE);
        let of = evidence.open(column, UNSOLVABLE) + evidence.open(column, SOLVABLE);
        let not_checked = |why| Standing::NotChecked { why };
        match column {
            _ if READ.contains(column) => Standing::Checked,
            Column::Solvable | Column::Expressions if evidence.is_proved => {
                Standing::proved(&self.game)
            }
            _ if SCORES.contains(column) && self.has_other_weights => Standing::OF_OTHER_WEIGHTS,
            _ if of == 0 => Standing::Checked,
            _ if rows > 0 => Standing::Recomputed { rows, of, method: evidence.method },
            _ if self.asked.sample == Some(0) => not_checked("the sample is empty"),
            _ => not_checked("one row needs more time or memory than it was given"),
        }
    }

    /// The report of a census with no witnesses, in which no row was recounted.
    pub(super) fn checked(
        &self,
        rows: u64,
        digest: String,
        standing: impl Fn(Column) -> Standing,
        other_columns: &[String],
    ) -> Checked {
        let own = self.stored.columns.iter().map(|column| (column.name().into(), standing(column)));
        let others = other_columns.iter().map(|name| (name.clone(), Standing::OF_OTHER_COLUMNS));
        let columns: IndexMap<_, _> = own.chain(others).collect();
        Checked {
            rows,
            witnesses: 0,
            unsolvable_confirmed: 0,
            solvable_recounted: 0,
            solutions_recounted: 0,
            seed: self.seed,
            easiest_confirmed: None,
            complete: columns.values().all(Standing::is_complete),
            columns,
            digest,
            digest_is_stated: self.stored.digest.is_some(),
        }
    }

    pub(super) fn report(&self, evidence: &Evidence) -> Checked {
        let (read, standing) = (&evidence.read, |column| self.standing(column, evidence));
        let rows = read.by_solvable.iter().sum();
        let checked = self.checked(rows, read.digest.clone(), standing, &evidence.other_columns);
        let are_easiest = evidence.unsettled[SOLVABLE].contains(Column::Witness);
        let easiest_confirmed = are_easiest.then(|| evidence.done(Column::Witness, SOLVABLE));
        let has_solutions = self.stored.columns.contains(Column::Solutions);
        let with_none = if has_solutions { evidence.confirmed(UNSOLVABLE) } else { 0 };
        Checked {
            witnesses: read.witnesses,
            unsolvable_confirmed: evidence.confirmed(UNSOLVABLE),
            solvable_recounted: evidence.confirmed(SOLVABLE),
            solutions_recounted: with_none + evidence.done(Column::Solutions, SOLVABLE),
            complete: checked.complete
                && easiest_confirmed.is_none_or(|easiest| easiest == read.witnesses),
            easiest_confirmed,
            ..checked
        }
    }
}
