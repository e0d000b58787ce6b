//! Combines two tables, and hands over the weight of each step whose value is wanted:
//!
//! ```text
//! found[v] += across(first[a], second[b]),  over the steps that link a and b with v
//! ```
//!
//! The join, the sweep and the building of tables differ only in their [`Sink`].
//!
//! **Invariant.** No path fuses or reorders an operation that rounds, so every instruction set gives
//! the same bits.
//!
//! **Time** is five candidates for each pair of entries, and a step for each that is wanted.
//! Computing, finding, pricing and adding are separate loops over a batch. The first three then
//! have no branch, and no load waits for the address of a store that itself waits on the cache.

use super::Instructions;
use super::batch::{BATCH, Batch, Cursor, Steps};
use super::link::{Direction, Formula, Kind, Link};
use super::signs::{MOST_SIGNINGS, Signing, signed};
use super::slots::{Marks, Places, Slots, each_mark, mark};
use super::tables::Pairing;
use super::weight::{Crossing, Weight};
use crate::score::Key;
use crate::{Binary, Rules};

/// Fewer pairs than this do not repay the setting up of a batch.
const LEAST_BATCHED_PAIRS: usize = 8;

/// One step between two entries.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    /// The entry of the first table, and that of the second.
    pub entries: [usize; 2],
    pub formula: Formula,
    pub link: Link,
}

/// Candidates of a batch that are wanted.
pub(super) struct Hits {
    count: usize,
    /// The position of each hit in the batch.
    pairs: [u8; BATCH],
    /// Where the sink adds each.
    places: [u32; BATCH],
    /// Room for a slot for each pair, and for each hit.
    slots: [[u32; BATCH]; 2],
}

impl Hits {
    /// Takes the candidates that `slots` has, and gives each a place.
    #[inline(always)]
    pub fn find(&mut self, candidates: &[f64], slots: &Slots, places: &mut Places) {
        let [by_pair, by_hit] = &mut self.slots;
        let mut count = 0usize;
        each_mark(&slots.find_all(candidates, by_pair), |pair| {
            // The `% BATCH` changes nothing, and spares a bounds check.
            self.pairs[count % BATCH] = pair;
            by_hit[count % BATCH] = by_pair[usize::from(pair)];
            count = count.wrapping_add(1);
        });
        places.place_all(&by_hit[..count], &mut self.places);
        self.count = count;
    }

    /// Takes the candidates to which `place` gives one.
    pub fn take_each(&mut self, candidates: &[f64], mut place: impl FnMut(f64) -> Option<u32>) {
        self.count = 0;
        for (pair, &value) in candidates.iter().enumerate() {
            if let Some(place) = place(value) {
                (self.pairs[self.count], self.places[self.count]) = (pair as u8, place);
                self.count += 1;
            }
        }
    }

    pub fn places(&self) -> &[u32] {
        &self.places[..self.count]
    }
}

/// Says which values are wanted, and takes their weights.
pub(super) trait Sink<W> {
    /// Where the weight of this value goes, if it is wanted.
    fn place(&mut self, value: f64) -> Option<u32>;
    /// Places the candidates of a batch, of which some are NaN.
    fn place_all(&mut self, candidates: &[f64], hits: &mut Hits, instructions: Instructions);
    fn add(&mut self, place: u32, weight: W, pairing: &Pairing<'_, W>, meeting: Meeting);
}

/// One thread's working space.
pub(super) struct Prober {
    rules: Rules,
    instructions: Instructions,
    batch: Box<Batch>,
    hits: Box<Hits>,
    /// The hits of one kind of step.
    run: Box<Run>,
}

struct Run {
    count: usize,
    pairs: [u8; BATCH],
    places: [u32; BATCH],
    /// The magnitudes of the left operands, the right ones and the results.
    magnitudes: [[f64; BATCH]; 3],
    /// By signing.
    keys: [[Key; BATCH]; MOST_SIGNINGS],
}

impl Prober {
    pub fn new(rules: Rules, instructions: Instructions) -> Self {
        let (pairs, places) = ([0; BATCH], [0; BATCH]);
        let (magnitudes, keys) = ([[0.0; BATCH]; 3], [[Key(0); BATCH]; MOST_SIGNINGS]);
        Self {
            rules,
            instructions,
            batch: Batch::new(),
            hits: Box::new(Hits { count: 0, pairs, places, slots: [places; 2] }),
            run: Box::new(Run { count: 0, pairs, places, magnitudes, keys }),
        }
    }

    pub fn probe<W: Weight>(&mut self, pairing: &Pairing<'_, W>, sink: &mut impl Sink<W>) {
        let (first, second) = (pairing.first, pairing.second);
        let is_batched = first.entries.len() * second.entries.len() >= LEAST_BATCHED_PAIRS;
        // Zero has rules of its own, so the pairs that have one take the plain path.
        let (firsts, seconds) = match is_batched {
            true => (first.above_zero(), second.above_zero()),
            false => (first.entries.len()..first.entries.len(), 0..0),
        };
        for i in 0..firsts.start {
            (0..second.entries.len())
                .for_each(|j| self.plainly(pairing, [i, j], &Formula::ALL, sink));
        }
        for j in 0..seconds.start {
            firsts.clone().for_each(|i| self.plainly(pairing, [i, j], &Formula::ALL, sink));
        }
        if firsts.is_empty() {
            return;
        }

        let wanted = Formula::ALL.map(|formula| {
            [false, true].iter().any(|&rising| self.share(pairing, formula, rising) > 0.0)
        });
        let mut cursor = Cursor::new([(&first.groups, firsts), (&second.groups, seconds)]);
        while !cursor.is_done() {
            self.instructions.fill(&mut self.batch, &mut cursor, wanted);
            for formula in Formula::ALL.into_iter().filter(|&formula| wanted[formula as usize]) {
                sink.place_all(self.batch.candidates(formula), &mut self.hits, self.instructions);
                let count = self.hits.count;
                if count == 0 {
                    continue;
                }
                if formula == Formula::Gap {
                    self.add_gaps(pairing, sink);
                } else {
                    let (hits, run) = (&*self.hits, &mut *self.run);
                    run.count = count;
                    run.pairs[..count].copy_from_slice(&hits.pairs[..count]);
                    run.places[..count].copy_from_slice(&hits.places[..count]);
                    self.add_run(pairing, formula, false, sink);
                }
            }
        }
    }

    /// The share of a formula's step on two unequal values above zero.
    fn share<W>(&self, pairing: &Pairing<'_, W>, formula: Formula, rising: bool) -> f64 {
        let link = formula.kind(pairing.direction, rising).link(pairing.direction, [1.0; 3]);
        if self.rules.ops.has(link.op) { link.share(pairing.direction, pairing.twice) } else { 0.0 }
    }

    /// The plain form of all that follows.
    #[inline(never)]
    fn plainly<W: Weight>(
        &self,
        pairing: &Pairing<'_, W>,
        entries: [usize; 2],
        formulas: &[Formula],
        sink: &mut impl Sink<W>,
    ) {
        pairing.steps(&self.rules, entries, formulas, |meeting, value| {
            let link = meeting.link;
            let share = link.share(pairing.direction, pairing.twice);
            if let Some(place) = sink.place(value) {
                let crossing =
                    Crossing { link, direction: pairing.direction, rules: &self.rules, share };
                let [first, second] = pairing.entries(entries).map(|entry| entry.weight);
                let key = |at: usize| Signing::all(link.op, W::SCORES)[at].key(link);
                sink.add(place, first.across(second, crossing, key), pairing, meeting);
            }
        });
    }

    /// A gap's step depends on which value is the greater, and two equal values have their own.
    fn add_gaps<W: Weight>(&mut self, pairing: &Pairing<'_, W>, sink: &mut impl Sink<W>) {
        let having = |prober: &Self, test: fn(f64) -> bool| -> Marks {
            let pairs = &prober.hits.pairs[..prober.hits.count];
            mark(pairs, &mut [(); BATCH], |&pair, ()| test(prober.batch.leads[usize::from(pair)]))
        };
        let [rising, falling] = [having(self, |lead| lead < 0.0), having(self, |lead| lead > 0.0)];
        let mut unequal = 0;
        for (is_rising, marks) in [(true, rising), (false, falling)] {
            let (hits, run) = (&*self.hits, &mut *self.run);
            let mut count = 0usize;
            each_mark(&marks, |at| {
                run.pairs[count % BATCH] = hits.pairs[usize::from(at)];
                run.places[count % BATCH] = hits.places[usize::from(at)];
                count = count.wrapping_add(1);
            });
            run.count = count;
            unequal += count;
            self.add_run(pairing, Formula::Gap, is_rising, sink);
        }
        if unequal < self.hits.count {
            each_mark(&having(self, |lead| lead == 0.0), |at| {
                let (entries, _) = self.batch.pair(Formula::Gap, self.hits.pairs[usize::from(at)]);
                self.plainly(pairing, entries, &[Formula::Gap], sink);
            });
        }
    }

    #[inline(never)]
    fn add_run<W: Weight>(
        &mut self,
        pairing: &Pairing<'_, W>,
        formula: Formula,
        rising: bool,
        sink: &mut impl Sink<W>,
    ) {
        let share = self.share(pairing, formula, rising);
        if share == 0.0 || self.run.count == 0 {
            return;
        }
        let kind = formula.kind(pairing.direction, rising);
        if W::SCORES > 0 {
            self.price(pairing, formula, kind);
        }
        // A macro, so that each loop is compiled with its step known.
        macro_rules! add {
            ($($direction:ident $op:ident $flipped:literal,)*) => {
                match (pairing.direction, kind.op, kind.flipped) {
                    $((Direction::$direction, Binary::$op, $flipped) => {
                        let kind = Kind { op: Binary::$op, flipped: $flipped };
                        self.add_steps(pairing, formula, (Direction::$direction, kind, share), sink)
                    })*
                    _ => unreachable!("no formula has another kind of step"),
                }
            };
        }
        add!(
            Up Add false, Up Sub false, Up Sub true, Up Mul false, Up Div false, Up Div true,
            Down Add false, Down Sub false, Down Sub true, Down Mul false, Down Div false, Down Div true,
        );
    }

    /// Computes the keys of the run.
    fn price<W: Weight>(&mut self, pairing: &Pairing<'_, W>, formula: Formula, kind: Kind) {
        let Run { count, pairs, magnitudes: [firsts, seconds, found], keys, .. } = &mut *self.run;
        let (first, second) = (&pairing.first.entries[..], &pairing.second.entries[..]);
        for (at, &pair) in pairs[..*count].iter().enumerate() {
            let ([i, j], value) = self.batch.pair(formula, pair);
            (firsts[at], seconds[at], found[at]) = (first[i].value, second[j].value, value);
        }
        let (x, result) =
            if pairing.direction == Direction::Up { (firsts, found) } else { (found, firsts) };
        let magnitudes = if kind.flipped { [&*seconds, x, result] } else { [&*x, seconds, result] };
        // A whole number of vectors, whose last steps may be stale.
        let count = count.next_multiple_of(4);
        for (signing, keys) in Signing::all(kind.op, W::SCORES).iter().zip(keys) {
            let signs = signing.written(signing.signs.map(|sign| signed(1.0, sign)));
            let steps = Steps { op: signing.op, magnitudes: signing.written(magnitudes), signs };
            self.instructions.price(&steps, &mut keys[..count]);
        }
    }

    #[inline(always)]
    fn add_steps<W: Weight>(
        &self,
        pairing: &Pairing<'_, W>,
        formula: Formula,
        (direction, kind, share): (Direction, Kind, f64),
        sink: &mut impl Sink<W>,
    ) {
        let (Run { count, pairs, places, keys, .. }, rules) = (&*self.run, self.rules);
        let (firsts, seconds) = (&pairing.first.entries[..], &pairing.second.entries[..]);
        for (at, (&pair, &place)) in pairs[..*count].iter().zip(places).enumerate() {
            let (entries, value) = self.batch.pair(formula, pair);
            let (first, second) = (&firsts[entries[0]], &seconds[entries[1]]);
            let link = kind.link(direction, [first.value, second.value, value]);
            let crossing = Crossing { link, direction, rules: &rules, share };
            let weight = first.weight.across(second.weight, crossing, |signing| keys[signing][at]);
            sink.add(place, weight, pairing, Meeting { entries, formula, link });
        }
    }
}
