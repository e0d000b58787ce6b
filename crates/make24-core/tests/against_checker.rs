//! Every method, number type and instruction set against the independent enumerator.

use make24_check as check;
use make24_core::*;
use num_traits::Signed;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ALL: Wanted = Wanted::ALL;
const WITNESS: Wanted = Wanted::WITNESS;

fn seeded(cases: u32) -> ProptestConfig {
    // MAKE24_EFFORT=20 runs twenty times the cases.
    let effort = std::env::var("MAKE24_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    ProptestConfig {
        cases: cases * effort,
        rng_seed: RngSeed::Fixed(24),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn plain(rules: &Rules) -> check::Rules {
    use check::Steps as S;
    check::Rules {
        steps: [S::Any, S::Integer, S::Natural, S::Positive][rules.steps as usize],
        use_all: rules.use_all,
        fixed_order: rules.order.is_fixed(),
        unary_depth: rules.unary_depth.into(),
        max_bits: rules.bit_limit().map(u64::from),
        ..check::Rules::with_operators(rules.ops.iter().map(Op::name)).unwrap()
    }
}

fn tuning() -> Tuning {
    Tuning::within(1 << 32, 1)
}

fn solver(rules: Rules, wanted: Wanted, tuning: Tuning) -> Solver {
    Solver::new(rules, wanted, tuning, Cancel::default())
}

fn steps() -> impl Strategy<Value = Steps> {
    prop::sample::select(vec![
        Steps::Any,
        Steps::Any,
        Steps::Any,
        Steps::Integer,
        Steps::Natural,
        Steps::Positive,
    ])
}

/// Each of the four operators is usually there, and each other with the given chance.
fn rules(extra: f64) -> impl Strategy<Value = Rules> {
    let is_basic = |op: Op| Ops::BASIC.iter().any(|basic| basic == op);
    let chance = |op| prop::bool::weighted(if is_basic(op) { 0.85 } else { extra });
    let ops: Vec<_> = Ops::ALL.iter().map(chance).collect();
    (ops, steps(), prop::bool::weighted(0.75), 1..=2u8, prop::sample::select(vec![7, 20, 70, 128]))
        .prop_map(|(has, steps, use_all, unary_depth, max_bits)| {
            let ops = Ops::ALL.iter().zip(has).filter(|(_, has)| *has).map(|(op, _)| op).collect();
            Rules { ops, steps, use_all, order: Order::Any, unary_depth, max_bits }
        })
}

fn card() -> impl Strategy<Value = u64> {
    let huge = prop::sample::select(vec![1_000_000_007, 1_000_000_009, 1 << 32, i64::MAX as u64]);
    prop_oneof![6 => 0..=4u64, 8 => 1..=13u64, 1 => huge]
}

fn hand(size: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(card(), size).prop_map(|mut cards| {
        cards.sort_unstable();
        cards
    })
}

fn targets() -> impl Strategy<Value = Vec<i64>> {
    let target = prop_oneof![3 => -3..=4i64, 3 => 5..=30i64, 1 => Just(24), 1 => Just(-24)];
    prop::collection::btree_set(target, 1..=3).prop_map(Vec::from_iter)
}

/// A card that both the engine and the checker take.
trait Shared: Card + check::Dealt + std::fmt::Debug {}
impl<C: Card + check::Dealt + std::fmt::Debug> Shared for C {}

/// A card that a search might leave half way.
fn given_card() -> impl Strategy<Value = Fraction> {
    let huge =
        prop::sample::select(vec![(-i64::MAX, 1), (1, i64::MAX), (1_000_000_007, 1_000_000_009)]);
    let parts = prop_oneof![6 => (0..=9i64, Just(1)), 4 => (-9..=-1i64, Just(1)), 6 => (-8..=9i64, 2..=3i64), 1 => huge];
    parts.prop_map(|(top, bottom)| Fraction::new(top, bottom))
}

fn order() -> impl Strategy<Value = Order> {
    prop::sample::select(vec![Order::Any, Order::Fixed])
}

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

fn assert_solves(
    witness: &Expression,
    cards: &[impl Shared],
    target: impl Into<Fraction>,
    rules: &Rules,
) {
    let target = target.into();
    let verdict = check::judge_witness(&witness.to_string(), cards, target, &plain(rules));
    assert_eq!(verdict.reason, check::Reason::Ok, "{witness} for {cards:?} and {target}");
}

fn assert_same(a: &Outcome, b: &Outcome) {
    assert_eq!(
        Outcome { difficulty: None, ..a.clone() },
        Outcome { difficulty: None, ..b.clone() }
    );
    assert_eq!(a.difficulty.is_some(), b.difficulty.is_some());
    assert!(
        (a.difficulty.unwrap_or(0.0) - b.difficulty.unwrap_or(0.0)).abs() < 1e-10,
        "{a:?} {b:?}"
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
                check::Solution::of_witness(&line.to_string(), cards, &plain(&rules))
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

fn deck(most: usize) -> impl Strategy<Value = Deck> {
    let value = prop_oneof![3 => 0..=4u64, 2 => 1..=13u64];
    let copies = prop::sample::select(vec![Some(1), Some(2), Some(4), None]);
    prop::collection::btree_map(value, copies, 1..=most).prop_map(|deck| Deck::new(deck).unwrap())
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
    fn ranks_follow_the_plain_order(deck in deck(6), size in 1..=6usize) {
        let listed: Vec<_> = check::Hands::new(&deck.iter().collect::<Vec<_>>(), size).collect();
        let hands = Hands::new(deck.clone(), size);
        prop_assert_eq!(&hands.iter(size).collect::<Vec<_>>(), &listed);
        let deals = |hand: &[u64]| check::Hands::deals(hand, |card| deck.copies_of(card), &check::Rules::default()).map(|n| n.try_into().unwrap());
        for (id, hand) in (0..).zip(&listed) {
            prop_assert_eq!(hands.rank(hand), Some(id));
            prop_assert_eq!(orderings(hand, Order::Any).to_i64(), check::Hands::orderings(hand, &check::Rules::default()).try_into().ok());
            prop_assert_eq!(deck.deals(hand, Order::Any).and_then(|ways| ways.to_i64()), deals(hand));
        }
        if deck.size().is_some() && !listed.is_empty() {
            prop_assert_eq!(deck.most_deals(size, Order::Any).unwrap().to_i64(), listed.iter().map(|hand| deals(hand)).max().flatten());
        }
    }

    #[test]
    fn reach_lists_every_value(rules in rules(0.1), cards in hand(1..=3), target in -40..=200i64) {
        let solver = solver(rules, ALL, tuning());
        let reached = solver.reach(&cards, &|_| true, |reach| reach.iter().map(Result::unwrap).collect::<Vec<_>>()).unwrap();
        let expected = check::Enumerator::new(plain(&rules)).reach(&cards);
        let found: Vec<_> = reached.iter().map(|r| (r.value.to_rational(), u128::from(r.expressions))).collect();
        prop_assert_eq!(&found, &expected);
        for r in &reached {
            let value = check::judge_witness(&r.witness.to_string(), &cards, 0, &plain(&rules)).value;
            prop_assert_eq!(value, Some(r.value.to_rational()));
        }
        let distance = |value: &&num_rational::BigRational| ((*value - num_bigint::BigInt::from(target)).abs(), value.abs(), value.is_negative());
        let nearest = solver.nearest(&cards, target.into()).unwrap().map(|(value, _)| value.to_rational());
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

    #[test]
    fn five_cards(rules in rules(0.0), cards in hand(5..=5), targets in targets()) {
        check_hand(rules, &cards, &targets);
    }

    #[test]
    fn a_dealer_deals_the_hands_that_a_filter_keeps(deck in deck(6), size in 1..=5usize, lists in prop::collection::vec((0..=3usize, 0..=2usize, any::<u8>()), 0..=3), order in order(), start in 0..20u64) {
        let holding = |&(least, more, mask): &(usize, usize, u8)| {
            let listed = deck.values().iter().zip(0..).filter(|(_, at)| mask >> at & 1 == 1);
            Holding { cards: least..=least + more, values: listed.map(|(&value, _)| value).collect() }
        };
        let holdings: Vec<_> = lists.iter().map(holding).collect();
        let is_kept = |(_, hand): &(u64, Vec<u64>)| holdings.iter().all(|Holding { cards, values }| {
            cards.contains(&hand.iter().filter(|card| values.contains(card)).count())
        });
        let rules = plain(&Rules { order, ..Rules::CLASSIC });
        let game = check::Game { deck: deck.iter().collect(), cards: size, holdings: Vec::new(), targets: vec![24], rules };
        let expected: Vec<_> = game.hands().map(|(id, hand)| (id as u64, hand)).filter(is_kept).collect();
        let numbering = Numbering::new(deck.clone(), size, order);
        for (id, hand) in &expected {
            prop_assert_eq!(numbering.id(hand), Some(*id));
            let deals = check::Hands::deals(hand, |card| deck.copies_of(card), &game.rules);
            prop_assert_eq!(deck.deals(hand, order).and_then(|deals| deals.to_i64()), deals.map(|deals| deals.try_into().unwrap()));
        }
        let dealer = Dealer::new(deck.clone(), size, &holdings, order);
        prop_assert_eq!(dealer.count(), expected.len() as u64);
        let start = start.min(dealer.count());
        prop_assert_eq!(&dealer.deal(start..dealer.count()).collect::<Vec<_>>(), &expected[start as usize..]);
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn bitsets_agree_with_the_solver(deck in deck(4), big in prop_oneof![4 => 14..=100u64, 1 => prop::sample::select(vec![512u64, 1_000, 4_096])], size in 2..=7usize, steps in steps(), use_all: bool, low in prop_oneof![1..=3i64, 1..=400i64], cache_bytes in prop::sample::select(vec![0, 40_000, 1 << 26]), instructions in prop::sample::select(Instructions::available())) {
        let deck = Deck::new(deck.iter().chain([(big, Some(2))])).unwrap();
        let rules = Rules { steps: if steps == Steps::Any { Steps::Positive } else { steps }, use_all, ..Rules::default() };
        let (hands, targets) = (Hands::new(deck, size), Vec::from_iter(low..low + 90));
        prop_assume!(hands.count(size) > 0 && TargetBits::cost(&hands, 1, size, &rules, &targets, true).is_some());
        let bits = TargetBits::new(&hands, size, rules, &targets, cache_bytes, instructions);
        let solver = solver(rules, Wanted { expressions: true, ..Wanted::default() }, Tuning { sweep: true, depth: 4, ..tuning() });
        for hand in hands.iter(size) {
            let expected: Vec<_> = solver.solve(&hand, &targets).unwrap().iter().map(|o| o.solvable).collect();
            let mut found = Vec::new();
            bits.decide(&hand, &mut found);
            prop_assert_eq!(found, expected, "{:?}", hand);
        }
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

proptest! {
    #![proptest_config(seeded(150))]

    /// The solver is held to the enumerator above, and the join and the sweep to the solver here.
    #[test]
    fn the_join_agrees_with_the_solver(deck in deck(4), size in 2..=7usize, rules in rules(0.15), targets in targets(), scores: bool, shares in 1..=3u32) {
        let binary = rules.ops.binary - Binary::Pow;
        let binary = if binary.contains(Binary::Sub) { binary | Binary::Add } else { binary };
        let rules = Rules { ops: Ops { binary, unary: Default::default(), ..rules.ops }, max_bits: 70, ..rules };
        let size = if rules.ops.has_extra() { size.min(5) } else { size };
        let wanted = Wanted { witness: scores, complexity: scores, difficulty: scores, solutions: false, expressions: true };
        check_join(deck, size, rules, &targets, wanted, shares);
    }

    /// The cases of the count lie among 0s, 1s and equal cards.
    #[test]
    fn counted_solutions_are_those_listed(deck in deck(4), size in 2..=7usize, steps in steps(), use_all: bool, targets in targets(), shares in 1..=2u32) {
        let wanted = Wanted { solutions: true, ..Wanted::NONE };
        check_join(deck, size, Rules { steps, use_all, ..Rules::default() }, &targets, wanted, shares);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    /// An operand is repeated six times, or holds over half the leaves, only in larger hands.
    #[test]
    fn counted_solutions_of_many_equal_cards(low in 0..=3u64, gap in 1..=3u64, size in 8..=9usize, steps in steps(), targets in targets()) {
        let deck = Deck::new([(low, None), (low + gap, Some(4))]).unwrap();
        let wanted = Wanted { solutions: true, ..Wanted::NONE };
        check_join(deck, size, Rules { steps, ..Rules::default() }, &targets, wanted, 1);
    }
}

/// Holds the join to the solver, and to itself in shares and on each instruction set.
fn check_join(deck: Deck, size: usize, rules: Rules, targets: &[i64], wanted: Wanted, shares: u32) {
    let hands = Hands::new(deck, size);
    let Some(size) = (2..=size).rev().find(|&size| hands.count(size) > 0) else { return };
    let game = JoinGame { hands: &hands, cards: size, rules, targets, wanted };
    assert_eq!(game.counts_solutions(), wanted.solutions);
    let join = Join::new(game, tuning(), Cancel::default()).unwrap();
    let outcomes = |totals: &Totals| -> Vec<Vec<Outcome>> {
        hands.iter(size).map(|hand| join.outcomes(totals, &[&hand])).collect()
    };
    let unsaved = |instructions| {
        let mut totals = join.totals();
        join.run(&mut totals, Share::WHOLE, instructions, &Watch::NONE).unwrap();
        outcomes(&totals)
    };
    let found = unsaved(Instructions::best());
    let solver = solver(rules, wanted, Tuning { depth: 4, ..tuning() });
    let sweep = (!wanted.solutions).then(|| Sweep::new(game, &Cancel::default()).unwrap());
    for (hand, found) in hands.iter(size).zip(&found) {
        let expected = solver.solve(&hand, targets).unwrap();
        let swept = sweep.as_ref().map(|sweep| sweep.sweeper()(&hand));
        for outcomes in swept.iter().chain([found]) {
            assert_eq!(outcomes.len(), targets.len());
            let solutions = |all: &[Outcome]| Vec::from_iter(all.iter().map(|one| one.solutions));
            assert_eq!(solutions(outcomes), solutions(&expected), "{hand:?}");
            expected.iter().zip(outcomes).for_each(|(a, b)| assert_same(a, b));
        }
    }
    for instructions in Instructions::available() {
        let mut merged = join.totals();
        for index in 0..shares {
            let (mut totals, mut saved) = (join.totals(), Vec::new());
            join.run(&mut totals, Share { index, count: shares }, instructions, &Watch::NONE)
                .unwrap();
            totals.save(&mut saved).unwrap();
            assert!(merged.add_saved(&mut &saved[..], JOIN_LAYOUT).unwrap());
        }
        assert_eq!(outcomes(&merged), found);
        // Saved totals have no clues, so their witnesses are traced another way.
        assert!(!wanted.easiest() || unsaved(instructions) == found);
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
fn the_join_counts_zeros_with_any_of_the_four_operators() {
    for bits in 1..16 {
        let ops =
            Ops::BASIC.iter().zip(0..).filter(|(_, at)| bits >> at & 1 == 1).map(|(op, _)| op);
        let rules = Rules { ops: ops.collect(), ..Rules::CLASSIC };
        if rules.ops.has(Binary::Sub) && !rules.ops.has(Binary::Add) {
            continue;
        }
        for (size, wanted) in [
            (4, Wanted { solutions: false, ..ALL }),
            (6, Wanted { expressions: true, ..Wanted::NONE }),
        ] {
            let deck = Deck::new([(0, Some(4)), (1, Some(3)), (2, Some(1))]).unwrap();
            check_join(deck, size, rules, &[-1, 0, 1, 2], wanted, 1);
        }
    }
}

#[test]
fn the_join_goes_on_from_any_checkpoint() {
    let hands = Hands::new(Deck::new((0..=6).map(|value| (value, Some(4)))).unwrap(), 5);
    let (rules, wanted) = (Rules::default(), ALL);
    let game = JoinGame { hands: &hands, cards: 5, rules, targets: &[0, 24], wanted };
    let join = Join::new(game, tuning(), Cancel::default()).unwrap();
    let bytes = |totals: &Totals| {
        let mut bytes = Vec::new();
        totals.save(&mut bytes).unwrap();
        bytes
    };
    let (mut whole, saved) = (join.totals(), std::sync::Mutex::new(Vec::new()));
    let checkpoint = |totals: &Totals| {
        saved.lock().unwrap().push(bytes(totals));
        std::ops::ControlFlow::Continue(())
    };
    let watch =
        Watch { checkpoint: &checkpoint, interval: std::time::Duration::ZERO, ..Watch::NONE };
    join.run(&mut whole, Share::WHOLE, Instructions::best(), &watch).unwrap();
    let saved = saved.into_inner().unwrap();
    assert!(!saved.is_empty());
    for state in saved {
        let mut totals = join.totals();
        assert!(totals.add_saved(&mut &state[..], JOIN_LAYOUT).unwrap());
        join.run(&mut totals, Share::WHOLE, Instructions::best(), &Watch::NONE).unwrap();
        assert!(bytes(&totals) == bytes(&whole));
    }
}

#[test]
fn a_search_past_its_budget_is_an_error_and_not_a_result() {
    let tight = solver(Rules::default(), ALL, Tuning { search_bytes: 100_000, ..tuning() });
    let cards = [2, 3, 5, 7, 11, 13];
    assert_eq!(tight.solve(&cards, &[24]), Err(Error::Outgrew(hand_text(&cards))));
    // The tables that it cut short were not kept.
    assert_eq!(
        tight.solve(&[2, 3, 5, 7], &[24]),
        solver(Rules::default(), ALL, tuning()).solve(&[2, 3, 5, 7], &[24])
    );
}

#[test]
fn solutions_that_share_their_steps_are_each_listed() {
    let listed = solver(Rules::default(), ALL, tuning()).list(&[1, 2, 3, 4], 24, 9).unwrap();
    let lines: Vec<_> = listed.iter().map(ToString::to_string).collect();
    assert_eq!(lines, ["4*2*3*1", "(4+2)*(3+1)", "(3+1+2)*4"]);
}

/// Π(card + 1)·(|target| + 1) must stay under 2^52.
#[test]
fn the_join_is_exact_up_to_its_bound_and_declines_beyond() {
    let (rules, wanted) = (Rules::default(), ALL);
    // 4,096^4 is 2^48, which leaves room for the targets up to 14.
    let deck = Deck::new([(4_093, Some(2)), (4_094, Some(2)), (4_095, Some(4))]).unwrap();
    let hands = Hands::new(deck, 4);
    let game = |targets| JoinGame { hands: &hands, cards: 4, rules, targets, wanted };
    assert!(game(&[15]).cost().is_none());

    let targets = [0, 1, 2, 3, 4, 14];
    let join = Join::new(game(&targets), tuning(), Cancel::default()).unwrap();
    let mut totals = join.totals();
    join.run(&mut totals, Share::WHOLE, Instructions::best(), &Watch::NONE).unwrap();
    let exact = solver(rules, wanted, Tuning { machine_numbers: false, ..tuning() });
    let mut enumerator = check::Enumerator::new(plain(&rules));
    for hand in hands.iter(4) {
        for (at, expected) in exact.solve(&hand, &targets).unwrap().iter().enumerate() {
            let found = join.outcomes(&totals, &[&hand]).remove(at);
            assert_same(&found, expected);
            assert_eq!(found.expressions as u128, enumerator.expressions(&hand, targets[at]));
        }
    }
}
