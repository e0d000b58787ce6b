//! `reach[S]`, the magnitudes that the cards S make, and `need[C]`, the magnitudes that the cards
//! C turn into the target, for every small sub-hand of the deck.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::JoinGame;
use super::weight::{
    BEST, Direction, EXCESS, Formula, Link, SUM, Weight, is_whole, links, products,
};
use crate::hands::{Cards, parts_of};
use crate::{Cancel, Result, Rules, Steps};

/// Fractions are stored in groups of this many, so that they load as vectors.
pub(super) const GROUP: usize = 4;

/// Magnitudes in ascending order, with their weights.
pub(super) struct Table<const L: usize> {
    /// Numerators, denominators, sums and excesses. NaN, which matches nothing, fills the last
    /// group and stands in for zero, which the kernel takes apart.
    pub groups: Vec<[[f64; GROUP]; 4]>,
    pub entries: Vec<(f64, Weight<L>)>,
}

impl<const L: usize> Table<L> {
    fn new(mut entries: Vec<((f64, f64), f64, Weight<L>)>) -> Self {
        entries.sort_unstable_by_key(|entry| entry.1.to_bits());
        let group = |chunk: &[((f64, f64), f64, Weight<L>)]| {
            let numbers = |i: usize| match chunk.get(i) {
                Some(&((n, d), value, weight)) if value > 0.0 => {
                    [n, d, weight.0[SUM], weight.0[EXCESS]]
                }
                _ => [f64::NAN; 4],
            };
            std::array::from_fn(|row| std::array::from_fn(|i| numbers(i)[row]))
        };
        let groups = entries.chunks(GROUP).map(group).collect();
        Self {
            groups,
            entries: entries.iter().map(|&(_, value, weight)| (value, weight)).collect(),
        }
    }

    fn single(value: u64, weight: Weight<L>) -> Self {
        Self::new(vec![((value as f64, 1.0), value as f64, weight)])
    }

    #[inline(always)]
    pub fn fraction(&self, at: usize) -> (f64, f64) {
        let [numerators, denominators, ..] = &self.groups[at / GROUP];
        if self.entries[at].0 == 0.0 {
            (0.0, 1.0)
        } else {
            (numerators[at % GROUP], denominators[at % GROUP])
        }
    }

    pub fn zero(&self) -> Option<Weight<L>> {
        self.entries.first().filter(|entry| entry.0 == 0.0).map(|entry| entry.1)
    }

    pub fn get(&self, value: f64) -> Option<Weight<L>> {
        let at = self.entries.binary_search_by_key(&value.to_bits(), |entry| entry.0.to_bits());
        at.ok().map(|at| self.entries[at].1)
    }

    pub fn least_key(&self) -> f64 {
        self.entries.iter().map(|entry| entry.1.lanes()[BEST]).fold(f64::INFINITY, f64::min)
    }
}

/// Tables by size, then id.
pub(super) type Levels<const L: usize> = Vec<Vec<Table<L>>>;

/// Two tables to combine, and the cards behind them.
pub(super) struct Pairing<'t, const L: usize> {
    pub direction: Direction,
    pub first: &'t Table<L>,
    pub second: &'t Table<L>,
    pub cards: (Cards, Cards),
    /// Each pair of children is met twice, because the two can change places.
    pub twice: bool,
}

impl<const L: usize> Pairing<'_, L> {
    /// A number below 4 for each direction and each answer to `twice`.
    pub fn kind(&self) -> usize {
        2 * self.direction as usize + usize::from(self.twice)
    }

    pub fn share(&self) -> f64 {
        if self.twice { 0.5 } else { 1.0 }
    }

    /// The weight of entries `i` and `j` across one step.
    #[inline(always)]
    pub fn weight(&self, rules: &Rules, i: usize, j: usize, link: Link, share: f64) -> Weight<L> {
        self.first.entries[i].1.across(self.second.entries[j].1, link, self.direction, rules, share)
    }

    /// Emits each step from entry `i` of the first table and entry `j` of the second, with the
    /// fraction that it leads to and that fraction's value. This is the plain form of the kernel.
    #[inline(always)]
    pub fn steps(
        &self,
        rules: &Rules,
        i: usize,
        j: usize,
        mut emit: impl FnMut(Link, (f64, f64), f64),
    ) {
        let products = products(self.first.fraction(i), self.second.fraction(j));
        let (a, b) = (self.first.entries[i].0, self.second.entries[j].0);
        for formula in Formula::ALL {
            let fraction = formula.fraction(products);
            let found = fraction.0 / fraction.1;
            if fraction.1 != 0.0 && (rules.steps == Steps::Any || is_whole(found)) {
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
pub(super) struct Tables<'t, const L: usize> {
    pub game: &'t JoinGame<'t>,
    pub reach: &'t [Vec<Table<L>>],
    pub need: &'t [Vec<Table<L>>],
}

impl<'t, const L: usize> Tables<'t, L> {
    /// `reach` going up, `need` going down.
    pub fn get(self, direction: Direction, cards: &[u64]) -> &'t Table<L> {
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
    ) -> impl Iterator<Item = Pairing<'t, L>> {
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
    ) -> impl Iterator<Item = Pairing<'t, L>> {
        let most = if direction == Direction::Up { cards.len() / 2 } else { cards.len() };
        (1..=most).flat_map(move |size| self.pairings(direction, cards, size))
    }

    fn build(
        self,
        direction: Direction,
        cards: &[u64],
        places: &mut FxHashMap<u64, u32>,
    ) -> Table<L> {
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
                                entries.push((fraction, value, Weight::NONE));
                                entries.len() as u32 - 1
                            });
                            let weight = pairing.weight(rules, i, j, link, pairing.share());
                            entries[at as usize].2.include(weight);
                        },
                    );
                }
            }
        }
        Table::new(entries)
    }

    fn level(self, direction: Direction, size: usize, cancel: &Cancel) -> Result<Vec<Table<L>>> {
        let hands = self.game.hands;
        let build = |places: &mut _, id| {
            cancel.check().map(|()| self.build(direction, &hands.unrank(size, id), places))
        };
        (0..hands.count(size)).into_par_iter().map_init(FxHashMap::default, build).collect()
    }
}

/// `reach` for sub-hands of up to half a hand.
pub(super) fn reach<const L: usize>(game: &JoinGame<'_>, cancel: &Cancel) -> Result<Levels<L>> {
    let cards = game.hands.deck().values().iter();
    let mut reach = vec![
        Vec::new(),
        cards.map(|&card| Table::single(card, Weight::card(&game.rules))).collect(),
    ];
    for size in 2..=game.cards / 2 {
        reach.push(Tables { game, reach: &reach, need: &[] }.level(Direction::Up, size, cancel)?);
    }
    Ok(reach)
}

/// `need` for contexts of under half a hand.
pub(super) fn need<const L: usize>(
    game: &JoinGame<'_>,
    reach: &Levels<L>,
    target: i64,
    cancel: &Cancel,
) -> Result<Levels<L>> {
    let root = Table::single(target.unsigned_abs(), Weight::root(&game.rules, target));
    let possible = target >= 0 || game.rules.steps.allow_negatives();
    let mut need = vec![vec![if possible { root } else { Table::new(Vec::new()) }]];
    for size in 1..game.cards.div_ceil(2) {
        need.push(Tables { game, reach, need: &need }.level(Direction::Down, size, cancel)?);
    }
    Ok(need)
}
