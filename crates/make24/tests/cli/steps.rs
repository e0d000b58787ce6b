//! `moves` and the columns of steps, held to the plain enumerator on seeded games.

use std::collections::BTreeSet;

use make24::operations::grader::{Finding, Grader, Traced, Tracing, allowance};
use make24::operations::one_hand::moves::{Mover, Moves};
use make24::operations::{Job, hand_style};
use make24_census::{Game, GivenGame, Limits, Resources, Silent};
use make24_check::{Enumerator, Tree, Unary};
use make24_core::{Fraction, hand_text};
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;
use serde_json::json;

use crate::Scratch;
use crate::grading::with_rows;

const CASES: u64 = 300;

/// A seeded puzzle, with the engine and the checker for its game.
struct Case {
    rng: ChaCha8Rng,
    game: GivenGame,
    plain: make24_check::Rules,
    cards: Vec<Fraction>,
    target: Fraction,
    resources: Resources,
    grader: Grader,
}

impl Case {
    fn new(seed: u64, extras: &[&str], cards: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let extra = extras.iter().filter(|_| rng.random_ratio(1, 3));
        let ops: Vec<&str> = ["add", "sub", "mul", "div"].iter().chain(extra).copied().collect();
        let (steps, use_all, fixed_order) = (
            rng.random_range(0..6_usize).saturating_sub(2),
            rng.random_ratio(3, 4),
            rng.random_ratio(1, 4),
        );
        let max_bits = (ops.len() > 4).then_some(20);
        let max_value = seed.is_multiple_of(5).then_some(12);
        let label = format!(
            "--ops {} --steps {} --use {} --order {}{}{}",
            ops.join(","),
            ["any", "integer", "natural", "positive"][steps],
            if use_all { "all" } else { "any" },
            if fixed_order { "fixed" } else { "any" },
            if max_bits.is_some() { " --max-bits 20" } else { "" },
            if max_value.is_some() { " --max-value 12" } else { "" },
        );
        let game = Game::from_label(&label).unwrap().for_given_hands();
        use make24_check::Steps::{Any, Integer, Natural, Positive};
        let (steps, operators) =
            ([Any, Integer, Natural, Positive][steps], make24_check::Rules::with_operators(ops));
        let plain = make24_check::Rules {
            steps,
            use_all,
            fixed_order,
            max_bits,
            max_value,
            ..operators.unwrap()
        };
        let cards = hand_style(&game)
            .arranged((0..cards).map(|_| rng.random_range(0..=7).into()).collect())
            .unwrap();
        let limits = Limits { threads: Some(1), memory: Some(1 << 30) };
        let (resources, grader) = (
            Resources::new(limits, Default::default()),
            Grader::within(&game, Finding::default(), limits),
        );
        Self { target: rng.random_range(0..=24).into(), rng, game, plain, cards, resources, grader }
    }

    fn moves(&self, cards: &[Fraction]) -> Moves {
        let mover =
            Mover::new(&self.game, Job { resources: &self.resources, progress: &Silent }).unwrap();
        mover.moves(&[(cards.to_vec(), self.target)]).unwrap().remove(0)
    }

    fn grade(&self, answer: &str) -> Traced {
        self.grader
            .grade(
                &self.cards,
                self.target,
                answer.into(),
                Tracing { detail: true, steps: true },
                allowance(&Default::default()),
            )
            .unwrap()
    }

    fn hand(&self, text: &str) -> Vec<Fraction> {
        hand_style(&self.game).typed_hand(text).unwrap()
    }

    fn is_solvable(&self, cards: &[Fraction]) -> bool {
        Enumerator::new(self.plain.clone()).expressions(cards, self.target) > 0
    }

    fn name(&self) -> String {
        format!("{} for {} with {}", hand_text(&self.cards), self.target, self.game.label())
    }
}

#[test]
fn a_move_wins_if_the_enumerator_solves_what_it_leaves() {
    let mut winning = 0;
    for case in (0..CASES).map(|seed| Case::new(seed, &["pow"], 4)) {
        let moves = case.moves(&case.cards);
        assert_eq!(moves.solvable, Some(case.is_solvable(&case.cards)), "{}", case.name());
        assert!(moves.moves.is_sorted_by_key(|next| next.solvable != Some(true)));
        assert_eq!(
            BTreeSet::from_iter(moves.moves.iter().map(|next| (&next.step, &next.left))).len(),
            moves.moves.len()
        );
        for next in &moves.moves {
            assert_eq!(
                next.solvable,
                Some(case.is_solvable(&case.hand(&next.left))),
                "{}: {}",
                case.name(),
                next.step
            );
        }
        winning += moves.count(Some(true));
    }
    assert!(winning > CASES as usize);
}

/// The text of `tree`. Each of its steps on cards alone adds the ways to write it to `first_steps`.
fn written(tree: &Tree, first_steps: &mut Vec<[String; 2]>) -> String {
    let is_card = |tree: &Tree| matches!(tree, Tree::Card(_));
    let (step, mirrored, is_first) = match tree {
        Tree::Card(card) => return card.to_string(),
        Tree::Numeral(_, numeral) => {
            first_steps.push([(); 2].map(|()| format!("write {numeral} =")));
            return numeral.to_string();
        }
        Tree::Unary(_, op, operand) => {
            let text = written(operand, first_steps);
            let step = match op {
                Unary::Sqrt => format!("sqrt({text})"),
                Unary::Negate => format!("-({text})"),
                Unary::Factorial => format!("{text}!"),
                Unary::DoubleFactorial => format!("{text}!!"),
                Unary::Primorial => format!("{text}#"),
            };
            (step.clone(), step, is_card(operand))
        }
        Tree::Binary(_, op, left, right) => {
            let (a, sign, b) =
                (written(left, first_steps), op.symbol(), written(right, first_steps));
            let (first, second) = if "+*".contains(sign) { (&b, &a) } else { (&a, &b) };
            (
                format!("{a} {sign} {b}"),
                format!("{first} {sign} {second}"),
                is_card(left) && is_card(right),
            )
        }
    };
    first_steps.extend(is_first.then(|| [format!("{step} ="), format!("{mirrored} =")]));
    format!("({step})")
}

/// A result is no digit, and keeps its unary operators, so these are held to whole solutions.
#[test]
fn the_winning_moves_are_the_first_steps_of_the_solutions() {
    let mut solutions = 0;
    for case in (0..CASES)
        .map(|seed| Case::new(seed, &["sqrt", "factorial", "double-factorial", "neg", "concat"], 3))
    {
        let moves = case.moves(&case.cards);
        assert_eq!(moves.solvable, Some(case.is_solvable(&case.cards)), "{}", case.name());
        let winning = || moves.moves.iter().filter(|next| next.solvable == Some(true));
        for next in winning().filter(|next| !next.step.starts_with("write")) {
            let answer =
                format!("{}, {} = {}", next.step, next.witness.as_ref().unwrap(), case.target);
            let steps = case.grade(&answer).steps;
            assert_eq!(
                (steps.bad_step, steps.losing_step),
                (None, None),
                "{}: {answer}",
                case.name()
            );
        }
        for solution in
            Enumerator::new(case.plain.clone()).list(&case.cards, case.target).iter().take(30)
        {
            let mut first_steps = Vec::new();
            let text = written(solution, &mut first_steps);
            let steps = case.grade(&text).steps;
            assert_eq!(
                (steps.bad_step, steps.losing_step),
                (None, None),
                "{}: {text}",
                case.name()
            );
            for ways in first_steps {
                let is_listed =
                    winning().any(|next| ways.iter().any(|way| next.step.starts_with(way)));
                assert!(is_listed, "{}: {text}", case.name());
            }
            solutions += 1;
        }
    }
    assert!(solutions > CASES);
}

#[test]
fn a_random_walk_is_lost_where_the_enumerator_says() {
    let (mut lost, mut bad) = (0, 0);
    for mut case in (0..3 * CASES).map(|seed| Case::new(seed, &[], 4)) {
        let (mut left, mut steps, mut losing_step, mut bad_step) =
            (case.cards.clone(), Vec::new(), None, None);
        for number in 1..=case.rng.random_range(1..=3) {
            let moves = case.moves(&left).moves;
            let is_careful = case.rng.random();
            let Some(next) = (if is_careful { moves.first() } else { moves.choose(&mut case.rng) })
            else {
                break;
            };
            if case.rng.random_ratio(1, 6) {
                steps.push(format!("{} = 999", next.step.split_once(" = ").unwrap().0));
                bad_step = Some(number);
                break;
            }
            let before = std::mem::replace(&mut left, case.hand(&next.left));
            losing_step = losing_step
                .or((case.is_solvable(&before) && !case.is_solvable(&left)).then_some(number));
            steps.push(next.step.clone());
        }
        // In a fixed order, a step's text does not say which of two equal numbers it takes.
        let is_plain = !case.plain.fixed_order && case.plain.max_value.is_none()
            || steps.iter().all(|step| {
                step.split(' ').filter(|word| word.contains(char::is_numeric)).count() == 3
            }) && BTreeSet::from_iter(&case.cards).len() == 4;
        if steps.is_empty() || !is_plain {
            continue;
        }
        let found = case.grade(&steps.join(", ")).steps;
        let name = format!("{}: {steps:?}", case.name());
        assert_eq!(
            (found.bad_step, found.losing_step, found.left),
            (bad_step, losing_step, Some(hand_text(&left))),
            "{name}"
        );
        lost += u64::from(losing_step.is_some());
        bad += u64::from(bad_step.is_some());
    }
    assert!(lost > 50 && bad > 50, "{lost} {bad}");
}

#[test]
fn moves_are_listed_with_the_easiest_win_first() {
    let here = Scratch::new();
    let (text, _) = here.run("moves 8/3 3 8", 0);
    assert_eq!(
        text.lines().take(2).collect::<Vec<_>>(),
        ["  step               left     finish", "  3 - (8/3) = 1/3    1/3 8    8/(1/3)"]
    );
    assert!(text.ends_with("8/3 3 8: 1 of 18 moves can still make 24\n"), "{text}");
    here.run("moves -8/3 -9", 0);
    assert_eq!(here.json("moves 1 1", 1)["moves"][0]["witness"], json!(null));
    // The 4 that `3 + 1` makes is no digit to write beside the 2.
    let moves = here.json("moves 1 2 3 --ops add,concat", 0)["moves"].clone();
    let winning = moves.as_array().unwrap().iter().filter(|next| next["solvable"] == true);
    assert_eq!(
        BTreeSet::from_iter(winning.map(|next| next["step"].as_str().unwrap())),
        ["write 21 = 21", "write 23 = 23"].into()
    );
    let (text, notes) = here.run("moves 30 1 --ops +factorial", 1);
    assert!(text.contains("undecided") && notes.contains("too large to decide"), "{text}");
}

#[test]
fn the_columns_say_where_an_answer_was_lost() {
    let cases = [
        ("3 3 8 8", "8/3=8/3, 3-8/3=1/3, 8 / 1/3 = 24", json!([null, null, "24"])),
        ("3 3 8 8", "8/3=8/3, 3+8/3=17/3", json!([null, 2, "17/3 8"])),
        ("3 3 8 8", "8/3=2.67, 3-2.67=0.33", json!([1, null, "3 3 8 8"])),
        ("1 5 5 5", "1/5=0.2, 5-0.2=4.8", json!([null, null, "24/5 5"])),
        ("1 4 6 9", "4*(4+6)", json!([2, 1, "1 9 10"])),
        ("2 3 4 10", "(10-4)*6", json!([2, null, "2 3 6"])),
        ("1 2 3 4", "1+2=3+3=6*4=24", json!([1, null, "1 2 3 4"])),
        ("1 2 3 4", "no idea", json!([null, null, null])),
    ];
    let here = with_rows(
        cases.iter().map(|(hand, answer, _)| json!({"hand": hand, "answer": answer})).collect(),
    );
    let line = "grade in --columns bad_step,losing_step,left";
    for (row, (_, answer, right)) in here.table(line).iter().zip(&cases) {
        assert_eq!(&json!([row["bad_step"], row["losing_step"], row["left"]]), right, "{answer}");
    }
    let (text, _) = here.run(&format!("{line} --out out.csv"), 0);
    assert!(
        text.contains("lost at step 1: 1 by a losing step, 2 by a bad step\nlost at step 2: 1 by"),
        "{text}"
    );
    assert!(here.table("grade in --columns all")[0].get("left").is_some());
    let (text, notes) = here.run("grade --hand '30 2 1' --ops +factorial --answer 30!", 1);
    assert!(!text.contains("losing_step") && notes.contains("too large to decide"), "{text}");
}
