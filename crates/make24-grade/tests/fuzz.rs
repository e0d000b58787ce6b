//! Seeded random answers. `MAKE24_FUZZ_SECONDS=600` keeps each test going for that long.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use make24_check::{Notation, Reason, Rules, Steps, judge_witness, parse, value_of};
use make24_grade::{Extract, Grade, Judge, Reply, user_pattern};
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;

const QUICK_CASES: u64 = 5_000;
const TARGET: i64 = 24;

const MATHS: &str = r"1|2|3|4|12|24|0|.|.5|8/3|+|-|*|/|^|**|!|#|=|(|)|[|]|{|}|x|:|×|÷|−|²|√|sqrt|A|K|１|（|！|＝|＊|．| | |\frac|\frac{|\times|\sqrt{|\overline{|\text{|\left(|\right)|\|$|&|\(|\)|≈|%|1*2*3*4|(1+3)*(2+4)";
const PROSE: &str = "\n|\n|\r\n|, |; |. |Answer:|answer is |Final answer\n|<answer>|</answer>|<think>|</think>|\\boxed{|答案|。|\"answer\": \"|\"|'|{\"steps\": [|```|#### |Step 1|1) |(left: |left |or |No.|no solution|—|•|->|≠|!= |\\u00d7|\\ud83d|é|😀|1*2=2|3*4=12|2*12=24|1+3=4|2+4=6|4*6=24|<solution>|expression: ";

fn each_case(mut check: impl FnMut(&mut ChaCha8Rng)) {
    let seconds = std::env::var("MAKE24_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let seeds = (0..).take_while(|&seed| seed < QUICK_CASES || Instant::now() < end);
    let cases = seeds.map(|seed| check(&mut ChaCha8Rng::seed_from_u64(seed))).count();
    println!("{cases} cases");
}

fn soup(rng: &mut ChaCha8Rng, pieces: &[&str]) -> String {
    let length = rng.random_range(0..24);
    (0..length).map(|_| *pieces.choose(rng).unwrap()).collect()
}

fn some_rules(rng: &mut ChaCha8Rng) -> Rules {
    let extra = ["pow", "sqrt", "factorial", "primorial", "concat", "decimal", "repeat"];
    let extra = extra.into_iter().filter(|_| rng.random_ratio(1, 5));
    let rules = Rules::with_operators(["add", "sub", "mul", "div"].into_iter().chain(extra));
    Rules { use_all: rng.random_ratio(2, 3), max_bits: Some(128), ..rules.unwrap() }
}

fn judge(rules: &Rules, extract: Extract) -> Judge {
    Judge::new(rules.clone(), [1, 11, 12, 13], extract)
}

fn grade(judge: &Judge, text: &str, cards: &[u64], target: i64) -> Option<Grade> {
    let read = std::panic::catch_unwind(|| judge.read(text, cards, target));
    match read.unwrap_or_else(|_| panic!("{text:?}")) {
        Reply::Answer(grade) => Some(grade),
        Reply::NoSolution(_) => None,
    }
}

/// A valid answer makes the target, and what was extracted is valid on its own.
fn check_any_text(rng: &mut ChaCha8Rng, pieces: &[&str]) {
    let (text, rules, cards) = (soup(rng, pieces), some_rules(rng), [1, 2, 3, 4]);
    static WHOLE: LazyLock<Extract> =
        LazyLock::new(|| Extract::Pattern(user_pattern(r"(?s)\A.*").unwrap()));
    let whole = judge(&rules, WHOLE.clone());
    for judge in [&judge(&rules, Extract::Marked), &judge(&rules, Extract::Last)] {
        let Some(found) = grade(judge, &text, &cards, TARGET) else { continue };
        let detail = judge.detail(&found, &cards, TARGET);
        assert_eq!(detail.is_none(), found.reason == Reason::Ok, "{text:?}");
        if found.reason == Reason::Ok {
            assert_eq!(found.value.unwrap().to_string(), TARGET.to_string(), "{text:?}");
            let again = grade(&whole, &found.extracted, &cards, TARGET).unwrap();
            assert_eq!(again.reason, Reason::Ok, "{text:?} gave {:?}", found.extracted);
            let thought = format!("<think>{}", text.replace("</think>", ""));
            assert_eq!(grade(judge, &thought, &cards, TARGET).unwrap().reason, Reason::NoAnswer);
        }
    }
}

#[test]
fn the_parser_gives_any_text_a_sound_verdict() {
    let pieces: Vec<_> = MATHS.split('|').collect();
    each_case(|rng| check_any_text(rng, &pieces));
}

#[test]
fn the_extractor_gives_any_reply_a_sound_verdict() {
    let pieces: Vec<_> = MATHS.split('|').step_by(2).chain(PROSE.split('|')).collect();
    each_case(|rng| check_any_text(rng, &pieces));
}

#[test]
fn plain_ascii_gets_the_verdict_that_the_grammar_gives() {
    let pieces: Vec<_> =
        "1|2|3|4|24|+|-|*|/|(|)| | |=|(1)|(1+3)|*(2+4)|1*2*3*4".split('|').collect();
    let judge = judge(&Rules::default(), Extract::Marked);
    each_case(|rng| {
        let text: String = soup(rng, &pieces).chars().take(rng.random_range(1..16)).collect();
        if !text.contains(char::is_numeric) {
            return;
        }
        // The dollar sign is harmless, and only the grammar reads it.
        let [plain, wrapped] = [text.clone(), format!("{text} $")]
            .map(|text| grade(&judge, &text, &[1, 2, 3, 4], TARGET).unwrap());
        assert_eq!((plain.reason, plain.value), (wrapped.reason, wrapped.value), "{text:?}");
    });
}

#[test]
fn steps_get_the_verdict_of_their_expression() {
    each_case(|rng| {
        let steps = *[Steps::Any, Steps::Any, Steps::Integer, Steps::Positive].choose(rng).unwrap();
        let rules = Rules { steps, ..Rules::default() };
        let cards: Vec<u64> =
            (0..rng.random_range(3..=6)).map(|_| rng.random_range(1..=9)).collect();
        // Each number that is still there: its value as a step writes it, and its expression.
        let mut left: Vec<_> =
            cards.iter().map(|card| (card.to_string(), card.to_string())).collect();
        let mut lines = Vec::new();
        while left.len() > 1 {
            left.shuffle(rng);
            let ((a, made_a), (b, made_b)) = (left.pop().unwrap(), left.pop().unwrap());
            let op = ["+", "-", "*", "/"].choose(rng).unwrap();
            let made = format!("({made_a}{op}{made_b})");
            let parsed = parse(&made, Notation::of(&Rules::default(), 100)).unwrap();
            let Ok(value) = value_of(parsed.tokens(), &rules) else { return };
            let shown = |number: &str| {
                if number.contains(['/', '-']) { format!("({number})") } else { number.into() }
            };
            lines.push(format!("{} {op} {} = {value}", shown(&a), shown(&b)));
            left.push((value.to_string(), made));
        }
        let (value, expression) = &left[0];
        let target = value.parse().unwrap_or(TARGET);
        let text = lines.join([", ", "; ", "\n"].choose(rng).unwrap());
        let wanted = judge_witness(expression, &cards, target, &rules).reason;
        for extract in [Extract::Marked, Extract::Last] {
            let found = grade(&judge(&rules, extract.clone()), &text, &cards, target).unwrap();
            assert_eq!(found.reason, wanted, "{extract:?} {cards:?} {text:?}: {}", found.extracted);
        }
    });
}
