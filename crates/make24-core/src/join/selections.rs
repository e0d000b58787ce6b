//! Adds up the weights of the selections of a hand's cards, of which there is one unless the game
//! may leave cards out.

use smallvec::SmallVec;

use super::layer::{Layer, Part};
use crate::deal::Split;
use crate::score::Tally;
use crate::score::ease_rank;

/// Each with its labellings: the join takes equal cards for the same card, and the columns tell
/// them apart.
pub(super) type Selections = SmallVec<[(Part, u64); 1]>;

/// The selections of the sorted `hand` that a solution may use.
pub(super) fn selections(layer: &Layer<'_>, hand: &[u64]) -> Selections {
    let mut selections = SmallVec::new();
    if *layer.sizes.start() == hand.len() {
        let swaps = hand.chunk_by(u64::eq).flat_map(|run| 1..=run.len() as u64).product();
        selections.push((layer.part_of(hand), swaps));
    } else {
        layer.hands.each_split(hand, |Split { taken, labellings, .. }| {
            selections.extend((taken.size > 0).then(|| (layer.part(taken), labellings)));
        });
    }
    selections
}

/// The solutions of a hand for one target, and where the easiest was found.
#[derive(Clone, Copy)]
pub(super) struct Solved<Place> {
    pub tally: Tally,
    pub easiest: Option<(Part, Place)>,
}

impl<Place: Copy> Solved<Place> {
    pub const NONE: Self = Self { tally: Tally::NONE, easiest: None };

    /// Takes in those of one more selection.
    #[inline]
    pub fn include(&mut self, tally: Tally, selection: Part, place: Place) {
        let rank = |key: u64, part: Part| ease_rank(key, part.size as usize);
        let is_easier = tally.best != u64::MAX
            && self
                .easiest
                .is_none_or(|(part, _)| rank(tally.best, selection) < rank(self.tally.best, part));
        let best = if is_easier { tally.best } else { self.tally.best };
        self.tally.include(tally);
        self.tally.best = best;
        if is_easier {
            self.easiest = Some((selection, place));
        }
    }
}
