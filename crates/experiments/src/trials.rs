//! Carries out a plan: one training for each fold and seed, each scored on what it held out.

use std::time::Duration;

use anyhow::{Context as _, Result};
use gestalt3d_datasets::Dataset;
use gestalt3d_models::{Architecture, Model};
use gestalt3d_networks::Network;

use crate::{
    bundle,
    checkpoint::{Checkpoint, History},
    cli::Context,
    collection::Collection,
    curves, filters, headings, kitti, lock, machine,
    objects::{DataCopy, Objects},
    outcome::{self, Outcome},
    plan::{Plan, Purpose},
    record::Record,
    settings::{HeldOut, Settings},
    train::Job,
};

/// What all runs of a process share.
pub struct Runner<'a> {
    /// The folders, the datasets and the device.
    pub context: &'a Context,
    /// The time between checkpoints.
    pub interval: Duration,
}

impl Runner<'_> {
    /// Trains what is not yet trained, and keeps the first trial's model with the result of all in
    /// the plan's folder. The caller holds the lock on that.
    pub fn run(&self, plan: &Plan) -> Result<(Model, Record)> {
        let (model, record) = match self.for_product(plan, None) {
            Some(outcome) => outcome?,
            None => self.trials(plan)?,
        };
        let folder = plan.folder(&self.context.project);
        model.save(&folder.join("model.safetensors"))?;
        record.write(&folder.join("result.json"))?;
        eprintln!("the weights and the result are in {}", folder.display());
        Ok((model, record))
    }

    /// Detectors and bundled models have courses of their own.
    fn for_product(
        &self,
        plan: &Plan,
        trained: Option<(Model, History)>,
    ) -> Option<Result<(Model, Record)>> {
        match plan.purpose {
            _ if plan.cell.dataset == Dataset::Kitti => Some(kitti::run(self, plan, trained)),
            Purpose::Table => None,
            purpose => Some(bundle::run(self, plan, purpose == Purpose::Unseen, trained)),
        }
    }

    fn trials(&self, plan: &Plan) -> Result<(Model, Record)> {
        let start = plan.start.as_deref().map(|start| {
            let _lock = lock::wait_for(&start.folder(&self.context.project))?;
            self.run(start).with_context(|| start.name())
        });
        let start = start.transpose()?.map(|(model, _)| model);
        let (settings, dataset) = (&plan.settings, plan.cell.dataset);
        let collection = Collection::load(self.context, dataset, &settings.design)?;

        let (mut outcomes, mut first) = (Vec::new(), None);
        for fold in collection.folds(settings.scoring.split) {
            let mut objects = collection.divide(settings.scoring.split, fold)?;
            if plan.cell.method.has_orientation() {
                headings::supply(&mut objects, Some(dataset), settings.design.rotations())?;
            }
            for offset in 0..plan.seeds {
                let seed = settings.training.seed.wrapping_add(offset);
                let trial = first.as_ref().map(|_| match fold {
                    Some(fold) => format!("fold{fold}.seed{seed}"),
                    None => format!("seed{seed}"),
                });
                let (model, history) = self.train(plan, &objects, seed, trial, start.as_ref())?;
                let network = Network::new(&model, self.context.device)?;
                outcomes.push(Outcome::measure(plan, &network, &objects, seed, history)?);
                first.get_or_insert((model, objects.clone()));
            }
        }

        let (mut model, objects) = first.context("the dataset has no fold to hold out")?;
        let on_test = settings.scoring.split == HeldOut::Test;
        model.provenance.accuracy = on_test.then_some(outcomes[0].metrics.value);
        let mut record = outcome::record(plan, model.architecture(), &objects, &outcomes)?;
        let device = self.context.device;
        record.curves.extend(curves::robustness(
            plan,
            &Network::new(&model, device)?,
            &objects,
        )?);
        if let Some(start) = &start {
            record.filters = Some(filters::shares(start, &model, &objects.held_out, device)?);
        }
        Ok((model, record))
    }

    /// `recorded` with its scores and curves measured again from `model`, its weights.
    pub fn rescore(&self, plan: &Plan, model: Model, recorded: Record) -> Result<(Model, Record)> {
        let history = History {
            hardware: Some(recorded.hardware.clone()),
            ..History::default()
        };
        let (model, fresh) = match self.for_product(plan, Some((model.clone(), history.clone()))) {
            Some(outcome) => outcome?,
            None => {
                let (design, dataset) = (model.architecture().design(), plan.cell.dataset);
                let objects =
                    Collection::load(self.context, dataset, design)?.divide(HeldOut::Test, None)?;
                let network = Network::new(&model, self.context.device)?;
                let outcome = Outcome::measure(
                    plan,
                    &network,
                    &objects,
                    plan.settings.training.seed,
                    history,
                )?;
                let mut fresh = outcome::record(plan, model.architecture(), &objects, &[outcome])?;
                fresh
                    .curves
                    .extend(curves::robustness(plan, &network, &objects)?);
                (model, fresh)
            }
        };
        let record = Record {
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
        let project = &self.context.project;
        let mut settings = plan.settings.clone();
        settings.training.seed = seed;
        let trial = trial.unwrap_or_default();
        let folder = plan.folder(project).join(&trial);
        let architecture = objects.architecture(&settings.design)?;
        let name = format!("{} {trial}", plan.name());
        let checkpoint = Checkpoint::new(&folder, &settings, &objects.copy.sha256);
        let (weights, history) = self
            .job(&name, &architecture, &settings, &checkpoint, start)
            .train(objects)?;
        Ok((
            Model::new(architecture, weights, plan.provenance())?.rounded(),
            history,
        ))
    }
}
