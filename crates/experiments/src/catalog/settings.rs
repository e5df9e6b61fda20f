//! Everything that decides a run's weights and score, and changing it with `--set`.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use clap::ValueEnum;
use gestalt3d_models::{Design, require_within};
use gestalt3d_networks::Training;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{profile::Profile, usage::UsageError};

/// A run's settings. Each has a key that is unique across the groups. One that does not apply to
/// the method is `None`, and is then not a key at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The network and its input.
    pub design: Design,
    /// The optimiser and the loss.
    pub training: Training,
    /// How training samples are drawn.
    pub sampling: Sampling,
    /// How the trained network is scored.
    pub scoring: Scoring,
}

/// How training samples are chosen and varied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    /// 0 draws all objects equally often, and 1 all classes.
    pub balance: f64,
    /// Each axis is stretched or shrunk by a factor of up to 1 + this.
    pub stretch: f64,
    /// Whether half the samples have left and right swapped.
    pub mirror: bool,
    /// The largest shift in the grid, in voxels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shift: Option<i32>,
    /// Patches drawn for a training sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub training_patches: Option<usize>,
    /// ESF's triangles for a training sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub training_triangles: Option<usize>,
    /// How often a training sample is damaged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wear: Option<Wear>,
    /// The share of the samples that are rendered rooms.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rendered: Option<f64>,
}

impl Sampling {
    /// Classes half balanced, objects mirrored and stretched by up to `stretch`, and nothing else.
    pub fn mirrored(stretch: f64) -> Self {
        Self {
            balance: 0.5,
            stretch,
            mirror: true,
            shift: None,
            training_patches: None,
            training_triangles: None,
            wear: None,
            rendered: None,
        }
    }
}

/// The chance of each kind of damage to a training sample. Its strength is drawn at random.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wear {
    /// Keeping half or more of the points that one look uses.
    pub thinned: f64,
    /// Keeping a twelfth or more of them, evenly spread in the logarithm.
    pub sparse: f64,
    /// Occluding up to half of the object.
    pub occluded: f64,
    /// Noise of up to 1.5% of the diameter.
    pub noisy: f64,
    /// Up to 8% outliers.
    pub strays: f64,
    /// Keeping only what is seen from one side.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub one_sided: f64,
    /// Losing the intensity.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub dim: f64,
}

fn is_zero(chance: &f64) -> bool {
    *chance == 0.0
}

impl Wear {
    /// Refuses chances that are out of range.
    pub fn validate(&self) -> Result<()> {
        require_within("thinned", self.thinned, 0.0..=1.0)?;
        require_within("sparse", self.sparse, 0.0..=1.0)?;
        require_within("occluded", self.occluded, 0.0..=1.0)?;
        require_within("noisy", self.noisy, 0.0..=1.0)?;
        require_within("one_sided", self.one_sided, 0.0..=1.0)?;
        require_within("dim", self.dim, 0.0..=1.0)?;
        Ok(require_within("strays", self.strays, 0.0..=1.0)?)
    }
}

/// How a trained network is scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scoring {
    /// The objects that are scored.
    pub split: HeldOut,
    /// Random draws of pairs and patches to average over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draws: Option<usize>,
    /// The random turn that each object is given for the table's figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotate: Option<Rotate>,
    /// Whether a detector searches over rotations, in place of taking the heading from the network.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<bool>,
    /// Whether a detector refines its boxes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refine: Option<bool>,
}

impl Scoring {
    /// On the test set, as it is stored, for a network whose input is not drawn at random.
    pub const ONCE: Self = Self {
        split: HeldOut::Test,
        draws: None,
        rotate: None,
        search: None,
        refine: None,
    };

    /// The same over a `profile`'s number of draws.
    pub fn drawn(profile: Profile) -> Self {
        Self {
            draws: Some(profile.pick(2, 5, 5)),
            ..Self::ONCE
        }
    }
}

/// A random turn that each object is given before the network's pipeline sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rotate {
    /// As stored
    None,
    /// By any angle about the vertical
    Z,
    /// To any pose
    So3,
}

/// The objects that a run does not train on, and is scored on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HeldOut {
    /// The official test set, or each fold in turn.
    Test,
    /// The last fifth of each class's training objects, or each fold but fold 0 in turn. Neither the
    /// test set nor fold 0 is used.
    Validation,
}

impl Settings {
    /// Applies `KEY=VALUE` changes, and checks the outcome. A value is JSON or a bare word, and a
    /// list may leave out its brackets.
    pub fn with(self, changes: &[String]) -> Result<Self> {
        let mut settings = self;
        for change in changes {
            settings = settings
                .changed(change)
                .map_err(|cause| UsageError(format!("--set {change}: {cause}")))?;
        }
        settings
            .validate()
            .map_err(|cause| UsageError(cause.to_string()))?;
        Ok(settings)
    }

    /// Whether the network learns headings as well as classes.
    pub fn learns_headings(&self) -> bool {
        self.training.gamma.is_some()
    }

    /// A short name for these settings on the data with this hash.
    pub fn key(&self, sha256: &str) -> Result<u32> {
        let mut key = flate2::Crc::new();
        key.update(&serde_json::to_vec(&(self, sha256))?);
        Ok(key.sum())
    }

    /// Its tree with every key, though a file leaves out some that are false or 0.
    pub fn keys(&self) -> Result<Value> {
        let mut tree = serde_json::to_value(self)?;
        (tree["design"], tree["training"]) = (self.design.keys(), self.training.keys());
        if let Some(wear) = &self.sampling.wear {
            tree["sampling"]["wear"]["one_sided"] = wear.one_sided.into();
            tree["sampling"]["wear"]["dim"] = wear.dim.into();
        }
        Ok(tree)
    }

    fn changed(&self, change: &str) -> Result<Self> {
        let Some((key, text)) = change.split_once('=') else {
            bail!("expected KEY=VALUE")
        };
        let mut tree = self.keys()?;
        let mut slots = leaves(&mut tree);
        let Some(slot) = slots.remove(key) else {
            let keys: Vec<_> = slots.into_keys().collect();
            bail!(
                "unknown key `{key}`; this method's keys are {}",
                keys.join(", ")
            );
        };
        let bare_list = slot.is_array() && !text.starts_with('[');
        let json = if bare_list {
            format!("[{text}]")
        } else {
            text.to_owned()
        };
        *slot = serde_json::from_str(&json)
            .ok()
            .filter(|v: &Value| !v.is_null())
            .unwrap_or(text.into());
        Ok(serde_json::from_value(tree)?)
    }

    fn validate(&self) -> Result<()> {
        self.design.validate()?;
        self.training.validate()?;
        require_within("balance", self.sampling.balance, 0.0..=1.0)?;
        require_within("stretch", self.sampling.stretch, 0.0..=3.0)?;
        require_within("rendered", self.sampling.rendered.unwrap_or(0.0), 0.0..=0.9)?;
        require_within("shift", self.sampling.shift.unwrap_or(0), 0..=2)?;
        require_within(
            "training_patches",
            self.sampling.training_patches.unwrap_or(1),
            1..=1024,
        )?;
        self.sampling
            .wear
            .as_ref()
            .map(Wear::validate)
            .transpose()?;
        let triangles = self.sampling.training_triangles.unwrap_or(1);
        require_within("training_triangles", triangles, 1..=1_000_000)?;
        Ok(require_within(
            "draws",
            self.scoring.draws.unwrap_or(1),
            1..=1000,
        )?)
    }
}

/// Every value of a tree of settings that is not itself a group, by key.
pub fn leaves(tree: &mut Value) -> BTreeMap<String, &mut Value> {
    let mut found = BTreeMap::new();
    for (key, value) in tree.as_object_mut().into_iter().flatten() {
        if value.is_object() {
            found.extend(leaves(value));
        } else {
            found.insert(key.clone(), value);
        }
    }
    found
}
