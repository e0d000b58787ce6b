//! Reads a hand's count, scores and easiest solution out of a finished layer of expressions.

use rustc_hash::FxHashMap;

use super::engine::{Course, Engine};
use super::layer::Layer;
use super::selections::{Selections, Solved, selections};
use super::tables::Tables;
use super::totals::{Cells, Cut};
use super::trace::{ReadCut, Tracer};
use super::weight::Weight;
use crate::puzzle::OutcomeBuilder;
use crate::score::Tally;
use crate::{Outcome, Result, Wanted};

/// Hands that are read together, one target at a time.
const NEIGHBOURS: usize = 64;

/// A sorted hand, with what all its targets share.
struct ReadHand<'h> {
    cards: &'h [u64],
    selections: Selections,
    builder: OutcomeBuilder<'h, u64>,
}

/// An [`Engine`] of expressions, whichever signs it scores.
pub(super) trait Weighing: Send + Sync {
    fn layer(&self) -> &Layer<'_>;
    fn stages(&self) -> u64;
    fn run(&self, course: &mut Course<'_>) -> Result<()>;
    /// Fills in one outcome for each hand and target, once `cells` hold every share.
    fn read(&self, cells: &Cells, hands: &[&[u64]], wanted: Wanted, outcomes: &mut [Outcome]);
}

impl<W: Weight> Weighing for Engine<'_, W> {
    fn layer(&self) -> &Layer<'_> {
        &self.layer
    }

    fn stages(&self) -> u64 {
        (self.layer.targets.len() * self.passes.len()) as u64
    }

    fn run(&self, course: &mut Course<'_>) -> Result<()> {
        Engine::run(self, course)
    }

    fn read(&self, cells: &Cells, hands: &[&[u64]], wanted: Wanted, outcomes: &mut [Outcome]) {
        let (layer, targets) = (&self.layer, self.layer.targets.len());
        // Neighbours share most of one target's tables, which then stay in the processor's cache.
        for (hands, outcomes) in
            hands.chunks(NEIGHBOURS).zip(outcomes.chunks_mut(NEIGHBOURS * targets))
        {
            let hands = Vec::from_iter(hands.iter().map(|&cards| ReadHand {
                cards,
                selections: selections(layer, cards),
                builder: OutcomeBuilder::new(cards, wanted),
            }));
            // They share most of their cuts too, whatever the target.
            let mut cuts = FxHashMap::default();
            for target in 0..targets {
                for (at, hand) in hands.iter().enumerate() {
                    outcomes[at * targets + target] = self.outcome(cells, hand, target, &mut cuts);
                }
            }
        }
    }
}

impl<W: Weight> Engine<'_, W> {
    /// For the target at this position.
    fn outcome<'e>(
        &'e self,
        cells: &Cells,
        hand: &ReadHand<'_>,
        target: usize,
        cuts: &mut FxHashMap<Cut, ReadCut<'e>>,
    ) -> Outcome {
        let (layer, mut solved) = (&self.layer, Solved::NONE);
        for &(part, labellings) in &hand.selections {
            let cell = layer.first_cell(target, part.size as usize) + part.id as usize;
            let (scores, cut) = cells.scores(cell);
            let count = cells.count(cell, W::root_scale(layer));
            solved.include(
                Tally { count, ..scores }.repeated(labellings),
                part,
                (cut, cells.clue(cell)),
            );
        }
        let mut outcome = hand.builder.outcome(solved.tally);
        if let Some((part, (cut, clue))) = solved.easiest.filter(|_| layer.traced) {
            let uses_all = part.size as usize == hand.cards.len();
            let used = if uses_all { hand.cards } else { &layer.cards_of(part) };
            let cut = cuts.entry(cut).or_insert_with(|| ReadCut::new(cut, &self.passes, layer));
            let mut tracer =
                Tracer::new(Tables { layer, reach: &self.reach, need: &self.kept_needs[target] });
            tracer.cut(used, cut, clue, solved.tally.best as f64, &self.absorbed);
            outcome.witness = Some(tracer.expression(used, layer.targets[target]));
        }
        outcome
    }
}
