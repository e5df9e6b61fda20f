//! LAS: whole-number coordinates, scaled and offset in `f64`.

use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};

use las::raw::{Header, Vlr};
use laz::LazVlr;

use super::laz::Chunks;
use super::record::{Field, Scalar};
use super::roles::Roles;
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
    let (fields, _) = Field::packed([Scalar::I32, Scalar::I32, Scalar::I32, Scalar::U16], false);
    let room = Source::new(io::empty(), size).room("points", count, stride)?;
    let mut contents =
        Roles([Some(0), Some(1), Some(2), None, None, None, Some(3)]).contents(false, room)?;
    let mut push = |record: &[u8]| {
        let [x, y, z] =
            [0, 1, 2].map(|axis| fields[axis].decode(record) * scale[axis] + offset[axis]);
        contents.push([x, y, z, 0.0, 0.0, 0.0, fields[3].decode(record)]);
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
    contents.unread = vec!["classes, returns and other LAS fields".into()];
    Ok(contents)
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
