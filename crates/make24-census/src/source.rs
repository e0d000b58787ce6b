//! Computes the rows of any hands of a census, by the method that its plan chose.

use std::ops::Range;

use make24_core::{
    Instructions, Join, Outcome, Result, Share, Solver, Sweep, TargetBits, Totals, Wanted, Watch,
};

use crate::plan::join_game;
use crate::{By, Census, Hand, Method, Progress, Questions, Rows, Targets};

/// A census with its tables built. Its methods belong inside
/// [`Resources::install`](crate::Resources::install), and fail only if the work is stopped.
pub struct Source<'c> {
    pub(crate) census: &'c Census,
    join: Option<(Join<'c>, Totals)>,
    sweep: Option<Sweep<'c>>,
    bits: Option<TargetBits<'c>>,
    /// For whatever those do not give.
    solver: Solver,
    questions: Option<Questions>,
}

impl<'c> Source<'c> {
    /// Builds the tables. A join must then be run before rows are read.
    pub fn new(census: &'c Census, progress: &dyn Progress) -> Result<Self> {
        progress.phase("building tables", census.times.tables);
        let (game, cancel, labour) = (&census.game, &census.resources.cancel, census.labour());
        let hands = census.dealer.hands();
        let joined = |wanted| join_game(game, hands, wanted);
        let join =
            labour.join.map(|wanted| Join::new(joined(wanted), census.tuning, cancel.clone()));
        let sweep = labour.sweep.map(|wanted| Sweep::new(joined(wanted), cancel));
        let bits = || {
            TargetBits::new(
                hands,
                game.cards,
                game.rules,
                &game.targets,
                census.cache_bytes,
                Instructions::best(),
            )
        };
        let with_totals = |join: Join<'c>| {
            let totals = join.totals();
            (join, totals)
        };
        Ok(Self {
            census,
            join: join.transpose()?.map(with_totals),
            sweep: sweep.transpose()?,
            bits: (census.method == Method::Bits).then(bits),
            questions: Questions::new(game.rules, census.columns, census.question_tuning, cancel),
            solver: Solver::new(game.rules, labour.solver, census.tuning, cancel.clone()),
        })
    }

    /// Builds the tables and runs the whole join, with no checkpoints.
    pub fn ready(census: &'c Census, progress: &dyn Progress) -> Result<Self> {
        let mut source = Self::new(census, progress)?;
        if let Some((join, totals)) = source.join() {
            progress.phase("joining", census.times.join);
            let watch = Watch { progress: &|done| progress.advance(done), ..Watch::NONE };
            join.run(totals, Share::WHOLE, Instructions::best(), &watch)?;
        }
        Ok(source)
    }

    /// The join and its state, where it has a part.
    pub fn join(&mut self) -> Option<(&Join<'c>, &mut Totals)> {
        self.join.as_mut().map(|(join, totals)| (&*join, totals))
    }

    /// The rows of the hands with these numbers among the census's.
    pub(crate) fn rows(&self, numbers: Range<u64>) -> Result<Rows<'c>> {
        let (census, game) = (self.census, &self.census.game);
        let targets = match By::of(census.columns) {
            By::Puzzle => Targets::Shared(&game.targets),
            By::Hand | By::Target => Targets::SummedByHand(&game.targets),
        };
        let mut rows = Rows::new(game, targets);
        rows.hands.reserve_exact((numbers.end - numbers.start) as usize);
        rows.hands
            .extend(census.dealer.deal(numbers).map(|(id, cards)| Hand { id: Some(id), cards }));
        let hands: Vec<&[u64]> = rows.hands.iter().map(|hand| &hand.cards[..]).collect();

        let has_outcomes = census.wanted() != Wanted::NONE;
        if let (Some(bits), false) = (&self.bits, has_outcomes) {
            rows.solvable = self.decided(bits, &hands)?;
        } else {
            let outcomes = self.outcomes(&hands)?;
            rows.solvable = outcomes.iter().map(|outcome| outcome.solvable).collect();
            rows.outcomes = if has_outcomes { outcomes } else { Vec::new() };
        }
        if let Some(questions) = &self.questions {
            let targets = Vec::from_iter(game.given_targets());
            for (cards, solvable) in hands.iter().zip(rows.solvable.chunks(targets.len())) {
                rows.answers.extend(questions.answer(cards, &targets, solvable)?);
            }
        }
        Ok(rows)
    }

    fn decided(&self, bits: &TargetBits<'_>, hands: &[&[u64]]) -> Result<Vec<bool>> {
        let mut solvable = Vec::with_capacity(hands.len() * self.census.game.targets.len());
        for cards in hands {
            self.census.resources.cancel.check()?;
            bits.decide(cards, &mut solvable);
        }
        Ok(solvable)
    }

    /// One after another, what `solve` gives for each hand.
    fn hand_by_hand(
        &self,
        hands: &[&[u64]],
        mut solve: impl FnMut(&[u64]) -> Result<Vec<Outcome>>,
    ) -> Result<Vec<Outcome>> {
        // One hand may have a million, which are better not copied.
        if let [cards] = hands {
            return solve(cards);
        }
        let mut outcomes = Vec::with_capacity(hands.len() * self.census.game.targets.len());
        for cards in hands {
            self.census.resources.cancel.check()?;
            outcomes.extend(solve(cards)?);
        }
        Ok(outcomes)
    }

    fn outcomes(&self, hands: &[&[u64]]) -> Result<Vec<Outcome>> {
        let targets = &self.census.game.targets;
        self.census.resources.cancel.check()?;
        let joined = self.join.as_ref().map(|(join, totals)| join.outcomes(totals, hands));
        let mut outcomes = match (&self.sweep, joined, &self.bits) {
            (Some(sweep), counted, _) => {
                let mut sweeper = sweep.sweeper();
                let mut outcomes = self.hand_by_hand(hands, |cards| Ok(sweeper(cards)))?;
                for (outcome, counted) in outcomes.iter_mut().zip(counted.unwrap_or_default()) {
                    assert!(outcome.solvable == counted.solvable, "two methods disagree");
                    outcome.solutions = counted.solutions;
                }
                outcomes
            }
            (None, Some(outcomes), _) => outcomes,
            (None, None, Some(bits)) => {
                let outcome = |solvable| Outcome { solvable, ..Outcome::default() };
                self.decided(bits, hands)?.into_iter().map(outcome).collect()
            }
            (None, None, None) => {
                return self.hand_by_hand(hands, |cards| self.solver.solve(cards, targets));
            }
        };
        if self.census.labour().solver != Wanted::NONE {
            for (cards, outcomes) in hands.iter().zip(outcomes.chunks_mut(targets.len())) {
                self.complete(cards, outcomes)?;
            }
        }
        Ok(outcomes)
    }

    /// Adds what only the solver gives to the outcomes that are known to be solvable.
    fn complete(&self, cards: &[u64], outcomes: &mut [Outcome]) -> Result<()> {
        let rows = self.census.game.targets.iter().zip(&*outcomes);
        let made: Vec<i64> =
            rows.filter_map(|(&target, row)| row.solvable.then_some(target)).collect();
        if !made.is_empty() {
            let solvable = outcomes.iter_mut().filter(|outcome| outcome.solvable);
            for (outcome, more) in solvable.zip(self.solver.solve(cards, &made)?) {
                assert!(more.solvable, "two methods disagree about {cards:?}");
                outcome.solutions += more.solutions;
                outcome.witness = outcome.witness.take().or(more.witness);
            }
        }
        Ok(())
    }
}
