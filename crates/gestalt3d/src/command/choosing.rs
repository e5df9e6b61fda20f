//! The options of every subcommand that uses a classifier.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use gestalt3d::models::Vertical;
use gestalt3d::{Classifier, Error, Input, Model, SceneModels, Shape};
pub use gestalt3d::{
    DEFAULT_MODEL,
    parse::{direction, unit},
};

use super::{Global, item::Item};

#[derive(clap::Args)]
pub struct Choosing {
    /// A bundled model (see `gestalt3d models`), or a model file [default: everyday, and rooms for a room]
    #[arg(long, value_name = "NAME|FILE")]
    pub model: Option<PathBuf>,
    /// The input's vertical: z, -y, 0,-0.8,-0.6 and so on. It helps `everyday` [default for an upright model: z, or the format's own]
    #[arg(long, value_name = "AXIS|X,Y,Z", value_parser = direction, allow_hyphen_values = true)]
    pub up: Option<[f64; 3]>,
}

impl Choosing {
    pub fn classifier(&self, global: &Global) -> Result<Classifier> {
        let model = Model::open(self.model.as_deref().unwrap_or(Path::new(DEFAULT_MODEL)))?;
        Ok(Classifier::new(model)?.with_seed(global.seed))
    }

    pub fn for_scenes(&self) -> Result<SceneModels> {
        let model = self.model.as_ref().map(Model::open).transpose()?;
        Ok(SceneModels::new(model)?)
    }

    pub fn vertical(&self, input: &Input) -> Vertical {
        self.up.map_or(input.vertical(), Vertical::Known)
    }

    /// A file's one object, and its vertical. A scene is refused unless it is taken as a `single` one.
    pub fn object(&self, item: &Item, single: bool, global: &Global) -> Result<(Shape, Vertical)> {
        let input = item.object().map_err(advised)?;
        if !single {
            input.require_one_object(global.seed).map_err(advised)?;
        }
        let up = self.vertical(&input);
        Ok((input.into_shape(), up))
    }
}

/// The library's error, with the option that answers it.
pub fn advised(error: Error) -> anyhow::Error {
    use gestalt3d::models::Error::{DoubtfulUnit, OtherUnit, Unit};
    match error {
        Error::Format(error) => error.into(),
        Error::WholeScene => {
            anyhow!("{error}: classify --scene names its objects, and --single takes it for one")
        }
        Error::NotAScan => anyhow!("{error}; `convert --points N` samples one"),
        Error::Earlier(_) => {
            anyhow!("{error}: choose another folder, or replace this scene's files with --force")
        }
        Error::Model(Unit { .. } | OtherUnit(_) | DoubtfulUnit(_)) => {
            anyhow!("{error}; give its unit with --unit")
        }
        error => error.into(),
    }
}
