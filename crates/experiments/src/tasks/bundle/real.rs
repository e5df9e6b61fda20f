//! Real depth cameras' objects and surfaces, cut from NYUv2's frames by their labels.

use anyhow::Result;
use gestalt3d_datasets::{Dataset, FURNITURE, RoomFrame, Split};
use gestalt3d_geometry::{Cloud, Point};
use gestalt3d_models::random_stream;
use rand::{Rng, seq::SliceRandom};
use rayon::prelude::*;

use crate::training::context::Context;

/// The fewest pixels of a region, and the most of its points that are kept.
const MIN_PIXELS: usize = 375;
const POINTS: usize = 2048;
/// The radii in metres of the patches that are cut from a surface.
const PATCH: [f32; 2] = [0.25, 1.2];
/// Frames of one room are numbered together, so validation takes every seventh run of this many.
const RUN: usize = 12;

const SURFACES: [&str; 3] = ["wall", "floor", "ceiling"];
/// Besides the furniture, the labels that are ModelNet40's classes or household things.
const THINGS: [&str; 21] = [
    "ball",
    "bench",
    "bookshelf",
    "bottle",
    "bowl",
    "box",
    "can",
    "cup",
    "guitar",
    "keyboard",
    "lamp",
    "laptop",
    "person",
    "piano",
    "plant",
    "plate",
    "range_hood",
    "sink",
    "stool",
    "tv_stand",
    "vase",
];
/// Labels of things that are like no class of any model.
const STRANGERS: [&str; 6] = [
    "bag",
    "backpack",
    "clothes",
    "stuffed_animal",
    "telephone",
    "towel",
];

/// The use that some data is put to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Training,
    Validation,
    Test,
}

/// Clouds in metres and in random order, with z up and the camera at zero.
#[derive(Default)]
pub struct Real {
    /// Regions of ModelNet10's classes, as in `nyuv2-regions`.
    pub furniture: Vec<(&'static str, Cloud)>,
    /// Regions of other classes.
    pub things: Vec<(&'static str, Cloud)>,
    /// Regions of none.
    pub strangers: Vec<Cloud>,
    /// Patches of wall, floor and ceiling.
    pub surfaces: Vec<Cloud>,
}

impl Real {
    /// What is in the training frames, in the validation frames that are taken from those, and in the test frames.
    pub fn load(context: &Context) -> Result<[Self; 3]> {
        let rooms = context.search.find(Dataset::NyuV2Frames)?.rooms()?;
        let names = [&FURNITURE[..], &THINGS, &STRANGERS, &SURFACES].concat();
        let mut wanted = vec![None; 1 << 16];
        for (&label, name) in &rooms.things {
            wanted[usize::from(label)] = names.iter().position(|own| own == name);
        }
        let cut = |(number, frame): (usize, &RoomFrame)| {
            let random = &mut random_stream(0, "regions", number as u64);
            let regions =
                frame.cut_out(MIN_PIXELS, |pixel| wanted[usize::from(frame.things[pixel])]);
            let clouds = regions.into_iter().map(|(name, mut points)| {
                if SURFACES.contains(&names[name]) && !points.is_empty() {
                    points = patch(&points, PATCH, random);
                }
                let (kept, _) = points.partial_shuffle(random, POINTS);
                Ok((
                    names[name],
                    Cloud::from_points(kept.to_vec())?.with_viewpoint([0.0; 3]),
                ))
            });
            let side = match frame.split {
                Split::Test => Side::Test,
                Split::Train if number / RUN % 7 == 3 => Side::Validation,
                Split::Train => Side::Training,
            };
            Ok((side, clouds.collect::<Result<Vec<_>>>()?))
        };
        let frames: Vec<_> = rooms
            .frames
            .par_iter()
            .enumerate()
            .map(cut)
            .collect::<Result<_>>()?;
        let mut sides = <[Self; 3]>::default();
        for (side, clouds) in frames {
            let real = &mut sides[side as usize];
            for (name, cloud) in clouds.into_iter().filter(|(_, cloud)| cloud.len() >= 64) {
                match name {
                    _ if FURNITURE.contains(&name) => real.furniture.push((name, cloud)),
                    _ if THINGS.contains(&name) => real.things.push((name, cloud)),
                    _ if STRANGERS.contains(&name) => real.strangers.push(cloud),
                    _ => real.surfaces.push(cloud),
                }
            }
        }
        Ok(sides)
    }
}

/// Those `points` that lie in a ball or a cube about one of them, whose radius is between these two.
pub fn patch(points: &[Point], [least, most]: [f32; 2], random: &mut impl Rng) -> Vec<Point> {
    let center = points[random.random_range(0..points.len())];
    let (radius, is_round) = (
        least * (most / least).powf(random.random()),
        random.random(),
    );
    let is_near = |point: &&Point| {
        let [x, y, z] = [0, 1, 2].map(|axis| (point[axis] - center[axis]).powi(2));
        radius * radius >= if is_round { x + y + z } else { x.max(y).max(z) }
    };
    points.iter().filter(is_near).copied().collect()
}
