//! The back and the sides of shelves, and the wall behind a table.

use rustc_hash::FxHashSet;

use super::{BOARD, LEG, Tier, Tiers};
use crate::{Plane, Point, Result, find_plane, search::spacing::median, shape::point::dot};

/// A board's far part may be hidden by the one above, so its panel may be this far beyond what is seen.
const BEYOND: f32 = 0.35;
/// A panel reaches no farther than this over its board.
const HEIGHT: f32 = 0.6;
/// A panel's points are this near its plane, and at least so many cells high along this share of the board.
const THICKNESS: f32 = 0.008;
const ROWS: usize = 4;
const ALONG: f32 = 0.7;

/// A plumb plane along one side of a tier.
pub(super) struct Panel {
    /// It faces the tier.
    pub plane: Plane,
    pub noise: f32,
    /// 0 at an end of the tier, and 1 along it.
    axis: usize,
}

impl Tiers {
    /// A tier's panels, among a `sample` of the scene. The side toward the `eye` has none, since a row
    /// of cartons there looks just like one.
    pub(super) fn panels(
        &self,
        tier: &Tier,
        sample: &[Point],
        eye: Option<Point>,
        spacing: f32,
    ) -> Result<Vec<Panel>> {
        let is_between = |point: &&Point| {
            let levels = self.tiers.iter().map(Tier::level).chain(self.main);
            levels
                .into_iter()
                .all(|level| (point[2] - level).abs() > BOARD * self.metre)
                && (point[2] - tier.level()).abs() < HEIGHT * self.metre
                && tier.covers(**point, BEYOND * self.metre)
        };
        let near = Vec::from_iter(sample.iter().filter(is_between).copied());
        let (center, threshold) = (
            tier.bounds.center.map(|x| x as f32),
            (THICKNESS * self.metre).max(2.0 * spacing),
        );
        let mut panels = Vec::new();
        for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
            let [out, along] =
                [axis, 1 - axis].map(|axis| tier.bounds.axes()[axis].map(|x| sign * x as f32));
            let [half, length] =
                [tier.bounds.size[axis] / 2.0, tier.bounds.size[1 - axis]].map(|x| x as f32);
            let past = |point: Point| dot(out, point) - dot(out, center) - half;
            let is_beside =
                |point: &Point| past(*point) > -self.cell && tier.beyond(*point)[1 - axis] < 0.0;
            let beside = Vec::from_iter(near.iter().copied().filter(is_beside));
            if beside.len() < 50 || (axis == 1 && eye.is_some_and(|eye| past(eye) > 0.0)) {
                continue;
            }
            let plane = find_plane(&beside, threshold, 0)?;
            let Some(plane) = plane.filter(|plane| dot(plane.normal, out).abs() > 0.97) else {
                continue;
            };
            let on = Vec::from_iter(
                beside
                    .into_iter()
                    .filter(|&point| plane.height(point).abs() < threshold),
            );
            let cell = |point: &Point| {
                [dot(along, *point), point[2]].map(|x| (x / self.cell).floor() as i32)
            };
            let mut cells = Vec::from_iter(FxHashSet::from_iter(on.iter().map(cell)));
            cells.sort_unstable();
            let columns = cells
                .chunk_by(|a, b| a[0] == b[0])
                .filter(|column| column.len() >= ROWS);
            if columns.count() as f32 * self.cell > ALONG * length {
                panels.push(Panel {
                    plane: if dot(plane.normal, out) > 0.0 {
                        plane.flipped()
                    } else {
                        plane
                    },
                    noise: 1.48
                        * median(on.iter().map(|&point| plane.height(point).abs()).collect())
                            .unwrap_or(0.0),
                    axis,
                });
            }
        }
        Ok(panels)
    }
}

impl Panel {
    /// Whether a place is near enough to be part of it, in a cloud with so many units in a `metre`.
    pub fn may_hold(&self, tier: &Tier, place: Point, metre: f32) -> bool {
        let margin = if self.axis == 0 { BEYOND } else { LEG };
        self.plane.height(place).abs() < 1.5 * BOARD * metre
            && (place[2] - tier.level()).abs() < HEIGHT * metre
            && tier.beyond(place)[1 - self.axis] < margin * metre
    }
}
