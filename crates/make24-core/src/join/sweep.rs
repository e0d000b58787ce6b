//! The join's tables and kernel, cut at the root: for many targets and small hands.
//!
//! A join pays for each target. A sweep builds `reach` for every sub-hand, and combines each hand's
//! two sides once, against an index of the targets. The largest sub-hands have only one card beside
//! them, so their tables keep just the values that some card turns into some target.
//!
//! **Time** is five candidates for each pair of entries of a hand's two sides, however many the
//! targets. **Memory** is the tables of all the sub-hands, and none for the rows.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::builder::{self, Builder};
use super::expressions::Expressions;
use super::kept_witnesses::KeptWitnesses;
use super::layer::{Layer, Part};
use super::link::{Direction, Formula, Fraction};
use super::selections::{Solved, selections};
use super::signs::{NEGATIVE, POSITIVE};
use super::slots::Slots;
use super::tables::{Levels, Tables, spread_bits};
use super::trace::{Reached, Tracer};
use super::weight::Weight;
use crate::DeckJob;
use crate::puzzle::OutcomeBuilder;
use crate::score::is_whole;
use crate::{Cancel, Outcome, Result, Steps, Wanted};

/// The tables of one game, ready to solve any of its hands for all its targets.
pub struct Sweep<'g>(Box<dyn Sweeping + 'g>);

/// Takes a sorted hand, and gives an outcome for each target.
pub type Sweeper<'s> = Box<dyn FnMut(&[u64]) -> Vec<Outcome> + 's>;

trait Sweeping: Send + Sync {
    fn sweeper(&self) -> Sweeper<'_>;
}

impl<'g> Sweep<'g> {
    /// Builds the tables, for a game that [`DeckJob::sweep_demand`] accepts. It gives all that the
    /// join does but `solutions`.
    ///
    /// # Errors
    ///
    /// Only if it is cancelled.
    pub fn new(game: DeckJob<'g>, cancel: &Cancel) -> Result<Self> {
        assert!(game.is_served(), "the sweep would not be exact for this game");
        Ok(Self(match game.scored_signs() {
            0 => Box::new(Swept::<Expressions<0>>::new(game, cancel)?),
            1 => Box::new(Swept::<Expressions<1>>::new(game, cancel)?),
            _ => Box::new(Swept::<Expressions<2>>::new(game, cancel)?),
        }))
    }

    /// One thread's working space, which is worth keeping for many hands.
    pub fn sweeper(&self) -> Sweeper<'_> {
        self.0.sweeper()
    }
}

struct Swept<'g, W> {
    layer: Layer<'g>,
    wanted: Wanted,
    reach: Levels<W>,
    /// The magnitudes of the targets.
    targets: Slots,
    /// The least of them, and the greatest.
    extremes: [f64; 2],
    /// For each of those slots, by sign, the position of its target.
    positions: Vec<[Option<u32>; 2]>,
    /// The context with no cards, for each target.
    roots: Vec<W>,
    witnesses: KeptWitnesses,
}

/// Where a solution was found: the number of its selection, and its entry in that one's table.
#[derive(Clone, Copy)]
struct Place {
    selection: u32,
    entry: u32,
}

/// The values that one step with one card turns into a target, and the targets themselves. There
/// is no such set where `0*x` takes any.
fn near_targets<W: Weight>(layer: &Layer<'_>, cards: &Levels<W>) -> Option<Slots> {
    let mut leaves: Vec<Fraction> = Vec::new();
    for table in &cards[1] {
        leaves.extend((0..table.entries.len()).map(|at| table.fraction(at)));
    }
    if layer.targets.contains(&0) && leaves.iter().any(|leaf| leaf.numerator == 0.0) {
        return None;
    }
    let mut values = FxHashSet::default();
    for target in layer.targets.iter().map(|target| Fraction::whole(target.unsigned_abs() as f64)) {
        let linked =
            leaves.iter().flat_map(|&leaf| Formula::ALL.map(|formula| formula.apply(target, leaf)));
        let linked = linked.chain([target]).map(Fraction::value).filter(|value| value.is_finite());
        let allowed = linked.filter(|&value| layer.rules.steps == Steps::Any || is_whole(value));
        values.extend(allowed.map(|value| spread_bits(value.to_bits())));
    }
    Some(Slots::new(values.into_iter().map(spread_bits)))
}

impl<'g, W: Weight> Swept<'g, W> {
    fn new(game: DeckJob<'g>, cancel: &Cancel) -> Result<Self> {
        let layer = game.layer_of_expressions();
        let largest = game.cards - 1;
        let is_filtered = game.filters_largest_tables();
        let mut reach = builder::reach(&layer, largest - usize::from(is_filtered), cancel)?;
        if is_filtered {
            let (near, tables) =
                (near_targets(&layer, &reach), Tables { layer: &layer, reach: &reach, need: &[] });
            reach.push(builder::level(tables, Direction::Up, largest, near.as_ref(), cancel)?);
        }

        let magnitude = |target: &i64| target.unsigned_abs() as f64;
        let magnitudes: FxHashSet<u64> =
            game.targets.iter().map(|target| spread_bits(magnitude(target).to_bits())).collect();
        let targets = Slots::new(magnitudes.into_iter().map(spread_bits));
        let mut positions = vec![[None; 2]; targets.len()];
        for (at, target) in (0..).zip(game.targets) {
            let slot = targets.find(magnitude(target)).expect("every target has a slot");
            positions[slot][if *target < 0 { NEGATIVE } else { POSITIVE }] = Some(at);
        }
        let roots = game.targets.iter().map(|&target| W::root(target, &layer)).collect();
        let all = || game.targets.iter().map(magnitude);
        let extremes = [all().fold(f64::INFINITY, f64::min), all().fold(0.0, f64::max)];
        let witnesses = match game.keeps_witnesses() {
            true => KeptWitnesses::for_tables(&reach),
            false => KeptWitnesses::default(),
        };
        let wanted = game.wanted;
        Ok(Self { layer, wanted, reach, targets, extremes, positions, roots, witnesses })
    }

    fn solve(&self, hand: &[u64], builder: &mut Builder<'_, W>) -> Vec<Outcome> {
        let layer = &self.layer;
        let tables = Tables { layer, reach: &self.reach, need: &[] };
        builder.gather(tables, Direction::Up, hand);
        let whole = &builder.gathered;

        let mut solved = vec![Solved::<Place>::NONE; layer.targets.len()];
        let scale = W::root_scale(layer) as f64;
        let selections = selections(layer, hand);
        for (selection, &(part, labellings)) in selections.iter().enumerate() {
            let mut include = |entry: usize, value: f64, weight: &W| {
                let Some(slot) = self.targets.find(value) else { return };
                for at in self.positions[slot].into_iter().flatten().map(|at| at as usize) {
                    let (count, scores) = self.roots[at].filled(weight);
                    solved[at].include(
                        scores.tally((count / scale) as u64).repeated(labellings),
                        part,
                        Place { selection: selection as u32, entry: entry as u32 },
                    );
                }
            };
            if part.size as usize == hand.len() {
                let entries = whole.fractions.iter().zip(&whole.weights).enumerate();
                entries.for_each(|(at, (fraction, weight))| include(at, fraction.value(), weight));
            } else {
                let table = tables.get(Direction::Up, part);
                let [least, greatest] = self.extremes;
                for at in table.between(least, greatest) {
                    let entry = &table.entries[at];
                    if is_whole(entry.value) {
                        include(at, entry.value, &entry.weight);
                    }
                }
            }
        }

        let cards: Vec<OnceCell<_>> = vec![OnceCell::new(); selections.len()];
        let witness = |target: i64, best: u64, (part, place): (Part, Place)| {
            let entry = place.entry as usize;
            let sign = if target < 0 { NEGATIVE } else { POSITIVE };
            let signed_entry = entry * W::SCORES + sign;
            if part.size as usize == hand.len() {
                let mut tracer = Tracer::new(tables);
                let reached =
                    Reached { part, fraction: whole.fractions[entry], sign, best: best as f64 };
                tracer.origin(Direction::Up, whole.origins[signed_entry], reached);
                return tracer.expression(hand, target);
            }
            let cards = cards[place.selection as usize].get_or_init(|| layer.cards_of(part));
            self.witnesses.get_or_trace((part, signed_entry), cards, &layer.rules, || {
                let mut tracer = Tracer::new(tables);
                tracer.entry(Direction::Up, part, entry, sign);
                tracer.expression(cards, target)
            })
        };
        let builder = OutcomeBuilder::new(hand, self.wanted);
        let outcome = |(solved, &target): (&Solved<Place>, &i64)| Outcome {
            witness: solved
                .easiest
                .filter(|_| layer.traced)
                .map(|place| witness(target, solved.tally.best, place)),
            ..builder.outcome(solved.tally)
        };
        solved.iter().zip(&*layer.targets).map(outcome).collect()
    }
}

impl<W: Weight> Sweeping for Swept<'_, W> {
    fn sweeper(&self) -> Sweeper<'_> {
        let mut builder = Builder::new(&self.layer, Some(&self.targets));
        Box::new(move |hand| self.solve(hand, &mut builder))
    }
}
