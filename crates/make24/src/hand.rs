//! `solve` and `reach`: one hand at a time.

use make24_census::{Columns, Resources, bytes_text};
use make24_core::{
    Error, Estimate, Exact, Expression, Result, Rules, Solver, Tuning, Wanted, hand_text, refuse,
};
use serde::Serialize;
use serde_json::json;

use crate::report::{Report, counted, grouped, row, table};

/// A hand is counted by default when that takes about this many pairs of values or fewer, which
/// is up to seven cards with the four operators.
const QUICK_PAIRS: f64 = 1.5e6;
/// The most memory spent on the nearest value, which takes a table of the whole hand.
const NEAREST_BYTES: usize = 1 << 30;

/// All that is known of one hand and one target.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Solved {
    /// The sorted cards, as in `3 3 8 8`.
    pub hand: String,
    /// The target.
    pub target: i64,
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
}

/// One solution.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// As in `8/(3-8/3)`.
    pub expression: String,
    /// The sum of its steps' costs.
    pub cost: f64,
    /// Its steps, in order.
    pub steps: Vec<Step>,
}

/// One step of a solution.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// As in `3 - (8/3) = 1/3`.
    pub step: String,
    /// What it adds to the solution's cost.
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

/// One value of a hand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reached {
    /// Exactly, as in `-8/3`.
    pub value: String,
    /// Written expressions that have it.
    pub expressions: u64,
    /// The easiest of them.
    pub witness: String,
}

/// How much to find out about a hand.
#[derive(Clone, Copy)]
pub(crate) struct Listing {
    /// The most solutions to list.
    pub limit: usize,
    /// Count even a hand for which that is slow.
    pub always_count: bool,
}

impl Listing {
    pub const ALL: Self = Self { limit: usize::MAX, always_count: false };
}

fn solver(
    rules: Rules,
    wanted: Wanted,
    depth: usize,
    memory: usize,
    resources: &Resources,
) -> Solver {
    // One search holds every table, so it may have what a shared memo would.
    let tuning = Tuning { depth, search_bytes: memory / 4 * 3, ..Tuning::within(memory, 1) };
    Solver::new(rules, wanted, tuning, resources.cancel.clone())
}

fn solution(expression: &Expression, rules: &Rules) -> Solution {
    let steps: Vec<_> = expression
        .explain(rules)
        .into_iter()
        .map(|step| Step { step: step.text, cost: step.cost })
        .collect();
    let hundredths = steps.iter().fold(0.0, |sum, step| sum + (100.0 * step.cost).round());
    Solution { expression: expression.to_string(), cost: hundredths / 100.0, steps }
}

pub(crate) fn solve(
    rules: Rules,
    cards: &[u64],
    targets: &[i64],
    listing: Listing,
    resources: &Resources,
) -> Result<Vec<Solved>> {
    let witness = Wanted { witness: true, ..Wanted::default() };
    Solver::check_size(&rules, witness, cards.len())?;
    let sizes = Estimate::new(&rules, cards, true);
    let depth = cards.len().div_ceil(2).min(4);
    let slowness = if rules.ops.has_extra() { 8.0 } else { 1.0 };
    let quick = cards.len() <= 4
        || (cards.len() <= 7
            && slowness * (sizes.query(depth) + sizes.pairs(depth)) <= QUICK_PAIRS);
    let count = listing.always_count || (quick && make24_core::counts_fit(&rules, cards.len()));
    let wanted = if count { Columns::ALL.wanted() } else { witness };
    Solver::check_size(&rules, wanted, cards.len())?;
    let main = solver(
        rules,
        wanted,
        if rules.ops.has_extra() { 0 } else { depth },
        resources.memory,
        resources,
    );

    let nearest = |target| {
        let memory = resources.memory.min(NEAREST_BYTES);
        let entries = Estimate::new(&rules, cards, false).values(cards.len());
        if targets.len() > 1 || entries * 100.0 > memory as f64 {
            return Ok(None);
        }
        match solver(rules, witness, 0, memory, resources).nearest(cards, target) {
            Err(Error::Refused(_)) => Ok(None),
            found => Ok(found?.map(|(value, witness)| Nearest {
                value: value.to_string(),
                witness: witness.to_string(),
            })),
        }
    };
    let solved = main.solve(cards, targets)?.into_iter().zip(targets).map(|(outcome, &target)| {
        let listed = match &outcome.witness {
            Some(_) if count && listing.limit > 1 => main.list(cards, target, listing.limit)?,
            witness => witness.iter().take(listing.limit).cloned().collect(),
        };
        Ok(Solved {
            hand: hand_text(cards),
            target,
            solvable: outcome.solvable,
            witness: outcome.witness.as_ref().map(Expression::to_string),
            expressions: count.then_some(outcome.expressions),
            solutions: count.then_some(outcome.solutions),
            complexity: outcome.complexity,
            difficulty: outcome.difficulty,
            listed: listed.iter().map(|expression| solution(expression, &rules)).collect(),
            nearest: if outcome.solvable { None } else { nearest(target)? },
        })
    });
    solved.collect()
}

pub(crate) fn solve_report(all: &[Solved], rules: &Rules, explain: bool) -> Report {
    let mut lines = Vec::new();
    for solved in all {
        let (hand, target) = (&solved.hand, solved.target);
        if !solved.solvable {
            let limit =
                rules.bit_limit().map_or(String::new(), |bits| format!(" within {bits} bits"));
            let nearest = match &solved.nearest {
                Some(nearest) => {
                    format!("; the nearest value is {} = {}", nearest.value, nearest.witness)
                }
                None => String::new(),
            };
            lines.push(format!("{hand} cannot make {target}{limit}{nearest}"));
            continue;
        }
        lines.push(match (solved.solutions, solved.expressions, solved.complexity, solved.difficulty) {
            (Some(solutions), Some(expressions), Some(complexity), Some(difficulty)) => format!(
                "{hand} makes {target}: {}, {}, complexity {complexity:.2}, difficulty {difficulty:.2}",
                counted(solutions, "distinct solution"),
                counted(expressions, "expression")
            ),
            _ => format!("{hand} makes {target}; this is the first solution found, and --count counts them all"),
        });
        let rows = solved.listed.iter().flat_map(|solution| {
            let steps = solution
                .steps
                .iter()
                .filter(|_| explain)
                .map(|step| row![format!("    {}", step.step), format!("{:.2}", step.cost)]);
            [row![solution.expression, format!("cost {:.2}", solution.cost)]]
                .into_iter()
                .chain(steps)
        });
        lines.extend(table("<>", rows));
        let unlisted = solved.solutions.unwrap_or(0) - solved.listed.len() as i64;
        lines.extend(
            (unlisted > 0 && all.len() == 1).then(|| format!("  and {} more", grouped(unlisted))),
        );
    }
    let json = if let [solved] = all { json!(solved) } else { json!(all) };
    Report { lines, json, no: all.iter().any(|solved| !solved.solvable) }
}

pub(crate) fn reach(
    rules: Rules,
    cards: &[u64],
    keep: &dyn Fn(&Exact) -> bool,
    resources: &Resources,
) -> Result<Vec<Reached>> {
    let wanted = Wanted { solutions: false, ..Columns::ALL.wanted() };
    if Solver::check_size(&rules, wanted, cards.len()).is_err() {
        refuse!(
            "{} cards have too many expressions to count; use fewer, or `make24 solve` for one target",
            cards.len()
        );
    }
    let bytes = 150.0 * Estimate::new(&rules, cards, true).entries(cards.len());
    if bytes > resources.memory as f64 {
        refuse!(
            "the values of {} cards would take about {}; use fewer cards, raise --memory, or use `make24 solve` for one target",
            cards.len(),
            bytes_text(bytes)
        );
    }
    let reached =
        solver(rules, wanted, 0, resources.memory, resources).reach(cards, keep)?.into_iter();
    Ok(reached
        .map(|r| Reached {
            value: r.value.to_string(),
            expressions: r.expressions,
            witness: r.witness.to_string(),
        })
        .collect())
}

pub(crate) fn reach_report(cards: &[u64], reached: &[Reached]) -> Report {
    let mut lines =
        vec![format!("{} reaches {}", hand_text(cards), counted(reached.len(), "value"))];
    let heading = (!reached.is_empty()).then(|| row!["value", "expressions", "witness"]);
    lines.extend(table(
        ">><",
        heading.into_iter().chain(reached.iter().map(|r| row![r.value, r.expressions, r.witness])),
    ));
    Report { lines, json: json!({ "hand": hand_text(cards), "values": reached }), no: false }
}
