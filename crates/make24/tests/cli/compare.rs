//! Several censuses at once: `compare`, `summary` and the `game` column.

use serde_json::{Value, json};

use crate::Scratch;

#[test]
fn compare_finds_the_hands_that_need_fractions() {
    let here = Scratch::new();
    here.run("census --out any.parquet", 0);
    here.run("census --steps integer --out whole", 0);
    let mut expected = here.table("census --columns needs");
    expected
        .retain(|row| row["needs"].as_array().is_some_and(|all| all.contains(&json!("fraction"))));
    let differing = here.table("compare any.parquet whole");
    let hands = |rows: &[Value]| Vec::from_iter(rows.iter().map(|row| row["hand"].clone()));
    assert_eq!((hands(&differing), differing.len()), (hands(&expected), 16));
    assert!(differing.iter().all(|row| row["witness_a"].is_string() && row["solvable_b"] == false));

    let totals = here.json("compare any.parquet whole --columns expressions", 0);
    let counts = |steps| here.table(&format!("census --steps {steps} --columns expressions"));
    let changed = counts("any").into_iter().zip(counts("integer")).filter(|(a, b)| a != b).count();
    assert_eq!(totals["differing_rows"], changed);
    assert_eq!([&totals["a"]["solvable_alone"], &totals["b"]["solvable_alone"]], [16, 0]);
    assert_eq!(here.json("compare whole whole --columns all", 0)["differing_rows"], 0);
}

#[test]
fn rows_are_matched_by_hand_and_target_across_decks() {
    let here = Scratch::new();
    here.run("census --values 1..10 --target 23..24 --out a.parquet", 0);
    here.run("census --values 9..13 --target 24..26 --out b.parquet", 0);
    let totals = here.json("compare a.parquet b.parquet --columns solutions,witness", 0);
    assert_eq!([&totals["shared_rows"], &totals["differing_rows"]], [5, 0]);
    assert_eq!([&totals["a"]["rows_of_its_own"], &totals["b"]["rows_of_its_own"]], [1425, 205]);

    here.run("census --cards 3 --columns solvable --out three.parquet", 0);
    here.run("census --by hand --out hands.parquet", 0);
    here.fails("compare a.parquet three.parquet", 2, "nothing to compare");
    here.fails("compare a.parquet hands.parquet", 2, "the same --by");
    here.fails("compare a.parquet three.parquet --columns witness", 2, "cannot be compared");
}

#[test]
fn a_summary_of_several_has_a_row_for_each_game_and_target() {
    let here = Scratch::new();
    let mut expected = Vec::new();
    for (name, game) in [("a.parquet", "--values 1..10"), ("b", "--cards 3 --steps integer")] {
        let rows = here.table(&format!("census {game} --target 23..24 --columns game"));
        here.run(&format!("census {game} --target 23..24 --columns game --out {name}"), 0);
        here.run(&format!("verify {name}"), 0);
        for target in [23, 24] {
            let made = rows.iter().filter(|row| row["target"] == target && row["solvable"] == true);
            expected.push(json!([rows[0]["game"], target, made.count()]));
        }
    }
    let table = here.json("summary a.parquet b", 0);
    let row = |row: &Value| json!([row["game"], row["target"], row["solvable"]]);
    assert_eq!(Vec::from_iter(table.as_array().unwrap().iter().map(row)), expected);
    assert_eq!(expected[1], json!(["--cards 4 --values 1..10 --target 23..24", 24, 566]));
    assert_eq!(here.json("summary b --table", 0).as_array().unwrap().len(), 2);
}
