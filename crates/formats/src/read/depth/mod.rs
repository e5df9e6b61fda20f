//! Depth images. Points are in metres in the camera's frame: x right, y down, z forward.

mod camera;
pub mod png;

use std::io::{Read, Seek};
use std::path::Path;

use crate::error::{Cause, Result};
use crate::{Contents, DepthUnit, FileOrder, Positions, ReadOptions};
use camera::Layout;

/// Depths with a median below the first can only be metres, and with one above the second, only steps.
const DOUBTFUL_MEDIANS: [f32; 2] = [50.0, 250.0];

/// This many depths that all end in 0, and are mostly beyond [`FAR`], may be tenths of a millimetre.
const DENSE: usize = 128;
const FAR: usize = 5000;

pub struct Image {
    /// The height and the width.
    pub size: [usize; 2],
    /// The pixels, by rows.
    pub values: Vec<f32>,
    /// Whether the file's type allows fractions.
    pub is_float: bool,
}

/// Cameras write 0 where they measured nothing, or the greatest value that 16 bits hold.
fn is_measured(value: f32) -> bool {
    value > 0.0 && value.is_finite() && value != f32::from(u16::MAX)
}

impl Image {
    /// The point of each measured pixel. `path` is where to look for what `options` leave open, and
    /// `no_camera` is the refusal if neither has the intrinsics.
    pub fn project(
        &self,
        path: &Path,
        options: &ReadOptions,
        no_camera: Cause,
    ) -> Result<Contents> {
        let layout = match (&options.intrinsics, options.depth_unit) {
            (Some(_), Some(_)) => Layout::Unknown,
            _ if super::stdin::is_named(path) => Layout::Unknown,
            _ => Layout::around(path)?,
        };
        let intrinsics = options
            .intrinsics
            .clone()
            .or_else(|| layout.intrinsics(self.size));
        let camera = intrinsics.ok_or(no_camera)?.values()?;
        let unit = options.depth_unit.map_or_else(|| self.unit(&layout), Ok)?;
        Ok(self.points(camera, unit))
    }

    /// The point of each measured pixel, for a pinhole camera.
    pub fn points(&self, [fx, fy, cx, cy]: [f64; 4], unit: DepthUnit) -> Contents {
        let count = self.measured().count();
        let (mut points, mut kept) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (row, values) in self.values.chunks(self.size[1].max(1)).enumerate() {
            for (column, &value) in values
                .iter()
                .enumerate()
                .filter(|&(_, &value)| is_measured(value))
            {
                let z = unit.metres(value);
                let point = [(column as f64 - cx) * z / fx, (row as f64 - cy) * z / fy, z];
                points.push(point.map(|value| value as f32));
                kept.push((row * self.size[1] + column) as u32);
            }
        }
        Contents {
            dropped: self.values.len() - points.len(),
            order: Some(FileOrder {
                shape: self.size.into(),
                kept: Some(kept),
            }),
            viewpoint: Some([0.0; 3]),
            up: Some([0.0, -1.0, 0.0]),
            ..Contents::new(Positions::Single(points))
        }
    }

    fn measured(&self) -> impl Iterator<Item = f32> + '_ {
        self.values
            .iter()
            .copied()
            .filter(|&value| is_measured(value))
    }

    fn unit(&self, layout: &Layout) -> Result<DepthUnit, Cause> {
        let count = self.measured().count();
        let [is_tiny, is_small] = DOUBTFUL_MEDIANS
            .map(|limit| 2 * self.measured().filter(|&value| value < limit).count() > count);
        if self.is_float && is_tiny {
            return Ok(DepthUnit::PerMetre(1));
        }
        let doubt = match layout.unit()? {
            _ if is_tiny => "the values are too small for depths in millimetres, and may be labels",
            Some(unit) => return Ok(unit),
            None if self.is_float && is_small => {
                "the depths are large for metres and small for millimetres"
            }
            None => return self.unit_by_steps(matches!(layout, Layout::Nested(_))),
        };
        Err(Cause::Ambiguous {
            doubt: doubt.into(),
            option: "--depth-unit m, cm or mm",
        })
    }

    /// Millimetres, unless the values bear the marks of another unit.
    fn unit_by_steps(&self, laid_out_as_sunrgbd: bool) -> Result<DepthUnit, Cause> {
        let mut occurs = vec![false; 1 << 16];
        self.measured()
            .for_each(|value| occurs[usize::from(value as u16)] = true);
        let distinct = Vec::from_iter((0..occurs.len()).filter(|&value| occurs[value]));
        // A few depths, or round ones as in a drawn scene, can all be multiples by chance.
        let mostly = |step: usize| {
            2 * distinct.iter().filter(|&value| value % step == 0).count() > distinct.len()
        };
        let telling = distinct.len() >= 16 && !mostly(10);
        let doubt = match (telling && mostly(8), telling && mostly(5)) {
            (true, _) if laid_out_as_sunrgbd => return Ok(DepthUnit::SunRgbd),
            (true, _) => {
                "the values are mostly multiples of 8, like SUN RGB-D's and unlike millimetres"
            }
            (_, true) => {
                "the values are mostly multiples of 5, like TUM RGB-D's 5000 a metre and unlike millimetres"
            }
            _ if distinct.len() >= DENSE
                && distinct.iter().all(|value| value % 10 == 0)
                && distinct[distinct.len() / 2] > FAR =>
            {
                return Err(Cause::Ambiguous {
                    doubt: "the values are large multiples of 10, like YCB-Video's tenths of a millimetre".into(),
                    option: "--depth-unit 10000 or mm",
                });
            }
            _ => return Ok(DepthUnit::PerMetre(1000)),
        };
        Err(Cause::Ambiguous {
            doubt: doubt.into(),
            option: "--depth-unit sunrgbd, 5000 or mm",
        })
    }
}

impl DepthUnit {
    fn metres(self, value: f32) -> f64 {
        match self {
            Self::PerMetre(steps) => f64::from(value) / f64::from(steps),
            Self::Step(metres) => f64::from(value) * metres,
            Self::SunRgbd => f64::from((value as u16).rotate_right(3)) / 1000.0,
        }
    }
}

/// Reads a PNG.
pub fn read(
    file: impl Read + Seek,
    size: u64,
    path: &Path,
    options: &ReadOptions,
) -> Result<Contents> {
    let no_camera = Cause::Ambiguous {
        doubt: "a depth image does not say which camera took it, and no intrinsics.txt or scene_camera.json near it does".into(),
        option: "--intrinsics FX,FY,CX,CY or --intrinsics FILE",
    };
    png::decode(file, size)?.project(path, options, no_camera)
}
