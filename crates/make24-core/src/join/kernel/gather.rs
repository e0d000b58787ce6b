//! Gathers the links of one value:
//!
//! ```text
//! sum[p ∪ q] += step · p · q,   for each link, each term p of its first value and q of its second
//! ```
//!
//! **Time** is one product for each such pair of terms. **Memory** is one [`Sum`] for each sub-hand
//! that a union can be, on each thread, and the tables of unions.

use std::hint::select_unpredictable;

use super::{LastStep, Level, Orientation, Origin, Scores, Sum, Tensor, Term};
use crate::Instructions;
use crate::join::graph::{Direction, Graph, Kind, Link, Pairs};
use crate::join::space::{Place, Shape, Targeted, Union};

/// How many links ahead the terms are fetched into the cache. Their spans are fetched twice as far.
const LOOKAHEAD: usize = 4;

/// The product that gave a least key, or an entry in some list of the caller's.
///
/// From the highest bit: whether it is such an entry, the signs of the outer and the inner term, the
/// number of the link, and the number of the product within that link.
#[derive(Clone, Copy)]
pub(in crate::join) struct Source(u64);

impl Source {
    pub const NONE: Self = Self(0);
    const LISTED: u64 = 1 << 63;
    const OUTER_SIGN_SHIFT: u32 = 62;
    const INNER_SIGN_SHIFT: u32 = 61;
    const MOST_LINKS: usize = 1 << (Self::INNER_SIGN_SHIFT - u32::BITS);

    pub fn listed(entry: usize) -> Self {
        Self(Self::LISTED | entry as u64)
    }

    /// The number of the link, unless it is an entry.
    pub fn link(self) -> usize {
        (self.0 >> u32::BITS) as usize % Self::MOST_LINKS
    }

    /// The origin of one sign of a sum that was gathered from some of `links`. `listed` gives that
    /// of an entry.
    #[inline]
    pub fn origin<G: Graph, const C: usize, const S: usize>(
        self,
        sign: usize,
        pairings: &[Pairing<'_, G, C, S>],
        links: &[Link],
        listed: impl FnOnce(usize) -> Origin,
    ) -> Origin {
        if self.0 & Self::LISTED != 0 {
            return listed((self.0 ^ Self::LISTED) as usize);
        }
        let link = links[self.link()];
        let Pairing { first, second, .. } = &pairings[usize::from(link.pairing)];
        let lengths =
            [first.polynomials.length(link.first), second.polynomials.length(link.second)];
        let (product, inner_terms) = (self.0 as u32, lengths[0].max(lengths[1]));
        let mut terms = [product / inner_terms, product % inner_terms];
        let mut signs = [Self::OUTER_SIGN_SHIFT, Self::INNER_SIGN_SHIFT]
            .map(|shift| (self.0 >> shift) as usize % 2);
        if lengths[0] > lengths[1] {
            terms.reverse();
            signs.reverse();
        }
        let step = LastStep::Link {
            kind: link.kind,
            terms: [
                first.polynomials.first_term(link.first) + terms[0],
                second.polynomials.first_term(link.second) + terms[1],
            ],
            cards: [first.shape.cards, second.shape.cards],
            signs: [signs[0], signs[1], sign],
        };
        Origin::new(step, link.chain)
    }
}

/// The two levels that some links lead from.
pub(in crate::join) struct Pairing<'l, G: Graph, const C: usize, const S: usize> {
    pub first: &'l Level<G, C, S>,
    pub second: &'l Level<G, C, S>,
    /// x and y are of one level. Of a link and its mirror image only one is then kept, and a link
    /// that has one value twice counts as a half.
    has_twins: bool,
    /// By the place of the second sub-hand, and by whether the first is in the rows: the table of
    /// unions, and the length of a row.
    unions: Vec<[(Vec<u32>, usize); 2]>,
    /// The number of that place, by the kind of link.
    places: [u8; Kind::MOST],
}

impl<'l, G: Graph, const C: usize, const S: usize> Pairing<'l, G, C, S> {
    pub fn new(
        graph: &G,
        space: Targeted<'_>,
        [first, second]: [&'l Level<G, C, S>; 2],
        has_twins: bool,
    ) -> Self {
        let table = |place, has_first_in_rows| {
            let union = Union {
                first: first.shape,
                second_cards: second.shape.cards,
                place,
                has_first_in_rows,
            };
            (space.table(union), space.count(union.axes()[1]))
        };
        let all_places = space.space.places();
        let mut places = [0; Kind::MOST];
        for (number, written) in places.iter_mut().zip(graph.written()) {
            let is_before = written.first().is_some_and(|step| step.swapped);
            let place = if is_before { Place::Before } else { Place::After };
            *number = all_places.iter().position(|&known| known == place).unwrap_or(0) as u8;
        }
        let unions = all_places.iter().map(|&place| [table(place, false), table(place, true)]);
        Self { first, second, has_twins, unions: unions.collect(), places }
    }

    #[inline(always)]
    pub fn direction(&self) -> Direction {
        if self.first.shape.is_context { Direction::Down } else { Direction::Up }
    }

    /// Links of kinds with the same number have the same unions.
    #[inline(always)]
    pub fn place(&self, kind: Kind) -> usize {
        self.places[usize::from(kind.0) % Kind::MOST].into()
    }

    pub fn pairs<'g>(&self, graph: &'g G) -> Pairs<'g, G>
    where
        'l: 'g,
    {
        Pairs::new(graph, self.direction(), [&self.first.values, &self.second.values])
    }
}

/// One link, as the weights are asked about it.
pub(in crate::join) struct Crossing<'v, V> {
    pub link: Link,
    pub orientation: Orientation,
    pub first_second_home: [&'v V; 3],
}

/// The pairs of terms of one link, and where their products go.
pub(in crate::join) struct Products<'g, const C: usize, const S: usize> {
    /// The shorter polynomial.
    outer: &'g [Term<C, S>],
    inner: &'g [Term<C, S>],
    unions: &'g [u32],
    row_length: usize,
    share: f64,
    source: Source,
    instructions: Instructions,
    gatherer: &'g mut Gatherer<C, S>,
}

impl<const C: usize, const S: usize> Products<'_, C, S> {
    /// Adds them all, across a step that bears on the N counts from `FROM` and on the scores.
    #[inline(always)]
    pub fn add<const N: usize, const FROM: usize>(
        self,
        counts: &Tensor<f64, N>,
        scores: &Tensor<Scores, S>,
    ) {
        let before = self.gatherer.products;
        self.gatherer.products =
            before.wrapping_add(self.outer.len().wrapping_mul(self.inner.len()));
        if self.gatherer.products <= self.gatherer.trail.len() {
            self.add_each::<N, FROM, true>(counts, scores, before);
        } else {
            self.add_each::<N, FROM, false>(counts, scores, 0);
        }
    }

    /// With `TRAILS`, the unions are written to the trail from `trailed` on.
    #[inline(always)]
    fn add_each<const N: usize, const FROM: usize, const TRAILS: bool>(
        self,
        counts: &Tensor<f64, N>,
        scores: &Tensor<Scores, S>,
        mut trailed: usize,
    ) {
        let Self {
            outer,
            inner,
            unions,
            row_length,
            share,
            source: Source(mut source),
            instructions,
            gatherer,
        } = self;
        let (sums, trail) = (&mut gatherer.sums[..], &mut gatherer.trail[..]);
        for p in outer {
            // The step times p, by the part of q and the part of the sum.
            let mut count_factor = [[0.0; N]; N];
            for (part, step) in counts.iter().enumerate() {
                let count = share * f64::from(p.counts[FROM + part]);
                for (factor, &step) in
                    count_factor.as_flattened_mut().iter_mut().zip(step.as_flattened())
                {
                    *factor = instructions.add_product(*factor, count, step);
                }
            }
            // By diagonals, so that q's counts are turned in one vector and not spread over several.
            let mut diagonals = [[0.0; N]; N];
            for (at, factor) in diagonals.as_flattened_mut().iter_mut().enumerate() {
                *factor = count_factor[(at / N + at) % N][at % N];
            }
            let mut score_factor = [[(Scores::NONE, 0); S]; S];
            for (sign, step) in scores.iter().enumerate() {
                let of_p = Scores { ease: share * p.scores[sign].ease, ..p.scores[sign] };
                for (factor, step) in
                    score_factor.as_flattened_mut().iter_mut().zip(step.as_flattened())
                {
                    let is_easier = factor.0.include(step.times(of_p));
                    factor.1 = select_unpredictable(
                        is_easier,
                        (sign as u64) << Source::OUTER_SIGN_SHIFT,
                        factor.1,
                    );
                }
            }

            let row = &unions[(p.hand as usize).wrapping_mul(row_length)..];
            for q in inner {
                let union = row[q.hand as usize];
                if TRAILS {
                    trail[trailed] = union;
                    trailed = trailed.wrapping_add(1);
                }
                let sum = &mut sums[union as usize];
                let mut total = [0.0; N];
                total.copy_from_slice(&sum.counts[FROM..FROM + N]);
                let mut of_q = [0.0; N];
                for (of_q, &count) in of_q.iter_mut().zip(&q.counts[FROM..]) {
                    *of_q = count.into();
                }
                for (turn, diagonal) in diagonals.iter().enumerate() {
                    for at in 0..N {
                        total[at] = instructions.add_product(
                            total[at],
                            diagonal[at],
                            of_q[(at + turn) % N],
                        );
                    }
                }
                sum.counts[FROM..FROM + N].copy_from_slice(&total);
                for (sign, factor) in score_factor.iter().enumerate() {
                    for (at, &(factor, outer_sign)) in factor.iter().enumerate() {
                        let is_easier = sum.scores[at].include(factor.times(q.scores[sign]));
                        let this =
                            Source(source | outer_sign | (sign as u64) << Source::INNER_SIGN_SHIFT);
                        sum.sources[at] = select_unpredictable(is_easier, this, sum.sources[at]);
                    }
                }
                source = source.wrapping_add(1);
            }
        }
    }
}

/// One thread's sums for one value at a time.
pub(in crate::join) struct Gatherer<const C: usize, const S: usize> {
    /// One for each union, and some more for those that the deck cannot deal.
    sums: Vec<Sum<C, S>>,
    unions: usize,
    /// The union of each product so far, until there are too many.
    trail: Vec<u32>,
    products: usize,
    /// By union. All are false between values.
    is_listed: Vec<bool>,
}

impl<const C: usize, const S: usize> Gatherer<C, S> {
    pub const BYTES_PER_UNION: usize =
        size_of::<Sum<C, S>>() + size_of::<u32>() + size_of::<bool>();

    /// For unions of this shape.
    pub fn new(space: Targeted<'_>, shape: Shape) -> Self {
        let unions = space.count(shape);
        let trail = vec![0; unions + 1];
        let all = unions + space.targets;
        Self { sums: vec![Sum::NONE; all], unions, trail, products: 0, is_listed: vec![false; all] }
    }

    /// Gathers the `own` links of `home`, among all the `links` of its slice.
    #[inline(always)]
    pub fn gather<G: Graph>(
        &mut self,
        pairings: &[Pairing<'_, G, C, S>],
        links: &[Link],
        own: std::ops::Range<usize>,
        home: &G::Value,
        instructions: Instructions,
        multiply: impl Fn(Crossing<'_, G::Value>, Products<'_, C, S>),
    ) {
        assert!(links.len() <= Source::MOST_LINKS, "a slice is small");
        let ahead = |number: usize| {
            let link = links.get(number)?;
            Some((link, pairings.get(usize::from(link.pairing))?))
        };
        for number in own {
            if let Some((link, pairing)) = ahead(number.wrapping_add(2 * LOOKAHEAD)) {
                pairing.first.polynomials.prefetch_span(link.first);
            }
            if let Some((link, pairing)) = ahead(number.wrapping_add(LOOKAHEAD)) {
                pairing.first.polynomials.prefetch_terms(link.first);
                pairing.second.polynomials.prefetch_terms(link.second);
            }
            let link = links[number];
            let pairing = &pairings[usize::from(link.pairing)];
            let (first, second, direction) = (pairing.first, pairing.second, pairing.direction());
            let (of_first, of_second) =
                (first.polynomials.get(link.first), second.polynomials.get(link.second));
            let has_first_outside = of_first.len() <= of_second.len();
            let (outer, inner) = select_unpredictable(
                has_first_outside,
                (of_first, of_second),
                (of_second, of_first),
            );
            let (unions, row_length) =
                &pairing.unions[pairing.place(link.kind)][usize::from(has_first_outside)];
            let x = if direction == Direction::Up { link.first } else { link.home };
            multiply(
                Crossing {
                    link,
                    orientation: Orientation { direction, has_first_outside },
                    first_second_home: [first.value(link.first), second.value(link.second), home],
                },
                Products {
                    outer,
                    inner,
                    unions,
                    row_length: *row_length,
                    share: if pairing.has_twins & (x == link.second) { 0.5 } else { 1.0 },
                    source: Source((number as u64) << u32::BITS),
                    instructions,
                    gatherer: self,
                },
            );
        }
    }

    /// Adds a weight that comes of no link.
    pub fn add(&mut self, hand: u32, weight: &Sum<C, S>) {
        self.trail.get_mut(self.products).into_iter().for_each(|union| *union = hand);
        self.products += 1;
        self.sums[hand as usize].include(weight);
    }

    /// How many products the sums hold.
    pub fn products(&self) -> usize {
        self.products
    }

    /// Visits each sum that has any weight, with its union, and empties them all.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(u32, &Sum<C, S>)) {
        // Which sums have any weight cannot be foreseen, so they are listed with no branch.
        let (sums, trail, mut listed) = (&mut self.sums[..], &mut self.trail[..], 0usize);
        if self.products <= trail.len() {
            for at in 0..self.products {
                let (union, is_listed) = (trail[at], &mut self.is_listed[trail[at] as usize]);
                trail[listed] = union;
                listed = listed.wrapping_add(usize::from(!std::mem::replace(is_listed, true)));
            }
        } else {
            for (union, sum) in sums[..self.unions].iter().enumerate() {
                trail[listed] = union as u32;
                listed = listed.wrapping_add(usize::from(!sum.is_none()));
            }
        }
        for &union in &trail[..listed] {
            let sum = std::mem::replace(&mut sums[union as usize], Sum::NONE);
            self.is_listed[union as usize] = false;
            if (union as usize) < self.unions && !sum.is_none() {
                visit(union, &sum);
            }
        }
        self.products = 0;
    }

    /// Shows `visit` all the sums, and empties them.
    #[inline(always)]
    pub fn drain_all(&mut self, visit: impl FnOnce(&mut [Sum<C, S>])) {
        visit(&mut self.sums[..self.unions]);
        self.sums.fill(Sum::NONE);
        self.products = 0;
    }
}

/// Sorts links by their homes, of which there are this many, and keeps the order of each home's.
/// Returns them with the position at which each home's start, and the last one's end.
pub(in crate::join) fn by_home(chunks: &[Vec<Link>], homes: usize) -> (Vec<Link>, Vec<usize>) {
    // Each start serves as its home's cursor, one place along.
    let mut starts = vec![0; homes + 2];
    chunks.iter().flatten().for_each(|link| starts[link.home as usize + 2] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let mut sorted = vec![Link::default(); starts[homes + 1]];
    chunks.iter().flatten().for_each(|link| {
        let cursor = &mut starts[link.home as usize + 1];
        sorted[*cursor] = *link;
        *cursor += 1;
    });
    starts.pop();
    (sorted, starts)
}
