//! Depth images in messages: plain, or as `compressed_depth_image_transport` packs them.

use std::io::Cursor;

use gestalt3d_geometry::Datatype;

use super::messages::{CompressedImage, Image as Message};
use crate::error::{Cause, Result, excerpt, malformed};
use crate::read::depth::{Image, png};

/// The type of a pixel, if this `encoding` of an image or `format` of a compressed one can be depth.
pub fn datatype(encoding: &str) -> Option<Datatype> {
    match encoding.split(';').next()?.trim() {
        "16UC1" | "mono16" => Some(Datatype::U16),
        "32FC1" => Some(Datatype::F32),
        "64FC1" => Some(Datatype::F64),
        _ => None,
    }
}

fn require_datatype(encoding: &str) -> Result<Datatype, Cause> {
    let refuse = || {
        format!(
            "an image in {:?} is not depth",
            excerpt(encoding.as_bytes())
        )
    };
    datatype(encoding).ok_or_else(|| Cause::Unsupported(refuse()))
}

pub fn plain(message: &Message) -> Result<Image> {
    let datatype = require_datatype(&message.encoding)?;
    let [height, width, step] =
        [message.height, message.width, message.step].map(|value| value as usize);
    let (row, size) = (width.saturating_mul(datatype.size()), message.data.len());
    // Only padding needs `step`, which programs that make their own messages often get wrong.
    let step = if size == height.saturating_mul(row) {
        row
    } else {
        step
    };
    if step < row || size < height.saturating_mul(step).saturating_sub(step - row) {
        return Err(malformed!(
            "{size} bytes of data are not {height} rows of {width} pixels, {step} bytes apart"
        )
        .into());
    }
    let mut values = Vec::with_capacity(height * width);
    for pixels in message.data.chunks(step.max(1)).take(height) {
        let pixels = pixels[..row].chunks_exact(datatype.size());
        values.extend(pixels.map(|pixel| {
            datatype
                .decode(pixel, message.is_bigendian != 0)
                .unwrap_or(0.0) as f32
        }));
    }
    Ok(Image {
        size: [height, width],
        values,
        is_float: datatype != Datatype::U16,
    })
}

pub fn compressed(message: &CompressedImage) -> Result<Image> {
    let is_float = require_datatype(&message.format)? != Datatype::U16;
    if message.format.ends_with("rvl") {
        let advice = "depth that is compressed with RVL is not read; record it as PNG or plain";
        return Err(Cause::Unsupported(advice.into()).into());
    }
    // The transport's header has a format's code and two floats. The plain `compressed` one has none.
    let header = if message.format.contains("compressedDepth") {
        12
    } else {
        0
    };
    let (header, data) = (message.data.split_at_checked(header))
        .ok_or_else(|| malformed!("the image is cut short"))?;
    let mut image = png::decode(Cursor::new(data), data.len() as u64)?;
    if is_float {
        // Floats are stored as inverse depths.
        let float = |offset: usize| Datatype::F32.decode(header.get(offset..)?, false);
        let (scale, shift) = (float(4).zip(float(8)))
            .ok_or_else(|| malformed!("the image does not give its scale"))?;
        for value in image.values.iter_mut().filter(|value| **value > 0.0) {
            *value = (scale / (f64::from(*value) - shift)) as f32;
        }
        image.is_float = true;
    }
    Ok(image)
}
