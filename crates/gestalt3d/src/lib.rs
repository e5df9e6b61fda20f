//! 3D object recognition for robots, with trained models inside and no libtorch.
//!
//! ```no_run
//! use gestalt3d::Classifier;
//!
//! let shape = gestalt3d::read("chair.ply")?;
//! let prediction = Classifier::bundled("everyday")?.classify(&shape)?;
//! println!("{} ({:.0}%)", prediction.label, 100.0 * prediction.confidence);
//! # Ok::<(), gestalt3d::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Get a shape | [`read`], [`Cloud::new`], [`Cloud::from_strided`] |
//! | Read a file as the command does, with its vertical | [`Input`] |
//! | Name one object | [`Classifier::classify`], or [`Classifier::views`] for several views |
//! | Name what is in a room | [`Rooms`] |
//! | Name the things on a table or in a street | [`Classifier::classify_scene`] |
//! | Name any scene's objects, as the command does | [`SceneModels`] |
//! | Cut a scene up, and save its objects or their mask | [`Segmenter`], [`Input::segment`], [`Segmented`] |
//! | Find a scene's vertical | [`Bearings`] |
//! | See why | [`Classifier::explain`] |
//! | Add your own classes | [`Classifier::teach`] |
//! | Find cars | [`Detector`] |
//! | Find a known part's pose | [`Part::locate`] |
//! | Lay one scan on another | [`register`] |
//! | Compute normals, SHOT, FPFH or ESF | [`describe`] |
//! | Convert a file | [`Contents`] |
//!
//! Every error converts to [`Error`] with `?`.
//!
//! # Features
//!
//! Two are on by default. `bundled` holds the trained models, whose data is not for commercial use:
//! see [`BUNDLED`]. `cli` builds the `gestalt3d` command with every file format. A program can turn it
//! off and pick from `bag`, `depth`, `e57`, `glb`, `las`, `npy` and `picture`.

// The command uses the library by its name, as any other program does.
#[cfg(feature = "cli")]
extern crate self as gestalt3d;

mod choice;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod command;
mod error;
pub mod geometry;
mod input;
pub mod models;
pub mod parse;
#[cfg(feature = "picture")]
pub mod picture;
mod segmented;

pub use gestalt3d_descriptors as descriptors;
pub use gestalt3d_formats as formats;
pub use gestalt3d_registration as registration;

pub use choice::{DEFAULT_MODEL, SceneModels};
pub use descriptors::{Descriptor, Matrix, describe};
pub use error::{Error, Result};
pub use formats::{Contents, ReadOptions, read, read_with};
pub use geometry::{Bearings, Cloud, Layout, Mesh, Pose, Scene, Segment, Segmenter, Shape};
pub use input::Input;
pub use models::{
    BUNDLED, Bundled, Classifier, Detection, Detector, Model, NamedObject, Prediction, Room, Rooms,
    Unclear, Views,
};
pub use registration::{Instance, LocateSettings, Part, Registration, register};
pub use segmented::Segmented;
#[cfg(feature = "picture")]
pub use segmented::{Saved, Saving};
