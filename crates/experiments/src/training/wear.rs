//! Damage as augmentation.

use anyhow::Result;
use gestalt3d_geometry::{Cloud, Damage, Sphere};
use gestalt3d_models::{Design, Prepared};
use rand::Rng;

use crate::catalog::settings::Wear;

/// Damage that would leave fewer points is not done.
const MIN_POINTS: usize = 12;

/// `object` with some of the damage that `wear` allows, or none, prepared again for `design`.
pub fn apply(
    wear: &Wear,
    design: &Design,
    object: &Prepared,
    random: &mut impl Rng,
) -> Result<Prepared> {
    Ok(design.prepare_sample(damage(wear, design, object.cloud()?, random)?)?)
}

/// The same for a `cloud`, which loses its viewpoint if it is damaged.
pub fn damage(
    wear: &Wear,
    design: &Design,
    mut cloud: Cloud,
    random: &mut impl Rng,
) -> Result<Cloud> {
    let in_a_look = design.traits().points_in_a_look.min(cloud.len());
    let [size, occlusion, noise, outliers]: [f32; 4] = random.random();
    let keep = |share: f32| Damage::Density((share * in_a_look as f32) as usize);
    if wear.dim > 0.0 && random.random_bool(wear.dim) {
        cloud = Cloud::from_points(cloud.into_points())?;
    }
    let one_side = (wear.one_sided > 0.0).then_some((wear.one_sided, Damage::OneSide));
    for (chance, damage) in one_side.into_iter().chain([
        (wear.occluded, Damage::Occlusion(0.5 * occlusion)),
        (wear.thinned, keep(0.5 + 0.5 * size)),
        (wear.sparse, keep(12_f32.powf(size - 1.0))),
        (wear.noisy, Damage::Noise(0.015 * noise)),
        (wear.strays, Damage::Outliers(0.08 * outliers)),
    ]) {
        if random.random_bool(chance) {
            let damaged = damage.apply(&cloud, random.random())?;
            if damaged.len() >= MIN_POINTS && Sphere::around(damaged.points()).is_ok() {
                cloud = damaged;
            }
        }
    }
    Ok(cloud)
}
