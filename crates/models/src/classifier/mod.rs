//! From a shape to a label.

mod explain;
mod intake;
mod prediction;
mod scene;
mod size;
mod spill;
mod strays;
mod teach;
mod vertical;
mod views;

use std::{f32::consts::TAU, sync::Arc};

use gestalt3d_geometry::{Point, Shape, leveling};
use rand::Rng;

pub use explain::Explanation;
pub use intake::{Unclear, proportions};
pub use prediction::{Evidence, Prediction, UNKNOWN};
pub use scene::NamedObject;
pub use teach::{Example, Tally, Taught};
pub use vertical::Vertical;
pub use views::{Joining, Views};

use crate::{
    Architecture, Array, Batch, Design, Error, Inference, Model, Passes, Prepared, Result, View,
    Vote, random_stream,
    vote::{greatest, mean, softmax},
};

/// A network that draws pairs or patches votes over this many draws.
const DRAWS: usize = 5;

/// A model that is ready to name shapes. Clones share its weights, and any thread may use one.
#[derive(Clone)]
pub struct Classifier {
    network: Arc<Inference>,
    /// Turns the input's vertical to z.
    level: [Point; 3],
    /// Whether that vertical is more than a guess.
    knows_up: bool,
    seed: u64,
}

impl Classifier {
    /// Assumes that z is up, and takes 0 for its seed. A detector's model is an error.
    pub fn new(model: Model) -> Result<Self> {
        if model.box_size.is_some() {
            return Err(Error::Unsuited("is a detector's: use it with `detect`"));
        }
        if model.architecture().names_rooms() {
            return Err(Error::Unsuited(
                "names whole rooms: use it with `classify --scene`",
            ));
        }
        Ok(Self {
            network: Arc::new(Inference::new(model)),
            level: leveling([0.0, 0.0, 1.0])?,
            knows_up: false,
            seed: 0,
        })
    }

    /// For shapes whose vertical is `up`. A bare direction counts as [known](Vertical::Known).
    pub fn with_up(self, up: impl Into<Vertical>) -> Result<Self> {
        let up = up.into();
        Ok(Self {
            level: leveling(up.direction())?,
            knows_up: matches!(up, Vertical::Known(_)),
            ..self
        })
    }

    /// With another seed for its samples. One shape and one seed always give one answer.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The model.
    pub fn model(&self) -> &Model {
        self.network.model()
    }

    /// Whether it takes lengths for metres. Its examples are then in one unit, so their size can be
    /// [taught](Self::teach).
    pub fn is_metric(&self) -> bool {
        self.design().is_metric()
    }

    /// Names one object: a mesh, or a cloud of any size. One that is too small or too flat to judge
    /// gives [`Error::Unclear`].
    pub fn classify(&self, shape: &Shape) -> Result<Prediction> {
        Ok(Prediction::new(self.model(), &self.evidence(shape)?))
    }

    /// What the network makes of a shape, before calibration.
    pub fn evidence(&self, shape: &Shape) -> Result<Evidence> {
        self.examine(&self.take(shape)?)
    }

    fn examine(&self, object: &Prepared) -> Result<Evidence> {
        let mut evidence = self.weigh(&self.encode(object)?);
        evidence.is_view = object.cues.sensor.is_some();
        evidence.log_size = Some(object.log_size());
        // The network learned that a viewpoint may be false, and that hardly a bowl is a perfect sphere within. But
        // no ball is hollow towards the sensor.
        let class = |name| {
            self.architecture()
                .classes()
                .iter()
                .position(|own| own == name)
        };
        if let (Some(ball), Some(bowl)) = (class("ball"), class("bowl"))
            && greatest(&evidence.logits) == ball
            && object.is_dish()
        {
            evidence.logits.swap(ball, bowl);
        }
        Ok(evidence)
    }

    /// The shape's pooled vector: the mean over the draws or, of a voxel network, the unturned one.
    pub fn embedding(&self, shape: &Shape) -> Result<Vec<f32>> {
        let mut encodings = self.encode(&self.take(shape)?)?;
        if self.passes() != Passes::Draws {
            encodings.values.truncate(encodings.shape[1]);
        }
        Ok(mean(encodings.rows()))
    }

    /// The same classifier for shapes whose z is assumed to be up.
    fn plain(&self) -> Self {
        Self {
            level: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            knows_up: false,
            ..self.clone()
        }
    }

    fn architecture(&self) -> &Architecture {
        self.model().architecture()
    }

    fn design(&self) -> &Design {
        self.architecture().design()
    }

    fn passes(&self) -> Passes {
        self.design().traits().passes
    }

    fn require_pooling(&self) -> Result<()> {
        match self.passes() {
            Passes::Turns(_) => Err(Error::Unsuited(
                "is a voxel network, whose features change with the heading: use one such as `everyday` or `furniture`",
            )),
            Passes::Draws => Ok(()),
        }
    }

    /// The input for one rotation or draw.
    fn input(&self, object: &Prepared, pass: usize) -> Result<Batch> {
        let view = View {
            rotation: pass % self.design().rotations(),
            seed: random_stream(self.seed, "pass", pass as u64).random(),
            ..View::default()
        };
        let batch = self.design().input(object, &view)?;
        self.architecture().check_batch(&batch)?;
        Ok(batch)
    }

    /// The pooled vector of one pass.
    fn encode_pass(&self, object: &Prepared, pass: usize) -> Result<Vec<f32>> {
        let (batch, ops) = (self.input(object, pass)?, &mut self.network.ops());
        Ok(self.architecture().encode(ops, &batch).values)
    }

    /// `[passes, features]`.
    fn encode(&self, object: &Prepared) -> Result<Array> {
        let passes = match self.passes() {
            Passes::Turns(count) => count,
            Passes::Draws => DRAWS,
        };
        let mut values = Vec::new();
        for pass in 0..passes {
            values.extend(self.encode_pass(object, pass)?);
        }
        Ok(Array {
            shape: vec![passes, values.len() / passes],
            values,
        })
    }

    /// The passes' vote.
    fn weigh(&self, encodings: &Array) -> Evidence {
        let ops = &mut self.network.ops();
        let features = self.architecture().features(ops, encodings);
        let scores = self.architecture().score(ops, &features);
        let vote = Vote::new(scores.classes.rows());
        Evidence {
            heading: (scores.orientations).and_then(|outputs| self.heading(vote.class(), &outputs)),
            features: mean(features.rows()),
            logits: vote.logits,
            ..Evidence::default()
        }
    }

    /// Pass r showed the object turned by r steps more. The heading is the circular mean of what
    /// every pass says, within the turn after which its class looks the same.
    fn heading(&self, class: usize, outputs: &Array) -> Option<f32> {
        let own = self
            .architecture()
            .orientation_outputs(class)
            .filter(|own| own.len() > 1)?;
        let (count, mut sum) = (own.len() as f32, [0.0; 2]);
        for (pass, logits) in outputs.rows().enumerate() {
            for (step, chance) in softmax(&logits[own.clone()], 1.0).into_iter().enumerate() {
                let (sin, cos) = (TAU * (step as f32 - pass as f32) / count).sin_cos();
                sum = [sum[0] + chance * sin, sum[1] + chance * cos];
            }
        }
        Some(sum[0].atan2(sum[1]).rem_euclid(TAU) * count / self.design().rotations() as f32)
    }
}
