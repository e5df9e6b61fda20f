//! The scores of `segment`.

use crate::{
    report::words::thousands,
    results::{estimate::Estimate, record::Record},
};

pub(super) const TITLE: &str = "Cutting up cluttered tables";

pub(super) const ABOUT: &str = "`segment` cuts up each frame with its defaults. True and found objects are matched one to one, \
    for the greatest sum of F, which is twice their shared points over both their sizes. An object is got at an F of 0.75, \
    and its separate visible parts count as one. Overlap F is that formula over all of a frame's matches and objects, \
    averaged over the frames. `mosd` has a Kinect's real frames of touching, stacked and hidden things. Nothing was \
    trained on them, and only the `learn` frames, which `mosd/segment.tuning` scores, were tuned on.";

pub(super) const HEADER: [&str; 5] = ["Run", "Objects got", "Overlap F", "Objects given", "Frames"];

/// The cells after the run's name.
pub(super) fn cells(record: &Record) -> [String; 4] {
    let figure = |name: &str| record.secondary.get(name).copied().unwrap_or_default();
    [
        format!("{} of {}", Estimate::of(record), record.data.scored),
        format!("{:.1}", figure("overlap_f")),
        thousands(figure("objects_given") as u64),
        thousands(figure("frames") as u64),
    ]
}
