//! Expressions: how one is assembled from its steps, kept and printed.

mod assemble;
mod expression;
mod in_order;
mod printer;
mod templates;
mod tokens;

pub(crate) use self::assemble::{Names, Step, assemble};
pub use self::expression::{Explained, Expression, Token};
pub(crate) use self::expression::{Operand, step_text};
pub(crate) use self::in_order::assemble_in_order;
pub(crate) use self::tokens::{KeptWitness, Packed, SmallCards, Tokens};
