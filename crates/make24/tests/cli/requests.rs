//! Every reply counts once, and a request that failed does not count. The verdicts are
//! model-labelled.

use serde_json::{Value, json};

use crate::Scratch;
use crate::grading::{column, with_rows};

/// A table whose rows have the hand 3 8, and the members of each of `rows`.
fn table(rows: impl IntoIterator<Item = Value>) -> Scratch {
    let with_hand = |mut row: Value| {
        row["nums"] = json!([3, 8]);
        row
    };
    with_rows(rows.into_iter().map(with_hand).collect())
}

fn completion(content: Value, finish_reason: &str) -> Value {
    let message = json!({"role": "assistant", "content": content});
    json!({"choices": [{"message": message, "finish_reason": finish_reason}]})
}

fn output_item(text: &str, phase: &str) -> Value {
    let content = json!([{"type": "output_text", "text": text}]);
    json!({"type": "message", "role": "assistant", "phase": phase, "content": content})
}

#[test]
fn a_failed_request_is_an_error_that_quotes_the_api() {
    let error = json!({"code": "some_code", "message": "Try later."});
    let failed = [
        json!({"response": null, "error": error}),
        json!({"response": "", "error": "Try later."}),
        json!({"response": {"status_code": 429, "body": {"error": error}}, "error": null}),
        json!({"response": {"status_code": 200, "body": {"status": "failed", "error": error, "output": []}}}),
        json!({"response": {"type": "errored", "error": {"type": "error", "error": error}}}),
        json!({"response": {"error": "Try later."}}),
        json!({"response": {"choices": [{"error": error, "finish_reason": "error", "message": {"content": "3*8"}}]}}),
        json!({"response": {}, "status": format!("Bad Request: {}", json!({"error": error}))}),
        json!({"status": error}),
        json!({"error": {"errorCode": 400, "errorMessage": "Try later."}}),
    ];
    let (rows, here) = (failed.len(), table(failed));
    let quoted = json!(vec!["the request failed: \"Try later.\""; rows]);
    for options in [
        "",
        "--each-answer",
        "--pattern (.*)",
        "--answer-column response.choices.0.message.content",
    ] {
        let errors = column(&here, &format!("grade in {options}"), "make24_error").0;
        let differing = (0..rows).filter(|&row| errors[row] != quoted[row]).count();
        // The path leads to the one text that came with an error.
        assert_eq!(differing, usize::from(options.contains("column")), "{options}: {errors:#}");
    }
    let here = table(["expired", "canceled"].map(|kind| json!({"result": {"type": kind}})));
    let errors = json!(["the request failed: \"expired\"", "the request failed: \"canceled\""]);
    assert_eq!(column(&here, "grade in", "error").0, errors);
}

#[test]
fn a_reply_that_is_empty_or_cut_off_is_no_answer() {
    let replies = [
        json!(null),
        json!({}),
        json!({"choices": []}),
        completion(json!(null), "stop"),
        completion(json!("Answer: 3*8"), "length"),
        json!({"candidates": [{"finishReason": "MAX_TOKENS", "index": 0}]}),
        json!({"candidates": [{"content": {"role": "model"}, "finishReason": "STOP"}]}),
        json!({"promptFeedback": {"blockReason": "OTHER"}}),
        json!({"role": "assistant", "content": [{"type": "text", "text": "3*8"}], "stop_reason": "max_tokens"}),
        json!({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}, "output": [output_item("3*8", "final_answer")]}),
        json!({"status": "completed", "output": [output_item("Answer: 3*8", "commentary")]}),
        json!({"response": "3*8", "done_reason": "length"}),
        json!({"model_answer": null, "score": 0.0}),
        json!({"answer": null, "status": "failed"}),
    ];
    let (rows, here) = (replies.len(), table(replies.map(|reply| json!({"response": reply}))));
    assert_eq!(column(&here, "grade in", "reason").0, json!(vec!["no_answer"; rows]));
    assert_eq!(
        column(&here, "grade in --each-answer", "reason").0,
        json!(vec![["no_answer"]; rows])
    );

    let here = table([
        json!({"answer": null, "error": "no answer was found"}),
        json!({"answer": "3*8", "finish_reason": "length"}),
        json!({"answer": "3*8", "finish_reason": "stop", "error": "the value was not checked"}),
    ]);
    assert_eq!(column(&here, "grade in", "reason").0, json!(["no_answer", "no_answer", "ok"]));
}

#[test]
fn the_parts_of_a_reply_join_with_nothing_between_them() {
    let texts = ["Ans", "wer: 3", "*8"];
    let output = json!([
        output_item("Answer: 3+8\n", "commentary"),
        output_item("3*", "final_answer"),
        output_item("8", "final_answer"),
        output_item("+1", "commentary")
    ]);
    let replies = [
        json!({"role": "assistant", "content": texts.map(|text| json!({"type": "text", "text": text}))}),
        json!({"candidates": [{"content": {"role": "model", "parts": texts.map(|text| json!({"text": text}))}}]}),
        json!({"output": output}),
    ];
    let here = table(replies.map(|reply| json!({"response": reply})));
    assert_eq!(column(&here, "grade in", "reason").0, json!(["ok", "ok", "ok"]));
}

#[test]
fn no_answer_of_a_list_voids_the_others() {
    let failed = json!({"error": {"message": "Try later."}});
    let here = table([
        json!({"responses": [{"model_answer": null}, {"model_answer": "3*8"}], "mine": [0, 1]}),
        json!({"responses": [failed, completion(json!("3*8"), "stop"), null], "mine": [0, 0, 0]}),
        json!({"responses": [failed, failed], "mine": [0, 0]}),
    ]);
    let line = "grade in --each-answer --against mine";
    let reasons = json!([["no_answer", "ok"], [null, "ok", "no_answer"], null]);
    assert_eq!(column(&here, line, "reason").0, reasons);
    assert_eq!(column(&here, line, "agrees").0, json!([[true, true], [null, false, true], null]));
    let error =
        "answer 1 is left out, and the others are graded: the request failed: \"Try later.\"";
    assert_eq!(column(&here, line, "error").0[1], error);
    let totals = here.json(&format!("{line} --out out.csv"), 0);
    assert_eq!([&totals["valid"], &totals["answers"], &totals["errors"]], [2, 4, 2]);
}

#[test]
fn the_filters_of_lm_eval_are_not_pooled() {
    let row = |filter, kept| json!({"doc_id": 0, "doc": {"nums": [3, 8]}, "resps": [["So 3*8"]], "filtered_resps": [kept], "filter": filter});
    let here = with_rows(json!([row("strict", "[invalid]"), row("flexible", "3*8")]));
    here.fails("grade in", 2, "give --by filter");
    let (text, notes) = here.run("grade in --by filter --out out.csv", 0);
    assert!(
        text.contains("filter flexible: 1 of 1") && text.contains("filter strict: 0 of 1"),
        "{text}"
    );
    assert!(notes.contains("once for each filter"), "{notes}");
    here.write("a.jsonl", format!("{}\n", row("strict", "3*8")));
    here.write("b.jsonl", format!("{}\n", row("none", "3*8")));
    assert_eq!(here.json("grade a.jsonl b.jsonl --out both.csv", 0)["valid"], 2);
}

#[test]
fn a_log_of_inspect_is_read_by_its_samples() {
    let sample = |output: Value, error: Value| {
        let metadata = json!({"nums": [3, 9], "target": 27});
        json!({"id": 1, "epoch": 1, "input": "Make it.", "target": "9*3", "messages": [], "output": output, "metadata": metadata, "error": error})
    };
    let samples = [
        sample(completion(json!("3*9"), "stop"), json!(null)),
        sample(
            json!({"model": "", "choices": [], "completion": ""}),
            json!({"message": "Timed out."}),
        ),
    ];
    let log = json!({"version": 2, "status": "success", "eval": {}, "plan": {}, "samples": samples, "reductions": [{"scorer": "match"}]});
    let here = Scratch::new();
    for text in [format!("{log}"), format!("{log:#}")] {
        here.write("in", text);
        assert_eq!(column(&here, "grade in", "reason").0, json!(["ok", null]));
    }
}

#[test]
fn a_row_that_is_too_long_for_the_memory_is_its_own_error() {
    let (here, long) = (Scratch::new(), "(".repeat(7_000_000));
    let rows = ["3*8", &long, "3+8"];
    let objects = rows.map(|answer| json!({"hand": "3 8", "answer": answer}));
    here.write("in.jsonl", objects.each_ref().map(|row| format!("{row}\n")).concat());
    here.write("in.json", json!(objects).to_string());
    here.write(
        "in.csv",
        format!("hand,answer\n{}", rows.map(|answer| format!("3 8,{answer}\n")).concat()),
    );
    here.write(
        "one.jsonl",
        json!({"answer": "\"\\é".repeat(1_200_000), "hand": "3 8"}).to_string(),
    );
    assert_eq!(column(&here, "grade one.jsonl --memory 100MB", "hand").0, json!(["3 8"]));
    for name in ["in.jsonl", "in.json", "in.csv"] {
        let (reasons, notes) =
            column(&here, &format!("grade {name} --memory 100MB --threads 2"), "reason");
        assert_eq!(reasons, json!(["ok", null, "wrong_value"]), "{name}");
        assert!(notes.contains("too long for the memory"), "{notes}");
        let reasons =
            column(&here, &format!("grade {name} --memory 200MB --threads 2"), "reason").0;
        assert_eq!(reasons, json!(["ok", "too_large", "wrong_value"]), "{name}");
    }
}

#[test]
fn several_whole_responses_are_no_chat() {
    let response = |text| json!({"role": "assistant", "stop_reason": "end_turn", "content": [{"type": "text", "text": text}]});
    let here = table([json!({"responses": [response("3+8"), response("3*8")]})]);
    here.fails("grade in", 2, "--each-answer");
    assert_eq!(column(&here, "grade in --each-answer", "valid").0, json!([[false, true]]));
}
