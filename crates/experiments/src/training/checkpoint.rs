//! A run's state on disk: weights, the optimiser's moments, and what they were made with.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use gestalt3d_models::{Arrays, Design, Format, VoxelNet};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    catalog::settings::{Settings, leaves},
    results::history::History,
};

const FORMAT: Format = Format {
    kind: "checkpoint",
    version: 2,
};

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
        self.check(header.made_with)?;
        Ok(Some((header.history, state)))
    }

    fn check(&self, mut stored: MadeWith) -> Result<()> {
        // A method that has gained the settings of damage had none before.
        if self.made_with.settings.sampling.wear.is_some() {
            stored.settings.sampling.wear.get_or_insert_default();
        }
        // And one that has gained a span had the usual one.
        if let (Design::Voxel(now), Design::Voxel(then)) =
            (&self.made_with.settings.design, &mut stored.settings.design)
            && now.span.is_some()
            && then.span.is_none()
        {
            then.span = Some(VoxelNet::SPAN);
        }
        let keys = |made: &MadeWith| {
            anyhow::Ok(json!({"settings": made.settings.keys()?, "data": made.data}))
        };
        let (mut stored, mut wanted) = (keys(&stored)?, keys(&self.made_with)?);
        let (theirs, ours) = (leaves(&mut stored), leaves(&mut wanted));
        let mut keys = BTreeSet::from_iter(theirs.keys().chain(ours.keys()));
        keys.retain(|&key| theirs.get(key) != ours.get(key));
        if keys.is_empty() {
            return Ok(());
        }
        let show = |value: Option<&&mut Value>| value.map_or("unset".into(), ToString::to_string);
        let differences = keys.iter().map(|&key| {
            format!(
                "{key} was {}, now {}",
                show(theirs.get(key)),
                show(ours.get(key))
            )
        });
        let restored = keys.iter().map(|&key| {
            let was = theirs
                .get(key)
                .filter(|_| key != "data" && ours.contains_key(key));
            was.map(|was| format!(" --set '{key}={was}'"))
        });
        let way_back = restored.collect::<Option<String>>();
        bail!(
            "{} was made with other settings: {}. It is left as it is: name this run with \
             --variant NAME, or remove that folder to start again{}",
            self.path.display(),
            Vec::from_iter(differences).join("; "),
            way_back.map_or(String::new(), |sets| format!(
                ". To carry on with it, add{sets}"
            ))
        );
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
