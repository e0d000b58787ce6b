//! What a user is told before, during and instead of a long job.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::Scratch;

#[test]
fn a_long_job_says_so_to_a_log_before_it_starts() {
    let here = Scratch::new();
    let mut command = here.command("census --values 1..600 --columns expressions --memory 500MB");
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let first = notes.find(|note| !note.contains("slower"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(first.as_ref().unwrap().starts_with("note: this will take roughly"), "{first:?}");
}

#[test]
fn a_dry_run_prints_the_plan_and_does_no_work() {
    let here = Scratch::new();
    let plan = here.json("census --cards 7 --columns expressions --target 1,2 --dry-run", 0);
    assert_eq!((&plan["method"], &plan["rows"]), (&json!("join"), &json!(98_410)));
    let (text, _) = here.run("census --method sweep --out a.parquet --dry-run", 0);
    let labels: Vec<_> = text.lines().map(|line| line.split_once(':').unwrap().0).collect();
    assert_eq!(labels, ["method", "rows", "time", "memory"]);
    assert!(text.starts_with("method: sweep; `solutions` is listed\nrows:   1,820"), "{text}");
    here.fails("census --method bits", 2, "choose from join, search, sweep");
    assert!(here.names(".").is_empty());
}

#[test]
fn a_dry_run_of_a_sample_times_it_and_writes_nothing() {
    let here = Scratch::new();
    let plan = |options: &str| here.json(&format!("sample {options} --dry-run --out a.csv"), 0);
    let easy = plan("5000 --cards 3..5 --values 1..50 --target 1..99 --levels 3 --unsolvable 10%");
    assert!(easy["rows"] == 5_000 && easy["seconds"].as_f64().unwrap() > 0.0, "{easy}");
    // No hand of these makes so large a target, and there are too many hands to try them all.
    let hopeless = plan("5 --cards 7 --values 1..50 --target 1000000000000 --keep difficulty=1..");
    assert_eq!(hopeless["is_lower_bound"], true);
    assert!(here.run("sample 10 --dry-run", 0).0.starts_with("rows:   10\ntime:   "));
    here.fails("sample 10 --dry-run --score complexity", 2, "--levels");
    assert!(here.names(".").is_empty());
}

#[test]
fn every_method_writes_the_same_file() {
    let here = Scratch::new();
    let census = |method: &str| {
        let game = "--steps integer --target 20..30 --columns witness";
        here.run(&format!("census {game} --method {method} --out {method}.csv"), 0);
        here.read(&format!("{method}.csv"))
    };
    let searched = census("search");
    assert!(["join", "bits", "sweep"].into_iter().all(|method| census(method) == searched));
}

#[test]
fn a_small_budget_says_that_it_left_out_the_nearest_value() {
    let (here, line) = (Scratch::new(), "solve 2 3 5 7 11 13 --target 100003");
    let whole = here.json(line, 1);
    assert_eq!(whole["nearest"]["value"], "30030");
    assert!(whole.get("nearest_omitted").is_none());
    let (_, notes) = here.run(&format!("{line} --memory 16MB"), 1);
    assert!(notes.contains("the nearest value is left out for lack of memory"), "{notes}");
    assert!(here.json(&format!("{line} --memory 16MB"), 1).get("nearest_omitted").is_some());
}

#[test]
fn advice_is_something_that_the_user_can_do() {
    let (here, twelve) = (Scratch::new(), "solve 1 2 3 4 5 6 7 8 9 10 11 12");
    assert!(!here.run(twelve, 0).0.contains("--count"));
    here.fails(&format!("{twelve} --count"), 2, "leave out --count");
    let refusal = |threads| here.run(&format!("census --cards 9 --memory 99MB {threads}"), 2).1;
    assert!(refusal("--threads 2").contains("lower --threads"));
    assert!(!refusal("--threads 1").contains("--threads"));
}

/// Its standard error is a full pipe, so it waits at its first note however fast the machine is.
#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_ends_annotate_and_leaves_no_file() {
    use std::io::Write;
    const PIPE_BYTES: usize = 65_536;

    let here = Scratch::new();
    here.write("in.txt", "3 3 8 8\n");
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(&[b'\n'; PIPE_BYTES]).unwrap();
    let mut child = here.command("annotate in.txt --out out.csv").stderr(writer).spawn().unwrap();
    while here.names(".") == ["in.txt"] {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it began its output");
    }
    let interrupt = format!("kill -INT {}", child.id());
    std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap();
    let stderr = std::io::read_to_string(reader).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(stderr.ends_with("interrupted; no file was written\n"), "{}", stderr.trim());
    assert_eq!(here.names("."), ["in.txt"]);
}

#[test]
fn a_witness_with_extra_operators_is_announced_no_time() {
    let (_, notes) = Scratch::new().run("solve 1 2 3 4 5 6 7 8 9 --ops all", 0);
    assert_eq!(notes, "");
}
