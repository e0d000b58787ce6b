//! Format version 4, which adds `--max-value` and `double-factorial`. The files in `tests/format-4`
//! were written when it was new.

use std::path::Path;

use crate::Scratch;

const CENSUS: &str =
    "census --cards 4 --values 0..5,30 --target 8,15 --ops +double-factorial --max-value 20";
/// Its shards divide the join, so they hold totals and no rows.
const JOINED: &str = "census --cards 6 --values 1..4 --max-value 30 --columns witness,expressions,complexity,difficulty --method join";

#[test]
fn stored_censuses_and_shards_equal_fresh_ones() {
    let here = Scratch::new();
    here.copy_from(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-4"), "stored");
    here.run(&format!("{CENSUS} --out fresh.parquet"), 0);
    for name in ["stored/capped.parquet", "stored/run"] {
        here.assert_same_rows(name, "fresh.parquet");
        assert_eq!(here.json(&format!("verify {name}"), 0)["complete"], true);
    }
    assert!(here.read("stored/run/manifest.json").contains(r#""format_version": 4"#));

    assert!(here.path("stored/shard/unfinished/share-0/join.totals").exists());
    here.run(&format!("{JOINED} --shard 1/2 --out stored/shard"), 0);
    let (_, notes) = here.run("merge stored/shard", 0);
    assert!(!notes.contains("again"), "a changed layout of totals needs a new number: {notes}");
    here.run(&format!("{JOINED} --out joined.parquet"), 0);
    here.assert_same_rows("stored/shard", "joined.parquet");
}
