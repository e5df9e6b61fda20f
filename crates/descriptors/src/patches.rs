//! L-SHOT's patches: small neighbourhoods, each in its own SHOT frame.

use gestalt3d_geometry::neighborhood::{Neighborhood, Neighbors};
use gestalt3d_geometry::simd::*;
use gestalt3d_geometry::{Error, Point, check_points, vectorized};

use crate::Result;
use crate::poisson::PoissonSampler;

/// The most points that one call's patches may hold in all.
pub const MAX_PATCH_POINTS: usize = 100_000_000;

/// Heights under this share of a patch's radius are taken for rounding error.
const FLAT: f32 = 1e-3;

/// Patches of equal size.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Patches {
    /// Each patch's centre, as an index into the cloud.
    pub centers: Vec<u32>,
    /// The points of one patch after another, in no order within a patch.
    pub points: Vec<Point>,
}

/// Draws `count` centres by `weights` and cuts out the `size` points nearest each.
///
/// Weights need not sum to one; [`saliency`](crate::saliency) makes them. Each draw excludes the
/// `2 * size` points nearest its centre from later draws, until no point with any weight is left
/// and the exclusions are cleared.
///
/// A patch is given in the SHOT frame of its own points, with its centre at zero, in the cloud's
/// units. For one seed, patches do not change when the cloud is turned or moved. Their points repeat
/// if the cloud has fewer than `size`. They are always finite: axes that a degenerate patch leaves
/// open are chosen arbitrarily.
pub fn sample_patches(
    points: &[Point],
    weights: &[f32],
    count: usize,
    size: usize,
    seed: u64,
) -> Result<Patches> {
    Error::check_length("weights", weights.len(), points.len())?;
    Error::check_count("the patch size", size, 1..=MAX_PATCH_POINTS)?;
    Error::check_count("the number of patches", count, 0..=MAX_PATCH_POINTS / size)?;
    check_points(points)?;
    let mut sampler = PoissonSampler::new(weights, seed)?;
    let mut patches = Patches {
        centers: Vec::with_capacity(count),
        points: vec![[0.0; 3]; count * size],
    };
    vectorized!(simd => {
        let mut search = Search::new(points);
        let mut patch = Neighborhood::default();
        let mut scratch = Vec::new();
        for rows in patches.points.chunks_mut(size) {
            let center = sampler.draw();
            patches.centers.push(center);
            search.at_least(simd, points[center as usize], points.len().min(2 * size), &mut patch);
            patch.keep_nearest(simd, 2 * size, &mut scratch);
            sampler.exclude(patch.indices());
            search.reach_squared = 1.6 * farthest_squared(simd, &patch);
            patch.keep_nearest(simd, size, &mut scratch);
            write_in_frame(simd, &patch, rows);
        }
    });
    Ok(patches)
}

/// Finds enough of the points around a centre, guessing the radius from the patch before.
struct Search {
    columns: [Vec<f32>; 3],
    reach_squared: f32,
}

impl Search {
    #[inline(always)]
    fn new(points: &[Point]) -> Self {
        let mut columns = [(); 3].map(|()| vec![0.0; points.len().next_multiple_of(LANES)]);
        transpose(points, [f32::NAN; 3], &mut columns);
        Self {
            columns,
            reach_squared: f32::INFINITY,
        }
    }

    #[inline(always)]
    fn at_least<S: Simd>(
        &mut self,
        simd: S,
        center: Point,
        wanted: usize,
        found: &mut Neighborhood,
    ) {
        for reach in [self.reach_squared, 3.0 * self.reach_squared, f32::INFINITY] {
            found.clear();
            let mut indices = u32x16::from_fn(simd, |lane| lane as u32);
            for start in (0..self.columns[0].len()).step_by(LANES) {
                let offsets =
                    Points::load(simd, &self.columns, start).minus(Points::splat(simd, center));
                let points = Neighbors::new(offsets, indices);
                found.push(points, points.distances_squared.simd_le(reach));
                indices += LANES as u32;
            }
            if found.len() >= wanted {
                return;
            }
        }
    }
}

#[inline(always)]
fn farthest_squared<S: Simd>(simd: S, patch: &Neighborhood) -> f32 {
    let mut farthest = f32x16::splat(simd, 0.0);
    for start in patch.starts() {
        farthest = farthest.max(patch.load(simd, start).distances_squared);
    }
    farthest.reduce_max()
}

/// Fills `rows` with the patch's points in its frame, again and again if they are too few.
#[inline(always)]
fn write_in_frame<S: Simd>(simd: S, patch: &Neighborhood, rows: &mut [Point]) {
    let radius = farthest_squared(simd, patch).sqrt();
    let mut frame = patch.frame(simd, radius);

    // On a flat face rounding error casts the votes for z, and would mirror y at random. There the
    // few points off the face decide, or else the side of y that the points lean to.
    let (mut above, mut below) = (0, 0);
    let mut lean = f32x16::splat(simd, 0.0);
    for start in patch.starts() {
        let local = patch.load(simd, start).offsets.transformed(frame);
        above += count(local.z.simd_gt(FLAT * radius));
        below += count(local.z.simd_lt(-FLAT * radius));
        lean += local.y;
    }
    let is_flat = 2 * (above + below) < patch.len();
    if is_flat && (above < below || (above == below && sum(lean) < 0.0)) {
        frame = [
            frame[0],
            frame[1].map(|value| -value),
            frame[2].map(|value| -value),
        ];
    }

    for (start, rows) in patch.starts().zip(rows[..patch.len()].chunks_mut(LANES)) {
        let local = patch.load(simd, start).offsets.transformed(frame);
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = local.lane(lane);
        }
    }
    for row in patch.len()..rows.len() {
        rows[row] = rows[row - patch.len()];
    }
}
