//! What an earlier release scored with its own weights.

use crate::Scratch;

#[test]
fn verify_passes_such_scores_and_says_that_it_has_not_checked_them() {
    let here = Scratch::with_fixtures(1);
    // These rows of two cards are as 0.2.0 wrote them. Text names no weights.
    here.write("old.csv", include_str!("../format-4/hands.csv"));
    for census in ["stored/hands.parquet", "stored/run", "old.csv --cards 2"] {
        let (report, _) = here.run(&format!("verify {census} --full"), 0);
        assert!(!report.contains("--full"), "{report}");
        assert_eq!(
            report.matches("not checked: the census was scored with other weights").count(),
            2,
            "{report}"
        );
    }
    here.write("old.csv", here.read("old.csv").replace("8*3", "8+3"));
    here.run("verify old.csv --cards 2", 1);
}

#[test]
fn shards_with_other_weights_are_scored_again() {
    let here = Scratch::with_fixtures(1);
    let (_, notes) = here.run("merge stored/shards-by-hand", 0);
    assert!(notes.contains("done again"), "{notes}");
    assert_eq!(here.json("verify stored/shards-by-hand --full", 0)["complete"], true);
}
