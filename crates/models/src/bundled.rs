//! The trained models inside the crate.

use std::path::Path;

use gestalt3d_geometry::{Segmenter, Support};

use crate::{Classifier, Detector, Error, Model, Result, Rooms};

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
        "everyday",
        "one object, whole or as a sensor's view, at any pose and in any unit; uses the viewpoint and the vertical if known",
        "accuracy on ModelNet40's test set at random poses"
    ),
    #[cfg(feature = "bundled")]
    bundled!(
        "modelnet40",
        "one object, whole or partial, at any pose and in any unit",
        "accuracy on ModelNet40's test set at random poses"
    ),
    #[cfg(feature = "bundled")]
    bundled!(
        "furniture",
        "one upright object in any unit, whole or as one depth view; uses the viewpoint if known",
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
        "rooms",
        "for `classify --scene`: a whole room in metres or millimetres, tilted any way",
        "of the furniture found and named in NYUv2's test frames"
    ),
    #[cfg(feature = "bundled")]
    bundled!(
        "cars",
        "for `detect`: a lidar scan in metres",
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

    /// What the input must be, and what the accuracy measures, of a `model` that was [opened](Model::open) by this `name`.
    pub fn facts(name: &str, model: &Model) -> (String, &'static str) {
        match Self::find(name) {
            Ok(bundled) => (bundled.expects.into(), bundled.metric),
            Err(_) => (
                model.architecture().expects(),
                "on objects that it was not fitted to",
            ),
        }
    }

    /// Unpacks it.
    pub fn model(&self) -> Result<Model> {
        Model::parse(self.name, self.bytes)
    }
}

impl Model {
    /// A bundled model by its name, or else a model file. The name wins over a file's, which `./`
    /// then selects.
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        let name = name.as_ref();
        let is_bare =
            name.components().count() == 1 && name.extension().is_none() && !name.is_file();
        match Bundled::find(&name.to_string_lossy()) {
            Ok(bundled) => bundled.model(),
            Err(error) if is_bare => Err(error),
            Err(_) => Self::load(name),
        }
    }
}

impl Classifier {
    /// One of the [`BUNDLED`] classifiers, such as `everyday`.
    pub fn bundled(name: &str) -> Result<Self> {
        Self::new(Bundled::find(name)?.model()?)
    }

    /// From a file that `gestalt3d teach` or `experiments train` wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Model::load(path.as_ref())?)
    }
}

impl Rooms {
    /// The bundled scene network, `rooms`. It is unpacked when it is first needed.
    pub fn bundled() -> Result<Self> {
        Bundled::find("rooms").map(|_| Self::deferred())
    }

    /// The same, unless this build has no bundled models, or the `segmenter` says how to cut by geometry.
    pub fn by_default(segmenter: &Segmenter) -> Result<Option<Self>> {
        (Self::suits(segmenter) && !BUNDLED.is_empty())
            .then(Self::bundled)
            .transpose()
    }

    /// Whether the `segmenter` leaves it open how a scene is cut.
    pub fn suits(segmenter: &Segmenter) -> bool {
        let lengths = [segmenter.voxel, segmenter.tolerance, segmenter.clearance];
        segmenter.support == Support::Auto && lengths == [None; 3]
    }
}

impl Detector {
    /// The bundled detector, `cars`.
    pub fn bundled() -> Result<Self> {
        Self::new(Bundled::find("cars")?.model()?)
    }

    /// From a file that `experiments run kitti/orion` wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Model::load(path.as_ref())?)
    }
}
