//! Expressions as trees.

use std::rc::Rc;

use num_rational::BigRational;

use crate::{Binary, Numeral, Unary};

/// A written expression, with the value of every node.
#[derive(Debug)]
pub enum Tree {
    Card(BigRational),
    /// A number written with the digits of one or more cards.
    Numeral(BigRational, Numeral),
    /// An operator on one operand.
    Unary(BigRational, Unary, Rc<Tree>),
    /// An operator on two.
    Binary(BigRational, Binary, Rc<Tree>, Rc<Tree>),
}

impl Tree {
    pub fn value(&self) -> &BigRational {
        let (Self::Card(v) | Self::Numeral(v, _) | Self::Unary(v, ..) | Self::Binary(v, ..)) = self;
        v
    }
}
