//! `threshold`, against censuses and against itself.

use serde_json::Value;

use crate::Scratch;

/// The report, whether or not a threshold was found.
fn found(here: &Scratch, game: &str) -> Value {
    let output = here.command(&format!("threshold {game} --json")).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Larger sizes come from adding pairs to smaller failures; a census of each size must agree.
#[test]
fn it_agrees_with_a_census_of_each_size() {
    let here = Scratch::new();
    let games = [
        "--values 1..4 --copies unlimited --target 41",
        "--values 0..2,7 --copies 3 --steps positive --target 5",
        "--values 2,9 --ops add,mul",
    ];
    for game in games {
        for size in found(&here, game)["sizes"].as_array().unwrap() {
            let options = format!("--cards {} --columns solvable --force", size["cards"]);
            let census = here.json(&format!("census {game} {options} --out a.parquet"), 0);
            assert_eq!(size["unsolvable"], census["unsolvable"], "{game}");
        }
    }
    assert_eq!(here.json("threshold --deck ten --copies unlimited", 0)["larger_sizes"], "argument");
    assert_eq!(here.json("threshold --max-cards 5", 1)["larger_sizes"], "unchecked");
}

#[test]
fn targets_together_have_the_results_of_each_alone() {
    let here = Scratch::new();
    let targets = ["-7", "0", "5", "19", "43", "64"];
    let games = [
        "--values 1..4 --copies unlimited",
        "--values 1..5 --copies unlimited --steps natural",
        "--values 2..4 --copies 3 --use any",
    ];
    for game in games {
        let alone = targets.map(|target| found(&here, &format!("{game} --target={target}")));
        let together = found(&here, &format!("{game} --target={}", targets.join(",")));
        assert_eq!(together, Value::from(alone), "{game}");
    }
}

#[test]
fn it_stops_with_the_reason_where_no_size_can_work() {
    let cases = [
        ("--deck digits", "makes nothing but 0"),
        ("--values 1..3 --copies unlimited --ops mul,div", "makes nothing but 1"),
        ("--values 5,6 --copies unlimited --ops add,sub,mul", "makes only multiples of 5"),
        ("--steps natural --target=-1", "the rules let no step give -1"),
    ];
    for (game, reason) in cases {
        let report = Scratch::new().json(&format!("threshold {game}"), 1);
        assert!(report["explanation"].as_str().unwrap().ends_with(reason), "{game}: {report}");
        assert_eq!(report["threshold"], Value::Null);
    }
}
