//! Weighs the x of `0*x` and `0/x`, which may be any value and may have more cards than any table.
//!
//! The values of x are only added up, so they need no table, but its two sides do. The largest of
//! those are built a few at a time. A count with fractions has a formula, which the solver knows.

use rayon::prelude::*;

use super::Instructions;
use super::builder;
use super::layer::{Layer, Part};
use super::link::{Direction, Fraction};
use super::probe::{Hits, Meeting, Prober, Sink};
use super::signs::{POSITIVE, size_of_value};
use super::tables::{Levels, Magnitudes, Origin, Pairing, Tables};
use super::trace::{Reached, Tracer};
use super::weight::{Scores, Weight};
use crate::score::{Key, is_whole};
use crate::witness::Step;
use crate::{Binary, Cancel, Result, Rules, Solver, Steps, parallel};

/// The tables with one card fewer than x that are held at once.
pub(super) const TABLES_AT_ONCE: usize = 256;

/// What one sub-hand weighs as that x, the step with zero included.
#[derive(Clone)]
pub(super) struct Absorbed<W> {
    pub weight: W,
    /// The steps of the easiest expression, in a traced layer.
    pub steps: Box<[Step<f64>]>,
}

/// By size, then id.
pub(super) type AbsorbedLevels<W> = Vec<Vec<Absorbed<W>>>;

/// By the solver, which counts them without their values.
pub(super) fn counted<W: Weight>(layer: &Layer<'_>, solver: &Solver) -> Result<AbsorbedLevels<W>> {
    let count = |size: usize, id: u64| {
        let [times, over] = solver.absorbed_by_zero(&layer.hands.unrank(size, id))?;
        // `0*x` is also written `x*0`.
        let weight = W::of_zeros((2 * times.count + over.count) as f64, Scores::NONE);
        Ok(Absorbed { weight, steps: Box::default() })
    };
    let level = |size| parallel::try_map(0..layer.hands.count(size), |id| count(size, id));
    [Ok(Vec::new())].into_iter().chain((1..=layer.most_absorbed).map(level)).collect()
}

/// Adds up all the values of one sub-hand.
struct Total {
    rules: Rules,
    /// Counts and ease, of the values above zero and of zero.
    counts: [f64; 2],
    ease: [f64; 2],
    /// With the step that absorbs it.
    best: f64,
    /// Where that was met, if it is not yet traced.
    easiest: Option<(Origin, Fraction, Binary)>,
    /// The least key of a step with zero, which all cost the same.
    floor: f64,
}

fn absorbing_key(op: Binary, x: f64) -> Key {
    Key::binary(op, size_of_value(0.0), size_of_value(x), size_of_value(0.0))
}

impl Total {
    fn new(rules: Rules, best: f64) -> Self {
        let floor = absorbing_key(Binary::Mul, 1.0).without_fingerprint().0 as f64;
        Self { rules, counts: [0.0; 2], ease: [0.0; 2], best, easiest: None, floor }
    }

    #[inline(always)]
    fn include<W: Weight>(&mut self, weight: W, x: f64, source: impl Fn() -> (Origin, Fraction)) {
        self.counts[usize::from(x == 0.0)] += weight.count(0);
        if W::SCORES > 0 {
            let Scores { ease, best } = weight.scores(POSITIVE);
            self.ease[usize::from(x == 0.0)] += ease;
            if best + self.floor < self.best {
                self.consider(best, x, source());
            }
        }
    }

    #[cold]
    fn consider(&mut self, best: f64, x: f64, (origin, fraction): (Origin, Fraction)) {
        for op in [Binary::Mul, Binary::Div] {
            let key = best + absorbing_key(op, x).0 as f64;
            if self.rules.ops.has(op) && (op == Binary::Mul || x > 0.0) && key < self.best {
                (self.best, self.easiest) = (key, Some((origin, fraction, op)));
            }
        }
    }

    fn weight<W: Weight>(&self) -> W {
        // `0*x` is also written `x*0`, and `0/x` takes no zero.
        let [times, over] = [Binary::Mul, Binary::Div].map(|op| f64::from(self.rules.ops.has(op)));
        let written =
            |[above_zero, zero]: [f64; 2]| 2.0 * times * (above_zero + zero) + over * above_zero;
        let ease = written(self.ease) * absorbing_key(Binary::Mul, 1.0).ease();
        W::of_zeros(written(self.counts), Scores { ease, best: self.best })
    }
}

impl<W: Weight> Sink<W> for Total {
    fn place(&mut self, _: f64) -> Option<u32> {
        Some(0)
    }

    fn place_all(&mut self, candidates: &[f64], hits: &mut Hits, _: Instructions) {
        let is_any = self.rules.steps == Steps::Any;
        hits.take_each(candidates, |value| {
            if is_any { !value.is_nan() } else { is_whole(value) }.then_some(0)
        });
    }

    #[inline(always)]
    fn add(&mut self, _: u32, weight: W, pairing: &Pairing<'_, W>, meeting: Meeting) {
        let source =
            || (Origin::of(pairing, meeting), pairing.fraction(meeting.entries, meeting.formula));
        self.include(weight, meeting.link.result, source);
    }
}

/// By visiting their values. `reach` gains levels on the way, and ends as it was.
pub(super) fn weighed<W: Weight>(
    layer: &Layer<'_>,
    reach: &mut Levels<W>,
    cancel: &Cancel,
) -> Result<AbsorbedLevels<W>> {
    let kept_levels = reach.len();
    let mut levels = vec![Vec::new()];
    for size in 1..=layer.most_absorbed {
        let nothing = Absorbed { weight: W::NONE, steps: Box::default() };
        let mut level = vec![nothing; layer.hands.count(size) as usize];
        let larger_sides = layer.hands.count(size - 1) as usize;
        let is_built = size <= reach.len();
        if !is_built {
            reach.push((0..larger_sides).map(|_| Magnitudes::empty()).collect());
        }
        let at_once = if is_built { larger_sides.max(1) } else { TABLES_AT_ONCE };
        for start in (0..larger_sides).step_by(at_once) {
            let ids = start..larger_sides.min(start + at_once);
            if !is_built {
                let tables = Tables { layer, reach, need: &[] };
                let built =
                    builder::some(tables, Direction::Up, size - 1, ids.clone(), None, cancel)?;
                reach[size - 1].splice(ids.clone(), built);
            }
            // Whatever needs none of these tables goes with the first of them.
            let is_due =
                |side: Option<Part>| match side.filter(|side| side.size as usize == size - 1) {
                    Some(side) => ids.contains(&(side.id as usize)),
                    None => start == 0,
                };
            add_to_level(Tables { layer, reach, need: &[] }, size, &mut level, is_due, cancel)?;
            // A larger x has sides of this size too.
            if !is_built && size == layer.most_absorbed {
                reach[size - 1][ids].fill_with(Magnitudes::empty);
            }
        }
        levels.push(level);
    }
    reach.truncate(kept_levels);
    Ok(levels)
}

/// Adds the expressions whose larger side `is_due`. A leaf has no side.
fn add_to_level<W: Weight>(
    tables: Tables<'_, W>,
    size: usize,
    level: &mut [Absorbed<W>],
    is_due: impl Fn(Option<Part>) -> bool + Sync,
    cancel: &Cancel,
) -> Result<()> {
    let layer = tables.layer;
    let add = |prober: &mut Prober, (id, absorbed): (usize, &mut Absorbed<W>)| {
        cancel.check()?;
        let part = Part { size: size as u32, id: id as u32 };
        let (cards, mut total) =
            (layer.cards_of(part), Total::new(layer.rules, absorbed.weight.best()));
        if is_due(None) {
            builder::each_leaf(tables, &cards, |x, weight| {
                total.include(weight, x.value(), || (Origin::default(), x))
            });
        }
        let pairings = tables.pairings(Direction::Up, &cards);
        for pairing in pairings.iter().filter(|pairing| is_due(Some(pairing.parts[0]))) {
            prober.probe(pairing, &mut total);
        }
        absorbed.weight.include(total.weight());
        if let Some((origin, fraction, op)) = total.easiest.filter(|_| layer.traced) {
            let (x, mut tracer) = (fraction.value(), Tracer::new(tables));
            let key = absorbing_key(op, x);
            tracer.origin(
                Direction::Up,
                origin,
                Reached { part, fraction, sign: POSITIVE, best: total.best - key.0 as f64 },
            );
            tracer.steps.push(Step::binary(key, op, [0.0, x, 0.0], x == 0.0));
            absorbed.steps = tracer.steps.into();
        }
        Ok(())
    };
    level
        .par_iter_mut()
        .enumerate()
        .try_for_each_init(|| Prober::new(layer.rules, Instructions::best()), add)
}
