//! An answer is graded whole or not at all. The verdicts are model-labelled.

use make24_check::{Reason, Rules};
use make24_grade::{Extract, Judge, Reply};
use num_rational::Rational64;
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;

const ADDITIONS: u64 = 30_000;

fn judges(rules: &Rules) -> [Judge; 2] {
    [Extract::Marked, Extract::Last]
        .map(|extract| Judge::new(rules.clone(), [1, 11, 12, 13], extract))
}

fn reason(judge: &Judge, hand: &str, target: i64, text: &str) -> &'static str {
    let cards = Vec::from_iter(hand.split(' ').map(|card| card.parse::<Rational64>().unwrap()));
    match judge.read(text, &cards, target) {
        Reply::Answer(grade) => grade.reason.name(),
        Reply::NoSolution(_) => "no solution",
    }
}

/// Both ways of extracting give each text a reason that passes `test`.
#[track_caller]
fn expect(rules: &Rules, (hand, target): (&str, i64), test: fn(&str) -> bool, texts: &[&str]) {
    let judges = judges(rules);
    let reasons = |text| (text, judges.each_ref().map(|judge| reason(judge, hand, target, text)));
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
    expect(&Rules::default(), ("3 8", 24), |reason| reason == "syntax", &texts);
    let factorials =
        ["<answer>8*3!</answer>", r"\boxed{8*3!}", "Answer: 8*3!", "8*3!", r"\boxed{- 3*8}"];
    expect(&Rules::default(), ("3 8", 24), |reason| reason == "operator", &factorials);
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
    expect(&Rules::default(), ("3 8", 24), earns_nothing, &texts);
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
    expect(&rules, ("3 8", 24), |reason| matches!(reason, "wrong_cards" | "operator"), &larger);
    let unequal = [
        r"\boxed{3*8} = 25",
        r"25 = \boxed{3*8}",
        r"\boxed{3*8} equals 25",
        r"$\boxed{3*8}$, which is 25",
        r"\boxed{3*8} \approx 24.1",
        "\\[\\boxed{3*8}\\]\n\\[= 25\\]",
        "<answer>3*8</answer> = 25",
    ];
    expect(&rules, ("3 8", 24), |reason| reason == "wrong_value", &unequal);
    let beside = [
        r"\boxed{3*8}, +5",
        r"\boxed{3*8} \\ + 5",
        r"\boxed{3*8} \text{ minus } 5",
        r"\boxed{3}\boxed{8}",
        r"half of $\boxed{3*8}$",
    ];
    expect(&rules, ("3 8", 24), earns_nothing, &beside);
    expect(&rules, ("3 4 4", 24), is_ok, &[r"3 \cdot \boxed{4+4}", r"4+4=8, so 8*3 = \boxed{24}"]);
    expect(&rules, ("4 4 5", 24), earns_nothing, &[r"\boxed{4+4}*5"]);
}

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
    expect(&Rules::default(), ("3 8", 24), is_ok, &texts);
    let thousands = [
        "Answer: 100*10 = 1,000",
        r"\boxed{100 \times 10 = 1{,}000}",
        r"100*10 = 1\,000",
        "1,000 = 10*100",
    ];
    expect(&Rules::default(), ("10 100", 1_000), is_ok, &thousands);
    let chains = [
        "50*25=1,250\n1,250-3=1,247",
        "50*25=1,250,1,250-3=1,247",
        "50*25-3=1,250-3=1,247",
        "- 50*25=1250\n- 1250-3=1247",
    ];
    expect(&Rules::default(), ("3 25 50", 1_247), is_ok, &chains);
    expect(
        &Rules::default(),
        ("3 4 25", 300),
        is_ok,
        &["25*4=100,100*3=300", "<answer>- 25*4=100\n- 100*3=300</answer>"],
    );
}

#[test]
fn a_result_may_equal_a_number_inside_a_card() {
    expect(&Rules::default(), ("-12 5 7", -144), is_ok, &["5 + 7 = 12, (-12) * 12 = -144"]);
    expect(&Rules::default(), ("1/2 1 1", 1), is_ok, &["1 + 1 = 2, (1/2) * 2 = 1"]);
    expect(&Rules::default(), ("-3 8", -24), is_ok, &["- 3 * 8"]);
}

#[test]
fn a_zero_may_stand_before_a_point() {
    let rules = Rules::with_operators(["add", "sub", "mul", "div", "decimal", "repeat"]).unwrap();
    expect(&rules, ("4 60", 24), is_ok, &["60*0.4", "60*.4", "60 * 0.4 = 24"]);
    expect(&rules, ("3 8", 24), is_ok, &[r"8/0.\overline{3}", "8/0.(3)"]);
    expect(&rules, ("0 4 60", 24), earns_nothing, &["60*0.4"]);
    expect(&Rules { concat: true, ..rules }, ("0 4 60", 24), is_ok, &["60*0.4", "60*0.4+0"]);
    expect(&Rules::default(), ("4 60", 24), |reason| reason == "operator", &["60*0.4"]);
}

#[test]
fn no_solution_is_a_whole_statement() {
    let claims = [
        "NO ANSWER",
        "Answer: no answer",
        "**No solution.**",
        "Answer: none",
        "The answer is: impossible",
        "So the answer is that there is no solution.",
        "Unfortunately, it's not possible to make 24 using the numbers 1, 1, 1 and 1.",
        "There is no solution. It cannot be done.",
        "24 cannot be made with these cards",
        "Answer: No solution, because the cards are too small.",
        "<think>hm</think>All the sums are small. Therefore, there is no solution.",
        "此题无解。",
    ];
    expect(&Rules::default(), ("1 1 1 1", 24), |reason| reason == "no solution", &claims);
    let others = [
        "Answer: It is not true that there is no solution",
        "Nothing is impossible!",
        "I doubt it is impossible",
        "I doubt the answer is impossible",
        "Answer: solvable or impossible",
        "Answer: impossible or solvable",
        "Answer: impossible?",
        "Answer: impossible. Just kidding",
        "Answer: no solution; or 1+1+1+1",
        "Answer: No solution (not really)",
        "Answer: no solution without powers",
        "It is impossible to make 25",
        "It is impossible to make 24 from 1 and 1",
        "Some say there is no solution",
        r"It is not \boxed{\text{impossible}}",
        "<answer>not impossible</answer>",
        "<answer>no solution, I guess</answer>",
        "Answer: 并非无解",
        "不是无解",
        "I have no answer",
    ];
    expect(&Rules::default(), ("1 1 1 1", 24), earns_nothing, &others);
}

#[test]
fn thinking_ends_where_its_nesting_ends() {
    let shapes = [
        "<think>x<think>y</think>Answer: {a}</think>{b}",
        "x<think>y</think>Answer: {a}</think>{b}",
        "< Think >Answer: {a}</ THINK\n>{b}",
        "<thought>Answer: {a}</thought>{b}",
        "<think>[THINK]Answer: {a}</think>{b}",
        "<|channel>thought\nPerhaps <answer>{a}</answer>\n<channel|>Answer: {b}<turn|>",
        "Answer: {a}<channel|>{b}<turn|>",
        "<think>Answer: {a}</think>Answer: {b}</think>",
    ];
    for shape in shapes {
        let with = |a, b| shape.replace("{a}", a).replace("{b}", b);
        expect(&Rules::default(), ("3 8", 24), is_ok, &[&with("3+8", "3*8")]);
        expect(
            &Rules::default(),
            ("3 8", 24),
            |reason| reason == "wrong_value",
            &[&with("3*8", "3+8")],
        );
    }
    let unclosed = [
        "<think >Answer: 3*8",
        "<thought>Answer: 3*8",
        "<think><think></think>Answer: 3*8",
        "<|channel>thought\n3*8",
    ];
    expect(&Rules::default(), ("3 8", 24), |reason| reason == "no_answer", &unclosed);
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
    expect(&Rules::default(), ("3 8", 24), earns_nothing, &hidden.each_ref().map(String::as_str));
    let search = "3+8=11\n".repeat(5_000);
    let found =
        [format!("{search}\\boxed{{3*8}}\n{words}"), format!("{words}\\boxed{{3*8}}. {words}")];
    expect(&Rules::default(), ("3 8", 24), is_ok, &found.each_ref().map(String::as_str));
}
