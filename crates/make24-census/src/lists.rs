//! The small languages of the options: numbers, ranges, lists and names.

use std::fmt::Display;
use std::ops::RangeInclusive;

use make24_core::{Copies, Error, MAX_VALUES, Result, refuse};

/// The most targets in one game.
const MAX_TARGETS: usize = 1_000_000;

fn whole(option: &str, text: &str) -> Result<i64> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    text.trim().parse().map_err(|error: std::num::ParseIntError| {
        Error::Refused(match error.kind() {
            PosOverflow | NegOverflow => format!("{option}: {text} is too large; the limit is {}", i64::MAX),
            _ => format!("{option}: {text:?} is not a whole number; write a number such as 24, or a range such as 1..13"),
        })
    })
}

/// A number that must lie in `allowed`.
pub(crate) fn bounded<T>(option: &str, text: &str, allowed: RangeInclusive<T>) -> Result<T>
where
    T: std::str::FromStr + PartialOrd + Display,
{
    match text.trim().parse() {
        Ok(number) if allowed.contains(&number) => Ok(number),
        _ => refuse!(
            "{option} takes a whole number from {} to {}, not {text:?}",
            allowed.start(),
            allowed.end()
        ),
    }
}

/// `5` or `1..13`, with both ends included.
pub fn parse_range(option: &str, text: &str) -> Result<RangeInclusive<i64>> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    if text.trim().is_empty() {
        refuse!("{option} has an empty item; write a list such as 1..10,25");
    }
    if low.trim().is_empty() || high.trim().is_empty() {
        refuse!("{option}: the range {text:?} lacks an end; write both, as in 1..13");
    }
    let (low, high) = (whole(option, low)?, whole(option, high.trim_start_matches('='))?);
    if low > high {
        refuse!("{option}: the range {low}..{high} is reversed; write {high}..{low}");
    }
    Ok(low..=high)
}

/// Refuses a range that would take a list past its limit, before it is spelt out.
fn check_length(
    option: &str,
    so_far: usize,
    range: &RangeInclusive<i64>,
    limit: usize,
) -> Result<()> {
    if range.end().abs_diff(*range.start()) >= (limit - so_far) as u64 {
        refuse!(
            "{option} lists more than the limit of {limit} numbers; narrow {}..{}",
            range.start(),
            range.end()
        );
    }
    Ok(())
}

/// Sorted, each once.
pub(crate) fn targets(text: &str) -> Result<Vec<i64>> {
    let mut targets = Vec::new();
    for item in text.split(',') {
        let range = parse_range("--target", item)?;
        check_length("--target", targets.len(), &range, MAX_TARGETS)?;
        targets.extend(range);
    }
    targets.sort_unstable();
    targets.dedup();
    Ok(targets)
}

pub(crate) fn copies(option: &str, text: &str) -> Result<Copies> {
    match text.trim() {
        text if text.eq_ignore_ascii_case("unlimited") => Ok(None),
        text => match text.parse() {
            Ok(copies) if copies > 0 => Ok(Some(copies)),
            _ => refuse!(
                "{option} takes a number of copies from 1 to {}, or unlimited, not {text:?}",
                u32::MAX
            ),
        },
    }
}

/// `1x16,2..10`. An item with no `x` has `usual` copies.
pub(crate) fn values(text: &str, usual: Copies) -> Result<Vec<(u64, Copies)>> {
    let mut values = Vec::new();
    for item in text.split(',') {
        let (range, own) =
            item.split_once(['x', 'X']).map_or((item, None), |(range, own)| (range, Some(own)));
        let range = parse_range("--values", range)?;
        let copies = own.map_or(Ok(usual), |own| copies("the x of --values", own))?;
        if *range.start() < 0 {
            refuse!("--values: a card is zero or more, and {} is not", range.start());
        }
        check_length("--values", values.len(), &range, MAX_VALUES)?;
        values.extend(range.map(|value| (value.unsigned_abs(), copies)));
    }
    Ok(values)
}

/// Looks a name up, in either case.
pub(crate) fn named<T: Copy>(option: &str, text: &str, known: &[(&str, T)]) -> Result<T> {
    match known.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
        Some(&(_, found)) => Ok(found),
        None => {
            let names: Vec<_> = known.iter().map(|(name, _)| *name).collect();
            refuse!("{option} has no {:?}; choose from {}", text.trim(), names.join(", "))
        }
    }
}

pub(crate) fn name_of<T: PartialEq>(item: T, known: &[(&'static str, T)]) -> &'static str {
    known.iter().find(|(_, other)| *other == item).expect("every item has a name").0
}

/// Ascending numbers as a list of ranges: `1..10,25`.
pub fn ranges_text(numbers: &[i64]) -> String {
    let runs = numbers.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(|run| match run {
        [first, .., last] => format!("{first}..{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}
