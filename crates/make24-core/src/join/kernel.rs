//! The inner loops of the join: one sparse matrix product, a block of rows at a time.
//!
//! For a *combined* part C, which is two small tables, and each *indexed* sub-hand I:
//!
//! ```text
//! hits[C][v]    = Σ across(first[a], second[b]),  over the steps that link a and b with v
//! results[C][I] = Σ hits[C][v] · table[I][v],     over the values v
//! ```
//!
//! [*Probing*](super::probe) computes the first line, for those v that the index has. *Spreading*
//! computes the second, by reading the postings of each value that was hit.
//!
//! **Invariant.** The hits are empty between blocks.
//!
//! **Time** for spreading is one vector step for each posting of a value that the block hit.
//! **Memory**, for each thread, is a word for each slot of the index, a block of weights for each
//! value hit, and a row of results for each indexed sub-hand.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::Instructions;
use super::absorbed::Absorbed;
use super::block::{BlockWeight, Results};
use super::clue::Clue;
use super::dispatch::prefetch_at;
use super::index::Index;
use super::lanes::{BLOCK, Vectors};
use super::layer::Layer;
use super::link::Direction;
use super::probe::{Hits, Meeting, Prober, Sink};
use super::slots::{Places, Slots};
use super::tables::Pairing;
use super::weight::{Scores, Weight};

/// How many values ahead the postings are fetched into the cache.
const LOOKAHEAD: usize = 6;
/// How many cache lines of them, at most.
const PREFETCHED_LINES: usize = 8;
const WORDS_PER_LINE: usize = 64 / size_of::<i32>();
/// Places that are added at once when they run out.
const SPARE_PLACES: usize = 1_024;

/// What one combined part puts on the values of the index, by place.
struct Found<W> {
    weights: Vec<W>,
    /// For each sign that is scored, if the layer keeps clues.
    clues: Option<Vec<Clue>>,
}

impl<W: Weight> Found<W> {
    fn make_room(&mut self, places: &Places) {
        if self.weights.len() < places.len() {
            self.weights.resize(places.len() + SPARE_PLACES, W::NONE);
            if let Some(clues) = &mut self.clues {
                clues.resize(self.weights.len() * W::SCORES, Clue::NONE);
            }
        }
    }
}

/// Takes in one pairing of one combined part.
struct Lane<'k, W> {
    slots: &'k Slots,
    places: &'k mut Places,
    found: &'k mut Found<W>,
    pairing_number: usize,
}

impl<W: Weight> Sink<W> for Lane<'_, W> {
    #[inline]
    fn place(&mut self, value: f64) -> Option<u32> {
        let place = self.places.place(self.slots.find(value)?);
        self.found.make_room(self.places);
        Some(place)
    }

    fn place_all(&mut self, candidates: &[f64], hits: &mut Hits, instructions: Instructions) {
        instructions.find(hits, candidates, self.slots, self.places);
        self.found.make_room(self.places);
        hits.places().iter().for_each(|&place| prefetch_at(&self.found.weights, place as usize));
    }

    #[inline(always)]
    fn add(&mut self, place: u32, weight: W, _: &Pairing<'_, W>, meeting: Meeting) {
        let total = &mut self.found.weights[place as usize];
        for sign in 0..W::SCORES {
            if let Some(clues) = &mut self.found.clues {
                let clue = &mut clues[(place as usize).wrapping_mul(W::SCORES) | sign];
                let is_easier = weight.scores(sign).best < total.scores(sign).best;
                *clue =
                    select_unpredictable(is_easier, Clue::new(self.pairing_number, meeting), *clue);
            }
        }
        total.include(weight);
    }
}

/// One thread's working space for one pass.
pub(super) struct Kernel<'a, W> {
    index: &'a Index<W>,
    /// What each indexed sub-hand weighs as the x of `0*x` or `0/x`; empty if none can be.
    absorbed: &'a [Absorbed<W>],
    prober: Prober,
    places: Places,
    /// By lane.
    found: [Found<W>; BLOCK],
    /// By lane, the weight of the contexts that take any value, as `0*x` does.
    on_any_value: [W; BLOCK],
    /// The postings of each value that was hit, by place.
    spans: Vec<Range<u32>>,
    pub results: Results,
}

impl<'a, W: Weight> Kernel<'a, W> {
    /// For a pass whose index has `parts` sub-hands.
    pub fn new(
        layer: &Layer<'_>,
        instructions: Instructions,
        index: &'a Index<W>,
        absorbed: &'a [Absorbed<W>],
        parts: usize,
    ) -> Self {
        let keeps_clues = layer.keeps_clues();
        let nothing = |_| Found { weights: Vec::new(), clues: keeps_clues.then(Vec::new) };
        Self {
            index,
            absorbed,
            prober: Prober::new(layer.rules, instructions),
            places: Places::new(&index.slots),
            found: std::array::from_fn(nothing),
            on_any_value: [W::NONE; BLOCK],
            spans: Vec::new(),
            results: Results::new::<W>(parts, keeps_clues),
        }
    }

    /// Takes in the pairing with this number, of the combined part in this lane of the block.
    pub fn probe(&mut self, lane: usize, pairing_number: usize, pairing: &Pairing<'_, W>) {
        // A context that needs zero, beside a child that is zero, takes any value of the other child.
        if !self.absorbed.is_empty()
            && pairing.direction == Direction::Down
            && let (Some(context), Some(zero)) = (pairing.first.zero(), pairing.second.zero())
        {
            self.on_any_value[lane].include(context.beside_zero(zero, pairing.share()));
        }
        if !self.index.is_empty() {
            let (slots, places, found) =
                (&self.index.slots, &mut self.places, &mut self.found[lane]);
            self.prober.probe(pairing, &mut Lane { slots, places, found, pairing_number });
        }
    }

    /// Fills `results` for the block.
    #[inline(always)]
    pub fn spread(&mut self, vectors: impl Vectors) {
        if W::SCORES > 0 && !self.results.clues.is_empty() {
            self.spread_with::<true>(vectors);
        } else {
            self.spread_with::<false>(vectors);
        }
    }

    #[inline(always)]
    fn spread_with<const CLUES: bool>(&mut self, vectors: impl Vectors) {
        let Self { places, found, on_any_value, results, spans, index, absorbed, .. } = self;
        let mut rows = results.cleared();

        if !on_any_value.iter().all(W::is_none) {
            let block = BlockWeight::take(on_any_value.iter_mut());
            for (part, Absorbed { weight, .. }) in absorbed.iter().enumerate() {
                rows.add::<W, CLUES>(
                    vectors,
                    &block,
                    part,
                    |lane| weight.count(lane),
                    |sign| weight.scores(sign),
                );
            }
        }

        found.iter_mut().for_each(|found| found.make_room(places));
        // Finding all the spans first lets their cache misses overlap.
        spans.clear();
        places.drain(|slot| spans.push(index.span(slot)));
        let words = Index::<W>::WORDS;
        for (place, span) in spans.iter().enumerate() {
            if let Some(ahead) = spans.get(place + LOOKAHEAD) {
                let lines = (ahead.start as usize * words..ahead.end as usize * words)
                    .step_by(WORDS_PER_LINE);
                lines.take(PREFETCHED_LINES).for_each(|word| prefetch_at(&index.postings, word));
                if W::SCORES > 0 {
                    prefetch_at(&index.scores, ahead.start as usize * W::SCORES);
                }
            }
            let mut block =
                BlockWeight::take(found.iter_mut().map(|found| &mut found.weights[place]));
            for (lane, found) in found.iter().enumerate() {
                if CLUES && let Some(clues) = &found.clues {
                    for sign in 0..W::SCORES {
                        block.set_clue(lane, sign, clues[place.wrapping_mul(W::SCORES) | sign]);
                    }
                }
            }
            let (start, end) = (span.start as usize, span.end as usize);
            let postings = &index.postings[start * words..end * words];
            let scores = &index.scores[start * W::SCORES..end * W::SCORES];
            for (at, posting) in postings.chunks_exact(words).enumerate() {
                let count = |lane: usize| posting[1 + lane].into();
                let scores = |sign: usize| -> Scores { scores[at.wrapping_mul(W::SCORES) | sign] };
                rows.add::<W, CLUES>(vectors, &block, posting[0] as usize, count, scores);
            }
        }
    }
}
