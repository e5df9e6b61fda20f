//! Depth images. Points are in metres in the camera's frame: x right, y down, z forward.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, ErrorKind, Read, Seek};
use std::path::Path;

use png::{BitDepth, ColorType, Decoder, DecodingError};

use super::source::Source;
use crate::error::{Cause, Fault, Result, malformed};
use crate::{Contents, DepthUnit, Format, Intrinsics, Positions, ReadOptions};

const MAX_PIXELS: u64 = 1 << 27;

/// No deflate stream unpacks to more than this many times its size.
const MAX_RATIO: u64 = 1032;

/// `path` is where to look for the camera.
pub fn read(
    file: impl Read + Seek,
    size: u64,
    path: &Path,
    options: &ReadOptions,
) -> Result<Contents> {
    let (width, pixels) = decode(file, size)?;
    let values = pixels
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| u16::from_be_bytes(bytes));

    let path = std::path::absolute(path)?;
    let nearby = |up: usize| {
        Some(path.ancestors().nth(up)?.join("intrinsics.txt")).filter(|file| file.is_file())
    };
    let [fx, fy, cx, cy] = match &options.intrinsics {
        Some(Intrinsics::Values(values)) => *values,
        Some(Intrinsics::File(file)) => read_intrinsics(file)?,
        None => read_intrinsics(&nearby(1).or_else(|| nearby(2)).ok_or_else(|| Cause::Ambiguous {
            doubt: "a depth image does not say which camera took it, and no intrinsics.txt is beside it".into(),
            option: "--intrinsics FX,FY,CX,CY or --intrinsics FILE",
        })?)?,
    };
    if !(fx.is_normal() && fy.is_normal() && cx.is_finite() && cy.is_finite()) {
        return Err(malformed!("{fx}, {fy}, {cx}, {cy} are not a camera's fx, fy, cx, cy").into());
    }
    let unit = options.depth_unit.map_or_else(
        || recognise(values.clone(), nearby(1).is_none() && nearby(2).is_some()),
        Ok,
    )?;

    let mut points = Vec::new();
    for (index, value) in values.enumerate().filter(|&(_, value)| value != 0) {
        let z = match unit {
            DepthUnit::PerMetre(steps) => f64::from(value) / f64::from(steps),
            DepthUnit::SunRgbd => f64::from(value.rotate_right(3)) / 1000.0,
        };
        let (column, row) = ((index % width) as f64, (index / width) as f64);
        points.push([(column - cx) * z / fx, (row - cy) * z / fy, z].map(|value| value as f32));
    }
    let dropped = pixels.len() / 2 - points.len();
    Ok(Contents {
        dropped,
        viewpoint: Some([0.0; 3]),
        up: Some([0.0, -1.0, 0.0]),
        ..Contents::new(Positions::Single(points))
    })
}

/// The image's width, and its big-endian pixels by rows.
fn decode(file: impl Read + Seek, size: u64) -> Result<(usize, Vec<u8>)> {
    let mut decoder = Decoder::new(BufReader::new(file));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let info = decoder.read_header_info().map_err(png_fault)?;
    if (info.color_type, info.bit_depth) != (ColorType::Grayscale, BitDepth::Sixteen) {
        let message = format!(
            "a depth image has one 16-bit channel, and this picture has {} of {} bits",
            info.color_type.samples(),
            info.bit_depth as u8
        );
        return Err(Cause::Unsupported(message).into());
    }
    let (width, count) = (
        info.width as usize,
        u64::from(info.width) * u64::from(info.height),
    );
    if count > size.saturating_mul(MAX_RATIO) / 2 {
        return Err(malformed!(
            "the header promises {count} pixels, which {size} bytes cannot hold"
        )
        .into());
    }
    if count > MAX_PIXELS {
        return Err(Cause::TooMany {
            what: "pixels",
            count,
            limit: MAX_PIXELS,
        }
        .into());
    }
    let mut pixels = vec![0; 2 * count as usize];
    let mut reader = decoder.read_info().map_err(png_fault)?;
    reader
        .next_frame(&mut pixels)
        .and_then(|_| reader.finish())
        .map_err(png_fault)?;
    Ok((width, pixels))
}

fn png_fault(error: DecodingError) -> Fault {
    match error {
        DecodingError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            malformed!("the file is cut short")
        }
        DecodingError::IoError(error) => Cause::Io(error),
        error => Cause::WrongFormat {
            expected: Format::Depth,
            found: error.to_string(),
        },
    }
    .into()
}

/// Millimetres, unless the values bear the marks of another unit.
fn recognise(
    values: impl Iterator<Item = u16>,
    laid_out_as_sunrgbd: bool,
) -> Result<DepthUnit, Cause> {
    let mut distinct = BTreeSet::new();
    distinct.extend(values);
    // A few depths, or round ones as in a drawn scene, can all be multiples by chance.
    let mostly =
        |step: u16| 2 * distinct.iter().filter(|&value| value % step == 0).count() > distinct.len();
    let telling = distinct.len() >= 16 && !mostly(10);
    let doubt = match (telling && mostly(8), telling && mostly(5)) {
        (true, _) if laid_out_as_sunrgbd => return Ok(DepthUnit::SunRgbd),
        (true, _) => {
            "the values are mostly multiples of 8, like SUN RGB-D's and unlike millimetres"
        }
        (_, true) => {
            "the values are mostly multiples of 5, like TUM RGB-D's 5000 a metre and unlike millimetres"
        }
        _ => return Ok(DepthUnit::PerMetre(1000)),
    };
    Err(Cause::Ambiguous {
        doubt: doubt.into(),
        option: "--depth-unit sunrgbd, 5000 or mm",
    })
}

fn read_intrinsics(path: &Path) -> Result<[f64; 4]> {
    let read = || {
        let mut source = Source::text(File::open(path)?, 1 << 10);
        let mut values = Vec::new();
        while values.len() <= 16
            && let Some(mut line) = source.line()?
        {
            let text: Vec<u8> = line
                .text
                .iter()
                .map(|&byte| if b",;[]".contains(&byte) { b' ' } else { byte })
                .collect();
            line.text = &text;
            while !line.is_done() {
                values.push(line.real()?);
            }
        }
        match values[..] {
            [fx, fy, cx, cy]
            | [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]
            | [
                fx,
                0.0,
                cx,
                0.0,
                0.0,
                fy,
                cy,
                0.0,
                0.0,
                0.0,
                1.0,
                0.0,
                0.0,
                0.0,
                0.0,
                1.0,
            ] => Ok([fx, fy, cx, cy]),
            _ => Err(Fault::from(malformed!(
                "expected fx fy cx cy, or the rows fx 0 cx, 0 fy cy, 0 0 1"
            ))),
        }
    };
    read().map_err(|fault| {
        malformed!("its intrinsics cannot be read: {}", fault.in_file(path)).into()
    })
}
