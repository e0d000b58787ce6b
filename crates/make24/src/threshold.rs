//! `threshold`: the least hand size at which every hand is solvable, and what follows for more.
//!
//! Two equal or neighbouring cards make a 1 to multiply by, so a hand that has such a *pair* is
//! solvable if it is without them. Above some size every hand has a pair. From there the only
//! candidates are the unsolvable hands of two cards fewer with a pair added, and two clear sizes
//! in a row clear every larger one.

use std::collections::BTreeSet;

use make24_census::{Census, Columns, Game, Progress, Resources, Rows, Silent, Source};
use make24_core::{Error, Hands, MAX_CARDS, Op, Result, Solver, Tuning, Wanted, hand_text};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use crate::report::{Report, grouped, row, table};

/// Without `--max-cards`, a size that needs a census is tried only up to this many hands.
const MOST_HANDS: u64 = 1_000_000;
const DEFAULT_MAX_CARDS: usize = 24;
/// Unsolvable hands kept for each size. With more, later sizes take a census too.
const MOST_KEPT: usize = 200_000;

#[derive(Serialize)]
struct Size {
    cards: usize,
    hands: u64,
    unsolvable: u64,
    unsolvable_hands: Vec<String>,
    #[serde(skip)]
    kept: BTreeSet<Vec<u64>>,
}

#[derive(Serialize)]
pub(crate) struct Threshold {
    target: i64,
    /// The least size with no unsolvable hand, if one was found.
    pub threshold: Option<usize>,
    /// The least size from which no checked size has an unsolvable hand.
    holds_from: Option<usize>,
    /// `argument`, `deck` when it has no larger hand, or `unchecked`.
    larger_sizes: &'static str,
    explanation: String,
    sizes: Vec<Size>,
}

struct Finder<'a> {
    game: Game,
    hands: Hands,
    resources: &'a Resources,
    sizes: Vec<Size>,
}

impl Finder<'_> {
    /// The size from which every hand has a pair, if the rules let a pair be thrown away.
    fn pairs_from(&self) -> Option<usize> {
        let runs = self.game.deck.values().chunk_by(|a, b| a + 1 == *b);
        let without_a_pair: usize = runs.map(|run| run.len().div_ceil(2)).sum();
        [Op::Add, Op::Sub, Op::Mul, Op::Div]
            .iter()
            .all(|&op| self.game.rules.ops.has(op))
            .then_some(without_a_pair + 1)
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
        let census = Census::plan(game, Columns::LEAST, self.resources.clone())?;
        let failing = |slices: &[Rows]| {
            let rows = slices.iter().flat_map(|rows| rows.cards.chunks(cards).zip(&rows.solvable));
            Ok(rows.filter(|row| !row.1).map(|row| row.0.to_vec()).collect::<Vec<_>>())
        };
        let mut kept = BTreeSet::new();
        let summary = Source::ready(&census, &Silent)?.stream(
            &census.all_hands(),
            &Silent,
            failing,
            |_, found| {
                kept.extend(found.into_iter().take(MOST_KEPT - kept.len()));
                Ok(())
            },
        )?;
        Ok((summary.unsolvable(), kept))
    }

    fn by_adding_pairs(&self, smaller: &BTreeSet<Vec<u64>>) -> Result<(u64, BTreeSet<Vec<u64>>)> {
        let mut candidates = BTreeSet::new();
        for (hand, &card) in smaller
            .iter()
            .flat_map(|hand| self.game.deck.values().iter().map(move |card| (hand, card)))
        {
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
        let tuning =
            Tuning { depth: 4, ..Tuning::within(self.resources.memory, self.resources.threads) };
        let solver =
            Solver::new(self.game.rules, Wanted::default(), tuning, self.resources.cancel.clone());
        let failing = |hand: Vec<u64>| {
            solver
                .solve(&hand, &self.game.targets)
                .map(|found| (!found[0].solvable).then_some(hand))
                .transpose()
        };
        let kept: BTreeSet<_> =
            candidates.into_par_iter().filter_map(failing).collect::<Result<_>>()?;
        Ok((kept.len() as u64, kept))
    }

    /// Checks sizes until the question is settled, and says how it ended.
    fn run(
        &mut self,
        max_cards: Option<usize>,
        listed: usize,
        progress: &dyn Progress,
    ) -> Result<(&'static str, String)> {
        for cards in 1.. {
            let clear = |back: usize| {
                cards > back && self.unsolvable(cards - back).is_some_and(BTreeSet::is_empty)
            };
            let paired = self.pairs_from().is_some_and(|from| cards >= from);
            let unchecked = |why: &str| {
                Ok(("unchecked", format!("sizes were checked only up to {}: {why}", cards - 1)))
            };
            if self.game.deck.size() == Some(cards as u64 - 1) {
                return Ok(("deck", "every size that the deck can deal was checked".into()));
            } else if !self.game.rules.use_all && clear(1) {
                return Ok((
                    "argument",
                    "every larger size follows by argument: the extra cards need not be used"
                        .into(),
                ));
            } else if paired && clear(1) && clear(2) {
                let why = "has two equal or neighbouring cards, which make a 1 to multiply by";
                let (a, b) = (cards - 2, cards - 1);
                return Ok((
                    "argument",
                    format!(
                        "every larger size follows by argument: sizes {a} and {b} were checked, and a larger hand {why}"
                    ),
                ));
            } else if cards > max_cards.unwrap_or(DEFAULT_MAX_CARDS) {
                return unchecked("--max-cards goes further");
            }
            progress.phase(&format!("{cards} cards for {}", self.game.targets[0]));
            let hands = self.hands.count(cards);
            let found = match self.unsolvable(cards.saturating_sub(2)).filter(|_| paired) {
                Some(smaller) => self.by_adding_pairs(smaller),
                None if max_cards.is_none() && hands > MOST_HANDS => {
                    return unchecked(
                        "the next has over a million hands; --max-cards goes further",
                    );
                }
                None => self.by_census(cards),
            };
            let (unsolvable, kept) = match found {
                Err(Error::Refused(why)) if cards > 1 => return unchecked(&why),
                found => found?,
            };
            let unsolvable_hands = kept.iter().take(listed).map(|hand| hand_text(hand)).collect();
            self.sizes.push(Size { cards, hands, unsolvable, unsolvable_hands, kept });
        }
        unreachable!("the loop ends at the greatest hand size")
    }
}

/// One threshold for each target, with up to `listed` unsolvable hands of each size.
pub(crate) fn find(
    game: &Game,
    max_cards: Option<usize>,
    listed: usize,
    resources: &Resources,
    progress: &dyn Progress,
) -> Result<Vec<Threshold>> {
    let max_cards = max_cards.map(|cards| cards.min(MAX_CARDS));
    let for_target = |&target: &i64| {
        let mut game = game.clone();
        game.targets = vec![target];
        let hands = Hands::new(game.deck.clone(), max_cards.unwrap_or(DEFAULT_MAX_CARDS));
        let mut finder = Finder { game, hands, resources, sizes: Vec::new() };
        let (larger_sizes, explanation) = finder.run(max_cards, listed, progress)?;
        let mut sizes = finder.sizes;
        sizes.iter_mut().for_each(|size| size.kept.clear());
        let threshold = sizes.iter().find(|size| size.unsolvable == 0).map(|size| size.cards);
        let holds_from = sizes
            .iter()
            .rev()
            .take_while(|size| size.unsolvable == 0)
            .last()
            .map(|size| size.cards);
        Ok(Threshold { target, threshold, holds_from, larger_sizes, explanation, sizes })
    };
    resources.install(|| game.targets.iter().map(for_target).collect())
}

pub(crate) fn report(all: &[Threshold]) -> Report {
    let mut lines = Vec::new();
    for found in all {
        let target = found.target;
        lines.push(match found.threshold {
            Some(cards) => {
                format!("threshold for {target}: every hand of {cards} cards is solvable")
            }
            None => format!("threshold for {target}: none found"),
        });
        if all.len() == 1 {
            let line = |size: &Size| {
                let more = if (size.unsolvable_hands.len() as u64) < size.unsolvable {
                    ", …"
                } else {
                    ""
                };
                row![
                    size.cards,
                    grouped(size.hands),
                    grouped(size.unsolvable),
                    size.unsolvable_hands.join(", ") + more
                ]
            };
            lines.extend(table(
                ">>><",
                [row!["cards", "hands", "unsolvable", ""]]
                    .into_iter()
                    .chain(found.sizes.iter().map(line)),
            ));
        }
        if found.holds_from != found.threshold {
            let again =
                found.holds_from.map_or(String::new(), |cards| format!(", until {cards} cards"));
            lines.push(format!("  but some larger hands are unsolvable{again}"));
        }
        lines.push(format!("  {}", found.explanation));
    }
    let json = if let [found] = all { json!(found) } else { json!(all) };
    Report { lines, json, no: all.iter().any(|found| found.threshold.is_none()) }
}
