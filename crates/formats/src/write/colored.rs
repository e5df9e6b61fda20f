//! Coloured points and lines, as PLY.

use std::path::Path;

use gestalt3d_geometry::{Cloud, Color, Point};

use crate::{Error, write_atomically};

/// Writes a cloud in the caller's frame, with a colour and a `quality` for each point, atomically.
/// Each of `lines`, in the cloud's local frame, joins the two points nearest its ends as an `edge`.
pub fn write_colored_ply(
    path: &Path,
    cloud: &Cloud,
    paint: impl Fn(usize) -> (Color, f32),
    lines: &[[Point; 2]],
) -> Result<(), Error> {
    let nearest = |end: Point| {
        let gap = |point: &Point| (0..3).map(|i| (point[i] - end[i]).powi(2)).sum::<f32>();
        let gaps = cloud.points().iter().map(gap).zip(0_i32..);
        gaps.min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(0, |(_, index)| index)
    };
    write_atomically(path, |out| {
        let number = if cloud.origin() == [0.0; 3] {
            "float"
        } else {
            "double"
        };
        writeln!(out, "ply\nformat ascii 1.0\nelement vertex {}", cloud.len())?;
        for (kind, names) in [
            (number, ["x", "y", "z"]),
            ("uchar", ["red", "green", "blue"]),
        ] {
            names
                .iter()
                .try_for_each(|name| writeln!(out, "property {kind} {name}"))?;
        }
        writeln!(out, "property float quality\nelement edge {}", lines.len())?;
        writeln!(
            out,
            "property int vertex1\nproperty int vertex2\nend_header"
        )?;
        for (index, &point @ [x, y, z]) in cloud.points().iter().enumerate() {
            match cloud.to_global(point) {
                [x, y, z] if number == "double" => write!(out, "{x} {y} {z}")?,
                _ => write!(out, "{x} {y} {z}")?,
            }
            let ([red, green, blue], quality) = paint(index);
            writeln!(out, " {red} {green} {blue} {quality}")?;
        }
        lines
            .iter()
            .try_for_each(|&[a, b]| writeln!(out, "{} {}", nearest(a), nearest(b)))
    })
}
