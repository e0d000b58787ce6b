//! Seeded games, hands and solvers, which the other modules share.

use make24_check as check;
use make24_core::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn seeded(cases: u32) -> ProptestConfig {
    // MAKE24_EFFORT=20 runs twenty times the cases.
    let effort = std::env::var("MAKE24_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    ProptestConfig {
        cases: cases * effort,
        max_global_rejects: 1_024 * effort,
        rng_seed: RngSeed::Fixed(24),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn plain(rules: &Rules) -> check::Rules {
    use check::Steps as S;
    check::Rules {
        steps: [S::Any, S::Integer, S::Natural, S::Positive][rules.steps as usize],
        use_all: rules.use_all,
        fixed_order: rules.order.is_fixed(),
        unary_depth: rules.unary_depth.into(),
        max_bits: rules.bit_limit().map(u64::from),
        max_value: rules.max_value.map(i64::unsigned_abs),
        ..check::Rules::with_operators(rules.ops.iter().map(Op::name)).unwrap()
    }
}

pub fn tuning() -> Tuning {
    Tuning::within(1 << 32, 1)
}

pub fn solver(rules: Rules, wanted: Wanted, tuning: Tuning) -> Solver {
    Solver::new(rules, wanted, tuning, Cancel::default())
}

pub fn steps() -> impl Strategy<Value = Steps> {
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
pub fn rules(extra: f64) -> impl Strategy<Value = Rules> {
    let is_basic = |op: Op| Ops::BASIC.iter().any(|basic| basic == op);
    let chance = |op| prop::bool::weighted(if is_basic(op) { 0.85 } else { extra });
    let ops: Vec<_> = Ops::ALL.iter().map(chance).collect();
    let limits =
        (prop::sample::select(vec![7, 20, 70, 128]), prop::option::weighted(0.2, 1..=40i64));
    (ops, steps(), prop::bool::weighted(0.75), 1..=2u8, limits).prop_map(
        |(has, steps, use_all, unary_depth, (max_bits, max_value))| {
            let ops: Ops =
                Ops::ALL.iter().zip(has).filter(|(_, has)| *has).map(|(op, _)| op).collect();
            let max_bits = ops.has_extra().then_some(max_bits);
            Rules { ops, steps, use_all, order: Order::Any, unary_depth, max_bits, max_value }
        },
    )
}

pub fn order() -> impl Strategy<Value = Order> {
    prop::sample::select(vec![Order::Any, Order::Fixed])
}

pub fn card() -> impl Strategy<Value = u64> {
    let huge = prop::sample::select(vec![1_000_000_007, 1_000_000_009, 1 << 32, i64::MAX as u64]);
    prop_oneof![6 => 0..=4u64, 8 => 1..=13u64, 1 => huge]
}

pub fn hand(size: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(card(), size).prop_map(|mut cards| {
        cards.sort_unstable();
        cards
    })
}

/// A card that a search might leave half way.
pub fn given_card() -> impl Strategy<Value = Fraction> {
    let huge =
        prop::sample::select(vec![(-i64::MAX, 1), (1, i64::MAX), (1_000_000_007, 1_000_000_009)]);
    let parts = prop_oneof![6 => (0..=9i64, Just(1)), 4 => (-9..=-1i64, Just(1)), 6 => (-8..=9i64, 2..=3i64), 1 => huge];
    parts.prop_map(|(top, bottom)| Fraction::new(top, bottom))
}

pub fn targets() -> impl Strategy<Value = Vec<i64>> {
    let target = prop_oneof![3 => -3..=4i64, 3 => 5..=30i64, 1 => Just(24), 1 => Just(-24)];
    prop::collection::btree_set(target, 1..=3).prop_map(Vec::from_iter)
}

pub fn deck(most: usize) -> impl Strategy<Value = Deck> {
    let value = prop_oneof![3 => 0..=4u64, 2 => 1..=13u64];
    let copies = prop::sample::select(vec![Some(1), Some(2), Some(4), None]);
    prop::collection::btree_map(value, copies, 1..=most).prop_map(|deck| Deck::new(deck).unwrap())
}

pub fn assert_same(a: &Outcome, b: &Outcome) {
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
