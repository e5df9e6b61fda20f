//! Boxes that turn about z, and their overlaps.

use std::f64::consts::FRAC_PI_2;

use crate::{Point, surfel::thinned};

/// The headings that are tried, over a quarter turn.
const HEADINGS: usize = 30;
/// Faces are sought among so many points, first roughly and then finely, in so many strips across them all.
const FACE_POINTS: [usize; 2] = [512, 2048];
const STRIPS: usize = 80;

/// A box with one axis along z.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UprightBox {
    /// Its middle.
    pub center: [f64; 3],
    /// Its length, width and height.
    pub size: [f64; 3],
    /// The direction of its length, in radians from x toward y.
    pub yaw: f64,
}

impl UprightBox {
    /// The box of least footprint that holds `points`, to within 3°, with its longer side as its
    /// length. `None` without points.
    pub fn around(points: &[Point]) -> Option<Self> {
        points.first()?;
        let tried = headings().map(|yaw| Self::turned(points, yaw));
        Some(
            tried
                .min_by(|a, b| a.area().total_cmp(&b.area()))?
                .lengthwise(),
        )
    }

    /// The box that holds `points` and lies along their plumb faces, to about a degree, with its
    /// longer side as its length. `None` without points.
    ///
    /// Two faces of a carton have a triangle's footprint, which a box along the diagonal fits as
    /// tightly as the true one. From above, though, each face is a line along the true box only.
    pub fn along_faces(points: &[Point]) -> Option<Self> {
        points.first()?;
        let some = thinned(points, FACE_POINTS[1]);
        let [x, y, _] = Self::turned(&some, 0.0).center.map(|x| x as f32);
        let some = Vec::from_iter(some.iter().map(|p| [p[0] - x, p[1] - y]));
        let radius = some
            .iter()
            .map(|[x, y]| x * x + y * y)
            .fold(f32::MIN_POSITIVE, f32::max)
            .sqrt();
        let some = Vec::from_iter(some.iter().map(|place| place.map(|x| x / radius)));
        let best = |places: &[[f32; 2]], yaws: &mut dyn Iterator<Item = f64>| {
            let scored = yaws.map(|yaw| (squareness(places, yaw), yaw));
            Some(scored.max_by(|a, b| a.0.total_cmp(&b.0))?.1)
        };
        let rough = best(&thinned(&some, FACE_POINTS[0]), &mut headings())?;
        let yaw = best(
            &some,
            &mut (-6..=6).map(|step| rough + (0.6 * f64::from(step)).to_radians()),
        )?;
        Some(Self::turned(points, yaw).lengthwise())
    }

    /// The box at this `yaw` that just holds some points.
    pub(crate) fn turned(points: &[Point], yaw: f64) -> Self {
        let (sin, cos) = yaw.sin_cos();
        let (mut low, mut high) = ([f64::MAX; 3], [f64::MIN; 3]);
        for [x, y, z] in points.iter().map(|point| point.map(f64::from)) {
            let turned = [cos * x + sin * y, cos * y - sin * x, z];
            for axis in 0..3 {
                low[axis] = low[axis].min(turned[axis]);
                high[axis] = high[axis].max(turned[axis]);
            }
        }
        let [along, across, z] = [0, 1, 2].map(|axis| (low[axis] + high[axis]) / 2.0);
        Self {
            center: [cos * along - sin * across, sin * along + cos * across, z],
            size: [0, 1, 2].map(|axis| high[axis] - low[axis]),
            yaw,
        }
    }

    pub(crate) fn lengthwise(mut self) -> Self {
        if self.size[0] < self.size[1] {
            self.size.swap(0, 1);
            self.yaw -= FRAC_PI_2;
        }
        self
    }

    /// The directions of its length, width and height.
    pub fn axes(&self) -> [[f64; 3]; 3] {
        let (sin, cos) = self.yaw.sin_cos();
        [[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]]
    }

    /// The corners of its footprint, anticlockwise from the front left.
    pub fn footprint(&self) -> [[f64; 2]; 4] {
        let (sin, cos) = self.yaw.sin_cos();
        [[0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]].map(|[along, across]| {
            let (along, across) = (along * self.size[0], across * self.size[1]);
            [
                self.center[0] + cos * along - sin * across,
                self.center[1] + sin * along + cos * across,
            ]
        })
    }

    /// A position's offset from the middle, along the box's length, width and height.
    pub fn offset(&self, position: [f64; 3]) -> [f64; 3] {
        let (sin, cos) = self.yaw.sin_cos();
        let [x, y, z] = [0, 1, 2].map(|axis| position[axis] - self.center[axis]);
        [cos * x + sin * y, cos * y - sin * x, z]
    }

    /// Whether `position` is no farther than `margin` outside any face.
    pub fn holds(&self, position: [f64; 3], margin: f64) -> bool {
        let mut axes = self.offset(position).into_iter().zip(self.size);
        axes.all(|(offset, side)| offset.abs() <= side / 2.0 + margin)
    }

    /// The footprints' intersection over their union. 0 if neither has any area.
    pub fn footprint_overlap(&self, other: &Self) -> f64 {
        over_union(self.shared_area(other), self.area(), other.area())
    }

    /// The boxes' intersection over their union. 0 if neither has any volume.
    pub fn overlap(&self, other: &Self) -> f64 {
        let end = |of: &Self, side: f64| of.center[2] + side * of.size[2];
        let height = end(self, 0.5).min(end(other, 0.5)) - end(self, -0.5).max(end(other, -0.5));
        let [first, second] = [self, other].map(|of| of.area() * of.size[2]);
        over_union(self.shared_area(other) * height.max(0.0), first, second)
    }

    /// The area that both footprints cover: the other's, clipped to each of this one's sides.
    pub fn shared_area(&self, other: &Self) -> f64 {
        let [x, y, _] = [0, 1, 2].map(|axis| other.center[axis] - self.center[axis]);
        let reach = (self.size[0] + self.size[1] + other.size[0] + other.size[1]) / 2.0;
        if x * x + y * y > reach * reach {
            return 0.0;
        }
        let mut polygon = Vec::from_iter(other.footprint().map(|[x, y]| self.offset([x, y, 0.0])));
        for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
            let depth = |corner: [f64; 3]| self.size[axis] / 2.0 - sign * corner[axis];
            let mut clipped = Vec::with_capacity(8);
            for (a, b) in edges(&polygon) {
                if depth(a) >= 0.0 {
                    clipped.push(a);
                }
                if (depth(a) >= 0.0) != (depth(b) >= 0.0) {
                    let share = depth(a) / (depth(a) - depth(b));
                    clipped.push([0, 1, 2].map(|i| a[i] + share * (b[i] - a[i])));
                }
            }
            polygon = clipped;
        }
        let twice = edges(&polygon).map(|(a, b)| a[0] * b[1] - a[1] * b[0]);
        twice.sum::<f64>().abs() / 2.0
    }

    fn area(&self) -> f64 {
        self.size[0] * self.size[1]
    }
}

fn headings() -> impl Iterator<Item = f64> {
    (0..HEADINGS).map(|step| FRAC_PI_2 * step as f64 / HEADINGS as f64)
}

/// How densely some places in the unit disc crowd into strips along both sides of a box at this `yaw`.
/// A small box counts for a little more, which settles it where only a top is seen.
fn squareness(places: &[[f32; 2]], yaw: f64) -> f32 {
    let (sin, cos) = (yaw as f32).sin_cos();
    let [along, across] = [[cos, sin], [-sin, cos]].map(|[x, y]| {
        // A place is shared between strips, so that it matters little where they start.
        let mut counts = [0.0_f32; STRIPS + 6];
        let (mut low, mut high) = (f32::MAX, f32::MIN);
        for place in places {
            let strip = (x * place[0] + y * place[1] + 1.0) * (STRIPS / 2) as f32 + 2.0;
            let whole = (strip as usize).min(STRIPS + 2);
            counts[whole] += 1.0 - (strip - whole as f32);
            counts[whole + 1] += strip - whole as f32;
            (low, high) = (low.min(strip), high.max(strip));
        }
        let strips = counts.windows(2).map(|pair| (pair[0] + pair[1]).powi(2));
        (strips.sum::<f32>(), high - low + 2.0)
    });
    (along.0 + across.0) / (along.1 * across.1).sqrt().sqrt()
}

fn edges(polygon: &[[f64; 3]]) -> impl Iterator<Item = ([f64; 3], [f64; 3])> {
    let corners = polygon.iter().copied();
    corners.clone().zip(corners.cycle().skip(1))
}

fn over_union(shared: f64, first: f64, second: f64) -> f64 {
    let union = first + second - shared;
    if union > 0.0 { shared / union } else { 0.0 }
}
