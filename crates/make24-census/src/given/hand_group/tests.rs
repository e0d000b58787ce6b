//! Given hands through the planner, against the solver alone.

use std::cell::RefCell;

use make24_core::{Binary, Op, Puzzle, Solver, Steps};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Method, PuzzleSolver};

const BYTES: usize = 1 << 30;

fn fractions(numbers: impl IntoIterator<Item = i64>) -> Vec<Fraction> {
    numbers.into_iter().map(Fraction::from).collect()
}

#[test]
fn every_choice_for_a_given_hand_gives_the_outcomes_of_the_solver() {
    let wanted = prop::sample::select(vec![
        Wanted::ALL,
        Wanted { expressions: true, ..Wanted::WITNESS },
        Wanted { solutions: true, ..Wanted::WITNESS },
    ]);
    let rules = prop::sample::select(vec![
        Rules::CLASSIC,
        Rules { steps: Steps::Positive, use_all: false, ..Rules::CLASSIC },
        Rules::CLASSIC.without(Op::Binary(Binary::Div)),
    ]);
    let (tuning, cancel) = (Tuning::within(BYTES, 1), Cancel::default());
    let config = ProptestConfig {
        cases: 20,
        rng_seed: RngSeed::Fixed(24),
        failure_persistence: None,
        ..Default::default()
    };
    let compared = RefCell::new(Vec::new());
    proptest!(config, |(mut cards in prop::collection::vec(1..6i64, 7), low in -2..90i64, wanted in wanted, rules in rules)| {
        cards.sort_unstable();
        let (cards, targets) = (fractions(cards), fractions([low, low + 1, 997]));
        let expected = Solver::new(rules, wanted, tuning, cancel.clone()).solve(&cards, &targets).unwrap();
        let only = [&cards[..]];
        let hand = HandGroup::new(rules, wanted, &only, &targets);
        let hands = Hands::Given { rules, cards: &cards, targets: &targets, depth: 0, as_deck: hand.deck_job() };
        let mut found = vec![PuzzleSolver::new(rules, wanted, tuning, &cancel, None).on_threads(3).outcomes(&cards, &targets).unwrap()];
        for choice in choices(Job { wanted, hands, undecided: true }) {
            compared.borrow_mut().push(choice.method());
            found.push(hand.solve(&choice, tuning, &cancel).unwrap());
        }
        for (found, expected) in found.into_iter().flat_map(|found| found.into_iter().zip(&expected)) {
            prop_assert!((found.difficulty.unwrap_or(0.0) - expected.difficulty.unwrap_or(0.0)).abs() < 1e-10);
            prop_assert_eq!(&Outcome { difficulty: expected.difficulty, ..found }, expected);
        }
    });
    assert!(
        [Method::Join, Method::Bits, Method::Search]
            .iter()
            .all(|method| compared.borrow().contains(method))
    );
}

#[test]
fn only_a_hand_that_a_deck_could_hold_is_joined() {
    let method = |cards: &[Fraction], target: Fraction, bytes| {
        HandGroup::new(Rules::CLASSIC, Wanted::ALL, &[cards], &[target]).choose(4, bytes).method()
    };
    let (hand, target) = (fractions(2..10), Fraction::from(24));
    assert_eq!(method(&hand, target, BYTES), Method::Join);
    assert_eq!(method(&hand, target, 1_000), Method::Search);
    // Each of these has the magnitudes, or the numerator, of the puzzle above.
    assert_eq!(method(&hand, Fraction::new(24, 5), BYTES), Method::Search);
    for first in [Fraction::from(-2), Fraction::new(1, 2)] {
        assert_eq!(method(&[&[first], &hand[1..]].concat(), target, BYTES), Method::Search);
    }
}

#[test]
fn hands_of_few_values_are_joined_together_and_get_their_own_outcomes() {
    let hand = |seed: i64, values: i64| {
        let mut cards = fractions((1..=7).map(|at| 1 + (seed * at + at * at + seed / 5) % values));
        cards.sort_unstable();
        cards.into_boxed_slice()
    };
    let narrow = (0..60).map(|seed| Puzzle { cards: hand(seed, 9), target: 24.into() });
    let wide = (0..9).map(|seed| Puzzle { cards: hand(100 * seed + 7, 997), target: 25.into() });
    let puzzles = Vec::from_iter(narrow.chain(wide));
    let (tuning, wanted) = (Tuning::within(BYTES, 1), Wanted { solutions: false, ..Wanted::ALL });
    let solver = PuzzleSolver::new(Rules::CLASSIC, wanted, tuning, &Cancel::default(), None);
    let joined = solver.joined(&Vec::from_iter(puzzles.iter().map(Some))).unwrap();
    assert!(joined[60..].iter().all(Option::is_none));
    for (puzzle, found) in puzzles.iter().zip(&joined[..60]) {
        let (found, alone) = (found.clone().unwrap(), solver.solve(puzzle, None).unwrap().0);
        assert!((found.difficulty.unwrap() - alone.difficulty.unwrap()).abs() < 1e-10);
        assert_eq!(Outcome { difficulty: alone.difficulty, ..found }, alone);
    }
}
