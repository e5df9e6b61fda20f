//! Naming each object of a scene.

use gestalt3d_geometry::{Cloud, Scene, Segment, Segmenter, Support};
use rayon::prelude::*;

use super::{Classifier, Prediction, Unclear, Vertical, intake::full_intensity, size};
use crate::{Error, Result};

/// An object of a scene, and what it is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NamedObject {
    /// Its point indices and its box.
    pub segment: Segment,
    /// Its label, or why it has none.
    pub prediction: std::result::Result<Prediction, Unclear>,
}

impl Classifier {
    /// Cuts a scene up as [`Segmenter::default`] does, and names its objects.
    pub fn classify_scene(&self, cloud: &Cloud) -> Result<Vec<NamedObject>> {
        let mut segmenter = Segmenter::default();
        segmenter.seed = self.seed;
        self.name_objects(cloud, &segmenter.segment(cloud)?)
    }

    /// Names the objects of a `scene` that was cut from `cloud`, on the current rayon pool. The scene
    /// supplies the vertical and, for a model in metres, the unit.
    pub fn name_objects(&self, cloud: &Cloud, scene: &Scene) -> Result<Vec<NamedObject>> {
        let up = match scene.support {
            Support::None => Vertical::Assumed(scene.up),
            _ => Vertical::Known(scene.up),
        };
        self.name_standing(cloud, scene, up)
    }

    /// The same with this vertical.
    pub(crate) fn name_standing(
        &self,
        cloud: &Cloud,
        scene: &Scene,
        up: Vertical,
    ) -> Result<Vec<NamedObject>> {
        let (upright, full) = (self.clone().with_up(up)?, full_intensity(cloud));
        let name = |segment: &Segment| {
            let own = cloud.select(&segment.indices);
            let own = scene.viewpoint.into_iter().fold(own, Cloud::with_viewpoint);
            let sample = upright.sample_cloud(&own, full)?;
            let sample = match scene.unit.filter(|_| self.design().is_metric()) {
                Some(unit) if unit != 1.0 => sample.scaled(unit)?,
                _ => sample,
            };
            let prediction = match upright.prepare(&sample) {
                Err(Error::Unclear(why)) => Err(why),
                object => {
                    let mut evidence = self.examine(&object?)?;
                    if segment.is_small {
                        size::rule_out_large(self.architecture(), &mut evidence.logits);
                    }
                    Ok(Prediction::new(self.model(), &evidence))
                }
            };
            Ok(NamedObject {
                segment: segment.clone(),
                prediction,
            })
        };
        scene.objects.par_iter().map(name).collect()
    }
}
