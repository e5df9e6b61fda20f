//! The one error that every other converts to.

use std::path::PathBuf;

use gestalt3d_models::{self as models, Unclear};

/// A result with gestalt3d's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whatever can go wrong. `?` turns each of the other modules' errors into this one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written. The message names it.
    #[error(transparent)]
    Format(#[from] gestalt3d_formats::Error),
    /// A shape or a setting makes no geometric sense.
    #[error(transparent)]
    Geometry(#[from] gestalt3d_geometry::Error),
    /// A shape cannot be described.
    #[error(transparent)]
    Descriptor(#[from] gestalt3d_descriptors::Error),
    /// A shape is too small or too flat to be given a label.
    #[error(transparent)]
    Unclear(#[from] Unclear),
    /// A model is damaged or does not suit its input.
    #[error(transparent)]
    Model(models::Error),
    /// No pose can be given for a part or between two scans.
    #[error(transparent)]
    Registration(gestalt3d_registration::Error),
    /// One object was wanted.
    #[error("this is a whole scene")]
    WholeScene,
    /// A sensor's points were wanted.
    #[error("this is a mesh, not a scan")]
    NotAScan,
    /// A build without bundled models was given only a model for rooms.
    #[error("this is no room, and this build has no bundled model for other scenes")]
    NoClassifier,
    /// An earlier run left this file, and was not to be replaced.
    #[error("{} exists", .0.display())]
    Earlier(PathBuf),
    /// A file that gestalt3d did not write has the name of one that it would.
    #[error("{} is in the way, and is not a file that was cut from this scene: move it, or choose another folder", .0.display())]
    InTheWay(PathBuf),
    /// A folder could not be listed.
    #[error("{}: {cause}", path.display())]
    Folder {
        /// The folder.
        path: PathBuf,
        /// The system's error.
        cause: std::io::Error,
    },
}

/// One cause has one variant, whichever module met it.
impl From<models::Error> for Error {
    fn from(error: models::Error) -> Self {
        match error {
            models::Error::Format(error) => Self::Format(error),
            models::Error::Geometry(error) => Self::Geometry(error),
            models::Error::Descriptor(error) => Self::Descriptor(error),
            models::Error::Unclear(why) => Self::Unclear(why),
            error => Self::Model(error),
        }
    }
}

impl From<gestalt3d_registration::Error> for Error {
    fn from(error: gestalt3d_registration::Error) -> Self {
        match error {
            gestalt3d_registration::Error::Geometry(error) => Self::Geometry(error),
            gestalt3d_registration::Error::Descriptors(error) => Self::Descriptor(error),
            error => Self::Registration(error),
        }
    }
}
