use std::f64::consts::PI;

use gestalt3d_models::{
    Architecture, Arrays, Batch, Scores,
    backend::{Parameter, Role},
    require_within,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tch::Tensor;

use crate::{
    Device, Error, Label, PatchTargets, Precision, Result,
    adamw::AdamW,
    backend::Backend,
    dropout::Masks,
    kernels,
    loss::loss,
    muon, patchwise,
    weights::{self, Tensors, to_array, to_tensors},
};

/// The share of the steps over which the learning rate rises.
const WARM_UP: f64 = 0.03;
const FIRST_MOMENT: &str = "first/";
const SECOND_MOMENT: &str = "second/";

/// How a network is trained: AdamW, with a warm-up and then a cosine decay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Training {
    /// Seeds the starting weights, dropout, and the choice and augmentation of samples.
    pub seed: u64,
    /// Samples seen in all, rounded up to whole batches.
    pub samples: u64,
    /// Samples a step.
    pub batch: usize,
    /// The peak learning rate.
    pub learning_rate: f64,
    /// Decoupled decay of matrices and filters.
    pub weight_decay: f64,
    /// The share of each target that is spread over all outputs.
    pub label_smoothing: f64,
    /// The orientation loss's share of the loss. `None` for a network without orientation outputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gamma: Option<f64>,
    /// Whether the matrices between the input and the scores take Muon's steps in place of AdamW's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub muon: bool,
    /// The activations' number format.
    pub precision: Precision,
}

impl Training {
    /// AdamW on batches of 32, with seed 0, a weight decay of 0.05 and label smoothing of 0.1.
    pub fn new(samples: u64, learning_rate: f64) -> Self {
        Self {
            seed: 0,
            samples,
            batch: 32,
            learning_rate,
            weight_decay: 0.05,
            label_smoothing: 0.1,
            gamma: None,
            muon: false,
            precision: Precision::Auto,
        }
    }

    /// Its settings as a file has them, together with those that a file leaves out by default.
    pub fn keys(&self) -> Value {
        let mut tree = json!(self);
        tree["muon"] = self.muon.into();
        tree
    }

    /// Refuses settings that are out of range.
    pub fn validate(&self) -> Result<()> {
        require_within("samples", self.samples, 1..=1_000_000_000_000)?;
        require_within("batch", self.batch, 2..=4096)?;
        require_within(
            "learning_rate",
            self.learning_rate,
            1e-12..=f64::from(f32::MAX),
        )?;
        require_within("weight_decay", self.weight_decay, 0.0..=100.0)?;
        require_within("label_smoothing", self.label_smoothing, 0.0..=0.9)?;
        Ok(require_within(
            "gamma",
            self.gamma.unwrap_or(0.0),
            0.0..=1.0,
        )?)
    }

    /// The number of steps.
    pub fn steps(&self) -> u64 {
        self.samples.div_ceil(self.batch as u64)
    }

    fn rate(&self, step: u64) -> f64 {
        let done = (step as f64 + 0.5) / self.steps() as f64;
        self.learning_rate * (done / WARM_UP).min(0.5 + 0.5 * (PI * done).cos())
    }
}

/// A step's loss, which a GPU may still be computing.
#[must_use = "a diverged run is noticed only by reading the loss"]
pub struct Loss {
    value: Tensor,
    step: u64,
}

impl Loss {
    /// Waits for the value. One that is not finite is an error.
    pub fn value(self) -> Result<f64> {
        match self.value.f_double_value(&[])? {
            loss if loss.is_finite() => Ok(loss),
            loss => Err(Error::Diverged {
                step: self.step,
                loss,
            }),
        }
    }
}

/// A network in training.
pub struct Trainer {
    architecture: Architecture,
    training: Training,
    device: Device,
    weights: Tensors,
    /// The trained `weights`. They share storage.
    optimised: Vec<(Parameter, AdamW)>,
    masks: Masks,
    steps_done: u64,
}

impl Trainer {
    /// Starts from seeded random weights.
    pub fn new(architecture: Architecture, training: Training, device: Device) -> Result<Self> {
        let mut state = weights::initial(&architecture, training.seed);
        for (name, mut array) in state.clone() {
            array.values.fill(0.0);
            state.insert(format!("{FIRST_MOMENT}{name}"), array.clone());
            state.insert(format!("{SECOND_MOMENT}{name}"), array);
        }
        Self::resume(architecture, training, device, &state, 0)
    }

    /// Carries on from a [`Self::state`] that was taken after `steps_done` steps.
    pub fn resume(
        architecture: Architecture,
        training: Training,
        device: Device,
        state: &Arrays,
        steps_done: u64,
    ) -> Result<Self> {
        training.validate()?;
        architecture.check(state)?;
        let mut tensors = to_tensors(state, device)?;
        let (mut weights, mut optimised) = (Tensors::new(), Vec::new());
        for parameter in architecture.parameters() {
            let mut take = |prefix: &str| {
                let name = format!("{prefix}{}", parameter.name);
                let tensor = tensors
                    .remove(&name)
                    .filter(|t| weights::shape(t) == parameter.shape);
                let problem = "is missing or misshapen".into();
                tensor.ok_or(gestalt3d_models::Error::Weights { name, problem })
            };
            let value = take("")?.set_requires_grad(parameter.role.is_trained());
            if parameter.role.is_trained() {
                let decays = parameter.role == Role::Weight;
                let optimiser = AdamW {
                    value: value.shallow_clone(),
                    first: take(FIRST_MOMENT)?,
                    second: take(SECOND_MOMENT)?,
                    weight_decay: if decays { training.weight_decay } else { 0.0 },
                };
                optimised.push((parameter.clone(), optimiser));
            }
            weights.insert(parameter.name, value);
        }
        let masks = Masks::new(training.seed);
        Ok(Self {
            architecture,
            training,
            device,
            weights,
            optimised,
            masks,
            steps_done,
        })
    }

    /// Learns from one `batch`, made by this network's design, with a label for each object.
    pub fn step(&mut self, batch: &Batch, labels: &[Label]) -> Result<Loss> {
        self.step_among(batch, labels, &vec![Vec::new(); labels.len()])
    }

    /// The same where each object may as well be of some `others` than its label's class.
    pub fn step_among(
        &mut self,
        batch: &Batch,
        labels: &[Label],
        others: &[Vec<usize>],
    ) -> Result<Loss> {
        self.architecture.check_batch(batch)?;
        let classes = self.architecture.classes().len();
        let mut named = labels
            .iter()
            .map(|l| &l.class)
            .chain(others.iter().flatten());
        if batch.size < 2
            || [labels.len(), others.len()] != [batch.size; 2]
            || named.any(|&class| class >= classes)
        {
            let problem =
                format!("it needs two objects or more, each with a class under {classes}");
            return Err(Error::Batch(problem));
        }
        let (gamma, smoothing) = (
            self.training.gamma.unwrap_or(0.0),
            self.training.label_smoothing,
        );
        self.descend(batch, |architecture, scores| {
            loss(
                architecture,
                &scores.classes,
                scores.orientations.as_ref(),
                labels,
                others,
                gamma,
                smoothing,
            )
        })
    }

    /// Learns from one `batch` of rooms, made by this scene network's design, with `targets` for each patch.
    pub fn step_on_patches(&mut self, batch: &Batch, targets: &PatchTargets) -> Result<Loss> {
        self.architecture.check_batch(batch)?;
        let (patches, classes) = (batch.scene.patches(), self.architecture.classes().len());
        if patches < 2
            || targets.centers.len() != patches
            || targets.classes.len() != patches * classes
        {
            return Err(Error::Batch(
                "it needs two patches or more, each with its targets".into(),
            ));
        }
        self.descend(batch, |_, scores| patchwise::loss(scores, targets))
    }

    fn descend(
        &mut self,
        batch: &Batch,
        loss: impl FnOnce(&Architecture, &Scores<Tensor>) -> Tensor,
    ) -> Result<Loss> {
        let kind = self.training.precision.kind(self.device);
        let training = Some((&mut self.masks, self.steps_done));
        let mut backend = Backend::new(&self.weights, self.device, kind, training);
        let value = loss(
            &self.architecture,
            &self.architecture.forward(&mut backend, batch),
        );

        let trained = Vec::from_iter(self.optimised.iter().map(|(_, state)| &state.value));
        let gradients = kernels::gradients(&value, &trained, &backend.cuts, batch)?;
        let rate = self.training.rate(self.steps_done);
        self.steps_done += 1;
        tch::no_grad(|| {
            for ((parameter, optimiser), gradient) in self.optimised.iter_mut().zip(&gradients) {
                let (name, rate) = (&parameter.name, rate * parameter.rate);
                let scores = ["classes", "orientations", "centers"]
                    .iter()
                    .any(|head| name.starts_with(head));
                if self.training.muon && gradient.dim() > 1 && !scores {
                    muon::update(optimiser, gradient, rate, kind);
                } else {
                    optimiser.update(gradient, rate, self.steps_done, self.device);
                }
            }
        });
        Ok(Loss {
            value: value.detach(),
            step: self.steps_done,
        })
    }

    /// The steps taken so far.
    pub fn steps_done(&self) -> u64 {
        self.steps_done
    }

    /// The current weights. Any that are not finite are an error.
    pub fn weights(&self) -> Result<Arrays> {
        let arrays = self
            .weights
            .iter()
            .map(|(name, tensor)| Ok((name.clone(), to_array(tensor)?)));
        let weights = arrays.collect::<Result<_>>()?;
        self.architecture.check(&weights)?;
        Ok(weights)
    }

    /// The weights and the optimiser's moments: all that [`Self::resume`] needs.
    pub fn state(&self) -> Result<Arrays> {
        let mut state = self.weights()?;
        for (Parameter { name, .. }, optimiser) in &self.optimised {
            state.insert(format!("{FIRST_MOMENT}{name}"), to_array(&optimiser.first)?);
            state.insert(
                format!("{SECOND_MOMENT}{name}"),
                to_array(&optimiser.second)?,
            );
        }
        Ok(state)
    }
}
