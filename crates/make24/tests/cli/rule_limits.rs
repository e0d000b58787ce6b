//! `--unary-depth` and `--max-bits` are rules of the game, and scores are exact however wide a value is.

use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::json;

use crate::Scratch;

const BOTH: &str = "--unary-depth 1 --max-bits 128";

#[test]
fn every_result_states_the_limits() {
    let here = Scratch::new();
    here.write("in.txt", "4 4\n");
    let limits = json!({"unary_depth": 1, "max_bits": 128});
    let commands = [
        ("solve 2 2", limits.clone()),
        ("solve 2 2 --target 4,24 --out rows.csv --force", limits.clone()),
        ("moves 2 2", limits.clone()),
        ("reach 2 2", limits.clone()),
        ("annotate in.txt --out out.parquet --force", json!([limits])),
    ];
    for (command, expected) in commands {
        let line = format!("{command} --ops +factorial");
        assert!(here.run(&line, 0).0.contains(BOTH), "{line}");
        assert_eq!(here.json(&line, 0)["limits"], expected, "{line}");
    }
    let file = std::fs::File::open(here.path("out.parquet")).unwrap();
    let stored = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
    assert_eq!(stored.schema().metadata()["make24_limits"], limits.to_string());

    let (census, _) = here.run("census --cards 2 --ops +factorial --out c.parquet", 0);
    assert!(census.lines().next().unwrap().ends_with(BOTH), "{census}");
    assert_eq!(here.json("solve 3 8 --ops +pow", 0)["limits"], json!({"max_bits": 128}));
    assert!(here.json("solve 3 8", 0).get("limits").is_none());
}

#[test]
fn a_miss_shows_what_looser_limits_allow() {
    let here = Scratch::new();
    let misses = [
        ("6 6 7 13", "--ops +sqrt,+factorial", "", "--unary-depth 2 --max-bits 128"),
        ("2 9 8", "--ops pow,div --target 64", "--max-bits 6", "--max-bits 24"),
    ];
    for (hand, game, limit, looser) in misses {
        let line = format!("solve {hand} {game} {limit}");
        let solved = here.json(&line, 1);
        let witness = solved["beyond_limits"]["witness"].as_str().unwrap();
        assert!(here.run(&line, 1).0.ends_with(&format!("with {looser} it can: {witness}\n")));
        here.run(&format!("grade --hand '{hand}' --answer '{witness}' {game} {looser}"), 0);
    }
    assert!(here.json("solve 1 1 --ops +sqrt", 1).get("beyond_limits").is_none());
}

#[test]
fn a_value_too_small_for_a_double_is_not_priced_as_zero() {
    let here = Scratch::new();
    let game = "--cards 5 --values 2,8,1075 --target 8 --ops pow,mul,neg --max-bits 4096";
    here.run(&format!("census {game} --out c.parquet"), 0);
    here.run("verify c.parquet --full", 0);
}

#[test]
fn unequal_factors_are_priced_as_unequal_at_any_size() {
    let here = Scratch::new();
    // The first step is the product, and its factors share a double.
    let cost = |other: u64| {
        let card = 1u64 << 60;
        let moves = format!("solve {card} {other} {card} --target {other} --ops mul,div");
        let solved = here.json(&moves, 0);
        solved["difficulty"].as_f64().unwrap()
    };
    let (near, far) = (cost((1 << 60) + 2), cost((1 << 60) + 1024));
    assert!((near - far).abs() < 1e-6, "{near} {far}");

    let game = format!(
        "--cards 3 --values {0}..{1} --target {0} --ops mul,div",
        1u64 << 60,
        (1u64 << 60) + 2
    );
    here.run(&format!("census {game} --out c.parquet"), 0);
    here.run("verify c.parquet --full", 0);
}
