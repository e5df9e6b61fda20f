//! Training batches: fresh objects, augmentations, pairs and patches for every step.

use std::{array, time::Duration};

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use gestalt3d_models::{Batch, View, random_stream};
use gestalt3d_networks::Label;
use rand::{Rng, distr::weighted::WeightedIndex};
use rayon::prelude::*;

use crate::{objects::Labelled, settings::Settings};

/// Makes the batch of any step from the seed and the step's number alone.
pub struct Feed<'a> {
    objects: &'a [Labelled],
    settings: &'a Settings,
    chances: WeightedIndex<f64>,
    /// The CPU time that batches have taken, over all threads.
    pub busy: Duration,
}

impl<'a> Feed<'a> {
    /// Draws from `objects`, of which there must be some.
    pub fn new(objects: &'a [Labelled], settings: &'a Settings) -> Result<Self> {
        let classes = objects
            .iter()
            .map(|object| object.class + 1)
            .max()
            .unwrap_or(0);
        let mut sizes = vec![0.0_f64; classes];
        objects.iter().for_each(|object| sizes[object.class] += 1.0);
        let chances = objects
            .iter()
            .map(|o| sizes[o.class].powf(-settings.sampling.balance));
        Ok(Self {
            objects,
            settings,
            chances: WeightedIndex::new(chances)?,
            busy: Duration::ZERO,
        })
    }

    /// The batch of step number `step`, counted from 0.
    pub fn batch(&mut self, step: u64) -> Result<(Batch, Vec<Label>)> {
        let mut random = random_stream(self.settings.training.seed, "batch", step);
        let samples: Vec<_> = (0..self.settings.training.batch)
            .map(|_| {
                (
                    &self.objects[random.sample(&self.chances)],
                    self.view(&mut random),
                )
            })
            .collect();
        let inputs = samples.par_iter().map(|(object, view)| {
            let start = ThreadTime::now();
            let input = self.settings.design.input(&object.prepared, view);
            Ok((input.with_context(|| object.name.clone())?, start.elapsed()))
        });
        let (inputs, times): (Vec<_>, Vec<_>) = inputs.collect::<Result<_>>()?;

        let start = ThreadTime::now();
        let batch = inputs.into_iter().collect();
        self.busy += times.into_iter().sum::<Duration>() + start.elapsed();
        let labels = samples.iter().map(|(o, view)| Label {
            class: o.class,
            rotation: view.rotation,
        });
        Ok((batch, labels.collect()))
    }

    /// Mirroring swaps left and right before the object is turned, so its heading stays as it is.
    fn view(&self, random: &mut impl Rng) -> View {
        let sampling = &self.settings.sampling;
        let mut stretch = array::from_fn(|_| {
            (1.0 + sampling.stretch).powf(random.random_range(-1.0..=1.0)) as f32
        });
        if sampling.mirror && random.random() {
            stretch[0] *= -1.0;
        }
        let shift = sampling.shift.unwrap_or(0);
        View {
            stretch,
            rotation: random.random_range(0..self.settings.design.rotations()),
            shift: array::from_fn(|_| random.random_range(-shift..=shift)),
            pairs: sampling.training_pairs,
            seed: random.random(),
        }
    }
}
