//! `grade`'s options and summaries. The verdicts are model-labelled.

use serde_json::{Value, json};

use crate::Scratch;

/// The `column` of each row that `line` writes, and its notes.
pub fn column(here: &Scratch, line: &str, column: &str) -> (Value, String) {
    let (_, notes) = here.run(&format!("{line} --out out.jsonl --force"), 0);
    let cell = |line: &str| serde_json::from_str::<Value>(line).unwrap()[column].clone();
    (here.read("out.jsonl").lines().map(cell).collect(), notes)
}

pub fn with_rows(rows: Value) -> Scratch {
    let here = Scratch::new();
    here.write(
        "in",
        rows.as_array().unwrap().iter().map(|row| format!("{row}\n")).collect::<String>(),
    );
    here
}

#[test]
fn no_solution_is_judged_by_the_solver() {
    let too_many: Vec<_> = (0..200).map(|card| 2 * card + 1_001).collect();
    let here = with_rows(json!([
        {"nums": [1, 1, 1, 2], "answer": "No solution."},
        {"nums": [3, 3, 8, 8], "answer": "No solution."},
        {"nums": too_many, "answer": "No solution."},
    ]));
    assert_eq!(column(&here, "grade in", "reason").0, json!(["ok", "has_solution", null]));
    assert_eq!(column(&here, "grade in --steps integer", "reason").0, json!(["ok", "ok", null]));
    assert_eq!(column(&here, "grade in --trace", "detail").0[1], "8/(3-8/3) is a solution");
    assert!(
        column(&here, "grade in", "error").0[2].as_str().unwrap().contains("too large to decide")
    );
}

#[test]
fn a_cell_may_hold_steps_or_a_chat() {
    let chat = json!([
        {"role": "user", "content": "Like <answer>1+2</answer>"},
        {"role": "assistant", "content": "<answer>3+8</answer>"},
        {"role": "assistant", "content": [{"type": "text", "text": r"\boxed{3\times 8}"}]},
        {"role": "user", "content": "Answer: 3-8"},
    ]);
    let answers = [
        chat,
        json!(r"[{'role': 'assistant', 'content': 'It\'s easy.\nAnswer: 3\\times 8'}]"),
        json!([{"from": "gpt", "value": "3*8"}]),
        json!({"formula": "3*8", "value": 24}),
        json!(["3*8=24"]),
        json!("[3*8]"),
    ];
    let here =
        with_rows(answers.iter().map(|answer| json!({"nums": [3, 8], "answer": answer})).collect());
    assert_eq!(here.json("grade in --out out.csv", 0)["valid"], answers.len());
}

#[test]
fn a_trace_shows_what_was_judged() {
    let (text, _) =
        Scratch::new().run("grade --hand '1 4 6 7' --answer 'Answer: 4*4+6+1, I think' --trace", 1);
    let detail = "detail: 4 is used twice; 7 is not used";
    assert_eq!(
        text,
        format!(
            "invalid: wrong_cards, value 23\nextracted: 4*4+6+1\n{detail}\nbad_step: 1\nleft: 1 4 6 7\n"
        )
    );
    let here = with_rows(json!([{"nums": [3, 8], "answer": "=> 3*8"}]));
    assert_eq!(
        column(&here, "grade in --pattern '=> (.*)' --columns extracted", "extracted").0,
        json!(["3*8"])
    );
    assert!(!here.read("out.jsonl").contains("detail"));
    here.fails("grade in --pattern (", 2, "unclosed group");
    here.fails("grade in --pattern x --extract last", 2, "leave one out");
    here.fails("grade in --extract first", 2, "marked or last");
    here.fails("grade in --columns witness", 2, "extracted and detail");
}

#[test]
fn accuracy_is_given_by_the_users_columns() {
    let row = |model, level, answer| json!({"m": {"name": model}, "level": level, "nums": [3, 8], "answer": answer});
    let here = with_rows(json!([
        row("b", 10, "3*8"),
        row("a", 10, "3+8"),
        row("a", 2, "8*3"),
        row("a", 2, "")
    ]));
    let (text, _) = here.run("grade in --by m.name,level --out out.csv", 0);
    let lines = [
        "m.name a, level 2: 1 of 2 valid (50.00%), 1 no_answer",
        "m.name a, level 10: 0 of 1 valid (0.00%), 1 wrong_value",
        "m.name b, level 10: 1 of 1 valid (100.00%)",
    ];
    assert_eq!(text.lines().skip(1).take(3).collect::<Vec<_>>(), lines);
    let first = &here.json("grade in --by level --out out.csv --force", 0)["by"][0];
    assert_eq!((&first["group"], &first["accuracy"]), (&json!({"level": "2"}), &json!(0.5)));
}

#[test]
fn each_answer_of_a_list_counts_towards_pass_at_k() {
    let here = with_rows(json!([
        {"nums": [3, 8], "answers": ["3*8", "3+8", "3-8", null]},
        {"nums": [3, 8], "answers": [[{"role": "assistant", "content": "3*8"}], ["8*3=24"], "8*3", "8*3"]},
        {"nums": "?", "answers": []},
    ]));
    let valid = json!([[true, false, false, false], [true, true, true, true], null]);
    assert_eq!(column(&here, "grade in --each-answer", "valid").0, valid);
    // One of four: a quarter for one draw, and a half for two.
    let totals = here.json("grade in --each-answer --out out.parquet", 0);
    assert_eq!(totals["pass_at"], json!({"1": 0.625, "2": 0.75, "4": 1.0}));
}

#[test]
fn a_file_that_mostly_fails_is_told_which_option_helps() {
    let hints = [
        (json!([3, 8]), json!("Let me see.\nI would use 3*8"), "--extract last"),
        (json!([3, 8, 9]), json!("3*8"), "--use any"),
        (json!([2, 4]), json!("24"), "--ops +concat"),
        (json!([30, 8, 22]), json!("30-8"), "--target-last"),
        (json!([3, 8]), json!(["3*8", "3+8"]), "--each-answer"),
        (json!([3, 8]), json!("Ada"), "--answer-column"),
    ];
    for (hand, answer, option) in hints {
        let (_, notes) =
            column(&with_rows(json!([{"nums": hand, "answer": answer}])), "grade in", "valid");
        let hint = notes.lines().find(|line| line.contains("most answers fail")).unwrap();
        assert!(hint.contains(option), "{hint}");
    }
    let half =
        with_rows(json!([{"nums": [3, 8], "answer": "3*8"}, {"nums": [3, 8], "answer": "?"}]));
    assert!(!column(&half, "grade in", "valid").1.contains("most answers"));
}
