//! Deals hands at random, from a deck of any size.
//!
//! A table holds, for each rank, the total chance of all the ways to finish a hand with no lower
//! rank. A hand is then dealt from its lowest card up, with a binary search for each value.
//!
//! The totals are doubles, since a wide deck has more hands than any integer holds. They are only
//! added, multiplied and divided, in a fixed order, so every machine deals the same hands. Seeded
//! samples depend on that order: it never changes.

use strum::{IntoStaticStr, VariantArray};

use crate::holding::Tallies;
use crate::{Copies, Deck, Holding, Order};

/// A deck with more cards than this has each card's chance scaled down. The total of 100 cards then
/// stays under 10^265.
const MOST_UNSCALED_CARDS: u64 = 1 << 14;

/// What a hand's chance is in proportion to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Chance {
    /// Every hand has the same.
    #[default]
    Hand,
    /// Its `orderings`.
    Draw,
    /// Its `deals`. No value may have unlimited copies.
    Deal,
}

impl Chance {
    /// What the `nth` card of one value, from 1, multiplies a hand's chance by.
    fn of_card(self, nth: usize, in_deck: Copies) -> f64 {
        match self {
            Self::Hand => 1.0,
            Self::Draw => 1.0 / nth as f64,
            Self::Deal => {
                let in_deck = in_deck.expect("a deck that is dealt has a size");
                (f64::from(in_deck) + 1.0 - nth as f64) / nth as f64
            }
        }
    }
}

/// Some copies of one rank, which can come next in a hand.
struct Run {
    copies: usize,
    /// After them.
    tally: usize,
    /// Of all the hands that go on with them.
    chance: f64,
}

/// Deals the hands that some holdings keep, of any size up to a greatest.
pub struct RandomDealer {
    deck: Deck,
    most_cards: usize,
    holdings: Vec<Holding>,
    /// Of a multiset.
    chance: Chance,
    order: Order,
    /// A power of two, so that it rounds nothing.
    scale: f64,
    /// By rank and copies less one: what they multiply a hand's chance by.
    run_chances: Vec<f64>,
    /// By tally, cards left and rank: the chance of finishing a hand with no rank below that.
    from: Vec<f64>,
}

impl RandomDealer {
    /// The bytes that [`new`](Self::new) takes.
    pub fn bytes(deck: &Deck, most_cards: usize, holdings: &[Holding]) -> usize {
        size_of_val(deck.values()) * (most_cards + 3) * (Tallies(holdings).count() + 1)
    }

    /// For hands of up to `most_cards`, where a [`Dealer`](crate::Dealer) is possible too.
    pub fn new(
        deck: Deck,
        most_cards: usize,
        holdings: &[Holding],
        chance: Chance,
        order: Order,
    ) -> Self {
        // Each order of a multiset is then a hand, and they share its chance equally.
        let chance = if order.is_fixed() && chance == Chance::Hand { Chance::Draw } else { chance };
        let (ranks, tallies) = (deck.values().len(), Tallies(holdings));
        let cards = deck.size().filter(|_| chance == Chance::Deal).unwrap_or(ranks as u64);
        let scale = 1.0 / cards.div_ceil(MOST_UNSCALED_CARDS).next_power_of_two() as f64;
        let of_value = |(_, in_deck): (u64, Copies)| {
            (1..=most_cards).scan(1.0, move |product, nth| {
                *product *= scale * chance.of_card(nth, in_deck);
                Some(*product)
            })
        };
        let mut dealer = Self {
            run_chances: deck.iter().flat_map(of_value).collect(),
            from: vec![0.0; tallies.count() * (most_cards + 1) * (ranks + 1)],
            deck,
            most_cards,
            holdings: holdings.into(),
            chance,
            order,
            scale,
        };
        for left in 0..=most_cards {
            for tally in 0..tallies.count() {
                let start = dealer.row(tally, left);
                dealer.from[start + ranks] = f64::from(left == 0 && tallies.is_complete(tally));
                for rank in (0..ranks).rev() {
                    let runs = dealer.runs(tally, left, rank);
                    dealer.from[start + rank] =
                        runs.fold(dealer.from[start + rank + 1], |sum, run| sum + run.chance);
                }
            }
        }
        dealer
    }

    fn row(&self, tally: usize, left: usize) -> usize {
        (tally * (self.most_cards + 1) + left) * (self.deck.values().len() + 1)
    }

    /// The fewest copies first.
    #[inline]
    fn runs(&self, tally: usize, left: usize, rank: usize) -> impl Iterator<Item = Run> {
        (1..self.deck.usable(rank, left) + 1).filter_map(move |copies| {
            let tally = Tallies(&self.holdings).with(tally, self.deck.values()[rank], copies)?;
            let rest = self.from[self.row(tally, left - copies) + rank + 1];
            let chance = self.run_chances[rank * self.most_cards + copies - 1] * rest;
            (chance > 0.0).then_some(Run { copies, tally, chance })
        })
    }

    /// Whether there is any hand of this size.
    pub fn has_hands(&self, cards: usize) -> bool {
        self.from[self.row(0, cards)] > 0.0
    }

    /// In proportion to the chance of this hand, among those of its size.
    pub fn chance_of(&self, hand: &[u64]) -> f64 {
        let of_card = |(at, &card): (usize, &u64)| {
            let nth = hand[..=at].iter().filter(|&&earlier| earlier == card).count();
            let of_multiset = self.scale * self.chance.of_card(nth, self.deck.copies_of(card));
            if self.order.is_fixed() { of_multiset * nth as f64 } else { of_multiset }
        };
        hand.iter().enumerate().map(of_card).product()
    }

    /// Replaces `hand` with a sorted one of this size, of which there [is one](Self::has_hands).
    /// Where the order is fixed, the caller is to shuffle it. `uniform` gives numbers from 0 up to,
    /// but not including, 1.
    pub fn deal(&self, cards: usize, mut uniform: impl FnMut() -> f64, hand: &mut Vec<u64>) {
        let values = self.deck.values();
        let (mut tally, mut lowest) = (0, 0);
        hand.clear();
        while let left @ 1.. = cards - hand.len() {
            let row = &self.from[self.row(tally, left)..][lowest..=values.len()];
            // Each rank owns the points from the next rank's total up to its own.
            let point = uniform() * row[0];
            let skipped = row[1..].partition_point(|&total| total > point);
            let (rank, mut rest) = (lowest + skipped, point - row[skipped + 1]);
            // If rounding leaves the point past every run, it belongs to the last.
            let mut chosen = None;
            for run in self.runs(tally, left, rank) {
                rest -= run.chance;
                chosen = Some(run);
                if rest < 0.0 {
                    break;
                }
            }
            let run = chosen.expect("a rank that owns a point has a run");
            hand.extend(std::iter::repeat_n(values[rank], run.copies));
            (tally, lowest) = (run.tally, rank + 1);
        }
    }
}
