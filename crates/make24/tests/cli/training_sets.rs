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
