//! What one training sees: objects numbered by class, and divided.

use std::{f32::consts::TAU, sync::Arc};

use anyhow::Result;
use gestalt3d_models::{Architecture, Design, Prepared};

use crate::results::record::DataCopy;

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
    /// Its heading in [`steps`].
    pub fn steps(&self, rotations: usize, mirrored: bool) -> Option<usize> {
        Some(steps(self.heading?, rotations, mirrored))
    }
}

/// A `heading` as the nearest of `rotations` equal steps. Mirroring negates a heading.
pub fn steps(heading: f32, rotations: usize, mirrored: bool) -> usize {
    let heading = heading * if mirrored { -1.0 } else { 1.0 };
    let steps = (heading / TAU * rotations as f32).round() as i64;
    steps.rem_euclid(rotations as i64) as usize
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
    /// Takes the last tenth of each class's training objects out of training, to calibrate a model on.
    /// Shapes of one name stay together.
    pub fn spare_for_calibration(&mut self) -> Vec<Labelled> {
        let (mut training, mut spared) = (Vec::new(), Vec::new());
        for class in self.training.chunk_by(|a, b| a.class == b.class) {
            let shapes = Vec::from_iter(class.chunk_by(|a, b| a.name == b.name));
            let (front, back) = shapes.split_at(shapes.len() - shapes.len() / 10);
            training.extend(front.concat());
            spared.extend(back.concat());
        }
        self.copy.trained_on = training.len();
        self.training = training;
        spared
    }

    /// The network of `design` for these classes.
    pub fn architecture(&self, design: &Design) -> Result<Architecture> {
        let (classes, orientations) = (self.classes.clone(), self.orientations.clone());
        Ok(Architecture::new(design.clone(), classes, orientations)?)
    }
}
