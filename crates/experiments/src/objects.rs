//! A dataset's objects, prepared, numbered by class and split for a run.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, ensure};
use gestalt3d_datasets::{Dataset, Object, Split};
use gestalt3d_models::{Design, Prepared};
use serde::{Deserialize, Serialize};

use crate::{cache, cli::Context, settings::HeldOut};

/// A prepared object with its true class.
pub struct Labelled {
    /// Its path within its dataset or folder.
    pub name: String,
    /// The index of its class.
    pub class: usize,
    /// Its points.
    pub prepared: Prepared,
}

/// Which copy of a dataset was used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataCopy {
    /// The name of its archive or folder.
    pub copy: String,
    /// The hash of its content.
    pub sha256: String,
    /// The objects trained on.
    pub trained_on: usize,
    /// The objects scored.
    pub scored: usize,
}

/// What a run trains on and is scored on.
pub struct Objects {
    /// The classes of the training objects, sorted.
    pub classes: Vec<String>,
    /// For each class, the axis along which mirroring keeps the heading.
    pub left_right_axes: Vec<usize>,
    /// The objects to train on.
    pub training: Vec<Labelled>,
    /// The objects to score.
    pub held_out: Vec<Labelled>,
    /// Where they came from.
    pub copy: DataCopy,
}

impl Objects {
    /// Finds `dataset` and prepares it for `design`.
    pub fn load(
        context: &Context,
        dataset: Dataset,
        design: &Design,
        split: HeldOut,
    ) -> Result<Self> {
        let source = context.search.find(dataset)?;
        let sha256 = source.fingerprint()?;
        let folder = context.project.datasets().join("cache");
        let objects = cache::prepared(&folder, dataset, &source, &sha256, design)?;

        let (training, held_out) = divide(objects, split);
        ensure!(
            !held_out.is_empty(),
            "no class has the 5 training objects that validation needs"
        );
        let classes = BTreeSet::from_iter(training.iter().map(|object| object.class.clone()));
        let classes = Vec::from_iter(classes);
        let label = |objects: Vec<Object<Prepared>>| -> Result<Vec<Labelled>> {
            let labelled = objects.into_iter().map(
                |Object {
                     name, class, value, ..
                 }| {
                    let index = classes.binary_search(&class).ok();
                    let class = index
                        .with_context(|| format!("{name}: no training object is a {class}"))?;
                    Ok(Labelled {
                        name,
                        class,
                        prepared: value,
                    })
                },
            );
            labelled.collect()
        };
        let (training, held_out) = (label(training)?, label(held_out)?);

        let name = source.path().and_then(|path| path.file_name());
        let copy = DataCopy {
            copy: name.map_or(dataset.name().into(), |name| name.to_string_lossy().into()),
            sha256,
            trained_on: training.len(),
            scored: held_out.len(),
        };
        Ok(Self {
            left_right_axes: classes
                .iter()
                .map(|class| dataset.left_right_axis(class))
                .collect(),
            classes,
            training,
            held_out,
            copy,
        })
    }
}

/// Splits objects that are sorted by name. ModelNet's neighbours in number are often variants of
/// one design, so validation takes a block from each class's end, as the official test set does.
fn divide<T>(objects: Vec<Object<T>>, split: HeldOut) -> (Vec<Object<T>>, Vec<Object<T>>) {
    let (training, test): (Vec<_>, _) = objects.into_iter().partition(|o| o.split == Split::Train);
    if split == HeldOut::Test {
        return (training, test);
    }
    let sizes: Vec<_> = training
        .chunk_by(|a, b| a.class == b.class)
        .map(<[_]>::len)
        .collect();
    let mut kept = sizes
        .into_iter()
        .flat_map(|size| (0..size).map(move |i| i < size - size / 5));
    training
        .into_iter()
        .partition(|_| kept.next() == Some(true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn validation_is_the_end_of_each_class_and_leaves_the_test_set_out() {
        let class = |name: &str, split, count| {
            let name = name.to_owned();
            (0..count).map(move |i| Object {
                name: format!("{name}{i}"),
                class: name.clone(),
                split,
                fold: None,
                heading: None,
                value: (),
            })
        };
        let objects = class("a", Split::Train, 5).chain(class("t", Split::Test, 9));
        let objects = objects.chain(class("b", Split::Train, 10)).collect();
        let (training, held_out) = divide(objects, HeldOut::Validation);
        assert_eq!(
            Vec::from_iter(held_out.iter().map(|o| &o.name)),
            ["a4", "b8", "b9"]
        );
        assert_eq!(training.len(), 12);
        assert!(training.iter().all(|object| object.split == Split::Train));
    }
}
