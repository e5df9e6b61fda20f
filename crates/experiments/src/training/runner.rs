//! Starts a plan's trainings, each with its checkpoint.

use std::time::Duration;

use anyhow::Result;
use gestalt3d_models::{Architecture, Arrays, Model};

use super::{checkpoint::Checkpoint, context::Context, data::objects::Objects, job::Job};
use crate::{
    catalog::{plan::Plan, settings::Settings},
    results::{history::History, machine},
};

/// What all runs of a process share.
pub struct Runner<'a> {
    /// The folders, the datasets and the device.
    pub context: &'a Context,
    /// The time between checkpoints.
    pub interval: Duration,
}

impl Runner<'_> {
    /// A training on this runner's device, from the weights of any `start`.
    pub fn job<'a>(
        &self,
        name: &'a str,
        architecture: &'a Architecture,
        settings: &'a Settings,
        checkpoint: &'a Checkpoint,
        start: Option<&'a Model>,
    ) -> Job<'a> {
        Job {
            name,
            architecture,
            settings,
            start: start.map(Model::weights),
            checkpoint,
            interval: self.interval,
            device: self.context.device,
            commit: machine::commit(&self.context.project.root),
        }
    }

    /// The first trial's checkpoint is in the plan's folder, and each other's in a folder `trial`
    /// within it. The weights come rounded, so that the saved model repeats the figure.
    pub fn train(
        &self,
        plan: &Plan,
        objects: &Objects,
        seed: u64,
        trial: Option<String>,
        start: Option<&Model>,
    ) -> Result<(Model, History)> {
        let architecture = objects.architecture(&plan.settings.design)?;
        let trial = Trial {
            seed,
            name: trial,
            start,
            sha256: &objects.copy.sha256,
        };
        self.train_by(plan, architecture, trial, |job| job.train(objects))
    }

    /// The same for any network, whose job is done by `train`.
    pub fn train_by(
        &self,
        plan: &Plan,
        architecture: Architecture,
        trial: Trial,
        train: impl FnOnce(&Job) -> Result<(Arrays, History)>,
    ) -> Result<(Model, History)> {
        let mut settings = plan.settings.clone();
        settings.training.seed = trial.seed;
        let own = trial.name.unwrap_or_default();
        let folder = self.context.project.folder(plan).join(&own);
        let name = format!("{} {own}", plan.name());
        let checkpoint = Checkpoint::new(&folder, &settings, trial.sha256);
        let (weights, history) =
            train(&self.job(&name, &architecture, &settings, &checkpoint, trial.start))?;
        Ok((
            Model::new(architecture, weights, plan.provenance())?.rounded(),
            history,
        ))
    }
}

/// What sets one of a plan's trainings apart.
pub struct Trial<'a> {
    /// Its seed.
    pub seed: u64,
    /// The name of its folder within the plan's. The first has none.
    pub name: Option<String>,
    /// The model whose weights it starts from.
    pub start: Option<&'a Model>,
    /// The hash of its data.
    pub sha256: &'a str,
}
