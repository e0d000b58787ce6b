//! The verdict on one answer, which for "no solution" takes the solver.

mod turning_point;

use std::sync::LazyLock;

use make24_census::{GivenGame, GivenHands, Limits, Resources};
use make24_check::Reason;
use make24_core::{Allowance, Cancel, Fraction, Rules, Solver, Unary, Wanted, check_size};
pub use make24_grade::Extract;
use make24_grade::{Judge, RawReply, Reply, user_pattern};
use make24_tables::{Answer, AnswerReader};
use regex::Regex;
use serde::Serialize;

pub use self::turning_point::{TurningPoint, UNDECIDED_STEPS};
use super::checker::plain_rules;

/// The reason for "no solution" to a hand that has one.
const HAS_SOLUTION: &str = "has_solution";
/// The reason for "no solution" to a hand that is too large to decide, where that is no error.
const UNDECIDED: &str = "undecided";
/// The units of work after which a search leaves its answer undecided. They take a few seconds.
const MAX_WORK: u64 = 100_000_000;

/// The work that one answer may take, unless `cancel` stops it sooner.
pub fn allowance(cancel: &Cancel) -> Allowance<'_> {
    Allowance { work: MAX_WORK, cancel }
}

/// Every reason that an answer which is not valid can have.
pub fn faults() -> Vec<&'static str> {
    Reason::FAULTS.map(Reason::name).into_iter().chain([HAS_SOLUTION, UNDECIDED]).collect()
}

/// The detail of an answer whose only fault is unary minus.
pub const NEEDS_NEG: &str = "the game does not allow unary minus, and with --ops +neg it is valid";

/// The verdict on one answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the answer solves the hand, or rightly says that nothing does.
    pub valid: bool,
    /// `ok`, `no_answer`, `syntax`, `operator`, `wrong_cards`, `wrong_order`,
    /// `division_by_zero`, `step_not_allowed`, `wrong_value`, `too_large` or `has_solution`.
    pub reason: &'static str,
    /// The answer's exact value, such as `49/2`, if it has one.
    pub value: Option<String>,
}

/// A verdict, and how it came about.
#[derive(Clone, Debug)]
pub struct Traced {
    pub verdict: Verdict,
    /// The text that was judged.
    pub extracted: String,
    /// What is wrong with it, if anything is and details were asked for.
    pub detail: Option<String>,
    /// Where the answer went wrong, if that was asked for.
    pub steps: TurningPoint,
    /// Unary minus is its only fault.
    pub needs_neg: bool,
    /// What could not be judged, for a caller that must not fail on an answer.
    pub warning: Option<String>,
}

impl Traced {
    /// Whether a search was stopped before it could decide something.
    pub fn is_undecided(&self) -> bool {
        self.verdict.reason == UNDECIDED || self.steps.is_undecided
    }

    /// The verdict on an answer that could not be judged, because of `cause`.
    fn unjudged(reason: &'static str, cause: &impl ToString) -> Self {
        let cause = cause.to_string();
        Self {
            verdict: Verdict { valid: false, reason, value: None },
            extracted: String::new(),
            needs_neg: false,
            warning: Some(format!("{cause}; its reason is {reason}")),
            detail: Some(cause),
            steps: TurningPoint::default(),
        }
    }
}

/// Why "no solution" can be called neither right nor wrong.
#[derive(Debug, thiserror::Error)]
#[error("the answer says that there is no solution, and the hand is too large to decide that: {0}")]
pub struct Undecided(String);

/// Why the options do not say how to find an answer.
#[derive(Debug, thiserror::Error)]
pub enum ExtractError {
    #[error("--extract: {0:?} is not known; choose marked or last")]
    Unknown(String),
    #[error("{option} is not a regular expression that make24 takes: {cause}")]
    Pattern { option: &'static str, cause: String },
    #[error("--extract and --pattern both say where the answer is; leave one out")]
    Both,
}

/// Compiles the pattern of `option`, if it was given.
pub fn pattern_of(option: &'static str, text: Option<&str>) -> Result<Option<Regex>, ExtractError> {
    text.map(|text| user_pattern(text).map_err(|cause| ExtractError::Pattern { option, cause }))
        .transpose()
}

/// How the answer is found in a reply.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    /// What marks it.
    pub extract: Extract,
    /// The prompt opened the thinking, so a reply that never closes it has no answer.
    pub expects_thinking: bool,
}

impl Finding {
    /// Reads the values of `--extract`, `--pattern` and `--expect-thinking`.
    pub fn new(
        name: Option<&str>,
        pattern: Option<&str>,
        expects_thinking: bool,
    ) -> Result<Self, ExtractError> {
        let extract = match (name, pattern_of("--pattern", pattern)?) {
            (Some(_), Some(_)) => return Err(ExtractError::Both),
            (None, Some(pattern)) => Extract::Pattern(pattern),
            (None | Some("marked"), None) => Extract::Marked,
            (Some("last"), None) => Extract::Last,
            (Some(other), None) => return Err(ExtractError::Unknown(other.into())),
        };
        Ok(Self { extract, expects_thinking })
    }

    /// Reads a cell's one answer, or with `each` all of them.
    pub fn reader(&self, each: bool) -> AnswerReader {
        AnswerReader { each, has_pattern: matches!(self.extract, Extract::Pattern(_)) }
    }

    /// `answer` as a judge takes it.
    pub fn reply<'t>(&self, answer: &'t Answer<'_>) -> RawReply<'t> {
        RawReply {
            text: &answer.text,
            starts_in_thinking: self.expects_thinking && !answer.follows_thinking,
            is_cut_off: answer.is_cut_off,
        }
    }
}

/// Judges answers under one game's rules.
pub struct Grader {
    /// How it finds an answer.
    pub finding: Finding,
    judge: Judge,
    /// A judge that allows `neg` too, unless the game has it.
    lenient: Option<Judge>,
    rules: Rules,
    /// Most answers never need them, and sizing them asks the system for its memory.
    solvers: LazyLock<Solvers, Box<dyn FnOnce() -> Solvers + Send>>,
}

/// What decides the questions that an answer raises.
struct Solvers {
    /// The solver that judges "no solution".
    of_claims: Solver,
    /// The solver of the numbers left after a step.
    of_positions: Solver,
}

impl Solvers {
    fn new(budget: &GivenHands<'_>) -> Self {
        Self {
            of_claims: budget.lone_solver(Wanted::WITNESS, 1.0),
            of_positions: budget.quick_solver(),
        }
    }
}

/// What to find out beside the verdict.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tracing {
    /// What is wrong, in words.
    pub detail: bool,
    /// Where the answer went wrong.
    pub steps: bool,
}

impl Grader {
    /// A grader for a caller that holds nothing else of its budget.
    pub fn within(game: &GivenGame, finding: Finding, limits: Limits) -> Self {
        let own = game.clone();
        Self::with_solvers(game, finding, move || {
            Solvers::new(&GivenHands::new(&own, &Resources::new(limits, Cancel::default()), 0))
        })
    }

    /// A grader for a caller that has planned its `budget`.
    pub fn new(game: &GivenGame, finding: Finding, budget: &GivenHands<'_>) -> Self {
        let solvers = Solvers::new(budget);
        Self::with_solvers(game, finding, || solvers)
    }

    fn with_solvers(
        game: &GivenGame,
        finding: Finding,
        solvers: impl FnOnce() -> Solvers + Send + 'static,
    ) -> Self {
        let judge =
            |rules: &Rules| Judge::new(plain_rules(rules), game.letters, finding.extract.clone());
        let mut with_neg = game.rules;
        Self {
            judge: judge(&game.rules),
            lenient: with_neg.ops.unary.insert(Unary::Neg).then(|| judge(&with_neg)),
            finding,
            rules: game.rules,
            solvers: LazyLock::new(Box::new(solvers)),
        }
    }

    /// Judges one answer. `cards` are sorted, unless the order is fixed.
    pub fn grade(
        &self,
        cards: &[Fraction],
        target: Fraction,
        answer: RawReply<'_>,
        tracing: Tracing,
        allowance: Allowance<'_>,
    ) -> Result<Traced, Undecided> {
        let grade = match self.judge.read(answer, cards, target) {
            Reply::Answer(grade) => grade,
            Reply::NoSolution(words) => return self.judge_claim(words, cards, target, allowance),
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
        let turning_point = || {
            TurningPoint::of(
                self.judge.replay(&grade, cards, target),
                target,
                &self.rules,
                &self.solvers.of_positions,
                allowance,
            )
        };
        let steps = tracing.steps.then(turning_point).unwrap_or_default();
        Ok(Traced {
            needs_neg,
            warning: steps.is_undecided.then(|| UNDECIDED_STEPS.into()),
            steps,
            detail: tracing.detail.then(detail).flatten(),
            verdict: Verdict {
                valid: grade.reason == Reason::Ok,
                reason: grade.reason.name(),
                value: grade.value.map(|value| value.to_string()),
            },
            extracted: grade.extracted,
        })
    }

    /// Judges the one answer in `cell`, and never fails, since an error would end a training run
    /// over a model's text. With `is_opened`, its prompt ended in an open tag of thinking.
    pub fn grade_or_warn(
        &self,
        cards: &[Fraction],
        target: Fraction,
        cell: &str,
        is_opened: bool,
        tracing: Tracing,
        allowance: Allowance<'_>,
    ) -> Traced {
        let answer = match self.finding.reader(false).read(cell.into()) {
            Ok(mut answers) => answers.remove(0),
            Err(cause) => return Traced::unjudged(Reason::NoAnswer.name(), &cause),
        };
        let mut reply = self.finding.reply(&answer);
        reply.starts_in_thinking |= is_opened && !answer.follows_thinking;
        self.grade(cards, target, reply, tracing, allowance)
            .unwrap_or_else(|cause| Traced::unjudged(UNDECIDED, &cause))
    }

    /// Whether `text` could be a data set's own answer for `target`: it has that value, or says that
    /// nothing has.
    pub fn is_reference(&self, text: &str, cards: &[Fraction], target: Fraction) -> bool {
        match self.judge.with(Extract::Marked).read(text, cards, target) {
            Reply::Answer(grade) => {
                grade.value.is_some_and(|value| value.to_string() == target.to_string())
            }
            Reply::NoSolution(_) => true,
        }
    }

    fn judge_claim(
        &self,
        words: String,
        cards: &[Fraction],
        target: Fraction,
        allowance: Allowance<'_>,
    ) -> Result<Traced, Undecided> {
        check_size(&self.rules, Wanted::WITNESS, cards.len())
            .map_err(|cause| Undecided(cause.to_string()))?;
        let solved = self.solvers.of_claims.decide(cards, target, allowance);
        let outcome = solved.map_err(|cause| Undecided(cause.to_string()))?;
        let reason = if outcome.solvable { HAS_SOLUTION } else { Reason::Ok.name() };
        Ok(Traced {
            verdict: Verdict { valid: !outcome.solvable, reason, value: None },
            extracted: words,
            needs_neg: false,
            warning: None,
            steps: TurningPoint::default(),
            detail: outcome.witness.map(|witness| format!("{witness} is a solution")),
        })
    }
}
