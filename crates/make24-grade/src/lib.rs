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
mod grammar;
mod literals;
mod no_solution;
mod played;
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
    pub text: &'t str,
    /// The prompt opened a block of thinking, so nothing before a closing tag is an answer.
    pub starts_in_thinking: bool,
    /// The API says that the reply was stopped before its end, so its last answer is not known.
    pub is_cut_off: bool,
}

impl<'t> From<&'t str> for RawReply<'t> {
    fn from(text: &'t str) -> Self {
        Self { text, starts_in_thinking: false, is_cut_off: false }
    }
}

/// What a reply says.
#[derive(Clone, Debug)]
// Nearly every reply is an answer, so a box would only add an allocation.
#[allow(clippy::large_enum_variant)]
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
        steps::replay::replay(&grade.steps, self.question(&cards_of(cards), target.into()))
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

impl Question<'_> {
    /// The longest answer in bytes, once it is extracted. It has room for a step with each card,
    /// written with the widest values that the game allows.
    fn max_bytes(&self) -> usize {
        const BYTES_A_CARD: usize = 500;
        const USUAL_BITS: u64 = 128;
        let widths = self.rules.max_bits.map_or(1, |bits| bits.div_ceil(USUAL_BITS) as usize);
        (BYTES_A_CARD * self.cards.len()).saturating_mul(widths).clamp(2_000, 50_000)
    }

    /// How many bytes around a marker are read: the longest answer, and room for its markup.
    fn reach(&self) -> usize {
        self.max_bytes() + 6_000
    }

    /// The deepest brackets of a formula.
    fn max_nesting(&self) -> usize {
        self.max_steps().max(100)
    }

    /// How many formulas can be a part of one answer.
    fn max_steps(&self) -> usize {
        let unary_depth = if self.rules.unary.is_empty() { 0 } else { self.rules.unary_depth };
        (2 * self.cards.len() * (1 + unary_depth as usize)).max(64)
    }
}

/// A pattern of this crate's own, compiled at its first use.
macro_rules! pattern {
    ($($part:expr),+ $(,)?) => {
        LazyLock::new(|| Regex::new(concat!($($part),+)).expect("the pattern is valid"))
    };
}
use pattern;

/// The end of `text`, in whole characters of up to `bytes` in all.
fn end_within(text: &str, bytes: usize) -> &str {
    (text.len().saturating_sub(bytes)..).find_map(|start| text.get(start..)).unwrap_or_default()
}

/// The start of `text`, in whole characters of up to `bytes` in all.
fn start_within(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}
