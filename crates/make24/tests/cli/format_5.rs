//! Format version 5, which adds `size`, and tables of several sizes. The files in `tests/format-5`
//! were written when it was new.

use crate::Scratch;

const GAME: &str = "--values 1..6 --target 8,15 --columns +size";

#[test]
fn stored_censuses_and_shards_equal_fresh_ones() {
    let here = Scratch::with_fixtures(5);
    here.run(&format!("census {GAME} --out fresh.parquet"), 0);
    here.run(&format!("census {GAME} --shard 1/2 --out stored/shard"), 0);
    here.run("merge stored/shard", 0);
    for name in ["stored/sized.parquet", "stored/run", "stored/shard"] {
        here.assert_same_but_for_weights(name, "fresh.parquet");
    }
    assert!(here.read("stored/run/manifest.json").contains(r#""format_version": 5"#));
}

#[test]
fn a_stored_table_of_sizes_equals_a_fresh_one() {
    let here = Scratch::with_fixtures(5);
    here.run("census --cards 2..4 --values 1..6 --target 8,15 --by target --out fresh.parquet", 0);
    let grid = |file| here.json(&format!("summary {file} --grid"), 0);
    assert_eq!(grid("stored/sizes.parquet"), grid("fresh.parquet"));
    assert_eq!(here.json("verify stored/sizes.parquet", 0)["complete"], true);
}

#[test]
fn the_saved_totals_of_the_present_join_are_kept() {
    let here = Scratch::with_fixtures(5);
    let runs = [
        ("shard-of-layout-5", "--cards 6 --values 1..4 --max-value 30 --columns expressions"),
        ("settled-shard", "--values 3,25 --use any --target 1..256 --columns witness,complexity"),
    ];
    for (run, game) in runs {
        here.run(&format!("census {game} --method join --shard 1/2 --out stored/{run}"), 0);
        let (_, notes) = here.run(&format!("merge stored/{run}"), 0);
        assert!(!notes.contains("done again"), "{notes}");
        here.run(&format!("census {game} --method search --out fresh.parquet --force"), 0);
        here.assert_same_rows(&format!("stored/{run}"), "fresh.parquet");
    }
}
