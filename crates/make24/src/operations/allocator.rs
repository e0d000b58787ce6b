//! The allocator's part in a small `--memory`.

use libmimalloc_sys::{mi_option_set, mi_option_t};

/// `mi_option_purge_delay` of `mimalloc.h`, in versions 2 and 3. The bindings do not name it.
const PURGE_DELAY: mi_option_t = 15;
/// From this budget on, the quarter that a peak may pass it by covers what the allocator keeps.
const ROOMY_BYTES: usize = 256_000_000;

/// The allocator keeps freed blocks for a second, which is 50 MB while a file streams through. On a
/// small budget it gives them back at once, at the price of more page faults.
#[allow(unsafe_code)]
pub(super) fn fit_to(budget: usize) {
    if budget < ROOMY_BYTES {
        // SAFETY: it stores one number, and the job has started no thread yet.
        unsafe { mi_option_set(PURGE_DELAY, 0) }
    }
}
