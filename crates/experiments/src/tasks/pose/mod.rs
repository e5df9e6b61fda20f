//! Scoring `locate`, with its defaults, on frames whose true poses are known.

mod distance;

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, ensure};
use gestalt3d_datasets::{Dataset, poses::PoseSet};
use gestalt3d_geometry::{Shape, quantile};
use gestalt3d_registration::{Error, Instance, LocateSettings, Part};
use serde_json::json;

use super::timing::timed;
use crate::results::{record::Record, statistics::percent};
use distance::Distances;

/// A pose is right within this share of the part's diameter.
const RIGHT: f64 = 0.1;

/// A part is sought only where at least this share of it can be seen.
const VISIBLE: f64 = 0.5;

/// Whether each trial went well, by the name of the score that it counts toward, and the milliseconds of CPU time.
#[derive(Default)]
struct Tally {
    outcomes: BTreeMap<String, Vec<bool>>,
    preparing: Vec<f32>,
    finding: Vec<f32>,
}

/// Seeks every part in its frames, and some in frames that lack them. Each miss is reported.
pub fn measure(set: &PoseSet, dataset: Dataset, record: &mut Record) -> Result<()> {
    // Real frames are few, so each is searched for more parts that it lacks.
    let absent = if dataset == Dataset::BopSample { 12 } else { 3 };
    let mut tally = Tally::of(set, absent)?;
    let scored = tally.outcomes.remove("all").unwrap_or_default();
    ensure!(!scored.is_empty(), "the copy has no part to find");

    record.data.scored = scored.len();
    (record.value, record.metric) = (
        percent(scored),
        "ADD-S under a tenth of the diameter".into(),
    );
    record.settings =
        json!({ "min_score": LocateSettings::MIN_SCORE, "visible": VISIBLE, "absent": absent });
    for (name, outcomes) in tally.outcomes {
        record.note(&format!("{name}_trials"), outcomes.len() as f64);
        record.note(&name, percent(outcomes));
    }
    for (name, times) in [("prepare_ms", tally.preparing), ("find_ms", tally.finding)] {
        record.note(name, quantile(times, 0.5).unwrap_or(0.0).into());
    }
    Ok(())
}

impl Tally {
    fn of(set: &PoseSet, absent: usize) -> Result<Self> {
        let (mut tally, mut parts) = (Self::default(), Vec::new());
        for known in &set.parts {
            let part = timed(&mut tally.preparing, || {
                Part::new(&known.mesh.clone().into())
            });
            parts.push(part.with_context(|| known.name.clone())?);
        }
        for index in 0..set.frames {
            let frame = set.frame(index)?;
            let (scene, source) = (
                Shape::from(frame.scene),
                frame.name.split('/').next().unwrap_or_default(),
            );
            for truth in frame
                .truths
                .iter()
                .filter(|truth| truth.visible.is_none_or(|share| share >= VISIBLE))
            {
                let (known, part) = (&set.parts[truth.part], &parts[truth.part]);
                let found = timed(&mut tally.finding, || best(part, &scene))?;
                let distances = found
                    .map(|found| Distances::between(&known.mesh, &truth.pose, &found.pose))
                    .transpose()?;
                let is_right = |distance: fn(Distances) -> f64| {
                    distances.is_some_and(|d| distance(d) < RIGHT * part.diameter())
                };
                tally.count("all", is_right(|d| d.add_s));
                tally.count(&format!("in_{source}"), is_right(|d| d.add_s));
                if !known.is_symmetric {
                    tally.count("add", is_right(|d| d.add));
                }
                if !is_right(|d| d.add_s) {
                    eprintln!(
                        "{}: {} is {}",
                        frame.name,
                        known.name,
                        if found.is_some() {
                            "misplaced"
                        } else {
                            "not found"
                        }
                    );
                }
            }
            // Each frame starts from another part, so that all take their turns.
            let others = (0..parts.len()).map(|part| (part + index * absent) % parts.len());
            for other in others
                .filter(|&other| frame.truths.iter().all(|truth| truth.part != other))
                .take(absent)
            {
                let found = best(&parts[other], &scene)?;
                tally.count("absent", found.is_none());
                if let Some(Instance { score, .. }) = found {
                    eprintln!(
                        "{}: {} is absent, but scores {score:.2}",
                        frame.name, set.parts[other].name
                    );
                }
            }
        }
        Ok(tally)
    }

    fn count(&mut self, score: &str, went_well: bool) {
        self.outcomes
            .entry(score.into())
            .or_default()
            .push(went_well);
    }
}

/// A part that is too small for the camera to show counts as not found.
fn best(part: &Part, scene: &Shape) -> Result<Option<Instance>> {
    match part.locate(scene, &LocateSettings::default()) {
        Err(Error::PartTooSmall { .. }) => Ok(None),
        found => Ok(found?.first().copied()),
    }
}
