//! An expression, and what its writer says that it equals.

use make24_check::{
    Expression, Misplayed, Notation, Reason, Token, exactly, misplayed_cards, parse, value_of,
};
use num_rational::BigRational;

use crate::Question;
use crate::grade::{Evidence, Grade, is_bare, is_misread};
use crate::grammar::Formula;
use crate::literals::{bracket_fractions, fraction_cards};
use crate::played::{judge, literals_at_start, with_cards};

/// In `24 = (10-4)*4 = 6*4` the work is `(10-4)*4`, and the other two sides are claims.
#[derive(Clone, Debug)]
pub(crate) struct Equation {
    pub work: Expression,
    pub claims: Vec<Expression>,
}

impl Equation {
    pub fn parse(ascii: &str, question: Question<'_>) -> Result<Self, Reason> {
        // The grammar has already told `1.1(6)` from `1.1 (6)`.
        let notation =
            Notation { repeating: true, ..Notation::of(question.rules, question.max_nesting()) };
        let mut sides =
            ascii.split('=').map(|side| parse(side, notation)).collect::<Result<Vec<_>, _>>()?;
        // Where no point can be played, `8.0` is only a way to write 8.
        if !question.rules.decimal {
            sides.iter_mut().for_each(Expression::drop_zero_fractions);
        }
        // Of `1/6 = 2/3/4` the work is the second side, where 1/6 is the target.
        let is_the_target = |side: &Expression| {
            let whole = literals_at_start(side.tokens()).next();
            !question.target.is_integer()
                && whole == Some((side.tokens().len(), exactly(question.target)))
        };
        let work = sides.iter().position(|side| !is_bare(side.tokens()) && !is_the_target(side));
        // Of `-.6 = -3/5` it is the first, where a point can be played.
        let is_number = |side: &Expression| {
            literals_at_start(side.tokens()).any(|(length, _)| length == side.tokens().len())
        };
        let has_point =
            |token: &Token| matches!(token, Token::Number(numeral) if numeral.has_point());
        let plays_point = (question.rules.decimal || question.rules.repeat)
            && sides[0].tokens().iter().any(has_point)
            && sides.iter().all(is_number);
        let work = sides.remove(work.filter(|_| !plays_point).unwrap_or(0));
        Ok(Self { work, claims: sides })
    }

    fn misplayed(&self, question: Question<'_>) -> Misplayed {
        let played = with_cards(self.work.tokens(), question.cards, question.rules);
        misplayed_cards(&played, question.cards, question.rules)
    }

    /// Whether its numbers are the whole hand, whatever its value.
    pub fn plays_the_hand(&self, question: Question<'_>) -> bool {
        let misplayed = self.misplayed(question);
        misplayed.surplus.is_empty() && misplayed.unused.is_empty()
    }

    /// Whether its numbers are as much of the hand as an answer has to use.
    pub fn could_be_whole(&self, question: Question<'_>) -> bool {
        let misplayed = self.misplayed(question);
        misplayed.surplus.is_empty() && (misplayed.unused.is_empty() || !question.rules.use_all)
    }

    /// The numbers in its work, without their signs.
    pub fn numbers(&self) -> impl Iterator<Item = BigRational> {
        self.work.tokens().iter().filter_map(|token| match token {
            Token::Number(numeral) => Some(numeral.value()),
            _ => None,
        })
    }

    /// The value that its writer goes on with, true or not.
    pub fn result(&self, question: Question<'_>) -> Option<BigRational> {
        value_of(self.claims.last().unwrap_or(&self.work).tokens(), question.rules).ok()
    }

    /// The number that it is said to equal, if its last side is written as one.
    pub fn claimed_number(&self) -> Option<BigRational> {
        let tokens = self.claims.last()?.tokens();
        literals_at_start(tokens)
            .find(|(length, _)| *length == tokens.len())
            .map(|(_, value)| value)
    }

    /// The first two sides that are not equal, where the second goes on from the value of the first.
    pub fn running_chain(&self, question: Question<'_>) -> Option<Evidence> {
        let value = |side: &Expression| value_of(side.tokens(), question.rules).ok();
        let mut pairs = [&self.work].into_iter().chain(&self.claims).zip(&self.claims);
        let (side, next) = pairs.find(|(side, next)| {
            !is_bare(next.tokens())
                && value(side) != value(next)
                && literals_at_start(next.tokens()).any(|(_, first)| Some(first) == value(side))
        })?;
        Some(Evidence::RunningChain { side: side.clone(), next: next.clone() })
    }

    /// The first claim that is not exactly true.
    pub fn false_claim(&self, question: Question<'_>) -> Option<Evidence> {
        if self.claims.is_empty() {
            return None;
        }
        let value = |side: &Expression| value_of(side.tokens(), question.rules).ok();
        let truth = value(&self.work)?;
        let claim = self.claims.iter().find(|claim| value(claim).as_ref() != Some(&truth))?;
        Some(Evidence::FalseClaim { work: self.work.clone(), truth, claim: claim.clone() })
    }

    /// Judges it as the whole answer, which was written as `formula`.
    fn grade(self, formula: &Formula, question: Question<'_>) -> Grade {
        let judged = judge(self.work.tokens(), question.cards, question.target, question.rules);
        let false_claim =
            (judged.reason == Reason::Ok).then(|| self.false_claim(question)).flatten();
        let reason = if false_claim.is_some() { Reason::WrongValue } else { judged.reason };
        let evidence = self.running_chain(question).or(false_claim);
        let evidence = evidence.unwrap_or_else(|| Evidence::Played(self.work.into_tokens()));
        let (extracted, steps) = (formula.shown.clone(), Vec::from_iter(formula.ascii.clone()));
        Grade { reason, value: judged.value, extracted, evidence, steps }
    }
}

/// Judges `formula` as the whole answer.
pub(crate) fn grade(formula: &Formula, question: Question<'_>) -> Grade {
    let unread = |reason| Grade::unread(reason, &formula.shown);
    let ascii = match &formula.ascii {
        Ok(ascii) => ascii,
        Err(reason) => return unread(*reason),
    };
    let read = |written: &str| match Equation::parse(written, question) {
        Ok(equation) => equation.grade(formula, question),
        Err(reason) => unread(reason),
    };
    let plain = read(ascii);
    if !is_misread(plain.reason) {
        return plain;
    }
    // In `3 * 8/3`, a card 8/3 is one number.
    let bracketed = bracket_fractions(ascii, &fraction_cards(question)).map(|text| read(&text));
    bracketed.filter(|grade| !is_misread(grade.reason)).unwrap_or(plain)
}
