//! Damage as augmentation.

use anyhow::Result;
use gestalt3d_geometry::{Cloud, Damage, Sphere};
use gestalt3d_models::{Design, Prepared, require_within};
use rand::Rng;
use serde::{Deserialize, Serialize};

/// Damage that would leave fewer points is not done.
const MIN_POINTS: usize = 12;

/// The chance of each kind of damage to a training sample. Its strength is drawn at random.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wear {
    /// Keeping half or more of the points that one look uses.
    pub thinned: f64,
    /// Keeping a twelfth or more of them, evenly spread in the logarithm.
    pub sparse: f64,
    /// Occluding up to half of the object.
    pub occluded: f64,
    /// Noise of up to 1.5% of the diameter.
    pub noisy: f64,
    /// Up to 8% outliers.
    pub strays: f64,
    /// Keeping only what is seen from one side.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub one_sided: f64,
    /// Losing the intensity.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub dim: f64,
}

fn is_zero(chance: &f64) -> bool {
    *chance == 0.0
}

impl Wear {
    /// Refuses chances that are out of range.
    pub fn validate(&self) -> Result<()> {
        require_within("thinned", self.thinned, 0.0..=1.0)?;
        require_within("sparse", self.sparse, 0.0..=1.0)?;
        require_within("occluded", self.occluded, 0.0..=1.0)?;
        require_within("noisy", self.noisy, 0.0..=1.0)?;
        require_within("one_sided", self.one_sided, 0.0..=1.0)?;
        require_within("dim", self.dim, 0.0..=1.0)?;
        Ok(require_within("strays", self.strays, 0.0..=1.0)?)
    }

    /// `object` with some damage or none, prepared again for `design`.
    pub fn apply(
        &self,
        design: &Design,
        object: &Prepared,
        random: &mut impl Rng,
    ) -> Result<Prepared> {
        let in_a_look = match design {
            Design::Graph(net) => net.patch_cloud,
            _ => design.points(),
        };
        let [size, occlusion, noise, outliers]: [f32; 4] = random.random();
        let keep = |share: f32| {
            Damage::Density((share * in_a_look.min(object.points.len()) as f32) as usize)
        };
        let mut cloud: Cloud = object.cloud()?;
        if self.dim > 0.0 && random.random_bool(self.dim) {
            cloud = Cloud::from_points(cloud.into_points())?;
        }
        let one_side = (self.one_sided > 0.0).then_some((self.one_sided, Damage::OneSide));
        for (chance, damage) in one_side.into_iter().chain([
            (self.occluded, Damage::Occlusion(0.5 * occlusion)),
            (self.thinned, keep(0.5 + 0.5 * size)),
            (self.sparse, keep(12_f32.powf(size - 1.0))),
            (self.noisy, Damage::Noise(0.015 * noise)),
            (self.strays, Damage::Outliers(0.08 * outliers)),
        ]) {
            if random.random_bool(chance) {
                let damaged = damage.apply(&cloud, random.random())?;
                if damaged.len() >= MIN_POINTS && Sphere::around(damaged.points()).is_ok() {
                    cloud = damaged;
                }
            }
        }
        Ok(design.prepare_sample(cloud)?)
    }
}
