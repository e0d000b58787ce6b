//! The witnesses of sub-hands, each traced once. Where cards may be left out, the easiest solution
//! of most rows is that of a sub-hand, which many hands share.

use super::layer::Part;
use super::tables::Levels;
use super::weight::Weight;
use crate::witness::KeptWitness;
use crate::{Expression, Rules};

/// By size and id of the sub-hand: one for each sign of each entry of its table.
#[derive(Default)]
pub(super) struct KeptWitnesses(Vec<Vec<Box<[KeptWitness]>>>);

impl KeptWitnesses {
    /// With room for those of these tables.
    pub fn for_tables<W: Weight>(reach: &Levels<W>) -> Self {
        let room = |entries| (0..entries * W::SCORES).map(|_| KeptWitness::default()).collect();
        let levels = reach.iter().take(KeptWitness::MOST_CARDS + 1);
        Self(Vec::from_iter(
            levels.map(|tables| tables.iter().map(|table| room(table.entries.len())).collect()),
        ))
    }

    /// The witness at `place` of `part`, whose sorted `cards` these are. `trace` makes it if it is
    /// not kept.
    #[inline]
    pub fn get_or_trace(
        &self,
        (part, place): (Part, usize),
        cards: &[u64],
        rules: &Rules,
        trace: impl FnOnce() -> Expression,
    ) -> Expression {
        let Some(level) = self.0.get(part.size as usize) else { return trace() };
        let kept = &level[part.id as usize][place];
        if let Some(tokens) = kept.tokens(cards) {
            return Expression::new(tokens.collect(), rules);
        }
        let witness = trace();
        kept.keep(&witness.tokens, cards);
        witness
    }
}
