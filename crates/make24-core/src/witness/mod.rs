//! Expressions: how one is assembled from its steps, kept and printed.

mod assemble;
mod expression;
mod in_order;
mod kept;
mod printer;

pub(crate) use self::assemble::{Step, assemble};
pub use self::expression::{Explained, Expression, Token};
pub(crate) use self::expression::{Operand, step_text};
pub(crate) use self::in_order::assemble_in_order;
pub(crate) use self::kept::KeptWitness;
pub use self::printer::Printer;
