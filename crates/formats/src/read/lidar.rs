//! A lidar's bare records. They have no header, so their values must tell whose they are.

use super::record::{self, Field, Scalar};
use super::roles::Roles;
use super::source::Source;
use crate::error::{Cause, Result};
use crate::{Contents, Sensor};

/// How much of a file's start is examined: a whole number of either sensor's records.
pub const SAMPLE: usize = 272 * 256;

pub fn read(mut source: Source, start: &[u8], sensor: Option<Sensor>) -> Result<Contents> {
    let sensor = sensor.map_or_else(|| recognise(start), Ok)?;
    let (fields, stride) = layout(sensor);
    let roles = Roles(match sensor {
        Sensor::Kitti => [Some(0), Some(1), Some(2), None, None, None, Some(3)],
        Sensor::Sydney => [Some(3), Some(4), Some(5), None, None, None, Some(1)],
    });
    // A part of a record at the end counts as a promise that was not kept.
    let count = source.size().div_ceil(stride as u64);
    let mut contents = record::read_points(&mut source, "points", count, &fields, stride, &roles)?;
    contents.viewpoint = Some([0.0; 3]);
    if sensor == Sensor::Sydney {
        contents.up = Some([0.0, 0.0, -1.0]);
        contents.unread = ["time", "laser", "azimuth", "range", "id"]
            .map(String::from)
            .into();
    }
    Ok(contents)
}

fn layout(sensor: Sensor) -> (Vec<Field>, usize) {
    use Scalar::{F32, I32, I64, U8};
    match sensor {
        Sensor::Kitti => Field::packed([F32; 4], false),
        Sensor::Sydney => Field::packed([I64, U8, U8, F32, F32, F32, F32, F32, I32], false),
    }
}

fn recognise(start: &[u8]) -> Result<Sensor, Cause> {
    let doubt = match (is_kitti(start), is_sydney(start)) {
        (true, false) => return Ok(Sensor::Kitti),
        (false, true) => return Ok(Sensor::Sydney),
        (true, true) => "the values suit both KITTI's 16-byte and Sydney's 34-byte records",
        (false, false) => {
            "the values look like neither KITTI's 16-byte nor Sydney's 34-byte records, so the sensor is not known"
        }
    };
    Err(Cause::Ambiguous {
        doubt: doubt.into(),
        option: "--sensor kitti or --sensor sydney",
    })
}

/// Some fields of each record, but for the records where one is NaN or infinite.
fn finite_rows<const N: usize>(start: &[u8], sensor: Sensor, wanted: [usize; N]) -> Vec<[f64; N]> {
    let (fields, stride) = layout(sensor);
    let rows = start
        .chunks_exact(stride)
        .map(|record| wanted.map(|field| fields[field].decode(record)));
    rows.filter(|row| row.iter().all(|value| value.is_finite()))
        .collect()
}

/// Other bytes, taken as floats, are mostly huge or tiny.
fn is_distance(value: f64) -> bool {
    value == 0.0 || (1e-20..1e8).contains(&value.abs())
}

/// The fourth value is a reflectance from 0 to 1, or a byte's worth, and is unlike a coordinate.
fn is_kitti(start: &[u8]) -> bool {
    let rows = finite_rows(start, Sensor::Kitti, [0, 1, 2, 3]);
    let all_like = |test: fn(f64) -> bool, column: usize| rows.iter().all(|row| test(row[column]));
    let scales: [fn(f64) -> bool; 2] = [
        |value| (0.0..=1.0).contains(&value),
        |value| (0.0..=255.0).contains(&value) && value.fract() == 0.0,
    ];
    // Doubles with few digits have zeros for their first halves.
    let is_zero = |value| value == 0.0;
    (0..4).all(|column| all_like(is_distance, column))
        && !(all_like(is_zero, 0) && all_like(is_zero, 2))
        && scales
            .iter()
            .any(|&scale| all_like(scale, 3) && !(0..3).all(|column| all_like(scale, column)))
}

/// The range is about the point's distance from the sensor, or at least all five floats are sane.
fn is_sydney(start: &[u8]) -> bool {
    let rows = finite_rows(start, Sensor::Sydney, [3, 4, 5, 6, 7]);
    let is_sane = |&[x, y, z, azimuth, range]: &[f64; 5]| {
        [x, y, z, azimuth, range].into_iter().all(is_distance)
            && azimuth.abs() <= 360.0
            && range >= 0.0
    };
    let is_in_range = |&[x, y, z, _, range]: &[f64; 5]| {
        range > 0.0 && (x.hypot(y).hypot(z) - range).abs() < 0.1 * range
    };
    let varies = rows.iter().any(|row| row[..3] != [0.0; 3]);
    varies && rows.iter().all(is_sane) && (rows.len() >= 8 || rows.iter().all(is_in_range))
}
