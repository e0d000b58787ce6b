//! Tables of several hand sizes, of kept rows, of rates and of thresholds.

use serde_json::{Value, json};

use crate::Scratch;

type Passes<'t> = &'t dyn Fn(&Value) -> bool;

fn with_size(mut row: Value, size: usize) -> Value {
    row["size"] = size.into();
    row
}

#[test]
fn a_table_of_several_sizes_has_the_census_of_each() {
    let here = Scratch::new();
    for options in ["--target 5..9 --by target", "--by hand --target 1..9", "--columns witness"] {
        let census = format!("census --values 1..5 {options}");
        let of_size = |size| {
            let rows = here.table(&format!("{census} --cards {size}"));
            rows.into_iter().map(move |row| with_size(row, size))
        };
        let expected = Vec::from_iter([2, 3, 5].into_iter().flat_map(of_size));
        assert_eq!(here.table(&format!("{census} --cards 2..3,5")), expected);
        let digests = here.json(&format!("{census} --cards 2..3 --force --out all.csv"), 0);
        let alone = here.json(&format!("{census} --cards 3 --force --out one.csv"), 0);
        assert_eq!(digests["sizes"][1]["digest"], alone["digest"]);
    }
    here.fails("census --cards 2..3 --shard 0/2 --out run", 2, "does not take --shard");
}

#[test]
fn a_table_of_rates_ends_with_what_every_hand_of_each_size_makes() {
    let here = Scratch::new();
    here.run("census --cards 3..4 --values 1..2 --target 1..5 --by target --out t.parquet", 0);
    let (printed, _) = here.run("summary t.parquet", 0);
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let last_lines = Vec::from_iter(printed.lines().rev().take(2).map(words));
    assert_eq!(last_lines, ["--cards 4 5 1..4", "--cards 3 4 1..3"]);
}

#[test]
fn each_size_of_a_table_is_summarised_and_verified() {
    let here = Scratch::new();
    for (file, game) in [("t.parquet", ""), ("t.csv", "--cards 2..4"), ("t.jsonl", "--cards 2..4")]
    {
        here.run(&format!("census --cards 2..4 --columns witness,expressions --out {file}"), 0);
        let rates = here.json(&format!("summary {file} {game}"), 0);
        let solvable = Vec::from_iter(rates.as_array().unwrap().iter().map(|row| &row["solvable"]));
        assert_eq!(solvable, [5, 111, 1362]);
        let report = here.json(&format!("verify {file} {game}"), 0);
        assert_eq!(
            [&report["complete"], &report["sizes"][2]["rows"]],
            [&json!(true), &json!(1820)]
        );
    }
    here.fails("compare t.parquet t.parquet", 2, "several hand sizes");

    let text = here.read("t.csv");
    let last_of_three = text.lines().rfind(|line| line.starts_with("3,")).unwrap();
    here.write("short.csv", text.replace(&format!("{last_of_three}\n"), ""));
    let report = here.json("verify short.csv --cards 2..4", 1);
    let passed = Vec::from_iter(report["sizes"].as_array().unwrap().iter().map(|size| &size["ok"]));
    assert_eq!(passed, [true, false, true]);
    assert!(here.run("verify t.csv --cards 2..3", 1).0.contains("`size` is none of its game's"));
}

#[test]
fn keep_writes_the_rows_that_pass_and_they_are_no_census() {
    let here = Scratch::new();
    let all = here.table("census --values 1..9 --columns +needs");
    let number = |row: &Value, name: &str| row[name].as_f64();
    let tests: [(_, Passes<'_>); 4] = [
        ("solvable=false", &|row| row["solvable"] == false),
        ("solutions=1 --keep deals!=256", &|row| row["solutions"] == 1 && row["deals"] != 256),
        ("difficulty=7..", &|row| number(row, "difficulty").is_some_and(|score| score >= 7.0)),
        ("needs=div", &|row| {
            row["needs"].as_array().is_some_and(|all| all.contains(&"div".into()))
        }),
    ];
    for (test, passes) in tests {
        let expected = Vec::from_iter(all.iter().filter(|row| passes(row)).cloned());
        assert!(!expected.is_empty(), "{test}");
        assert_eq!(
            here.table(&format!("census --values 1..9 --columns +needs --keep {test}")),
            expected
        );
    }
    // A column that is tested need not be written.
    let (text, _) =
        here.run("census --values 3,8 --columns solvable --keep needs=fraction --out -", 0);
    assert_eq!(text, "hand_id,hand,target,solvable\n2,3 3 8 8,24,true\n");

    for file in ["kept.parquet", "kept.csv"] {
        here.run(&format!("census --keep hand_id=0..1818 --out {file}"), 0);
        here.run(&format!("summary {file}"), 2);
    }
    here.fails("verify kept.parquet", 2, "rows that passed --keep");
    here.run("verify kept.csv", 1);
    here.fails("census --keep level=1 --out -", 2, "no levels");
}

#[test]
fn standard_output_has_the_text_of_a_file() {
    let (here, census) =
        (Scratch::new(), "census --cards 2 --ops +neg --target -24 --columns +game");
    here.run(&format!("{census} --out file.csv"), 0);
    assert_eq!(here.run(&format!("{census} --out -"), 0).0, here.read("file.csv"));
    assert_eq!(
        here.run("census --keep solutions=99 --columns solvable --out -", 0).0.lines().count(),
        1
    );
}

#[test]
fn a_grid_lays_games_against_targets() {
    let here = Scratch::new();
    here.run("census --cards 3..4 --target -1,24 --by target --out sizes.parquet", 0);
    here.run("census --steps integer --out whole.parquet", 0);
    let grid = "summary sizes.parquet whole.parquet --grid";
    let rows = here.json(&format!("{grid} --weight deal"), 0);
    assert_eq!(rows[1]["cards 4, steps any"], 217_817.0 / 270_725.0);
    assert_eq!(rows[0]["cards 4, steps integer"], Value::Null);
    assert!(here.run(grid, 0).0.ends_with("each rate is by hand; --weight chooses another\n"));
    for ending in ["csv", "md", "tex"] {
        here.run(&format!("{grid} --out grid.{ending}"), 0);
    }
    assert!(here.read("grid.csv").ends_with(&format!(",{}\n", 1346.0 / 1820.0)));
    assert!(here.read("grid.md").ends_with("| 24 | 24.40% | 74.84% | 73.96% |\n"));
    assert!(here.read("grid.tex").contains("\n$-$1 & "));
}

#[test]
fn summary_names_the_targets_that_every_hand_makes() {
    let here = Scratch::new();
    here.run("census --cards 6 --target 1..12 --by target --out six.parquet", 0);
    let summary = here.json("summary six.parquet", 0);
    assert_eq!(summary["targets_made_by_every_hand"], "1..7,9..12");
    assert_eq!(summary["least_target_missed"], 8);
}

#[test]
fn thresholds_are_one_table() {
    let here = Scratch::new();
    let rows = here.table("threshold --target 7..8");
    let row = json!({"target": 8, "threshold": 7, "holds_from": 7, "largest_failure": "1 12 12 12 13 13"});
    assert_eq!((rows.len(), &rows[1]), (2, &row));
    here.run("solve 1 12 12 12 13 13 --target 8", 1);
    assert_eq!(here.run("threshold --target 1..10", 0).0.lines().count(), 12);
    // A size that was only checked is no proof for the larger ones.
    here.run("threshold --target 8,500 --max-cards 5 --out open.csv", 1);
    assert!(here.read("open.csv").contains("\n500,,,"));
}

#[test]
fn size_is_a_column_and_grade_computes_the_groups_that_a_file_lacks() {
    let here = Scratch::new();
    let sample = here.table("sample 20 --cards 3..4 --seed 1 --columns size");
    assert!(sample.iter().all(|row| row["size"] == row["nums"].as_array().unwrap().len()));
    here.write("answers.csv", "hand,answer\n3 8,3*8\n1 3 8,3*8\n1 4 6,4*6*1\n3 3 8 8,8/(3-8/3)\n");
    assert_eq!(here.table("annotate answers.csv --columns size")[1]["size"], 3);
    here.run("annotate answers.csv --hand-column hand --columns size,solutions,difficulty --out full.csv", 0);
    for by in ["size", "difficulty", "solutions,answer,size"] {
        let groups = |file| {
            here.json(
                &format!("grade {file} --hand-column hand --by {by} --force --out out.csv"),
                0,
            )["by"]
                .clone()
        };
        assert!(groups("answers.csv").as_array().unwrap().len() >= 3);
        assert_eq!(groups("answers.csv"), groups("full.csv"));
    }
}

#[test]
fn solve_suggests_the_digits_of_a_year() {
    let here = Scratch::new();
    assert!(here.run("solve 2027 --ops all --target 1..10", 1).1.contains("write 2 0 2 7"));
    let (text, notes) = here.run("solve 1 2 3 4 5 6 7 8 9 --target 23..24", 0);
    assert_eq!((text.matches("the first solution found").count(), &*notes), (2, ""));
}
