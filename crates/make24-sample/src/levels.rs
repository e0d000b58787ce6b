//! `--levels`: bands of a score, which hold equally many of the drawn puzzles of one hand size.

use crate::keep::Keep;
use crate::millionths::Millionths;

/// The levels, and which of them a sample keeps.
pub(crate) struct Levels {
    /// Whether each level is kept, from the easiest. Where puzzles get no level there is one, which
    /// is kept.
    is_kept: Vec<bool>,
}

/// One of the drawn puzzles.
pub(crate) struct Pick {
    /// The puzzle's place in the order of drawing.
    pub place: usize,
    /// The puzzle's level, from 1.
    pub level: u32,
}

impl Levels {
    /// `None` if it would keep none.
    pub fn new(count: u32, keep: &Keep) -> Option<Self> {
        let is_kept: Vec<_> = (1..=count).map(|level| keep.keeps_level(level)).collect();
        is_kept.contains(&true).then_some(Self { is_kept })
    }

    /// The levels of a sample whose puzzles get none.
    pub fn none() -> Self {
        Self { is_kept: vec![true] }
    }

    /// How many puzzles to draw, so that `wanted` fall in the levels that are kept.
    pub fn to_draw(&self, wanted: usize) -> usize {
        match self.is_kept.iter().filter(|&&is_kept| is_kept).count() {
            all if all == self.is_kept.len() => wanted,
            kept => wanted.div_ceil(kept).saturating_mul(self.is_kept.len()),
        }
    }

    /// Up to `wanted` of the puzzles that are this hard, as evenly from each kept level as can be.
    /// Equally hard puzzles go by the order of drawing, so they may fall in two levels.
    pub fn pick(&self, hardness: &[Millionths], wanted: usize) -> Vec<Pick> {
        let mut places = Vec::from_iter(0..hardness.len());
        places.sort_by_key(|&place| hardness[place]);
        let mut bands = vec![Vec::new(); self.is_kept.len()];
        for (rank, place) in places.into_iter().enumerate() {
            bands[rank * self.is_kept.len() / hardness.len()].push(place);
        }
        // A band that has too many loses those that were drawn last, and not its hardest.
        bands.iter_mut().for_each(|band| band.sort_unstable());
        let kept: Vec<_> =
            (1..).zip(bands).filter(|(level, _)| self.is_kept[*level as usize - 1]).collect();
        let nth_of_each = |nth: usize| {
            kept.iter().filter_map(move |(level, band)| {
                Some(Pick { place: *band.get(nth)?, level: *level })
            })
        };
        (0..hardness.len().div_ceil(self.is_kept.len()))
            .flat_map(nth_of_each)
            .take(wanted)
            .collect()
    }
}
