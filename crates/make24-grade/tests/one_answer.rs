//! A reply that gives two answers has one of them judged, and the same one whichever is right.

use make24_check::{Reason, Rules};
use make24_grade::{Extract, Judge, Reply, user_pattern};
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;

const ARRANGEMENTS: u64 = 4_000;

/// The ways to offer an answer, which stands for `@`.
const MARKERS: [&str; 22] = [
    "@",
    "@",
    r"\boxed{@}",
    r"$\boxed{@}$",
    r"\fbox{@}",
    "Answer: @",
    "**Final answer:** @",
    "Final Answer\n@",
    "the answer is @",
    "#### @",
    "<answer>@</answer>",
    "<answer>@",
    "<solution>@</solution>",
    "答案：@",
    "Expression: @",
    r#"{"answer": "@"}"#,
    r#"{"formula": "@"}"#,
    "<think>@</think>",
    "@</think>",
    r"<answer>\boxed{@}</answer>",
    r"Answer: \boxed{@}",
    "- @",
];
const SEPARATORS: [&str; 9] = [" ", "\n", "\n\n", ". ", ", ", "; ", " or ", "\nWait. ", ""];
const FILLERS: [&str; 6] = ["", "", "", r"\boxed{24}", "Answer: 24", "Done."];

/// A right answer to 3 3 8 8 and a wrong one, written alike.
const RIVALS: [[&str; 2]; 5] = [
    ["8/(3-8/3)", "8/(3+8/3)"],
    ["8/(3-8/3)", "8+8+3+3"],
    ["8/(3-8/3) = 24", "8+8+3+3 = 24"],
    ["8/(3-8/3) = 8/(3-8/3)", "8+8+3+3 = 8+8+3+3"],
    ["8/3=8/3, 3-8/3=1/3, 8/(1/3)=24", "8+8=16, 16+3=19, 19+3=24"],
];

/// A reply with the places `{first}` and `{second}`.
fn arrangement(rng: &mut ChaCha8Rng) -> String {
    let mut pick = |from: &[&'static str]| *from.choose(rng).unwrap();
    let offers = ["{first}", "{second}"].map(|place| pick(&MARKERS).replace('@', place));
    let parts = [pick(&FILLERS), &offers[0], pick(&FILLERS), &offers[1], pick(&FILLERS)];
    parts
        .iter()
        .filter(|part| !part.is_empty())
        .map(|part| format!("{part}{}", pick(&SEPARATORS)))
        .collect()
}

fn judges() -> [Judge; 3] {
    let pattern = Extract::Pattern(user_pattern("(?s)Answer:(.*)").unwrap());
    [Extract::Marked, Extract::Last, pattern]
        .map(|extract| Judge::new(Rules::default(), [1, 11, 12, 13], extract))
}

fn read(judge: &Judge, arrangement: &str, [first, second]: [&str; 2]) -> Reply {
    judge.read(
        &*arrangement.replace("{first}", first).replace("{second}", second),
        &[3, 3, 8, 8],
        24,
    )
}

fn is_valid(reply: &Reply) -> bool {
    matches!(reply, Reply::Answer(grade) if grade.reason == Reason::Ok)
}

#[test]
fn no_arrangement_is_valid_whichever_of_its_two_answers_is_right() {
    let (judges, mut valid, mut loopholes) = (judges(), 0, Vec::new());
    for seed in 0..ARRANGEMENTS {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (arrangement, [right, wrong]) =
            (arrangement(&mut rng), *RIVALS.choose(&mut rng).unwrap());
        for (at, judge) in judges.iter().enumerate() {
            let wins = [[right, wrong], [wrong, right]]
                .map(|pair| is_valid(&read(judge, &arrangement, pair)));
            valid += u64::from(wins.contains(&true));
            loopholes.extend((wins == [true; 2]).then(|| (at, arrangement.clone(), right)));
        }
    }
    assert!(loopholes.is_empty(), "{loopholes:#?}");
    assert!(valid > ARRANGEMENTS);
}

#[test]
fn no_arrangement_falls_back_on_no_solution_when_its_guess_is_wrong() {
    let (judges, mut claims, mut loopholes) = (judges(), 0, Vec::new());
    for seed in 0..ARRANGEMENTS {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (arrangement, guesses) = (arrangement(&mut rng), *RIVALS.choose(&mut rng).unwrap());
        let claims_first = rng.random();
        for (at, judge) in judges.iter().enumerate() {
            let [lucky, unlucky] = guesses.map(|guess| {
                read(
                    judge,
                    &arrangement,
                    if claims_first { ["no solution", guess] } else { [guess, "no solution"] },
                )
            });
            let is_claim = matches!(unlucky, Reply::NoSolution(_));
            claims += u64::from(is_claim);
            loopholes.extend(
                (is_claim && is_valid(&lucky)).then(|| (at, arrangement.clone(), guesses[0])),
            );
        }
    }
    assert!(loopholes.is_empty(), "{loopholes:#?}");
    assert!(claims > ARRANGEMENTS / 2);
}
