//! Draws the sides of a split one after another, where sharing out drawn puzzles could not keep them
//! apart in their proportions.
//!
//! That is so when both hands and targets are held out, and when a hand may be played in part, so
//! that a puzzle gives away each larger one that contains it. Each hand, and each target if need be,
//! belongs to one side from the start. A side draws only its own, and passes over any puzzle that
//! contains one of an earlier side or is contained in one.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::random::{Purpose, Random};
use crate::split::{SplitBy, apportion};
use crate::{Drawn, Puzzle, Result, SampleError, SampleRequest};

// The branches of the random stream. A change to one would change every split that is drawn.
const TARGETS_BRANCH: u64 = 0;
const HANDS_BRANCH: u64 = 1;
const SEEDS_BRANCH: u64 = 2;

/// What one side draws.
pub(crate) struct Allotment {
    pub side: usize,
    pub seed: u64,
    pub solvable: usize,
    pub unsolvable: usize,
    pub territory: Territory,
}

/// The puzzles that a side may have. By default that is all of them.
#[derive(Default)]
pub(crate) struct Territory {
    /// Each hand has a lot from 0 to 1, which follows from this sequence. These lots are the side's.
    hands: Option<(Random, std::ops::Range<f64>)>,
    targets: Option<FxHashSet<i64>>,
    /// The hands of the earlier sides, by target.
    taken: Option<FxHashMap<i64, Vec<Taken>>>,
}

struct Taken {
    /// A bit for each card, which rules out nearly every pair at once.
    bits: u64,
    sorted_cards: Box<[u64]>,
}

impl Taken {
    fn new(cards: &[u64]) -> Self {
        let mut sorted_cards = Box::<[u64]>::from(cards);
        sorted_cards.sort_unstable();
        Self { bits: cards.iter().fold(0, |bits, card| bits | 1 << (card % 64)), sorted_cards }
    }

    fn contains(&self, other: &Self) -> bool {
        let mut own = self.sorted_cards.iter();
        other.bits & !self.bits == 0
            && other.sorted_cards.iter().all(|card| own.any(|own| own == card))
    }
}

impl Territory {
    pub fn has_target(&self, target: i64) -> bool {
        self.targets.as_ref().is_none_or(|targets| targets.contains(&target))
    }

    pub fn has_hand(&self, cards: &[u64]) -> bool {
        self.hands.as_ref().is_none_or(|(random, lots)| {
            lots.contains(
                &cards.iter().fold(*random, |random, &card| random.branch(card)).uniform(),
            )
        })
    }

    /// Keeps the territory clear of the puzzles of the `earlier` sides, if the game needs that.
    pub fn avoid(&mut self, earlier: &[Drawn]) {
        let Some(taken) = &mut self.taken else { return };
        for Drawn { puzzle, .. } in earlier {
            taken.entry(puzzle.target).or_default().push(Taken::new(&puzzle.cards));
        }
    }

    /// Whether an earlier side has a puzzle with this target, and one hand contains the other.
    pub fn overlaps(&self, puzzle: &Puzzle) -> bool {
        self.taken.as_ref().and_then(|taken| taken.get(&puzzle.target)).is_some_and(|taken| {
            let own = Taken::new(&puzzle.cards);
            taken.iter().any(|other| own.contains(other) || other.contains(&own))
        })
    }
}

impl SampleRequest {
    fn split_by(&self) -> SplitBy {
        self.options.split_by.unwrap_or_default()
    }

    /// Whether a puzzle could give away a larger one on another side.
    fn has_nested_puzzles(&self) -> bool {
        !self.largest_game().rules.use_all
            && self.games.len() > 1
            && matches!(self.split_by(), SplitBy::Hand | SplitBy::Puzzle)
    }

    pub(crate) fn draws_by_side(&self) -> bool {
        self.options.sides.len() > 1
            && (self.split_by() == SplitBy::HandAndTarget || self.has_nested_puzzles())
    }

    /// What is drawn, in order. The smallest side comes first, so that it is the least narrowed.
    pub(crate) fn allotments(&self) -> Result<Vec<Allotment>> {
        let (all, unsolvable) = (self.puzzles, self.unsolvable());
        if !self.draws_by_side() {
            let territory = Territory::default();
            return Ok(vec![Allotment {
                side: 0,
                seed: self.seed,
                solvable: all - unsolvable,
                unsolvable,
                territory,
            }]);
        }
        let (sides, holds_out_targets) =
            (&self.options.sides, self.split_by() == SplitBy::HandAndTarget);
        let too_few = |groups, by| SampleError::TooFewGroups { groups, by, sides: sides.len() };
        let proportions = Vec::from_iter(sides.iter().map(|side| side.proportion as f64));
        let rows = apportion(all, &proportions).ok_or(too_few(all, "puzzle"))?;
        // A side with a share s of both the hands and the targets has s² of the puzzles.
        let root =
            |proportion: &f64| if holds_out_targets { proportion.sqrt() } else { *proportion };
        let shares = Vec::from_iter(proportions.iter().map(root));
        let lot = |side: usize| shares[..side].iter().sum::<f64>() / shares.iter().sum::<f64>();

        let random = Random::new(self.seed).for_purpose(Purpose::Sides);
        let mut targets = self.largest_game().targets.to_vec();
        random.branch(TARGETS_BRANCH).shuffle(&mut targets);
        let target_counts = holds_out_targets
            .then(|| apportion(targets.len(), &shares).ok_or(too_few(targets.len(), "target")));
        let target_counts = target_counts.transpose()?;
        let unsolvable_before = |side: usize| {
            (rows[..side].iter().sum::<usize>() as u128 * unsolvable as u128 / all as u128) as usize
        };
        let allotment = |side: usize| {
            let unsolvable = unsolvable_before(side + 1) - unsolvable_before(side);
            let territory = Territory {
                hands: (self.split_by() != SplitBy::Puzzle)
                    .then(|| (random.branch(HANDS_BRANCH), lot(side)..lot(side + 1))),
                targets: target_counts
                    .as_ref()
                    .map(|counts| targets.drain(..counts[side]).collect()),
                taken: self.has_nested_puzzles().then(FxHashMap::default),
            };
            let seed = random.branch(SEEDS_BRANCH).branch(side as u64).word();
            Allotment { side, seed, solvable: rows[side] - unsolvable, unsolvable, territory }
        };
        let mut allotments = Vec::from_iter((0..sides.len()).map(allotment));
        allotments.sort_by_key(|allotment| rows[allotment.side]);
        Ok(allotments)
    }
}
