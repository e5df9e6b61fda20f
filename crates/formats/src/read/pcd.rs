//! PCD: text, binary or compressed. An organised cloud's holes are its non-finite points.

use std::io::Read;

use gestalt3d_geometry::Datatype;

use super::colors;
use super::lzf::{self, Lzf};
use super::pcd_header::{self, Channel, Encoding, Header};
use super::record::{self, Field, number};
use super::roles::{ROLES, Roles};
use super::source::Source;
use crate::Contents;
use crate::error::{Cause, Result, excerpt, malformed};

pub fn read(mut source: Source) -> Result<Contents> {
    let header = pcd_header::read(&mut source)?;
    let names: Vec<&[u8]> = header
        .channels
        .iter()
        .map(|channel| &channel.name[..])
        .collect();
    let roles = Roles::named(&names)?.with_color_if(|field, is_packed| {
        let Channel {
            datatype, count, ..
        } = header.channels[field];
        count == 1 && datatype.is_some_and(|datatype| colors::fits(datatype, is_packed))
    });
    for channel in roles
        .0
        .iter()
        .flatten()
        .map(|&field| &header.channels[field])
    {
        if channel.datatype.is_none() || channel.count != 1 {
            return Err(malformed!(
                "the field {:?} is not one number of a known TYPE and SIZE",
                excerpt(&channel.name)
            )
            .into());
        }
    }
    let mut contents = match header.encoding {
        Encoding::Text => read_text(source, &header, &roles)?,
        Encoding::Binary => {
            let (fields, stride) = layout(&header.channels);
            let contents = record::read_points(
                &mut source,
                "points",
                header.points,
                &fields,
                stride,
                &roles,
            )?;
            source.expect_padding()?;
            contents
        }
        Encoding::Compressed => read_compressed(source, &header, &roles)?,
    };
    (contents.viewpoint, contents.attitude) = header.pose.unzip();
    contents.unread = roles.unread(&names);
    Ok(contents)
}

/// Each channel's first value within a point, and the size of a point.
fn layout(channels: &[Channel]) -> (Vec<Field>, usize) {
    let mut stride = 0;
    let place = |channel: &Channel| {
        stride += channel.bytes;
        Field {
            offset: stride - channel.bytes,
            datatype: channel.datatype.unwrap_or(Datatype::U8),
            big_endian: false,
        }
    };
    (channels.iter().map(place).collect(), stride)
}

fn read_text(mut source: Source, header: &Header, roles: &Roles) -> Result<Contents> {
    // The role of each value on a line. Those without one go to a spare slot.
    let slots: Vec<u8> = (header.channels.iter().enumerate())
        .flat_map(|(field, channel)| {
            std::iter::repeat_n(roles.of(field).unwrap_or(ROLES) as u8, channel.count)
        })
        .collect();
    let (fields, _) = layout(&header.channels);
    let datatype = |field: usize| fields[field].datatype;
    let room = source.room("points", header.points, 2 * slots.len())?;
    let mut contents = roles
        .contents(false, room)?
        .with_color_type(roles, datatype);
    let mut values = [0.0; ROLES + 1];
    for index in 0..header.points {
        let mut line = source.promised_line("points", index, header.points)?;
        for &slot in &slots {
            values[usize::from(slot)] = line.real()?;
        }
        line.expect_done()?;
        let [point @ .., _] = values;
        contents.push(roles.unpack(point, datatype));
    }
    source.expect_no_line()?;
    Ok(contents)
}

/// Compressed data hold one channel of all points after another.
fn read_compressed(mut source: Source, header: &Header, roles: &Roles) -> Result<Contents> {
    let count = header.points;
    source.room("points", count, 1)?;
    let sizes = source.next_bytes(8)?.get(..8).ok_or(Cause::CutShort {
        what: "points",
        promised: count,
        present: 0,
    })?;
    let [packed, unpacked] =
        [0, 4].map(|offset| number(Datatype::U32, &sizes[offset..], false) as u64);

    // PCL leaves padding out of compressed data, and other programs keep it.
    let (fields, stride) = layout(&header.channels);
    let is_padding = |channel: &Channel| channel.name == b"_";
    let padding: usize = header
        .channels
        .iter()
        .filter(|channel| is_padding(channel))
        .map(|channel| channel.bytes)
        .sum();
    let padded = unpacked == count * stride as u64;
    if !padded && unpacked != count * (stride - padding) as u64 {
        return Err(malformed!("the compressed block holds {unpacked} bytes, which are not {count} points of {stride} bytes").into());
    }
    if packed > source.size() || unpacked > packed * lzf::MAX_RATIO {
        return Err(malformed!(
            "the file is cut short: its {} bytes cannot hold a compressed block of {count} points",
            source.size()
        )
        .into());
    }

    // Room for what the file would hold uncompressed; more comes as points are unpacked.
    let mut contents = record::prepare(&fields, roles, source.room("points", count, 4)?)?;
    let mut data = Source::new(Lzf::new(source.take(packed)), unpacked);
    for (index, channel) in header.channels.iter().enumerate() {
        if padded || !is_padding(channel) {
            let field = Field {
                offset: 0,
                ..fields[index]
            };
            data.records("points", count, channel.bytes, |first, run| {
                if let Some(role) = roles.of(index) {
                    field.store(run, channel.bytes, role, first, &mut contents);
                }
            })?;
        }
    }
    if !data.next_bytes(1)?.is_empty() {
        return Err(malformed!(
            "the compressed block is damaged: it unpacks to more than {unpacked} bytes"
        )
        .into());
    }
    Ok(contents)
}
