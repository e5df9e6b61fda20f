use serde::{Deserialize, Serialize};

use crate::{ClassicalNet, GraphNet, Result, SetNet, VoxelNet, require_within};

/// A family of network with its input settings and layer sizes: all of a model but its classes and
/// weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Design {
    /// VoxNet and ORION.
    Voxel(VoxelNet),
    /// L-ESF, L-SHOT, and both joined.
    Sets(SetNet),
    /// SHOT, ESF, and both joined.
    Classical(ClassicalNet),
    /// patch-graph.
    Graph(GraphNet),
}

impl Design {
    /// Refuses settings that are out of range.
    pub fn validate(&self) -> Result<()> {
        require_within("points", self.points(), 16..=100_000)?;
        match self {
            Self::Voxel(net) => net.validate(),
            Self::Sets(net) => net.validate(),
            Self::Classical(net) => net.validate(),
            Self::Graph(net) => net.validate(),
        }
    }

    /// The most points that a prepared object has.
    pub fn points(&self) -> usize {
        match self {
            Self::Voxel(net) => net.points,
            Self::Sets(net) => net.points,
            Self::Classical(net) => net.points,
            Self::Graph(net) => net.points,
        }
    }

    /// The neighbours behind a normal, where a prepared object has normals.
    ///
    /// With [`Self::points`], this is all that [`Self::prepare`] depends on.
    pub fn neighbors(&self) -> Option<usize> {
        match self {
            Self::Voxel(_) | Self::Graph(_) => None,
            Self::Sets(net) => Some(net.neighbors),
            Self::Classical(net) => Some(net.neighbors),
        }
    }

    /// Whether the network takes z for up.
    pub fn is_upright(&self) -> bool {
        matches!(
            self,
            Self::Voxel(_) | Self::Graph(GraphNet { upright: true, .. })
        )
    }

    /// Whether it takes lengths for metres.
    pub fn is_metric(&self) -> bool {
        match self {
            Self::Voxel(net) => net.cell.is_some_and(|side| side > 0.0),
            Self::Graph(net) => net.upright && !net.any_unit,
            _ => false,
        }
    }

    /// The turns about z that the network votes over: 1 where it is rotation-invariant.
    pub fn rotations(&self) -> usize {
        match self {
            Self::Voxel(net) => net.rotations,
            _ => 1,
        }
    }
}
