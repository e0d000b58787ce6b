//! Compiles the vector loops once for each instruction set, and picks one at run time.
//!
//! With [`lanes`](super::lanes), this is the only `unsafe` in the engine: calling a function that
//! was compiled for instructions which the processor may lack, and a hint to the cache. The loops
//! themselves are safe code, and the same source on each path.

#![allow(unsafe_code)]

use super::batch::{Batch, Cursor, Steps};
use super::kernel::Kernel;
use super::lanes::Portable;
#[cfg(target_arch = "x86_64")]
use super::lanes::x86::{Avx2, Avx512};
use super::link::Formula;
use super::probe::Hits;
use super::slots::{Places, Slots};
use super::weight::Weight;
use crate::score::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

/// An instruction set that this processor has. Only [`available`](Self::available) makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions(Set);

impl Instructions {
    /// From the narrowest, which every processor has, to the widest.
    pub fn available() -> Vec<Self> {
        #[allow(unused_mut)]
        let mut sets = vec![Self(Set::Portable)];
        #[cfg(target_arch = "x86_64")]
        {
            sets.extend(Avx2::detect().map(|set| Self(Set::Avx2(set))));
            sets.extend(Avx512::detect().map(|set| Self(Set::Avx512(set))));
        }
        sets
    }

    /// The widest.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self(Set::Portable))
    }

    /// Runs `work`, compiled for these instructions if it is inlined.
    #[inline(always)]
    pub(crate) fn run(self, work: impl FnOnce()) {
        match self.0 {
            Set::Portable => work(),
            // SAFETY: an `Avx2` is made only where the processor has these instructions.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2(_) => unsafe { with_avx2(work) },
            // SAFETY: likewise an `Avx512`.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512(_) => unsafe { with_avx512(work) },
        }
    }

    #[inline(never)]
    pub(super) fn fill(
        self,
        batch: &mut Batch,
        cursor: &mut Cursor<'_>,
        wanted: [bool; Formula::ALL.len()],
    ) {
        self.run(
            #[inline(always)]
            || batch.fill(cursor, wanted),
        );
    }

    #[inline(never)]
    pub(super) fn find(
        self,
        hits: &mut Hits,
        candidates: &[f64],
        slots: &Slots,
        places: &mut Places,
    ) {
        self.run(
            #[inline(always)]
            || hits.find(candidates, slots, places),
        );
    }

    #[inline(never)]
    pub(super) fn price(self, steps: &Steps<'_>, keys: &mut [Key]) {
        self.run(
            #[inline(always)]
            || steps.price(keys),
        );
    }

    pub(super) fn spread<W: Weight>(self, kernel: &mut Kernel<'_, W>) {
        match self.0 {
            Set::Portable => kernel.spread(Portable),
            #[cfg(target_arch = "x86_64")]
            Set::Avx2(vectors) => self.run(
                #[inline(always)]
                || kernel.spread(vectors),
            ),
            #[cfg(target_arch = "x86_64")]
            Set::Avx512(vectors) => self.run(
                #[inline(always)]
                || kernel.spread(vectors),
            ),
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,fma")]
fn with_avx2(work: impl FnOnce()) {
    work();
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,fma,avx512f,avx512dq,avx512vl")]
fn with_avx512(work: impl FnOnce()) {
    work();
}

/// Asks for `items[at]` to be fetched into the cache.
#[inline(always)]
pub(super) fn prefetch_at<T>(items: &[T], at: usize) {
    let _address = items.as_ptr().wrapping_add(at);
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address has no effect on the
    // program.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}
