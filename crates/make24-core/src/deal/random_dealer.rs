//! Deals hands at random, from a deck of any size.
//!
//! A table holds, for each rank, the total chance of all the ways to finish a hand with no lower
//! rank. A hand is then dealt from its lowest card up, with a binary search for each value.
//!
//! The totals are doubles, since a wide deck has more hands than any integer holds. They are only
//! added, multiplied and divided, in a fixed order, so every machine deals the same hands. Seeded
//! samples depend on that order: it never changes.

use strum::{IntoStaticStr, VariantArray};

use crate::deal::holding::HeldCounts;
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
    /// A hand is as likely as its `orderings`.
    Draw,
    /// A hand is as likely as its `deals`. No value may have unlimited copies.
    Deal,
}

impl Chance {
    /// What the `nth` card of one value, from 1, multiplies a hand's chance by.
    fn of_card(self, nth: usize, in_deck: Copies, order: Order) -> f64 {
        match self {
            // A multiset has the chance of all the hands that are its orders.
            Self::Hand => 1.0 / order.space().orders_kept(nth as u64) as f64,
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
    /// The counts of the hand's holdings after this run, as one number.
    held: usize,
    /// The summed chance of all the hands that go on with this run.
    chance: f64,
}

/// Deals the hands that some holdings keep, of any size up to a greatest.
pub struct RandomDealer {
    deck: Deck,
    most_cards: usize,
    holdings: Vec<Holding>,
    chance: Chance,
    order: Order,
    /// A power of two, so that it rounds nothing.
    scale: f64,
    /// By rank and copies less one: what they multiply a hand's chance by.
    run_chances: Vec<f64>,
    /// By held, cards left and rank: the chance of finishing a hand with no rank below that.
    from: Vec<f64>,
}

impl RandomDealer {
    /// The bytes that [`new`](Self::new) takes.
    pub fn bytes(deck: &Deck, most_cards: usize, holdings: &[Holding]) -> usize {
        size_of_val(deck.values()) * (most_cards + 3) * (HeldCounts(holdings).count() + 1)
    }

    /// A dealer of hands of up to `most_cards`, where a [`Dealer`](crate::Dealer) is possible too.
    pub fn new(
        deck: Deck,
        most_cards: usize,
        holdings: &[Holding],
        chance: Chance,
        order: Order,
    ) -> Self {
        let (ranks, all_held) = (deck.values().len(), HeldCounts(holdings));
        let cards = deck.size().filter(|_| chance == Chance::Deal).unwrap_or(ranks as u64);
        let scale = 1.0 / cards.div_ceil(MOST_UNSCALED_CARDS).next_power_of_two() as f64;
        let of_value = |(_, in_deck): (u64, Copies)| {
            (1..=most_cards).scan(1.0, move |product, nth| {
                *product *= scale * chance.of_card(nth, in_deck, order);
                Some(*product)
            })
        };
        let mut dealer = Self {
            run_chances: deck.iter().flat_map(of_value).collect(),
            from: vec![0.0; all_held.count() * (most_cards + 1) * (ranks + 1)],
            deck,
            most_cards,
            holdings: holdings.into(),
            chance,
            order,
            scale,
        };
        for left in 0..=most_cards {
            for held in 0..all_held.count() {
                let start = dealer.row(held, left);
                dealer.from[start + ranks] = f64::from(left == 0 && all_held.is_complete(held));
                for rank in (0..ranks).rev() {
                    let runs = dealer.runs(held, left, rank);
                    dealer.from[start + rank] =
                        runs.fold(dealer.from[start + rank + 1], |sum, run| sum + run.chance);
                }
            }
        }
        dealer
    }

    fn row(&self, held: usize, left: usize) -> usize {
        (held * (self.most_cards + 1) + left) * (self.deck.values().len() + 1)
    }

    /// The fewest copies first.
    #[inline]
    fn runs(&self, held: usize, left: usize, rank: usize) -> impl Iterator<Item = Run> {
        (1..self.deck.usable(rank, left) + 1).filter_map(move |copies| {
            let held = HeldCounts(&self.holdings).with(held, self.deck.values()[rank], copies)?;
            let rest = self.from[self.row(held, left - copies) + rank + 1];
            let chance = self.run_chances[rank * self.most_cards + copies - 1] * rest;
            (chance > 0.0).then_some(Run { copies, held, chance })
        })
    }

    pub fn has_hands(&self, cards: usize) -> bool {
        self.from[self.row(0, cards)] > 0.0
    }

    /// A number in proportion to the chance of this hand, among those of its size.
    pub fn chance_of(&self, hand: &[u64]) -> f64 {
        let of_card = |(at, &card): (usize, &u64)| {
            let nth = hand[..=at].iter().filter(|&&earlier| earlier == card).count();
            let of_multiset =
                self.scale * self.chance.of_card(nth, self.deck.copies_of(card), self.order);
            of_multiset * self.order.space().orders_kept(nth as u64) as f64
        };
        hand.iter().enumerate().map(of_card).product()
    }

    /// Replaces `hand` with a sorted one of this size, of which there [is one](Self::has_hands).
    /// Where the order is fixed, the caller is to shuffle it. `uniform` gives numbers from 0 up to,
    /// but not including, 1.
    pub fn deal(&self, cards: usize, mut uniform: impl FnMut() -> f64, hand: &mut Vec<u64>) {
        let values = self.deck.values();
        let (mut held, mut lowest) = (0, 0);
        hand.clear();
        while let left @ 1.. = cards - hand.len() {
            let row = &self.from[self.row(held, left)..][lowest..=values.len()];
            // Each rank owns the points from the next rank's total up to its own.
            let point = uniform() * row[0];
            let skipped = row[1..].partition_point(|&total| total > point);
            let (rank, mut rest) = (lowest + skipped, point - row[skipped + 1]);
            // If rounding leaves the point past every run, it belongs to the last.
            let mut chosen = None;
            for run in self.runs(held, left, rank) {
                rest -= run.chance;
                chosen = Some(run);
                if rest < 0.0 {
                    break;
                }
            }
            let run = chosen.expect("a rank that owns a point has a run");
            hand.extend(std::iter::repeat_n(values[rank], run.copies));
            (held, lowest) = (run.held, rank + 1);
        }
    }
}
