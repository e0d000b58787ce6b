//! The rules of a game in plain words, for a pupil or a model.

use make24_core::{Binary, Notation, Op, Rules, Steps, Unary};

/// Who reads the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Gets the signs that are taught in school.
    Pupil,
    /// Gets the ASCII that `grade` reads, with an example of each further operator.
    Model,
}

/// The words for an operator, and how it is typed.
fn described(op: Op) -> (&'static str, &'static str) {
    match op {
        Op::Binary(Binary::Add) => ("+", "+"),
        Op::Binary(Binary::Sub) => ("−", "-"),
        Op::Binary(Binary::Mul) => ("×", "*"),
        Op::Binary(Binary::Div) => ("÷", "/"),
        Op::Binary(Binary::Pow) => ("powers", "powers (a^b)"),
        Op::Unary(Unary::Sqrt) => ("square roots", "square roots (sqrt(a))"),
        Op::Unary(Unary::Factorial) => ("factorials", "factorials (a!)"),
        Op::Unary(Unary::Primorial) => {
            ("primorials", "primorials (a#, the product of the primes up to a)")
        }
        Op::Unary(Unary::DoubleFactorial) => {
            ("double factorials", "double factorials (5!! is 5*3*1)")
        }
        Op::Unary(Unary::Neg) => ("negative signs", "negative signs (-a)"),
        Op::Notation(Notation::Concat) => {
            ("digits side by side", "one-digit numbers side by side (1 and 2 as 12)")
        }
        Op::Notation(Notation::Decimal) => ("decimal points", "decimal points (5 as .5)"),
        Op::Notation(Notation::Repeat) => ("repeating decimals", "repeating decimals (3 as .(3))"),
    }
}

/// Sentences that say how the numbers may be used.
pub fn rules_in_words(rules: &Rules, has_unsolvable: bool, audience: Audience) -> String {
    // Every field is named, so that a new rule has to be put in words.
    let Rules { ops, steps, use_all, order, unary_depth, max_bits: _, max_value } = *rules;
    let name = |op| if audience == Audience::Pupil { described(op).0 } else { described(op).1 };
    let how_often = if use_all { "exactly" } else { "at most" };
    let order = if order.is_fixed() { " and in the order given" } else { "" };
    let listed = ops.iter().map(name).collect::<Vec<_>>().join(", ");
    let mut sentences =
        vec![format!("Use each number {how_often} once{order}, with {listed} and brackets.")];
    sentences.extend(match steps {
        Steps::Any => None,
        Steps::Integer => Some("No step may give a fraction.".into()),
        Steps::Natural => Some("No step may give a fraction or a negative number.".into()),
        Steps::Positive => Some("Every step must give a whole number above zero.".into()),
    });
    sentences.extend(max_value.map(|most| match steps {
        Steps::Any | Steps::Integer => {
            format!("Every step must give a number from -{most} to {most}.")
        }
        Steps::Natural | Steps::Positive => format!("No step may give more than {most}."),
    }));
    if audience == Audience::Model {
        let unary =
            ops.unary.iter().map(|op| described(Op::Unary(op)).0).collect::<Vec<_>>().join(", ");
        sentences.extend(
            (!unary.is_empty())
                .then(|| format!("Apply at most {unary_depth} of these in a row: {unary}.")),
        );
        sentences.extend(rules.bit_limit().map(|bits| format!("Every step must give a rational number whose numerator and denominator are below 2^{bits}.")));
    }
    sentences.extend(has_unsolvable.then(|| match audience {
        Audience::Pupil => "If it cannot be done, write “no solution”.".into(),
        Audience::Model => "If it cannot be done, answer \"no solution\".".into(),
    }));
    sentences.join(" ")
}
