//! Calibrating a model on objects that it did not train on.

use anyhow::Result;
use gestalt3d_datasets::FURNITURE;
use gestalt3d_geometry::quantile;
use gestalt3d_models::{
    Evidence, ForViews, Known, Limits, Model, Rejection, Vote, fit_temperature, random_stream,
};

use super::judge::{as_given, clear_sightings};
use crate::{
    catalog::settings::Wear,
    training::{data::objects::Labelled, mixture::Sample, wear},
};

/// The training objects of a class that make its prototype.
const PROTOTYPE_OBJECTS: usize = 100;
/// For each of the two doubts, the share of the validation objects that pass its limit.
pub type Rejected = [f32; 2];
const CAUTIOUS: Rejected = [0.01, 0.01];

type Sightings = Vec<(Evidence, usize)>;

/// What a model makes of validation objects, each as it is and once damaged as in training.
pub struct Rehearsal {
    known: Known,
    rejection: Option<Rejection>,
    /// Each class's least and greatest size, in a model that uses size.
    log_sizes: Vec<[f32; 2]>,
    clean: Sightings,
    damaged: Sightings,
}

impl Rehearsal {
    /// The prototypes and the sizes come from `training`, which is sorted by class.
    pub fn new(
        model: &Model,
        training: &[Labelled],
        validation: &[Labelled],
        wear: Option<&Wear>,
    ) -> Result<Self> {
        let classes = training.chunk_by(|a, b| a.class == b.class);
        let some = classes.flat_map(|class| {
            class
                .iter()
                .step_by(class.len().div_ceil(PROTOTYPE_OBJECTS))
        });
        // A model that rejects by an output of its own needs no prototypes.
        let is_needed =
            model.calibration().rejection.is_none() || model.architecture().design().is_metric();
        let training = &as_given(model, &Vec::from_iter(some.filter(|_| is_needed).cloned()))?;
        let (architecture, seen) = (model.architecture(), clear_sightings(model, training)?);
        let mut log_sizes = vec![[f32::MAX, f32::MIN]; architecture.classes().len()];
        for (size, class) in seen
            .iter()
            .filter_map(|(seen, class)| Some((seen.log_size?, *class)))
        {
            log_sizes[class] = [log_sizes[class][0].min(size), log_sizes[class][1].max(size)];
        }
        log_sizes.retain(|_| architecture.design().is_metric());

        let mut damaged = Vec::new();
        for (wear, (object, number)) in wear.into_iter().cycle().zip(validation.iter().zip(0..)) {
            let random = &mut random_stream(0, "rehearse", number);
            let prepared =
                wear::apply(wear, architecture.design(), &object.prepared, random)?.into();
            damaged.push(Labelled {
                prepared,
                ..object.clone()
            });
        }
        Ok(Self {
            known: Known::around(
                seen.iter()
                    .map(|(seen, class)| (&seen.features[..], *class)),
            ),
            rejection: model.calibration().rejection.clone(),
            log_sizes,
            clean: clear_sightings(model, &as_given(model, validation)?)?,
            damaged: clear_sightings(model, &as_given(model, &damaged)?)?,
        })
    }

    fn sightings(&self) -> impl Iterator<Item = &(Evidence, usize)> {
        self.clean.iter().chain(&self.damaged)
    }

    fn doubts<'a>(
        &self,
        sightings: impl IntoIterator<Item = &'a (Evidence, usize)>,
    ) -> Vec<[f32; 2]> {
        let sightings = sightings.into_iter();
        sightings
            .filter_map(|(evidence, _)| Some(self.rejection.as_ref()?.doubts(evidence)))
            .collect()
    }

    /// `model`, which is this rehearsal's, with a temperature and cautious limits from the `pooled` ones.
    pub fn calibrate(&self, model: Model, pooled: &[&Self]) -> Result<Model> {
        let mut calibration = model.calibration().clone();
        calibration.temperature = temperature(pooled.iter().flat_map(|own| own.sightings()));
        if let Some(rejection) = &mut calibration.rejection {
            let doubts = pooled.iter().flat_map(|own| own.doubts(own.sightings()));
            rejection.limits = limits(&Vec::from_iter(doubts), CAUTIOUS);
        } else {
            let novelties = (pooled.iter()).flat_map(|own| {
                own.sightings()
                    .map(|(seen, _)| own.known.novelty(&seen.features))
            });
            calibration.known = Some(self.known.clone().limited(novelties.collect()));
        }
        Ok(model
            .with_log_sizes(self.log_sizes.clone())
            .with_calibration(calibration)?)
    }

    /// A calibrated `model` with the limits at which so many of the undamaged objects are `rejected`.
    pub fn tighten(&self, model: Model, rejected: Rejected) -> Result<Model> {
        let mut calibration = model.calibration().clone();
        if let Some(rejection) = &mut calibration.rejection {
            rejection.limits = limits(&self.doubts(&self.clean), rejected);
        }
        Ok(model.with_calibration(calibration)?)
    }

    /// A calibrated `model` with a calibration for views. Furniture's temperature comes from `real` regions
    /// alone, and that of the other classes from all kinds of `views`.
    pub fn calibrate_views(
        &self,
        model: Model,
        views: &[Sample],
        real: &[Sample],
        rejected: Rejected,
    ) -> Result<Model> {
        let [views, real] = [views, real].map(|samples| clear_sightings(&model, samples));
        let [views, real] = [views?, real?]
            .map(|all| Vec::from_iter(all.into_iter().filter(|(seen, _)| seen.is_view)));
        let classes = model.architecture().classes();
        let is_furniture = |class: usize| FURNITURE.contains(&classes[class].as_str());
        let named_so =
            |(seen, _): &&(Evidence, usize)| is_furniture(Vote::new([&seen.logits[..]]).class());
        let of_furniture = temperature(real.iter().filter(named_so));
        let of_others = temperature(views.iter().chain(&real).filter(|seen| !named_so(seen)));

        let mut for_views = ForViews::default();
        for_views.temperatures = Vec::from_iter((0..classes.len()).map(|class| {
            if is_furniture(class) {
                of_furniture
            } else {
                of_others
            }
        }));
        let doubts = self.doubts(&views);
        // Much real furniture is seen as one flat patch, which a model of nothing else must not lose to the walls.
        for_views.limits = Some(match (0..classes.len()).all(is_furniture) {
            true => quantiles(&doubts, rejected),
            false => limits(&doubts, rejected),
        });
        let mut calibration = model.calibration().clone();
        calibration.for_views = Some(for_views);
        Ok(model.with_calibration(calibration)?)
    }
}

/// However many objects that costs, one whose likeliest output is the extra one is unknown.
fn limits(doubts: &[[f32; 2]], rejected: Rejected) -> Limits {
    let [first, second] = quantiles(doubts, rejected);
    [first, second.min(0.0)]
}

fn quantiles(doubts: &[[f32; 2]], rejected: Rejected) -> Limits {
    [0, 1].map(|doubt| {
        quantile(
            doubts.iter().map(|own| own[doubt]).collect(),
            1.0 - rejected[doubt],
        )
        .unwrap_or(0.0)
    })
}

fn temperature<'a>(sightings: impl Iterator<Item = &'a (Evidence, usize)>) -> f32 {
    fit_temperature(sightings.map(|(evidence, class)| (evidence, *class)))
}
