//! The `street` model, which trains on every fold and so is scored by twins.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use gestalt3d_datasets::{Dataset, Split};
use gestalt3d_models::{Model, Prepared};

use super::{
    judge::{accuracy, judge, tally},
    material::Extras,
    non_objects::any,
    real::Side,
    rehearsal::Rehearsal,
    rejecting, roadside,
};
use crate::{
    catalog::{plan::Plan, run::Bundle, settings::Wear},
    results::record::Record,
    tasks::scene::streets,
    training::{
        context::Context,
        data::{
            collection::Collection,
            objects::{Labelled, Objects},
        },
        mixture::{Mixture, Part, Sample},
        runner::Runner,
    },
};

/// Sydney has too few objects to spare any. A twin is trained without each fold and scored on it, with
/// the other twins' calibration. The model itself trains on every fold, and takes the calibration of all.
pub fn run(runner: &Runner, plan: &Plan) -> Result<(Model, Record)> {
    let collection = Collection::load(runner.context, plan.dataset(), &plan.settings.design)?;
    let extras = Extras::load(runner.context, Bundle::Street)?;
    let classes = collection
        .divide(plan.settings.scoring.split, Some(1))?
        .classes;
    let (mut labelled, mut unlabelled) = (Vec::new(), Vec::new());
    let frames = runner.context.search.find(Dataset::Kitti)?.frames()?;
    for (frame, number) in frames
        .iter()
        .filter(|frame| frame.split == Split::Train)
        .zip(0..)
    {
        for sample in roadside::objects(frame, &classes, number)? {
            if sample.class < classes.len() {
                &mut labelled
            } else {
                &mut unlabelled
            }
            .push(sample);
        }
    }
    let train = |objects: &Objects, name| {
        let stock = extras.stock(Side::Training, &plan.settings, &classes, &objects.training);
        let mut parts = stock.known(Bundle::Street)?;
        parts.extend([
            from_kitti(0.1, &labelled, plan),
            from_kitti(0.22, &unlabelled, plan),
        ]);
        parts.extend(stock.unknown(Bundle::Street));
        let mixture = Mixture {
            parts,
            left_right_axes: Vec::new(),
        };
        rejecting::train(runner, plan, (objects, &mixture), name, None)
    };
    // Real scans come with their own damage.
    let wear = plan.settings.sampling.wear.as_ref().map(|wear| Wear {
        dim: wear.dim,
        ..Wear::default()
    });
    let (mut twins, mut histories) = (Vec::new(), Vec::new());
    for fold in collection.folds(plan.settings.scoring.split) {
        let objects = collection.divide(plan.settings.scoring.split, fold)?;
        let (model, history) = train(&objects, fold.map(|fold| format!("fold{fold}")))?;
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
        dim.extend(judge(&model, &dimmed(&objects.held_out))?);
        scored.extend_from_slice(&objects.held_out);
    }

    let mut all = twins.first().context("the dataset has no fold")?.0.clone();
    all.training.append(&mut all.held_out);
    all.training.sort_by_key(|object| object.class);
    all.copy.trained_on = all.training.len();
    let (mut model, history) = train(&all, None)?;
    Extras::credit(&mut model.provenance, Bundle::Street);
    let mut model =
        Rehearsal::new(&model, &all.training, &[], None)?.calibrate(model, &rehearsals)?;
    histories.insert(0, history);
    let mut record = Record::unscored(plan, model.architecture(), &histories, all.copy)?;
    tally(&mut record, &scored, &verdicts);
    record.note("without_intensity", accuracy(&all.classes, &dim));
    // Its fragments and merged objects are made of ones that the twin did not train on.
    let (objects, twin, rehearsal) = &twins[0];
    let stock = extras.stock(Side::Test, &plan.settings, &classes, &objects.held_out);
    stock.non_objects().measure(
        &rehearsal.calibrate(twin.clone(), &rehearsals[1..])?,
        &mut record,
    )?;
    streets::measure(runner.context, &model, &mut record)?;
    model.provenance.accuracy = Some(record.value);
    Ok((model, record.of_one_trial()))
}

/// KITTI's objects, damaged and stretched as Sydney's are.
fn from_kitti<'a>(share: f64, samples: &'a [Sample], plan: &Plan) -> Part<'a> {
    let sampling = &plan.settings.sampling;
    Part {
        wear: sampling.wear.clone().unwrap_or_default(),
        stretch: sampling.stretch,
        ..Part::new(share, |random| Ok(Some(any(samples, random)?.clone())))
    }
}

/// The committed `model` has seen every fold and its twins are not kept, so only KITTI can score it again.
pub fn rescore(context: &Context, model: Model, recorded: &Record) -> Result<(Model, Record)> {
    eprintln!(
        "the figures across the folds stay as recorded: only a new run can train the twins that gave them"
    );
    let mut record = recorded.clone();
    streets::measure(context, &model, &mut record)?;
    Ok((model, record))
}

/// The objects as a sensor without intensity gives them.
fn dimmed(objects: &[Labelled]) -> Vec<Labelled> {
    let dim = |object: &Labelled| Labelled {
        prepared: Arc::new(Prepared {
            intensity: Vec::new(),
            ..Prepared::clone(&object.prepared)
        }),
        ..object.clone()
    };
    objects.iter().map(dim).collect()
}
