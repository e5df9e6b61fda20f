//! The default model on YCB-Video's real frames, whose objects are in no training: as it is, and taught from their meshes.

use anyhow::Result;
use gestalt3d_datasets::{Dataset, Split};
use gestalt3d_geometry::Shape;
use gestalt3d_models::{Classifier, Model};

use crate::{
    results::{record::Record, statistics::percent},
    tasks::classify::exam::unless_unclear,
    training::context::Context,
};

/// The objects that are of one of the model's classes, by their numbers.
const CLASSES: [(&str, &[&str]); 4] = [
    ("box", &["02", "03", "07", "08", "16", "21"]),
    ("can", &["01", "09"]),
    ("bottle", &["05"]),
    ("cup", &["14"]),
];

/// Each object is cut from its frame by the label image, and keeps its viewpoint. No vertical is given.
pub fn measure(context: &Context, model: &Model, record: &mut Record) -> Result<()> {
    let Some(source) = context.search.find_local(Dataset::BopSample)? else {
        eprintln!("bop-sample is not on this machine, so the model is not scored on it");
        return Ok(());
    };
    let (set, mut cuts) = (source.poses(Split::Test)?, Vec::new());
    for index in 0..set.frames {
        let frame = set.frame(index)?;
        let labelled = frame.truths.iter().filter(|truth| !truth.points.is_empty());
        cuts.extend(labelled.map(|truth| {
            (
                &set.parts[truth.part].name,
                Shape::from(frame.scene.select(&truth.points)),
            )
        }));
    }
    let is_named = |classifier: &Classifier, shape: &Shape, name: &str| -> Result<bool> {
        Ok(unless_unclear(classifier.classify(shape))?.is_some_and(|answer| answer.label == name))
    };

    let (classifier, mut named) = (Classifier::new(model.clone())?, Vec::new());
    for (class, numbers) in CLASSES {
        for (_, shape) in cuts
            .iter()
            .filter(|(name, _)| numbers.iter().any(|number| name.ends_with(number)))
        {
            named.push(is_named(&classifier, shape, class)?);
        }
    }
    record.note("ycb_video_named", percent(named));

    let parts = set
        .parts
        .iter()
        .filter(|part| cuts.iter().any(|(name, _)| **name == part.name));
    let classes = parts.map(|part| {
        Ok((
            part.name.clone(),
            vec![classifier.example(&part.mesh.clone().into())?],
        ))
    });
    let taught = Classifier::new(
        classifier
            .teach(&classes.collect::<Result<Vec<_>>>()?, false)?
            .model,
    )?;
    let named = cuts
        .iter()
        .map(|(name, shape)| is_named(&taught, shape, name));
    record.note(
        "ycb_video_taught",
        percent(named.collect::<Result<Vec<_>>>()?),
    );
    Ok(())
}
