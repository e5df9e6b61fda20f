//! Piles of meshes on a table, as a depth camera sees them, with each mesh's true pose.

use std::{collections::HashMap, f64::consts::TAU};

use gestalt3d_geometry::{
    Camera, Cloud, DepthImage, Mesh, Placement, Result, random_rotation, sample_surface,
};
use rand::{Rng, SeedableRng, seq::index};
use rand_pcg::Pcg64Mcg;

use crate::poses::{KnownPart, PoseFrame, Truth};

/// How many different meshes a pile has.
const OBJECTS: usize = 8;

/// Their middles are dropped within this many metres of the table's middle, along each axis.
const SPREAD: f64 = 0.14;

/// The deviation of each pixel's own noise, in metres at a depth of one metre. It grows with depth².
const NOISE: f32 = 0.0012;

/// The same for ripples, which are shared by pixels about this many apart.
const RIPPLE: f64 = 0.001;
const RIPPLE_PIXELS: usize = 12;

/// Drops some of the parts one by one in random attitudes. Each stops
/// where it first touches the table or another, so none passes through another, but none topples.
pub fn render_pile(parts: &[KnownPart], seed: u64) -> Result<PoseFrame> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let (heading, pitch) = (
        random.random_range(0.0..TAU),
        random.random_range(0.7..1.5_f64),
    );
    let distance = random.random_range(0.7..1.0);
    let eye = [
        heading.cos() * pitch.cos(),
        heading.sin() * pitch.cos(),
        pitch.sin(),
    ]
    .map(|x| x * distance);
    let camera = Camera::KINECT.looking([eye[0], eye[1], eye[2] + 0.1], [0.0, 0.0, 0.1])?;
    let corners = [
        [-1.0, -1.0, 0.0],
        [1.0, -1.0, 0.0],
        [1.0, 1.0, 0.0],
        [-1.0, 1.0, 0.0_f32],
    ];
    let mut image = DepthImage::new(camera)?;
    image.draw(
        &Mesh::new(&corners, vec![[0, 1, 2], [0, 2, 3]])?,
        &Placement::IDENTITY,
        u32::MAX,
    )?;

    let (mut heights, mut objects) = (Heights::default(), Vec::new());
    for mesh in index::sample(&mut random, parts.len(), OBJECTS.min(parts.len())) {
        let placement = heights.lower(&parts[mesh].mesh, &mut random)?;
        let mut alone = DepthImage::new(camera)?;
        alone.draw(&parts[mesh].mesh, &placement, 0)?;
        image.draw(&parts[mesh].mesh, &placement, mesh as u32)?;
        objects.push((mesh, placement, alone.hits().count()));
    }
    let seen = |(mesh, placement, whole): (usize, Placement, usize)| Truth {
        part: mesh,
        pose: seen_from(&camera.pose, &placement),
        visible: Some(
            image.hits().filter(|hit| hit.label == mesh as u32).count() as f64
                / whole.max(1) as f64,
        ),
        points: Vec::new(),
    };
    let truths = objects.into_iter().map(seen).collect();
    image.add_noise(NOISE, random.random())?;
    Ok(PoseFrame {
        name: format!("piles/{seed}"),
        scene: measured(&image, &mut random)?,
        truths,
    })
}

/// The image's points in the camera's frame, with ripples, and with depths in whole millimetres.
fn measured(image: &DepthImage, random: &mut Pcg64Mcg) -> Result<Cloud> {
    let knots = Camera::KINECT.size.map(|side| side / RIPPLE_PIXELS + 2);
    // A uniform number within ±2.6 has a deviation of about 1 once it is interpolated.
    let ripples =
        Vec::from_iter((0..knots[0] * knots[1]).map(|_| random.random_range(-2.6..2.6) * RIPPLE));
    let point = |pixel @ [column, row]: [usize; 2]| {
        let [across, down] =
            pixel.map(|place| (place % RIPPLE_PIXELS) as f64 / RIPPLE_PIXELS as f64);
        let first = row / RIPPLE_PIXELS * knots[0] + column / RIPPLE_PIXELS;
        let along = |knot: usize| ripples[knot] * (1.0 - across) + ripples[knot + 1] * across;
        let ripple = along(first) * (1.0 - down) + along(first + knots[0]) * down;
        let depth = f64::from(image.depths()[row * Camera::KINECT.size[0] + column]);
        let depth = ((depth + ripple * depth * depth) * 1000.0).round() / 1000.0;
        Camera::KINECT.back_project(pixel, depth).map(|x| x as f32)
    };
    Cloud::from_points(image.hits().map(|hit| point(hit.pixel)).collect())
}

/// A placement in the scene, as one in the camera's frame.
fn seen_from(camera: &Placement, placement: &Placement) -> Placement {
    let along = |axis: usize, value: &dyn Fn(usize) -> f64| {
        (0..3).map(|i| camera.matrix[i][axis] * value(i)).sum()
    };
    Placement {
        matrix: [0, 1, 2]
            .map(|row| [0, 1, 2].map(|column| along(row, &|i| placement.matrix[i][column]))),
        offset: [0, 1, 2].map(|row| along(row, &|i| placement.offset[i] - camera.offset[i])),
    }
}

/// The top of the pile so far, over cells of 5 mm.
#[derive(Default)]
struct Heights(HashMap<[i32; 2], f64>);

impl Heights {
    /// Of a few random attitudes and places, takes the one in which the mesh comes to rest lowest.
    fn lower(&mut self, mesh: &Mesh, random: &mut Pcg64Mcg) -> Result<Placement> {
        let surface = sample_surface(mesh, 6000, 0)?;
        let points = Vec::from_iter(
            surface
                .points()
                .iter()
                .map(|&point| surface.to_global(point)),
        );
        let middle = [0, 1, 2]
            .map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64);
        let cell = |[x, y, _]: [f64; 3]| [x, y].map(|place| (place / 0.005).floor() as i32);
        let mut best = (f64::INFINITY, Placement::IDENTITY);
        for _ in 0..3 {
            let matrix = random_rotation(random.random()).map(|row| row.map(f64::from));
            let mut placement = Placement {
                matrix,
                offset: [0.0; 3],
            };
            let turned = placement.apply(middle);
            let [x, y] = [(); 2].map(|()| random.random_range(-SPREAD..SPREAD));
            placement.offset = [x - turned[0], y - turned[1], -turned[2]];
            let moved = points.iter().map(|&point| placement.apply(point));
            let lift = moved
                .map(|point| self.0.get(&cell(point)).unwrap_or(&0.0) - point[2])
                .fold(0.0, f64::max);
            placement.offset[2] += lift;
            if lift < best.0 {
                best = (lift, placement);
            }
        }
        for point in points.iter().map(|&point| best.1.apply(point)) {
            let height = self.0.entry(cell(point)).or_default();
            *height = height.max(point[2]);
        }
        Ok(best.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_true_poses_put_the_visible_parts_on_the_scene() {
        let corners = [
            [0.0, 0.0, 0.1],
            [0.15, 0.0, 0.0],
            [-0.04, 0.1, 0.0],
            [-0.03, -0.06, 0.0],
        ];
        let mesh = Mesh::new(&corners, vec![[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]).unwrap();
        let parts = [(); 4].map(|()| KnownPart {
            name: String::new(),
            mesh: mesh.clone(),
            is_symmetric: false,
        });
        let pile = render_pile(&parts, 0).unwrap();
        let search = gestalt3d_geometry::NeighborSearch::new(pile.scene.points()).unwrap();
        assert_eq!(pile.truths.len(), 4);
        for truth in pile.truths {
            let mut alone = DepthImage::new(Camera::KINECT).unwrap();
            alone.draw(&mesh, &truth.pose, 0).unwrap();
            let gaps = Vec::from_iter(
                alone
                    .hits()
                    .map(|hit| search.closest(hit.position.map(|x| x as f32)).unwrap()),
            );
            let seen = gaps
                .iter()
                .filter(|gap| gap.distance_squared.sqrt() < 0.003)
                .count();
            assert!((seen as f64 / gaps.len() as f64 - truth.visible.unwrap()).abs() < 0.12);
        }
    }
}
