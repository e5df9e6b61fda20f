//! What can be wrong with a caller's input.

/// The result of a fallible geometry function.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Input that a geometry function refuses.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A coordinate is NaN or infinite.
    #[error("point {index} is not finite")]
    NonFinite {
        /// The point's position in the input.
        index: usize,
    },
    /// A point is too far away for `f32` arithmetic.
    #[error("point {index} is too far from the others for single precision")]
    OutOfRange {
        /// The point's position in the input.
        index: usize,
    },
    /// A per-point attribute has the wrong number of entries.
    #[error("{found} {what} for {expected} points")]
    LengthMismatch {
        /// The attribute's name.
        what: &'static str,
        /// The number of points.
        expected: usize,
        /// The number of entries.
        found: usize,
    },
    /// A triangle names a vertex that does not exist.
    #[error("triangle {triangle} uses vertex {vertex}, but there are only {vertices} vertices")]
    MissingVertex {
        /// The triangle's position in the mesh.
        triangle: usize,
        /// The vertex that it names.
        vertex: u32,
        /// The number of vertices.
        vertices: usize,
    },
    /// A mesh has no triangle with any area.
    #[error("the mesh has no surface area")]
    NoArea,
    /// There are no points, or they all coincide.
    #[error("the shape has no extent: it needs at least two distinct points")]
    NoExtent,
    /// A count is outside its stated limits.
    #[error("{what} is {found}, but must be from {min} to {max}")]
    Count {
        /// What was counted.
        what: &'static str,
        /// The count asked for.
        found: usize,
        /// The least allowed.
        min: usize,
        /// The most allowed.
        max: usize,
    },
    /// A radius takes in so many points that the call would run for minutes.
    #[error(
        "{keypoints} keypoints with about {neighbors} neighbours each are too many: use a smaller radius or fewer keypoints"
    )]
    RadiusTooLarge {
        /// The number of keypoints.
        keypoints: usize,
        /// An estimate of the points within the radius of each.
        neighbors: usize,
    },
    /// kiddo could not build its tree.
    #[error("cannot build the search tree: {0}")]
    Search(String),
    /// A setting has a value that makes no sense.
    #[error("{what} must be {requirement}")]
    Setting {
        /// The setting's name.
        what: &'static str,
        /// What it has to be.
        requirement: &'static str,
    },
}

impl Error {
    /// Passes a count within `limits`, and else gives [`Error::Count`].
    pub fn check_count(
        what: &'static str,
        found: usize,
        limits: std::ops::RangeInclusive<usize>,
    ) -> Result<()> {
        if limits.contains(&found) {
            return Ok(());
        }
        let (min, max) = limits.into_inner();
        Err(Self::Count {
            what,
            found,
            min,
            max,
        })
    }

    /// Passes triangles whose corners are among this many `vertices`, and else gives [`Error::MissingVertex`].
    pub fn check_corners(triangles: &[[u32; 3]], vertices: usize) -> Result<()> {
        let corners = triangles.as_flattened();
        match corners.iter().position(|&v| v as usize >= vertices) {
            None => Ok(()),
            Some(corner) => Err(Self::MissingVertex {
                triangle: corner / 3,
                vertex: corners[corner],
                vertices,
            }),
        }
    }

    /// Passes one entry a point, and else gives [`Error::LengthMismatch`].
    pub fn check_length(what: &'static str, found: usize, expected: usize) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        Err(Self::LengthMismatch {
            what,
            expected,
            found,
        })
    }
}

/// Gives [`Error::Setting`] unless the requirement `holds`.
pub(crate) fn require(holds: bool, what: &'static str, requirement: &'static str) -> Result<()> {
    holds
        .then_some(())
        .ok_or(Error::Setting { what, requirement })
}
