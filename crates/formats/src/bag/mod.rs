//! ROS 2 bags: their topics, and the clouds and depth images on those as a stream of frames.

mod camera;
mod depth;
mod files;
mod frames;
mod mcap;
mod messages;
mod sqlite;
mod storage;
mod topics;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Cause, Error, Result};
use crate::read::stdin::{self, Stdin};
use crate::{Format, ReadOptions};
pub use frames::{Frame, FrameHeader, Frames};
use storage::Part;
use topics::Survey;
pub use topics::Topic;

/// A ROS 2 bag, stored as MCAP or SQLite, whole or split, and compressed or not.
///
/// ```no_run
/// use gestalt3d_formats::{Bag, ReadOptions};
///
/// for frame in Bag::open("drive/")?.frames(&ReadOptions::default())? {
///     let frame = frame?;
///     println!("{}: {} points", frame.header.stamp(), frame.contents.positions().len());
/// }
/// # Ok::<(), gestalt3d_formats::Error>(())
/// ```
#[derive(Debug)]
pub struct Bag {
    path: PathBuf,
    parts: Vec<Arc<Part>>,
    survey: Survey,
    /// The first file that could not be surveyed to its end, and why.
    damage: Option<(PathBuf, String)>,
}

impl Bag {
    /// Whether `path` is a bag's folder, is named like one of its files, or is `-` with a bag on standard input.
    pub fn is_at(path: &Path) -> bool {
        if stdin::is_named(path) {
            return Stdin::format().is_ok_and(|format| format == Format::Bag);
        }
        match path.is_dir() {
            true => files::of_folder(path).is_some(),
            false => Format::of(path) == Some(Format::Bag),
        }
    }

    /// Opens a bag's folder or one of its files, and finds its topics.
    ///
    /// A bag that was cut off opens as far as it goes: see [`check`](Self::check).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let files = match path.is_dir() && !stdin::is_named(path) {
            true => files::of_folder(path).ok_or_else(|| {
                let cause = "the folder has neither a bag's metadata.yaml nor only one bag's files";
                Error::new(path, Cause::Unsupported(cause.into()))
            })??,
            false => vec![path.to_owned()],
        };
        let is_alone = files.len() == 1;
        let parts = Vec::from_iter(
            files
                .into_iter()
                .map(|file| Arc::new(Part::new(file, is_alone))),
        );
        let (mut survey, mut damage) = (Survey::default(), None);
        for part in &parts {
            if let Err(fault) = part.survey(&mut survey) {
                damage.get_or_insert(fault.in_file(&part.path));
            }
        }
        survey.finish();
        let damage = match damage {
            Some(error) if survey.topics().is_empty() => return Err(error),
            damage => damage.map(|error| (error.path, error.cause.to_string())),
        };
        Ok(Self {
            path: path.to_owned(),
            parts,
            survey,
            damage,
        })
    }

    /// All of the topics, by name.
    pub fn topics(&self) -> &[Topic] {
        self.survey.topics()
    }

    /// Gives an error if the bag is cut off or lacks a file. Damage within a message shows only when it is read.
    pub fn check(&self) -> Result<(), Error> {
        match &self.damage {
            Some((file, cause)) => Err(Error::new(file, Cause::Malformed(cause.clone()))),
            None => Ok(()),
        }
    }

    /// The frames that `options.topic` and `options.frames` choose. It is an error if that is none.
    ///
    /// The topic may be left out when only one holds clouds, or depth images whose camera is known.
    pub fn frames(&self, options: &ReadOptions) -> Result<Frames, Error> {
        Frames::new(self, options).map_err(|cause| match (cause, self.check()) {
            // What is missing may have been in the part that was lost.
            (Cause::Unsupported(_), Err(damage)) => damage,
            (cause, _) => Error::new(&self.path, cause),
        })
    }

    /// The one frame that the options choose. It is an error if they leave several.
    pub fn frame(&self, options: &ReadOptions) -> Result<Frame, Error> {
        let frames = self.frames(options)?;
        let (count, option) = (frames.total(), "--frame N");
        let doubt = format!("one frame is wanted, and there are {count}");
        let several = || Error::new(&self.path, Cause::Ambiguous { doubt, option });
        if count > 1 {
            return Err(several());
        }
        let frames = frames.take(2).collect::<Result<Vec<_>, _>>()?;
        <[Frame; 1]>::try_from(frames)
            .map(|[frame]| frame)
            .map_err(|_| several())
    }
}

impl ReadOptions {
    /// Whether these options read `path` as a bag: [`Bag::is_at`], unless `format` says otherwise of a file.
    pub fn names_bag(&self, path: &Path) -> bool {
        match self.format.filter(|_| !path.is_dir()) {
            Some(format) => format == Format::Bag,
            None => Bag::is_at(path),
        }
    }
}
