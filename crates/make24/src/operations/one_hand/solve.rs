//! `solve`: one hand's solutions and scores.

use make24_census::{
    GivenGame, GivenHands, NearestPlan, OneHand, PlanError, PuzzleSolver, RuleLimits,
};
use make24_core::{
    Allowance, Card, Error, Expression, Fraction, Outcome, Position, Rules, SizeError, Wanted,
    hand_text, whole,
};
use serde::{Serialize, Serializer};

use crate::operations::{Failure, Job, Result};

/// Targets that share one search, or one join. There may be a million, whose results are never all held.
pub(super) const TARGETS_AT_ONCE: usize = 1_024;
/// A larger hand is counted in seconds, and would take minutes and gigabytes to list. So unless a
/// limit is given, only its easiest solution is, if it has more than `MOST_LISTED_BY_DEFAULT`.
const ALWAYS_LISTED_CARDS: usize = 8;
const MOST_LISTED_BY_DEFAULT: i64 = 20_000;
/// Each search past the limits takes a part of a second, beside the tables of the first search.
const WORK_BEYOND_LIMITS: u64 = 10_000_000;
const SHARE_BEYOND_LIMITS: f64 = 0.5;

/// All that is known of one hand and one target.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Solved {
    /// The cards, as in `3 3 8 8`. They are sorted, unless the order is fixed.
    pub hand: String,
    /// The target.
    #[serde(skip)]
    pub target: i64,
    /// The target, which may be a fraction where a command gave it.
    #[serde(flatten, serialize_with = "target_keys")]
    pub(crate) exact_target: Fraction,
    /// Whether the hand makes the target.
    pub solvable: bool,
    /// One solution: the easiest, when the hand was counted.
    pub witness: Option<String>,
    /// Written expressions that equal the target; `None` if the hand was not counted.
    pub expressions: Option<i64>,
    /// Distinct solutions; `None` if the hand was not counted.
    pub solutions: Option<i64>,
    /// The cost of the easiest solution.
    pub complexity: Option<f64>,
    /// How hard people find the hand.
    pub difficulty: Option<f64>,
    /// The distinct solutions, the easiest first.
    pub listed: Vec<Solution>,
    /// For an unsolvable hand, the nearest value, unless the hand is too large to list its values.
    pub nearest: Option<Nearest>,
    /// Why an unsolvable hand has no `nearest`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest_omitted: Option<&'static str>,
    /// The limits within which all of the above holds, in a game that has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limits: Option<RuleLimits>,
    /// For a hand that misses its one target, what a brief search past those limits found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beyond_limits: Option<BeyondLimits>,
}

/// A solution that the limits of the game leave out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BeyondLimits {
    /// Limits that allow it.
    pub limits: RuleLimits,
    /// The solution as text.
    pub witness: String,
}

/// `target` keeps its type, so for a fraction it is null, and `exact_target` has the text.
pub(super) fn target_keys<S: Serializer>(
    target: &Fraction,
    out: S,
) -> std::result::Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Keys {
        target: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        exact_target: Option<String>,
    }
    let exact_target = (!target.is_integer()).then(|| target.to_string());
    Keys { target: whole(*target), exact_target }.serialize(out)
}

/// One solution.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// The solution as text, such as `8/(3-8/3)`.
    pub expression: String,
    /// The sum of its steps' costs.
    pub cost: f64,
    /// The solution's steps, in order.
    pub steps: Vec<Step>,
}

/// One step of a solution.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The step as text, such as `3 - (8/3) = 1/3`.
    pub step: String,
    /// What the step adds to the solution's cost.
    pub cost: f64,
}

/// The value of a hand that is nearest to a target which it misses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Nearest {
    /// Exactly, as in `49/2`.
    pub value: String,
    /// A way to make it.
    pub witness: String,
}

/// How much to find out about a hand.
#[derive(Clone, Copy, Default)]
pub struct Listing {
    /// The most solutions to list. By default that is all, or one for each of several targets.
    pub limit: Option<usize>,
    /// Count even a hand for which that is slow.
    pub always_count: bool,
}

fn solution(expression: &Expression, rules: &Rules) -> Solution {
    let explained = expression.explain(rules).into_iter();
    let steps: Vec<_> = explained.map(|step| Step { step: step.text, cost: step.cost }).collect();
    Solution { expression: expression.to_string(), cost: expression.cost(rules), steps }
}

/// Advice for a hand of one long number, such as a year, whose digits were probably meant as the cards.
pub fn hint_of_digits(game: &GivenGame, cards: &[Fraction]) -> Option<String> {
    let [card] = cards else { return None };
    let digits = card.natural().filter(|&number| number >= 100 && game.targets[..] != [*card])?;
    let digits = Vec::from_iter(digits.to_string().chars().map(String::from)).join(" ");
    Some(format!("{card} is taken as one card; for its digits, write {digits}"))
}

/// Yields the result for each of the game's targets in turn.
pub struct Solving<'a> {
    game: &'a GivenGame,
    cards: &'a [Fraction],
    job: Job<'a>,
    plan: OneHand<'a>,
    wanted: Wanted,
    limit: usize,
    methods: PuzzleSolver,
    /// The user gave no limit.
    lists_by_default: bool,
    /// The position of the next target, and the outcomes that are ready from there on.
    next: usize,
    ready: std::vec::IntoIter<(Fraction, Outcome)>,
}

pub fn solve<'a>(
    game: &'a GivenGame,
    cards: &'a [Fraction],
    listing: Listing,
    job: Job<'a>,
) -> Result<Solving<'a>> {
    let plan = OneHand::new(game, cards, job.resources);
    let wanted = plan.wanted(listing.always_count).map_err(|error| match error {
        SizeError::Counts { .. } => Failure::TooLargeToCount(error),
        SizeError::Cards(_) => PlanError::Size(error).into(),
    })?;
    let limit = listing.limit.unwrap_or(if game.targets.len() > 1 { 1 } else { usize::MAX });
    let methods = plan
        .solver(wanted)
        .ok_or_else(|| plan.solve_shortage(wanted, limit > 1))?
        .for_worked_answers(true);
    let seconds = plan.solve_seconds(
        wanted,
        limit > 1 && (listing.limit.is_some() || cards.len() <= ALWAYS_LISTED_CARDS),
    );
    job.progress.announce(seconds);
    job.progress.phase("solving", seconds);
    Ok(Solving {
        game,
        cards,
        job,
        plan,
        wanted,
        limit,
        methods,
        lists_by_default: listing.limit.is_none(),
        next: 0,
        ready: Vec::new().into_iter(),
    })
}

impl Solving<'_> {
    fn solve_next(&mut self) -> Result<Solved> {
        let count = self.game.targets.len();
        if self.ready.len() == 0 {
            self.job.progress.advance(self.next as f64 / count as f64);
            let some = &self.game.targets[self.next..count.min(self.next + TARGETS_AT_ONCE)];
            let outcomes = self.methods.outcomes(self.cards, some)?;
            self.ready = Vec::from_iter(some.iter().copied().zip(outcomes)).into_iter();
        }
        let (target, outcome) = self.ready.next().expect("each target has an outcome");
        let counted = self.wanted.counts();
        let is_too_long = self.lists_by_default
            && self.limit > 1
            && self.cards.len() > ALWAYS_LISTED_CARDS
            && outcome.solutions > MOST_LISTED_BY_DEFAULT;
        if is_too_long {
            self.job.progress.note(
                "only the easiest solution is listed; --limit N lists more, which takes minutes",
            );
        }
        let listed = match &outcome.witness {
            Some(easiest) if is_too_long => vec![easiest.clone()],
            Some(_) if counted && self.limit > 1 => {
                self.methods.solver.list(self.cards, target, self.limit)?
            }
            witness => witness.iter().take(self.limit).cloned().collect(),
        };
        let seeks_nearest = !outcome.solvable && count == 1;
        let (nearest, nearest_omitted) =
            if seeks_nearest { self.nearest(target)? } else { (None, None) };
        nearest_omitted.into_iter().for_each(|why| self.job.progress.note(why));
        Ok(Solved {
            hand: hand_text(self.cards),
            target: target.to_integer(),
            exact_target: target,
            solvable: outcome.solvable,
            witness: outcome.witness.as_ref().map(Expression::to_string),
            expressions: counted.then_some(outcome.expressions),
            solutions: counted.then_some(outcome.solutions),
            complexity: outcome.complexity,
            difficulty: outcome.difficulty,
            listed: listed
                .into_iter()
                .map(|expression| solution(&expression, &self.game.rules))
                .collect(),
            nearest,
            nearest_omitted,
            limits: RuleLimits::of(&self.game.rules),
            beyond_limits: if seeks_nearest { self.beyond_limits(target)? } else { None },
        })
    }

    /// The first solution that a brief search finds under somewhat looser limits.
    fn beyond_limits(&self, target: Fraction) -> Result<Option<BeyondLimits>> {
        let allowance = Allowance { work: WORK_BEYOND_LIMITS, cancel: &self.job.resources.cancel };
        for limits in RuleLimits::of(&self.game.rules).into_iter().flat_map(RuleLimits::looser) {
            let mut game = self.game.clone();
            game.rules = limits.applied_to(game.rules);
            let solver = GivenHands::new(&game, self.job.resources, 0)
                .lone_solver(Wanted::WITNESS, SHARE_BEYOND_LIMITS);
            let position = Position::dealt(self.cards, &game.rules);
            if let Some(witness) =
                solver.finish(&position, target, allowance)?.and_then(|outcome| outcome.witness)
            {
                return Ok(Some(BeyondLimits { limits, witness: witness.to_string() }));
            }
        }
        Ok(None)
    }

    /// The nearest value, or why it is not given. A hand with no value at all has neither.
    fn nearest(&self, target: Fraction) -> Result<(Option<Nearest>, Option<&'static str>)> {
        const TOO_LARGE: &str = "the hand has too many values to find the nearest";
        const NO_MEMORY: &str =
            "the nearest value is left out for lack of memory; raise --memory to get it";
        let NearestPlan::Try { solver, has_most_memory } = self.plan.nearest() else {
            return Ok((None, Some(TOO_LARGE)));
        };
        match solver.nearest(self.cards, target) {
            Ok(found) => {
                let nearest = found.map(|(value, witness)| Nearest {
                    value: value.to_string(),
                    witness: witness.to_string(),
                });
                Ok((nearest, None))
            }
            Err(Error::Outgrew(_)) if !has_most_memory => Ok((None, Some(NO_MEMORY))),
            Err(Error::Outgrew(_) | Error::Overworked | Error::TooManySubHands(_)) => {
                Ok((None, Some(TOO_LARGE)))
            }
            Err(error @ (Error::Cancelled | Error::NearestTooLarge(_))) => Err(error.into()),
        }
    }
}

impl Iterator for Solving<'_> {
    type Item = Result<Solved>;

    fn next(&mut self) -> Option<Result<Solved>> {
        let count = self.game.targets.len();
        if self.next == count {
            return None;
        }
        let solved = self.solve_next();
        self.next = if solved.is_ok() { self.next + 1 } else { count };
        Some(solved.map_err(|failure| {
            failure.or_advise(|| self.plan.solve_shortage(self.wanted, self.limit > 1))
        }))
    }
}
