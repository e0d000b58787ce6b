//! `verify`: checks a stored census with code that shares nothing with the engine.
//!
//! Every row is read, and its witness judged. The checksum then proves the counts. What is left is
//! recomputed row by row, as far as there is time. docs/verify.md has the argument.

mod fault;
mod proof;
mod puzzles;
mod recount;
mod report;
mod rows;
mod sums;

use make24_census::{
    By, Census, Column, Columns, GivenHands, Recount, Resources, Spelling, duration_text,
};
use make24_check::{PRIME, Point, Weights, has_checksum};
use make24_store::{Location, Stored};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use self::fault::{RowFault, Stop};
use self::proof::{cards_of, target_of};
use self::recount::{Claim, Recounted, Sample};
use self::report::Evidence;
pub use self::report::{Checked, Finding, OfSize, Reports, Standing, Verified};
use self::rows::Read;
use super::checker::plain_game;
use super::{Failure, Job, fresh_seed};

/// A refusal recommends room for tables of about this size, which recount up to six cards.
const TABLE_BYTES: f64 = 50e6;
/// The engine supplies counts unasked if that takes one thread no longer than this.
const CERTIFICATE_SECONDS: f64 = 20.0;

const UNSOLVABLE: usize = 0;
const SOLVABLE: usize = 1;
const SCORES: Columns =
    enumset::enum_set!(Column::Complexity | Column::Difficulty | Column::NoviceDifficulty);
/// These columns follow from the hand, or are settled as its row is read.
const READ: Columns = enumset::enum_set!(
    Column::HandId
        | Column::Hand
        | Column::Target
        | Column::Cards
        | Column::Orderings
        | Column::Deals
        | Column::Witness
        | Column::Game
        | Column::Size
);
/// Only these columns say more of an unsolvable row than that it is so, and they say no more of a
/// solvable one.
const OF_MISSES: Columns = enumset::enum_set!(Column::NearestWhole | Column::Distance);

#[derive(Clone, Copy, Debug, Default)]
pub struct Thoroughness {
    /// Recompute this many solvable rows, and as many unsolvable. Otherwise, some seconds' worth.
    pub sample: Option<u64>,
    /// The seed of the checksum's point and of the sample. Without one, a fresh seed is drawn.
    pub seed: Option<u64>,
    /// Recompute all that is left, however long that takes.
    pub full: bool,
}

struct Check<'a> {
    stored: &'a Stored,
    /// The game in the checker's terms.
    game: make24_check::Game,
    weights: Weights,
    novice_weights: Weights,
    /// The census was scored with other weights, so its scores and its choice of witnesses cannot
    /// be checked.
    has_other_weights: bool,
    plan: Recount<'a>,
    asked: Thoroughness,
    seed: u64,
    point: Point,
    /// The memory that is left for tables.
    free_bytes: usize,
    job: Job<'a>,
}

impl Check<'_> {
    /// The resources of the engine, which runs while the stored rows are read.
    fn engine_resources(&self) -> Resources {
        self.job.resources.with_memory(self.free_bytes)
    }

    /// Whether the checksum has proved `solvable` in every row, and `expressions` if it is there.
    fn prove(&self, read: &Read) -> Result<bool, Stop> {
        let has_counts = self.stored.columns.contains(Column::Expressions);
        if !has_checksum(&self.game)
            || (!has_counts && read.witnesses == read.by_solvable.iter().sum::<u64>())
        {
            return Ok(false);
        }
        if has_counts {
            return self.prove_counts(read.claimed);
        }
        let most_seconds = if self.asked.full { f64::INFINITY } else { CERTIFICATE_SECONDS };
        let Some(certificate) = self.plan.certificate(self.engine_resources(), most_seconds) else {
            return Ok(false);
        };
        self.announce("counting every row", certificate.times.total());
        self.prove_solvable(&certificate)
    }

    /// `--full` always says how long its work will take.
    fn announce(&self, work: &str, seconds: f64) {
        if !self.asked.full {
            return self.job.progress.announce(seconds);
        }
        self.job.progress.expect(seconds);
        self.job.progress.note(&format!("{work} will take roughly {}", duration_text(seconds)));
    }

    /// The columns that are still to be recomputed, in unsolvable rows and in solvable ones.
    fn unsettled(&self, is_proved: bool) -> [Columns; 2] {
        let all = self.stored.columns;
        let mut unsettled = [all & (OF_MISSES | Column::Solvable), all - READ - OF_MISSES];
        if all.is_superset(Column::Witness | Column::Complexity) {
            unsettled[SOLVABLE] |= Column::Witness;
        }
        if all.contains(Column::Witness) {
            unsettled[SOLVABLE] -= Column::Solvable;
        }
        if self.has_other_weights {
            unsettled[SOLVABLE] -= SCORES | Column::Witness;
        }
        let proved =
            if is_proved { Column::Solvable | Column::Expressions } else { Columns::empty() };
        unsettled.map(|columns| columns - proved)
    }

    /// Compares these columns of every row with the engine's.
    fn compare(&self, census: &Census, columns: Columns) -> Result<(), Stop> {
        self.announce(
            &format!("recomputing every row by `{}`", census.method.name()),
            census.times.total(),
        );
        self.stored.each_row_beside(census, self.job.progress, |stored, fresh| {
            let compare =
                |column| RowFault::unless_equal(column, &stored.cell(column), &fresh.cell(column));
            columns
                .iter()
                .try_for_each(compare)
                .map_err(|fault| fault.at(&cards_of(stored), target_of(stored)))
        })
    }

    /// What the checker recomputed, or else the engine's method that recomputed it all.
    fn recompute(
        &self,
        unsettled: [Columns; 2],
        read: &Read,
    ) -> Result<(Recounted, Option<&'static str>), Stop> {
        let open = [UNSOLVABLE, SOLVABLE]
            .map(|kind| if unsettled[kind].is_empty() { 0 } else { read.by_solvable[kind] });
        if self.asked.full && !self.plan.has_time_in_full(unsettled, open) {
            let columns = unsettled[UNSOLVABLE] | unsettled[SOLVABLE];
            let census =
                self.plan.second_opinion(self.stored.columns, columns, self.engine_resources())?;
            self.compare(&census, columns)?;
            return Ok((Recounted::none(), Some(census.method.name())));
        }
        let (rows, most_trees) = match self.asked {
            Thoroughness { full: true, .. } => (open, f64::INFINITY),
            Thoroughness { sample: Some(size), .. } => {
                (open.map(|rows| rows.min(size)), self.plan.most_trees())
            }
            Thoroughness { sample: None, .. } => {
                (self.plan.default_rows(unsettled, open), self.plan.most_trees())
            }
        };
        let seconds = self.plan.seconds(unsettled, rows) / self.job.resources.workers() as f64;
        if rows != [0; 2] {
            self.announce("recomputing every row", seconds);
            self.job.progress.phase("recomputing rows", seconds);
        }
        Ok((self.recount(&Sample { columns: unsettled, rows, most_trees }, read)?, None))
    }

    /// This check comes last, since it cannot name a row.
    fn check_digest(&self, found: &str) -> Result<(), Stop> {
        match self.stored.digest.clone().filter(|stated| stated != found) {
            Some(stated) => Err(Stop::Digest { found: found.into(), stated }),
            None => Ok(()),
        }
    }

    fn run(&self) -> Result<Checked, Stop> {
        if By::of(self.stored.columns) != By::Puzzle {
            return self.check_sums();
        }
        let read = self.read_rows()?;
        let is_proved = self.prove(&read)?;
        let unsettled = self.unsettled(is_proved);
        let (recounted, method) = self.recompute(unsettled, &read)?;
        self.check_digest(&read.digest)?;
        let other_columns = self.stored.other_columns()?;
        Ok(self.report(&Evidence { read, is_proved, unsettled, recounted, method, other_columns }))
    }
}

fn check(stored: &Stored, asked: Thoroughness, job: Job<'_>) -> Result<Checked, Stop> {
    let waiting = rows::waiting_bytes(&stored.game)
        .max(job.resources.workers() * Claim::bytes(stored.game.cards));
    // The checker has its own copy of the game, and a weight for each value and target.
    let held = stored.reading_bytes()? + waiting + 5 * stored.game.bytes();
    let budget = GivenHands::new(&stored.game, job.resources, held);
    budget.check("this check", || TABLE_BYTES)?;

    let seed = asked.seed.unwrap_or_else(fresh_seed);
    let (game, mut random) = (plain_game(&stored.game), ChaCha8Rng::seed_from_u64(seed));
    let mut check = Check {
        has_other_weights: stored.has_other_weights(),
        stored,
        point: Point::new(&game, || random.random_range(1..PRIME)),
        game,
        weights: Weights::read(&make24_core::weights_text(stored.game.rules.ops)),
        novice_weights: Weights::read(&make24_core::novice_weights_text()),
        plan: Recount::new(&stored.game),
        asked,
        seed,
        free_bytes: budget.free_bytes(),
        job,
    };
    job.resources.install(|| match check.run() {
        Err(fault)
            if !matches!(fault, Stop::Failed(_))
                && !stored.states_its_weights()
                && check.is_scored_otherwise() =>
        {
            check.has_other_weights = true;
            check.run()
        }
        checked => checked,
    })
}

/// Checks a finished census, or each of a table of several hand sizes. `game` is for a file that does not
/// name its own.
pub fn verify(
    location: &Location,
    game: &Spelling,
    asked: Thoroughness,
    job: Job<'_>,
) -> Result<Reports, Failure> {
    let report = |stored: Option<&Stored>, checked: Result<Checked, Stop>| {
        let game_is_assumed = stored.is_some_and(|stored| stored.game_is_assumed);
        let finding = match checked {
            Ok(checked) => Finding::Passed(checked),
            Err(Stop::Failed(failure)) => return Err(failure),
            Err(fault) => Finding::Failed { fault: fault.to_string(), game_is_assumed },
        };
        Ok(Verified { ok: matches!(finding, Finding::Passed(_)), finding })
    };
    let of_size = |stored: &Stored| {
        Ok(OfSize {
            size: stored.game.cards,
            report: report(Some(stored), check(stored, asked, job))?,
        })
    };
    match Stored::open_each(location, game) {
        Ok(all) if all.len() == 1 => of_size(&all[0]).map(|only| Reports::One(only.report.into())),
        Ok(all) => all.iter().map(of_size).collect::<Result<_, Failure>>().map(Reports::of_sizes),
        Err(error) => report(None, Err(error.into())).map(|report| Reports::One(report.into())),
    }
}
