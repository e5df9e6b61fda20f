//! A cell of a table: one method on one dataset.

use std::fmt;

use clap::ValueEnum;
use gestalt3d_datasets::Dataset;

/// A network from one of the papers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Method {
    /// Two convolutions, without orientation outputs or batch normalisation.
    Voxnet,
    /// Two convolutions with both.
    Orion,
    /// ORION without batch normalisation.
    OrionNoBn,
    /// ORION with four convolutions.
    OrionDeep,
    /// SHOT-352 at salient points, pooled by a set network.
    Shot,
    /// ESF-640.
    Esf,
    /// SHOT + ESF.
    ShotEsf,
    /// The set network over point pairs.
    LEsf,
    /// The set networks over local patches.
    LShot,
    /// L-ESF + L-SHOT.
    Learned,
    /// Ours: patches joined by pair features.
    PatchGraph,
}

impl Method {
    /// Whether it sees an occupancy grid, and so needs upright objects.
    pub fn is_voxel(self) -> bool {
        self == Self::Voxnet || self.has_orientation()
    }

    /// Whether it learns headings too.
    pub fn has_orientation(self) -> bool {
        matches!(self, Self::Orion | Self::OrionNoBn | Self::OrionDeep)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// One method on one dataset, written `modelnet10/orion`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// What is trained on and scored on.
    pub dataset: Dataset,
    /// What is trained.
    pub method: Method,
}

impl Cell {
    /// Reads `dataset/method`.
    pub fn parse(dataset: &str, method: &str) -> Result<Self, String> {
        let dataset = parse_dataset(dataset)?;
        let method = Method::from_str(method, true).map_err(|_| {
            let known: Vec<_> = Method::value_variants()
                .iter()
                .map(Method::to_string)
                .collect();
            format!("no method `{method}`; the methods are {}", known.join(", "))
        })?;
        if dataset == Dataset::Kitti
            && !matches!(method, Method::Voxnet | Method::Orion | Method::OrionNoBn)
        {
            return Err("kitti's methods are voxnet, orion and orion-no-bn".into());
        }
        Ok(Self { dataset, method })
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.dataset.name(), self.method)
    }
}

/// The dataset of this name.
pub fn parse_dataset(name: &str) -> Result<Dataset, String> {
    Dataset::ALL
        .into_iter()
        .find(|dataset| dataset.name() == name)
        .ok_or_else(|| {
            let known = Dataset::ALL.map(Dataset::name).join(", ");
            format!("no dataset `{name}`; the datasets are {known}")
        })
}
