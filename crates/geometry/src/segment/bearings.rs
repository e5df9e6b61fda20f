//! What a scene says of its own frame: its vertical and its unit.

use std::sync::Arc;

use super::{street::Plan, survey::Survey, tiers::Tiers, vertical, view};
use crate::{
    Cloud, Point, Result, leveling,
    search::spacing::median,
    shape::point::{distance_squared, dot},
};

/// In metres: half of a close view's points are within this range.
const NEAR: f32 = 2.0;

/// Which way is up in a scene, and what its numbers say of its unit. Cutting up a scene and finding
/// cars both start here.
///
/// ```
/// use gestalt3d_geometry::{Bearings, Cloud};
///
/// // A floor in a frame whose y is up, with a board standing on it.
/// let grid = |side: i32| (0..side * side).map(move |i| ((i / side) as f32, (i % side) as f32));
/// let floor = grid(100).map(|(x, z)| [x, 0.0, z - 50.0]);
/// let board = grid(20).map(|(x, y)| [40.0 + x, y, 0.0]);
/// let cloud = Cloud::from_points(floor.chain(board).collect())?;
///
/// assert_eq!(Bearings::of(&cloud, None, 0)?.up, [0.0, 1.0, 0.0]);
/// # Ok::<(), gestalt3d_geometry::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Bearings {
    /// The vertical, of unit length. One within 2.5° of an axis or of the hint is given as exactly that.
    ///
    /// Where the scene shows none it is the hint, or else −y for a camera that looks along z, y for one
    /// that looks along −z, and z for any other frame.
    pub up: [f64; 3],
    /// The cloud's [`point_spacing`](crate::point_spacing), or one frame's where several lie
    /// over each other. 0 if it has no two distinct points.
    pub spacing: f32,
    /// The diagonal of the level rectangle that holds the bulk of the points.
    pub width: f32,
    /// The height of the bulk of the points.
    pub height: f32,
    /// The share of the surface that lies on its largest level plane, where near parts count somewhat more.
    pub support_share: f32,
    /// Whether the scene has walls and a ceiling.
    pub has_ceiling: bool,
    /// Whether the cloud is what one sensor saw from its viewpoint, or else from its zero.
    pub sees_from_viewpoint: bool,
    /// The median distance from there to the points.
    pub range: f32,
    /// How far the sensor is above the floor or the ground. `None` if the cloud's viewpoint, or else
    /// its zero, is far from the scene.
    pub sensor_height: Option<f32>,
    /// The metres in one of the cloud's units, if it is a street's scan: 1, unless a lidar's height
    /// shows feet, inches, centimetres or millimetres. `None` for any other scene.
    pub unit: Option<f64>,
    /// Whether it is a street whose ground is no plane.
    pub(super) is_uneven: bool,
    /// `None` unless two points differ.
    pub(super) survey: Option<Arc<Survey>>,
}

impl Bearings {
    /// Looks at a random sample of the cloud. With a `hint`, the vertical is within 60° of it.
    pub fn of(cloud: &Cloud, hint: Option<[f64; 3]>, seed: u64) -> Result<Self> {
        let hint = hint.map(leveling).transpose()?.map(|level| level[2]);
        let Some(shared) = Survey::of(cloud, seed)?.map(Arc::new) else {
            return Ok(Self {
                up: hint.unwrap_or([0.0, 0.0, 1.0]).map(f64::from),
                ..Self::default()
            });
        };
        let survey = &*shared;
        let plan_for = |vertical: Point| Plan::of(survey, vertical.map(f64::from));
        let mut vertical = vertical::find(survey, hint);
        let mut plan = plan_for(vertical)?;
        // The survey of a whole storey is too coarse to tell a ceiling from the ground, or from a hedge's top.
        let is_coarse = survey.radius > 2.0 * plan.height;
        if is_coarse && hint.is_none() && vertical[2] < -vertical::LEVEL && !plan.is_roofed(1.0) {
            let other = plan_for(vertical.map(|x| -x))?;
            if other.is_roofed(1.0) {
                (vertical, plan) = (vertical.map(|x| -x), other);
            }
        }
        let up = vertical.map(|x| f64::from(x) + 0.0);
        let level = survey
            .sheets
            .iter()
            .filter(|sheet| dot(sheet.plane.normal, vertical).abs() > vertical::LEVEL);
        let ranges = survey
            .sample
            .iter()
            .take(1024)
            .map(|&point| distance_squared(survey.sensor, point));
        let unit = plan.street_unit(survey);
        Ok(Self {
            up,
            spacing: survey.spacing,
            survey: Some(Arc::clone(&shared)),
            width: plan.width,
            height: plan.height,
            support_share: level.map(|sheet| sheet.share).fold(0.0, f32::max),
            has_ceiling: plan.is_roofed(unit.unwrap_or(1.0) as f32)
                || (!is_coarse && vertical::is_closed(survey, vertical)),
            sees_from_viewpoint: survey.ahead.is_some()
                || view::is_from_the_sensor(survey, leveling(up)?),
            range: median(ranges.collect()).unwrap_or(0.0).sqrt(),
            sensor_height: plan.sensor_height,
            unit,
            is_uneven: unit.is_some_and(|unit| plan.is_uneven(survey, unit as f32)),
        })
    }

    /// Whether the scene is a close view of things on shelves, or on a table that takes up a quarter of it,
    /// given the metres in a `unit`.
    pub fn is_close_view(&self, unit: f32) -> bool {
        let is_near = self.sees_from_viewpoint && self.range * unit < NEAR;
        let near = self
            .survey
            .as_ref()
            .filter(|_| is_near)
            .zip(leveling(self.up).ok());
        near.is_some_and(|(survey, level)| {
            Tiers::fill_the_view(survey, level, unit).unwrap_or(false)
        })
    }
}
