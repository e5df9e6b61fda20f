//! A cell of a table: one method on one dataset.

use std::fmt;

use gestalt3d_datasets::{Dataset, Division, Holds, Sensor};

use super::{
    methods::{self, Method, Subject},
    profile::Profile,
    settings::Settings,
    untrained::Tool,
    usage::UsageError,
};

/// One method on one dataset, written `modelnet10/orion`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// What is trained on and scored on.
    pub dataset: Dataset,
    /// What is trained.
    pub method: Method,
}

impl Cell {
    /// Reads a dataset's name and a method's.
    pub fn parse(dataset: &str, method: &str) -> Result<Self, String> {
        Ok(Self {
            dataset: parse_dataset(dataset)?,
            method: methods::named(method)?,
        })
    }

    /// Its settings within a budget. A method that cannot take this kind of dataset is an error.
    pub fn settings(self, profile: Profile) -> Result<Settings, UsageError> {
        let Self { dataset, method } = self;
        let facts = dataset.facts();
        let refusal = |is_able: fn(&Method) -> bool| {
            let able = Vec::from_iter(methods::all().filter(is_able).map(|method| method.name));
            UsageError(format!("{}'s methods are {}", facts.name, able.join(", ")))
        };
        let untrained =
            |tool: Tool| UsageError(format!("{}'s method is {}", facts.name, tool.method()));
        match &facts.holds {
            Holds::Objects(objects) => {
                let subject = Subject {
                    dataset,
                    sensor: facts.sensor,
                    objects,
                };
                let classifier = method
                    .classifier
                    .ok_or_else(|| refusal(|own| own.classifier.is_some()))?;
                let mut settings = classifier(profile, subject);
                settings.training.samples = settings
                    .training
                    .samples
                    .min(most_samples(profile, subject));
                settings.sampling.mirror &= dataset.knows_left_right();
                Ok(settings)
            }
            Holds::Poses(_) => Err(untrained(Tool::Locate)),
            Holds::Clutter(_) => Err(untrained(Tool::Segment)),
            Holds::Scans(_) => {
                let settings = method.detector.map(|settings| settings(profile));
                settings.ok_or_else(|| refusal(|own| own.detector.is_some()))
            }
            Holds::Rooms(_) => {
                let settings = method.rooms.map(|settings| settings(profile));
                settings.ok_or_else(|| refusal(|own| own.rooms.is_some()))
            }
        }
    }
}

/// A dataset with folds is small, and is trained on once for each fold and seed.
fn most_samples(profile: Profile, subject: Subject) -> u64 {
    match (subject.objects.division, subject.sensor) {
        (Division::Folds(_), _) => profile.pick(8_000, 20_000, 200_000),
        (Division::TestSet(_), Sensor::DepthCamera) => profile.pick(u64::MAX, 160_000, u64::MAX),
        (Division::TestSet(_), Sensor::Cad | Sensor::Lidar) => u64::MAX,
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.dataset.name(), self.method)
    }
}

/// The dataset of this name. The error lists the names.
pub fn parse_dataset(name: &str) -> Result<Dataset, String> {
    Dataset::named(name).ok_or_else(|| {
        let known = Dataset::ALL.map(Dataset::name).join(", ");
        format!("no dataset `{name}`; the datasets are {known}")
    })
}
