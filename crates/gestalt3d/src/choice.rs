//! The models that answer when the caller names none, or only one.

use gestalt3d_geometry::Segmenter;
use gestalt3d_models::{Classifier, Model, NamedObject, Rooms};

use crate::{Error, Input, Result, Segmented};

/// The bundled model that names an object unless another is chosen.
pub const DEFAULT_MODEL: &str = "modelnet40";

/// The models that name the objects of any scene, as `classify --scene` does. Clones share their weights.
#[derive(Clone)]
pub struct SceneModels {
    /// The network for rooms. Without it, a room is cut by geometry like any other scene.
    pub rooms: Option<Rooms>,
    classifier: Option<Classifier>,
    is_default: bool,
}

impl SceneModels {
    /// The default models, or the caller's `model` in place of one of them. A classifier that the caller
    /// names serves for rooms too.
    pub fn new(model: Option<Model>) -> Result<Self> {
        let (usual, is_default) = (|| Classifier::bundled(DEFAULT_MODEL), model.is_none());
        let (rooms, classifier) = match model {
            None => {
                let rooms = || Rooms::by_default(&Segmenter::default());
                let (rooms, classifier) = rayon::join(rooms, usual);
                (rooms?, Some(classifier?))
            }
            Some(model) if model.architecture().names_rooms() => {
                (Some(Rooms::new(model)?), usual().ok())
            }
            Some(model) => (None, Some(Classifier::new(model)?)),
        };
        Ok(Self {
            rooms,
            classifier,
            is_default,
        })
    }

    /// Cuts a scene into objects. The default network for rooms stands aside unless it
    /// [suits](Rooms::suits) the `segmenter`.
    pub fn segment(&self, input: Input, segmenter: &Segmenter) -> Result<Segmented> {
        let is_wanted = !self.is_default || Rooms::suits(segmenter);
        input.segment_with(self.rooms.as_ref().filter(|_| is_wanted), segmenter)
    }

    /// Cuts a scene into objects and names them, with the `segmenter`'s seed.
    pub fn classify(
        &self,
        input: Input,
        segmenter: &Segmenter,
    ) -> Result<(Segmented, Vec<NamedObject>)> {
        let cut = self.segment(input, segmenter)?;
        let objects = match (&cut.room, &self.classifier) {
            (Some(room), _) => room.objects(),
            (None, Some(classifier)) => cut.name(&classifier.clone().with_seed(segmenter.seed))?,
            (None, None) => return Err(Error::NoClassifier),
        };
        Ok((cut, objects))
    }
}
