//! Real tables of things that touch and hide each other, in which each point's object is known.

use anyhow::{Result, ensure};
use gestalt3d_datasets::clutter::{ClutterFrame, GOT, Overlap};
use gestalt3d_geometry::{Segmenter, quantile};
use serde_json::json;

use crate::{
    results::{
        record::Record,
        statistics::{mean, percent},
    },
    tasks::timing::timed,
};

/// Cuts up every frame with the defaults. Each frame in which an object is missed is reported.
pub fn measure(frames: &[ClutterFrame], record: &mut Record) -> Result<()> {
    let (mut overlaps, mut times, mut found) = (Vec::new(), Vec::new(), 0);
    for frame in frames {
        let scene = timed(&mut times, || Segmenter::default().segment(&frame.scene))?;
        let overlap = Overlap::of(&frame.owners, &scene.mask(frame.scene.len()));
        let missed = overlap.objects.iter().filter(|&&f| f < GOT).count();
        if missed > 0 {
            eprintln!(
                "{}: {missed} of {} objects are missed",
                frame.name,
                overlap.objects.len()
            );
        }
        found += scene.objects.len();
        overlaps.push(overlap);
    }
    let objects = Vec::from_iter(overlaps.iter().flat_map(|overlap| &overlap.objects));
    ensure!(!objects.is_empty(), "the copy has no object to find");
    record.data.scored = objects.len();
    record.value = percent(objects.iter().map(|&&f| f >= GOT));
    record.metric = format!("objects matched at an F of {GOT}");
    record.settings = json!({ "got": GOT });
    record.note(
        "overlap_f",
        100.0 * mean(overlaps.iter().map(|overlap| overlap.f)),
    );
    record.note("frames", frames.len() as f64);
    record.note("objects_given", found as f64);
    record.note("segment_ms", quantile(times, 0.5).unwrap_or(0.0).into());
    Ok(())
}
