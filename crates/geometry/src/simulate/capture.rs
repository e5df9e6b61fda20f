//! One object as a real depth camera and a segmenter would deliver it, with the faults of both.
//!
//! Lengths are in pixels, so the object may be in any unit. The ranges span a Kinect and a RealSense from half a
//! metre to several metres: they blur corners, warp outlines, ripple, step in depth, and lose steep or shiny parts.

use std::{f32::consts::TAU, ops::Range};

use nalgebra::Vector3;
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;

use super::damage::gaussian;
use crate::{Camera, Cloud, DepthImage, Mesh, Placement, Point, Result, Sphere, transform};

/// The pixels that the object spans in the camera.
const SPAN: Range<f32> = 36.0..320.0;
/// A larger image is rendered at this size, with its faults shrunk to match.
const RENDERED: f32 = 64.0;
/// From the camera to the object's middle, in its radii.
const RANGE: Range<f32> = 2.5..30.0;
const OBJECT: u32 = 0;
const SUPPORT: u32 = 1;

/// How a mesh is put before the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capture {
    /// Turns the mesh to the pose in which it rests on a level support. It may also stretch.
    pub pose: [Point; 3],
    /// The camera's angle above the level, in radians.
    pub elevation: f32,
    /// The most points to keep.
    pub points: usize,
}

impl Capture {
    /// A view of `mesh` from a random side and range, with random faults. It is in the mesh's unit and in random order,
    /// with z up and the camera as its viewpoint. A thin mesh may give few points, or none.
    pub fn of(&self, mesh: &Mesh, seed: u64) -> Result<Cloud> {
        let random = &mut Pcg64Mcg::seed_from_u64(seed);
        let (placement, radius, floor) = self.centre(mesh)?;
        let (span, range) = (spread(random, SPAN), spread(random, RANGE));
        let rendered = span.min(RENDERED);
        let (sin, cos) = self.elevation.sin_cos();
        let (across, along) = random.random_range(0.0..TAU).sin_cos();
        let side = (1.2 * rendered) as usize;
        let camera = Camera {
            size: [side; 2],
            focal: [f64::from(rendered / 2.0 * (range * range - 1.0).sqrt()); 2],
            center: [side as f64 / 2.0; 2],
            pose: Placement::IDENTITY,
        };
        let position = [cos * along, cos * across, sin].map(|x| f64::from(x * range * radius));
        let camera = camera.looking(position, [0.0; 3])?;

        let mut image = DepthImage::new(camera)?;
        image.draw(mesh, &placement, OBJECT)?;
        let corners =
            [[-4.0, -2.5], [4.0, -2.5], [0.0, 5.0]].map(|[x, y]| [x * radius, y * radius, floor]);
        image.draw(
            &Mesh::new(&corners, vec![[0, 1, 2]])?,
            &Placement::IDENTITY,
            SUPPORT,
        )?;
        let pixel = 2.0 * radius / rendered;
        let mut frame = Frame {
            side,
            shrunk: rendered / span,
            depths: Vec::from_iter(image.depths().iter().map(|depth| depth / pixel)),
            is_object: Vec::from_iter(
                image
                    .labels()
                    .iter()
                    .zip(image.depths())
                    .map(|(&label, depth)| label == OBJECT && depth.is_finite()),
            ),
        };
        frame.sense(random);

        // An object is cut out either along its outline or above its support.
        let (margin, clearance) = match random.random_range(0..10) {
            0..3 => (-random.random_range(1..=2), f32::MIN),
            3..5 => (0, f32::MIN),
            5 => (random.random_range(1..=4), f32::MIN),
            _ => (2, pixel * frame.shrunk * random.random_range(1.5..7.0)),
        };
        let mut pixels = frame.cut(margin, random);
        let (pixels, _) = pixels.partial_shuffle(random, self.points + self.points / 2);
        let points = pixels.iter().map(|&index| {
            camera.back_project(
                [index % side, index / side],
                f64::from(frame.depths[index] * pixel),
            )
        });
        let lowest = floor + clearance.min(-0.5 * floor);
        let points = points
            .map(|point| point.map(|x| x as f32))
            .filter(|point| point[2] > lowest);
        Ok(Cloud::from_points(points.take(self.points).collect())?.with_viewpoint(position))
    }

    /// Puts the middle of the posed mesh's bounds at zero. Also gives its radius, and the height of its foot.
    fn centre(&self, mesh: &Mesh) -> Result<(Placement, f32, f32)> {
        let posed = transform(mesh.vertices(), self.pose);
        Sphere::around(&posed)?;
        let mut is_used = vec![false; posed.len()];
        (mesh.triangles().as_flattened().iter())
            .for_each(|&vertex| is_used[vertex as usize] = true);
        let used = posed.iter().zip(is_used).filter(|(_, is_used)| *is_used);
        let used = Vec::from_iter(used.map(|(&point, _)| Vector3::from(point)));
        let ends = (Vector3::repeat(f32::MAX), Vector3::repeat(f32::MIN));
        let (low, high) =
            (used.iter()).fold(ends, |(low, high), point| (low.inf(point), high.sup(point)));
        let middle = (low + high) / 2.0;
        let squared = used.iter().map(|point| (point - middle).norm_squared());
        let mut placement = Placement {
            matrix: self.pose.map(|row| row.map(f64::from)),
            offset: [0.0; 3],
        };
        let origin = Vector3::from(placement.apply(mesh.origin()));
        placement.offset = (-origin - middle.cast()).into();
        Ok((
            placement,
            squared.fold(0.0, f32::max).sqrt(),
            low.z - middle.z,
        ))
    }
}

/// A value that is evenly spread in its logarithm.
fn spread(random: &mut impl Rng, range: Range<f32>) -> f32 {
    random.random_range(range.start.ln()..range.end.ln()).exp()
}

/// A square depth image, whose depths are in the widths of its pixels and not finite where nothing is seen.
struct Frame {
    side: usize,
    /// The width of one of the camera's own pixels.
    shrunk: f32,
    depths: Vec<f32>,
    is_object: Vec<bool>,
}

impl Frame {
    fn sense(&mut self, random: &mut impl Rng) {
        let shrunk = self.shrunk;
        if random.random_bool(0.6) {
            self.lose_slopes(random.random_range(2.5..8.0));
        }
        if random.random_bool(0.75) {
            // A wide reach smears the object's edges towards what lies behind.
            let reach = if random.random_bool(0.3) {
                spread(random, 8.0..40.0)
            } else {
                4.0
            };
            self.blur((shrunk * random.random_range(1.0..3.5)).min(1.6), reach);
            self.warp(shrunk * random.random_range(0.3..1.3), random);
        }
        let wavelength = shrunk * spread(random, 2.5..20.0);
        let (ripples, height) = (
            self.waves(wavelength, random),
            shrunk * spread(random, 0.15..1.6),
        );
        let grain = shrunk * spread(random, 0.05..0.8);
        let step = random
            .random_bool(0.5)
            .then(|| shrunk * spread(random, 0.6..3.5));
        for (depth, ripple) in self.depths.iter_mut().zip(ripples) {
            // The difference of two uniform numbers is nearly as good as a Gaussian, and far cheaper.
            let [high, low]: [f32; 2] = random.random();
            *depth += height * ripple + 2.45 * grain * (high - low);
            *depth = step.map_or(*depth, |step| step * (*depth / step).round());
        }
        if random.random_bool(0.3) {
            let holes = self.waves(self.side as f32 * random.random_range(0.06..0.25), random);
            let level = random.random_range(0.7..1.6);
            let lost = self
                .depths
                .iter_mut()
                .zip(holes)
                .filter(|(_, hole)| *hole > level);
            lost.for_each(|(depth, _)| *depth = f32::NAN);
        }
    }

    /// Smooth noise of about unit deviation, whose values this many pixels apart are independent.
    fn waves(&self, length: f32, random: &mut impl Rng) -> Vec<f32> {
        let length = length.max(1.5);
        let knots = (self.side as f32 / length) as usize + 2;
        let values = Vec::from_iter((0..knots * knots).map(|_| 1.3 * gaussian(random)));
        let places = (0..self.side).map(|pixel| pixel as f32 / length);
        let places = Vec::from_iter(places.map(|place| (place as usize, place.fract())));
        let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
        let mut waves = Vec::with_capacity(self.depths.len());
        for &(row, down) in &places {
            waves.extend(places.iter().map(|&(column, right)| {
                let along = |first: usize| mix(values[first], values[first + 1], right);
                mix(
                    along(row * knots + column),
                    along((row + 1) * knots + column),
                    down,
                )
            }));
        }
        waves
    }

    /// The pixels that have a neighbour on every side, as far as `margin`.
    fn inner(&self, margin: usize) -> impl Iterator<Item = usize> + use<> {
        let side = self.side;
        (margin..side - margin).flat_map(move |row| row * side + margin..(row + 1) * side - margin)
    }

    /// Loses surfaces that are steeper than `slope` on both sides of a pixel.
    fn lose_slopes(&mut self, slope: f32) {
        let before = self.depths.clone();
        for pixel in self.inner(1) {
            let rise = |step: usize| {
                let [back, on] =
                    [pixel - step, pixel + step].map(|other| (before[other] - before[pixel]).abs());
                back.min(on)
            };
            if rise(1).powi(2) + rise(self.side).powi(2) > slope * slope {
                self.depths[pixel] = f32::NAN;
            }
        }
    }

    /// Averages each depth with those around it that lie within `reach` of it for each pixel between them.
    fn blur(&mut self, deviation: f32, reach: f32) {
        let weights = [1.0_f32, 2.0].map(|offset| (-0.5 * (offset / deviation).powi(2)).exp());
        for step in [1, self.side] {
            let before = self.depths.clone();
            for pixel in self.inner(2) {
                let (mut sum, mut total) = (0.0, 1.0);
                for (offset, weight) in [1, 2].into_iter().zip(weights) {
                    for other in [pixel - offset * step, pixel + offset * step] {
                        let gap = before[other] - before[pixel];
                        if gap.abs() < reach * offset as f32 {
                            (sum, total) = (sum + weight * gap, total + weight);
                        }
                    }
                }
                self.depths[pixel] += sum / total;
            }
        }
    }

    /// Takes each depth from about `deviation` pixels away, which frays the outlines.
    fn warp(&mut self, deviation: f32, random: &mut impl Rng) {
        let [right, down] = [(); 2].map(|()| self.waves((4.0 * self.shrunk).max(3.0), random));
        let before = self.depths.clone();
        for pixel in self.inner(2) {
            let [right, down] = [&right, &down]
                .map(|waves| (deviation * waves[pixel] + 2.5).clamp(0.0, 4.0) as usize);
            self.depths[pixel] = before[pixel + right + down * self.side - 2 - 2 * self.side];
        }
    }

    /// The object's pixels that have a depth, with its outline moved out by `margin`, and perhaps partly hidden.
    fn cut(&self, margin: i32, random: &mut impl Rng) -> Vec<usize> {
        let (mut mask, grows) = (self.is_object.clone(), margin > 0);
        for _ in 0..(margin.abs() as f32 * self.shrunk.sqrt()).round() as usize {
            let before = mask.clone();
            for pixel in self.inner(1) {
                let beside = [pixel - 1, pixel + 1, pixel - self.side, pixel + self.side];
                if beside.iter().any(|&other| before[other] == grows) {
                    mask[pixel] = grows;
                }
            }
        }
        // What lies far behind the outline would be parted from the object by any clustering.
        let own = self
            .depths
            .iter()
            .zip(&self.is_object)
            .filter(|(depth, own)| **own && depth.is_finite());
        let farthest = crate::quantile(own.map(|(&depth, _)| depth).collect(), 0.9).unwrap_or(0.0);
        let farthest = farthest + self.side as f32 * random.random_range(0.15..0.35);
        let mut pixels = Vec::from_iter(
            (0..mask.len()).filter(|&pixel| mask[pixel] && self.depths[pixel] < farthest),
        );
        if random.random_bool(0.35) && !pixels.is_empty() {
            self.hide(&mut pixels, random);
        }
        pixels
    }

    /// Something round, or a block, stands in front of up to half of some `pixels`.
    fn hide(&self, pixels: &mut Vec<usize>, random: &mut impl Rng) {
        let (sin, cos) = random.random_range(-0.6..3.7_f32).sin_cos();
        let is_round = random.random_bool(0.4);
        let away = self.side as f32
            * if is_round {
                spread(random, 0.35..2.0)
            } else {
                random.random_range(0.1..0.5)
            };
        let center = [cos, sin].map(|x| self.side as f32 / 2.0 + away * x);
        let (oblong, lean) = (
            spread(random, 0.6..4.0),
            random.random_range(-1.0..1.0_f32).powi(3),
        );
        let distance = |&pixel: &usize| {
            let [x, y] = [
                (pixel % self.side) as f32 - center[0],
                (pixel / self.side) as f32 - center[1],
            ];
            match is_round {
                true => x * x + y * y,
                false => (oblong * (x + lean * y)).abs().max((y - lean * x).abs()),
            }
            .to_bits()
        };
        let hidden = (pixels.len() as f32 * random.random_range(0.0..0.5)) as usize;
        pixels.select_nth_unstable_by_key(hidden, distance);
        pixels.drain(..hidden);
    }
}
