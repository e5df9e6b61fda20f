//! A method as the `cpu` profile trains it, with some batches of generated shapes.

use std::path::Path;

use anyhow::{Error, Result};
use experiments::{
    catalog::{cell::Cell, profile::Profile, settings::Settings},
    results::project::Project,
    training::{
        context::Context,
        data::{collection::Collection, headings},
        feed::Feed,
    },
};
use gestalt3d_datasets::Search;
use gestalt3d_models::{Architecture, Batch};
use gestalt3d_networks::{Device, Label};

pub struct Workload {
    pub settings: Settings,
    pub architecture: Architecture,
    pub batches: Vec<(Batch, Vec<Label>)>,
}

impl Workload {
    /// `changes` are as for `--set`. The shapes are cached in `folder`.
    pub fn new(method: &str, changes: &[String], batches: u64, folder: &Path) -> Result<Self> {
        let cell = Cell::parse("generated", method).map_err(Error::msg)?;
        let settings = cell.settings(Profile::Cpu)?.with(changes)?;
        let project = Project {
            root: folder.into(),
        };
        let context = Context {
            search: Search::new(project.datasets()),
            project,
            device: Device::CPU,
        };
        let collection = Collection::load(&context, cell.dataset, &settings.design)?;
        let mut objects = collection.divide(settings.scoring.split, None)?;
        headings::supply(&mut objects, cell.dataset.headings(), &settings)?;
        let mut feed = Feed::new(&objects, &settings)?;
        Ok(Self {
            batches: (0..batches)
                .map(|step| feed.batch(step))
                .collect::<Result<_>>()?,
            architecture: objects.architecture(&settings.design)?,
            settings,
        })
    }
}
