//! Writing PCD.

use std::io::{self, Write};

use super::rows;
use crate::Contents;

/// PCL loads 8-byte coordinates into its point types as zeros. So where `f32` would lose digits,
/// the fields still say 4 bytes and the data are text: PCL rounds them, and others need not.
pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let names = rows::names(contents, ["normal_x", "normal_y", "normal_z"]);
    let count = contents.positions.len();
    let [x, y, z] = contents.viewpoint.unwrap_or_default();
    let [qw, qx, qy, qz] = contents.attitude.unwrap_or([1.0, 0.0, 0.0, 0.0]);

    writeln!(
        out,
        "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7"
    )?;
    writeln!(out, "FIELDS {}", names.join(" "))?;
    for (keyword, value) in [("SIZE", " 4"), ("TYPE", " F"), ("COUNT", " 1")] {
        writeln!(out, "{keyword}{}", value.repeat(names.len()))?;
    }
    writeln!(out, "WIDTH {count}\nHEIGHT 1")?;
    writeln!(
        out,
        "VIEWPOINT {x} {y} {z} {qw} {qx} {qy} {qz}\nPOINTS {count}"
    )?;
    if contents.positions.fit_single() {
        writeln!(out, "DATA binary")?;
        rows::write_binary(contents, true, out)
    } else {
        writeln!(out, "DATA ascii")?;
        rows::write_text(contents, out)
    }
}
