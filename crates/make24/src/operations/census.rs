//! `census` and `merge`.

use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use make24_census::{
    By, Census, Column, ColumnRequest, Destination, Game, GameOption, Limits, Method, Request,
    Resources, Spelling,
};
use make24_core::Share;
use make24_store::{Run, is_run, saved_shard_count};
use make24_tables::Format;
use serde::Serialize;

use super::totals::CensusTotals;
use super::{Failure, Job, Result};

/// A default name that is longer is cut, and told apart by a checksum.
const LONGEST_NAME: usize = 120;
const CUT_NAME: usize = 110;

pub struct CensusSpec {
    pub game: Game,
    pub columns: ColumnRequest,
    /// What a row stands for.
    pub by: By,
    /// The one method to use, if the planner is not to choose.
    pub method: Option<Method>,
}

pub enum Output {
    File(PathBuf, Format),
    Run(PathBuf),
    Shard(PathBuf, Share),
}

/// `cards-4_values-1..13_target-24`, for games that differ only in their sizes.
pub(super) fn default_name(games: &[Game], by: By) -> String {
    let sizes = Spelling::of_sizes(games).get(GameOption::Cards).unwrap_or_default();
    let word = |(option, value): (GameOption, String)| {
        format!("{}-{}", option.name(), if option == GameOption::Cards { &sizes } else { &value })
    };
    let words = Vec::from_iter(games[0].distinctions().into_iter().map(word));
    let mut name = words.join("_").replace(',', "+").replace(':', "of");
    if by != By::Puzzle {
        name += &format!("_by-{}", by.name());
    }
    if name.len() > LONGEST_NAME {
        name = format!("{}_{:08x}", &name[..CUT_NAME], crc32fast::hash(name.as_bytes()));
    }
    name
}

pub(super) fn default_path(CensusSpec { game, by, .. }: &CensusSpec) -> PathBuf {
    Path::new("runs").join(default_name(std::slice::from_ref(game), *by))
}

impl Output {
    /// The output that `--out` and `--shard` name. A run directory that is already there may have
    /// any name.
    pub fn of(out: Option<&Path>, shard: Option<Share>, spec: &CensusSpec) -> Result<Self> {
        let path = out.map_or_else(|| default_path(spec), Path::to_owned);
        if path.as_os_str().is_empty() || path == Path::new("-") {
            return Err(Failure::NoPath);
        }
        let is_directory =
            is_run(&path) || path.to_string_lossy().ends_with(std::path::is_separator);
        let format = Format::of(&path).filter(|_| !is_directory);
        match (format, shard) {
            (Some(_), Some(_)) => Err(Failure::ShardToFile(path)),
            (Some(format), None) => Ok(Self::File(path, format)),
            (None, _) if !is_directory && Format::is_other(&path) => {
                Err(Failure::OtherFormat(path))
            }
            (None, Some(share)) => Ok(Self::Shard(path, share)),
            (None, None) => Ok(Self::Run(path)),
        }
    }
}

/// A census on disk, or one shard of it.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Written {
    Whole {
        #[serde(flatten)]
        totals: Box<CensusTotals>,
        path: String,
    },
    /// `finished` is false, since only `merge` finishes a run.
    Shard { path: String, finished: bool },
}

/// What `--dry-run` reports.
#[derive(Serialize)]
pub struct Forecast {
    pub game: Spelling,
    pub columns: Vec<&'static str>,
    pub method: &'static str,
    /// `counted` or `listed`, where that column is wanted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solutions: Option<&'static str>,
    pub hands: u64,
    pub rows: u64,
    pub threads: usize,
    /// The time of the census, or of one shard if one was asked for.
    pub seconds: f64,
    pub bytes: u64,
    pub budget: usize,
}

impl Forecast {
    pub(super) fn of(census: &Census, seconds: f64) -> Self {
        Self {
            game: census.game.spelling(),
            columns: Column::names(census.columns),
            method: census.method.name(),
            solutions: census
                .columns
                .contains(Column::Solutions)
                .then(|| if census.lists_solutions() { "listed" } else { "counted" }),
            hands: census.hand_count(),
            rows: census.row_count(),
            threads: census.resources.workers(),
            seconds,
            bytes: census.bytes as u64,
            budget: census.resources.memory,
        }
    }
}

/// A run whose shards are done elsewhere.
pub struct Begun {
    /// What a machine needs to do one.
    pub ticket: String,
    pub shards: u32,
    /// The shards that are not here yet.
    pub missing: Vec<u32>,
}

/// A census that is ready to be written.
enum Planned<'o> {
    File(Census, &'o Path, Format),
    Run(Run<'o>),
}

impl Planned<'_> {
    fn census(&self) -> &Census {
        match self {
            Self::File(census, ..) | Self::Run(Run { census, .. }) => census,
        }
    }
}

impl CensusSpec {
    /// Plans with `plan`, and then gives the notes on the columns and the method.
    fn planned<T>(
        &self,
        destination: Destination,
        job: Job<'_>,
        plan: impl FnOnce(Request, Resources) -> Result<T>,
        census_of: fn(&T) -> &Census,
    ) -> Result<T> {
        let (columns, note) = self.columns.for_census(&self.game, self.by)?;
        let request =
            Request { game: self.game.clone(), columns, method: self.method, destination };
        let planned = plan(request, job.resources.clone())?;
        note.iter().for_each(|note| job.progress.note(note));
        census_of(&planned).note_slowness(job.progress);
        Ok(planned)
    }

    fn plan<'o>(&self, output: &'o Output, job: Job<'_>) -> Result<Planned<'o>> {
        let plan = |request, resources| {
            Ok(match output {
                Output::File(path, format) => {
                    Planned::File(Census::plan(request, resources)?, path, *format)
                }
                Output::Run(path) => Planned::Run(Run::plan(request, resources, path, 1)?),
                Output::Shard(path, share) => {
                    Planned::Run(Run::plan(request, resources, path, share.count)?)
                }
            })
        };
        self.planned(Destination::File, job, plan, Planned::census)
    }

    /// Plans the census, and does none of it. `limits` may be those of a larger machine than this.
    pub fn forecast(&self, output: &Output, limits: Limits, job: Job<'_>) -> Result<Forecast> {
        let resources = &job.resources.with_memory(limits.memory.unwrap_or(job.resources.memory));
        Ok(match self.plan(output, Job { resources, ..job })? {
            Planned::File(census, ..) => Forecast::of(&census, census.times.total()),
            Planned::Run(run) => Forecast::of(&run.census, run.seconds()),
        })
    }

    /// Writes the census, or one shard of it.
    pub fn write(&self, output: &Output, force: bool, job: Job<'_>) -> Result<Written> {
        let (Output::File(path, _) | Output::Run(path) | Output::Shard(path, _)) = output;
        let path = path.display().to_string();
        let planned = self.plan(output, job)?;
        let summary = match (&planned, output) {
            (Planned::File(census, path, format), _) => {
                make24_store::write_file(census, path, *format, force, job.progress)?
            }
            (Planned::Run(run), Output::Shard(_, share)) => {
                run.write_shard(share.index, force, job.progress)?;
                return Ok(Written::Shard { path, finished: false });
            }
            (Planned::Run(run), _) => run.write(force, job.progress)?,
        };
        let totals = CensusTotals::new(self.game.clone(), planned.census().columns, summary);
        Ok(Written::Whole { totals: Box::new(totals), path })
    }

    /// Computes the census into Arrow batches, of which there is at least one.
    pub fn collect(&self, job: Job<'_>) -> Result<(Vec<RecordBatch>, CensusTotals)> {
        let plan = |request, resources| Ok(Census::plan(request, resources)?);
        let census = self.planned(Destination::Memory, job, plan, |census| census)?;
        let (batches, summary) = make24_store::collect(&census, job.progress)?;
        Ok((batches, CensusTotals::new(self.game.clone(), census.columns, summary)))
    }

    /// Begins a run at `path`, or takes up the one there, without doing any shard. Unless `shards`
    /// says, there are as many as an unfinished run has, or else `usual_shards`.
    pub fn begin(
        &self,
        path: &Path,
        shards: Option<u32>,
        usual_shards: u32,
        force: bool,
        job: Job<'_>,
    ) -> Result<Begun> {
        let shards =
            shards.or_else(|| saved_shard_count(path).filter(|_| !force)).unwrap_or(usual_shards);
        let first = make24_census::parse_shard(&format!("0/{shards}"))?;
        let output = Output::of(Some(path), Some(first), self)?;
        let Planned::Run(run) = self.plan(&output, job)? else {
            unreachable!("a shard is of a run")
        };
        Ok(Begun { missing: run.begin(force, job.progress)?, ticket: run.ticket(), shards })
    }
}

/// Checks that every shard of a run is whole, and puts them together.
pub fn merge(path: &Path, job: Job<'_>) -> Result<Written> {
    let merged = make24_store::merge(path, job.resources, job.progress)?;
    let totals = CensusTotals::new(merged.game, merged.columns, merged.summary);
    Ok(Written::Whole { totals: Box::new(totals), path: path.display().to_string() })
}
