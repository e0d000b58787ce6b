//! The inner loops of the join: one sparse matrix product, a block of rows at a time.
//!
//! For a *combined* part C, which is two small tables, and each *indexed* sub-hand I:
//!
//! ```text
//! hits[C][v]    = Σ across(first[a], second[b]),  over the steps that link a and b with v
//! results[C][I] = Σ hits[C][v] · table[I][v],     over the values v
//! ```
//!
//! *Probing* computes the first line, for those v that the index has. *Spreading* computes the
//! second, by reading the postings of each value that was hit.
//!
//! **Invariants.** The hits are empty between blocks. No path fuses or reorders floating-point
//! operations, so every instruction set gives the same bits.
//!
//! **Time** is five candidates for each pair of entries, and one vector step for each posting of a
//! value that the block hit. **Memory**, for each thread, is a word for each slot of the index, a
//! block of weights for each value hit, and a row of results for each indexed sub-hand.
//!
//! The loops run over arrays of fixed size, and everything is inlined, so that the compiler
//! vectorises them for whichever instructions [`dispatch`](super::dispatch) enables.

use std::ops::Range;

use super::batch::{BATCH, Batch, Bilinear, Cursor};
use super::block::{Hits, Lanes, Results};
use super::dispatch::prefetch_at;
use super::index::{Index, Posting, hash};
use super::link::{Direction, Formula, links};
use super::tables::Pairing;
use super::weight::{Counts, Scoring, Weight};
use crate::{Rules, Steps};

/// How many values ahead the postings are fetched into the cache.
const LOOKAHEAD: usize = 6;
/// How many cache lines of them, at most.
const PREFETCHED_LINES: usize = 8;
const POSTINGS_PER_LINE: usize = 64 / size_of::<Posting>();
/// Postings that are read before any of their rows is written, so that the loads overlap.
const UNROLLED: usize = 4;

/// One pairing of the combined part in one lane of a block.
pub(super) struct Task<'t, S> {
    pub lane: usize,
    pub pairing: Pairing<'t, S>,
}

/// The values that one formula gives for a batch, with their counts and hashes.
struct Candidates {
    values: [f64; BATCH],
    sums: [f64; BATCH],
    excesses: [f64; BATCH],
    hashes: [u32; BATCH],
}

/// A candidate that the index has.
#[derive(Clone, Copy)]
struct Hit {
    place: u32,
    /// Its position in the batch.
    pair: u8,
}

/// One thread's working space for one pass.
pub(super) struct Kernel<'a, S> {
    rules: Rules,
    index: &'a Index<S>,
    /// What each indexed sub-hand weighs as the x of `0*x` or `0/x`; empty if none can be.
    absorbed: &'a [Weight<S>],
    /// By whether a pairing is met twice, then by formula.
    bilinears: [[Bilinear; Formula::ALL.len()]; 2],
    batch: Box<Batch>,
    hits: Hits<S>,
    /// The postings of each value that was hit, by place.
    spans: Vec<Range<u32>>,
    pub results: Results,
}

impl<'a, S: Scoring> Kernel<'a, S> {
    /// For a pass in `direction` whose index has `parts` sub-hands.
    pub fn new(
        rules: Rules,
        direction: Direction,
        index: &'a Index<S>,
        absorbed: &'a [Weight<S>],
        parts: usize,
    ) -> Self {
        let bilinears =
            |twice| Formula::ALL.map(|formula| Bilinear::of(&rules, direction, twice, formula));
        Self {
            rules,
            index,
            absorbed,
            bilinears: [false, true].map(bilinears),
            batch: Batch::new(),
            hits: Hits::new(index.slots()),
            spans: Vec::new(),
            results: Results::new::<S>(parts),
        }
    }

    /// Fills `results` for one block.
    #[inline(always)]
    pub fn multiply(&mut self, tasks: &[Task<'_, S>]) {
        for task in tasks {
            self.ask_any_value(task);
            if !self.index.is_empty() {
                self.probe_zeros(task);
                self.probe(task);
            }
        }
        self.spread();
    }

    /// A context that needs zero, beside a child that is zero, takes any value of the other child.
    fn ask_any_value(&mut self, Task { lane, pairing }: &Task<'_, S>) {
        if pairing.direction == Direction::Down
            && self.rules.steps != Steps::Positive
            && let (Some(context), Some(zero)) = (pairing.first.zero(), pairing.second.zero())
        {
            let weight = context.beside_zero(zero, pairing.share());
            self.hits.weights[*lane][Hits::<S>::ANY_VALUE].include(weight);
        }
    }

    /// Zero has rules of its own, so the few pairs that have one take the plain path.
    fn probe_zeros(&mut self, Task { lane, pairing }: &Task<'_, S>) {
        // Zero, where a table has it, is entry 0.
        let first_has_zero = pairing.first.zero().is_some();
        let second_has_zero = pairing.second.zero().is_some();
        let seconds = 0..if first_has_zero { pairing.second.entries.len() } else { 0 };
        let firsts =
            first_has_zero.into()..if second_has_zero { pairing.first.entries.len() } else { 0 };
        let (rules, keys) = (&self.rules, self.index.keys());
        for (i, j) in seconds.map(|j| (0, j)).chain(firsts.map(|i| (i, 0))) {
            self.hits.reserve(Formula::ALL.len());
            pairing.steps(rules, i, j, |link, _, value| {
                if let Some(slot) = keys.find(value.to_bits(), hash(value.to_bits())) {
                    let place = self.hits.place(slot) as usize;
                    let share = link.share(pairing.direction, pairing.twice);
                    self.hits.weights[*lane][place]
                        .include(pairing.weight(rules, i, j, link, share));
                }
            });
        }
    }

    /// Every pair of entries that has no zero.
    #[inline(always)]
    fn probe(&mut self, task: &Task<'_, S>) {
        let mut cursor = Cursor::new(task.pairing.first, task.pairing.second);
        while !cursor.is_done() {
            self.batch.fill(&mut cursor);
            self.hits.reserve(Formula::ALL.len() * BATCH);
            // Spelt out, so that each call is compiled with its formula known.
            self.probe_with(Formula::Plus, task);
            self.probe_with(Formula::Gap, task);
            self.probe_with(Formula::Times, task);
            self.probe_with(Formula::Over, task);
            self.probe_with(Formula::Under, task);
        }
    }

    /// Computing, finding and adding are separate loops. The first then has no branch, and no load
    /// has to wait for the address of a store that itself waits on the cache.
    #[inline(always)]
    fn probe_with(&mut self, formula: Formula, task: &Task<'_, S>) {
        let bilinear = self.bilinears[usize::from(task.pairing.twice)][formula as usize];
        if !bilinear.exists {
            return;
        }
        let mut candidates = Candidates {
            values: [0.0; BATCH],
            sums: [0.0; BATCH],
            excesses: [0.0; BATCH],
            hashes: [0; BATCH],
        };
        self.compute(formula, &bilinear, &mut candidates);
        let mut hits = [Hit { place: 0, pair: 0 }; BATCH];
        let count = self.find(&candidates, &mut hits);
        self.add(formula, task, &candidates, &hits[..count]);
    }

    #[inline(always)]
    fn compute(&self, formula: Formula, bilinear: &Bilinear, candidates: &mut Candidates) {
        let batch = &*self.batch;
        for pair in 0..batch.length() {
            let fractions = batch.fractions.at(pair);
            let value = formula.apply(fractions).value();
            // Only a gap's step depends on which value is the greater.
            let is_falling =
                formula != Formula::Gap || fractions.first_by_second > fractions.second_by_first;
            let counts = bilinear.apply(is_falling, batch.counts.at(pair));
            candidates.values[pair] = value;
            candidates.hashes[pair] = hash(value.to_bits());
            candidates.sums[pair] = counts.sum;
            candidates.excesses[pair] = counts.excess;
        }
    }

    /// Lists the candidates that the index has, and returns how many. Nearly all that pass its
    /// filter are there.
    #[inline(always)]
    fn find(&mut self, candidates: &Candidates, hits: &mut [Hit; BATCH]) -> usize {
        const WORD: usize = u64::BITS as usize;
        let (index, keys) = (self.index, self.index.keys());
        let words = candidates.hashes[..self.batch.length()].chunks(WORD);
        let mut count = 0usize;
        for (start, hashes) in (0..).step_by(WORD).zip(words) {
            let mut passed = index.filter(hashes);
            while passed != 0 {
                let bit = passed.trailing_zeros() as usize;
                passed &= passed.wrapping_sub(1);
                // Each `% BATCH` changes nothing, and spares a bounds check.
                let pair = (start | bit) % BATCH;
                if let Some(slot) = keys.find(candidates.values[pair].to_bits(), hashes[bit]) {
                    hits[count % BATCH] = Hit { place: self.hits.place(slot), pair: pair as u8 };
                    count = count.wrapping_add(1);
                }
            }
        }
        count
    }

    #[inline(always)]
    fn add(&mut self, formula: Formula, task: &Task<'_, S>, candidates: &Candidates, hits: &[Hit]) {
        let (rules, pairing) = (&self.rules, &task.pairing);
        let weights = &mut self.hits.weights[task.lane][..];
        for hit in hits {
            prefetch_at(weights, hit.place as usize);
        }
        for hit in hits {
            let weight = &mut weights[hit.place as usize];
            let pair = usize::from(hit.pair);
            let value = candidates.values[pair];
            let has_equal_operands = formula == Formula::Gap && value == 0.0;
            if !S::ON && !has_equal_operands {
                let counts =
                    Counts { sum: candidates.sums[pair], excess: candidates.excesses[pair] };
                weight.include(Weight { counts, scores: S::NONE });
                continue;
            }
            // A cost depends on the values, and two equal values are linked in two ways, so these
            // are weighed one at a time.
            let (i, j) = self.batch.entries(pair);
            let known = [pairing.first.entries[i].value, pairing.second.entries[j].value, value];
            links(
                rules,
                pairing.direction,
                formula,
                known,
                #[inline(always)]
                |link| {
                    let share = link.share(pairing.direction, pairing.twice);
                    weight.include(pairing.weight(rules, i, j, link, share));
                },
            );
        }
    }

    #[inline(always)]
    fn spread(&mut self) {
        let Self { hits, results, spans, index, absorbed, .. } = self;
        let mut rows = results.cleared();

        let on_any_value = hits.take(Hits::<S>::ANY_VALUE);
        if on_any_value.sum != Lanes::ZEROS {
            for (part, &weight) in absorbed.iter().enumerate() {
                rows.add(&on_any_value, part, weight);
            }
        }

        // Finding all the spans first lets their cache misses overlap.
        spans.clear();
        hits.drain_slots(|slot| spans.push(index.span(slot)));
        for (at, span) in spans.iter().enumerate() {
            if let Some(ahead) = spans.get(at + LOOKAHEAD) {
                for posting in ahead.clone().step_by(POSTINGS_PER_LINE).take(PREFETCHED_LINES) {
                    prefetch_at(&index.postings, posting as usize);
                }
            }
            let block = hits.take(Hits::<S>::FIRST_PLACE + at);
            let span = span.start as usize..span.end as usize;
            let scores = if S::ON { &index.scores[span.clone()] } else { &[] };
            let weight = |k: usize, posting: Posting| Weight {
                counts: Counts { sum: posting.sum.into(), excess: posting.excess.into() },
                scores: if S::ON { scores[k] } else { S::NONE },
            };
            let (runs, rest) = index.postings[span].as_chunks::<UNROLLED>();
            for (start, &run) in (0..).step_by(UNROLLED).zip(runs) {
                let weights: [_; UNROLLED] = std::array::from_fn(|k| weight(start + k, run[k]));
                for (posting, weight) in run.into_iter().zip(weights) {
                    rows.add(&block, posting.part as usize, weight);
                }
            }
            for (k, &posting) in (UNROLLED * runs.len()..).zip(rest) {
                rows.add(&block, posting.part as usize, weight(k, posting));
            }
        }
    }
}
