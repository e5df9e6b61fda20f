//! What a run is: a cell, what it changes, what it is for, and what is kept of it.

use std::fmt;

use gestalt3d_datasets::Dataset;

use super::{cell::Cell, change::Change, methods::Method};

/// A run, written `dataset/method` or `dataset/method.study`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    /// The dataset and the method.
    pub cell: Cell,
    /// The name that sets it apart from the cell's main run.
    pub study: Option<&'static str>,
    /// The changes that it shares with the runs that it is compared with, then its own.
    pub changes: [&'static [Change]; 2],
    /// How long it trains, and what it is scored on.
    pub length: Length,
    /// How many seeds it trains, unless the profile is `quick`. A dataset with folds takes 3 or more.
    pub seeds: u64,
    /// Whether its study's name also serves for other cells.
    pub portable: bool,
    /// The run whose final weights it starts from.
    pub start: Option<&'static Run>,
    /// The bundled model whose course it takes, unless it only gives a figure for a table.
    pub bundle: Option<Bundle>,
    /// The robustness curves that it measures.
    pub curves: Curves,
    /// Where the repository keeps its weights.
    pub weights: Weights,
}

/// How long a run trains, and what it is scored on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// The profile's samples, and the test set.
    Full,
    /// A study's few samples, and validation objects.
    Study,
}

/// The ways in which a model for the `gestalt3d` command is trained and scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bundle {
    /// Trained on its own dataset alone, for others to start from. All the others also learn to reject non-objects.
    Base,
    /// With cues, household things and real regions.
    Everyday,
    /// With nothing more.
    General,
    /// The same, tried on classes that it never saw.
    Unseen,
    /// With cues, views and real regions, and also scored on several views and in scenes.
    Furniture,
    /// Trained on every fold, scored by a twin for each fold, and tried on KITTI's scans.
    Street,
    /// Also scored on its headings.
    Oriented,
}

/// Which curves of accuracy against damage are measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curves {
    /// None.
    None,
    /// Only that against rotation.
    Rotation,
    /// Every kind.
    All,
}

/// Where the repository keeps a run's weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weights {
    /// Nowhere.
    None,
    /// In this crate, under the run's name.
    Committed,
    /// In the `gestalt3d` command, under this name.
    Bundled(&'static str),
    /// It uses this run's network in another way.
    Of(&'static Run),
}

/// A cell's main run.
pub const fn cell(dataset: Dataset, method: Method) -> Run {
    Run {
        cell: Cell { dataset, method },
        study: None,
        changes: [&[], &[]],
        length: Length::Full,
        seeds: 1,
        portable: false,
        start: None,
        bundle: None,
        curves: Curves::None,
        weights: Weights::None,
    }
}

impl Run {
    /// With these changes, at full length, under a name of its own.
    pub const fn variant(mut self, name: &'static str, changes: &'static [Change]) -> Self {
        (self.study, self.changes[1]) = (Some(name), changes);
        self
    }

    /// The same as a short study on validation objects, which any cell may take.
    pub const fn study(mut self, name: &'static str, changes: &'static [Change]) -> Self {
        self.length = Length::Study;
        self.variant(name, changes).portable()
    }

    /// With changes that it shares with others, which come before its own.
    pub const fn sharing(mut self, changes: &'static [Change]) -> Self {
        self.changes[0] = changes;
        self
    }

    /// With a study's name that any cell may take.
    pub const fn portable(mut self) -> Self {
        self.portable = true;
        self
    }

    /// As a mean over this many seeds.
    pub const fn seeds(mut self, seeds: u64) -> Self {
        self.seeds = seeds;
        self
    }

    /// Starting from the final weights of another run.
    pub const fn after(mut self, start: &'static Run) -> Self {
        self.start = Some(start);
        self
    }

    /// Taking a bundled model's course.
    pub const fn bundle(mut self, bundle: Bundle) -> Self {
        self.bundle = Some(bundle);
        self
    }

    /// As a [`Bundle::Base`], whose weights are committed.
    pub const fn base(self) -> Self {
        self.bundle(Bundle::Base).weights(Weights::Committed)
    }

    /// With robustness curves.
    pub const fn curves(mut self, curves: Curves) -> Self {
        self.curves = curves;
        self
    }

    /// With weights in the repository.
    pub const fn weights(mut self, weights: Weights) -> Self {
        self.weights = weights;
        self
    }

    /// Its changes on another `cell`, where nothing is kept of them.
    pub fn moved_to(self, cell: Cell) -> Self {
        if cell == self.cell {
            return self;
        }
        Self {
            cell,
            ..self.curves(Curves::None).weights(Weights::None)
        }
    }

    /// Its name without its dataset.
    pub fn stem(&self) -> String {
        match self.study {
            Some(study) => format!("{}.{study}", self.cell.method),
            None => self.cell.method.to_string(),
        }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.cell.dataset.name(), self.stem())
    }
}
