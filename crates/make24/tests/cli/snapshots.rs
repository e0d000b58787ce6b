//! What the commands print, and the Rust API that is documented. Programs rely on both.
//!
//! A transcript in `tests/snapshots` has each command after `$`, then its standard output, its
//! standard error after `!`, and its exit status after `?`. `$ cat` shows a file. With
//! `SNAPSHOTS=overwrite` these tests write what they find.

use std::path::Path;

use snapbox::{Data, assert_data_eq};

use crate::Scratch;

const SNAPSHOTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots");

/// Holds the snapshot `name` to what `redo` makes of its own text.
fn assert_unchanged(name: &str, redo: impl FnOnce(&str) -> String) {
    let path = Path::new(SNAPSHOTS).join(name);
    let now = redo(&std::fs::read_to_string(&path).unwrap());
    assert!(now.lines().count() > 10);
    assert_data_eq!(now, Data::read_from(&path, None).raw());
}

/// `difficulty` is stable only to nine decimals.
pub fn to_nine_decimals(text: &str) -> String {
    let cut = |after_point: &str| {
        let digits = after_point.bytes().take_while(u8::is_ascii_digit).count();
        format!(".{}{}", &after_point[..digits.min(9)], &after_point[digits..])
    };
    let mut pieces = text.split('.');
    pieces.next().unwrap().to_owned() + &pieces.map(cut).collect::<String>()
}

fn replay(name: &str) {
    let here = Scratch::new();
    here.copy_from(&Path::new(SNAPSHOTS).join("inputs"), ".");
    let entry = |line: &str| {
        let shown = match line.split_once(' ').unwrap() {
            ("cat", file) => here.read(file),
            (_, arguments) => {
                let output = here.command(arguments).output().unwrap();
                let stderr = String::from_utf8(output.stderr).unwrap();
                let stderr: String = stderr.lines().map(|line| format!("! {line}\n")).collect();
                let stdout = String::from_utf8(output.stdout).unwrap();
                format!("{stdout}{stderr}? {}", output.status.code().unwrap())
            }
        };
        format!("$ {line}\n{}\n", to_nine_decimals(shown.trim_end_matches('\n')))
    };
    assert_unchanged(name, |text| {
        text.lines().filter_map(|line| line.strip_prefix("$ ")).map(entry).collect()
    });
}

#[test]
fn census_merge_summary_and_verify() {
    replay("census.txt");
}

#[test]
fn commands_on_hands_and_claims() {
    replay("hands.txt");
}

#[test]
fn annotate_and_grade() {
    replay("user-files.txt");
}

#[test]
fn refusals() {
    replay("refusals.txt");
}

#[test]
fn every_flag_is_still_offered() {
    for line in include_str!("../snapshots/flags.txt").lines() {
        let (command, flags) = line.split_once(' ').unwrap();
        let (help, _) = Scratch::new().run(&format!("{command} --help"), 0);
        let offered: Vec<_> = help.split_whitespace().collect();
        flags.split(' ').for_each(|flag| assert!(offered.contains(&flag), "{command} {flag}"));
    }
}

#[test]
fn help_offers_an_option_of_a_game_only_where_it_has_an_effect() {
    let here = Scratch::new();
    here.write("hands.csv", "hand,answer\n3 8,3*8\n");
    let commands = [
        "census --dry-run",
        "sample 1",
        "solve 3 8",
        "moves 3 8",
        "reach 3 8",
        "threshold --max-cards 2",
        "annotate hands.csv",
        "grade hands.csv",
    ];
    for command in commands {
        let (help, _) = here.run(&format!("{command} --help"), 0);
        for (option, value) in [("--cards", "2"), ("--holding", "1:3")] {
            let is_offered = help.lines().any(|line| line.trim_start().starts_with(option));
            let output = here.command(&format!("{command} {option} {value}")).output().unwrap();
            assert_eq!(output.status.code() != Some(2), is_offered, "{command} {option}");
        }
    }
}

/// The types are spelt out, so that a change to any of them fails to compile.
#[test]
fn the_rust_api_keeps_its_names_and_types() {
    use make24::{Error, Game, Nearest, Reached, Solution, Solved, Step, Totals, Verdict};

    fn is_plain_data<T: Clone + std::fmt::Debug + PartialEq + Send + Sync>(_: &T) {}
    fn json(value: &impl serde::Serialize) -> String {
        serde_json::to_string(value).unwrap()
    }

    let game: Game = Game::default().preset("24").cards(2).deck("ten").values("3,4,8").copies(2);
    let game = game.target(24).ops("add,mul,sqrt").steps("any").using("all").unary_depth(1);
    let game = game.max_bits(20).columns("witness").threads(1).memory("100MB").clone();

    let solved: Solved = game.solve(&[8, 3], 24).unwrap();
    is_plain_data(&solved);
    let Solved { hand, target, solvable, witness, expressions, solutions, .. } = solved.clone();
    let row: (String, i64, bool, Option<String>, Option<i64>, Option<i64>) =
        (hand, target, solvable, witness, expressions, solutions);
    assert_eq!(row, ("3 8".into(), 24, true, Some("8*3".into()), Some(2), Some(1)));
    let scores: [Option<f64>; 2] = [solved.complexity, solved.difficulty];
    let Solution { expression, cost, steps, .. } = solved.listed[0].clone();
    let Step { step, cost: step_cost, .. } = steps[0].clone();
    assert_eq!((expression, step), ("8*3".to_owned(), "8 * 3 = 24".to_owned()));
    assert_eq!([Some(cost), Some(step_cost)], [scores[0]; 2]);

    let nearest: Option<Nearest> = Game::new().solve(&[1, 1], 3).unwrap().nearest;
    assert_eq!(json(&nearest), r#"{"value":"2","witness":"1+1"}"#);
    let reached: Vec<Reached> = Game::new().reach(&[2, 3]).unwrap();
    let first: (&String, u64, &String) =
        (&reached[0].value, reached[0].expressions, &reached[0].witness);
    assert_eq!(json(&first), r#"["-1",1,"2-3"]"#);
    let verdict: Verdict = Game::new().grade(&[4, 6], 24, "4+6").unwrap();
    let _: (bool, &'static str, &Option<String>) = (verdict.valid, verdict.reason, &verdict.value);
    assert_eq!(json(&verdict), r#"{"valid":false,"reason":"wrong_value","value":"10"}"#);

    let here = Scratch::new();
    let totals: Totals = game.census(here.path("run")).unwrap();
    assert_eq!(make24::summary(here.path("run")), Ok(totals.clone()));
    let counts: [u64; 3] = [totals.hands, totals.rows, totals.solvable];
    let rates: (f64, Option<f64>) = (totals.rate_by_draw, totals.rate_by_deal);
    assert_eq!((counts, rates), ([6, 6, 1], (2.0 / 9.0, Some(4.0 / 15.0))));

    // A setter never fails; the call that uses the game does.
    let refused: make24::Result<Solved> = Game::new().cards("many").solve(&[1], 1);
    let line = "--cards takes a whole number from 1 to 100, not \"many\"";
    assert_eq!(refused, Err(Error::Refused(line.to_owned())));
    assert!(matches!(make24::summary(here.path("absent")), Err(Error::Io(_))));
    here.write("broken.parquet", "PAR1");
    assert!(matches!(make24::summary(here.path("broken.parquet")), Err(Error::Damaged(_))));
    let _: &dyn std::error::Error = &Error::Cancelled;
    let status: u8 = make24::run(["make24", "solve", "1", "1"]);
    assert_eq!(status, 1);
}

/// Each line of `digests.tsv` has the digest of a census, and its options.
#[test]
fn varied_games_keep_their_digests() {
    let here = Scratch::new();
    let entry = |line: &str| {
        let (_, options) = line.split_once('\t').unwrap();
        let report = here.json(&format!("census {options} --force --out rows.parquet"), 0);
        format!("{}\t{options}\n", report["digest"].as_str().unwrap())
    };
    assert_unchanged("digests.tsv", |text| text.lines().map(entry).collect());
}
