//! E57: all of a file's scans, each at its pose.

use std::io::{BufReader, Read, Seek};

use e57::{CartesianCoordinate, E57Reader, PointCloud, Quaternion, RecordName, Translation};

use super::check_count;
use super::roles::Roles;
use crate::error::{Cause, Place, Result, excerpt, malformed};
use crate::{Contents, Format};

/// `start` has the header, whose third number is the file's size.
pub fn read(file: impl Read + Seek, size: u64, start: &[u8]) -> Result<Contents> {
    let stated = start.get(16..).and_then(<[u8]>::first_chunk);
    let promised = stated.map_or(0, |&bytes| u64::from_le_bytes(bytes));
    if start.starts_with(b"ASTM-E57") && promised > size {
        let (what, present) = ("bytes", size);
        return Err(Cause::CutShort {
            what,
            promised,
            present,
        }
        .into());
    }
    let mut reader = E57Reader::new(BufReader::new(file)).map_err(|error| Cause::WrongFormat {
        expected: Format::E57,
        found: error.to_string(),
    })?;
    let scans = reader.pointclouds();
    let count = (scans.iter()).fold(0_u64, |sum, scan| sum.saturating_add(scan.records));
    check_count("points", count)?;

    let intensity = scans.iter().any(PointCloud::has_intensity).then_some(3);
    let mut contents =
        Roles::from_column(0, intensity).contents(false, count.min(size / 6) as usize)?;
    contents.colors = scans.iter().any(PointCloud::has_color).then(Vec::new);
    for (scan, number) in scans.iter().zip(1..) {
        add(&mut reader, scan.clone(), &mut contents)
            .map_err(|error| malformed!("{error}").at(Place::Element("scan", number)))?;
    }
    if let [scan] = &scans[..] {
        contents.viewpoint = scan.transform.is_some().then(|| station(scan));
    }
    let records = scans.iter().flat_map(|scan| &scan.prototype);
    contents
        .unread
        .extend(records.filter_map(|record| unread(&record.name)));
    contents.unread.sort();
    contents.unread.dedup();
    Ok(contents)
}

/// Where the scanner stood.
fn station(scan: &PointCloud) -> [f64; 3] {
    let Translation { x, y, z } = scan.transform.clone().unwrap_or_default().translation;
    [x, y, z]
}

fn add(
    reader: &mut E57Reader<impl Read + Seek>,
    mut scan: PointCloud,
    contents: &mut Contents,
) -> e57::Result<()> {
    // A quaternion that was rounded would scale the scan, and some programs write zeros for none.
    if let Some(pose) = &mut scan.transform {
        let Quaternion { w, x, y, z } = pose.rotation;
        let length = w.hypot(x).hypot(y).hypot(z);
        let [w, x, y, z] = match length > 0.0 {
            true => [w, x, y, z].map(|part| part / length),
            false => [1.0, 0.0, 0.0, 0.0],
        };
        pose.rotation = Quaternion { w, x, y, z };
    }
    let station = station(&scan);
    let mut points = reader.pointcloud_simple(&scan)?;
    points.intensity_to_color(false);
    points.normalize_intensity(false);
    for point in points {
        let point = point?;
        let [x, y, z] = match point.cartesian {
            // A range of zero marks a missing return. Without a pose, the usual rule finds those.
            CartesianCoordinate::Valid { x, y, z }
                if [x, y, z] != station || station == [0.0; 3] =>
            {
                [x, y, z]
            }
            _ => [f64::NAN; 3],
        };
        let color = point
            .color
            .map_or([0.0; 3], |own| [own.red, own.green, own.blue]);
        let [red, green, blue] = color.map(|share| f64::from(share) * 255.0 + 0.5);
        let intensity = point.intensity.map_or(f64::NAN, f64::from);
        contents.push([x, y, z, 0.0, 0.0, 0.0, intensity, red, green, blue, 0.0]);
    }
    Ok(())
}

fn unread(name: &RecordName) -> Option<String> {
    match name {
        RecordName::RowIndex | RecordName::ColumnIndex => Some("rows and columns".into()),
        RecordName::ReturnCount | RecordName::ReturnIndex => Some("returns".into()),
        RecordName::TimeStamp => Some("times".into()),
        RecordName::Unknown { name, .. } => Some(excerpt(name.as_bytes())),
        _ => None,
    }
}
