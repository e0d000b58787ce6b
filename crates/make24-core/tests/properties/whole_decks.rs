//! The join and the bitsets, on every instruction set, against the solver of one hand.

use make24_check as check;
use make24_core::*;
use proptest::prelude::*;

use crate::cases::*;

const ALL: Wanted = Wanted::ALL;

fn join(game: DeckJob<'_>) -> Join<'_> {
    Join::new(game, tuning(), Instructions::best(), Cancel::default()).unwrap()
}

/// Holds the join to the solver, and to itself in shares, on each instruction set and in little memory.
fn check_join(deck: Deck, size: usize, rules: Rules, targets: &[i64], wanted: Wanted, shares: u32) {
    let hands = Multisets::new(deck.clone(), size);
    let Some(size) = (2..=size).rev().find(|&size| hands.count(size) > 0) else { return };
    let dealer = Dealer::new(deck, size, &[], rules.order);
    let dealt = Vec::from_iter(dealer.deal(0..dealer.count()).map(|(_, hand)| hand));
    let dealt = Vec::from_iter(dealt.iter().map(|hand| &hand[..]));
    let game =
        DeckJob { hands: &hands, cards: size, dealt: dealer.count(), rules, targets, wanted };
    assert_eq!(game.counts_solutions(), wanted.solutions);
    let whole = join(game);
    let mut state = whole.start();
    whole.run(&mut state, Share::WHOLE, &Watch::NONE).unwrap();
    let found = whole.outcomes(&state, &dealt).unwrap();
    assert_eq!(found.len(), dealt.len() * targets.len());
    let solver = solver(rules, wanted, Tuning { depth: 4, ..tuning() });
    for (hand, found) in dealt.iter().zip(found.chunks(targets.len())) {
        for ((expected, found), target) in
            solver.solve(hand, targets).unwrap().iter().zip(found).zip(targets)
        {
            let counts = |outcome: &Outcome| [outcome.expressions, outcome.solutions];
            assert_eq!(counts(found), counts(expected), "{hand:?} for {target}");
            assert_same(expected, found);
        }
    }
    let mut merged = whole.start();
    for (index, instructions) in (0..shares).zip(Instructions::available().into_iter().cycle()) {
        let share = Join::new(
            game,
            Tuning { shared_bytes: 0, ..tuning() },
            instructions,
            Cancel::default(),
        )
        .unwrap();
        let (mut state, mut saved) = (share.start(), Vec::new());
        share.run(&mut state, Share { index, count: shares }, &Watch::NONE).unwrap();
        state.save(&mut saved).unwrap();
        assert!(merged.add_saved(&mut &saved[..]).unwrap());
    }
    assert!(whole.outcomes(&merged, &dealt).unwrap() == found);
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_join_of_magnitudes_agrees_with_the_solver(deck in deck(4), size in 2..=7usize, rules in rules(0.15), targets in targets(), scores: bool, shares in 1..=3u32) {
        let binary = rules.ops.binary - Binary::Pow;
        let rules = Rules { ops: Ops { binary, unary: Default::default(), ..rules.ops }, max_bits: rules.max_bits.and(Some(70)), max_value: None, ..rules };
        let size = if rules.ops.has_extra() { size.min(5) } else { size };
        let wanted = Wanted { witness: scores, complexity: scores, difficulty: scores, solutions: false, expressions: true };
        check_join(deck, size, rules, &targets, wanted, shares);
    }

    /// Steps that take any value lie among 0s and 1s, and the limit cuts others short.
    #[test]
    fn the_join_agrees_with_the_solver_under_any_rules(deck in deck(3), size in 2..=6usize, rules in rules(0.3), order in order(), max_bits in prop::option::weighted(0.4, 2..=6u32), targets in prop_oneof![targets(), Just(vec![-1, 0, 1])], scores in prop::bool::weighted(0.7), shares in 1..=3u32) {
        let rules = Rules { order, max_bits: max_bits.or(rules.max_bits), ..rules };
        let growth = rules.ops.unary.len() * usize::from(rules.unary_depth) + rules.ops.notation.len();
        let size = size.min(if rules.max_bits.is_some_and(|bits| bits < 8) { 7 } else { 6 } - growth.div_ceil(2).min(3)).min(5 + usize::from(growth == 0));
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
    #![proptest_config(seeded(400))]

    #[test]
    fn solutions_are_counted_with_fewer_operators_and_with_a_minus(deck in deck(4), size in 2..=6usize, kinds in (0..4usize, 0..3usize), has_minus: bool, steps in steps(), use_all: bool, targets in targets()) {
        let sums = [&[][..], &[Binary::Add], &[Binary::Add, Binary::Sub], &[Binary::Sub]][kinds.0];
        let products = [&[][..], &[Binary::Mul], &[Binary::Mul, Binary::Div]][kinds.1];
        // Subtraction alone is counted only where a minus can turn it into addition.
        prop_assume!(kinds != (0, 0) && (kinds.0 < 3 || (has_minus && steps.allow_negatives())));
        let binary = sums.iter().chain(products).copied().map(Op::Binary);
        let ops = binary.chain(has_minus.then_some(Op::Unary(Unary::Neg))).collect();
        let wanted = Wanted { solutions: true, ..Wanted::NONE };
        check_join(deck, size, Rules { ops, steps, use_all, ..Rules::default() }, &targets, wanted, 1);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_cut_that_is_raised_for_many_targets(deck in deck(4), size in 5..=7usize, steps in steps(), use_all: bool, concat: bool, low in -70..=2i64) {
        let concat = concat && size < 7;
        let notation = if concat { Notation::Concat.into() } else { Default::default() };
        let rules = Rules { steps, use_all, ops: Ops { notation, ..Ops::BASIC }, ..Rules::default() };
        check_join(deck, size, rules, &Vec::from_iter(low..low + 130), Wanted { solutions: false, ..ALL }, 2);
    }

    #[test]
    fn batches_that_are_settled_agree_with_the_solver(deck in deck(4), size in 2..=6usize, steps in steps(), use_all: bool, low in -70..=2i64, shares in 1..=3u32) {
        let rules = Rules { steps, use_all, ..Rules::default() };
        check_join(deck, size, rules, &Vec::from_iter(low..low + 260), Wanted { solutions: false, ..ALL }, shares);
    }

    /// An operand is repeated six times, or holds over half the leaves, only in larger hands.
    #[test]
    fn counted_solutions_of_many_equal_cards(low in 0..=3u64, gap in 1..=3u64, size in 8..=9usize, steps in steps(), targets in targets()) {
        let deck = Deck::new([(low, None), (low + gap, Some(4))]).unwrap();
        let wanted = Wanted { solutions: true, ..Wanted::NONE };
        let (rules, hands) = (Rules { steps, ..Rules::default() }, Multisets::new(deck.clone(), size));
        // Where steps are limited, the join may decline nine cards with zeros. It must then serve eight.
        let is_declined = low == 0 && steps != Steps::Any && !DeckJob { rules, ..census(&hands, size, &targets, wanted) }.counts_solutions();
        check_join(deck, if is_declined { 8 } else { size }, rules, &targets, wanted, 1);
    }
}

#[test]
fn the_join_counts_zeros_with_any_of_the_four_operators() {
    for bits in 1..16 {
        let ops =
            Ops::BASIC.iter().zip(0..).filter(|(_, at)| bits >> at & 1 == 1).map(|(op, _)| op);
        let rules = Rules { ops: ops.collect(), ..Rules::CLASSIC };
        for (size, wanted) in [
            (4, Wanted { solutions: false, ..ALL }),
            (6, Wanted { expressions: true, ..Wanted::NONE }),
        ] {
            let deck = Deck::new([(0, Some(4)), (1, Some(3)), (2, Some(1))]).unwrap();
            check_join(deck, size, rules, &[-1, 0, 1, 2], wanted, 1);
        }
    }
}

/// Cards that are far apart have few solutions, so most rows of a scatter and most cells stay empty.
#[test]
fn a_sparse_deck_agrees_with_the_solver() {
    let deck =
        |values: u64| Deck::new((0..values).map(|at| (1 + at * (at + 5) / 2, Some(2)))).unwrap();
    check_join(deck(18), 4, Rules::default(), &[24], ALL, 2);
    check_join(deck(10), 5, Rules { use_all: false, ..Rules::default() }, &[-331, 997], ALL, 2);
    let in_order = Rules { order: Order::Fixed, ..Rules::default() };
    check_join(deck(9), 4, in_order, &[24], Wanted { solutions: false, ..ALL }, 2);
}

/// Runs a join on this many threads, and then again from each of its first checkpoints.
fn check_checkpoints(game: DeckJob<'_>, threads: usize, most_checkpoints: usize) {
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let join = join(game);
    let dealt = Vec::from_iter(
        game.hands.iter(game.cards).step_by(1 + game.dealt as usize * game.targets.len() / 100_000),
    );
    let outcomes = |state: &JoinState| {
        join.outcomes(state, &Vec::from_iter(dealt.iter().map(|hand| &hand[..]))).unwrap()
    };
    let saved = std::sync::Mutex::new(Vec::new());
    let checkpoint = |state: &JoinState| {
        let (mut saved, mut bytes) = (saved.lock().unwrap(), Vec::new());
        if saved.len() < most_checkpoints {
            state.save(&mut bytes).unwrap();
            saved.push(bytes);
        }
        std::ops::ControlFlow::Continue(())
    };
    let watch =
        Watch { checkpoint: &checkpoint, interval: std::time::Duration::ZERO, ..Watch::NONE };
    let mut whole = join.start();
    on(threads).install(|| join.run(&mut whole, Share::WHOLE, &watch)).unwrap();
    let mut has_saved_midway = false;
    for bytes in saved.into_inner().unwrap() {
        let (mut state, reports) = (join.start(), std::sync::Mutex::new(Vec::new()));
        assert!(state.add_saved(&mut &bytes[..]).unwrap());
        let watch = Watch { progress: &|done| reports.lock().unwrap().push(done), ..Watch::NONE };
        on(1).install(|| join.run(&mut state, Share::WHOLE, &watch)).unwrap();
        assert!(outcomes(&state) == outcomes(&whole));
        // The first three reports are of the problems, the batches and the partitions that were saved.
        // Where batches are settled, the third is of the first that is done again.
        let reports = reports.into_inner().unwrap();
        has_saved_midway |= reports[2] > 0.0 && reports.len() > 3;
    }
    assert!(has_saved_midway);
}

fn census<'g>(
    hands: &'g Multisets,
    cards: usize,
    targets: &'g [i64],
    wanted: Wanted,
) -> DeckJob<'g> {
    DeckJob { hands, cards, dealt: hands.count(cards), rules: Rules::default(), targets, wanted }
}

#[test]
fn the_join_goes_on_from_any_checkpoint() {
    let hands = Multisets::new(Deck::new((0..=6).map(|value| (value, Some(4)))).unwrap(), 5);
    check_checkpoints(census(&hands, 5, &[0, 24], ALL), 1, usize::MAX);
}

/// With over 2^21 hands, each thread adds its results to the shared totals as it goes. The second game
/// has many batches of targets under way at once.
#[test]
fn thirty_two_threads_stop_for_a_checkpoint() {
    let deck = |highest| Deck::new((1..=highest).map(|value| (value, Some(4)))).unwrap();
    let counts = Wanted { expressions: true, ..Wanted::NONE };
    let targets = Vec::from_iter(0..30_000);
    check_checkpoints(census(&Multisets::new(deck(84), 4), 4, &targets[20..32], counts), 32, 1);
    check_checkpoints(census(&Multisets::new(deck(10), 4), 4, &targets, counts), 32, 1);
}

/// These 1,820 hands take their targets in nine batches, of which the last is short.
#[test]
fn settled_batches_are_shared_and_resumed() {
    let deck = Deck::new((1..=13).map(|value| (value, Some(4)))).unwrap();
    let (wanted, targets) = (Wanted { solutions: false, ..ALL }, Vec::from_iter(0..601));
    check_join(deck.clone(), 4, Rules { use_all: false, ..Rules::default() }, &targets, wanted, 3);
    check_checkpoints(census(&Multisets::new(deck, 4), 4, &targets, wanted), 2, usize::MAX);
}

/// Ten cards stream their largest inside table. The targets give it partners of every kind.
#[test]
fn ten_cards_agree_with_the_solver() {
    let counts = Wanted { expressions: true, ..Wanted::NONE };
    for (cards, targets, use_all) in [
        ([(1, None), (3, Some(3))], &[-2, 0, 1, 9, 24][..], true),
        ([(0, Some(2)), (2, None)], &[0, 4, 1_024], false),
    ] {
        check_join(
            Deck::new(cards).unwrap(),
            10,
            Rules { use_all, ..Rules::default() },
            targets,
            counts,
            2,
        );
    }
}

/// Doubles serve while (card + 1)^4·(|target| + 1) is under 2^52, and fractions beyond that.
#[test]
fn the_join_is_exact_on_both_sides_of_the_bound_of_doubles() {
    // 4,096^4 is 2^48, which leaves room for the targets up to 14.
    let near = || Deck::new([(4_093, Some(2)), (4_094, Some(2)), (4_095, Some(4))]).unwrap();
    // The keys of fractions are residues modulo this prime.
    let prime = (1 << 61) - 1;
    let alike = Deck::new([1, 2, prime, prime + 1, 2 * prime].map(|card| (card, Some(2)))).unwrap();
    let rules = Rules::default();
    let exact = solver(rules, ALL, Tuning { machine_numbers: false, ..tuning() });
    for (deck, last, counts_solutions) in
        [(near(), 14, true), (near(), 15, false), (alike, 15, false)]
    {
        let (hands, targets) = (Multisets::new(deck, 4), [0, 1, 2, 3, 4, last]);
        let game = DeckJob {
            hands: &hands,
            cards: 4,
            dealt: hands.count(4),
            rules,
            targets: &targets,
            wanted: ALL,
        };
        assert_eq!(game.counts_solutions(), counts_solutions);
        let join = join(game);
        let mut state = join.start();
        join.run(&mut state, Share::WHOLE, &Watch::NONE).unwrap();
        let mut enumerator = check::Enumerator::new(plain(&rules));
        for hand in hands.iter(4) {
            let found = join.outcomes(&state, &[&hand]).unwrap();
            for ((found, expected), target) in
                found.iter().zip(exact.solve(&hand, &targets).unwrap()).zip(targets)
            {
                let solutions = if counts_solutions { expected.solutions } else { 0 };
                assert_same(found, &Outcome { solutions, ..expected });
                assert_eq!(found.expressions as u128, enumerator.expressions(&hand, target));
            }
        }
    }
}

/// Each form is counted with shares that add up to one, and the terms of repeats are no larger in
/// all than if the leaves differed. So the forms of unlike leaves, whatever their values, bound
/// every sum.
#[test]
fn the_counts_of_the_most_leaves_are_exact() {
    let binomial =
        |n: usize, k: usize| (0..k).fold(1.0, |ways, at| ways * (n - at) as f64 / (at + 1) as f64);
    let is_counted = |cards: usize| {
        let hands = Multisets::new(Deck::new([(2, None)]).unwrap(), cards);
        let wanted = Wanted { solutions: true, ..Wanted::NONE };
        DeckJob { hands: &hands, cards, dealt: 1, rules: Rules::default(), targets: &[24], wanted }
            .counts_solutions()
    };
    let most_leaves = (2..=20).rfind(|&cards| is_counted(cards)).unwrap();

    // Each list has the count for each number of leaves, where the leaves all differ.
    let (mut forms, mut terms, mut factors) = (vec![0.0, 1.0], vec![0.0, 1.0], vec![0.0, 1.0]);
    let (mut signed_terms, mut signed_factors, mut divisors) =
        (vec![1.0, 2.0], vec![1.0, 2.0], vec![1.0, 1.0]);
    for leaves in 2..=most_leaves {
        let several = |signs: f64, operands: &[f64], chains: &[f64]| -> f64 {
            let with_first = |k| binomial(leaves - 1, k - 1) * operands[k] * chains[leaves - k];
            signs * (1..leaves).map(with_first).sum::<f64>()
        };
        let sums = several(2.0, &terms, &signed_terms);
        let products = several(2.0, &factors, &signed_factors);
        let divided = several(1.0, &factors, &divisors);
        factors.push(sums / 2.0);
        terms.push(products - divided);
        forms.push(factors[leaves] + terms[leaves]);
        signed_terms.push(sums + 2.0 * terms[leaves]);
        signed_factors.push(products + 2.0 * factors[leaves]);
        divisors.push(divided + factors[leaves]);
    }
    assert_eq!(forms[1..5], [1.0, 5.0, 47.0, 733.0]);
    for leaves in 2..=most_leaves {
        let scale = (leaves / 2 + 1..=leaves).product::<usize>() as f64;
        // A product of a term and a sum has one choice of leaves for the pivot, which has about a
        // third of them or more.
        let choices = binomial(leaves, (leaves / 3).max(1));
        assert!(scale * forms[leaves] / choices < 2f64.powi(52), "a cell of {leaves}");
        assert!(2.0 * scale * forms[leaves] < 2f64.powi(63), "a total of {leaves}");
        // A hole is one more leaf of its outside tree, and an operand is multiplied by its leaves.
        let in_outside = scale * forms[leaves.div_ceil(2)];
        let in_child = leaves as f64 * forms[leaves / 2];
        assert!(2.0 * in_outside.max(in_child) < 2f64.powi(31), "a term of {leaves}");
    }
}
