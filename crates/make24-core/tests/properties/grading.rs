//! Every witness and every chain of steps that make24 writes is an answer that it grades as right.

use make24_check as check;
use make24_core::*;
use make24_grade::{Extract, Judge, Reply};
use proptest::prelude::*;

use crate::cases::*;

/// How many solutions of a puzzle are graded.
const LISTED: usize = 12;

fn assert_graded_ok(solution: &Expression, cards: &[Fraction], target: Fraction, rules: &Rules) {
    for extract in [Extract::Marked, Extract::Last] {
        let judge = Judge::new(plain(rules), [1, 11, 12, 13], extract.clone());
        for answer in [solution.to_string(), solution.chain(rules)] {
            for reply in [format!("<answer>{answer}</answer>"), format!("Answer: {answer}"), answer]
            {
                let Reply::Answer(grade) = judge.read(&*reply, cards, target) else {
                    panic!("{reply} is no claim");
                };
                let puzzle = format!("{} for {target}", hand_text(cards));
                assert_eq!(grade.reason, check::Reason::Ok, "{extract:?} of {reply:?}, {puzzle}");
            }
        }
    }
}

/// Grades the solutions for some of the hand's own values.
fn check_own_values(rules: Rules, mut cards: Vec<Fraction>, picks: [prop::sample::Index; 3]) {
    if !rules.order.is_fixed() {
        cards.sort_unstable();
    }
    let values = check::Enumerator::new(plain(&rules)).reach(&cards).into_iter();
    let values = Vec::from_iter(values.filter_map(|(value, _)| {
        let [top, bottom] = [value.numer(), value.denom()].map(|part| i64::try_from(part).ok());
        Some(Fraction::new(top.filter(|&top| top != i64::MIN)?, bottom?))
    }));
    for target in picks.iter().filter(|_| !values.is_empty()).map(|pick| *pick.get(&values)) {
        let first = solver(rules, Wanted::WITNESS, tuning()).solve(&cards, &[target]).unwrap();
        let listed = solver(rules, Wanted::ALL, tuning()).list(&cards, target, LISTED).unwrap();
        for solution in listed.iter().chain(&first[0].witness) {
            assert_graded_ok(solution, &cards, target, &rules);
        }
    }
}

fn any_card() -> impl Strategy<Value = Fraction> {
    prop_oneof![card().prop_map(|card| card.value()), given_card()]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn with_the_four_operators(
        rules in rules(0.0), order in order(), cards in prop::collection::vec(any_card(), 1..=4), picks: [prop::sample::Index; 3],
    ) {
        check_own_values(Rules { order, ..rules }, cards, picks);
    }

    #[test]
    fn with_any_operators(
        rules in rules(0.3), order in order(), cards in prop::collection::vec(any_card(), 1..=3), picks: [prop::sample::Index; 3],
    ) {
        check_own_values(Rules { order, ..rules }, cards, picks);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn with_up_to_a_hundred_cards(
        cards in prop::collection::vec((-9..=13i64, prop::sample::select(vec![1, 1, 1, 2, 3])), 12..=100),
        use_all in prop::bool::weighted(0.8),
        target in -30..=1_000i64,
    ) {
        let mut cards = Vec::from_iter(cards.into_iter().map(|(top, bottom)| Fraction::new(top, bottom)));
        cards.sort_unstable();
        let rules = Rules { use_all, ..Rules::default() };
        let brief = Allowance { work: 5_000_000, cancel: &Cancel::default() };
        let solved = solver(rules, Wanted::WITNESS, tuning()).decide(&cards, target.into(), brief);
        let witness = solved.ok().and_then(|outcome| outcome.witness);
        prop_assume!(witness.is_some());
        assert_graded_ok(&witness.unwrap(), &cards, target.into(), &rules);
    }
}
