//! Computes the value of a claim.

use std::collections::{BTreeMap, BTreeSet};

use make24_census::{
    Census, Column, Columns, Game, GameOptions, Resources, Rows, Silent, Source, Summary,
    parse_range,
};
use make24_check::{Enumerator, Reason, Tree, judge_witness};
use make24_core::{
    Error, Exact, Hands, Outcome, Result, Solver, Tuning, Wanted, hand_text, refuse,
    written_expressions,
};
use num_traits::Signed;

use super::claims::{Claim, Measure, Value};
use crate::cards::{parse_cards, sorted};
use crate::checker::plain_rules;
use crate::construct::construct;
use crate::threshold;

/// The most hands that a claim may list or spell as ranges.
const MOST_HANDS: usize = 100_000;

pub(super) struct Measurer<'a> {
    resources: &'a Resources,
    /// Several claims are often about one census.
    summaries: Vec<(Game, Columns, Summary)>,
}

fn needed<'a, T>(field: &'a Option<T>, name: &str) -> Result<&'a T> {
    field.as_ref().ok_or_else(|| Error::Refused(format!("this measure needs `{name}`")))
}

/// Sorted hands, from `1 1 1 2..8 4..10` and the like.
fn listed_hands(claim: &Claim, game: &Game) -> Result<Vec<Vec<u64>>> {
    let mut all = Vec::new();
    for text in needed(&claim.hands, "hands")? {
        let mut hands = vec![Vec::new()];
        for word in text.split_whitespace() {
            let range = |word| {
                parse_range("hands", word)
                    .map(|range| range.map(|card| card.to_string()).take(MOST_HANDS + 1).collect())
            };
            let choices: Vec<String> =
                if word.contains("..") { range(word)? } else { vec![word.into()] };
            if all.len() + hands.len() * choices.len() > MOST_HANDS {
                refuse!(
                    "`hands` may stand for {MOST_HANDS} hands at most; describe a deck in `game`"
                );
            }
            let choices = choices
                .iter()
                .map(|choice| parse_cards(choice, game.letters))
                .collect::<Result<Vec<_>>>()?;
            hands = hands
                .iter()
                .flat_map(|hand| choices.iter().map(move |cards| [&hand[..], cards].concat()))
                .collect();
        }
        all.extend(hands.into_iter().map(sorted).collect::<Result<Vec<_>>>()?);
    }
    Ok(all)
}

fn has_step_above(tree: &Tree, limit: u64) -> bool {
    let above = || tree.value().abs() > num_bigint::BigInt::from(limit).into();
    match tree {
        Tree::Card(_) => false,
        Tree::Numeral(..) => above(),
        Tree::Unary(_, _, operand) => above() || has_step_above(operand, limit),
        Tree::Binary(_, _, left, right) => {
            above() || has_step_above(left, limit) || has_step_above(right, limit)
        }
    }
}

impl<'a> Measurer<'a> {
    pub fn new(resources: &'a Resources) -> Self {
        Self { resources, summaries: Vec::new() }
    }

    /// Runs a census, and gathers what `pick` takes from each slice of its rows.
    fn census<T: Send>(
        &self,
        game: &Game,
        columns: Columns,
        pick: impl Fn(&Rows) -> Vec<T> + Sync,
    ) -> Result<(Summary, Vec<T>)> {
        let census = Census::plan(game.clone(), columns, self.resources.clone())?;
        self.resources.install(|| {
            let mut all = Vec::new();
            let picked = |slices: &[Rows]| Ok(slices.iter().flat_map(&pick).collect::<Vec<_>>());
            let summary = Source::ready(&census, &Silent)?.stream(
                &census.all_hands(),
                &Silent,
                picked,
                |_, some| {
                    all.extend(some);
                    Ok(())
                },
            )?;
            Ok((summary, all))
        })
    }

    fn summary(&mut self, game: &Game, column: Column) -> Result<Summary> {
        let columns = Columns::LEAST.with(column);
        if let Some(known) =
            self.summaries.iter().find(|known| known.0 == *game && known.1 == columns)
        {
            return Ok(known.2.clone());
        }
        let (summary, _) = self.census(game, columns, |_| Vec::<()>::new())?;
        self.summaries.push((game.clone(), columns, summary.clone()));
        Ok(summary)
    }

    fn solver(&self, game: &Game, wanted: Wanted, cards: &[u64]) -> Result<Solver> {
        Solver::check_size(&game.rules, wanted, cards.len())?;
        Ok(Solver::new(
            game.rules,
            wanted,
            Tuning::within(self.resources.memory, 1),
            self.resources.cancel.clone(),
        ))
    }

    /// The rows of the listed hands.
    fn outcomes(&self, claim: &Claim, game: &Game, column: Column) -> Result<Vec<Outcome>> {
        let solve = |hand: &Vec<u64>| {
            self.solver(game, Columns::LEAST.with(column).wanted(), hand)?
                .solve(hand, &game.targets)
        };
        Ok(listed_hands(claim, game)?.iter().map(solve).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Whether each row is solvable, of the listed hands or else of the whole census.
    fn solvable(&self, claim: &Claim, options: &GameOptions) -> Result<Vec<bool>> {
        let game = options.resolve()?;
        match claim.hands {
            Some(_) => Ok(self
                .outcomes(claim, &game, Column::Solvable)?
                .iter()
                .map(|outcome| outcome.solvable)
                .collect()),
            None => Ok(self.census(&game, Columns::LEAST, |rows| rows.solvable.clone())?.1),
        }
    }

    pub fn measure(&mut self, claim: &Claim) -> Result<Value> {
        let game = &claim.game.resolve()?;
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
                    refuse!(
                        "`other` must have the same hands and targets as `game`, and differ in its rules"
                    );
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
                if [make24_core::Op::Concat, make24_core::Op::Decimal, make24_core::Op::Repeat]
                    .iter()
                    .any(|&op| game.rules.ops.has(op))
                    || !make24_core::counts_fit(&game.rules, game.cards) =>
            {
                refuse!("the written expressions of this game depend on the hand, or pass 64 bits")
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
                let failing = |rows: &Rows| {
                    rows.cards
                        .chunks(game.cards)
                        .zip(&rows.solvable)
                        .filter(|row| !row.1)
                        .map(|row| hand_text(row.0))
                        .collect()
                };
                Value::List(self.census(game, Columns::LEAST, failing)?.1)
            }
            Measure::HandsBySolutions => {
                let mut hands = BTreeMap::<i64, u64>::new();
                let (_, counts) =
                    self.census(game, Columns::LEAST.with(Column::Solutions), |rows| {
                        rows.solutions.clone()
                    })?;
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
                threshold::find(game, None, 0, self.resources, &Silent)?[0]
                    .threshold
                    .map_or(Value::Text("none found".into()), Value::count)
            }
            Measure::ConstructionGaps => {
                let hands = Hands::new(game.deck.clone(), game.cards);
                let gaps = hands
                    .iter(game.cards)
                    .map(|hand| Ok(construct(&hand, false)?.gap))
                    .collect::<Result<BTreeSet<_>>>()?;
                Value::List(gaps.iter().flatten().map(|three| hand_text(three)).collect())
            }
            measure => of_summary(measure, game, &self.summary(game, Column::Solvable)?)?,
        })
    }

    fn of_hands(&self, claim: &Claim, game: &Game) -> Result<Value> {
        let hands = listed_hands(claim, game)?;
        let only = || match &hands[..] {
            [hand] => Ok(hand),
            _ => refuse!("this measure takes one hand, not {}", hands.len()),
        };
        let total = |column, of: fn(&Outcome) -> i64| {
            Ok(Value::count(
                self.outcomes(claim, game, column)?.iter().map(|o| i128::from(of(o))).sum::<i128>(),
            ))
        };
        let values = |keep: &dyn Fn(&Exact) -> bool| {
            Ok(Value::count(
                self.solver(game, Wanted::default(), only()?)?.count_values(only()?, keep)?,
            ))
        };
        match claim.measure {
            Measure::Hands => Ok(Value::count(hands.iter().collect::<BTreeSet<_>>().len())),
            Measure::Solvable => total(Column::Solvable, |outcome| outcome.solvable.into()),
            Measure::Unsolvable => total(Column::Solvable, |outcome| (!outcome.solvable).into()),
            Measure::Expressions => total(Column::Expressions, |outcome| outcome.expressions),
            Measure::Solutions => total(Column::Solutions, |outcome| outcome.solutions),
            Measure::Values => values(&|_| true),
            Measure::PositiveWholeValues => values(&|value| {
                value.to_rational().is_integer() && value.to_rational().is_positive()
            }),
            Measure::LeastTargetMissed => {
                let (solver, mut target) = (self.solver(game, Wanted::default(), only()?)?, 1);
                while solver.solve(only()?, &[target])?[0].solvable {
                    target += 1;
                }
                Ok(Value::Count(target))
            }
            Measure::NeedStepAbove => {
                let (limit, target, mut enumerator) = (
                    *needed(&claim.limit, "limit")?,
                    game.single_target()?,
                    Enumerator::new(plain_rules(&game.rules)),
                );
                let needs = |trees: Vec<std::rc::Rc<Tree>>| {
                    !trees.is_empty() && trees.iter().all(|tree| has_step_above(tree, limit))
                };
                Ok(Value::count(
                    hands.iter().filter(|hand| needs(enumerator.list(hand, target))).count(),
                ))
            }
            Measure::Worked => {
                let judged = judge_witness(
                    needed(&claim.expression, "expression")?,
                    only()?,
                    game.single_target()?,
                    &plain_rules(&game.rules),
                );
                Ok(match (judged.reason, judged.value) {
                    (Reason::Ok, _)
                        if !self.outcomes(claim, game, Column::Solvable)?[0].solvable =>
                    {
                        Value::Text("missed by the engine".into())
                    }
                    (Reason::Ok | Reason::WrongValue, Some(value)) => Value::count(value),
                    (reason, _) => Value::Text(reason.name().into()),
                })
            }
            Measure::Ranks => self.ranks(game, &hands),
            _ => refuse!("this measure is of a whole census; leave out `hands`"),
        }
    }

    /// Where the hands stand in their census under each score, 1 being the hardest.
    fn ranks(&self, game: &Game, hands: &[Vec<u64>]) -> Result<Value> {
        game.single_target()?;
        let columns = Columns::LEAST.with(Column::Complexity).with(Column::Difficulty);
        let (_, scores) = self.census(game, columns, |rows| {
            rows.difficulty.iter().zip(&rows.complexity).map(|(&d, &c)| [d, c]).collect()
        })?;
        let ids = Hands::new(game.deck.clone(), game.cards);
        let line = |hand: &Vec<u64>| {
            let own = (hand.len() == game.cards)
                .then(|| ids.rank(hand))
                .flatten()
                .map(|id| scores[id as usize]);
            let Some(own) = own.filter(|own| !own[0].is_nan()) else {
                refuse!("{} is not a solvable hand of the game", hand_text(hand))
            };
            let [difficulty, complexity] =
                [0, 1].map(|k| 1 + scores.iter().filter(|other| other[k] > own[k]).count());
            Ok(format!(
                "{}: rank {difficulty} by difficulty, {complexity} by complexity",
                hand_text(hand)
            ))
        };
        hands.iter().map(line).collect::<Result<_>>().map(Value::List)
    }
}

fn of_summary(measure: Measure, game: &Game, summary: &Summary) -> Result<Value> {
    let rates = summary.rates();
    let deals = || {
        rates
            .by_deal
            .as_ref()
            .ok_or_else(|| Error::Refused("there are no deals with unlimited copies".into()))
    };
    Ok(match measure {
        Measure::Hands => Value::count(summary.hands()),
        Measure::Rows => Value::count(summary.rows()),
        Measure::Solvable => Value::count(&rates.by_hand.solvable),
        Measure::Unsolvable => Value::count(summary.unsolvable()),
        Measure::Draws => Value::count(&rates.by_draw.of),
        Measure::UnsolvableDraws => Value::count(&rates.by_draw.of - &rates.by_draw.solvable),
        Measure::Deals => Value::count(&deals()?.of),
        Measure::SolvableDeals => Value::count(&deals()?.solvable),
        Measure::PercentOfDeals => Value::Text(crate::census::percent(deals()?)),
        Measure::HandsMakingEveryTarget => Value::count(summary.complete_hands),
        Measure::HardestTarget => {
            let made =
                summary.target_rates().map(|rates| rates.by_hand.solvable).zip(&game.targets);
            let (hands, target) = made.min().expect("a game has a target");
            Value::Text(format!("{target}, by {hands} hands"))
        }
        _ => refuse!("this measure needs `hands`"),
    })
}
