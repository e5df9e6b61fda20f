//! The headings and orientation counts that ORION trains on.

use anyhow::{Context, Result};
use gestalt3d_datasets::{Dataset, Progress};
use gestalt3d_descriptors::align;

use crate::objects::Objects;

/// Gives every training object a heading, and every class its number of orientation outputs: from
/// the dataset, from our labels for Sydney, or else by aligning the training objects.
pub fn supply(objects: &mut Objects, dataset: Option<Dataset>, rotations: usize) -> Result<()> {
    let classes = objects.classes.iter();
    objects.orientations = match dataset {
        Some(dataset) if dataset.is_aligned() => classes
            .map(|class| dataset.orientations(class, rotations))
            .collect(),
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
