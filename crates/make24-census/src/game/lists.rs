//! The small languages of the options: numbers, ranges, lists and names.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::num::{IntErrorKind, ParseIntError};
use std::ops::RangeInclusive;
use std::str::FromStr;

use make24_core::{Copies, Fraction, MAX_CARDS, MAX_VALUES, Op, Ops, Rational, Share};

use super::OptionError;
use super::error::MAX_SHARDS;

/// The most targets in one game.
const MAX_TARGETS: usize = 1_000_000;

type Result<T> = std::result::Result<T, OptionError>;

fn whole(option: &'static str, text: &str) -> Result<i64> {
    text.trim().parse().map_err(|error: ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
            OptionError::TooLarge { option, text: text.into() }
        }
        _ => OptionError::NotWhole { option, text: text.into() },
    })
}

/// A number that must lie in `allowed`.
pub fn bounded<T>(option: &'static str, text: &str, allowed: RangeInclusive<T>) -> Result<T>
where
    T: FromStr + PartialOrd + Display,
{
    let number = text.trim().parse().ok().filter(|number| allowed.contains(number));
    number.ok_or_else(|| OptionError::OutOfBounds {
        option,
        low: allowed.start().to_string(),
        high: allowed.end().to_string(),
        text: text.into(),
    })
}

/// `5` or `1..13`, with both ends included.
pub fn parse_range(option: &'static str, text: &str) -> Result<RangeInclusive<i64>> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    if text.trim().is_empty() {
        return Err(OptionError::EmptyItem(option));
    }
    if low.trim().is_empty() || high.trim().is_empty() {
        return Err(OptionError::OpenRange { option, text: text.into() });
    }
    let (low, high) = (whole(option, low)?, whole(option, high.trim_start_matches('='))?);
    if low > high {
        return Err(OptionError::ReversedRange { option, low, high });
    }
    Ok(low..=high)
}

/// The hand sizes of `3..6` or `3,5`, ascending.
pub(super) fn sizes(text: &str) -> Result<Vec<usize>> {
    let size = |size: &i64| bounded("--cards", &size.to_string(), 1..=MAX_CARDS);
    let mut sizes = BTreeSet::new();
    for item in text.split(',') {
        let range = parse_range("--cards", item)?;
        sizes.extend(size(range.start())?..=size(range.end())?);
    }
    Ok(sizes.into_iter().collect())
}

/// `0/8`
pub fn parse_shard(text: &str) -> Result<Share> {
    match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
        Some((Ok(index), Ok(count))) if index < count && count <= MAX_SHARDS => {
            Ok(Share { index, count })
        }
        _ => Err(OptionError::NotAShard(text.into())),
    }
}

/// The length of a list once `range` is added, which is checked before the range is spelt out.
fn lengthened(
    option: &'static str,
    length: usize,
    range: &RangeInclusive<i64>,
    limit: usize,
) -> Result<usize> {
    let span = range.end().abs_diff(*range.start());
    if span >= (limit - length) as u64 {
        return Err(OptionError::TooMany { option, limit, range: range.clone() });
    }
    Ok(length + span as usize + 1)
}

/// A list of targets, as it was written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct TargetList {
    pub ranges: Vec<RangeInclusive<i64>>,
    /// None is a whole number.
    pub fractions: Vec<Fraction>,
}

fn fraction(text: &str) -> Option<Fraction> {
    let (top, bottom) = text.trim().split_once('/')?;
    let (top, bottom): (i64, i64) = (top.parse().ok()?, bottom.parse().ok()?);
    (bottom > 0 && top > i64::MIN).then(|| Fraction::new(top, bottom))
}

/// `32.25`. `1.250` may be a thousand and more, so it is refused.
fn decimal(text: &str) -> Result<Option<Fraction>> {
    let is_digits = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    let Some((whole, places)) = text.trim().split_once('.') else { return Ok(None) };
    let size = whole.strip_prefix('-').unwrap_or(whole);
    if places.is_empty() || !is_digits(places) || !is_digits(size) {
        return Ok(None);
    }
    if places.len() == 3 && (1..=3).contains(&size.len()) && !size.starts_with('0') {
        return Err(OptionError::AmbiguousPoint(text.trim().into()));
    }
    let exact = fraction(&format!("{whole}{places}/1{}", "0".repeat(places.len())));
    exact.map(Some).ok_or_else(|| OptionError::TooLarge { option: "--target", text: text.into() })
}

pub(super) fn targets(text: &str) -> Result<TargetList> {
    let (mut list, mut length) = (TargetList::default(), 0);
    for item in text.split(',') {
        let range = match decimal(item)?.or_else(|| fraction(item)) {
            Some(whole) if whole.is_integer() => whole.to_integer()..=whole.to_integer(),
            Some(fraction) => {
                list.fractions.push(fraction);
                continue;
            }
            None if item.contains('/') => return Err(OptionError::NotAFraction(item.into())),
            None => parse_range("--target", item)?,
        };
        length = lengthened("--target", length, &range, MAX_TARGETS)?;
        list.ranges.push(range);
    }
    Ok(list)
}

/// The operators that `--ops` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct OpList {
    pub ops: Ops,
    /// The list starts with `+`, and so keeps the game's own operators.
    pub is_added: bool,
}

pub(super) fn ops(text: &str) -> Result<OpList> {
    let mut ops = Vec::new();
    for name in text.split(',').map(|item| item.trim().trim_start_matches('+')) {
        match name.eq_ignore_ascii_case("all") {
            true => ops.extend(Ops::ALL.iter()),
            false => ops.push(named("--ops", name, Ops::ALL.iter(), Op::name)?),
        }
    }
    Ok(OpList { ops: ops.into_iter().collect(), is_added: text.trim_start().starts_with('+') })
}

pub(super) fn copies(option: &'static str, text: &str) -> Result<Copies> {
    let text = text.trim();
    match text.parse() {
        Ok(copies) if copies > 0 => Ok(Some(copies)),
        _ if text.eq_ignore_ascii_case("unlimited") => Ok(None),
        _ => Err(OptionError::NotCopies { option, text: text.into() }),
    }
}

/// One item of `--values`, such as `2..10` or `1x16`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ValueRun {
    pub values: RangeInclusive<u64>,
    /// The run's copies, if it has an `x`.
    pub own_copies: Option<Copies>,
}

pub(super) fn values(text: &str) -> Result<Vec<ValueRun>> {
    let mut length = 0;
    let read = |item: &str| {
        let (range, own) =
            item.split_once(['x', 'X']).map_or((item, None), |(range, own)| (range, Some(own)));
        let range = parse_range("--values", range)?;
        let own_copies = own.map(|own| copies("the x of --values", own)).transpose()?;
        if *range.start() < 0 {
            return Err(OptionError::NegativeCard(*range.start()));
        }
        length = lengthened("--values", length, &range, MAX_VALUES)?;
        Ok(ValueRun {
            values: range.start().unsigned_abs()..=range.end().unsigned_abs(),
            own_copies,
        })
    };
    text.split(',').map(read).collect()
}

/// Looks one of `known` up by its name, in either case.
pub fn named<T: Copy>(
    option: &'static str,
    text: &str,
    known: impl IntoIterator<Item = T>,
    name_of: impl Fn(T) -> &'static str,
) -> Result<T> {
    let (known, text) = (Vec::from_iter(known), text.trim());
    let found = known.iter().copied().find(|&item| name_of(item).eq_ignore_ascii_case(text));
    found.ok_or_else(|| OptionError::UnknownName {
        option,
        text: text.into(),
        known: known.into_iter().map(name_of).collect(),
    })
}

/// Ascending numbers as a list of ranges: `1..10,21/2,25`.
pub fn ranges_text(numbers: &[impl Rational]) -> String {
    let follows = |a: Fraction, b: Fraction| {
        a.is_integer() && b.is_integer() && a.numer().checked_add(1) == Some(*b.numer())
    };
    let runs = numbers.chunk_by(|a, b| follows(a.value(), b.value())).map(|run| match run {
        [first, .., last] => format!("{}..{}", first.value(), last.value()),
        _ => run[0].value().to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}
