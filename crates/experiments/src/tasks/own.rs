//! Trains a whole network on a user's own folder of shapes.

use std::path::Path;

use anyhow::{Result, ensure};
use gestalt3d_datasets::{Dataset, Headings, Metric};
use gestalt3d_models::{Model, Provenance};
use gestalt3d_networks::Network;

use super::{
    bundle::rehearsal::Rehearsal,
    classify::exam::{Change, Exam},
};
use crate::{
    catalog::{
        cell::Cell,
        methods::Method,
        profile::Profile,
        settings::{HeldOut, Rotate, Settings},
    },
    training::{
        checkpoint::Checkpoint,
        data::{collection::Collection, headings, objects::Objects},
        lock,
        runner::Runner,
    },
};

/// The dataset whose settings a folder takes: whole shapes, upright, at unknown headings.
const LIKE: Dataset = Dataset::ModelNet40;
/// A profile's samples are cut to this many for each training object.
const MAX_EPOCHS: u64 = 500;

/// A model of a folder, with what became of the folder's shapes.
pub struct Trained {
    /// The model.
    pub model: Model,
    /// The objects that it was trained on.
    pub trained_on: usize,
    /// The training objects that were spared to calibrate it on.
    pub calibrated_on: usize,
    /// The held-out objects and their accuracy, if there were any.
    pub score: Option<(usize, f64)>,
}

/// What a model's provenance calls the folder of this name.
pub fn origin(name: &str) -> String {
    format!("the folder {name}")
}

/// Drops the `unwanted` items, and tells the user how many shapes that was, and `which`.
pub fn leave_out<T>(items: &mut Vec<T>, which: &str, unwanted: impl Fn(&T) -> bool) {
    let count = items.extract_if(.., |item| unwanted(item)).count();
    if count > 0 {
        eprintln!("leaving out of the score {count} of the shapes {which}");
    }
}

/// Trains, from a checkpoint of the same shapes and settings if there is one. Held-out objects are only
/// scored: where there are any, the model is calibrated on a tenth of the training objects.
pub fn train(
    runner: &Runner,
    folder: &Path,
    method: Method,
    profile: Profile,
    changes: &[String],
) -> Result<Trained> {
    let mut settings = Cell {
        dataset: LIKE,
        method,
    }
    .settings(profile)?;
    let asked = settings.clone().with(changes)?;
    let (collection, prints) = Collection::read(folder, &asked.design)?;
    let mut objects = collection.divide(asked.scoring.split, None)?;
    ensure!(
        objects.classes.len() > 1,
        "{} needs shapes to train on in two class subfolders or more",
        folder.display()
    );
    let mut provenance = Provenance::default();
    provenance.method = method.to_string();
    provenance.dataset = origin(&objects.copy.copy);
    provenance.terms = "Those of the folder's shapes".into();
    provenance.seen = objects.training.iter().map(|o| prints[&o.name]).collect();
    leave_out(
        &mut objects.held_out,
        "that are copies of training shapes",
        |object| provenance.seen.contains(&prints[&object.name]),
    );

    let mut spared = Vec::new();
    if !objects.held_out.is_empty() {
        spared = objects.spare_for_calibration();
    }
    settings.training.samples = settings
        .training
        .samples
        .min(MAX_EPOCHS * objects.training.len() as u64);
    let settings = settings.with(changes)?;
    headings::supply(&mut objects, Headings::Unknown, &settings)?;

    let mut model = fit(runner, &settings, &objects, spared.len(), provenance)?;
    if !spared.is_empty() {
        let rehearsal = Rehearsal::new(
            &model,
            &objects.training,
            &spared,
            settings.sampling.wear.as_ref(),
        )?;
        model = rehearsal.calibrate(model, &[&rehearsal])?;
    }
    let mut score = None;
    if !objects.held_out.is_empty() {
        let exam = Exam {
            network: &Network::new(&model, runner.context.device)?,
            objects: &objects.held_out,
            draws: settings.scoring.draws.unwrap_or(1),
            metric: Metric::Accuracy,
        };
        let value = exam.score(Change::Rotate(Rotate::None))?.value;
        model.provenance.accuracy = (settings.scoring.split == HeldOut::Test).then_some(value);
        score = Some((objects.held_out.len(), value));
    }
    Ok(Trained {
        model,
        trained_on: objects.training.len(),
        calibrated_on: spared.len(),
        score,
    })
}

/// A checkpoint that trained on the `spared` objects too is another training's.
fn fit(
    runner: &Runner,
    settings: &Settings,
    objects: &Objects,
    spared: usize,
    provenance: Provenance,
) -> Result<Model> {
    let (name, sha256) = (&objects.copy.copy, &objects.copy.sha256);
    let data = match spared {
        0 => sha256.clone(),
        _ => format!("{sha256} less {spared}"),
    };
    let own = format!(
        "own/{name}.{}.{:08x}",
        provenance.method,
        settings.key(&data)?
    );
    let folder = runner.context.project.runs().join(own);
    let _lock = lock::claim(&folder)?;
    let architecture = objects.architecture(&settings.design)?;
    let checkpoint = Checkpoint::new(&folder, settings, &data);
    let (weights, _) = runner
        .job(name, &architecture, settings, &checkpoint, None)
        .train(objects)?;
    Ok(Model::new(architecture, weights, provenance)?.rounded())
}
