//! What a named run changes in its cell's settings.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

/// A new value for the setting of the same name. It is written as `--set` takes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each is documented where it is a setting")]
pub enum Change {
    Angles(bool),
    AnyUnit(bool),
    Axes(bool),
    Balance(f64),
    Batch(usize),
    BatchNorm(bool),
    Continuous(bool),
    Dim(f64),
    Draws(usize),
    Dropout(f64),
    Gamma(f64),
    LearningRate(f64),
    Links(&'static [usize]),
    Muon(bool),
    Nodes(&'static [usize]),
    Noisy(f64),
    Occluded(f64),
    OneSided(f64),
    PairWidths(&'static [usize]),
    Pairs(usize),
    PatchCloud(usize),
    PatchSize(usize),
    PatchWidths(&'static [usize]),
    PointWidths(&'static [usize]),
    Points(usize),
    PooledWidth(usize),
    Refine(bool),
    Rendered(f64),
    Rotate(super::settings::Rotate),
    Samples(u64),
    Search(bool),
    Sparse(f64),
    Split(super::settings::HeldOut),
    Strays(f64),
    Stretch(f64),
    TrainingPatches(usize),
    Upright(bool),
    WeightDecay(f64),
    Widths(&'static [usize]),
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tree = serde_json::to_value(self).map_err(|_| fmt::Error)?;
        let entry = tree.as_object().and_then(|tree| tree.iter().next());
        let (key, value) = entry.ok_or(fmt::Error)?;
        write!(f, "{key}={}", bare(value))
    }
}

/// Without quotes, brackets or a fraction of zero.
fn bare(value: &Value) -> String {
    match value {
        Value::Array(values) => Vec::from_iter(values.iter().map(bare)).join(","),
        Value::String(word) => word.clone(),
        value => value.to_string().trim_end_matches(".0").into(),
    }
}
