//! Groups items by a small key with a counting sort, as the rows of a sparse matrix are stored.
//!
//! **Time** is two passes over the items and two over the keys. **Memory** is a copy of the items.

pub struct Grouped<T> {
    /// The items in order of their keys. Those with equal keys keep their order.
    pub items: Vec<T>,
    /// Each key that has any items, and the position after its last.
    ends: Vec<(u32, u32)>,
}

impl<T: Copy> Grouped<T> {
    /// Each item comes with its key, which is below `keys`.
    #[inline]
    pub fn new(keys: usize, keyed: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let Some((_, filler)) = keyed.clone().next() else {
            return Self { items: Vec::new(), ends: Vec::new() };
        };
        let (mut cursors, mut ends, mut end) = (vec![0u32; keys], Vec::new(), 0);
        keyed.clone().for_each(|(key, _)| cursors[key as usize] += 1);
        for (key, cursor) in (0..).zip(&mut cursors).filter(|(_, count)| **count > 0) {
            end += std::mem::replace(cursor, end);
            ends.push((key, end));
        }
        let mut items = vec![filler; end as usize];
        keyed.for_each(|(key, item)| {
            let cursor = &mut cursors[key as usize];
            items[*cursor as usize] = item;
            *cursor = cursor.wrapping_add(1);
        });
        Self { items, ends }
    }

    /// Each key that has any items, with the positions of those.
    #[inline(always)]
    pub fn ranges(&self) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
        let mut start = 0;
        self.ends.iter().map(move |&(key, end)| {
            (key as usize, std::mem::replace(&mut start, end as usize)..end as usize)
        })
    }

    /// Each key that has any items, with those items.
    pub fn groups(&self) -> impl Iterator<Item = (usize, &[T])> {
        self.ranges().map(|(key, range)| (key, &self.items[range]))
    }
}
