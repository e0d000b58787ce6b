//! Recomputes single rows with the checker: all of them, or a seeded sample.

use make24_census::{Column, Columns};
use make24_check::{Enumerator, Scorer, Steps, Weights, parse_witness};
use make24_core::parallel;
use make24_store::{Cell, Row};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::fault::{RowFault, Stop};
use super::proof::{cards_of, target_of};
use super::rows::Read;
use super::{Check, SCORES};

/// Neighbours share sub-hands, so up to this many rows share their tables.
const ROWS_PER_TASK: usize = 256;
/// The tasks of each thread that wait at once.
const TASKS_AT_ONCE: usize = 8;
/// A waiting row, beside its cards and its witness.
const CLAIM_BYTES: usize = 600;

/// A file that names no weights has its scores tried in this many rows, if it has so many.
const ROWS_TRIED_FOR_WEIGHTS: usize = 8;

/// What a row says.
pub(super) struct Claim {
    cards: Vec<u64>,
    target: i64,
    is_solvable: bool,
    cells: Vec<(Column, Cell<'static>)>,
}

impl Claim {
    /// The most that wait for one thread.
    pub fn bytes(cards: usize) -> usize {
        ROWS_PER_TASK * TASKS_AT_ONCE * (CLAIM_BYTES + 4 * size_of::<u64>() * cards)
    }

    /// The claim that a puzzle is solvable, or that it is not.
    pub fn of_puzzle(cards: &[u64], target: i64, is_solvable: bool) -> Self {
        let cells = vec![(Column::Solvable, Cell::Flag(is_solvable))];
        Self { cards: cards.into(), target, is_solvable, cells }
    }

    pub fn of(row: &Row<'_>, columns: Columns) -> Self {
        Self {
            cards: cards_of(row),
            target: target_of(row),
            is_solvable: row.flag(Column::Solvable) == Some(true),
            cells: columns.iter().map(|column| (column, row.cell(column).into_owned())).collect(),
        }
    }
}

/// The rows to recompute, and the columns.
pub(super) struct Sample {
    /// The columns to recompute in unsolvable rows, and in solvable ones.
    pub columns: [Columns; 2],
    /// How many unsolvable rows, and how many solvable ones.
    pub rows: [u64; 2],
    /// `solutions` is left alone where it would take the listing of more trees.
    pub most_trees: f64,
}

/// For each [`Column`], the unsolvable and the solvable rows in which it was recomputed.
pub(super) struct Recounted(Vec<[u64; 2]>);

impl Recounted {
    pub fn none() -> Self {
        Self(vec![[0; 2]; Columns::all().len()])
    }

    pub fn rows(&self, column: Column) -> [u64; 2] {
        self.0[column as usize]
    }
}

/// One thread's tables.
struct Recounter<'a> {
    rules: &'a make24_check::Rules,
    weights: &'a Weights,
    novice_weights: &'a Weights,
    may_hold: &'a dyn Fn(usize) -> bool,
    enumerator: Enumerator<'a>,
    scorer: Scorer<'a>,
    /// Each of the game's operators, by name.
    operators: &'a [&'static str],
    most_trees: f64,
}

impl Recounter<'_> {
    /// The columns that were recomputed, which are all but those that would take too much.
    fn recount(&mut self, claim: &Claim) -> Result<Columns, RowFault> {
        let mut done = Columns::empty();
        for (column, stated) in &claim.cells {
            let right = self.right_cell(*column, claim, stated);
            if self.enumerator.was_stopped() || self.scorer.was_stopped() {
                break;
            }
            if let Some(right) = right? {
                RowFault::unless_equal(*column, stated, &right)?;
                done |= *column;
            }
        }
        Ok(done)
    }

    fn right_cell<'c>(
        &mut self,
        column: Column,
        claim: &Claim,
        stated: &Cell<'c>,
    ) -> Result<Option<Cell<'c>>, RowFault> {
        let Claim { cards, target, .. } = claim;
        let whole = |whole: Option<i64>| whole.map_or(Cell::Null, Cell::Whole);
        let mut scores = || self.scorer.scores(cards, *target);
        let cost = |hundredths: u32| f64::from(hundredths) / 100.0;
        Ok(Some(match column {
            Column::Solvable => Cell::Flag(scores().is_some()),
            Column::Witness => match (scores(), stated) {
                (Some(scores), Cell::Text(witness)) => {
                    if parse_witness(witness, self.rules).ok().and_then(|parsed| {
                        self.weights.of_witness(parsed.tokens(), cards, self.rules)
                    }) != Some(scores.least_cost)
                    {
                        let (witness, least) = (witness.to_string(), cost(scores.least_cost));
                        return Err(RowFault::NotEasiest { witness, least });
                    }
                    stated.clone()
                }
                (Some(_), _) => Cell::Text("a solution".into()),
                (None, _) => Cell::Null,
            },
            Column::Expressions => {
                whole(self.enumerator.expressions(cards, *target).try_into().ok())
            }
            Column::Solutions if scores().is_some_and(|scores| scores.trees > self.most_trees) => {
                return Ok(None);
            }
            Column::Solutions => Cell::Whole(self.scorer.solutions(cards, *target) as i64),
            Column::Complexity => {
                scores().map_or(Cell::Null, |scores| Cell::Real(cost(scores.least_cost)))
            }
            Column::Difficulty => {
                scores().map_or(Cell::Null, |scores| Cell::Real(scores.difficulty))
            }
            Column::NearestWhole => whole(self.nearest_whole(claim)),
            Column::Distance => {
                whole(self.nearest_whole(claim).map(|nearest| (nearest - target).abs()))
            }
            Column::CardsUsed => whole(self.cards_used(claim)),
            Column::Needs if scores().is_none() => Cell::Null,
            Column::Needs => {
                let json = |needs| serde_json::Value::from(needs).to_string();
                return Ok(self.needs(claim, |_| true).map(|needs| Cell::Text(json(needs).into())));
            }
            Column::NoviceDifficulty => {
                let Some(scores) = scores() else { return Ok(Some(Cell::Null)) };
                let Some(needs) = self.needs(claim, |name| name == "div") else { return Ok(None) };
                let expressions = self.enumerator.expressions(cards, *target) as f64;
                Cell::Real(self.novice_weights.for_novices(
                    cards,
                    expressions,
                    scores.difficulty,
                    !needs.is_empty(),
                ))
            }
            Column::HandId
            | Column::Hand
            | Column::Target
            | Column::Cards
            | Column::Orderings
            | Column::Deals
            | Column::Game
            | Column::Size
            | Column::TargetsMade
            | Column::FirstMissed
            | Column::HandsSolvable
            | Column::RateByHand
            | Column::RateByDraw
            | Column::RateByDeal
            | Column::DrawsSolvable
            | Column::DealsSolvable
            | Column::AllHands
            | Column::AllDraws
            | Column::AllDeals => unreachable!("only a row's results are recomputed"),
        }))
    }

    fn nearest_whole(&mut self, Claim { cards, target, .. }: &Claim) -> Option<i64> {
        if self.scorer.scores(cards, *target).is_some() {
            return Some(*target);
        }
        let values =
            self.enumerator.reach(cards).into_iter().filter(|(value, _)| value.is_integer());
        let wholes = values.filter_map(|(value, _)| i64::try_from(value.numer()).ok());
        wholes.min_by_key(|whole| whole.abs_diff(*target))
    }

    fn cards_used(&mut self, Claim { cards, target, .. }: &Claim) -> Option<i64> {
        let all = (1usize << cards.len()) - 1;
        let mut masks = Vec::from_iter(if self.rules.use_all { all..=all } else { 1..=all });
        masks.sort_by_key(|mask| mask.count_ones());
        let picked = |mask: usize| {
            Vec::from_iter((0..cards.len()).filter(|at| mask >> at & 1 == 1).map(|at| cards[at]))
        };
        let fewest =
            masks.into_iter().find(|&mask| self.scorer.scores(&picked(mask), *target).is_some());
        fewest.map(|mask| mask.count_ones().into())
    }

    /// The row's `needs`, among the things that it `is_asked` about. `None` if some search was
    /// stopped.
    fn needs(
        &self,
        Claim { cards, target, .. }: &Claim,
        is_asked: fn(&str) -> bool,
    ) -> Option<Vec<&'static str>> {
        let without = |&lacking: &&'static str| {
            let others = self.operators.iter().copied().filter(|&name| name != lacking);
            let make24_check::Rules { binary, unary, concat, decimal, repeat, .. } =
                make24_check::Rules::with_operators(others)
                    .expect("the checker has every operator");
            (lacking, make24_check::Rules { binary, unary, concat, decimal, repeat, ..*self.rules })
        };
        let whole = make24_check::Rules { steps: Steps::Integer, ..self.rules.clone() };
        let whole = (self.rules.steps == Steps::Any).then_some(("fraction", whole));
        let mut needs = Vec::new();
        let narrower = self.operators.iter().map(without).chain(whole);
        for (name, rules) in narrower.filter(|(name, _)| is_asked(name)) {
            let mut scorer = Scorer::new(&rules, self.weights, *target, self.may_hold);
            needs.extend(scorer.scores(cards, *target).is_none().then_some(name));
            (!scorer.was_stopped()).then_some(())?;
        }
        Some(needs)
    }
}

impl Check<'_> {
    /// For each claim, the columns that were recomputed.
    fn recount_some(&self, claims: &[Claim], most_trees: f64) -> Result<Vec<Columns>, Stop> {
        // Each thread has an enumerator, a scorer, and at times one more for `needs`.
        let (bytes, cancel) =
            (self.free_bytes / self.job.resources.workers() / 3, &self.job.resources.cancel);
        let may_hold = |held: usize| held <= bytes && !cancel.is_cancelled();
        let (rules, weights) = (&self.game.rules, &self.weights);
        let operators = Vec::from_iter(self.stored.game.rules.ops.iter().map(|op| op.name()));
        let fresh = || Recounter {
            rules,
            weights,
            novice_weights: &self.novice_weights,
            may_hold: &may_hold,
            enumerator: Enumerator::limited(rules.clone(), &may_hold),
            scorer: Scorer::new(rules, weights, self.game.targets[0], &may_hold),
            operators: &operators,
            most_trees,
        };
        let (mut recounter, mut is_fresh) = (fresh(), true);
        let recount_one = |claim: &Claim| loop {
            let done =
                recounter.recount(claim).map_err(|fault| fault.at(&claim.cards, claim.target))?;
            cancel.check()?;
            let was_stopped = recounter.enumerator.was_stopped() || recounter.scorer.was_stopped();
            // What earlier rows left may have been in the way.
            let tries_again = was_stopped && !is_fresh;
            is_fresh = was_stopped;
            if was_stopped {
                recounter = fresh();
            }
            if !tries_again {
                return Ok(done);
            }
        };
        claims.iter().map(recount_one).collect()
    }

    /// As [`recount_some`](Self::recount_some), on all the threads.
    pub fn recount_claims(&self, claims: &[Claim], most_trees: f64) -> Result<Vec<Columns>, Stop> {
        let rows_each = claims.len().div_ceil(self.job.resources.workers() * TASKS_AT_ONCE).max(1);
        // Collected whole, so that the fault that is named is the first, on any number of threads.
        let found =
            parallel::map(claims.chunks(rows_each), |some| self.recount_some(some, most_trees));
        Ok(found.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The fault of a row whose columns disagree, with the right value where that is quick to find.
    pub fn explain(&self, row: &Row<'_>, column: Column) -> Stop {
        let claim = Claim::of(row, Column::Solvable | column);
        let is_quick = self.plan.has_time_for_one_row(Column::Solvable | column);
        let found = is_quick
            .then(|| self.recount_some(std::slice::from_ref(&claim), self.plan.most_trees()));
        found
            .and_then(Result::err)
            .unwrap_or_else(|| RowFault::Disagrees(column).at(&claim.cards, claim.target))
    }

    /// Whether each of the first solvable rows has other scores than these weights give. An edit or a
    /// fault spoils some rows, and other weights change them all.
    pub fn is_scored_otherwise(&self) -> bool {
        let (columns, mut claims) = (self.stored.columns & SCORES, Vec::new());
        if columns.is_empty() || !self.plan.has_time_for_one_row(columns) {
            return false;
        }
        let read = self.stored.each_row::<Stop>(
            Column::LEAST | columns,
            &self.job.resources.cancel,
            |row| {
                if claims.len() < ROWS_TRIED_FOR_WEIGHTS && row.flag(Column::Solvable) == Some(true)
                {
                    claims.push(Claim::of(row, columns));
                }
                Ok(())
            },
        );
        let differs = |claim| self.recount_some(std::slice::from_ref(claim), 0.0).is_err();
        read.is_ok() && claims.len() > 1 && claims.iter().all(differs)
    }

    /// Each row of its kind is as likely to be in the sample.
    pub fn recount(&self, sample: &Sample, read: &Read) -> Result<Recounted, Stop> {
        let (mut recounted, all) = (Recounted::none(), sample.rows.iter().sum::<u64>());
        if all == 0 {
            return Ok(recounted);
        }
        let workers = self.job.resources.workers();
        let mut done = 0;
        let mut recount_all = |claims: &mut Vec<Claim>| {
            let found = self.recount_claims(claims, sample.most_trees)?;
            done += found.len();
            self.job.progress.advance(done as f64 / all as f64);
            for (claim, columns) in claims.drain(..).zip(found) {
                columns.iter().for_each(|column| {
                    recounted.0[column as usize][usize::from(claim.is_solvable)] += 1
                });
            }
            Ok::<(), Stop>(())
        };

        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let (mut wanted, mut left, mut waiting) = (sample.rows, read.by_solvable, Vec::new());
        let columns = Column::LEAST | sample.columns[0] | sample.columns[1];
        self.stored.each_row(columns, &self.job.resources.cancel, |row| {
            let kind = usize::from(row.flag(Column::Solvable) == Some(true));
            if wanted[kind] > 0 && random.random_range(0..left[kind]) < wanted[kind] {
                wanted[kind] -= 1;
                waiting.push(Claim::of(row, sample.columns[kind]));
            }
            left[kind] -= 1;
            let is_full = waiting.len() == workers * TASKS_AT_ONCE * ROWS_PER_TASK;
            if is_full { recount_all(&mut waiting) } else { Ok(()) }
        })?;
        recount_all(&mut waiting)?;
        Ok(recounted)
    }
}
