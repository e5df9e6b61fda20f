//! Training batches: fresh objects, augmentations, pairs and patches for every step.

use std::{array, time::Duration};

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use gestalt3d_models::{Batch, View, random_stream};
use gestalt3d_networks::Label;
use rand::{Rng, distr::weighted::WeightedIndex};
use rayon::prelude::*;

use super::{
    data::objects::{Labelled, Objects, steps},
    wear,
};
use crate::catalog::settings::{Settings, Wear};

/// Makes the batch of any step from the seed and the step's number alone.
pub struct Feed<'a> {
    objects: &'a Objects,
    settings: &'a Settings,
    chances: WeightedIndex<f64>,
    /// The CPU time that batches have taken, over all threads.
    pub busy: Duration,
}

impl<'a> Feed<'a> {
    /// Draws from the training objects only.
    pub fn new(objects: &'a Objects, settings: &'a Settings) -> Result<Self> {
        let mut sizes = vec![0.0_f64; objects.classes.len()];
        for object in &objects.training {
            sizes[object.class] += 1.0;
        }
        let chance = |object: &Labelled| sizes[object.class].powf(-settings.sampling.balance);
        let chances = WeightedIndex::new(objects.training.iter().map(chance))?;
        Ok(Self {
            objects,
            settings,
            chances,
            busy: Duration::ZERO,
        })
    }

    /// The batch of step number `step`, counted from 0.
    pub fn batch(&mut self, step: u64) -> Result<(Batch, Vec<Label>)> {
        let mut random = random_stream(self.settings.training.seed, "batch", step);
        let samples: Vec<_> = (0..self.settings.training.batch)
            .map(|_| self.sample(&mut random))
            .collect();
        let inputs = samples.par_iter().map(|(object, view)| {
            let start = ThreadTime::now();
            let input = self.input(object, view);
            Ok((input.with_context(|| object.name.clone())?, start.elapsed()))
        });
        let (inputs, times): (Vec<_>, Vec<_>) = inputs.collect::<Result<_>>()?;

        let start = ThreadTime::now();
        let batch = inputs.into_iter().collect();
        self.busy += times.into_iter().sum::<Duration>() + start.elapsed();
        let labels = (samples.iter())
            .map(|(object, view)| label(self.settings, object.class, object.heading, view));
        Ok((batch, labels.collect()))
    }

    fn input(&self, object: &Labelled, view: &View) -> Result<Batch> {
        let design = &self.settings.design;
        let wear = self.settings.sampling.wear.as_ref();
        let Some(chances) = wear.filter(|&chances| *chances != Wear::default()) else {
            return Ok(design.input(&object.prepared, view)?);
        };
        let worn = wear::apply(
            chances,
            design,
            &object.prepared,
            &mut random_stream(view.seed, "wear", 0),
        )?;
        Ok(design.input(&worn, view)?)
    }

    fn sample(&self, random: &mut impl Rng) -> (&'a Labelled, View) {
        let object = &self.objects.training[random.sample(&self.chances)];
        let (stretch, axis) = (
            self.settings.sampling.stretch,
            self.objects.left_right_axes[object.class],
        );
        (object, random_view(self.settings, stretch, axis, random))
    }
}

/// An object is stretched by up to `stretch` and mirrored along its `left_right` axis as it is stored, and then turned.
pub fn random_view(
    settings: &Settings,
    stretch: f64,
    left_right: usize,
    random: &mut impl Rng,
) -> View {
    let sampling = &settings.sampling;
    let mut view = View::default();
    view.stretch = array::from_fn(|_| (1.0 + stretch).powf(random.random_range(-1.0..=1.0)) as f32);
    if sampling.mirror && random.random() {
        view.stretch[left_right] *= -1.0;
    }
    let shift = sampling.shift.unwrap_or(0);
    view.rotation = random.random_range(0..settings.design.rotations());
    view.shift = array::from_fn(|_| random.random_range(-shift..=shift));
    (view.patches, view.triangles) = (sampling.training_patches, sampling.training_triangles);
    view.seed = random.random();
    view
}

/// What an object of this `class` and `heading` is in a `view`.
pub fn label(settings: &Settings, class: usize, heading: Option<f32>, view: &View) -> Label {
    let mirrored = view.stretch.iter().any(|&factor| factor < 0.0);
    let steps = heading.map_or(0, |heading| {
        steps(heading, settings.design.rotations(), mirrored)
    });
    Label {
        class,
        rotation: view.rotation + steps,
    }
}
