//! The short cuts that the solver takes only from five cards on: outlines, tallies that are found when they
//! are needed, forms that are regrouped, and `needs` in one search.

use make24_check as check;
use make24_core::*;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::cases::*;

/// Cards that seldom coincide, and some whose differences and quotients all but cancel.
fn wide_hand(size: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Vec<u64>> {
    let card = prop_oneof![2 => 0..=4u64, 5 => 5..=100u64, 2 => 1_000_000..=1_000_002u64];
    prop::collection::vec(card, size).prop_map(|mut cards| {
        cards.sort_unstable();
        cards
    })
}

/// Some values that the cards make. Tables that are built upwards use no outline.
fn own_values(rules: Rules, cards: &[u64], picks: &[Index]) -> Vec<(Fraction, u64)> {
    let pick = |reach: &Reach<'_>| {
        let values = reach.values().filter_map(|(value, count)| Some((value.to_card()?, count)));
        let values = Vec::from_iter(values);
        picks.iter().filter(|_| !values.is_empty()).map(|pick| *pick.get(&values)).collect()
    };
    let every = &|_: &Exact| true;
    solver(rules, Wanted::ALL, tuning()).reach(&fractions(cards), every, pick).unwrap()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn an_outline_loses_no_expression(cards in wide_hand(5..=6), rules in rules(0.0), has_pow: bool, max_bits in prop::sample::select(vec![20, 128, 1_200]), picks: [Index; 12]) {
        let mut rules = rules;
        if has_pow && cards.len() == 5 {
            rules.ops.binary |= Binary::Pow;
            rules.max_bits = Some(max_bits);
        }
        // With a depth, every table is weighed as it is built.
        let [lone, of_deck] = [0, 4].map(|depth| solver(rules, Wanted::ALL, Tuning { depth, ..tuning() }));
        for (target, expressions) in own_values(rules, &cards, &picks) {
            let outcome = lone.solve(&cards, &[target]).unwrap().remove(0);
            prop_assert_eq!(outcome.expressions as u64, expressions, "{}", target);
            assert_same(&outcome, &of_deck.solve(&cards, &[target]).unwrap()[0]);
        }
    }

    #[test]
    fn six_wide_cards_have_the_count_of_the_enumerator(cards in prop::collection::vec(1..=100u64, 6), target in -50..1_000i64) {
        let mut cards = cards;
        cards.sort_unstable();
        let outcome = &solver(Rules::CLASSIC, Wanted::ALL, tuning()).solve(&cards, &[target]).unwrap()[0];
        let expected = check::Enumerator::new(plain(&Rules::CLASSIC)).expressions(&cards, target);
        prop_assert_eq!(outcome.expressions as u128, expected);
    }

    /// A list takes every sign and every grouping, where a count takes one.
    #[test]
    fn a_count_of_forms_is_the_length_of_their_list(cards in prop::collection::vec(0..=13u64, 5), rules in rules(0.2), targets in targets()) {
        let (mut cards, mut rules) = (cards, Rules { max_bits: None, max_value: None, unary_depth: 1, ..rules });
        cards.sort_unstable();
        cards.truncate(if rules.ops.unary.len() + rules.ops.notation.len() > 2 { 4 } else { 5 });
        rules.ops.binary |= Ops::BASIC.binary | Binary::Pow;
        let solver = solver(rules, Wanted::ALL, tuning());
        for (outcome, &target) in solver.solve(&cards, &targets).unwrap().iter().zip(&targets) {
            prop_assert_eq!(solver.list(&cards, target, usize::MAX).unwrap().len() as i64, outcome.solutions);
        }
    }

    #[test]
    fn one_search_finds_what_a_hand_needs(cards in wide_hand(3..=5), rules in rules(0.0), picks: [Index; 12]) {
        let misses = |rules, target| !solver(rules, Wanted::NONE, tuning()).solve(&cards, &[target]).unwrap()[0].solvable;
        for (target, _) in own_values(rules, &cards, &picks) {
            let needs = solver(rules, Wanted::NONE, tuning()).needs(&fractions(&cards), target).unwrap().unwrap();
            for op in rules.ops.iter() {
                let is_needed = misses(rules.without(op), target);
                prop_assert_eq!(needs.has(op), is_needed, "{:?} for {}", op, target);
            }
            if rules.steps == Steps::Any {
                prop_assert_eq!(needs.fractions, misses(Rules { steps: Steps::Integer, ..rules }, target));
            }
        }
    }
}
