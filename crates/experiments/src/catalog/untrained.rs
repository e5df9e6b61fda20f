//! The runs that score `locate` and `segment`. They train nothing, so they have no profile and no settings to change.

use std::fmt;

use gestalt3d_datasets::{Dataset, Split};

/// A command that is scored as it is, in a table of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    /// `locate`, by point pair features.
    Locate,
    /// `segment`.
    Segment,
}

impl Tool {
    /// In the order of their tables.
    pub const ALL: [Self; 2] = [Self::Locate, Self::Segment];

    /// The method's name in its runs.
    pub fn method(self) -> &'static str {
        match self {
            Self::Locate => "ppf",
            Self::Segment => "segment",
        }
    }

    /// The name of the table of its runs.
    pub fn table(self) -> &'static str {
        match self {
            Self::Locate => "poses",
            Self::Segment => "clutter",
        }
    }
}

/// One tool on one dataset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UntrainedRun {
    /// What is scored.
    pub tool: Tool,
    /// The frames.
    pub dataset: Dataset,
    /// [`Split::Train`] for the frames that the tool's constants were chosen with.
    pub split: Split,
}

const fn run(tool: Tool, dataset: Dataset, split: Split) -> UntrainedRun {
    UntrainedRun {
        tool,
        dataset,
        split,
    }
}

/// The tables' runs, and those to try changes with.
pub const UNTRAINED: [UntrainedRun; 5] = [
    run(Tool::Locate, Dataset::BopSample, Split::Test),
    run(Tool::Locate, Dataset::YcbPiles, Split::Test),
    run(Tool::Locate, Dataset::YcbPiles, Split::Train),
    run(Tool::Segment, Dataset::Mosd, Split::Test),
    run(Tool::Segment, Dataset::Mosd, Split::Train),
];

/// The runs that a table's name or a run's stands for, if any.
pub fn named(name: &str) -> Vec<UntrainedRun> {
    let is_meant = |run: &UntrainedRun| {
        run.to_string() == name || (name == run.tool.table() && run.split == Split::Test)
    };
    UNTRAINED.into_iter().filter(is_meant).collect()
}

impl UntrainedRun {
    /// What follows the method in its name.
    pub fn variant(&self) -> Option<&'static str> {
        (self.split == Split::Train).then_some("tuning")
    }
}

impl fmt::Display for UntrainedRun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.dataset.name(), self.tool.method())?;
        self.variant()
            .map_or(Ok(()), |variant| write!(f, ".{variant}"))
    }
}
