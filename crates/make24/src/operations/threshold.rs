//! `threshold`: the least hand size at which every hand is solvable, and what follows for more.
//!
//! Two equal or neighbouring cards make a 1 to multiply by, so a hand that has such a *pair* is
//! solvable if it is without them. Above some size every hand has a pair. From there the only
//! candidates are the unsolvable hands of two cards fewer with a pair added, and two clear sizes
//! in a row clear every larger one.

use std::collections::BTreeSet;

use make24_census::{
    Census, Column, Destination, Game, GivenGame, GivenHands, Request, Rows, Shortage, Silent,
};
use make24_core::{Error, MAX_CARDS, Multisets, Ops, Wanted, hand_text, parallel};
use serde::Serialize;

use super::{Failure, Job, Result};

/// Without `--max-cards`, a size that needs a census is tried only up to this many hands.
const MOST_HANDS: u64 = 1_000_000;
/// The unsolvable hands of each size that are listed, unless the user says.
pub const DEFAULT_LISTED: usize = 10;
const DEFAULT_MAX_CARDS: usize = 24;
/// Unsolvable hands kept for each size. With more, later sizes take a census too.
const MOST_KEPT: usize = 200_000;
/// A hand in a set or a list, beside its cards.
const KEPT_BYTES: usize = 80;

/// One size that was checked.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct Size {
    pub cards: usize,
    pub hands: u64,
    pub unsolvable: u64,
    /// The first few.
    pub unsolvable_hands: Vec<String>,
    /// Hands that are held only while a larger size may need them.
    #[serde(skip)]
    kept: BTreeSet<Vec<u64>>,
}

/// What is known of the sizes beyond those that were checked.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LargerSizes {
    /// The larger sizes follow from those that were checked.
    Argument,
    /// The deck has none.
    Deck,
    /// Nothing.
    Unchecked,
}

/// The result for one target.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct Threshold {
    pub target: i64,
    /// The least size with no unsolvable hand, if one was found.
    pub threshold: Option<usize>,
    /// The least size from which no checked size has an unsolvable hand.
    pub holds_from: Option<usize>,
    pub larger_sizes: LargerSizes,
    pub explanation: String,
    pub sizes: Vec<Size>,
    /// More memory would have let it check further.
    #[serde(skip)]
    pub lacked_memory: bool,
}

/// The bytes of this many hands of `cards` cards.
fn hand_bytes(hands: usize, cards: usize) -> usize {
    hands * (KEPT_BYTES + size_of::<u64>() * cards)
}

fn held_bytes(sizes: &[Size]) -> usize {
    sizes
        .iter()
        .map(|size| hand_bytes(1 + size.kept.len() + size.unsolvable_hands.len(), size.cards))
        .sum()
}

/// Checks one size after another, for one target.
struct Climb<'a> {
    game: Game,
    hands: Multisets,
    job: Job<'a>,
    /// The memory that the results of earlier targets hold.
    earlier_bytes: usize,
    lacked_memory: bool,
    sizes: Vec<Size>,
}

impl Climb<'_> {
    fn held_bytes(&self) -> usize {
        self.earlier_bytes + held_bytes(&self.sizes)
    }

    fn begin_size(&self, cards: usize, seconds: f64) {
        self.job.progress.announce(seconds);
        self.job.progress.phase(&format!("{cards} cards for {}", self.game.targets[0]), seconds);
    }

    /// The size from which every hand has a pair, if the rules let a pair be thrown away.
    fn pairs_from(&self) -> Option<usize> {
        let runs = self.game.deck.values().chunk_by(|a, b| a + 1 == *b);
        let without_a_pair: usize = runs.map(|run| run.len().div_ceil(2)).sum();
        (self.game.rules.ops.basic() == Ops::BASIC).then_some(without_a_pair + 1)
    }

    /// Every unsolvable hand of this size, if they were all kept. One card is no step, so a
    /// solvable card may be a value that no step can give, and nothing follows from it.
    fn unsolvable(&self, cards: usize) -> Option<&BTreeSet<Vec<u64>>> {
        let size = self.sizes.get(cards.checked_sub(1)?).filter(|_| cards > 1)?;
        (size.kept.len() as u64 == size.unsolvable).then_some(&size.kept)
    }

    fn by_census(&self, cards: usize) -> Result<(u64, BTreeSet<Vec<u64>>)> {
        let mut game = self.game.clone();
        game.cards = cards;
        let most_kept = MOST_KEPT.min(self.hands.count(cards) as usize);
        let kept_bytes = (self.held_bytes() + hand_bytes(most_kept, cards)) as f64;
        let request = Request {
            game,
            columns: Column::LEAST,
            method: None,
            destination: Destination::Caller { kept_bytes },
        };
        let census = Census::plan(request, self.job.resources.clone())?;
        census.note_slowness(self.job.progress);
        self.begin_size(cards, census.times.total());
        let failing = |rows: &Rows<'_>| {
            let unsolvable = rows.by_hand().filter(|(_, solvable)| !solvable[0]);
            unsolvable.map(|(hand, _)| hand.cards.clone()).collect::<Vec<_>>()
        };
        let mut kept = BTreeSet::new();
        let summary = census.gather(&Silent, failing, |found| {
            kept.extend(found.into_iter().take(MOST_KEPT - kept.len()));
        })?;
        Ok((summary.unsolvable(), kept))
    }

    fn by_adding_pairs(
        &self,
        smaller: &BTreeSet<Vec<u64>>,
        cards: usize,
    ) -> Result<(u64, BTreeSet<Vec<u64>>)> {
        self.begin_size(cards, 0.0);
        let resources = self.job.resources;
        // The candidates are held as a set, as a list for the threads, and as those that fail.
        let budget = |candidates: usize| {
            GivenHands::new(
                &self.game,
                resources,
                self.held_bytes() + 2 * hand_bytes(candidates, cards),
            )
        };
        let mut candidates = BTreeSet::new();
        for (hand, &card) in smaller
            .iter()
            .flat_map(|hand| self.game.deck.values().iter().map(move |card| (hand, card)))
        {
            resources.cancel.check()?;
            budget(candidates.len()).check("this size", || 0.0)?;
            for pair in [[card, card], [card, card + 1]] {
                let mut larger = [&hand[..], &pair].concat();
                larger.sort_unstable();
                let without = |at: usize| [&larger[..at], &larger[at + 2..]].concat();
                let mut pairs =
                    (0..larger.len() - 1).filter(|&at| larger[at + 1] - larger[at] <= 1);
                if self.hands.rank(&larger).is_some()
                    && pairs.all(|at| smaller.contains(&without(at)))
                {
                    candidates.insert(larger);
                }
            }
        }
        let solver = budget(candidates.len()).deck_solver(Wanted::NONE);
        let solve =
            |hand: &Vec<u64>| solver.solve(hand, &self.game.targets).map(|found| found[0].solvable);
        let mut solvable = parallel::try_map(&candidates, solve)?.into_iter();
        candidates.retain(|_| solvable.next() == Some(false));
        Ok((candidates.len() as u64, candidates))
    }

    /// Checks sizes until the question is settled, and says how it ended.
    fn run(&mut self, max_cards: Option<usize>, listed: usize) -> Result<(LargerSizes, String)> {
        for cards in 1.. {
            let clear = |back: usize| {
                cards > back && self.unsolvable(cards - back).is_some_and(BTreeSet::is_empty)
            };
            let paired = self.pairs_from().is_some_and(|from| cards >= from);
            let unchecked = |why: &str| {
                Ok((
                    LargerSizes::Unchecked,
                    format!("sizes were checked only up to {}: {why}", cards - 1),
                ))
            };
            if self.game.deck.size() == Some(cards as u64 - 1) {
                return Ok((
                    LargerSizes::Deck,
                    "every size that the deck can deal was checked".into(),
                ));
            } else if !self.game.rules.use_all && clear(1) {
                return Ok((
                    LargerSizes::Argument,
                    "every larger size follows by argument: the extra cards need not be used"
                        .into(),
                ));
            } else if paired && clear(1) && clear(2) {
                let why = "has two equal or neighbouring cards, which make a 1 to multiply by";
                let (a, b) = (cards - 2, cards - 1);
                return Ok((
                    LargerSizes::Argument,
                    format!(
                        "every larger size follows by argument: sizes {a} and {b} were checked, and a larger hand {why}"
                    ),
                ));
            } else if cards > max_cards.unwrap_or(DEFAULT_MAX_CARDS) {
                return unchecked("--max-cards goes further");
            }
            let hands = self.hands.count(cards);
            let found = match self.unsolvable(cards.saturating_sub(2)).filter(|_| paired) {
                Some(smaller) => self.by_adding_pairs(smaller, cards),
                None if max_cards.is_none() && hands > MOST_HANDS => {
                    return unchecked(
                        "the next has over a million hands; --max-cards goes further",
                    );
                }
                None => self.by_census(cards),
            };
            let (unsolvable, kept) = match found {
                Err(failure) if failure.is_lack_of_memory() => {
                    // What the sizes after this one will need is not known.
                    let shortage = Shortage::unknown("the next size", self.job.resources);
                    if cards == 1 {
                        return Err(shortage.into());
                    }
                    self.lacked_memory = true;
                    self.job
                        .progress
                        .note(&format!("the memory allows hands of only {} cards", cards - 1));
                    return unchecked(&shortage.to_string());
                }
                Err(limit @ (Failure::Plan(_) | Failure::Stopped(Error::TooManySubHands(_))))
                    if cards > 1 =>
                {
                    return unchecked(&limit.to_string());
                }
                found => found?,
            };
            let unsolvable_hands = kept.iter().take(listed).map(|hand| hand_text(hand)).collect();
            self.sizes.push(Size { cards, hands, unsolvable, unsolvable_hands, kept });
            if let [.., unneeded, _, _] = &mut self.sizes[..] {
                unneeded.kept.clear();
            }
        }
        unreachable!("the loop ends at the greatest hand size")
    }
}

/// One threshold for each target, with up to `listed` unsolvable hands of each size.
pub fn find(
    game: &GivenGame,
    max_cards: Option<usize>,
    listed: usize,
    job: Job<'_>,
) -> Result<Vec<Threshold>> {
    game.refuse_fixed_order("threshold")?;
    let game = game.for_dealt_hands()?;
    let max_cards = max_cards.map(|cards| cards.min(MAX_CARDS));
    let largest = max_cards.unwrap_or(DEFAULT_MAX_CARDS);
    let mut earlier_bytes = game.bytes() + Multisets::bytes(&game.deck, largest);
    let for_target = |&target: &i64| {
        let game = game.with_targets([target]);
        let hands = Multisets::new(game.deck.clone(), largest);
        let mut climb =
            Climb { game, hands, job, earlier_bytes, lacked_memory: false, sizes: Vec::new() };
        let (larger_sizes, explanation) = climb.run(max_cards, listed)?;
        let mut sizes = climb.sizes;
        sizes.iter_mut().for_each(|size| size.kept.clear());
        earlier_bytes += held_bytes(&sizes) + size_of::<Threshold>() + explanation.len();
        let is_clear = |size: &&Size| size.unsolvable == 0;
        let threshold = sizes.iter().find(is_clear).map(|size| size.cards);
        let holds_from = sizes.iter().rev().take_while(is_clear).last().map(|size| size.cards);
        Ok(Threshold {
            target,
            threshold,
            holds_from,
            larger_sizes,
            explanation,
            sizes,
            lacked_memory: climb.lacked_memory,
        })
    };
    job.resources.install(|| game.targets.iter().map(for_target).collect())
}
