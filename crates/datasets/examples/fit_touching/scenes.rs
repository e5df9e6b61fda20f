//! Things that stand beside, lie on and lean against each other, and furniture that must stay whole.

use std::f64::consts::{FRAC_PI_2, TAU};

use anyhow::Result;
use gestalt3d_datasets::render_scene;
use gestalt3d_geometry::{Camera, Cloud, DepthImage, Mesh, Placement, sample_surface};
use nalgebra::{Rotation3, Vector2, Vector3};
use rand::{Rng, SeedableRng, seq::IndexedRandom};

use crate::{Random, sensor, things::thing};

/// The side of the cells in which a pile's height is kept, for things of a table's size, and their number.
const CELL: f64 = 0.007;
const CELLS: usize = 256;

/// The meshes that scenes are made of.
pub struct Stock {
    pub scans: Vec<Mesh>,
    pub furniture: Vec<Mesh>,
}

/// A cloud with each point's object, or 0 for the support.
pub struct Labelled {
    pub cloud: Cloud,
    pub owners: Vec<u16>,
    pub is_furniture: bool,
}

struct Placed {
    mesh: Mesh,
    placement: Placement,
    heading: f64,
    center: Vector2<f64>,
    radius: f64,
}

/// Things on the plane z = 0.
struct Pile {
    things: Vec<Placed>,
    heights: Vec<f64>,
    /// 1 for a table's things.
    scale: f64,
}

pub fn scene(stock: &Stock, seed: u64) -> Result<Labelled> {
    let random = &mut Random::seed_from_u64(seed);
    let furniture =
        |random: &mut Random| stock.furniture.choose(random).expect("there is furniture");
    let kind = seed % 20;
    if kind < 3 {
        let meshes = Vec::from_iter((0..random.random_range(2..=8)).map(|_| furniture(random)));
        let rendered = render_scene(&meshes, random.random())?;
        let owners = rendered
            .owners
            .iter()
            .map(|owner| owner.map_or(0, |own| own as u16 + 1));
        return Ok(Labelled {
            cloud: rendered.cloud,
            owners: owners.collect(),
            is_furniture: true,
        });
    }
    let is_furniture = kind < 7;
    let scale = if is_furniture {
        random.random_range(2.0..6.0)
    } else {
        1.0
    };
    let mut pile = Pile {
        things: Vec::new(),
        heights: vec![0.0; CELLS * CELLS],
        scale,
    };
    let (boxiness, crowding) = (
        random.random_range(-0.2..0.9_f64).max(0.0),
        random.random_range(0.4..1.0),
    );
    let most = if is_furniture {
        3
    } else {
        *[4, 8, 14, 22].choose(random).expect("there are sizes")
    };
    let size = if random.random_bool(0.25) {
        random.random_range(0.5..0.9)
    } else {
        1.0
    };
    // Some tables have a few large things among the small ones, and some furniture has small things on it.
    let large = if is_furniture {
        1.0
    } else {
        *[0.0, 0.0, 0.03, 0.15]
            .choose(random)
            .expect("there are shares")
    };
    for _ in 0..random.random_range(most / 2..=most) {
        if !random.random_bool(large) {
            pile.add(
                thing(&stock.scans, boxiness, size, random)?,
                crowding,
                random,
            )?;
        } else if is_furniture || random.random_bool(0.25) {
            let mesh = furniture(random);
            let placement = Placement::standing(
                mesh,
                scale.max(1.8) * random.random_range(0.18..0.33),
                0.0,
                [0.0; 3],
            )?
            .0;
            let vertices = mesh.vertices().iter().map(|vertex| {
                placement.apply([0, 1, 2].map(|i| f64::from(vertex[i]) + mesh.origin()[i]))
            });
            pile.add(
                Mesh::new(&Vec::from_iter(vertices), mesh.triangles().to_vec())?,
                0.0,
                random,
            )?;
        } else {
            pile.add(
                thing(&stock.scans, 0.6, random.random_range(1.4..2.4), random)?,
                0.3,
                random,
            )?;
        }
    }
    for _ in 0..random.random_range(-12..6) * i32::from(is_furniture && scale > 3.0) {
        pile.add(thing(&stock.scans, boxiness, 1.0, random)?, 0.9, random)?;
    }
    let (mut points, owners) = match random.random_range(0..20) {
        0 => pile.sampled(random)?,
        1 => pile.seen(3, random)?,
        _ => pile.seen(1, random)?,
    };
    // Cartons on a floor, or a unit that is misjudged.
    let unit = match random.random_range(0..25) {
        0 | 1 if !is_furniture => random.random_range(1.5..3.3),
        2 => random.random_range(0.4..1.0),
        _ => 1.0,
    };
    points
        .iter_mut()
        .for_each(|point| *point = point.map(|x| x * unit));
    Ok(Labelled {
        cloud: Cloud::from_points(points)?,
        owners,
        is_furniture,
    })
}

impl Pile {
    fn cell(&self, place: Vector2<f64>) -> usize {
        let [x, y] = [place.x, place.y]
            .map(|x| ((x / (CELL * self.scale) + CELLS as f64 / 2.0) as usize).min(CELLS - 1));
        x * CELLS + y
    }

    /// How far some points must be raised to clear the pile, once they are moved to a place.
    fn lift(&self, points: &[Vector3<f64>], place: Vector2<f64>) -> f64 {
        let lifts = points
            .iter()
            .map(|point| self.heights[self.cell(point.xy() + place)] - point.z);
        lifts.fold(0.0, f64::max)
    }

    /// Puts a thing on another, against it or near it. With no `crowding`, it is always near it.
    fn add(&mut self, mesh: Mesh, crowding: f64, random: &mut Random) -> Result<()> {
        let host = self.things.choose(random);
        let (target, room) =
            host.map_or((Vector2::zeros(), 0.0), |host| (host.center, host.radius));
        let is_close = random.random_bool(crowding);
        let (is_on, leans) = (
            is_close && random.random_bool(0.4),
            is_close && random.random_bool(0.2),
        );
        let mut heading = random.random_range(0.0..TAU);
        // The camera is at −y, so a thing that comes from there hides the others.
        let mut from = if random.random_bool(0.3) {
            random.random_range(-2.0..-1.1)
        } else {
            random.random_range(0.0..TAU)
        };
        if let Some(host) = host.filter(|_| random.random_bool(0.4)) {
            [heading, from] =
                [(); 2].map(|()| host.heading + FRAC_PI_2 * f64::from(random.random_range(0..4)));
            heading += random.random_range(-0.08..0.08);
            from += random.random_range(-0.3..0.3);
        }
        let way = Vector2::new(from.cos(), from.sin());
        let tilt = if leans {
            random.random_range(0.1..if is_on { 0.4 } else { 0.8 })
        } else {
            0.0
        };
        let turn = Rotation3::new(Vector3::new(way.y, -way.x, 0.0) * tilt)
            * Rotation3::new(Vector3::z() * heading);

        let surface = sample_surface(&mesh, 6000, 0)?;
        let mut points = Vec::from_iter(
            surface
                .points()
                .iter()
                .map(|&point| turn * Vector3::from(surface.to_global(point))),
        );
        let [low, high] = [Vector3::inf, Vector3::sup].map(|pick| {
            points
                .iter()
                .fold(points[0], |end, point| pick(&end, point))
        });
        let foot = Vector3::new((low.x + high.x) / 2.0, (low.y + high.y) / 2.0, low.z);
        points.iter_mut().for_each(|point| *point -= foot);
        let (probes, step) = (&points[..1200], CELL * self.scale / 2.0);

        let mut place = target + way * room * random.random_range(0.0..0.5);
        if !is_on || self.lift(probes, place) > 0.25 * self.scale {
            while self.lift(probes, place) > step && place.norm() < 0.7 * self.scale {
                place += way * step;
            }
            let gap = if is_close {
                random.random_range(-2.0..1.5)
            } else {
                random.random_range(2.0..30.0)
            };
            place += way * step * gap;
            if place.norm() > 0.5 * self.scale || self.lift(probes, place + 3.0 * way * step) > step
            {
                return Ok(());
            }
        } else {
            let lift = self.lift(probes, place);
            points.iter_mut().for_each(|point| point.z += lift);
        }
        for point in &points {
            let cell = self.cell(point.xy() + place);
            self.heights[cell] = self.heights[cell].max(point.z);
        }
        let lift = points.iter().map(|point| point.z).fold(f64::MAX, f64::min);
        let placement = Placement {
            matrix: turn.matrix().transpose().into(),
            offset: (place.push(lift) - foot).into(),
        };
        self.things.push(Placed {
            mesh,
            placement,
            heading,
            center: place,
            radius: (high - low).xy().min() / 2.0,
        });
        Ok(())
    }

    /// The support, and the middle and the radius of the things on it.
    fn table(&self, random: &mut Random) -> Result<(Mesh, Vector2<f64>, f64)> {
        let middle = self
            .things
            .iter()
            .map(|thing| thing.center)
            .sum::<Vector2<f64>>()
            / self.things.len().max(1) as f64;
        let reach = self
            .things
            .iter()
            .map(|thing| thing.center.metric_distance(&middle))
            .fold(0.0, f64::max);
        let half = reach + self.scale * random.random_range(0.22..0.4);
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|[x, y]| [middle.x + half * x, middle.y + half * y, 0.0]);
        Ok((
            Mesh::new(&corners, vec![[0, 1, 2], [0, 2, 3]])?,
            middle,
            reach,
        ))
    }

    /// One camera's view in its own frame, or several from all round in the table's.
    fn seen(&self, views: usize, random: &mut Random) -> Result<(Vec<[f32; 3]>, Vec<u16>)> {
        let (table, middle, reach) = self.table(random)?;
        let zoom: f64 = *[0.5, 0.7, 1.0, 1.0, 1.0, 1.0, 1.1, 1.6]
            .choose(random)
            .expect("there are lenses");
        let farther = if random.random_bool(0.2) {
            random.random_range(1.2..2.2)
        } else {
            1.0
        };
        let distance = (self.scale * random.random_range(0.5..0.85) + 0.6 * reach)
            * farther
            * zoom.max(1.0).sqrt();
        let (mut points, mut owners) = (Vec::new(), Vec::new());
        for view in 0..views {
            let pitch: f64 = if random.random_bool(0.7) {
                random.random_range(0.5..0.95)
            } else {
                random.random_range(0.25..1.5)
            };
            let (sin, cos) = (TAU * view as f64 / views as f64).sin_cos();
            let target = middle.push(0.06 * self.scale);
            let eye = target
                + Vector3::new(sin * pitch.cos(), -cos * pitch.cos(), pitch.sin()) * distance;
            let camera = Camera {
                focal: [525.0 * zoom; 2],
                ..Camera::KINECT
            }
            .looking(eye.into(), target.into())?;
            let mut image = DepthImage::new(camera)?;
            image.draw(&table, &Placement::IDENTITY, 0)?;
            for (thing, label) in self.things.iter().zip(1..) {
                image.draw(&thing.mesh, &thing.placement, label)?;
            }
            let frame = if views == 1 {
                Camera {
                    pose: Placement::IDENTITY,
                    ..camera
                }
            } else {
                camera
            };
            for (pixel, depth, owner) in sensor::measure(&image, &camera, distance as f32, random) {
                points.push(frame.back_project(pixel, depth.into()).map(|x| x as f32));
                owners.push(owner);
            }
        }
        Ok((points, owners))
    }

    /// Points from all over the meshes, as a scene that is given as a mesh has.
    fn sampled(&self, random: &mut Random) -> Result<(Vec<[f32; 3]>, Vec<u16>)> {
        let (table, spacing) = (
            self.table(random)?.0,
            self.scale * random.random_range(0.0018..0.004),
        );
        let things = self
            .things
            .iter()
            .map(|thing| (&thing.mesh, thing.placement));
        let (mut points, mut owners) = (Vec::new(), Vec::new());
        for ((mesh, placement), owner) in [(&table, Placement::IDENTITY)]
            .into_iter()
            .chain(things)
            .zip(0..)
        {
            let corners = mesh
                .triangles()
                .iter()
                .map(|corners| corners.map(|i| Vector3::from(mesh.vertices()[i as usize])));
            let area: f32 = corners
                .map(|[a, b, c]| (b - a).cross(&(c - a)).norm() / 2.0)
                .sum();
            let own = sample_surface(
                mesh,
                (f64::from(area) / spacing.powi(2)) as usize + 1,
                random.random(),
            )?;
            points.extend(
                own.points()
                    .iter()
                    .map(|&point| placement.apply(own.to_global(point)).map(|x| x as f32)),
            );
            owners.resize(points.len(), owner);
        }
        Ok((points, owners))
    }
}
