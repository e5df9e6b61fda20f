//! Accuracy against each kind of damage, for the network as it was trained.

use std::collections::BTreeMap;

use anyhow::Result;
use gestalt3d_datasets::Dataset;
use gestalt3d_geometry::Damage;
use gestalt3d_networks::Network;

use crate::{
    cell::Method,
    metrics::Measure,
    objects::Objects,
    plan::Plan,
    profile::Profile,
    score::{Change, Exam, Rotate},
    settings::HeldOut,
};

/// A curve's name, its levels, and the damage at a level. Level 0 is no damage.
type Curve = (&'static str, &'static [f32], fn(f32) -> Damage);

const DAMAGE: [Curve; 5] = [
    (
        "density",
        &[32., 64., 128., 256., 512., 1024., 4096.],
        |points| Damage::Density(points as usize),
    ),
    ("occlusion", &[0., 10., 20., 30., 50., 70.], |percent| {
        Damage::Occlusion(percent / 100.0)
    }),
    ("noise", &[0., 0.5, 1., 2., 3., 5.], |percent| {
        Damage::Noise(percent / 100.0)
    }),
    ("outliers", &[0., 1., 5., 10.], |percent| {
        Damage::Outliers(percent / 100.0)
    }),
    ("scan_lines", &[4., 8., 16.], |lines| {
        Damage::ScanLines(lines as usize)
    }),
];
const ROTATION: Curve = ("rotation", &[0., 15., 30., 60., 90., 180.], |degrees| {
    Damage::Turn(degrees.to_radians())
});

/// The robustness figures' curves, from one draw a level. Only their own runs have any.
pub fn robustness(
    plan: &Plan,
    network: &Network,
    objects: &Objects,
) -> Result<BTreeMap<String, Vec<(f64, f64)>>> {
    let in_figures = plan.cell.dataset == Dataset::ModelNet10
        && plan.settings.scoring.split == HeldOut::Test
        && plan.profile != Profile::Quick;
    let curves = match plan.cell.method {
        Method::Orion if in_figures => vec![ROTATION],
        method if in_figures && !method.is_voxel() => [&DAMAGE[..], &[ROTATION]].concat(),
        _ => return Ok(BTreeMap::new()),
    };
    let exam = Exam {
        network,
        objects: &objects.held_out,
        draws: 1,
        measure: Measure::Accuracy,
    };
    let clean = exam.score(Change::Rotate(Rotate::None))?.value;
    let most_points = plan.settings.design.points();
    let curves = curves.into_iter().map(|(name, levels, damage)| {
        let points = levels.iter().map(|&level| {
            let value = match damage(level) {
                _ if level == 0.0 => clean,
                Damage::Density(points) if points >= most_points => clean,
                damage => exam.score(Change::Damage(damage))?.value,
            };
            Ok((f64::from(level), value))
        });
        Ok((name.into(), points.collect::<Result<_>>()?))
    });
    curves.collect()
}
