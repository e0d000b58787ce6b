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

mod arithmetic;
mod card;
mod cards_used;
mod checksum;
mod enumerate;
mod forms;
mod game;
mod hands;
mod judge;
mod operator;
mod parse;
mod quota;
mod reason;
mod rules;
mod scores;
mod syntax;
mod tree;

pub use card::{Card, Dealt, exactly};
pub use cards_used::{Misplayed, keeps_order, misplayed_cards};
pub use checksum::{
    Culprit, PRIME, Point, Residue, Stopped, Watch, chance_of_a_miss, checksum, culprit,
    has_checksum,
};
pub use enumerate::Enumerator;
pub use forms::Solution;
pub use game::{Game, Holding};
pub use hands::Hands;
pub use judge::{Judgement, forbidden_operator, judge, judge_witness, step_values, value_of};
pub use operator::{Binary, Unary};
pub use parse::{Notation, parse, parse_witness};
pub use reason::Reason;
pub use rules::{Rules, Steps};
pub use scores::{Cost, Scorer, Scores, Weights};
pub use syntax::{Expression, Numeral, Token};
pub use tree::Tree;
