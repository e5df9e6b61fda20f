//! Dearer cues about two whole pieces, which need not touch: whether together they are convex, round
//! or square, how they stand to each other, and whether the space between them was seen to be empty.

use std::{f32::consts::TAU, sync::LazyLock};

use nalgebra::{Complex, Matrix2, Vector2};

use super::{Patchwork, log, region::Region, sight::Sight, signed_log};
use crate::{
    surfel::{Surfel, Vector, thinned},
    vectorized,
};

/// The voxels that stand for a region in pairs, and in finding its extent.
const FEW: usize = 32;
const MANY: usize = 192;
/// The level directions in which a footprint is measured.
const WAYS: usize = 16;

const FACING: usize = 10;
const GAP: usize = 8;
const PLAN: usize = 14;
const ROUND: usize = 12;
const BETWEEN: usize = 14;
pub(super) const COUNT: usize = FACING + GAP + PLAN + ROUND + BETWEEN;

/// A sample of one region, and what follows from that alone.
pub(super) struct Outline {
    few: [Surfel; FEW],
    /// The same places and normals, a coordinate to a row.
    rows: [[f32; FEW]; 6],
    many: Vec<Surfel>,
    /// Their places in rows, padded with infinity.
    places: [[f32; MANY]; 3],
    /// How far it reaches in each of the ways.
    reach: [f32; WAYS],
    /// The mean fourth power of the normals' level parts, which a box's four sides share.
    heading: Complex<f32>,
    axis: Axis,
    /// The share of it that lies just beside something nearer.
    shaded: f32,
}

/// The plumb line that some normals come nearest to meeting, as a mug's and a bowl's all do.
struct Axis {
    place: Vector2<f32>,
    /// The root mean square of the angles by which they miss.
    miss: f32,
    radius: f32,
}

static COMPASS: LazyLock<[Vector2<f32>; WAYS]> = LazyLock::new(|| {
    std::array::from_fn(|way| {
        let (sin, cos) = (TAU * way as f32 / WAYS as f32).sin_cos();
        Vector2::new(cos, sin)
    })
});

impl Outline {
    fn of(region: &Region, work: &Patchwork) -> Self {
        let chosen = thinned(&region.voxels, MANY).into_iter();
        let many = Vec::from_iter(chosen.map(|voxel| work.voxels[voxel as usize]));
        let few: [Surfel; FEW] = std::array::from_fn(|index| many[index * many.len() / FEW]);
        let (mut reach, ways) = ([f32::MIN; WAYS], &*COMPASS);
        for voxel in &many {
            for (reach, way) in reach.iter_mut().zip(ways) {
                *reach = reach.max(way.dot(&voxel.position.xy()));
            }
        }
        let powers = many
            .iter()
            .map(|voxel| Complex::new(voxel.normal.x, voxel.normal.y).powu(4));
        let is_shaded = |voxel: &&Surfel| {
            work.sight
                .as_ref()
                .is_some_and(|sight| sight.is_shaded(voxel.position))
        };
        Self {
            rows: std::array::from_fn(|row| {
                few.map(|voxel| [voxel.position, voxel.normal][row / 3][row % 3])
            }),
            places: [0, 1, 2].map(|axis| {
                std::array::from_fn(|i| {
                    many.get(i)
                        .map_or(f32::INFINITY, |voxel| voxel.position[axis])
                })
            }),
            reach,
            heading: powers.sum::<Complex<f32>>() / many.len() as f32,
            axis: Axis::of(&many),
            shaded: few.iter().filter(is_shaded).count() as f32 / FEW as f32,
            few,
            many,
        }
    }
}

impl Axis {
    fn of(voxels: &[Surfel]) -> Self {
        let count = voxels.len() as f32;
        let middle = voxels
            .iter()
            .map(|voxel| voxel.position.xy())
            .sum::<Vector2<f32>>()
            / count;
        // Where the normals leave the axis free, it stays in the middle.
        let (mut squares, mut sum) = (Matrix2::identity() * 0.01 * count, Vector2::zeros());
        for Surfel { position, normal } in voxels {
            let across = Vector2::new(-normal.y, normal.x);
            squares += across * across.transpose();
            sum += across * across.dot(&(position.xy() - middle));
        }
        let place = middle + squares.try_inverse().unwrap_or_default() * sum;
        let [miss, radius, _] = about(place, voxels);
        Self {
            place,
            miss,
            radius,
        }
    }
}

/// Root mean squares of the angles by which normals miss an axis and of the distances from it, and how
/// far the normals face away from it.
fn about(axis: Vector2<f32>, voxels: &[Surfel]) -> [f32; 3] {
    let [mut misses, mut squares, mut outward] = [0.0, 0.01, 0.0];
    for Surfel { position, normal } in voxels {
        let offset = position.xy() - axis;
        misses += offset.perp(&normal.xy()).powi(2);
        squares += offset.norm_squared();
        outward += offset.dot(&normal.xy());
    }
    let radius = (squares / voxels.len() as f32).sqrt();
    [
        (misses / squares).sqrt(),
        radius,
        outward / voxels.len() as f32 / radius,
    ]
}

/// Adds [`COUNT`] cues. The larger region comes first.
pub(super) fn add(cues: &mut Vec<f32>, work: &Patchwork, regions: [&Region; 2]) {
    let [a, b] = regions.map(|region| region.outline.get_or_init(|| Outline::of(region, work)));
    let ends = closest(a, b, regions[1].form.center);
    cues.extend(vectorized!(_ => facing(a, b)));
    cues.extend(gap(ends));
    cues.extend(plan(a, b, regions));
    cues.extend(roundness(a, b));
    cues.extend(
        work.sight
            .as_ref()
            .map_or([0.0; BETWEEN], |sight| between(a, b, ends, sight)),
    );
}

/// Over all pairs of samples, how each lies to the other's tangent plane.
#[inline(always)]
fn facing(a: &Outline, b: &Outline) -> [f32; FACING] {
    let mut sums = [[0.0_f32; FEW]; FACING];
    let [x, y, z, nx, ny, nz] = &b.rows;
    for Surfel {
        position: p,
        normal: n,
    } in &a.few
    {
        for i in 0..FEW {
            let (dx, dy, dz) = (x[i] - p.x, y[i] - p.y, z[i] - p.z);
            let distance = (dx * dx + dy * dy + dz * dz + 1.0).sqrt();
            let over_a = n.x * dx + n.y * dy + n.z * dz;
            let over_b = -(nx[i] * dx + ny[i] * dy + nz[i] * dz);
            let along = n.x * nx[i] + n.y * ny[i] + n.z * nz[i];
            let slack = 0.8 + 0.1 * distance;
            let one = |is: bool| if is { 1.0 } else { 0.0 };
            sums[0][i] += one(over_a > slack);
            sums[1][i] += one(over_b > slack);
            sums[2][i] += one((over_a > slack) & (over_b > slack));
            sums[3][i] += one((over_a < -slack) & (over_b < -slack));
            sums[4][i] += one((over_a.abs() < slack) & (over_b.abs() < slack) & (along > 0.9));
            sums[5][i] += one(along > 0.95);
            sums[6][i] += one(along.abs() < 0.15);
            // Two places on one circle lie alike to each other's tangents.
            sums[7][i] += (over_a - over_b).abs() / distance;
            sums[8][i] += (over_a + over_b) / distance;
            sums[9][i] += 4.0 / distance;
        }
    }
    let means = sums.map(|lanes| lanes.iter().sum::<f32>() / (FEW * FEW) as f32);
    means.map(|mean| mean.abs().sqrt().copysign(mean))
}

/// Two voxels near where the regions come closest, sought from a place in the second.
fn closest(a: &Outline, b: &Outline, start: Vector) -> [Surfel; 2] {
    let nearest =
        |outline: &Outline, place: Vector| outline.many[nearest(&outline.places, place).1];
    let second = nearest(b, nearest(a, start).position);
    [nearest(a, second.position), second]
}

/// Nearly the least squared distance from a place to one of up to 256 others, and that one's index.
fn nearest<const N: usize>([x, y, z]: &[[f32; N]; 3], place: Vector) -> (f32, usize) {
    let least = vectorized!(_ => {
        let mut least = u32::MAX;
        for i in 0..N {
            let (dx, dy, dz) = (x[i] - place.x, y[i] - place.y, z[i] - place.z);
            least = least.min((dx * dx + dy * dy + dz * dz).to_bits() & !255 | i as u32);
        }
        least
    });
    (f32::from_bits(least & !255), least as usize & 255)
}

fn gap([a, b]: [Surfel; 2]) -> [f32; GAP] {
    let offset = b.position - a.position;
    [
        log(1.0 + offset.norm()),
        log(1.0 + offset.xy().norm()),
        signed_log(offset.z),
        signed_log(a.height(b.position)),
        signed_log(b.height(a.position)),
        a.normal.dot(&b.normal),
        a.normal.z,
        b.normal.z,
    ]
}

/// How the two lie from above, and whether one stands on the other.
fn plan(a: &Outline, b: &Outline, [larger, smaller]: [&Region; 2]) -> [f32; PLAN] {
    let beyond: [f32; WAYS] = std::array::from_fn(|way| b.reach[way] - a.reach[way]);
    let most = |values: &mut dyn Iterator<Item = f32>| signed_log(values.fold(f32::MIN, f32::max));
    let opposite = |way: usize| (way + WAYS / 2) % WAYS;
    let both: [f32; WAYS] = std::array::from_fn(|way| a.reach[way].max(b.reach[way]));
    let girth = |reach: &[f32; WAYS]| reach.iter().sum::<f32>().max(0.0) + WAYS as f32;
    let width =
        |reach: &[f32; WAYS]| most(&mut (0..WAYS).map(|way| -reach[way] - reach[opposite(way)]));
    let headings = a.heading * b.heading.conj();
    [
        most(&mut beyond.into_iter()),
        most(&mut beyond.into_iter().map(|x| -x)),
        most(&mut (0..WAYS).map(|way| -b.reach[opposite(way)] - a.reach[way])),
        beyond.iter().filter(|x| x.abs() < 1.5).count() as f32 / WAYS as f32,
        girth(&both) / girth(&a.reach),
        girth(&b.reach) / girth(&both),
        width(&a.reach),
        width(&b.reach),
        width(&both),
        signed_log(smaller.sums.low - larger.sums.high),
        signed_log(larger.sums.low - smaller.sums.high),
        a.heading.norm_sqr().sqrt(),
        b.heading.norm_sqr().sqrt(),
        headings.re / (headings.norm_sqr().sqrt() + 0.01),
    ]
}

/// Whether they are the inside and the outside of one round thing.
fn roundness(a: &Outline, b: &Outline) -> [f32; ROUND] {
    let shared = Axis::of([a.few, b.few].as_flattened());
    let [first, second] = [a, b].map(|outline| about(shared.place, &outline.few));
    let [miss, radius, outward] = about(a.axis.place, &b.few);
    [
        log(a.axis.miss + 0.02),
        log(b.axis.miss + 0.02),
        log(shared.miss + 0.02),
        log(miss + 0.02),
        log(a.axis.radius),
        signed_log(b.axis.radius - a.axis.radius),
        signed_log(radius - a.axis.radius),
        signed_log(second[1] - first[1]),
        log(1.0 + a.axis.place.metric_distance(&b.axis.place)),
        outward,
        first[2],
        second[2],
    ]
}

/// Along lines from one to the other, the shares that were seen to be empty, that lie on a surface,
/// and that lie behind one. A line within one convex thing is never seen to be empty.
fn between(a: &Outline, b: &Outline, [p, q]: [Surfel; 2], sight: &Sight) -> [f32; BETWEEN] {
    let shares = |lines: &mut dyn Iterator<Item = [Vector; 2]>, stops: &[f32]| {
        let mut counts = [0.0; 5];
        for [from, to] in lines {
            for &stop in stops {
                let depth = sight.depth_behind(from.lerp(&to, stop));
                counts[[f32::MIN, -2.0, 2.5, 10.0]
                    .iter()
                    .filter(|&&limit| depth > limit)
                    .count()] += 1.0;
            }
        }
        let total: f32 = counts.iter().sum();
        counts.map(|count| count / total)
    };
    let mut across = (0..FEW)
        .step_by(2)
        .map(|i| [a.few[i].position, b.few[(13 * i + 5) % FEW].position]);
    let wide = shares(&mut across, &[0.3, 0.5, 0.7]);
    let narrow = shares(
        &mut [[p.position, q.position]].into_iter(),
        &[0.15, 0.3, 0.45, 0.55, 0.7, 0.85],
    );

    // A mug's near rim and its far wall lie side by side in the image, though they are far apart.
    let ray = (p.position - sight.eye)
        .try_normalize(0.0)
        .unwrap_or_default();
    let flat = |voxel: Surfel| {
        let offset = voxel.position - sight.eye;
        let depth = offset.dot(&ray).max(1.0);
        (offset / depth, depth)
    };
    let (mut least, seen) = ((f32::MAX, 0.0), b.few.map(flat));
    let ways = [0, 1, 2].map(|axis| seen.map(|(way, _)| way[axis]));
    for (way, depth) in a.few.map(flat) {
        let (apart, index) = nearest(&ways, way);
        if apart * depth * depth < least.0 {
            least = (apart * depth * depth, seen[index].1 - depth);
        }
    }
    let mut cues = [0.0; BETWEEN];
    cues[..5].copy_from_slice(&wide);
    cues[5..10].copy_from_slice(&narrow);
    cues[10..].copy_from_slice(&[log(1.0 + least.0), signed_log(least.1), a.shaded, b.shaded]);
    cues
}
