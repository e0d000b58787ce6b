//! `sample`: a set of puzzles, as a table or a worksheet.

mod exclusions;
mod folder;
mod worksheet;

use std::collections::BTreeMap;
use std::path::Path;

use arrow_array::RecordBatch;
use indexmap::IndexMap;
use make24_census::{Shortage, Spelling};
use make24_sample::{
    Arrangement, End, Forecast, Sample, SampleError, SampleOptions, SampleRequest, Shortfall,
};
use make24_store::{Derivation, Derived};
use make24_tables::{TableWriter, Worksheet};
use serde::Serialize;

pub use self::exclusions::Exclusions;
use self::folder::Folder;
use self::worksheet::Handout;
use super::{Failure, Job, Result, fresh_seed};
use crate::words::{counted, grouped};

/// What gives the same rows again, with the same files to exclude.
#[derive(Serialize)]
pub struct SampleSettings {
    pub game: Spelling,
    pub rows: usize,
    pub seed: u64,
    pub options: BTreeMap<&'static str, String>,
    pub excluded_hands: usize,
}

#[derive(Serialize)]
pub struct Sampled {
    #[serde(flatten)]
    pub settings: SampleSettings,
    pub solvable: usize,
    pub unsolvable: usize,
    /// The puzzles of each hand size, level and side.
    pub cards: BTreeMap<usize, usize>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub levels: BTreeMap<u32, usize>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub split: IndexMap<String, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// What `--dry-run` reports.
#[derive(Serialize)]
pub struct SampleForecast {
    #[serde(flatten)]
    pub settings: SampleSettings,
    pub threads: usize,
    pub seconds: f64,
    /// The trial of some size found no puzzle, so the sample may take far longer.
    pub is_lower_bound: bool,
}

pub struct Sampler {
    request: SampleRequest,
    /// The hands to leave out.
    pub exclusions: Exclusions,
}

fn shortfall_note(Shortfall { starved, found, end }: &Shortfall) -> String {
    let puzzles =
        counted(*found, if starved.solvable { "solvable puzzle" } else { "unsolvable puzzle" });
    let why = match end {
        End::NoMore => "and there are no more".to_owned(),
        End::GaveUp(draws) => format!("and then none in {} draws", grouped(draws)),
    };
    format!(
        "hands of {} gave {puzzles}, {why}; the rest of their share went to the other sizes",
        counted(starved.cards, "card")
    )
}

impl Sampler {
    /// `cards` in `game` may be a list of sizes.
    pub fn new(puzzles: usize, game: &Spelling, options: SampleOptions) -> Result<Self> {
        let (games, seed) = (game.resolve_each_size()?, options.seed().unwrap_or_else(fresh_seed));
        let request =
            SampleRequest { games, puzzles, options, seed, arrangement: Arrangement::Shuffled };
        Ok(Self { exclusions: Exclusions::new(request.largest_game()), request })
    }

    fn settings(&self) -> SampleSettings {
        let SampleRequest { games, puzzles, options, seed, .. } = &self.request;
        let texts = options.texts().clone();
        SampleSettings {
            game: Spelling::of_sizes(games),
            rows: *puzzles,
            seed: *seed,
            options: texts,
            excluded_hands: self.exclusions.hands().len(),
        }
    }

    /// Draws it, and gives `write` its rows. The caller keeps `kept_bytes` of them.
    fn run(
        &self,
        kept_bytes: usize,
        job: Job<'_>,
        mut write: impl FnMut(RecordBatch) -> Result<()> + Send,
    ) -> Result<Sampled> {
        let (request, settings) = (&self.request, self.settings());
        let derived = Derived::new(Derivation::Sample, &settings);
        let held = kept_bytes.saturating_add(self.exclusions.bytes());
        let read = |sample: &Sample<'_>| {
            sample.shortfalls.iter().for_each(|short| job.progress.note(&shortfall_note(short)));
            if sample.unmatched > 0 {
                job.progress.note(&format!(
                    "some targets have too few unsolvable hands, so {} took another of the sample's targets",
                    counted(sample.unmatched, "puzzle")
                ));
            }
            sample.each_batch(job.progress, |batch| write(derived.stamp(batch)))?;
            Result::Ok(Sampled {
                settings,
                solvable: request.puzzles - request.unsolvable(),
                unsolvable: request.unsolvable(),
                cards: sample.sizes().collect(),
                levels: sample.levels().collect(),
                split: sample.sides().map(|(name, puzzles)| (name.into(), puzzles)).collect(),
                path: None,
            })
        };
        let excluded = self.exclusions.hands();
        let sampled = job
            .resources
            .install(|| Sample::draw(request, excluded, job.resources, held, job.progress, read)?);
        sampled.map_err(|failure| match failure {
            // That has its own advice.
            Failure::Plan(_) => failure,
            _ => failure.or_advise(|| Shortage::unknown("this sample", job.resources)),
        })
    }

    /// Times a few puzzles of each size and kind, and writes nothing.
    pub fn forecast(mut self, out: Option<&Path>, job: Job<'_>) -> Result<SampleForecast> {
        if out.is_some_and(Worksheet::is_named) {
            self.request.arrangement = Arrangement::EasiestFirst;
        }
        let forecast =
            || Ok(Sample::forecast(&self.request, self.exclusions.hands(), job.resources)?);
        let Forecast { drawing, solving, is_lower_bound } =
            job.resources.install::<_, Failure>(forecast)?;
        let (settings, threads) = (self.settings(), job.resources.workers());
        Ok(SampleForecast { settings, threads, seconds: drawing + solving, is_lower_bound })
    }

    /// Writes it to `out`, or as CSV to standard output.
    pub fn write(mut self, out: Option<&Path>, force: bool, job: Job<'_>) -> Result<Sampled> {
        let sampled = match out {
            Some(path) if Folder::is_named(path) => {
                let mut folder = Folder::create(path, &self.request.options, force)?;
                for other in &folder.others {
                    job.progress.note(&format!(
                        "{} is not of this sample, and may be loaded with it",
                        other.display()
                    ));
                }
                let sampled = self.run(0, job, |batch| folder.write(&batch))?;
                folder.finish()?;
                sampled
            }
            Some(path) if Worksheet::is_named(path) => {
                self.request.arrangement = Arrangement::EasiestFirst;
                let mut worksheet = Worksheet::create(path, force, self.request.puzzles as u64)?;
                let mut handout = Handout::new(&self.request);
                let sampled =
                    self.run(0, job, |batch| Ok(worksheet.write(&handout.sheets(&batch))?))?;
                worksheet.finish()?;
                sampled
            }
            _ => {
                let mut writer = TableWriter::for_new_table(out, force)?;
                let sampled = self.run(0, job, |batch| Ok(writer.write_new(&batch)?))?;
                writer.finish()?;
                sampled
            }
        };
        Ok(Sampled { path: out.map(|path| path.display().to_string()), ..sampled })
    }

    /// The sample's rows, in at least one batch.
    pub fn collect(&self, job: Job<'_>) -> Result<(Vec<RecordBatch>, Sampled)> {
        let rows = self.request.puzzles.min(self.request.most_puzzles());
        let mut batches = Vec::new();
        let sampled = self.run(rows.saturating_mul(self.request.row_bytes()), job, |batch| {
            batches.push(batch);
            Ok(())
        })?;
        Ok((batches, sampled))
    }
}

impl From<SampleError> for Failure {
    fn from(error: SampleError) -> Self {
        match error {
            SampleError::Plan(error) => error.into(),
            SampleError::Stopped(error) => error.into(),
            other => Self::Sample(other),
        }
    }
}
