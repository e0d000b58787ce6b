//! The puzzles of one hand size and one kind, solvable or not, in the order in which they are found.
//!
//! Draw number n deals a hand and picks a target, from a random sequence of its own. It finds a
//! puzzle if that is new and the [`Filter`] accepts it. So every acceptable puzzle is as likely as
//! its hand, and the order depends on the seed alone, however the draws are shared among threads.
//!
//! Drawing ends once there have been as many draws as the game has puzzles, or when it has gone too
//! long with no find. In a small game, every puzzle that is left is then examined. Those are ordered
//! as further draws would have found them, by a race: each arrives after an exponential time, at a
//! rate in proportion to its chance (Efraimidis and Spirakis, 2006).

use std::ops::Range;
use std::time::Duration;

use indexmap::IndexMap;
use make24_core::{Cancel, Chance, RandomDealer, parallel};
use rustc_hash::FxBuildHasher;

use crate::filter::Filter;
use crate::millionths::Millionths;
use crate::pace::Pace;
use crate::random::{Purpose, Random};
use crate::stall::Stall;
use crate::turns::{self, Turns};
use crate::{Puzzle, Result, SampleError, TooFew};
use make24_census::Game;

/// The most puzzles that are examined at once, and the tasks that share them. Neither changes a row.
const MOST_AT_ONCE: u64 = 1 << 18;
const TASKS: u64 = 256;
/// The first draws are few, so that there is soon some progress to report.
const FIRST_DRAWS: u64 = 64;
/// A game is small if it has no more puzzles than this many times the most barren draws.
const SMALL_GAME_FACTOR: u64 = 4;
/// Where a game's hands are equally likely and have no more cards than this in all, they are listed,
/// since picking one is several times quicker than dealing it. Rows depend on this number.
const MOST_LISTED_CARDS: u64 = 1 << 20;

/// The cards in the list of a stratum's hands, or 0 if it has none.
pub(crate) fn listed_cards(game: &Game, chance: Chance) -> usize {
    let cards = game.dealer().count().saturating_mul(game.cards as u64);
    if chance == Chance::Hand && cards <= MOST_LISTED_CARDS { cards as usize } else { 0 }
}

/// Why a stratum has no more puzzles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// Every puzzle of the game was examined.
    NoMore,
    /// This many draws in a row found nothing new.
    GaveUp(u64),
}

/// What all the strata of one kind share.
pub(crate) struct Drawing<'s> {
    pub filter: Filter<'s>,
    pub dealer: &'s RandomDealer,
    pub chance: Chance,
    /// Each target is to have equally many puzzles.
    pub evens_targets: bool,
    pub seed: u64,
    /// No stratum is asked for more puzzles.
    pub most: usize,
    pub cancel: &'s Cancel,
    /// How long a stratum may find nothing before the sample is refused.
    pub patience: Duration,
    pub pace: &'s Pace<'s>,
}

impl Drawing<'_> {
    /// Deals one hand of `game` into `cards`.
    #[inline]
    pub fn deal(&self, game: &Game, random: &mut Random, cards: &mut Vec<u64>) {
        self.dealer.deal(game.cards, || random.uniform(), cards);
        if game.rules.order.is_fixed() {
            random.shuffle(cards);
        }
    }
}

pub(crate) struct Stratum<'s> {
    pub game: &'s Game,
    drawing: &'s Drawing<'s>,
    pub random: Random,
    /// The puzzles found, each with how hard it is.
    pub found: IndexMap<Puzzle, Millionths, FxBuildHasher>,
    /// Set once it can find no more.
    pub end: Option<End>,
    /// The stratum's hands end to end, where they are listed.
    listed: Vec<u64>,
    /// The game's pairs of hand and target. It saturates.
    puzzles: u64,
    draws: u64,
    /// The draws up to and including the last find.
    fruitful_draws: u64,
    stall: Stall,
    /// With even targets, these take the place of the draws.
    turns: Option<Turns<'s>>,
}

impl<'s> Stratum<'s> {
    pub fn new(game: &'s Game, drawing: &'s Drawing<'s>) -> Self {
        let of_size = Random::new(drawing.seed).branch(game.cards as u64);
        let (dealer, listed_hands) =
            (game.dealer(), listed_cards(game, drawing.chance) / game.cards);
        Self {
            game,
            drawing,
            random: of_size.branch(drawing.filter.solvable.into()),
            found: IndexMap::default(),
            end: (!drawing.dealer.has_hands(game.cards)).then_some(End::NoMore),
            listed: dealer.deal(0..listed_hands as u64).flat_map(|(_, hand)| hand).collect(),
            puzzles: dealer.count().saturating_mul(game.targets.len() as u64),
            draws: 0,
            fruitful_draws: 0,
            turns: (drawing.evens_targets && game.targets.len() > 1)
                .then(|| Turns::of_targets(game, drawing)),
            stall: Stall::new(drawing.patience, drawing.filter.keep.texts().count()),
        }
    }

    /// Goes on until it has found `wanted` or more, or can find no more.
    pub fn fill(&mut self, wanted: usize) -> Result<()> {
        let most_barren = self.drawing.filter.most_barren_draws(self.game);
        self.stall.end();
        while self.found.len() < wanted && self.end.is_none() {
            let before = self.found.len();
            self.drawing.cancel.check()?;
            let allowed = self.puzzles.min(self.fruitful_draws + most_barren) - self.draws;
            if let Some(turns) = &mut self.turns {
                if turns.are_over() {
                    self.end = Some(End::GaveUp(turns::MOST_BARREN_DRAWS));
                } else {
                    let count = (wanted - self.found.len()).min(MOST_AT_ONCE as usize);
                    self.found.extend(turns.take(count, self.drawing, &self.stall)?);
                }
            } else if allowed > 0 {
                self.draw(self.draws_to_try(wanted).min(allowed))?;
            } else if self.puzzles <= self.draws.max(SMALL_GAME_FACTOR * most_barren) {
                self.examine_the_rest()?;
                self.end = Some(End::NoMore);
            } else {
                self.end = Some(End::GaveUp(most_barren));
            }
            let finds = self.found.len().min(wanted) - before;
            self.drawing.pace.add(self.game.cards, self.drawing.filter.solvable, finds);
        }
        Ok(())
    }

    /// About as many as will find the rest, but no more than double those so far.
    fn draws_to_try(&self, wanted: usize) -> u64 {
        let lacking = (wanted - self.found.len()) as u64;
        let draws_per_find = self.draws / (self.found.len() as u64 + 1) + 1;
        lacking.saturating_mul(draws_per_find).min(self.draws.max(FIRST_DRAWS)).min(MOST_AT_ONCE)
    }

    fn examine(&self, cards: &[u64], target: i64) -> Result<Option<(Puzzle, Millionths)>> {
        let filter = &self.drawing.filter;
        if !filter.may_accept(self.game, cards, target) {
            return Ok(None);
        }
        let puzzle = Puzzle { cards: cards.into(), target };
        if self.found.contains_key(&puzzle) {
            return Ok(None);
        }
        match filter.accept(self.game, &puzzle)? {
            Ok(hardness) => {
                self.stall.end();
                Ok(Some((puzzle, hardness)))
            }
            Err(miss) if self.stall.outlasts_patience(miss) => {
                let seconds = self.drawing.patience.as_secs();
                Err(SampleError::OutOfPatience { starved: self.starved(), seconds })
            }
            Err(_) => Ok(None),
        }
    }

    /// What the stratum has sought in vain since its last find.
    pub fn starved(&self) -> TooFew {
        let Filter { solvable, keep, .. } = &self.drawing.filter;
        let test = self.stall.starved_test().and_then(|at| keep.texts().nth(at));
        TooFew { cards: self.game.cards, solvable: *solvable, test }
    }

    /// The hands of these draws, end to end, and their targets.
    fn pick(&self, numbers: Range<u64>) -> (Vec<u64>, Vec<i64>) {
        let Game { cards, targets, .. } = self.game;
        let (draws, listed_hands) =
            (self.random.for_purpose(Purpose::Draws), self.listed.len() / cards);
        let (mut hands, mut dealt, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        let pick_one = |number| {
            let mut random = draws.branch(number);
            if listed_hands > 0 {
                starts.push(cards * random.below(listed_hands));
            } else {
                self.drawing.deal(self.game, &mut random, &mut dealt);
                hands.extend(&dealt);
            }
            targets[random.below(targets.len())]
        };
        let targets: Vec<_> = numbers.map(pick_one).collect();
        // One card of every listed hand at a time, so that the misses of the cache overlap.
        hands.resize(cards * targets.len(), 0);
        for at in 0..*cards {
            for (hand, start) in hands.chunks_exact_mut(*cards).zip(&starts) {
                hand[at] = self.listed[start + at];
            }
        }
        (hands, targets)
    }

    fn draw(&mut self, count: u64) -> Result<()> {
        let (first, end, per_task) = (self.draws, self.draws + count, count.div_ceil(TASKS));
        let task = |start: u64| {
            let (hands, targets) = self.pick(start..end.min(start + per_task));
            let mut finds = Vec::new();
            for ((hand, target), number) in hands.chunks(self.game.cards).zip(targets).zip(start..)
            {
                finds.extend(self.examine(hand, target)?.map(|find| (number, find)));
            }
            Ok(finds)
        };
        let finds: Result<_> = parallel::try_map((first..end).step_by(per_task as usize), task);
        for (number, (puzzle, hardness)) in finds?.into_iter().flatten() {
            if self.found.insert(puzzle, hardness).is_none() {
                self.fruitful_draws = number + 1;
            }
        }
        self.draws = end;
        Ok(())
    }

    fn examine_the_rest(&mut self) -> Result<()> {
        let (dealer, targets) = (self.game.dealer(), &self.game.targets);
        let race = self.random.for_purpose(Purpose::Race);
        let of_hand = |(id, cards): (u64, Vec<u64>)| {
            let mut finds = Vec::new();
            for (at, &target) in targets.iter().enumerate() {
                finds.extend(self.examine(&cards, target)?.map(|find| {
                    // The system's own logarithm may round in another way on another machine.
                    let wait = -libm::log(1.0 - race.branch(id).branch(at as u64).uniform());
                    (wait / self.drawing.dealer.chance_of(&cards), find)
                }));
            }
            Ok(finds)
        };
        let hands_at_once = (MOST_AT_ONCE / targets.len() as u64).max(1);
        let room = self.drawing.most - self.found.len();
        let mut arrivals: Vec<(f64, (Puzzle, Millionths))> = Vec::new();
        for start in (0..dealer.count()).step_by(hands_at_once as usize) {
            self.drawing.cancel.check()?;
            let hands =
                Vec::from_iter(dealer.deal(start..dealer.count().min(start + hands_at_once)));
            let finds = parallel::try_map::<_, _, SampleError>(hands, of_hand)?;
            arrivals.extend(finds.into_iter().flatten());
            arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));
            arrivals.truncate(room);
        }
        self.found.extend(arrivals.into_iter().map(|(_, find)| find));
        Ok(())
    }
}
