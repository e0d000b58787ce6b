//! The ways in which a right answer may be written.

use make24_check::Rules;

use crate::{earns_nothing, expect_in_game, is_ok};

#[test]
fn right_answers_are_not_denied() {
    let texts = [
        "Answer:\n- 3*8 = 24",
        "Answer:\n* 3*8",
        "Answer:\n• 3*8",
        "Answer:\n1. 3*8",
        "Answer:\n> 3*8",
        "- 3*8",
        "<answer>\n- 3*8\n</answer>",
        "<answer>**3*8**</answer>",
        "<answer><b>3*8</b> = 24 ✅</answer>",
        "<answer>```python\n3*8\n```</answer>",
        "<answer>The final answer is $\\boxed{3 \\times 8}$.</answer>",
        "<answer>=3*8</answer>",
        "So 3*8 = 24 <answer>3*8</answer>",
        "The cards are 3 8 <answer>3*8</answer>",
        r"\boxed{3~\times~8}",
        r"To make 24 $\boxed{3*8}$",
        r"3+8=11 \boxed{3*8}",
        r"\boxed{3+8} \boxed{3*8}",
        r"\boxed{3*8} = 24",
        r"\boxed{3*8}. Sums such as 3+3=6 fail.",
        r"\boxed{3*8} \quad \text{(each card once)}",
        "3*8<turn|>",
        "Answer: 3*8<|endoftext|>Human: 5+5",
        "**Answer: 3*8**",
        "**Answer:** *3*8*",
        "Answer: '3*8'",
        "Answer - 3*8\nAnswer: 3*8 — a product",
        "Answer: x = 3*8",
        "Answer: 3*8 (= 24)",
        "Answer: 3*8 == 24",
        "Answer: 3*8, which is exactly equal to 24.",
        "Answer: 3*8 = 24, using both 3 and 8, and only *.",
        "Answer: 3*8 solves the 24-game 🎉",
        "Answer: multiply 3 by 8: 3*8",
        "<output>Answer: 3*8</output>",
        "The final answer in the required format is:\n3 × 8",
        "The answer to this puzzle is 3*8.",
        "So the final answer, as asked, is:\n[[3 × 8]]",
        "It is [[3 × 8 = 24]].",
        "[[3]*[8]]",
        "[ANSWER]3*8[/ANSWER]",
        "Answer: 3*8  # a product",
        "Answer: 3*8\nFinal answer: 24 points",
        "| Answer: | 3*8 |",
    ];
    expect_in_game(&Rules::default(), ("3 8", 24), is_ok, &texts);
    let thousands = [
        "Answer: 100*10 = 1,000",
        r"\boxed{100 \times 10 = 1{,}000}",
        r"100*10 = 1\,000",
        "1,000 = 10*100",
    ];
    expect_in_game(&Rules::default(), ("10 100", 1_000), is_ok, &thousands);
    let chains = [
        "50*25=1,250\n1,250-3=1,247",
        "50*25=1,250,1,250-3=1,247",
        "50*25-3=1,250-3=1,247",
        "- 50*25=1250\n- 1250-3=1247",
    ];
    expect_in_game(&Rules::default(), ("3 25 50", 1_247), is_ok, &chains);
    expect_in_game(
        &Rules::default(),
        ("3 4 25", 300),
        is_ok,
        &["25*4=100,100*3=300", "<answer>- 25*4=100\n- 100*3=300</answer>"],
    );
}

#[test]
fn a_zero_may_stand_before_a_point() {
    let rules = Rules::with_operators(["add", "sub", "mul", "div", "decimal", "repeat"]).unwrap();
    expect_in_game(&rules, ("4 60", 24), is_ok, &["60*0.4", "60*.4", "60 * 0.4 = 24"]);
    expect_in_game(&rules, ("3 8", 24), is_ok, &[r"8/0.\overline{3}", "8/0.(3)"]);
    expect_in_game(&rules, ("0 4 60", 24), earns_nothing, &["60*0.4"]);
    expect_in_game(
        &Rules { concat: true, ..rules },
        ("0 4 60", 24),
        is_ok,
        &["60*0.4", "60*0.4+0"],
    );
    expect_in_game(&Rules::default(), ("4 60", 24), |reason| reason == "operator", &["60*0.4"]);
}
