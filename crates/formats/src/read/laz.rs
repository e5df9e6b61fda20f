//! LAZ: LAS records in compressed chunks.
//!
//! The `laz` crate reserves whatever a file's counts say. So each count is checked against the
//! bytes that are there before the crate sees it, and it is given one chunk at a time.

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use gestalt3d_geometry::Datatype;
use laz::laszip::ChunkTable;
use laz::record::{
    LayeredPointRecordDecompressor, RecordDecompressor, SequentialPointRecordDecompressor,
};
use laz::{DecompressionSelection, LazItemType, LazVlr};

use super::record::number;
use crate::error::{Cause, Place, Result, malformed};

/// The most bytes in a point, since each extra one has a model of its own in memory.
const MAX_STRIDE: usize = 4096;

pub struct Chunks {
    vlr: LazVlr,
    stride: usize,
    /// How many separately compressed layers a chunk has; none before point format 6.
    layers: usize,
    /// The first LASzip wrote one chunk and no table.
    has_table: bool,
}

impl Chunks {
    pub fn new(record: &[u8], stride: usize) -> Result<Self> {
        let vlr = LazVlr::read_from(record)
            .map_err(|error| malformed!("the LASzip record is damaged: {error}"))?;
        let parts = vlr.items().iter().map(|item| match item.item_type() {
            LazItemType::Point10 => (20, 0),
            LazItemType::GpsTime => (8, 0),
            LazItemType::RGB12 => (6, 0),
            LazItemType::WavePacket13 => (29, 0),
            LazItemType::Byte(size) => (size.into(), 0),
            LazItemType::Point14 => (30, 9),
            LazItemType::RGB14 => (6, 1),
            LazItemType::RGBNIR14 => (8, 2),
            LazItemType::WavePacket14 => (29, 1),
            LazItemType::Byte14(size) => (size.into(), size.into()),
        });
        let (size, layers) = parts.clone().fold((0, 0), |sum: (usize, usize), part| {
            (sum.0 + part.0, sum.1 + part.1)
        });
        let first = vlr.items().first().map(|item| item.item_type());
        if size != stride
            || parts.clone().any(|(size, _)| size == 0)
            || !matches!(first, Some(LazItemType::Point10 | LazItemType::Point14))
        {
            return Err(
                malformed!("the LASzip record does not describe points of {stride} bytes").into(),
            );
        }
        if stride > MAX_STRIDE {
            return Err(Cause::TooMany {
                what: "bytes in a compressed point",
                count: stride as u64,
                limit: MAX_STRIDE as u64,
            }
            .into());
        }
        Ok(Self {
            vlr,
            stride,
            layers,
            has_table: record[0] != 1,
        })
    }

    /// Hands `push` each of the `count` records that are compressed in the bytes `data` of `file`.
    pub fn read(
        &self,
        mut file: impl Read + Seek,
        data: Range<u64>,
        count: u64,
        mut push: impl FnMut(&[u8]),
    ) -> Result<()> {
        let (start, chunks) = match self.has_table {
            true => (data.start + 8, self.table(&mut file, &data)?),
            false => (
                data.start,
                vec![(count, data.end.saturating_sub(data.start))],
            ),
        };
        if chunks
            .iter()
            .fold(0_u64, |sum, chunk| sum.saturating_add(chunk.0))
            < count
        {
            return Err(malformed!(
                "the header promises {count} points, which {} compressed chunks cannot hold",
                chunks.len()
            )
            .into());
        }
        file.seek(SeekFrom::Start(start))?;
        let (mut present, mut bytes) = (0, Vec::new());
        for (index, (capacity, size)) in chunks.into_iter().enumerate() {
            bytes.clear();
            file.by_ref().take(size).read_to_end(&mut bytes)?;
            if bytes.len() < self.stride || capacity == 0 {
                continue;
            }
            let points = capacity.min(count - present);
            // The decoder indexes tables with what it decodes, so a panic is one more sign of damage.
            if !matches!(
                catch_unwind(AssertUnwindSafe(|| self.unpack(&bytes, points, &mut push))),
                Ok(Some(()))
            ) {
                let cause = malformed!(
                    "the compressed data are damaged, or are not the {points} points that the header leaves for them"
                );
                return Err(cause.at(Place::Element("chunk", index as u64 + 1)));
            }
            present += points;
        }
        if present < count {
            return Err(Cause::CutShort {
                what: "points",
                promised: count,
                present,
            }
            .into());
        }
        Ok(())
    }

    /// The most points, and the bytes, of each chunk.
    fn table(&self, file: &mut (impl Read + Seek), data: &Range<u64>) -> Result<Vec<(u64, u64)>> {
        let cut_short = || {
            malformed!(
                "the file is cut short: the table of its compressed chunks is missing or damaged"
            )
        };
        let mut eight_bytes = |position: u64| {
            let mut bytes = [0; 8];
            file.seek(SeekFrom::Start(position))
                .and_then(|_| file.read_exact(&mut bytes))
                .map_err(|_| cut_short())?;
            Ok::<_, Cause>(u64::from_le_bytes(bytes))
        };
        // A program that could not go back puts the table's position at the very end.
        let position = match eight_bytes(data.start)? {
            u64::MAX => eight_bytes(data.end - 8)?,
            position => position,
        };
        let chunks = eight_bytes(position)? >> 32;
        let is_sound = chunks == 0 || is_stream(&eight_bytes(position + 4)?.to_le_bytes()[4..]);
        let room = position.checked_sub(data.start + 8).ok_or_else(cut_short)?;
        if !is_sound || chunks > room / self.stride as u64 + 1 {
            return Err(cut_short().into());
        }
        file.seek(SeekFrom::Start(position))?;
        let varies = self.vlr.uses_variable_size_chunks();
        let table = catch_unwind(AssertUnwindSafe(|| ChunkTable::read(file, varies)))
            .ok()
            .and_then(Result::ok)
            .ok_or_else(cut_short)?;
        let capacity = |points| {
            if varies {
                points
            } else {
                self.vlr.chunk_size().into()
            }
        };
        Ok(table
            .as_ref()
            .iter()
            .map(|chunk| (capacity(chunk.point_count), chunk.byte_count))
            .collect())
    }

    /// None unless `bytes` are exactly `points` points.
    fn unpack(&self, bytes: &[u8], points: u64, push: &mut impl FnMut(&[u8])) -> Option<()> {
        let mut decoder: Box<dyn RecordDecompressor<Cursor<&[u8]>>> = if self.layers == 0 {
            // No encoder writes such a run, but erased flash reads as one. On it the decoder of GPS
            // times recurses until the stack overflows.
            let stream = &bytes[self.stride..];
            (is_stream(stream) && memchr::memmem::find(stream, &[0xff; 7]).is_none())
                .then_some(())?;
            Box::new(SequentialPointRecordDecompressor::new(Cursor::new(bytes)))
        } else {
            // A whole first point, the count of points, each layer's size, and the layers.
            let (sizes, mut layers) = bytes[self.stride..].split_at_checked(4 + 4 * self.layers)?;
            let mut sizes = sizes
                .chunks_exact(4)
                .map(|size| number(Datatype::U32, size, false) as u64);
            (sizes.next() == Some(points)).then_some(())?;
            for size in sizes {
                layers
                    .split_off(..size as usize)
                    .filter(|layer| is_stream(layer))?;
            }
            Box::new(LayeredPointRecordDecompressor::new(Cursor::new(bytes)))
        };
        decoder.set_fields_from(self.vlr.items()).ok()?;
        decoder.set_selection(
            DecompressionSelection::base()
                .decompress_z()
                .decompress_intensity()
                .decompress_rgb(),
        );
        let mut record = vec![0; self.stride];
        for _ in 0..points {
            decoder.decompress_next(&mut record).ok()?;
            push(&record);
        }
        (!self.has_table || decoder.get().position() == bytes.len() as u64).then_some(())
    }
}

/// Whether an arithmetic code starts within its range. One that does not makes the decoder panic.
fn is_stream(bytes: &[u8]) -> bool {
    !bytes.starts_with(&[0xff; 4])
}
