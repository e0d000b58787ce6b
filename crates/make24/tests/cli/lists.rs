//! `census --list`, held to the census's counts and to `solve`.

use serde_json::Value;

use crate::Scratch;

#[test]
fn each_puzzle_has_the_lines_of_solve() {
    let games = [
        ("--values 1..6", "--target 24"),
        ("--cards 5 --values 0..2", "--target=-2 --use any"),
        ("--cards 3 --values 2..4", "--target 6 --ops add,mul,div,pow,factorial,concat"),
    ];
    let here = Scratch::new();
    for (deck, rules) in games {
        let mut census = here.table(&format!("census {deck} {rules}"));
        census.retain(|row| row["solvable"] == true);
        let listed = here.table(&format!("census {deck} {rules} --list"));
        let lists: Vec<_> = listed.chunk_by(|a, b| a["hand_id"] == b["hand_id"]).collect();
        assert_eq!(lists.len(), census.len());
        for (row, lines) in census.iter().zip(lists) {
            assert_eq!((&lines[0]["hand"], &row["solutions"]), (&row["hand"], &lines.len().into()));
            assert_eq!(
                (&lines[0]["solution"], &lines[0]["cost"]),
                (&row["witness"], &row["complexity"])
            );
            assert!(lines.iter().zip(1..).all(|(line, rank)| line["rank"] == rank));
            assert!(lines.is_sorted_by_key(|line| line["cost"].as_f64()));
            if row["hand_id"].as_u64().unwrap() % 5 == 0 {
                let hand = row["hand"].as_str().unwrap();
                let (solved, _) = here.run(&format!("solve {hand} {rules} --limit 9999"), 0);
                let is_shown = |line: &Value| solved.contains(line["solution"].as_str().unwrap());
                assert!(lines.iter().all(is_shown), "{solved}");
            }
        }
    }
}

#[test]
fn a_list_has_the_published_count_and_is_no_census() {
    let here = Scratch::new();
    let listed = here.json("census --list --columns difficulty --out list.parquet", 0);
    assert_eq!((&listed["solutions"], &listed["solvable"]), (&3_017.into(), &1_362.into()));
    here.fails("summary list.parquet", 2, "a list of solutions");
    here.fails("census --list --by hand", 2, "--by");
    assert!(here.table("census --target 100000 --list").is_empty());
}
