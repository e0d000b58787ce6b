//! Runs the passes of a join over rayon's threads, and reads a hand's outcome off the totals.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use rayon::prelude::*;

use super::index::Index;
use super::kernel::{BLOCK, Kernel};
use super::passes::Pass;
use super::tables::{self, Levels, Table, Tables};
use super::totals::{Score, SteadySum, Totals};
use super::trace::Tracer;
use super::unions::Unions;
use super::weight::{Direction, SCORED, Weight};
use super::{Instructions, JoinGame, Share, Watch};
use crate::assemble::assemble;
use crate::outcome::Tally;
use crate::{Cancel, Outcome, Result, Solver, Steps};

pub(super) struct Engine<'g, const L: usize> {
    pub game: JoinGame<'g>,
    passes: Vec<Pass>,
    reach: Levels<L>,
    /// For each target, when witnesses are to be traced.
    kept_needs: Vec<Levels<L>>,
    /// Weighs the x of `0*x`, which may have more cards than any table.
    solver: Solver,
    cancel: Cancel,
}

/// One pass for one target.
struct Stage<'a, const L: usize> {
    number: u64,
    pass: usize,
    first_cell: usize,
    tables: Tables<'a, L>,
    unions: &'a Unions,
}

impl<'g, const L: usize> Engine<'g, L> {
    pub fn new(game: JoinGame<'g>, solver: Solver, cancel: Cancel) -> Result<Self> {
        let reach = tables::reach(&game, &cancel)?;
        let traced = game.targets.par_iter().filter(|_| game.wanted.easiest());
        let kept_needs = traced
            .map(|&target| tables::need(&game, &reach, target, &cancel))
            .collect::<Result<_>>()?;
        Ok(Self { game, passes: Pass::all(game.cards), reach, kept_needs, solver, cancel })
    }

    pub fn run(
        &self,
        totals: &mut Totals,
        share: Share,
        instructions: Instructions,
        watch: &Watch<'_>,
    ) -> Result<()> {
        let (game, passes) = (&self.game, &self.passes);
        let sizes = game.sizes();
        let works: Vec<f64> = passes.iter().map(|pass| pass.work(game, &sizes)).collect();
        let target_work: f64 = works.iter().sum();
        // These serve every target, so each is built once, when first needed.
        let mut unions: Option<(usize, Unions)> = None;
        let mut reach_indexes: Vec<Option<Index>> = passes.iter().map(|_| None).collect();
        let mut absorbed: Vec<Vec<Weight<L>>> = vec![Vec::new(); passes.len()];
        let mut due = Instant::now() + watch.interval;

        for (at, &target) in
            game.targets.iter().enumerate().skip(totals.position.0 as usize / passes.len())
        {
            let built = self
                .kept_needs
                .is_empty()
                .then(|| tables::need(game, &self.reach, target, &self.cancel));
            let built = built.transpose()?;
            let tables = Tables {
                game,
                reach: &self.reach,
                need: built.as_ref().unwrap_or_else(|| &self.kept_needs[at]),
            };
            let is_live =
                |pass: &Pass| pass.indexed <= game.cards / 2 || self.absorbs(pass, tables);
            let most = passes
                .iter()
                .filter(|pass| is_live(pass))
                .map(|pass| pass.indexed)
                .max()
                .unwrap_or(0);
            unions.take_if(|(covered, _)| *covered < most);
            let (_, unions) =
                unions.get_or_insert_with(|| (most, Unions::new(game.hands, game.cards, most)));

            for (p, pass) in
                passes.iter().enumerate().skip(totals.position.0 as usize % passes.len())
            {
                let number = totals.position.0;
                if is_live(pass) {
                    if absorbed[p].is_empty() && self.absorbs(pass, tables) {
                        absorbed[p] = self.absorbed(pass.indexed)?;
                    }
                    let index = reach_indexes[p].take().unwrap_or_else(|| {
                        let levels = if pass.direction == Direction::Up {
                            tables.need
                        } else {
                            tables.reach
                        };
                        Index::new(levels.get(pass.indexed).map_or(&[][..], Vec::as_slice))
                    });
                    let first_cell = at * game.hands.count(game.cards) as usize;
                    let stage = Stage { number, pass: p, first_cell, tables, unions };
                    let parts = game.hands.count(pass.indexed) as usize;
                    let new_kernel = || Kernel::new(game.rules, &index, &absorbed[p], parts);
                    let before = at as f64 * target_work + works[..p].iter().sum::<f64>();
                    let progress = |done: f64| {
                        (watch.progress)(
                            (before + done * works[p]) / (target_work * game.targets.len() as f64),
                        )
                    };
                    while !self.advance(
                        &stage,
                        &new_kernel,
                        totals,
                        (share, instructions),
                        due,
                        &progress,
                    ) {
                        let started = Instant::now();
                        (watch.checkpoint)(totals)?;
                        self.cancel.check()?;
                        // However large the totals are, saving them stays a small share of the time.
                        due = Instant::now() + watch.interval.max(started.elapsed() * 20);
                    }
                    if pass.direction == Direction::Down && game.targets.len() > 1 {
                        reach_indexes[p] = Some(index);
                    }
                }
                totals.position = (number + 1, 0);
            }
        }
        Ok(())
    }

    /// Whether some context of the pass needs a zero that some child can give.
    fn absorbs(&self, pass: &Pass, tables: Tables<'_, L>) -> bool {
        let has_zero = |level: &[Table<L>]| level.iter().any(|table| table.zero().is_some());
        let context = |size: usize| self.game.cards - pass.indexed - size;
        pass.direction == Direction::Down
            && self.game.rules.steps != Steps::Positive
            && pass
                .smaller
                .iter()
                .any(|&size| has_zero(&tables.reach[size]) && has_zero(&tables.need[context(size)]))
    }

    fn absorbed(&self, size: usize) -> Result<Vec<Weight<L>>> {
        let hands = self.game.hands;
        let weigh = |id: u64| {
            let [times, mut all] = self.solver.absorbed_by_zero(&hands.unrank(size, id))?;
            all.include(times.repeated(2));
            Ok(Weight::of_zeros(all))
        };
        (0..hands.count(size)).into_par_iter().map(weigh).collect()
    }

    /// Works through the share's blocks until the stage ends, which it reports, or until a
    /// checkpoint is due. Blocks are taken in order, so one number says which are done.
    fn advance<'k>(
        &self,
        stage: &Stage<'_, L>,
        new_kernel: &(impl Fn() -> Kernel<'k, L> + Sync),
        totals: &mut Totals,
        (share, instructions): (Share, Instructions),
        due: Instant,
        progress: &(impl Fn(f64) + Sync),
    ) -> bool {
        let (pass, hands) = (&self.passes[stage.pass], self.game.hands);
        let size = self.game.cards - pass.indexed;
        let blocks = hands.count(size).div_ceil(BLOCK as u64);
        let (next, shared) = (AtomicU64::new(totals.position.1), &*totals);
        (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).for_each(|_| {
            let (mut kernel, mut ids) = (None, Default::default());
            while let block = next.fetch_add(1, Relaxed)
                && block < blocks
            {
                if !share.owns(stage.number + block) {
                    continue;
                }
                let kernel = kernel.get_or_insert_with(new_kernel);
                let parts = block * BLOCK as u64..hands.count(size).min((block + 1) * BLOCK as u64);
                let mut pairings = Vec::new();
                for (column, id) in parts.clone().enumerate() {
                    let cards = hands.unrank(size, id);
                    pairings.extend(
                        pass.pairings(stage.tables, &cards).map(|pairing| (column, pairing)),
                    );
                }
                instructions.multiply(kernel, &pairings);
                for (column, id) in parts.enumerate() {
                    self.deposit(stage, kernel, column, id, &mut ids, shared);
                }
                progress((block + 1) as f64 / blocks as f64);
                if Instant::now() >= due || self.cancel.check().is_err() {
                    break;
                }
            }
        });
        totals.position.1 = next.into_inner().min(blocks);
        totals.position.1 == blocks && self.cancel.check().is_ok()
    }

    /// Adds one combined part's results to the hands that it makes with each indexed part.
    fn deposit(
        &self,
        stage: &Stage<'_, L>,
        kernel: &Kernel<'_, L>,
        column: usize,
        id: u64,
        (ids, spare): &mut (Vec<u32>, Vec<u32>),
        totals: &Totals,
    ) {
        let (rows, undealt) = (&kernel.rows, self.game.hands.count(self.game.cards) as u32);
        stage.unions.complete(
            self.game.cards - self.passes[stage.pass].indexed,
            id as u32,
            ids,
            spare,
        );
        // The unions ascend, so each lock is taken once.
        let (mut held, mut guard) = (usize::MAX, None);
        for (part, (&hand, row)) in ids.iter().zip(&rows.counts).enumerate() {
            let count = row.0[column];
            if hand == undealt
                || if L == SCORED { rows.best[part].0[column].is_infinite() } else { count == 0.0 }
            {
                continue;
            }
            let cell = stage.first_cell + hand as usize;
            if held != cell >> totals.shift {
                (held, guard) = (cell >> totals.shift, None);
            }
            let stripe = guard.get_or_insert_with(|| totals.lock(held));
            let at = cell - (held << totals.shift);
            stripe.counts[at] += (2.0 * count) as i64;
            if L == SCORED {
                let (best, ease) = (rows.best[part].0[column], rows.ease[part].0[column]);
                let cut = (stage.pass as u64) << 32 | id;
                stripe.scores[at].include(Score {
                    best: best as i64 as u64,
                    cut,
                    ease: SteadySum::of(ease),
                });
            }
        }
    }

    pub fn outcome(
        &self,
        totals: &Totals,
        id: u64,
        cards: &[u64],
        target: usize,
    ) -> Result<Outcome> {
        let game = &self.game;
        let (count, score) =
            totals.get(target * game.hands.count(game.cards) as usize + id as usize);
        let count = if game.wanted.expressions {
            count.unsigned_abs() / 4
        } else {
            (score.best != u64::MAX).into()
        };
        let swaps = cards.chunk_by(u64::eq).flat_map(|run| 1..=run.len() as u64).product();
        let tally = Tally { count, best: score.best, ease: score.ease.value() }.repeated(swaps);
        let mut outcome = Outcome::of(cards, tally, game.wanted);
        if outcome.solvable && game.wanted.easiest() {
            let pass = &self.passes[(score.cut >> 32) as usize];
            let combined = game.hands.unrank(game.cards - pass.indexed, score.cut % (1 << 32));
            let mut unmatched = combined.iter().peekable();
            let indexed: Vec<u64> = cards
                .iter()
                .copied()
                .filter(|card| unmatched.next_if_eq(&card).is_none())
                .collect();
            let tables = Tables { game, reach: &self.reach, need: &self.kept_needs[target] };
            let mut tracer = Tracer { tables, steps: Vec::with_capacity(2 * cards.len()) };
            tracer.hand(pass, &combined, &indexed, score.best as f64, &self.solver)?;
            let value = game.targets[target] as f64;
            outcome.witness =
                Some(assemble(tracer.steps, cards, |card| card as f64, value, &game.rules));
        }
        Ok(outcome)
    }
}
