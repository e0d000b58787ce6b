//! The second opinion: a parser, an exact evaluator, a plain enumerator, a scorer, and a checksum
//! that proves every count of a census.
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

mod allowance;
mod arithmetic;
mod card;
mod checksum;
mod enumerate;
mod forms;
mod game;
mod hands;
mod judge;
mod parse;
mod played;
mod rules;
mod scores;
mod syntax;

pub use card::{Card, Dealt, exactly};
pub use checksum::{
    Culprit, PRIME, Point, Residue, Stopped, Watch, chance_of_a_miss, checksum, culprit,
    has_checksum,
};
pub use enumerate::{Enumerator, Tree};
pub use forms::Solution;
pub use game::{Game, Holding};
pub use hands::Hands;
pub use judge::{
    Judgement, forbidden_operator, forbidden_step, judge, judge_witness, step_values, value_of,
};
pub use parse::{Notation, parse};
pub use played::{Misplayed, literals_at_start, may_keep_order, misplayed_cards, with_cards};
pub use rules::{Reason, Rules, Steps};
pub use scores::{Cost, Scorer, Scores, Weights};
pub use syntax::{Binary, Expression, Numeral, Token, Unary};
