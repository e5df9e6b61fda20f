//! The messages of `sensor_msgs` that we read, with their fields in the order of the wire.

use std::io::Read;

use byteorder::{BigEndian, LittleEndian};
use serde::Deserialize;

use super::storage::MAX_MESSAGE;
use crate::error::{Cause, malformed};
use crate::format::ZSTD;
use crate::{Contents, PointCloud2, PointField};

#[derive(Clone, Debug, Deserialize)]
pub struct Header {
    seconds: i32,
    nanoseconds: u32,
    pub frame_id: String,
}

impl Header {
    pub fn stamp_ns(&self) -> i64 {
        i64::from(self.seconds) * 1_000_000_000 + i64::from(self.nanoseconds)
    }
}

#[derive(Deserialize)]
pub struct Cloud<'a> {
    height: u32,
    width: u32,
    /// Each one's name, offset, type and count.
    fields: Vec<(String, u32, u8, u32)>,
    is_bigendian: u8,
    point_step: u32,
    row_step: u32,
    data: &'a [u8],
}

impl Cloud<'_> {
    pub fn decode(self, frame_id: &str) -> Result<Contents, Cause> {
        let field = |(name, offset, datatype, count)| PointField {
            name,
            offset,
            datatype,
            count,
        };
        let message = PointCloud2 {
            frame_id,
            height: self.height,
            width: self.width,
            fields: &Vec::from_iter(self.fields.into_iter().map(field)),
            is_bigendian: self.is_bigendian != 0,
            point_step: self.point_step,
            row_step: self.row_step,
            data: self.data,
        };
        message.decode()
    }
}

#[derive(Deserialize)]
pub struct Image<'a> {
    pub height: u32,
    pub width: u32,
    pub encoding: String,
    pub is_bigendian: u8,
    pub step: u32,
    pub data: &'a [u8],
}

#[derive(Deserialize)]
pub struct CompressedImage<'a> {
    pub format: String,
    pub data: &'a [u8],
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct CameraInfo {
    pub height: u32,
    pub width: u32,
    pub distortion_model: String,
    pub d: Vec<f64>,
    pub k: [f64; 9],
    _r: [f64; 9],
    pub p: [f64; 12],
    /// In x and in y.
    pub binning: [u32; 2],
    /// The region's x and y offsets, height and width.
    pub roi: [u32; 4],
}

impl CameraInfo {
    /// A camera without distortion, for images of any size.
    pub fn pinhole([fx, fy, cx, cy]: [f64; 4]) -> Self {
        Self {
            k: [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0],
            ..Self::default()
        }
    }
}

/// Undoes the compression that ROS 2 may give each message. No CDR starts like zstd.
pub fn unpacked(data: Vec<u8>) -> Result<Vec<u8>, Cause> {
    if !data.starts_with(ZSTD) {
        return Ok(data);
    }
    let mut plain = Vec::new();
    zstd::Decoder::with_buffer(&data[..])
        .and_then(|decoder| decoder.take(MAX_MESSAGE as u64).read_to_end(&mut plain))
        .map_err(|error| malformed!("the compressed message is damaged: {error}"))?;
    Ok(plain)
}

/// A message's header, and the fields that follow it.
pub fn parse<'a, T: Deserialize<'a>>(data: &'a [u8]) -> Result<(Header, T), Cause> {
    let parsed = match data {
        [0, 0, _, _, body @ ..] => cdr_encoding::from_bytes::<_, BigEndian>(body),
        [0, 1, _, _, body @ ..] => cdr_encoding::from_bytes::<_, LittleEndian>(body),
        _ => return Err(malformed!("the message does not start as plain CDR does")),
    };
    let (message, _) = parsed.map_err(|error| malformed!("the message is damaged: {error}"))?;
    Ok(message)
}
