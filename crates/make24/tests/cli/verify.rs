//! `verify`, on censuses that have been altered, and the digest.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::Scratch;

const EVERY_COLUMN: &str = "cards,orderings,deals,witness,expressions,solutions,complexity,difficulty,nearest_whole,distance,cards_used,needs";

fn random_game(random: &mut ChaCha8Rng) -> String {
    let mut pick = |choices: &[&'static str]| *choices.choose(random).unwrap();
    let hands = pick(&[
        "--cards 2 --values 0..6",
        "--cards 3 --values 1..6 --copies 2",
        "--cards 3 --values 0x1,1..3,25x1",
        "--cards 4 --values 1..5 --holding 1..2:4,5",
        "--cards 4 --values 2..8 --copies 1",
    ]);
    let basic = "add,sub,mul,div";
    let ops = pick(&[
        basic,
        basic,
        basic,
        "add,sub,mul",
        "sub,div",
        "add,mul,concat",
        "add,sub,pow",
        "sub,mul,factorial",
        "add,sub,double-factorial,neg",
    ]);
    let (target, using) = (pick(&["6", "0,1", "-2,4", "3..8"]), pick(&["all", "all", "any"]));
    let steps = pick(&["any", "any", "integer", "natural", "positive"]);
    let more = pick(&["", "", "--order fixed", "--max-value 9"]);
    format!("{hands} --ops {ops} --target={target} --use {using} --steps {steps} {more}")
}

/// Another value of the same type.
fn altered(column: &str, cell: &Value) -> Value {
    match (column, cell) {
        ("witness", Value::String(witness)) => format!("{witness}+1").into(),
        ("hand", _) => "99 99".into(),
        ("cards", _) => json!([99]),
        ("needs", Value::Array(needs)) if needs.is_empty() => json!(["add"]),
        ("needs", _) => json!([]),
        ("target", _) => 99.into(),
        ("complexity" | "difficulty", cell) => (cell.as_f64().unwrap() + 0.01).into(),
        (_, Value::Bool(flag)) => (!flag).into(),
        (_, cell) => (cell.as_i64().unwrap() + 2).into(),
    }
}

#[test]
fn every_change_fails_and_names_its_row() {
    let effort = std::env::var("MAKE24_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let mut changes = 0;
    for seed in 0..24 * effort {
        let (random, here) = (&mut ChaCha8Rng::seed_from_u64(seed), Scratch::new());
        let game = random_game(random);
        let columns = *[EVERY_COLUMN, EVERY_COLUMN, "solvable", "witness", "expressions"]
            .choose(random)
            .unwrap();
        here.run(&format!("census {game} --columns {columns} --out rows.jsonl"), 0);
        assert_eq!(here.json(&format!("verify rows.jsonl {game}"), 0)["complete"], true, "{game}");

        let rows: Vec<Value> =
            here.read("rows.jsonl").lines().map(|line| line.parse().unwrap()).collect();
        let name = |row: &Value| {
            format!("the row of {} for {}:", row["hand"].as_str().unwrap(), row["target"])
        };
        let mut fault_of = |change: &dyn Fn(&mut Vec<Value>)| {
            let mut changed = rows.clone();
            change(&mut changed);
            here.write(
                "changed.jsonl",
                changed.iter().map(|row| format!("{row}\n")).collect::<String>(),
            );
            changes += 1;
            here.json(&format!("verify changed.jsonl {game}"), 1)["fault"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        for column in rows[0].as_object().unwrap().keys() {
            let having = Vec::from_iter((0..rows.len()).filter(|&at| !rows[at][column].is_null()));
            let Some(&at) = having.choose(random) else { continue };
            let right = &rows[at][column];
            let fault = fault_of(&|rows| rows[at][column] = altered(column, right));
            assert!(
                fault.starts_with(&name(&rows[at])) && fault.contains(&format!("`{column}`")),
                "{game}: {column}: {fault}"
            );
            if right.is_i64() || right.is_boolean() {
                assert!(fault.ends_with(&format!("should be {right}")), "{game}: {fault}");
            }
        }

        let at = random.random_range(0..rows.len());
        assert!(fault_of(&|rows| drop(rows.remove(at))).starts_with(&name(&rows[at])), "{game}");
        assert!(
            fault_of(&|rows| rows.insert(at, rows[at].clone())).starts_with(&name(&rows[at])),
            "{game}"
        );
        let count = |at: usize| rows[at]["expressions"].clone();
        if let Some(other) = (0..rows.len()).find(|&other| count(other) != count(at)) {
            let fault = fault_of(&|rows| {
                (rows[at]["expressions"], rows[other]["expressions"]) = (count(other), count(at));
            });
            assert!(
                [at, other].iter().any(|&at| fault.starts_with(&name(&rows[at]))),
                "{game}: {fault}"
            );
        }
    }
    assert!(changes > 200);
}

#[test]
fn sums_are_proved_and_a_changed_one_is_named() {
    for seed in 0..12 {
        let (random, here) = (&mut ChaCha8Rng::seed_from_u64(seed), Scratch::new());
        let game = random_game(random);
        for (by, proved) in [("hand", "targets_made"), ("target", "rate_by_deal")] {
            let (name, verify) = (format!("{by}.jsonl"), format!("verify {by}.jsonl {game}"));
            here.run(&format!("census {game} --by {by} --out {name}"), 0);
            let report = here.json(&verify, 0);
            assert_eq!(report["columns"][proved]["status"], "proved", "{game}");
            assert_eq!(report["complete"], true);

            let text = here.read(&name);
            let mut rows: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
            let at = random.random_range(0..rows.len());
            let right = rows[at][proved].clone();
            rows[at][proved] = right.as_i64().map_or(0.123.into(), |count| (count + 1).into());
            here.write(&name, rows.iter().map(|row| format!("{row}\n")).collect::<String>());
            let fault = here.json(&verify, 1)["fault"].to_string();
            let row = rows[at][by].to_string().replace('"', "");
            assert!(fault.contains(&format!("{row}: `{proved}` is")), "{game}: {fault}");

            if let Some((kept, _)) = text.trim_end().rsplit_once('\n') {
                here.write(&name, kept);
                assert!(here.json(&verify, 1)["fault"].to_string().contains("missing"), "{game}");
            }
        }
    }
}

#[test]
fn sums_that_are_too_many_to_prove_are_added_up_again() {
    let (here, game) = (Scratch::new(), "--values 1..50 --target 1..1000");
    here.run(&format!("census {game} --by target --out sums.csv"), 0);
    let report = here.json(&format!("verify sums.csv {game}"), 0);
    let standing = &report["columns"]["rate_by_deal"];
    assert_eq!((&standing["status"], &report["complete"]), (&"added_up".into(), &false.into()));
    assert!(standing["puzzles_sampled"].as_u64().unwrap() > 0, "{standing}");

    here.write("sums.csv", here.read("sums.csv").replacen("\n997,", "\n997,1", 1));
    let fault = here.json(&format!("verify sums.csv {game}"), 1)["fault"].to_string();
    assert!(fault.contains("the target 997"), "{fault}");
}

#[test]
fn one_count_among_thousands_is_found_with_no_sample() {
    let (here, game) = (Scratch::new(), "--cards 7 --values 1..8");
    here.run(&format!("census {game} --columns expressions --out rows.csv"), 0);
    let verify =
        |file: &str, status| here.json(&format!("verify {file} {game} --sample 0"), status);
    assert_eq!(verify("rows.csv", 0)["columns"]["expressions"]["status"], "proved");

    let text = here.read("rows.csv");
    let line = text.lines().find(|line| line.contains(",2 3 3 5 7 7 8,")).unwrap();
    let (start, count) = line.rsplit_once(',').unwrap();
    let count: i64 = count.parse().unwrap();
    // The second is the same count, modulo the checksum's prime.
    for wrong in [count + 2, count + make24_check::PRIME as i64] {
        here.write("changed.csv", text.replace(line, &format!("{start},{wrong}")));
        let fault = format!(
            "the row of 2 3 3 5 7 7 8 for 24: `expressions` is {wrong}, and should be {count}"
        );
        assert_eq!(verify("changed.csv", 1)["fault"], fault);
    }
}

#[test]
fn a_valid_witness_that_is_not_the_easiest_fails() {
    let here = Scratch::new();
    here.run("census --values 1x2,11x2 --out rows.csv", 0);
    here.run("verify rows.csv --values 1x2,11x2", 0);
    here.write("changed.csv", here.read("rows.csv").replace("1+1+11+11", "1+11+11+1"));
    assert!(here.run("verify changed.csv --values 1x2,11x2", 1).0.contains("not an easiest"));
}

#[test]
fn the_report_says_no_more_than_was_shown() {
    let here = Scratch::new();
    here.run("census --cards 5 --values 1..6 --out rows.parquet", 0);
    let last_line = |options: &str| {
        here.run(&format!("verify rows.parquet {options}"), 0).0.lines().last().unwrap().to_owned()
    };
    assert_eq!(last_line(""), "ok: every column of every row was checked");
    assert!(
        last_line("--sample 3")
            .contains("not checked in every row: solutions, complexity, difficulty")
    );
    let columns =
        |options: &str| here.json(&format!("verify rows.parquet {options}"), 0)["columns"].take();
    assert_eq!(columns("--sample 3")["solutions"]["rows"], 3);
    assert_eq!(columns("--sample 0")["difficulty"]["status"], "not_checked");

    let seed = || here.json("verify rows.parquet --sample 0", 0)["seed"].take();
    assert_ne!(seed(), seed());
}

#[test]
fn full_recomputes_a_large_census_by_another_method() {
    let (here, game) =
        (Scratch::new(), "--cards 6 --values 2..4x3 --target 1..900 --ops add,sub,mul,div,concat");
    here.run(&format!("census {game} --columns complexity --out rows.jsonl"), 0);
    let (report, notes) = here.run(&format!("verify rows.jsonl {game} --full"), 0);
    assert!(
        notes.contains("will take roughly") && report.contains("by the engine's"),
        "{notes}{report}"
    );
    assert!(report.ends_with("ok: every column of every row was checked\n"), "{report}");

    let text = here.read("rows.jsonl");
    here.write("changed.jsonl", text.replacen("\"complexity\":", "\"complexity\":1", 1));
    assert!(
        here.run(&format!("verify changed.jsonl {game} --full"), 1).0.contains("`complexity` is 1")
    );
}

#[test]
fn the_digest_depends_on_the_rows_alone() {
    let kinds = ["--columns all", "--columns needs", "--by hand", "--by target"];
    let mut digests = Vec::new();
    for kind in kinds {
        let (here, game) = (Scratch::new(), "--cards 3 --values 1..4 --target=-5..1100");
        let digest = |line: String| here.json(&line, 0)["digest"].as_str().unwrap().to_owned();
        let first = digest(format!("census {game} {kind} --out a.parquet --threads 1"));
        for out in ["a.csv", "a.jsonl"] {
            assert_eq!(digest(format!("census {game} {kind} --out {out} --method search")), first);
            assert_eq!(digest(format!("summary {out} {game}")), first, "{kind} {out}");
        }
        for index in 0..3 {
            here.run(&format!("census {game} {kind} --shard {index}/3 --out run"), 0);
        }
        assert_eq!(digest("merge run".into()), first);
        assert_eq!(digest("summary a.parquet".into()), first);
        assert!(here.read("run/manifest.json").contains(&first));
        digests.push(first);
    }
    digests.sort();
    digests.dedup();
    assert_eq!(digests.len(), kinds.len());
}

#[test]
fn rows_that_do_not_have_their_stated_digest_fail() {
    let here = Scratch::new();
    let digest = here.json("census --cards 3 --out run", 0)["digest"].take();
    let checked = here.json("verify run", 0);
    assert_eq!((&checked["digest"], &checked["digest_is_stated"]), (&digest, &json!(true)));
    here.write(
        "run/manifest.json",
        here.read("run/manifest.json").replace(digest.as_str().unwrap(), "0"),
    );
    assert!(here.run("verify run", 1).0.contains("were written with 0"));
    assert!(here.run("summary run", 0).1.contains("whose digest is 0"));
}

#[test]
fn columns_that_are_no_part_of_the_census_are_named() {
    let here = Scratch::new();
    here.run("census --cards 2 --columns witness --out rows.csv", 0);
    let rows = here.read("rows.csv").replace('\n', ",9,9\n").replacen(",9,9", ",mine,witness", 1);
    here.write("more.csv", rows);
    let report = here.run("verify more.csv --cards 2", 0).0;
    assert!(report.ends_with("not checked in every row: mine, witness (column 7)\n"), "{report}");
    let checked = here.json("verify more.csv --cards 2", 0);
    assert_eq!(checked["complete"], false);
    assert_eq!(checked["columns"]["mine"]["status"], "not_checked");
}
