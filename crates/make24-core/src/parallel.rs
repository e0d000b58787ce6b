//! Parallel loops on the current rayon pool.
//!
//! Each use of rayon's own iterators compiles to thousands of lines. These pass their work through
//! a trait object, so rayon is compiled once. An item takes some nanoseconds more, so each should
//! be a row's work or more.

use std::convert::Infallible;
use std::sync::Mutex;

use rayon::prelude::*;

/// Items differ in time, so each thread takes at least this many runs of them.
const RUNS_PER_THREAD: usize = 64;

/// Calls `work` on each index, until it returns false.
fn each_index(count: usize, work: &(dyn Fn(usize) -> bool + Sync)) {
    let longest_run = count / (RUNS_PER_THREAD * rayon::current_num_threads());
    (0..count).into_par_iter().with_max_len(longest_run.max(1)).all(work);
}

/// The result of `work` on each item, in order.
/// After an error, items that had not been started are skipped.
pub fn try_map<I: Send, T: Send, E: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    const UNSHARED: &str = "no other thread takes this lock";
    let cells = Vec::from_iter(items.into_iter().map(|item| Mutex::new((Some(item), None))));
    let failure = Mutex::new(None);
    each_index(cells.len(), &|at| {
        let (item, result) = &mut *cells[at].lock().expect(UNSHARED);
        match item.take().map(&work).transpose() {
            Ok(done) => *result = done,
            Err(error) => _ = failure.lock().expect("no holder panics").get_or_insert(error),
        }
        result.is_some()
    });
    if let Some(error) = failure.into_inner().expect("no holder panics") {
        return Err(error);
    }
    let result = |cell: Mutex<(_, Option<T>)>| cell.into_inner().expect(UNSHARED).1;
    Ok(cells.into_iter().map(|cell| result(cell).expect("every item was done")).collect())
}

/// The result of `work` on each item, in order.
pub fn map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let Ok(results) = try_map(items, |item| Ok::<T, Infallible>(work(item)));
    results
}

/// Gives `run` a closure that does `work`, for a `run` that should not be generic. The result is
/// `None` unless `run` called it.
pub fn erased<T: Send>(
    work: impl FnOnce() -> T + Send,
    run: impl FnOnce(&mut (dyn FnMut() + Send)),
) -> Option<T> {
    let (mut work, mut result) = (Some(work), None);
    run(&mut || result = work.take().map(|work| work()));
    result
}

/// The results of two jobs, which may run at once.
pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    fn both(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
        rayon::join(first, second);
    }
    let mut of_second = None;
    let of_first = erased(first, |first| of_second = erased(second, |second| both(first, second)));
    of_first.zip(of_second).expect("both jobs ran")
}

#[test]
fn results_keep_their_order_and_an_error_is_returned() {
    assert_eq!(map(0..5_000, |n| n * 2), Vec::from_iter((0..10_000).step_by(2)));
    assert_eq!(try_map(0..5_000, |n| if n == 4_321 { Err(n) } else { Ok(n) }), Err(4_321));
    assert_eq!(join(|| 1, || "two"), (1, "two"));
}
