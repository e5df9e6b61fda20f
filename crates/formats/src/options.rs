//! What a caller says about a file that does not say it itself.

use std::path::PathBuf;
use std::str::FromStr;

use crate::Format;

/// Settles what a file leaves open. An option that its format has no use for is ignored.
///
/// Each value parses from the text that the `gestalt3d` command takes for it. More fields may come,
/// so end a literal with `..ReadOptions::default()`.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The format, in place of the one that the extension names.
    pub format: Option<Format>,
    /// Which columns of delimited text, an NPY array or bare floats to read.
    pub columns: Option<Columns>,
    /// How many lines at the top of delimited text to pass over.
    pub skip_lines: u64,
    /// The decimal mark of delimited text. The other mark may then group thousands.
    pub decimal: Option<Decimal>,
    /// The records of a `.bin` file, in place of what its values show.
    pub sensor: Option<Sensor>,
    /// The camera of a depth image, in place of what the files around it say.
    pub intrinsics: Option<Intrinsics>,
    /// What a depth image's values mean, in place of what its layout or its values show.
    pub depth_unit: Option<DepthUnit>,
    /// The topic of a bag, which is needed only when several hold clouds or depth images.
    pub topic: Option<String>,
    /// Which of that topic's frames to take, in place of all.
    pub frames: Option<FrameRange>,
    /// Keeps literals from naming every field. Unlike `non_exhaustive`, it allows `..default()`.
    #[doc(hidden)]
    pub _rest: (),
}

/// The columns of x, y and z, then optionally a normal's three, then optionally the intensity's.
///
/// Parses from 3, 4, 6 or 7 names or numbers with commas between them, such as `4,5,6` or
/// `east,north,up,signal`. Numbers count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Columns(pub(crate) Vec<String>);

impl FromStr for Columns {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let columns: Vec<String> = text
            .split(',')
            .map(|column| column.trim().to_owned())
            .collect();
        if ![3, 4, 6, 7].contains(&columns.len()) || columns.iter().any(String::is_empty) {
            return Err(
                "expected X,Y,Z, then optionally NX,NY,NZ, then optionally INTENSITY".into(),
            );
        }
        if columns.iter().any(|column| column.parse() == Ok(0_usize)) {
            return Err("columns count from 1".into());
        }
        Ok(Self(columns))
    }
}

/// The mark between a number's whole part and its fraction. Parses from `point` or `comma`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1.5`
    Point,
    /// `1,5`
    Comma,
}

impl FromStr for Decimal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err("expected point or comma".into()),
        }
    }
}

/// A layout of little-endian lidar records.
///
/// Parses from `kitti`, `nuscenes`, `sydney`, a number of floats such as `6` or `6xf32`, or a number
/// of doubles such as `3xf64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sensor {
    /// 16 bytes: x, y, z and reflectance as `f32`. Metres, z up.
    Kitti,
    /// 34 bytes: time, intensity, laser, x, y, z, azimuth, range and point id. Metres, z down.
    Sydney,
    /// This many `f32`, of which the first three are x, y and z. nuScenes has five.
    Floats(u8),
    /// The same in `f64`.
    Doubles(u8),
}

impl FromStr for Sensor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "kitti" => Ok(Self::Kitti),
            "sydney" => Ok(Self::Sydney),
            "nuscenes" => Ok(Self::Floats(5)),
            other => {
                let (count, datatype) = other.split_once('x').unwrap_or((other, "f32"));
                match (count.parse(), datatype) {
                    (Ok(count @ 3..), "f32") => Ok(Self::Floats(count)),
                    (Ok(count @ 3..), "f64") => Ok(Self::Doubles(count)),
                    _ => Err("expected kitti, nuscenes, sydney, the floats in a point such as 6, or its doubles such as 3xf64".into()),
                }
            }
        }
    }
}

/// A pinhole camera, in pixels. The centre of the top left pixel is (0, 0).
///
/// Parses from `FX,FY,CX,CY`; any other text is a file's path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Intrinsics {
    /// The focal lengths and the principal point: fx, fy, cx, cy.
    Values([f64; 4]),
    /// A text file with those four numbers, or with the 3×3 or 4×4 camera matrix by rows.
    File(PathBuf),
}

impl FromStr for Intrinsics {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text
            .split(',')
            .map(|value| value.trim().parse())
            .collect::<Result<Vec<f64>, _>>()
        {
            Ok(values) => values
                .try_into()
                .map(Self::Values)
                .map_err(|_| "expected FX,FY,CX,CY or a file".into()),
            Err(_) => Ok(Self::File(text.into())),
        }
    }
}

/// What a depth image's values mean.
///
/// Parses from `mm`, `cm`, `m`, `sunrgbd`, or a number. One of 1 or more is the steps in a metre, and
/// one under 1 is the metres in a step, so `1000` and `0.001` both mean millimetres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum DepthUnit {
    /// This many steps make a metre: 1,000 for most cameras, 5,000 for TUM RGB-D, 256 for KITTI.
    PerMetre(u32),
    /// A step is this many metres.
    Step(f64),
    /// Millimetres with their 16 bits rotated left by three, as SUN RGB-D has them.
    SunRgbd,
}

impl FromStr for DepthUnit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text.to_ascii_lowercase().as_str(), text.parse(), text.parse::<f64>()) {
            ("mm", ..) => Ok(Self::PerMetre(1000)),
            ("cm", ..) => Ok(Self::PerMetre(100)),
            ("m", ..) => Ok(Self::PerMetre(1)),
            ("sunrgbd", ..) => Ok(Self::SunRgbd),
            (_, Ok(steps @ 1..), _) => Ok(Self::PerMetre(steps)),
            (.., Ok(metres @ 1e-9..1.0)) => Ok(Self::Step(metres)),
            (.., Ok(steps @ 1.0..1e9)) => Ok(Self::Step(steps.recip())),
            _ => Err("expected mm, cm, m, sunrgbd, the steps in a metre such as 5000, or the metres in a step such as 0.0001".into()),
        }
    }
}

/// Some of a topic's frames, which are numbered from 0.
///
/// Parses from one number, or from `START:END:STEP` as in a Python slice: the end is left out, and
/// each part is optional, so `::10` is every tenth frame. The default is all frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRange {
    pub(crate) start: u64,
    pub(crate) end: u64,
    pub(crate) step: u64,
}

impl FrameRange {
    /// Whether the frame of this number is among them.
    pub fn contains(&self, frame: u64) -> bool {
        (self.start..self.end).contains(&frame) && (frame - self.start).is_multiple_of(self.step)
    }
}

impl Default for FrameRange {
    fn default() -> Self {
        Self {
            start: 0,
            end: u64::MAX,
            step: 1,
        }
    }
}

/// The one frame of this number.
impl From<u64> for FrameRange {
    fn from(frame: u64) -> Self {
        Self {
            start: frame,
            end: frame.saturating_add(1),
            step: 1,
        }
    }
}

impl FromStr for FrameRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |part: &str, blank: u64| match part.trim() {
            "" => Some(blank),
            part => part.parse().ok(),
        };
        let slice = |start, end, step| {
            Some(Self {
                start: number(start, 0)?,
                end: number(end, u64::MAX)?,
                step: number(step, 1)?,
            })
        };
        let range = match Vec::from_iter(text.split(':'))[..] {
            [frame] => frame.trim().parse::<u64>().ok().map(Self::from),
            [start, end] => slice(start, end, ""),
            [start, end, step] => slice(start, end, step),
            _ => None,
        };
        range
            .filter(|range| range.start < range.end && range.step > 0)
            .ok_or_else(|| {
                "expected a frame's number from 0, or START:END:STEP such as 10:20 or ::5".into()
            })
    }
}
