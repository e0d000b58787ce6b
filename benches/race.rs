//! Runs whole jobs beside `inrust` and the plain enumerator, and prints a Markdown table.
//!
//! make24 does every hand and writes Parquet. The others are far too slow for that, so they do a
//! seeded sample, which is scaled up; their answers on it must agree with make24's rows.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use inrust::calc24::{Calc24Algo, Rational, calc24_algo};
use make24_check::{Enumerator, Rules, Steps};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Row = HashMap<String, String>;

const SEED: u64 = 24;
const REPEATS: usize = 3;
/// A job that takes more seconds of CPU than this is run only once.
const LONG_SECONDS: f64 = 5.0;

struct Job {
    name: &'static str,
    /// The game, and its columns.
    options: [&'static str; 2],
    /// The hands that are sampled from.
    hands: usize,
    /// Hands in the samples of inrust and of the enumerator; 0 where one has no such job.
    samples: [usize; 2],
}

const SCORES: &str = "--columns witness,expressions,complexity,difficulty";
const ALL: &str = "--columns +solutions";
const DEFAULT: &str = "";
const RATES: &str = "--target 1..1000 --by target";
const COUNT: &str = "--columns expressions";
const SOLVABLE: &str = "--columns solvable";
const FOUR_LARGE: &str = "--game countdown --values 1..10x2,81..100x1 --holding 4:81..100";

const fn job(name: &'static str, game: &'static str, columns: &'static str) -> Job {
    Job { name, options: [game, columns], hands: 0, samples: [0, 0] }
}

const JOBS: &[Job] = &[
    Job { hands: 1_820, samples: [1_820, 200], ..job("all-4", "--cards 4", ALL) },
    Job { hands: 18_395, samples: [300, 10], ..job("all-6", "--cards 6", ALL) },
    Job { hands: 49_205, samples: [40, 0], ..job("all-7", "--cards 7", ALL) },
    Job { hands: 49_205, samples: [0, 4], ..job("count-7", "--cards 7", COUNT) },
    job("scores-7", "--cards 7", SCORES),
    Job { hands: 120_055, samples: [0, 1], ..job("count-8", "--cards 8", COUNT) },
    Job {
        hands: 120_055,
        samples: [10_000, 0],
        ..job("witness-8", "--cards 8", "--columns witness")
    },
    job("solvable-8", "--cards 8", SOLVABLE),
    job("solutions-8", "--cards 8", "--columns solutions"),
    job("any-7", "--cards 7 --use any", SCORES),
    job("negative-7", "--cards 7 --target=-24", SCORES),
    job("zero-7", "--cards 7 --target 0", SCORES),
    job("concat-6", "--cards 6 --ops add,sub,mul,div,concat", SCORES),
    job("targets-6", "--cards 6 --target 1..100", SCORES),
    job("range-100", "--values 1..100", ALL),
    Job { hands: 13_243, samples: [0, 20], ..job("countdown", "--game countdown", SOLVABLE) },
    job("countdown-scores", "--game countdown", SCORES),
    job("countdown-fractions", "--game countdown --steps any", SOLVABLE),
    job("four-large", FOUR_LARGE, "--by hand"),
    job("pow-6", "--cards 6 --ops +pow", SCORES),
    job("pow-7", "--cards 7 --ops +pow", COUNT),
    job("factorial-6", "--cards 6 --ops +factorial --max-bits 60", COUNT),
    job("neg-6", "--cards 6 --ops +neg --max-bits 60", COUNT),
    job("three-more-5", "--cards 5 --ops +pow,+sqrt,+factorial", SCORES),
    job("tickets-6", "--game make-10 --cards 6 --order fixed --target 100", COUNT),
    job("default-pow-6", "--cards 6 --ops +pow", DEFAULT),
    job("default-neg-6", "--cards 6 --ops +neg", DEFAULT),
    job("default-all-4", "--ops all", DEFAULT),
    job("no-div-7", "--cards 7 --ops add,sub,mul", "--columns solutions"),
    job("countdown-witness", "--game countdown", "--columns witness"),
    job("rates-4", "--values 1..100", RATES),
    job("rates-5", "--cards 5 --values 1..30", RATES),
    job("rates-7", "--cards 7", RATES),
    job("rates-8", "--cards 8", RATES),
    job("range-200", "--values 1..200", "--by target"),
];

struct Timing {
    cpu: f64,
    wall: f64,
    peak_bytes: u64,
}

fn census(program: &str, job: &Job, threads: &str, out: &Path) -> Result<Timing> {
    let mut command = Command::new(program);
    command
        .arg("census")
        .args(job.options.iter().flat_map(|options| options.split_whitespace()))
        .args(["--force", "--threads", threads, "--out"])
        .arg(out);
    let started = Instant::now();
    let ended = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
    if !ended.status.success() {
        return Err(format!("{} failed", job.name).into());
    }
    let (cpu, wall) =
        ((ended.rusage.utime + ended.rusage.stime).as_secs_f64(), started.elapsed().as_secs_f64());
    Ok(Timing { cpu, wall, peak_bytes: ended.rusage.maxrss })
}

/// The rows of a seeded sample of hands, by hand.
fn sampled(table: &Path, job: &Job, size: usize) -> Result<Vec<Vec<Row>>> {
    let ids = rand::seq::index::sample(&mut ChaCha8Rng::seed_from_u64(SEED), job.hands, size);
    let mut hands: HashMap<String, Vec<Row>> =
        ids.iter().map(|id| (id.to_string(), Vec::new())).collect();
    let mut reader = csv::Reader::from_path(table)?;
    let names = reader.headers()?.clone();
    for record in reader.records() {
        let record = record?;
        if let Some(rows) = hands.get_mut(&record[0]) {
            rows.push(
                names.iter().zip(&record).map(|(name, cell)| (name.into(), cell.into())).collect(),
            );
        }
    }
    Ok(hands.into_values().collect())
}

fn cards(row: &Row) -> Vec<u64> {
    row["hand"].split(' ').map(|card| card.parse().expect("a card")).collect()
}

/// Each with its fastest method: `Construct` for a first solution, `SplitSet` for all.
fn inrust_agrees(rows: &[Row]) -> bool {
    let first_only = !rows[0].contains_key("expressions");
    let numbers: Vec<Rational> = cards(&rows[0]).iter().map(|&card| (card as i32).into()).collect();
    let (method, mut found) =
        (if first_only { Calc24Algo::Construct } else { Calc24Algo::SplitSet }, false);
    calc24_algo(&24.into(), &numbers, method, |_| {
        found = true;
        (!first_only).then_some(())
    });
    found.to_string() == rows[0]["solvable"]
}

fn enumerator_agrees(rows: &[Row]) -> bool {
    let hand = cards(&rows[0]);
    if rows.len() > 1 {
        let countdown = Rules { steps: Steps::Positive, use_all: false, ..Rules::default() };
        let values: std::collections::HashSet<_> = Enumerator::new(countdown)
            .reach(&hand)
            .iter()
            .map(|value| value.0.to_string())
            .collect();
        return rows
            .iter()
            .all(|row| values.contains(&row["target"]).to_string() == row["solvable"]);
    }
    let mut enumerator = Enumerator::new(Rules::default());
    enumerator.expressions(&hand, 24).to_string() == rows[0]["expressions"]
        && rows[0]
            .get("solutions")
            .is_none_or(|stated| enumerator.solutions(&hand, 24).to_string() == *stated)
}

/// A time that is scaled up from a sample is good to two significant figures at best.
fn two_figures(number: f64) -> f64 {
    format!("{number:.1e}").parse().expect("a number that was just printed")
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (program, names) = args.split_first().ok_or("usage: race MAKE24 [JOB ...]")?;
    if let Some(unknown) = names.iter().find(|name| JOBS.iter().all(|job| job.name != *name)) {
        return Err(format!(
            "there is no job {unknown}; choose from {:?}",
            Vec::from_iter(JOBS.iter().map(|job| job.name))
        )
        .into());
    }
    let scratch = tempfile::tempdir()?;
    let (parquet, table) = (scratch.path().join("rows.parquet"), scratch.path().join("rows.csv"));
    println!(
        "| job | CPU, 1 thread | wall, 2 threads | speed-up | peak memory | inrust | plain enumerator |"
    );
    println!("| --- | --: | --: | --: | --: | --: | --: |");
    // All of make24's runs come first: a child's peak memory is never less than this process's.
    let chosen =
        JOBS.iter().filter(|job| names.is_empty() || names.iter().any(|name| name == job.name));
    let time = |job| {
        let mut runs: Vec<[Timing; 2]> = Vec::new();
        while runs.len() < REPEATS && runs.iter().all(|run| run[0].cpu < LONG_SECONDS) {
            runs.push([census(program, job, "1", &parquet)?, census(program, job, "2", &parquet)?]);
        }
        Ok((job, runs))
    };
    let timed = chosen.map(time);
    for (job, runs) in timed.collect::<Result<Vec<_>>>()? {
        let least = |of: fn(&[Timing; 2]) -> f64| runs.iter().map(of).fold(f64::INFINITY, f64::min);
        let (cpu, alone, together) =
            (least(|run| run[0].cpu), least(|run| run[0].wall), least(|run| run[1].wall));
        let megabytes = least(|run| run[1].peak_bytes as f64 / 1e6);
        print!(
            "| {} | {cpu:.2} s | {together:.2} s | {:.2}× | {megabytes:.0} MB |",
            job.name,
            alone / together
        );

        if job.hands > 0 {
            census(program, job, "2", &table)?;
        }
        for (size, agrees) in job.samples.into_iter().zip([inrust_agrees, enumerator_agrees]) {
            if size == 0 {
                print!(" |");
                continue;
            }
            let (hands, started) = (sampled(&table, job, size)?, Instant::now());
            if let Some(rows) = hands.iter().find(|rows| !agrees(rows)) {
                return Err(format!(
                    "{}: the programs disagree about {}",
                    job.name, rows[0]["hand"]
                )
                .into());
            }
            let seconds = started.elapsed().as_secs_f64() / size as f64 * job.hands as f64;
            print!(" {} s, {}× (n = {size}) |", two_figures(seconds), two_figures(seconds / cpu));
        }
        println!();
    }
    Ok(())
}
