//! A file that is one JSON value: an array of rows, an object that wraps one, or one row.

use std::io::{self, BufRead, Read};
use std::ops::ControlFlow::{self, Break, Continue};

use super::splitter::Splitter;
use super::{TakeRow, members_of};
use crate::cells::literal::Literal;
use crate::error::broken;
use crate::read::source::Source;
use crate::{Result, parse_cards};

/// One key of the object that a file is.
pub(super) struct Member {
    pub key: String,
    pub holds: Holds,
}

#[derive(PartialEq)]
pub(super) enum Holds {
    /// An array of objects that are not chat messages.
    Objects,
    /// An array of nothing but hands.
    Hands,
    /// A number or a short string, as it is written.
    Scalar(String),
    Other,
}

/// A longer string is no setting of the whole file.
const MAX_SCALAR: usize = 1_000;

/// The keys of a file that is one object.
pub(super) fn members(source: &Source) -> Result<Vec<Member>> {
    let mut json = Splitter::new(source.bytes()?, source.longest_row);
    let mut members = Vec::new();
    let read = each_key(&mut json, source, |json, key| {
        members.push(Member { key, holds: skip_value(json, source)? });
        Ok(if members.len() > super::MAX_KEYS { Break(()) } else { Continue(()) })
    });
    read.map(|()| members).map_err(broken(&source.name(), "JSON"))
}

/// Visits the elements of the array that the file is, or of the one at this position in its object.
pub(super) fn each_element(
    source: &Source,
    member: Option<usize>,
    take: TakeRow<'_>,
) -> Result<()> {
    let mut json = Splitter::new(source.bytes()?, source.longest_row);
    let mut position = 0;
    let read = match member {
        None => elements(&mut json, source, take)
            .and_then(|flow| if flow.is_break() { Ok(()) } else { json.expect_end() }),
        Some(wanted) => each_key(&mut json, source, |json, _| {
            position += 1;
            if position > wanted {
                return elements(json, source, take).map(|_| Break(()));
            }
            skip_value(json, source).map(|_| Continue(()))
        }),
    };
    read.map_err(broken(&source.name(), "JSON"))
}

/// Visits the one value that the file is.
pub(super) fn whole(source: &Source, take: TakeRow<'_>) -> Result<()> {
    let (mut value, mut text) = (source.new_row(), source.text()?);
    let broken = &broken(&source.name(), "JSON");
    while let piece @ [_, ..] = text.fill_buf().map_err(broken)? {
        value.extend(piece);
        let length = piece.len();
        text.consume(length);
    }
    _ = take(1, &value);
    Ok(())
}

/// `visit` has to read the key's value.
fn each_key<R: Read>(
    json: &mut Splitter<R>,
    source: &Source,
    mut visit: impl FnMut(&mut Splitter<R>, String) -> io::Result<ControlFlow<()>>,
) -> io::Result<()> {
    let mut key = source.new_row();
    json.expect(b'{')?;
    while json.has_more(b'}', key.is_blank())? {
        json.value(&mut key)?;
        json.expect(b':')?;
        let name = Literal::new(&key.text()).text().into_owned();
        if visit(json, name)?.is_break() {
            return Ok(());
        }
    }
    json.expect_end()
}

fn elements(
    json: &mut Splitter<impl Read>,
    source: &Source,
    take: TakeRow<'_>,
) -> io::Result<ControlFlow<()>> {
    let (mut element, mut number) = (source.new_row(), 0);
    json.expect(b'[')?;
    while json.has_more(b']', number == 0)? {
        json.value(&mut element)?;
        number += 1;
        if take(number, &element).is_break() {
            return Ok(Break(()));
        }
    }
    Ok(Continue(()))
}

/// An array is passed one element at a time, so that it need not fit the memory.
fn skip_value(json: &mut Splitter<impl Read>, source: &Source) -> io::Result<Holds> {
    let mut holds = Holds::Other;
    if json.peek()? == Some(b'[') {
        _ = elements(json, source, &mut |number, element| {
            let element = &*element.text();
            let is_message =
                || members_of(element).is_ok_and(|keys| keys.iter().any(|(key, _)| key == "role"));
            let is_hand = || {
                let cards = parse_cards(&Literal::new(element).text(), [1; 4]);
                cards.is_ok_and(|cards| cards.len() > 1)
            };
            match (number, &holds) {
                (1, _) if element.starts_with('{') && !is_message() => holds = Holds::Objects,
                (1, _) | (_, Holds::Hands) => {
                    holds = if is_hand() { Holds::Hands } else { Holds::Other }
                }
                _ => {}
            }
            Continue(())
        })?;
        return Ok(holds);
    }
    let mut value = source.new_row();
    json.value(&mut value)?;
    let text = value.text();
    let is_scalar = !text.starts_with('{') && text.len() <= MAX_SCALAR && members_of(&text).is_ok();
    Ok(if is_scalar { Holds::Scalar(text.into_owned()) } else { holds })
}
