//! Hands and targets as people write them.

use std::borrow::Cow;

use make24_core::{Result, refuse};

/// Full-width characters and typographic signs as ASCII.
pub(crate) fn narrowed(text: &str) -> Cow<'_, str> {
    let narrow = |c: char| match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c),
        '−' | '–' => '-',
        '、' => ',',
        '‘' | '’' | '“' | '”' => '"',
        '\u{200b}' | '\u{feff}' => ' ',
        _ if c.is_whitespace() => ' ',
        _ => c,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(narrow).collect() }
}

/// The start of a user's text, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The digits of a whole number that a spreadsheet has dressed as `24.0` or `2.4E+01`, or else
/// `text` as it is. `1.000` may be a thousand, and `1.23457E+11` has lost digits, so both stay.
fn undressed<'t>(text: &'t str, points: &[char]) -> Cow<'t, str> {
    let plain = || {
        let (mantissa, exponent) =
            text.split_once(['e', 'E']).map_or((text, None), |(m, e)| (m, Some(e)));
        let (whole, fraction) = mantissa.split_once(points).unwrap_or((mantissa, ""));
        let shift: usize = exponent.map_or(Some(0), |exponent| exponent.parse().ok())?;
        let (moved, rest) = fraction.split_at_checked(shift.min(fraction.len()))?;
        let certain =
            if exponent.is_some() { shift <= fraction.len().max(4) } else { rest.len() != 3 };
        (certain && !whole.is_empty() && rest.bytes().all(|digit| digit == b'0'))
            .then(|| format!("{whole}{moved:0<shift$}"))
    };
    if text.bytes().all(|digit| digit.is_ascii_digit()) {
        text.into()
    } else {
        plain().map_or(text.into(), Cow::Owned)
    }
}

/// Cards in the order written, with any of spaces, commas, semicolons and brackets between them.
/// `letters` holds the values of A, J, Q and K.
pub(crate) fn parse_cards(text: &str, letters: [u64; 4]) -> Result<Vec<u64>> {
    let text = narrowed(text);
    let words = text.split(|c: char| c.is_ascii_whitespace() || ",;|[](){}\"'".contains(c));
    let card = |word: &str| {
        let digits = undressed(word, &['.']);
        if let Some(at) =
            ["A", "J", "Q", "K"].iter().position(|letter| letter.eq_ignore_ascii_case(word))
        {
            return Ok(letters[at]);
        }
        if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            refuse!(
                "{} is not a card; write whole numbers from 0, or A, J, Q and K",
                excerpt(word)
            );
        }
        match digits.parse::<i64>() {
            Ok(card) => Ok(card.unsigned_abs()),
            Err(_) => refuse!("the card {} is too large; the limit is {}", excerpt(word), i64::MAX),
        }
    };
    words.filter(|word| !word.is_empty()).map(card).collect()
}

pub(crate) fn sorted(mut cards: Vec<u64>) -> Result<Vec<u64>> {
    cards.sort_unstable();
    match cards.last() {
        None => refuse!("the hand is empty; write its cards, as in 3 3 8 8"),
        Some(&card) if i64::try_from(card).is_err() => {
            refuse!("the card {card} is too large; the limit is {}", i64::MAX)
        }
        Some(_) => Ok(cards),
    }
}

/// A sorted hand of at least one card.
pub fn parse_hand(text: &str, letters: [u64; 4]) -> Result<Vec<u64>> {
    sorted(parse_cards(text, letters)?)
}

/// `24`, `24.0`, `24,00` or `2.4E+01`.
pub fn parse_target(text: &str) -> Result<i64> {
    let text = narrowed(text);
    let text = text.trim().trim_start_matches('\'');
    match undressed(text, &['.', ',']).parse() {
        Ok(target) => Ok(target),
        Err(_) if text.is_empty() => refuse!("the target is empty; write a whole number"),
        Err(_) => refuse!(
            "the target {} is not a whole number of up to 18 digits with no separators",
            excerpt(text)
        ),
    }
}
