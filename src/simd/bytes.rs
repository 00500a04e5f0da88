//! Sums of products of bytes, in 32-bit lanes. This is the one place where an instruction is
//! chosen by hand, since no portable operation compiles to x86's.

use fearless_simd::{i8x64, i16x32, i32x16};

use super::*;

/// The most that an unsigned factor may be. Up to here it is also a signed byte.
pub(crate) const MOST_UNSIGNED: u8 = 127;

/// [`LANES`] words, each four bytes or one sum.
pub(crate) type Words<S> = i32x16<S>;

/// Adds to each lane the dot product of the eight bytes of `unsigned` with that lane's eight of `signed`.
///
/// AVX2 adds the products of each half of the two words in 16 bits. So among those four signed bytes,
/// neither the positive nor the negative ones may add up to more than 258. Then every CPU gives the same sums.
#[inline(always)]
pub(crate) fn add_dots<S: Simd>(
    sums: Words<S>,
    unsigned: [i32; 2],
    signed: [Words<S>; 2],
) -> Words<S> {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(total) = x86::add_dots(
        sums.simd.level(),
        sums.into(),
        unsigned,
        [signed[0].into(), signed[1].into()],
    ) {
        return total.simd_into(sums.simd);
    }
    add_word(add_word(sums, unsigned[0], signed[0]), unsigned[1], signed[1])
}

#[inline(always)]
fn add_word<S: Simd>(sums: Words<S>, unsigned: i32, signed: Words<S>) -> Words<S> {
    let simd = sums.simd;
    let unsigned = Words::splat(simd, unsigned);
    if cfg!(target_arch = "aarch64") {
        let (unsigned, signed): (i8x64<S>, i8x64<S>) = (unsigned.bitcast(), signed.bitcast());
        return sums + unsigned.pairwise_dot_product(signed).pairwise_widening_add();
    }
    // Elsewhere only 16-bit factors have one instruction for this, so the even and the odd bytes take turns.
    let (unsigned, signed): (i16x32<S>, i16x32<S>) = (unsigned.bitcast(), signed.bitcast());
    let even = (unsigned & 0xff).pairwise_dot_product(signed << 8 >> 8);
    sums + even + (unsigned >> 8).pairwise_dot_product(signed >> 8)
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    use fearless_simd::{Level, i32x8, i32x16, kernel};

    use crate::simd::*;

    type Lanes = [i32; LANES];

    #[inline(always)]
    pub fn add_dots(
        level: Level,
        sums: Lanes,
        unsigned: [i32; 2],
        [first, second]: [Lanes; 2],
    ) -> Option<Lanes> {
        if let Some(simd) = level.as_avx512() {
            let signed =
                [i32x16::load_array(simd, first).into(), i32x16::load_array(simd, second).into()];
            let sums = with_vnni(simd, i32x16::load_array(simd, sums).into(), unsigned, signed);
            return Some(i32x16::simd_from(simd, sums).into());
        }
        let simd = level.as_avx2()?;
        let (first, second) =
            (i32x16::load_array(simd, first).split(), i32x16::load_array(simd, second).split());
        let (low, high) = i32x16::load_array(simd, sums).split();
        let low = with_avx2(simd, low.into(), unsigned, [first.0.into(), second.0.into()]);
        let high = with_avx2(simd, high.into(), unsigned, [first.1.into(), second.1.into()]);
        Some(i32x8::simd_from(simd, low).combine(i32x8::simd_from(simd, high)).into())
    }

    kernel!(
        #[inline(always)]
        fn with_vnni(
            avx512: Avx512,
            sums: __m512i,
            unsigned: [i32; 2],
            signed: [__m512i; 2],
        ) -> __m512i {
            let sums = _mm512_dpbusd_epi32(sums, _mm512_set1_epi32(unsigned[0]), signed[0]);
            _mm512_dpbusd_epi32(sums, _mm512_set1_epi32(unsigned[1]), signed[1])
        }
    );

    kernel!(
        #[inline(always)]
        fn with_avx2(
            avx2: Avx2,
            sums: __m256i,
            unsigned: [i32; 2],
            signed: [__m256i; 2],
        ) -> __m256i {
            let first = _mm256_maddubs_epi16(_mm256_set1_epi32(unsigned[0]), signed[0]);
            let second = _mm256_maddubs_epi16(_mm256_set1_epi32(unsigned[1]), signed[1]);
            let halves = _mm256_add_epi16(first, second);
            _mm256_add_epi32(sums, _mm256_madd_epi16(halves, _mm256_set1_epi16(1)))
        }
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::testing::{bytes, on_each_level};

    #[test]
    fn the_sums_are_exact_up_to_the_limits() {
        let extremes =
            [[127, 127, -128, -128, 2, 2, -1, -1], [-128, 127, 64, 64, -128, 127, 65, 65]];
        let random = bytes(0, 8 * LANES);
        let signed: [[i8; 8]; LANES] = std::array::from_fn(|lane| {
            extremes
                .get(lane)
                .copied()
                .unwrap_or(std::array::from_fn(|at| random[8 * lane + at] as i8 / 2))
        });
        let words =
            [0, 1].map(|word| signed.map(|bytes| bytemuck::cast::<_, [i32; 2]>(bytes)[word]));
        for unsigned in [[MOST_UNSIGNED; 8], [3, 0, 127, 90, 1, 64, 17, 100]] {
            let expected = signed.map(|bytes| {
                5 + bytes
                    .into_iter()
                    .zip(unsigned)
                    .map(|(a, b)| i32::from(a) * i32::from(b))
                    .sum::<i32>()
            });
            for (level, sums) in on_each_level(|| -> [i32; LANES] {
                vectorized!(simd => {
                    let signed = [words[0].simd_into(simd), words[1].simd_into(simd)];
                    add_dots(Words::splat(simd, 5), bytemuck::cast(unsigned), signed).into()
                })
            }) {
                assert_eq!(sums, expected, "{level:?}");
            }
        }
    }
}
