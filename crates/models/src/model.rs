use std::path::Path;

use half::f16;
use serde::{Deserialize, Serialize};

use crate::{Architecture, Arrays, Error, Format, Result};

const FORMAT: Format = Format {
    kind: "model",
    version: 1,
};

/// Where a model's weights came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The method's name, such as `orion`.
    pub method: String,
    /// The training data's name.
    pub dataset: String,
    /// The training data's credit and terms.
    pub terms: String,
    /// Accuracy in percent on that dataset's test set, if it was scored there.
    pub accuracy: Option<f64>,
}

/// A trained network: what a weights file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    architecture: Architecture,
    weights: Arrays,
    /// Where the weights came from.
    pub provenance: Provenance,
}

#[derive(Serialize, Deserialize)]
struct Header {
    architecture: Architecture,
    provenance: Provenance,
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
        })
    }

    /// Reads a weights file. One that is damaged, foreign or newer is an error that says so.
    pub fn load(path: &Path) -> Result<Self> {
        let (header, weights): (Header, _) = FORMAT.read(path)?;
        Self::new(header.architecture, weights, header.provenance).map_err(|cause| Error::File {
            path: path.into(),
            problem: cause.to_string(),
        })
    }

    /// Writes a weights file atomically. It loads to an equal model.
    pub fn save(&self, path: &Path) -> Result<()> {
        let header = Header {
            architecture: self.architecture.clone(),
            provenance: self.provenance.clone(),
        };
        FORMAT.write(path, &header, &self.weights)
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

    /// Its parameters, by name.
    pub fn weights(&self) -> &Arrays {
        &self.weights
    }
}
