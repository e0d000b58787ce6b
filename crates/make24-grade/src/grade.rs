//! The verdict on an answer, and the words that explain it.

use make24_check::{
    Expression, Reason, Token, Unary, exactly, forbidden_operator, misplayed_cards,
};
use num_rational::{BigRational, Rational64};

use crate::Question;
use crate::equation::Equation;
use crate::played::{forbidden_step, with_cards};

/// How many bytes are shown of a text that was not read.
const MAX_SHOWN: usize = 2_000;
/// What stands between the steps of a chain, once it is extracted.
pub(crate) const STEP_SEPARATOR: &str = ", ";

#[derive(Clone, Debug)]
pub struct Grade {
    /// [`Reason::Ok`], or the first fault.
    pub reason: Reason,
    /// The exact value, whenever the answer has one.
    pub value: Option<BigRational>,
    /// The text that was judged. A long one that was not read is cut, and ends in `…`.
    pub extracted: String,
    pub(crate) evidence: Evidence,
    /// The ASCII of each step, or of the one formula.
    pub(crate) steps: Vec<String>,
}

/// What the detail is made from, if anyone asks for it.
#[derive(Clone, Debug)]
pub(crate) enum Evidence {
    /// The reason says all that is known.
    None,
    Said(&'static str),
    /// Everything that the answer did with the cards, in postfix order.
    Played(Vec<Token>),
    FalseClaim {
        work: Expression,
        truth: BigRational,
        claim: Expression,
    },
    /// One `=` joins a side to another that goes on from its value, as in `1+2=3+3=6`.
    RunningChain {
        side: Expression,
        next: Expression,
    },
}

impl Grade {
    /// Whether the answer has the value `target`, whatever its faults.
    pub(crate) fn makes(&self, target: Rational64) -> bool {
        self.value == Some(exactly(target))
    }

    /// The grade of a text that was not read as far as its value.
    pub(crate) fn unread(reason: Reason, text: &str) -> Self {
        let kept = crate::start_within(text, MAX_SHOWN);
        let extracted =
            if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() };
        Self { reason, value: None, extracted, evidence: Evidence::None, steps: Vec::new() }
    }

    pub(crate) fn because(self, words: &'static str) -> Self {
        Self { evidence: Evidence::Said(words), ..self }
    }

    /// Whether the text parsed, right or wrong.
    pub(crate) fn was_parsed(&self) -> bool {
        !matches!(self.evidence, Evidence::None | Evidence::Said(_))
    }

    /// The answer's equation, if it is one formula.
    pub(crate) fn whole(&self, question: Question<'_>) -> Option<Equation> {
        let [only] = &self.steps[..] else { return None };
        Equation::parse(only, question).ok()
    }

    /// Whether the answer is a number and no more.
    pub(crate) fn is_bare(&self) -> bool {
        matches!(&self.evidence, Evidence::Played(tokens) if is_bare(tokens))
    }

    pub(crate) fn detail(&self, question: Question<'_>) -> Option<String> {
        let played = match &self.evidence {
            Evidence::Said(words) => return Some((*words).to_owned()),
            Evidence::FalseClaim { work, truth, claim } => {
                return Some(format!("{} is {truth}, not {}", shown(work), shown(claim)));
            }
            Evidence::RunningChain { side, next } => {
                return Some(format!(
                    "it is a running chain: {} does not equal {}; write each step apart, or one formula",
                    shown(side),
                    shown(next)
                ));
            }
            Evidence::Played(tokens) => tokens.as_slice(),
            Evidence::None => &[],
        };
        let played = &*with_cards(played, question.cards, question.rules);
        Some(match self.reason {
            Reason::Ok => return None,
            Reason::NoAnswer => "there is no answer".to_owned(),
            Reason::Syntax => "it is not an expression or a chain of steps".to_owned(),
            Reason::TooLarge => "it is past a limit of length, nesting or size".to_owned(),
            Reason::DivisionByZero => "it divides by zero".to_owned(),
            Reason::Operator => {
                operator_fault(forbidden_operator(played, question.rules)?, question)
            }
            Reason::WrongCards => card_faults(played, question).join("; "),
            Reason::WrongOrder => {
                let cards: Vec<_> = question.cards.iter().map(ToString::to_string).collect();
                format!("the cards must stand in the order {}", cards.join(" "))
            }
            Reason::StepNotAllowed => match forbidden_step(played, question.rules) {
                Some(result) => format!("a step gives {result}, which the game does not allow"),
                None if played.iter().any(|token| is_joined_above(token, question)) => {
                    "digits are joined into a number that the game does not allow".to_owned()
                }
                None => "a step has no rational result".to_owned(),
            },
            Reason::WrongValue => {
                format!("it makes {}, not {}", self.value.as_ref()?, question.target)
            }
        })
    }
}

/// Whether `token` is a number that is no card, and that no step may give.
fn is_joined_above(token: &Token, question: Question<'_>) -> bool {
    let Token::Number(numeral) = token else { return false };
    let value = numeral.value();
    !question.rules.allows_step(&value) && question.cards.iter().all(|card| card.value() != value)
}

/// Whether the fault could come of taking a result for a card, or a card for a result.
pub(crate) fn is_misread(reason: Reason) -> bool {
    matches!(reason, Reason::WrongCards | Reason::WrongOrder | Reason::Operator)
}

/// Whether `tokens` are one number, with a sign or without.
pub(crate) fn is_bare(tokens: &[Token]) -> bool {
    matches!(tokens, [_] | [_, Token::Unary(Unary::Negate)])
}

/// The expression without the brackets around its last step.
fn shown(expression: &Expression) -> String {
    let text = expression.to_string();
    text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(&text).to_owned()
}

fn operator_fault(token: &Token, question: Question<'_>) -> String {
    let operator = match token {
        Token::Unary(op) if question.rules.unary.contains(op) => {
            return format!("it has more than {} unary in a row", question.rules.unary_depth);
        }
        Token::Number(numeral) => format!("the point in {numeral}"),
        Token::Card(card) => card.to_string(),
        Token::Binary(op) => op.symbol().to_string(),
        Token::Unary(Unary::Sqrt) => "sqrt".to_owned(),
        Token::Unary(Unary::Factorial) => "!".to_owned(),
        Token::Unary(Unary::DoubleFactorial) => "!!".to_owned(),
        Token::Unary(Unary::Primorial) => "#".to_owned(),
        Token::Unary(Unary::Negate) => "unary minus".to_owned(),
    };
    format!("the game does not allow {operator}")
}

fn card_faults(played: &[Token], question: Question<'_>) -> Vec<String> {
    let misplayed = misplayed_cards(played, question.cards, question.rules);
    let dealt = |number: &str| question.cards.iter().filter(|c| c.to_string() == number).count();
    let mut faults = Vec::new();
    for (number, extra) in tally(&misplayed.surplus) {
        faults.push(match dealt(&number) {
            0 => format!("{number} is not a card"),
            1 => format!("{number} is used {}", times(1 + extra)),
            dealt => {
                format!("{number} is used {} but dealt {}", times(dealt + extra), times(dealt))
            }
        });
    }
    let unused = if question.rules.use_all { misplayed.unused.as_slice() } else { &[] };
    for (card, left) in tally(unused) {
        faults.push(match dealt(&card) {
            dealt if dealt == left => format!("{card} is not used"),
            dealt => format!("{card} is used {} but dealt {}", times(dealt - left), times(dealt)),
        });
    }
    if faults.is_empty() {
        faults.push("the result of a step is not used".to_owned());
    }
    faults
}

/// How often each item occurs, in the order of first sight.
fn tally(items: &[impl ToString]) -> Vec<(String, usize)> {
    let mut counts: Vec<(String, usize)> = Vec::new();
    for item in items.iter().map(ToString::to_string) {
        match counts.iter_mut().find(|(seen, _)| *seen == item) {
            Some((_, count)) => *count += 1,
            None => counts.push((item, 1)),
        }
    }
    counts
}

fn times(count: usize) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{count} times"),
    }
}
