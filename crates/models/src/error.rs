use std::{fmt::Display, ops::RangeInclusive, path::PathBuf};

/// What can go wrong between a file and an answer. It wraps the errors of the crates below this one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or contradicts another.
    #[error("setting `{key}` {problem}")]
    Setting {
        /// The setting's name.
        key: &'static str,
        /// What is wrong with its value.
        problem: String,
    },
    /// A shape file could not be read, or a file could not be written.
    #[error(transparent)]
    Format(#[from] gestalt3d_formats::Error),
    /// The shape has no area or no extent.
    #[error(transparent)]
    Geometry(#[from] gestalt3d_geometry::Error),
    /// The shape cannot be described.
    #[error(transparent)]
    Descriptor(#[from] gestalt3d_descriptors::Error),
    /// The shape is too small or too flat to be given a label.
    #[error(transparent)]
    Unclear(crate::Unclear),
    /// A scan is plainly not in metres.
    #[error("the scan is not in metres: it is {width} units wide, with its points {spacing} apart")]
    Unit {
        /// The width of its bulk.
        width: f32,
        /// Its point spacing.
        spacing: f32,
    },
    /// A scan that was taken for metres shows a street in another unit.
    #[error("the scan is not in metres: its street and cars are of the right size in {0}")]
    OtherUnit(&'static str),
    /// A scan shows neither its unit nor any car that is beyond doubt.
    #[error(
        "the scan may not be in metres: its points are {0} apart, as in feet, and no car in it is clear"
    )]
    DoubtfulUnit(f32),
    /// The model cannot do what was asked of it.
    #[error("the model {0}")]
    Unsuited(&'static str),
    /// A class cannot be taught.
    #[error("class `{0}` needs two or more usable examples, or one mesh")]
    Examples(String),
    /// A model or a checkpoint could not be read.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's error.
        cause: std::io::Error,
    },
    /// A file is damaged, foreign, or from a newer release.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// Weights do not fit their architecture, or are not finite.
    #[error("tensor `{name}` {problem}")]
    Weights {
        /// The tensor.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Refuses the setting `key` unless `value` lies in `range`. NaN lies in no range.
pub fn require_within<T: PartialOrd + Display>(
    key: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let problem = format!(
        "must be from {} to {}, not {value}",
        range.start(),
        range.end()
    );
    Err(Error::Setting { key, problem })
}

/// Refuses a list of layer widths that is empty, too long or too wide.
pub(crate) fn require_widths(key: &'static str, widths: &[usize]) -> Result<()> {
    if !(1..=12).contains(&widths.len()) {
        let problem = format!("must list 1 to 12 layers, not {}", widths.len());
        return Err(Error::Setting { key, problem });
    }
    widths
        .iter()
        .try_for_each(|&width| require_within(key, width, 1..=8192))
}
