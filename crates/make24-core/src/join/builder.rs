//! Builds the tables of one size from those of the smaller sizes.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Instructions;
use super::layer::Layer;
use super::link::{Direction, Fraction};
use super::probe::{Hits, Meeting, Prober, Sink};
use super::slots::{Places, Slots};
use super::tables::{
    Entry, GROUP, Group, Levels, Magnitudes, Origin, Pairing, Tables, spread_bits,
};
use super::weight::Weight;
use crate::score::is_whole;
use crate::{Cancel, Result, Steps};

/// Which values a table keeps, and the place of each that has turned up.
enum Keeping<'s> {
    All { places: FxHashMap<u64, u32>, only_whole: bool },
    Among(&'s Slots, Places),
}

/// All that leads to each value of one table, by place.
pub(super) struct Gathered<'s, W> {
    keeping: Keeping<'s>,
    traced: bool,
    pub weights: Vec<W>,
    /// With a denominator of zero until a step has led there.
    pub fractions: Vec<Fraction>,
    /// In a traced layer: an origin for each value and each sign that is scored.
    pub origins: Vec<Origin>,
}

impl<W: Weight> Gathered<'_, W> {
    fn make_room(&mut self) {
        let places = match &self.keeping {
            Keeping::All { places, .. } => places.len(),
            Keeping::Among(_, places) => places.len(),
        };
        if self.weights.len() < places {
            self.weights.resize(places, W::NONE);
            self.fractions.resize(places, Fraction { numerator: 0.0, denominator: 0.0 });
            self.origins
                .resize(if self.traced { places * W::SCORES } else { 0 }, Origin::default());
        }
    }

    #[inline(always)]
    fn include(
        &mut self,
        place: u32,
        weight: W,
        fraction: impl FnOnce() -> Fraction,
        origin: impl Fn() -> Origin,
    ) {
        let place = place as usize;
        let total = &mut self.weights[place];
        for sign in (0..W::SCORES).filter(|_| self.traced) {
            if weight.scores(sign).best < total.scores(sign).best {
                self.origins[place * W::SCORES + sign] = origin();
            }
        }
        total.include(weight);
        if self.fractions[place].denominator == 0.0 {
            self.fractions[place] = fraction();
        }
    }

    fn add_leaf(&mut self, fraction: Fraction, weight: W) {
        if let Some(place) = self.place(fraction.value()) {
            self.include(place, weight, || fraction, Origin::default);
        }
    }

    fn clear(&mut self) {
        match &mut self.keeping {
            Keeping::All { places, .. } => places.clear(),
            Keeping::Among(_, places) => places.drain(|_| ()),
        }
        self.weights.clear();
        self.fractions.clear();
        self.origins.clear();
    }

    /// `finish` makes each weight ready, from its value.
    fn table(&mut self, finish: impl Fn(W, f64) -> W) -> Magnitudes<W> {
        let mut order = Vec::with_capacity(self.weights.len());
        for (place, (weight, fraction)) in self.weights.iter_mut().zip(&self.fractions).enumerate()
        {
            if !weight.is_none() {
                *weight = finish(*weight, fraction.value());
                order.extend((!weight.is_none()).then_some((fraction.value(), place)));
            }
        }
        order.sort_unstable_by_key(|(value, _)| value.to_bits());
        let entry = |&(value, place): &(f64, usize)| Entry { value, weight: self.weights[place] };
        let entries: Vec<_> = order.iter().map(entry).collect();
        let group =
            |some: &[(f64, usize)]| Group::of(some.iter().map(|&(_, place)| self.fractions[place]));
        let traced = if self.traced { &order[..] } else { &[] };
        let mut origins = Vec::with_capacity(traced.len() * W::SCORES);
        for &(_, place) in traced {
            origins.extend_from_slice(&self.origins[place * W::SCORES..][..W::SCORES]);
        }
        Magnitudes {
            groups: order.chunks(GROUP).map(group).collect(),
            origins,
            ranking: OnceLock::new(),
            entries,
        }
    }
}

impl<W: Weight> Sink<W> for Gathered<'_, W> {
    fn place(&mut self, value: f64) -> Option<u32> {
        let place = match &mut self.keeping {
            Keeping::All { places, .. } => place_of(places, value),
            Keeping::Among(slots, places) => places.place(slots.find(value)?),
        };
        self.make_room();
        Some(place)
    }

    fn place_all(&mut self, candidates: &[f64], hits: &mut Hits, instructions: Instructions) {
        match &mut self.keeping {
            Keeping::All { places, only_whole } => hits.take_each(candidates, |value| {
                let is_kept = if *only_whole { is_whole(value) } else { !value.is_nan() };
                is_kept.then(|| place_of(places, value))
            }),
            Keeping::Among(slots, places) => instructions.find(hits, candidates, slots, places),
        }
        self.make_room();
    }

    #[inline(always)]
    fn add(&mut self, place: u32, weight: W, pairing: &Pairing<'_, W>, meeting: Meeting) {
        let fraction = || pairing.fraction(meeting.entries, meeting.formula);
        self.include(place, weight, fraction, || Origin::of(pairing, meeting));
    }
}

#[inline]
fn place_of(places: &mut FxHashMap<u64, u32>, value: f64) -> u32 {
    let next = places.len() as u32;
    *places.entry(spread_bits(value.to_bits())).or_insert(next)
}

/// Emits what the sorted `cards` make with no step between two smaller parts.
pub(super) fn each_leaf<W: Weight>(
    tables: Tables<'_, W>,
    cards: &[u64],
    mut emit: impl FnMut(Fraction, W),
) {
    if let [card] = *cards {
        let (value, weight) = W::card(card, tables.layer);
        emit(Fraction::whole(value as f64), weight);
    }
    W::leaves(tables, cards, emit);
}

/// One thread's working space.
pub(super) struct Builder<'s, W> {
    prober: Prober,
    pub gathered: Gathered<'s, W>,
}

impl<'s, W: Weight> Builder<'s, W> {
    /// For tables that keep the `wanted` values, or else all.
    pub fn new(layer: &Layer<'_>, wanted: Option<&'s Slots>) -> Self {
        let keeping = match wanted {
            Some(slots) => Keeping::Among(slots, Places::new(slots)),
            None => Keeping::All {
                places: FxHashMap::default(),
                only_whole: layer.rules.steps != Steps::Any,
            },
        };
        let gathered = Gathered {
            keeping,
            traced: layer.traced,
            weights: Vec::new(),
            fractions: Vec::new(),
            origins: Vec::new(),
        };
        Self { prober: Prober::new(layer.rules, Instructions::best()), gathered }
    }

    /// Gathers the table of the sorted `cards`.
    pub fn gather(&mut self, tables: Tables<'_, W>, direction: Direction, cards: &[u64]) {
        let gathered = &mut self.gathered;
        gathered.clear();
        if direction == Direction::Up {
            each_leaf(tables, cards, |fraction, weight| gathered.add_leaf(fraction, weight));
        }
        for pairing in tables.pairings(direction, cards) {
            self.prober.probe(&pairing, gathered);
        }
    }
}

/// The table of each sub-hand of `size` cards, with the `wanted` values or else all.
pub(super) fn level<W: Weight>(
    tables: Tables<'_, W>,
    direction: Direction,
    size: usize,
    wanted: Option<&Slots>,
    cancel: &Cancel,
) -> Result<Vec<Magnitudes<W>>> {
    some(tables, direction, size, 0..tables.layer.hands.count(size) as usize, wanted, cancel)
}

/// The tables of the sub-hands with these ids.
pub(super) fn some<W: Weight>(
    tables: Tables<'_, W>,
    direction: Direction,
    size: usize,
    ids: Range<usize>,
    wanted: Option<&Slots>,
    cancel: &Cancel,
) -> Result<Vec<Magnitudes<W>>> {
    let layer = tables.layer;
    let is_card = direction == Direction::Up && size == 1;
    let build = |builder: &mut Builder<'_, W>, id| {
        cancel.check()?;
        builder.gather(tables, direction, &layer.hands.unrank(size, id as u64));
        Ok(builder.gathered.table(|weight, value| {
            if is_card { weight } else { weight.finish(value, direction, size, layer) }
        }))
    };
    ids.into_par_iter().map_init(|| Builder::new(layer, wanted), build).collect()
}

/// `reach` for sub-hands of up to `most` cards.
pub(super) fn reach<W: Weight>(
    layer: &Layer<'_>,
    most: usize,
    cancel: &Cancel,
) -> Result<Levels<W>> {
    let mut reach = vec![Vec::new()];
    for size in 1..=most {
        let tables = Tables { layer, reach: &reach, need: &[] };
        reach.push(level(tables, Direction::Up, size, None, cancel)?);
    }
    Ok(reach)
}

/// `need` for contexts of under half a hand.
pub(super) fn need<W: Weight>(
    layer: &Layer<'_>,
    reach: &Levels<W>,
    target: i64,
    cancel: &Cancel,
) -> Result<Levels<W>> {
    let mut root = Builder::new(layer, None).gathered;
    root.add_leaf(Fraction::whole(target.unsigned_abs() as f64), W::root(target, layer));
    let mut need = vec![vec![root.table(|weight, _| weight)]];
    for size in 1..layer.cards().div_ceil(2) {
        let tables = Tables { layer, reach, need: &need };
        need.push(level(tables, Direction::Down, size, None, cancel)?);
    }
    Ok(need)
}
