//! The hands of a census: all that the deck allows, or those with so many cards from given lists.

use std::ops::Range;
use std::sync::Arc;

use super::numbering::{KeptMultisets, Numbering};
use super::{Deck, Holding, Multisets, Order};

/// The most counts in a dealer's table.
const MAX_COUNTS: usize = 1 << 23;

/// Numbers the kept hands of one size in the order of their ids, without visiting any other.
///
/// ```
/// # use make24_core::{Dealer, Deck, Holding, Order};
/// let aces = Holding { cards: 3..=3, values: vec![1] };
/// let deck = Deck::new((1..=13).map(|value| (value, Some(4))))?;
/// let dealer = Dealer::new(deck, 4, &[aces], Order::Any);
/// assert_eq!(dealer.count(), 12);
/// assert_eq!(dealer.deal(0..1).next(), Some((1, vec![1, 1, 1, 2])));
/// # Ok::<(), make24_core::DeckError>(())
/// ```
pub struct Dealer {
    hands: Arc<Multisets>,
    cards: usize,
    holdings: Vec<Holding>,
    numbering: Box<dyn Numbering>,
}

impl Dealer {
    /// Whether the holdings, and the deck's different numbers of copies, are few enough for a table.
    pub fn is_possible(deck: &Deck, cards: usize, holdings: &[Holding], order: Order) -> bool {
        KeptMultisets::counts(deck, cards, holdings) <= MAX_COUNTS
            && order.space().numbering_bytes(deck, cards, holdings).is_some()
    }

    /// The bytes that [`new`](Self::new) takes.
    pub fn bytes(deck: &Deck, cards: usize, holdings: &[Holding], order: Order) -> usize {
        Multisets::bytes(deck, cards)
            + order.space().numbering_bytes(deck, cards, holdings).unwrap_or(0)
    }

    /// A dealer of hands of this many cards, where that [is possible](Self::is_possible).
    pub fn new(deck: Deck, cards: usize, holdings: &[Holding], order: Order) -> Self {
        let hands = Arc::new(Multisets::new(deck, cards));
        let numbering = order.space().numbering(&hands, cards, holdings).expect("it is possible");
        Self { hands, cards, holdings: holdings.into(), numbering }
    }

    /// Every multiset of the deck, of every size up to a hand's.
    pub fn hands(&self) -> &Multisets {
        &self.hands
    }

    /// How many hands are kept; `u64::MAX` stands for that many or more.
    pub fn count(&self) -> u64 {
        self.numbering.count()
    }

    /// How many hands there are with no holdings, and so how many ids.
    pub fn ids(&self) -> u64 {
        self.numbering.ids()
    }

    /// The kept hands with these numbers, each with its id in the whole deck, or with its number where
    /// ids would pass 64 bits.
    pub fn deal(&self, numbers: Range<u64>) -> impl Iterator<Item = (u64, Vec<u64>)> {
        let (mut id, mut hand) = (0, Vec::new());
        numbers.map(move |number| {
            self.advance(number, &mut id, &mut hand);
            (id, hand.clone())
        })
    }

    /// The ids that [`deal`](Self::deal) gives, and the cards of its hands one after another.
    pub fn deal_together(&self, numbers: Range<u64>) -> (Vec<u64>, Vec<u64>) {
        let count = (numbers.end - numbers.start) as usize;
        let (mut ids, mut cards) = (vec![0; count], vec![0; count * self.cards]);
        let (mut id, mut hand) = (0, Vec::new());
        for ((number, of_id), of_hand) in
            numbers.zip(&mut ids).zip(cards.chunks_exact_mut(self.cards))
        {
            self.advance(number, &mut id, &mut hand);
            *of_id = id;
            // A call to copy a few words would take longer than all the rest.
            of_hand.iter_mut().zip(&hand).for_each(|(to, &card)| *to |= card);
        }
        (ids, cards)
    }

    /// Turns the hand before this number, or an empty one, into the hand that has it.
    #[inline(always)]
    fn advance(&self, number: u64, id: &mut u64, hand: &mut Vec<u64>) {
        // Most hands are the one before with its last card raised.
        let deck = self.hands.deck();
        if let Some((card, earlier)) = hand.split_last_mut()
            && let Some(rank) = deck.rank_of(*card).map(|rank| rank + 1)
            && let Some(&next) = deck.values().get(rank)
            && earlier.iter().filter(|&&other| other == next).count()
                < deck.usable(rank, self.cards)
            && self.holdings.iter().all(|holding| holding.lists(*card) == holding.lists(next))
        {
            (*card, *id) = (next, *id + 1);
            return;
        }
        *hand = self.numbering.unrank(number);
        let is_own_id = self.holdings.is_empty() || self.ids() == u64::MAX;
        *id = if is_own_id { number } else { self.numbering.id(hand).expect("the deck deals it") };
    }
}
