//! Removing what a scene's objects stand on.

use super::{Scene, Segmenter, Support, planes, skin, survey::Survey, tiers::Tiers};
use crate::{Cloud, Ground, Plane, Result, leveling, transform, turn_back};

/// In metres.
const GROUND_CLEARANCE: f32 = 0.25;

/// The indices of the points that stand clear of the supports, and any supports besides the main one,
/// which is noted in `scene`. Those are sought only given the metres in a `unit`.
pub(super) fn remove(
    settings: &Segmenter,
    cloud: &Cloud,
    survey: &Survey,
    is_uneven: bool,
    unit: Option<f32>,
    scene: &mut Scene,
) -> Result<(Vec<u32>, Tiers)> {
    let points = cloud.points();
    let (mut clear, mut tiers) = (vec![true; points.len()], Tiers::default());
    if settings.support == Support::Ground || (settings.support == Support::Auto && is_uneven) {
        let unit = scene.unit.unwrap_or(1.0) as f32;
        let to_metres = leveling(scene.up)?.map(|row| row.map(|x| unit * x));
        let ground = Ground::under(&transform(points, to_metres))?;
        let clearance = settings
            .clearance
            .map_or(GROUND_CLEARANCE, |own| unit * own);
        for (clear, &height) in clear.iter_mut().zip(ground.heights()) {
            *clear = height > clearance;
        }
        scene.support = Support::Ground;
    } else if settings.support != Support::None {
        let structure = planes::structure(survey, scene.up.map(|x| x as f32), settings.seed)?;
        let (spacing, clearance) = (scene.spacing, settings.clearance);
        for wall in structure.iter().skip(1) {
            skin::strike(
                wall.plane, wall.noise, spacing, clearance, points, &mut clear,
            )?;
        }
        let is_inside = clear.clone();
        if let Some(floor) = structure.first() {
            skin::strike(
                floor.plane,
                floor.noise,
                spacing,
                clearance,
                points,
                &mut clear,
            )?;
            (scene.support, scene.plane) = (Support::Plane, Some(floor.plane));
            scene.up = floor.plane.normal.map(f64::from);
        }
        // A camera may see shelves without their floor, but a lone model's boards are its own.
        if let Some(unit) = unit.filter(|_| scene.plane.is_some() || survey.ahead.is_some()) {
            let level = leveling(scene.up)?;
            tiers = Tiers::find(
                points,
                level,
                scene.plane.map(|plane| -plane.offset),
                survey,
                unit,
            )?;
            if let Some(Plane { normal, offset }) = tiers.largest() {
                tiers.strike(
                    &transform(points, level),
                    spacing,
                    clearance,
                    &is_inside,
                    &mut clear,
                )?;
                let normal = turn_back(level, normal.map(f64::from));
                scene.support = Support::Plane;
                scene.plane.get_or_insert(Plane { normal, offset });
            }
        }
    }
    let standing = (0..).zip(clear).filter(|(_, clear)| *clear);
    Ok((standing.map(|(index, _)| index).collect(), tiers))
}
