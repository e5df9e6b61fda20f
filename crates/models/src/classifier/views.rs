//! Several views of one object.

use gestalt3d_geometry::Shape;

use super::{Classifier, Evidence, Prediction, Vertical};
use crate::{Array, Result};

/// How the features that were max-pooled within each view are joined across views.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joining {
    /// By their mean, which is like the single views that a network trained on.
    Mean,
    /// By their maximum, as the L-ESF + L-SHOT paper proposes. With the bundled models, which never
    /// trained on such maxima, accuracy then falls as views are added.
    Maximum,
}

/// The views of one object so far. It keeps only their pooled features, so it does not grow, and
/// the views need not share a frame.
#[derive(Clone)]
pub struct Views {
    classifier: Classifier,
    pooled: Option<Array>,
    count: usize,
    joining: Joining,
    /// Whether each was known for one view.
    are_views: bool,
}

impl Classifier {
    /// Starts on an object, with no view of it yet. A voxel network is an error.
    pub fn views(&self) -> Result<Views> {
        self.views_joined_by(Joining::Mean)
    }

    /// The same, with a choice of how views are joined.
    pub fn views_joined_by(&self, joining: Joining) -> Result<Views> {
        self.require_pooling()?;
        Ok(Views {
            classifier: self.clone(),
            pooled: None,
            count: 0,
            joining,
            are_views: true,
        })
    }
}

impl Views {
    /// For the next views, whose vertical is `up`.
    pub fn set_up(&mut self, up: impl Into<Vertical>) -> Result<()> {
        self.classifier = self.classifier.clone().with_up(up)?;
        Ok(())
    }

    /// Takes in one more view. After an error, the earlier ones stand as they were.
    pub fn add(&mut self, view: &Shape) -> Result<()> {
        let object = self.classifier.take(view)?;
        let fresh = self.classifier.encode(&object)?;
        self.are_views &= object.cues.sensor.is_some();
        let width = fresh.shape[1];
        let maxima = match self.joining {
            Joining::Mean => 0,
            Joining::Maximum => (self.classifier.design().traits().pooled_maxima).unwrap_or(width),
        };
        self.count += 1;
        let pooled = self.pooled.get_or_insert_with(|| fresh.clone());
        for (i, (kept, new)) in pooled.values.iter_mut().zip(fresh.values).enumerate() {
            if i % width < maxima {
                *kept = kept.max(new);
            } else {
                *kept += (new - *kept) / self.count as f32;
            }
        }
        Ok(())
    }

    /// How many views it has taken in.
    pub fn count(&self) -> usize {
        self.count
    }

    /// What the views so far show. `None` before the first.
    pub fn prediction(&self) -> Option<Prediction> {
        let evidence = Evidence {
            is_view: self.are_views,
            ..self.classifier.weigh(self.pooled.as_ref()?)
        };
        Some(Prediction::new(self.classifier.model(), &evidence))
    }
}
