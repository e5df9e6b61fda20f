//! Sends a plan on the course that its dataset and its entry call for.

use anyhow::{Context as _, Result, bail};
use gestalt3d_datasets::Holds;
use gestalt3d_models::Model;

use super::{bundle, classify, detect, rooms};
use crate::{
    catalog::{plan::Plan, run::Bundle},
    results::{
        history::History,
        project::{MODEL, RESULT},
        record::{DataCopy, Record},
    },
    training::{context::Context, lock, runner::Runner},
};

/// Trains what is not yet trained, and keeps the first trial's model with the result of all in the
/// plan's folder. The caller holds the lock on that.
pub fn run(runner: &Runner, plan: &Plan) -> Result<(Model, Record)> {
    let project = &runner.context.project;
    let start = plan.start.as_deref().map(|start| {
        // A bundled model's base is long in training, so its weights are kept.
        if let Some(base) = plan
            .run
            .start
            .filter(|base| base.bundle == Some(Bundle::Base))
            && let Some(weights) = project.weights(base)
        {
            return Ok(Model::load(&weights)?);
        }
        let _lock = lock::wait_for(&project.folder(start))?;
        anyhow::Ok(run(runner, start).with_context(|| start.name())?.0)
    });
    let start = start.transpose()?;
    let (model, record) = match (plan.dataset().facts().holds, plan.run.bundle) {
        (Holds::Objects(_), None) => classify::run(runner, plan, start.as_ref()),
        (Holds::Objects(_), Some(kind)) => bundle::run(runner, plan, kind, start.as_ref()),
        (Holds::Scans(_), _) => detect::run(runner, plan),
        (Holds::Poses(_) | Holds::Clutter(_), _) => bail!("no network is trained on this dataset"),
        (Holds::Rooms(_), _) => rooms::run(runner, plan),
    }?;
    let folder = project.folder(plan);
    model.save(&folder.join(MODEL))?;
    record.write(&folder.join(RESULT))?;
    eprintln!("the weights and the result are in {}", folder.display());
    Ok((model, record))
}

/// The plan's recorded result, with its scores and curves measured again from its committed weights.
/// Without a [`Runner`], nothing here can train.
pub fn rescore(context: &Context, plan: &Plan) -> Result<(Model, Record)> {
    let weights = context.project.weights(&plan.run);
    let model = Model::load(&weights.context("it has no committed weights")?)?;
    let recorded = Record::read(&context.project.recorded(plan))?;
    let history = History {
        hardware: Some(recorded.hardware.clone()),
        ..History::default()
    };
    let (model, fresh) = match (plan.dataset().facts().holds, plan.run.bundle) {
        (Holds::Objects(_), None) => classify::rescore(context, plan, model, history),
        (Holds::Objects(_), Some(kind)) => {
            bundle::rescore(context, plan, kind, (model, history), &recorded)
        }
        (Holds::Scans(_), _) => detect::rescore(context, plan, model, history),
        (Holds::Poses(_) | Holds::Clutter(_), _) => bail!("no network is trained on this dataset"),
        (Holds::Rooms(_), _) => rooms::rescore(context, plan, model, history),
    }?;
    let record = Record {
        profile: recorded.profile,
        loss_curve: recorded.loss_curve,
        settings: recorded.settings,
        changes: recorded.changes,
        samples: recorded.samples,
        minutes: recorded.minutes,
        cpu_minutes: recorded.cpu_minutes,
        input_share: recorded.input_share,
        commit: recorded.commit,
        data: DataCopy {
            trained_on: recorded.data.trained_on,
            ..fresh.data
        },
        ..fresh
    };
    Ok((model, record))
}
