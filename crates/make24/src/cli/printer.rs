//! Standard output.

use std::cell::{Cell, RefCell};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};

use super::terminal::Terminal;
use crate::operations::{Failure, Result};

/// Drops what a reader such as `head` no longer wants, so that the exit status stays the answer's.
struct Patient<'p> {
    has_lost_reader: &'p AtomicBool,
}

impl Patient<'_> {
    fn unless_gone<T>(&self, written: io::Result<T>, all: T) -> io::Result<T> {
        let is_gone = written.as_ref().is_err_and(|error| error.kind() == ErrorKind::BrokenPipe);
        self.has_lost_reader.fetch_or(is_gone, Relaxed);
        if is_gone { Ok(all) } else { written }
    }
}

impl Write for Patient<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_gone(io::stdout().write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_gone(io::stdout().flush(), ())
    }
}

pub(super) struct Printer<'t> {
    terminal: &'t Terminal,
    has_lost_reader: AtomicBool,
}

impl<'t> Printer<'t> {
    pub fn new(terminal: &'t Terminal) -> Self {
        Self { terminal, has_lost_reader: false.into() }
    }

    /// Whether nothing more will be read.
    pub fn has_lost_reader(&self) -> bool {
        self.has_lost_reader.load(Relaxed)
    }

    /// Prints one line while the work goes on. If that fails, so does what is printed at the end.
    pub fn line(&self, line: &str) {
        self.terminal.suspend(|| _ = writeln!(io::stdout(), "{line}"));
    }

    pub fn text<T>(&self, render: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        self.terminal.clear();
        let mut out = BufWriter::new(Patient { has_lost_reader: &self.has_lost_reader });
        let rendered = render(&mut out)?;
        out.flush().map_err(Failure::Stdout).map(|()| rendered)
    }

    pub fn json(&self, result: &impl Serialize) -> Result<()> {
        self.text(|out| {
            serde_json::to_writer_pretty(&mut *out, result)
                .map_err(|error| Failure::Stdout(error.into()))?;
            writeln!(out).map_err(Failure::Stdout)
        })
    }
}

/// A JSON array whose items are computed as it is written, and may fail.
pub(super) struct Streamed<I> {
    items: RefCell<I>,
    failure: Cell<Option<Failure>>,
}

impl<I> Streamed<I> {
    pub fn new(items: I) -> Self {
        Self { items: RefCell::new(items), failure: Cell::new(None) }
    }

    /// The result of printing it, with an item's own failure in place of the serialiser's.
    pub fn explain(&self, printed: Result<()>) -> Result<()> {
        self.failure.take().map_or(printed, Err)
    }
}

impl<T: Serialize, I: Iterator<Item = Result<T>>> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let mut array = out.serialize_seq(None)?;
        for item in &mut *self.items.borrow_mut() {
            array.serialize_element(&item.map_err(|failure| {
                self.failure.set(Some(failure));
                S::Error::custom("an item failed")
            })?)?;
        }
        array.end()
    }
}
