//! Classes that a model never saw: telling that they are unknown, and teaching them.

use anyhow::{Result, ensure};
use gestalt3d_models::{Classifier, Model, random_stream};
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::judge::{Verdict, accuracy, as_given, calibration_error, judge};
use crate::{
    results::{
        record::Record,
        statistics::{mean, percent},
    },
    tasks::classify::exam::unless_unclear,
    training::data::objects::{Labelled, Objects},
};

const EXAMPLES: usize = 10;
const LESSONS: u64 = 5;

/// Takes every fourth class out of `objects`, and gives those as a set of their own.
pub fn withhold(objects: &mut Objects) -> Result<Objects> {
    ensure!(
        objects.classes.len() >= 8,
        "too few classes to withhold a quarter"
    );
    let part = |withheld: bool| {
        let kept =
            Vec::from_iter((0..objects.classes.len()).filter(|class| (class % 4 == 3) == withheld));
        let renumbered = |object: &Labelled| {
            Some(Labelled {
                class: kept.binary_search(&object.class).ok()?,
                ..object.clone()
            })
        };
        Objects {
            classes: kept
                .iter()
                .map(|&class| objects.classes[class].clone())
                .collect(),
            left_right_axes: kept
                .iter()
                .map(|&class| objects.left_right_axes[class])
                .collect(),
            training: objects.training.iter().filter_map(renumbered).collect(),
            held_out: objects.held_out.iter().filter_map(renumbered).collect(),
            ..objects.clone()
        }
    };
    let (known, withheld) = (part(false), part(true));
    *objects = known;
    Ok(withheld)
}

/// The chance in percent that a withheld object's `novelty` is above a known one's.
pub fn auroc(known: &[f32], withheld: &[f32]) -> f64 {
    let pairs = withheld
        .iter()
        .flat_map(|a| known.iter().map(move |b| a.total_cmp(b) as i8));
    50.0 + 50.0 * mean(pairs.map(f64::from))
}

/// Notes how well `unknown` tells the `unseen` objects from the `known`, under keys with this `prefix`.
fn note_rejection(prefix: &str, known: &[Verdict], unseen: &[Verdict], record: &mut Record) {
    let [near, far] = [known, unseen].map(|verdicts| {
        Vec::from_iter(
            verdicts
                .iter()
                .filter_map(|(answer, _)| answer.as_ref()?.novelty),
        )
    });
    record.note(&format!("{prefix}auroc"), auroc(&near, &far));
    for (name, novelties) in [("known", near), ("unseen", far)] {
        record.note(
            &format!("{prefix}{name}_called_unknown"),
            percent(novelties.iter().map(|&novelty| novelty > 1.0)),
        );
    }
}

/// The figure is that of `teach` on the withheld classes' test objects.
pub fn measure(
    model: &Model,
    known: &Objects,
    withheld: &Objects,
    record: &mut Record,
) -> Result<()> {
    let verdicts = [
        judge(model, &known.held_out)?,
        judge(model, &withheld.held_out)?,
    ];
    record.note("known_classes", accuracy(&known.classes, &verdicts[0]));
    note_rejection("", &verdicts[0], &verdicts[1], record);

    let classifier = Classifier::new(model.clone())?;
    let (mut all, mut strangers) = (Vec::new(), Vec::new());
    for lesson in 0..LESSONS {
        let random = &mut random_stream(0, "lesson", lesson);
        let classes = withheld
            .training
            .chunk_by(|a, b| a.class == b.class)
            .map(|class| {
                let chosen = Vec::from_iter(class.choose_multiple(random, EXAMPLES).cloned());
                let examples = (as_given(model, &chosen)?.into_par_iter())
                    .map(|sample| unless_unclear(classifier.example(&sample.cloud.into())));
                let examples = examples.collect::<Result<Vec<_>>>()?.into_iter().flatten();
                Ok((withheld.classes[class[0].class].clone(), examples.collect()))
            });
        let taught = classifier.teach(&classes.collect::<Result<Vec<_>>>()?, false)?;
        let verdicts = judge(&taught.model, &withheld.held_out)?;
        record.passes.push(accuracy(&withheld.classes, &verdicts));
        all.extend(verdicts);
        // To the taught model, the classes that the network trained on are the unseen ones.
        let some = known
            .held_out
            .iter()
            .skip(lesson as usize)
            .step_by(LESSONS as usize);
        strangers.extend(judge(&taught.model, &Vec::from_iter(some.cloned()))?);
    }
    note_rejection("taught_", &all, &strangers, record);
    record.note(
        "calibration_error",
        calibration_error(&withheld.classes, &all),
    );
    record.value = mean(record.passes.iter().copied());
    record.metric =
        format!("taught accuracy from {EXAMPLES} examples a class, mean of {LESSONS} lessons");
    record.classes.clone_from(&withheld.classes);
    record.data.scored = withheld.held_out.len();
    Ok(())
}
