//! Corners of docs/definitions.md, each with its right value.

use serde_json::json;

use crate::Scratch;

#[test]
fn idle_steps_and_the_sign_of_a_zero_make_no_new_solution() {
    let counts = [
        ("2 3 5 --ops add,sub,sqrt --target 0", 1),
        ("2 3 5 --ops add,sub,factorial --target 1", 4),
        // `7+sqrt(5-2-3)` is `7+5-2-3`.
        ("2 3 5 100 --ops add,sub,sqrt --target 100", 2),
        ("2 3 6 7 --ops mul,div,sqrt --target 7", 2),
    ];
    for (puzzle, solutions) in counts {
        let solved = Scratch::new().json(&format!("solve {puzzle}"), 0);
        assert_eq!(solved["solutions"], solutions, "{puzzle}");
        assert_eq!(solved["listed"].as_array().unwrap().len(), solutions, "{puzzle}");
    }
}

#[test]
fn needs_keeps_the_limit_on_values() {
    let (here, rules) = (Scratch::new(), "--ops +sqrt --max-bits 7 --columns needs");
    here.write("hand.txt", "9 11 12 12\n");
    let needs = here.table(&format!("annotate hand.txt {rules}"))[0]["needs"].take();
    assert!(needs.as_array().unwrap().contains(&json!("sqrt")), "{needs}");
    here.run(&format!("census --values 8..13 {rules} --out needs.parquet"), 0);
    assert_eq!(here.json("verify needs.parquet", 0)["complete"], true);
}

#[test]
fn joining_digits_is_a_step_that_the_limit_binds() {
    let reason = |hand: &str, answer: &str, more: &str| {
        let rules = format!("--target 96 --ops +concat --max-bits 4 {more}");
        let line = format!("grade --hand '{hand}' --answer '{answer}' {rules} --json");
        let verdict = Scratch::new().command(&line).output().unwrap().stdout;
        serde_json::from_slice::<serde_json::Value>(&verdict).unwrap()["reason"].take()
    };
    assert_eq!(reason("9 6", "96", ""), "too_large");
    assert_eq!(reason("9 6 96", "96/96", ""), "too_large");
    assert_eq!(reason("9 6 96", "96", "--use any"), "ok");
    assert_eq!(reason("9 6 48 96", "96/48", "--use any --order fixed"), "too_large");
}

#[test]
fn the_widest_cards_are_solved_like_any_others() {
    let (here, most) = (Scratch::new(), i64::MAX);
    let hands = [format!("{most}/2 3"), format!("-{most}/{} 1/{most} 2 3", most - 1)];
    for hand in &hands {
        for target in ["24".into(), format!("{most}/2"), i64::MIN.to_string()] {
            here.run(&format!("solve {hand} --target={target}"), 1);
        }
        here.run(&format!("reach {hand}"), 0);
    }
    assert_eq!(here.json(&format!("solve {most}/2 2 --target {most}"), 0)["solutions"], 1);
    here.write("hands.txt", format!("{}\n3 8\n", hands.join("\n")));
    let rows = here.table("annotate hands.txt --columns all,needs,novice_difficulty");
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["solvable"])), [false, false, true]);
}

#[test]
fn all_is_every_column_and_a_plus_adds_to_the_default() {
    let here = Scratch::new();
    let names = |columns: &str| {
        let rows = here.table(&format!("census --cards 2 --columns {columns}"));
        Vec::from_iter(rows[0].as_object().unwrap().keys().cloned())
    };
    assert_eq!(names("all"), make24_census::Column::names(make24_census::By::Puzzle.columns()));
    assert_eq!(names("needs,ALL"), names("all"));
    assert!(!names("all --copies unlimited").contains(&"deals".into()));
    assert_eq!(names("+needs"), [names("+witness"), vec!["needs".into()]].concat());
    assert!(names("+witness").contains(&"difficulty".into()));
    here.write("in.txt", "3 8\n");
    let row = &here.table("annotate in.txt --columns +steps")[0];
    assert!(row["steps"] == "8 * 3 = 24" && row["solutions"] == 1, "{row}");
    here.fails("census --by hand --columns all,needs", 2, "has no column `needs`");
}
