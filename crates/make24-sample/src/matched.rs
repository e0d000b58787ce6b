//! `--match-targets`: unsolvable puzzles with the sizes and targets of the solvable ones.
//!
//! The solvable puzzles take turns, in random order and evenly by size. Each turn asks for one
//! unsolvable puzzle of the same size and target, and hands are dealt until one is found. A size and
//! target that yields no more passes its turns on.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use make24_core::parallel;

use crate::millionths::Millionths;
use crate::random::{Purpose, Random};
use crate::spread::Shortfall;
use crate::stall::Stall;
use crate::stratum::{Drawing, End};
use crate::{Drawn, Puzzle, Result, SampleError, TooFew};
use make24_census::Game;

/// One size and target is given up after this many draws in a row find nothing new. Rows depend on it.
const MOST_BARREN_DRAWS: u64 = 4_096;

/// The unsolvable puzzles of one size and target.
struct Cell<'g> {
    game: &'g Game,
    target: i64,
    random: Random,
    wanted: usize,
    found: IndexSet<Puzzle>,
    is_spent: bool,
}

impl Cell<'_> {
    fn fill(&mut self, drawing: &Drawing<'_>, stall: &Stall) -> Result<()> {
        let (mut barren, mut cards, filter) = (0, Vec::new(), &drawing.filter);
        while self.found.len() < self.wanted && !self.is_spent {
            drawing.cancel.check()?;
            drawing.deal(self.game, &mut self.random, &mut cards);
            let puzzle = Puzzle { cards: cards[..].into(), target: self.target };
            barren += 1;
            if filter.may_accept(self.game, &cards, self.target) && !self.found.contains(&puzzle) {
                match filter.accept(self.game, &puzzle)? {
                    Ok(_) => {
                        stall.end();
                        self.found.insert(puzzle);
                        barren = 0;
                    }
                    Err(miss) if stall.outlasts_patience(miss) => {
                        let (starved, seconds) =
                            (starved(self.game.cards), drawing.patience.as_secs());
                        return Err(SampleError::OutOfPatience { starved, seconds });
                    }
                    Err(_) => {}
                }
            }
            self.is_spent = barren == MOST_BARREN_DRAWS;
        }
        Ok(())
    }
}

fn starved(cards: usize) -> TooFew {
    TooFew { cards, solvable: false, test: None }
}

/// The size and target of each of `solvable`, in the order of their turns.
fn turns(solvable: &[Drawn]) -> Vec<(usize, i64)> {
    let mut by_lot = Vec::from_iter(solvable);
    by_lot.sort_unstable_by_key(|drawn| (drawn.puzzle.cards.len(), drawn.lot, &drawn.puzzle));
    let of_sizes = by_lot.chunk_by(|a, b| a.puzzle.cards.len() == b.puzzle.cards.len());
    let mut ranked: Vec<_> = of_sizes.flat_map(|of_size| of_size.iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, drawn)| (drawn.puzzle.cards.len(), drawn.puzzle.target)).collect()
}

/// `wanted` unsolvable puzzles, and how many of them took a turn that was passed on.
pub(crate) fn matched(
    solvable: &[Drawn],
    wanted: usize,
    games: &[Game],
    drawing: &Drawing<'_>,
) -> Result<(Vec<Drawn>, usize)> {
    drawing.progress.phase("drawing unsolvable hands", 0.0);
    let of_cell = |(cards, target): (usize, i64), purpose| {
        Random::new(drawing.seed)
            .for_purpose(purpose)
            .branch(cards as u64)
            .branch(target.cast_unsigned())
    };
    let mut turns = turns(solvable);
    let mut cells: BTreeMap<(usize, i64), Cell<'_>> = BTreeMap::new();
    let stall = Stall::new(drawing.patience, drawing.filter.keep.texts().count());
    let (mut found, mut passed_on) = (0, None);
    while found < wanted {
        if turns.is_empty() {
            let last = Shortfall {
                starved: starved(games[0].cards),
                found,
                end: End::GaveUp(MOST_BARREN_DRAWS),
            };
            return Err(SampleError::TooFew { found, wanted, last });
        }
        for &(cards, target) in turns.iter().cycle().take(wanted - found) {
            let game = &games[games.partition_point(|game| game.cards < cards)];
            let random = of_cell((cards, target), Purpose::MatchedDraws);
            let new = || Cell {
                game,
                target,
                random,
                wanted: 0,
                found: IndexSet::new(),
                is_spent: false,
            };
            cells.entry((cards, target)).or_insert_with(new).wanted += 1;
        }
        let taken = (wanted - found) % turns.len();
        turns.rotate_left(taken);
        parallel::try_map(cells.iter_mut(), |(_, cell)| cell.fill(drawing, &stall))?;
        turns.retain(|key| cells.get(key).is_none_or(|cell| !cell.is_spent));
        found = cells.values().map(|cell| cell.found.len()).sum();
        passed_on.get_or_insert(wanted - found);
    }
    let drawn = cells.into_iter().flat_map(|(key, cell)| {
        let order = of_cell(key, Purpose::RowOrder);
        (0..).zip(cell.found).map(move |(place, puzzle)| Drawn {
            puzzle,
            solvable: false,
            hardness: Millionths::default(),
            level: 1,
            side: 0,
            lot: order.branch(place).word(),
        })
    });
    Ok((drawn.collect(), passed_on.unwrap_or(0)))
}
