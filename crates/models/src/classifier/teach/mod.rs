//! A classifier for a user's own classes, on a trained network's pooled vector.

mod discriminant;
mod example;
mod lesson;
mod rendering;

pub use example::Example;

use super::Classifier;
use crate::{Error, Model, Provenance, Result, require_within};
use {lesson::Lesson, rendering::Rendered};

const MAX_FEATURES: usize = 4096;
const MAX_CLASSES: usize = 1000;

/// A model for a user's classes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Taught {
    /// Fitted to every example. Its provenance has the cross-validated accuracy, unless some class
    /// has only one distinct shape.
    pub model: Model,
    /// For each class's each example, the class that a fit without it and its copies gave it. A
    /// class's only shape cannot be left out, and is judged by the fit to everything.
    pub predicted: Vec<Vec<usize>>,
    /// How each class did.
    pub by_class: Vec<Tally>,
}

/// How one class did in cross-validation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Its examples.
    pub examples: usize,
    /// Its examples, with copies and near copies of one shape counted once.
    pub distinct: usize,
    /// The distinct shapes that were named rightly while left out. `None` if there is only one.
    pub right: Option<usize>,
    /// The views that were rendered of its meshes.
    pub views: usize,
    /// Those that were named rightly while left out.
    pub views_right: usize,
}

impl Classifier {
    /// Refuses a voxel network, and a model that was itself taught.
    pub fn require_teachable(&self) -> Result<()> {
        if self.architecture().is_taught() {
            return Err(Error::Unsuited(
                "was itself taught: start from the model that it came from",
            ));
        }
        self.require_pooling()
    }

    /// Fits a linear discriminant to this classifier's examples: one mesh or two clouds of each named class, at the least.
    /// Meshes are also rendered through a simulated depth camera, so that the model knows their real views.
    ///
    /// With `size`, all shapes now and later must be in one unit, and their size counts too. Without it, where
    /// each class is one mesh, size still counts for a sensor's view whose unit is a power of ten times the meshes'.
    ///
    /// Copies and near copies of a shape are left out together in cross-validation, and count once.
    pub fn teach(&self, classes: &[(String, Vec<Example>)], size: bool) -> Result<Taught> {
        self.require_teachable()?;
        let width = self.architecture().widths()[0];
        require_within("classes", classes.len(), 2..=MAX_CLASSES)?;
        require_within("features", width, 1..=MAX_FEATURES)?;
        for (name, examples) in classes {
            let is_enough =
                examples.len() > 1 || examples.iter().any(|example| example.mesh.is_some());
            if !is_enough || examples.iter().any(|e| e.encodings.shape[1] != width) {
                return Err(Error::Examples(name.clone()));
            }
        }
        let examples = Vec::from_iter(classes.iter().map(|(_, examples)| &examples[..]));
        let has_mesh = |class: &&[Example]| class.iter().any(|example| example.mesh.is_some());
        let placed = examples.iter().all(has_mesh);
        let views = self.render(&examples, placed)?;
        let lesson = Lesson::new(&examples, &views, size)?;
        let (predicted, by_class): (_, Vec<_>) = lesson.marks().unzip();

        let names = classes.iter().map(|(name, _)| name.clone()).collect();
        let architecture = self.architecture().taught(names, size, placed)?;
        let mut weights = self.model().weights().clone();
        weights.extend(lesson.last_layer());
        let needed = architecture.parameters();
        weights.retain(|name, _| needed.iter().any(|parameter| parameter.name == *name));
        let provenance = self.provenance(&examples, &by_class);
        let mut model = Model::new(architecture, weights, provenance)?;
        if size {
            model.log_sizes = examples
                .iter()
                .zip(&views)
                .map(|(class, views)| size_range(class, views))
                .collect();
        }
        let are_parts = examples.iter().all(|class| class.len() == 1)
            && views.iter().all(|own| !own.is_empty());
        Ok(Taught {
            model: model.with_calibration(lesson.calibration(are_parts && !size))?,
            predicted,
            by_class,
        })
    }

    fn provenance(&self, examples: &[&[Example]], by_class: &[Tally]) -> Provenance {
        let mut provenance = self.model().provenance.clone();
        let all = Vec::from_iter(examples.iter().copied().flatten());
        let right: Option<usize> = by_class.iter().map(|tally| tally.right).sum();
        let distinct: usize = by_class.iter().map(|tally| tally.distinct).sum();
        let base = provenance.dataset;
        provenance.dataset = format!("{} examples, on features from {base}", all.len());
        provenance.accuracy = right.map(|right| 100.0 * right as f64 / distinct as f64);
        (provenance.seen).extend(all.iter().map(|example| example.fingerprint));
        provenance
    }
}

/// The logarithms of the least and the greatest size.
fn size_range(examples: &[Example], views: &[Rendered]) -> [f32; 2] {
    let sizes = || {
        (examples.iter().map(|example| example.log_size))
            .chain(views.iter().map(|view| view.log_size))
    };
    [
        sizes().fold(f32::MAX, f32::min),
        sizes().fold(f32::MIN, f32::max),
    ]
}
