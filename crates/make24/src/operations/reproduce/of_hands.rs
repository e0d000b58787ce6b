//! The measures of a claim that lists its hands.

use std::collections::BTreeSet;
use std::rc::Rc;

use make24_census::{Column, Game, GivenHands, PlanError, Shortage, parse_range};
use make24_check::{Enumerator, Reason, Tree, judge_witness};
use make24_core::{
    Exact, Multisets, Outcome, Solver, Wanted, check_size, fractions, hand_text, naturals,
};
use make24_tables::parse_cards;
use num_traits::Signed;

use super::ClaimError;
use super::claims::{Claim, Measure, Value};
use super::measure::{Measurer, needed};
use crate::operations::checker::plain_rules;
use crate::operations::{Result, hand_style};

/// The most hands that a claim may list or spell as ranges.
const MOST_HANDS: usize = 100_000;
/// A listed hand, beside its cards.
const HAND_BYTES: usize = 100;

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
                return Err(ClaimError::TooManyHands(MOST_HANDS).into());
            }
            let choices = choices
                .iter()
                .map(|choice| parse_cards(choice, game.letters))
                .collect::<std::result::Result<Vec<_>, _>>()?;
            hands = hands
                .iter()
                .flat_map(|hand| choices.iter().map(move |cards| [&hand[..], cards].concat()))
                .collect();
        }
        for hand in hands {
            let hand = hand_style(game).arranged(hand)?;
            let cards = naturals(&hand).ok_or_else(|| ClaimError::NotOfADeck(hand_text(&hand)))?;
            all.push(cards.to_vec());
        }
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

impl Measurer<'_> {
    /// What is left beside the listed `hands` and an outcome for each of their rows.
    fn budget(&self, game: &Game, hands: &[Vec<u64>]) -> Result<GivenHands<'_>> {
        let bytes = |hand: &Vec<u64>| {
            HAND_BYTES + size_of_val(&hand[..]) + 2 * game.targets.len() * size_of::<Outcome>()
        };
        let budget = GivenHands::new(
            game,
            self.job.resources,
            self.held_bytes() + hands.iter().map(bytes).sum::<usize>(),
        );
        budget.check("it", || 0.0)?;
        Ok(budget)
    }

    fn solver(&self, game: &Game, wanted: Wanted, hands: &[Vec<u64>]) -> Result<Solver> {
        for hand in hands {
            check_size(&game.rules, wanted, hand.len()).map_err(PlanError::from)?;
        }
        Ok(self.budget(game, hands)?.solver(wanted))
    }

    /// The rows of the listed hands.
    pub fn outcomes(&self, claim: &Claim, game: &Game, column: Column) -> Result<Vec<Outcome>> {
        let hands = listed_hands(claim, game)?;
        let solver = self.solver(game, Column::needs(column.into()), &hands)?;
        let mut outcomes = Vec::new();
        for hand in &hands {
            outcomes.extend(solver.solve(hand, &game.targets)?);
        }
        Ok(outcomes)
    }

    /// How many of `hands` have solutions, but none without a step above `limit`.
    fn need_step_above(&self, game: &Game, hands: &[Vec<u64>], limit: u64) -> Result<usize> {
        let (target, resources) = (game.single_target()?, self.job.resources);
        let bytes = self.budget(game, hands)?.free_bytes();
        let may_hold = |held| held <= bytes && !resources.cancel.is_cancelled();
        let mut enumerator = Enumerator::limited(plain_rules(&game.rules), &may_hold);
        let needs = |trees: Vec<Rc<Tree>>| {
            !trees.is_empty() && trees.iter().all(|tree| has_step_above(tree, limit))
        };
        let count = hands.iter().filter(|hand| needs(enumerator.list(hand, target))).count();
        resources.cancel.check()?;
        if enumerator.was_stopped() {
            Err(Shortage::unknown("it", resources).into())
        } else {
            Ok(count)
        }
    }

    pub fn of_hands(&self, claim: &Claim, game: &Game) -> Result<Value> {
        let hands = listed_hands(claim, game)?;
        let only = || match &hands[..] {
            [hand] => Ok(hand),
            _ => Err(ClaimError::NotOneHand(hands.len())),
        };
        let total = |column, of: fn(&Outcome) -> i64| {
            Ok(Value::count(
                self.outcomes(claim, game, column)?.iter().map(|o| i128::from(of(o))).sum::<i128>(),
            ))
        };
        let values = |keep: &dyn Fn(&Exact) -> bool| {
            Ok(Value::count(
                self.solver(game, Wanted::NONE, &hands)?.count_values(&fractions(only()?), keep)?,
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
                let (solver, mut target) = (self.solver(game, Wanted::NONE, &hands)?, 1);
                while solver.solve(only()?, &[target])?[0].solvable {
                    target += 1;
                }
                Ok(Value::Count(target))
            }
            Measure::NeedStepAbove => self
                .need_step_above(game, &hands, *needed(&claim.limit, "limit")?)
                .map(Value::count),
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
            _ => Err(ClaimError::OfWholeCensus.into()),
        }
    }

    /// Where the hands stand in their census under each score, 1 being the hardest.
    fn ranks(&self, game: &Game, hands: &[Vec<u64>]) -> Result<Value> {
        game.single_target()?;
        let columns = Column::LEAST | Column::Complexity | Column::Difficulty;
        let (_, scores) = self.census(game, columns, size_of::<Option<[f64; 2]>>(), |rows| {
            rows.outcomes.iter().map(|row| Some([row.difficulty?, row.complexity?])).collect()
        })?;
        let ids = Multisets::new(game.deck.clone(), game.cards);
        let line = |hand: &Vec<u64>| {
            let id =
                Some(hand).filter(|hand| hand.len() == game.cards).and_then(|hand| ids.rank(hand));
            let own = id
                .and_then(|id| scores[id as usize])
                .ok_or_else(|| ClaimError::NotRanked(hand.clone()))?;
            let [difficulty, complexity] = [0, 1]
                .map(|k| 1 + scores.iter().flatten().filter(|other| other[k] > own[k]).count());
            Ok(format!(
                "{}: rank {difficulty} by difficulty, {complexity} by complexity",
                hand_text(hand)
            ))
        };
        hands.iter().map(line).collect::<Result<_>>().map(Value::List)
    }
}
