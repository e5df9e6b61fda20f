//! Training on several sources at once, each of which makes a fresh sample whenever it is asked.

use std::time::Duration;

use anyhow::{Result, bail};
use cpu_time::ThreadTime;
use gestalt3d_geometry::{Cloud, Point, Sphere, random_rotation};
use gestalt3d_models::{Batch, Design, random_stream};
use gestalt3d_networks::Label;
use rand::{Rng, RngCore, seq::IndexedRandom};
use rayon::prelude::*;

use super::{data::objects::Labelled, feed, wear};
use crate::catalog::settings::{Settings, Wear};

/// A source that has given nothing usable so many times in a row is empty.
const ATTEMPTS: usize = 1000;

/// Any stream of random numbers.
pub type Random<'a> = &'a mut dyn RngCore;

/// One object with z up, as a classifier would be given it.
#[derive(Clone)]
pub struct Sample {
    /// Its points in random order, with the sensor as their viewpoint if they are a view.
    pub cloud: Cloud,
    /// The vertical that the classifier is told, if any.
    pub up: Option<Point>,
    /// The index of its class.
    pub class: usize,
    /// Other classes that it may as well be of, where its label is too coarse to tell.
    pub others: Vec<usize>,
    /// As [`Labelled::heading`].
    pub heading: Option<f32>,
}

impl Sample {
    /// A `cloud` of just one `class`, whose vertical is not told.
    pub fn new(cloud: Cloud, class: usize) -> Self {
        Self {
            cloud,
            up: None,
            class,
            others: Vec::new(),
            heading: None,
        }
    }

    /// A prepared object, as it is.
    pub fn of(object: &Labelled) -> Result<Self> {
        Ok(Self {
            heading: object.heading,
            ..Self::new(object.prepared.cloud()?, object.class)
        })
    }
}

/// Makes a sample or, when that comes to nothing, none.
pub type Draw<'a> = dyn Fn(Random) -> Result<Option<Sample>> + Sync + 'a;

/// One source of samples.
pub struct Part<'a> {
    /// How often it is drawn from, beside the others.
    pub share: f64,
    /// How its samples are damaged.
    pub wear: Wear,
    /// How far they are stretched in training.
    pub stretch: f64,
    /// The chance that the vertical is told.
    pub up: f64,
    /// Makes its samples.
    pub draw: Box<Draw<'a>>,
}

impl<'a> Part<'a> {
    /// Its samples are now and then thinned, are hardly stretched, and have their vertical told half the time.
    pub fn new(share: f64, draw: impl Fn(Random) -> Result<Option<Sample>> + Sync + 'a) -> Self {
        Self {
            share,
            wear: Wear {
                thinned: 0.3,
                sparse: 0.12,
                strays: 0.04,
                ..Wear::default()
            },
            stretch: 0.04,
            up: 0.5,
            draw: Box::new(draw),
        }
    }

    /// A damaged sample, with such cues as a user's file may have.
    pub fn sample(&self, design: &Design, mut random: Random) -> Result<Sample> {
        let least = if design.is_metric() { 12 } else { 64 };
        for _ in 0..ATTEMPTS {
            let Some(sample) = (self.draw)(random)?.filter(|sample| sample.cloud.len() >= least)
            else {
                continue;
            };
            let seen_from = sample.cloud.viewpoint();
            let cloud = wear::damage(&self.wear, design, sample.cloud, &mut random)?;
            let Ok(sphere) = Sphere::around(cloud.points()) else {
                continue;
            };
            // A file may have lost its viewpoint, and the zero of its frame may then lie anywhere.
            let range = if random.random_bool(0.25) {
                30_f32.powf(random.random())
            } else {
                0.0
            };
            let way = random_rotation(random.random())[0];
            let zero = cloud
                .to_global([0, 1, 2].map(|i| sphere.center[i] + range * sphere.radius * way[i]));
            let viewpoint = seen_from
                .filter(|_| random.random_bool(0.72))
                .unwrap_or(zero);
            // A vertical is a little off, or far off where a tilted camera's own axis is given for it.
            let tilt = if random.random_bool(0.06) { 0.7 } else { 0.05 };
            let [x, y] = random.random::<[f32; 2]>().map(|x| tilt * (2.0 * x - 1.0));
            let is_told = random.random_bool(self.up) && !design.is_upright();
            return Ok(Sample {
                cloud: cloud.with_viewpoint(viewpoint),
                up: is_told.then_some([x, y, 1.0]),
                ..sample
            });
        }
        bail!("a source of training samples has none with {least} points")
    }
}

/// The labels of a batch, and the [other classes](Sample::others) of each.
pub type Labels = (Vec<Label>, Vec<Vec<usize>>);

/// Parts that are drawn from by their shares.
pub struct Mixture<'a> {
    /// The parts.
    pub parts: Vec<Part<'a>>,
    /// For each class with a heading, the axis that runs from left to right through its common pose.
    pub left_right_axes: Vec<usize>,
}

impl Mixture<'_> {
    /// So many samples, which depend on the `purpose` alone.
    pub fn samples(&self, design: &Design, purpose: &str, count: usize) -> Result<Vec<Sample>> {
        let draw = |number: usize| {
            let random = &mut random_stream(0, purpose, number as u64);
            self.parts
                .choose_weighted(random, |part| part.share)?
                .sample(design, random)
        };
        (0..count).into_par_iter().map(draw).collect()
    }

    /// The batch of step number `step`, and the CPU time that it took.
    pub fn batch(&self, settings: &Settings, step: u64) -> Result<(Batch, Labels, Duration)> {
        let (design, size) = (&settings.design, settings.training.batch as u64);
        let inputs = (step * size..(step + 1) * size)
            .into_par_iter()
            .map(|number| {
                let start = ThreadTime::now();
                let random = &mut random_stream(settings.training.seed, "mixture", number);
                let part = self.parts.choose_weighted(random, |part| part.share)?;
                let sample = part.sample(design, random)?;
                let axis = self.left_right_axes.get(sample.class).copied().unwrap_or(0);
                let view = feed::random_view(settings, part.stretch, axis, random);
                let input =
                    design.input(&design.prepare_with_cues(sample.cloud, sample.up)?, &view)?;
                let label = feed::label(settings, sample.class, sample.heading, &view);
                Ok(((input, start.elapsed()), (label, sample.others)))
            });
        let ((inputs, times), labels): ((Vec<_>, Vec<_>), _) = inputs.collect::<Result<_>>()?;
        Ok((
            inputs.into_iter().collect(),
            labels,
            times.into_iter().sum(),
        ))
    }
}
