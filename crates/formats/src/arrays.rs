//! A shape that a program holds in memory.

use gestalt3d_geometry::{Color, Error, MAX_POINTS};

use crate::{Cause, Contents, FileOrder, Positions};

/// A caller's arrays, which become [`Contents`] as a file's do: missing returns are dropped, and
/// [`Contents::order`] maps the rest back. They may hold no points.
///
/// ```
/// use gestalt3d_formats::{Arrays, Contents, Positions};
///
/// let arrays = Arrays::from(Positions::Single(vec![[f32::NAN; 3], [1.0, 2.0, 3.0]]));
/// assert_eq!(Contents::try_from(arrays)?.order().spread(&[7], 0), [0, 7]);
/// # Ok::<(), gestalt3d_formats::Cause>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arrays {
    /// The points, or a mesh's vertices.
    pub positions: Positions,
    /// The height and width of an organised cloud.
    pub size: Option<[usize; 2]>,
    /// A normal for each point.
    pub normals: Option<Vec<[f32; 3]>>,
    /// An intensity for each point.
    pub intensity: Option<Vec<f32>>,
    /// A colour for each point.
    pub colors: Option<Vec<Color>>,
    /// Indices into the positions; none for a cloud.
    pub triangles: Vec<[u32; 3]>,
    /// Where the sensor stood.
    pub viewpoint: Option<[f64; 3]>,
    /// The vertical, as [`Contents::up`] gives it.
    pub up: Option<[f64; 3]>,
}

impl From<Positions> for Arrays {
    fn from(positions: Positions) -> Self {
        Self {
            positions,
            size: None,
            normals: None,
            intensity: None,
            colors: None,
            triangles: Vec::new(),
            viewpoint: None,
            up: None,
        }
    }
}

impl Arrays {
    fn check(&self) -> Result<(), Error> {
        let points = self.positions.len();
        Error::check_count("the number of points", points, 0..=MAX_POINTS)?;
        for (what, count) in [
            (
                "pixels",
                self.size
                    .map(|[height, width]| height.saturating_mul(width)),
            ),
            ("normals", self.normals.as_ref().map(Vec::len)),
            ("intensities", self.intensity.as_ref().map(Vec::len)),
            ("colours", self.colors.as_ref().map(Vec::len)),
        ] {
            Error::check_length(what, count.unwrap_or(points), points)?;
        }
        Error::check_corners(&self.triangles, points)
    }
}

impl TryFrom<Arrays> for Contents {
    type Error = Cause;

    fn try_from(arrays: Arrays) -> Result<Self, Cause> {
        arrays.check().map_err(Cause::Geometry)?;
        let contents = Self {
            order: arrays.size.map(|size| FileOrder {
                shape: size.into(),
                kept: None,
            }),
            normals: arrays.normals,
            intensity: arrays.intensity,
            colors: arrays.colors,
            triangles: arrays.triangles,
            viewpoint: arrays.viewpoint,
            up: arrays.up,
            ..Self::new(arrays.positions)
        };
        Ok(contents.finish())
    }
}
