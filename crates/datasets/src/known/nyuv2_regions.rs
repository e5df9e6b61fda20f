//! Furniture in ModelNet10's classes, cut from NYUv2's depth frames by their label images.
//!
//! An object is a connected region of one class, so it may be a fragment or several chairs. Objects are
//! in metres, with the camera at the origin, x to its right, y ahead and z up.

use gestalt3d_geometry::{Cloud, Point};
use rayon::prelude::*;

use super::{
    nyuv2::{CROP, MIN_POINTS},
    nyuv2_frames,
};
use crate::{
    error::{Error, Result, first_error},
    facts::{Division, Facts, Headings, Holds, Metric, Objects, Reader, Surroundings},
    object::{Object, Sink},
    rooms::FURNITURE,
    storage::location::Location,
};

pub(super) const FACTS: Facts = Facts {
    name: "nyuv2-regions",
    holds: Holds::Objects(Objects {
        division: Division::TestSet("the frames of train.txt and test.txt"),
        metric: Metric::Accuracy,
        headings: Headings::Unknown,
        rotations: 12,
        surroundings: Surroundings::OnRequest(Reader(|copy, sink| read(copy, crop, sink))),
        read: |copy, sink| read(copy, |own, _| own, sink),
    }),
    ..nyuv2_frames::FACTS
};

/// The fewest pixels of a region, before it is eroded, in a frame of 320 × 240.
const MIN_PIXELS: usize = 375;

/// `cut` makes an object's cloud of its own points and of all its frame's.
fn read(copy: &Location, cut: fn(Vec<Point>, &[Point]) -> Vec<Point>, sink: &Sink) -> Result<()> {
    let rooms = nyuv2_frames::read(copy)?;
    let furniture = Vec::from_iter(rooms.classes.iter().map(|class| {
        let group = class.split('/').next();
        FURNITURE.iter().position(|&name| Some(name) == group)
    }));
    first_error(rooms.frames.par_iter().map(|frame| {
        let points = frame.upright_points();
        let mut regions = frame.cut_out(MIN_PIXELS, |pixel| {
            furniture[usize::from(frame.labels[pixel]?)]
        });
        regions.retain(|(_, own)| own.len() >= MIN_POINTS);
        for (number, (class, own)) in regions.into_iter().enumerate() {
            let class = FURNITURE[class];
            let name = format!(
                "{class}/{}/{}_{number:02}",
                frame.split.folder(),
                frame.name
            );
            let path = copy.path().join(&name);
            let cloud = Cloud::from_points(cut(own, &points));
            let cloud = cloud.map_err(|cause| Error::content(&path, cause))?;
            let object = Object {
                name,
                class: class.into(),
                split: frame.split,
                fold: None,
                heading: None,
                value: cloud.with_viewpoint([0.0; 3]).into(),
            };
            sink(&path, object)?;
        }
        Ok(())
    }))
}

/// All of a `frame`'s points in a cube about an object's `own`, in which the object fills 28 cells of 32.
fn crop(own: Vec<Point>, frame: &[Point]) -> Vec<Point> {
    let ends = [0, 1, 2].map(|axis| {
        let values = own.iter().map(|point| point[axis]);
        values.fold((f32::MAX, f32::MIN), |(low, high), x| {
            (low.min(x), high.max(x))
        })
    });
    let longest = ends
        .iter()
        .map(|(low, high)| high - low)
        .fold(0.0, f32::max);
    let is_near = |point: &Point| {
        let mut axes = point.iter().zip(ends);
        axes.all(|(x, (low, high))| (2.0 * x - low - high).abs() <= CROP * longest)
    };
    frame.iter().copied().filter(is_near).collect()
}
