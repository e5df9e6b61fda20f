use std::{collections::BTreeSet, path::Path};

use gestalt3d_geometry::Shape;
use half::f16;
use serde::{Deserialize, Serialize};

use crate::{
    Architecture, Array, Arrays, Calibration, Error, ForViews, Format, Known, Rejection, Result,
    require_within,
};

const FORMAT: Format = Format {
    kind: "model",
    version: 4,
};

/// The tensor that holds [`Known::prototypes`].
const PROTOTYPES: &str = "known.prototypes";

/// Where a model's weights came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Provenance {
    /// The method's name, such as `orion`.
    pub method: String,
    /// The training data's name.
    pub dataset: String,
    /// The training data's credit and terms.
    pub terms: String,
    /// Its score in percent on that dataset's test set, or across its folds, if it has one.
    pub accuracy: Option<f64>,
    /// The [`fingerprint`] of each of a user's shapes that it learned from, so that it is not
    /// scored on them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub seen: BTreeSet<u64>,
}

/// The 64-bit FNV-1a hash of a shape's coordinates, in their order. Model files hold it, so it
/// never changes.
pub fn fingerprint(shape: &Shape) -> u64 {
    let points = match shape {
        Shape::Cloud(cloud) => cloud.points(),
        Shape::Mesh(mesh) => mesh.vertices(),
    };
    let bytes = points.as_flattened().iter().flat_map(|x| x.to_le_bytes());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// A trained network: what a weights file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    architecture: Architecture,
    weights: Arrays,
    /// Where the weights came from.
    pub provenance: Provenance,
    calibration: Calibration,
    pub(crate) box_size: Option<[f32; 3]>,
    /// Of a model that uses size: the logarithms of the least and the greatest in each class's examples.
    pub(crate) log_sizes: Vec<[f32; 2]>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    architecture: Architecture,
    provenance: Provenance,
    /// Format 1 has none of these.
    temperature: Option<f32>,
    novelty_limit: Option<f32>,
    box_size: Option<[f32; 3]>,
    /// From format 3 on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    log_sizes: Vec<[f32; 2]>,
    /// From format 4 on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    for_views: Option<ForViews>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rejection: Option<Rejection>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    radii: Vec<f32>,
}

impl Model {
    /// Refuses weights that do not fit the architecture or are not finite.
    pub fn new(
        architecture: Architecture,
        weights: Arrays,
        provenance: Provenance,
    ) -> Result<Self> {
        architecture.check(&weights)?;
        Ok(Self {
            architecture,
            weights,
            provenance,
            calibration: Calibration::default(),
            box_size: None,
            log_sizes: Vec::new(),
        })
    }

    /// With a `calibration` that was fitted to this model. One that cannot be is refused.
    pub fn with_calibration(self, calibration: Calibration) -> Result<Self> {
        require_within("temperature", calibration.temperature, 1e-3..=1e7)?;
        let (classes, width) = (
            self.architecture.classes().len(),
            self.architecture.widths()[1],
        );
        if let Some(ForViews {
            temperatures,
            sizes,
            ..
        }) = &calibration.for_views
        {
            require_within("temperatures", temperatures.len(), classes..=classes)?;
            (temperatures.iter())
                .try_for_each(|&own| require_within("temperature", own, 1e-3..=1e7))?;
            require_within(
                "sizes",
                sizes.len(),
                classes * usize::from(!sizes.is_empty())..=classes,
            )?;
            (sizes.iter())
                .try_for_each(|&[_, deviation]| require_within("sizes", deviation, 1e-3..=1e3))?;
        }
        if let Some(rejection) = &calibration.rejection {
            require_within("rejection", rejection.weights.len(), width..=width)?;
        }
        if let Some(Known {
            prototypes,
            radii,
            limit,
        }) = &calibration.known
        {
            require_within("novelty_limit", *limit, -1.0..=f32::MAX)?;
            (radii.iter()).try_for_each(|&radius| {
                require_within("radii", radius, f32::MIN_POSITIVE..=f32::MAX)
            })?;
            let fits = |row: &Vec<f32>| row.len() == width && row.iter().all(|x| x.is_finite());
            if prototypes.is_empty() || !prototypes.iter().all(fits) {
                let problem = format!("must have rows of {width} finite values");
                return Err(Error::Weights {
                    name: PROTOTYPES.into(),
                    problem,
                });
            }
        }
        Ok(Self {
            calibration,
            ..self
        })
    }

    /// With each class's least and greatest [`Evidence::log_size`](crate::Evidence::log_size), for a model in metres.
    #[must_use]
    pub fn with_log_sizes(self, log_sizes: Vec<[f32; 2]>) -> Self {
        Self { log_sizes, ..self }
    }

    /// As a detector's, whose boxes have this length, width and height in metres.
    pub fn with_box_size(self, size: [f32; 3]) -> Result<Self> {
        size.iter()
            .try_for_each(|&side| require_within("box_size", side, 0.01..=100.0))?;
        Ok(Self {
            box_size: Some(size),
            ..self
        })
    }

    /// Reads a weights file. One that is damaged, foreign or newer is an error that says so.
    pub fn load(path: &Path) -> Result<Self> {
        Self::assemble(path, FORMAT.read(path)?)
    }

    /// [`Self::load`] for a file in memory. Errors call it `name`.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::assemble(Path::new(name), FORMAT.parse(Path::new(name), bytes)?)
    }

    fn assemble(path: &Path, (header, mut weights): (Header, Arrays)) -> Result<Self> {
        let prototypes = weights.remove(PROTOTYPES);
        let prototypes = prototypes.iter().flat_map(Array::rows);
        let prototypes = prototypes.map(<[f32]>::to_vec).collect();
        let calibration = Calibration {
            temperature: header.temperature.unwrap_or(1.0),
            known: header.novelty_limit.map(|limit| Known {
                prototypes,
                radii: header.radii,
                limit,
            }),
            rejection: header.rejection,
            for_views: header.for_views,
        };
        let model = Self::new(header.architecture, weights, header.provenance);
        let model = model.map(|model| model.with_log_sizes(header.log_sizes));
        let model = model.and_then(|model| model.with_calibration(calibration));
        let model = model.and_then(|model| {
            header
                .box_size
                .into_iter()
                .try_fold(model, Self::with_box_size)
        });
        model.map_err(|cause| Error::File {
            path: path.into(),
            problem: cause.to_string(),
        })
    }

    /// Writes a weights file atomically. It loads to an equal model.
    pub fn save(&self, path: &Path) -> Result<()> {
        let known = self.calibration.known.as_ref();
        let header = Header {
            architecture: self.architecture.clone(),
            provenance: self.provenance.clone(),
            temperature: Some(self.calibration.temperature),
            novelty_limit: known.map(|known| known.limit),
            box_size: self.box_size,
            log_sizes: self.log_sizes.clone(),
            for_views: self.calibration.for_views.clone(),
            rejection: self.calibration.rejection.clone(),
            radii: known.map(|known| known.radii.clone()).unwrap_or_default(),
        };
        let mut arrays = self.weights.clone();
        arrays.extend(known.map(|Known { prototypes, .. }| {
            let shape = vec![prototypes.len(), prototypes[0].len()];
            (
                PROTOTYPES.into(),
                Array {
                    shape,
                    values: prototypes.concat(),
                },
            )
        }));
        FORMAT.write(path, &header, &arrays)
    }

    /// Rounds matrices and filters to f16, which halves the file. Vectors, which are small and
    /// hold batch statistics, stay as they are, and so does any value beyond f16's range.
    pub fn rounded(mut self) -> Self {
        let matrices = self
            .weights
            .values_mut()
            .filter(|array| array.shape.len() > 1);
        for value in matrices.flat_map(|array| &mut array.values) {
            let rounded = f16::from_f32(*value);
            if rounded.is_finite() {
                *value = rounded.to_f32();
            }
        }
        self
    }

    /// The network.
    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    /// What was fitted on validation data.
    pub fn calibration(&self) -> &Calibration {
        &self.calibration
    }

    /// Its parameters, by name.
    pub fn weights(&self) -> &Arrays {
        &self.weights
    }
}
