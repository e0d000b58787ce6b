//! The options of `sample` that make a data set for a trainer.

use serde_json::{Value, json};

use crate::Scratch;

#[test]
fn a_layout_carries_a_prompt_with_the_rules_and_the_game() {
    let here = Scratch::new();
    let options = "20 --game countdown --seed 3";
    let [plain, trl, verl] = ["", "--layout trl", "--layout verl"]
        .map(|layout| here.table(&format!("sample {options} {layout}")));
    for ((plain, trl), verl) in plain.iter().zip(&trl).zip(&verl) {
        assert_eq!([&trl["nums"], &trl["target"]], [&plain["nums"], &plain["target"]]);
        assert_eq!(
            verl["reward_model"]["ground_truth"],
            json!({"nums": plain["nums"], "target": plain["target"], "game": trl["game"]})
        );
        assert_eq!(verl["prompt"], trl["prompt"]);
    }
    let prompt = trl[0]["prompt"][0]["content"].as_str().unwrap();
    assert!(
        prompt.contains("at most once") && prompt.contains("whole number above zero"),
        "{prompt}"
    );
    assert_eq!(verl[19]["extra_info"]["index"], 19);
    here.fails("sample 5 --layout trl --out x.xlsx", 2, "a worksheet has none");

    let odd = Vec::from_iter((1..400).step_by(2).map(|target| target.to_string())).join(",");
    let row = here.table(&format!("sample 1 --target {odd} --use any --layout trl")).remove(0);
    assert_eq!(row["game"], "--cards 4 --use any");
}

#[test]
fn a_completion_is_a_valid_answer() {
    let here = Scratch::new();
    let template = "--completion '{steps}. Answer: {witness}'";
    for layout in ["", "--layout trl", "--layout verl"] {
        here.run(&format!("sample 40 --unsolvable 25% --ops +sqrt {template} {layout} --seed 1 --out s.parquet --force"), 0);
        assert_eq!(
            here.json("grade s.parquet --answer-column completion --out g.csv --force", 0)["valid"],
            40
        );
    }
    here.fails("sample 5 --completion hello", 2, "{steps}");
    here.write("hands.txt", "3 3 8 8\n1 1 1 1\n");
    let rows = here.table("annotate hands.txt --columns steps");
    assert_eq!(
        [&rows[0]["steps"], &rows[1]["steps"]],
        [&json!("8 / 3 = 8/3, 3 - (8/3) = 1/3, 8 / (1/3) = 24"), &Value::Null]
    );
    assert!(rows[0].get("witness").is_none());
}

#[test]
fn a_folder_has_a_file_for_each_side() {
    let here = Scratch::new();
    here.run("sample 50 --split train=80,test=20 --seed 1 --out data/", 0);
    assert_eq!(here.names("data"), ["test.parquet", "train.parquet"]);
    let test = here.table("grade data/test.parquet");
    assert!(test.len() == 10 && test.iter().all(|row| row["split"] == "test"));
    here.fails("sample 50 --split train=80,test=20 --out data/", 2, "--force");
    here.fails("sample 50 --split train=1,All=1 --out data/", 2, "no side can be named all");
    here.fails("sample 50 --split ../up=1 --out data/", 2, "cannot name a file");
}

#[test]
fn force_replaces_all_of_an_earlier_sample_and_nothing_else() {
    let here = Scratch::new();
    here.run("sample 50 --split train=80,val=20 --seed 1 --out k/", 0);
    assert!(here.read("k/README.md").contains("path: val.parquet"));
    here.run("sample 5 --out k/own.parquet", 0);
    here.write("k/notes.parquet", "mine");
    here.fails("sample 50 --split easy=1,hard=1 --out k/", 2, "--force");
    let (_, notes) = here.run("sample 50 --split train=90,test=10 --seed 2 --force --out k/", 0);
    assert_eq!(here.names("k"), ["notes.parquet", "own.parquet", "test.parquet", "train.parquet"]);
    assert!(notes.contains("own.parquet is not of this sample"), "{notes}");

    here.fails("sample 50 --split train=1,notes=1 --force --out k/", 2, "notes.parquet is no side");
    here.write("k/README.md", "mine");
    here.fails("sample 50 --split train=1,val=1 --force --out k/", 2, "README.md is not as make24");
    here.run("sample 50 --force --out k/", 0);
    assert_eq!(here.names("k"), ["README.md", "notes.parquet", "own.parquet", "train.parquet"]);
    assert_eq!([here.read("k/README.md"), here.read("k/notes.parquet")], ["mine"; 2]);
}

#[test]
fn matched_targets_say_nothing_of_the_label() {
    let here = Scratch::new();
    let line = "sample 400 --cards 3..4 --values 1..20 --target 10..200 --unsolvable 50% --seed 5";
    let of_kind = |rows: &[Value], solvable: bool, key: &dyn Fn(&Value) -> String| {
        let mut keys =
            Vec::from_iter(rows.iter().filter(|row| row["solvable"] == solvable).map(key));
        keys.sort();
        keys
    };
    let (plain, matched) = (here.table(line), here.table(&format!("{line} --match-targets")));
    let size_and_target =
        |row: &Value| format!("{} {}", row["nums"].as_array().unwrap().len(), row["target"]);
    assert_eq!(
        of_kind(&matched, false, &size_and_target),
        of_kind(&matched, true, &size_and_target)
    );
    assert_ne!(of_kind(&plain, false, &size_and_target), of_kind(&plain, true, &size_and_target));
    assert_eq!(
        of_kind(&matched, true, &Value::to_string),
        of_kind(&plain, true, &Value::to_string)
    );
    assert_eq!(here.table(&format!("{line} --match-targets --threads 1")), matched);

    // Every hand of four of these makes 2, so that target passes its turns on.
    let (_, notes) = here
        .run("sample 40 --values 1..6 --target 2,47 --unsolvable 50% --match-targets --seed 1", 0);
    assert!(notes.contains("took another of the sample's targets"), "{notes}");
    here.fails("sample 9 --match-targets", 2, "--unsolvable");
}

fn cards_of(row: &Value) -> Vec<i64> {
    row["hand"].as_str().unwrap().split(' ').map(|card| card.parse().unwrap()).collect()
}

fn has_fraction(row: &Value) -> bool {
    row["steps"].as_str().unwrap().split(' ').any(|word| word.len() > 1 && word.contains('/'))
}

#[test]
fn a_worked_answer_has_whole_steps_if_any_solution_does() {
    let here = Scratch::new();
    here.write("in.csv", "hand,target\n5 7 8 8,24\n6 37 79 97,790\n3 3 8 8,24\n");
    let commands = [
        "sample 1362 --columns steps,needs",
        "sample 300 --cards 5..6 --values 1..100 --target 1..999 --seed 1 --columns steps,needs",
        "annotate in.csv --columns steps,needs",
        "solve 6 37 79 97 --target 790 --columns steps,needs",
    ];
    for row in commands.iter().flat_map(|command| here.table(command)) {
        assert_eq!(has_fraction(&row), row["needs"].to_string().contains("fraction"), "{row}");
    }
}

#[test]
fn a_bare_card_is_an_answer_only_when_asked_for() {
    let here = Scratch::new();
    let trivial = |options: &str| {
        let rows = here.table(&format!("sample 200 --use any --target 1..20 --seed 1 {options}"));
        rows.iter().filter(|row| cards_of(row).contains(&row["target"].as_i64().unwrap())).count()
    };
    assert_eq!(trivial(""), 0);
    assert_eq!(trivial("--keep cards_used=1"), 200);
}

#[test]
fn no_hand_contains_one_on_another_side_with_the_same_target() {
    let here = Scratch::new();
    for options in [
        "--target 1..99",
        "--target 24 --values 1..30",
        "--target 1..9 --split-by puzzle --unsolvable 10%",
    ] {
        let rows = here.table(&format!(
            "sample 1000 --cards 3..4 --use any --split train=80,test=20 --seed 1 {options}"
        ));
        let (test, train): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row["split"] == "test");
        assert_eq!((train.len(), test.len()), (800, 200));
        let contains = |outer: &Value, inner: &Value| {
            let mut outer = cards_of(outer).into_iter();
            cards_of(inner).iter().all(|card| outer.any(|own| own == *card))
        };
        for (a, b) in test.iter().flat_map(|a| train.iter().map(move |b| (a, b))) {
            assert!(a["target"] != b["target"] || !(contains(a, b) || contains(b, a)), "{a} {b}");
        }
    }
}

#[test]
fn hands_and_targets_may_both_be_held_out() {
    let here = Scratch::new();
    let line = "sample 2000 --target 1..100 --split a=80,b=15,c=5 --split-by hand,target --unsolvable 10% --seed 1";
    let rows = here.table(line);
    assert_eq!(rows, here.table(&format!("{line} --threads 1")));
    let rows_of = |side: &str| rows.iter().filter(|row| row["split"] == side).count();
    assert_eq!(["a", "b", "c"].map(rows_of), [1600, 300, 100]);
    assert_eq!(rows.iter().filter(|row| row["solvable"] == false).count(), 200);
    for column in ["hand", "target"] {
        let mut sides = std::collections::HashMap::new();
        assert!(
            rows.iter()
                .all(|row| *sides.entry(&row[column]).or_insert(&row["split"]) == &row["split"])
        );
    }
    here.fails("sample 10 --split a=1,b=1 --split-by hand,target", 2, "1 different target(s)");
}

#[test]
fn targets_may_have_equal_shares() {
    let here = Scratch::new();
    let line =
        "sample 600 --cards 3 --values 1..100 --target 1..300 --weight target --levels 3 --seed 1";
    let rows = here.table(line);
    assert_eq!(rows, here.table(&format!("{line} --threads 1")));
    assert!((1..=300).all(|target| rows.iter().filter(|row| row["target"] == target).count() == 2));
    // No two cards make 997, so its turns pass to the other target.
    let rows = here.table("sample 4 --cards 2 --target 12,997 --weight target");
    assert!(rows.len() == 4 && rows.iter().all(|row| row["target"] == 12));
}

#[test]
fn the_layout_of_trl_has_a_valid_completion_by_default() {
    let here = Scratch::new();
    here.run(
        "sample 40 --target 1..99 --unsolvable 10% --layout trl --seed 1 --out trl.parquet",
        0,
    );
    assert_eq!(
        here.json("grade trl.parquet --answer-column completion --out graded.jsonl", 0)["valid"],
        40
    );
}

#[test]
fn the_key_of_a_worksheet_has_words_and_the_way_to_the_nearest_value() {
    let here = Scratch::new();
    here.run("sample 2 --values 1,6 --unsolvable 50% --columns steps,novice_difficulty --seed 1 --out w.xlsx", 0);
    let rows = here.table("annotate w.xlsx --sheet Answers --columns nearest_whole");
    let missed = rows.iter().find(|row| row["solvable"] == false).unwrap();
    assert!(
        missed.get("Steps").is_some() && missed.get("Difficulty for beginners").is_some(),
        "{missed}"
    );
    let way = missed["Answer"].as_str().unwrap().strip_prefix("no solution; nearest: ").unwrap();
    let (hand, nearest) = (missed["hand"].as_str().unwrap(), &missed["nearest_whole"]);
    here.run(&format!("grade --hand '{hand}' --target {nearest} --answer '{way}'"), 0);
}
