//! What teaching keeps of one of a user's objects, and which of those are copies of each other.

use std::sync::Arc;

use gestalt3d_geometry::{Cloud, Damage, Mesh, Point, Shape};

use crate::{
    Array, Classifier, Cues, Prepared, Result, classifier::intake::proportions, fingerprint,
    novelty::distance, vote::mean,
};

/// The simulated scans of an example, and their noise as a share of its diameter.
const SCANS: usize = 2;
const NOISE: f32 = 0.003;
/// Objects of one class are taken to differ in size by at least this share.
pub(super) const SIZE_SPREAD: f32 = 0.05;

/// What [`Classifier::teach`] needs of one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// `[draws, features]`.
    pub(super) encodings: Array,
    /// The draws' mean, and their variance about it, summed over the features.
    pub(super) pooled: Vec<f32>,
    variance: f32,
    proportions: [f32; 3],
    /// How far sampling alone could move those.
    play: f32,
    /// The pooled vectors of simulated scans, each from one side.
    pub(super) scans: Vec<Vec<f32>>,
    pub(super) log_size: f32,
    pub(super) fingerprint: u64,
    /// A mesh is kept to be rendered, with the turn that stands it upright.
    pub(super) mesh: Option<(Arc<Mesh>, [Point; 3])>,
}

impl Classifier {
    /// Looks at one of a user's objects, for a model that [can be taught](Self::require_teachable).
    pub fn example(&self, shape: &Shape) -> Result<Example> {
        self.require_teachable()?;
        let sample = self.sample(shape)?;
        // Later shapes may come without the cues that the examples have.
        let prepare = |sample: &Cloud| -> Result<_> {
            Ok(Prepared {
                cues: Cues::default(),
                ..self.prepare(sample)?
            })
        };
        let object = prepare(&sample)?;
        let scan = |pass: usize| {
            let side = Damage::OneSide.apply(&sample, pass as u64)?;
            let side = prepare(&Damage::Noise(NOISE).apply(&side, pass as u64)?);
            // One side of a sparse cloud may be too little to judge.
            self.encode_pass(side.as_ref().unwrap_or(&object), pass)
        };
        let encodings = self.encode(&object)?;
        let pooled = mean(encodings.rows());
        let squares = encodings.rows().map(|row| distance(row, &pooled).powi(2));
        Ok(Example {
            variance: squares.sum::<f32>() / (encodings.shape[0] - 1) as f32,
            pooled,
            encodings,
            proportions: proportions(&object.points),
            play: 0.004 + 0.4 / (sample.len() as f32).sqrt(),
            scans: (0..SCANS).map(scan).collect::<Result<_>>()?,
            log_size: object.log_size(),
            fingerprint: fingerprint(shape),
            mesh: match shape {
                Shape::Mesh(mesh) => Some((Arc::new(mesh.clone()), self.level)),
                Shape::Cloud(_) => None,
            },
        })
    }
}

impl Example {
    /// Whether the network sees no more difference than between two single draws of one shape.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        distance(&self.pooled, &other.pooled).powi(2) <= self.variance + other.variance
    }

    /// Whether this could be `other` turned, sampled again or jittered and, without `size`, scaled.
    fn is_copy_of(&self, other: &Self, size: bool) -> bool {
        let mut pairs = self.proportions.iter().zip(other.proportions);
        (!size || (self.log_size - other.log_size).abs() <= SIZE_SPREAD)
            && pairs.all(|(a, b)| (a - b).abs() <= self.play + other.play)
            && self.is_like(other)
    }
}

/// A number for each example, which its copies share. They count up from 0.
///
/// Each is compared with the first of every set of copies, so that a slow change does not join all.
pub(super) fn number_shapes(examples: &[Example], size: bool) -> Vec<usize> {
    let (mut firsts, mut numbers) = (Vec::new(), Vec::new());
    for example in examples {
        let copied = firsts
            .iter()
            .position(|&first| example.is_copy_of(first, size));
        numbers.push(copied.unwrap_or(firsts.len()));
        firsts.extend(copied.is_none().then_some(example));
    }
    numbers
}
