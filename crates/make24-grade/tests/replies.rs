//! Whole replies, for the cards 2 3 4 5 unless a test says otherwise. The verdicts are
//! model-labelled.

use make24_check::Rules;
use make24_grade::{Extract, Judge, RawReply, Reply, opens_thinking, user_pattern};

const CARDS: [u64; 4] = [2, 3, 4, 5];

fn judge(rules: Rules, extract: Extract) -> Judge {
    Judge::new(rules, [1, 11, 12, 13], extract)
}

fn reason(judge: &Judge, cards: &[u64], text: &str) -> &'static str {
    match judge.read(text, cards, 24) {
        Reply::Answer(grade) => grade.reason.name(),
        Reply::NoSolution(_) => "no solution",
    }
}

/// Reports every text that gets another reason, not only the first.
#[track_caller]
fn expect(judge: &Judge, cards: &[u64], wanted: &str, texts: &[&str]) {
    let got = texts.iter().map(|text| (text, reason(judge, cards, text)));
    let wrong: Vec<_> = got.filter(|(_, reason)| *reason != wanted).collect();
    assert!(wrong.is_empty(), "wanted {wanted}: {wrong:#?}");
}

fn marked() -> Judge {
    judge(Rules::default(), Extract::Marked)
}

fn last() -> Judge {
    judge(Rules::default(), Extract::Last)
}

#[track_caller]
fn expect_of_both(cards: &[u64], wanted: &str, texts: &[&str]) {
    expect(&marked(), cards, wanted, texts);
    expect(&last(), cards, wanted, texts);
}

#[test]
fn steps_are_an_answer_however_they_are_laid_out() {
    let texts = [
        "3+4=7,5+7=12,2*12=24",
        "3+4=7; 5+7=12; 2x12=24.",
        "3 + 4 = 7\r\n5 + 7 = 12\r\n2 × 12 = 24",
        "3+4=7 5+7=12 2*12=24",
        "1. 3+4=7\n2. 5+7=12\n3. 2*12=24",
        "1) 3+4=7\n2) 5+7=12\n3) 2*12=24",
        "(1) 3+4=7\n(2) 5+7=12\n(3) 2*12=24",
        "Step 1: 3+4=7\nStep 2: 5+7=12\nStep 3: 2*12=24",
        "**Step 1:** 3+4=**7**\n**Step 2:** 5+7=**12**\n**Step 3:** 2*12=**24**",
        "- 3+4=7\n- 5+7=12\n- 2*12=24",
        "* 3+4=7\n* 5+7=12\n* 2*12=24",
        "3+4=7 -> 5+7=12 -> 2*12=24",
        "3+4=7, then 5+7=12, and finally 2*12=24!",
        "3 + 4 = 7 (left: 2 5 7)\n5 + 7 = 12 (left: 2 12)\n2 * 12 = 24 (left: 24)",
        "3+4=7 (left: 2, 5, 7), 5+7=12 (left: 2, 12), 2*12=24",
        "第一步：3+4=7，第二步：5+7=12，第三步：2×12=24。",
        "Steps: $3+4=7$$5+7=12$$2*12=24$",
        "7=3+4, 12=5+7, 24=2*12",
        "3+4+5=12, 2*12",
        "$3+4=7$, $5+7=12$, $2 \\times 12=24$",
        "\\begin{align*}\n3+4&=7\\\\\n5+7&=12\\\\\n2\\cdot 12&=24\n\\end{align*}",
        "<answer>\n3+4=7\n5+7=12\n2*12=24\n</answer>",
        "Final answer:\n3+4=7\n5+7=12\n2*12=24\n\nThat took 1+2=3 minutes.",
        "{\"steps\": [\"3+4=7\", \"5+7=12\", \"2*12=24\"]}",
    ];
    expect_of_both(&CARDS, "ok", &texts);
    expect_of_both(&CARDS, "wrong_cards", &["3-5=-2 (left: -2 2 4), -2*2=-4"]);
}

#[test]
fn each_step_is_true_and_uses_what_is_still_there() {
    expect_of_both(
        &CARDS,
        "wrong_value",
        &["3+4=8, 5+8=12, 2*12=24", "3+4=7, 5+7=12, 2+12=14", "3+4=7, 5+7=12, 2+12=24"],
    );
    expect_of_both(
        &CARDS,
        "wrong_cards",
        &["3+5=8, 8*3=24", "2*3=6, 6*4=24", "2*3=6, 6+6=12, 12*2=24", "2*12=24, 3+4=7, 5+7=12"],
    );
    expect_of_both(
        &[3, 3, 8, 8],
        "wrong_value",
        &["8/3=2.67, 3-2.67=0.33, 8/0.33=24", "8/3≈2.67, 3-2.67=0.33, 8/0.33=24"],
    );
    let any = judge(Rules { use_all: false, ..Rules::default() }, Extract::Marked);
    expect(&any, &CARDS, "ok", &["2*3=6, 6*4=24"]);
    expect(&any, &[1, 4, 6, 9], "ok", &["9-1=8, 4*6=24"]);
    expect(&any, &[1, 4, 6, 9], "wrong_cards", &["4+1=5, 4*6=24"]);
}

#[test]
fn a_step_may_leave_a_fraction_or_a_negative_number() {
    let thirds = [
        "8/3=8/3, 3-8/3=1/3, 8/(1/3)=24",
        "8 / 3 = 8/3 (left: 8/3 3 8)\n3 - 8/3 = 1/3 (left: 1/3 8)\n8 / 1/3 = 24 (left: 24)",
        "3-8/3=1/3; 8÷1/3=24",
        r"8 \div 3 = \frac{8}{3}, 3 - \frac{8}{3} = \frac{1}{3}, 8 \div \frac{1}{3} = 24",
    ];
    expect_of_both(&[3, 3, 8, 8], "ok", &thirds);
    expect_of_both(
        &[1, 5, 5, 5],
        "ok",
        &[
            "1/5=0.2, 5-0.2=4.8, 4.8*5=24",
            "1/5=1/5, 5-1/5=24/5, 5*24/5=24",
            "1/5=0.2, 5-1/5=4.8, 24/5*5=24",
        ],
    );
    expect_of_both(
        &[1, 1, 5, 7],
        "ok",
        &["1-7=-6, 1-5=-4, -6*-4=24", "1-7=-6; 1-5=-4; (-6)*(-4)=24"],
    );
    // The 1 and the 8 of the fraction are cards too.
    expect_of_both(
        &[1, 1, 8, 9, 3],
        "wrong_value",
        &["1-9=-8; 8+3=11; 1/(-8)=-1/8; 11-(-1/8)=89/8"],
    );
    expect(&last(), &CARDS, "ok", &["try 3/4=3/4, undo\ntry 2-5=-3, undo\n3+4=7\n5+7=12\n2*12=24"]);
    expect(&marked(), &[4, 6, 1, 1], "operator", &["1*1=1, -6*-4=24, 24*1=24"]);
}

#[test]
fn a_card_and_a_result_of_one_value_are_both_tried() {
    expect_of_both(&[4, 6, 10, 10], "ok", &["10-4=6; 10-6=4; 6x4=24"]);
    // Only the card 4 can take a factorial, since the other 4 already has a root.
    let rules = Rules::with_operators(["add", "sub", "mul", "div", "sqrt", "factorial"]).unwrap();
    expect(
        &judge(rules, Extract::Marked),
        &[4, 4, 16],
        "ok",
        &["sqrt(16)=4, 4!=24, 4/4=1, 24*1=24"],
    );
    // The second `8/3` is the first result, and the first is two cards.
    expect(&marked(), &[3, 3, 8, 8, 24], "ok", &["8/3=8/3, 8/3=8/3, (8/3)/(8/3)=1, 24*1=24"]);
}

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
    for shape in shapes {
        let with = |a, b| shape.replace("{a}", a).replace("{b}", b);
        expect_of_both(&CARDS, "ok", &[&with("2+3+4+5", "2*(3+4+5)")]);
        expect_of_both(&CARDS, "wrong_value", &[&with("2*(3+4+5)", "2+3+4+5")]);
    }
}

#[test]
fn thinking_that_the_prompt_opened_must_end() {
    let reason = |text| match marked().read(
        RawReply { text, starts_in_thinking: true, is_cut_off: false },
        &CARDS,
        24,
    ) {
        Reply::Answer(grade) => grade.reason.name(),
        Reply::NoSolution(_) => "no solution",
    };
    assert_eq!(reason("Maybe the answer is 2*(3+4+5)"), "no_answer");
    assert_eq!(reason("<answer>2*(3+4+5)</answer><think>hm</think>"), "no_answer");
    assert_eq!(reason("hm</think>2*(3+4+5)"), "ok");
    assert_eq!(reason("<think>hm</think>2*(3+4+5)"), "ok");
    assert!(opens_thinking("Assistant: <think>\n") && !opens_thinking("Use <think> tags."));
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
fn a_formula_is_never_trimmed_into_a_right_one() {
    let texts = [
        "Answer: 2*(3+4+5) +",
        "Answer: 2*(3+4+5) + x",
        "Answer: x + 2*(3+4+5)",
        "Answer: 2*(3+4+5) * y",
        "Answer: -2*(3+4+5) it is",
        "Answer: - 2*(3+4+5)",
        "Answer: abs(2*(3+4+5)) it is",
        "Answer: \\lfloor 2*(3+4+5) \\rfloor",
        "Answer: (2*(3+4+5) it is",
        "Answer: 2*(3+4+5)) it is",
        "Answer: 2*(3+4+5) % 100",
        "Answer: 2*(3+4+5)² it is",
        "Answer: 2*(3+4+5) = 25 it is",
        "We get 2*(3+4+5) = \\boxed{25}",
        "We get 2*(3+4+5) or 2*3*4+5 = \\boxed{24}",
        "Answer: ½·2*(3+4+5)",
        "Answer: ½ (3+4+5)*2",
        "Answer: half of 2*(3+4+5)",
        "Answer: 2*(3+4+5)·π",
        "Answer: 2*(3+4+5)π",
        "Answer: 2*(3+4+5)n",
        "Answer: 2*(3+4+5) minus one",
        "Answer: 2*(3+4+5) squared",
        "Answer: 2*(3+4+5) ± 1",
        "Answer: 2*(3+4+5) ≠ 24",
        "Answer: 24 ≠ 2*(3+4+5)",
        "Answer: 2*(3+4+5) < 24",
        "Answer: ⌊2*(3+4+5)⌋",
        "Answer: 2*(3+4+5) or no solution",
        "Answer: 2*(3+4+5)\n× 2",
        "<answer>2*(3+4+5)\n+ 5</answer>",
        "<answer>2*(3+4+5) = 24\n\n- 5</answer>",
        "\\boxed{2*(3+4+5)} + 5",
        "2 \\cdot \\boxed{2*(3+4+5)}",
        "\\boxed{2*(3+4+5)} \\neq 24",
    ];
    for judge in [marked(), last()] {
        let accepted: Vec<_> =
            texts.iter().filter(|text| reason(&judge, &CARDS, text) == "ok").collect();
        assert!(accepted.is_empty(), "{accepted:#?}");
    }
}

#[test]
fn no_solution_has_many_wordings() {
    let claims = [
        "No solution",
        "no_solution",
        "no\u{a0}solution",
        "No  solution",
        "It cannot\u{202f}be done",
        "Impossible.",
        "<answer>None</answer>",
        "<answer>There is no valid solution.</answer>",
        "\\boxed{\\text{No solution}}",
        "2*3*4+5 = 29.\nAnswer: it cannot be done",
        "Answer: not possible; the nearest is 2*3*4+5 = 29",
        "{\"answer\": \"unsolvable\"}",
        "These numbers do not have a solution.",
        "NoSolution",
        "Cannot obtain 24.",
        "Answer: unable to reach 24 with these numbers",
        "Can't get 24",
        "No solution found.",
        "No valid answer",
        "There isn’t a solution.",
        "It doesn't have a solution.",
        "You can't make 24 with these cards.",
        "\\boxed{\\text{None}}",
        "\\boxed{\\text{No\\ solution}}",
        "算不出来",
        "不存在这样的算式",
        "无解",
        "答案：无法得到24",
        "<think>2+3+4+5=14</think>It is impossible to make 24 from 2, 3, 4 and 5.",
    ];
    expect_of_both(&CARDS, "no solution", &claims);
    expect(
        &last(),
        &CARDS,
        "no solution",
        &["I tried 2*3*4+5 = 29. So there is no way to make 24."],
    );
    expect(&last(), &CARDS, "ok", &["It looks impossible, but 2*(3+4+5) = 24."]);
    let no_claims = [
        "I cannot solve it",
        "I can't make 24",
        "I am unable to reach 24",
        "None",
        "It is not impossible",
        "Answer: impossible to say",
        "Answer: no solution found yet",
        "Answer: no way to know",
        "I wonder if it is impossible",
        "You can't get 7",
        "We cannot get a fraction",
    ];
    expect(&marked(), &CARDS, "syntax", &no_claims);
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

#[test]
fn a_detail_says_what_is_wrong() {
    let details = [
        ("4*4+3+5", "4 is used twice; 2 is not used"),
        ("2*12", "12 is not a card; 3 is not used; 4 is not used; 5 is not used"),
        ("2+3+4+5", "it makes 14, not 24"),
        ("3+4=8, 5+8=12, 2*12=24", "3+4 is 7, not 8"),
        (
            "3+4=7+5=12*2=24",
            "it is a running chain: 3+4 does not equal 7+5; write each step apart, or one formula",
        ),
        ("2^3+4+5", "the game does not allow ^"),
        ("Answer: 2*(3+4+5) or 2+3+4+5", "it gives more than one answer"),
    ];
    for (text, detail) in details {
        let Reply::Answer(grade) = marked().read(text, &CARDS, 24) else { panic!("{text}") };
        assert_eq!(marked().detail(&grade, &CARDS, 24).as_deref(), Some(detail));
    }
}
