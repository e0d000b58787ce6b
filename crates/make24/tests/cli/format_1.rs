//! Format version 1. The first release wrote every file in `tests/format-1`.

use std::path::{Path, PathBuf};

use arrow_schema::FieldRef;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::Value;

use crate::Scratch;

const FINISHED: &str = "--values 1,3,8 --target 23..24";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1").join(name)
}

/// Less the keys that say which release wrote it.
fn as_released(json: &str) -> Value {
    let mut json: Value = serde_json::from_str(json).unwrap();
    json.as_object_mut().unwrap().retain(|key, _| {
        !["format_version", "version", "digest", "revision", "weights"].contains(&key.as_str())
    });
    json
}

/// The Arrow schema, the Parquet schema and the footer's metadata.
fn description(path: &Path) -> String {
    let file = std::fs::File::open(path).unwrap();
    let reader = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
    let (schema, footer) = (reader.schema(), reader.metadata().file_metadata());
    let pairs = footer.key_value_metadata().unwrap();
    let undescribed = |field: &FieldRef| (**field).clone().with_metadata(Default::default());
    let fields = Vec::from_iter(schema.fields().iter().map(undescribed));
    let keys = Vec::from_iter(pairs.iter().map(|pair| &pair.key));
    let headers = [schema.metadata().get("make24").unwrap(), pairs[0].value.as_ref().unwrap()];
    format!("{:#?}", (fields, footer.schema(), keys, headers.map(|json| as_released(json))))
}

#[test]
fn finished_censuses_open() {
    for stored in ["hands.parquet", "run"].map(fixture) {
        assert!(Scratch::new().command("verify").arg(&stored).output().unwrap().status.success());
        let totals = make24::summary(&stored).unwrap();
        assert_eq!((totals.hands, totals.rows), (15, 30));
    }
}

#[test]
fn fresh_output_is_the_released_output() {
    let here = Scratch::new();
    here.copy_from(&fixture(""), "released");
    here.run(&format!("census {FINISHED} --out hands.parquet"), 0);
    here.run(&format!("census {FINISHED} --out run"), 0);
    for name in ["hands.parquet", "run/hands/part-000000.parquet"] {
        assert_eq!(description(&here.path(name)), description(&fixture(name)));
        here.assert_same_but_for_weights(
            &format!("released/{}", name.split('/').next().unwrap()),
            name.split('/').next().unwrap(),
        );
    }
    // A part's checksum covers the name and version of the Parquet library.
    let manifest = |run: &str| {
        let mut json = as_released(&here.read(&format!("{run}/manifest.json")));
        assert!(json["parts"][0]["crc32"].take().is_string());
        json.to_string()
    };
    assert_eq!(manifest("run"), manifest("released/run"));
}

#[test]
fn counts_and_first_witnesses_are_the_released_ones() {
    let every_op = "add,sub,mul,div,pow,sqrt,factorial,primorial,concat,decimal,repeat";
    let games = [
        ("easiest.parquet", "--values 0..9 --target -7,0,24".to_owned()),
        ("first-found.parquet", "--cards 10 --values 2,3,7,13 --columns witness".to_owned()),
        ("every-op.parquet", format!("--cards 3 --values 0..4,9 --target 5,24 --ops {every_op}")),
    ];
    let here = Scratch::new();
    here.copy_from(&fixture(""), "released");
    for (name, game) in games {
        here.run(&format!("census {game} --out {name}"), 0);
    }
    here.assert_same_but_for_weights("released/easiest.parquet", "easiest.parquet");
    here.assert_same_rows("released/first-found.parquet", "first-found.parquet");
    // The release counted some solutions with unary operators twice.
    let differing = |columns: &str| {
        let line =
            format!("compare released/every-op.parquet every-op.parquet --columns {columns}");
        here.table(&line)
    };
    assert!(differing("solvable,expressions").is_empty());
    let is_fewer = |row: &Value| row["solutions_b"].as_i64() < row["solutions_a"].as_i64();
    let corrected = differing("solutions");
    assert!(!corrected.is_empty() && corrected.iter().all(is_fewer));
}

#[test]
fn unfinished_runs_go_on() {
    const REDONE: &str = "another version of the join, so its work is done again";
    let runs = [
        (
            "unfinished-parts",
            "--cards 3 --target 1..40 --columns solvable",
            "resuming with 2 of 4 parts",
        ),
        ("unfinished-join", "--cards 8 --values 5..9 --columns expressions,difficulty", REDONE),
        ("unfinished-solutions", "--cards 8 --values 5..9 --columns +solutions", REDONE),
    ];
    for (name, game, resumed) in runs {
        let here = Scratch::new();
        here.copy_from(&fixture(name), "run");
        let (_, notes) = here.run(&format!("census {game} --out run"), 0);
        assert!(notes.contains(resumed), "{notes}");
        here.run(&format!("census {game} --out whole.parquet"), 0);
        here.assert_same_rows("run", "whole.parquet");
        let manifest: Value = serde_json::from_str(&here.read("run/manifest.json")).unwrap();
        assert_eq!(manifest["format_version"], make24_store::FORMAT_VERSION);
    }
}

/// Shards of an earlier join are done again.
#[test]
fn released_shards_merge_with_each_other_and_with_new_ones() {
    let runs = [
        ("shards-by-hand", "--cards 2 --values 3,4,6,8"),
        ("shards-by-join", "--cards 7 --values 0..4 --columns witness,expressions,complexity"),
    ];
    for ((name, game), redone) in runs.into_iter().flat_map(|run| [(run, false), (run, true)]) {
        let here = Scratch::new();
        here.copy_from(&fixture(name), "run");
        if redone {
            std::fs::remove_dir_all(here.path("run/unfinished/share-1")).unwrap();
            here.run(&format!("census {game} --shard 1/2 --out run"), 0);
        }
        here.run("merge run", 0);
        here.run(&format!("census {game} --out whole.parquet"), 0);
        assert!(here.rows("run") == here.rows("whole.parquet"), "{name}");
    }
}
