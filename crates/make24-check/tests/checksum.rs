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
    #![proptest_config(seeded(250))]

    #[test]
    fn right_rows_pass_and_a_wrong_one_is_named(game in games(), seed: u64, altered: prop::sample::Index) {
        let (mut rows, point) = (rows(&game), point(&game, seed));
        prop_assert_eq!(checksum(&game, &point, &Watch::NONE), Ok(claimed(&rows, &game, &point)));
        if !rows.is_empty() {
            let row = altered.get_mut(&mut rows);
            let expected = Culprit { cards: row.0.clone(), target: row.1, expressions: row.2 as u64 };
            row.2 += 2;
            let found = culprit::<Stopped>(&game, &point, &Watch::NONE, |game| Ok(claimed(&rows, game, &point)));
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
    assert_eq!(cost("11+1+11+1"), least);
    assert!(cost("11+11+1+1") > least);
}
