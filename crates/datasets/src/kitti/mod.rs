//! KITTI's object benchmark: `training/{velodyne,calib,label_2}`, with a file of each for a frame.

mod label;

use std::{collections::BTreeMap, fs, path::Path};

use gestalt3d_formats::{Contents, ReadOptions, Sensor};
use gestalt3d_geometry::Cloud;
use rayon::prelude::*;

pub use label::{Calibration, Difficulty, Label};

use crate::{
    Error, Result, Split,
    location::{Loaded, Location, list},
};

/// One labelled scan.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// Its number, such as `000025`.
    pub name: String,
    /// The drive that it is from, where a `frames.tsv` says.
    pub drive: Option<String>,
    /// `Test` for the frames that are scored. The benchmark's own test set has no public labels.
    pub split: Split,
    /// The points in the camera's view, where alone objects are labelled. The sensor is at zero.
    pub scan: Cloud,
    /// What ties the labels to the scan.
    pub calibration: Calibration,
    /// Its objects and `DontCare` regions.
    pub labels: Vec<Label>,
}

pub(crate) fn naming(path: &Path) -> Option<String> {
    let mut names = path
        .iter()
        .rev()
        .map(|name| name.to_str().unwrap_or_default());
    let (file, folder, above) = (
        names.next()?,
        names.next().unwrap_or_default(),
        names.next(),
    );
    match (above, folder, file.rsplit_once('.')?) {
        _ if file.starts_with('.') => None,
        (.., ("frames", "tsv")) => Some(file.into()),
        (_, "ImageSets", ("train" | "val", "txt"))
        | (Some("training"), "velodyne", (_, "bin"))
        | (Some("training"), "calib" | "label_2", (_, "txt")) => Some(format!("{folder}/{file}")),
        _ => None,
    }
}

/// The frames that `ImageSets` lists or, without it, all of them, with the last fifth to be scored.
pub(crate) fn read(copy: &Location) -> Result<Vec<Frame>> {
    // The full set's scans take 14 GB, so a folder's are read one at a time.
    let (paths, packed) = match copy {
        Location::Folder(folder) => (list(folder, naming)?, BTreeMap::new()),
        Location::Archive(_) => (Vec::new(), copy.load(naming)?),
    };
    let paths = BTreeMap::from_iter(paths.into_iter().map(|(path, name)| (name, path)));
    let has = |name: &str| paths.contains_key(name) || packed.contains_key(name);
    let file = |name: &str| match (paths.get(name), packed.get(name)) {
        (Some(path), _) => Ok(Loaded {
            bytes: fs::read(path).map_err(Error::io(path))?,
            path: path.clone(),
        }),
        (_, Some(file)) => Ok(file.clone()),
        _ => Err(Error::content(copy.path(), format!("holds no {name}"))),
    };

    let mut listed = BTreeMap::new();
    if has("ImageSets/train.txt") || has("ImageSets/val.txt") {
        for (name, split) in [
            ("ImageSets/train.txt", Split::Train),
            ("ImageSets/val.txt", Split::Test),
        ] {
            let list = file(name)?;
            for frame in list.text().split_whitespace() {
                if listed.insert(frame.to_owned(), split).is_some() {
                    return Err(Error::content(
                        &list.path,
                        format!("frame {frame} is listed twice"),
                    ));
                }
            }
        }
    } else {
        let names = paths.keys().chain(packed.keys());
        let scans = Vec::from_iter(
            names.filter_map(|name| name.strip_prefix("velodyne/")?.strip_suffix(".bin")),
        );
        let split = |number: usize| {
            if 5 * number < 4 * scans.len() {
                Split::Train
            } else {
                Split::Test
            }
        };
        listed.extend(
            scans
                .iter()
                .enumerate()
                .map(|(number, &name)| (name.into(), split(number))),
        );
    }
    if ![Split::Train, Split::Test]
        .iter()
        .all(|split| listed.values().any(|own| own == split))
    {
        let problem = "needs frames to train on and frames to score, under training/velodyne";
        return Err(Error::content(copy.path(), problem));
    }
    let drives = match has("frames.tsv") {
        true => file("frames.tsv")?.text().into_owned(),
        false => String::new(),
    };
    let drives = BTreeMap::from_iter(drives.lines().filter_map(|line| {
        let mut words = line.split_whitespace();
        words.next().zip(words.next())
    }));

    let frames = listed.into_par_iter().map(|(name, split)| {
        let (calibration, labels) = (
            file(&format!("calib/{name}.txt"))?,
            file(&format!("label_2/{name}.txt"))?,
        );
        let calibration = Calibration::parse(&calibration.text())
            .map_err(|e| Error::content(&calibration.path, e))?;
        Ok(Frame {
            drive: drives.get(name.as_str()).map(|&drive| drive.into()),
            scan: in_view(&file(&format!("velodyne/{name}.bin"))?, &calibration)?,
            labels: Label::parse_all(&labels.text())
                .map_err(|e| Error::content(&labels.path, e))?,
            calibration,
            split,
            name,
        })
    });
    frames.collect::<Vec<_>>().into_iter().collect()
}

fn in_view(file: &Loaded, calibration: &Calibration) -> Result<Cloud> {
    let options = ReadOptions {
        sensor: Some(Sensor::Kitti),
        ..ReadOptions::default()
    };
    let records = Contents::parse(&file.path, &file.bytes, &options)?;
    let points = records
        .positions()
        .iter()
        .zip(records.intensity().unwrap_or_default());
    let seen = points.filter(|&(position, _)| calibration.pixel(position).is_some());
    let (points, intensity) = seen
        .map(|(position, &intensity)| (position.map(|x| x as f32), intensity))
        .unzip();
    let cloud = Cloud::from_points(points).and_then(|cloud| cloud.with_intensity(intensity));
    Ok(cloud
        .map_err(|cause| Error::content(&file.path, cause))?
        .with_viewpoint([0.0; 3]))
}
