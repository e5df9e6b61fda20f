//! Each descriptor's pairs, points, keypoints or lines a second, on one thread.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../geometry/tests/geometry/clouds.rs"]
mod clouds;
#[path = "../../geometry/benches/geometry/rate.rs"]
mod rate;

use criterion::Criterion;
use gestalt3d_descriptors::*;
use gestalt3d_geometry::{Facing, Point, estimate_normals};

use rate::{on_one_thread, rate};

fn object(count: usize) -> (Vec<Point>, Vec<Point>) {
    let points = clouds::lump(count, 1);
    let normals = estimate_normals(&points, 10, Facing::AwayFrom([0.0; 3])).unwrap();
    (points, normals)
}

/// One training sample's work, with fresh draws each time.
fn learned(criterion: &mut Criterion) {
    let (points, normals) = object(2048);
    let weights = saliency(&points, &normals, 9).unwrap();
    let mut seeds = 0..;
    let mut seed = || seeds.next().unwrap();
    rate(criterion, "pair_features", 1024, || {
        pair_features(&points, &normals, 1024, seed())
    });
    rate(criterion, "saliency", points.len(), || {
        saliency(&points, &normals, 9)
    });
    for size in [32, 64] {
        let patches = || sample_patches(&points, &weights, 50, size, seed());
        rate(
            criterion,
            &format!("sample_patches/50x{size}"),
            50 * size,
            patches,
        );
    }
}

fn classical(criterion: &mut Criterion) {
    let (points, normals) = object(100_000);
    rate(criterion, "shot", 2000, || {
        shot(&points, &normals, &points[..2000], 0.1)
    });
    rate(criterion, "esf", 3 * ESF_TRIANGLES, || {
        esf(&points[..10_000], 1)
    });
}

fn main() {
    on_one_thread(&[learned, classical]);
}
