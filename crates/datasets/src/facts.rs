//! All that a dataset states about itself. Nothing here has a default, so a dataset chooses each.

use gestalt3d_geometry::Point;

use crate::{
    clutter::ClutterFrame,
    error::Result,
    kitti::Frame,
    object::{Sink, Split},
    poses::PoseSet,
    rooms::LabelledRooms,
    storage::location::Location,
};

/// What is known about a dataset.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// Its name in commands and result files.
    pub name: &'static str,
    /// Its credit and terms of use.
    pub terms: &'static str,
    /// What its points come from.
    pub sensor: Sensor,
    /// Whose objects it has, and how they are divided.
    pub lineage: Lineage,
    /// What it holds, and how that is read.
    pub holds: Holds,
    /// Where a copy comes from.
    pub supply: Supply,
    /// The name of a packed copy that could score otherwise than the official one, and a sentence
    /// that says how it differs.
    pub packed: Option<(&'static str, &'static str)>,
    /// A hash of all in a copy that decides what is read from it.
    pub(crate) fingerprint: fn(&Location) -> Result<String>,
}

/// What a dataset's points come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensor {
    /// Whole designed shapes with z up, in any unit.
    Cad,
    /// A depth camera, real or simulated: one dense side of each thing, in metres.
    DepthCamera,
    /// A spinning lidar: one sparse side of each thing, in metres.
    Lidar,
}

/// Datasets may be made of the same objects. One's test objects may then be another's training objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lineage {
    /// The collection that the objects were taken from.
    pub collection: &'static str,
    /// Whose division into training and test objects it follows.
    pub split: &'static str,
}

/// The kinds of dataset.
#[derive(Clone, Copy, Debug)]
pub enum Holds {
    /// Single objects to be named, which [`Source::read`](crate::Source::read) reads.
    Objects(Objects),
    /// Whole scans with labelled boxes, which [`Source::frames`](crate::Source::frames) reads.
    Scans(Scans),
    /// Parts and their poses in depth frames, which [`Source::poses`](crate::Source::poses) reads.
    Poses(Poses),
    /// Depth frames of rooms with a class for each pixel, which [`Source::rooms`](crate::Source::rooms) reads.
    Rooms(Rooms),
    /// Depth frames of tables with an object for each point, which [`Source::clutter`](crate::Source::clutter) reads.
    Clutter(Clutter),
}

/// What is known about a dataset of single objects.
#[derive(Clone, Copy, Debug)]
pub struct Objects {
    /// How the objects to score are set apart.
    pub division: Division,
    /// The score that papers give for it.
    pub metric: Metric,
    /// What is known of the objects' turns about the vertical.
    pub headings: Headings,
    /// The equal turns about the vertical that ORION's protocol uses for it.
    pub rotations: usize,
    /// Whether an object comes with what stands around it.
    pub surroundings: Surroundings,
    /// Gives every object of a copy to the sink, in any order and from any thread.
    pub(crate) read: fn(&Location, &Sink) -> Result<()>,
}

/// Whether an object comes in a crop that also holds what stands around it.
#[derive(Clone, Copy, Debug)]
pub enum Surroundings {
    /// It comes alone.
    None,
    /// It comes only so.
    Always,
    /// It comes alone, except from [`Source::read_with_surroundings`](crate::Source::read_with_surroundings).
    OnRequest(Reader),
}

/// Another way to read a dataset's objects.
#[derive(Clone, Copy, Debug)]
pub struct Reader(pub(crate) fn(&Location, &Sink) -> Result<()>);

/// How a dataset of whole scans is read.
#[derive(Clone, Copy, Debug)]
pub struct Scans {
    pub(crate) read: fn(&Location) -> Result<Vec<Frame>>,
}

/// How a dataset of poses is read.
#[derive(Clone, Copy, Debug)]
pub struct Poses {
    pub(crate) read: fn(&Location, Split) -> Result<PoseSet>,
}

/// How a dataset of cluttered tables is read.
#[derive(Clone, Copy, Debug)]
pub struct Clutter {
    pub(crate) read: fn(&Location, Split) -> Result<Vec<ClutterFrame>>,
}

/// How a dataset of rooms is read.
#[derive(Clone, Copy, Debug)]
pub struct Rooms {
    pub(crate) read: fn(&Location) -> Result<LabelledRooms>,
}

/// How the objects to score are set apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division {
    /// By a fixed test set. The text says where a copy keeps both sides, for one that lacks a side.
    TestSet(&'static str),
    /// By this many folds, each of which is held out in turn.
    Folds(usize),
}

/// How predicted classes become one score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// The share that are right.
    Accuracy,
    /// The mean of the classes' F1 scores, weighted by their numbers of objects.
    WeightedF1,
}

/// What is known of the objects' turns about the vertical.
#[derive(Clone, Copy, Debug)]
pub enum Headings {
    /// Each object comes with its [heading](crate::Object::heading).
    Given {
        /// A class's symmetry.
        symmetry: fn(&str) -> Symmetry,
        /// The axis that runs from left to right through a class's common pose: 0 for x, 1 for y.
        /// `None` where that has not been checked, so that mirroring could spoil the headings.
        left_right: Option<fn(&str) -> usize>,
    },
    /// The dataset has none, and we fit one to each object alone. At 0, x runs from left to right.
    Fitted {
        /// The symmetry that the fit leaves to a class.
        symmetry: fn(&str) -> Symmetry,
        /// Fits a heading in radians to a class's object.
        fit: fn(&str, &[Point]) -> f32,
        /// The committed outcome of that fit, by the object's name.
        label: fn(&str) -> Option<f32>,
    },
    /// They are arbitrary, and must be found by aligning each class's objects with each other.
    Unknown,
}

/// Which turns about the vertical leave a class's objects looking the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// Only a whole turn.
    None,
    /// Half a turn.
    Half,
    /// A quarter of a turn.
    Quarter,
    /// Any turn.
    Round,
}

impl Symmetry {
    /// How many of `rotations` equal turns look different. A symmetry counts only where the turns meet it.
    pub fn orientations(self, rotations: usize) -> usize {
        match self {
            Self::Round => 1,
            Self::Quarter if rotations.is_multiple_of(4) => rotations / 4,
            Self::Quarter | Self::Half if rotations.is_multiple_of(2) => rotations / 2,
            Self::Quarter | Self::Half | Self::None => rotations,
        }
    }
}

/// Where a copy comes from. `names` are what its folder or archive may be called, without the ending.
#[derive(Clone, Copy, Debug)]
pub enum Supply {
    /// It is built in memory, and has no files.
    Built,
    /// One archive is downloaded.
    Download {
        /// What a copy may be called.
        names: &'static [&'static str],
        /// The official archive's address.
        url: &'static str,
    },
    /// The user must put it together.
    Manual {
        /// What a copy may be called.
        names: &'static [&'static str],
        /// The page that offers its files.
        page: &'static str,
        /// What to do with them.
        steps: &'static str,
    },
}
