//! What the files around a depth image say about its camera.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::error::{Cause, Fault, Result, malformed};
use crate::read::source::Source;
use crate::{DepthUnit, Intrinsics};

/// The calibrations that TUM publishes for its three cameras, by the word in a sequence's name.
const TUM_CAMERAS: [(&str, [f64; 4]); 3] = [
    ("freiburg1", [517.3, 516.5, 318.6, 255.3]),
    ("freiburg2", [520.9, 521.0, 325.1, 249.7]),
    ("freiburg3", [535.4, 539.2, 320.1, 247.6]),
];

/// The height and width that those are for.
const TUM_SIZE: [usize; 2] = [480, 640];

/// The way in which the folders around an image are arranged.
pub enum Layout {
    /// `scene_camera.json` beside `depth/` has each frame's camera and unit.
    Bop(BopFrame),
    /// `depth.txt` beside `depth/` lists the frames. This is their folder.
    Tum(PathBuf),
    /// `intrinsics.txt` lies beside the image.
    Flat(PathBuf),
    /// `intrinsics.txt` lies one folder up, as in SUN RGB-D.
    Nested(PathBuf),
    Unknown,
}

#[derive(Deserialize)]
pub struct BopFrame {
    #[serde(rename = "cam_K")]
    matrix: Option<Vec<f64>>,
    /// Millimetres a step.
    depth_scale: Option<f64>,
}

impl Layout {
    /// The layout around the image as it is named, or else around the file that links lead to.
    pub fn around(image: &Path) -> Result<Self> {
        match (
            Self::at(&std::path::absolute(image)?)?,
            fs::canonicalize(image),
        ) {
            (Self::Unknown, Ok(real)) => Self::at(&real),
            (layout, _) => Ok(layout),
        }
    }

    fn at(image: &Path) -> Result<Self> {
        let Some(folder) = image.parent().filter(|folder| !folder.ends_with("..")) else {
            return Ok(Self::Unknown);
        };
        let above = folder.parent().unwrap_or(folder);
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let existing = |file: PathBuf| file.is_file().then_some(file);
        // With several sensors, `depth_NAME/` goes with `scene_camera_NAME.json`.
        let sensor = name
            .strip_prefix("depth")
            .map(|sensor| format!("scene_camera{sensor}.json"));
        let cameras = sensor.iter().map(|name| above.join(name));
        let mut cameras =
            cameras.chain([folder, above].map(|place| place.join("scene_camera.json")));
        Ok(if let Some(file) = cameras.find_map(existing) {
            Self::Bop(BopFrame::read(&file, image)?)
        } else if name == "depth" && above.join("depth.txt").is_file() {
            Self::Tum(above.into())
        } else if let Some(file) = existing(folder.join("intrinsics.txt")) {
            Self::Flat(file)
        } else {
            existing(above.join("intrinsics.txt")).map_or(Self::Unknown, Self::Nested)
        })
    }

    /// The unit, if the layout fixes it.
    pub fn unit(&self) -> Result<Option<DepthUnit>, Cause> {
        match self {
            Self::Bop(frame) => match frame.depth_scale.filter(|&scale| scale > 0.0) {
                Some(scale) => Ok(Some(DepthUnit::Step(scale / 1000.0))),
                None => Err(Cause::Ambiguous {
                    doubt: "its scene_camera.json has no depth_scale for this frame".into(),
                    option: "--depth-unit",
                }),
            },
            Self::Tum(_) => Ok(Some(DepthUnit::PerMetre(5000))),
            _ => Ok(None),
        }
    }

    /// The camera of an image with this height and width, if the layout has one.
    pub fn intrinsics(&self, size: [usize; 2]) -> Option<Intrinsics> {
        match self {
            Self::Bop(frame) => pinhole(frame.matrix.as_ref()?).map(Intrinsics::Values),
            Self::Tum(folder) => {
                let files = ["depth/intrinsics.txt", "intrinsics.txt", "calibration.txt"]
                    .map(|name| folder.join(name));
                let file = files
                    .into_iter()
                    .find(|file| file.is_file())
                    .map(Intrinsics::File);
                let name = folder.file_name().unwrap_or_default().to_string_lossy();
                let known = TUM_CAMERAS
                    .iter()
                    .find(|(word, _)| name.contains(word) && size == TUM_SIZE);
                file.or(known.map(|&(_, values)| Intrinsics::Values(values)))
            }
            Self::Flat(file) | Self::Nested(file) => Some(Intrinsics::File(file.clone())),
            Self::Unknown => None,
        }
    }
}

impl BopFrame {
    /// The entry whose number is the image's name.
    fn read(file: &Path, image: &Path) -> Result<Self, Cause> {
        let refuse = |problem: &dyn std::fmt::Display| Cause::Ambiguous {
            doubt: format!(
                "its camera cannot be taken from {}: {problem}",
                file.display()
            ),
            option: "both --intrinsics and --depth-unit",
        };
        let text = io::read_to_string(Source::text(
            File::open(file).map_err(|error| refuse(&error))?,
            0,
        ));
        let text = text.map_err(|error| refuse(&error))?;
        let frames: BTreeMap<String, Self> =
            serde_json::from_str(&text).map_err(|error| refuse(&error))?;
        let name = image.file_stem().unwrap_or_default().to_string_lossy();
        let is_own = |key: &str| key.trim_start_matches('0') == name.trim_start_matches('0');
        let own = frames.into_iter().find(|(key, _)| is_own(key));
        own.map(|(_, frame)| frame)
            .ok_or_else(|| refuse(&format_args!("it has no frame {name}")))
    }
}

impl Intrinsics {
    /// fx, fy, cx and cy.
    pub(crate) fn values(&self) -> Result<[f64; 4], Cause> {
        let [fx, fy, cx, cy] = match self {
            Self::Values(values) => *values,
            Self::File(path) => read_text(path).map_err(|fault| {
                malformed!("its intrinsics cannot be read: {}", fault.in_file(path))
            })?,
        };
        match fx.is_normal() && fy.is_normal() && cx.is_finite() && cy.is_finite() {
            true => Ok([fx, fy, cx, cy]),
            false => Err(malformed!(
                "{fx}, {fy}, {cx}, {cy} are not a camera's fx, fy, cx, cy"
            )),
        }
    }
}

fn read_text(path: &Path) -> Result<[f64; 4]> {
    let mut source = Source::text(File::open(path)?, 1 << 10);
    let mut values = Vec::new();
    while values.len() <= 16
        && let Some(mut line) = source.line()?
    {
        let blanked = |&byte: &u8| if b",;[]".contains(&byte) { b' ' } else { byte };
        let text = Vec::from_iter(line.text.iter().map(blanked));
        line.text = &text;
        while !line.is_done() {
            values.push(line.real()?);
        }
    }
    let fault = || {
        Fault::from(malformed!(
            "expected fx fy cx cy, or the rows fx 0 cx, 0 fy cy, 0 0 1"
        ))
    };
    pinhole(&values).ok_or_else(fault)
}

/// From the four numbers themselves, or from a 3 × 3 or 4 × 4 matrix by rows.
fn pinhole(values: &[f64]) -> Option<[f64; 4]> {
    match *values {
        [fx, fy, cx, cy] | [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0] => Some([fx, fy, cx, cy]),
        [fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, ref rest @ ..] => {
            (rest == [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0]).then_some([fx, fy, cx, cy])
        }
        _ => None,
    }
}
