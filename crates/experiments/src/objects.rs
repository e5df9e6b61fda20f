//! What one training sees: objects numbered by class, and divided.

use std::{f32::consts::TAU, path::Path, sync::Arc};

use anyhow::Result;
use gestalt3d_datasets::{Dataset, Source};
use gestalt3d_models::{Architecture, Design, Prepared};
use serde::{Deserialize, Serialize};

/// A prepared object with its true class.
#[derive(Clone)]
pub struct Labelled {
    /// Its path within its dataset or folder.
    pub name: String,
    /// The index of its class.
    pub class: usize,
    /// Its turn about z from its class's common pose, in radians, where that is known.
    pub heading: Option<f32>,
    /// Its points.
    pub prepared: Arc<Prepared>,
}

impl Labelled {
    /// Its heading as the nearest of `rotations` equal steps. Mirroring negates a heading.
    pub fn steps(&self, rotations: usize, mirrored: bool) -> Option<usize> {
        let heading = self.heading? * if mirrored { -1.0 } else { 1.0 };
        let steps = (heading / TAU * rotations as f32).round() as i64;
        Some(steps.rem_euclid(rotations as i64) as usize)
    }
}

/// Which copy of a dataset was used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataCopy {
    /// The name of its archive or folder.
    pub copy: String,
    /// The hash of its content.
    pub sha256: String,
    /// The objects trained on, in the first trial.
    pub trained_on: usize,
    /// The objects scored, over all folds.
    pub scored: usize,
}

impl DataCopy {
    /// The copy that `source` is, with nothing scored yet.
    pub fn of(source: &Source, dataset: Dataset, trained_on: usize) -> Result<Self> {
        let name = source.path().and_then(Path::file_name);
        Ok(Self {
            copy: name.map_or(dataset.name().into(), |name| name.to_string_lossy().into()),
            sha256: source.fingerprint()?,
            trained_on,
            scored: 0,
        })
    }
}

/// What a trial trains on and is scored on.
#[derive(Clone)]
pub struct Objects {
    /// The classes of the training objects, sorted.
    pub classes: Vec<String>,
    /// For each class, the axis that runs from left to right through its common pose.
    pub left_right_axes: Vec<usize>,
    /// For each class, its number of orientation outputs. Empty for a network without any.
    pub orientations: Vec<usize>,
    /// The objects to train on.
    pub training: Vec<Labelled>,
    /// The objects to score.
    pub held_out: Vec<Labelled>,
    /// The fold that those are, in a dataset that has folds.
    pub fold: Option<usize>,
    /// Where they came from.
    pub copy: DataCopy,
}

impl Objects {
    /// The network of `design` for these classes.
    pub fn architecture(&self, design: &Design) -> Result<Architecture> {
        let (classes, orientations) = (self.classes.clone(), self.orientations.clone());
        Ok(Architecture::new(design.clone(), classes, orientations)?)
    }
}
