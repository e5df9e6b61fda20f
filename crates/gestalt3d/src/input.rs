//! A shape with what its file says about it, on the way to a classifier, a segmenter or a detector.

use std::path::Path;

use gestalt3d_formats::{Contents, FileOrder, ReadOptions};
use gestalt3d_geometry::{Bearings, Cloud, Segmenter, Shape, is_evident_scene, sample_surface};
use gestalt3d_models::{Detection, Detector, Rooms, Vertical};

use crate::{Error, Result, Segmented};

/// The points that stand for a scene that is a mesh.
const MESH_POINTS: usize = 300_000;

/// A shape, its format's vertical and the order of its file's points. It gives the command's answers.
///
/// ```no_run
/// use gestalt3d::{Input, ReadOptions, Segmenter};
///
/// let input = Input::read_scene("table.pcd", &ReadOptions::default())?;
/// let cut = input.segment(&Segmenter::default())?;
/// println!("{} objects", cut.scene.objects.len());
/// # Ok::<(), gestalt3d::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Input {
    shape: Shape,
    up: Option<[f64; 3]>,
    order: Option<FileOrder>,
}

impl Input {
    /// Reads a file of one object. One with no points is an error.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Contents::read(path.as_ref(), options)?.try_into()
    }

    /// Reads a scene, which is empty if the sensor saw nothing.
    pub fn read_scene(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let contents = Contents::read_unless_empty(path, options)?;
        contents.map_or(Ok(Cloud::default().into()), Self::try_from)
    }

    /// The cloud or the mesh.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Gives up the cloud or the mesh.
    pub fn into_shape(self) -> Shape {
        self.shape
    }

    /// The cloud. A mesh gives [`Error::NotAScan`].
    pub fn scan(&self) -> Result<&Cloud> {
        match &self.shape {
            Shape::Cloud(cloud) => Ok(cloud),
            Shape::Mesh(_) => Err(Error::NotAScan),
        }
    }

    /// The vertical of one object: its format's own, or else z.
    pub fn up(&self) -> [f64; 3] {
        self.up.unwrap_or([0.0, 0.0, 1.0])
    }

    /// The same, as a [`Classifier`](crate::Classifier::with_up) takes it. Only a lidar's format is sure of it.
    pub fn vertical(&self) -> Vertical {
        self.hint()
            .map_or(Vertical::Assumed(self.up()), Vertical::Known)
    }

    /// Gives [`Error::WholeScene`] for a cloud that is [evidently one](is_evident_scene).
    pub fn require_one_object(&self, seed: u64) -> Result<()> {
        match &self.shape {
            Shape::Cloud(cloud) if is_evident_scene(cloud, seed) => Err(Error::WholeScene),
            _ => Ok(()),
        }
    }

    /// Cuts the scene into objects by geometry alone. A mesh is first sampled to 300,000 points.
    pub fn segment(self, segmenter: &Segmenter) -> Result<Segmented> {
        self.segment_with(None, segmenter)
    }

    /// Has `rooms` find and name the objects if the scene is a room, and else cuts it by geometry. With
    /// [`Rooms::by_default`], this is what `segment` and `classify --scene` do.
    pub fn segment_with(self, rooms: Option<&Rooms>, segmenter: &Segmenter) -> Result<Segmented> {
        let mut segmenter = *segmenter;
        segmenter.up = segmenter.up.or(self.hint());
        let (cloud, is_sampled) = match self.shape {
            Shape::Cloud(cloud) => (cloud, false),
            Shape::Mesh(mesh) => (sample_surface(&mesh, MESH_POINTS, segmenter.seed)?, true),
        };
        let bearings = Bearings::of(&cloud, segmenter.up, segmenter.seed)?;
        let (scene, room, setting) = match rooms
            .map(|rooms| rooms.name_from(&cloud, &bearings, &segmenter))
            .transpose()?
        {
            Some(Ok(room)) => (room.scene.clone(), Some(room), None),
            other => (
                segmenter.segment_from(&cloud, &bearings)?,
                None,
                other.and_then(Result::err),
            ),
        };
        Ok(Segmented {
            cloud,
            scene,
            room,
            setting,
            order: self.order,
            is_sampled,
        })
    }

    /// Finds the scan's cars.
    pub fn detect(&self, detector: &Detector) -> Result<Vec<Detection>> {
        let mut detector = detector.clone();
        detector.up = detector.up.or(self.hint());
        Ok(detector.detect(self.scan()?)?)
    }

    /// A lidar's format says where up is. A camera may be tilted any way.
    fn hint(&self) -> Option<[f64; 3]> {
        self.up.filter(|up| up[2] != 0.0)
    }
}

impl TryFrom<Contents> for Input {
    type Error = Error;

    fn try_from(contents: Contents) -> Result<Self> {
        Ok(Self {
            up: contents.up(),
            order: Some(contents.order()),
            shape: contents.into_shape()?,
        })
    }
}

impl From<Shape> for Input {
    fn from(shape: Shape) -> Self {
        Self {
            shape,
            up: None,
            order: None,
        }
    }
}

impl From<Cloud> for Input {
    fn from(cloud: Cloud) -> Self {
        Shape::from(cloud).into()
    }
}
