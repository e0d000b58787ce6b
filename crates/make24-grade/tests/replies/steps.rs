//! An answer that is given as steps.

use make24_check::Rules;
use make24_grade::Extract;

use crate::{CARDS, expect, expect_in_game, expect_of_both, is_ok, judge, last, marked};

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
fn a_result_may_equal_a_number_inside_a_card() {
    expect_in_game(&Rules::default(), ("-12 5 7", -144), is_ok, &["5 + 7 = 12, (-12) * 12 = -144"]);
    expect_in_game(&Rules::default(), ("1/2 1 1", 1), is_ok, &["1 + 1 = 2, (1/2) * 2 = 1"]);
    expect_in_game(&Rules::default(), ("-3 8", -24), is_ok, &["- 3 * 8"]);
}
