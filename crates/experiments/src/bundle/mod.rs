//! The models inside the `gestalt3d` command: trained, calibrated, and scored as a user meets them.

mod furniture;
pub mod judge;
mod street;
pub mod unseen;

use std::{collections::BTreeMap, f32::consts::TAU};

use anyhow::{Context as _, Result};
use gestalt3d_datasets::{Dataset, Split};
use gestalt3d_geometry::{Cloud, Shape, rotation_about_z, transform};
use gestalt3d_models::{Classifier, Design, Model, random_stream};
use rand::Rng;
use rayon::prelude::*;

use crate::{
    checkpoint::History,
    cli::Context,
    collection::Collection,
    headings,
    objects::{Labelled, Objects},
    plan::Plan,
    record::Record,
    settings::HeldOut,
    trials::Runner,
    wear::Wear,
};
use judge::{Rehearsal, accuracy, judge, percent, tally};

/// Trains and calibrates a model, unless a `trained` one is given, and scores it. With `withheld`, a
/// quarter of the classes are kept from it.
pub fn run(
    runner: &Runner,
    plan: &Plan,
    withheld: bool,
    trained: Option<(Model, History)>,
) -> Result<(Model, Record)> {
    let (context, dataset, settings) = (runner.context, plan.cell.dataset, &plan.settings);
    let collection = Collection::load(context, dataset, &settings.design)?;
    if dataset.folds().is_some() {
        return across_folds(runner, plan, &collection);
    }
    let mut objects = collection.divide(settings.scoring.split, None)?;
    drop(collection);
    if dataset == Dataset::ModelNet40 {
        restore_order(context, dataset, &settings.design, &mut objects.held_out)?;
    }
    let unseen = withheld
        .then(|| unseen::withhold(&mut objects))
        .transpose()?;
    let on_test = settings.scoring.split == HeldOut::Test;
    let mut meshes = Vec::new();
    if dataset == Dataset::ModelNet10Views {
        let (mut training, test): (Vec<_>, _) = furniture::meshes(context)?
            .into_iter()
            .partition(|mesh| mesh.split == Split::Train);
        let is_held_out = |name: &String| {
            objects
                .held_out
                .iter()
                .any(|view| view.name.starts_with(name))
        };
        meshes = if on_test {
            test
        } else {
            training
                .extract_if(.., |mesh| is_held_out(&mesh.name))
                .collect()
        };
        if trained.is_none() {
            objects.training =
                furniture::training_set(&training, &objects.classes, &settings.design)?;
        }
    }
    let (mut model, history) = match trained {
        Some(trained) => trained,
        None => train(runner, plan, &mut objects)?,
    };

    let mut record =
        Record::unscored(plan, model.architecture(), &[history], objects.copy.clone())?;
    match &unseen {
        Some(unseen) => unseen::measure(&model, &objects, unseen, &mut record)?,
        None => {
            tally(
                &mut record,
                &objects.held_out,
                &judge(&model, &objects.held_out)?,
            );
            model.provenance.accuracy = on_test.then_some(record.value);
        }
    }
    if !meshes.is_empty() {
        furniture::measure(&model, &meshes, &mut record)?;
    }
    if plan.cell.method.has_orientation() && dataset.is_aligned() {
        record.note(
            "heading_within_15_degrees",
            headings_found(&model, &objects.held_out)?,
        );
    }
    Ok((model, record.of_one_trial()))
}

/// Puts small clouds' points back in their files' order, so that the classifier draws from them just
/// as it does for the command.
fn restore_order(
    context: &Context,
    dataset: Dataset,
    design: &Design,
    objects: &mut [Labelled],
) -> Result<()> {
    let stored = context.search.find(dataset)?.read(|shape| match shape {
        Shape::Cloud(cloud) if cloud.len() <= design.points() => {
            design.prepare_sample(cloud).map(Some)
        }
        _ => Ok(None),
    })?;
    let mut stored = BTreeMap::from_iter(
        stored
            .into_iter()
            .filter_map(|object| Some((object.name, object.value?))),
    );
    for object in objects {
        if let Some(prepared) = stored.remove(&object.name) {
            object.prepared = prepared.into();
        }
    }
    Ok(())
}

/// Keeps the last tenth of each class's training objects out of training, and calibrates on them.
fn train(runner: &Runner, plan: &Plan, objects: &mut Objects) -> Result<(Model, History)> {
    let settings = &plan.settings;
    if plan.cell.method.has_orientation() {
        headings::supply(
            objects,
            Some(plan.cell.dataset),
            settings.design.rotations(),
        )?;
    }
    let (mut training, mut validation) = (Vec::new(), Vec::new());
    for class in objects.training.chunk_by(|a, b| a.class == b.class) {
        let shapes = Vec::from_iter(class.chunk_by(|a, b| a.name == b.name));
        let (front, back) = shapes.split_at(shapes.len() - shapes.len() / 10);
        training.extend(front.concat());
        validation.extend(back.concat());
    }
    objects.copy.trained_on = training.len();
    objects.training = training;
    let (model, history) = runner.train(plan, objects, settings.training.seed, None, None)?;
    let rehearsal = Rehearsal::new(
        &model,
        &objects.training,
        &validation,
        settings.sampling.wear.as_ref(),
    )?;
    Ok((rehearsal.calibrate(model, &[&rehearsal])?, history))
}

/// Sydney has too few objects to spare any. A twin is trained without each fold and scored on it, with
/// the other twins' calibration. The model itself trains on every fold, and takes the calibration of all.
fn across_folds(runner: &Runner, plan: &Plan, collection: &Collection) -> Result<(Model, Record)> {
    let seed = plan.settings.training.seed;
    // Real scans come with their own damage.
    let wear = plan.settings.sampling.wear.as_ref().map(|wear| Wear {
        dim: wear.dim,
        ..Wear::default()
    });
    let (mut twins, mut histories) = (Vec::new(), Vec::new());
    for fold in collection.folds(plan.settings.scoring.split) {
        let objects = collection.divide(plan.settings.scoring.split, fold)?;
        let (model, history) = runner.train(
            plan,
            &objects,
            seed,
            fold.map(|fold| format!("fold{fold}")),
            None,
        )?;
        let rehearsal =
            Rehearsal::new(&model, &objects.training, &objects.held_out, wear.as_ref())?;
        twins.push((objects, model, rehearsal));
        histories.push(history);
    }
    let rehearsals = Vec::from_iter(twins.iter().map(|(.., rehearsal)| rehearsal));
    let (mut scored, mut verdicts, mut dim) = (Vec::new(), Vec::new(), Vec::new());
    for (number, (objects, model, rehearsal)) in twins.iter().enumerate() {
        let others = [&rehearsals[..number], &rehearsals[number + 1..]].concat();
        let model = rehearsal.calibrate(model.clone(), &others)?;
        verdicts.extend(judge(&model, &objects.held_out)?);
        dim.extend(judge(&model, &street::dimmed(&objects.held_out))?);
        scored.extend_from_slice(&objects.held_out);
    }

    let mut all = twins.first().context("the dataset has no fold")?.0.clone();
    all.training.append(&mut all.held_out);
    all.training.sort_by_key(|object| object.class);
    all.copy.trained_on = all.training.len();
    let (model, history) = runner.train(plan, &all, seed, None, None)?;
    let mut model =
        Rehearsal::new(&model, &all.training, &[], None)?.calibrate(model, &rehearsals)?;
    histories.insert(0, history);
    let mut record = Record::unscored(plan, model.architecture(), &histories, all.copy)?;
    tally(&mut record, &scored, &verdicts);
    record.note("without_intensity", accuracy(&all.classes, &dim));
    street::abroad(runner.context, &model, &mut record)?;
    model.provenance.accuracy = Some(record.value);
    Ok((model, record.of_one_trial()))
}

/// The percentage of objects, turned at random, that get their class and their turn, up to symmetry.
fn headings_found(model: &Model, objects: &[Labelled]) -> Result<f64> {
    let (classifier, architecture) = (Classifier::new(model.clone())?, model.architecture());
    let found = objects.par_iter().enumerate().map(|(number, object)| {
        let turn = random_stream(0, "heading", number as u64).random_range(0.0..TAU);
        let points = transform(object.prepared.cloud()?.points(), rotation_about_z(turn));
        let answer =
            judge::unless_unclear(classifier.classify(&Cloud::from_points(points)?.into()))?;
        let answer = answer.filter(|answer| answer.label == architecture.classes()[object.class]);
        let outputs = architecture
            .orientation_outputs(object.class)
            .map_or(1, |own| own.len());
        let period = 360.0 * outputs as f32 / architecture.design().rotations() as f32;
        let truth = (turn + object.heading.unwrap_or(0.0)).to_degrees();
        let error = answer
            .map(|answer| (answer.heading_degrees.unwrap_or(truth) - truth).rem_euclid(period));
        Ok(error.is_some_and(|error| error.min(period - error) <= 15.0))
    });
    Ok(percent(found.collect::<Result<Vec<_>>>()?))
}
