//! `--memory` is a promise: the peak stays within a quarter over it, or the job is refused, and
//! the size that a refusal recommends is enough.
//!
//! This is a test binary of its own, which holds little, because a child's peak is never less than
//! its parent's.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use tempfile::NamedTempFile;
use wait4::Wait4;

const REFUSED: i32 = 2;
const MEGABYTE: u64 = 1_000_000;
const PAGE_BYTES: usize = 4096;

/// A copy of the program, written a page at a time. Linux caches a file in blocks whose size
/// depends on how it was last written or read, and counts a whole block in the peak for one page of
/// code that runs. So the linker's own file gives peaks that differ by many megabytes from one
/// build to the next.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut built = File::open(env!("CARGO_BIN_EXE_make24")).unwrap();
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("make24-in-pages");
    let mut copy = NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut page = [0; PAGE_BYTES];
    while let length @ 1.. = built.read(&mut page).unwrap() {
        copy.write_all(&page[..length]).unwrap();
    }
    fs::set_permissions(&copy, built.metadata().unwrap().permissions()).unwrap();
    copy.persist(&path).unwrap();
    path
});

/// Runs one command, holds it to its budget, and returns its refusal if it has one.
fn refusal(folder: &Path, line: &str, budget: u64) -> Option<String> {
    let mut command = Command::new(&*PROGRAM);
    command.args(line.split_whitespace()).arg(format!("--memory={budget}")).current_dir(folder);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr = String::new();
    child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    let ended = child.wait4().unwrap();
    let (status, peak) = (ended.status.code(), ended.rusage.maxrss);
    assert!(matches!(status, Some(0..=REFUSED)), "{line}: {status:?}\n{stderr}");
    assert!(peak <= budget + budget / 4, "{line} --memory={budget} took {peak}");
    (status == Some(REFUSED)).then_some(stderr)
}

#[derive(Debug, PartialEq)]
enum Ending {
    Done,
    DoneAsAdvised,
    Refused,
}

fn keeps_its_promise(folder: &Path, line: &str, megabytes: u64) -> Ending {
    let Some(message) = refusal(folder, line, megabytes * MEGABYTE) else { return Ending::Done };
    assert!(message.contains("--memory"), "{line}: {message}");
    let Some((_, advice)) = message.split_once("pass --memory ") else { return Ending::Refused };
    let advised = make24_census::Limits::parse_memory(advice.split(' ').next().unwrap()).unwrap();
    assert_eq!(refusal(folder, line, advised as u64), None, "{line}, after: {message}");
    Ending::DoneAsAdvised
}

#[test]
fn numerals_and_many_targets_keep_to_the_budget() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line, megabytes| keeps_its_promise(folder.path(), line, megabytes);
    assert_eq!(run("solve 1 --target 1..1000000", 60), Ending::Done);
    run("solve 9 8 7 6 5 4 3 2 1 1 3 --ops add,concat --target 777", 60);
    run("census --cards 11 --values 1..9x1,0x2 --ops add,concat --columns witness", 60);
    let census = "census --cards 1 --values 1 --target 1..1000000 --out many.parquet";
    assert_ne!(run(census, 60), Ending::Refused);
    assert_ne!(run("summary many.parquet", 60), Ending::Refused);
}

#[test]
fn a_file_of_long_rows_streams_within_the_least_budget() {
    let (folder, random) = (tempfile::tempdir().unwrap(), &mut ChaCha8Rng::seed_from_u64(0));
    let mut file = std::io::BufWriter::new(File::create(folder.path().join("in.jsonl")).unwrap());
    for _ in 0..40_000 {
        let noise: String = (0..60).map(|_| format!("{:x}", random.random::<u64>())).collect();
        writeln!(file, r#"{{"nums": [1, 2, 3, 4], "answer": "1*2*3*4", "id": "{noise}"}}"#)
            .unwrap();
    }
    file.flush().unwrap();
    for command in ["annotate", "grade"] {
        for threads in [1, 2] {
            let line = format!("{command} in.jsonl --threads {threads} --out out.parquet --force");
            assert_eq!(keeps_its_promise(folder.path(), &line, 60), Ending::Done, "{line}");
        }
    }
}

#[test]
fn the_recommended_size_is_enough() {
    let folder = tempfile::tempdir().unwrap();
    let jobs = [
        "census --cards 8 --values 1..8 --copies 1 --columns all",
        "reach 1 2 3 4 5 6 7 --whole",
        "solve 2 3 5 7 11 13 17 --count",
        "sample 200000 --cards 3..4 --values 1..40 --target 1..99 --levels 3 --out puzzles.parquet",
        "census --cards 6 --values 1..7 --list --out solutions.parquet",
    ];
    for line in jobs {
        assert_eq!(keeps_its_promise(folder.path(), line, 20), Ending::DoneAsAdvised, "{line}");
    }
}

#[test]
fn small_jobs_are_not_refused() {
    let folder = tempfile::tempdir().unwrap();
    for line in ["reach 7 7 7 7 7 7 7 7 7", "reach 2 3 4 5 6 7 8 9 10 11 12 --ops add,sub"] {
        let line = format!("{line} --range 20..30");
        assert_eq!(keeps_its_promise(folder.path(), &line, 60), Ending::Done, "{line}");
    }
}

fn pick<'t>(random: &mut ChaCha8Rng, choices: &[&'t str]) -> &'t str {
    choices.choose(random).unwrap()
}

fn hand(random: &mut ChaCha8Rng, cards: usize) -> String {
    let highest = *[9, 13, 100, 1_000_000].choose(random).unwrap();
    (0..cards).map(|_| format!("{} ", random.random_range(0..=highest))).collect()
}

/// Commands to run in order, each of which takes well under a second.
fn random_commands(random: &mut ChaCha8Rng, folder: &Path) -> Vec<String> {
    let extra = pick(random, &["", "", "", ",pow", ",factorial", ",concat,decimal", ",sqrt"]);
    let steps = pick(random, &["any", "any", "integer", "positive"]);
    let using = pick(random, &["all", "all", "any"]);
    let threads = format!("--threads {}", pick(random, &["1", "2", "8"]));
    let rules = format!("--ops add,sub,mul,div{extra} --steps {steps} --use {using} {threads}");
    let target = pick(random, &["24", "24", "0", "-7", "997", "1..20"]);
    let cards = random.random_range(3..=if extra.is_empty() { 6 } else { 4 });
    match pick(random, &["solve", "reach", "annotate", "sample", "list", "census", "census"]) {
        "sample" => {
            let size = 4usize.pow(if extra.is_empty() { 9 } else { 6 } - cards as u32);
            let game = format!("--cards {cards} --values 1..60 --target 1..40 {rules}");
            let more = pick(random, &["", "--levels 3", "--columns all,steps", "--split a=1,b=2"]);
            let out = pick(random, &["out.csv", "out.parquet", "out.xlsx"]);
            vec![format!("sample {size} {game} {more} --seed 1 --out {out}")]
        }
        "list" => {
            let highest = if extra.is_empty() { [30, 12, 6, 3] } else { [6, 3, 0, 0] }[cards - 3];
            let game = format!("--cards {cards} --values 1..{highest} --target {target} {rules}");
            vec![format!("census {game} --list --out out.parquet")]
        }
        "solve" => vec![format!("solve {} {rules} --target {target}", hand(random, cards))],
        "reach" => vec![format!("reach {} {rules} --whole", hand(random, cards.min(5)))],
        "annotate" => {
            let rows = 4usize.pow(if extra.is_empty() { 9 } else { 6 } - cards as u32);
            let lines: String = (0..rows).map(|_| hand(random, cards) + "\n").collect();
            fs::write(folder.join("hands.txt"), lines).unwrap();
            let out = pick(random, &["out.csv", "out.parquet"]);
            vec![format!("annotate hands.txt {rules} --out {out}")]
        }
        _ => {
            let lowest = *[0, 1, 14, 60].choose(random).unwrap();
            let span = if extra.is_empty() { [30, 12, 6, 3] } else { [6, 2, 0, 0] }[cards - 3];
            let game = format!("--cards {cards} --values {lowest}..{} {rules}", lowest + span);
            let columns =
                ["all", "solvable", "witness", "expressions,difficulty", "needs,distance"];
            let columns = pick(random, &columns);
            let out = pick(random, &["run", "out.parquet"]);
            let comparer = format!("compare {out}");
            let reader = pick(random, &["summary", "verify --sample 1", &comparer]);
            vec![
                format!("census {game} --target {target} --columns {columns} --out {out}"),
                format!("{reader} {out} {threads}"),
            ]
        }
    }
}

#[test]
fn random_commands_keep_to_the_budget() {
    let effort = std::env::var("MAKE24_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let mut endings = Vec::new();
    for seed in 0..60 * effort {
        let (random, folder) = (&mut ChaCha8Rng::seed_from_u64(seed), tempfile::tempdir().unwrap());
        for line in random_commands(random, folder.path()) {
            let megabytes = *[20, 26, 32, 40, 60, 100].choose(random).unwrap();
            endings.push(keeps_its_promise(folder.path(), &line, megabytes));
            if endings.last() == Some(&Ending::Refused) {
                break;
            }
        }
    }
    assert!(endings.contains(&Ending::Done) && endings.contains(&Ending::DoneAsAdvised));
}
