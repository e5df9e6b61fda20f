//! From a depth image and its `CameraInfo` to points.

use super::messages::CameraInfo;
use crate::error::{Cause, excerpt};
use crate::read::depth::Image;
use crate::{Contents, DepthUnit, Intrinsics, Positions};

/// The most steps in which a ray must settle.
const UNDISTORTION_STEPS: usize = 50;

pub struct Camera {
    info: CameraInfo,
    /// Whether the images have had their distortion removed.
    is_rectified: bool,
    /// For a lens that distorts, each pixel's x and y at a depth of 1, once an image has needed them.
    rays: Vec<[f32; 2]>,
}

impl Camera {
    /// By ROS's convention, a rectified image has `rect` in its topic's name.
    pub fn new(info: CameraInfo, topic: &str) -> Self {
        Self {
            info,
            is_rectified: topic
                .split(['/', '_'])
                .any(|word| word == "rect" || word == "rectified"),
            rays: Vec::new(),
        }
    }

    pub fn update(&mut self, info: CameraInfo) {
        if info != self.info {
            (self.info, self.rays) = (info, Vec::new());
        }
    }

    pub fn points(&mut self, image: &Image, unit: DepthUnit) -> Result<Contents, Cause> {
        let pinhole @ [fx, fy, cx, cy] = self.pinhole(image.size)?;
        let mut contents = image.points(pinhole, unit);
        let Some(distortion) = self.distortion()? else {
            return Ok(contents);
        };
        let [height, width] = image.size;
        if self.rays.len() != height * width {
            let seen = |pixel: usize| {
                [
                    ((pixel % width) as f64 - cx) / fx,
                    ((pixel / width) as f64 - cy) / fy,
                ]
            };
            self.rays = (0..height * width)
                .map(|pixel| undistorted(seen(pixel), distortion))
                .collect();
        }
        if let (Positions::Single(points), Some(order)) = (&mut contents.positions, &contents.order)
        {
            for ([x, y, z], pixel) in points.iter_mut().zip(order.rows()) {
                [*x, *y] = self.rays[pixel].map(|slope| slope * *z);
            }
        }
        Ok(contents)
    }

    /// fx, fy, cx and cy in the pixels of an image of this height and width.
    fn pinhole(&self, size: [usize; 2]) -> Result<[f64; 4], Cause> {
        let CameraInfo {
            height,
            width,
            k,
            p,
            binning,
            roi,
            ..
        } = self.info;
        let [fx, fy, cx, cy] = match p[0] != 0.0 && (self.is_rectified || k[0] == 0.0) {
            true => [p[0], p[5], p[2], p[6]],
            false => [k[0], k[4], k[2], k[5]],
        };
        let [left, top, height, width] = match roi {
            [.., 0, _] | [.., 0] => [0, 0, height, width],
            region => region,
        };
        let [across, down] = binning.map(|pixels| pixels.max(1));
        let expected = [height / down, width / across].map(|side| side as usize);
        if expected != size && expected != [0, 0] {
            let ([height, width], [rows, columns]) = (expected, size);
            return Err(unfit(format!(
                "the CameraInfo is for {width} x {height} pixels, and the image has {columns} x {rows}"
            )));
        }
        let [left, top, across, down] = [left, top, across, down].map(f64::from);
        let values = [
            fx / across,
            fy / down,
            (cx - left) / across,
            (cy - top) / down,
        ];
        (Intrinsics::Values(values).values())
            .map_err(|_| unfit("the CameraInfo is of a camera that was not calibrated".into()))
    }

    /// OpenCV's k1, k2, p1, p2, k3, k4, k5 and k6, unless the images are free of distortion.
    fn distortion(&self) -> Result<Option<[f64; 8]>, Cause> {
        let CameraInfo {
            distortion_model: model,
            d,
            ..
        } = &self.info;
        if self.is_rectified || d.iter().all(|&value| value == 0.0) {
            return Ok(None);
        }
        let is_known = ["plumb_bob", "rational_polynomial"].contains(&model.as_str());
        match is_known && d.iter().skip(8).all(|&value| value == 0.0) {
            true => Ok(Some(std::array::from_fn(|index| {
                d.get(index).copied().unwrap_or(0.0)
            }))),
            false => Err(unfit(format!(
                "the lens's distortion, {:?}, is not one that we can undo",
                excerpt(model.as_bytes())
            ))),
        }
    }
}

pub fn unfit(doubt: String) -> Cause {
    Cause::Ambiguous {
        doubt,
        option: "--intrinsics FX,FY,CX,CY",
    }
}

/// The ray that the lens bends to `seen`, by fixed-point iteration. It is NaN where the model has none.
fn undistorted(seen: [f64; 2], [k1, k2, p1, p2, k3, k4, k5, k6]: [f64; 8]) -> [f32; 2] {
    let [mut x, mut y] = seen;
    let mut change = 0.0;
    for _ in 0..UNDISTORTION_STEPS {
        let r2 = x * x + y * y;
        let shrink =
            (1.0 + r2 * (k4 + r2 * (k5 + r2 * k6))) / (1.0 + r2 * (k1 + r2 * (k2 + r2 * k3)));
        let next = [
            (seen[0] - 2.0 * p1 * x * y - p2 * (r2 + 2.0 * x * x)) * shrink,
            (seen[1] - 2.0 * p2 * x * y - p1 * (r2 + 2.0 * y * y)) * shrink,
        ];
        change = (next[0] - x).abs() + (next[1] - y).abs();
        [x, y] = next;
        if change < 1e-8 {
            break;
        }
    }
    if change < 1e-4 {
        [x as f32, y as f32]
    } else {
        [f32::NAN; 2]
    }
}
