//! Puzzles that are drawn for one size and target at a time, so that each gets its share.
//!
//! The sizes and targets take turns. Each turn asks for one more puzzle, and hands are dealt until one
//! is found. A size and target that yields no more passes its turns on. With `--weight target` each
//! target has one turn in a round. With `--match-targets` each solvable puzzle gives an unsolvable
//! one a turn.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use make24_core::parallel;

use crate::filter::Miss;
use crate::millionths::Millionths;
use crate::random::{Purpose, Random};
use crate::spread::Shortfall;
use crate::stall::Stall;
use crate::stratum::{Drawing, End};
use crate::{Drawn, Puzzle, Result, SampleError, TooFew};
use make24_census::Game;

/// One size and target is given up after this many draws in a row find nothing new. Rows depend on it.
pub(crate) const MOST_BARREN_DRAWS: u64 = 4_096;

/// A hand size and a target.
type Turn = (usize, i64);

/// The puzzles of one size and target.
struct Cell<'g> {
    game: &'g Game,
    target: i64,
    random: Random,
    wanted: usize,
    /// The puzzles found, each with how hard it is.
    found: IndexMap<Puzzle, Millionths>,
    is_spent: bool,
}

impl Cell<'_> {
    fn fill(&mut self, drawing: &Drawing<'_>, stall: &Stall) -> Result<()> {
        let (mut barren, mut cards, filter) = (0, Vec::new(), &drawing.filter);
        let starved = TooFew { cards: self.game.cards, solvable: filter.solvable, test: None };
        let count = |miss| match stall.outlasts_patience(miss) {
            true => Err(SampleError::OutOfPatience {
                starved: starved.clone(),
                seconds: drawing.patience.as_secs(),
            }),
            false => Ok(()),
        };
        while self.found.len() < self.wanted && !self.is_spent {
            drawing.cancel.check()?;
            drawing.deal(self.game, &mut self.random, &mut cards);
            barren += 1;
            let candidate = filter
                .may_accept(self.game, &cards, self.target)
                .then(|| Puzzle { cards: cards[..].into(), target: self.target })
                .filter(|puzzle| !self.found.contains_key(puzzle));
            if let Some(puzzle) = candidate {
                match filter.accept(self.game, &puzzle)? {
                    Ok(hardness) => {
                        stall.end();
                        self.found.insert(puzzle, hardness);
                        barren = 0;
                    }
                    Err(miss) => count(miss)?,
                }
            }
            self.is_spent = barren == MOST_BARREN_DRAWS;
            if self.is_spent {
                count(Miss::OtherKind)?;
            }
        }
        Ok(())
    }
}

fn random_of((cards, target): Turn, purpose: Purpose, drawing: &Drawing<'_>) -> Random {
    Random::new(drawing.seed)
        .for_purpose(purpose)
        .branch(cards as u64)
        .branch(target.cast_unsigned())
}

pub(crate) struct Turns<'g> {
    games: &'g [Game],
    /// The turns that can still yield, the next one first.
    open: Vec<Turn>,
    cells: BTreeMap<Turn, Cell<'g>>,
}

impl<'g> Turns<'g> {
    /// One turn for each target of `game`, in random order.
    pub fn of_targets(game: &'g Game, drawing: &Drawing<'_>) -> Self {
        // With the four operators, no value passes the product of the cards, each with 1 added.
        let most = game
            .deck
            .highest(game.cards)
            .iter()
            .fold(1u64, |most, card| most.saturating_mul(card.saturating_add(1)));
        let is_in_reach = |target: i64| {
            !drawing.filter.solvable || game.rules.ops.has_extra() || target.unsigned_abs() < most
        };
        let targets = game
            .targets
            .iter()
            .filter(|&&target| is_in_reach(target) && drawing.filter.territory.has_target(target));
        let mut open = Vec::from_iter(targets.map(|&target| (game.cards, target)));
        random_of((game.cards, 0), Purpose::TargetOrder, drawing).shuffle(&mut open);
        Self { games: std::slice::from_ref(game), open, cells: BTreeMap::new() }
    }

    /// One turn for each of `solvable`, in random order and evenly by size.
    fn of_puzzles(solvable: &[Drawn], games: &'g [Game]) -> Self {
        let mut by_lot = Vec::from_iter(solvable);
        by_lot.sort_unstable_by_key(|drawn| (drawn.puzzle.cards.len(), drawn.lot, &drawn.puzzle));
        let of_sizes = by_lot.chunk_by(|a, b| a.puzzle.cards.len() == b.puzzle.cards.len());
        let mut ranked: Vec<_> = of_sizes.flat_map(|of_size| of_size.iter().enumerate()).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        let open =
            ranked.into_iter().map(|(_, drawn)| (drawn.puzzle.cards.len(), drawn.puzzle.target));
        Self { games, open: open.collect(), cells: BTreeMap::new() }
    }

    pub fn are_over(&self) -> bool {
        self.open.is_empty()
    }

    /// Takes the next `count` turns, and returns what they found, in their order.
    pub fn take(
        &mut self,
        count: usize,
        drawing: &Drawing<'_>,
        stall: &Stall,
    ) -> Result<Vec<(Puzzle, Millionths)>> {
        let mut places = Vec::with_capacity(count);
        for &turn @ (cards, target) in self.open.iter().cycle().take(count) {
            let cell = self.cells.entry(turn).or_insert_with(|| Cell {
                game: &self.games[self.games.partition_point(|game| game.cards < cards)],
                target,
                random: random_of(turn, Purpose::Turns, drawing),
                wanted: 0,
                found: IndexMap::new(),
                is_spent: false,
            });
            places.push((turn, cell.wanted));
            cell.wanted += 1;
        }
        let taken = count % self.open.len();
        self.open.rotate_left(taken);
        parallel::try_map(self.cells.iter_mut(), |(_, cell)| cell.fill(drawing, stall))?;
        self.open.retain(|turn| self.cells.get(turn).is_none_or(|cell| !cell.is_spent));
        let finds =
            places.iter().filter_map(|(turn, place)| self.cells[turn].found.get_index(*place));
        Ok(finds.map(|(puzzle, hardness)| (puzzle.clone(), *hardness)).collect())
    }
}

/// `wanted` unsolvable puzzles with the sizes and targets of `solvable`, and how many of them took a
/// turn that was passed on.
pub(crate) fn matched(
    solvable: &[Drawn],
    wanted: usize,
    games: &[Game],
    drawing: &Drawing<'_>,
) -> Result<(Vec<Drawn>, usize)> {
    let mut turns = Turns::of_puzzles(solvable, games);
    let stall = Stall::new(drawing.patience, drawing.filter.keep.texts().count());
    let (mut found, mut passed_on) = (0, None);
    while found < wanted {
        if turns.are_over() {
            let starved = TooFew { cards: games[0].cards, solvable: false, test: None };
            let last = Shortfall { starved, found, end: End::GaveUp(MOST_BARREN_DRAWS) };
            return Err(SampleError::TooFew { found, wanted, last });
        }
        let finds = turns.take(wanted - found, drawing, &stall)?;
        finds.iter().for_each(|(puzzle, _)| drawing.pace.add(puzzle.cards.len(), false, 1));
        found += finds.len();
        passed_on.get_or_insert(wanted - found);
    }
    let drawn = turns.cells.into_iter().flat_map(|(turn, cell)| {
        let order = random_of(turn, Purpose::RowOrder, drawing);
        (0..).zip(cell.found).map(move |(place, (puzzle, hardness))| Drawn {
            puzzle,
            solvable: false,
            hardness,
            level: 1,
            side: 0,
            lot: order.branch(place).word(),
        })
    });
    Ok((drawn.collect(), passed_on.unwrap_or(0)))
}
