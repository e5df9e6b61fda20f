//! Writing PLY.

use std::io::{self, Write};
use std::path::Path;

use super::rows::{self, Colors};
use super::{UP_COMMENT, write_atomically};
use crate::{Contents, Error, Positions};

impl Contents {
    /// Writes a PLY file atomically, with each line of `comment` in its header.
    pub fn write_ply(&self, path: impl AsRef<Path>, comment: &str) -> Result<(), Error> {
        write_atomically(path.as_ref(), |out| write_commented(self, comment, out))
    }
}

pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    write_commented(contents, "", out)
}

fn write_commented(contents: &Contents, comment: &str, out: &mut dyn Write) -> io::Result<()> {
    let type_name = |single| if single { "float" } else { "double" };
    let single = contents.positions.fit_single();
    let camera = contents
        .viewpoint
        .map(|viewpoint| Contents::new(Positions::Double(vec![viewpoint])));

    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    if let Some([x, y, z]) = contents.up {
        writeln!(out, "comment {UP_COMMENT} {x} {y} {z}")?;
    }
    for line in comment.lines() {
        writeln!(out, "comment {line}")?;
    }
    writeln!(out, "element vertex {}", contents.positions.len())?;
    for (column, name) in rows::names(contents, ["nx", "ny", "nz"]).iter().enumerate() {
        writeln!(out, "property {} {name}", type_name(single || column >= 3))?;
    }
    for name in contents.colors.iter().flat_map(|_| rows::CHANNELS) {
        writeln!(out, "property uchar {name}")?;
    }
    if !contents.triangles.is_empty() {
        writeln!(
            out,
            "element face {}\nproperty list uchar int vertex_indices",
            contents.triangles.len()
        )?;
    }
    if let Some(camera) = &camera {
        writeln!(out, "element camera 1")?;
        for axis in ["x", "y", "z"] {
            writeln!(
                out,
                "property {} view_p{axis}",
                type_name(camera.positions.fit_single())
            )?;
        }
    }
    writeln!(out, "end_header")?;

    rows::write_binary(contents, single, Colors::Apart, out)?;
    for triangle in &contents.triangles {
        out.write_all(&[3])?;
        out.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
    }
    camera.map_or(Ok(()), |camera| {
        rows::write_binary(&camera, camera.positions.fit_single(), Colors::Apart, out)
    })
}
