use serde_json::json;

use crate::Scratch;

/// The claims hold the counts of four to eight cards, Countdown, Krypto and the extra operators.
#[test]
fn every_built_in_claim_comes_out_as_expected() {
    let report = Scratch::new().json("reproduce", 0);
    let claims = report["claims"].as_array().unwrap();
    let count = |verdict: &str| claims.iter().filter(|claim| claim["verdict"] == verdict).count();
    assert_eq!((count("erratum"), count("comparison"), count("match")), (6, 1, claims.len() - 7));

    let ranks = claims.iter().find(|claim| claim["claim"] == "hardest-ranks").unwrap()["computed"]
        .as_array()
        .unwrap();
    let rank = |line: &serde_json::Value| {
        line.as_str().unwrap().split(' ').nth(5).unwrap().parse::<u32>().unwrap()
    };
    assert!(ranks.iter().filter(|line| rank(line) <= 20).count() >= 12);
}

#[test]
fn a_users_own_claims_are_computed() {
    let here = Scratch::new();
    here.write(
        "mine.toml",
        "[[claim]]\nid = 'mine'\ngame = { cards = 2 }\nmeasure = 'solvable'\npublished = 4\n",
    );
    let claim = &here.json("reproduce --claims mine.toml", 1)["claims"][0];
    assert_eq!((&claim["computed"], &claim["verdict"]), (&json!(5), &json!("MISMATCH")));
    here.write("mine.toml", "[[claim]]\nid = 'mine'\nmeasure = 'guess'\n");
    here.fails("reproduce --claims mine.toml", 2, "line 3");
    here.fails("reproduce nothing-by-this-name", 2, "no claim");
}

#[test]
fn solve_lists_counts_and_explains() {
    let here = Scratch::new();
    let solved = here.json("solve a,2 3,4 --limit 2", 0);
    assert_eq!((&solved["expressions"], &solved["solutions"]), (&json!(242), &json!(3)));
    let lines = |solved: &serde_json::Value| -> Vec<_> {
        solved["listed"].as_array().unwrap().iter().map(|one| one["expression"].clone()).collect()
    };
    assert_eq!(lines(&solved), ["3*1*2*4", "(4+2)*(3+1)"]);
    assert_eq!(lines(&here.json("solve 1 2 3 4", 0)), ["3*1*2*4", "(4+2)*(3+1)", "(3+1+2)*4"]);
    assert_eq!(
        (&solved["listed"][0]["expression"], &solved["listed"][0]["cost"]),
        (&solved["witness"], &solved["complexity"])
    );
    assert!(here.run("solve 3 3 8 8 --explain", 0).0.contains("8 / (1/3) = 24"));
    assert_eq!(here.json("solve 3 3 8 8 --steps integer", 1)["nearest"]["value"], "23");
    assert_eq!(here.json("solve 1 2 3 4 5 6 7 8 9 10 J Q K", 0)["solutions"], json!(null));
    assert_eq!(here.json("solve K Q 4 --deck faces-ten", 0)["hand"], "4 10 10");
    assert_eq!(here.json("solve 1 1 1 2 --ops add,sub,mul,div,factorial", 0)["solvable"], true);
    here.fails("solve 1 2 three", 2, "not a card");
    here.fails("solve 1 2.5", 2, "not a card");
    here.fails("solve 1 2 12 --deck ten", 2, "cannot deal");
}

#[test]
fn reach_filters_its_values() {
    let values = &Scratch::new().json("reach 1 2 3 4 --whole --range 24..29", 0)["values"];
    let listed: Vec<_> = values.as_array().unwrap().iter().map(|one| &one["value"]).collect();
    assert_eq!(listed, ["24", "25", "26", "27", "28"]);
    assert_eq!((&values[0]["value"], &values[0]["expressions"]), (&json!("24"), &json!(242)));
}

#[test]
fn summary_ranks_the_targets() {
    let here = Scratch::new();
    here.run("census --target 18,24,28,30,36 --columns solvable --out a.parquet", 0);
    let summary = here.json("summary a.parquet", 0);
    let order: Vec<_> = summary["targets"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["target"].as_i64().unwrap())
        .collect();
    assert_eq!(order, [18, 24, 36, 30, 28]);
}

#[test]
fn construct_points_to_solve_for_other_hands() {
    let here = Scratch::new();
    let (steps, _) = here.run("construct J Q K A 1 1 1 1 1 --deck faces-one --explain", 0);
    assert!(steps.contains("1 1 1 1 1 4 by a case that the paper leaves open"), "{steps}");
    here.fails("construct 1 2 3 4", 2, "solve");
    here.fails("construct 1 2 3 4 5 6 7 8 K", 2, "solve");
}

#[test]
fn each_help_ends_in_examples_that_run() {
    let (overall, _) = Scratch::new().run("--help", 0);
    let listed = overall.split("Commands:\n").nth(1).unwrap().lines();
    let listed = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let commands = listed.filter_map(|line| line.split_whitespace().next());
    for command in commands.filter(|&command| command != "help").chain([""]) {
        let here = Scratch::new();
        let (help, _) = here.run(&format!("{command} --help"), 0);
        let examples = help.split_once("\nExample").unwrap().1.lines();
        let examples = Vec::from_iter(examples.filter_map(|line| line.strip_prefix("  make24 ")));
        assert!(examples.iter().any(|example| example.starts_with(command)), "{help}");
        examples.iter().for_each(|example| _ = here.run(&example.replace('"', "'"), 0));
    }
}
