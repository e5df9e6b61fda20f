//! Generated household things: boxes, cans, bottles, cups, bowls, plates and balls, and solids that are none of those.
//!
//! Each stands on z = 0 and is about one unit in radius. Its proportions are drawn from the ranges of real ones.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use gestalt3d_geometry::{Mesh, Point, Result, random_rotation, transform};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

type Builder = fn(&mut Solid);

const BUILDERS: [(&str, Builder); 7] = [
    ("ball", ball),
    ("bottle", bottle),
    ("bowl", bowl),
    ("box", carton),
    ("can", can),
    ("cup", cup),
    ("plate", plate),
];

/// The classes of the generated things.
pub const HOUSEHOLD: [&str; 7] = ["ball", "bottle", "bowl", "box", "can", "cup", "plate"];

/// YCB's scans by the start of their names, with their classes. Those of no class are things that a model should not know.
/// None of the objects in `bop-sample`'s real frames is here.
const SCANS: [(Option<&str>, &[&str]); 8] = [
    (Some("ball"), &["053", "054", "055", "056", "057", "058"]),
    (Some("bottle"), &["021", "022"]),
    (Some("bowl"), &["024"]),
    (Some("box"), &["026", "062", "077"]),
    (Some("can"), &["005", "007"]),
    (Some("cup"), &["065"]),
    (Some("plate"), &["029"]),
    (
        None,
        &[
            "030", "031", "032", "033", "035", "037", "038", "042", "043", "044", "048", "050",
            "051", "052", "059",
        ],
    ),
];

/// Whether YCB's scan of this `name` may be trained on, and then its class among [`HOUSEHOLD`], if it has one.
pub fn class_of_scan(name: &str) -> Option<Option<&'static str>> {
    let is_listed =
        |(_, starts): &&(_, &[&str])| starts.iter().any(|start| name.starts_with(start));
    SCANS.iter().find(is_listed).map(|(class, _)| *class)
}

/// A thing of one of the [`HOUSEHOLD`] classes or, for any other name, a jumble of solids.
pub fn household_thing(class: &str, seed: u64) -> Result<Mesh> {
    let mut solid = Solid {
        vertices: Vec::new(),
        triangles: Vec::new(),
        random: Pcg64Mcg::seed_from_u64(seed),
    };
    let known = BUILDERS.iter().find(|(name, _)| *name == class);
    known.map_or(jumble as Builder, |(_, build)| *build)(&mut solid);
    Mesh::new(&solid.vertices, solid.triangles)
}

/// The corners of a level ring.
const CORNERS: usize = 32;
/// The exponent of a round cross-section. A larger one is more nearly square.
const ROUND: f32 = 2.0;

struct Solid {
    vertices: Vec<Point>,
    triangles: Vec<[u32; 3]>,
    random: Pcg64Mcg,
}

impl Solid {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.random.random_range(low..high)
    }

    /// Evenly spread in the logarithm.
    fn ratio(&mut self, low: f32, high: f32) -> f32 {
        self.between(low.ln(), high.ln()).exp()
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.random.random_bool(chance)
    }

    /// Joins each closed ring of `corners` points to the next.
    fn skin(&mut self, corners: usize, points: impl IntoIterator<Item = Point>) {
        let first = self.vertices.len();
        self.vertices.extend(points);
        for ring in (first..self.vertices.len() - corners).step_by(corners) {
            for corner in 0..corners {
                let [a, b] = [corner, (corner + 1) % corners].map(|at| (ring + at) as u32);
                let [c, d] = [a, b].map(|below| below + corners as u32);
                self.triangles.extend([[a, b, d], [a, d, c]]);
            }
        }
    }

    /// Superellipses of this `exponent`, each with its half-widths along x and y and its height.
    fn loft(&mut self, exponent: f32, rings: &[Point]) {
        let section = Vec::from_iter((0..CORNERS).map(|corner| {
            let (sin, cos) = (TAU * corner as f32 / CORNERS as f32).sin_cos();
            let norm = (cos.abs().powf(exponent) + sin.abs().powf(exponent)).powf(exponent.recip());
            [cos / norm, sin / norm]
        }));
        let ring = |&[a, b, z]: &Point| section.iter().map(move |[x, y]| [a * x, b * y, z]);
        self.skin(CORNERS, rings.iter().flat_map(ring));
    }

    /// A `profile` of radii and heights, turned about z.
    fn lathe(&mut self, profile: &[[f32; 2]]) {
        self.loft(
            ROUND,
            &Vec::from_iter(profile.iter().map(|&[radius, z]| [radius, radius, z])),
        );
    }

    /// A vessel whose `outside` runs from its foot to its rim, with a wall and a floor of these thicknesses.
    fn vessel(&mut self, outside: &[[f32; 2]], wall: f32, floor: f32) {
        let inside = outside
            .iter()
            .rev()
            .map(|&[radius, z]| [(radius - wall).max(0.0), z.max(floor)]);
        let profile = [[0.0, 0.0]]
            .into_iter()
            .chain(outside.iter().copied())
            .chain(inside);
        self.lathe(&Vec::from_iter(profile.chain([[0.0, floor]])));
    }

    /// Half an ellipse about `x` and `z` that bulges along x.
    fn handle(&mut self, [x, z]: [f32; 2], [reach, half]: [f32; 2], thickness: f32) {
        let width = thickness * self.between(1.0, 2.0);
        let points = (0..=8).flat_map(|step| {
            let (out, up) = (PI * step as f32 / 8.0).sin_cos();
            (0..6).map(move |corner| {
                let (across, thick) = (TAU * corner as f32 / 6.0).sin_cos();
                let thick = thickness * thick;
                [
                    x + (reach + thick) * out,
                    width * across,
                    z + (half + thick) * up,
                ]
            })
        });
        self.skin(6, points);
    }

    /// What `build` adds, turned by `matrix` and moved by `offset`.
    fn placed(&mut self, matrix: [Point; 3], offset: Point, build: impl FnOnce(&mut Self)) {
        let first = self.vertices.len();
        build(self);
        let turned = transform(&self.vertices.split_off(first), matrix).into_iter();
        (self.vertices)
            .extend(turned.map(|point| [0, 1, 2].map(|axis| point[axis] + offset[axis])));
    }
}

fn ball(solid: &mut Solid) {
    let height = solid.between(0.95, 1.05);
    let ring = |step: u8| (PI * f32::from(step) / 16.0).sin_cos();
    solid.lathe(&Vec::from_iter(
        (0..=16)
            .map(ring)
            .map(|(sin, cos)| [sin, height * (1.0 - cos)]),
    ));
}

/// Closed, open, or with a gable as a drink's carton has.
fn carton(solid: &mut Solid) {
    let (exponent, kind) = (solid.ratio(14.0, 80.0), solid.between(0.0, 1.0));
    let is_gabled = kind < 0.12;
    let (y, z) = match is_gabled {
        true => (solid.between(0.75, 1.3), solid.between(2.5, 5.5)),
        false => (solid.ratio(0.2, 1.0), solid.ratio(0.45, 3.6)),
    };
    let (edge, bulge) = (
        y.min(z) * solid.between(0.01, 0.08),
        1.0 + 0.06 * solid.between(0.0, 1.0).powi(3),
    );
    let mut rings = vec![
        [0.0; 3],
        [1.0 - edge, y - edge, 0.0],
        [1.0, y, edge],
        [bulge, y * bulge, z / 2.0],
        [1.0, y, z - edge],
    ];
    if is_gabled {
        let (ridge, fin) = (z + y * solid.between(0.4, 0.9), solid.between(0.1, 0.35));
        rings.extend([
            [1.0, 0.03, ridge],
            [1.0, 0.03, ridge + fin],
            [0.0, 0.0, ridge + fin],
        ]);
    } else if kind < 0.17 {
        rings.extend([
            [0.97, y - 0.03, z],
            [0.97, y - 0.03, 0.03],
            [0.0, 0.0, 0.03],
        ]);
    } else {
        rings.extend([[1.0 - edge, y - edge, z], [0.0, 0.0, z]]);
    }
    solid.loft(exponent, &rings);
}

/// A tin, a tube, or a drink's can with its narrower ends.
fn can(solid: &mut Solid) {
    let is_drink = solid.chance(0.3);
    let (height, end, slope) = match is_drink {
        true => (
            solid.between(3.2, 5.2),
            solid.between(0.78, 0.88),
            solid.between(0.25, 0.5),
        ),
        false if solid.chance(0.2) => (solid.between(0.7, 2.0), 1.0, 0.05),
        false => (
            solid.ratio(2.0, 6.5),
            solid.between(0.98, 1.04),
            solid.between(0.04, 0.25),
        ),
    };
    let lid = height - solid.between(0.0, 0.14);
    solid.lathe(&[
        [0.0, 0.04],
        [end - 0.06, 0.04],
        [end, 0.0],
        [1.0, slope / 2.0],
        [1.0, height - slope],
        [end, height - 0.04],
        [end, height],
        [end - 0.06, height],
        [end - 0.08, lid],
        [0.0, lid],
    ]);
}

/// A round or flattened body, a shoulder, a neck and a cap. Some have a handle or a sprayer.
fn bottle(solid: &mut Solid) {
    let is_flat = solid.chance(0.45);
    let (depth, exponent, body) = match is_flat {
        true => (
            solid.between(0.5, 0.9),
            solid.between(2.0, 4.5),
            solid.between(1.8, 4.0),
        ),
        false => (1.0, ROUND, solid.between(2.0, 5.2)),
    };
    let (shoulder, neck) = (solid.between(0.5, 2.2), solid.between(0.22, 0.5));
    let long = if !is_flat && solid.chance(0.3) {
        solid.between(1.0, 2.4)
    } else {
        solid.between(0.3, 0.8)
    };
    let (waist, curve) = (
        1.0 - 0.2 * solid.between(0.0, 1.0).powi(2),
        solid.between(0.8, 2.4),
    );
    let mut rings = vec![
        [0.0; 3],
        [0.85, 0.85 * depth, 0.0],
        [1.0, depth, 0.15],
        [1.0, depth, 0.3 * body],
        [waist, waist * depth, 0.65 * body],
    ];
    rings.extend((0..=5_u8).map(|step| {
        let share = f32::from(step) / 5.0;
        let narrowed = |width: f32| width + (neck - width) * share.powf(curve);
        [narrowed(1.0), narrowed(depth), body + shoulder * share]
    }));
    let (top, cap) = (body + shoulder + long, neck * solid.between(1.0, 1.2));
    rings.extend([
        [neck, neck, top - 0.3],
        [cap, cap, top - 0.3],
        [cap, cap, top],
        [0.0, 0.0, top],
    ]);
    // The neck of a bottle with a handle often stands to one side.
    let has_handle = solid.chance(if is_flat { 0.35 } else { 0.12 });
    let lean = if has_handle {
        solid.between(0.0, 0.5)
    } else {
        0.0
    };
    solid.loft(exponent, &rings);
    for [x, _, z] in &mut solid.vertices {
        *x -= lean * ((*z - body) / shoulder).clamp(0.0, 1.0);
    }
    if has_handle {
        let (half, reach) = (
            0.5 * shoulder + solid.between(0.1, 0.4),
            solid.between(0.55, 0.8),
        );
        solid.handle(
            [0.3 - lean / 2.0, body + shoulder - half],
            [reach, half],
            0.14,
        );
    } else if is_flat && solid.chance(0.25) {
        let head = [
            [0.0, 0.0, top],
            [0.8, 0.25, top],
            [0.8, 0.25, top + 0.55],
            [0.0, 0.0, top + 0.6],
        ];
        solid.placed(
            [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            [0.25, 0.0, 0.0],
            |solid| solid.loft(4.0, &head),
        );
    }
}

/// A mug, a teacup or a tumbler.
fn cup(solid: &mut Solid) {
    let has_handle = solid.chance(0.65);
    let (height, foot) = match has_handle {
        true => (
            solid.between(1.5, 2.9),
            1.0 - 0.45 * solid.between(0.0, 1.0).powi(2),
        ),
        false => (solid.between(1.8, 3.4), solid.between(0.58, 0.95)),
    };
    let curve = if solid.chance(0.5) {
        1.0
    } else {
        solid.between(1.5, 4.0)
    };
    let belly = 0.15 * solid.between(0.0, 1.0).powi(4);
    let ring = |step: u8| {
        let share = f32::from(step) / 5.0;
        [
            1.0 - (1.0 - foot) * (1.0 - share).powf(curve) + belly * (PI * share).sin(),
            height * share,
        ]
    };
    let wall = solid.between(0.03, 0.14);
    solid.vessel(&Vec::from_iter((0..=5).map(ring)), wall, 0.15);
    if has_handle {
        let size = [solid.between(0.5, 0.9), height * solid.between(0.22, 0.36)];
        let (z, thickness) = (height * solid.between(0.5, 0.6), solid.between(0.07, 0.12));
        solid.handle([0.5 + 0.45 * foot, z], size, thickness);
    }
}

fn bowl(solid: &mut Solid) {
    let (height, foot, roundness) = (
        solid.between(0.5, 1.15),
        solid.between(0.25, 0.65),
        solid.between(0.15, 1.0),
    );
    let stand = if solid.chance(0.4) {
        solid.between(0.03, 0.12)
    } else {
        0.0
    };
    let mut outside = vec![[foot, 0.0]];
    outside.extend((0..=6_u8).map(|step| {
        let share = f32::from(step) / 6.0;
        let (sin, cos) = (FRAC_PI_2 * share).sin_cos();
        let [out, up] = [sin, 1.0 - cos].map(|round| share + roundness * (round - share));
        [foot + (1.0 - foot) * out, stand + height * up]
    }));
    if solid.chance(0.3) {
        outside.push([solid.between(1.05, 1.22), stand + height + 0.03]);
    }
    let wall = solid.between(0.025, 0.09);
    solid.vessel(&outside, wall, stand + wall);
}

fn plate(solid: &mut Solid) {
    let (height, well, rim) = (
        solid.between(0.12, 0.3),
        solid.between(0.5, 0.8),
        solid.between(0.4, 0.9),
    );
    let outside = [
        [well, 0.0],
        [well + 0.4 * (1.0 - well), rim * height],
        [1.0, height],
    ];
    solid.vessel(&outside, 0.04, 0.04);
}

/// Blocks, rods, lumps and rings at random poses, which run into each other.
fn jumble(solid: &mut Solid) {
    for _ in 0..solid.random.random_range(3..=6) {
        let turn = random_rotation(solid.random.random());
        let sides = [(); 3].map(|()| solid.ratio(0.12, 0.8));
        let matrix = turn.map(|row| [0, 1, 2].map(|axis| row[axis] * sides[axis]));
        let offset = [(); 3].map(|()| solid.between(-0.5, 0.5));
        let build: Builder = match solid.random.random_range(0..4) {
            0 => ball,
            1 => |solid| solid.handle([0.0; 2], [1.5; 2], 0.3),
            _ => |solid| {
                let exponent = solid.ratio(ROUND, 30.0);
                solid.loft(
                    exponent,
                    &[
                        [0.0, 0.0, -1.0],
                        [1.0, 1.0, -1.0],
                        [1.0, 1.0, 1.0],
                        [0.0, 0.0, 1.0],
                    ],
                );
            },
        };
        solid.placed(matrix, offset, build);
    }
}
