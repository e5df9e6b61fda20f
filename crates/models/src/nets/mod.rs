//! The families of networks, each in a folder with its settings, its input and its layers.

mod architecture;
mod batch;
mod cues;
mod family;
mod layers;
mod prepared;

mod classical;
pub(crate) mod graph;
pub(crate) mod scene;
mod sets;
mod voxel;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use architecture::{Architecture, Scores};
pub use batch::{Batch, View};
pub use cues::Cues;
pub(crate) use cues::sensor_of;
pub use family::{Passes, Pose, Traits};
pub use prepared::Prepared;
pub use scene::{Patches, Turn};

use crate::{Result, backend::Ops, require_within};
use family::Family;

/// Makes [`Design`] from a list of families, and passes each call on to the right one.
macro_rules! families {
    ($($variant:ident($folder:ident::$settings:ident): $networks:literal,)*) => {
        $(pub use $folder::$settings;)*

        /// A family of network with its input settings and layer sizes: all of a model but its
        /// classes and weights.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum Design {
            $(#[doc = $networks] $variant($settings),)*
        }

        impl Design {
            fn family(&self) -> &dyn Family {
                match self {
                    $(Self::$variant(net) => net,)*
                }
            }

            fn encode<O: Ops>(&self, ops: &mut O, batch: &Batch) -> O::Tensor {
                match self {
                    $(Self::$variant(net) => net.encode(ops, batch),)*
                }
            }

            fn hidden<O: Ops>(&self, ops: &mut O, encoding: &O::Tensor) -> O::Tensor {
                match self {
                    $(Self::$variant(net) => net.hidden(ops, encoding),)*
                }
            }
        }
    };
}

// Model files name a family by its variant in lower case, so a released one keeps its name.
families! {
    Voxel(voxel::VoxelNet): "VoxNet and ORION.",
    Sets(sets::SetNet): "L-ESF, L-SHOT, and both joined.",
    Classical(classical::ClassicalNet): "SHOT, ESF, and both joined.",
    Graph(graph::GraphNet): "patch-graph.",
    Scene(scene::SceneNet): "scene-graph, for whole rooms.",
}

impl Design {
    /// Refuses settings that are out of range.
    pub fn validate(&self) -> Result<()> {
        require_within("points", self.points(), 16..=100_000)?;
        self.family().validate()
    }

    /// What it needs of an object, and how it is shown one.
    pub fn traits(&self) -> Traits {
        self.family().traits()
    }

    /// Its settings as a file has them, together with those that a file leaves out by default.
    pub fn keys(&self) -> Value {
        let mut tree = json!(self);
        for settings in tree
            .as_object_mut()
            .into_iter()
            .flat_map(|tag| tag.values_mut())
        {
            for (key, value) in self.family().optional_keys() {
                settings[key] = value;
            }
        }
        tree
    }

    /// The network's input for one view of an object that this design prepared. Training,
    /// evaluation and inference all come through here.
    pub fn input(&self, object: &Prepared, view: &View) -> Result<Batch> {
        let mut batch = self.family().input(object, view)?;
        batch.put("log_size", vec![object.log_size()]);
        Ok(batch)
    }

    /// The most points that a prepared object has.
    pub fn points(&self) -> usize {
        self.traits().points
    }

    /// The neighbours behind a normal, where a prepared object has normals.
    ///
    /// With [`Self::points`], this is all that [`Self::prepare`] depends on.
    pub fn neighbors(&self) -> Option<usize> {
        self.traits().neighbors
    }

    /// Whether the network takes z for up.
    pub fn is_upright(&self) -> bool {
        self.traits().pose == Pose::Upright
    }

    /// Whether it uses an object's [`Cues`] where they are known.
    pub fn takes_cues(&self) -> bool {
        matches!(self, Self::Graph(net) if net.cues)
    }

    /// Whether it takes lengths for metres.
    pub fn is_metric(&self) -> bool {
        self.traits().metric
    }

    /// The turns about z that the network votes over: 1 where it is rotation-invariant.
    pub fn rotations(&self) -> usize {
        match self.traits().passes {
            Passes::Turns(count) => count,
            Passes::Draws => 1,
        }
    }
}
