//! A bag's topics: what each holds, which one is meant, and which has its camera.

use std::collections::BTreeMap;

use super::depth;
use super::messages::{self, CameraInfo, CompressedImage, Header, Image};
use crate::ReadOptions;
use crate::error::Cause;

/// One of a bag's topics.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Topic {
    /// Such as `/lidar/points`.
    pub name: String,
    /// Such as `sensor_msgs/msg/PointCloud2`.
    pub message_type: String,
    /// How many messages it has.
    pub messages: u64,
    /// Whether those are clouds or depth images, and so give frames.
    pub readable: bool,
}

/// A topic as a file declares it.
pub struct Channel {
    pub topic: String,
    pub message_type: String,
    pub encoding: String,
}

/// The types of message that we read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Cloud,
    Image,
    CompressedImage,
    Camera,
}

/// What is known of a topic.
#[derive(Debug)]
pub struct Entry {
    pub topic: Topic,
    pub content: Option<Content>,
    /// The header of an image's or a camera's first sound message.
    header: Option<Header>,
    camera: Option<CameraInfo>,
    /// Whether it has images that could be depth, if the user says so.
    may_be_depth: bool,
}

impl Entry {
    pub fn count(&mut self, messages: u64) {
        self.topic.messages = self.topic.messages.saturating_add(messages);
    }

    /// Only a message tells depth images from pictures, and one camera from another.
    pub fn lacks_sample(&self) -> bool {
        self.content
            .is_some_and(|content| content != Content::Cloud)
            && self.header.is_none()
    }

    pub fn set_sample(&mut self, data: Vec<u8>) {
        self.header = self.examine(data).ok();
    }

    fn examine(&mut self, data: Vec<u8>) -> Result<Header, Cause> {
        let data = messages::unpacked(data)?;
        let (header, encoding) = match self.content {
            Some(Content::Image) => messages::parse(&data)
                .map(|(header, image): (_, Image)| (header, image.encoding))?,
            Some(Content::CompressedImage) => messages::parse(&data)
                .map(|(header, image): (_, CompressedImage)| (header, image.format))?,
            _ => {
                let (header, camera) = messages::parse(&data)?;
                self.camera = Some(camera);
                return Ok(header);
            }
        };
        // Infrared and thermal cameras give `mono16` too.
        let is_doubtful = encoding.starts_with("mono16") && !self.topic.name.contains("depth");
        self.may_be_depth = depth::datatype(&encoding).is_some();
        self.topic.readable = self.may_be_depth && !is_doubtful;
        Ok(header)
    }
}

/// The topics of all of a bag's files.
#[derive(Debug, Default)]
pub struct Survey {
    entries: BTreeMap<String, Entry>,
    topics: Vec<Topic>,
}

impl Survey {
    pub fn entry(&mut self, channel: &Channel) -> &mut Entry {
        self.entries
            .entry(channel.topic.clone())
            .or_insert_with(|| {
                let content = match channel.message_type.replace("/msg/", "/").as_str() {
                    _ if channel.encoding != "cdr" => None,
                    "sensor_msgs/PointCloud2" => Some(Content::Cloud),
                    "sensor_msgs/Image" => Some(Content::Image),
                    "sensor_msgs/CompressedImage" => Some(Content::CompressedImage),
                    "sensor_msgs/CameraInfo" => Some(Content::Camera),
                    _ => None,
                };
                let topic = Topic {
                    name: channel.topic.clone(),
                    message_type: channel.message_type.clone(),
                    messages: 0,
                    readable: content == Some(Content::Cloud),
                };
                Entry {
                    topic,
                    content,
                    header: None,
                    camera: None,
                    may_be_depth: false,
                }
            })
    }

    pub fn finish(&mut self) {
        self.topics = self
            .entries
            .values()
            .map(|entry| entry.topic.clone())
            .collect();
    }

    pub fn topics(&self) -> &[Topic] {
        &self.topics
    }

    /// The topic that the options name, or else the only one that fits.
    pub fn choose(&self, options: &ReadOptions) -> Result<&Entry, Cause> {
        let readable = self
            .entries
            .values()
            .filter(|entry| entry.topic.readable && entry.topic.messages > 0);
        let readable = Vec::from_iter(readable);
        let names = |entries: &[&Entry]| {
            Vec::from_iter(
                entries
                    .iter()
                    .map(|entry| entry.topic.name.escape_debug().to_string()),
            )
            .join(", ")
        };
        let refuse = |problem: String| {
            Err(Cause::Unsupported(match readable[..] {
                [] => format!(
                    "{problem}no topic has a PointCloud2 or a depth image; `info` lists the topics"
                ),
                _ => format!(
                    "{problem}clouds or depth images are on {}",
                    names(&readable)
                ),
            }))
        };
        if let Some(name) = &options.topic {
            let alike = |own: &&Entry| own.topic.name.trim_matches('/') == name.trim_matches('/');
            return match self
                .entries
                .get(name)
                .or_else(|| self.entries.values().find(alike))
            {
                None => refuse(format!("there is no topic {name:?}; ")),
                Some(entry) if entry.topic.messages == 0 => {
                    refuse(format!("{name:?} has no messages; "))
                }
                Some(entry) if entry.topic.readable || entry.may_be_depth => Ok(entry),
                Some(entry) => refuse(format!(
                    "{name:?} has {} messages that are neither clouds nor depth; ",
                    entry.topic.message_type.escape_debug()
                )),
            };
        }
        let is_usable = |entry: &&Entry| {
            entry.content == Some(Content::Cloud)
                || options.intrinsics.is_some()
                || self.camera_of(entry).is_some()
        };
        let usable = Vec::from_iter(readable.iter().copied().filter(is_usable));
        match (&usable[..], &readable[..]) {
            ([only], _) | ([], [only]) => Ok(only),
            (_, []) => refuse(String::new()),
            _ => Err(Cause::Ambiguous {
                doubt: format!(
                    "clouds or depth images are on several topics: {}",
                    names(&readable)
                ),
                option: "--topic",
            }),
        }
    }

    /// The topic with a depth image's `CameraInfo`, and its first message. By ROS's convention it is the
    /// `camera_info` beside the image. Failing that, it is any that has the image's frame, if they agree.
    pub fn camera_of(&self, image: &Entry) -> Option<(&str, &CameraInfo)> {
        fn camera(entry: &Entry) -> Option<(&str, &CameraInfo)> {
            Some((&entry.topic.name, entry.camera.as_ref()?))
        }
        // A transport's name, such as `compressedDepth`, comes after the image's.
        let levels = usize::from(image.content == Some(Content::CompressedImage));
        let name = &image.topic.name;
        let folder = name
            .rmatch_indices('/')
            .nth(levels)
            .map_or("", |(end, _)| &name[..=end]);
        if let Some(beside) = self
            .entries
            .get(&format!("{folder}camera_info"))
            .and_then(camera)
        {
            return Some(beside);
        }
        let frame = |entry: &Entry| entry.header.as_ref().map(|header| header.frame_id.clone());
        let alike = self
            .entries
            .values()
            .filter(|entry| frame(entry) == frame(image));
        let mut cameras = alike.filter_map(camera);
        let first = cameras.next()?;
        cameras.all(|other| other.1 == first.1).then_some(first)
    }
}
