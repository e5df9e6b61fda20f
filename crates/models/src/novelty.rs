//! Telling that an object is of none of a model's classes.

use gestalt3d_geometry::quantile;
use serde::{Deserialize, Serialize};

use crate::Evidence;

/// The share of validation objects that are called unknown by their angle.
const REJECTED: f32 = 0.015;
/// Fewer validation objects say little of so thin a tail, and the limit is then set half as far again.
const ENOUGH: usize = 200;

/// A network's output for all that is none of its classes, and how sure of a class the network must be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rejection {
    /// The output's weight for each of the last features.
    pub weights: Vec<f32>,
    /// Its bias.
    pub bias: f32,
    /// Where an object becomes unknown.
    pub limits: Limits,
}

/// An object is unknown if either of its two [doubts](Rejection::doubts) is above its limit.
pub type Limits = [f32; 2];

impl Rejection {
    /// How low the greatest logit is, which tells a shape of another class, and how far the extra output is above that
    /// logit, which tells a non-object.
    pub fn doubts(&self, evidence: &Evidence) -> [f32; 2] {
        let greatest = evidence.logits.iter().copied().fold(f32::MIN, f32::max);
        [
            -greatest,
            dot(&self.weights, &evidence.features) + self.bias - greatest,
        ]
    }

    /// From 0 to 2, and 1 where the nearer of the `limits` is reached.
    pub(crate) fn novelty(&self, evidence: &Evidence, limits: Limits) -> f32 {
        let [first, second] = self.doubts(evidence);
        let excess = (first - limits[0]).max(second - limits[1]);
        2.0 / (1.0 + (-excess).exp())
    }
}

/// The training objects, in the space of a network's last features.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Known {
    /// One for each class, and perhaps then another for each. Without `radii`, they are of unit length.
    pub prototypes: Vec<Vec<f32>>,
    /// For each prototype, the length in which distances from it are measured. Empty where angles are measured instead.
    pub radii: Vec<f32>,
    /// An object of greater [novelty](Self::novelty) is unknown.
    pub limit: f32,
}

impl Known {
    /// One direction for each class of the `training` objects, and as yet no limit.
    pub fn around<'a>(training: impl IntoIterator<Item = (&'a [f32], usize)>) -> Self {
        let mut sums: Vec<Vec<f32>> = Vec::new();
        for (features, class) in training {
            sums.resize(sums.len().max(class + 1), vec![0.0; features.len()]);
            for (sum, value) in sums[class].iter_mut().zip(unit(features)) {
                *sum += value;
            }
        }
        Self {
            prototypes: sums.iter().map(|sum| unit(sum)).collect(),
            radii: Vec::new(),
            limit: f32::MAX,
        }
    }

    /// The distance from `features` to the nearest prototype or, without radii, one less the cosine between them.
    pub fn novelty(&self, features: &[f32]) -> f32 {
        self.novelty_among(features, |_| true)
    }

    /// The same for the prototypes whose indices are `wanted`.
    pub(crate) fn novelty_among(&self, features: &[f32], wanted: impl Fn(usize) -> bool) -> f32 {
        let direction = unit(features);
        let prototypes = self
            .prototypes
            .iter()
            .enumerate()
            .filter(|(index, _)| wanted(*index));
        let novelties = prototypes.map(|(index, prototype)| match self.radii.get(index) {
            Some(radius) => distance(prototype, features) / radius,
            None => 1.0 - dot(prototype, &direction),
        });
        novelties.fold(f32::MAX, f32::min)
    }

    /// With the limit that 1.5% of these validation objects' `novelties` pass.
    #[must_use]
    pub fn limited(self, novelties: Vec<f32>) -> Self {
        let margin = if novelties.len() < ENOUGH { 1.5 } else { 1.0 };
        let limit = quantile(novelties, 1.0 - REJECTED).map_or(self.limit, |tail| tail * margin);
        Self { limit, ..self }
    }
}

pub(crate) fn distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b) * (a - b))
        .sum::<f32>()
        .sqrt()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn unit(vector: &[f32]) -> Vec<f32> {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter().map(|value| value / length).collect()
}
