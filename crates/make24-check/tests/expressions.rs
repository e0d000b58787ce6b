//! The parser and the enumerator.

use make24_check::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const NOTATION: Notation =
    Notation { repeating: true, double_factorial: false, max_nesting: 1_000 };

/// The enumerator solves for the larger operand from five cards on; `reach` tries every pair.
#[test]
fn both_ways_of_counting_agree() {
    for cards in [[0, 1, 2, 2, 5], [1, 1, 3, 3, 8]] {
        let mut enumerator = Enumerator::new(Rules::default());
        for (value, count) in
            enumerator.reach(&cards).into_iter().filter(|(value, _)| value.is_integer())
        {
            assert_eq!(
                enumerator.expressions(&cards, i64::try_from(value.to_integer()).unwrap()),
                count
            );
        }
    }
}

fn expression() -> impl Strategy<Value = String> {
    r"[1-9][0-9]{0,2}|[0-9]?\.[0-9]|\.[0-9]?\([0-9]\)".prop_recursive(5, 40, 2, |inner| {
        prop_oneof![
            (inner.clone(), r"[-+*/^]", inner.clone()).prop_map(|(a, op, b)| format!("{a}{op}{b}")),
            (inner.clone(), r"[!#]?").prop_map(|(a, op)| format!("({a}){op}")),
            (r"sqrt|-", inner).prop_map(|(op, a)| format!("{op}({a})")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5_000, rng_seed: RngSeed::Fixed(24), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn print_then_parse_gives_the_same_expression(text in expression()) {
        let parsed = parse(&text, NOTATION).unwrap();
        prop_assert_eq!(parse(&parsed.to_string(), NOTATION).unwrap(), parsed);
    }
}
