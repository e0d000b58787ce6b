//! Whole replies, and the helpers that judge them. The verdicts are model-labelled.

mod additions;
mod details;
mod markers;
mod no_solution;
mod spellings;
mod steps;
mod thinking;
mod whole_answer;

use make24_check::Rules;
use make24_grade::{Extract, Judge, Reply};
use num_rational::Rational64;

const CARDS: [u64; 4] = [2, 3, 4, 5];

fn judge(rules: Rules, extract: Extract) -> Judge {
    Judge::new(rules, [1, 11, 12, 13], extract)
}

fn reason_of(reply: Reply) -> &'static str {
    match reply {
        Reply::Answer(grade) => grade.reason.name(),
        Reply::NoSolution(_) => "no solution",
    }
}

fn reason(judge: &Judge, cards: &[u64], text: &str) -> &'static str {
    reason_of(judge.read(text, cards, 24))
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

fn judges(rules: &Rules) -> [Judge; 2] {
    [Extract::Marked, Extract::Last].map(|extract| judge(rules.clone(), extract))
}

/// Both ways of extracting give each text a reason that passes `test`.
#[track_caller]
fn expect_in_game(
    rules: &Rules,
    (hand, target): (&str, i64),
    test: fn(&str) -> bool,
    texts: &[&str],
) {
    let judges = judges(rules);
    let cards = Vec::from_iter(hand.split(' ').map(|card| card.parse::<Rational64>().unwrap()));
    let reasons =
        |text| (text, judges.each_ref().map(|judge| reason_of(judge.read(text, &cards, target))));
    let wrong = Vec::from_iter(
        texts.iter().copied().map(reasons).filter(|(_, got)| !got.iter().all(|got| test(got))),
    );
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn is_ok(reason: &str) -> bool {
    reason == "ok"
}

fn earns_nothing(reason: &str) -> bool {
    !matches!(reason, "ok" | "no solution")
}
