//! L-SHOT's patches: small neighbourhoods, each in its own SHOT frame.

use gestalt3d_geometry::neighborhood::{Neighborhood, Neighbors};
use gestalt3d_geometry::simd::*;
use gestalt3d_geometry::tree::Tree;
use gestalt3d_geometry::{Coordinates, Error, Local, Point, check_points, vectorized};

use crate::Result;
use crate::poisson::PoissonSampler;

/// The most points that one call's patches may hold in all.
pub const MAX_PATCH_POINTS: usize = 100_000_000;

/// Up to this many patches, looking at every point for each is quicker than building a tree.
const FEW_PATCHES: usize = 128;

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
    points: &[impl Coordinates],
    weights: &[f32],
    count: usize,
    size: usize,
    seed: u64,
) -> Result<Patches> {
    local_patches(&Local::new(points)?.points, weights, count, size, seed)
}

fn local_patches(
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
    let mut search = Search::new(points, count)?;
    vectorized!(simd => {
        let mut patch = Neighborhood::default();
        let mut scratch = Vec::new();
        // The squared radius to search, guessed from the patch before.
        let mut reach = f32::INFINITY;
        for rows in patches.points.chunks_mut(size) {
            let center = sampler.draw();
            patches.centers.push(center);
            loop {
                search.within(simd, points[center as usize], reach, &mut patch);
                if patch.len() >= points.len().min(2 * size) {
                    break;
                }
                reach *= 3.0;
            }
            patch.keep_nearest(simd, 2 * size, &mut scratch);
            sampler.exclude(patch.indices());
            reach = f32::MIN_POSITIVE.max(1.6 * farthest_squared(simd, &patch));
            patch.keep_nearest(simd, size, &mut scratch);
            write_in_frame(simd, &patch, &mut scratch, rows);
        }
    });
    Ok(patches)
}

enum Search<'a> {
    Everywhere {
        points: &'a [Point],
        /// The same as columns, padded with NaN.
        columns: [Vec<f32>; 3],
        /// Room for the indices of those within reach.
        close: Vec<u32>,
    },
    Tree(Tree),
}

impl<'a> Search<'a> {
    fn new(points: &'a [Point], patches: usize) -> Result<Self> {
        if patches > FEW_PATCHES {
            return Ok(Self::Tree(Tree::new(points)?));
        }
        let padded = points.len().next_multiple_of(LANES);
        let mut columns = [(); 3].map(|()| vec![0.0; padded]);
        vectorized!(_ => transpose(points, [f32::NAN; 3], &mut columns));
        Ok(Self::Everywhere {
            points,
            columns,
            close: vec![0; padded],
        })
    }

    #[inline(always)]
    fn within<S: Simd>(&mut self, simd: S, center: Point, reach: f32, found: &mut Neighborhood) {
        let (points, [x, y, z], close) = match self {
            Self::Everywhere {
                points,
                columns,
                close,
            } => (*points, &*columns, close.as_mut_slice()),
            Self::Tree(tree) => return tree.within(simd, center, [-1.0, reach], found),
        };
        let (center, lanes) = (
            Points::splat(simd, center),
            u32x16::from_fn(simd, |lane| lane as u32),
        );
        let (mut indices, mut total) = (lanes, 0);
        let vectors = x
            .as_chunks::<LANES>()
            .0
            .iter()
            .zip(y.as_chunks().0)
            .zip(z.as_chunks().0);
        for ((x, y), z) in vectors {
            let is_close = Points::load(simd, &[x, y, z], 0)
                .minus(center)
                .norm_squared()
                .simd_lt(reach);
            store(indices.compress(is_close), close, total);
            total += count(is_close);
            indices += LANES as u32;
        }
        found.clear();
        for start in (0..total).step_by(LANES) {
            let valid = lanes.simd_lt((total - start) as u32);
            let indices = valid.select(load(simd, close, start), u32x16::splat(simd, 0));
            let offsets = Points::gather(simd, points, &indices).minus(center);
            found.push(Neighbors::new(offsets, indices), valid);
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
fn write_in_frame<S: Simd>(
    simd: S,
    patch: &Neighborhood,
    scratch: &mut Vec<f32>,
    rows: &mut [Point],
) {
    let radius = farthest_squared(simd, patch).sqrt();
    let mut frame = patch.frame(radius, scratch);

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
