//! A run's state on disk: weights, the optimiser's moments, and what they were made with.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use gestalt3d_models::{Arrays, Format};
use serde::{Deserialize, Serialize};
use serde_json::{Value, to_value};

use crate::{
    machine::Hardware,
    settings::{Settings, leaves},
};

const FORMAT: Format = Format {
    kind: "checkpoint",
    version: 1,
};

/// How far a run has come, and what that cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// Steps taken.
    pub steps: u64,
    /// Seconds on the clock.
    pub seconds: f64,
    /// Seconds of CPU time, over all threads.
    pub cpu_seconds: f64,
    /// The part of those spent on making batches.
    pub input_seconds: f64,
    /// For each hundredth of the run so far, the sum of its losses and their number.
    pub losses: Vec<(f64, u64)>,
    /// What the latest steps ran on. A finished run may be scored again elsewhere.
    pub hardware: Option<Hardware>,
    /// The code that they ran.
    pub commit: Option<String>,
}

impl History {
    /// Counts a step of a run of `steps`, and gives the mean loss of the current hundredth.
    pub fn note(&mut self, loss: f64, steps: u64) -> f64 {
        let part = (self.steps * steps.min(100) / steps) as usize;
        self.losses.resize(part + 1, (0.0, 0));
        self.steps += 1;
        let (sum, count) = &mut self.losses[part];
        *sum += loss;
        *count += 1;
        *sum / *count as f64
    }

    /// This training and a `later` one as one.
    #[must_use]
    pub fn then(self, later: Self) -> Self {
        Self {
            steps: self.steps + later.steps,
            seconds: self.seconds + later.seconds,
            cpu_seconds: self.cpu_seconds + later.cpu_seconds,
            input_seconds: self.input_seconds + later.input_seconds,
            losses: [self.losses, later.losses].concat(),
            ..later
        }
    }

    /// The mean loss over each hundredth of the run, to four decimals.
    pub fn loss_curve(&self) -> Vec<f64> {
        self.losses
            .iter()
            .map(|&(sum, count)| (1e4 * sum / count as f64).round() / 1e4)
            .collect()
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct MadeWith {
    settings: Settings,
    /// The data's SHA-256.
    data: String,
}

#[derive(Serialize, Deserialize)]
struct Header {
    made_with: MadeWith,
    history: History,
}

/// The checkpoint file of a run with given settings and data.
pub struct Checkpoint {
    path: PathBuf,
    made_with: MadeWith,
}

impl Checkpoint {
    /// The checkpoint in `folder`, for a run on the data whose hash is `data_sha256`.
    pub fn new(folder: &Path, settings: &Settings, data_sha256: &str) -> Self {
        Self {
            path: folder.join("checkpoint.safetensors"),
            made_with: MadeWith {
                settings: settings.clone(),
                data: data_sha256.into(),
            },
        }
    }

    /// The saved state, if there is one. One that was made with other settings or data is an error.
    pub fn load(&self) -> Result<Option<(History, Arrays)>> {
        if !self.path.try_exists()? {
            return Ok(None);
        }
        let (header, state): (Header, _) = FORMAT.read(&self.path)?;
        let (mut stored, mut wanted) = (to_value(header.made_with)?, to_value(&self.made_with)?);
        let (theirs, ours) = (leaves(&mut stored), leaves(&mut wanted));
        let keys = BTreeSet::from_iter(theirs.keys().chain(ours.keys()));
        let show = |value: Option<&&mut Value>| value.map_or("unset".into(), ToString::to_string);
        let differences: Vec<_> = (keys.into_iter())
            .map(|key| (key, show(theirs.get(key)), show(ours.get(key))))
            .filter(|(_, was, now)| was != now)
            .map(|(key, was, now)| format!("{key} was {was}, now {now}"))
            .collect();
        if !differences.is_empty() {
            bail!(
                "{} was made with other settings: {}. It is left as it is: name this run with \
                 --variant NAME, or remove that folder to start again",
                self.path.display(),
                differences.join("; ")
            );
        }
        Ok(Some((header.history, state)))
    }

    /// Replaces the saved state atomically.
    pub fn save(&self, history: &History, state: &Arrays) -> Result<()> {
        let header = Header {
            made_with: self.made_with.clone(),
            history: history.clone(),
        };
        self.path.parent().map(fs::create_dir_all).transpose()?;
        Ok(FORMAT.write(&self.path, &header, state)?)
    }
}
