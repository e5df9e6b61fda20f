//! What makes a network's scores honest: a temperature, and a limit to what it knows.

use serde::{Deserialize, Serialize};

use crate::{
    Evidence, Known, Limits, Rejection,
    vote::{greatest, softmax},
};

/// Settings that are fitted after training, on objects that the network did not train on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Calibration {
    /// Logits are divided by this.
    pub temperature: f32,
    /// What the training objects looked like, to tell what is unknown.
    pub known: Option<Known>,
    /// Takes its place in a network that was trained on what is unknown.
    pub rejection: Option<Rejection>,
    /// What differs for a sensor's [view](Evidence::is_view) of an object.
    pub for_views: Option<ForViews>,
}

impl Default for Calibration {
    fn default() -> Self {
        Self {
            temperature: 1.0,
            known: None,
            rejection: None,
            for_views: None,
        }
    }
}

/// A view is less clear than a whole shape, and has a calibration of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ForViews {
    /// For each class, the temperature when that class is the likeliest.
    pub temperatures: Vec<f32>,
    /// In place of [`Rejection::limits`].
    pub limits: Option<Limits>,
    /// Of known parts: the mean and the deviation of [`Evidence::log_size`] in each one's views. Otherwise empty.
    pub sizes: Vec<[f32; 2]>,
}

/// The temperature at which the mean confidence on `validation` objects is their accuracy. Unlike the
/// likeliest temperature, it is not swayed by a few sure mistakes. One right and one wrong answer are
/// added, so a perfect score is not taken for certainty.
pub fn fit_temperature<'a>(validation: impl IntoIterator<Item = (&'a Evidence, usize)>) -> f32 {
    let validation = Vec::from_iter(validation);
    let right = validation
        .iter()
        .filter(|(evidence, class)| greatest(&evidence.logits) == *class);
    let accuracy = (right.count() + 1) as f32 / (validation.len() + 2) as f32;
    let excess = |temperature: f32| {
        let chances = validation
            .iter()
            .map(|(evidence, _)| softmax(&evidence.logits, temperature));
        chances
            .map(|chances| f64::from(chances[greatest(&chances)] - accuracy))
            .sum::<f64>()
    };
    let (mut low, mut high) = (1e-2_f32, 1e6_f32);
    for _ in 0..24 {
        let middle = (low * high).sqrt();
        *(if excess(middle) > 0.0 {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    low
}
