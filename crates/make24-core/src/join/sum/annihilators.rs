//! Sums the expressions that are cut at an annihilator, such as `0*x`, `1^x` or `x^0`.
//!
//! Every value of the free operand x gives the same result u. So the values of x are summed first,
//! once for each sub-hand, and never paired with anything:
//!
//! ```text
//! free[k]   = Σ step(x) · inside[k][x],            over the values x that the step allows
//! leaves[u] = Σ inside[a][known] · free[m − a],    for a hole of m cards and a ≤ the cut's limit
//! ```
//!
//! An outside table has no edge into a free operand. So where x has more cards than the limit, the
//! expression is cut at the annihilator above it, and is summed here too.
//!
//! **Time** and **memory** are those of the inside tables below the largest x, which can have over half
//! a hand. `free[k]` is summed from the edges that lead to `inside[k]`, so that table is not needed.

use crate::join::graph::{Graph, POSITIVE, Tile};
use crate::join::kernel::{Accumulator, Element, Products, Scored, Scores, Sink, Term, Weight};
use crate::join::problem::Cut;
use crate::join::semiring::{Expressions, Leaves, Semiring, StepWeight};
use crate::join::space::{Place, Shape, Union};
use crate::join::table::{BackPointer, LastStep, Table, TableBuilder};
use crate::join::tables::Tables;
use crate::rules::Unaries;
use crate::{Instructions, Result, Solver, parallel};

/// The sums of this many tiles are held at once, for each thread.
const TILES_PER_THREAD: usize = 4;

/// The sums `free[k]` of one k, by annihilator and then by sub-hand.
type FreeSums = Vec<Vec<Weight<1, 1>>>;

/// Both lists are by the cards of x.
#[derive(Default)]
pub struct Annihilators {
    /// These are for an x that is over the cut's limit.
    large: Vec<FreeSums>,
    /// These are for an x that is within it. Either operand of a step such as `0*0` can then be taken
    /// for the known one, so each reading counts as a half.
    small: Vec<FreeSums>,
}

impl Annihilators {
    /// Sums the free operands of up to `most_cards` cards. Those that are too large to follow from
    /// the tables are left to `counter`, which has a formula for plain counts.
    pub fn new<G: Graph, const C: usize, const S: usize>(
        tables: &Tables<'_, Expressions<G, C, S>>,
        most_cards: usize,
        counter: Option<&Solver>,
    ) -> Result<Self> {
        let (problem, space) = (&tables.context.problem, &tables.context.space);
        let most_from_tables = tables.inside.len() - usize::from(problem.streams_inside);
        let sums = |cards: usize, share: f64| match counter.filter(|_| cards > most_from_tables) {
            Some(counter) => {
                Ok(vec![parallel::try_map(0..space.count(Shape::inside(cards)), |hand| {
                    let count = counter.count_annihilated(&space.hands.hand(cards, hand as u32))?;
                    Ok(Weight { counts: [count as f64], ..Weight::ZERO })
                })?])
            }
            None => free_sums(tables, cards, share),
        };
        let mut annihilators = Self { large: vec![Vec::new()], small: vec![Vec::new()] };
        let limit = |size| problem.cut(size).largest_child;
        for cards in 1..=most_cards {
            let is_large = cards > limit(*problem.sizes.start());
            annihilators.large.push(if is_large { sums(cards, 1.0)? } else { Vec::new() });
            if cards <= limit(problem.cards()) {
                annihilators.small.push(sums(cards, 0.5)?);
            }
        }
        Ok(annihilators)
    }

    /// The last step of the easiest free operand that a sub-hand gives to an annihilator.
    pub fn back_pointer(&self, annihilator: usize, cards: usize, hand: u32) -> BackPointer {
        let sums = self.small.get(cards).unwrap_or(&self.large[cards]);
        sums[annihilator][hand as usize].scored[0].easiest
    }

    /// The annihilators that fill the holes of an `outside` table, each with the id of its result.
    pub fn leaves<R: Semiring>(
        &self,
        tables: &Tables<'_, R>,
        cut: Cut,
        outside: &Table<R>,
    ) -> Leaves<u32, R> {
        let hole = outside.shape.complement(cut.cards);
        let (hands, mut leaves) = (tables.context.space.count(hole), Vec::new());
        for (number, pivot) in results(tables, outside) {
            let mut totals = vec![Weight::<1, 1>::ZERO; hands + 1];
            self.each_product(tables, cut, number, hole, |hand, product| {
                totals[hand as usize].include(&product);
            });
            let dealt = (0..hands as u32).zip(totals).filter(|(_, total)| !total.is_zero());
            leaves.extend(dealt.filter_map(|(hand, Weight { counts, scored })| {
                Some((pivot, (hand, R::Element::of_sign(POSITIVE, counts[0], scored[0])?)))
            }));
        }
        leaves
    }

    /// Adds the annihilators that have every card to the totals. They are not made into leaves, since
    /// those would take several times the memory of the totals.
    pub fn add_roots<'s, 'c: 's, R: Semiring>(
        &self,
        tables: &Tables<'_, R>,
        cut: Cut,
        roots: &Table<R>,
        new_sink: impl Fn() -> Sink<'s, 'c>,
    ) {
        for (number, pivot) in results(tables, roots) {
            let mut sink = new_sink();
            for (position, root) in roots.polynomials.numbered(pivot) {
                let easiest = roots.polynomials.back_pointer(position, POSITIVE);
                self.each_product(tables, cut, number, Shape::inside(cut.cards), |hand, sum| {
                    sink.add_root(hand, root.hand, times(sum, root), easiest);
                });
            }
            sink.finish();
        }
    }

    /// Visits the product of each term of an annihilator's known operand and each sum of its free
    /// one, with their union. Together they fill the `hole`.
    fn each_product<R: Semiring>(
        &self,
        Tables { context, semiring, inside, .. }: &Tables<'_, R>,
        cut: Cut,
        number: usize,
        hole: Shape,
        mut visit: impl FnMut(u32, Weight<1, 1>),
    ) {
        let edges = &semiring.graph().annihilators()[number];
        let is_before = semiring.graph().steps()[usize::from(edges.kind.0)][0].swapped;
        let place = if is_before { Place::Before } else { Place::After };
        for (cards, table) in inside[..=cut.largest_child].iter().enumerate() {
            let Some(known) = table.values.find(&edges.known) else { continue };
            let first = Shape::inside(hole.cards - cards);
            let free = if first.cards > cut.largest_child { &self.large } else { &self.small };
            let free = &free[first.cards][number];
            let union = Union { first, second_cards: cards, place, has_first_in_rows: false };
            let mut unions = context.space.unions(union, 0..free.len());
            let step = LastStep::Annihilator(number, [first.cards, cards]);
            let step = BackPointer::new(step, Unaries::NONE);
            for (position, term) in table.polynomials.numbered(known) {
                for ((hand, &free), &union) in (0..).zip(free).zip(unions.row(term.hand as usize)) {
                    let mut product = times(free, term);
                    product.scored[0].easiest = step.with_terms([hand, position]);
                    visit(union, product);
                }
            }
        }
    }
}

/// The number of each annihilator whose result an `outside` table has, and the id of that result.
fn results<R: Semiring>(tables: &Tables<'_, R>, outside: &Table<R>) -> Vec<(usize, u32)> {
    let numbered = tables.semiring.graph().annihilators().iter().enumerate();
    numbered.filter_map(|(at, edges)| Some((at, outside.values.find(&edges.result)?))).collect()
}

/// The product of a sum and the positive part of a term. It keeps the back-pointer of the sum.
fn times<E: Element>(sum: Weight<1, 1>, term: &Term<E>) -> Weight<1, 1> {
    let scores = term.scores().get(POSITIVE).copied().unwrap_or(Scores::ZERO);
    let mut scored = Scored::ZERO;
    scored.include(sum.scored[0].times(scores));
    Weight { counts: [sum.counts[0] * f64::from(term.counts()[POSITIVE])], scored: [scored] }
}

/// Computes `free[cards]`. A step whose operands are both free counts as this `share` of one.
fn free_sums<G: Graph, const C: usize, const S: usize>(
    tables: &Tables<'_, Expressions<G, C, S>>,
    cards: usize,
    share: f64,
) -> Result<FreeSums> {
    let (builder, semiring) =
        (TableBuilder::new(tables, &[], Shape::inside(cards), &[]), &tables.semiring);
    let (annihilators, hands) =
        (semiring.graph().annihilators(), tables.context.space.count(builder.shape));
    let mut sums = vec![vec![Weight::ZERO; hands]; annihilators.len()];
    for (edges, sums) in annihilators.iter().zip(&mut sums) {
        for (x, (hand, weight)) in &builder.leaves {
            let Some(step) = semiring.annihilating_step(edges, x, share) else { continue };
            sums[*hand as usize].include(&weight.dot(&step));
        }
    }
    // The tiles are added in order, so that `ease` is rounded alike with any number of threads.
    for tiles in builder.tiles.chunks(TILES_PER_THREAD * rayon::current_num_threads()) {
        let of_tiles = parallel::try_map(tiles, |tile| {
            tables.context.cancel.check().map(|()| sums_of_tile(tables, &builder, tile, share))
        })?;
        let (mut list, ones) = (Vec::new(), Weight::ONE);
        for (number, mut accumulator) in
            of_tiles.into_iter().flat_map(|sums| sums.into_iter().enumerate())
        {
            for (hand, sum) in accumulator.drain(&mut list) {
                sums[number][*hand as usize].include(&sum.dot(&ones));
            }
        }
    }
    Ok(sums)
}

/// What the edges of one tile add for each annihilator. Their values are not needed, so all the steps
/// on one pair of values are added up first, and the pair's polynomials are multiplied only once.
fn sums_of_tile<G: Graph, const C: usize, const S: usize>(
    Tables { context, semiring, .. }: &Tables<'_, Expressions<G, C, S>>,
    builder: &TableBuilder<'_, Expressions<G, C, S>>,
    tile: &Tile,
    share: f64,
) -> Vec<Accumulator<Weight<C, S>>> {
    let (graph, pair) = (semiring.graph(), &builder.pairs[usize::from(tile.pair)]);
    let new_sum = |_| Accumulator::new(&context.space, builder.shape);
    let mut sums = Vec::from_iter(graph.annihilators().iter().map(new_sum));
    // Each annihilator has a sum of steps for each place of y.
    let mut merged = vec![[None; 2]; sums.len()];
    pair.values(graph).each_pair(tile, |ids| {
        let (first, second) = (pair.first.value(ids[0]), pair.second.value(ids[1]));
        graph.each_edge(pair.direction(), first, second, |kind, unaries, x| {
            let step = semiring.step(pair, kind, unaries, [first, second, &x]);
            for (edges, merged) in graph.annihilators().iter().zip(&mut merged) {
                let Some(above) = semiring.annihilating_step(edges, &x, share) else { continue };
                merged[pair.place(kind)].get_or_insert(StepWeight::ZERO).include(&step, &above);
            }
        });
        for (merged, sum) in merged.iter_mut().zip(&mut sums) {
            for (place, step) in merged.iter_mut().enumerate() {
                let Some(StepWeight { counts, scored }) = step.take() else { continue };
                let is_diagonal = pair.is_symmetric && ids[0] == ids[1];
                let products =
                    Products::new(pair, ids, place, is_diagonal, sum, Instructions::PORTABLE);
                let orientation = products.orientation;
                products
                    .add::<C, 0>(&orientation.transpose(&counts), &orientation.transpose(&scored));
            }
        }
    });
    sums
}
