//! The trained models inside the crate.

use std::{
    ops::{Deref, DerefMut},
    path::Path,
};

use crate::models::{self, Error, Model, Result};

/// A model that comes with the crate.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bundled {
    /// The name that selects it.
    pub name: &'static str,
    /// What its input must be.
    pub expects: &'static str,
    /// What the accuracy in its provenance measures.
    pub metric: &'static str,
    bytes: &'static [u8],
}

#[cfg(feature = "bundled")]
macro_rules! bundled {
    ($name:literal, $expects:literal, $metric:literal) => {
        Bundled {
            name: $name,
            expects: $expects,
            metric: $metric,
            bytes: include_bytes!(concat!("../models/", $name, ".safetensors")),
        }
    };
}

/// The bundled models. Empty without the `bundled` feature.
pub const BUNDLED: &[Bundled] = &[
    #[cfg(feature = "bundled")]
    bundled!(
        "modelnet40",
        "one object, whole or partial, at any pose and in any unit",
        "accuracy on ModelNet40's test set at random poses"
    ),
    #[cfg(feature = "bundled")]
    bundled!(
        "furniture",
        "one upright object in any unit, whole or as one depth view",
        "accuracy on simulated single views of ModelNet10's test set"
    ),
    #[cfg(feature = "bundled")]
    bundled!(
        "street",
        "one upright object from a lidar, in metres, with or without intensity",
        "accuracy across Sydney's four folds"
    ),
    #[cfg(feature = "bundled")]
    bundled!(
        "orion",
        "one whole upright object in any unit, as a mesh or a dense cloud; gives its heading too",
        "accuracy on ModelNet10's test set"
    ),
    #[cfg(feature = "bundled")]
    bundled!(
        "cars",
        "for `detect`: a whole lidar scan in metres, with z up",
        "bird's-eye AP of moderate cars at 0.5 overlap, on 55 of KITTI's frames"
    ),
];

impl Bundled {
    /// The bundled model of this name. The error lists the names.
    pub fn find(name: &str) -> Result<Self> {
        let found = BUNDLED.iter().find(|bundled| bundled.name == name);
        found.copied().ok_or_else(|| Error::File {
            path: name.into(),
            problem: match Vec::from_iter(BUNDLED.iter().map(|bundled| bundled.name)).join(", ") {
                names if names.is_empty() => "this build has no bundled models".into(),
                names => format!("no such model; the bundled ones are {names}"),
            },
        })
    }

    /// Unpacks it.
    pub fn model(&self) -> Result<Model> {
        Model::parse(self.name, self.bytes)
    }
}

/// Names shapes. Its methods are those of [`models::Classifier`].
#[derive(Clone)]
pub struct Classifier(models::Classifier);

impl Classifier {
    /// One of the [`BUNDLED`] classifiers, such as `modelnet40`.
    pub fn bundled(name: &str) -> Result<Self> {
        Self::new(Bundled::find(name)?.model()?)
    }

    /// From a file that `gestalt3d teach` or `experiments train` wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Model::load(path.as_ref())?)
    }

    /// From a model in memory.
    pub fn new(model: Model) -> Result<Self> {
        models::Classifier::new(model).map(Self)
    }

    /// For shapes whose vertical is `up` in place of z. Only an upright model cares.
    pub fn with_up(self, up: [f64; 3]) -> Result<Self> {
        self.0.with_up(up).map(Self)
    }

    /// With another seed than 0. One shape and one seed always give one answer.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self(self.0.with_seed(seed))
    }
}

impl Deref for Classifier {
    type Target = models::Classifier;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Finds cars in lidar scans. Its methods and settings are those of [`models::Detector`].
#[derive(Clone)]
pub struct Detector(models::Detector);

impl Detector {
    /// The bundled detector, `cars`.
    pub fn bundled() -> Result<Self> {
        Self::new(Bundled::find("cars")?.model()?)
    }

    /// From a file that `experiments run kitti/orion` wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Model::load(path.as_ref())?)
    }

    /// From a model in memory.
    pub fn new(model: Model) -> Result<Self> {
        models::Detector::new(model).map(Self)
    }
}

impl Deref for Detector {
    type Target = models::Detector;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Detector {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
