//! NYUv2 in SUN RGB-D's layout: a folder `NYU<number>` for each depth frame, with its camera and its
//! boxes. Objects are in metres, with the camera at the origin, x to its right, y ahead and z up.

mod boxes;
mod frame;
mod split;

use std::{collections::BTreeSet, path::Path};

use gestalt3d_geometry::Cloud;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::{Error, Object, Progress, Result, Split, location::Location, source::Convert};
use frame::Frame;
use split::Division;

/// Fewer points than this in a box show nothing of its object.
const MIN_POINTS: usize = 32;

/// Frames converted at once.
const GROUP: usize = 64;

/// Leaves out SUN RGB-D's other cameras, and each frame's pictures and other annotations.
pub(crate) fn naming(path: &Path) -> Option<String> {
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
pub(crate) fn fingerprint(copy: &Location) -> Result<String> {
    let division = Division::beside(copy.path())?;
    let sides = Vec::from_iter((1..=split::FRAMES).map(|frame| division.side(frame)));
    let digest = Sha256::digest(format!("{sides:?} of {}", copy.digest(naming)?));
    Ok(format!("{digest:x}"))
}

pub(crate) fn read<T: Send>(copy: &Location, convert: &Convert<T>) -> Result<Vec<Object<T>>> {
    let division = Division::beside(copy.path())?;
    let files = copy.load(naming)?;
    let names = BTreeSet::from_iter(files.keys().filter_map(|file| file.split('/').next()));
    let frames = Vec::from_iter(names.into_iter().filter_map(|name| {
        let frame = Frame {
            copy: copy.path(),
            name,
            files: &files,
        };
        Some((frame, division.side(number(name)?)?))
    }));

    let progress = Progress::new("cutting out objects", 0, frames.len() as u64);
    let mut objects = Vec::new();
    for group in frames.chunks(GROUP) {
        let cut = group
            .par_iter()
            .map(|(frame, split)| cut_out(frame, *split, convert));
        for found in cut.collect::<Vec<_>>() {
            objects.extend(found?);
        }
        progress.advance(group.len() as u64);
    }
    for split in [Split::Train, Split::Test] {
        if !objects.iter().any(|object| object.split == split) {
            let side = split.folder();
            let problem = format!("holds no {side} objects in frames like kv1/NYUdata/NYU0001");
            return Err(Error::content(copy.path(), problem));
        }
    }
    if let Division::Runs = division {
        let list = split::list_beside(copy.path());
        eprintln!(
            "without {}, NYUv2's split is not the standard one",
            list.display()
        );
    }
    Ok(objects)
}

fn cut_out<T>(frame: &Frame, split: Split, convert: &Convert<T>) -> Result<Vec<Object<T>>> {
    let annotation = frame.file("annotation3Dfinal/index.json")?;
    let boxes = boxes::read(annotation)?;
    let points = frame.upright_points()?;
    let mut objects = Vec::new();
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
        objects.push(Object {
            name: format!("{class}/{side}/{}_{:03}", frame.name, found.index),
            class: class.into(),
            split,
            fold: None,
            heading: Some(found.heading),
            value: convert(&path, cloud.with_viewpoint([0.0; 3]).into())?,
        });
    }
    Ok(objects)
}
