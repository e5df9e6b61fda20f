//! A classifier's answer.

use super::size;
use crate::{
    Model,
    vote::{greatest, softmax},
};

/// The label of an object that is far from everything that a model was trained on.
pub const UNKNOWN: &str = "unknown";

/// What a network makes of an object, over all its passes and before calibration.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// One for each class.
    pub logits: Vec<f32>,
    /// The last layer before those.
    pub features: Vec<f32>,
    /// As [`Prediction::heading_degrees`], in radians.
    pub heading: Option<f32>,
    /// Whether the network knew the points for one view from a known place.
    pub is_view: bool,
    /// The logarithm of the points' root-mean-square distance from their centroid, in the shape's unit.
    pub log_size: Option<f32>,
}

/// What an object is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The likeliest class, or [`UNKNOWN`].
    pub label: String,
    /// The chance that the likeliest class is right, given that the object is of one of the classes.
    pub confidence: f32,
    /// Every class with its chance, the likeliest first.
    pub scores: Vec<(String, f32)>,
    /// How far the object is from the training objects, from a calibrated model. Past 1 it is unknown.
    pub novelty: Option<f32>,
    /// From a model with orientation outputs: the turn about the vertical, anticlockwise from above,
    /// that takes the class's common pose to this object's.
    pub heading_degrees: Option<f32>,
}

impl Prediction {
    /// Applies the `model`'s calibration to `evidence` from that model.
    pub fn new(model: &Model, evidence: &Evidence) -> Self {
        let (calibration, classes) = (model.calibration(), model.architecture().classes());
        let for_views = calibration.for_views.as_ref().filter(|_| evidence.is_view);
        let temperature = for_views.map_or(calibration.temperature, |own| {
            own.temperatures[greatest(&evidence.logits)]
        });
        let mut logits = evidence.logits.clone();
        if let (Some(views), Some(size)) = (for_views, evidence.log_size) {
            let by_size = size::likelihoods(&views.sizes, size);
            (logits.iter_mut().zip(by_size)).for_each(|(logit, more)| *logit += temperature * more);
        }
        let winner = greatest(&logits);
        let mut scores = Vec::from_iter(classes.iter().cloned().zip(softmax(&logits, temperature)));
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (class, confidence) = scores.first().cloned().unwrap_or_default();

        let by_output = calibration.rejection.as_ref().map(|rejection| {
            let limits = for_views.and_then(|own| own.limits);
            rejection.novelty(evidence, limits.unwrap_or(rejection.limits))
        });
        // Size alone can make a class win, so the shape must then be like that very class.
        let by_size = model.architecture().was_taught_size();
        let by_prototypes = calibration.known.as_ref().map(|known| {
            let wanted = |index| !by_size || index % classes.len() == winner;
            known.novelty_among(&evidence.features, wanted) / known.limit.max(1e-6)
        });
        let oddness = size::oddness(model, winner, evidence.log_size);
        let novelty = by_output
            .or(by_prototypes)
            .map(|novelty| novelty.max(oddness));
        Self {
            label: if novelty > Some(1.0) {
                UNKNOWN.into()
            } else {
                class
            },
            confidence,
            scores,
            novelty,
            heading_degrees: evidence.heading.map(f32::to_degrees),
        }
    }

    /// An answer without a novelty or a heading.
    pub(crate) fn of(label: &str, confidence: f32, scores: Vec<(String, f32)>) -> Self {
        Self {
            label: label.into(),
            confidence,
            scores,
            novelty: None,
            heading_degrees: None,
        }
    }

    /// Whether the object is unlike all the classes. [`Self::scores`] still has the nearest.
    pub fn is_unknown(&self) -> bool {
        self.novelty
            .map_or(self.label == UNKNOWN, |novelty| novelty > 1.0)
    }
}
