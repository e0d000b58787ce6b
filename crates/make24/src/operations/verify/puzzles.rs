//! The engine's answers to every puzzle of a census, hand by hand, for a check of sums.
//!
//! As they are read, any counts are added to the checksum's claim, and a sample is drawn for the checker.

use make24_census::{Census, Rows};
use make24_check::{Point, Residue, has_checksum};
use make24_core::{Made, Solvable};
use make24_store::while_computing;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::Check;
use super::fault::Stop;
use super::recount::Claim;

/// Some hands of the engine's.
struct Slice {
    cards: Vec<u64>,
    solvable: Solvable,
    /// The expressions of each puzzle, if they were counted.
    counts: Vec<i64>,
}

/// Holds up to some number of puzzles, each of a hand that was as likely as any other that was offered.
#[derive(Default)]
struct Reservoir {
    claims: Vec<Claim>,
    offered: u64,
}

pub(super) struct Puzzles<'a> {
    pub targets: &'a [i64],
    next_slice: &'a mut dyn FnMut() -> Result<Slice, make24_store::Error>,
    slice: Slice,
    /// The hands of the slice that have been read.
    read: usize,
    /// The checksum's point, if the game has a checksum, and what the counts so far add up to there.
    point: Option<&'a Point>,
    pub claimed: Residue,
    /// The sample of unsolvable puzzles, and that of solvable ones.
    samples: [Reservoir; 2],
    sample_size: u64,
    random: ChaCha8Rng,
}

impl Puzzles<'_> {
    /// Which targets the next hand makes. It must be `cards`.
    pub fn made(&mut self, cards: &[u64]) -> Result<Made<'_>, Stop> {
        if self.read * cards.len() == self.slice.cards.len() {
            (self.slice, self.read) = ((self.next_slice)()?, 0);
        }
        let Self { targets, ref slice, read, .. } = *self;
        self.read += 1;
        if !slice.cards[read * cards.len()..].starts_with(cards) {
            return Err(Stop::Certificate);
        }
        let made = slice.solvable.of_hand(read);
        if let Some(counts) = slice.counts.chunks(targets.len()).nth(read) {
            if !made.flags().eq(counts.iter().map(|&count| count > 0)) {
                return Err(Stop::Certificate);
            }
            if let Some(point) = self.point {
                let terms = targets.iter().zip(counts).filter(|(_, count)| **count != 0);
                let mut sum = Residue::default();
                terms.for_each(|(&target, &count)| sum += point.of_target(target) * count.into());
                self.claimed += sum * point.of_hand(cards);
            }
        }
        let solvable = made.count();
        let counts = [targets.len() - solvable, solvable];
        for ((sample, count), is_solvable) in self.samples.iter_mut().zip(counts).zip([false, true])
        {
            if count == 0 || self.sample_size == 0 {
                continue;
            }
            sample.offered += 1;
            let place = self.random.random_range(0..sample.offered);
            if place < self.sample_size {
                let mut of_kind =
                    targets.iter().zip(made.flags()).filter(|(_, is)| *is == is_solvable);
                let (&target, _) =
                    of_kind.nth(self.random.random_range(0..count)).expect("it has so many");
                sample.claims.push(Claim::of_puzzle(cards, target, is_solvable));
                if sample.claims.len() as u64 > self.sample_size {
                    sample.claims.swap_remove(place as usize);
                }
            }
        }
        Ok(made)
    }

    pub fn take_sample(&mut self) -> Vec<Claim> {
        std::mem::take(&mut self.samples).into_iter().flat_map(|sample| sample.claims).collect()
    }
}

impl Check<'_> {
    /// Computes `census`, while `read` takes its puzzles. The sample has up to `sample_size` of each kind.
    pub fn with_puzzles<T>(
        &self,
        census: &Census,
        sample_size: u64,
        read: impl FnOnce(&mut Puzzles<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let pick = |rows: &Rows<'_>| Slice {
            cards: rows.hands.iter().flat_map(|hand| &hand.cards).copied().collect(),
            solvable: rows.solvable.clone(),
            counts: rows.outcomes.iter().map(|outcome| outcome.expressions).collect(),
        };
        let targets = &census.game.targets[..];
        while_computing(census, self.job.progress, pick, |next_slice| {
            read(&mut Puzzles {
                targets,
                next_slice,
                slice: Slice {
                    cards: Vec::new(),
                    solvable: Solvable::new(targets.len()),
                    counts: Vec::new(),
                },
                read: 0,
                point: has_checksum(&self.game).then_some(&self.point),
                claimed: Residue::default(),
                samples: Default::default(),
                sample_size,
                random: ChaCha8Rng::seed_from_u64(self.seed),
            })
        })
    }
}
