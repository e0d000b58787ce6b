//! The bitsets, against the plain enumerator for small hands and against the solver for larger ones.

use make24_check::Enumerator;
use make24_core::*;
use proptest::prelude::*;
use proptest::sample::select;

use crate::cases::*;

/// A run of targets or some scattered ones, which may be negative or zero.
fn many_targets() -> impl Strategy<Value = Vec<i64>> {
    let run =
        prop_oneof![-70..=3i64, 1..=3i64, 1..=900i64].prop_map(|low| (low..low + 90).collect());
    let target = prop_oneof![4 => -30..=130i64, 2 => -2_000..=2_000i64, 1 => 0..=70_000i64];
    let scattered = prop::collection::btree_set(target, 1..=12).prop_map(Vec::from_iter);
    prop_oneof![run, scattered]
}

/// A few small cards, and one that is larger.
fn deck_with_a_large_card() -> impl Strategy<Value = Deck> {
    let large = prop_oneof![4 => 14..=100u64, 1 => select(vec![512u64, 1_000, 4_096, 70_001])];
    (deck(4), large)
        .prop_map(|(deck, large)| Deck::new(deck.iter().chain([(large, Some(2))])).unwrap())
}

/// Every setting that must not change a row.
fn settings() -> impl Strategy<Value = (usize, Instructions)> {
    (select(vec![0, 40_000, 1 << 26]), select(Instructions::available()))
}

/// Compares the row of each hand with the `expected` one, if the bitsets serve the game.
fn check(
    (deck, cards, rules, targets): (Deck, usize, Rules, &[i64]),
    (cache_bytes, instructions): (usize, Instructions),
    mut expected: impl FnMut(&[u64]) -> Vec<bool>,
) -> std::result::Result<(), TestCaseError> {
    let hands = Multisets::new(deck, cards);
    let dealt = hands.count(cards);
    let job = DeckJob { hands: &hands, cards, dealt, rules, targets, wanted: Wanted::NONE };
    prop_assume!(dealt > 0 && job.bits_demand(true).is_some());
    let all = Vec::from_iter(hands.iter(cards));
    let bits = TargetBits::new(job, cache_bytes, instructions);
    let rows =
        bits.decide(&Vec::from_iter(all.iter().map(Vec::as_slice)), &Cancel::default()).unwrap();
    prop_assert_eq!(rows.by_hand().len(), all.len());
    for (hand, made) in all.iter().zip(rows.by_hand()) {
        let pairs = targets.iter().zip(made.flags().zip(expected(hand)));
        let wrong = Vec::from_iter(pairs.filter(|(_, (found, right))| found != right));
        prop_assert!(wrong.is_empty(), "{hand:?}: {wrong:?}");
    }
    Ok(())
}

fn by_the_solver(rules: Rules, targets: &[i64]) -> impl FnMut(&[u64]) -> Vec<bool> {
    let solver =
        solver(rules, Wanted::NONE, Tuning { sweep: targets.len() > 12, depth: 4, ..tuning() });
    move |hand| solver.solve(hand, targets).unwrap().iter().map(|row| row.solvable).collect()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_bitsets_agree_with_the_plain_enumerator(deck in deck_with_a_large_card(), cards in 1..=5usize, steps in steps(), use_all: bool, targets in many_targets(), settings in settings()) {
        let rules = Rules { steps, use_all, ..Rules::default() };
        let mut enumerator = Enumerator::new(plain(&rules));
        check((deck, cards, rules, &targets), settings, |hand| {
            let values = enumerator.reach(hand);
            let wholes = values.iter().filter(|(value, _)| value.is_integer());
            let made = Vec::from_iter(wholes.filter_map(|(value, _)| i64::try_from(value.numer()).ok()));
            targets.iter().map(|target| made.contains(target)).collect()
        })?;
    }

    #[test]
    fn the_bitsets_agree_with_the_solver_on_larger_hands(deck in deck_with_a_large_card(), cards in 5..=7usize, steps in steps(), use_all: bool, targets in many_targets(), settings in settings()) {
        let rules = Rules { steps, use_all, ..Rules::default() };
        check((deck, cards, rules, &targets), settings, by_the_solver(rules, &targets))?;
    }

    /// A few targets for a wide deck are decided backwards, where zeros need care.
    #[test]
    fn a_wide_deck_agrees_with_the_solver(low in 0..=2u64, copies in select(vec![Some(1), Some(2), None]), cards in 2..=5usize, steps in steps(), use_all: bool, targets in prop::collection::btree_set(prop_oneof![1..=14i64, 1..=300i64], 1..=2), settings in settings()) {
        let deck = Deck::new((low..low + [40, 24, 14, 10][cards - 2]).chain([60]).map(|value| (value, copies))).unwrap();
        let (rules, targets) = (Rules { steps, use_all, ..Rules::default() }, Vec::from_iter(targets));
        check((deck, cards, rules, &targets), settings, by_the_solver(rules, &targets))?;
    }
}

#[test]
fn large_hands_of_few_values_agree_with_the_solver() {
    let hands = Multisets::new(Deck::new([1, 2, 7].map(|value| (value, None))).unwrap(), 12);
    let (rules, targets) = (Rules::default(), Vec::from_iter(-200..=400));
    let job = DeckJob {
        hands: &hands,
        cards: 12,
        dealt: 1,
        rules,
        targets: &targets,
        wanted: Wanted::NONE,
    };
    let bits = TargetBits::for_any_size(job, 1 << 26, Instructions::best()).unwrap();
    let mut expected = by_the_solver(rules, &targets);
    for (ones, others) in [(12, &[][..]), (3, &[2]), (9, &[2]), (6, &[2, 2, 7]), (1, &[])] {
        let hand = [&vec![1; ones][..], others].concat();
        assert!(bits.working_bytes(&hand).is_some());
        let rows = bits.decide(&[&hand], &Cancel::default()).unwrap();
        assert_eq!(Vec::from_iter(rows.flags()), expected(&hand), "{hand:?}");
    }
}

#[test]
fn past_the_bound_of_doubles_the_bitsets_do_not_serve() {
    // 8,192^3 · 8,192 is 2^52.
    let serves = |target: i64| {
        let hands = Multisets::new(Deck::new([(8_191, None)]).unwrap(), 3);
        let (rules, wanted) = (Rules::default(), Wanted::NONE);
        let job = DeckJob { hands: &hands, cards: 3, dealt: 1, rules, targets: &[target], wanted };
        job.bits_demand(true).is_some()
    };
    assert_eq!([8_190, 8_191, -8_191].map(serves), [true, false, false]);
}
