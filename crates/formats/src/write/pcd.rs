//! Writing PCD.

use std::io::{self, Write};

use super::UP_COMMENT;
use super::rows::{self, Colors};
use crate::Contents;

/// PCL loads 8-byte coordinates into its point types as zeros. So where `f32` would lose digits,
/// the fields still say 4 bytes and the data are text: PCL rounds them, and others need not.
pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let mut names = rows::names(contents, ["normal_x", "normal_y", "normal_z"]);
    let (is_binary, mut types) = (contents.positions.fit_single(), vec!["F"; names.len()]);
    if contents.colors.is_some() {
        names.push("rgb");
        // As PCL has it: a float's bits, except in text, where they would not survive.
        types.push(if is_binary { "F" } else { "U" });
    }
    let count = contents.positions.len();
    let [x, y, z] = contents.viewpoint.unwrap_or_default();
    let [qw, qx, qy, qz] = contents.attitude.unwrap_or([1.0, 0.0, 0.0, 0.0]);

    writeln!(out, "# .PCD v0.7 - Point Cloud Data file format")?;
    if let Some([x, y, z]) = contents.up {
        writeln!(out, "# {UP_COMMENT} {x} {y} {z}")?;
    }
    writeln!(out, "VERSION 0.7\nFIELDS {}", names.join(" "))?;
    writeln!(out, "SIZE{}", " 4".repeat(names.len()))?;
    writeln!(out, "TYPE {}", types.join(" "))?;
    writeln!(out, "COUNT{}", " 1".repeat(names.len()))?;
    writeln!(out, "WIDTH {count}\nHEIGHT 1")?;
    writeln!(
        out,
        "VIEWPOINT {x} {y} {z} {qw} {qx} {qy} {qz}\nPOINTS {count}"
    )?;
    if is_binary {
        writeln!(out, "DATA binary")?;
        rows::write_binary(contents, true, Colors::Packed, out)
    } else {
        writeln!(out, "DATA ascii")?;
        rows::write_text(contents, Colors::Packed, out)
    }
}
