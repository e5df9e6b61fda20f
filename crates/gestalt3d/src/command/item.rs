//! One piece of a command's work: a file, or a frame of a bag.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use gestalt3d::formats::{self, Bag, Frame, FrameHeader, Kind, check_output};
use gestalt3d::{Contents, Input, ReadOptions};
use serde_json::{Value, json};

use super::{batch::shown, note};

/// What a result is about.
#[derive(Clone)]
pub struct Origin {
    pub file: PathBuf,
    pub frame: Option<FrameHeader>,
}

impl Origin {
    /// The JSON keys that tell a frame from its bag's others. A file has none.
    pub fn frame_keys(&self) -> Value {
        self.frame.as_ref().map_or(json!({}), |frame| {
            json!({
                "frame": frame.index,
                "topic": frame.topic,
                "stamp": frame.stamp(),
                "stamp_ns": frame.stamp_ns,
                "frame_id": frame.frame_id,
            })
        })
    }

    /// The same frame, if any, under the name of a file that was written for it.
    pub fn renamed(&self, file: &Path) -> Self {
        Self {
            file: file.into(),
            frame: self.frame.clone(),
        }
    }

    /// A name for outputs to be named after. Frame 7 of `drive/` stands as `drive-000007.frame`.
    pub fn own_name(&self) -> PathBuf {
        let Some(frame) = &self.frame else {
            return self.file.clone();
        };
        let bag = match self.file.canonicalize() {
            _ if self.file.as_os_str() == "-" => "stdin".into(),
            Ok(folder) if folder.is_dir() => folder,
            // The first extension may be the compression's.
            _ => match self.file.with_extension("") {
                plain if Bag::is_at(&plain) && !plain.is_dir() => plain.with_extension(""),
                plain => plain,
            },
        };
        let mut name = bag.file_name().unwrap_or_default().to_owned();
        name.push(".frame");
        numbered(name.as_ref(), frame)
    }
}

impl From<&Path> for Origin {
    fn from(file: &Path) -> Self {
        Self {
            file: file.into(),
            frame: None,
        }
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&shown(&self.file))?;
        match &self.frame {
            Some(frame) => write!(f, ": frame {}", frame.index),
            None => Ok(()),
        }
    }
}

/// A file that is yet to be read, or a frame that has been.
pub struct Item<'a> {
    pub origin: Origin,
    options: &'a ReadOptions,
    points: Option<Contents>,
    /// Its place among the chosen frames of its bag, if those are several.
    turn: Option<usize>,
}

impl<'a> Item<'a> {
    pub fn file(path: &Path, options: &'a ReadOptions) -> Self {
        Self {
            origin: path.into(),
            options,
            points: None,
            turn: None,
        }
    }

    pub fn frame(bag: &Path, frame: Frame, turn: Option<usize>, options: &'a ReadOptions) -> Self {
        let mut item = Self::file(bag, options);
        (item.origin.frame, item.points, item.turn) =
            (Some(frame.header), Some(frame.contents), turn);
        item
    }

    /// A file, or the one frame of a bag that the options choose.
    pub fn only(path: &Path, options: &'a ReadOptions) -> Result<Self, formats::Error> {
        Ok(match options.names_bag(path) {
            true => Self::frame(path, Bag::open(path)?.frame(options)?, None, options),
            false => Self::file(path, options),
        })
    }

    /// A file without points is an error, and a frame without any is not.
    pub fn contents(&self) -> Result<Cow<'_, Contents>, formats::Error> {
        match &self.points {
            Some(points) => Ok(Cow::Borrowed(points)),
            None => Contents::read(&self.origin.file, self.options).map(Cow::Owned),
        }
    }

    pub fn object(&self) -> gestalt3d::Result<Input> {
        self.contents()?.into_owned().try_into()
    }

    /// A scene may be empty.
    pub fn scene(&self) -> gestalt3d::Result<Input> {
        match self.points {
            Some(_) => self.object(),
            None => Input::read_scene(&self.origin.file, self.options),
        }
    }

    /// False for a bag's later frames, which need not repeat the first one's notes.
    pub fn is_first(&self) -> bool {
        self.turn.is_none_or(|turn| turn == 0)
    }

    /// Where to write the output that the user named `path`, which has been guarded. Each of several
    /// frames gets that name with its number, which is guarded here.
    pub fn output(&self, path: &Path, kind: Kind, inputs: &[&PathBuf]) -> Result<PathBuf> {
        let (Some(frame), Some(_)) = (&self.origin.frame, self.turn) else {
            return Ok(path.into());
        };
        ensure!(
            path.is_file() || !path.exists(),
            "{} cannot take several frames; choose one with --frame",
            shown(path)
        );
        let path = numbered(path, frame);
        check_output(&path, kind, inputs)?;
        if self.is_first() {
            note(format_args!(
                "note: each frame gets a file of its own, such as {}",
                shown(&path)
            ));
        }
        Ok(path)
    }
}

/// `out.png` becomes `out-000007.png`.
fn numbered(path: &Path, frame: &FrameHeader) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{:06}", frame.index));
    (path.with_file_name(name)).with_added_extension(path.extension().unwrap_or_default())
}
