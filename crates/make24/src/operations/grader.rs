//! The verdict on one answer, which for "no solution" takes the solver.

use std::sync::LazyLock;

use make24_census::{Game, GivenHands, Limits, Resources};
use make24_check::Reason;
use make24_core::{Cancel, Fraction, Rules, Solver, Unary, Wanted, check_size};
pub use make24_grade::Extract;
use make24_grade::{Judge, Reply};
use serde::Serialize;

use super::checker::plain_rules;

/// The reason for "no solution" to a hand that has one.
const HAS_SOLUTION: &str = "has_solution";
/// The detail of an answer whose only fault is unary minus.
pub const NEEDS_NEG: &str = "the game does not allow unary minus, and with --ops +neg it is valid";

/// The verdict on one answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether it solves the hand, or rightly says that nothing does.
    pub valid: bool,
    /// `ok`, `no_answer`, `syntax`, `operator`, `wrong_cards`, `wrong_order`,
    /// `division_by_zero`, `step_not_allowed`, `wrong_value`, `too_large` or `has_solution`.
    pub reason: &'static str,
    /// Its exact value, such as `49/2`, if it has one.
    pub value: Option<String>,
}

/// A verdict, and how it came about.
#[derive(Clone, Debug, Serialize)]
pub struct Traced {
    /// The verdict.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The text that was judged.
    pub extracted: String,
    /// What is wrong with it, if anything is and details were asked for.
    pub detail: Option<String>,
    /// Unary minus is its only fault.
    #[serde(skip)]
    pub needs_neg: bool,
}

/// Why "no solution" can be called neither right nor wrong.
#[derive(Debug, thiserror::Error)]
#[error("the answer says that there is no solution, and the hand is too large to decide that: {0}")]
pub struct Undecided(String);

/// Why the options do not say how to find an answer.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum ExtractError {
    #[error("--extract: {0:?} is not known; choose marked or last")]
    Unknown(String),
    #[error("--pattern is not a regular expression that make24 takes: {0}")]
    Pattern(String),
    #[error("--extract and --pattern both say where the answer is; leave one out")]
    Both,
}

/// From the texts of `--extract` and `--pattern`.
pub fn extract_from(name: Option<&str>, pattern: Option<&str>) -> Result<Extract, ExtractError> {
    match (name, pattern) {
        (Some(_), Some(_)) => Err(ExtractError::Both),
        (None, Some(pattern)) => Extract::pattern(pattern).map_err(ExtractError::Pattern),
        (None | Some("marked"), None) => Ok(Extract::Marked),
        (Some("last"), None) => Ok(Extract::Last),
        (Some(other), None) => Err(ExtractError::Unknown(other.into())),
    }
}

/// Judges answers under one game's rules.
pub struct Grader {
    judge: Judge,
    /// With `neg` too, unless the game has it.
    lenient: Option<Judge>,
    rules: Rules,
    /// Most answers never need it, and sizing it asks the system for its memory.
    solver: LazyLock<Solver, Box<dyn FnOnce() -> Solver + Send>>,
}

impl Grader {
    /// For a caller that holds nothing else of its budget.
    pub fn within(game: &Game, extract: Extract, limits: Limits) -> Self {
        let own = game.clone();
        Self::new(game, extract, move || {
            let resources = Resources::new(limits, Cancel::default());
            GivenHands::new(&own, &resources, 0).solver(Wanted::WITNESS)
        })
    }

    /// `solver` makes one that finds witnesses.
    pub fn new(
        game: &Game,
        extract: Extract,
        solver: impl FnOnce() -> Solver + Send + 'static,
    ) -> Self {
        let judge = |rules: &Rules| Judge::new(plain_rules(rules), game.letters, extract.clone());
        let mut with_neg = game.rules;
        Self {
            judge: judge(&game.rules),
            lenient: with_neg.ops.unary.insert(Unary::Neg).then(|| judge(&with_neg)),
            rules: game.rules,
            solver: LazyLock::new(Box::new(solver)),
        }
    }

    /// Judges one answer. `cards` are sorted, unless the order is fixed.
    pub fn grade(
        &self,
        cards: &[Fraction],
        target: Fraction,
        answer: &str,
        with_detail: bool,
    ) -> Result<Traced, Undecided> {
        let grade = match self.judge.read(answer, cards, target) {
            Reply::Answer(grade) => grade,
            Reply::NoSolution(words) => return self.judge_claim(words, cards, target),
        };
        let is_valid_to = |judge: &Judge| matches!(judge.read(answer, cards, target), Reply::Answer(grade) if grade.reason == Reason::Ok);
        let needs_neg =
            grade.reason == Reason::Operator && self.lenient.as_ref().is_some_and(is_valid_to);
        let detail = || {
            if needs_neg {
                Some(NEEDS_NEG.into())
            } else {
                self.judge.detail(&grade, cards, target)
            }
        };
        Ok(Traced {
            needs_neg,
            detail: with_detail.then(detail).flatten(),
            verdict: Verdict {
                valid: grade.reason == Reason::Ok,
                reason: grade.reason.name(),
                value: grade.value.map(|value| value.to_string()),
            },
            extracted: grade.extracted,
        })
    }

    fn judge_claim(
        &self,
        words: String,
        cards: &[Fraction],
        target: Fraction,
    ) -> Result<Traced, Undecided> {
        check_size(&self.rules, Wanted::WITNESS, cards.len())
            .map_err(|cause| Undecided(cause.to_string()))?;
        let solved = self.solver.solve(cards, &[target]);
        let outcome = solved.map_err(|cause| Undecided(cause.to_string()))?.remove(0);
        let reason = if outcome.solvable { HAS_SOLUTION } else { Reason::Ok.name() };
        Ok(Traced {
            verdict: Verdict { valid: !outcome.solvable, reason, value: None },
            extracted: words,
            needs_neg: false,
            detail: outcome.witness.map(|witness| format!("{witness} is a solution")),
        })
    }
}
