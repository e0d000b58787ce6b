//! Decides all the targets of one hand, by combining the two sides of each of its splits.
//!
//! The work ends once no target is open. In a large hand, whole steps are tried before any table of
//! fractions is built, since a solution in whole steps is a solution.

use std::sync::Arc;

use super::game::BitsGame;
use super::hand_tables::{HandTables, TableKind};
use super::pattern::{LastSteps, Pattern, Patterns};
use super::shifts::or_lowered;
use super::window::Window;
use crate::{Instructions, Solvable, Steps};

/// With this many cards, most hands make most targets in whole steps.
pub const LEAST_CARDS_FOR_WHOLES_FIRST: usize = 7;

/// What one thread needs for one game.
pub struct Forward {
    pub game: Arc<BitsGame>,
    tables: HandTables,
    patterns: Patterns,
    /// The window of the targets from zero up, and that of the magnitudes of the negative ones.
    windows: [Window; 2],
}

impl Forward {
    pub fn new(game: &Arc<BitsGame>, cache_bytes: usize, instructions: Instructions) -> Self {
        let window = |is_negative: bool| {
            let targets = game.targets.iter().filter(move |&&target| (target < 0) == is_negative);
            Window::new(targets.map(|target| target.unsigned_abs() as usize), instructions)
        };
        Self {
            game: game.clone(),
            tables: HandTables::new(game, cache_bytes, instructions),
            patterns: Patterns::default(),
            windows: [false, true].map(window),
        }
    }

    /// Finds the targets that a sorted hand makes.
    pub fn decide(&mut self, hand: &[u64]) {
        self.decide_with(hand, self.game.use_all, 0);
    }

    /// As [`decide`](Self::decide). Cards may be left out where the game does not allow it, and the card
    /// that changes least often from one hand to the next may be at another position than the first.
    pub fn decide_with(&mut self, hand: &[u64], use_all: bool, steadiest: usize) {
        let Self { game, tables, patterns, windows } = self;
        let follows = tables.is_followed_by(hand);
        let pattern = if follows { patterns.last() } else { patterns.of(hand) };
        tables.deal(hand, pattern, follows);
        let has_fractions = game.steps == Steps::Any;
        let begins_whole = !has_fractions || hand.len() >= LEAST_CARDS_FOR_WHOLES_FIRST;
        let signs = if game.targets[0] < 0 && game.steps.allow_negatives() { 2 } else { 1 };
        for (window, subtracts) in windows.iter_mut().zip([false, true]).take(signs) {
            window.open();
            let mut marker = Marker { game, hand, use_all, steadiest, pattern, tables, window };
            for stage in usize::from(!begins_whole)..=usize::from(has_fractions) {
                marker.mark(TableKind::new(stage == 1, subtracts));
            }
        }
    }

    /// Whether the last hand makes a target of the game.
    #[inline(always)]
    pub fn makes(&self, target: i64) -> bool {
        let at = target.unsigned_abs() as usize;
        self.windows[usize::from(target < 0)].made()[at / 64] >> (at % 64) & 1 == 1
    }

    /// Adds the row of the last hand.
    pub fn add_row(&self, solvable: &mut Solvable) {
        let targets = &self.game.targets;
        let (first, last) = (targets[0], targets[targets.len() - 1]);
        if first >= 0 && (last - first) as usize + 1 == targets.len() {
            solvable.push_words(|row| or_lowered(row, self.windows[0].made(), first as usize));
        } else {
            solvable.push(targets.iter().map(|&target| self.makes(target)));
        }
    }
}

/// Marks what one hand makes in one window.
struct Marker<'a> {
    game: &'a BitsGame,
    hand: &'a [u64],
    use_all: bool,
    steadiest: usize,
    pattern: &'a Pattern,
    tables: &'a mut HandTables,
    window: &'a mut Window,
}

impl Marker<'_> {
    #[inline(always)]
    fn mark(&mut self, kind: TableKind) {
        let Self { game, hand, use_all, steadiest, pattern, ref mut tables, ref mut window } =
            *self;
        // A bit for the position of each card whose near values have settled all its steps.
        let mut finished = 0u128;
        for steps in &pattern.schedule {
            match *steps {
                LastSteps::Selections(_) if use_all && hand.len() > 1 => {}
                LastSteps::WithRest { position, .. } if finished >> position & 1 == 1 => {}
                _ if !window.narrow() => return,
                LastSteps::Selections(ref parts) => {
                    for &part in parts {
                        window.mark_values(tables.table(pattern, part, kind), game);
                    }
                }
                LastSteps::Sums(ref splits) => {
                    tables.with_pairs(pattern, splits, kind, |pairs| {
                        window.mark_sums(pairs, game, kind.has_fractions())
                    });
                }
                LastSteps::Products(ref splits) => {
                    tables.with_pairs(pattern, splits, kind, |pairs| {
                        window.mark_products(pairs, kind.has_fractions())
                    });
                }
                LastSteps::WithNear { position, rest } => {
                    let (card, is_met_again) = (hand[position] as usize, position != steadiest);
                    if kind.subtracts() {
                        let near =
                            tables.near(pattern, rest, kind.unrestricted(), is_met_again, None);
                        window.mark_sums_with_card(card, &near.bits, false);
                    }
                    let regroups = use_all && kind == TableKind::new(true, false);
                    let added = regroups.then_some(hand[position]);
                    let near = tables.near(pattern, rest, kind, is_met_again, added);
                    window.mark_sums_with_card(card, &near.bits, true);
                    if !use_all {
                        window.mark_bits(&near.bits);
                    }
                    if let Some(factors) = near.factors() {
                        window.mark_products_with_values(card, factors);
                        finished |= 1 << position;
                    } else if !kind.has_fractions() {
                        window.with_whole_steps(|window| {
                            window.mark_products_with_card(card as u64, &near.bits)
                        });
                    }
                }
                LastSteps::WithRest { position, rest } => {
                    tables.with_pairs(pattern, pattern.splits(rest), kind, |pairs| {
                        window.mark_two_steps(hand[position] as usize, pairs, kind.has_fractions());
                    });
                }
            }
        }
    }
}
