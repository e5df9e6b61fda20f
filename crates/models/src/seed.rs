use rand::{RngCore, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// The random numbers for one `purpose` at one `index` (a step, a draw) of a seeded run.
///
/// No state passes between streams, so any step can be repeated alone, on any thread.
pub fn random_stream(seed: u64, purpose: &str, index: u64) -> Pcg64Mcg {
    let purpose = u64::from(crc32fast::hash(purpose.as_bytes()));
    [purpose, index]
        .into_iter()
        .fold(Pcg64Mcg::seed_from_u64(seed), |mut stream, word| {
            Pcg64Mcg::seed_from_u64(stream.next_u64() ^ word)
        })
}
