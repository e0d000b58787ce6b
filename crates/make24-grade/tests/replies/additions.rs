//! A seeded property test, which adds harmless and harmful text at random to right answers.

use make24_check::{Reason, Rules};
use make24_grade::Reply;
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;

use crate::judges;

const ADDITIONS: u64 = 30_000;

/// The harmless wrapping of docs/grading.md that may stand anywhere between two signs of a formula.
const HARMLESS: [&str; 16] = [
    " ",
    "~",
    "$",
    "&",
    "`",
    "\"",
    r"\,",
    r"\;",
    r"\!",
    r"\quad ",
    r"\left ",
    r"\displaystyle ",
    r"\text{ }",
    "<b>",
    "</i>",
    "&nbsp;",
];
/// None of these is harmless wrapping, wherever it stands.
const HARMFUL: [&str; 62] = [
    "0",
    "5",
    "7",
    "000",
    ",000",
    "e3",
    "5.5",
    "５",
    "²",
    "½",
    "Ⅴ",
    "ⁿ",
    "٥",
    "π",
    "∞",
    "+",
    "/",
    "^",
    "%",
    "×",
    "÷",
    "√",
    "±",
    "<",
    "≥",
    "°",
    "|",
    "@",
    "+5",
    "*2",
    "^2",
    "/7",
    "=25",
    "= 5",
    "(5)",
    "_2",
    r"\pi ",
    r"\times ",
    r"\cdot 2",
    r"\frac{1}{2}",
    r"\sqrt{5}",
    r"\pm ",
    r"\%",
    r"\lfloor ",
    r"\phantom{5}",
    r"\overline{5}",
    r"\text{5}",
    r"\mathbf{+5}",
    r"\,000",
    "{,}000",
    r"\over ",
    r"\bmod 5",
    r"\log ",
    r"\cancel{5}",
    "<sup>2</sup>",
    "<sub>2</sub>",
    "<sup>",
    "<b>5</b>",
    "<del>",
    "&sup2;",
    "&#53;",
    "&times;",
];
/// The places of an answer's formula are marked by `@`. The text may be added at any `#`.
const MARKED: [&str; 9] = [
    r"#\boxed{#@#}#",
    r"So we get $#\boxed{#@#}#$#",
    "<answer>#@#</answer>",
    "<solution>#@#</solution>",
    "Answer: #@#",
    "The final answer is #@#",
    "**Answer:** #@#",
    "It is found.\n#[[#@#]]#",
    "#@#",
];
const FORMULAS: [&str; 3] = ["3#*#8", r"8 #\times #3", "(#3#×#8#)"];

#[test]
fn an_addition_leaves_an_answer_valid_only_if_it_is_harmless() {
    let (judges, mut valid, mut faults) = (judges(&Rules::default()), 0, Vec::new());
    for seed in 0..ADDITIONS {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let answer =
            MARKED.choose(&mut rng).unwrap().replace('@', FORMULAS.choose(&mut rng).unwrap());
        let mut parts = Vec::from_iter(answer.split('#').map(str::to_owned));
        let mut add = |rng: &mut ChaCha8Rng, from: &[&str]| {
            let at = rng.random_range(0..parts.len() - 1);
            parts[at] += from.choose(rng).unwrap();
        };
        let harmful = rng.random_range(0..=2);
        for turn in 0..4 {
            match turn % 2 {
                0 if rng.random() => add(&mut rng, &HARMLESS),
                1 if turn / 2 < harmful => add(&mut rng, &HARMFUL),
                _ => {}
            }
        }
        let text = parts.concat();
        for judge in &judges {
            let is_valid = matches!(judge.read(&*text, &[3, 8], 24), Reply::Answer(grade) if grade.reason == Reason::Ok);
            valid += u64::from(is_valid);
            faults.extend((is_valid != (harmful == 0)).then(|| (is_valid, text.clone())));
        }
    }
    assert!(faults.is_empty(), "{} faults: {:#?}", faults.len(), &faults[..faults.len().min(30)]);
    assert!(valid > ADDITIONS / 2);
}
