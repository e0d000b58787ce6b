//! Arithmetic on one number for each combined part of a block.
//!
//! Left to itself the compiler keeps the lanes of the kernel's inner loop in separate registers, so
//! here the vector instructions are named. All sets give the same bits.

use crate::score::least;

/// Combined parts that are spread together, one to each vector lane. Neighbours in hand order
/// hit much the same values, so they share the reading of the postings.
pub(super) const BLOCK: usize = 8;

/// One number for each combined part of a block.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Lanes(pub [f64; BLOCK]);

impl Lanes {
    pub const ZEROS: Self = Self([0.0; BLOCK]);
}

/// An instruction set. To hold a value of it is to know that the processor has it.
pub(super) trait Vectors: Copy {
    /// `total + ours * theirs`, where that is exact, so that it may be fused.
    fn add_exact_product(self, total: Lanes, ours: Lanes, theirs: f64) -> Lanes;
    /// `total + ours * theirs`, rounded after each operation.
    fn add_product(self, total: Lanes, ours: Lanes, theirs: f64) -> Lanes;
    /// The lesser of `best` and `ours + theirs`.
    fn keep_least_sum(self, best: Lanes, ours: Lanes, theirs: f64) -> Lanes;
    /// Puts `new` in those lanes of `kept` where `after` is less than `before`.
    fn replace_where_less(self, before_after: [Lanes; 2], kept: &mut Lanes, new: Lanes);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Portable;

impl Vectors for Portable {
    #[inline(always)]
    fn add_exact_product(self, total: Lanes, ours: Lanes, theirs: f64) -> Lanes {
        self.add_product(total, ours, theirs)
    }

    #[inline(always)]
    fn add_product(self, total: Lanes, ours: Lanes, theirs: f64) -> Lanes {
        Lanes(std::array::from_fn(|lane| total.0[lane] + ours.0[lane] * theirs))
    }

    #[inline(always)]
    fn keep_least_sum(self, best: Lanes, ours: Lanes, theirs: f64) -> Lanes {
        Lanes(std::array::from_fn(|lane| least(ours.0[lane] + theirs, best.0[lane])))
    }

    #[inline(always)]
    fn replace_where_less(self, [before, after]: [Lanes; 2], kept: &mut Lanes, new: Lanes) {
        let pick = |at: usize| if after.0[at] < before.0[at] { new.0[at] } else { kept.0[at] };
        *kept = Lanes(std::array::from_fn(pick));
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
pub(super) mod x86 {
    use std::arch::{is_x86_feature_detected as has, x86_64::*};
    use std::mem::transmute;

    use super::{Lanes, Vectors};

    /// With BMI and FMA.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Avx2(());

    impl Avx2 {
        pub fn detect() -> Option<Self> {
            (has!("avx2") && has!("bmi1") && has!("bmi2") && has!("fma")).then_some(Self(()))
        }
    }

    /// AVX-512's F, DQ and VL, with all of [`Avx2`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Avx512(());

    impl Avx512 {
        pub fn detect() -> Option<Self> {
            Avx2::detect()?;
            (has!("avx512f") && has!("avx512dq") && has!("avx512vl")).then_some(Self(()))
        }
    }

    /// One method of [`Vectors`], from what it does to each of the `$vectors` that hold the lanes.
    macro_rules! method {
        ($name:ident, $vectors:ty, $splat:ident, |$old:ident, $ours:ident, $theirs:ident| $new:expr) => {
            #[inline(always)]
            fn $name(self, old: Lanes, ours: Lanes, theirs: f64) -> Lanes {
                // SAFETY: `detect` saw these instructions before it made `self`, and any bits are
                // valid both as lanes and as vectors.
                unsafe {
                    let mut vectors = transmute::<Lanes, $vectors>(old);
                    let $theirs = $splat(theirs);
                    for (vector, $ours) in
                        vectors.iter_mut().zip(transmute::<Lanes, $vectors>(ours))
                    {
                        let $old = *vector;
                        *vector = $new;
                    }
                    transmute::<$vectors, Lanes>(vectors)
                }
            }
        };
    }

    impl Vectors for Avx2 {
        method!(add_exact_product, [__m256d; 2], _mm256_set1_pd, |total, ours, theirs| {
            _mm256_fmadd_pd(ours, theirs, total)
        });
        method!(add_product, [__m256d; 2], _mm256_set1_pd, |total, ours, theirs| {
            _mm256_add_pd(total, _mm256_mul_pd(ours, theirs))
        });
        method!(keep_least_sum, [__m256d; 2], _mm256_set1_pd, |best, ours, theirs| {
            _mm256_min_pd(_mm256_add_pd(ours, theirs), best)
        });

        #[inline(always)]
        fn replace_where_less(self, before_after: [Lanes; 2], kept: &mut Lanes, new: Lanes) {
            // SAFETY: as in `method`, and lanes are aligned as strictly as any vector.
            unsafe {
                let [before, after] = transmute::<[Lanes; 2], [[__m256d; 2]; 2]>(before_after);
                let new = transmute::<Lanes, [__m256d; 2]>(new);
                let kept = transmute::<&mut Lanes, &mut [__m256d; 2]>(kept);
                for (half, kept) in kept.iter_mut().enumerate() {
                    let is_less = _mm256_cmp_pd::<_CMP_LT_OQ>(after[half], before[half]);
                    let blended = _mm256_blendv_pd(*kept, new[half], is_less);
                    // A plain store is compiled to a masked one, which is slow on AMD's Zen 3.
                    std::ptr::write_volatile(kept, blended);
                }
            }
        }
    }

    impl Vectors for Avx512 {
        method!(add_exact_product, [__m512d; 1], _mm512_set1_pd, |total, ours, theirs| {
            _mm512_fmadd_pd(ours, theirs, total)
        });
        method!(add_product, [__m512d; 1], _mm512_set1_pd, |total, ours, theirs| {
            _mm512_add_pd(total, _mm512_mul_pd(ours, theirs))
        });
        method!(keep_least_sum, [__m512d; 1], _mm512_set1_pd, |best, ours, theirs| {
            _mm512_min_pd(_mm512_add_pd(ours, theirs), best)
        });

        #[inline(always)]
        fn replace_where_less(self, before_after: [Lanes; 2], kept: &mut Lanes, new: Lanes) {
            // SAFETY: as in `method`.
            unsafe {
                let [before, after] = transmute::<[Lanes; 2], [__m512d; 2]>(before_after);
                let [old, new] = transmute::<[Lanes; 2], [__m512d; 2]>([*kept, new]);
                let is_less = _mm512_cmp_pd_mask::<_CMP_LT_OQ>(after, before);
                *kept = transmute::<__m512d, Lanes>(_mm512_mask_blend_pd(is_less, old, new));
            }
        }
    }
}
