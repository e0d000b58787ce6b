//! `sample`. The tests of `make24-census` hold its chances to a census.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::Scratch;

const WIDE: &str = "--cards 3..5 --values 1..100 --copies unlimited --target 1..200 --seed 7";

fn cells(rows: &[Value], column: &str) -> Vec<String> {
    rows.iter().map(|row| row[column].to_string().trim_matches('"').to_owned()).collect()
}

fn puzzles(rows: &[Value]) -> BTreeSet<(String, String)> {
    cells(rows, "hand").into_iter().zip(cells(rows, "target")).collect()
}

fn size(row: &Value) -> usize {
    row["nums"].as_array().unwrap().len()
}

fn counts<K: Ord>(rows: &[Value], key: impl Fn(&Value) -> K) -> Vec<usize> {
    let mut counts = BTreeMap::new();
    rows.iter().for_each(|row| *counts.entry(key(row)).or_default() += 1);
    counts.into_values().collect()
}

/// Each file starts with the command that wrote it. A change to one belongs in docs/upgrading.md.
#[test]
fn a_seed_gives_the_rows_that_it_always_has() {
    let here = Scratch::new();
    here.copy_from(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples"), ".");
    assert_eq!(here.names(".").len(), 8);
    for name in here.names(".") {
        let pinned = here.read(&name);
        let (line, rows) = pinned.split_once('\n').unwrap();
        for limits in ["--threads 1", "--threads 3 --memory 300MB"] {
            assert_eq!(here.run(&format!("{line} {limits}"), 0).0, rows, "{name} {limits}");
        }
    }
}

#[test]
fn a_fresh_seed_is_printed_and_gives_the_same_rows_again() {
    let here = Scratch::new();
    let (rows, notes) = here.run("sample 20", 0);
    let seed = notes.split_once("seed: ").unwrap().1.trim();
    assert_eq!(here.run(&format!("sample 20 --seed {seed}"), 0).0, rows);
    assert_ne!(here.run("sample 20", 0).0, rows);
}

#[test]
fn a_small_game_gives_all_its_puzzles_and_no_more() {
    let here = Scratch::new();
    let columns = "--columns all,novice_difficulty,needs,distance,game";
    let census = here.table("census --columns cards,orderings,deals,witness,expressions,solutions,complexity,novice_difficulty,needs,distance,game");
    let mut sample = here.table(&format!("sample 1820 --unsolvable 0.251648 {columns}"));
    sample.sort_by_key(|row| row["hand_id"].as_u64());
    for (ours, theirs) in sample.iter().zip(&census) {
        for (column, cell) in theirs.as_object().unwrap() {
            match (cell.as_f64(), ours[column].as_f64()) {
                (Some(cell), Some(ours)) => assert!((cell - ours).abs() < 1e-9, "{column}"),
                _ => assert_eq!(ours[column], *cell, "{column}"),
            }
        }
    }
    assert_eq!(puzzles(&here.table("sample 1362")).len(), 1362);
    here.fails("sample 1363 --out more.csv", 2, "found only 1362 of the 1363");
    here.fails("sample 459 --unsolvable 100%", 2, "found only 458 of the 459 unsolvable");
    here.fails("sample 1 --target 1000000", 2, "found only 0");
    assert!(!here.path("more.csv").exists());
}

#[test]
fn a_game_too_large_to_examine_gives_up() {
    let game = "--cards 8 --values 1..1000 --ops add --target 7";
    Scratch::new().fails(&format!("sample 1 {game}"), 2, "gave up");
}

#[test]
fn sizes_levels_and_sides_have_their_shares() {
    let here = Scratch::new();
    let rows =
        here.table(&format!("sample 600 {WIDE} --levels 4 --split a=80,b=20 --columns difficulty"));
    assert_eq!(puzzles(&rows).len(), 600);
    assert_eq!(counts(&rows, |row| (size(row), row["level"].as_u64())), [50; 12]);
    assert_eq!(counts(&rows, |row| row["split"].to_string()), [480, 120]);
    for (one, other) in rows.iter().flat_map(|one| rows.iter().map(move |other| (one, other))) {
        if size(one) == size(other) && one["level"].as_u64() < other["level"].as_u64() {
            assert!(
                one["difficulty"].as_f64().unwrap() < other["difficulty"].as_f64().unwrap() + 1e-6
            );
        }
    }
    // More columns choose no other puzzles.
    assert_eq!(puzzles(&here.table(&format!("sample 600 {WIDE}"))), puzzles(&rows));

    let (_, notes) = here.run("sample 300 --cards 2..4 --out some.csv", 0);
    assert!(notes.contains("hands of 2 cards gave 5 solvable puzzles, and there are no more"));
    assert_eq!(counts(&here.table("sample 205 --cards 2..4"), size), [5, 100, 100]);
}

#[test]
fn nothing_is_on_two_sides() {
    let here = Scratch::new();
    let straddlers = |by: &str, column: &str| {
        let rows =
            here.table(&format!("sample 2000 --cards 3 --target 1..30 --split a=1,b=1 {by}"));
        let (keys, sides) = (cells(&rows, column), cells(&rows, "split"));
        BTreeSet::from_iter(keys.iter().zip(&sides)).len() - BTreeSet::from_iter(&keys).len()
    };
    assert_eq!(straddlers("", "hand"), 0);
    assert_eq!(straddlers("--split-by target", "target"), 0);
    assert!(straddlers("--split-by puzzle", "hand") > 100);
}

#[test]
fn witnesses_and_steps_are_valid_answers_under_every_rule() {
    let games = [
        "--cards 1..6 --values 0..13 --target=-30..30",
        "--cards 3..5 --values 1..9 --target 1..30 --steps positive --use any",
        "--cards 2..3 --values 0..9 --target=-9..99 --ops add,sub,mul,div,pow,sqrt,factorial,primorial",
        "--cards 1..4 --values 0..9 --target=-30..30 --ops +neg",
        "--cards 1..3 --values 0..9 --target 0..99 --ops add,sub,mul,div,concat,decimal,repeat",
    ];
    let here = Scratch::new();
    for game in games {
        here.run(
            &format!(
                "sample 300 {game} --columns steps,complexity --seed 1 --force --out s.parquet"
            ),
            0,
        );
        let rules = game.find("--steps").or(game.find("--ops")).map_or("", |at| &game[at..]);
        for column in ["witness", "steps"] {
            let line = format!("grade s.parquet --answer-column {column} {rules}");
            let wrong: Vec<_> =
                here.table(&line).into_iter().filter(|row| row["valid"] != true).collect();
            assert_eq!(wrong, [] as [Value; 0], "{game}");
        }
    }
}

#[test]
fn nums_are_the_cards_shuffled_and_fill_the_prompt() {
    let rows =
        Scratch::new().table("sample 200 --seed 1 --prompt 'Make {target} from {nums}. {x}'");
    let mut sorted_already = 0;
    for row in &rows {
        let mut nums: Vec<u64> = serde_json::from_value(row["nums"].clone()).unwrap();
        let text =
            |nums: &[u64], between| Vec::from_iter(nums.iter().map(u64::to_string)).join(between);
        assert_eq!(row["prompt"], format!("Make 24 from {}. {{x}}", text(&nums, ", ")));
        sorted_already += usize::from(nums.is_sorted());
        nums.sort_unstable();
        assert_eq!(row["hand"], text(&nums, " "));
    }
    assert!(sorted_already < 40);
}

#[test]
fn keep_chooses_by_level_by_range_and_by_needs() {
    let here = Scratch::new();
    let census = here.table("census --columns solutions,complexity,needs");
    let check = |keep: &str, is_kept: &dyn Fn(&Value) -> bool| {
        let kept = census.iter().filter(|row| row["solvable"] == true && is_kept(row));
        let kept = puzzles(&Vec::from_iter(kept.cloned()));
        assert_eq!(puzzles(&here.table(&format!("sample {} {keep}", kept.len()))), kept);
        here.fails(&format!("sample {} {keep}", kept.len() + 1), 2, "no more");
    };
    let needs = |row: &Value, name| row["needs"].as_array().unwrap().contains(&json!(name));
    check("--keep needs=fraction", &|row| needs(row, "fraction"));
    check("--keep needs=div --keep needs!=fraction", &|row| {
        needs(row, "div") && !needs(row, "fraction")
    });
    check("--keep solutions=2..3,complexity=9.5..", &|row| {
        (2..=3).contains(&row["solutions"].as_u64().unwrap())
            && row["complexity"].as_f64() >= Some(9.5)
    });
    let hard = here.table("sample 100 --levels 4 --keep level=3..4 --score novice_difficulty");
    assert_eq!(
        counts(&hard, |row| row["level"].as_u64().filter(|&level| level >= 3).unwrap()),
        [50, 50]
    );
}

#[test]
fn excluded_hands_are_left_out_for_every_target() {
    let (here, game) = (Scratch::new(), "--cards 3 --values 1..5 --target 1..9");
    here.write("one.csv", "\u{feff}Puzzles;target\r\n3 1 2;99\r\n");
    here.write("two.jsonl", "{\"nums\": [4, 4, 5]}\n{\"nums\": [7, 7, 7, 7]}\n");
    let mut left = here.table(&format!("census {game}"));
    left.retain(|row| row["solvable"] == true && row["hand"] != "1 2 3" && row["hand"] != "4 4 5");
    let line = |size| format!("sample {size} {game} --exclude one.csv --exclude two.jsonl");
    assert_eq!(puzzles(&here.table(&line(left.len()))), puzzles(&left));
    here.fails(&line(left.len() + 1), 2, "no more");

    here.run("sample 1000 --out first.parquet", 0);
    here.fails("sample 363 --exclude first.parquet", 2, "found only 362");
    here.write("bad.csv", "hand\n1 2 3 4\n1 2 x 4\n");
    here.fails("sample 5 --exclude bad.csv", 2, "bad.csv");
}

#[test]
fn bad_samples_name_their_cause() {
    let here = Scratch::new();
    here.write("there.csv", "mine");
    let refusals = [
        ("0", "at least 1"),
        ("5 --cards 5..3", "5..3"),
        ("5 --split train", "train=90,test=10"),
        ("1 --split a=1,b=1", "too few"),
        ("5 --split-by target", "without --split"),
        ("5 --keep level=2", "without --levels"),
        ("5 --levels 3 --keep level=4", "none of the levels"),
        ("5 --keep needs=pow", "does not allow it"),
        ("5 --keep difficulty>3", "difficulty"),
        ("5 --score colour --levels 2", "novice_difficulty"),
        ("5 --unsolvable 10", "10%"),
        ("5 --weight deal --copies unlimited", "--weight draw"),
        ("5 --prompt hello", "{nums}"),
        ("5 --cards 12 --levels 2", "fewer --cards"),
        ("5 --out there.csv", "--force"),
    ];
    for (options, cause) in refusals {
        here.fails(&format!("sample {options}"), 2, cause);
    }
    assert_eq!(here.read("there.csv"), "mine");
}

#[test]
fn a_contradiction_is_refused_with_no_draw() {
    let here = Scratch::new();
    let contradictions = [
        ("target=25", ""),
        ("solutions=0", ""),
        ("solutions=1.2..1.8", ""),
        ("solutions=1..3,solutions!=1,2,3", ""),
        ("difficulty=..2,difficulty=3..", ""),
        ("needs=div,needs!=div", ""),
        ("distance=1..", ""),
        ("cards_used=3", ""),
        ("distance=0", "--unsolvable 50%"),
        ("complexity=0..", "--unsolvable 100%"),
    ];
    for (tests, more) in contradictions {
        let line = format!("sample 10 --cards 6 --values 1..100 --keep {tests} {more}");
        here.fails(&line, 2, &format!("puzzle of this game can pass --keep {tests};"));
    }
    for possible in
        ["cards_used=3 --cards 3..4", "solutions=0 --unsolvable 100%", "solutions!=1..2"]
    {
        assert_eq!(here.table(&format!("sample 2 --seed 1 --keep {possible}")).len(), 2);
    }
}

#[test]
fn giving_up_names_the_size_and_the_test() {
    let here = Scratch::new();
    let line = "sample 10 --values 1..100 --patience 0 --seed 1";
    let keep = "--cards 5 --keep target=24,solutions=999999,complexity=1..";
    let starved = "no new solvable puzzle of 5 cards that passes --keep solutions=999999;";
    here.fails(&format!("{line} {keep}"), 2, starved);
    let mixed = format!("{line} --cards 3..8 --unsolvable 100%");
    here.fails(&mixed, 2, "no new unsolvable puzzle of 8 cards;");
}
