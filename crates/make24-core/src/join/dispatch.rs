//! Compiles the kernel once for each instruction set, and picks one at run time.
//!
//! This is the only `unsafe` in the engine: calling a function that was compiled for instructions
//! which the processor may lack, and a hint to the cache. The kernel itself is safe code, and
//! the same source on each path.

#![allow(unsafe_code)]

use super::kernel::{Kernel, Task};
use super::weight::Scoring;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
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
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("bmi2") {
                sets.push(Self(Set::Avx2));
                if has!("avx512f") && has!("avx512dq") && has!("avx512vl") {
                    sets.push(Self(Set::Avx512));
                }
            }
        }
        sets
    }

    /// The widest.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self(Set::Portable))
    }

    pub(super) fn multiply<S: Scoring>(self, kernel: &mut Kernel<'_, S>, tasks: &[Task<'_, S>]) {
        match self.0 {
            Set::Portable => kernel.multiply(tasks),
            // SAFETY: `available` saw AVX2 and BMI2 before it made this value.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { multiply_avx2(kernel, tasks) },
            // SAFETY: `available` saw those, and AVX-512 F, DQ and VL, before it made this value.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { multiply_avx512(kernel, tasks) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi2")]
fn multiply_avx2<S: Scoring>(kernel: &mut Kernel<'_, S>, tasks: &[Task<'_, S>]) {
    kernel.multiply(tasks);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi2,avx512f,avx512dq,avx512vl")]
fn multiply_avx512<S: Scoring>(kernel: &mut Kernel<'_, S>, tasks: &[Task<'_, S>]) {
    kernel.multiply(tasks);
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
