//! The solver of one hand, on every number type, against the enumerator.

use make24_check as check;
use make24_core::*;
use num_traits::Signed;
use proptest::prelude::*;

use crate::cases::*;

const ALL: Wanted = Wanted::ALL;
const WITNESS: Wanted = Wanted::WITNESS;

/// A card that both the engine and the checker take.
trait Shared: Card + check::Dealt + std::fmt::Debug {}
impl<C: Card + check::Dealt + std::fmt::Debug> Shared for C {}

/// For 24, and for two of the hand's own values, so that most cases are solvable.
fn check_own_values(rules: Rules, mut cards: Vec<impl Shared>, picks: [prop::sample::Index; 2]) {
    if !rules.order.is_fixed() {
        cards.sort_unstable();
    }
    let values = check::Enumerator::new(plain(&rules)).reach(&cards).into_iter();
    let values = values.filter_map(|(value, _)| {
        Some(Fraction::new(value.numer().try_into().ok()?, value.denom().try_into().ok()?))
    });
    let values = Vec::from_iter(values.chain([0.into()]));
    let targets = picks.iter().map(|pick| *pick.get(&values)).chain([24.into()]);
    check_hand(rules, &cards, &Vec::from_iter(std::collections::BTreeSet::from_iter(targets)));
}

/// The tokens of a witness, in which the grader has marked the negative cards and fractions.
fn tokens(witness: &Expression, cards: &[impl Shared], rules: &check::Rules) -> Vec<check::Token> {
    let parsed = check::parse_witness(&witness.to_string(), rules).unwrap();
    make24_grade::with_cards(parsed.tokens(), cards, rules).into()
}

fn judged(
    witness: &Expression,
    cards: &[impl Shared],
    target: Fraction,
    rules: &Rules,
) -> check::Judgement {
    check::judge(&tokens(witness, cards, &plain(rules)), cards, target, &plain(rules))
}

fn assert_solves(
    witness: &Expression,
    cards: &[impl Shared],
    target: impl Into<Fraction>,
    rules: &Rules,
) {
    let target = target.into();
    assert_eq!(
        judged(witness, cards, target, rules).reason,
        check::Reason::Ok,
        "{witness} for {cards:?} and {target}"
    );
}

/// The checker's scorer has its own reading of the scores, and its own way to the solutions.
fn check_scores(rules: &Rules, cards: &[impl Shared], target: Fraction, outcome: &Outcome) {
    let (weights, rules) = (check::Weights::read(&weights_text(rules.ops)), &plain(rules));
    let mut scorer = check::Scorer::new(rules, &weights, *target.numer(), &|_| true);
    let scores = scorer.scores(cards, target);
    assert_eq!(
        scores.map(|scores| f64::from(scores.least_cost) / 100.0),
        outcome.complexity,
        "{target}"
    );
    if let Some(scores) = scores.filter(|scores| scores.trees < 20_000.0) {
        assert!((scores.difficulty - outcome.difficulty.unwrap()).abs() < 1e-9, "{target}");
        assert_eq!(scorer.solutions(cards, target) as i64, outcome.solutions, "{target}");
    }
}

fn check_hand(rules: Rules, cards: &[impl Shared], targets: &[impl Into<Fraction> + Copy]) {
    let targets = &Vec::from_iter(targets.iter().map(|&target| target.into()));
    let outcomes = solver(rules, ALL, tuning()).solve(cards, targets).unwrap();
    let quick = solver(rules, WITNESS, tuning()).solve(cards, targets).unwrap();
    let mut enumerator = check::Enumerator::new(plain(&rules));
    for ((&target, outcome), quick) in targets.iter().zip(&outcomes).zip(&quick) {
        assert_eq!(
            outcome.expressions as u128,
            enumerator.expressions(cards, target),
            "target {target}"
        );
        for outcome in [outcome, quick] {
            assert_eq!(outcome.solvable, outcome.witness.is_some());
            outcome
                .witness
                .iter()
                .for_each(|witness| assert_solves(witness, cards, target, &rules));
        }
        assert_eq!(quick.solvable, outcome.expressions > 0);
        assert_eq!(outcome.difficulty.is_some_and(f64::is_finite), outcome.solvable);

        check_scores(&rules, cards, target, outcome);

        let listed = solver(rules, ALL, tuning()).list(cards, target, usize::MAX).unwrap();
        assert_eq!(listed.len() as i64, outcome.solutions);
        // The text of a fraction does not say whether it is a card or a step, whose forms differ.
        if outcome.expressions < 150_000 && cards.iter().all(|card| card.value().is_integer()) {
            let form = |line: &Expression| {
                check::Solution::of_witness(&tokens(line, cards, &plain(&rules)), &plain(&rules))
            };
            let mut forms: Vec<_> = listed.iter().map(|line| form(line).unwrap()).collect();
            forms.sort();
            let expected = Vec::from_iter(enumerator.distinct(cards, target));
            let lines: Vec<_> = listed.iter().map(ToString::to_string).collect();
            assert!(forms == expected, "each line is its own solution for {target}: {lines:?}");
        }
        assert_eq!(listed.first(), outcome.witness.as_ref());
        listed.iter().take(30).for_each(|solution| assert_solves(solution, cards, target, &rules));
        let cost = |solution: &Expression| {
            solution.explain(&rules).iter().map(|step| (step.cost * 100.0).round()).sum::<f64>()
                / 100.0
        };
        assert_eq!(listed.first().map(cost), outcome.complexity);
        assert!(listed.iter().map(cost).is_sorted());
    }

    let others = [
        Tuning { machine_numbers: false, ..tuning() },
        Tuning { depth: 4, shared_bytes: 20_000, ..tuning() },
        Tuning { depth: 4, sweep: cards.len() <= 4 && rules.ops.unary.is_empty(), ..tuning() },
    ];
    for other in
        others.into_iter().take(if rules.ops.has_extra() && cards.len() > 3 { 1 } else { 3 })
    {
        let again = solver(rules, ALL, other).solve(cards, targets).unwrap();
        outcomes.iter().zip(&again).for_each(|(a, b)| assert_same(a, b));
        assert_eq!(solver(rules, WITNESS, other).solve(cards, targets).unwrap(), quick);
    }
    // A column comes out the same whichever others are asked for.
    let alone = |wanted| {
        solver(rules, wanted, tuning())
            .solve(cards, &targets[targets.len() - 1..])
            .unwrap()
            .remove(0)
    };
    let last = &outcomes[targets.len() - 1];
    assert_eq!(alone(Wanted::default()).solvable, last.solvable);
    assert_eq!(
        alone(Wanted { expressions: true, ..Wanted::default() }).expressions,
        last.expressions
    );
    assert_eq!(alone(Wanted { solutions: true, ..Wanted::default() }).solutions, last.solutions);
    assert_eq!(alone(Wanted { complexity: true, ..WITNESS }).witness, last.witness);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn small_hands_with_four_operators(rules in rules(0.0), cards in hand(1..=4), targets in targets()) {
        check_hand(rules, &cards, &targets);
    }

    #[test]
    fn the_precheck_rules_out_no_solution(rules in rules(0.0), cards in hand(1..=4)) {
        let mut enumerator = check::Enumerator::new(plain(&rules));
        let wide = cards.iter().flat_map(|&card| (-2..=2).filter_map(move |by| (card as i64).checked_add(by)));
        for target in (-30..=130).chain(wide).filter(|&target| !may_make(&rules, &cards, target)) {
            prop_assert_eq!(enumerator.expressions(&cards, target), 0, "target {}", target);
        }
    }

    #[test]
    fn small_hands_with_any_operators(rules in rules(0.3), cards in hand(1..=3), targets in targets()) {
        check_hand(rules, &cards, &targets);
    }

    #[test]
    fn hands_in_a_fixed_order(rules in rules(0.0), cards in prop::collection::vec(card(), 1..=6), picks: [prop::sample::Index; 2]) {
        check_own_values(Rules { order: Order::Fixed, ..rules }, cards, picks);
    }

    #[test]
    fn a_fixed_order_with_any_operators(rules in rules(0.25), cards in prop::collection::vec(card(), 1..=3), picks: [prop::sample::Index; 2]) {
        check_own_values(Rules { order: Order::Fixed, ..rules }, cards, picks);
    }

    #[test]
    fn unary_minus(mut rules in rules(0.03), order in order(), cards in hand(1..=3), picks: [prop::sample::Index; 2]) {
        rules.ops.unary |= Unary::Neg;
        check_own_values(Rules { order, ..rules }, cards, picks);
    }

    #[test]
    fn negative_cards_and_fractions(rules in rules(0.0), order in order(), cards in prop::collection::vec(given_card(), 1..=4), picks: [prop::sample::Index; 2]) {
        check_own_values(Rules { order, ..rules }, cards, picks);
    }

    #[test]
    fn those_cards_with_any_operators(rules in rules(0.2), order in order(), cards in prop::collection::vec(given_card(), 1..=3), picks: [prop::sample::Index; 2]) {
        check_own_values(Rules { order, ..rules }, cards, picks);
    }

    #[test]
    fn an_operator_taken_away_leaves_its_limit(rules in rules(0.0), bits in 2..=8u32, cards in hand(2..=4), picks: [prop::sample::Index; 2]) {
        let mut with_root = Rules { max_bits: Some(bits), ..rules };
        with_root.ops.unary |= Unary::Sqrt;
        let narrower = with_root.without(Op::Unary(Unary::Sqrt));
        prop_assert_eq!(narrower.bit_limit(), Some(bits));
        check_own_values(narrower, cards, picks);
    }

    #[test]
    fn the_judge_accepts_nothing_past_the_limit(mut rules in rules(0.2), order in order(), bits in 2..=8u32, mut cards in prop::collection::vec(0..=12u64, 1..=3)) {
        rules.ops.notation |= Notation::Concat;
        if !order.is_fixed() {
            cards.sort_unstable();
        }
        let [wide, narrow] = [12, bits].map(|bits| Rules { max_bits: Some(bits), unary_depth: 1, order, ..rules });
        let made = check::Enumerator::new(plain(&narrow)).reach(&cards);
        let reached = solver(wide, ALL, tuning()).reach(&fractions(&cards), &|_| true, |reach| reach.iter().map(Result::unwrap).collect::<Vec<_>>()).unwrap();
        for Reached { value, witness, .. } in reached {
            let verdict = judged(&witness, &cards, 0.into(), &narrow);
            if matches!(verdict.reason, check::Reason::Ok | check::Reason::WrongValue) {
                prop_assert!(made.iter().any(|(made, _)| *made == value.to_rational()), "{}", witness);
            }
        }
    }

    #[test]
    fn reach_lists_every_value(rules in rules(0.1), cards in hand(1..=3), target in -40..=200i64) {
        let solver = solver(rules, ALL, tuning());
        let reached = solver.reach(&fractions(&cards), &|_| true, |reach| reach.iter().map(Result::unwrap).collect::<Vec<_>>()).unwrap();
        let expected = check::Enumerator::new(plain(&rules)).reach(&cards);
        let small = Vec::from_iter((-3..=9).map(Fraction::from));
        let is_small = |value: &Exact| value.to_card().is_some_and(|value| small.contains(&value));
        let listed = |reach: &Reach<'_>| reach.iter().map(Result::unwrap).collect::<Vec<_>>();
        let kept = solver.reach(&fractions(&cards), &|_| true, listed).unwrap().into_iter().filter(|reached| is_small(&reached.value)).collect::<Vec<_>>();
        assert_eq!(solver.reach(&fractions(&cards), &is_small, listed).unwrap(), kept);
        let solved = solver.solve(&cards, &small[3..]).unwrap().into_iter().flat_map(|outcome| outcome.witness);
        assert!(solved.eq(kept.into_iter().filter(|reached| reached.value >= 0.into()).map(|reached| reached.witness)));
        let found: Vec<_> = reached.iter().map(|r| (r.value.to_rational(), u128::from(r.expressions))).collect();
        prop_assert_eq!(&found, &expected);
        for r in &reached {
            let value = judged(&r.witness, &cards, 0.into(), &rules).value;
            prop_assert_eq!(value, Some(r.value.to_rational()));
        }
        let distance = |value: &&num_rational::BigRational| ((*value - num_bigint::BigInt::from(target)).abs(), value.abs(), value.is_negative());
        let nearest = solver.nearest(&fractions(&cards), target.into()).unwrap().map(|(value, _)| value.to_rational());
        prop_assert_eq!(nearest.as_ref(), expected.iter().map(|(value, _)| value).min_by_key(distance));
    }

    #[test]
    fn large_hands_get_a_witness(cards in prop::collection::vec(2..=13u64, 12..=60), steps in steps(), target in 1..=60i64) {
        let (mut cards, rules) = (cards, Rules { steps, ..Rules::default() });
        cards.sort_unstable();
        let witness = solver(rules, WITNESS, tuning()).solve(&cards, &[target]).unwrap().remove(0).witness;
        assert_solves(&witness.unwrap(), &cards, target, &rules);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn four_cards_with_more_operators(rules in rules(0.2), cards in hand(4..=4), targets in targets()) {
        check_hand(Rules { unary_depth: 1, ..rules }, &cards, &targets);
    }

    /// Each hand is the same four cards and one more, so that they share their sub-hands.
    #[test]
    fn kept_witnesses_are_those_found_afresh(rules in rules(0.0), order in order(), common in prop::collection::vec(0..=6i64, 4), others in prop::collection::vec(given_card(), 6)) {
        let (rules, targets) = (Rules { order, ..rules }, Vec::from_iter(-2..=12i64));
        let keeping = solver(rules, WITNESS, Tuning { depth: 4, ..tuning() });
        let afresh = solver(rules, WITNESS, Tuning { depth: 2, shared_bytes: 0, ..tuning() });
        for other in others {
            let mut cards = Vec::from_iter(common.iter().map(|&card| card.into()).chain([other]));
            if !order.is_fixed() {
                cards.sort_unstable();
            }
            prop_assert_eq!(keeping.solve(&cards, &targets).unwrap(), afresh.solve(&cards, &targets).unwrap(), "{:?}", cards);
        }
    }

    /// Whole tables are read for many targets, where each of a few is looked up.
    #[test]
    fn many_targets_get_the_witnesses_that_each_gets_alone(rules in rules(0.0), order in order(), mut cards in prop::collection::vec(given_card(), 1..=5), depth in 0..=4usize, machine_numbers: bool, lowest in 0..=9i64, stride in 1..=3usize) {
        let rules = Rules { order, ..rules };
        order.space().arrange(&mut cards);
        let targets = Vec::from_iter((lowest..).step_by(stride).take(70));
        let together = solver(rules, WITNESS, Tuning { depth, machine_numbers, ..tuning() });
        let alone = solver(rules, WITNESS, tuning());
        let expected = Vec::from_iter(targets.iter().flat_map(|&target| alone.solve(&cards, &[target]).unwrap()));
        // The second time, the witnesses have been kept.
        for _ in 0..2 {
            prop_assert_eq!(&together.solve(&cards, &targets).unwrap(), &expected);
        }
    }

    /// The pairs of a split are marked while many targets are open, and the rest are searched one by one.
    #[test]
    fn targets_that_are_marked_get_the_witnesses_that_each_gets_alone(steps in steps(), use_all: bool, mut cards in prop::collection::vec(prop_oneof![0..=10u64, 0..=300u64], 4..=6), depth in 2..=5usize, lowest in 0..=200i64) {
        let rules = Rules { steps, use_all, ..Rules::default() };
        cards.sort_unstable();
        let (targets, alone) = (Vec::from_iter(lowest..lowest + 400), solver(rules, WITNESS, tuning()));
        let together = solver(rules, WITNESS, Tuning { depth, ..tuning() }).solve(&cards, &targets).unwrap();
        for (target, found) in targets.into_iter().zip(together) {
            prop_assert_eq!(vec![found], alone.solve(&cards, &[target]).unwrap(), "{}", target);
        }
    }

    /// The sub-hands of three cards have no tables, and each hand has one of them in common with the next.
    #[test]
    fn kept_forms_count_as_those_listed_afresh(rules in rules(0.08), order in order(), common in prop::collection::vec(0..=5u64, 4), others in prop::collection::vec(0..=6u64, 3), targets in targets()) {
        let (rules, wanted) = (Rules { order, unary_depth: 1, ..rules }, Wanted { solutions: true, ..Wanted::NONE });
        let keeping = solver(rules, wanted, Tuning { depth: 2, machine_numbers: false, ..tuning() });
        for other in others {
            let mut cards = [&common[..], &[other]].concat();
            order.space().arrange(&mut cards);
            let afresh = solver(rules, wanted, tuning()).solve(&cards, &targets).unwrap();
            prop_assert_eq!(keeping.solve(&cards, &targets).unwrap(), afresh, "{:?}", cards);
        }
    }

    #[test]
    fn large_hands_of_any_cards_get_a_witness(cards in prop::collection::vec(-30_000..=30_000i64, 40..=100), steps in steps(), top in 1..=999i64, bottom in 1..=9i64) {
        let (mut cards, rules) = (Vec::from_iter(cards.into_iter().map(Fraction::from)), Rules { steps, ..Rules::default() });
        cards.sort_unstable();
        let target = Fraction::new(top, if steps == Steps::Any { bottom } else { 1 });
        let witness = solver(rules, WITNESS, tuning()).solve(&cards, &[target]).unwrap().remove(0).witness;
        assert_solves(&witness.unwrap(), &cards, target, &rules);
    }

    #[test]
    fn five_cards(rules in rules(0.0), cards in hand(5..=5), targets in targets()) {
        check_hand(rules, &cards, &targets);
    }
}

proptest! {
    #![proptest_config(seeded(5))]

    #[test]
    fn six_cards(cards in prop::collection::vec(1..=13u64, 6), target in 20..=60i64) {
        let mut cards = cards;
        cards.sort_unstable();
        check_hand(Rules::default(), &cards, &[target]);
    }
}

#[test]
fn a_witness_keeps_the_brackets_that_its_steps_need() {
    let rules = Rules { steps: Steps::Positive, order: Order::Fixed, ..Rules::CLASSIC };
    check_hand(rules, &[0u64, 0, 9, 5, 3], &[11]);
}

#[test]
fn the_precheck_rules_out_most_misses() {
    let (rules, cards) = (Rules::CLASSIC, [7, 19, 44, 83]);
    let mut enumerator = check::Enumerator::new(plain(&rules));
    let misses = (1..=999).filter(|&target| enumerator.expressions(&cards, target) == 0);
    assert!(misses.filter(|&target| may_make(&rules, &cards, target)).count() < 50);
}

#[test]
fn a_search_past_its_budget_is_an_error_and_not_a_result() {
    let tight = solver(Rules::default(), ALL, Tuning { search_bytes: 100_000, ..tuning() });
    let cards = [2, 3, 5, 7, 11, 13];
    assert_eq!(tight.solve(&cards, &[24i64]), Err(Error::Outgrew(hand_text(&cards))));
    // The tables that it cut short were not kept.
    assert_eq!(
        tight.solve(&[2, 3, 5, 7], &[24i64]),
        solver(Rules::default(), ALL, tuning()).solve(&[2, 3, 5, 7], &[24i64])
    );
}

#[test]
fn solutions_that_share_their_steps_are_each_listed() {
    let listed = solver(Rules::default(), ALL, tuning()).list(&[1, 2, 3, 4], 24i64, 9).unwrap();
    let lines: Vec<_> = listed.iter().map(ToString::to_string).collect();
    assert_eq!(lines, ["3*1*2*4", "(4+2)*(3+1)", "(3+1+2)*4"]);
}

#[test]
fn deeper_tables_change_no_result() {
    let ops = Ops::BASIC
        .iter()
        .chain([Op::Binary(Binary::Pow), Op::Notation(Notation::Concat)])
        .collect();
    let (rules, targets) =
        (Rules { ops, order: Order::Fixed, ..Rules::default() }, Vec::from_iter(900i64..1_100));
    for wanted in [Wanted::WITNESS, Wanted { solutions: false, ..Wanted::ALL }] {
        let [plain, deep] = [false, true].map(|deepens| {
            solver(rules, wanted, Tuning { deepens, ..tuning() })
                .solve(&[1u64, 2, 3, 4, 5, 6, 7], &targets)
                .unwrap()
        });
        plain.iter().zip(&deep).for_each(|(a, b)| assert_same(a, b));
    }
}

#[test]
fn a_search_ends_at_its_allowance_or_when_that_is_cancelled() {
    let (cards, cancel) = ([53, 59, 61, 67, 71, 73].map(Fraction::from), Cancel::default());
    let solver = solver(Rules::default(), WITNESS, tuning());
    let decide =
        |work| solver.decide(&cards, 987_654_321.into(), Allowance { work, cancel: &cancel });
    assert_eq!(decide(1_000), Err(Error::Overworked));
    assert_eq!(decide(u64::MAX).map(|outcome| outcome.solvable), Ok(false));
    cancel.cancel();
    assert_eq!(decide(u64::MAX), Err(Error::Cancelled));
}
