//! How the join is cut into passes.
//!
//! Every expression has exactly one lowest node that holds over half the cards. That node cuts
//! the hand into a context and two children. The largest of the three is indexed, and the other
//! two are combined and looked up in the index. A *pass* handles one index.

use super::link::Direction;
use super::tables::{Pairing, Tables};
use super::weight::Scoring;

pub(super) struct Pass {
    /// `Up` combines two children and indexes contexts. `Down` combines a context with a child.
    pub direction: Direction,
    /// The cards of an indexed part. Above half a hand there are no tables, and the pass serves
    /// only `0*x` and `0/x`, under which a cut cannot be found by value.
    pub indexed: usize,
    /// The sizes of the smaller child.
    pub smaller: Vec<usize>,
}

impl Pass {
    pub fn all(cards: usize) -> Vec<Self> {
        let half = cards / 2;
        let mut passes = Vec::new();
        let mut add = |direction, indexed, size| match passes
            .iter_mut()
            .find(|p: &&mut Self| (p.direction, p.indexed) == (direction, indexed))
        {
            Some(pass) => pass.smaller.push(size),
            None => passes.push(Self { direction, indexed, smaller: vec![size] }),
        };
        for larger in 1..cards {
            for smaller in
                (1..=larger.min(cards - larger)).filter(|smaller| smaller + larger > half)
            {
                let context = cards - smaller - larger;
                // The target is a leaf of the context, so a context is as large as one more card.
                if context >= larger {
                    add(Direction::Up, context, smaller);
                } else {
                    add(Direction::Down, larger, smaller);
                }
            }
        }
        passes
    }

    /// The pairs of tables that make up one combined part.
    pub fn pairings<'t, S: Scoring>(
        &self,
        tables: Tables<'t, S>,
        combined: &[u64],
    ) -> impl Iterator<Item = Pairing<'t, S>> {
        let of_size = move |&size: &usize| {
            // Children of one size take each other's place in the index.
            let twice = self.direction == Direction::Down && size == self.indexed;
            let pairings = tables.pairings(self.direction, combined, size);
            pairings.map(move |pairing| Pairing { twice: twice || pairing.twice, ..pairing })
        };
        self.smaller.iter().flat_map(of_size)
    }
}
