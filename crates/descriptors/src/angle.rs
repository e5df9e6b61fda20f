//! The arc cosine, for sixteen values at a time.

use gestalt3d_geometry::simd::*;

/// A least-squares fit of `acos(x) / (π/2) / sqrt(1 - x)` from 0 to 1, highest power first.
const FIT: [f32; 7] = [
    0.001667565,
    -0.007664381,
    0.01771151,
    -0.03134749,
    0.05656419,
    -0.1366143,
    1.0,
];

/// The acute angle whose cosine is ±`cosine`, in right angles, within 3e-7. Exact at 0 and 1.
#[inline(always)]
pub(crate) fn right_angles<S: Simd>(cosine: f32x16<S>) -> f32x16<S> {
    let x = cosine.abs().min(1.0);
    let mut fit = f32x16::splat(x.simd, FIT[0]);
    for &coefficient in &FIT[1..] {
        fit = fit * x + coefficient;
    }
    fit * (1.0 - x).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_match_the_standard_library() {
        for cosine in (-10_000..=10_000).map(|i| i as f32 / 10_000.0) {
            let expected = f64::from(cosine.abs()).acos() / std::f64::consts::FRAC_PI_2;
            let found = right_angles(f32x16::splat(SCALAR, cosine))[0];
            assert!((f64::from(found) - expected).abs() < 3e-7, "at {cosine}");
        }
    }
}
