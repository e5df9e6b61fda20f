//! Views of shapes through a simulated depth camera.

use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use gestalt3d_geometry::{
    Capture, Cloud, Facing, Mesh, Point, estimate_normals, leveling, nearest_neighbors,
    random_rotation, transform,
};
use rand::Rng;

use crate::training::mixture::Random;

/// The most points of a view.
pub const POINTS: usize = 1024;
pub const STANDING: [Point; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
const LYING: [Point; 3] = [[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]];
const UPSIDE_DOWN: [Point; 3] = [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]];

/// A `mesh` at a `pose`, from between so many `degrees` above the level.
pub fn view(mesh: &Mesh, pose: [Point; 3], degrees: [f32; 2], random: Random) -> Result<Cloud> {
    let capture = Capture {
        pose,
        elevation: random
            .random_range(degrees[0]..degrees[1])
            .to_radians()
            .min(FRAC_PI_2),
        points: POINTS,
    };
    Ok(capture.of(mesh, random.random())?)
}

/// A thing of a household `class` on a table, at a pose in which such things are found.
pub fn tabletop_view(mesh: &Mesh, class: &str, random: Random) -> Result<Cloud> {
    let (lying, upside_down) = match class {
        "box" => (0.35, 0.0),
        "can" | "bottle" => (0.15, 0.0),
        "cup" => (0.06, 0.03),
        "bowl" => (0.0, 0.03),
        _ => (0.0, 0.0),
    };
    let pose = match random.random::<f64>() {
        chance if chance < lying => LYING,
        chance if chance < lying + upside_down => UPSIDE_DOWN,
        // It leans on something, or is held.
        chance if chance > 0.95 => random_rotation(random.random()),
        _ => STANDING,
    };
    let degrees = if random.random_bool(0.85) {
        [15.0, 65.0]
    } else {
        [0.0, 90.0]
    };
    view(mesh, pose, degrees, random)
}

/// A surface for a sparse sample of one: a small square about each point, which just reaches its neighbours.
pub fn surface_of(points: &[Point]) -> Result<Mesh> {
    const NEIGHBORS: usize = 6;
    let normals = estimate_normals(points, NEIGHBORS, Facing::AwayFrom([0.0; 3]))?;
    let neighbors = nearest_neighbors(points, NEIGHBORS)?;
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for ((point, normal), near) in points.iter().zip(normals).zip(neighbors.chunks(NEIGHBORS)) {
        let Ok([across, along, _]) = leveling(normal.map(f64::from)) else {
            continue;
        };
        let distance = |&other: &u32| {
            (0..3)
                .map(|i| (points[other as usize][i] - point[i]).powi(2))
                .sum::<f32>()
                .sqrt()
        };
        let reach = 1.1 * near.iter().map(distance).fold(0.0, f32::max);
        let first = vertices.len() as u32;
        for (way, sign) in [(across, 1.0), (along, 1.0), (across, -1.0), (along, -1.0)] {
            vertices.push([0, 1, 2].map(|i| point[i] + sign * reach * way[i]));
        }
        triangles
            .extend([[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|corner| first + corner)));
    }
    Ok(Mesh::new(&vertices, triangles)?)
}

/// Puts `points`, turned by `pose`, beside those that are `there` or on top of them, so that the two touch.
pub fn put_beside(there: &mut Vec<Point>, points: &[Point], pose: [Point; 3], random: Random) {
    let mut points = transform(points, pose);
    if !there.is_empty() {
        let ends = |points: &[Point], axis: usize| {
            (points.iter()).fold([f32::MAX, f32::MIN], |[low, high], point| {
                [low.min(point[axis]), high.max(point[axis])]
            })
        };
        let joined = [0, 0, 1, 1, 2][random.random_range(0..5)];
        let shift = [0, 1, 2].map(|axis| {
            let ([low, high], [own_low, own_high]) = (ends(there, axis), ends(&points, axis));
            match axis {
                _ if axis == joined => {
                    high - own_low - (high - low) * random.random_range(0.0..0.05)
                }
                2 => low - own_low,
                _ => {
                    low + (high - low) * random.random_range(0.1..0.9) - (own_low + own_high) / 2.0
                }
            }
        });
        (points.iter_mut())
            .for_each(|point| *point = [0, 1, 2].map(|axis| point[axis] + shift[axis]));
    }
    there.extend(points);
}
