//! Finds the answer in what a person or a model wrote, and judges it with the checker.
//!
//! It is a part of [make24](https://docs.rs/make24), which holds the stable API.
//!
//! ```
//! use make24_check::{Reason, Rules};
//! use make24_grade::{Extract, Judge, Reply};
//!
//! let judge = Judge::new(Rules::default(), [1, 11, 12, 13], Extract::Marked);
//! let Reply::Answer(grade) = judge.read("10-4=6, 6*4=24", &[4, 4, 10], 24) else { panic!() };
//! assert_eq!(grade.reason, Reason::Ok);
//! ```

mod equation;
mod extract;
mod grade;
mod literals;
mod notation;
mod played;
mod scan;
mod steps;
mod wording;

use make24_check::{Card, Dealt, Rules};
use num_rational::Rational64;

pub use extract::{Extract, opens_thinking, user_pattern};
pub use grade::Grade;
pub use played::with_cards;
pub use steps::replay::{Held, Replay};

/// A reply as it was written, with its thinking.
#[derive(Clone, Copy, Debug)]
pub struct RawReply<'t> {
    /// The reply's whole text.
    pub text: &'t str,
    /// The prompt opened a block of thinking, so nothing before a closing tag is an answer.
    pub starts_in_thinking: bool,
}

impl<'t> From<&'t str> for RawReply<'t> {
    fn from(text: &'t str) -> Self {
        Self { text, starts_in_thinking: false }
    }
}

/// What a reply says.
#[derive(Clone, Debug)]
pub enum Reply {
    /// The reply gives an answer, or fails to.
    Answer(Grade),
    /// The reply says, in these words, that the hand has no solution. Only a solver can judge that.
    NoSolution(String),
}

/// Judges replies under one game's rules.
#[derive(Clone, Debug)]
pub struct Judge {
    rules: Rules,
    letters: [u64; 4],
    extract: Extract,
}

impl Judge {
    /// `letters` holds the values of A, J, Q and K.
    pub fn new(rules: Rules, letters: [u64; 4], extract: Extract) -> Self {
        Self { rules, letters, extract }
    }

    /// A judge of the same game that finds answers in another way.
    pub fn with(&self, extract: Extract) -> Self {
        Self { extract, ..self.clone() }
    }

    /// Finds the answer in `reply`, and judges it.
    pub fn read<'t>(
        &self,
        reply: impl Into<RawReply<'t>>,
        cards: &[impl Dealt],
        target: impl Into<Rational64>,
    ) -> Reply {
        self.extract.read(reply.into(), self.question(&cards_of(cards), target.into()))
    }

    /// What is wrong with an answer to this hand, in words. `None` if nothing is.
    pub fn detail(
        &self,
        grade: &Grade,
        cards: &[impl Dealt],
        target: impl Into<Rational64>,
    ) -> Option<String> {
        grade.detail(self.question(&cards_of(cards), target.into()))
    }

    /// Plays the steps of an answer on this hand, and gives the readings of it that go furthest.
    /// There are none of an answer that does not parse, and `None` if they are too many to follow.
    pub fn replay(
        &self,
        grade: &Grade,
        cards: &[impl Dealt],
        target: impl Into<Rational64>,
    ) -> Option<Vec<Replay>> {
        steps::replay::replay(&grade.steps(), self.question(&cards_of(cards), target.into()))
    }

    fn question<'p>(&'p self, cards: &'p [Card], target: Rational64) -> Question<'p> {
        Question { cards, target, rules: &self.rules, letters: self.letters }
    }
}

fn cards_of(hand: &[impl Dealt]) -> Vec<Card> {
    hand.iter().map(|dealt| dealt.card()).collect()
}

/// What one reply is an answer to.
#[derive(Clone, Copy)]
struct Question<'p> {
    cards: &'p [Card],
    target: Rational64,
    rules: &'p Rules,
    letters: [u64; 4],
}

/// The start of `text`, in whole characters of up to `bytes` in all.
fn start_within(text: &str, bytes: usize) -> &str {
    (0..=bytes).rev().find_map(|end| text.get(..end.min(text.len()))).unwrap_or_default()
}
