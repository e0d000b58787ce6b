//! An answer is graded whole or not at all.

use make24_check::Rules;

use crate::{CARDS, earns_nothing, expect_in_game, is_ok, last, marked, reason};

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
fn a_closed_marker_holds_nothing_but_its_answer() {
    let texts = [
        "<answer>3*8 apples</answer>",
        "<answer>3*8?</answer>",
        "<answer>3*8 step 5</answer>",
        "<answer>3*8 left 5</answer>",
        "<answer>3*8 third</answer>",
        "<answer>3*8 = 24!</answer>",
        "<answer>3*8 24</answer>",
        "<answer>5. 3*8</answer>",
        "<answer>3*8*</answer>",
        "<answer>3*8**</answer>",
        "<answer>3*8\n5</answer>",
        "<answer>maybe \\boxed{3*8}</answer>",
        "<answer>5 + Answer: 3*8</answer>",
        "<answer><span style=\"display:none\">3*8</span></answer>",
        r"\boxed{3*8~+~5x}",
        r"\boxed{3*8 \text{ and five}}",
        r"\boxed{3*8\text{cm}}",
        r"\boxed{\sqrt[3]{8}}",
        "Answer: 3*8\n\\boxed{8e3}",
        r#"{"answer": "3*8 roughly"}"#,
    ];
    expect_in_game(&Rules::default(), ("3 8", 24), |reason| reason == "syntax", &texts);
    let factorials =
        ["<answer>8*3!</answer>", r"\boxed{8*3!}", "Answer: 8*3!", "8*3!", r"\boxed{- 3*8}"];
    expect_in_game(&Rules::default(), ("3 8", 24), |reason| reason == "operator", &factorials);
}

#[test]
fn no_arithmetic_follows_an_open_marker_on_its_line() {
    let texts = [
        "Answer: 3*8e3",
        "Answer: 3*8,000",
        "Answer: 3*8, 5",
        "Answer: 3*8 5",
        "Answer: 3*8 x",
        "Answer: 3*8 A",
        "Answer: 3*8k",
        "Answer: 3*8. Then +5",
        "Answer: 3*8 and then add 5",
        "Answer: 3*8, minus three",
        "Answer: 3*8 (divided by 3)",
        "Answer: 3*8 and a half",
        "Answer: 3*8 with 5 more",
        "Answer: 3*8, which is 25",
        "Answer: 3*8 -> 25",
        "Answer: 3*8, since 3*8 = 25",
        "Answer: 3*8 is good, as is 3+8",
        "Answer: 3+8 or 3*8",
        "Answer: 3*8 or no solution",
        "Answer: 5, 3*8",
        "Answer: log 3*8",
        "Answer: 5*(3*8 = 24)",
        "Answer: (3*8 = 24) + 5",
        "Answer: |3*8|",
        "Answer: !(3*8)",
        "Answer: 3*8<foo>2</foo>",
        "Answer: 3*8\n- 5*2",
        "Answer: 3*8万",
        "答案：3*8再加5",
        "The answer is - 3*8",
        r#"{"answer": "3*8" + 5}"#,
        "Answer: 3*8\nFinal answer: 25",
        "Answer: 3*8\n\\boxed{25}",
    ];
    expect_in_game(&Rules::default(), ("3 8", 24), earns_nothing, &texts);
}

#[test]
fn a_box_is_judged_with_the_formula_that_it_is_in() {
    let rules = Rules::default();
    let larger = [
        r"\frac{\boxed{3*8}}{2}",
        r"2\boxed{3*8}",
        r"\boxed{3*8}^2",
        "$\\boxed{3*8}$\n+ 5",
        "5+<answer>3*8</answer>",
    ];
    expect_in_game(
        &rules,
        ("3 8", 24),
        |reason| matches!(reason, "wrong_cards" | "operator"),
        &larger,
    );
    let unequal = [
        r"\boxed{3*8} = 25",
        r"25 = \boxed{3*8}",
        r"\boxed{3*8} equals 25",
        r"$\boxed{3*8}$, which is 25",
        r"\boxed{3*8} \approx 24.1",
        "\\[\\boxed{3*8}\\]\n\\[= 25\\]",
        "<answer>3*8</answer> = 25",
    ];
    expect_in_game(&rules, ("3 8", 24), |reason| reason == "wrong_value", &unequal);
    let beside = [
        r"\boxed{3*8}, +5",
        r"\boxed{3*8} \\ + 5",
        r"\boxed{3*8} \text{ minus } 5",
        r"\boxed{3}\boxed{8}",
        r"half of $\boxed{3*8}$",
    ];
    expect_in_game(&rules, ("3 8", 24), earns_nothing, &beside);
    expect_in_game(
        &rules,
        ("3 4 4", 24),
        is_ok,
        &[r"3 \cdot \boxed{4+4}", r"4+4=8, so 8*3 = \boxed{24}"],
    );
    expect_in_game(&rules, ("4 4 5", 24), earns_nothing, &[r"\boxed{4+4}*5"]);
}

#[test]
fn no_stretch_of_a_long_reply_hides_a_part_of_its_formula() {
    let (space, words) = ("~".repeat(20_000), "and some words ".repeat(2_000));
    let hidden = [
        format!("Answer: 3*8{space}+5"),
        format!("Answer: 3*8 {words} +5"),
        format!("\\boxed{{3*8}}{space}+5"),
        format!("5+{space}\\boxed{{3*8}}"),
        format!("<answer>3*8{space}+5</answer>"),
        format!("So 5+{space}3*8"),
    ];
    expect_in_game(
        &Rules::default(),
        ("3 8", 24),
        earns_nothing,
        &hidden.each_ref().map(String::as_str),
    );
    let search = "3+8=11\n".repeat(5_000);
    let found =
        [format!("{search}\\boxed{{3*8}}\n{words}"), format!("{words}\\boxed{{3*8}}. {words}")];
    expect_in_game(&Rules::default(), ("3 8", 24), is_ok, &found.each_ref().map(String::as_str));
}
