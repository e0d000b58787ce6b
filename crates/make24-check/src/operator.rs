//! The operators.

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `/`
    Div,
    /// `^`
    Pow,
}

impl Binary {
    /// How it is written.
    pub fn symbol(self) -> char {
        ['+', '-', '*', '/', '^'][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unary {
    /// `sqrt(x)`
    Sqrt,
    /// `x!`
    Factorial,
    /// `x#`, the product of the primes up to x.
    Primorial,
    /// `-x`
    Negate,
    /// `x!!`, the product of x, x − 2 and so on down to 1 or 2.
    DoubleFactorial,
}
