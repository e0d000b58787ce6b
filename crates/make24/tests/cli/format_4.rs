//! Format version 4, which adds `--max-value` and `double-factorial`. The files in `tests/format-4`
//! were written when it was new.

use crate::Scratch;

const CENSUS: &str =
    "census --cards 4 --values 0..5,30 --target 8,15 --ops +double-factorial --max-value 20";
/// Its shards divide the join, so they hold totals and no rows.
const JOINED: &str = "census --cards 6 --values 1..4 --max-value 30 --method join";

#[test]
fn stored_censuses_and_shards_equal_fresh_ones() {
    let here = Scratch::with_fixtures(4);
    here.run(&format!("{CENSUS} --out fresh.parquet"), 0);
    for name in ["stored/capped.parquet", "stored/run"] {
        here.assert_same_but_for_weights(name, "fresh.parquet");
    }
    assert!(here.read("stored/run/manifest.json").contains(r#""format_version": 4"#));

    // The first totals are of other weights, and the others of earlier layouts.
    let runs = [
        ("shard", "witness,expressions,complexity,difficulty"),
        ("shard-of-counts", "expressions"),
        ("shard-of-layout-4", "expressions"),
    ];
    for (run, columns) in runs {
        assert!(here.path(&format!("stored/{run}/unfinished/share-0/join.totals")).exists());
        here.run(&format!("{JOINED} --columns {columns} --shard 1/2 --out stored/{run}"), 0);
        let (_, notes) = here.run(&format!("merge stored/{run}"), 0);
        assert!(notes.contains("done again"), "{notes}");
        here.run(&format!("{JOINED} --columns {columns} --out joined.parquet --force"), 0);
        here.assert_same_rows(&format!("stored/{run}"), "joined.parquet");
    }
}
