//! Sydney Urban Objects: street objects in 14 classes, cut from lidar scans.
//!
//! `folds/fold<N>.txt` lists files of `objects/`, each named after its class.

mod footprint;
mod headings;

use std::path::Path;

use gestalt3d_formats::{Contents, ReadOptions};
use gestalt3d_geometry::Cloud;
use rayon::prelude::*;

use crate::{
    error::{Error, Result, first_error},
    facts::{Division, Facts, Holds, Lineage, Metric, Objects, Sensor, Supply, Surroundings},
    object::{Object, Sink, Split},
    storage::location::{Loaded, Location},
};

const FOLDS: usize = 4;

pub(super) const FACTS: Facts = Facts {
    name: "sydney",
    terms: "Sydney Urban Objects, Quadros, Underwood and Douillard, ACFR, 2013",
    sensor: Sensor::Lidar,
    lineage: Lineage {
        collection: "Sydney",
        split: "Sydney",
    },
    holds: Holds::Objects(Objects {
        division: Division::Folds(FOLDS),
        metric: Metric::WeightedF1,
        headings: headings::HEADINGS,
        rotations: 18,
        surroundings: Surroundings::None,
        read,
    }),
    supply: Supply::Download {
        names: &["sydney", "sydney-urban-objects-dataset"],
        url: "http://www.acfr.usyd.edu.au/papers/data/sydney-urban-objects-dataset.tar.gz",
    },
    packed: None,
    fingerprint: |copy| copy.digest(naming),
};

/// Leaves out the official archive's CSV twins and whole scans.
fn naming(path: &Path) -> Option<String> {
    let file = path.file_name()?.to_str()?;
    let folder = path.parent()?.file_name()?.to_str()?;
    let kind = (folder, path.extension()?.to_str()?);
    (matches!(kind, ("objects", "bin") | ("folds", "txt")) && !file.starts_with('.'))
        .then(|| format!("{folder}/{file}"))
}

fn read(copy: &Location, sink: &Sink) -> Result<()> {
    let files = copy.load(naming)?;
    let file = |name: String| {
        let missing = || Error::content(copy.path(), format!("holds no {name}"));
        files.get(&name).ok_or_else(missing)
    };
    let mut listed = Vec::new();
    for fold in 0..FOLDS {
        let list = file(format!("folds/fold{fold}.txt"))?;
        let names = list.text();
        if names.trim().is_empty() {
            return Err(Error::content(&list.path, "lists no objects"));
        }
        for name in names.split_whitespace() {
            listed.push(Object {
                name: name.into(),
                class: name.split('.').next().unwrap_or(name).into(),
                split: Split::Train,
                fold: Some(fold),
                heading: None,
                value: file(format!("objects/{name}"))?,
            });
        }
    }
    first_error(listed.par_iter().map(|object| {
        let shape = upright(object.value)?.into();
        sink(&object.value.path, object.with_value(shape))
    }))
}

/// The records have z pointing down, and intensities from 0 to 255.
fn upright(file: &Loaded) -> Result<Cloud> {
    let options = ReadOptions {
        sensor: Some(gestalt3d_formats::Sensor::Sydney),
        ..ReadOptions::default()
    };
    let records = Contents::parse(&file.path, &file.bytes, &options)?;
    let points = records.positions().iter();
    let points = points.map(|[x, y, z]| [x as f32, -y as f32, -z as f32]);
    let intensity = records.intensity().unwrap_or_default().iter();
    let cloud = Cloud::from_points(points.collect())
        .and_then(|cloud| cloud.with_intensity(intensity.map(|value| value / 255.0).collect()))
        .map_err(|cause| Error::content(&file.path, cause))?;
    Ok(cloud.with_viewpoint([0.0; 3]))
}
