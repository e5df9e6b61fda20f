//! A lidar's bare records. They have no header, so their values must tell how they are laid out.

mod sample;
mod width;

use std::io::{Read, Seek};

use gestalt3d_geometry::Datatype;

use super::columns;
use super::record::{self, Field};
use super::roles::{Roles, SYDNEY};
use super::source::Source;
use crate::error::{Cause, Result, malformed};
use crate::{Contents, ReadOptions, Sensor};
use sample::{Sample, is_distance};

/// How much of a file's start is examined for Sydney's records.
pub const START: usize = 34 * 256;

pub fn read(
    mut file: impl Read + Seek,
    size: u64,
    start: &[u8],
    options: &ReadOptions,
) -> Result<Contents> {
    let sensor = match options.sensor {
        Some(sensor) => sensor,
        None => recognise(&mut file, size, start)?,
    };
    let (fields, stride) = layout(sensor)?;
    let roles = match (&options.columns, sensor) {
        (_, Sensor::Sydney) => SYDNEY,
        (Some(chosen), _) => chosen.roles::<&str>(&[], fields.len())?,
        (None, Sensor::Kitti) => Roles::from_column(0, Some(3)),
        (None, _) => width::roles(
            &Sample::read(&mut file, size, stride, fields[0].datatype)?.columns(fields.len()),
        ),
    };
    file.rewind()?;
    // A part of a record at the end counts as a promise that was not kept.
    let count = size.div_ceil(stride as u64);
    let mut contents = record::read_points(
        &mut Source::new(file, size),
        "points",
        count,
        &fields,
        stride,
        &roles,
    )?;
    contents.viewpoint = Some([0.0; 3]);
    contents.unread = columns::unread(&roles, fields.len());
    if sensor == Sensor::Sydney {
        contents.mark_as_sydney();
    }
    Ok(contents)
}

impl Contents {
    /// What holds for the Sydney Urban Objects, whether as records or as text.
    pub(super) fn mark_as_sydney(&mut self) {
        self.viewpoint = Some([0.0; 3]);
        self.up = Some([0.0, 0.0, -1.0]);
        self.unread = ["time", "laser", "azimuth", "range", "id"]
            .map(String::from)
            .into();
    }
}

fn layout(sensor: Sensor) -> Result<(Vec<Field>, usize), Cause> {
    use Datatype::{F32, F64, I32, I64, U8};
    let types = match sensor {
        Sensor::Kitti => vec![F32; 4],
        Sensor::Sydney => vec![I64, U8, U8, F32, F32, F32, F32, F32, I32],
        Sensor::Floats(count) => vec![F32; count.into()],
        Sensor::Doubles(count) => vec![F64; count.into()],
    };
    match types.len() {
        count @ ..3 => Err(malformed!("a point cannot have only {count} values")),
        _ => Ok(Field::packed(types, false)),
    }
}

fn recognise(file: &mut (impl Read + Seek), size: u64, start: &[u8]) -> Result<Sensor> {
    let floats = Sample::read(file, size, 8, Datatype::F32)?;
    if floats.is_empty() && size >= 12 {
        return Err(Cause::NoPoints { dropped: 0 }.into());
    }
    let plain = match floats.as_doubles().filter(|_| size.is_multiple_of(8)) {
        Some(doubles) => width::of(&doubles, size / 8).map(Sensor::Doubles),
        None => width::of(&floats, size / 4).map(Sensor::Floats),
    };
    let doubt = match (plain, is_sydney(start)?) {
        (Some(sensor), false) => return Ok(sensor),
        (None, true) => return Ok(Sensor::Sydney),
        (Some(_), true) => {
            "the values suit both rows of floats and Sydney's 34-byte records".into()
        }
        (None, false) => {
            let widths = (3..=8).filter(|width| size.is_multiple_of(4 * width));
            match Vec::from_iter(widths.map(|width| width.to_string())).join(" or ") {
                widths if widths.is_empty() => format!(
                    "the values are not those of points, and {size} bytes are no whole number of rows of 3 to 8 floats"
                ),
                widths => format!(
                    "the values do not show how many floats a point has, and the file's size allows {widths}"
                ),
            }
        }
    };
    let option = "--sensor N for N floats a point, --sensor Nxf64 for doubles, or --sensor sydney";
    Err(Cause::Ambiguous { doubt, option }.into())
}

/// The range is about the point's distance from the sensor, or at least all five floats are sane.
fn is_sydney(start: &[u8]) -> Result<bool> {
    let (fields, stride) = layout(Sensor::Sydney)?;
    let rows = start
        .chunks_exact(stride)
        .map(|record| [3, 4, 5, 6, 7].map(|field| fields[field].decode(record)));
    let rows = Vec::from_iter(rows.filter(|row| row.iter().all(|value| value.is_finite())));
    let is_sane = |&[x, y, z, azimuth, range]: &[f64; 5]| {
        [x, y, z, azimuth, range].into_iter().all(is_distance)
            && azimuth.abs() <= 360.0
            && range >= 0.0
    };
    let is_in_range = |&[x, y, z, _, range]: &[f64; 5]| {
        range > 0.0 && (x.hypot(y).hypot(z) - range).abs() < 0.1 * range
    };
    let measured = Vec::from_iter(rows.iter().filter(|row| row[..3] != [0.0; 3]));
    let is_telling = measured.len() >= 8 || measured.iter().copied().all(is_in_range);
    Ok(!measured.is_empty() && is_telling && rows.iter().all(is_sane))
}
