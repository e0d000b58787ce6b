//! Compiles a vector loop once for each instruction set, and picks one at run time.
//!
//! This is the only `unsafe` in the engine: calling a function that was compiled for instructions
//! which the processor may lack, one such instruction, and a hint to the cache. The loops are safe
//! code, and the same source on each path. None fuses or reorders what rounds, so all give the same bits.

#![allow(unsafe_code)]

/// The pairs of 16-bit integers in the widest vector.
pub(crate) const PAIRS: usize = 16;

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
    pub(crate) const PORTABLE: Self = Self(Set::Portable);

    /// From the narrowest, which every processor has, to the widest.
    pub fn available() -> Vec<Self> {
        #[allow(unused_mut)]
        let mut sets = vec![Self::PORTABLE];
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("fma") {
                sets.push(Self(Set::Avx2));
                if has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl") {
                    sets.push(Self(Set::Avx512));
                }
            }
        }
        sets
    }

    /// The widest.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self::PORTABLE)
    }

    /// Runs `work`, compiled for these instructions if it is inlined. It is given them again,
    /// as a constant.
    #[inline(always)]
    pub(crate) fn run(self, work: impl FnOnce(Instructions)) {
        match self.0 {
            Set::Portable => work(Self::PORTABLE),
            // SAFETY: `available` gives this set only where the processor has it.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: as for AVX2.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { with_avx512(work) },
        }
    }

    /// As [`run`](Self::run), for a loop that gains nothing from the widest vectors.
    #[inline(always)]
    pub(crate) fn run_narrow(self, work: impl FnOnce(Instructions)) {
        match self.0 {
            Set::Portable => work(Self::PORTABLE),
            // SAFETY: `available` gives either set only where the processor has AVX2.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 | Set::Avx512 => unsafe { with_avx2(work) },
        }
    }

    /// `total + a * b`, where that is exact, so that fusing changes nothing.
    #[inline(always)]
    pub(crate) fn add_product(self, total: f64, a: f64, b: f64) -> f64 {
        if self != Self::PORTABLE || cfg!(target_arch = "aarch64") {
            a.mul_add(b, total)
        } else {
            total + a * b
        }
    }

    /// Each word of `pairs`, and `factors` too, holds two 16-bit integers. This adds the dot product of
    /// each pair and the factors to its total, which must not overflow. The compiler does not find the
    /// one instruction that does so, which is therefore named here.
    #[inline(always)]
    pub(crate) fn add_pair_products(
        self,
        totals: &mut [i32; PAIRS],
        pairs: &[i32; PAIRS],
        factors: i32,
    ) {
        #[cfg(target_arch = "x86_64")]
        use std::{arch::x86_64::*, mem::transmute};
        match self.0 {
            Set::Portable => {
                for (total, &pair) in totals.iter_mut().zip(pairs) {
                    let low = i32::from(pair as i16).wrapping_mul((factors as i16).into());
                    let high = (pair >> i16::BITS).wrapping_mul(factors >> i16::BITS);
                    *total = total.wrapping_add(low).wrapping_add(high);
                }
            }
            // SAFETY: `available` gives this set only where the processor has it, and any bits are
            // valid both as integers and as vectors.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe {
                let factors = _mm256_set1_epi32(factors);
                let [old, pairs] =
                    transmute::<[[i32; PAIRS]; 2], [[__m256i; 2]; 2]>([*totals, *pairs]);
                let first = _mm256_add_epi32(old[0], _mm256_madd_epi16(pairs[0], factors));
                let second = _mm256_add_epi32(old[1], _mm256_madd_epi16(pairs[1], factors));
                *totals = transmute::<[__m256i; 2], [i32; PAIRS]>([first, second]);
            },
            // SAFETY: as for AVX2.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe {
                let [old, pairs] = transmute::<[[i32; PAIRS]; 2], [__m512i; 2]>([*totals, *pairs]);
                let products = _mm512_madd_epi16(pairs, _mm512_set1_epi32(factors));
                *totals = transmute::<__m512i, [i32; PAIRS]>(_mm512_add_epi32(old, products));
            },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,fma")]
fn with_avx2(work: impl FnOnce(Instructions)) {
    work(Instructions(Set::Avx2));
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,fma,avx512f,avx512bw,avx512dq,avx512vl")]
fn with_avx512(work: impl FnOnce(Instructions)) {
    work(Instructions(Set::Avx512));
}

/// Asks for `items[at]` to be fetched into the cache. It need not exist.
#[inline(always)]
pub(crate) fn prefetch_at<T>(items: &[T], at: usize) {
    let _address = items.as_ptr().wrapping_add(at);
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address has no effect on the
    // program.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

/// Asks for the start of `items` to be fetched into the cache. The processor foresees the rest.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    const LINE_BYTES: usize = 64;
    const MOST_LINES: usize = 16;
    for line in 0..size_of_val(items).div_ceil(LINE_BYTES).min(MOST_LINES) {
        prefetch_at(items, line * LINE_BYTES / size_of::<T>());
    }
}

/// Visits the items that are wanted, with their positions. A branch on each item would often be
/// mispredicted, so the wanted ones are first marked in a word, 64 at a time.
#[inline(always)]
pub(crate) fn each_where<T>(
    items: &[T],
    mut is_wanted: impl FnMut(usize, &T) -> bool,
    mut visit: impl FnMut(usize, &T),
) {
    const WORD: usize = u64::BITS as usize;
    for (number, items) in items.chunks(WORD).enumerate() {
        let (start, mut marks) = (number.wrapping_mul(WORD), 0u64);
        for (at, item) in items.iter().enumerate() {
            marks |= u64::from(is_wanted(start | at, item)).wrapping_shl(at as u32);
        }
        while marks != 0 {
            let at = marks.trailing_zeros() as usize;
            visit(start | at, &items[at]);
            marks &= marks.wrapping_sub(1);
        }
    }
}
