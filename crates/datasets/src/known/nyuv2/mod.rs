//! Furniture in ModelNet10's classes, cut from NYUv2's depth frames by SUN RGB-D's boxes.
//!
//! A copy is in SUN RGB-D's layout: a folder `NYU<number>` for each depth frame, with its camera
//! and its boxes. Objects are in metres, with the camera at the origin, x to its right, y ahead and z up.

mod boxes;
mod frame;
mod split;

use std::{collections::BTreeSet, path::Path};

use gestalt3d_geometry::Cloud;
use rayon::prelude::*;

use super::modelnet10;
use crate::{
    error::{Error, Result, first_error},
    facts::{
        Division, Facts, Headings, Holds, Lineage, Metric, Objects, Sensor, Supply, Surroundings,
    },
    object::{Object, Sink, Split},
    progress::Progress,
    storage::location::{Location, hash},
};
pub(super) use boxes::CROP;
use frame::Frame;
use split::Sides;

pub(super) const FACTS: Facts = Facts {
    name: "nyuv2",
    terms: "NYUv2, Silberman et al., ECCV 2012, with the boxes of SUN RGB-D, Song et al., CVPR 2015",
    sensor: Sensor::DepthCamera,
    lineage: Lineage {
        collection: "NYUv2",
        split: "SUN RGB-D",
    },
    holds: Holds::Objects(Objects {
        division: Division::TestSet("frames like kv1/NYUdata/NYU0001"),
        metric: Metric::Accuracy,
        headings: Headings::Given {
            symmetry: modelnet10::symmetry,
            left_right: None,
        },
        rotations: 12,
        surroundings: Surroundings::Always,
        read,
    }),
    supply: Supply::Download {
        names: &["nyuv2", "SUNRGBD"],
        url: "https://rgbd.cs.princeton.edu/data/SUNRGBD.zip",
    },
    packed: None,
    fingerprint,
};

/// Fewer points than this show nothing of an object.
pub(super) const MIN_POINTS: usize = 32;

/// Frames converted at once.
const GROUP: usize = 64;

/// Leaves out SUN RGB-D's other cameras, and each frame's pictures and other annotations.
fn naming(path: &Path) -> Option<String> {
    let mut parts = path.iter().rev().map(|part| part.to_str());
    let (file, folder) = (parts.next()??, parts.next()??);
    let (frame, name) = match (folder, path.extension()?.to_str()?) {
        _ if file.starts_with('.') => return None,
        _ if file == frame::INTRINSICS => (folder, file.to_owned()),
        (frame::DEPTH, "png") | (frame::EXTRINSICS, "txt") | ("annotation3Dfinal", "json") => {
            (parts.next()??, format!("{folder}/{file}"))
        }
        _ => return None,
    };
    number(frame).map(|_| format!("{frame}/{name}"))
}

fn number(frame: &str) -> Option<usize> {
    frame.strip_prefix("NYU")?.parse().ok()
}

/// Covers the split as well as the files.
fn fingerprint(copy: &Location) -> Result<String> {
    let sides = Sides::beside(copy.path())?;
    let sides = Vec::from_iter((1..=split::FRAMES).map(|frame| sides.side(frame)));
    Ok(hash(&format!("{sides:?} of {}", copy.digest(naming)?)))
}

fn read(copy: &Location, sink: &Sink) -> Result<()> {
    let sides = Sides::beside(copy.path())?;
    let files = copy.load(naming)?;
    let names = BTreeSet::from_iter(files.keys().filter_map(|file| file.split('/').next()));
    let frames = Vec::from_iter(names.into_iter().filter_map(|name| {
        let frame = Frame {
            copy: copy.path(),
            name,
            files: &files,
        };
        Some((frame, sides.side(number(name)?)?))
    }));

    let progress = Progress::new("cutting out objects", 0, frames.len() as u64);
    for group in frames.chunks(GROUP) {
        first_error(
            group
                .par_iter()
                .map(|(frame, split)| cut_out(frame, *split, sink)),
        )?;
        progress.advance(group.len() as u64);
    }
    if let Sides::Runs = sides {
        let list = split::list_beside(copy.path());
        eprintln!(
            "without {}, NYUv2's split is not the standard one",
            list.display()
        );
    }
    Ok(())
}

fn cut_out(frame: &Frame, split: Split, sink: &Sink) -> Result<()> {
    let annotation = frame.file("annotation3Dfinal/index.json")?;
    let boxes = boxes::read(annotation)?;
    let points = frame.upright_points()?;
    for found in boxes {
        let crop = Vec::from_iter(points.iter().copied().filter(|&point| found.is_near(point)));
        if crop.iter().filter(|&&point| found.holds(point)).count() < MIN_POINTS {
            continue;
        }
        let mut path = annotation.path.clone();
        path.as_mut_os_string()
            .push(format!(", object {}", found.index));
        let cloud = Cloud::from_points(crop).map_err(|cause| Error::content(&path, cause))?;
        let (class, side) = (found.class, split.folder());
        let object = Object {
            name: format!("{class}/{side}/{}_{:03}", frame.name, found.index),
            class: class.into(),
            split,
            fold: None,
            heading: Some(found.heading),
            value: cloud.with_viewpoint([0.0; 3]).into(),
        };
        sink(&path, object)?;
    }
    Ok(())
}
