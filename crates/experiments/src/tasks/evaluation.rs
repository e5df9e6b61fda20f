//! Scores a trained model on a dataset's test set or on a folder, but never on what it learned from.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context as _, Result, ensure};
use gestalt3d_datasets::{Dataset, Metric};
use gestalt3d_models::{Architecture, Model, fingerprint};
use gestalt3d_networks::Network;

use super::{
    classify::{
        exam::{Change, Exam},
        metrics::{Metrics, describe, metric},
    },
    own,
};
use crate::{
    catalog::{
        named::{self, NAMED},
        run::{Run, Weights},
        settings::{HeldOut, Rotate},
    },
    results::project::{MODEL, Project},
    training::{
        context::Context,
        data::{
            cache::PREPARATION_SEED,
            collection::Collection,
            folder::{self, Origin},
            objects::Labelled,
        },
    },
};

/// A model's scores on some objects.
pub struct Evaluation {
    /// The objects, with classes numbered as the model's.
    pub objects: Vec<Labelled>,
    /// Its answers and scores.
    pub metrics: Metrics,
    /// What the main score measures, in words.
    pub metric: String,
}

/// A weights file, a run's folder, a run with committed weights, or a bundled model's name.
pub fn find_model(project: &Project, name: &Path) -> Result<Model> {
    let text = name.to_string_lossy();
    let is_bundled = |run: &&Run| matches!(run.weights, Weights::Bundled(own) if own == text);
    let run = named::find(&text).or(NAMED.iter().copied().find(is_bundled));
    let committed = run.and_then(|run| project.weights(run));
    let mut places = [name.into(), name.join(MODEL)].into_iter().chain(committed);
    Ok(Model::load(
        &places.find(|path| path.is_file()).unwrap_or(name.into()),
    )?)
}

/// Shows each object to the `model` over so many `draws`, after a random turn or none.
pub fn evaluate(
    context: &Context,
    model: &Model,
    origin: &Origin,
    rotate: Rotate,
    draws: usize,
) -> Result<Evaluation> {
    let (objects, metric) = match origin {
        Origin::Dataset(dataset) => (test_set(context, *dataset, model)?, metric(*dataset)?),
        Origin::Folder(path) => (in_folder(path, model)?, Metric::Accuracy),
    };
    ensure!(
        !objects.is_empty(),
        "there is nothing to score but what the model learned from. Put other shapes in CLASS/test/, \
         or in another folder"
    );
    let exam = Exam {
        network: &Network::new(model, context.device)?,
        objects: &objects,
        draws,
        metric,
    };
    let metrics = exam.score(Change::Rotate(rotate))?;
    Ok(Evaluation {
        metric: describe(metric, model.architecture().design(), metrics.passes.len()),
        objects,
        metrics,
    })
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

/// A model's provenance ends with its main dataset or, if it was taught, with that behind its features.
fn trained_on(model: &Model) -> Option<Dataset> {
    model
        .provenance
        .dataset
        .rsplit(' ')
        .next()
        .and_then(Dataset::named)
}

/// Refuses a dataset whose scored objects may be among those behind the model's weights.
fn require_unseen(dataset: Dataset, model: &Model) -> Result<()> {
    let Some(trained_on) = trained_on(model) else {
        return Ok(());
    };
    let (name, theirs) = (dataset.name(), trained_on.name());
    ensure!(
        !dataset.leaks_from(trained_on),
        "the model learned from {theirs}, whose training objects may be among {name}'s test objects"
    );
    // A dataset with folds has no objects to spare, so only a model of all its folds is calibrated.
    let is_calibrated =
        model.calibration().known.is_some() || model.calibration().rejection.is_some();
    let saw_every_fold = dataset.folds().is_some() && is_calibrated;
    ensure!(
        dataset != trained_on || !saw_every_fold,
        "the model was trained on every fold of {name}, so none is left to score it on. \
         `experiments tables bundled` has the score of its twins, each trained without one fold"
    );
    Ok(())
}

/// The test set or, of a dataset with folds, fold 0: a table's model never trained on that one.
fn test_set(context: &Context, dataset: Dataset, model: &Model) -> Result<Vec<Labelled>> {
    require_unseen(dataset, model)?;
    let architecture = model.architecture();
    let collection = Collection::load(context, dataset, architecture.design())?;
    let mut objects = collection.divide(HeldOut::Test, collection.folds(HeldOut::Test)[0])?;
    for object in &mut objects.held_out {
        let class = class_index(architecture, &objects.classes[object.class]);
        object.class = class.context(dataset.name())?;
        // Another dataset's headings count from other poses.
        object
            .heading
            .take_if(|_| Some(dataset) != trained_on(model));
    }
    let seen = &model.provenance.seen;
    if !seen.is_empty() {
        let is_seen = |shape| Ok::<_, String>(seen.contains(&fingerprint(&shape)));
        let all = context.search.find(dataset)?.read(is_seen)?.into_iter();
        let names = BTreeSet::from_iter(all.filter_map(|o| o.value.then_some(o.name)));
        own::leave_out(&mut objects.held_out, LEARNED, |object| {
            names.contains(&object.name)
        });
    }
    Ok(objects.held_out)
}

const LEARNED: &str = "that the model learned from";

/// Each class's `test` folder or, where it has none, all its shapes but those in its `train` folder.
fn in_folder(path: &Path, model: &Model) -> Result<Vec<Labelled>> {
    let (architecture, provenance) = (model.architecture(), &model.provenance);
    let name = folder::name(path)?;
    let is_origin = provenance.dataset == own::origin(&name);
    // An unpacked copy of a dataset is still that dataset.
    if let Some(dataset) = Dataset::named(&name.to_lowercase()).filter(|_| !is_origin) {
        require_unseen(dataset, model)?;
    }
    // A model that lists no shapes may still name this folder as its training data.
    let trained_here = is_origin && provenance.seen.is_empty();
    let mut listed = folder::open(path)?;
    for (class, files) in &mut listed.classes {
        class_index(architecture, class).context(path.display().to_string())?;
        let is_on = |file: &Path, side| folder::is_on_side(path, class, file, side);
        let only_test = trained_here || files.iter().any(|file| is_on(file, "test"));
        let which = format!("of {class} that are for training");
        own::leave_out(files, &which, |file| match only_test {
            true => !is_on(file, "test"),
            false => is_on(file, "train"),
        });
    }
    let mut objects = folder::read(path, &listed, |shape| {
        let is_seen = provenance.seen.contains(&fingerprint(&shape));
        Ok((
            is_seen,
            architecture.design().prepare(&shape, PREPARATION_SEED)?,
        ))
    })?;
    own::leave_out(&mut objects, LEARNED, |object| object.value.0);
    let labelled = objects.into_iter().map(|object| {
        Ok(Labelled {
            class: class_index(architecture, &object.class)?,
            prepared: object.value.1.into(),
            heading: None,
            name: object.name,
        })
    });
    labelled.collect()
}
