//! Times `sample`, with witnesses, on two threads.

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DECK: &str = "--values 1..100 --copies unlimited";
/// How many puzzles, and their options. The wider the targets, the more draws miss.
const JOBS: [(usize, &str); 5] = [
    (1_000_000, "--cards 3..4 --target 1..100"),
    (1_000_000, "--cards 3..4 --target 1..999"),
    (1_000_000, "--cards 3..4 --target 1..999 --levels 4 --split train=90,test=10"),
    (20_000, "--cards 3..6 --target 1..999 --levels 4 --split train=90,test=10"),
    (20_000, "--cards 6 --target 1..1000 --levels 5"),
];

/// Wall seconds and peak bytes.
fn sample(program: &str, puzzles: usize, options: &str, out: &Path) -> Result<(f64, u64)> {
    let line = format!("sample {puzzles} {DECK} {options} --seed 24 --threads 2 --force --out");
    let mut command = Command::new(program);
    command.args(line.split(' ')).arg(out).stdout(Stdio::null()).stderr(Stdio::null());
    let started = Instant::now();
    let ended = command.spawn()?.wait4()?;
    if !ended.status.success() {
        return Err(format!("{line}: {}", ended.status).into());
    }
    Ok((started.elapsed().as_secs_f64(), ended.rusage.maxrss))
}

fn main() -> Result<()> {
    let program = std::env::args().nth(1).ok_or("usage: sampling MAKE24")?;
    let scratch = tempfile::tempdir()?;
    println!("| puzzles | options | time | a puzzle | peak memory |");
    println!("| --: | --- | --: | --: | --: |");
    for (puzzles, options) in JOBS {
        let (seconds, peak) =
            sample(&program, puzzles, options, &scratch.path().join("x.parquet"))?;
        let (micros, megabytes) = (1e6 * seconds / puzzles as f64, peak as f64 / 1e6);
        println!(
            "| {puzzles} | `{options}` | {seconds:.1} s | {micros:.0} µs | {megabytes:.0} MB |"
        );
    }
    Ok(())
}
