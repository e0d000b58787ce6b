//! The join, the sweep and the bitsets, on every instruction set, against the solver of one hand.

use make24_check as check;
use make24_core::*;
use proptest::prelude::*;

use crate::cases::*;

const ALL: Wanted = Wanted::ALL;

/// Holds the join to the solver, and to itself in shares and on each instruction set.
fn check_join(deck: Deck, size: usize, rules: Rules, targets: &[i64], wanted: Wanted, shares: u32) {
    let hands = Multisets::new(deck, size);
    let Some(size) = (2..=size).rev().find(|&size| hands.count(size) > 0) else { return };
    let game =
        DeckJob { hands: &hands, cards: size, dealt: hands.count(size), rules, targets, wanted };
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

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn bitsets_agree_with_the_solver(deck in deck(4), big in prop_oneof![4 => 14..=100u64, 1 => prop::sample::select(vec![512u64, 1_000, 4_096])], size in 2..=7usize, steps in steps(), use_all: bool, low in prop_oneof![1..=3i64, 1..=400i64], cache_bytes in prop::sample::select(vec![0, 40_000, 1 << 26]), instructions in prop::sample::select(Instructions::available())) {
        let deck = Deck::new(deck.iter().chain([(big, Some(2))])).unwrap();
        let rules = Rules { steps: if steps == Steps::Any { Steps::Positive } else { steps }, use_all, ..Rules::default() };
        let (hands, targets) = (Multisets::new(deck, size), Vec::from_iter(low..low + 90));
        let job = DeckJob { hands: &hands, cards: size, dealt: 1, rules, targets: &targets, wanted: Wanted::NONE };
        prop_assume!(hands.count(size) > 0 && job.bits_demand(true).is_some());
        let bits = TargetBits::new(job, cache_bytes, instructions);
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
    #![proptest_config(seeded(150))]

    #[test]
    fn the_join_agrees_with_the_solver(deck in deck(4), size in 2..=7usize, rules in rules(0.15), targets in targets(), scores: bool, shares in 1..=3u32) {
        let binary = rules.ops.binary - Binary::Pow;
        let binary = if binary.contains(Binary::Sub) { binary | Binary::Add } else { binary };
        let rules = Rules { ops: Ops { binary, unary: Default::default(), ..rules.ops }, max_bits: rules.max_bits.and(Some(70)), ..rules };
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
    let hands = Multisets::new(Deck::new((0..=6).map(|value| (value, Some(4)))).unwrap(), 5);
    let (rules, wanted) = (Rules::default(), ALL);
    let game = DeckJob {
        hands: &hands,
        cards: 5,
        dealt: hands.count(5),
        rules,
        targets: &[0, 24],
        wanted,
    };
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

/// Π(card + 1)·(|target| + 1) must stay under 2^52.
#[test]
fn the_join_is_exact_up_to_its_bound_and_declines_beyond() {
    let (rules, wanted) = (Rules::default(), ALL);
    // 4,096^4 is 2^48, which leaves room for the targets up to 14.
    let deck = Deck::new([(4_093, Some(2)), (4_094, Some(2)), (4_095, Some(4))]).unwrap();
    let hands = Multisets::new(deck, 4);
    let game = |targets| DeckJob {
        hands: &hands,
        cards: 4,
        dealt: hands.count(4),
        rules,
        targets,
        wanted,
    };
    assert!(game(&[15]).join_demand().is_none());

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
