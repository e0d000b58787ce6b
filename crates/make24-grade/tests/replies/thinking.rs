//! The thinking of a model is never its answer.

use make24_check::Rules;
use make24_grade::{RawReply, opens_thinking};

use crate::{CARDS, expect_in_game, expect_of_both, marked, reason_of};

/// Each shape has a formula `{a}` in its thinking and a formula `{b}` outside it.
#[track_caller]
fn expect_only_b_is_read(shapes: &[&str], cards: &[u64], right: &str, wrong: &str) {
    for shape in shapes {
        let with = |a, b| shape.replace("{a}", a).replace("{b}", b);
        expect_of_both(cards, "ok", &[&with(wrong, right)]);
        expect_of_both(cards, "wrong_value", &[&with(right, wrong)]);
    }
}

#[test]
fn nothing_inside_think_is_an_answer() {
    let texts = [
        "<think>maybe <answer>2*(3+4+5)</answer> no wait",
        "<think>Answer: 2*(3+4+5)</think>",
        "<THINK>\\boxed{2*(3+4+5)}</THINK>\n",
        "so <answer>2*(3+4+5)</answer></think>",
        "<thinking>Answer: 2*(3+4+5)</thinking>",
        "[THINK]Answer: 2*(3+4+5)",
        "<think>so [/THINK] Answer: 2*(3+4+5)",
        "<|channel|>analysis<|message|>Answer: 2*(3+4+5)<|end|>",
        "analysisWe find it. Answer: 2*(3+4+5)",
    ];
    expect_of_both(&CARDS, "no_answer", &texts);
}

#[test]
fn what_follows_the_thinking_is_read() {
    let shapes = [
        "[THINK]Answer: {a}[/THINK]{b}</s>",
        "<thinking>\\boxed{{a}}</thinking>\n{b}<|im_end|>\n<|endoftext|>",
        "<|channel|>analysis<|message|>Answer: {a}<|end|><|start|>assistant<|channel|>final<|message|>{b}<|return|>",
        "<|channel|>final<|message|>{b}<|end|><|start|>assistant<|channel|>analysis<|message|>Answer: {a}",
        "analysisAnswer: {a}assistantfinal{b}",
        "Answer: {a}</think>{b}<｜end▁of▁sentence｜>",
    ];
    expect_only_b_is_read(&shapes, &CARDS, "2*(3+4+5)", "2+3+4+5");
}

#[test]
fn thinking_that_the_prompt_opened_must_end() {
    let reason = |text| {
        let reply = RawReply { text, starts_in_thinking: true, is_cut_off: false };
        reason_of(marked().read(reply, &CARDS, 24))
    };
    assert_eq!(reason("Maybe the answer is 2*(3+4+5)"), "no_answer");
    assert_eq!(reason("<answer>2*(3+4+5)</answer><think>hm</think>"), "no_answer");
    assert_eq!(reason("hm</think>2*(3+4+5)"), "ok");
    assert_eq!(reason("<think>hm</think>2*(3+4+5)"), "ok");
    assert!(opens_thinking("Assistant: <think>\n") && !opens_thinking("Use <think> tags."));
}

#[test]
fn thinking_ends_where_its_nesting_ends() {
    let shapes = [
        "<think>x<think>y</think>Answer: {a}</think>{b}",
        "x<think>y</think>Answer: {a}</think>{b}",
        "< Think >Answer: {a}</ THINK\n>{b}",
        "<thought>Answer: {a}</thought>{b}",
        "<think>[THINK]Answer: {a}</think>{b}",
        "<|channel>thought\nPerhaps <answer>{a}</answer>\n<channel|>Answer: {b}<turn|>",
        "Answer: {a}<channel|>{b}<turn|>",
        "<think>Answer: {a}</think>Answer: {b}</think>",
    ];
    expect_only_b_is_read(&shapes, &[3, 8], "3*8", "3+8");
    let unclosed = [
        "<think >Answer: 3*8",
        "<thought>Answer: 3*8",
        "<think><think></think>Answer: 3*8",
        "<|channel>thought\n3*8",
    ];
    expect_in_game(&Rules::default(), ("3 8", 24), |reason| reason == "no_answer", &unclosed);
}
