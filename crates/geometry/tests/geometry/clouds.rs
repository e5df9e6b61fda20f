//! Seeded clouds, and ways to run a kernel on every path. The descriptors' tests share this file.

use std::fmt::Debug;
use std::sync::Mutex;

use gestalt3d_geometry::{InstructionSet, Point};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Points spread evenly through the cube from -1 to 1.
pub fn cube(count: usize, seed: u64) -> Vec<Point> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    (0..count)
        .map(|_| random.random::<Point>().map(|x| 2.0 * x - 1.0))
        .collect()
}

/// Random points on a closed, lumpy surface about zero that has no symmetry.
pub fn lump(count: usize, seed: u64) -> Vec<Point> {
    let onto_surface = |point: Point| {
        let [x, y, z] = point.map(|value| value / dot(point, point).sqrt());
        let radius =
            1.0 + 0.2 * (5.0 * x + 1.0).sin() * (4.0 * y).cos() + 0.15 * (6.0 * z + x).sin();
        [radius * x, 0.7 * radius * y, 0.5 * radius * z]
    };
    cube(count, seed).into_iter().map(onto_surface).collect()
}

/// A square lattice of unit spacing in the plane z = 0, where distances tie everywhere.
pub fn lattice(side: usize) -> Vec<Point> {
    (0..side * side)
        .map(|i| [(i / side) as f32, (i % side) as f32, 0.0])
        .collect()
}

/// Evenly spaced points on a line that follows no axis.
pub fn line(count: usize) -> Vec<Point> {
    (0..count)
        .map(|i| [0.3, -0.7, 0.2].map(|step| step * i as f32))
        .collect()
}

pub fn dot(a: Point, b: Point) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub fn distance_squared(a: Point, b: Point) -> f32 {
    dot(minus(a, b), minus(a, b))
}

/// Every index, nearest to `center` first.
pub fn by_distance(points: &[Point], center: Point) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by_cached_key(|&i| distance_squared(points[i], center).to_bits());
    order
}

/// The scalar path's result on one thread, which every instruction set must repeat on three.
pub fn on_every_path<T: Debug + Send>(kernel: impl Fn() -> T + Sync) -> T {
    static SELECTION: Mutex<()> = Mutex::new(());
    let _guard = SELECTION
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner());
    let run = |set: InstructionSet, threads| {
        set.select().unwrap();
        assert_eq!(InstructionSet::current(), set);
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(&kernel)
    };
    let scalar = run(InstructionSet::Scalar, 1);
    // Printed floats are exact, and NaN then equals itself.
    let expected = format!("{scalar:?}");
    for set in InstructionSet::available() {
        assert!(
            format!("{:?}", run(set, 3)) == expected,
            "{set:?} differs from the scalar path"
        );
    }
    InstructionSet::available()
        .next()
        .unwrap()
        .select()
        .unwrap();
    scalar
}
