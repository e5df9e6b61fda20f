//! Trained models, loaded once.

use std::path::PathBuf;

use gestalt3d::formats::{Kind, check_output};
use gestalt3d::{BUNDLED, Bundled, Classifier, Detector};
use pyo3::prelude::*;

use crate::error::{Result, in_python};
use crate::threads::run;

/// A model of any kind, and what it is ready to be used as.
#[pyclass(frozen, module = "gestalt3d._native")]
pub struct Model {
    pub model: gestalt3d::Model,
    classifier: Option<Classifier>,
    detector: Option<Detector>,
}

impl From<gestalt3d::Model> for Model {
    fn from(model: gestalt3d::Model) -> Self {
        Self {
            classifier: Classifier::new(model.clone()).ok(),
            detector: Detector::new(model.clone()).ok(),
            model,
        }
    }
}

impl Model {
    /// A model of another kind gives the library's refusal.
    pub fn classifier(&self) -> Result<Classifier> {
        let refusal = || Classifier::new(self.model.clone());
        Ok(self.classifier.clone().map_or_else(refusal, Ok)?)
    }

    pub fn detector(&self) -> Result<Detector> {
        let refusal = || Detector::new(self.model.clone());
        Ok(self.detector.clone().map_or_else(refusal, Ok)?)
    }
}

#[derive(IntoPyObject)]
struct Facts {
    classes: Vec<String>,
    expects: String,
    accuracy: Option<f64>,
    metric: &'static str,
    method: String,
    dataset: String,
    terms: String,
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python, name: PathBuf) -> Result<Self> {
        run(py, || Ok(gestalt3d::Model::open(name)?.into()))
    }

    #[staticmethod]
    fn parse(py: Python, name: &str, data: &[u8]) -> Result<Self> {
        run(py, || Ok(gestalt3d::Model::parse(name, data)?.into()))
    }

    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        run(py, || {
            check_output(&path, Kind::Model, None::<PathBuf>)?;
            Ok(self.model.save(&path)?)
        })
    }

    fn facts(&self, name: &str) -> Facts {
        let (expects, metric) = Bundled::facts(name, &self.model);
        let provenance = &self.model.provenance;
        Facts {
            classes: self.model.architecture().classes().to_vec(),
            expects: in_python(&expects),
            accuracy: provenance.accuracy,
            metric,
            method: provenance.method.clone(),
            dataset: provenance.dataset.clone(),
            terms: provenance.terms.clone(),
        }
    }
}

#[pyfunction]
pub fn bundled() -> Vec<&'static str> {
    BUNDLED.iter().map(|bundled| bundled.name).collect()
}
