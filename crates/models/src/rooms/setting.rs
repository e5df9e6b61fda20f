//! Telling a room from the scenes that geometry alone cuts up better.

use std::ops::RangeInclusive;

use gestalt3d_geometry::Bearings;

const MIN_POINTS: usize = 1000;
/// In metres: a room's least width, and the height of what is seen of it.
const MIN_WIDTH: f32 = 1.2;
const HEIGHT: RangeInclusive<f32> = 0.6..=6.0;
/// A scene that is wider than this many metres is a room only if it has a ceiling.
const OUTDOORS: f32 = 20.0;
/// A camera within this many metres of a table's middle has a close view of it.
const CLOSE: f32 = 1.2;
/// A room in centimetres, read as millimetres, looks like a table that is nearer than this.
const NEAREST: f32 = 0.5;

/// Why a scene is not named as a room.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Setting {
    /// A table or an open floor fills most of it, or it is too small or too low for a room.
    #[error("it is a view of things on one support")]
    Support,
    /// It is a lidar's scan of a street.
    #[error("it is a street")]
    Street,
    /// It has this height, which is no room's in metres or in millimetres.
    #[error("it is {0:.3} high, so its unit is neither metres nor millimetres if it is a room")]
    Unit(f32),
}

/// The metres in one unit of a room of so many `points`.
pub(super) fn unit_of_room(
    points: usize,
    bearings: &Bearings,
    stated: Option<f64>,
) -> Result<f64, Setting> {
    if bearings.unit.is_some() && !bearings.has_ceiling {
        return Err(Setting::Street);
    }
    if bearings.support_share > 0.6 || bearings.spacing == 0.0 || points < MIN_POINTS {
        return Err(Setting::Support);
    }
    let is_tall = bearings.height > *HEIGHT.end();
    let unit = stated.unwrap_or(if is_tall { 0.001 } else { 1.0 });
    let [width, height, range] =
        [bearings.width, bearings.height, bearings.range].map(|x| x * unit as f32);
    if width > OUTDOORS && !bearings.has_ceiling {
        return Err(Setting::Street);
    }
    let is_close = bearings.sees_from_viewpoint && range < CLOSE && bearings.support_share > 0.25;
    let is_small = width < MIN_WIDTH || height < *HEIGHT.start();
    match (stated, is_tall) {
        (None, true)
            if !(is_close && range > NEAREST) && (is_small || !HEIGHT.contains(&height)) =>
        {
            Err(Setting::Unit(bearings.height))
        }
        _ if is_close || is_small => Err(Setting::Support),
        // A scanner in a small room is near to its desks too.
        _ if !bearings.has_ceiling && bearings.is_close_view(unit as f32) => Err(Setting::Support),
        _ => Ok(unit),
    }
}
