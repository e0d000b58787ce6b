//! Reads a long reply from its end, one block at a time, so that the time is that of the part that
//! is needed, and the memory does not grow with the reply.

use std::ops::Range;
use std::rc::Rc;

use super::lexer;
use super::piece::Kind;
use super::{Passage, Role};
use crate::Question;

/// The start of a word before the offset `at` and not before `earliest`, at the start of a line if
/// possible. No formula runs over a word, so reading may begin there.
fn word_before(reply: &str, earliest: usize, at: usize) -> Option<usize> {
    /// Enough of the text to tell a word from a letter or a label.
    const WORD_BYTES: usize = 16;
    let is_word = |&start: &usize| {
        let head = crate::start_within(&reply[start..], WORD_BYTES);
        head.starts_with(char::is_alphabetic)
            && lexer::pieces(head, 0..head.len(), false)[0].kind == Kind::Word
    };
    let breaks = memchr::memrchr_iter(b'\n', &reply.as_bytes()[earliest..at]);
    let mut lines = breaks.map(|offset| earliest + offset + 1).filter(|&start| start < at);
    let follows_space =
        |&start: &usize| reply.get(..start).is_some_and(|head| head.ends_with([' ', '，', '。']));
    let inside_a_line = || (earliest..at).filter(follows_space).find(is_word);
    lines.find(is_word).or((earliest == 0).then_some(0)).or_else(inside_a_line)
}

impl<'p> Passage<'p> {
    /// Reads `reply[range]`, and enough before it to see all of a formula that reaches into it.
    pub fn reaching_back(reply: &'p str, range: Range<usize>, question: Question<'p>) -> Self {
        let earliest = range.start.saturating_sub(question.reach());
        let word = word_before(reply, earliest, range.start);
        let anywhere = || (earliest..).find(|&start| reply.is_char_boundary(start));
        let start = word.or_else(anywhere).unwrap_or(range.start);
        let mut passage = Self::read_all(reply, start..range.end, question);
        if let Some(first) = passage.items.first_mut().filter(|_| word.is_none()) {
            // The reading may have begun in the middle of a formula.
            first.role = Role::Fragment;
            passage.starts_midway = true;
        }
        passage
    }
}

/// The formulas of a reply, the last first. Each comes as its passage and its position there.
pub(crate) struct Backwards<'p> {
    passage: Rc<Passage<'p>>,
    /// How many of its items have not been looked at.
    unseen: usize,
    /// No formula that starts before this offset is given.
    floor: usize,
}

impl<'p> Backwards<'p> {
    /// The formulas of `reply` that start at `floor` or later.
    pub fn of(reply: &'p str, floor: usize, question: Question<'p>) -> Self {
        let passage = Passage::reaching_back(reply, reply.len()..reply.len(), question);
        Self { unseen: passage.items.len(), passage: Rc::new(passage), floor }
    }

    /// The formulas among the first `items` of a `passage`, and before it.
    pub fn from(passage: Rc<Passage<'p>>, items: usize) -> Self {
        Self { passage, unseen: items, floor: 0 }
    }

    /// Whether the reading has met a stretch without words that is longer than any answer, before
    /// which it does not go.
    pub fn is_blocked(&self) -> bool {
        self.passage.starts_midway
    }
}

impl<'p> Iterator for Backwards<'p> {
    type Item = (Rc<Passage<'p>>, usize);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let unseen = &self.passage.items[..self.unseen];
            if let Some(at) = unseen.iter().rposition(|item| item.role == Role::Formula) {
                self.unseen = at;
                return (unseen[at].place.start >= self.floor).then(|| (self.passage.clone(), at));
            }
            let Passage { reply, question, place: Range { start, .. }, .. } = *self.passage;
            if start <= self.floor || self.is_blocked() {
                return None;
            }
            self.passage = Rc::new(Passage::reaching_back(reply, start..start, question));
            self.unseen = self.passage.items.len();
        }
    }
}
