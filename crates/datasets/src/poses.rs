//! Known parts, and depth frames in which their true poses are known. Lengths are in metres.

use gestalt3d_geometry::{Cloud, Mesh, Placement};

use crate::error::Result;

/// Some parts and their frames. A frame is made when it is asked for, since each takes megabytes.
pub struct PoseSet {
    /// The parts, which a frame's truths name by their positions here.
    pub parts: Vec<KnownPart>,
    /// The number of frames.
    pub frames: usize,
    pub(crate) make: Box<MakeFrame>,
}

type MakeFrame = dyn Fn(&[KnownPart], usize) -> Result<PoseFrame> + Send + Sync;

impl PoseSet {
    /// Reads or renders the frame with this index, which must be less than [`frames`](Self::frames).
    pub fn frame(&self, index: usize) -> Result<PoseFrame> {
        (self.make)(&self.parts, index)
    }
}

/// One rigid object.
pub struct KnownPart {
    /// Its name within its dataset.
    pub name: String,
    /// Its surface.
    pub mesh: Mesh,
    /// Whether some turn leaves its shape nearly as it was, whatever is printed on it.
    pub is_symmetric: bool,
}

/// One depth frame.
pub struct PoseFrame {
    /// Its name within its dataset. The part before the first slash names its source.
    pub name: String,
    /// Its points, in the camera's frame.
    pub scene: Cloud,
    /// The parts that are in it.
    pub truths: Vec<Truth>,
}

/// Where one part is.
pub struct Truth {
    /// Its position in [`PoseSet::parts`].
    pub part: usize,
    /// From its own frame to the camera's.
    pub pose: Placement,
    /// The share of its pixels that nothing hides, where that is known.
    pub visible: Option<f64>,
    /// The indices of its points in the scene, where the frame has a label image. Otherwise empty.
    pub points: Vec<u32>,
}
