//! Cuts a JSON array or object into its values as the bytes go by.
//! Each value is then checked on its own.

use std::io::{self, BufRead};

use crate::cells::scanner::Scanner;
use crate::read::source::RowBytes;

pub(super) struct Splitter<R> {
    reader: R,
    /// The line of the next byte, from 1.
    line: u64,
}

impl<R: BufRead> Splitter<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, line: 1 }
    }

    fn broken(&self, cause: &str) -> io::Error {
        io::Error::new(io::ErrorKind::InvalidData, format!("{cause} at line {}", self.line))
    }

    /// The next byte that is not spacing.
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        while let Some(&byte) = self.reader.fill_buf()?.first() {
            if !byte.is_ascii_whitespace() {
                return Ok(Some(byte));
            }
            self.line += u64::from(byte == b'\n');
            self.reader.consume(1);
        }
        Ok(None)
    }

    pub fn expect(&mut self, byte: u8) -> io::Result<()> {
        match self.peek()? {
            Some(next) if next == byte => self.reader.consume(1),
            Some(_) => return Err(self.broken(&format!("expected `{}`", char::from(byte)))),
            None => return Err(self.broken("the file ends early")),
        }
        Ok(())
    }

    pub fn expect_end(&mut self) -> io::Result<()> {
        self.peek()?.map_or(Ok(()), |_| Err(self.broken("more follows the end")))
    }

    /// Whether the array or object that `close` ends has another value. Passes its comma.
    pub fn has_more(&mut self, close: u8, is_first: bool) -> io::Result<bool> {
        if !is_first && self.peek()? != Some(close) {
            self.expect(b',')?;
        }
        let is_closed = self.peek()? == Some(close);
        self.reader.consume(usize::from(is_closed));
        Ok(!is_closed)
    }

    /// Replaces `value` with the next one.
    pub fn value(&mut self, value: &mut RowBytes) -> io::Result<()> {
        self.peek()?;
        value.clear();
        let (mut scanner, mut lines) = (Scanner::default(), 0);
        loop {
            let bytes = self.reader.fill_buf()?;
            if bytes.is_empty() {
                return Err(self.broken("the file ends early, in the value that starts"));
            }
            let end = scanner.end_in(bytes);
            let length = end.unwrap_or(bytes.len());
            value.extend(&bytes[..length]);
            lines += memchr::memchr_iter(b'\n', &bytes[..length]).count() as u64;
            self.reader.consume(length);
            if end.is_some() {
                self.line += lines;
                return if value.is_blank() {
                    Err(self.broken("expected a value"))
                } else {
                    Ok(())
                };
            }
        }
    }
}
