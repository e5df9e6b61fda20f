//! Point clouds.

use crate::{Coordinates, Error, Point, Result, error::require, shape::origin};

/// Red, green and blue.
pub type Color = [u8; 3];

/// Finite points, kept as `f32` offsets from an `f64` origin so that map coordinates lose nothing.
///
/// The caller's frame is the one that the points were given in. The local frame has the same axes
/// and units, with its zero at [`Cloud::origin`]. Kernels take and return local points.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cloud {
    origin: [f64; 3],
    points: Vec<Point>,
    normals: Option<Vec<Point>>,
    intensity: Option<Vec<f32>>,
    colors: Option<Vec<Color>>,
    viewpoint: Option<[f64; 3]>,
}

impl Cloud {
    /// Copies `positions`, which may be empty but must be finite.
    ///
    /// The origin is zero along each axis where the bulk of the points lies near zero, and
    /// their median along the others.
    pub fn new(positions: &[impl Coordinates]) -> Result<Self> {
        origin::check_finite(positions)?;
        let origin = origin::choose(positions.len(), |i| positions[i].coordinates());
        Ok(Self::about(origin, origin::offsets(positions, origin)?))
    }

    /// Takes finite `points` as they are, without a copy. The origin is zero.
    pub fn from_points(points: Vec<Point>) -> Result<Self> {
        origin::check_finite(&points)?;
        Ok(Self::about([0.0; 3], points))
    }

    pub(crate) fn about(origin: [f64; 3], points: Vec<Point>) -> Self {
        Self {
            origin,
            points,
            ..Self::default()
        }
    }

    /// Attaches one normal a point, unchanged. NaN marks an undefined normal.
    pub fn with_normals(mut self, normals: Vec<Point>) -> Result<Self> {
        Error::check_length("normals", normals.len(), self.len())?;
        self.normals = Some(normals);
        Ok(self)
    }

    /// Attaches one intensity a point, in the sensor's own units.
    pub fn with_intensity(mut self, intensity: Vec<f32>) -> Result<Self> {
        Error::check_length("intensities", intensity.len(), self.len())?;
        self.intensity = Some(intensity);
        Ok(self)
    }

    /// Attaches one colour a point. No kernel looks at it.
    pub fn with_colors(mut self, colors: Vec<Color>) -> Result<Self> {
        Error::check_length("colours", colors.len(), self.len())?;
        self.colors = Some(colors);
        Ok(self)
    }

    /// Records where the sensor stood, in the caller's frame.
    #[must_use]
    pub fn with_viewpoint(mut self, viewpoint: [f64; 3]) -> Self {
        self.viewpoint = Some(viewpoint);
        self
    }

    /// The points at `indices`, with all that is attached to them, in the same local frame. An index
    /// past the end is passed over.
    #[must_use]
    pub fn select(&self, indices: &[u32]) -> Self {
        fn pick<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
            let picked = indices
                .iter()
                .filter_map(|&index| values.get(index as usize));
            picked.copied().collect()
        }
        Self {
            points: pick(&self.points, indices),
            normals: self.normals().map(|normals| pick(normals, indices)),
            intensity: self.intensity().map(|values| pick(values, indices)),
            colors: self.colors().map(|colors| pick(colors, indices)),
            ..*self
        }
    }

    /// The same cloud with every length multiplied by a positive `factor`, as for another unit.
    pub fn scaled(mut self, factor: f64) -> Result<Self> {
        require(factor.is_normal() && factor > 0.0, "a scale", "positive")?;
        let scale = |position: [f64; 3]| position.map(|x| x * factor);
        (self.origin, self.viewpoint) = (scale(self.origin), self.viewpoint.map(scale));
        for value in self.points.as_flattened_mut() {
            *value *= factor as f32;
        }
        origin::check_finite(&self.points)?;
        Ok(self)
    }

    /// The points in the local frame, in the order given.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Gives up the points in the local frame, without a copy.
    pub fn into_points(self) -> Vec<Point> {
        self.points
    }

    /// The local frame's zero, in the caller's frame.
    pub fn origin(&self) -> [f64; 3] {
        self.origin
    }

    /// The attached normals.
    pub fn normals(&self) -> Option<&[Point]> {
        self.normals.as_deref()
    }

    /// The attached intensities.
    pub fn intensity(&self) -> Option<&[f32]> {
        self.intensity.as_deref()
    }

    /// The attached colours.
    pub fn colors(&self) -> Option<&[Color]> {
        self.colors.as_deref()
    }

    /// Where the sensor stood, in the caller's frame.
    pub fn viewpoint(&self) -> Option<[f64; 3]> {
        self.viewpoint
    }

    /// Where the sensor stood, or else the caller's zero, in the local frame.
    pub fn local_viewpoint(&self) -> Point {
        self.to_local(self.viewpoint.unwrap_or_default())
    }

    /// Moves a position, such as a keypoint, from the caller's frame to the local one.
    pub fn to_local(&self, position: impl Coordinates) -> Point {
        origin::offset(position.coordinates(), self.origin)
    }

    /// Moves a point from the local frame to the caller's.
    pub fn to_global(&self, point: Point) -> [f64; 3] {
        std::array::from_fn(|axis| self.origin[axis] + f64::from(point[axis]))
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }
}
