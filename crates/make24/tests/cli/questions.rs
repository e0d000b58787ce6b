//! `--holding`, `--by`, and the columns that ask questions, held to the rows of a plain census.

use serde_json::{Value, json};

use crate::Scratch;

const GAME: &str = "--cards 3 --values 1..6x2,25x1,50x1 --target 10..40 --steps positive --use any";

fn rows(here: &Scratch, options: &str) -> Vec<Value> {
    here.table(&format!("census {options}"))
}

#[test]
fn holding_keeps_the_rows_of_the_whole_deck() {
    let (here, columns) = (Scratch::new(), "--columns cards,deals,witness,solutions");
    let held = |row: &Value, list: &[u64]| {
        let cards = row["cards"].as_array().unwrap().iter();
        cards.filter(|card| list.contains(&card.as_u64().unwrap())).count()
    };
    let mut expected = rows(&here, &format!("{GAME} {columns}"));
    expected.retain(|row| held(row, &[25, 50]) >= 1 && held(row, &[1, 2, 25]) == 1);
    let holdings = "--holding 1..2:25,50 --holding 1:1..2,25";
    assert_eq!(rows(&here, &format!("{GAME} {columns} {holdings}")), expected);

    let totals = here.json(&format!("census {GAME} {holdings} --out kept.parquet"), 0);
    let deals: u64 = expected.iter().map(|row| row["deals"].as_u64().unwrap()).sum();
    assert_eq!((&totals["rows"], &totals["deals"]), (&json!(expected.len()), &json!(deals)));
    assert_eq!(here.json("summary kept.parquet", 0)["game"]["holding"], "1:1..2,25,1..2:25,50");
    here.run("verify kept.parquet", 0);
}

#[test]
fn rows_by_hand_and_by_target_are_sums_of_the_puzzles() {
    let here = Scratch::new();
    let puzzles = rows(&here, &format!("{GAME} --columns orderings,deals"));
    let by_hand = rows(&here, &format!("{GAME} --by hand"));
    assert_eq!(by_hand.len() * 31, puzzles.len());
    for (row, puzzles) in by_hand.iter().zip(puzzles.chunks(31)) {
        let missed = || puzzles.iter().filter(|puzzle| puzzle["solvable"] == false);
        let expected = json!({
            "hand_id": puzzles[0]["hand_id"],
            "hand": puzzles[0]["hand"],
            "targets_made": 31 - missed().count(),
            "first_missed": missed().next().map(|puzzle| &puzzle["target"]),
        });
        assert_eq!(*row, expected);
    }

    let by_target = rows(&here, &format!("{GAME} --by target"));
    assert_eq!(by_target.len(), 31);
    for row in by_target {
        let ours = || puzzles.iter().filter(|puzzle| puzzle["target"] == row["target"]);
        let made = || ours().filter(|puzzle| puzzle["solvable"] == true);
        assert_eq!(row["hands_solvable"], made().count());
        for (rate, weight) in [("rate_by_draw", "orderings"), ("rate_by_deal", "deals")] {
            let weight = |puzzle: &Value| puzzle[weight].as_f64().unwrap();
            let expected = made().map(weight).sum::<f64>() / ours().map(weight).sum::<f64>();
            assert_eq!(row[rate].as_f64(), Some(expected));
        }
    }
}

#[test]
fn shards_and_summaries_agree_for_every_kind_of_row() {
    let kinds = ["--by hand", "--by target", "--columns needs,distance,cards_used"];
    for options in kinds.map(|kind| format!("{GAME} --holding 0..1:25,50 {kind}")) {
        let here = Scratch::new();
        let whole = here.json(&format!("census {options} --out whole.parquet"), 0);
        for index in 0..3 {
            here.run(&format!("census {options} --shard {index}/3 --out run"), 0);
        }
        for totals in [here.json("merge run", 0), here.json("summary run", 0)] {
            for key in ["hands", "rows", "solvable", "solvable_draws", "solvable_deals"] {
                assert_eq!(totals[key], whole[key], "{options}");
            }
        }
        assert!(here.rows("run") == here.rows("whole.parquet"), "{options}");
    }
}

#[test]
fn the_limit_on_rows_counts_those_written() {
    let (here, game) = (Scratch::new(), "--cards 6 --values 1..40 --target 1..10000 --dry-run");
    here.fails(&format!("census {game} --steps positive --columns solvable"), 2, "limit");
    assert_eq!(
        here.json(&format!("census {game} --steps positive --by target"), 0)["rows"],
        10_000
    );
}

#[test]
fn annotate_answers_the_same_questions() {
    let here = Scratch::new();
    here.write("hands.csv", "hand\n3 3 8 8\n1 1 1 2\n1 5 24 7\n");
    here.run("annotate hands.csv --columns nearest_whole,distance,needs --out all.jsonl", 0);
    here.run("annotate hands.csv --columns cards_used --use any --out any.jsonl", 0);
    let column = |file: &str, name: &str| -> Value {
        let cell = |line| serde_json::from_str::<Value>(line).unwrap()[name].take();
        here.read(file).lines().map(cell).collect()
    };
    assert_eq!(column("all.jsonl", "nearest_whole").as_array().unwrap()[..2], [24, 6]);
    assert_eq!(column("all.jsonl", "distance")[1], 18);
    assert_eq!(column("all.jsonl", "needs")[0], json!(["sub", "div", "fraction"]));
    assert_eq!(column("any.jsonl", "cards_used"), json!([2, null, 1]));
}

#[test]
fn bad_questions_name_their_cause() {
    let here = Scratch::new();
    here.fails("census --holding 5:1", 2, "a hand has 4");
    here.fails("census --holding 2", 2, "K:LIST");
    here.fails("census --holding 1:99", 2, "no such card");
    here.fails("census --holding 4:1 --holding 1:2", 2, "no hand");
    here.fails("census --by hand --columns witness", 2, "no column `witness`");
    here.fails("solve 1 2 3 4 --holding 1:1", 2, "no effect");
}

#[test]
fn solutions_are_counted_where_they_can_be() {
    let here = Scratch::new();
    let how = |options: &str| {
        here.json(&format!("census --cards 7 --columns all {options} --dry-run"), 0)["solutions"]
            .take()
    };
    for options in ["", "--use any", "--target 0", "--target=-24 --deck digits", "--steps positive"]
    {
        assert_eq!(how(options), "counted", "{options}");
    }
    assert_eq!(["--ops add,sub,mul", "--ops sub,mul,neg"].map(how), ["counted"; 2]);
    assert_eq!(how("--ops sub,mul"), "listed");
    assert_eq!(
        here.json("census --cards 6 --columns solutions --out six", 0)["solutions"],
        3_164_772
    );

    here.write("hands.csv", "hand\n2 3 4 6 8 10 12\n2 3 4 5 6 8 10 12\n");
    let (annotated, _) = here.run("annotate hands.csv --columns solutions", 0);
    assert!(annotated.contains(",29828,") && annotated.contains(",619700,"), "{annotated}");
    // The example of docs/solutions.md.
    let counts = rows(&here, "--cards 3 --values 2x2,3x1 --target 3,7 --method join");
    assert_eq!([&counts[0]["solutions"], &counts[1]["solutions"]], [1, 2]);
}
