//! The scores of `locate`.

use crate::results::{estimate::Estimate, record::Record};

pub(super) const TITLE: &str = "Poses of known parts";

/// What must be said wherever these scores are.
pub const CAVEAT: &str = "These scores cannot be compared with BOP's: the real frames are a small sample, the piles are our own \
    rendering, and BOP measures errors in other ways.";

pub(super) const ABOUT: &str = "`locate` seeks each part once in each of its frames, with its defaults. A pose is right if its ADD-S, \
    the mean distance from each true vertex to the nearest found one, is under a tenth of the part's diameter. ADD pairs \
    each vertex with itself, and is given for parts without symmetry. The last column is the share of absent parts that \
    are rightly not found. `bop-sample` has real frames: `ycbv` has four nearly equal ones from each of three scenes, so its \
    interval is too narrow, and `lm` has the driller, which was tuned on. `ycb-piles` has 100 rendered piles of meshes \
    that were not tuned on, and counts the objects that are at least half visible.";

pub(super) const HEADER: [&str; 5] = [
    "Run",
    "Right by ADD-S",
    "By source",
    "Right by ADD",
    "Absent parts not found",
];

/// The cells after the run's name.
pub(super) fn cells(record: &Record) -> [String; 4] {
    let sources = record
        .secondary
        .keys()
        .filter_map(|key| key.strip_prefix("in_"));
    let sources = Vec::from_iter(sources.filter(|source| !source.ends_with("_trials")));
    let by_source = sources
        .iter()
        .filter(|_| sources.len() > 1)
        .map(|source| format!("{source} {}", share(record, &format!("in_{source}"))));
    [
        format!("{} of {}", Estimate::of(record), record.data.scored),
        Vec::from_iter(by_source).join(", "),
        share(record, "add"),
        share(record, "absent"),
    ]
}

/// A secondary score, with the number of its trials.
fn share(record: &Record, name: &str) -> String {
    let both = record
        .secondary
        .get(name)
        .zip(record.secondary.get(&format!("{name}_trials")));
    both.map_or(String::new(), |(score, trials)| {
        format!("{score:.1} of {trials}")
    })
}
