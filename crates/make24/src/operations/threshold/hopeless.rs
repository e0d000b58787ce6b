//! Reasons why no size of hand can be a target's threshold.

use make24_census::{Game, GivenHands, Resources};
use make24_core::{Binary, Exact, Steps, Wanted, fractions};

use crate::operations::Result;

/// Why every size from two cards up has a hand that misses `target`, if that is easily seen.
pub fn reason(game: &Game, target: i64, resources: &Resources) -> Result<Option<String>> {
    let Game { deck, rules, .. } = game;
    let size = target.unsigned_abs();
    let is_forbidden = (target < 0 && !rules.steps.allow_negatives())
        || (target == 0 && rules.steps == Steps::Positive)
        || rules.max_value.is_some_and(|most| size > most.unsigned_abs());
    let is_card = target >= 0 && deck.copies_of(size) != Some(0);
    if is_forbidden && rules.ops.notation.is_empty() && (rules.use_all || !is_card) {
        return Ok(Some(format!("the rules let no step give {target}")));
    }

    let keeps_multiples = !rules.ops.has_extra() && !rules.ops.has(Binary::Div);
    for (card, _) in
        deck.iter().filter(|&(card, copies)| copies.is_none() && target != card.cast_signed())
    {
        let of_hand = format!("the deck has unlimited copies of {card}, and a hand of those");
        if keeps_multiples && card > 1 && !size.is_multiple_of(card) {
            return Ok(Some(format!("{of_hand} makes only multiples of {card}")));
        }
        // If two copies make nothing but the card itself, then neither do more.
        let is_other = |value: &Exact| *value != Exact::from(card.cast_signed());
        let solver = || GivenHands::new(game, resources, 0).solver(Wanted::EASIEST);

        if card <= 1
            && solver().reach(&fractions(&[card; 2]), &is_other, |all| all.values().len())? == 0
        {
            return Ok(Some(format!("{of_hand} makes nothing but {card}")));
        }
    }
    Ok(None)
}
