//! `threshold`: the least hand size at which every hand is solvable, and what follows for more.
//!
//! Two equal or neighbouring cards make a 1 to multiply by, so a hand that has such a *pair* is
//! solvable if it is without them. Above some size every hand has a pair. From there the only
//! candidates are the unsolvable hands of two cards fewer with a pair added, and two clear sizes
//! in a row clear every larger one.

mod failures;
mod hopeless;
pub mod table;

use std::collections::VecDeque;

use make24_census::{Game, GivenGame, Shortage};
use make24_core::{Error, MAX_CARDS, Multisets, Ops};
use serde::Serialize;

use self::failures::{Failures, Finder};
use super::{Failure, Job, Result};

/// Without `--max-cards`, a size that needs a census is tried only up to this many hands.
const MOST_HANDS: u64 = 1_000_000;
/// The unsolvable hands of each size that are listed, unless the user says.
pub const DEFAULT_LISTED: usize = 10;
const DEFAULT_MAX_CARDS: usize = 24;
/// What the text of a hand that is listed takes, beside four bytes for each card.
const LISTED_BYTES: usize = 40;

#[derive(Clone, Serialize)]
pub struct Size {
    pub cards: usize,
    pub hands: u64,
    pub unsolvable: u64,
    /// The first few.
    pub unsolvable_hands: Vec<String>,
}

/// What is known of the sizes beyond those that were checked.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LargerSizes {
    /// The larger sizes follow from those that were checked.
    Argument,
    /// The deck has none.
    Deck,
    /// Nothing.
    Unchecked,
}

#[derive(Serialize)]
pub struct Threshold {
    pub target: i64,
    /// The least size with no unsolvable hand, if one was found.
    pub threshold: Option<usize>,
    /// The least size from which no checked size has an unsolvable hand.
    pub holds_from: Option<usize>,
    /// An unsolvable hand of the largest size at which one was found.
    pub largest_failure: Option<String>,
    pub larger_sizes: LargerSizes,
    pub explanation: String,
    pub sizes: Vec<Size>,
    /// More memory would have let it check further.
    #[serde(skip)]
    pub lacked_memory: bool,
}

/// How the sizes of one target came to an end.
type Ending = (LargerSizes, String);

fn unchecked(cards: usize, why: &str) -> Ending {
    (LargerSizes::Unchecked, format!("sizes were checked only up to {}: {why}", cards - 1))
}

/// Checks one size after another, for all the targets that are still open.
struct Climb<'a> {
    game: &'a Game,
    finder: Finder<'a>,
    job: Job<'a>,
    max_cards: Option<usize>,
    listed: usize,
    /// Is shown each result once it is final.
    settled: &'a (dyn Fn(&Threshold) + Sync),
    /// The size from which every hand has a pair, if the rules let a pair be thrown away.
    pairs_from: Option<usize>,
    /// The result so far for each target, and the positions of those that have not ended.
    results: Vec<Threshold>,
    open: Vec<u32>,
    /// The failures of the last two sizes, with the smaller first.
    recent: VecDeque<Failures>,
}

impl Climb<'_> {
    fn held_bytes(&self) -> usize {
        let of_size = |size: &Size| {
            size_of::<Size>() + size.unsolvable_hands.len() * (LISTED_BYTES + 4 * size.cards)
        };
        let sizes = self.results.iter().flat_map(|result| &result.sizes);
        Multisets::bytes(&self.game.deck, self.max_cards.unwrap_or(DEFAULT_MAX_CARDS))
            + size_of_val(&self.results[..])
            + 2 * sizes.map(of_size).sum::<usize>()
            + self.recent.iter().map(|failures| failures.bytes).sum::<usize>()
    }

    fn is_paired(&self, cards: usize) -> bool {
        self.pairs_from.is_some_and(|from| cards >= from)
    }

    fn end(&mut self, targets: &[u32], (larger_sizes, explanation): &Ending) {
        for &target in targets {
            let result = &mut self.results[target as usize];
            (result.larger_sizes, result.explanation) = (*larger_sizes, explanation.clone());
            (self.settled)(result);
        }
        self.open.retain(|target| targets.binary_search(target).is_err());
    }

    /// Why this size need not be checked for a target, or may not be.
    fn ending(&self, result: &Threshold, cards: usize) -> Result<Option<Ending>> {
        // One card is no step, so a solvable card may be a value that no step can give.
        let is_clear =
            |back: usize| cards > back + 1 && result.sizes[cards - back - 1].unsolvable == 0;
        let follows = |why: &str| {
            (LargerSizes::Argument, format!("every larger size follows by argument: {why}"))
        };
        Ok(Some(if self.game.deck.size() == Some(cards as u64 - 1) {
            (LargerSizes::Deck, "every size that the deck can deal was checked".into())
        } else if !self.game.rules.use_all && is_clear(1) {
            follows("the extra cards need not be used")
        } else if self.is_paired(cards) && is_clear(1) && is_clear(2) {
            let why = "has two equal or neighbouring cards, which make a 1 to multiply by";
            follows(&format!(
                "sizes {} and {} were checked, and a larger hand {why}",
                cards - 2,
                cards - 1
            ))
        } else if cards == 2
            && let Some(why) = hopeless::reason(self.game, result.target, self.job.resources)?
        {
            (LargerSizes::Argument, format!("no larger size can work: {why}"))
        } else if cards > self.max_cards.unwrap_or(DEFAULT_MAX_CARDS) {
            unchecked(cards, "--max-cards goes further")
        } else {
            return Ok(None);
        }))
    }

    /// Ends some targets if their work at this size has met a limit, and passes on any other failure.
    fn end_at_limit(&mut self, targets: &[u32], cards: usize, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(failure) if failure.is_lack_of_memory() => {
                // What the sizes after this one will need is not known.
                let shortage = Shortage::unknown("the next size", self.job.resources);
                if cards == 1 {
                    return Err(shortage.into());
                }
                targets
                    .iter()
                    .for_each(|&target| self.results[target as usize].lacked_memory = true);
                self.job
                    .progress
                    .note(&format!("the memory allows hands of only {} cards", cards - 1));
                self.end(targets, &unchecked(cards, &shortage.to_string()));
            }
            Err(limit @ (Failure::Plan(_) | Failure::Stopped(Error::TooManySubHands(_))))
                if cards > 1 =>
            {
                self.end(targets, &unchecked(cards, &limit.to_string()));
            }
            outcome => outcome?,
        }
        Ok(())
    }

    fn check_size(&mut self, cards: usize) -> Result<()> {
        let keeps = cards > 1 && self.is_paired(cards + 2);
        let (mut found, held_bytes) =
            (self.finder.begin(cards, self.listed.max(1), keeps), self.held_bytes());
        let smaller = self.recent.front().filter(|_| cards > 2);
        let (by_pairs, by_census): (Vec<u32>, Vec<u32>) = self
            .open
            .iter()
            .partition(|&&target| smaller.is_some_and(|smaller| smaller.is_kept[target as usize]));
        if let Some(smaller) = smaller.filter(|_| !by_pairs.is_empty()) {
            let outcome = self.finder.by_adding_pairs(&by_pairs, smaller, held_bytes, &mut found);
            self.end_at_limit(&by_pairs, cards, outcome)?;
        }
        if self.max_cards.is_none() && self.finder.hands.count(cards) > MOST_HANDS {
            let why = "the next has over a million hands; --max-cards goes further";
            self.end(&by_census, &unchecked(cards, why));
        } else if !by_census.is_empty() {
            let outcome = self.finder.by_census(&by_census, held_bytes, &mut found);
            self.end_at_limit(&by_census, cards, outcome)?;
        }
        for (target, size) in (0..).zip(std::mem::take(&mut found.sizes)) {
            if self.open.binary_search(&target).is_ok() {
                self.results[target as usize].add(size, self.listed);
            }
        }
        self.recent.push_back(found);
        self.recent.drain(..self.recent.len().saturating_sub(2));
        Ok(())
    }

    fn run(mut self) -> Result<Vec<Threshold>> {
        for cards in 1.. {
            for target in self.open.clone() {
                if let Some(ending) = self.ending(&self.results[target as usize], cards)? {
                    self.end(&[target], &ending);
                }
            }
            if self.open.is_empty() {
                break;
            }
            self.check_size(cards)?;
        }
        Ok(self.results)
    }
}

impl Threshold {
    fn new(target: i64) -> Self {
        let (threshold, holds_from, largest_failure, explanation, sizes, lacked_memory) =
            Default::default();
        let larger_sizes = LargerSizes::Unchecked;
        Self {
            target,
            threshold,
            holds_from,
            largest_failure,
            larger_sizes,
            explanation,
            sizes,
            lacked_memory,
        }
    }

    /// The size from which every hand is known to be solvable, however large.
    pub fn settled_from(&self) -> Option<usize> {
        self.holds_from.filter(|_| self.larger_sizes != LargerSizes::Unchecked)
    }

    fn add(&mut self, mut size: Size, listed: usize) {
        self.largest_failure =
            size.unsolvable_hands.first().cloned().or(self.largest_failure.take());
        size.unsolvable_hands.truncate(listed);
        let if_clear = (size.unsolvable == 0).then_some(size.cards);
        self.threshold = self.threshold.or(if_clear);
        self.holds_from = if_clear.and(self.holds_from.or(if_clear));
        self.sizes.push(size);
    }
}

/// One threshold for each target, with up to `listed` unsolvable hands of each size. Each is shown
/// to `settled` as soon as it is final.
pub fn find(
    game: &GivenGame,
    max_cards: Option<usize>,
    listed: usize,
    settled: &(dyn Fn(&Threshold) + Sync),
    job: Job<'_>,
) -> Result<Vec<Threshold>> {
    game.refuse_fixed_order("threshold")?;
    let game = &game.for_dealt_hands()?;
    let max_cards = max_cards.map(|cards| cards.min(MAX_CARDS));
    let runs = game.deck.values().chunk_by(|a, b| a + 1 == *b);
    let without_a_pair: usize = runs.map(|run| run.len().div_ceil(2)).sum();
    let climb = Climb {
        game,
        finder: Finder::new(game, max_cards.unwrap_or(DEFAULT_MAX_CARDS), job),
        job,
        max_cards,
        listed,
        settled,
        pairs_from: (game.rules.ops.basic() == Ops::BASIC).then_some(without_a_pair + 1),
        results: game.targets.iter().copied().map(Threshold::new).collect(),
        open: (0..game.targets.len() as u32).collect(),
        recent: VecDeque::new(),
    };
    job.resources.install(|| climb.run())
}
