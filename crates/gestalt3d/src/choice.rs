//! The models that answer when the caller names none, or only one.

use std::sync::{Arc, OnceLock};

use gestalt3d_geometry::Segmenter;
use gestalt3d_models::{BUNDLED, Classifier, Model, NamedObject, Rooms};

use crate::{Error, Input, Result, Segmented};

/// The bundled model that names an object unless another is chosen.
pub const DEFAULT_MODEL: &str = "everyday";

/// The models that name the objects of any scene, as `classify --scene` does. Clones share their weights.
/// A bundled model is unpacked when the first scene needs it.
#[derive(Clone)]
pub struct SceneModels {
    /// The network for rooms. Without it, a room is cut by geometry like any other scene.
    pub rooms: Option<Rooms>,
    classifier: Arc<OnceLock<Classifier>>,
    is_default: bool,
}

impl SceneModels {
    /// The default models, or the caller's `model` in place of one of them. A classifier that the caller
    /// names serves for rooms too.
    pub fn new(model: Option<Model>) -> Result<Self> {
        let is_default = model.is_none();
        let (rooms, classifier) = match model {
            None => (Some(Rooms::bundled()?), OnceLock::new()),
            Some(model) if model.architecture().names_rooms() => {
                (Some(Rooms::new(model)?), OnceLock::new())
            }
            Some(model) => (None, Classifier::new(model)?.into()),
        };
        Ok(Self {
            rooms,
            classifier: Arc::new(classifier),
            is_default,
        })
    }

    /// The caller's classifier, or else the default one if this build has it.
    fn classifier(&self) -> Result<&Classifier> {
        // No thread waits for another's load, which a fork could leave unfinished for ever.
        if self.classifier.get().is_none() && !BUNDLED.is_empty() {
            let _ = self.classifier.set(Classifier::bundled(DEFAULT_MODEL)?);
        }
        self.classifier.get().ok_or(Error::NoClassifier)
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
        let objects = match &cut.room {
            Some(room) if !room.has_small_things() || self.classifier().is_err() => room.objects(),
            None if cut.scene.objects.is_empty() => Vec::new(),
            _ => cut.name(&self.classifier()?.clone().with_seed(segmenter.seed))?,
        };
        Ok((cut, objects))
    }
}
