//! One hand's table of targets, decimal targets, and tables of rates.

use serde_json::json;

use crate::Scratch;
use crate::grading::{column, with_rows};

#[test]
fn many_targets_end_in_a_tally() {
    let (text, _) = Scratch::new().run("solve 2 3 --target 1..9,1/2", 1);
    assert!(text.ends_with("2 3 makes 3 of 10 targets\nmissed: 1/2, 2..4, 7..9\n"), "{text}");
}

#[test]
fn the_rows_of_one_hand_are_those_of_a_census() {
    let here = Scratch::new();
    for options in ["--columns +hand_id,cards,deals,needs,nearest_whole", "--columns witness", ""] {
        let options =
            format!("--values 2,3,7 --copies 1 --target 1..30 --ops +factorial {options}");
        here.run(&format!("solve 7 3 2 {options} --out hand.jsonl --force"), 1);
        let census = here.table(&format!("census --cards 3 {options}"));
        for (line, whole) in here.read("hand.jsonl").lines().zip(&census) {
            let row: serde_json::Map<_, _> = serde_json::from_str(line).unwrap();
            assert!(
                row.len() >= 4
                    && row
                        .iter()
                        .filter(|(name, _)| *name != "difficulty")
                        .all(|(name, cell)| *cell == whole[name]),
                "{line} {whole}"
            );
        }
        assert_eq!(here.read("hand.jsonl").lines().count(), 30);
    }
    let (csv, notes) = here.run("solve 2 3 --target 1.5,6,7 --columns witness", 1);
    assert_eq!(
        csv,
        "hand,target,solvable,witness,exact_target\n2 3,,true,3/2,3/2\n2 3,6,true,2*3,6\n2 3,7,false,,7\n"
    );
    assert!(notes.contains("missed: 7"), "{notes}");
    here.run("solve 4 4 4 4 --ops all --target 1..9 --columns witness --out fours.parquet", 0);
    assert_eq!(here.json("grade fours.parquet --out graded.csv", 0)["valid"], 9);
}

#[test]
fn a_range_of_a_long_hand_fits_where_all_its_values_do_not() {
    let here = Scratch::new();
    let reach = "reach 1 2 3 4 5 6 7 8 9 --order fixed --ops +pow,+concat --memory 200MB";
    here.fails(reach, 2, "memory");
    let values = here.json(&format!("{reach} --whole --range 10957..10959"), 0)["values"].clone();
    assert_eq!(
        Vec::from_iter(values.as_array().unwrap().iter().map(|each| &each["value"])),
        ["10957", "10959"]
    );
}

#[test]
fn a_target_may_be_an_exact_decimal() {
    let here = Scratch::new();
    for (decimal, hand) in
        [("32.25", "129 4"), ("-0.125", "-1 8"), (".5", "1 2"), ("1.1250", "9 8"), ("24.0", "3 8")]
    {
        here.run(&format!("solve {hand} --target {decimal}"), 0);
    }
    here.fails("solve 9 8 --target 1.000", 2, "decimals or thousands");
    here.fails("census --target 2.5", 2, "5/2");
    let targets = [json!("1.1250"), json!(1.125), json!("1.125"), json!(1.0 / 3.0)];
    let here = with_rows(
        targets
            .iter()
            .map(|target| json!({"nums": [9, 8], "target": target, "answer": "9/8"}))
            .collect(),
    );
    assert_eq!(column(&here, "grade in", "valid").0, json!([true, true, null, null]));
}

#[test]
fn a_table_of_rates_names_only_what_differs() {
    let here = Scratch::new();
    here.run("census --cards 2 --out a.parquet", 0);
    here.run("census --cards 2 --ops +pow --target -1 --out b.parquet", 0);
    for ending in ["csv", "md", "tex"] {
        here.run(&format!("summary a.parquet b.parquet --out rates.{ending}"), 0);
    }
    assert!(
        here.read("rates.csv")
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("\"--ops add,sub,mul,div\",24,91,5,0.0549")
    );
    assert!(
        here.read("rates.md").contains("| `--ops add,sub,mul,div,pow` | -1 | 91 | 12 | 13.19% |")
    );
    assert!(
        here.read("rates.tex")
            .contains(r"\texttt{-{}-ops add,sub,mul,div,pow} & $-$1 & 91 & 12 & 13.19\% &")
    );
    assert!(here.run("summary a.parquet --table", 0).0.contains("--cards 2 --values 1..13 "));
    here.fails("summary a.parquet --out rates.csv", 2, "--force");
    here.fails("summary a.parquet --out rates.pdf", 2, ".csv, .md or .tex");
}
