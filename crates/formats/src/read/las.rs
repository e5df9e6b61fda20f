//! LAS: whole-number coordinates, scaled and offset in `f64`.

use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};

use gestalt3d_geometry::Datatype;
use las::raw::{Header, Vlr};
use laz::LazVlr;

use super::laz::Chunks;
use super::record::{Field, number};
use super::roles::{COLOR, Roles};
use super::source::Source;
use crate::error::{Cause, Fault, Result, malformed};
use crate::{Contents, Format};

/// The bit that LASzip sets in the point format.
const COMPRESSED: u8 = 0x80;

/// The shortest record of each point format.
const RECORD_SIZES: [usize; 11] = [20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67];

pub fn read(file: impl Read + Seek, size: u64) -> Result<Contents> {
    let mut file = BufReader::new(file);
    let header = Header::read_from(&mut file).map_err(header_fault)?;
    let large = header
        .large_file
        .map_or(0, |large| large.number_of_point_records);
    let count = if large > 0 {
        large
    } else {
        header.number_of_point_records.into()
    };
    let (format, stride) = (
        header.point_data_record_format & 0x3f,
        usize::from(header.point_data_record_length),
    );
    if RECORD_SIZES
        .get(usize::from(format))
        .is_none_or(|&least| stride < least)
    {
        return Err(
            malformed!("there is no point format {format} with records of {stride} bytes").into(),
        );
    }
    let scale = [
        header.x_scale_factor,
        header.y_scale_factor,
        header.z_scale_factor,
    ];
    let offset = [header.x_offset, header.y_offset, header.z_offset];
    if !scale.iter().all(|scale| scale.is_normal())
        || !offset.iter().all(|offset| offset.is_finite())
    {
        return Err(malformed!(
            "the scale {scale:?} and the offset {offset:?} give no coordinates"
        )
        .into());
    }

    // Every point format starts with x, y, z and the intensity.
    let (fields, _) = Field::packed(
        [Datatype::I32, Datatype::I32, Datatype::I32, Datatype::U16],
        false,
    );
    let room = Source::new(io::empty(), size).room("points", count, stride)?;
    let color = match format {
        2 => Some(20),
        3 | 5 => Some(28),
        7 | 8 | 10 => Some(30),
        _ => None,
    };
    let roles = Roles::from_column(0, Some(3)).with_three(COLOR, color.and(Some(4)));
    let mut contents = roles.contents(false, room)?;
    let mut push = |record: &[u8]| {
        let point = [0, 1, 2].map(|axis| fields[axis].decode(record) * scale[axis] + offset[axis]);
        // The steps need not meet 0,0,0, which may mark a missing return.
        let is_origin = (0..3).all(|axis| point[axis].abs() < 0.5 * scale[axis].abs());
        let [x, y, z] = if is_origin { [0.0; 3] } else { point };
        let channel = |step| {
            color.map_or(0.0, |start: usize| {
                number(Datatype::U16, &record[start + step..], false)
            })
        };
        let ([red, green, blue], intensity) = ([0, 2, 4].map(channel), fields[3].decode(record));
        contents.push([x, y, z, 0.0, 0.0, 0.0, intensity, red, green, blue, 0.0]);
    };

    let start = u64::from(header.offset_to_point_data);
    if start < header.header_size.into() {
        return Err(malformed!("the points are said to start inside the header").into());
    }
    if header.point_data_record_format & COMPRESSED != 0 {
        Chunks::new(&laszip_record(&mut file, &header)?, stride)?.read(
            file,
            start..size,
            count,
            push,
        )?;
    } else {
        let later = [
            header.evlr.map(|evlr| evlr.start_of_first_evlr),
            header.start_of_waveform_data_packet_record,
        ];
        let length = later
            .into_iter()
            .flatten()
            .filter(|&end| end > start)
            .fold(size, u64::min)
            .saturating_sub(start);
        file.seek(SeekFrom::Start(start))?;
        let mut source = Source::new(file.take(length), length);
        source.records("points", count, stride, |_, run| {
            run.chunks_exact(stride).for_each(&mut push)
        })?;
        // Whole records after the last mean a stale count. Anything else is some program's own.
        if length.is_multiple_of(stride as u64) {
            source.expect_padding()?;
        }
    }
    // Layers have no end mark, so only where their points lie can show that they are damaged.
    let is_layered = header.point_data_record_format & COMPRESSED != 0 && format >= 6;
    check_bounds(&header, &contents, is_layered)?;
    contents.unread = vec!["classes, returns and other LAS fields".into()];
    Ok(contents)
}

/// Refuses points outside the header's bounds, if it has any.
///
/// Programs that edit a file often leave its bounds stale. So unless `strict`, only a few points
/// that are farther out than the bounds are wide count as damage.
fn check_bounds(header: &Header, contents: &Contents, strict: bool) -> Result<(), Cause> {
    let min = [header.min_x, header.min_y, header.min_z];
    let max = [header.max_x, header.max_y, header.max_z];
    let steps = [
        header.x_scale_factor,
        header.y_scale_factor,
        header.z_scale_factor,
    ];
    let sides = [0, 1, 2].map(|axis| max[axis] - min[axis]);
    if sides == [0.0; 3] || !sides.iter().all(|side| (0.0..f64::INFINITY).contains(side)) {
        return Ok(());
    }
    // Some programs round the bounds to the scale, or to `f32`.
    let margins = [0, 1, 2].map(|axis| {
        let rounding = 2.0 * steps[axis].abs() + 1e-7 * min[axis].abs().max(max[axis].abs());
        rounding
            + if strict {
                0.01 * sides[axis]
            } else {
                sides.into_iter().fold(0.0, f64::max)
            }
    });
    let is_outside = |point: &[f64; 3]| {
        (0..3).any(|axis| {
            point[axis] < min[axis] - margins[axis] || point[axis] > max[axis] + margins[axis]
        })
    };
    let mut outside = contents.positions.iter().filter(is_outside);
    let Some(first) = outside.next() else {
        return Ok(());
    };
    let count = 1 + outside.count();
    if !strict && count > contents.positions.len().div_ceil(100) {
        return Ok(());
    }
    Err(malformed!(
        "the file is damaged, or its header is out of date: {count} of its points, such as {first:.3?}, lie outside its bounds of {min:.3?} to {max:.3?}"
    ))
}

fn laszip_record(file: &mut (impl Read + Seek), header: &Header) -> Result<Vec<u8>> {
    file.seek(SeekFrom::Start(header.header_size.into()))?;
    for _ in 0..header.number_of_variable_length_records {
        let record = Vlr::read_from(&mut *file, false).map_err(header_fault)?;
        if record.record_id == LazVlr::RECORD_ID
            && record.user_id.starts_with(LazVlr::USER_ID.as_bytes())
        {
            return Ok(record.data);
        }
    }
    Err(malformed!("the points are compressed, but no LASzip record says how").into())
}

fn header_fault(error: las::Error) -> Fault {
    match error {
        las::Error::Io(error) if error.kind() == ErrorKind::UnexpectedEof => {
            malformed!("the file is cut short in its header")
        }
        las::Error::Io(error) => Cause::Io(error),
        error => Cause::WrongFormat {
            expected: Format::Las,
            found: error.to_string(),
        },
    }
    .into()
}
