//! A scene that was cut into objects.

#[cfg(feature = "picture")]
mod saving;

use gestalt3d_formats::FileOrder;
use gestalt3d_geometry::{Cloud, Scene, Segment, leveling, transform};
use gestalt3d_models::{Classifier, NamedObject, Room, Setting};

#[cfg(feature = "picture")]
pub use saving::{Saved, Saving};

use crate::{Error, Result};

/// A scene's points and its objects, from [`Input::segment`](crate::Input::segment).
#[derive(Clone, Debug)]
pub struct Segmented {
    /// The points, which the objects' indices count.
    pub cloud: Cloud,
    /// The objects, the support and the vertical.
    pub scene: Scene,
    /// What the scene network said, if it took the scene for a room.
    pub room: Option<Room>,
    /// Why it did not, if it was asked.
    pub setting: Option<Setting>,
    pub(crate) order: Option<FileOrder>,
    pub(crate) is_sampled: bool,
}

impl Segmented {
    /// The objects with their names: the scene network's in a room, and else the `classifier`'s, which also
    /// names [a room's small things](Room::objects_named_by).
    pub fn name(&self, classifier: &Classifier) -> Result<Vec<NamedObject>> {
        match &self.room {
            Some(room) => Ok(room.objects_named_by(classifier, &self.cloud)?),
            None => Ok(classifier.name_objects(&self.cloud, &self.scene)?),
        }
    }

    /// The scene with a colour for each object, and with the names of a room's objects or of any `named` ones.
    #[cfg(feature = "picture")]
    pub fn picture(&self, named: &[NamedObject]) -> Result<crate::picture::Picture> {
        let names = named.iter().map(|object| {
            object
                .prediction
                .as_ref()
                .map_or("?", |own| own.label.as_str())
        });
        match &self.room {
            Some(room) => crate::picture::room(&self.cloud, room),
            None => crate::picture::scene(&self.cloud, &self.scene, &Vec::from_iter(names)),
        }
    }

    /// An object's points in the scene's frame.
    pub fn points_of(&self, object: &Segment) -> Cloud {
        self.cloud.select(&object.indices)
    }

    /// An object's points turned so that z is up, as upright models expect.
    pub fn upright_points_of(&self, object: &Segment) -> Result<Cloud> {
        let own = self.points_of(object);
        let mut turned = Cloud::from_points(transform(own.points(), leveling(self.scene.up)?))?;
        if let Some(intensity) = own.intensity() {
            turned = turned.with_intensity(intensity.to_vec())?;
        }
        if let Some(colors) = own.colors() {
            turned = turned.with_colors(colors.to_vec())?;
        }
        Ok(turned)
    }

    /// For each of the file's points or pixels, dropped ones included, its object's number from 1, or 0.
    /// A mesh has no mask.
    pub fn mask(&self) -> Result<Vec<i32>> {
        let labels = self.labels()?;
        Ok(match &self.order {
            Some(order) => order.spread(&labels, 0),
            None => labels,
        })
    }

    /// Writes the [`mask`](Self::mask) as a NumPy array, of height × width for an image.
    #[cfg(feature = "npy")]
    pub fn write_mask(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        Ok(gestalt3d_formats::write_mask(
            path,
            &self.order(),
            &self.labels()?,
        )?)
    }

    #[cfg(feature = "npy")]
    fn order(&self) -> FileOrder {
        let own = || gestalt3d_formats::Contents::from(&self.cloud).order();
        self.order.clone().unwrap_or_else(own)
    }

    fn labels(&self) -> Result<Vec<i32>> {
        match self.is_sampled {
            true => Err(Error::NotAScan),
            false => Ok(self.scene.mask(self.cloud.len())),
        }
    }
}
