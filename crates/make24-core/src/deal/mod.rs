//! Decks and their hands. A hand is a multiset or a sequence, and [`HandSpace`] hides which.

mod dealer;
mod deck;
mod hand_ids;
mod holding;
mod multisets;
mod numbering;
mod random_dealer;
mod sequences;
mod space;
mod sub_hands;
mod ways;

pub use self::dealer::Dealer;
pub use self::deck::{Copies, Deck, DeckError, MAX_VALUES};
pub use self::hand_ids::HandIds;
pub use self::holding::Holding;
pub use self::multisets::Multisets;
pub(crate) use self::multisets::{Cards, Split, SubHand};
pub use self::random_dealer::{Chance, RandomDealer};
pub use self::space::{HandSpace, Order};
pub(crate) use self::sub_hands::{Repeats, Sides, SubHandId, SubHands};
pub use self::ways::Ways;
pub(crate) use self::ways::binomial;
