//! A result file: one cell's score, and all that is needed to judge or repeat it.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, ensure};
use gestalt3d_datasets::{Dataset, Source};
use gestalt3d_models::Architecture;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{history::History, machine::Hardware, marks::Marks, project::write_file};
use crate::catalog::{plan::Plan, profile::Profile, settings::HeldOut};

/// The version of the format that this release writes.
pub const FORMAT: u64 = 1;

/// The secondary scores that hold the ends of a 95% interval, for a figure that is not a share of objects.
pub const INTERVAL: [&str; 2] = ["interval_low", "interval_high"];

/// The outcome of one run. Scores are in percent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The format's version.
    pub format: u64,
    /// The dataset's name.
    pub dataset: String,
    /// The method's name.
    pub method: String,
    /// The name that sets this run apart from the cell's main one.
    pub variant: Option<String>,
    /// The budget.
    pub profile: Profile,
    /// The `--set` changes to the profile.
    pub changes: Vec<String>,
    /// The objects that were scored.
    pub split: HeldOut,
    /// The cell's figure.
    pub value: f64,
    /// What `value` measures.
    pub metric: String,
    /// The published figure, where there is one.
    pub paper: Option<f64>,
    /// The figure for each training seed.
    pub seeds: BTreeMap<u64, f64>,
    /// Each training behind `value`.
    #[serde(default)]
    pub trials: Vec<Trial>,
    /// The accuracy of each rotation or draw alone.
    pub passes: Vec<f64>,
    /// Other scores by name.
    pub secondary: BTreeMap<String, f64>,
    /// The classes, in the order of `confusion`.
    pub classes: Vec<String>,
    /// The predictions behind `value`, counted as `[true class][predicted class]`.
    pub confusion: Vec<Vec<u64>>,
    /// The scored objects whose voted class is wrong, in the first seed.
    #[serde(default)]
    pub mistakes: Vec<Mistake>,
    /// Accuracy against each kind of damage, and against the number of votes: (level, accuracy).
    #[serde(default)]
    pub curves: BTreeMap<String, Vec<(f64, f64)>>,
    /// The objects that were wrong in the vote, in each pass, and at each level of each curve of
    /// damage. Comparisons are paired by these. A run of several trials has only the curves'.
    #[serde(default)]
    pub marks: BTreeMap<String, Vec<Marks>>,
    /// A detector's figure on frames drawn again with replacement, the same draws in every run.
    #[serde(default)]
    pub resamples: Vec<f64>,
    /// Which filters decide one class, for a run that started from another's weights.
    #[serde(default)]
    pub filters: Option<FilterShares>,
    /// The mean training loss over each hundredth of the run.
    pub loss_curve: Vec<f64>,
    /// Every setting. Untyped, so that a result outlives changes to the settings.
    pub settings: Value,
    /// Trained values in the network.
    pub parameters: usize,
    /// Training samples seen.
    pub samples: u64,
    /// Minutes of training on the clock.
    pub minutes: f64,
    /// Minutes of CPU time in training.
    pub cpu_minutes: f64,
    /// The percentage of that CPU time spent on making batches.
    pub input_share: f64,
    /// What training finished on.
    pub hardware: Hardware,
    /// The code that it finished on.
    pub commit: Option<String>,
    /// Which copy of the data.
    pub data: DataCopy,
}

/// Which copy of a dataset was used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataCopy {
    /// The name of its archive or folder.
    pub copy: String,
    /// The hash of its content.
    pub sha256: String,
    /// The objects trained on, in the first trial.
    pub trained_on: usize,
    /// The objects scored, over all folds.
    pub scored: usize,
}

impl DataCopy {
    /// The copy that `source` is, with nothing scored yet.
    pub fn of(source: &Source, dataset: Dataset, trained_on: usize) -> Result<Self> {
        let name = source.path().and_then(Path::file_name);
        Ok(Self {
            copy: name.map_or(dataset.name().into(), |name| name.to_string_lossy().into()),
            sha256: source.fingerprint()?,
            trained_on,
            scored: 0,
        })
    }
}

/// One training of a run that has several folds or seeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The fold that was held out, in a dataset that has folds.
    pub fold: Option<usize>,
    /// The training seed.
    pub seed: u64,
    /// Its score.
    pub value: f64,
}

/// An object that was given the wrong class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mistake {
    /// Its name within its dataset.
    pub name: String,
    /// Its true class, as an index into the record's classes.
    pub class: usize,
    /// The class that it was given.
    pub predicted: usize,
}

/// How often each filter of the last convolution adds the most to the true class's score, as
/// `[rotation][filter]`. Each row sums to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FilterShares {
    /// The class whose objects were shown.
    pub class: String,
    /// In the network that the run started from.
    pub before: Vec<Vec<f32>>,
    /// In the network that it ended on.
    pub after: Vec<Vec<f32>>,
}

impl Record {
    /// All but the scores of a run whose trainings had these `histories`. Costs are their sums.
    pub fn unscored(
        plan: &Plan,
        architecture: &Architecture,
        histories: &[History],
        data: DataCopy,
    ) -> Result<Self> {
        let (first, settings) = (histories.first().context("no trial")?, &plan.settings);
        let total = |of: fn(&History) -> f64| histories.iter().map(of).sum::<f64>();
        let hardware = first
            .hardware
            .clone()
            .context("the checkpoint names no hardware")?;
        Ok(Self {
            variant: plan.variant.clone(),
            profile: plan.profile,
            changes: plan.changes.clone(),
            split: settings.scoring.split,
            seeds: [(settings.training.seed, 0.0)].into(),
            classes: architecture.classes().to_vec(),
            loss_curve: first.loss_curve(),
            settings: serde_json::to_value(settings)?,
            parameters: architecture.parameter_count(),
            samples: total(|h| h.steps as f64) as u64 * settings.training.batch as u64,
            minutes: total(|h| h.seconds) / 60.0,
            cpu_minutes: total(|h| h.cpu_seconds) / 60.0,
            input_share: 100.0 * total(|h| h.input_seconds) / total(|h| h.cpu_seconds),
            commit: first.commit.clone(),
            ..Self::untrained(plan.dataset(), plan.run.cell.method.name, hardware, data)
        })
    }

    /// A result with no scores and no training behind it.
    pub fn untrained(dataset: Dataset, method: &str, hardware: Hardware, data: DataCopy) -> Self {
        Self {
            format: FORMAT,
            dataset: dataset.name().into(),
            method: method.into(),
            variant: None,
            profile: Profile::Cpu,
            changes: Vec::new(),
            split: HeldOut::Test,
            value: 0.0,
            metric: String::new(),
            paper: None,
            seeds: [(0, 0.0)].into(),
            trials: Vec::new(),
            passes: Vec::new(),
            secondary: BTreeMap::new(),
            classes: Vec::new(),
            confusion: Vec::new(),
            mistakes: Vec::new(),
            curves: BTreeMap::new(),
            marks: BTreeMap::new(),
            resamples: Vec::new(),
            filters: None,
            loss_curve: Vec::new(),
            settings: Value::Null,
            parameters: 0,
            samples: 0,
            minutes: 0.0,
            cpu_minutes: 0.0,
            input_share: 0.0,
            hardware,
            commit: None,
            data,
        }
    }

    /// With its figure as that of its one seed and trial.
    #[must_use]
    pub fn of_one_trial(mut self) -> Self {
        for (&seed, value) in &mut self.seeds {
            *value = self.value;
            self.trials.push(Trial {
                fold: None,
                seed,
                value: self.value,
            });
        }
        self
    }

    /// Adds a secondary score.
    pub fn note(&mut self, name: &str, value: f64) {
        self.secondary.insert(name.into(), value);
    }

    /// `method` or `method.variant`: the name of its file among the recorded results.
    pub fn stem(&self) -> String {
        match &self.variant {
            Some(variant) => format!("{}.{variant}", self.method),
            None => self.method.clone(),
        }
    }

    /// `dataset/method[.variant]`: the name of its run.
    pub fn name(&self) -> String {
        format!("{}/{}", self.dataset, self.stem())
    }

    /// Whether it stopped training too early to stand for its method.
    pub fn is_short(&self) -> bool {
        self.profile == Profile::Quick
    }

    /// Reads a result file. One that is damaged or newer is an error that names it.
    pub fn read(path: &Path) -> Result<Self> {
        let attempt = || {
            let tree: Value = serde_json::from_slice(&fs::read(path)?)?;
            let format = tree["format"].as_u64().context("not a result file")?;
            ensure!(
                format <= FORMAT,
                "result format {format} needs a newer gestalt3d"
            );
            Ok(serde_json::from_value(tree)?)
        };
        attempt().with_context(|| path.display().to_string())
    }

    /// Writes a result file atomically, one field a line.
    pub fn write(&self, path: &Path) -> Result<()> {
        let tree = serde_json::to_value(self)?;
        let fields = tree.as_object().into_iter().flatten();
        let lines: Vec<_> = fields
            .map(|(key, value)| format!("  \"{key}\": {value}"))
            .collect();
        write_file(path, format!("{{\n{}\n}}\n", lines.join(",\n")))
    }

    /// Reads every `.json` file under `folder`, in the order of their paths.
    pub fn read_all(folder: &Path) -> Result<Vec<Self>> {
        if !folder.exists() {
            return Ok(Vec::new());
        }
        let mut records = Vec::new();
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy();
            if name.ends_with(".json") && !name.starts_with('.') {
                records.push(Self::read(entry.path())?);
            }
        }
        Ok(records)
    }
}
