//! Which part of a reply is its answer.

use make24_check::Rules;
use make24_grade::{Extract, user_pattern};

use crate::{CARDS, expect, expect_of_both, judge, last, marked};

#[test]
fn markers_point_to_the_answer() {
    let texts = [
        "Adding gives twelve.\n\nFinal answer:\n2*(3+4+5)",
        "**Final Answer**\n\n\\[\n2 \\times (3+4+5) = 24\n\\]",
        "### Answer:\n```python\n2*(3+4+5)\n```\nDone.",
        "FINAL ANSWER:\n\"\"\"\n2*(3+4+5) = 24\n\"\"\"",
        "Answer: 2*(3+4+5) = 24\nHope this helps!",
        "Answer: 2*(3+4+5) = 24!",
        "Answer: $24 = 2\\left(3+4+5\\right)$, as wanted",
        "Answer: **2*(3+4+5)** = 24 (each card once)",
        "Answer: 2*(3+4+5), since 3+4+5 = 12 and 2*12 = 24.",
        "Answer: with all four cards,\n2*(3+4+5)",
        "So the answer is 2*(3+4+5). I hope the answer is clear.",
        "The final answer is: $2 \\cdot (3+4+5)$",
        "The final answer is \\(\\boxed{2(3+4+5)}\\).",
        "Answer: 2*(3+4+5) = 24\n\\boxed{24}",
        "We get $2*(3+4+5) = \\boxed{24}$, as wanted.",
        "Not 2*3*4. Rather, 2*(3+4+5) = $\\boxed{24}$",
        "Adding, 3+4=7 and 5+7=12.\nDoubling, \\(2 \\times 12 = \\boxed{24}\\).",
        "So the\u{a0}answer\u{a0}is\u{202f}2\u{202f}×\u{202f}(3+4+5), I\u{a0}think.",
        "答案：2×（3+4+5）=24。",
        "解：2×(3＋4＋5)＝24",
        "所以答案是2×(3+4+5)",
        "{\"formula\": \"2*(3+4+5)=24\"}",
        "```json\n{\"thought\": \"try 2*3*4\", \"answer\": \"2 \\times (3+4+5)\"}\n```",
        "{'expression': '2\\u00d7(3+4+5)', 'answer': 24}",
        "{\"cards\": [2, 3, 4, 5], \"formula\": \"2*(3+4+5)\", \"result\": 24}",
        "<think>2*3*4 leaves the 5</think>\n2*(3+4+5)",
        "2*3*4 leaves the 5</think>The expression 2*(3+4+5) does it.",
        "<answer>2*(3+4+5)</answer><think>or 2*3*4?</think>",
        "<answer>The expression is 2*(3+4+5), which equals 24.</answer>",
        "<solution>2*(3+4+5)</solution>",
        "\\boxed{2*(3+4+5)",
        "3+4+5=12\n#### 2*(3+4+5)",
        "Answer:\n2*(3+4+5)\n= 2*12\n= 24",
        "\\boxed{2*3*4+5}, no.\nFinal answer:\n2*(3+4+5)",
    ];
    expect_of_both(&CARDS, "ok", &texts);
    expect_of_both(&[4, 6, 10, 10], "ok", &["4x6x10:10", "Answer: 4 x 6 x 10 : 10 = 24, done"]);
    expect_of_both(&[1, 11, 12, 13], "ok", &["A good hand. Answer: (K-J)*Q*A, a product"]);
}

#[test]
fn a_comment_on_the_answer_is_not_another() {
    let texts = [
        "\\boxed{2*(3+4+5)}\nLet us verify the answer:\n3+4=7",
        "\\boxed{2*(3+4+5)}\n#### Check:\n3+4=7",
        "\\boxed{2*(3+4+5)}\nThe answer is correct since 2*12=24.",
        "Answer: 2*(3+4+5)\n- 3+4+5 = 12\n- 2*12 = 24",
        "Answer: 2*(3+4+5) = 24, not 25",
        "Answer: 2*(3+4+5). This is not the only solution.",
        "Answer: 2*(3+4+5)\nThere is no solution without brackets.",
        "Answer: 2*(3+4+5)\nWithout brackets it is impossible.",
        "\\boxed{2*(3+4+5)}\nThe answer is not obvious, since it needs 3+4.",
        "\\boxed{\\textstyle 2*(3+4+5)}",
        "<answer>2*(3+\n4+5)</answer>",
        "<answer>2*(3+4\n+ 5)</answer>",
    ];
    expect_of_both(&CARDS, "ok", &texts);
}

#[test]
fn a_reply_may_reject_its_own_formula() {
    let texts = [
        "2*(3+4+5) is wrong.",
        "Try 2*(3+4+5) = 25. Close, but not 24.\nTry:",
        "2*(3+4+5), which isn't 24",
        "2*(3+4+5) gives 26, too high.",
        "\\boxed{2*(3+4+5)}\nWait, that's incorrect.",
        "It is not 2*(3+4+5)",
    ];
    expect(&last(), &CARDS, "no_answer", &texts);
    expect(&last(), &CARDS, "ok", &["2+3+4+5 is wrong. 2*(3+4+5) works."]);
}

#[test]
fn by_default_nothing_is_guessed() {
    let prose = [
        "Let me add first.\n2*(3+4+5)",
        "Done:\n```\n2*(3+4+5)\n```",
        "We find that 2*(3+4+5) = 24, which uses 2, 3, 4 and 5 once each.",
        "2*(3+4+5) works, because 3+4+5 = 12 and 2*12 = 24",
        "try 2+3=5, left 4 5 5\nundo\ntry 3+4=7, left 2 5 7\ntry 5+7=12, left 2 12\ntry 2*12=24",
        "Adding, 3+4=7. Maybe 2+3=5? Rather 5+7=12, and doubling gives 2*12=24.",
        "Here it is: 2*(3+4+5)\nSolved on 2024-11-30.",
        "(that is, 2*(3+4+5) = 24)",
        "It is...2*(3+4+5) — as wanted",
    ];
    expect(&marked(), &CARDS, "syntax", &prose);
    expect(&last(), &CARDS, "ok", &prose);
    let boxed_value = ["We get 2*(3+4+5), so the answer is \\boxed{24}"];
    expect(&marked(), &CARDS, "wrong_cards", &boxed_value);
    expect(&last(), &CARDS, "ok", &boxed_value);
}

#[test]
fn a_list_of_guesses_gains_nothing() {
    let right_first = [
        "Either 2*(3+4+5) or 2*3*4+5",
        "Answer: 2*(3+4+5) or 2*3*4+5",
        "<answer>2*(3+4+5), 2*3*4+5</answer>",
        "<answer>2*(3+4+5)=24\n2*3*4+5=24</answer>",
        "2*(3+4+5)=24; 2*3*4+5=29",
    ];
    expect(&marked(), &CARDS, "syntax", &right_first);
    let [either, marked @ .., listed] = right_first;
    expect(&last(), &CARDS, "wrong_value", &[either, listed]);
    expect(&last(), &CARDS, "syntax", &marked);
    expect(&last(), &CARDS, "wrong_value", &["Answer: 2*(3+4+5)\nNo, it is 2*3*4+5"]);
    expect(&last(), &CARDS, "wrong_cards", &["Either 2*(3+4+5) or 2*12 = 24", "2*(3+4+5), 2*3*4"]);
    expect(
        &last(),
        &CARDS,
        "no_answer",
        &["Maybe 2*(3+4+5)? No.", "2*(3+4+5) ≠ 24", "Hard to say."],
    );
    expect_of_both(&CARDS, "wrong_value", &["Maybe 2*(3+4+5)? No.\nFinal answer:\n2*3*4+5"]);
}

#[test]
fn a_pattern_is_the_users_own_marker() {
    let by = |pattern| judge(Rules::default(), Extract::Pattern(user_pattern(pattern).unwrap()));
    expect(&by(r"^=> (.*)$"), &CARDS, "ok", &["=> 1\r\n=> 2*(3+4+5)\r\nAnswer: 2"]);
    let after_thinking = ["<think>2</think>3+4+5=12\n2*12=24", "</think>2*(3+\n4+5)"];
    expect(&by(r"(?s)</think>(.*)"), &CARDS, "ok", &after_thinking);
    expect(
        &by(r"\[\[(.*?)\]\]"),
        &CARDS,
        "no_answer",
        &["2*(3+4+5)", "<think>[[2*(3+4+5)]]</think>."],
    );
    assert_eq!(user_pattern("(a").unwrap_err(), "unclosed group");
}
