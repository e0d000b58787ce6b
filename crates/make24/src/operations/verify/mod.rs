//! `verify`: checks a stored census with code that shares nothing with the engine.

mod recount;
mod rows;

use std::path::Path;

use make24_census::{By, Column, GameOptions, GivenHands, Recount};
use make24_check::Reason;
use make24_core::hand_text;
use make24_store::{Damage, Stored};
use serde::Serialize;

use self::recount::Sample;
use super::{Failure, Job, Result};
use crate::words::counted;

/// The seed of the sample, unless the user gives one.
pub const DEFAULT_SEED: u64 = 24;
/// A refusal recommends room for enumerators of about this size, which recount up to six cards.
const ENUMERATOR_BYTES: f64 = 50e6;

/// What is wrong with one row.
#[derive(Debug, thiserror::Error)]
enum RowFault {
    #[error("it is missing; where hand_id {id} should be, there is {found}")]
    Missing { id: i64, found: String },
    #[error("it is missing, and so is any row after it")]
    MissingToTheEnd,
    #[error("`solvable` is null")]
    Undecided,
    #[error("`{0}` does not fit its hand or `solvable`")]
    Disagrees(&'static str),
    #[error("the witness {witness:?} fails: {}", reason.name())]
    Witness { witness: String, reason: Reason },
    #[error("`{column}` is {stated}, and the enumerator finds {found}")]
    Miscounted { column: &'static str, stated: String, found: String },
}

/// Why a check ended early: the census is wrong, or could not be checked.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error("the row of {} for {target}: {fault}", hand_text(cards))]
    Row { cards: Vec<u64>, target: i64, fault: RowFault },
    #[error("there are more than the game's {0} rows")]
    SurplusRows(u64),
    #[error(transparent)]
    Damage(Damage),
    #[error(transparent)]
    Failed(Failure),
}

impl<E: Into<Failure>> From<E> for Stop {
    fn from(error: E) -> Self {
        match error.into() {
            Failure::Damage(damage) => Self::Damage(damage),
            failure => Self::Failed(failure),
        }
    }
}

/// So many rows out of so many.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Coverage {
    pub checked: usize,
    pub of: usize,
}

impl Serialize for Coverage {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        self.checked.serialize(out)
    }
}

/// What was checked, in a census that passed.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct Checked {
    pub rows: u64,
    pub witnesses: u64,
    pub unsolvable_confirmed: Coverage,
    pub solvable_recounted: Coverage,
    pub solutions_recounted: usize,
    pub seed: u64,
    #[serde(skip)]
    pub has_solutions: bool,
}

/// A census that fails is an answer of "no", not an error.
#[derive(Serialize)]
#[serde(untagged)]
#[allow(missing_docs)]
pub enum Finding {
    Passed(Checked),
    Failed {
        fault: String,
        /// The file does not name its game, and no option did.
        #[serde(skip)]
        game_is_assumed: bool,
    },
}

/// The result of `verify`.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct Verified {
    pub ok: bool,
    #[serde(flatten)]
    pub finding: Finding,
}

fn check(
    stored: &Stored,
    sample: Option<usize>,
    seed: u64,
    job: Job<'_>,
) -> std::result::Result<Checked, Stop> {
    let (game, by) = (&stored.game, By::of(stored.columns));
    if by != By::Puzzle {
        return Err(Failure::SummedRows(by.name()).into());
    }
    let hands = game.dealer().count();
    let plan = Recount::plan(game, stored.columns);
    let size = sample
        .unwrap_or(plan.default_rows)
        .min((hands as usize).saturating_mul(game.targets.len()));
    let held = stored.reading_bytes()? + rows::waiting_bytes(game) + Sample::bytes(size, game);
    let budget = GivenHands::new(game, job.resources, held);
    budget.check("this check", || ENUMERATOR_BYTES)?;

    job.resources.install(|| {
        let mut sample = Sample::new(size, seed);
        let read = rows::check_all(stored, hands, &mut sample, job)?;
        let workers = job.resources.workers();
        let seconds = sample.len() as f64 * plan.seconds_per_row / workers as f64;
        job.progress.announce(seconds);
        job.progress.phase("recounting a sample", seconds);
        let recounted = sample.recount(&game.rules, budget.free_bytes() / workers, job)?;
        if recounted.skipped > 0 {
            let rows = counted(recounted.skipped, "row");
            job.progress
                .note(&format!("{rows} of the sample could not be recounted within the memory"));
        }
        Ok(Checked {
            rows: read.rows,
            witnesses: read.witnesses,
            unsolvable_confirmed: recounted.unsolvable,
            solvable_recounted: recounted.solvable,
            solutions_recounted: recounted.solutions,
            seed,
            has_solutions: stored.columns.contains(Column::Solutions),
        })
    })
}

/// Checks every row and witness, and recounts `sample` solvable rows and as many unsolvable ones.
pub fn verify(
    path: &Path,
    options: &GameOptions,
    sample: Option<usize>,
    seed: u64,
    job: Job<'_>,
) -> Result<Verified> {
    let stored = Stored::open(path, options);
    let game_is_assumed = stored.as_ref().is_ok_and(|stored| stored.game_is_assumed);
    match stored.map_err(Stop::from).and_then(|stored| check(&stored, sample, seed, job)) {
        Ok(checked) => Ok(Verified { ok: true, finding: Finding::Passed(checked) }),
        Err(Stop::Failed(failure)) => Err(failure),
        Err(fault) => Ok(Verified {
            ok: false,
            finding: Finding::Failed { fault: fault.to_string(), game_is_assumed },
        }),
    }
}
