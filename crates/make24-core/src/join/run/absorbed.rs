//! Weighs the steps that take any value of x, such as `0*x`, `1^x` and `x^0`.
//!
//! Going down, such a step needs no one value, so it has no link. Where x has over half the cards,
//! the cut is taken at x, and the two sides of the step are summed apart:
//!
//! ```text
//! beside[c]   = Σ need[c − a][u] · reach[a][y],   for the absorber's u and y
//! absorbed[k] = Σ step(x) · reach[k][x],          over the values x that it takes
//! census     += beside[c] · absorbed[n − c]
//! ```
//!
//! A smaller x is a child of an ordinary cut, which links each of its values.
//!
//! **Time and memory** are those of building the levels below the largest x, which may be beyond half
//! a hand. The largest needs no level: the steps on each pair of values are added up, and multiplied
//! once. A plain count has a formula instead, which the solver knows.

use std::hint::select_unpredictable;

use super::recipe::{LevelOf, Recipe, Workshop};
use super::rounds::Numbered;
use crate::Instructions;
use crate::join::graph::{Absorber, Chain, Graph, Kind, Link, POSITIVE, Values};
use crate::join::kernel::{
    Gatherer, LastStep, Level, Origin, Pairing, Polynomials, Scores, Source, Sum, Tensor,
};
use crate::join::space::Shape;
use crate::join::weights::{Leaf, StepWeight, ValueOf, Weights};
use crate::{Result, Solver, parallel};

/// The results of this many patches are held at once.
const PATCHES_PER_THREAD: usize = 4;

/// What one sub-hand weighs as the x of one absorber, the step included.
#[derive(Clone, Copy)]
pub(in crate::join) struct Absorbed<const C: usize, const S: usize> {
    weight: Sum<C, S>,
    /// The last step of x, for each of its signs.
    origins: [Origin; S],
}

/// By absorber, then by sub-hand.
pub(super) struct AbsorbedLevel<const C: usize, const S: usize>(Vec<Vec<Absorbed<C, S>>>);

impl<const C: usize, const S: usize> Absorbed<C, S> {
    const NONE: Self = Self { weight: Sum::NONE, origins: [Origin([0; 3]); S] };

    #[inline(always)]
    fn include(&mut self, counts: [f64; C], scores: [Scores; S], origin: impl Fn(usize) -> Origin) {
        self.weight.counts.iter_mut().zip(counts).for_each(|(count, more)| *count += more);
        for (sign, more) in scores.into_iter().enumerate() {
            if self.weight.scores[sign].include(more) {
                self.origins[sign] = origin(sign);
            }
        }
    }
}

impl<const C: usize, const S: usize> AbsorbedLevel<C, S> {
    pub const EMPTY: Self = Self(Vec::new());

    /// By the solver, for the one absorber of the four operators.
    pub fn counted<W>(workshop: Workshop<'_, W>, cards: usize, solver: &Solver) -> Result<Self> {
        let space = workshop.space.space;
        let count = |hand: usize| {
            let [times, over] = solver.absorbed_by_zero(&space.hand(cards, hand as u32))?;
            let mut absorbed = Absorbed::NONE;
            // `0*x` is also written `x*0`.
            absorbed.weight.counts[POSITIVE] = (2 * times.count + over.count) as f64;
            Ok(absorbed)
        };
        Ok(Self(vec![parallel::try_map(0..space.count(Shape::hand(cards)), count)?]))
    }

    /// From the values of a level.
    pub fn of<W: Weights<C, S>>(workshop: Workshop<'_, W>, level: &LevelOf<W, C, S>) -> Self {
        let (graph, polynomials) = (workshop.weights.graph(), &level.polynomials);
        let by_absorber = |absorber: &Absorber<_>| {
            let mut all = vec![Absorbed::NONE; workshop.space.count(level.shape)];
            for (id, x) in (0..).zip(level.values.list()) {
                let Some(step) = absorbing(workshop.weights, absorber, x) else { continue };
                for (position, term) in
                    (polynomials.first_term(id) as usize..).zip(polynomials.get(id))
                {
                    all[term.hand as usize].include(
                        std::array::from_fn(|sign| {
                            step.counts[sign] * f64::from(term.counts[sign])
                        }),
                        std::array::from_fn(|sign| step.scores[sign].times(term.scores[sign])),
                        |sign| {
                            polynomials
                                .origins
                                .get(position * S + sign)
                                .copied()
                                .unwrap_or_default()
                        },
                    );
                }
            }
            all
        };
        Self(graph.absorbers().iter().map(by_absorber).collect())
    }

    /// From all that leads to a level, which is not built.
    pub fn of_recipe<W: Weights<C, S>>(
        workshop: Workshop<'_, W>,
        recipe: &Recipe<'_, W, C, S>,
    ) -> Result<Self> {
        let absorbers = workshop.weights.graph().absorbers();
        let mut level =
            vec![vec![Absorbed::NONE; workshop.space.count(recipe.shape)]; absorbers.len()];
        for (absorber, all) in absorbers.iter().zip(&mut level) {
            for Leaf { value, hand, weight, origin } in &recipe.leaves {
                let Some(step) = absorbing(workshop.weights, absorber, value) else { continue };
                all[*hand as usize].include(
                    std::array::from_fn(|sign| step.counts[sign] * weight.counts[sign]),
                    std::array::from_fn(|sign| step.scores[sign].times(weight.scores[sign])),
                    |_| *origin,
                );
            }
        }
        for patches in recipe.patches.chunks(PATCHES_PER_THREAD * rayon::current_num_threads()) {
            let found = parallel::try_map(patches, |patch| {
                workshop.means.cancel.check().map(|()| of_patch(workshop, recipe, patch))
            })?;
            for (absorber, hand, more) in found.into_iter().flatten() {
                level[absorber][hand as usize].include(
                    more.weight.counts,
                    more.weight.scores,
                    |sign| more.origins[sign],
                );
            }
        }
        Ok(Self(level))
    }

    /// The weights of one absorber, as leaves of the one polynomial that is [`beside`] it.
    pub fn leaves(&self, absorber: usize) -> Vec<Leaf<u32, C, S>> {
        let mut leaves = Vec::new();
        for (hand, Absorbed { weight, origins }) in (0..).zip(&self.0[absorber]) {
            // A leaf has one origin, so each sign is a leaf of its own.
            for sign in (0..C).filter(|&sign| weight.counts[sign] != 0.0) {
                let mut leaf =
                    Leaf { value: 0, hand, weight: Sum::NONE, origin: Origin::default() };
                leaf.weight.counts[sign] = weight.counts[sign];
                if sign < S {
                    (leaf.weight.scores[sign], leaf.origin) = (weight.scores[sign], origins[sign]);
                }
                leaves.push(leaf);
            }
        }
        leaves
    }
}

/// The weight of the step by which `absorber` takes each sign of `x`, if it takes that value.
#[inline(always)]
fn absorbing<W: Weights<C, S>, const C: usize, const S: usize>(
    weights: &W,
    absorber: &Absorber<ValueOf<W, C, S>>,
    x: &ValueOf<W, C, S>,
) -> Option<Sum<C, S>> {
    let kind = weights.graph().absorbs(absorber, x)?;
    let (step, mut sum) =
        (weights.step(kind, Chain::NONE, [x, &absorber.known, &absorber.result])?, Sum::NONE);
    sum.counts
        .iter_mut()
        .zip(step.counts)
        .for_each(|(count, of_x)| *count = of_x[POSITIVE][POSITIVE]);
    sum.scores
        .iter_mut()
        .zip(step.scores)
        .for_each(|(scores, of_x)| *scores = of_x[POSITIVE][POSITIVE]);
    Some(sum)
}

/// All the steps on one pair of values, each with the absorbing step above it.
struct Merged<const C: usize, const S: usize> {
    weight: StepWeight<C, S>,
    /// The link that gave each least key.
    easiest: Tensor<(Kind, Chain), S>,
}

impl<const C: usize, const S: usize> Merged<C, S> {
    const NONE: Self = Self {
        weight: StepWeight { counts: [[[0.0; C]; C]; C], scores: [[[Scores::NONE; S]; S]; S] },
        easiest: [[[(Kind(0), Chain::NONE); S]; S]; S],
    };

    #[inline(always)]
    fn include(&mut self, link: (Kind, Chain), step: &StepWeight<C, S>, above: &Sum<C, S>) {
        for (counts, more) in
            self.weight.counts.as_flattened_mut().iter_mut().zip(step.counts.as_flattened())
        {
            (0..C).for_each(|sign| counts[sign] += more[sign] * above.counts[sign]);
        }
        let own =
            self.weight.scores.as_flattened_mut().iter_mut().zip(self.easiest.as_flattened_mut());
        for ((scores, easiest), more) in own.zip(step.scores.as_flattened()) {
            for sign in 0..S {
                let is_easier = scores[sign].include(more[sign].times(above.scores[sign]));
                easiest[sign] = select_unpredictable(is_easier, link, easiest[sign]);
            }
        }
    }
}

/// What the pairs of one patch add for each absorber and each sub-hand.
fn of_patch<W: Weights<C, S>, const C: usize, const S: usize>(
    workshop: Workshop<'_, W>,
    recipe: &Recipe<'_, W, C, S>,
    (number, patch): &Numbered,
) -> Vec<(usize, u32, Absorbed<C, S>)> {
    let (weights, pairing) = (workshop.weights, &recipe.pairings[*number]);
    let absorbers = weights.graph().absorbers();
    // By absorber, a link for each pair and place. Its home is the position of its merged steps.
    let mut pairs = Vec::from_iter(absorbers.iter().map(|_| (Vec::<Link>::new(), Vec::new())));
    pairing.pairs(weights.graph()).each_link(patch, |[first, second], kind, chain, x| {
        let values = [pairing.first.value(first), pairing.second.value(second), &x];
        let Some(step) = weights.step(kind, chain, values) else { return };
        for (absorber, (links, merged)) in absorbers.iter().zip(&mut pairs) {
            let Some(above) = absorbing(weights, absorber, &x) else { continue };
            let pair_of = |link: &Link| (link.first, link.second, pairing.place(link.kind));
            let link = Link {
                first,
                second,
                home: links.len() as u32,
                kind,
                chain,
                pairing: *number as u8,
            };
            if links.last().map(pair_of) != Some(pair_of(&link)) {
                links.push(link);
                merged.push(Merged::NONE);
            }
            merged[links.len() - 1].include((kind, chain), &step, &above);
        }
    });

    let (mut gatherer, mut found) = (Gatherer::new(workshop.space, recipe.shape), Vec::new());
    for (number, (absorber, (links, merged))) in absorbers.iter().zip(pairs).enumerate() {
        gatherer.gather(
            &recipe.pairings,
            &links,
            0..links.len(),
            &absorber.result,
            Instructions::PORTABLE,
            |crossing, products| {
                let (StepWeight { counts, scores }, orientation) =
                    (&merged[crossing.link.home as usize].weight, crossing.orientation);
                products.add::<C, 0>(&orientation.turn(counts), &orientation.turn(scores));
            },
        );
        gatherer.drain(|hand, &weight| {
            let origin = |sign: usize| {
                let source = weight.sources[sign];
                let (mut step, _) =
                    source.origin(sign, &recipe.pairings, &links, |_| Origin::default()).read();
                let LastStep::Link { kind, signs: [x, y, u], .. } = &mut step else {
                    unreachable!("only links were gathered")
                };
                let chain;
                (*kind, chain) = merged[source.link()].easiest[*x][*y][*u];
                Origin::new(step, chain)
            };
            found.push((number, hand, Absorbed { weight, origins: std::array::from_fn(origin) }));
        });
    }
    found
}

/// The links that lead to an absorber in a context of this many cards. The `pairing` of each is
/// the cards of its y, less one.
pub(super) fn links_beside<G: Graph, const C: usize, const S: usize>(
    absorber: &Absorber<G::Value>,
    cards: usize,
    [reach, need]: [&[Level<G, C, S>]; 2],
) -> Vec<Link> {
    let link = |known: usize| {
        let first = need[cards - known].values.find(&absorber.result)?;
        let second = reach[known].values.find(&absorber.known)?;
        Some(Link {
            first,
            second,
            kind: absorber.kind,
            pairing: known as u8 - 1,
            ..Link::default()
        })
    };
    (1..=cards).filter_map(link).collect()
}

/// A level of contexts whose one polynomial is what stands beside the x of an absorber, if anything
/// does. It has no values, since x may be any.
pub(super) fn beside<W: Weights<C, S>, const C: usize, const S: usize>(
    workshop: Workshop<'_, W>,
    absorber: usize,
    cards: usize,
    [reach, need]: [&[LevelOf<W, C, S>]; 2],
) -> Option<LevelOf<W, C, S>> {
    let (absorber, shape) =
        (&workshop.weights.graph().absorbers()[absorber], Shape::context(cards));
    let links =
        &Some(links_beside(absorber, cards, [reach, need])).filter(|links| !links.is_empty())?;
    let pairing = |known: usize| {
        Pairing::new(
            workshop.weights.graph(),
            workshop.space,
            [&need[cards - known], &reach[known]],
            false,
        )
    };
    let pairings = &Vec::from_iter((1..=cards).map(pairing));
    // The step is weighed with x. Neither u nor y is a magnitude with a negative sign.
    let (mut counts, mut scores) = ([[[0.0; C]; C]; C], [[[Scores::NONE; S]; S]; S]);
    counts.iter_mut().flatten().take(1).for_each(|by_sign_of_x| *by_sign_of_x = [1.0; C]);
    scores.iter_mut().flatten().take(1).for_each(|by_sign_of_x| *by_sign_of_x = [Scores::FREE; S]);
    let (mut gatherer, mut polynomials) =
        (Gatherer::new(workshop.space, shape), Polynomials::new());
    gatherer.gather(
        pairings,
        links,
        0..links.len(),
        &absorber.result,
        Instructions::PORTABLE,
        |_, products| products.add::<C, 0>(&counts, &scores),
    );
    gatherer.drain(|hand, sum| {
        polynomials.push(hand, sum);
        let origin = |(sign, source): (usize, Source)| {
            source.origin(sign, pairings, links, |_| Origin::default())
        };
        polynomials.origins.extend(sum.sources.into_iter().enumerate().map(origin));
    });
    polynomials.end().then(|| Level { shape, values: Values::new(Vec::new()), polynomials })
}
