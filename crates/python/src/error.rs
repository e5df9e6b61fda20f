//! The library's errors as `ValueError` and `OSError`, with the argument that answers each.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::ops::RangeInclusive;

use gestalt3d::formats::{self, Cause};
use gestalt3d::{Error, geometry::RADII, models, registration};
use pyo3::exceptions::{PyOverflowError, PyValueError};
use pyo3::prelude::*;

pub type Result<T> = std::result::Result<T, Failure>;

/// An exception that is yet to be raised. Making one needs no lock.
pub struct Failure(PyErr);

impl Failure {
    pub fn value(message: impl Display) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }

    /// The subclass of `OSError` for this `kind`.
    fn system(kind: ErrorKind, message: impl Display) -> Self {
        Self(io::Error::new(kind, message.to_string()).into())
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use models::Error::{DoubtfulUnit, Io, OtherUnit, Unit, Unsuited};
        use registration::Error::{PartTooLarge, PartTooSmall};
        let advised = |advice: &str| format!("{error}; {advice}");
        match &error {
            Error::Format(format) => match &*format.cause {
                Cause::Io(cause) => Self::system(cause.kind(), &error),
                cause => {
                    Self::value((error.to_string()).replace(&cause.to_string(), &explained(cause)))
                }
            },
            Error::Model(Io { cause, .. }) | Error::Folder { cause, .. } => {
                Self::system(cause.kind(), &error)
            }
            Error::InTheWay(_) => Self::system(ErrorKind::AlreadyExists, &error),
            Error::Earlier(_) => Self::system(
                ErrorKind::AlreadyExists,
                advised(
                    "choose another folder or name, or replace this scene's files with force=True",
                ),
            ),
            Error::WholeScene => Self::value(advised(
                "classify_scene names its objects, and single=True takes it for one",
            )),
            Error::NotAScan => Self::value(advised("gestalt3d.sample makes one")),
            Error::Model(Unit { .. } | OtherUnit(_) | DoubtfulUnit(_)) => {
                Self::value(advised("give its `unit`"))
            }
            Error::Model(Unsuited(_)) => Self::value(in_python(&error.to_string())),
            Error::Registration(PartTooLarge { .. } | PartTooSmall { .. }) => Self::value(advised(
                "check the part's scale: part_scale=0.001 is for millimetres in a scene in metres",
            )),
            _ => Self::value(&error),
        }
    }
}

macro_rules! through_the_front_door {
    ($($module:ident),*) => {$(
        impl From<gestalt3d::$module::Error> for Failure {
            fn from(error: gestalt3d::$module::Error) -> Self {
                Error::from(error).into()
            }
        }
    )*};
}
through_the_front_door!(descriptors, formats, geometry, models, registration);

/// A reader's refusal, in which the command's `--depth-unit` has become the argument `depth_unit`.
pub fn explained(cause: &formats::Cause) -> String {
    let respelt = |word: &str| match word.strip_prefix("--") {
        Some(option) if option.starts_with(char::is_lowercase) => {
            let name = option.trim_end_matches(|c: char| c.is_ascii_punctuation());
            format!("`{}`{}", name.replace('-', "_"), &option[name.len()..])
        }
        _ => word.into(),
    };
    let text = cause.to_string();
    match Vec::from_iter(text.split(' ').map(respelt)).join(" ") {
        new if new == text => text,
        new => format!("{new} (see gestalt3d.read)"),
    }
}

/// What a model says of itself, with the function in place of the command.
pub fn in_python(text: &str) -> String {
    text.replace("classify --scene", "classify_scene")
}

/// Passes a setting that lies in `range`. NaN lies in none.
pub fn within<T: PartialOrd + Display>(
    what: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T> {
    let (least, most) = (range.start(), range.end());
    match range.contains(&value) {
        true => Ok(value),
        false => Err(Failure::value(format_args!(
            "{what} is {value}, but must be from {least} to {most}"
        ))),
    }
}

pub fn length(name: &str, value: f64) -> Result<f64> {
    let refusal = || {
        Failure::value(format_args!(
            "`{name}` is {value:?}: expected a positive length, from 1e-15 to 1e15"
        ))
    };
    RADII.contains(&value).then_some(value).ok_or_else(refusal)
}

/// An argument that is written as the command's option is.
pub fn parsed<T, E: Display>(
    name: &str,
    text: Option<&str>,
    parse: impl Fn(&str) -> std::result::Result<T, E>,
) -> Result<Option<T>> {
    let refusal = |text, why| Failure::value(format_args!("`{name}` is {text:?}: {why}"));
    text.map(|text| parse(text).map_err(|why| refusal(text, why)))
        .transpose()
}

/// An integer for which a negative or huge value is a `ValueError`, and not an `OverflowError`.
#[derive(Clone, Copy)]
pub struct Whole<T = usize>(pub T);

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for Whole<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        object.extract().map(Self).map_err(|error: T::Error| {
            let error: PyErr = error.into();
            match error.is_instance_of::<PyOverflowError>(object.py()) {
                true => PyValueError::new_err(format!(
                    "{} is negative or too large for a count or a seed",
                    *object
                )),
                false => error,
            }
        })
    }
}
