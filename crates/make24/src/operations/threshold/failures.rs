//! Finds the hands of one size that miss some targets, for all the targets together.
//!
//! A target is named here by its position among those of the game.

use std::collections::BTreeMap;

use make24_census::{Census, Column, Destination, Game, GivenHands, Request, Rows, Silent};
use make24_core::{
    DeckJob, Instructions, Multisets, Solver, TargetBits, Wanted, hand_text, parallel,
};

use super::Size;
use crate::operations::{Job, Result};

/// A target's failures are kept only up to this many. With more, later sizes take a census too.
const MOST_KEPT: u64 = 200_000;
/// The failures of one size take at most one part in this many of the memory. Three sizes are held at once.
const MEMORY_PER_SIZE: usize = 16;
/// A hand in a map, beside its cards and its targets.
const KEPT_BYTES: usize = 120;
/// The bitsets decide a hand that has at least this many targets in question, and the solver the others.
const LEAST_TARGETS_FOR_BITS: usize = 2;

/// Some sorted hands, each with some targets in order.
type Hands = BTreeMap<Vec<u64>, Vec<u32>>;

fn bytes_of(hand: &[u64], targets: &[u32]) -> usize {
    KEPT_BYTES + size_of_val(hand) + 2 * size_of_val(targets)
}

/// The unsolvable puzzles of one size.
pub struct Failures {
    cards: usize,
    listed: usize,
    /// These are by target.
    pub sizes: Vec<Size>,
    pub is_kept: Vec<bool>,
    /// The hands that miss a target whose failures are kept, with those targets.
    kept: Hands,
    pub bytes: usize,
    most_bytes: usize,
}

impl Failures {
    /// Adds a hand and the targets that it misses. The hands of each target must come in order.
    fn add(&mut self, hand: Vec<u64>, mut missed: Vec<u32>) {
        for &target in &missed {
            let size = &mut self.sizes[target as usize];
            size.unsolvable += 1;
            if size.unsolvable_hands.len() < self.listed {
                size.unsolvable_hands.push(hand_text(&hand));
            }
            self.is_kept[target as usize] &= size.unsolvable <= MOST_KEPT;
        }
        missed.retain(|&target| self.is_kept[target as usize]);
        if !missed.is_empty() {
            self.bytes += bytes_of(&hand, &missed);
            let targets = self.kept.entry(hand).or_default();
            targets.extend(missed);
            targets.sort_unstable();
        }
        while self.bytes > self.most_bytes {
            self.forget_the_hardest();
        }
    }

    /// Stops keeping the failures of the targets that have the most.
    fn forget_the_hardest(&mut self) {
        let counts = || self.sizes.iter().map(|size| size.unsolvable);
        let most = counts().zip(&self.is_kept).filter(|(_, is)| **is).map(|(count, _)| count).max();
        for (count, is_kept) in counts().zip(&mut self.is_kept) {
            *is_kept &= 2 * count < most.unwrap_or(0) || count == 0;
        }
        self.kept.retain(|_, targets| {
            targets.retain(|&target| self.is_kept[target as usize]);
            !targets.is_empty()
        });
        self.bytes = self.kept.iter().map(|(hand, targets)| bytes_of(hand, targets)).sum();
    }
}

/// Decides the puzzles of one game, with tables that serve every size.
pub struct Finder<'a> {
    pub game: &'a Game,
    pub hands: Multisets,
    job: Job<'a>,
    /// These are made when pairs are first added, with the memory that each thread's bitsets may work in.
    deciders: Option<(Solver, Option<TargetBits>, f64)>,
    largest: usize,
}

impl<'a> Finder<'a> {
    pub fn new(game: &'a Game, largest: usize, job: Job<'a>) -> Self {
        let hands = Multisets::new(game.deck.clone(), largest);
        Self { game, hands, job, deciders: None, largest }
    }

    /// No failures yet. Up to `listed` hands are named for each target, and all are kept if `keeps`.
    pub fn begin(&self, cards: usize, listed: usize, keeps: bool) -> Failures {
        let (targets, hands) = (self.game.targets.len(), self.hands.count(cards));
        Failures {
            cards,
            listed,
            sizes: vec![
                Size { cards, hands, unsolvable: 0, unsolvable_hands: Vec::new() };
                targets
            ],
            is_kept: vec![keeps; targets],
            kept: Hands::new(),
            bytes: 0,
            most_bytes: self.job.resources.memory / MEMORY_PER_SIZE,
        }
    }

    fn announce(&self, cards: usize, seconds: f64) {
        self.job.progress.announce(seconds);
        self.job.progress.phase(&format!("{cards} cards"), seconds);
    }

    /// Solves every hand for these targets. The caller holds `held_bytes` meanwhile.
    pub fn by_census(
        &mut self,
        targets: &[u32],
        held_bytes: usize,
        found: &mut Failures,
    ) -> Result<()> {
        // The census is planned for all the memory.
        self.deciders = None;
        let values = targets.iter().map(|&target| self.game.targets[target as usize]);
        let mut game = self.game.with_targets(Vec::from_iter(values));
        game.cards = found.cards;
        let kept_bytes = (held_bytes + 2 * found.most_bytes) as f64;
        let destination = Destination::Caller { kept_bytes };
        let request = Request { game, columns: Column::LEAST, method: None, destination };
        let census = Census::plan(request, self.job.resources.clone())?;
        census.note_slowness(self.job.progress);
        self.announce(found.cards, census.times.total());
        let failing = |rows: &Rows<'_>| {
            let failing = rows.by_hand().filter(|(_, made)| made.missed().next().is_some());
            let (mut hands, mut solvable) = (Vec::new(), make24_core::Solvable::new(targets.len()));
            for (hand, made) in failing {
                hands.push(hand.cards.to_vec());
                solvable.push(made.flags());
            }
            (hands, solvable)
        };
        census.gather(&Silent, failing, |(hands, solvable)| {
            for (hand, made) in hands.into_iter().zip(solvable.by_hand()) {
                found.add(hand, made.missed().map(|at| targets[at]).collect());
            }
        })?;
        Ok(())
    }

    /// Each hand that adds a pair to one of `smaller`, with those of the `wanted` targets that it misses
    /// whichever of its pairs is taken away.
    fn candidates(&self, smaller: &Hands, wanted: &[u32], held_bytes: usize) -> Result<Hands> {
        let (mut candidates, mut bytes) = (Hands::new(), held_bytes);
        for (hand, missed) in smaller {
            self.job.resources.cancel.check()?;
            GivenHands::new(self.game, self.job.resources, bytes).check("this size", || 0.0)?;
            let pairs =
                self.game.deck.values().iter().flat_map(|&card| [[card, card], [card, card + 1]]);
            for pair in pairs {
                let mut larger = [&hand[..], &pair].concat();
                larger.sort_unstable();
                if self.hands.rank(&larger).is_none() || candidates.contains_key(&larger) {
                    continue;
                }
                let without = |at: usize| [&larger[..at], &larger[at + 2..]].concat();
                let places = (0..larger.len() - 1).filter(|&at| larger[at + 1] - larger[at] <= 1);
                let Some(lists) =
                    places.map(|at| smaller.get(&without(at))).collect::<Option<Vec<_>>>()
                else {
                    continue;
                };
                let lists = || lists.iter().map(|list| &list[..]).chain([wanted]);
                let is_in_all =
                    |target: &u32| lists().all(|list| list.binary_search(target).is_ok());
                let open = Vec::from_iter(missed.iter().copied().filter(is_in_all));
                if !open.is_empty() {
                    bytes += 2 * bytes_of(&larger, &open);
                    candidates.insert(larger, open);
                }
            }
        }
        Ok(candidates)
    }

    /// Solves only the hands that could miss these targets, given the failures of two cards fewer.
    pub fn by_adding_pairs(
        &mut self,
        targets: &[u32],
        smaller: &Failures,
        held_bytes: usize,
        found: &mut Failures,
    ) -> Result<()> {
        self.announce(found.cards, 0.0);
        let candidates = self.candidates(&smaller.kept, targets, held_bytes)?;
        let Self { game, hands, job: Job { resources, .. }, largest, .. } = self;
        let (solver, bits, thread_bytes) = &*self.deciders.get_or_insert_with(|| {
            let held_bytes = held_bytes + 4 * found.most_bytes;
            // The bitsets have half of the memory that is left, and keep tables in half of that.
            let free_bytes = GivenHands::new(*game, resources, held_bytes).free_bytes();
            let thread_bytes = free_bytes / 4 / resources.workers();
            let (rules, wanted) = (game.rules, Wanted::NONE);
            let job =
                DeckJob { hands, cards: *largest, dealt: 1, rules, targets: &game.targets, wanted };
            let bits = (game.targets.len() >= LEAST_TARGETS_FOR_BITS)
                .then(|| TargetBits::for_any_size(job, thread_bytes, Instructions::best()))
                .flatten();
            let held_bytes = held_bytes + if bits.is_some() { free_bytes / 2 } else { 0 };
            (
                GivenHands::new(*game, resources, held_bytes).deck_solver(wanted),
                bits,
                thread_bytes as f64,
            )
        });
        let missed = parallel::try_map(candidates, |(hand, mut open)| {
            let fits = |bits: &&TargetBits| {
                bits.working_bytes(&hand).is_some_and(|bytes| bytes <= *thread_bytes)
            };
            if let Some(bits) =
                bits.as_ref().filter(|_| open.len() >= LEAST_TARGETS_FOR_BITS).filter(fits)
            {
                let rows = bits.decide(&[&hand], &resources.cancel)?;
                open.retain(|&target| !rows.of_hand(0).has(target as usize));
            } else {
                let values =
                    Vec::from_iter(open.iter().map(|&target| game.targets[target as usize]));
                let mut outcomes = solver.solve(&hand, &values)?.into_iter();
                open.retain(|_| outcomes.next().is_some_and(|outcome| !outcome.solvable));
            }
            Ok::<_, make24_core::Error>((hand, open))
        })?;
        missed.into_iter().for_each(|(hand, missed)| found.add(hand, missed));
        Ok(())
    }
}
