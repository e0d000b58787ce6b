//! The verdicts on an answer.

/// Why an answer is right or wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// The answer is a solution.
    Ok,
    /// There is nothing to judge.
    NoAnswer,
    /// The answer is not an expression.
    Syntax,
    /// The answer uses an operator that the game lacks.
    Operator,
    /// The answer's numbers are not the cards that were dealt.
    WrongCards,
    /// The answer has the right cards, but not in the order that the game fixes.
    WrongOrder,
    /// The answer divides by zero.
    DivisionByZero,
    /// A step has no rational result, or one that the game forbids.
    StepNotAllowed,
    /// The answer is not equal to the target, or to what it claims to equal.
    WrongValue,
    /// The answer is past a limit of length, nesting or size.
    TooLarge,
}

impl Reason {
    /// Every reason but [`Ok`](Self::Ok), in the order in which they apply.
    pub const FAULTS: [Self; 9] = [
        Self::NoAnswer,
        Self::Syntax,
        Self::TooLarge,
        Self::Operator,
        Self::WrongCards,
        Self::WrongOrder,
        Self::DivisionByZero,
        Self::StepNotAllowed,
        Self::WrongValue,
    ];

    /// The name in a graded table.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::NoAnswer => "no_answer",
            Self::Syntax => "syntax",
            Self::Operator => "operator",
            Self::WrongCards => "wrong_cards",
            Self::WrongOrder => "wrong_order",
            Self::DivisionByZero => "division_by_zero",
            Self::StepNotAllowed => "step_not_allowed",
            Self::WrongValue => "wrong_value",
            Self::TooLarge => "too_large",
        }
    }
}
