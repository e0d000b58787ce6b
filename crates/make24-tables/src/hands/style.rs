//! How the hands of one game are written.

use crate::hands::cards::{excerpt, narrowed};
use crate::{CardError, Letters, parse_cards, parse_target};
use make24_core::Fraction;

/// What reading a hand has to know of its game.
#[derive(Clone, Copy, Debug)]
pub struct HandStyle {
    pub letters: Letters,
    /// The lowest value in the deck.
    pub lowest_card: u64,
    pub highest_card: u64,
    /// How many cards the game deals.
    pub cards: usize,
    /// Otherwise each hand is sorted.
    pub keeps_order: bool,
}

impl HandStyle {
    /// Puts cards in the order in which their hand is held.
    pub fn arranged(&self, mut cards: Vec<Fraction>) -> Result<Vec<Fraction>, CardError> {
        if !self.keeps_order {
            cards.sort_unstable();
        }
        if cards.is_empty() { Err(CardError::EmptyHand) } else { Ok(cards) }
    }

    /// Reads a hand from a file. With a deck of digits, `0037` is four cards. There `37` is an error,
    /// since a spreadsheet may have dropped its leading zeros.
    pub fn hand(&self, text: &str) -> Result<Vec<Fraction>, CardError> {
        let Some(digits) = self.digits(text) else {
            return self.arranged(parse_cards(text, self.letters)?);
        };
        if self.lowest_card == 0 && digits.len() < self.cards {
            return Err(CardError::LostZeros { text: excerpt(text), cards: self.cards });
        }
        self.arranged(digits)
    }

    /// Reads a hand that is typed, and so has lost no leading zeros: `7` is one card.
    pub fn typed_hand(&self, text: &str) -> Result<Vec<Fraction>, CardError> {
        let digits = self.digits(text).filter(|digits| digits.len() >= self.cards);
        self.arranged(digits.map_or_else(|| parse_cards(text, self.letters), Ok)?)
    }

    /// The cards of a hand that is one row of digits, if this game's hands can be.
    pub(crate) fn digits(&self, text: &str) -> Option<Vec<Fraction>> {
        if self.highest_card > 9 {
            return None;
        }
        let text = narrowed(text);
        // A spreadsheet keeps zeros by `'0037` or `="0037"`, and a data frame may add `.0`.
        let text = text.trim().trim_start_matches(['=', '\'']).trim_matches('"');
        let digits = text.strip_suffix(".0").unwrap_or(text).chars();
        let digits = digits.map(|digit| digit.to_digit(10).map(|digit| i64::from(digit).into()));
        digits.collect::<Option<Vec<_>>>().filter(|digits| !digits.is_empty())
    }

    /// A hand, and the target that is written after it.
    pub fn hand_and_target(&self, text: &str) -> Result<(Vec<Fraction>, Fraction), CardError> {
        let narrow = narrowed(text);
        let text = narrow.trim_end_matches(|c: char| " ,;)]}\"'".contains(c));
        let hand = text.trim_end_matches(|c: char| c.is_alphanumeric() || ".-+/".contains(c));
        let target = parse_target(&text[hand.len()..])?;
        Ok((self.hand(hand.trim_end_matches(|c: char| " ,;|=:->→".contains(c)))?, target))
    }

    /// Whether these rows of numbers, each in the order written, seem to end in their targets.
    pub(crate) fn seem_to_end_in_targets(&self, rows: &[Vec<Fraction>]) -> bool {
        let is_one_longer = rows.iter().all(|row| row.len() == self.cards + 1);
        let ends_alike = rows.len() > 2 && rows.iter().all(|row| row.last() == rows[0].last());
        let ends_high = |row: &&Vec<Fraction>| {
            row.len() > 2 && row.last() > Some(&self.highest_card.cast_signed().into())
        };
        let mostly_end_high = 2 * rows.iter().filter(ends_high).count() > rows.len();
        // A sorted hand ends in its highest card, which says nothing.
        let are_sorted = rows.iter().all(|row| row.is_sorted());
        (mostly_end_high && (is_one_longer || !are_sorted))
            || (is_one_longer && ends_alike && !are_sorted)
    }
}
