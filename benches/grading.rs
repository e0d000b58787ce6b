//! Times `grade` on seeded files: short answers, long replies, and replies made to be slow.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use rand::prelude::*;
use rand::rngs::ChaCha8Rng;
use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SEED: u64 = 24;
const REPEATS: usize = 3;

struct Job {
    name: &'static str,
    extract: &'static str,
    rows: usize,
    /// The text of a valid answer to the cards a, b, c and d, whose target is `(a+b)*c-d`.
    reply: fn([i64; 4], &mut ChaCha8Rng) -> String,
}

const JOBS: [Job; 6] = [
    Job { name: "short", extract: "marked", rows: 1_000_000, reply: |cards, _| formula(cards) },
    Job { name: "steps", extract: "marked", rows: 300_000, reply: |cards, _| steps(cards) },
    Job {
        name: "replies",
        extract: "last",
        rows: 50_000,
        reply: |cards, rng| reply(cards, 40, rng),
    },
    Job {
        name: "replies-x4",
        extract: "last",
        rows: 200_000,
        reply: |cards, rng| reply(cards, 40, rng),
    },
    Job {
        name: "long-replies",
        extract: "last",
        rows: 200,
        reply: |cards, rng| reply(cards, 10_000, rng),
    },
    Job {
        name: "one-line",
        extract: "last",
        rows: 200,
        reply: |cards, rng| reply(cards, 10_000, rng).replace("\\n", " "),
    },
];

fn formula([a, b, c, d]: [i64; 4]) -> String {
    format!("({a} + {b}) * {c} - {d}")
}

fn steps([a, b, c, d]: [i64; 4]) -> String {
    let (sum, product) = (a + b, (a + b) * c);
    format!("{a}+{b}={sum}, {sum}*{c}={product}, {product}-{d}={}", product - d)
}

/// Lines of a search, and then the answer with no marker. Line breaks are escaped for JSON.
fn reply(cards: [i64; 4], lines: usize, rng: &mut ChaCha8Rng) -> String {
    let attempt = |_| {
        let [a, b] = [(); 2].map(|()| cards[rng.random_range(0..4)]);
        format!("Let me try {a} × {b} = {}, which leaves two cards that do not help.\\n", a * b)
    };
    format!("{}So we can use {}.", (0..lines).map(attempt).collect::<String>(), formula(cards))
}

fn write_rows(job: &Job, path: &Path) -> Result<()> {
    let (mut out, mut rng) = (BufWriter::new(File::create(path)?), ChaCha8Rng::seed_from_u64(SEED));
    for _ in 0..job.rows {
        let cards @ [a, b, c, d] = [(); 4].map(|()| rng.random_range(1..100));
        let (target, answer) = ((a + b) * c - d, (job.reply)(cards, &mut rng));
        writeln!(out, r#"{{"nums": {cards:?}, "target": {target}, "answer": "{answer}"}}"#)?;
    }
    Ok(out.flush()?)
}

/// Wall seconds and peak bytes.
fn grade(program: &str, job: &Job, input: &Path, out: &Path) -> Result<(f64, u64)> {
    let mut command = Command::new(program);
    command.arg("grade").arg(input).arg("--out").arg(out);
    command.args(["--force", "--threads", "2", "--extract", job.extract]);
    let started = Instant::now();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let totals = std::io::read_to_string(child.stdout.take().expect("it is piped"))?;
    let ended = child.wait4()?;
    if !totals.replace(',', "").contains(&format!(": {} valid", job.rows)) {
        return Err(format!("{}: not every answer is valid: {totals}", job.name).into());
    }
    Ok((started.elapsed().as_secs_f64(), ended.rusage.maxrss))
}

fn main() -> Result<()> {
    let program = std::env::args().nth(1).ok_or("usage: grading MAKE24")?;
    let scratch = tempfile::tempdir()?;
    let (input, out) = (scratch.path().join("in.jsonl"), scratch.path().join("out.jsonl"));
    println!("| job | rows | file | answers a second | MB a second | peak memory |");
    println!("| --- | --: | --: | --: | --: | --: |");
    for job in &JOBS {
        write_rows(job, &input)?;
        let megabytes = input.metadata()?.len() as f64 / 1e6;
        let runs = (0..REPEATS).map(|_| grade(&program, job, &input, &out));
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let seconds = runs.iter().map(|run| run.0).fold(f64::INFINITY, f64::min);
        let peak = runs.iter().map(|run| run.1).max().unwrap_or(0) as f64 / 1e6;
        let (name, rows) = (job.name, job.rows);
        let (answers, rate) = (rows as f64 / seconds, megabytes / seconds);
        println!(
            "| {name} | {rows} | {megabytes:.0} MB | {answers:.0} | {rate:.0} | {peak:.0} MB |"
        );
    }
    Ok(())
}
