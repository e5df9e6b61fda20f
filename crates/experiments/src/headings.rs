//! The headings and orientation counts that ORION trains on.

use anyhow::{Context, Result};
use gestalt3d_datasets::{Dataset, Progress};
use gestalt3d_descriptors::align;

use crate::{
    align::{sydney_heading, sydney_orientations},
    objects::Objects,
};

/// The turns that Sydney's orientation counts are out of.
const SYDNEY_ROTATIONS: usize = 18;

/// Gives every training object a heading, and every class its number of orientation outputs: from
/// the dataset, from our labels for Sydney, or else by aligning the training objects.
pub fn supply(objects: &mut Objects, dataset: Option<Dataset>, rotations: usize) -> Result<()> {
    let classes = objects.classes.iter();
    objects.orientations = match dataset {
        Some(dataset) if dataset.is_aligned() => classes
            .map(|class| dataset.orientations(class, rotations))
            .collect(),
        Some(Dataset::Sydney) => {
            for object in objects.training.iter_mut().chain(&mut objects.held_out) {
                let heading = sydney_heading(&object.name);
                object.heading =
                    Some(heading.with_context(|| format!("{} has no heading", object.name))?);
            }
            let count = |class: &String| match sydney_orientations(class) {
                1 => 1,
                count if count < SYDNEY_ROTATIONS && rotations.is_multiple_of(2) => rotations / 2,
                _ => rotations,
            };
            classes.map(count).collect()
        }
        _ => align_classes(objects, rotations)?,
    };
    Ok(())
}

fn align_classes(objects: &mut Objects, rotations: usize) -> Result<Vec<usize>> {
    let progress = Progress::new("aligning", 0, objects.training.len() as u64);
    let counts = objects.classes.iter().enumerate().map(|(class, name)| {
        let members = Vec::from_iter(objects.training.iter_mut().filter(|o| o.class == class));
        let clouds = Vec::from_iter(members.iter().map(|o| &o.prepared.points[..]));
        let alignment = align(&clouds, rotations).with_context(|| format!("aligning {name}"))?;
        progress.advance(members.len() as u64);
        for (object, heading) in members.into_iter().zip(alignment.headings) {
            object.heading = Some(heading);
        }
        Ok(alignment.orientations)
    });
    counts.collect()
}
