//! Random points of a cloud, from streams that do not depend on the number of threads.

use gestalt3d_geometry::simd::*;
use rand::{RngCore, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Independent generators, one for each task.
pub(crate) fn streams(seed: u64) -> impl Iterator<Item = Pcg64Mcg> {
    let mut seeds = Pcg64Mcg::seed_from_u64(seed);
    std::iter::repeat_with(move || Pcg64Mcg::seed_from_u64(seeds.next_u64()))
}

/// Sixteen indices below `len`.
#[inline(always)]
pub(crate) fn indices<S: Simd>(simd: S, random: &mut Pcg64Mcg, len: usize) -> u32x16<S> {
    let mut indices = [0; LANES];
    for couple in indices.as_chunks_mut::<2>().0 {
        let bits = random.next_u64();
        *couple = [bits >> 32, bits & 0xffff_ffff].map(|bits| ((bits * len as u64) >> 32) as u32);
    }
    load(simd, &indices, 0)
}
