//! Household things of random proportions, in metres and with z up.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use anyhow::Result;
use gestalt3d_geometry::Mesh;
use nalgebra::{Rotation3, Vector3};
use rand::{Rng, seq::IndexedRandom};

use crate::Random;

const SIDES: usize = 28;

#[derive(Default)]
struct Parts {
    vertices: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl Parts {
    /// Adds the surface through closed rings of [`SIDES`] points.
    fn loft(&mut self, rings: usize, place: impl Fn(usize, f64) -> [f64; 3]) {
        let first = self.vertices.len();
        let corner = |ring: usize, side: usize| (first + ring * SIDES + side % SIDES) as u32;
        for ring in 0..rings {
            for side in 0..SIDES {
                self.vertices
                    .push(place(ring, TAU * (side as f64 + 0.5) / SIDES as f64));
                if ring > 0 {
                    let [a, b, c, d] = [(1, 0), (1, 1), (0, 1), (0, 0)]
                        .map(|(back, on)| corner(ring - back, side + on));
                    self.triangles.extend([[a, b, c], [a, c, d]]);
                }
            }
        }
    }

    /// Turns a profile of radii and heights about z, and squeezes it along y.
    fn lathe(&mut self, profile: &[[f64; 2]], squeeze: f64) {
        self.loft(profile.len(), |ring, turn| {
            let [radius, z] = profile[ring];
            [radius * turn.cos(), squeeze * radius * turn.sin(), z]
        });
    }

    /// Sweeps a rectangle with rounded corners through a profile of insets and heights. An inset of 1 closes it.
    fn block(&mut self, half: [f64; 2], corner: f64, profile: &[[f64; 2]]) {
        self.loft(profile.len(), |ring, turn| {
            let ([inset, z], way) = (profile[ring], [turn.cos(), turn.sin()]);
            let [x, y] = [0, 1]
                .map(|i| (half[i] - corner - inset).max(0.0).copysign(way[i]) + corner * way[i]);
            if inset < 1.0 {
                [x, y, z]
            } else {
                [0.0, 0.0, z]
            }
        });
    }

    /// Adds a round or a square handle in the plane of x and z, or else a level one.
    fn handle(&mut self, [x, z]: [f64; 2], radii: [f64; 2], is_level: bool, random: &mut Random) {
        let [thickness, width, roundness] =
            [0.003..0.008, 0.005..0.012, 0.3..1.1].map(|range| random.random_range(range));
        self.loft(15, |ring, turn| {
            let (sin, cos) = (PI * (0.085 * ring as f64 - 0.6)).sin_cos();
            let [out, along] = [(radii[0], cos), (radii[1], sin)].map(|(radius, share)| {
                (radius + thickness * turn.cos()) * share.abs().powf(roundness).copysign(share)
            });
            let (out, across) = (x + out * x.signum(), width * turn.sin());
            if is_level {
                [out, along, z + across]
            } else {
                [out, across, z + along]
            }
        });
    }

    /// Adds a cap or a knob, which may be wider than its neck, at a height on the axis.
    fn cap(&mut self, z: f64, most: f64, random: &mut Random) {
        let [radius, neck, gap, height] =
            [0.011..most.max(0.012), 0.6..1.0, 0.0..0.015, 0.012..0.04]
                .map(|range| random.random_range(range));
        let [neck, foot, top] = [neck * radius, z + gap, z + gap + height];
        self.lathe(
            &[
                [neck, z - 0.01],
                [neck, foot],
                [radius, foot],
                [0.95 * radius, top],
                [0.0, top],
            ],
            1.0,
        );
    }

    fn ellipsoid(&mut self, center: Vector3<f64>, radii: [f64; 3], turned: Rotation3<f64>) {
        self.loft(13, |ring, turn| {
            let (sin, cos) = (PI * ring as f64 / 12.0).sin_cos();
            let own = Vector3::new(
                radii[0] * sin * turn.cos(),
                radii[1] * sin * turn.sin(),
                radii[2] * cos,
            );
            (center + turned * own).into()
        });
    }
}

/// A generated thing or one of the `scans`, as it might lie on a table, at `scale` times its usual size.
pub fn thing(scans: &[Mesh], boxiness: f64, scale: f64, random: &mut Random) -> Result<Mesh> {
    let mut parts = Parts::default();
    let kind = if random.random_bool(boxiness) {
        0
    } else {
        random.random_range(1..=22)
    };
    let lies = match kind {
        0 => carton(&mut parts, random),
        1..=4 => can(&mut parts, random),
        5..=11 => vessel(&mut parts, random),
        12..=14 => bottle(&mut parts, random),
        15..=16 => toy(&mut parts, random),
        17 => tray(&mut parts, random),
        _ => {
            let scan = scans.choose(random).expect("there are scans");
            let own = random.random_range(0.9..1.5);
            parts.vertices.extend(
                scan.vertices()
                    .iter()
                    .map(|vertex| vertex.map(|x| own * f64::from(x))),
            );
            parts.triangles = scan.triangles().to_vec();
            0.25
        }
    };
    if random.random_bool(lies) {
        let turn = Rotation3::from_euler_angles(
            *[FRAC_PI_2, FRAC_PI_2, PI]
                .choose(random)
                .expect("there are turns"),
            0.0,
            0.0,
        );
        parts
            .vertices
            .iter_mut()
            .for_each(|vertex| *vertex = (turn * Vector3::from(*vertex)).into());
    }
    parts
        .vertices
        .as_flattened_mut()
        .iter_mut()
        .for_each(|x| *x *= scale);
    Ok(Mesh::new(&parts.vertices, parts.triangles)?)
}

// Each of these gives the chance that its thing is not upright.

fn carton(parts: &mut Parts, random: &mut Random) -> f64 {
    let long: f64 = random.random_range(0.07..0.32);
    let middle = long * random.random_range(0.35..1.0);
    let mut sides = [
        long,
        middle,
        (middle * random.random_range(0.1..0.8)).clamp(0.018, 0.12),
    ];
    sides.swap(2, *[0, 1, 2, 2].choose(random).expect("there are sides"));
    let ([x, y, z], edge) = (sides, random.random_range(0.0005..0.006));
    let bulge = random.random_range(-0.002..0.003);
    let profile = [
        [1.0, 0.0],
        [edge, 0.0],
        [0.0, edge],
        [0.0, z - edge],
        [edge, z],
        [1.0, z + bulge],
    ];
    parts.block([x / 2.0, y / 2.0], edge, &profile);
    0.0
}

fn tray(parts: &mut Parts, random: &mut Random) -> f64 {
    let half = [(); 2].map(|()| random.random_range(0.04..0.14));
    let (z, taper) = (
        random.random_range(0.03..0.12),
        random.random_range(0.0..0.015),
    );
    let profile = [
        [1.0, 0.0],
        [taper, 0.0],
        [0.0, z],
        [0.004, z],
        [taper + 0.004, 0.004],
        [1.0, 0.004],
    ];
    parts.block(half, random.random_range(0.002..0.02), &profile);
    0.1
}

fn can(parts: &mut Parts, random: &mut Random) -> f64 {
    let (radius, z): (f64, f64) = match random.random_bool(0.65) {
        true => (
            random.random_range(0.022..0.06),
            random.random_range(0.05..0.27),
        ),
        false => (
            random.random_range(0.05..0.11),
            random.random_range(0.035..0.15),
        ),
    };
    let foot = radius
        * if random.random_bool(0.25) {
            random.random_range(0.7..1.0)
        } else {
            1.0
        };
    let [lip, sunk] = [0.003, 0.006].map(|most: f64| random.random_range(-most..most).max(0.0));
    let top = [
        [radius, z - 0.012],
        [radius + lip, z - 0.012],
        [radius + lip, z],
        [radius - 0.003, z],
        [radius - 0.004, z - sunk],
    ];
    parts.lathe(
        &[&[[0.0, 0.0], [foot, 0.0]], &top[..], &[[0.0, z - sunk]]].concat(),
        1.0,
    );
    0.3
}

/// A cup, a mug, a bowl, a plate or a pot.
fn vessel(parts: &mut Parts, random: &mut Random) -> f64 {
    let kind = random.random_range(0..11);
    let (radius, height, foot) = match kind {
        0..=4 => (0.03..0.055, 0.06..0.14, 0.65..1.05),
        5..=7 => (0.055..0.12, 0.04..0.1, 0.3..0.65),
        8..=9 => (0.07..0.12, 0.07..0.15, 0.85..1.0),
        _ => (0.08..0.13, 0.015..0.04, 0.5..0.8),
    };
    let [radius, height, foot, wall, belly]: [f64; 5] =
        [radius, height, foot, 0.002..0.007, 1.0..3.0].map(|range| random.random_range(range));
    let side = |step: usize, inset: f64| {
        let share = step as f64 / 6.0;
        let width = radius * (foot + (1.0 - foot) * (1.0 - (1.0 - share).powf(belly)));
        [width - inset, inset + (height - inset) * share]
    };
    let rim = random.random_range(-0.02..0.01_f64).max(0.0);
    let mut profile = vec![[0.0, 0.0]];
    profile.extend((0..=6).map(|step| side(step, 0.0)));
    profile.push([radius + rim, height + 0.001]);
    profile.extend((0..=6).rev().map(|step| side(step, wall)));
    profile.push([0.0, wall]);
    parts.lathe(&profile, 1.0);
    if kind <= 3 {
        let radii = [
            random.random_range(0.02..0.04),
            height * random.random_range(0.22..0.4),
        ];
        parts.handle(
            [side(3, 0.0)[0], height * random.random_range(0.48..0.6)],
            radii,
            false,
            random,
        );
    } else if kind == 8 || kind == 9 {
        let (radii, z) = (
            [(); 2].map(|()| random.random_range(0.012..0.036)),
            height * random.random_range(0.7..0.95),
        );
        for x in [-radius, radius] {
            parts.handle([x, z], radii, true, &mut random.clone());
        }
        if random.random_bool(0.2) {
            parts.lathe(
                &[
                    [radius, height],
                    [0.6 * radius, height + 0.015],
                    [0.0, height + 0.02],
                ],
                1.0,
            );
            parts.cap(height + 0.02, 0.02, random);
            return 0.0;
        }
        return 0.4;
    }
    0.15
}

/// A round or a flat bottle, a jug, or a carton with a roof.
fn bottle(parts: &mut Parts, random: &mut Random) -> f64 {
    let [radius, body, shoulder, waist, neck]: [f64; 5] =
        [0.025..0.07, 0.07..0.21, 0.005..0.07, 0.8..1.1, 0.011..0.022]
            .map(|range| random.random_range(range));
    let top = body + shoulder;
    if random.random_bool(0.2) {
        let half = radius.min(0.05);
        parts.block(
            [half * random.random_range(1.0..1.4), half],
            0.003,
            &[[1.0, 0.0], [0.0, 0.0], [0.0, body], [half, top]],
        );
    } else {
        let profile = [
            [0.0, 0.0],
            [radius, 0.0],
            [radius, 0.3 * body],
            [waist * radius, 0.6 * body],
            [radius, body],
            [0.75 * radius, body + 0.6 * shoulder],
            [neck, top],
            [0.0, top],
        ];
        parts.lathe(&profile, random.random_range(0.5..1.4_f64).min(1.0));
        if radius > 0.045 && random.random_bool(0.5) {
            parts.handle([0.5 * radius, body], [0.45 * radius, 0.045], false, random);
        }
    }
    if random.random_bool(0.25) {
        let end = top + random.random_range(0.03..0.08);
        parts.lathe(&[[neck, body], [neck, end], [0.0, end]], 1.0);
    } else {
        parts.cap(top, (0.6 * radius).min(0.028), random);
    }
    0.2
}

/// A ball, a fruit, or a body with a head and limbs.
fn toy(parts: &mut Parts, random: &mut Random) -> f64 {
    let size: f64 = random.random_range(0.025..0.07);
    let stretch = random.random_range(0.0..0.5);
    let body = [(); 3].map(|()| size * (1.0 + stretch * random.random_range(-1.0..1.0)));
    parts.ellipsoid(Vector3::zeros(), body, Rotation3::identity());
    for _ in 0..random.random_range(-2..6) {
        let turned = Rotation3::from_euler_angles(
            random.random_range(0.0..2.5),
            0.0,
            random.random_range(0.0..TAU),
        );
        let center = (turned * Vector3::z()).component_mul(&Vector3::from(body));
        let radii = [0.2..0.6, 0.2..0.6, 0.4..0.9].map(|range| size * random.random_range(range));
        parts.ellipsoid(center, radii, turned);
    }
    0.0
}
