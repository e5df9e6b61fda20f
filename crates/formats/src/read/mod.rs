//! From a file to its contents.

mod cells;
mod colors;
mod columns;
mod decimal;
mod delimited;
#[cfg(feature = "depth")]
pub(crate) mod depth;
#[cfg(feature = "e57")]
mod e57;
mod faces;
#[cfg(feature = "glb")]
mod glb;
#[cfg(feature = "las")]
mod las;
#[cfg(feature = "las")]
mod laz;
mod lidar;
mod line;
mod lzf;
#[cfg(feature = "npy")]
mod npy;
mod obj;
mod off;
mod pcd;
mod pcd_header;
mod ply;
mod ply_header;
mod point_cloud2;
mod record;
mod roles;
mod source;
pub(crate) mod stdin;
mod stl;
mod table;

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Seek, Write};
use std::path::Path;

use gestalt3d_geometry::Shape;

use crate::error::{Cause, Error, Fault, Result};
use crate::write::UP_COMMENT;
use crate::{Contents, Format, ReadOptions};
pub use point_cloud2::{PointCloud2, PointField};
use source::Source;
use stdin::Stdin;

/// The most points, and the most triangles, in a file.
pub const MAX_ELEMENTS: u64 = 1_000_000_000;

/// The most bytes from a pipe or a device, which must all be kept.
const MAX_PIPED: u64 = 1 << 32;

/// Reads a cloud or a mesh, in the file's own frame and units. The extension picks the format.
///
/// [Missing returns](gestalt3d_geometry::Cloud::missing_returns) are dropped; [`Contents::read`] also counts them. A file with no
/// other point is an error.
pub fn read(path: impl AsRef<Path>) -> Result<Shape, Error> {
    read_with(path, &ReadOptions::default())
}

/// Like [`read`], with what the file leaves open settled by `options`.
pub fn read_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Shape, Error> {
    into_shape(Contents::read(&path, options)?, path.as_ref())
}

/// Like [`read`], for a file that is in memory. `path` picks the format and names the file in errors.
pub fn parse(path: &Path, bytes: &[u8]) -> Result<Shape, Error> {
    into_shape(Contents::parse(path, bytes, &ReadOptions::default())?, path)
}

fn into_shape(contents: Contents, path: &Path) -> Result<Shape, Error> {
    contents
        .into_shape()
        .map_err(|error| Fault::from(Cause::Geometry(error)).in_file(path))
}

impl Contents {
    /// Reads a file as a stream, so that it takes little more memory than the result.
    ///
    /// A bag gives its one frame that the options choose. `-` is standard input, whose content shows its format.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        #[cfg(feature = "bag")]
        if options.names_bag(path) {
            let frame = crate::Bag::open(path)?.frame(options)?;
            return (frame.contents.require_points()).map_err(|fault| fault.in_file(path));
        }
        let open = || {
            if stdin::is_named(path) {
                let input = Stdin::open()?;
                let size = input.size();
                return decode(path, input, size, options);
            }
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            if metadata.is_file() {
                return decode(path, file, metadata.len(), options);
            }
            if metadata.is_dir() {
                return Err(Cause::Io(ErrorKind::IsADirectory.into()).into());
            }
            // A pipe has no size and cannot be read twice.
            format_of(path, options)?;
            let mut bytes = Vec::new();
            drain(file, &mut bytes)?;
            decode(path, Cursor::new(&bytes[..]), bytes.len() as u64, options)
        };
        open().map_err(|fault| fault.in_file(path))
    }

    /// Like [`read`](Self::read), with `None` for a scan in which the sensor saw nothing.
    pub fn read_unless_empty(
        path: impl AsRef<Path>,
        options: &ReadOptions,
    ) -> Result<Option<Self>, Error> {
        let path = path.as_ref();
        // An empty file of a format with a header was cut short.
        let is_bare = matches!(
            format_of(path, options),
            Ok(Format::Lidar | Format::Delimited)
        );
        match Self::read(path, options) {
            Err(error)
                if matches!(
                    (&*error.cause, is_bare),
                    (Cause::NoPoints { .. }, _) | (Cause::Empty, true)
                ) =>
            {
                Ok(None)
            }
            contents => contents.map(Some),
        }
    }

    /// Reads a file that is in memory. `path` picks the format and names the file in errors.
    pub fn parse(path: &Path, bytes: &[u8], options: &ReadOptions) -> Result<Self, Error> {
        decode(path, Cursor::new(bytes), bytes.len() as u64, options)
            .map_err(|fault| fault.in_file(path))
    }
}

fn format_of(path: &Path, options: &ReadOptions) -> Result<Format, Cause> {
    match options.format.or_else(|| Format::of(path)) {
        Some(format) => Ok(format),
        None if stdin::is_named(path) => Stdin::format().map_err(Cause::Io),
        None if path.extension().is_some_and(|extension| extension == "bag") => {
            let advice = "only ROS 2 bags are read; `rosbags-convert` makes one of a ROS 1 bag";
            Err(Cause::Unsupported(advice.into()))
        }
        None => Err(Cause::UnknownExtension),
    }
}

/// Copies all that a pipe brings, and counts it.
fn drain(pipe: impl Read, copy: &mut impl Write) -> io::Result<u64> {
    match io::copy(&mut pipe.take(MAX_PIPED + 1), copy)? {
        size @ ..=MAX_PIPED => Ok(size),
        _ => Err(io::Error::other(format!(
            "a pipe may bring at most {MAX_PIPED} bytes; save it as a file"
        ))),
    }
}

fn check_count(what: &'static str, count: u64) -> Result<(), Cause> {
    let limit = MAX_ELEMENTS;
    match count > limit {
        true => Err(Cause::TooMany { what, count, limit }),
        false => Ok(()),
    }
}

/// The vertical that our writers leave near the `start` of a header.
fn stated_up(start: &[u8]) -> Option<[f64; 3]> {
    let rest = &start[memchr::memmem::find(start, UP_COMMENT.as_bytes())? + UP_COMMENT.len()..];
    let text = &rest[..memchr::memchr(b'\n', rest)?];
    let up = line::Line { number: 0, text }.point().ok()?;
    gestalt3d_geometry::leveling(up).is_ok().then_some(up)
}

fn decode(
    path: &Path,
    mut file: impl Read + Seek,
    size: u64,
    options: &ReadOptions,
) -> Result<Contents> {
    let format = format_of(path, options)?;
    let mut start = Vec::new();
    let examined = if format == Format::Lidar {
        lidar::START
    } else {
        256
    };
    file.by_ref()
        .take(examined as u64)
        .read_to_end(&mut start)?;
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
    let mut contents = match format {
        Format::Off => off::read(Source::text(file, size)),
        Format::Obj => obj::read(Source::text(file, size)),
        Format::Ply => ply::read(Source::text(file, size)),
        Format::Stl if stl::is_binary(&start, size) => stl::read_binary(Source::new(file, size)),
        Format::Stl => stl::read_text(Source::text(file, size)),
        Format::Pcd => pcd::read(Source::text(file, size)),
        Format::Lidar => lidar::read(file, size, &start, options),
        Format::Delimited => delimited::read(Source::text(file, size), options),
        #[cfg(feature = "las")]
        Format::Las => las::read(file, size),
        #[cfg(feature = "npy")]
        Format::Npy => npy::read(file, size, path, options),
        #[cfg(feature = "depth")]
        Format::Depth => depth::read(file, size, path, options),
        #[cfg(feature = "e57")]
        Format::E57 => e57::read(file, size, &start),
        #[cfg(feature = "glb")]
        Format::Glb => glb::read(file),
        #[cfg(feature = "bag")]
        Format::Bag => {
            Err(Cause::Unsupported("a bag is read from its path, not from memory".into()).into())
        }
        #[allow(
            unreachable_patterns,
            reason = "which formats are left depends on the features"
        )]
        _ => {
            Err(Cause::Unsupported(format!("this build has no feature for {format} files")).into())
        }
    }?;
    // Formats without a count learn theirs only now.
    check_count("points", contents.positions.len() as u64)?;
    check_count("triangles", contents.triangles.len() as u64)?;
    if matches!(format, Format::Ply | Format::Pcd) {
        contents.up = stated_up(&start);
    }
    contents.finish().require_points()
}
