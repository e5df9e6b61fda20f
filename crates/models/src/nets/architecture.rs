use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::scene::CENTER_OUTPUTS;
use crate::{
    Arrays, Batch, Cues, Design, Error, Result,
    backend::{Ops, Parameter, Tracer},
    require_within,
};

const MAX_PARAMETERS: usize = 200_000_000;
const MAX_ACTIVATIONS: usize = 1 << 31;

/// A network's logits for a batch.
#[non_exhaustive]
pub struct Scores<T> {
    /// `[batch, classes]`.
    pub classes: T,
    /// `[batch, orientation outputs]`, from a network that has them.
    pub orientations: Option<T>,
    /// From a scene network, whose rows are patches: the way to the middle of each one's object, and the
    /// logarithm of that object's radius.
    pub centers: Option<T>,
}

/// A valid [`Design`] with its outputs: a whole network, written once for every back end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Architecture {
    design: Design,
    classes: Vec<String>,
    orientations: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    taught: Option<Head>,
}

/// One linear layer from the pooled vector to the scores, in place of the design's classifier.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Head {
    /// Whether the pooled vector ends with the logarithm of the object's size.
    size: bool,
    /// Whether it was fitted to views whose sensor was known.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    views: bool,
}

#[derive(Deserialize)]
struct Unchecked {
    design: Design,
    classes: Vec<String>,
    orientations: Vec<usize>,
    taught: Option<Head>,
}

impl TryFrom<Unchecked> for Architecture {
    type Error = Error;

    fn try_from(stored: Unchecked) -> Result<Self> {
        let whole = Self::new(stored.design, stored.classes, stored.orientations)?;
        Ok(Self {
            taught: stored.taught,
            ..whole
        })
    }
}

impl Architecture {
    /// `orientations` gives each class's number of orientation outputs, or is empty for none.
    pub fn new(design: Design, classes: Vec<String>, orientations: Vec<usize>) -> Result<Self> {
        design.validate()?;
        require_within("classes", classes.len(), 2..=100_000)?;
        if !orientations.is_empty() && orientations.len() != classes.len() {
            let problem = format!(
                "has {} counts for {} classes",
                orientations.len(),
                classes.len()
            );
            return Err(Error::Setting {
                key: "orientations",
                problem,
            });
        }
        let rotations = design.rotations();
        if let Some(count) = orientations
            .iter()
            .find(|&&count| !rotations.is_multiple_of(count))
        {
            let problem = format!("is {rotations}, which {count} orientations do not divide");
            return Err(Error::Setting {
                key: "rotations",
                problem,
            });
        }
        let architecture = Self {
            design,
            classes,
            orientations,
            taught: None,
        };
        require_within(
            "parameters",
            architecture.parameter_count(),
            1..=MAX_PARAMETERS,
        )?;
        Ok(architecture)
    }

    /// The same first half under one linear layer for other `classes`.
    pub(crate) fn taught(&self, classes: Vec<String>, size: bool, views: bool) -> Result<Self> {
        Ok(Self {
            taught: Some(Head { size, views }),
            ..Self::new(self.design.clone(), classes, Vec::new())?
        })
    }

    /// Whether its last layer was [taught](crate::Classifier::teach) to another model's first half.
    pub fn is_taught(&self) -> bool {
        self.taught.is_some()
    }

    /// Whether it was taught to use an object's size, in the unit of its examples.
    pub fn was_taught_size(&self) -> bool {
        self.taught.is_some_and(|head| head.size)
    }

    /// Those of an object's `cues` that the last layer has learned to go with.
    pub(crate) fn usable(&self, cues: Cues) -> Cues {
        self.taught.map_or(cues, |head| Cues {
            up: None,
            sensor: cues.sensor.filter(|_| head.views),
        })
    }

    /// Whether it is a scene network, for [`Rooms`](crate::Rooms), and names no single objects.
    pub fn names_rooms(&self) -> bool {
        matches!(self.design, Design::Scene(_))
    }

    /// What its input must be, in words.
    pub fn expects(&self) -> String {
        if self.names_rooms() {
            return "a whole room, in metres or millimetres".into();
        }
        let pose = match self.design.is_upright() {
            true => "upright",
            false => "at any pose",
        };
        let unit = match (self.design.is_metric(), self.was_taught_size()) {
            (true, _) => "metres",
            (_, true) => "the unit of its examples",
            _ => "any unit",
        };
        format!("a shape {pose}, in {unit}")
    }

    /// The input settings and layer sizes.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The class of each score.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The orientation output for an object of `class` turned by `rotation` steps from its class's
    /// common heading. `None` without orientation outputs, or for a class that does not exist.
    pub fn orientation_label(&self, class: usize, rotation: usize) -> Option<usize> {
        let own = self.orientation_outputs(class)?;
        Some(own.start + rotation % own.len())
    }

    /// The orientation outputs of `class`, if it has any.
    pub fn orientation_outputs(&self, class: usize) -> Option<Range<usize>> {
        let count = self.orientations.get(class)?;
        let first = self.orientations[..class].iter().sum();
        Some(first..first + count)
    }

    /// The first half of the network: each object's pooled vector, `[batch, features]`.
    ///
    /// `batch` must pass [`Self::check_batch`].
    pub fn encode<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
        let pooled = self.design.encode(ops, batch);
        if !self.was_taught_size() {
            return pooled;
        }
        let sizes = ops.floats(batch.floats("log_size"), &[batch.size, 1]);
        ops.concatenate(&[pooled, sizes])
    }

    /// The second half: pooled vectors to logits.
    pub fn classify<O: Ops>(&self, ops: &mut O, encoding: &O::Tensor) -> Scores<O::Tensor> {
        let features = self.features(ops, encoding);
        self.score(ops, &features)
    }

    /// The second half up to its last layer.
    pub(crate) fn features<O: Ops>(&self, ops: &mut O, encoding: &O::Tensor) -> O::Tensor {
        if self.is_taught() {
            return ops.concatenate(std::slice::from_ref(encoding));
        }
        self.design.hidden(ops, encoding)
    }

    /// The last layer.
    pub(crate) fn score<O: Ops>(&self, ops: &mut O, features: &O::Tensor) -> Scores<O::Tensor> {
        let outputs: usize = self.orientations.iter().sum();
        Scores {
            classes: ops.linear("classes", features, self.classes.len(), true),
            orientations: (outputs > 0)
                .then(|| ops.linear("orientations", features, outputs, true)),
            centers: self
                .names_rooms()
                .then(|| ops.linear("centers", features, CENTER_OUTPUTS, true)),
        }
    }

    /// The widths of the pooled vector and of the last layer's input.
    pub(crate) fn widths(&self) -> [usize; 2] {
        let tracer = &mut Tracer::default();
        let encoding = self.encode(tracer, &Batch::of_one());
        [encoding[1], self.features(tracer, &encoding)[1]]
    }

    /// Both halves.
    pub fn forward<O: Ops>(&self, ops: &mut O, batch: &Batch) -> Scores<O::Tensor> {
        let encoding = self.encode(ops, batch);
        self.classify(ops, &encoding)
    }

    /// Every tensor that the network needs, in the order of use.
    pub fn parameters(&self) -> Vec<Parameter> {
        let mut parameters = self.trace(&Batch::of_one()).parameters;
        (parameters.iter_mut()).for_each(|parameter| self.design.family().adjust(parameter));
        parameters
    }

    /// What a pass over `batch` would need.
    pub(crate) fn trace(&self, batch: &Batch) -> Tracer {
        let mut tracer = Tracer::default();
        self.forward(&mut tracer, batch);
        tracer
    }

    /// Refuses a batch that is empty, was made by another design, or would need over 2³¹
    /// activations (8 GiB in f32).
    pub fn check_batch(&self, batch: &Batch) -> Result<()> {
        require_within("batch", batch.size, 1..=1 << 20)?;
        let problem = match self.trace(batch) {
            Tracer { misfit: true, .. } => "does not hold this design's input".into(),
            Tracer { activations, .. } if activations > MAX_ACTIVATIONS => format!(
                "needs {activations} activations, over the limit of {MAX_ACTIVATIONS}: use fewer objects, pairs or patches, or narrower layers"
            ),
            _ => return Ok(()),
        };
        Err(Error::Setting {
            key: "batch",
            problem,
        })
    }

    /// The number of trained values.
    pub fn parameter_count(&self) -> usize {
        let trained = self
            .parameters()
            .into_iter()
            .filter(|p| p.role.is_trained());
        trained.map(|p| p.shape.iter().product::<usize>()).sum()
    }

    /// Refuses `weights` that lack a parameter, misshape one, or hold a value that is not finite.
    pub fn check(&self, weights: &Arrays) -> Result<()> {
        for Parameter { name, shape, .. } in self.parameters() {
            let problem = match weights.get(&name) {
                None => "is missing".to_owned(),
                Some(array) if array.shape != shape => {
                    format!("has shape {:?}, not {shape:?}", array.shape)
                }
                Some(array) if array.values.len() != shape.iter().product::<usize>() => {
                    format!("has {} values for shape {shape:?}", array.values.len())
                }
                Some(array) if !array.values.iter().all(|value| value.is_finite()) => {
                    "holds a value that is not finite".to_owned()
                }
                Some(_) => continue,
            };
            return Err(Error::Weights { name, problem });
        }
        Ok(())
    }
}
