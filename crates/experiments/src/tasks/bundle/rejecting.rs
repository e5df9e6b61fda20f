//! Training with one more class, for all that is none of the model's. Its output then moves into the calibration.

use anyhow::Result;
use gestalt3d_models::{Architecture, Array, Arrays, Calibration, Model, Rejection, UNKNOWN};

use crate::{
    catalog::plan::Plan,
    results::history::History,
    training::{
        data::objects::Objects,
        mixture::Mixture,
        runner::{Runner, Trial},
    },
};

/// Trains a model of the classes of `objects` on a `mixture`, in which the class after those is unknown. A `start` may
/// lack some of the classes, and the cues. The model's rejection has no limits yet.
pub fn train(
    runner: &Runner,
    plan: &Plan,
    (objects, mixture): (&Objects, &Mixture),
    name: Option<String>,
    start: Option<&Model>,
) -> Result<(Model, History)> {
    let (settings, design) = (&plan.settings, &plan.settings.design);
    let mut wider = objects.clone();
    wider.classes.push(UNKNOWN.into());
    wider
        .orientations
        .extend(settings.learns_headings().then_some(1));
    let wider = wider.architecture(design)?;
    let start = start
        .map(|start| resized(start, wider.clone()))
        .transpose()?;
    let trial = Trial {
        seed: settings.training.seed,
        name,
        start: start.as_ref(),
        sha256: &objects.copy.sha256,
    };
    let (model, history) = runner.train_by(plan, wider, trial, |job| {
        job.train_with(
            |step| mixture.batch(job.settings, step),
            |trainer, batch, (labels, others)| trainer.step_among(batch, labels, others),
        )
    })?;
    let last_row = |name: &str| {
        let Array { shape, values } = &model.weights()[name];
        values[values.len() - values.len() / shape[0]..].to_vec()
    };
    let (mut calibration, mut rejection) = (Calibration::default(), Rejection::default());
    (rejection.weights, rejection.bias) = (last_row("classes.weight"), last_row("classes.bias")[0]);
    calibration.rejection = Some(rejection);
    let model = resized(&model, objects.architecture(design)?)?;
    Ok((model.with_calibration(calibration)?, history))
}

/// The weights of `model` in another `architecture` of the same layers. Classes are matched by name, and whatever is new is 0.
fn resized(model: &Model, architecture: Architecture) -> Result<Model> {
    let before = model.architecture().classes();
    let weights = architecture.parameters().into_iter().map(|parameter| {
        let (old, shape) = (&model.weights()[&parameter.name], parameter.shape);
        let mut values = vec![0.0; shape.iter().product()];
        let width = values.len() / shape[0];
        for (number, row) in values.chunks_mut(width).enumerate() {
            let number = match parameter.name.starts_with("classes.") {
                true => before
                    .iter()
                    .position(|name| *name == architecture.classes()[number]),
                false => Some(number),
            };
            let source = number.and_then(|number| {
                old.values
                    .chunks(old.values.len() / old.shape[0])
                    .nth(number)
            });
            (row.iter_mut().zip(source.unwrap_or_default())).for_each(|(value, old)| *value = *old);
        }
        (parameter.name, Array { shape, values })
    });
    let weights = Arrays::from_iter(weights);
    Ok(Model::new(architecture, weights, model.provenance.clone())?)
}

#[cfg(test)]
mod tests {
    use gestalt3d_geometry::{Cloud, random_rotation};
    use gestalt3d_models::{Classifier, Design};

    use super::*;

    #[test]
    fn new_classes_and_cues_change_no_old_class_s_logit() {
        let before = Model::open("modelnet40").unwrap();
        let (Design::Graph(mut net), classes) = (
            before.architecture().design().clone(),
            before.architecture().classes(),
        ) else {
            panic!("not a graph");
        };
        net.cues = true;
        let fewer = vec!["new".into(), classes[8].clone(), classes[2].clone()];
        let after = resized(
            &before,
            Architecture::new(Design::Graph(net), fewer, Vec::new()).unwrap(),
        )
        .unwrap();
        let cloud = Cloud::from_points((0..300).map(|seed| random_rotation(seed)[0]).collect())
            .unwrap()
            .into();
        let [before, after] = [before, after].map(|model| {
            let classifier = Classifier::new(model)
                .unwrap()
                .with_up([0.0, 1.0, 0.0])
                .unwrap();
            classifier.evidence(&cloud).unwrap().logits
        });
        let expected = [0.0, before[8], before[2]];
        assert!(
            after
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).abs() < 1e-4),
            "{after:?} {expected:?}"
        );
    }
}
