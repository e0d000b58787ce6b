//! Divides work among the shards of a run.

/// One of several shares of some work. The shares are disjoint, and together cover it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// Which share this is, from 0.
    pub index: u32,
    pub count: u32,
}

impl Share {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Pieces are dealt out in turn, since neighbours cost about the same.
    pub fn owns(self, piece: u64) -> bool {
        piece % u64::from(self.count) == u64::from(self.index)
    }
}
