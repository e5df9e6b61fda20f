//! Fitting a user's classes, and judging the fit on shapes that it did not see.

use gestalt3d_geometry::quantile;
use rayon::prelude::*;

use super::{
    Tally,
    discriminant::{Discriminant, Row},
    example::{Example, SIZE_SPREAD, number_shapes},
    rendering::Rendered,
};
use crate::{
    Array, Calibration, Evidence, ForViews, Known, Result, fit_temperature,
    novelty::distance,
    vote::{greatest, mean},
};

const FOLDS: usize = 5;
/// What a class's rendered views weigh together, beside its examples.
const RENDERED_WEIGHT: f32 = 2.5;
/// The share of the trials that are called unknown.
const REJECTED: f32 = 0.04;
/// Real views differ more from rendered ones than those do from each other, so their limit is so much wider.
const REAL: f32 = 1.15;

/// With a class whose examples are all alike, the limit is at least this share of the distance between classes.
const NARROW: f32 = 0.7;

/// One class's examples.
struct Class<'a> {
    examples: &'a [Example],
    views: &'a [Rendered],
    /// A number for each example, which copies share.
    shapes: Vec<usize>,
    distinct: usize,
}

impl Class<'_> {
    /// The fit that leaves out an example or, for a class's only shape, the fit to everything.
    fn fold(&self, example: usize) -> usize {
        match self.distinct {
            1 => FOLDS,
            _ => self.shapes[example] % FOLDS,
        }
    }

    /// A view is left out with its mesh or, if that is the class's only shape, in turn.
    fn fold_of_view(&self, view: usize) -> usize {
        match self.distinct {
            1 => view % FOLDS,
            _ => self.fold(self.views[view].example),
        }
    }

    /// The index of each distinct shape's first example.
    fn firsts(&self) -> impl Iterator<Item = usize> {
        (0..self.distinct).filter_map(|shape| self.shapes.iter().position(|&s| s == shape))
    }
}

/// A sight of an object that one of the fits has not had.
struct Trial<'a> {
    pooled: &'a [f32],
    log_size: f32,
    class: usize,
    fold: usize,
    /// Of a rendered view: whether its viewpoint was told.
    is_view: Option<bool>,
}

/// A discriminant, each class's mean example, and then each class's mean view if any class has views.
struct Fit {
    discriminant: Discriminant,
    prototypes: Vec<Vec<f32>>,
}

pub(super) struct Lesson<'a> {
    classes: Vec<Class<'a>>,
    size: bool,
    /// A fit without each fold, and last a fit to everything.
    fits: Vec<Fit>,
    trials: Vec<Trial<'a>>,
    /// Calibrates the logits by shape, so that those by size can be added as independent evidence.
    gain: f32,
}

impl<'a> Lesson<'a> {
    pub fn new(examples: &[&'a [Example]], views: &'a [Vec<Rendered>], size: bool) -> Result<Self> {
        let classes = examples.par_iter().zip(views).map(|(&examples, views)| {
            let shapes = number_shapes(examples, size);
            let distinct = shapes.iter().max().map_or(0, |last| last + 1);
            Class {
                examples,
                views,
                shapes,
                distinct,
            }
        });
        let classes: Vec<_> = classes.collect();
        let fits = (0..=FOLDS).into_par_iter();
        let fits = fits.map(|left_out| fit(&classes, left_out, size));
        let mut lesson = Self {
            fits: fits.collect::<Result<_>>()?,
            trials: trials(&classes),
            classes,
            size: false,
            gain: 1.0,
        };
        (lesson.gain, lesson.size) = (lesson.temperature(|_| true).recip(), size);
        Ok(lesson)
    }

    fn weigh(&self, pooled: &[f32], log_size: f32, fold: usize) -> Evidence {
        (self.fits[fold].discriminant).weigh(pooled, self.size.then_some(log_size), self.gain)
    }

    fn evidence(&self, wanted: impl Fn(&Trial) -> bool) -> Vec<(Evidence, &Trial<'a>)> {
        let trials = self.trials.iter().filter(|trial| wanted(trial));
        trials
            .map(|t| (self.weigh(t.pooled, t.log_size, t.fold), t))
            .collect()
    }

    fn temperature(&self, wanted: impl Fn(&Trial) -> bool) -> f32 {
        fit_temperature(
            self.evidence(wanted)
                .iter()
                .map(|(evidence, trial)| (evidence, trial.class)),
        )
    }

    /// With `sizes`, a view's size counts wherever its unit can be told.
    pub fn calibration(&self, sizes: bool) -> Calibration {
        let is_view = |trial: &Trial| trial.is_view == Some(true);
        let for_views = self.trials.iter().any(is_view).then(|| ForViews {
            temperatures: vec![self.temperature(is_view); self.classes.len()],
            limits: None,
            sizes: (self.classes.iter().filter(|_| sizes))
                .map(|class| size_of_views(class.views))
                .collect(),
        });
        Calibration {
            temperature: self.temperature(|trial| !is_view(trial)),
            known: Some(self.known()),
            rejection: None,
            for_views,
        }
    }

    /// Examples that are all alike say nothing of how much their class varies. With such a class,
    /// an object is unknown only past most of the way from one class to the next.
    fn known(&self) -> Known {
        let (prototypes, classes) = (self.fits[FOLDS].prototypes.clone(), self.classes.len());
        let nearest = |features: &[f32], prototypes: &[Vec<f32>]| {
            prototypes
                .iter()
                .map(|own| distance(own, features))
                .fold(f32::MAX, f32::min)
        };
        let radius = |rendered: bool| {
            let trials = self
                .evidence(|trial| trial.is_view.is_some() == rendered)
                .into_iter();
            let first = if rendered { classes } else { 0 };
            reach(
                trials
                    .map(|(seen, trial)| {
                        nearest(
                            &seen.features,
                            &self.fits[trial.fold].prototypes[first..][..classes],
                        )
                    })
                    .collect(),
            )
        };
        let mut whole = radius(false);
        let is_narrow =
            |class: &Class| class.examples.iter().all(|e| e.is_like(&class.examples[0]));
        if self.classes.iter().any(is_narrow) {
            let gap = |own: usize| {
                nearest(&prototypes[own], &prototypes[..own])
                    .min(nearest(&prototypes[own], &prototypes[own + 1..classes]))
            };
            whole =
                whole.max(NARROW * quantile((0..classes).map(gap).collect(), 0.5).unwrap_or(0.0));
        }
        let mut radii = vec![whole.max(1e-6); classes];
        if prototypes.len() > classes {
            let of_views = (REAL * radius(true)).max(1e-6);
            radii.extend(self.classes.iter().map(|class| {
                if class.views.is_empty() {
                    whole.max(1e-6)
                } else {
                    of_views
                }
            }));
        }
        Known {
            prototypes,
            radii,
            limit: 1.0,
        }
    }

    /// For each class, what each example was taken for, and the count of that.
    pub fn marks(&self) -> impl Iterator<Item = (Vec<usize>, Tally)> {
        self.classes.iter().enumerate().map(|(truth, class)| {
            let answer =
                |pooled, log_size, fold| greatest(&self.weigh(pooled, log_size, fold).logits);
            let answers = class.examples.iter().enumerate();
            let answers = Vec::from_iter(
                answers.map(|(i, own)| answer(&own.pooled, own.log_size, class.fold(i))),
            );
            let right = class.firsts().filter(|&i| answers[i] == truth).count();
            let views = class.views.iter().enumerate();
            let tally = Tally {
                examples: answers.len(),
                distinct: class.distinct,
                right: (class.distinct > 1).then_some(right),
                views: class.views.len(),
                views_right: views
                    .filter(|(i, own)| {
                        answer(&own.pooled, own.log_size, class.fold_of_view(*i)) == truth
                    })
                    .count(),
            };
            (answers, tally)
        })
    }

    /// The fit to everything, as a network's weights.
    pub fn last_layer(&self) -> [(String, Array); 2] {
        self.fits[FOLDS].discriminant.arrays(self.gain, self.size)
    }
}

/// The distance that few objects will pass, by some trials' `distances`. The fewer those are, the wider it is set.
fn reach(distances: Vec<f32>) -> f32 {
    let count = distances.len().max(1) as f32;
    let mean = distances.iter().sum::<f32>() / count;
    let deviation = (distances
        .iter()
        .map(|own| (own - mean).powi(2))
        .sum::<f32>()
        / count)
        .sqrt();
    let tail = quantile(distances, 1.0 - REJECTED).unwrap_or(0.0);
    tail.max(mean + 1.75 * deviation) * (1.0 + 1.5 / count)
}

/// The median and the spread of the logarithm of the `views`' sizes.
fn size_of_views(views: &[Rendered]) -> [f32; 2] {
    let at =
        |share| quantile(views.iter().map(|view| view.log_size).collect(), share).unwrap_or(0.0);
    [at(0.5), ((at(0.84) - at(0.16)) / 2.0).hypot(SIZE_SPREAD)]
}

/// Fits all but one fold, or everything if `left_out` is [`FOLDS`].
fn fit(classes: &[Class], left_out: usize, size: bool) -> Result<Fit> {
    let stays = |fold: usize| left_out == FOLDS || fold != left_out;
    let (mut rows, mut of_examples, mut of_views) = (Vec::new(), Vec::new(), Vec::new());
    for (number, class) in classes.iter().enumerate() {
        let examples = class
            .examples
            .iter()
            .enumerate()
            .filter(|(i, _)| stays(class.fold(*i)));
        let draws = Vec::from_iter(examples.flat_map(|(_, example)| {
            example.encodings.rows().map(move |pooled| Row {
                pooled,
                log_size: example.log_size,
                class: number,
                weight: (example.encodings.shape[0] as f32).recip(),
                is_rendered: false,
            })
        }));
        let views = Vec::from_iter(
            class
                .views
                .iter()
                .enumerate()
                .filter(|(i, _)| stays(class.fold_of_view(*i))),
        );
        let weight =
            RENDERED_WEIGHT * draws.iter().map(|row| row.weight).sum::<f32>() / views.len() as f32;
        let views = Vec::from_iter(views.into_iter().map(|(_, view)| Row {
            pooled: &view.pooled,
            log_size: view.log_size,
            class: number,
            weight,
            is_rendered: true,
        }));
        of_examples.push(prototype(&draws, size));
        of_views.push(prototype(
            if views.is_empty() { &draws } else { &views },
            size,
        ));
        rows.extend(draws.into_iter().chain(views));
    }
    of_views.retain(|_| classes.iter().any(|class| !class.views.is_empty()));
    Ok(Fit {
        discriminant: Discriminant::new(&rows, classes.len())?,
        prototypes: [of_examples, of_views].concat(),
    })
}

fn prototype(rows: &[Row], size: bool) -> Vec<f32> {
    let mut features = mean(rows.iter().map(|row| row.pooled));
    features
        .extend(size.then(|| rows.iter().map(|row| row.log_size).sum::<f32>() / rows.len() as f32));
    features
}

/// Each distinct shape once, and each view. A class's only shape cannot be left out, so its views or simulated scans stand in.
fn trials<'a>(classes: &[Class<'a>]) -> Vec<Trial<'a>> {
    let mut trials = Vec::new();
    for (number, class) in classes.iter().enumerate() {
        for first in class.firsts() {
            let example = &class.examples[first];
            let sights = match class.distinct {
                1 if class.views.is_empty() => &example.scans[..],
                1 => &[],
                _ => std::slice::from_ref(&example.pooled),
            };
            trials.extend(sights.iter().map(|pooled| Trial {
                pooled,
                log_size: example.log_size,
                class: number,
                fold: class.fold(first),
                is_view: None,
            }));
        }
        trials.extend(class.views.iter().enumerate().map(|(i, view)| Trial {
            pooled: &view.pooled,
            log_size: view.log_size,
            class: number,
            fold: class.fold_of_view(i),
            is_view: Some(view.is_view),
        }));
    }
    trials
}
