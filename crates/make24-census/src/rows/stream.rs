//! Spreads a census's hands over the threads, and hands their rows over in order.
//!
//! Hands are cut into *groups*, each a Parquet row group, and those into *slices*, each the work of
//! one thread. A window of one group for each thread is computed while the last window is written,
//! so at most two windows are ever held.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use make24_core::{Error, parallel};

use crate::plan::SLICES_PER_THREAD;
use crate::{By, Census, Progress, RowTargets, Rows, Source, Summary};

/// Cuts `range` into equal pieces of at most `most`.
fn cut(range: Range<u64>, most: u64) -> impl Iterator<Item = Range<u64>> {
    let length = range.end - range.start;
    let even = length.div_ceil(length.div_ceil(most));
    range.clone().step_by(even as usize).map(move |start| start..range.end.min(start + even))
}

impl Source<'_> {
    /// Computes the hands of each range. On any thread, `convert` takes the rows of each slice, and
    /// `encode` the converted slices of each group. `write` gets the groups in order, each with
    /// its hands. In a census by target, each range is one group of one slice.
    pub fn stream<Slice: Send, Group: Send, E: From<Error> + Send>(
        &self,
        ranges: &[Range<u64>],
        progress: &dyn Progress,
        convert: impl Fn(&Rows<'_>) -> Slice + Sync,
        encode: impl Fn(Vec<Slice>) -> Result<Group, E> + Sync,
        mut write: impl FnMut(Range<u64>, Group) -> Result<(), E> + Send,
    ) -> Result<Summary, E> {
        let (census, game) = (self.census, &self.census.game);
        let total: u64 = ranges.iter().map(|range| range.end - range.start).sum();
        progress
            .phase("solving hands", census.times.rows * total as f64 / census.hand_count() as f64);
        progress.advance(0.0);
        let done = AtomicU64::new(0);
        let advance = |hands| {
            progress.advance((done.fetch_add(hands, Relaxed) + hands) as f64 / total as f64)
        };
        if By::of(census.columns) != By::Target {
            return self.stream_hands(ranges, &advance, convert, encode, write);
        }
        let mut whole = Summary::new(game);
        for range in ranges {
            let ignore = |_, ()| Ok::<(), E>(());
            let summary = self.stream_hands(
                std::slice::from_ref(range),
                &advance,
                |_| (),
                |_| Ok(()),
                ignore,
            )?;
            let rows = Rows::new(game, RowTargets::SummedByTarget(&game.targets, &summary));
            write(range.clone(), encode(vec![convert(&rows)])?)?;
            whole.include_targets(&summary);
        }
        Ok(whole)
    }

    /// `advance` takes the number of hands in each slice that is done.
    fn stream_hands<Slice: Send, Group: Send, E: From<Error> + Send>(
        &self,
        ranges: &[Range<u64>],
        advance: &(dyn Fn(u64) + Sync),
        convert: impl Fn(&Rows<'_>) -> Slice + Sync,
        encode: impl Fn(Vec<Slice>) -> Result<Group, E> + Sync,
        mut write: impl FnMut(Range<u64>, Group) -> Result<(), E> + Send,
    ) -> Result<Summary, E> {
        let (census, threads) = (self.census, rayon::current_num_threads());
        let summary = Mutex::new(Summary::new(&census.game));
        let solve = |ids: Range<u64>| -> Result<Slice, Error> {
            let hands = ids.end - ids.start;
            let rows = self.rows(ids, &summary)?;
            advance(hands);
            Ok(convert(&rows))
        };
        let compute = |group: Range<u64>| -> Result<_, E> {
            let slice = (group.end - group.start) / (SLICES_PER_THREAD * threads as u64);
            let slices = cut(group.clone(), slice.clamp(1, census.slice_hands));
            Ok((group, encode(parallel::try_map(slices, solve)?)?))
        };

        let mut groups = ranges.iter().flat_map(|range| cut(range.clone(), census.group_hands));
        let mut computed: Vec<(Range<u64>, Group)> = Vec::new();
        loop {
            let window: Vec<_> = groups.by_ref().take(threads).collect();
            if window.is_empty() && computed.is_empty() {
                return Ok(summary.into_inner().expect("a panic ends the whole census"));
            }
            let (written, next) = parallel::join(
                || computed.into_iter().try_for_each(|(hands, group)| write(hands, group)),
                || parallel::try_map(window, compute),
            );
            written?;
            computed = next?;
        }
    }
}

impl Census {
    /// Runs the whole census on the current pool. `take` gets, in order, what `pick` made of each
    /// slice of rows.
    pub fn gather<T: Send>(
        &self,
        progress: &dyn Progress,
        pick: impl Fn(&Rows<'_>) -> T + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<Summary, Error> {
        Source::ready(self, progress)?.stream(&self.all_hands(), progress, pick, Ok, |_, slices| {
            slices.into_iter().for_each(&mut take);
            Ok(())
        })
    }
}
