//! What an object's size says of its class, beside the network.

use crate::{Architecture, Model};

/// To a model in metres, an object is unknown if it is this many times too small, or too large, for its class. A view may show
/// only a part of an object, such as a car's back.
const IMPOSSIBLE: [f32; 2] = [2.5, 1.5];
/// The ratios between the units of a part's mesh and of a scan, the likeliest first.
const UNITS: [f32; 7] = [1.0, 1e3, 1e-3, 1e2, 1e-2, 10.0, 0.1];
/// A unit fits if it makes a view at most this many times smaller, or larger, than any part's.
const FITS: [f32; 2] = [2.0, 1.4];

/// The default model's classes that are never small enough to stand on a table.
const LARGE: [&str; 25] = [
    "airplane",
    "bathtub",
    "bed",
    "bench",
    "bookshelf",
    "car",
    "chair",
    "curtain",
    "desk",
    "door",
    "dresser",
    "mantel",
    "night_stand",
    "person",
    "piano",
    "range_hood",
    "sink",
    "sofa",
    "stairs",
    "stool",
    "table",
    "tent",
    "toilet",
    "tv_stand",
    "wardrobe",
];

/// Whether a class is one of furniture, vehicles and the like.
pub(super) fn is_large(class: &str) -> bool {
    LARGE.contains(&class)
}

/// A network that takes any unit cannot tell a box from a dresser by its size, but a scene can. Only the default model's
/// kind is affected, since a user who chose `furniture` may be naming models of furniture.
pub(super) fn rule_out_large(architecture: &Architecture, logits: &mut [f32]) {
    let design = architecture.design();
    if design.takes_cues() && !design.is_upright() && !architecture.is_taught() {
        let least = logits.iter().copied().fold(f32::MAX, f32::min);
        let large = logits
            .iter_mut()
            .zip(architecture.classes())
            .filter(|(_, class)| is_large(class));
        large.for_each(|(logit, _)| *logit = least);
    }
}

/// How far a size lies outside those of the training objects of a `class`. Past 1 it is impossible.
pub(super) fn oddness(model: &Model, class: usize, log_size: Option<f32>) -> f32 {
    match (model.log_sizes.get(class), log_size) {
        (Some(&[least, most]), Some(size)) if !model.architecture().is_taught() => {
            ((least - size) / IMPOSSIBLE[0].ln()).max((size - most) / IMPOSSIBLE[1].ln())
        }
        _ => f32::MIN,
    }
}

/// The logarithm of a view's likelihood under each part's mean and deviation of `sizes`. There are none if no unit fits.
///
/// The tails are long, as Student's are, so that a part that is largely hidden is not ruled out.
pub(super) fn likelihoods(sizes: &[[f32; 2]], log_size: f32) -> Vec<f32> {
    let fits = |size: &f32| {
        sizes
            .iter()
            .any(|[mean, _]| (mean - FITS[0].ln()..mean + FITS[1].ln()).contains(size))
    };
    let size = UNITS.iter().map(|unit| log_size + unit.ln()).find(fits);
    let of = |size: f32| {
        sizes.iter().map(move |[mean, deviation]| {
            -2.0 * (((size - mean) / deviation).powi(2) / 2.0).ln_1p() - deviation.ln()
        })
    };
    size.into_iter().flat_map(of).collect()
}
