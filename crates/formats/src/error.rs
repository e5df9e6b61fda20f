//! What went wrong, in which file, and where in it.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use crate::{Format, Kind};

/// A file that could not be read or written.
///
/// It prints as `file: place: cause`, and the text is complete: there is no chain of sources.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The file or folder, as the caller named it.
    pub path: PathBuf,
    /// Where in the file, unless the fault lies with the file as a whole.
    pub place: Option<Place>,
    /// What is wrong there.
    pub cause: Box<Cause>,
}

impl Error {
    pub(crate) fn new(path: &Path, cause: Cause) -> Self {
        Fault::from(cause).in_file(path)
    }

    pub(crate) fn io(path: &Path, error: io::Error) -> Self {
        Self::new(path, Cause::Io(error))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.path.display())?;
        if let Some(place) = self.place {
            write!(f, "{place}: ")?;
        }
        write!(f, "{}", self.cause)
    }
}

/// A position in a file, counted from 1, except that a bag's frames count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line of text.
    Line(u64),
    /// A binary element of the given kind, such as the third `"face"`.
    Element(&'static str, u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Element(kind, number) => write!(f, "{kind} {number}"),
        }
    }
}

/// Why a file was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The operating system's refusal.
    #[error("{0}")]
    Io(io::Error),
    /// The name does not say which format the file has.
    #[error("the extension is none of {}; name the format with --format", Format::extensions().collect::<Vec<_>>().join(", "))]
    UnknownExtension,
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// The file is well formed, but no measured point is in it.
    #[error("the file holds no points{}", if *dropped > 0 { format!(" but {dropped} that are not finite or mark a missing return") } else { String::new() })]
    NoPoints {
        /// Points that are not finite, or mark a missing return.
        dropped: usize,
    },
    /// The content is not what the name says.
    #[error("not a valid {expected} file: {found}")]
    WrongFormat {
        /// The format that the name or the caller gave.
        expected: Format,
        /// What the content looks like.
        found: String,
    },
    /// The data end before the header's count is reached.
    #[error("the file is cut short: {promised} {what} promised, {present} present")]
    CutShort {
        /// What was counted, in the plural.
        what: &'static str,
        /// The header's count.
        promised: u64,
        /// How many are whole.
        present: u64,
    },
    /// Text stands where a number should.
    #[error("{0:?} is not a number")]
    NotANumber(String),
    /// A face names a vertex that does not exist.
    #[error("a face names vertex {index}, but the {vertices} vertices are numbered from {first}")]
    IndexOutOfRange {
        /// The index as the file has it.
        index: i64,
        /// How many vertices there are.
        vertices: u64,
        /// The index of the first vertex in this format.
        first: u8,
    },
    /// The content can be read in more than one way.
    #[error("{doubt}; settle it with {option}")]
    Ambiguous {
        /// What cannot be told.
        doubt: String,
        /// The command's option that settles it, named like its field of [`crate::ReadOptions`].
        option: &'static str,
    },
    /// A stated limit is passed.
    #[error("{count} {what} are more than the limit of {limit}")]
    TooMany {
        /// What was counted, in the plural.
        what: &'static str,
        /// How many the file has.
        count: u64,
        /// How many it may have.
        limit: u64,
    },
    /// The content breaks its format's rules.
    #[error("{0}")]
    Malformed(String),
    /// The content or the request is valid, but is not something that this crate does.
    #[error("{0}")]
    Unsupported(String),
    /// The points do not make a cloud or a mesh.
    #[error("{0}")]
    Geometry(gestalt3d_geometry::Error),
    /// The file was read, but the work that it was read for failed.
    #[error("{0}")]
    Unusable(Box<dyn std::error::Error + Send + Sync>),
    /// An output is also an input.
    #[error("the output would replace the input; choose another name")]
    ReplacesInput,
    /// An output has the name of a file of another kind.
    #[error("{new} would replace {}; choose another name, or remove that file first", old.map_or("a file of another kind".into(), |old| old.to_string()))]
    ReplacesOtherKind {
        /// What was to be written.
        new: Kind,
        /// What is there, if it is of a known kind.
        old: Option<Kind>,
    },
}

impl Cause {
    pub(crate) fn at(self, place: Place) -> Fault {
        Fault {
            place: Some(place),
            cause: Box::new(self),
        }
    }

    pub(crate) fn not_a_number(word: &[u8]) -> Self {
        Self::NotANumber(excerpt(word))
    }
}

/// An [`Error`] that does not know its file yet.
#[derive(Debug)]
pub(crate) struct Fault {
    place: Option<Place>,
    cause: Box<Cause>,
}

impl Fault {
    pub fn in_file(self, path: &Path) -> Error {
        Error {
            path: path.to_owned(),
            place: self.place,
            cause: self.cause,
        }
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self {
            place: None,
            cause: Box::new(cause),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Cause::Io(error).into()
    }
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// A [`Cause::Malformed`] with a formatted message.
macro_rules! malformed {
    ($($message:tt)*) => { $crate::error::Cause::Malformed(format!($($message)*)) };
}
pub(crate) use malformed;

/// The start of a file's text, short enough to quote.
pub(crate) fn excerpt(text: &[u8]) -> String {
    const LENGTH: usize = 48;
    let start = String::from_utf8_lossy(&text[..text.len().min(LENGTH)]);
    let ellipsis = if text.len() > LENGTH { "..." } else { "" };
    format!("{start}{ellipsis}")
}
