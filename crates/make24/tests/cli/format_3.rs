//! Format version 3, which adds `--order fixed`, `neg`, and the columns `novice_difficulty` and
//! `game`. The files in `tests/format-3` were written when it was new.

use crate::Scratch;

const CENSUS: &str =
    "census --cards 3 --values 1..6 --target 6,24 --columns witness,novice_difficulty,game";

#[test]
fn stored_censuses_and_shards_equal_fresh_ones() {
    let here = Scratch::with_fixtures(3);
    here.run(&format!("{CENSUS} --out fresh.parquet"), 0);
    here.run(&format!("{CENSUS} --shard 1/2 --out stored/shard"), 0);
    here.run("merge stored/shard", 0);
    here.assert_same_rows("stored/shard", "fresh.parquet");
    for name in ["stored/novices.parquet", "stored/run"] {
        here.assert_same_but_for_weights(name, "fresh.parquet");
    }
    let ordered = "census --cards 3 --values 0..3x2 --target=-2,6 --order fixed --ops +neg,+concat";
    here.run(&format!("{ordered} --out ordered.parquet"), 0);
    here.assert_same_but_for_weights("stored/ordered.parquet", "ordered.parquet");
    assert!(here.read("stored/run/manifest.json").contains(r#""format_version": 3"#));
}
