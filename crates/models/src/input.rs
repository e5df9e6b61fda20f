//! From a prepared object to network input. Training, evaluation and inference all come through here.

use gestalt3d_descriptors::{ESF_LEN, SHOT_LEN};
use gestalt3d_geometry::Point;

use crate::{Design, Graph, Prepared, Result, set_net::PAIR_FEATURES};

/// One look at a prepared object. The default shows it as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Factors along the object's own axes, applied first. A negative one mirrors.
    pub stretch: [f32; 3],
    /// Steps of [`Design::rotations`] to turn about z, anticlockwise from above.
    pub rotation: usize,
    /// Voxels to move the object in its grid, up to ±2.
    pub shift: [i32; 3],
    /// Patches to draw, in place of the design's number.
    pub patches: Option<usize>,
    /// ESF's triangles to draw, in place of the design's number.
    pub triangles: Option<usize>,
    /// Chooses the pairs and patches.
    pub seed: u64,
}

impl Default for View {
    fn default() -> Self {
        Self {
            stretch: [1.0; 3],
            rotation: 0,
            shift: [0; 3],
            patches: None,
            triangles: None,
            seed: 0,
        }
    }
}

/// Network input for some objects, one after another. Collect single inputs to join them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    /// The number of objects.
    pub size: usize,
    /// 32³ voxels an object, or a detector's window of them, 255 where full.
    pub cells: Vec<u8>,
    /// The same number of standardised pairs for each object.
    pub pairs: Vec<[f32; PAIR_FEATURES]>,
    /// The same number of patches for each object, as points in their patches' frames.
    pub patches: Vec<Point>,
    /// One scaled ESF descriptor an object.
    pub esf: Vec<[f32; ESF_LEN]>,
    /// The same number of scaled SHOT rows for each object.
    pub shot: Vec<[f32; SHOT_LEN]>,
    /// One patch graph an object.
    pub graphs: Vec<Graph>,
    /// The logarithm of each object's root-mean-square radius, in its own unit.
    pub log_sizes: Vec<f32>,
}

impl Batch {
    /// One object, with none of its input yet.
    pub(crate) fn of_one() -> Self {
        Self {
            size: 1,
            ..Self::default()
        }
    }
}

impl FromIterator<Batch> for Batch {
    fn from_iter<I: IntoIterator<Item = Batch>>(parts: I) -> Self {
        let mut batch = Self::default();
        for part in parts {
            batch.size += part.size;
            batch.cells.extend(part.cells);
            batch.pairs.extend(part.pairs);
            batch.patches.extend(part.patches);
            batch.esf.extend(part.esf);
            batch.shot.extend(part.shot);
            batch.graphs.extend(part.graphs);
            batch.log_sizes.extend(part.log_sizes);
        }
        batch
    }
}

impl Design {
    /// The network's input for one view of an object that this design prepared.
    pub fn input(&self, object: &Prepared, view: &View) -> Result<Batch> {
        let batch = match self {
            Self::Voxel(net) => net.input(object, view),
            Self::Sets(net) => net.input(object, view),
            Self::Classical(net) => net.input(object, view),
            Self::Graph(net) => net.input(object, view),
        };
        Ok(Batch {
            log_sizes: vec![object.log_size()],
            ..batch?
        })
    }
}
