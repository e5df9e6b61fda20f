//! A run's trials, from their data to their result.

use anyhow::{Context as _, Result};
use gestalt3d_models::{Design, Model};
use gestalt3d_networks::Network;

use super::{
    curves, filters,
    outcome::{self, Outcome},
};
use crate::{
    catalog::{plan::Plan, settings::HeldOut},
    results::{history::History, record::Record},
    training::{
        context::Context,
        data::{collection::Collection, headings, objects::Objects},
        runner::Runner,
    },
};

/// Trains and scores every trial, from the weights of any `start`. The model is the first trial's.
pub fn run(runner: &Runner, plan: &Plan, start: Option<&Model>) -> Result<(Model, Record)> {
    let (context, settings, dataset) = (runner.context, &plan.settings, plan.dataset());
    let collection = Collection::load(context, dataset, &settings.design)?;

    let (mut outcomes, mut first) = (Vec::new(), None);
    for fold in collection.folds(settings.scoring.split) {
        let mut objects = collection.divide(settings.scoring.split, fold)?;
        headings::supply(&mut objects, dataset.headings(), settings)?;
        for offset in 0..plan.seeds {
            let seed = settings.training.seed.wrapping_add(offset);
            let trial = first.as_ref().map(|_| match fold {
                Some(fold) => format!("fold{fold}.seed{seed}"),
                None => format!("seed{seed}"),
            });
            let (model, history) = runner.train(plan, &objects, seed, trial, start)?;
            let network = Network::new(&model, context.device)?;
            outcomes.push(Outcome::measure(plan, &network, &objects, seed, history)?);
            first.get_or_insert((model, objects.clone()));
        }
    }

    let (model, objects) = first.context("the dataset has no fold to hold out")?;
    let (model, mut record) = conclude(context, plan, model, &objects, &outcomes)?;
    if let (Some(start), Design::Voxel(_)) = (start, &settings.design) {
        record.filters = Some(filters::shares(
            start,
            &model,
            &objects.held_out,
            context.device,
        )?);
    }
    Ok((model, record))
}

/// Scores a trained `model` on the test set, as its run did.
pub fn rescore(
    context: &Context,
    plan: &Plan,
    model: Model,
    history: History,
) -> Result<(Model, Record)> {
    let collection = Collection::load(context, plan.dataset(), model.architecture().design())?;
    let objects = collection.divide(HeldOut::Test, None)?;
    let network = Network::new(&model, context.device)?;
    let outcome = Outcome::measure(
        plan,
        &network,
        &objects,
        plan.settings.training.seed,
        history,
    )?;
    conclude(context, plan, model, &objects, &[outcome])
}

/// The result of all the `outcomes`, with the curves of the first one's `model` on its `objects`.
fn conclude(
    context: &Context,
    plan: &Plan,
    mut model: Model,
    objects: &Objects,
    outcomes: &[Outcome],
) -> Result<(Model, Record)> {
    let mut record = outcome::record(plan, model.architecture(), objects, outcomes)?;
    let on_test = plan.settings.scoring.split == HeldOut::Test;
    model.provenance.accuracy = on_test.then_some(outcomes[0].metrics.value);
    curves::measure(
        plan,
        &Network::new(&model, context.device)?,
        objects,
        &mut record,
    )?;
    Ok((model, record))
}
