//! The id of the union of two sub-hands, at about one array read for each.

use rayon::prelude::*;

use super::layer::Part;
use crate::Multisets;

/// Room for [`Unions::complete`] to work in.
#[derive(Default)]
pub(super) struct UnionBuffer {
    ids: Vec<u32>,
    spare: Vec<u32>,
}

pub(super) struct Unions {
    ranks: usize,
    /// By size: `id * ranks + rank` gives the id of that hand with one more card. The id one past
    /// the last stands for a hand that the deck cannot deal, and leads only to its like.
    with_card: Vec<Vec<u32>>,
    /// By size, then id: the id of the hand without its last card, and that card's rank.
    prefixes: Vec<Vec<(u32, u32)>>,
}

impl Unions {
    /// For unions of up to `cards` cards whose second part has at most `most`.
    pub fn new(hands: &Multisets, cards: usize, most: usize) -> Self {
        let values = hands.deck().values();
        let with_card = |size: usize| {
            let count = hands.count(size) as usize;
            let mut table = vec![hands.count(size + 1) as u32; (count + 1) * values.len()];
            let fill = |(id, row): (usize, &mut [u32])| {
                hands.rank_with_each_card(&hands.unrank(size, id as u64), row)
            };
            table.par_chunks_mut(values.len()).take(count).enumerate().for_each(fill);
            table
        };
        let prefix = |hand: Vec<u64>| {
            let (start, last) = hand.split_at(hand.len().checked_sub(1)?);
            Some((hands.rank(start)? as u32, hands.rank(last)? as u32))
        };
        Self {
            ranks: values.len(),
            with_card: (0..cards).map(with_card).collect(),
            prefixes: (0..=most)
                .map(|size| hands.iter(size).filter_map(prefix).collect())
                .collect(),
        }
    }

    /// The union of `part` with each sub-hand of `more` cards, in their order.
    pub fn complete<'b>(&self, part: Part, more: usize, buffer: &'b mut UnionBuffer) -> &'b [u32] {
        let UnionBuffer { ids, spare } = buffer;
        ids.clear();
        ids.push(part.id);
        for (with_card, prefixes) in
            self.with_card[part.size as usize..].iter().zip(&self.prefixes[1..=more])
        {
            std::mem::swap(ids, spare);
            ids.clear();
            let union = |&(start, last): &(u32, u32)| {
                with_card[spare[start as usize] as usize * self.ranks + last as usize]
            };
            ids.extend(prefixes.iter().map(union));
        }
        ids
    }
}
