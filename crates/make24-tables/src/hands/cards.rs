//! Parses the text of a hand or a target.

use std::borrow::Cow;

use make24_core::Fraction;

/// What A, J, Q and K count as.
pub type Letters = [u64; 4];

/// What stands between two cards.
const SEPARATORS: &str = ",;|[](){}\"'";
/// What stands between the thousands of one number: a comma, an apostrophe or a fixed space.
const THOUSANDS_MARKS: [char; 7] = [',', '，', '\'', '’', '\u{a0}', '\u{202f}', '\u{2009}'];

/// Why a text is no hand or no target. Each holds the start of that text, quoted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CardError {
    #[error("{0} is not a card; write whole numbers, fractions such as 8/3, or A, J, Q and K")]
    NotACard(String),
    #[error("the card {0} is too large; the limit is {limit}", limit = i64::MAX)]
    TooLarge(String),
    #[error(
        "{0} may be one number or several cards; write numbers with no separators, and put the same mark between all cards"
    )]
    Thousands(String),
    #[error("{0} holds more than one list; write one hand, and its target apart")]
    SeveralLists(String),
    #[error(
        "{text} has fewer than {cards} digits, and may have lost its leading zeros; save the column as text, or put spaces between the cards"
    )]
    LostZeros { text: String, cards: usize },
    #[error(
        "{0} has a wide gap, and may be several columns; write one hand, with the same space between all its cards"
    )]
    WideGap(String),
    #[error("the hand is empty; write its cards, as in 3 3 8 8")]
    EmptyHand,
    #[error("the target is empty; write a whole number")]
    EmptyTarget,
    #[error(
        "the target {0} is not a whole number or a fraction such as 1/6 or 32.25, of up to 18 digits with no separators"
    )]
    NotATarget(String),
}

type Result<T> = std::result::Result<T, CardError>;

/// A name without its case, spacing and punctuation.
pub(crate) fn plain(name: &str) -> String {
    narrowed(name).to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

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
pub fn excerpt(text: &str) -> String {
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

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit())
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let pieces = text.split(|c: char| c.is_ascii_whitespace() || SEPARATORS.contains(c));
    pieces.filter(|word| !word.is_empty())
}

/// The part of a hand that may be one number with marks between its thousands. `25,100` alone is
/// two cards, but `1,500 24` could be two or three, and in `1 000 24` no card is written `000`.
fn grouped_number(text: &str) -> Option<String> {
    // A sign is no part of the number that it stands before.
    let text = &text.replace(['-', '−', '–'], "");
    let narrow = narrowed(text);
    let is_lead = |digits: &str| is_digits(digits) && digits.len() <= 3 && !digits.starts_with('0');
    let is_group = |digits: &str| is_digits(digits) && digits.len() == 3;
    if !words(&narrow).any(|word| word.split('.').next().is_some_and(is_group)) {
        return None;
    }
    // A comma may have been taken for the end of a cell, so the first word can be a group too.
    let leads = ["1"].into_iter().chain(words(&narrow));
    let is_padded =
        |(lead, group): (&str, &str)| is_lead(lead) && is_group(group) && group.starts_with('0');
    if leads.zip(words(&narrow)).any(is_padded) && !words(&narrow).all(is_group) {
        return Some(text.trim().into());
    }
    let runs = text.split(|c: char| !(c.is_numeric() || THOUSANDS_MARKS.contains(&c)));
    let mut runs = runs.map(|run| run.trim_matches(THOUSANDS_MARKS));
    let is_grouped_among_others = |run: &&str| {
        let groups: Vec<_> = run.split(THOUSANDS_MARKS).map(narrowed).collect();
        is_lead(&groups[0])
            && groups[1..].iter().all(|group| is_group(group))
            && (2..words(&narrow).count()).contains(&groups.len())
    };
    runs.find(is_grouped_among_others).map(String::from)
}

/// Whether a bracket holds several of the cards but not all, as in `[[3,3,8,8],24]`.
fn has_inner_list(text: &str) -> bool {
    let lists = text.split(['[', ']', '(', ')', '{', '}']).map(|list| words(list).count());
    let (total, longest) =
        lists.fold((0, 0), |(total, longest), cards| (total + cards, cards.max(longest)));
    longest > 1 && longest < total
}

/// Cards in the order written, with any of spaces, commas and semicolons between them.
/// A text that could be read in two ways is an error.
pub fn parse_cards(text: &str, letters: Letters) -> Result<Vec<Fraction>> {
    let cards = plain_cards(text).map_or_else(|| any_cards(text, letters), Ok)?;
    if has_wide_gap(text) { Err(CardError::WideGap(excerpt(text))) } else { Ok(cards) }
}

/// Whether some words stand much further apart than others, and not because they line up.
fn has_wide_gap(text: &str) -> bool {
    const WIDE: &str = "   ";
    if !text.as_bytes().windows(WIDE.len()).any(|gap| gap == WIDE.as_bytes()) {
        return false;
    }
    let starts = text.split(' ').filter(|word| !word.trim_matches(['[', ']']).is_empty());
    let starts = starts.map(|word| (word.as_ptr().addr(), word.trim_end_matches(']').len()));
    let words = Vec::from_iter(starts);
    let spread = |measure: fn(&[(usize, usize)]) -> usize| {
        let measures = words.windows(2).map(measure);
        measures.clone().max().unwrap_or(0) - measures.min().unwrap_or(0)
    };
    let gaps = spread(|pair| pair[1].0 - pair[0].0 - pair[0].1);
    let (left_edges, right_edges) = (
        spread(|pair| pair[1].0 - pair[0].0),
        spread(|pair| pair[1].0 + pair[1].1 - pair[0].0 - pair[0].1),
    );
    gaps > 1 && left_edges > 0 && right_edges > 0
}

/// The cards of a text such as `3 3 8 8` or `[3, 3, 8, 8]`, which most are. Numbers of under three
/// digits cannot be the thousands of another.
fn plain_cards(text: &str) -> Option<Vec<Fraction>> {
    let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let words = list.as_bytes().split(|byte| b" ,".contains(byte)).filter(|word| !word.is_empty());
    let card = |word: &[u8]| match *word {
        [ones @ b'0'..=b'9'] => Some(i64::from(ones - b'0')),
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
            Some(i64::from(10 * (tens - b'0') + (ones - b'0')))
        }
        _ => None,
    };
    words.map(|word| card(word).map(Fraction::from)).collect()
}

fn any_cards(text: &str, letters: Letters) -> Result<Vec<Fraction>> {
    let narrow = narrowed(text);
    let card = |word: &str| {
        let is_letter = |letter: &&str| letter.eq_ignore_ascii_case(word);
        if let Some(at) = ["A", "J", "Q", "K"].iter().position(is_letter) {
            return Ok(letters[at].cast_signed().into());
        }
        let part = |digits: &str| match is_digits(digits) {
            true => digits.parse::<i64>().map_err(|_| CardError::TooLarge(excerpt(word))),
            false => Err(CardError::NotACard(excerpt(word))),
        };
        let (sign, size) = word.strip_prefix('-').map_or((1, word), |size| (-1, size));
        match size.split_once('/') {
            None => Ok((sign * part(&undressed(size, &['.']))?).into()),
            Some((top, bottom)) => match (part(top)?, part(bottom)?) {
                (_, 0) => Err(CardError::NotACard(excerpt(word))),
                (top, bottom) => Ok(Fraction::new(sign * top, bottom)),
            },
        }
    };
    let cards = words(&narrow).map(card).collect::<Result<_>>()?;
    if has_inner_list(&narrow) {
        return Err(CardError::SeveralLists(excerpt(text)));
    }
    grouped_number(text).map_or(Ok(cards), |number| Err(CardError::Thousands(excerpt(&number))))
}

/// `32.25`, exactly. `1.250` may be a thousand and more, and many places are those of a rounded number.
fn decimal(text: &str) -> Option<Fraction> {
    const MOST_PLACES: usize = 9;
    let (whole, places) = text.split_once('.')?;
    let size = whole.strip_prefix('-').unwrap_or(whole);
    let is_grouped = places.len() == 3 && (1..=3).contains(&size.len()) && !size.starts_with('0');
    if is_grouped
        || places.len() > MOST_PLACES
        || !is_digits(places)
        || !(size.is_empty() || is_digits(size))
    {
        return None;
    }
    Some(Fraction::new(format!("{whole}{places}").parse().ok()?, 10_i64.pow(places.len() as u32)))
}

/// The target in the text of a cell that is a number, whose point marks no thousands.
pub(crate) fn parse_number_target(text: &str) -> Result<Fraction> {
    parse_target(text).or_else(|cause| decimal(&format!("{text}0")).ok_or(cause))
}

/// `24`, `24.0`, `24,00`, `2.4E+01`, `32.25` or `-1/6`.
pub fn parse_target(text: &str) -> Result<Fraction> {
    if let Ok(plain) = text.parse::<i64>() {
        return Ok(plain.into());
    }
    let text = narrowed(text);
    let text = text.trim().trim_start_matches('\'');
    if text.is_empty() {
        return Err(CardError::EmptyTarget);
    }
    let target = match any_cards(text, Letters::default()).as_deref() {
        Ok(&[fraction]) if text.contains('/') => Some(fraction),
        _ => undressed(text, &['.', ',']).parse::<i64>().ok().map(Fraction::from),
    };
    target.or_else(|| decimal(text)).ok_or_else(|| CardError::NotATarget(excerpt(text)))
}

#[test]
fn a_hand_that_could_be_read_in_two_ways_is_an_error() {
    let read = |text| parse_cards(text, [1, 11, 12, 13]);
    let thousands = [
        "1,000 24",
        "1 000 24",
        "1,000,24",
        "1,500 24",
        "24, 1,500",
        "[\"12,500\", \"3\"]",
        "1'500 24",
        "1\u{202f}500 24",
        "2;1,500,000",
        "１，５００ 24",
        "1,000",
        "000 24",
        "1,500.00 24",
        "-1,500 24",
    ];
    for text in thousands {
        assert!(matches!(read(text), Err(CardError::Thousands(_))), "{text}");
    }
    for text in ["[ [3,3,8,8], [1,2,3,4] ]", "[[3,3,8,8],24]", "(3 3) (8 8)", "3 3 8 8 (24)"] {
        assert!(matches!(read(text), Err(CardError::SeveralLists(_))), "{text}");
    }
    let plain: [(&str, &[i64]); 8] = [
        ("25,100", &[25, 100]),
        ("25,50,100 3", &[25, 50, 100, 3]),
        ("[3, 100, 250]", &[3, 100, 250]),
        ("['25','100','3']", &[25, 100, 3]),
        ("100 025 003", &[100, 25, 3]),
        ("01 02 10", &[1, 2, 10]),
        ("[[3, 8]]", &[3, 8]),
        ("[3][8]", &[3, 8]),
    ];
    for (text, cards) in plain {
        assert!(
            read(text).unwrap().into_iter().eq(cards.iter().map(|&card| card.into())),
            "{text}"
        );
    }
}

#[test]
fn cards_may_be_negative_or_fractions() {
    let read = |text| {
        parse_cards(text, [1; 4]).map(|cards| Vec::from_iter(cards.iter().map(Fraction::to_string)))
    };
    assert_eq!(
        read("[-4, 16/6, −1/2, ８／４, -0, -3.0]").unwrap(),
        ["-4", "8/3", "-1/2", "2", "0", "-3"]
    );
    for text in ["1/0", "1/2/3", "3-3", "--4", "- 4", "8 / 3", "1/-2", "2.5", "1.5/2", "-A"] {
        assert!(matches!(read(text), Err(CardError::NotACard(_))), "{text}");
    }
}

#[test]
fn plain_cards_are_read_as_any_others() {
    let symbols = ["0", "7", ",", " ", "[", "]"];
    for number in 0..symbols.len().pow(6) {
        let symbol = |place| symbols[number / symbols.len().pow(place) % symbols.len()];
        let text: String = (0..6).map(symbol).collect();
        if let Some(cards) = plain_cards(&text) {
            assert_eq!(Ok(cards), any_cards(&text, [1; 4]), "{text}");
        }
    }
}
