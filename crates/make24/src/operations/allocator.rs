//! The allocator's part in a small `--memory`.

/// From this budget on, the quarter that a peak may pass it by covers what the allocator keeps.
const ROOMY_BYTES: usize = 256_000_000;

/// Gives the system the blocks that have been freed, which the allocator would keep for a second, or
/// in an idle process for good.
#[allow(unsafe_code)]
pub fn release_memory() {
    // SAFETY: it takes no pointer, and may be called from any thread at any time.
    unsafe { libmimalloc_sys::mi_collect(true) }
}

/// A second's freed blocks are 50 MB while a file streams through. So this is called many times
/// a second and after each batch, at the price of more page faults on a small budget.
pub fn keep_within(budget: usize) {
    if budget < ROOMY_BYTES {
        release_memory();
    }
}
