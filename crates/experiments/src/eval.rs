//! `experiments eval`: score a trained model on a dataset's test set or on a folder.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use gestalt3d_datasets::Dataset;
use gestalt3d_models::{Architecture, Model};
use gestalt3d_networks::Network;
use rayon::prelude::*;
use serde_json::json;

use crate::{
    cache::PREPARATION_SEED,
    cell::parse_dataset,
    cli::Context,
    collection::Collection,
    metrics::Measure,
    objects::Labelled,
    score::{Change, Exam, Rotate},
    settings::HeldOut,
    tables,
};

/// The arguments of `experiments eval`.
#[derive(clap::Args)]
pub struct Eval {
    /// A weights file, a run's folder, or a cell with committed weights (modelnet10/orion,
    /// modelnet10/learned, modelnet40/patch-graph)
    model: PathBuf,
    /// A dataset, or a folder with a subfolder of shape files for each class
    #[arg(value_name = "DATASET|FOLDER")]
    objects: PathBuf,
    /// Turn each object at random first
    #[arg(long, value_enum, default_value = "none")]
    rotate: Rotate,
    /// Draws of pairs and patches, for a set network
    #[arg(long, default_value = "5", value_parser = clap::value_parser!(u16).range(1..=1000))]
    draws: u16,
    /// Print a JSON object a line: one for each object, then the scores
    #[arg(long)]
    json: bool,
}

impl Eval {
    /// Prints each object's voted prediction, then the scores.
    pub fn execute(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        let model = Model::load(&self.weights_file(context))?;
        let architecture = model.architecture();
        let dataset = self
            .objects
            .to_str()
            .and_then(|name| parse_dataset(name).ok());
        let objects = match dataset {
            Some(dataset) => test_set(context, dataset, &model)?,
            None => folder(&self.objects, architecture)?,
        };
        let exam = Exam {
            network: &Network::new(&model, context.device)?,
            objects: &objects,
            draws: self.draws.into(),
            measure: dataset.map_or(Measure::Accuracy, Measure::of),
        };
        let metrics = exam.score(Change::Rotate(self.rotate))?;

        if !self.json {
            writeln!(out, "file\tclass\tpredicted\tconfidence")?;
        }
        for (object, &(predicted, confidence)) in objects.iter().zip(&metrics.votes) {
            let [class, label] = [object.class, predicted].map(|i| &architecture.classes()[i]);
            let file = &object.name;
            if self.json {
                let line =
                    json!({"file": file, "class": class, "label": label, "confidence": confidence});
                writeln!(out, "{line}")?;
            } else {
                writeln!(out, "{file}\t{class}\t{label}\t{confidence:.3}")?;
            }
        }
        let (value, count) = (metrics.value, objects.len());
        let metric = exam
            .measure
            .describe(architecture.design(), metrics.passes.len());
        if self.json {
            let line = json!({
                "value": value, "metric": metric, "objects": count, "secondary": metrics.secondary,
                "classes": architecture.classes(), "confusion": metrics.confusion,
            });
            writeln!(out, "{line}")?;
        } else {
            let others = tables::secondary(&metrics.secondary);
            writeln!(out, "\n{value:.2}% on {count} objects ({metric}); {others}")?;
        }
        Ok(())
    }

    fn weights_file(&self, context: &Context) -> PathBuf {
        let in_run = self.model.join("model.safetensors");
        let committed = context.project.weights(&self.model.to_string_lossy());
        let found = [&self.model, &in_run, &committed]
            .into_iter()
            .find(|path| path.is_file());
        found.unwrap_or(&self.model).clone()
    }
}

fn class_index(architecture: &Architecture, class: &str) -> Result<usize> {
    let classes = architecture.classes();
    let index = classes.iter().position(|known| known == class);
    index.with_context(|| {
        format!(
            "the model has no class `{class}`; it knows {}",
            classes.join(", ")
        )
    })
}

/// The test set or, of a dataset with folds, fold 0: a run's model file never trained on that one.
fn test_set(context: &Context, dataset: Dataset, model: &Model) -> Result<Vec<Labelled>> {
    let architecture = model.architecture();
    let collection = Collection::load(context, dataset, architecture.design())?;
    let mut objects = collection.divide(HeldOut::Test, collection.folds(HeldOut::Test)[0])?;
    for object in &mut objects.held_out {
        let class = class_index(architecture, &objects.classes[object.class]);
        object.class = class.context(dataset.name())?;
        // Another dataset's headings count from other poses.
        object
            .heading
            .take_if(|_| dataset.name() != model.provenance.dataset);
    }
    Ok(objects.held_out)
}

/// Every shape under each class's subfolder, except those in a `train` folder within it.
fn folder(folder: &Path, architecture: &Architecture) -> Result<Vec<Labelled>> {
    let known = Dataset::ALL.map(Dataset::name).join(", ");
    ensure!(
        folder.is_dir(),
        "{} is neither a folder nor one of {known}",
        folder.display()
    );
    let mut files = Vec::new();
    for (name, paths) in gestalt3d_formats::list_classes(folder)? {
        let class = class_index(architecture, &name).context(folder.display().to_string())?;
        let training = folder.join(&name).join("train");
        let (left_out, kept): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|p| p.starts_with(&training));
        if !left_out.is_empty() {
            eprintln!(
                "leaving out the {} shapes in {}",
                left_out.len(),
                training.display()
            );
        }
        files.extend(kept.into_iter().map(|path| (class, path)));
    }
    ensure!(
        !files.is_empty(),
        "{} has no shapes to score in class subfolders",
        folder.display()
    );
    let objects = files.into_par_iter().map(|(class, path)| {
        let name = path.display().to_string();
        let prepared = architecture
            .design()
            .prepare(&gestalt3d_formats::read(&path)?, PREPARATION_SEED);
        Ok(Labelled {
            prepared: prepared.context(name.clone())?.into(),
            heading: None,
            name,
            class,
        })
    });
    objects.collect()
}
