//! The hands of a deck, their ids and their weights, against the enumerator's plain lists.

use make24_check as check;
use make24_core::*;
use proptest::prelude::*;

use crate::cases::*;

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn ranks_follow_the_plain_order(deck in deck(6), size in 1..=6usize) {
        let listed: Vec<_> = check::Hands::new(&deck.iter().collect::<Vec<_>>(), size).collect();
        let hands = Multisets::new(deck.clone(), size);
        prop_assert_eq!(&hands.iter(size).collect::<Vec<_>>(), &listed);
        let deals = |hand: &[u64]| check::Hands::deals(hand, |card| deck.copies_of(card), &check::Rules::default()).map(|n| n.try_into().unwrap());
        let space = Order::Any.space();
        for (id, hand) in (0..).zip(&listed) {
            prop_assert_eq!(hands.rank(hand), Some(id));
            prop_assert_eq!(space.orderings(&space.repeats(hand)).to_i64(), check::Hands::orderings(hand, &check::Rules::default()).try_into().ok());
            prop_assert_eq!(space.deals(&deck, hand).and_then(|ways| ways.to_i64()), deals(hand));
        }
        if deck.size().is_some() && !listed.is_empty() {
            prop_assert_eq!(space.most_deals(&deck, size).unwrap().to_i64(), listed.iter().map(|hand| deals(hand)).max().flatten());
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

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
        let numbering = HandIds::new(deck.clone(), size, order);
        for (id, hand) in &expected {
            prop_assert_eq!(numbering.id(hand), Some(*id));
            let deals = check::Hands::deals(hand, |card| deck.copies_of(card), &game.rules);
            prop_assert_eq!(order.space().deals(&deck, hand).and_then(|deals| deals.to_i64()), deals.map(|deals| deals.try_into().unwrap()));
        }
        let dealer = Dealer::new(deck.clone(), size, &holdings, order);
        prop_assert_eq!(dealer.count(), expected.len() as u64);
        let start = start.min(dealer.count());
        prop_assert_eq!(&dealer.deal(start..dealer.count()).collect::<Vec<_>>(), &expected[start as usize..]);
    }
}
