//! `reach[S]`, the magnitudes that the cards S make, and `need[C]`, the magnitudes that the cards
//! C turn into the target, for every small sub-hand of the deck.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::JoinGame;
use super::link::{Direction, Formula, Fraction, Link, Products, is_whole, links};
use super::weight::{Scoring, Weight};
use crate::hands::{Cards, parts_of};
use crate::{Cancel, Result, Rules, Steps};

/// Fractions are stored in groups of this many, so that they load as vectors.
pub(super) const GROUP: usize = 4;

pub(super) struct Entry<S> {
    pub value: f64,
    pub weight: Weight<S>,
}

/// Some entries, field by field. NaN, which matches nothing, fills the last group and stands in
/// for zero, which the kernel takes apart.
pub(super) struct Group {
    pub numerators: [f64; GROUP],
    pub denominators: [f64; GROUP],
    pub sums: [f64; GROUP],
    pub excesses: [f64; GROUP],
}

/// One table: magnitudes in ascending order, with their weights.
pub(super) struct Magnitudes<S> {
    pub entries: Vec<Entry<S>>,
    pub groups: Vec<Group>,
}

impl<S: Scoring> Magnitudes<S> {
    fn new(mut found: Vec<(Fraction, Entry<S>)>) -> Self {
        // Doubles from zero up sort as their bits do.
        found.sort_unstable_by_key(|(_, entry)| entry.value.to_bits());
        let group = |some: &[(Fraction, Entry<S>)]| {
            let field = |of: fn(&Fraction, &Entry<S>) -> f64| {
                std::array::from_fn(|at| match some.get(at) {
                    Some((fraction, entry)) if entry.value > 0.0 => of(fraction, entry),
                    _ => f64::NAN,
                })
            };
            Group {
                numerators: field(|fraction, _| fraction.numerator),
                denominators: field(|fraction, _| fraction.denominator),
                sums: field(|_, entry| entry.weight.counts.sum),
                excesses: field(|_, entry| entry.weight.counts.excess),
            }
        };
        let groups = found.chunks(GROUP).map(group).collect();
        // Draining makes a list of the right size, where `into_iter` would keep the larger one.
        Self { groups, entries: found.drain(..).map(|(_, entry)| entry).collect() }
    }

    fn single(value: u64, weight: Weight<S>) -> Self {
        Self::new(vec![(Fraction::whole(value as f64), Entry { value: value as f64, weight })])
    }

    #[inline(always)]
    pub fn fraction(&self, at: usize) -> Fraction {
        let Group { numerators, denominators, .. } = &self.groups[at / GROUP];
        if self.entries[at].value == 0.0 {
            Fraction::whole(0.0)
        } else {
            Fraction { numerator: numerators[at % GROUP], denominator: denominators[at % GROUP] }
        }
    }

    #[inline]
    pub fn zero(&self) -> Option<Weight<S>> {
        self.entries.first().filter(|entry| entry.value == 0.0).map(|entry| entry.weight)
    }

    pub fn get(&self, value: f64) -> Option<Weight<S>> {
        let at = self.entries.binary_search_by_key(&value.to_bits(), |entry| entry.value.to_bits());
        at.ok().map(|at| self.entries[at].weight)
    }

    pub fn least_key(&self) -> f64 {
        self.entries.iter().map(|entry| entry.weight.best()).fold(f64::INFINITY, f64::min)
    }
}

/// Tables by size, then id.
pub(super) type Levels<S> = Vec<Vec<Magnitudes<S>>>;

/// Two tables to combine, and the cards behind them.
pub(super) struct Pairing<'t, S> {
    pub direction: Direction,
    pub first: &'t Magnitudes<S>,
    pub second: &'t Magnitudes<S>,
    pub cards: (Cards, Cards),
    /// Each pair of children is met twice, because the two can change places.
    pub twice: bool,
}

impl<S: Scoring> Pairing<'_, S> {
    pub fn share(&self) -> f64 {
        if self.twice { 0.5 } else { 1.0 }
    }

    /// The weight of entries `i` and `j` across one step.
    #[inline(always)]
    pub fn weight(&self, rules: &Rules, i: usize, j: usize, link: Link, share: f64) -> Weight<S> {
        let (first, second) = (self.first.entries[i].weight, self.second.entries[j].weight);
        first.across(second, link, self.direction, rules, share)
    }

    /// Emits each step from entry `i` of the first table and entry `j` of the second, with the
    /// fraction that it leads to and that fraction's value. This is the plain form of the kernel.
    #[inline(always)]
    pub fn steps(
        &self,
        rules: &Rules,
        i: usize,
        j: usize,
        mut emit: impl FnMut(Link, Fraction, f64),
    ) {
        let products = Products::of(self.first.fraction(i), self.second.fraction(j));
        let (a, b) = (self.first.entries[i].value, self.second.entries[j].value);
        for formula in Formula::ALL {
            let fraction = formula.apply(products);
            let found = fraction.value();
            if fraction.denominator != 0.0 && (rules.steps == Steps::Any || is_whole(found)) {
                links(
                    rules,
                    self.direction,
                    formula,
                    [a, b, found],
                    #[inline(always)]
                    |link| emit(link, fraction, found),
                );
            }
        }
    }
}

/// The tables of one target, and those that all targets share.
#[derive(Clone, Copy)]
pub(super) struct Tables<'t, S> {
    pub game: &'t JoinGame<'t>,
    pub reach: &'t [Vec<Magnitudes<S>>],
    pub need: &'t [Vec<Magnitudes<S>>],
}

impl<'t, S: Scoring> Tables<'t, S> {
    /// `reach` going up, `need` going down.
    pub fn get(self, direction: Direction, cards: &[u64]) -> &'t Magnitudes<S> {
        let levels = if direction == Direction::Up { self.reach } else { self.need };
        &levels[cards.len()]
            [self.game.hands.rank(cards).expect("part of a hand is a hand") as usize]
    }

    /// The ways to combine `cards` in which the second table has `size` of them.
    pub fn pairings(
        self,
        direction: Direction,
        cards: &[u64],
        size: usize,
    ) -> impl Iterator<Item = Pairing<'t, S>> {
        let up = direction == Direction::Up;
        // Two children are an unordered pair.
        let once = parts_of(cards, size).filter(move |(b, a)| !up || (b.len(), b) <= (a.len(), a));
        once.map(move |(second, first)| Pairing {
            direction,
            first: self.get(direction, &first),
            second: self.get(Direction::Up, &second),
            twice: up && first == second,
            cards: (first, second),
        })
    }

    /// Every pairing that makes up the table of `cards`.
    pub fn sources(
        self,
        direction: Direction,
        cards: &[u64],
    ) -> impl Iterator<Item = Pairing<'t, S>> {
        let most = if direction == Direction::Up { cards.len() / 2 } else { cards.len() };
        (1..=most).flat_map(move |size| self.pairings(direction, cards, size))
    }

    fn build(
        self,
        direction: Direction,
        cards: &[u64],
        places: &mut FxHashMap<u64, u32>,
    ) -> Magnitudes<S> {
        let rules = &self.game.rules;
        let mut entries = Vec::with_capacity(places.len());
        places.clear();
        for pairing in self.sources(direction, cards) {
            for i in 0..pairing.first.entries.len() {
                for j in 0..pairing.second.entries.len() {
                    pairing.steps(
                        rules,
                        i,
                        j,
                        #[inline(always)]
                        |link, fraction, value| {
                            let bits = value.to_bits();
                            let at = *places.entry(bits ^ bits >> 32).or_insert_with(|| {
                                entries.push((fraction, Entry { value, weight: Weight::NONE }));
                                entries.len() as u32 - 1
                            });
                            let weight = pairing.weight(rules, i, j, link, pairing.share());
                            let (_, entry) = &mut entries[at as usize];
                            entry.weight.include(weight);
                        },
                    );
                }
            }
        }
        Magnitudes::new(entries)
    }

    fn level(
        self,
        direction: Direction,
        size: usize,
        cancel: &Cancel,
    ) -> Result<Vec<Magnitudes<S>>> {
        let hands = self.game.hands;
        let build = |places: &mut _, id| {
            cancel.check().map(|()| self.build(direction, &hands.unrank(size, id), places))
        };
        (0..hands.count(size)).into_par_iter().map_init(FxHashMap::default, build).collect()
    }
}

/// `reach` for sub-hands of up to half a hand.
pub(super) fn reach<S: Scoring>(game: &JoinGame<'_>, cancel: &Cancel) -> Result<Levels<S>> {
    let cards = game.hands.deck().values().iter();
    let mut reach = vec![
        Vec::new(),
        cards.map(|&card| Magnitudes::single(card, Weight::card(&game.rules))).collect(),
    ];
    for size in 2..=game.cards / 2 {
        reach.push(Tables { game, reach: &reach, need: &[] }.level(Direction::Up, size, cancel)?);
    }
    Ok(reach)
}

/// `need` for contexts of under half a hand.
pub(super) fn need<S: Scoring>(
    game: &JoinGame<'_>,
    reach: &Levels<S>,
    target: i64,
    cancel: &Cancel,
) -> Result<Levels<S>> {
    let root = Magnitudes::single(target.unsigned_abs(), Weight::root(&game.rules, target));
    let possible = target >= 0 || game.rules.steps.allow_negatives();
    let mut need = vec![vec![if possible { root } else { Magnitudes::new(Vec::new()) }]];
    for size in 1..game.cards.div_ceil(2) {
        need.push(Tables { game, reach, need: &need }.level(Direction::Down, size, cancel)?);
    }
    Ok(need)
}
