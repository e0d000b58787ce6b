//! Finds links in rounds. Each round goes through all the pairs of values, and keeps the links of as
//! many slices as the memory holds. So less memory costs more rounds, and changes nothing else.

use std::ops::Range;

use crate::join::graph::Patch;
use crate::{Cancel, Result, parallel};

/// The links of one slice, in the order in which they were found.
pub(super) type Bucket<T> = Vec<Vec<T>>;

/// A patch, with the number of the pair of levels that it is of.
pub(super) type Numbered = (usize, Patch);

/// Finds the links of a patch, and lists each with the number of its slice.
pub(super) type Finder<'f, T> = &'f (dyn Fn(&Numbered, &mut Vec<(u32, T)>) + Sync);

/// Groups slices that take these `bytes` into rounds that take no more than `room`, or one slice.
pub(super) fn rounds(bytes: impl IntoIterator<Item = usize>, room: usize) -> Vec<Range<usize>> {
    let (mut rounds, mut taken) = (Vec::<Range<usize>>::new(), 0);
    for (at, bytes) in bytes.into_iter().enumerate() {
        match rounds.last_mut().filter(|_| taken + bytes <= room) {
            Some(round) => (round.end, taken) = (at + 1, taken + bytes),
            None => (_, taken) = (rounds.push(at..at + 1), bytes),
        }
    }
    rounds
}

/// The links of each of this many slices.
pub(super) fn find<T: Send>(
    patches: &[Numbered],
    slices: usize,
    cancel: &Cancel,
    finder: Finder<'_, T>,
) -> Result<Vec<Bucket<T>>> {
    let by_patch = parallel::try_map(patches, |patch| {
        cancel.check()?;
        let (mut found, mut counts) = (Vec::with_capacity(patch.1.pairs()), vec![0; slices]);
        finder(patch, &mut found);
        found.iter().for_each(|&(slice, _)| counts[slice as usize] += 1);
        let mut by_slice = Vec::from_iter(counts.into_iter().map(Vec::with_capacity));
        found.into_iter().for_each(|(slice, link)| by_slice[slice as usize].push(link));
        Ok(by_slice)
    })?;
    let mut buckets = Vec::from_iter((0..slices).map(|_| Vec::new()));
    for (slice, links) in by_patch.into_iter().flat_map(|by_slice| by_slice.into_iter().enumerate())
    {
        buckets[slice].extend((!links.is_empty()).then_some(links));
    }
    Ok(buckets)
}

/// About how many links each of this many slices has, by a fixed sample.
pub(super) fn estimate<T>(
    patches: &[Numbered],
    slices: usize,
    cancel: &Cancel,
    finder: Finder<'_, T>,
) -> Result<Vec<usize>> {
    let by_patch = parallel::try_map(patches, |(number, patch)| {
        cancel.check()?;
        let (sample, mut found, mut counts) =
            ((*number, patch.sampled()), Vec::new(), vec![0; slices]);
        finder(&sample, &mut found);
        found.iter().for_each(|&(slice, _)| counts[slice as usize] += sample.1.stride);
        Ok(counts)
    })?;
    Ok((0..slices).map(|slice| by_patch.iter().map(|counts| counts[slice]).sum()).collect())
}
