//! `--split`: shares puzzles out among sides, such as `train` and `test`.

use std::cmp::Reverse;
use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use strum::{IntoStaticStr, VariantArray};

use crate::millionths::Millionths;
use crate::{Drawn, SampleError};
use make24_census::OptionError;

/// What is never on two sides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum SplitBy {
    #[default]
    Hand,
    Puzzle,
    Target,
    #[strum(serialize = "hand,target")]
    HandAndTarget,
}

#[derive(Clone, Debug)]
pub(crate) struct Side {
    pub name: String,
    /// Against the other sides'.
    pub proportion: i128,
}

impl Side {
    /// `train=90,test=10`
    pub fn parse_all(text: &str) -> Result<Vec<Self>, OptionError> {
        let mut sides: Vec<Self> = Vec::new();
        for item in text.split(',') {
            let side = item.split_once('=').and_then(|(name, proportion)| {
                let Millionths(proportion) =
                    Millionths::parse(proportion.trim().trim_end_matches('%'))?;
                Some(Self { name: name.trim().into(), proportion })
            });
            let is_new = |side: &Self| sides.iter().all(|other| other.name != side.name);
            let side =
                side.filter(|side| side.proportion > 0 && !side.name.is_empty() && is_new(side));
            sides.push(side.ok_or_else(|| OptionError::NotASplit(text.into()))?);
        }
        if sides.iter().any(|side| side.name.eq_ignore_ascii_case("all")) {
            return Err(OptionError::SideNamedAll);
        }
        Ok(sides)
    }
}

/// Divides `total` as nearly in these proportions as whole parts of at least 1 allow.
pub(crate) fn apportion(total: usize, proportions: &[f64]) -> Option<Vec<usize>> {
    total.checked_sub(proportions.len())?;
    let (whole, mut so_far, mut given) = (proportions.iter().sum::<f64>(), 0.0, 0);
    let part = |(at, proportion): (usize, &f64)| {
        so_far += proportion;
        let later = proportions.len() - 1 - at;
        let end = if later == 0 { total } else { (total as f64 * so_far / whole).round() as usize };
        let part = end.clamp(given + 1, total - later) - given;
        given += part;
        part
    };
    Some(proportions.iter().enumerate().map(part).collect())
}

/// The group of each puzzle, and the size of each group. Groups are numbered as they first appear.
fn grouped<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> (Vec<usize>, Vec<usize>) {
    let mut sizes = IndexMap::<K, usize, FxBuildHasher>::default();
    let number = |key| {
        let entry = sizes.entry(key);
        let number = entry.index();
        *entry.or_default() += 1;
        number
    };
    (keys.map(number).collect(), sizes.into_values().collect())
}

/// Gives each puzzle its side. Each group goes, whole, to the side that is furthest behind its
/// proportion. The largest go first, so that the small ones can make the totals exact. Groups of one
/// size go in the order of `puzzles`, so every stretch of that order is shared out evenly too.
pub(crate) fn assign(
    puzzles: &mut [Drawn],
    sides: &[Side],
    by: SplitBy,
) -> Result<(), SampleError> {
    let (group_of, sizes) = match by {
        SplitBy::Hand | SplitBy::HandAndTarget => {
            grouped(puzzles.iter().map(|drawn| &drawn.puzzle.cards))
        }
        SplitBy::Puzzle => grouped(0..puzzles.len()),
        SplitBy::Target => grouped(puzzles.iter().map(|drawn| drawn.puzzle.target)),
    };
    if sizes.len() < sides.len() {
        return Err(SampleError::TooFewGroups {
            groups: sizes.len(),
            by: by.into(),
            sides: sides.len(),
        });
    }
    let mut order = Vec::from_iter(0..sizes.len());
    order.sort_by_key(|&group| Reverse(sizes[group]));

    let whole: i128 = sides.iter().map(|side| side.proportion).sum();
    let (mut held, mut placed) = (vec![0; sides.len()], 0);
    let mut side_of = vec![0; sizes.len()];
    for (done, &group) in order.iter().enumerate() {
        placed += sizes[group] as i128;
        // The last groups are kept for any sides that would be empty.
        let must_fill = held.iter().filter(|&&held| held == 0).count() == order.len() - done;
        let open = (0..sides.len()).filter(|&side| !must_fill || held[side] == 0);
        let side = open.min_by_key(|&side| held[side] * whole - sides[side].proportion * placed);
        side_of[group] = side.expect("there is a side");
        held[side_of[group]] += sizes[group] as i128;
    }
    puzzles.iter_mut().zip(group_of).for_each(|(drawn, group)| drawn.side = side_of[group]);
    Ok(())
}
