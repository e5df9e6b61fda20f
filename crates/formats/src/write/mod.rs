//! From contents to a file.

mod atomic;
mod colored;
mod guard;
#[cfg(feature = "npy")]
mod npy;
mod pcd;
#[cfg(feature = "picture")]
mod picture;
mod ply;
mod rows;
mod set;

use std::io::{self, Write};
use std::path::Path;

pub use atomic::{Draft, write_atomically};
pub use colored::write_colored_ply;
pub use guard::check_output;
#[cfg(feature = "npy")]
pub use npy::{write_mask, write_npy, write_npy_blocks};
#[cfg(feature = "picture")]
pub use picture::{Panel, Picture};
pub use set::FileSet;

use crate::Contents;
use crate::error::{Cause, Error, Fault};

/// In a header's comment, this comes before the three numbers of the vertical.
pub(crate) const UP_COMMENT: &str = "gestalt3d up";

/// A format that [`Contents::write`] writes. Each keeps normals and intensity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputFormat {
    /// Binary PLY, with triangles, colours, the viewpoint and the vertical.
    Ply,
    /// PCD with colours, the viewpoint and the vertical: binary, or text where `f32` would lose digits.
    Pcd,
    /// A matrix with a row a point: x, y, z, then any normal, then any intensity.
    #[cfg(feature = "npy")]
    Npy,
    /// The same rows as text, with any colour last, under a `#` line of names if there are more than three columns.
    Xyz,
}

impl OutputFormat {
    /// The format that a path's extension names, in either letter case.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("ply") => Ok(Self::Ply),
            Some("pcd") => Ok(Self::Pcd),
            #[cfg(feature = "npy")]
            Some("npy") => Ok(Self::Npy),
            Some("xyz") => Ok(Self::Xyz),
            _ => {
                let npy = if cfg!(feature = "npy") { ", .npy" } else { "" };
                let cause =
                    Cause::Unsupported(format!("only .ply, .pcd{npy} and .xyz files are written"));
                Err(Fault::from(cause).in_file(path))
            }
        }
    }

    /// Whether a mesh stays a mesh. Otherwise only its vertices are written.
    pub fn keeps_triangles(self) -> bool {
        self == Self::Ply
    }

    /// Whether colours are written.
    pub fn keeps_colors(self) -> bool {
        matches!(self, Self::Ply | Self::Pcd | Self::Xyz)
    }

    /// Whether the viewpoint and the vertical are written.
    pub fn keeps_viewpoint(self) -> bool {
        matches!(self, Self::Ply | Self::Pcd)
    }
}

impl Contents {
    /// Writes the [`OutputFormat`] that the extension names, through [`write_atomically`].
    ///
    /// NPY and XYZ keep every digit. PLY and PCD use `f32`, which PCL needs, unless that would move
    /// a coordinate by 0.00004, or by 10⁻⁵ of the extent and more than its last digit.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let format = OutputFormat::of(path)?;
        write_atomically(path, |out| self.write_to(out, format))
    }

    /// Like [`write`](Self::write), to any destination, which had better be buffered.
    pub fn write_to(&self, out: &mut dyn Write, format: OutputFormat) -> io::Result<()> {
        match format {
            OutputFormat::Ply => ply::write(self, out),
            OutputFormat::Pcd => pcd::write(self, out),
            #[cfg(feature = "npy")]
            OutputFormat::Npy => npy::write(self, out),
            OutputFormat::Xyz => {
                let mut names = rows::names(self, ["nx", "ny", "nz"]);
                names.extend(self.colors.iter().flat_map(|_| rows::CHANNELS));
                if names.len() > 3 {
                    writeln!(out, "# {}", names.join(" "))?;
                }
                rows::write_text(self, rows::Colors::Apart, out)
            }
        }
    }
}
