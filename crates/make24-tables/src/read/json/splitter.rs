//! Cuts a JSON array or object into its values, holding about one of them at a time.

use std::io::{self, Read};

use crate::cells::literal::value_length;
use crate::read::row::{RowBytes, leave_out_middle};

/// How many bytes are read at a time, and the least that are searched for the end of a value.
const PIECE_BYTES: usize = 1 << 16;
const LEAST_WINDOW: usize = 64;

pub(super) struct Splitter<R> {
    reader: R,
    buffer: Vec<u8>,
    /// How much of the buffer has been passed.
    start: usize,
    /// The line of the next byte, from 1.
    line: usize,
    /// The most bytes that one value may have.
    longest: usize,
    /// The length of the last value, which is a good guess at that of the next.
    last_length: usize,
}

impl<R: Read> Splitter<R> {
    pub fn new(reader: R, longest: usize) -> Self {
        Self { reader, buffer: Vec::new(), start: 0, line: 1, longest, last_length: 0 }
    }

    fn broken(&self, cause: &str) -> io::Error {
        io::Error::new(io::ErrorKind::InvalidData, format!("{cause} at line {}", self.line))
    }

    /// The next `bytes` bytes, or all that are left.
    fn window(&mut self, bytes: usize) -> io::Result<&[u8]> {
        if self.buffer.len() - self.start < bytes {
            self.buffer.drain(..std::mem::take(&mut self.start));
            let more = (bytes - self.buffer.len()).max(PIECE_BYTES);
            self.reader.by_ref().take(more as u64).read_to_end(&mut self.buffer)?;
        }
        Ok(&self.buffer[self.start..self.buffer.len().min(self.start + bytes)])
    }

    fn pass(&mut self, bytes: usize) {
        self.line += memchr::memchr_iter(b'\n', &self.buffer[self.start..][..bytes]).count();
        self.start += bytes;
    }

    /// The next byte that is not spacing.
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        while self.window(1)?.first().is_some_and(u8::is_ascii_whitespace) {
            self.pass(1);
        }
        Ok(self.window(1)?.first().copied())
    }

    pub fn expect(&mut self, byte: u8) -> io::Result<()> {
        match self.peek()? {
            Some(next) if next == byte => self.pass(1),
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
        self.pass(usize::from(is_closed));
        Ok(!is_closed)
    }

    /// Replaces `value` with the next one.
    pub fn value(&mut self, value: &mut RowBytes) -> io::Result<()> {
        self.peek()?;
        let (mut bytes, mut left_out) =
            ((2 * self.last_length).clamp(LEAST_WINDOW, PIECE_BYTES), 0);
        self.last_length = loop {
            let window = self.window(bytes)?;
            let is_all = window.len() < bytes;
            match value_length(window) {
                Ok(Some(length)) => break length,
                Err(_) if left_out > 0 => {
                    return Err(self.broken("--memory is too small for the value"));
                }
                Err(_) => return Err(self.broken("something is wrong in the value that starts")),
                Ok(None) if is_all => {
                    return Err(self.broken("the file ends early, in the value that starts"));
                }
                Ok(None) if bytes > self.longest => {
                    self.buffer.drain(..std::mem::take(&mut self.start));
                    let later = self.buffer.split_off(bytes);
                    left_out += leave_out_middle(&mut self.buffer);
                    self.buffer.extend(later);
                }
                Ok(None) => bytes = (2 * bytes).min(self.longest + 1),
            }
        };
        value.clear();
        value.extend(&self.buffer[self.start..][..self.last_length]);
        value.length += left_out;
        self.pass(self.last_length);
        Ok(())
    }
}
