//! Whether the quotes of a delimited file enclose cells, as CSV has it, or are only text.
//!
//! Many programs write TSV with no quoting at all. Read as CSV, a cell of theirs that opens with a
//! quote would swallow every row up to the next one.

use std::io::{self, BufRead};

/// What one reading of a file as CSV showed. Lines count from 1.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Quotes {
    /// The line of a quote that opens a cell and is never closed.
    pub unclosed: Option<u64>,
    /// The first line of a cell that spans lines and then goes on after its closing quote.
    pub runaway: Option<u64>,
    /// The first line of any cell that goes on after its closing quote.
    pub stray: Option<u64>,
    /// The first line of a cell that spans lines and holds a delimiter.
    pub spanning: Option<u64>,
    /// Some line that is not empty has more or fewer delimiters than the last.
    pub ragged: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Bare,
    Quoted,
    /// A quote in a quoted cell: its end, or the first of a doubled pair.
    AfterQuote,
}

impl Quotes {
    pub fn scan(mut text: impl BufRead, delimiter: u8) -> io::Result<Self> {
        let mut found = Self::default();
        let mut state = State::CellStart;
        let (mut line, mut opened_on, mut holds_delimiter) = (1, 0, false);
        let (mut delimiters, mut usual_delimiters) = (0, None);
        let mut previous = b'\n';
        let mut step = |byte: u8| {
            let ends_line = byte == b'\n' || byte == b'\r';
            let ends_cell = ends_line || byte == delimiter;
            state = match (state, byte) {
                (State::CellStart, b'"') => {
                    (opened_on, holds_delimiter) = (line, false);
                    State::Quoted
                }
                (State::Quoted, b'"') => State::AfterQuote,
                (State::Quoted, _) | (State::AfterQuote, b'"') => {
                    holds_delimiter |= byte == delimiter;
                    State::Quoted
                }
                (State::AfterQuote, _) if ends_cell => {
                    let spans = line > opened_on && holds_delimiter;
                    found.spanning = found.spanning.or(spans.then_some(opened_on));
                    State::CellStart
                }
                (State::AfterQuote, b' ') => State::AfterQuote,
                (State::AfterQuote, _) => {
                    found.stray = found.stray.or(Some(opened_on));
                    found.runaway = found.runaway.or((line > opened_on).then_some(opened_on));
                    State::Bare
                }
                (State::CellStart | State::Bare, _) if ends_cell => State::CellStart,
                (State::CellStart | State::Bare, _) => State::Bare,
            };
            delimiters += usize::from(byte == delimiter);
            if ends_line && previous != b'\n' && previous != b'\r' {
                found.ragged |= usual_delimiters.is_some_and(|usual| usual != delimiters);
                // Lines with no delimiter above the table are titles.
                usual_delimiters = usual_delimiters.or(Some(delimiters).filter(|&count| count > 0));
                delimiters = 0;
            }
            line += u64::from(ends_line && (previous, byte) != (b'\r', b'\n'));
            previous = byte;
        };
        while let chunk @ [_, ..] = text.fill_buf()? {
            chunk.iter().copied().for_each(&mut step);
            let length = chunk.len();
            text.consume(length);
        }
        step(b'\n');
        found.unclosed = (state == State::Quoted).then_some(opened_on);
        Ok(found)
    }

    /// For TSV: the line that shows its quotes to be only text. Either they are not CSV's, or they
    /// would join lines that are each a whole row.
    pub fn sign_of_plain_text(&self) -> Option<u64> {
        self.stray.or(self.unclosed).or(self.spanning.filter(|_| !self.ragged))
    }
}
