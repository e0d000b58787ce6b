//! The checksum and the scorer, held to the plain enumerator.

use make24_check::*;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

fn seeded(cases: u32) -> ProptestConfig {
    let effort = std::env::var("MAKE24_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let rng_seed = RngSeed::Fixed(24);
    ProptestConfig {
        cases: cases * effort,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

fn games() -> impl Strategy<Value = Game> {
    let value = prop_oneof![12 => 0..=7u64, 1 => Just(25), 1 => Just(1 << 40)];
    let deck =
        prop::collection::btree_map(value, select(vec![Some(1), Some(2), Some(3), None]), 1..=5);
    let holdings = prop::collection::vec((0..=2usize, 0..=2usize, any::<u8>()), 0..=2);
    let targets = prop::collection::btree_set(prop_oneof![-3..=4i64, 5..=30i64], 1..=3);
    let operators = prop_oneof![
        Just(vec!["add", "sub", "mul", "div"]),
        subsequence(vec!["add", "sub", "mul", "div"], 1..=3)
    ];
    let steps =
        select(vec![Steps::Any, Steps::Any, Steps::Integer, Steps::Natural, Steps::Positive]);
    (deck, 1..=5usize, holdings, targets, operators, steps, any::<bool>()).prop_map(
        |(deck, cards, holdings, targets, operators, steps, use_all)| {
            let holding = |(least, more, mask): (usize, usize, u8)| {
                let listed = deck.keys().zip(0..).filter(|(_, at)| mask >> at & 1 == 1);
                Holding {
                    cards: least..=least + more,
                    values: listed.map(|(&value, _)| value).collect(),
                }
            };
            Game {
                holdings: holdings.into_iter().map(holding).collect(),
                deck: deck.into_iter().collect(),
                cards,
                targets: targets.into_iter().collect(),
                rules: Rules { steps, use_all, ..Rules::with_operators(operators).unwrap() },
            }
        },
    )
}

/// Small cards, limits and targets make steps that take any value, and steps that a limit cuts.
fn games_with_any_rules() -> impl Strategy<Value = Game> {
    let further = vec![
        "sqrt",
        "factorial",
        "double-factorial",
        "primorial",
        "neg",
        "concat",
        "decimal",
        "repeat",
    ];
    let limits = (select(vec![2, 5, 9, 70, 140]), prop::option::weighted(0.3, 1..=30u64));
    let operators = (any::<bool>(), subsequence(further, 0..=2), 1..=2u32);
    (games(), operators, limits, any::<bool>()).prop_map(
        |(game, (has_pow, mut names, unary_depth), (max_bits, max_value), fixed_order)| {
            names.extend(has_pow.then_some("pow"));
            let most_cards = if names.is_empty() || max_bits < 9 { 5 } else { 4 };
            let mut rules = Rules::with_operators(names.clone()).unwrap();
            rules.binary.extend(game.rules.binary);
            let Rules { steps, use_all, .. } = game.rules;
            let max_bits = (!names.is_empty()).then_some(max_bits);
            Game {
                cards: game.cards.min(most_cards - names.len() / 2 + usize::from(fixed_order)),
                deck: game.deck.into_iter().take(if fixed_order { 3 } else { 4 }).collect(),
                rules: Rules {
                    steps,
                    use_all,
                    fixed_order,
                    unary_depth,
                    max_bits,
                    max_value,
                    ..rules
                },
                ..game
            }
        },
    )
}

type Row = (Vec<u64>, i64, i64);

fn rows(game: &Game) -> Vec<Row> {
    let mut enumerator = Enumerator::new(game.rules.clone());
    let puzzles = game
        .hands()
        .flat_map(|(_, hand)| game.targets.iter().map(move |&target| (hand.clone(), target)));
    puzzles
        .map(|(hand, target)| (hand.clone(), target, enumerator.expressions(&hand, target) as i64))
        .collect()
}

fn point(game: &Game, mut state: u64) -> Point {
    Point::new(game, || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        1 + state % (PRIME - 1)
    })
}

fn claimed(rows: &[Row], game: &Game, point: &Point) -> Residue {
    let ours = rows
        .iter()
        .filter(|(hand, target, _)| game.has_hand(hand) && game.targets.contains(target));
    ours.map(|(hand, target, count)| {
        Residue::from(*count) * point.of_hand(hand) * point.of_target(*target)
    })
    .sum()
}

proptest! {
    #![proptest_config(seeded(450))]

    #[test]
    fn right_rows_pass_and_a_wrong_one_is_named(game in prop_oneof![games(), games_with_any_rules(), games_with_any_rules()], seed: u64, altered: prop::sample::Index) {
        let (mut rows, point) = (rows(&game), point(&game, seed));
        prop_assert_eq!(checksum(&game, &point, &Watch::NONE), Ok(claimed(&rows, &game, &point)));
        if !rows.is_empty() {
            let row = altered.get_mut(&mut rows);
            let expected = Culprit { cards: row.0.clone(), target: row.1, expressions: row.2 as u64 };
            row.2 += 2;
            let found = culprit::<Stopped>(&game, &point, &Watch::NONE, |game, point| Ok(claimed(&rows, game, point)));
            prop_assert_eq!(found, Ok(expected));
        }
    }

    #[test]
    fn the_scorer_has_the_solutions_of_the_enumerator(game in games(), chosen: prop::sample::Index) {
        let hands: Vec<_> = game.hands().map(|(_, hand)| hand).collect();
        prop_assume!(!hands.is_empty());
        let (hand, weights) = (chosen.get(&hands), Weights::read(include_str!("../../make24-core/weights.toml")));
        let mut scorer = Scorer::new(&game.rules, &weights, game.targets[0], &|_| true);
        let mut enumerator = Enumerator::new(game.rules.clone());
        for &target in &game.targets {
            let expected = enumerator.solutions(hand, target);
            prop_assert_eq!(scorer.solutions(hand, target), expected);
            prop_assert_eq!(scorer.scores(hand, target).is_some(), expected > 0);
        }
    }
}

#[test]
fn targets_are_taken_fewer_at_a_time_in_less_memory() {
    let deck = (1..=6).map(|value| (value, None)).collect();
    let game = Game {
        deck,
        cards: 5,
        holdings: vec![],
        targets: (0..200).collect(),
        rules: Rules::default(),
    };
    let point = point(&game, 1);
    let within = |bytes: usize| {
        checksum(&game, &point, &Watch { may_hold: &|held| held <= bytes, ..Watch::NONE })
    };
    assert_eq!(within(300_000), Ok(within(usize::MAX).unwrap()));
    assert_eq!(within(1_000), Err(Stopped));
}

#[test]
fn the_checksum_serves_no_game_whose_counts_could_reach_the_prime() {
    let serves = |cards, rules: &Rules| {
        let (deck, rules) = (vec![(1, None)], rules.clone());
        has_checksum(&Game { deck, cards, holdings: vec![], targets: vec![1], rules })
    };
    let in_order = Rules { fixed_order: true, ..Rules::default() };
    let with_neg = Rules { unary: vec![Unary::Negate], max_bits: Some(128), ..Rules::default() };
    for (rules, most) in [(Rules::default(), 11), (in_order, 18), (with_neg, 8)] {
        assert!(serves(most, &rules) && !serves(most + 1, &rules), "{rules:?}");
    }
}

#[test]
fn a_witness_is_scored_with_the_brackets_that_it_dropped() {
    let (weights, rules) =
        (Weights::read(include_str!("../../make24-core/weights.toml")), Rules::default());
    let cost = |text| {
        weights
            .of_witness(parse_witness(text, &rules).unwrap().tokens(), &[1u64, 1, 11, 11], &rules)
            .unwrap()
    };
    let least = Scorer::new(&rules, &weights, 24, &|_| true)
        .scores(&[1, 1, 11, 11], 24)
        .unwrap()
        .least_cost;
    assert_eq!(cost("1+1+11+11"), least);
    // This may stand for 11+(1+1)+11, and the next only for steps that cost more.
    assert_eq!(cost("11+1+1+11"), least);
    assert!(cost("1+11+11+1") > least);
}
