//! Scoring a model through the same classifier that the command uses.

use anyhow::Result;
use gestalt3d_models::{Classifier, Evidence, Model, Prediction, UNKNOWN, random_stream};
use rayon::prelude::*;

use crate::{
    catalog::settings::Rotate,
    results::{
        record::{Mistake, Record},
        statistics::percent,
    },
    tasks::classify::exam::{Change, unless_unclear},
    training::{data::objects::Labelled, mixture::Sample},
};

const CONFIDENCE_BINS: usize = 15;

/// What a network made of an object, unless that was too small or flat, and the object's class.
pub type Sighting = (Option<Evidence>, usize);

/// A prediction, unless the object was too small or flat, and the object's class.
pub type Verdict = (Option<Prediction>, usize);

/// Each object as a user's shape: at a random pose, place and unit if the model takes those.
pub fn as_given(model: &Model, objects: &[Labelled]) -> Result<Vec<Sample>> {
    let change = match model.architecture().design().is_upright() {
        true => Change::Rotate(Rotate::None),
        false => Change::Move,
    };
    let samples = objects.par_iter().enumerate().map(|(number, object)| {
        let moved = change.apply(
            &object.prepared,
            &mut random_stream(0, "bundle", number as u64),
        )?;
        Ok(Sample::new(
            moved.map_or_else(|| object.prepared.cloud(), Ok)?,
            object.class,
        ))
    });
    samples.collect()
}

/// Shows each sample to the model.
pub fn look(model: &Model, samples: &[Sample]) -> Result<Vec<Sighting>> {
    let classifier = Classifier::new(model.clone())?;
    let sightings = samples.par_iter().map(|sample| {
        let classifier = match sample.up {
            Some(up) => classifier.clone().with_up(up.map(f64::from))?,
            None => classifier.clone(),
        };
        Ok((
            unless_unclear(classifier.evidence(&sample.cloud.clone().into()))?,
            sample.class,
        ))
    });
    sightings.collect()
}

/// The same without those that it cannot judge.
pub fn clear_sightings(model: &Model, samples: &[Sample]) -> Result<Vec<(Evidence, usize)>> {
    let sightings = look(model, samples)?.into_iter();
    Ok(sightings
        .filter_map(|(seen, class)| Some((seen?, class)))
        .collect())
}

/// A calibrated model's answers.
pub fn judge(model: &Model, objects: &[Labelled]) -> Result<Vec<Verdict>> {
    judge_samples(model, &as_given(model, objects)?)
}

/// The same for samples.
pub fn judge_samples(model: &Model, samples: &[Sample]) -> Result<Vec<Verdict>> {
    let sightings = look(model, samples)?.into_iter();
    Ok(sightings
        .map(|(seen, class)| (seen.map(|seen| Prediction::new(model, &seen)), class))
        .collect())
}

/// The percentage whose likeliest class is their own, whether or not they are unknown.
pub fn nearest_class(classes: &[String], verdicts: &[Verdict]) -> f64 {
    percent((verdicts.iter()).map(|(answer, class)| {
        answer
            .as_ref()
            .is_some_and(|a| a.scores[0].0 == classes[*class])
    }))
}

/// The percentage that get their own class's label. `unknown`, or no label, is wrong.
pub fn accuracy(classes: &[String], verdicts: &[Verdict]) -> f64 {
    percent(
        verdicts
            .iter()
            .map(|(answer, class)| answer.as_ref().is_some_and(|a| a.label == classes[*class])),
    )
}

/// The mean gap between confidence and accuracy over bins of confidence, in percent.
pub fn calibration_error(classes: &[String], verdicts: &[Verdict]) -> f64 {
    let (mut gaps, mut count) = ([0.0; CONFIDENCE_BINS], 0.0);
    for (answer, class) in verdicts {
        if let Some(Prediction {
            confidence, scores, ..
        }) = answer
        {
            let bin = ((confidence * CONFIDENCE_BINS as f32) as usize).min(CONFIDENCE_BINS - 1);
            gaps[bin] += f64::from(*confidence) - f64::from(scores[0].0 == classes[*class]);
            count += 1.0;
        }
    }
    100.0 * gaps.iter().map(|gap| gap.abs()).sum::<f64>() / f64::max(count, 1.0)
}

/// Fills `record`, whose classes are the model's, from the `verdicts` on `objects`.
pub fn tally(record: &mut Record, objects: &[Labelled], verdicts: &[Verdict]) {
    let classes = record.classes.clone();
    record.classes.push(UNKNOWN.into());
    record.confusion = vec![vec![0; record.classes.len()]; record.classes.len()];
    for (object, (answer, class)) in objects.iter().zip(verdicts) {
        let label = answer.as_ref().map(|answer| &answer.label);
        let predicted = classes
            .iter()
            .position(|name| Some(name) == label)
            .unwrap_or(classes.len());
        record.confusion[*class][predicted] += 1;
        if predicted != *class {
            record.mistakes.push(Mistake {
                name: object.name.clone(),
                class: *class,
                predicted,
            });
        }
    }
    let share = |is: fn(&Prediction) -> bool| {
        percent(
            verdicts
                .iter()
                .map(|(answer, _)| answer.as_ref().is_some_and(is)),
        )
    };
    record.value = accuracy(&classes, verdicts);
    record.metric = "accuracy of the label that `classify` gives".into();
    record.data.scored = objects.len();
    record.note("nearest_class", nearest_class(&classes, verdicts));
    record.note("unknown", share(Prediction::is_unknown));
    record.note("unclear", 100.0 - share(|_| true));
    record.note("calibration_error", calibration_error(&classes, verdicts));
}
