//! Finds the links at the cuts whose three levels are all kept, and gives each a home.
//!
//! The two smaller levels are paired, and their candidates looked up in the third. The home is the
//! corner with the longest polynomial, which is then multiplied once for all its links.
//!
//! **Time** is the candidates of those pairs, in every round.

use super::layer::Cut;
use super::recipe::{LevelOf, Workshop};
use super::rounds::Numbered;
use crate::join::graph::{Chain, Direction, Graph, Kind, Link, Pairs, Sieve};
use crate::join::kernel::Pairing;
use crate::join::weights::Weights;
use crate::parallel;

// The corners of a link. The level of x is no smaller than that of y.
const U: usize = 0;
const X: usize = 1;
const Y: usize = 2;

/// A level that is the home of some links.
pub(super) struct Home<'w, G: Graph, const C: usize, const S: usize> {
    pub level: &'w crate::join::kernel::Level<G, C, S>,
    pub pairings: Vec<Pairing<'w, G, C, S>>,
}

/// The levels of one shape of cut, by corner.
struct Triple<'w, W: Weights<C, S>, const C: usize, const S: usize> {
    levels: [&'w LevelOf<W, C, S>; 3],
    /// For each corner that can be a home, the numbers of that home and of its pairing.
    homes: [Option<(usize, u8)>; 3],
    /// Up looks up u, and down looks up x.
    direction: Direction,
    sieve: Sieve,
}

pub(super) struct Cuts<'w, W: Weights<C, S>, const C: usize, const S: usize> {
    workshop: Workshop<'w, W>,
    triples: Vec<Triple<'w, W, C, S>>,
    pub homes: Vec<Home<'w, W::Graph, C, S>>,
    pub patches: Vec<Numbered>,
}

impl<'w, W: Weights<C, S>, const C: usize, const S: usize> Triple<'w, W, C, S> {
    fn pairs(&self, graph: &'w W::Graph) -> Pairs<'w, W::Graph> {
        let first = if self.direction == Direction::Up { X } else { U };
        Pairs::new(graph, self.direction, [first, Y].map(|corner| &self.levels[corner].values))
    }
}

impl<'w, W: Weights<C, S>, const C: usize, const S: usize> Cuts<'w, W, C, S> {
    /// For the hands of one size.
    pub fn new(
        workshop: Workshop<'w, W>,
        cut: Cut,
        [reach, need]: [&'w [LevelOf<W, C, S>]; 2],
    ) -> Self {
        let (graph, mut triples) = (workshop.weights.graph(), Vec::new());
        // Each home's level, with the first and the second level of each of its pairings.
        let mut homes: Vec<(&LevelOf<W, C, S>, Vec<_>)> = Vec::new();
        for [context, larger, smaller] in cut.triples() {
            let levels = [&need[context], &reach[larger], &reach[smaller]];
            let mut home_at = |corner: usize, others: [usize; 2]| {
                let (level, others) = (levels[corner], others.map(|other| levels[other]));
                if !cut.may_be_home(level.shape, larger) {
                    return None;
                }
                let home = position_or_push(&mut homes, (level, Vec::new()), |home| home.0.shape);
                let pairing = position_or_push(
                    &mut homes[home].1,
                    others,
                    |pair: &[&LevelOf<W, C, S>; 2]| pair.map(|level| level.shape),
                );
                Some((home, pairing as u8))
            };
            let homes = [home_at(U, [X, Y]), home_at(X, [U, Y]), home_at(Y, [U, X])];
            let [contexts, xs, _] = levels.map(|level| level.values.list().len());
            let (direction, third) =
                if xs < contexts { (Direction::Up, U) } else { (Direction::Down, X) };
            triples.push(Triple::<W, C, S> {
                levels,
                homes,
                direction,
                sieve: Sieve::of(&levels[third].values),
            });
        }
        let home = |(level, pairs): (&'w LevelOf<W, C, S>, Vec<[&'w LevelOf<W, C, S>; 2]>)| {
            let pairings = parallel::map(pairs, |[first, second]| {
                let x = if first.shape.is_context { level } else { first };
                Pairing::new(graph, workshop.space, [first, second], x.shape == second.shape)
            });
            Home { level, pairings }
        };
        let patches = triples.iter().enumerate().flat_map(|(number, triple)| {
            triple.pairs(graph).patches().into_iter().map(move |patch| (number, patch))
        });
        Self {
            workshop,
            patches: patches.collect(),
            triples,
            homes: homes.into_iter().map(home).collect(),
        }
    }

    /// The patches whose links could have a home that is wanted, by its number.
    pub fn patches_for(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<Numbered> {
        let has_home = |(number, _): &&Numbered| {
            self.triples[*number].homes.iter().flatten().any(|&(home, _)| is_wanted(home))
        };
        self.patches.iter().filter(has_home).cloned().collect()
    }

    /// Lists the links of a patch to whose home, by its number and its id, `slice_of` gives a slice.
    #[inline(always)]
    pub fn find_in(
        &self,
        (number, patch): &Numbered,
        slice_of: impl Fn(usize, u32) -> Option<u32>,
        found: &mut Vec<(u32, Link)>,
    ) {
        let (graph, triple) = (self.workshop.weights.graph(), &self.triples[*number]);
        let Triple { levels, homes, direction, ref sieve } = *triple;
        let has_twins = levels[X].shape == levels[Y].shape;
        let mut place = |ids: [u32; 3], kind: Kind| {
            if has_twins && ids[X] > ids[Y] {
                return;
            }
            // A corner that cannot be a home counts as having no terms.
            let terms = |corner: usize| {
                homes[corner].map_or(0, |_| levels[corner].polynomials.length(ids[corner]))
            };
            let (of_u, of_x, of_y) = (terms(U), terms(X), terms(Y));
            let corner = usize::from(of_u < of_x.max(of_y)) * (X + usize::from(of_x < of_y));
            let (home, pairing) = homes[corner].expect("some corner can be a home");
            if let Some(slice) = slice_of(home, ids[corner]) {
                let (first, second) = (ids[[X, U, U][corner]], ids[[Y, Y, X][corner]]);
                let kind = [kind, kind, graph.mirrored(kind)][corner];
                found.push((
                    slice,
                    Link { first, second, home: ids[corner], chain: Chain::NONE, kind, pairing },
                ));
            }
        };
        let [first, third] = if direction == Direction::Up { [X, U] } else { [U, X] }
            .map(|corner| &levels[corner].values);
        let (firsts, seconds, thirds) = (first.list(), levels[Y].values.list(), third.list());
        let instructions = self.workshop.means.instructions;
        triple.pairs(graph).each_candidate(
            patch,
            instructions,
            |key| sieve.passes(key),
            |[of_first, y], formula, key| {
                third.find_key(key, |of_third| {
                    let values = [
                        &firsts[of_first as usize],
                        &seconds[y as usize],
                        &thirds[of_third as usize],
                    ];
                    let ids = if direction == Direction::Up {
                        [of_third, of_first, y]
                    } else {
                        [of_first, of_third, y]
                    };
                    let mut is_confirmed = false;
                    graph.confirm(direction, formula, values, |kind| {
                        place(ids, kind);
                        is_confirmed = true;
                    });
                    is_confirmed
                });
            },
        );
        // Going down, an absorber has no candidate, so each value of x is tried.
        for absorber in graph.absorbers().iter().filter(|_| direction == Direction::Down) {
            let pair = first.find(&absorber.result).zip(levels[Y].values.find(&absorber.known));
            if let Some((u, y)) = pair.filter(|&(u, y)| patch.has([u, y])) {
                for (x, value) in (0..).zip(thirds) {
                    graph
                        .absorbs(absorber, value)
                        .into_iter()
                        .for_each(|kind| place([u, x, y], kind));
                }
            }
        }
    }
}

/// The position of the item that has the key of `item`, which is added if there is none.
fn position_or_push<T, K: PartialEq>(items: &mut Vec<T>, item: T, key: impl Fn(&T) -> K) -> usize {
    items.iter().position(|known| key(known) == key(&item)).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
