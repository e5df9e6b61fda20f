//! Which files an output may replace.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use same_file::Handle;

use super::atomic::{destination, is_stream};
use crate::read::stdin;
use crate::{Cause, Error, Format, Kind, list_shapes};

/// Refuses an output that would destroy something, or that has nowhere to go. Call it before the work.
///
/// An output of this `kind` may be a new file in an existing folder, an empty file, a pipe, or a
/// file whose content is of the same kind. It may not be one of `inputs` under any name or link. A
/// folder among them stands for the shape files in it. A model may not have a shape file's extension.
pub fn check_output(
    output: &Path,
    kind: Kind,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Error> {
    if is_stream(output) {
        return Ok(());
    }
    if output.is_file()
        && inputs
            .into_iter()
            .any(|input| holds(input.as_ref(), output))
    {
        return Err(Error::new(output, Cause::ReplacesInput));
    }
    let io = |error| Error::io(output, error);
    let target = destination(output).map_err(io)?;
    if !target.parent().is_some_and(Path::is_dir) {
        return Err(io(io::Error::new(
            ErrorKind::NotFound,
            "its folder does not exist",
        )));
    }
    if fs::metadata(&target).is_ok_and(|old| old.len() > 0) {
        let found = Kind::of(&target).map_err(io)?;
        if found != Some(kind) {
            return Err(Error::new(
                output,
                Cause::ReplacesOtherKind {
                    new: kind,
                    old: found,
                },
            ));
        }
    }
    match Format::of(output).filter(|_| kind == Kind::Model) {
        Some(format) => {
            let message =
                format!("this is the name of a {format} file; end a model's in .safetensors");
            Err(Error::new(output, Cause::Unsupported(message)))
        }
        None => Ok(()),
    }
}

/// Whether `input` is `file`, or is a folder with it among its shape files.
fn holds(input: &Path, file: &Path) -> bool {
    if stdin::is_named(input) {
        let handles = Handle::stdin().ok().zip(Handle::from_path(file).ok());
        return handles.is_some_and(|(input, file)| input == file);
    }
    // Comparing opens both files, and opening a pipe waits for its other end.
    let is_file =
        |path: &Path| path.is_file() && same_file::is_same_file(path, file).unwrap_or(false);
    is_file(input) || input.is_dir() && list_shapes(input).flatten().any(|shape| is_file(&shape))
}
