//! The second opinion: a parser, an exact evaluator and a plain enumerator for the 24 game.
//!
//! This crate shares no code with the engine, not even the rules, so that a fault in one shows
//! as a disagreement with the other. It prefers the obvious method to the fast one.
//!
//! It is a part of [make24](https://docs.rs/make24), which holds the stable API.
//!
//! ```
//! use make24_check::{Enumerator, Reason, Rules, judge_witness};
//!
//! let rules = Rules::default();
//! assert_eq!(judge_witness("8/(3-8/3)", &[3, 3, 8, 8], 24, &rules).reason, Reason::Ok);
//! assert_eq!(Enumerator::new(rules).expressions(&[1, 2, 3, 4], 24), 242);
//! ```

mod arithmetic;
mod enumerate;
mod extract;
mod forms;
mod hands;
mod judge;
mod latex;
mod parse;
mod rules;
mod syntax;

pub use enumerate::{Enumerator, Tree};
pub use forms::Solution;
pub use hands::Hands;
pub use judge::{Judgement, judge_answer, judge_witness};
pub use parse::{Notation, parse};
pub use rules::{Reason, Rules, Steps};
pub use syntax::{Binary, Expression, Numeral, Token, Unary};
