//! Format version 2, which adds `--holding`, `--by` and the columns that ask questions. The files
//! in `tests/format-2` were written when it was new, and so were its saved joins of layout 2.

use crate::Scratch;

const GAME: &str = "--cards 3 --values 1..4,25 --copies 2 --target 20..25 --holding 1..2:25";

#[test]
fn finished_censuses_open_and_equal_fresh_ones() {
    let here = Scratch::with_fixtures(2);
    let files = [
        ("questions.parquet", "--use any --columns nearest_whole,distance,cards_used,needs"),
        ("by-hand", "--by hand"),
        ("by-target.parquet", "--by target"),
    ];
    for (name, options) in files {
        let fresh = here.json(&format!("census {GAME} {options} --out {name}"), 0);
        here.assert_same_rows(name, &format!("stored/{name}"));
        let stored = here.json(&format!("summary stored/{name}"), 0);
        assert_eq!((&stored["hands"], &stored["game"]), (&14.into(), &fresh["game"]));
        assert_eq!(stored["solvable_deals"], fresh["solvable_deals"]);
    }
    assert!(here.read("stored/by-hand/manifest.json").contains(r#""format_version": 2"#));
}

#[test]
fn a_stored_shard_merges_with_a_new_one() {
    let runs = [
        ("shard-by-target", format!("{GAME} --by target")),
        (
            "shard-of-solutions",
            "--cards 6 --values 0..3 --target -3,0,6 --columns +solutions".into(),
        ),
    ];
    for (name, game) in runs {
        let here = Scratch::with_fixtures(2);
        here.run(&format!("census {game} --shard 1/2 --out stored/{name}"), 0);
        let (_, notes) = here.run(&format!("merge stored/{name}"), 0);
        // The second saved a join of an earlier layout.
        assert_eq!(notes.contains("again"), name == "shard-of-solutions", "{notes}");
        here.run(&format!("census {game} --out whole.parquet"), 0);
        here.assert_same_rows(&format!("stored/{name}"), "whole.parquet");
    }
}

/// The release counted `sqrt(5-2-3)` apart from `5-2-3`.
#[test]
fn parts_with_results_that_were_since_corrected_are_done_again() {
    let game = "--cards 3 --values 2,3,5 --ops add,sub,sqrt --target 0 --columns solutions,needs";
    let here = Scratch::with_fixtures(2);
    assert!(
        here.run("merge stored/shards-with-sqrt", 0)
            .1
            .contains("has columns that this release computes otherwise")
    );
    here.run(&format!("census {game} --out whole.parquet"), 0);
    here.assert_same_rows("stored/shards-with-sqrt", "whole.parquet");

    for index in 0..2 {
        here.run(&format!("census {game} --shard {index}/2 --out fresh"), 0);
    }
    assert_eq!(here.run("merge fresh", 0).1, "");
}
