//! A topic's messages as a stream of frames.

use std::iter::Peekable;
use std::path::PathBuf;
use std::sync::Arc;

use super::camera::{Camera, unfit};
use super::messages::{self, CameraInfo, Cloud, Header};
use super::storage::{Message, Messages, Part};
use super::topics::Content;
use super::{Bag, depth};
use crate::error::{Cause, Error, Place, Result};
use crate::{Contents, DepthUnit, FrameRange, ReadOptions};

/// The place of the camera's topic among those that are read, after the frames' own.
const CAMERA: usize = 1;

/// One message's points, in the frame and unit of the message. Depth images become metres.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// Which message it is.
    pub header: FrameHeader,
    /// Its points, which are none if the sensor saw nothing.
    pub contents: Contents,
}

/// Where and when a frame was taken.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameHeader {
    /// Its place among its topic's messages, from 0.
    pub index: u64,
    /// Its topic.
    pub topic: String,
    /// The stamp in the message's header, in nanoseconds.
    pub stamp_ns: i64,
    /// The coordinate frame in the message's header.
    pub frame_id: String,
}

impl FrameHeader {
    /// The stamp in seconds, which for today's dates is good to a quarter of a microsecond.
    pub fn stamp(&self) -> f64 {
        (self.stamp_ns / 1_000_000_000) as f64 + (self.stamp_ns % 1_000_000_000) as f64 / 1e9
    }
}

/// The frames of one topic in the order of their recording, from [`Bag::frames`]. It holds one at a time.
///
/// A message that cannot be decoded gives an error in its place. A file that is cut off or damaged gives
/// its whole frames and then one error, and any later file of the bag follows.
pub struct Frames {
    bag: PathBuf,
    parts: std::vec::IntoIter<Arc<Part>>,
    /// The file that is being read.
    current: Option<(Arc<Part>, Peekable<Messages>)>,
    topics: Vec<String>,
    content: Option<Content>,
    /// Clouds have no use for it.
    camera: Camera,
    depth_unit: Option<DepthUnit>,
    range: FrameRange,
    next_index: u64,
    total: u64,
}

impl Frames {
    pub(super) fn new(bag: &Bag, options: &ReadOptions) -> Result<Self, Cause> {
        let entry = bag.survey.choose(options)?;
        let (name, count) = (&entry.topic.name, entry.topic.messages);
        let range = options.frames.unwrap_or_default();
        let total = range
            .end
            .min(count)
            .saturating_sub(range.start)
            .div_ceil(range.step);
        if total == 0 {
            let (start, last) = (range.start, count - 1);
            return Err(Cause::Unsupported(format!(
                "there is no frame {start}: those of {name:?} run from 0 to {last}"
            )));
        }
        let mut topics = vec![name.clone()];
        let info = match (entry.content, &options.intrinsics) {
            (Some(Content::Cloud), _) => CameraInfo::default(),
            (_, Some(intrinsics)) => CameraInfo::pinhole(intrinsics.values()?),
            (_, None) => {
                let missing = || {
                    unfit(format!(
                        "no CameraInfo goes with the depth images of {name:?}"
                    ))
                };
                let (topic, first) = bag.survey.camera_of(entry).ok_or_else(missing)?;
                topics.push(topic.into());
                first.clone()
            }
        };
        Ok(Self {
            bag: bag.path.clone(),
            parts: bag.parts.clone().into_iter(),
            current: None,
            topics,
            content: entry.content,
            camera: Camera::new(info, name),
            depth_unit: options.depth_unit,
            range,
            next_index: 0,
            total,
        })
    }

    /// How many frames were chosen, counting those that have been taken.
    pub fn total(&self) -> u64 {
        self.total
    }

    fn next_message(&mut self) -> Option<Result<Message, Error>> {
        loop {
            if let Some((part, messages)) = &mut self.current {
                match messages.next() {
                    Some(Ok(message)) => return Some(Ok(message)),
                    Some(Err(fault)) => {
                        let error = fault.in_file(&part.path);
                        self.current = None;
                        return Some(Err(error));
                    }
                    None => self.current = None,
                }
            }
            let part = self.parts.next()?;
            let messages = part.messages(&self.topics).peekable();
            self.current = Some((part, messages));
        }
    }

    /// An image's own `CameraInfo` has its stamp, and is often recorded just after it.
    fn look_for_camera(&mut self, header: &Header) {
        if let Some((_, messages)) = &mut self.current
            && let Some(Ok(Message {
                topic: CAMERA,
                data,
            })) = messages.peek()
            && let Some((own, info)) = camera_info(data.clone())
            && own.stamp_ns() == header.stamp_ns()
        {
            self.camera.update(info);
        }
    }

    fn decode(&mut self, data: Vec<u8>) -> Result<(Header, Contents)> {
        let data = messages::unpacked(data)?;
        let (header, image) = match self.content {
            Some(Content::Image) => {
                let (header, image) = messages::parse(&data)?;
                (header, depth::plain(&image)?)
            }
            Some(Content::CompressedImage) => {
                let (header, image) = messages::parse(&data)?;
                (header, depth::compressed(&image)?)
            }
            _ => {
                let (header, cloud) = messages::parse::<Cloud>(&data)?;
                let contents = cloud.decode(&header.frame_id)?;
                return Ok((header, contents));
            }
        };
        self.look_for_camera(&header);
        // REP 118 has floats in metres, and whole numbers in millimetres.
        let unit =
            (self.depth_unit).unwrap_or(DepthUnit::PerMetre(if image.is_float { 1 } else { 1000 }));
        Ok((header, self.camera.points(&image, unit)?.finish()))
    }
}

fn camera_info(data: Vec<u8>) -> Option<(Header, CameraInfo)> {
    messages::parse(&messages::unpacked(data).ok()?).ok()
}

impl Iterator for Frames {
    type Item = Result<Frame, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.next_index < self.range.end {
            let data = match self.next_message()? {
                Ok(Message {
                    topic: CAMERA,
                    data,
                }) => {
                    // A damaged one leaves the camera as it was.
                    if let Some((_, info)) = camera_info(data) {
                        self.camera.update(info);
                    }
                    continue;
                }
                Ok(message) => message.data,
                Err(error) => return Some(Err(error)),
            };
            let index = self.next_index;
            self.next_index += 1;
            if !self.range.contains(index) {
                continue;
            }
            let frame = self.decode(data).map(|(header, contents)| Frame {
                header: FrameHeader {
                    index,
                    topic: self.topics[0].clone(),
                    stamp_ns: header.stamp_ns(),
                    frame_id: header.frame_id,
                },
                contents,
            });
            return Some(frame.map_err(|fault| Error {
                place: Some(Place::Element("frame", index)),
                ..fault.in_file(&self.bag)
            }));
        }
        None
    }
}

impl std::fmt::Debug for Frames {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Frames");
        fields
            .field("bag", &self.bag)
            .field("topic", &self.topics[0]);
        fields.finish_non_exhaustive()
    }
}
