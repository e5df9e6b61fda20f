//! The small things in a room, which the scene network has no names for.

use gestalt3d_geometry::Cloud;

use super::Room;
use crate::{Classifier, NamedObject, Result};

/// Of a thing with fewer points, or named with less confidence, the name is too often wrong.
const MIN_POINTS: usize = 400;
const MIN_CONFIDENCE: f32 = 0.7;
/// The classes that such a thing can be of.
const NAMES: [&str; 7] = ["ball", "bottle", "bowl", "box", "can", "cup", "plate"];

impl Room {
    /// Whether it has unnamed objects that are small, and clear enough for a classifier.
    pub fn has_small_things(&self) -> bool {
        self.small_things().next().is_some()
    }

    /// [`Self::objects`], where small things take the name that a `classifier` is sure of, if it is that of a household
    /// thing. The `cloud` is the one that the room was found in.
    pub fn objects_named_by(
        &self,
        classifier: &Classifier,
        cloud: &Cloud,
    ) -> Result<Vec<NamedObject>> {
        let (mut objects, mut small) = (self.objects(), self.scene.clone());
        small.objects = self
            .small_things()
            .map(|number| objects[number].segment.clone())
            .collect();
        let named = classifier.name_standing(cloud, &small, small.up.into())?;
        for (number, named) in self.small_things().zip(named) {
            if (named.prediction.as_ref()).is_ok_and(|own| {
                own.confidence >= MIN_CONFIDENCE && NAMES.contains(&own.label.as_str())
            }) {
                objects[number] = named;
            }
        }
        Ok(objects)
    }

    fn small_things(&self) -> impl Iterator<Item = usize> {
        let objects = self.scene.objects.iter().zip(&self.predictions).enumerate();
        objects.filter_map(|(number, (object, prediction))| {
            (prediction.is_unknown() && object.is_small && object.indices.len() >= MIN_POINTS)
                .then_some(number)
        })
    }
}
