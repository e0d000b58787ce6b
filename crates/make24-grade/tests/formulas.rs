//! Single formulas, as people and models write them. The verdicts are model-labelled.

use make24_check::{Binary, Rules, Steps, Unary};
use make24_grade::{Extract, Judge, Reply};

fn verdict(cards: &[u64], text: &str, rules: &Rules) -> &'static str {
    match Judge::new(rules.clone(), [1, 11, 12, 13], Extract::Marked).read(text, cards, 24) {
        Reply::Answer(grade) => grade.reason.name(),
        Reply::NoSolution(_) => "no solution",
    }
}

fn everything() -> Rules {
    let binary = vec![Binary::Add, Binary::Sub, Binary::Mul, Binary::Div, Binary::Pow];
    let unary = vec![Unary::Sqrt, Unary::Factorial, Unary::Primorial];
    Rules {
        binary,
        unary,
        concat: true,
        decimal: true,
        repeat: true,
        max_bits: Some(128),
        ..Rules::default()
    }
}

#[test]
fn each_kind_of_answer_gets_its_reason() {
    let kinds: &[(&str, &[&str])] = &[
        (
            "ok",
            &[
                "(10-4)*(6-2)",
                "(10 − 4) × (6 – 2)",
                "(10-4)x(6-2)",
                "(10-4)X(6-2)",
                "(10-4)·(6-2)",
                "(10-4)(6-2)",
                "[10-4]{6-2}",
                "（１０－４）＊（６－２）＝２４",
                "24 = (10-4)*(6-2)",
                "(10-4)*(6-2) = 6*4 = 24.",
                "(10-4)*(6-2) =",
                "`(10-4)*(6-2)`",
                "**(10-4)*(6-2)**",
                "(10.0-4.0)*(6.0-2.0)",
                r"$\left(10-4\right)\times(6-2)$",
                r"\((10-4)\cdot(6-2)\)",
                r"First \boxed{7}, no: \boxed{(10-4)(6-2)}",
                r"(10-4)(6-2) = \boxed{24}",
                "<answer>1</answer> or <ANSWER> (10-4)*(6-2) </ANSWER> done",
                "Let me see.\n4*6=24\n**Answer:** (10-4)*(6-2)\n\n",
                r"Final answer: $\boxed{(10-4)(6-2)=24}$",
            ],
        ),
        ("no_answer", &["", " \n ", "<answer></answer>", "Answer:", r"\boxed{}"]),
        (
            "syntax",
            &[
                "(10-4)*(6-2",
                "(10-4]*(6-2)",
                "10 4 6 2",
                "10*6//2-4",
                "10%4*6*2",
                "__import__('os')",
                "I cannot solve it",
                "(10-4)××(6-2)",
                r"\frac{10}{4",
                "4!!*10*6*2",
                "2½*10",
            ],
        ),
        (
            "operator",
            &[
                "10+6+4^2",
                "10+6+4**2",
                "10+6+4²",
                "4!*(10-6-2)",
                "-(4-10)*(6-2)",
                "√4*(10+6/2)",
                "6*10*.4*2",
            ],
        ),
        ("wrong_cards", &["4*6", "24", "(10-4)*(6-2)*1", "10+10+4", "26-10+4", "(10-04)*(6-2)"]),
        ("division_by_zero", &["10/(6-4-2)"]),
        (
            "wrong_value",
            &[
                "10+6+4+2",
                "10+6+4+2 = 24",
                "(10-4)*(6-2) = 25",
                r"\frac{10}{4}\cdot 6\cdot 2",
                r"10\frac64*2",
            ],
        ),
        ("too_large", &["9^9^9^9", "(10^6)!", "2^(4^10)"]),
    ];
    for (reason, texts) in kinds {
        for text in *texts {
            assert_eq!(verdict(&[2, 4, 6, 10], text, &Rules::default()), *reason, "{text}");
        }
    }
}

#[test]
fn the_games_rules_apply() {
    let rules = Rules::default();
    assert_eq!(verdict(&[1, 11, 12, 13], "(k - j) x Q x A", &rules), "ok");
    assert_eq!(
        verdict(&[3, 3, 8, 8], "8/(3-8/3)", &Rules { steps: Steps::Integer, ..rules.clone() }),
        "step_not_allowed"
    );
    assert_eq!(
        verdict(&[1, 2, 25], "25+(1-2)", &Rules { steps: Steps::Natural, ..rules.clone() }),
        "step_not_allowed"
    );
    assert_eq!(verdict(&[1, 4, 6, 9], "4*6", &Rules { use_all: false, ..rules }), "ok");
    let cases: [(&[u64], &str, &str); 9] = [
        (&[1, 1, 1, 2], "(11+1)*2", "ok"),
        (&[1, 2, 12], "12+12", "ok"),
        (&[3, 8], r"8/.\overline{3}", "ok"),
        (&[1, 3, 8, 12], "8^(1/3)*12", "ok"),
        (&[3, 4], "3#*4", "ok"),
        (&[16], "sqrt(16)!", "operator"),
        (&[2, 12], "sqrt(2)*12", "step_not_allowed"),
        (&[0, 0, 24], "0^0*24", "step_not_allowed"),
        (&[0, 2, 4], "024", "wrong_cards"),
    ];
    for (cards, text, reason) in cases {
        assert_eq!(verdict(cards, text, &everything()), reason, "{text}");
    }
}

#[test]
fn input_past_a_limit_is_too_large() {
    let nested = |depth| format!("{}24{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(verdict(&[24], &nested(100), &Rules::default()), "ok");
    for text in [nested(101), nested(1_000_000), "9".repeat(1_900), "1+".repeat(600_000)] {
        assert_eq!(verdict(&[24], &text, &Rules::default()), "too_large");
    }
}
