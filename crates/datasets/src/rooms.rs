//! Depth frames of whole rooms, with a class for each pixel.

use std::collections::BTreeMap;

use gestalt3d_geometry::{Camera, Cloud, Point, transform};

use crate::object::Split;

/// The classes that are ModelNet10's. A class's name is that of its group, a slash, and its kind.
pub const FURNITURE: [&str; 10] = [
    "bathtub",
    "bed",
    "chair",
    "desk",
    "dresser",
    "monitor",
    "night_stand",
    "sofa",
    "table",
    "toilet",
];

/// Some rooms and the classes of their pixels.
#[derive(Clone, Debug)]
pub struct LabelledRooms {
    /// Each is a group and a kind, such as `wall/picture`. The 18 groups are those that `rooms` answers
    /// with, and the kinds are NYUv2's 40 classes.
    pub classes: Vec<String>,
    /// The labellers' own finer names, such as `bowl`, by their numbers in [`RoomFrame::things`].
    pub things: BTreeMap<u16, String>,
    /// The frames, in the order in which they were taken.
    pub frames: Vec<RoomFrame>,
}

/// One depth frame.
#[derive(Clone, Debug)]
pub struct RoomFrame {
    /// Its name within its dataset.
    pub name: String,
    /// Whether it is for training or for scoring.
    pub split: Split,
    /// The camera, at zero with x right, y down and z ahead.
    pub camera: Camera,
    /// The vertical in that frame.
    pub up: [f64; 3],
    /// Each pixel's depth in millimetres, or 0.
    pub depths: Vec<u16>,
    /// Each pixel's class, as an index into [`LabelledRooms::classes`].
    pub labels: Vec<Option<u8>>,
    /// Each pixel's number in [`LabelledRooms::things`]. Empty in a rendered room.
    pub things: Vec<u16>,
    /// Each pixel's piece of furniture from 1, or 0. Empty where the labels do not tell them apart.
    pub instances: Vec<u16>,
}

impl RoomFrame {
    /// The pixels that have a depth, in order.
    pub fn pixels(&self) -> impl Iterator<Item = usize> {
        (0..self.depths.len()).filter(|&pixel| self.depths[pixel] > 0)
    }

    /// Their points, in metres in the camera's frame.
    pub fn points(&self) -> Vec<Point> {
        let Camera {
            size: [width, _],
            focal,
            center,
            ..
        } = self.camera;
        let point = |pixel: usize| {
            let depth = f64::from(self.depths[pixel]) / 1000.0;
            let [x, y] = [(0, pixel % width), (1, pixel / width)]
                .map(|(i, at)| (at as f64 - center[i]) / focal[i]);
            [x * depth, y * depth, depth].map(|x| x as f32)
        };
        self.pixels().map(point).collect()
    }

    /// Those points as a reader of the depth image gives them.
    pub fn cloud(&self) -> gestalt3d_geometry::Result<Cloud> {
        Ok(Cloud::from_points(self.points())?.with_viewpoint([0.0; 3]))
    }

    /// The pixels to the left and the right of `pixel`, and above and below it.
    fn beside(&self, pixel: usize) -> impl Iterator<Item = usize> {
        let (width, count) = (self.camera.size[0], self.labels.len());
        let beside = [
            (!pixel.is_multiple_of(width)).then(|| pixel - 1),
            (pixel % width + 1 < width).then_some(pixel + 1),
            pixel.checked_sub(width),
            (pixel + width < count).then_some(pixel + width),
        ];
        beside.into_iter().flatten()
    }

    /// Numbers the 4-connected regions of pixels to which `group` gives one value. Gives each pixel's
    /// region from 1, or 0, and each region's value and number of pixels.
    pub fn regions(&self, group: impl Fn(u8) -> Option<usize>) -> (Vec<u32>, Vec<(usize, usize)>) {
        self.regions_of(|pixel| self.labels[pixel].and_then(&group))
    }

    /// The regions of at least `least` pixels to which `value` gives one value, each as that value and its points. Those
    /// have the camera at zero, x to its right, y ahead and z up. A region's outermost pixels are left out, since
    /// their depth often belongs to what lies behind.
    pub fn cut_out(
        &self,
        least: usize,
        value: impl Fn(usize) -> Option<usize>,
    ) -> Vec<(usize, Vec<Point>)> {
        let (numbers, regions) = self.regions_of(value);
        let mut inner = vec![Vec::new(); regions.len()];
        for (pixel, point) in self.pixels().zip(self.upright_points()) {
            let alike = self
                .beside(pixel)
                .filter(|&other| numbers[other] == numbers[pixel]);
            if numbers[pixel] > 0 && alike.count() == 4 {
                inner[numbers[pixel] as usize - 1].push(point);
            }
        }
        let large = regions
            .into_iter()
            .zip(inner)
            .filter(|((_, pixels), _)| *pixels >= least);
        large.map(|((value, _), own)| (value, own)).collect()
    }

    /// [`Self::points`], turned so that z is up and the level part of the camera's gaze is y.
    pub(crate) fn upright_points(&self) -> Vec<Point> {
        let [x, y, z] = self.up;
        let level = x.hypot(y);
        let right = [-y / level, x / level, 0.0];
        let ahead = [-z * x / level, -z * y / level, level];
        transform(
            &self.points(),
            [right, ahead, self.up].map(|row| row.map(|value| value as f32)),
        )
    }

    fn regions_of(
        &self,
        value: impl Fn(usize) -> Option<usize>,
    ) -> (Vec<u32>, Vec<(usize, usize)>) {
        let count = self.labels.len();
        let (mut numbers, mut regions) = (vec![0; count], Vec::new());
        for seed in 0..count {
            let Some(own) = value(seed).filter(|_| numbers[seed] == 0) else {
                continue;
            };
            let (number, mut front, mut size) = (regions.len() as u32 + 1, vec![seed], 0);
            numbers[seed] = number;
            while let Some(pixel) = front.pop() {
                size += 1;
                for next in self.beside(pixel) {
                    if numbers[next] == 0 && value(next) == Some(own) {
                        numbers[next] = number;
                        front.push(next);
                    }
                }
            }
            regions.push((own, size));
        }
        (numbers, regions)
    }
}
