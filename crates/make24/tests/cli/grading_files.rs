//! `grade` on files as APIs, harnesses and their owners keep them. The verdicts are model-labelled.

use serde_json::{Value, json};

use crate::Scratch;
use crate::grading::{column, with_rows};

/// Shapes that hold the reply `said`, and the thinking `thought`.
fn shapes(thought: &str, said: &str) -> Vec<Value> {
    let blocks = json!([{"type": "thinking", "thinking": thought, "text": null}, {"type": "text", "text": said}]);
    let message = json!({"role": "assistant", "content": said, "reasoning_content": thought});
    let completion =
        json!({"choices": [{"index": 0, "message": message}], "usage": {"total_tokens": 9}});
    let items = json!([
        {"type": "reasoning", "content": [{"type": "reasoning_text", "text": thought}]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": said}]},
    ]);
    let parts =
        json!({"role": "model", "parts": [{"text": said}, {"text": thought, "thought": true}]});
    vec![
        json!({"type": "succeeded", "message": {"type": "message", "role": "assistant", "content": blocks}}),
        json!({"status_code": 200, "body": completion}),
        json!({"output": items, "text": {"format": {"type": "text"}}}),
        json!({"candidates": [{"content": parts}]}),
        json!([json!({"role": "user", "content": thought}).to_string(), message.to_string()]),
        json!({"response": said, "thinking": thought}),
        json!({"answer": said, "reasoning": thought}),
        json!(completion.to_string()),
        blocks,
        items,
    ]
}

fn answered(answers: Vec<Value>) -> Scratch {
    with_rows(answers.into_iter().map(|answer| json!({"nums": [3, 8], "answer": answer})).collect())
}

#[test]
fn of_an_apis_response_only_the_visible_reply_is_judged() {
    for (thought, said, reason) in [
        ("Answer: 3+8", "3*8", "ok"),
        ("Answer: 3*8", "3+8", "wrong_value"),
        ("Answer: 3*8", "", "no_answer"),
    ] {
        let shapes = shapes(thought, said);
        let (rows, here) = (shapes.len(), answered(shapes));
        for options in ["", "--extract last", "--expect-thinking --extract last"]
            .iter()
            .take(if said.is_empty() { 1 } else { 3 })
        {
            assert_eq!(
                column(&here, &format!("grade in {options}"), "reason").0,
                json!(vec![reason; rows]),
                "{options}"
            );
        }
    }
}

#[test]
fn an_object_of_no_known_shape_is_an_error() {
    let here = answered(vec![
        json!({"scratch": "Answer: 3*8"}),
        json!({"text": "3+8", "answer": "3*8"}),
        json!("{3*8}"),
    ]);
    let errors = column(&here, "grade in", "error").0;
    assert!(errors[0].as_str().unwrap().contains("no known shape, with the keys \"scratch\""));
    assert!(errors[1].as_str().unwrap().contains("\"text\" and \"answer\" could each be"));
    assert_eq!(errors[2], Value::Null);
    assert_eq!(column(&here, "grade in --answer-column answer.scratch", "valid").0[0], true);
}

#[test]
fn a_reply_that_was_cut_off_in_its_thinking_has_no_answer() {
    let here = answered(vec![json!("so the answer is 3*8"), json!("hm</think>3*8")]);
    assert_eq!(column(&here, "grade in", "reason").0, json!(["ok", "ok"]));
    assert_eq!(column(&here, "grade in --expect-thinking", "reason").0, json!(["no_answer", "ok"]));
}

#[test]
fn a_witness_is_graded_only_where_there_is_no_reply() {
    let doc = json!({"nums": [3, 9], "target": 27, "witness": "9*3"});
    let log = json!({"doc_id": 0, "doc": doc, "target": "9*3", "resps": [["3+9", "3*9"]], "filtered_resps": ["3+9"]});
    let here = with_rows(json!([log]));
    assert_eq!(column(&here, "grade in", "reason").0, json!(["wrong_value"]));
    assert_eq!(column(&here, "grade in --each-answer", "valid").0, json!([[false, true]]));
    for reply in [json!({"responses": ["3+8"]}), json!({"run": {"reply": "3+8"}})] {
        let mut row = json!({"nums": [3, 8], "witness": "8*3"});
        row.as_object_mut().unwrap().extend(reply.as_object().unwrap().clone());
        assert_eq!(column(&with_rows(json!([row])), "grade in", "valid").0, json!([false]));
    }
    let (valid, notes) = column(
        &with_rows(json!([{"nums": [3, 8], "witness": "8*3", "llm": "3+8"}])),
        "grade in",
        "valid",
    );
    assert!(valid[0] == true && notes.contains("if the answers are in \"llm\" instead"), "{notes}");
}

#[test]
fn rival_replies_are_never_cut_to_one() {
    let rivals = json!([{"text": "3+8", "correct": false}, {"text": "3*8", "correct": false}]);
    let here = answered(vec![rivals]);
    here.fails("grade in", 2, "--each-answer");
    let line = "grade in --each-answer --against answer.correct";
    assert_eq!(column(&here, line, "valid").0, json!([[false, true]]));
    assert_eq!(column(&here, line, "agrees").0, json!([[true, false]]));
}

#[test]
fn a_file_from_make24_is_graded_under_its_own_game() {
    let here = Scratch::new();
    here.run("sample 30 --game countdown --seed 1 --out countdown.parquet", 0);
    here.run("sample 30 --ops +pow --keep needs=pow --seed 1 --out pow.arrow", 0);
    let (valid, notes) = column(&here, "grade countdown.parquet pow.arrow", "valid");
    assert_eq!(valid, json!(vec![true; 60]));
    assert!(
        notes.contains("took the game from the file") && notes.contains("--use any"),
        "{notes}"
    );
    assert_eq!(column(&here, "annotate pow.arrow", "solvable").0, json!(vec![true; 30]));
    for overridden in ["--ops add,sub,mul,div", "--game 24"] {
        assert_eq!(
            column(&here, &format!("grade pow.arrow {overridden}"), "reason").0,
            json!(vec!["operator"; 30])
        );
    }
    assert_eq!(
        column(&here, "grade pow.arrow --ops +neg --max-bits 50", "valid").0,
        json!(vec![true; 30])
    );
}

#[test]
fn each_row_is_of_the_game_in_its_game_column() {
    let row = |game| json!({"game": game, "nums": [8, 3, 1, 1], "answer": "8*3"});
    let games = [
        "--cards 4 --use any",
        "",
        "--use any --order fixed --target 25",
        "--use some",
        "--use any",
    ];
    let here = with_rows(games.into_iter().map(row).collect());
    assert_eq!(
        column(&here, "grade in", "reason").0,
        json!(["ok", "wrong_cards", "wrong_value", null, "ok"])
    );
    assert_eq!(
        column(&here, "grade in --use all", "valid").0,
        json!([false, false, false, null, false])
    );
    assert_eq!(
        column(&here, "annotate in", "hand").0,
        json!(["1 1 3 8", "1 1 3 8", "8 3 1 1", null, "1 1 3 8"])
    );
    assert_eq!(
        column(&with_rows(json!([row("round 1")])), "grade in", "reason").0,
        json!(["wrong_cards"])
    );
}

#[test]
fn patterns_take_a_puzzle_out_of_its_prompt() {
    let here = with_rows(json!([
        {"prompt": "[INST] Use [9, 30 and 8] to make 42.", "reply": "9*8-30"},
        {"prompt": [{"role": "user", "content": "Use [3,\n9] to make 27"}], "reply": "3*9"},
        {"prompt": "Use [1, 2], or [3, 4], to make 3", "reply": "1+2"},
        {"prompt": "Use [1, 2]", "reply": "1+2"},
    ]));
    here.fails("grade in", 2, "--hand-pattern");
    let patterns = r"--hand-pattern '(?s)\[(.*?)\]' --target-pattern 'make (\d+)'";
    assert_eq!(
        column(&here, &format!("grade in {patterns}"), "valid").0,
        json!([true, true, null, null])
    );
    let errors = column(&here, &format!("annotate in {patterns}"), "error").0;
    assert!(errors[2].as_str().unwrap().contains("matches both \"1, 2\" and \"3, 4\""));
    assert!(errors[3].as_str().unwrap().starts_with("--target-pattern does not match"));
    here.fails(&format!("grade in {patterns} --target 3"), 2, "leave one out");
}

#[test]
fn replies_find_their_puzzles_by_a_key() {
    let here = with_rows(
        json!([{"custom_id": 2, "reply": "3*9"}, {"custom_id": "1", "reply": "3+8"}, {"custom_id": "p9", "reply": "3*8"}]),
    );
    let puzzles = "id,hand,target,level\n1,3 8,24,easy\n2,3 9,27,hard\n1,8 3,24,easy\n";
    here.write("puzzles.csv", puzzles);
    let line = "grade in --puzzles puzzles.csv --on custom_id=id";
    assert_eq!(column(&here, line, "reason").0, json!(["ok", "wrong_value", null]));
    assert_eq!(column(&here, line, "error").0[2], "no puzzle has the key \"p9\"");
    let (text, _) = here.run(&format!("{line} --by level --out out.csv"), 0);
    assert!(text.contains("level hard: 1 of 1 valid"), "{text}");
    here.write("puzzles.csv", format!("{puzzles}2,3 9,12,hard\n"));
    here.fails(line, 2, "the key \"2\" has one puzzle at line 3 and another at line 5");
}

#[test]
fn verdicts_are_compared_with_the_owners_labels() {
    let rows = [
        ("3*8", json!(1.0)),
        ("3*8", json!("no")),
        ("3+8", json!(true)),
        ("3+8", json!(0)),
        ("3+8", json!(null)),
    ];
    let here = with_rows(
        rows.iter()
            .map(|(answer, label)| json!({"nums": [3, 8], "answer": answer, "mine": label}))
            .collect(),
    );
    assert_eq!(
        column(&here, "grade in --against mine", "agrees").0,
        json!([true, false, false, true, null])
    );
    let (text, _) = here.run("grade in --against mine --out out.csv", 0);
    let lines = [
        "against mine: 2 of 4 agree, 1 with no label",
        "  valid: 1 labelled right, 1 labelled wrong",
        "  invalid: 1 labelled right, 1 labelled wrong",
        "  line 2 is labelled wrong, and is ok: \"3*8\"",
        "  line 3 is labelled right, and is wrong_value: \"3+8\"",
    ];
    assert_eq!(text.lines().skip(1).take(5).collect::<Vec<_>>(), lines);
    here.fails("grade in --against nums", 2, "no label");
}

#[test]
fn many_numbers_are_shown_as_bands_that_count_every_row() {
    let row = |at: u32| json!({"nums": [3, 8], "answer": if at < 6_000 { "3*8" } else { "3+8" }, "difficulty": f64::from(at) / 7.0});
    let here = with_rows((0..12_000).map(row).collect());
    let (text, _) = here.run("grade in --by difficulty --out out.csv", 0);
    let bands: Vec<_> = text.lines().filter(|line| line.starts_with("difficulty ")).collect();
    let answers = |line: &&str| {
        line.split(' ')
            .skip_while(|word| *word != "of")
            .nth(1)
            .unwrap()
            .replace(',', "")
            .parse::<u32>()
            .unwrap()
    };
    assert_eq!((bands.len(), bands.iter().map(answers).sum::<u32>()), (10, 12_000), "{text}");
    assert!(
        bands[0].starts_with("difficulty 0 to 171.") && bands[0].ends_with("(100.00%)"),
        "{text}"
    );
    assert_eq!(
        here.json("grade in --by difficulty --out out.csv --force", 0)["by"]
            .as_array()
            .unwrap()
            .len(),
        10_001
    );
}
