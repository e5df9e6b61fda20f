//! `experiments run`: train a cell, score it, and keep the weights and the result.

use std::{
    fs::{self, File, TryLockError},
    io::Write,
    path::Path,
    time::Duration,
};

use anyhow::{Context as _, Result, bail};
use gestalt3d_models::{Architecture, Design, Model, Provenance};
use gestalt3d_networks::Network;

use crate::{
    cell::Cell,
    checkpoint::Checkpoint,
    cli::Context,
    machine,
    metrics::Metrics,
    objects::Objects,
    profile::Profile,
    record::{self, Record},
    score::{self, Rotate},
    settings::{HeldOut, Settings, UsageError},
    tables,
    train::Job,
};

/// The cells whose weights `--record` keeps in the repository.
const KEPT_WEIGHTS: [&str; 2] = ["modelnet10/orion", "modelnet10/learned"];

/// The arguments of `experiments run`.
#[derive(clap::Args)]
pub struct Run {
    /// Tables (orion-1, learned-1) or cells (DATASET/METHOD)
    #[arg(required = true, value_name = "TABLE|CELL", value_parser = tables::parse_cells)]
    targets: Vec<Vec<Cell>>,
    /// The budget
    #[arg(long, value_enum, default_value = "cpu")]
    profile: Profile,
    /// Change a setting. An unknown key lists the known ones
    #[arg(long = "set", value_name = "KEY=VALUE")]
    changes: Vec<String>,
    /// Keep this run apart from the cell's main one
    #[arg(long, value_name = "NAME", value_parser = parse_variant)]
    variant: Option<String>,
    /// Replace the recorded result in docs/results
    #[arg(long)]
    record: bool,
    /// Seconds between checkpoints
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    checkpoint_every: u64,
}

impl Run {
    /// Runs each cell in turn. Mistakes in the settings of any are reported before the first starts.
    pub fn execute(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        if self.record && !self.changes.is_empty() && self.variant.is_none() {
            let problem =
                "--record with --set needs --variant NAME: a table's cell holds its profile";
            bail!(UsageError(problem.into()));
        }
        let mut plans = Vec::new();
        for &cell in self.targets.iter().flatten() {
            let settings = self.profile.settings(cell.method).with(&self.changes);
            plans.push((cell, settings.context(cell)?));
        }
        for (cell, settings) in plans {
            let record = self.run(context, cell, &settings).context(cell)?;
            writeln!(out, "{}", tables::summary(&record))?;
        }
        Ok(())
    }

    fn run(&self, context: &Context, cell: Cell, settings: &Settings) -> Result<Record> {
        let Context {
            project, device, ..
        } = context;
        let objects = Objects::load(
            context,
            cell.dataset,
            &settings.design,
            settings.scoring.split,
        )?;
        let architecture = architecture(cell, &settings.design, &objects.classes)?;

        let variant = self
            .variant
            .as_ref()
            .map_or(String::new(), |name| format!(".{name}"));
        let folder = project
            .runs()
            .join(format!("{cell}.{}{variant}", self.profile.name()));
        let _lock = claim(&folder)?;
        let checkpoint = folder.join("checkpoint.safetensors");
        let job = Job {
            name: &cell.to_string(),
            architecture: &architecture,
            settings,
            objects: &objects,
            checkpoint: &Checkpoint::new(&checkpoint, settings, &objects.copy.sha256),
            interval: Duration::from_secs(self.checkpoint_every),
            device: *device,
            commit: machine::commit(&project.root),
        };
        let (weights, history) = job.train()?;

        // The rounded weights are scored, so that the saved model repeats the figure.
        let provenance = Provenance {
            method: cell.method.to_string(),
            dataset: cell.dataset.name().into(),
            terms: cell.dataset.terms().into(),
            accuracy: None,
        };
        let mut model = Model::new(architecture, weights, provenance)?.rounded();
        let metrics = measure(&Network::new(&model, *device)?, &objects, settings)?;
        let on_test = settings.scoring.split == HeldOut::Test;
        model.provenance.accuracy = on_test.then_some(metrics.value);

        let record = Record {
            format: record::FORMAT,
            dataset: cell.dataset.name().into(),
            method: cell.method.to_string(),
            variant: self.variant.clone(),
            profile: self.profile,
            changes: self.changes.clone(),
            split: settings.scoring.split,
            value: metrics.value,
            metric: score::metric(&settings.design, metrics.passes.len()),
            paper: tables::published(&cell.to_string()).filter(|_| on_test),
            seeds: [(settings.training.seed, metrics.value)].into(),
            trials: Vec::new(),
            mistakes: Vec::new(),
            curves: Default::default(),
            filters: None,
            passes: metrics.passes,
            secondary: metrics.secondary,
            classes: objects.classes,
            confusion: metrics.confusion,
            loss_curve: history.loss_curve(),
            settings: serde_json::to_value(settings)?,
            parameters: model.architecture().parameter_count(),
            samples: history.steps * settings.training.batch as u64,
            minutes: history.seconds / 60.0,
            cpu_minutes: history.cpu_seconds / 60.0,
            input_share: 100.0 * history.input_seconds / history.cpu_seconds,
            hardware: history
                .hardware
                .context("the checkpoint names no hardware")?,
            commit: history.commit,
            data: objects.copy,
        };
        self.keep(context, &folder, &model, &record)?;
        Ok(record)
    }

    fn keep(&self, context: &Context, folder: &Path, model: &Model, record: &Record) -> Result<()> {
        model.save(&folder.join("model.safetensors"))?;
        record.write(&folder.join("result.json"))?;
        eprintln!("the weights and the result are in {}", folder.display());
        if self.record {
            let project = &context.project;
            let name = format!("{}/{}", record.dataset, record.stem());
            record.write(&project.results().join(format!("{name}.json")))?;
            if KEPT_WEIGHTS.contains(&name.as_str()) {
                let path = project.weights(&name);
                path.parent().map(fs::create_dir_all).transpose()?;
                model.save(&path)?;
            }
            tables::write_page(project)?;
        }
        Ok(())
    }
}

/// The network of `cell`, with orientation outputs where its method has them.
pub fn architecture(cell: Cell, design: &Design, classes: &[String]) -> Result<Architecture> {
    let oriented = classes.iter().filter(|_| cell.method.has_orientation());
    let counts = oriented.map(|class| cell.dataset.orientations(class, design.rotations()));
    Ok(Architecture::new(
        design.clone(),
        classes.to_vec(),
        counts.collect(),
    )?)
}

/// Scores the held-out objects as they are and, for a set network, at random poses too.
fn measure(network: &Network, objects: &Objects, settings: &Settings) -> Result<Metrics> {
    let draws = settings.scoring.draws.unwrap_or(1);
    let mut metrics = score::score(network, &objects.held_out, draws, Rotate::None, true)?;
    if let Design::Sets(_) = settings.design {
        let rotated = score::score(network, &objects.held_out, draws, Rotate::So3, false)?;
        metrics.secondary.insert("rotated".into(), rotated.value);
    }
    Ok(metrics)
}

/// Locks a run's folder until the file is dropped or the process ends.
fn claim(folder: &Path) -> Result<File> {
    let name = || folder.display().to_string();
    let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
    let lock = lock.with_context(name)?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => bail!("another process is running {}", name()),
        Err(TryLockError::Error(cause)) => Err(cause).with_context(name),
    }
}

fn parse_variant(name: &str) -> Result<String, String> {
    let plain = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if !plain || !(1..=64).contains(&name.len()) {
        return Err("a variant's name is 1 to 64 letters, digits, '-', '_' or '.'".into());
    }
    Ok(name.into())
}
