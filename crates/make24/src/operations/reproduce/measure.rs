//! Computes the value of a claim.

use std::collections::{BTreeMap, BTreeSet};

use make24_census::{
    Census, Column, Columns, Destination, Game, Request, Rows, Shortage, Silent, Spelling, Summary,
};
use make24_core::{Multisets, counts_fit, hand_text, written_expressions};

use super::ClaimError;
use super::claims::{Claim, Measure, Value};
use crate::operations::construct::construct;
use crate::operations::{Job, Result, threshold};

/// A hand's text in a list, beside its cards.
const TEXT_BYTES: usize = 60;

pub(super) struct Measurer<'a> {
    pub job: Job<'a>,
    /// Several claims are often about one census.
    summaries: Vec<(Game, Columns, Summary)>,
}

pub(super) fn needed<'a, T>(field: &'a Option<T>, name: &'static str) -> Result<&'a T> {
    Ok(field.as_ref().ok_or(ClaimError::Lacks(name))?)
}

impl<'a> Measurer<'a> {
    pub fn new(job: Job<'a>) -> Self {
        Self { job, summaries: Vec::new() }
    }

    pub fn held_bytes(&self) -> usize {
        self.summaries.iter().map(|(game, ..)| game.bytes() + Summary::bytes(game)).sum()
    }

    /// Runs a census, and gathers what `pick` takes from each slice: up to `row_bytes` a row.
    pub fn census<T: Send>(
        &self,
        game: &Game,
        columns: Columns,
        row_bytes: usize,
        pick: impl Fn(&Rows<'_>) -> Vec<T> + Sync + Send,
    ) -> Result<(Summary, Vec<T>)> {
        let rows = Multisets::new(game.deck.clone(), game.cards).count(game.cards) as f64
            * game.targets.len() as f64;
        // The list grows by doubling, and may stand beside another game's.
        let kept_bytes = self.held_bytes() as f64 + 4.0 * rows * row_bytes as f64;
        let request = Request {
            game: game.clone(),
            columns,
            method: None,
            destination: Destination::Caller { kept_bytes },
        };
        let census = Census::plan(request, self.job.resources.clone())?;
        census.note_slowness(self.job.progress);
        self.job.progress.announce(census.times.total());
        let mut all = Vec::new();
        let summary = self
            .job
            .resources
            .install(|| Result::Ok(census.gather(&Silent, pick, |some| all.extend(some))?))?;
        Ok((summary, all))
    }

    fn summary(&mut self, game: &Game, column: Column) -> Result<Summary> {
        let columns = Column::LEAST | column;
        let is_same = |(known, its_columns, _): &&(Game, Columns, Summary)| {
            known == game && *its_columns == columns
        };
        if let Some((.., summary)) = self.summaries.iter().find(is_same) {
            return Ok(summary.clone());
        }
        let (summary, _) = self.census(game, columns, 0, |_| Vec::<()>::new())?;
        self.summaries.push((game.clone(), columns, summary.clone()));
        Ok(summary)
    }

    /// Whether each row is solvable, of the listed hands or else of the whole census.
    fn solvable(&self, claim: &Claim, options: &Spelling) -> Result<Vec<bool>> {
        let game = options.resolve()?;
        match claim.hands {
            Some(_) => Ok(self
                .outcomes(claim, &game, Column::Solvable)?
                .iter()
                .map(|outcome| outcome.solvable)
                .collect()),
            None => self
                .census(&game, Column::LEAST, 1, |rows| rows.solvable.flags().collect())
                .map(|(_, rows)| rows),
        }
    }

    pub fn measure(&mut self, claim: &Claim) -> Result<Value> {
        let game = &claim.game.resolve()?;
        game.refuse_fixed_order("reproduce")?;
        let written = || written_expressions(&game.rules, game.cards);
        Ok(match claim.measure {
            Measure::SolvableOnlyHere | Measure::HasFewerUnsolvable => {
                let other = needed(&claim.other, "other")?;
                let (here, there, theirs) = (
                    self.solvable(claim, &claim.game)?,
                    self.solvable(claim, other)?,
                    other.resolve()?,
                );
                if (&game.deck, game.cards, &game.targets)
                    != (&theirs.deck, theirs.cards, &theirs.targets)
                {
                    return Err(ClaimError::OtherHands.into());
                }
                let only =
                    |a: &[bool], b: &[bool]| a.iter().zip(b).filter(|(a, b)| **a && !**b).count();
                match claim.measure {
                    Measure::SolvableOnlyHere => Value::count(only(&here, &there)),
                    _ => Value::Truth(only(&here, &there) > only(&there, &here)),
                }
            }
            _ if claim.hands.is_some() => self.of_hands(claim, game)?,
            Measure::WrittenEach | Measure::WrittenInAll
                if !game.rules.ops.notation.is_empty() || !counts_fit(&game.rules, game.cards) =>
            {
                return Err(ClaimError::WrittenVaries.into());
            }
            Measure::WrittenEach => Value::count(written()),
            Measure::WrittenInAll => {
                Value::count(written() * u128::from(self.summary(game, Column::Solvable)?.hands()))
            }
            Measure::Expressions => {
                Value::count(self.summary(game, Column::Expressions)?.expressions)
            }
            Measure::Solutions => Value::count(self.summary(game, Column::Solutions)?.solutions),
            Measure::UnsolvableHands => {
                game.single_target()?;
                let failing = |rows: &Rows<'_>| {
                    let unsolvable = rows.by_hand().filter(|(_, made)| !made.has(0));
                    unsolvable.map(|(hand, _)| hand_text(&hand.cards)).collect()
                };
                let (_, hands) =
                    self.census(game, Column::LEAST, TEXT_BYTES + game.cards, failing)?;
                Value::List(hands)
            }
            Measure::HandsBySolutions => {
                let mut hands = BTreeMap::<i64, u64>::new();
                let (_, counts) = self.census(
                    game,
                    Column::LEAST | Column::Solutions,
                    size_of::<i64>(),
                    |rows| rows.outcomes.iter().map(|row| row.solutions).collect(),
                )?;
                counts
                    .into_iter()
                    .filter(|&count| count > 0)
                    .for_each(|count| *hands.entry(count).or_default() += 1);
                Value::List(
                    hands
                        .iter()
                        .map(|(solutions, hands)| format!("{solutions}: {hands}"))
                        .collect(),
                )
            }
            Measure::Threshold => {
                game.single_target()?;
                let found = threshold::find(
                    &game.for_given_hands(),
                    None,
                    0,
                    &|_| (),
                    Job { progress: &Silent, ..self.job },
                )?
                .remove(0);
                if found.lacked_memory {
                    return Err(Shortage::unknown("it", self.job.resources).into());
                }
                found.threshold.map_or(Value::Text("none found".into()), Value::count)
            }
            Measure::ConstructionGaps => {
                let hands = Multisets::new(game.deck.clone(), game.cards);
                let gaps = hands
                    .iter(game.cards)
                    .map(|hand| Ok(construct(&hand, false)?.gap))
                    .collect::<Result<BTreeSet<_>>>()?;
                Value::List(gaps.iter().flatten().map(|three| hand_text(three)).collect())
            }
            measure => of_summary(measure, game, &self.summary(game, Column::Solvable)?)?,
        })
    }
}

fn of_summary(measure: Measure, game: &Game, summary: &Summary) -> Result<Value> {
    let rates = summary.rates();
    let deals = || rates.by_deal.as_ref().ok_or(ClaimError::NoDeals);
    Ok(match measure {
        Measure::Hands => Value::count(summary.hands()),
        Measure::Rows => Value::count(summary.rows()),
        Measure::Solvable => Value::count(&rates.by_hand.solvable),
        Measure::Unsolvable => Value::count(summary.unsolvable()),
        Measure::Draws => Value::count(&rates.by_draw.of),
        Measure::UnsolvableDraws => Value::count(&rates.by_draw.of - &rates.by_draw.solvable),
        Measure::Deals => Value::count(&deals()?.of),
        Measure::SolvableDeals => Value::count(&deals()?.solvable),
        Measure::PercentOfDeals => Value::Text(deals()?.percent()),
        Measure::HandsMakingEveryTarget => Value::count(summary.complete_hands),
        Measure::HardestTarget => {
            let made = (0..)
                .map(|at| summary.target_rates(at).by_hand.solvable)
                .take(game.targets.len())
                .zip(&*game.targets);
            let (hands, target) = made.min().expect("a game has a target");
            Value::Text(format!("{target}, by {hands} hands"))
        }
        _ => return Err(ClaimError::Lacks("hands").into()),
    })
}
