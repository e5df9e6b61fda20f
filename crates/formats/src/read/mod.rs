//! From a file to its contents.

mod faces;
mod line;
mod off;
mod ply;
mod ply_header;
mod record;
mod roles;
mod source;

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use gestalt3d_geometry::Shape;

use crate::error::{Cause, Error, Fault, Result};
use crate::{Contents, Format};
use source::Source;

/// The most points, and the most triangles, in a file.
pub const MAX_ELEMENTS: u64 = 1_000_000_000;

/// Reads a cloud or a mesh, in the file's own frame and units. The extension picks the format.
pub fn read(path: impl AsRef<Path>) -> Result<Shape, Error> {
    let path = path.as_ref();
    let open = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        decode(path, file, size).and_then(into_shape)
    };
    open().map_err(|fault| fault.in_file(path))
}

/// Like [`read`], for a file that is in memory. `path` picks the format and names the file in errors.
pub fn parse(path: &Path, bytes: &[u8]) -> Result<Shape, Error> {
    decode(path, Cursor::new(bytes), bytes.len() as u64)
        .and_then(into_shape)
        .map_err(|fault| fault.in_file(path))
}

fn into_shape(contents: Contents) -> Result<Shape> {
    contents
        .into_shape()
        .map_err(|error| Fault::from(Cause::Geometry(error)))
}

fn decode(path: &Path, mut file: impl Read + Seek, size: u64) -> Result<Contents> {
    let format = Format::of(path).ok_or(Cause::UnknownExtension)?;
    let mut start = Vec::new();
    file.by_ref().take(512).read_to_end(&mut start)?;
    file.rewind()?;
    if start.is_empty() {
        return Err(Cause::Empty.into());
    }
    if let Some(found) = format.impostor(&start) {
        return Err(Cause::WrongFormat {
            expected: format,
            found,
        }
        .into());
    }
    match format {
        Format::Off => off::read(Source::text(file, size)),
        Format::Ply => ply::read(Source::text(file, size)),
        _ => Err(Cause::Unsupported(format!("this build does not read {format} files")).into()),
    }?
    .finish()
}
