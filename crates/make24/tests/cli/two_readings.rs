//! Files that could be misread. Each is read rightly, or refused with the option that settles it.

use rust_xlsxwriter::{Format, Formula, Workbook};
use serde_json::{Value, json};

use crate::Scratch;
use crate::file_formats::with_file;
use crate::grading::column;

fn hands(text: &str, options: &str) -> Value {
    let rows = with_file(text).table(&format!("annotate in --columns cards {options}"));
    rows.iter().map(|row| row["cards"].clone()).collect()
}

#[test]
fn a_line_is_never_cut_to_a_part_of_its_hand() {
    for text in [
        "3 3 8 8\n1,2,3,4\n",
        "3;3;8;8\n1 2 3 4\n",
        "hand\n3 3 8 8\n1,2,3,4\n",
        "3 3,8 8\n1,2 3 4\n",
    ] {
        assert_eq!(hands(text, ""), json!([[3, 3, 8, 8], [1, 2, 3, 4]]), "{text:?}");
    }
    with_file("3 3 8,24\n1 2 3,6\n").fails("annotate in", 2, "--target-column");
    with_file("hand      target\n3 3 8 8   24\n").fails("annotate in", 2, "--target-last");
    assert_eq!(hands("3 3 8 8     7/100\n1 2 3 4\n", ""), json!([null, [1, 2, 3, 4]]));
}

#[test]
fn a_line_of_mostly_cards_is_no_header() {
    for typo in ["3 3 8 B", "3,3,8,8x", "3 3 8 8 ?", "l 2 3 4"] {
        assert_eq!(
            hands(&format!("{typo}\n1 2 3 4\n4 6\n"), ""),
            json!([null, [1, 2, 3, 4], [4, 6]]),
            "{typo}"
        );
    }
    assert_eq!(hands("Class 4 of the 24 game\n1 2 3 4\n", ""), json!([[1, 2, 3, 4]]));
}

#[test]
fn a_mostly_empty_column_is_not_the_hands() {
    let reply = json!({"prompt": "Use [3, 8]", "answer": "3*8"});
    let here = with_file(format!("{reply}\n{reply}\n{reply}\n{}", json!({"indices": [0, 1, 2]})));
    here.fails("grade in", 2, "--hand-pattern");
}

#[test]
fn a_colon_may_come_before_the_target() {
    let here = with_file("3, 7, 25, 50 : 96\n1, 2, 3, 4 : 10\n");
    assert_eq!(column(&here, "annotate in --target-last", "target").0, json!([96, 10]));
    assert_eq!(
        column(&here, "annotate in --target-last", "hand").0,
        json!(["3 7 25 50", "1 2 3 4"])
    );
}

#[test]
fn one_hand_may_be_given_for_every_row() {
    for text in ["3*8\n3+8\n", "pupil,answer\nA,3*8\nB,3+8\n"] {
        assert_eq!(
            column(&with_file(text), "grade in --hand '3 8'", "valid").0,
            json!([true, false])
        );
    }
    let here = with_file("target\n24\n12\n11\n");
    assert_eq!(column(&here, "annotate in --hand '3 8'", "solvable").0, json!([true, false, true]));
    here.fails("annotate in --hand '3 8' --hand-column target", 2, "leave out --hand-column");
    here.fails("annotate in --hand '3 eight'", 2, "--hand: ");
}

#[test]
fn a_folder_may_have_one_object_a_file() {
    let here = Scratch::new();
    std::fs::create_dir(here.path("all")).unwrap();
    here.write("all/1.json", format!("{:#}", json!({"nums": [3, 8], "answer": "3*8"})));
    here.write("all/2.json", json!({"nums": [3, 8], "answer": "3+8"}).to_string());
    assert_eq!(column(&here, "grade all", "reason").0, json!(["ok", "wrong_value"]));
}

#[test]
fn a_workbook_keeps_typed_formulas_merged_cells_and_times() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["pupil", "hand", "answer", "when"]).unwrap();
    sheet.merge_range(1, 0, 2, 0, "A", &Format::new()).unwrap();
    sheet.write_column(1, 1, ["3 3 8 8", "1 1 3 8"]).unwrap();
    sheet.write_formula(1, 2, Formula::new("=8/(3-8/3)").set_result("24")).unwrap();
    sheet.write_formula(2, 2, Formula::new("=3*8").set_result("24")).unwrap();
    let shown_as = |format| Format::new().set_num_format(format);
    sheet.write_with_format(1, 3, 0.5, &shown_as("hh:mm")).unwrap();
    sheet
        .write_with_format(2, 3, 45_000.0 + 0.5 / 86_400.0, &shown_as("yyyy-mm-dd hh:mm:ss.0"))
        .unwrap();
    let here = with_file(workbook.save_to_buffer().unwrap());
    assert_eq!(column(&here, "grade in", "valid").0, json!([true, false]));
    assert_eq!(column(&here, "grade in", "pupil").0, json!(["A", "A"]));
    assert_eq!(column(&here, "grade in", "when").0, json!(["12:00:00", "2023-03-15 00:00:00.500"]));
}

#[test]
fn no_text_of_a_user_becomes_a_formula() {
    let here = with_file(json!({"=name": "@cell", "hand": "3 8", "answer": "=3*8"}).to_string());
    let commands = [
        "sample 2 --seed 1 --prompt '={nums}' --completion '+{witness}' --split @a=1,@b=1",
        "grade in --trace",
        "annotate in",
    ];
    for command in commands {
        let (text, _) = here.run(command, 0);
        let mut rows = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
        let rows: Vec<_> = rows.records().map(Result::unwrap).collect();
        let cells = || rows.iter().flatten();
        assert!(cells().any(|cell| cell.starts_with("'=")), "{text}");
        assert!(!cells().any(|cell| cell.starts_with(['=', '+', '-', '@'])), "{text}");
    }
    here.run("grade in --out out.csv", 0);
    assert_eq!(column(&here, "grade out.csv", "make24_valid").0, json!([true]));
}

#[test]
fn duplicates_past_the_budget_are_a_lower_bound() {
    let here = with_file("3 8\n8 3\n4 6\n");
    let exact = here.json("annotate in --out out.csv", 0);
    assert!(exact["duplicates"] == 1 && exact.get("duplicates_is_lower_bound").is_none());
    let many: String = (0..200_000).map(|card| format!("{card} 1\n")).collect();
    here.write("in", format!("hand\n{many}0 1\n"));
    let (text, _) = here.run("annotate in --columns solvable --memory 60MB --out many.csv", 0);
    assert!(text.contains("at least 1 duplicate,"), "{text}");
}
