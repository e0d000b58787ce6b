//! Checks that a sample can be drawn, before any work.

use make24_core::{Chance, Multisets, RandomDealer, Token, Wanted, check_size};

use crate::filter::LEAST_KEPT_CARDS;
use crate::keep::Keep;
use crate::layout::Layout;
use crate::levels::Levels;
use crate::options::{NUMS_PLACE, STEPS_PLACE, TARGET_PLACE, WITNESS_PLACE};
use crate::rows::BATCH_ROWS;
use crate::stratum::listed_cards;
use crate::{Arrangement, Puzzle, SampleError, SampleOptions};
use make24_census::{
    Analyser, Audience, By, Column, ColumnRequest, Columns, Game, GivenHands, PlanError, Resources,
    rules_in_words,
};

/// A drawn puzzle beside its cards: in a set that grows by doubling, then in a list, then in a group.
const PUZZLE_BYTES: usize = 220;
/// The puzzles that are examined at once, and a file's writer.
const WORKING_BYTES: usize = 25_000_000;
/// A row is held as an outcome, as arrays while the batch before it is written, and encoded.
const COPIES_OF_A_ROW: usize = 4;
/// The texts of `nums` and `steps`.
const TEXT_BYTES_PER_CARD: usize = 40;
const OUTCOME_BYTES: usize = 300;

pub struct SampleRequest {
    /// One for each hand size, ascending. They differ in nothing else.
    pub games: Vec<Game>,
    pub puzzles: usize,
    pub options: SampleOptions,
    /// The seed in the options, or a fresh one.
    pub seed: u64,
    pub arrangement: Arrangement,
}

impl SampleRequest {
    pub fn largest_game(&self) -> &Game {
        self.games.last().expect("there is a hand size")
    }

    pub fn unsolvable(&self) -> usize {
        self.options.unsolvable_among(self.puzzles)
    }

    /// For its solvable puzzles and then the others, whether they are solvable and how many they are.
    pub(crate) fn kinds(&self) -> [(bool, usize); 2] {
        [(true, self.puzzles - self.unsolvable()), (false, self.unsolvable())]
    }

    /// Whether the sample has both solvable and unsolvable puzzles.
    pub(crate) fn is_mixed(&self) -> bool {
        (1..self.puzzles).contains(&self.unsolvable())
    }

    /// The tests that its solvable, or its unsolvable, puzzles must pass.
    pub(crate) fn keep_for(&self, solvable: bool) -> Keep {
        if self.is_mixed() {
            self.options.keep.for_kind(solvable)
        } else {
            self.options.keep.clone()
        }
    }

    /// Refuses tests that no puzzle of a kind that is wanted could pass, at any hand size.
    fn check_tests(&self) -> Result<(), SampleError> {
        for (solvable, _) in self.kinds().into_iter().filter(|&(_, wanted)| wanted > 0) {
            let keep = self.keep_for(solvable);
            let by_size = self.games.iter().map(|game| keep.contradiction(game, solvable));
            if let Some(mut tests) = by_size.collect::<Option<Vec<_>>>() {
                return Err(SampleError::Contradiction { tests: tests.remove(0), solvable });
            }
        }
        Ok(())
    }

    /// The score that ranks its solvable puzzles, if any does.
    pub(crate) fn score(&self) -> Option<Column> {
        let is_ranked =
            self.options.levels.is_some() || self.arrangement == Arrangement::EasiestFirst;
        is_ranked.then(|| self.options.ranking_score())
    }

    /// The census columns that it writes.
    pub(crate) fn columns(&self) -> Columns {
        let all =
            ColumnRequest::AllAnd(Columns::empty()).for_census(self.largest_game(), By::Puzzle);
        let (all, _) = all.expect("`all` suits every game");
        let more = if self.options.has_all_columns { all } else { Columns::empty() };
        let game = Columns::from_iter(self.options.layout.map(|_| Column::Game));
        (Column::LEAST - Column::HandId) | Column::Witness | self.options.columns | more | game
    }

    /// The template of `prompt`, if it has that column. A layout's own states the rules.
    pub(crate) fn prompt(&self) -> Option<String> {
        let usual = |_| {
            let rules =
                rules_in_words(&self.largest_game().rules, self.unsolvable() > 0, Audience::Model);
            format!(
                "Make {TARGET_PLACE} from the numbers {NUMS_PLACE}. {rules} Give your final answer between <answer> and </answer>."
            )
        };
        self.options.prompt.clone().or_else(|| self.options.layout.map(usual))
    }

    /// The template of `completion`, if it has that column.
    pub(crate) fn completion(&self) -> Option<String> {
        let usual = || format!("{STEPS_PLACE}\n<answer>{WITNESS_PLACE}</answer>");
        self.options
            .completion
            .clone()
            .or_else(|| (self.options.layout == Some(Layout::Trl)).then(usual))
    }

    /// Whether a missed target comes with the way to the nearest value, as in a worksheet's key.
    pub(crate) fn shows_nearest(&self) -> bool {
        self.arrangement == Arrangement::EasiestFirst && self.unsolvable() > 0
    }

    /// The columns that the sample writes, tests or ranks by.
    pub(crate) fn columns_in_use(&self) -> Columns {
        self.columns() | self.options.keep.columns() | Columns::from_iter(self.score())
    }

    /// The columns that the rows are solved for. With any score, the witness is to be the easiest.
    pub(crate) fn solved_columns(&self) -> Columns {
        let has_score = self.score().is_some() || Column::needs(self.columns_in_use()).scores();
        let complexity = has_score.then_some(Column::Complexity);
        let nearest = self.shows_nearest().then_some(Column::NearestWhole);
        self.columns() | Columns::from_iter(complexity.into_iter().chain(nearest))
    }

    /// Whether ranking a puzzle is nearly all the work of its row, so that one search should do both.
    pub(crate) fn keeps_outcomes(&self) -> bool {
        let (of_rows, tested) = (self.solved_columns(), self.keep_for(true).columns());
        let ranking = Column::needs(tested | Columns::from_iter(self.score()));
        self.largest_game().cards >= LEAST_KEPT_CARDS
            && self.score().is_some()
            && ranking.scores()
            && of_rows.is_disjoint(Analyser::COLUMNS)
            && Column::needs(of_rows).without(ranking.or(Wanted::EASIEST)) == Wanted::NONE
    }

    /// The levels of its solvable, or its unsolvable, puzzles.
    pub(crate) fn levels_for(&self, solvable: bool) -> Result<Levels, SampleError> {
        match self.options.levels {
            _ if !solvable => Ok(Levels::none()),
            Some(count) => {
                Levels::new(count, &self.options.keep).ok_or(SampleError::NoLevelKept(count))
            }
            None if self.options.keep.tests_levels() => {
                Err(SampleError::Lacks { option: "--keep level", lacking: "--levels" })
            }
            None => Ok(Levels::none()),
        }
    }

    /// Refuses options that have no effect or no meaning, and columns that cannot be computed.
    pub(crate) fn check(&self) -> Result<(), SampleError> {
        let (options, game) = (&self.options, self.largest_game());
        if self.puzzles == 0 {
            return Err(SampleError::Empty);
        }
        if options.split_by.is_some() && options.sides.is_empty() {
            return Err(SampleError::Lacks { option: "--split-by", lacking: "--split" });
        }
        if options.score.is_some() && self.score().is_none() {
            return Err(SampleError::Lacks { option: "--score", lacking: "--levels" });
        }
        if options.matches_targets && !self.is_mixed() {
            return Err(SampleError::Lacks {
                option: "--match-targets",
                lacking: "an --unsolvable share between 0 and 100%",
            });
        }
        if options.layout.is_some() && self.arrangement == Arrangement::EasiestFirst {
            return Err(SampleError::LayoutOfWorksheet);
        }
        let is_impossible = |name: &&str| !Analyser::may_need(game.rules, name);
        if let Some(name) = options.keep.needed().find(is_impossible) {
            return Err(SampleError::NeverNeeded(name));
        }
        ColumnRequest::Named(options.keep.columns()).for_census(game, By::Puzzle)?;
        self.check_tests()?;
        if game.deck.size().is_none() && options.chance == Chance::Deal {
            return Err(SampleError::DealUnlimited);
        }
        if game.deck.size().is_none() && self.columns_in_use().contains(Column::Deals) {
            return Err(PlanError::DealsUnlimited.into());
        }
        if let Some(size) = game.deck.size().filter(|&size| size < self.games[0].cards as u64) {
            return Err(PlanError::SmallDeck { size, cards: self.games[0].cards }.into());
        }
        let wanted = Column::needs(self.columns_in_use() | self.solved_columns());
        check_size(&game.rules, wanted, game.cards).map_err(SampleError::Size)?;
        self.levels_for(true).map(drop)
    }

    /// About the most that one row takes in Arrow.
    pub fn row_bytes(&self) -> usize {
        let game = self.largest_game();
        let of_cards = TEXT_BYTES_PER_CARD * game.cards;
        let completion = self.completion().map_or(0, |template| template.len() + 2 * of_cards);
        let bytes = Column::row_bytes(self.columns(), game)
            + of_cards
            + self.prompt().map_or(0, |template| template.len())
            + completion;
        // A layout repeats the texts, the cards and the game.
        if self.options.layout.is_some() { 2 * bytes } else { bytes }
    }

    /// The most puzzles that it can hold at once.
    pub fn most_puzzles(&self) -> usize {
        let of_game =
            |game: &Game| (game.dealer().count() as usize).saturating_mul(game.targets.len());
        let to_draw = self.levels_for(true).map_or(0, |levels| levels.to_draw(self.puzzles));
        self.games.iter().map(of_game).fold(0, usize::saturating_add).min(to_draw)
    }

    /// The budget for its solvers, where the caller holds `caller_bytes`.
    pub(crate) fn budget<'r>(
        &self,
        resources: &'r Resources,
        caller_bytes: usize,
    ) -> Result<GivenHands<'r>, PlanError> {
        let (game, puzzles) = (self.largest_game(), self.most_puzzles());
        let listed: usize =
            self.games.iter().map(|game| listed_cards(game, self.options.chance)).sum();
        let tables = RandomDealer::bytes(&game.deck, game.cards, &game.holdings)
            + listed * size_of::<u64>()
            + game.dealer_bytes()
            + Multisets::bytes(&game.deck, game.cards + self.games.len());
        let outcome_bytes = OUTCOME_BYTES + 2 * game.cards * size_of::<Token>();
        let batch = puzzles.min(BATCH_ROWS) * (COPIES_OF_A_ROW * self.row_bytes() + outcome_bytes);
        // Turns and sides each hold the puzzles again.
        let copies =
            1 + usize::from(self.options.evens_targets) + usize::from(self.draws_by_side());
        let puzzle_bytes = PUZZLE_BYTES + size_of::<u64>() * game.cards;
        let kept_bytes = usize::from(self.keeps_outcomes()) * (puzzle_bytes + outcome_bytes);
        let drawn = puzzles.saturating_mul(copies * puzzle_bytes + kept_bytes);
        let held = [WORKING_BYTES, tables, batch, drawn, caller_bytes]
            .into_iter()
            .fold(0, usize::saturating_add);
        // Nothing that large is to be had, and what is added to it must not overflow.
        let budget = GivenHands::new(game, resources, held.min(usize::MAX / 2));
        let wanted = Column::needs(self.columns_in_use() | self.solved_columns());
        let puzzle =
            Puzzle { cards: game.deck.most_varied(game.cards).into(), target: game.targets[0] };
        budget.check("this sample", || budget.ample_search_bytes(wanted, &puzzle))?;
        Ok(budget)
    }
}
