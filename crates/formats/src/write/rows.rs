//! Points as rows: x, y, z, then any normal, then any intensity, then any colour.

use std::io::{self, Write};

use gestalt3d_geometry::Color;

use crate::positions::NEAR_ORIGIN;
use crate::{Contents, Positions};

pub const CHANNELS: [&str; 3] = ["red", "green", "blue"];

/// How a row holds a colour.
#[derive(Clone, Copy)]
pub enum Colors {
    /// As three bytes.
    Apart,
    /// As the number 0xRRGGBB, which is PCL's `rgb`.
    Packed,
}

fn packed([red, green, blue]: Color) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

/// The names of the columns before the colour, with a format's own names for the normal.
pub fn names(contents: &Contents, normal: [&'static str; 3]) -> Vec<&'static str> {
    let normal = contents.normals.iter().flat_map(|_| normal);
    let intensity = contents.intensity.iter().map(|_| "intensity");
    ["x", "y", "z"]
        .into_iter()
        .chain(normal)
        .chain(intensity)
        .collect()
}

/// What lies between a point's coordinates and its colour.
pub fn attributes(contents: &Contents, index: usize) -> impl Iterator<Item = f32> {
    let normal = contents
        .normals
        .iter()
        .flat_map(move |normals| normals[index]);
    normal.chain(
        contents
            .intensity
            .iter()
            .map(move |intensity| intensity[index]),
    )
}

/// Little-endian rows, with the coordinates as `f32` if `single` and as `f64` if not.
pub fn write_binary(
    contents: &Contents,
    single: bool,
    colors: Colors,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut row = Vec::new();
    for (index, point) in contents.positions.iter().enumerate() {
        row.clear();
        if single {
            row.extend(
                point
                    .map(|value| (value as f32).to_le_bytes())
                    .as_flattened(),
            );
        } else {
            row.extend(point.map(f64::to_le_bytes).as_flattened());
        }
        attributes(contents, index).for_each(|value| row.extend(value.to_le_bytes()));
        match (contents.colors().map(|own| own[index]), colors) {
            (Some(color), Colors::Apart) => row.extend(color),
            (Some(color), Colors::Packed) => row.extend(packed(color).to_le_bytes()),
            (None, _) => {}
        }
        out.write_all(&row)?;
    }
    Ok(())
}

/// Lines with the fewest digits that give each value back.
pub fn write_text(contents: &Contents, colors: Colors, out: &mut dyn Write) -> io::Result<()> {
    let single = matches!(contents.positions, Positions::Single(_));
    for (index, point) in contents.positions.iter().enumerate() {
        for (value, gap) in point.into_iter().zip(["", " ", " "]) {
            // Far out, the shortest digits of an `f32` are millimetres from its value.
            if single && value.abs() < NEAR_ORIGIN {
                write!(out, "{gap}{}", value as f32)?;
            } else {
                write!(out, "{gap}{value}")?;
            }
        }
        for value in attributes(contents, index) {
            if value.is_nan() {
                out.write_all(b" nan")?;
            } else {
                write!(out, " {value}")?;
            }
        }
        match (contents.colors().map(|own| own[index]), colors) {
            (Some([red, green, blue]), Colors::Apart) => writeln!(out, " {red} {green} {blue}")?,
            (Some(color), Colors::Packed) => writeln!(out, " {}", packed(color))?,
            (None, _) => writeln!(out)?,
        }
    }
    Ok(())
}
