//! How large a scene's things really are.

use std::ops::Range;

/// In metres: the radius of a scene, and that of a table for one that fits no usual unit.
const RADIUS: Range<f32> = 0.08..12.0;
const TABLE: f32 = 0.5;
/// A scene with a larger radius than this is in millimetres, not in centimetres.
const MILLIMETRES: f32 = 250.0;

/// The metres in one unit of a scene with this `radius`: metres, centimetres or millimetres.
pub(super) fn likely_unit(radius: f32) -> f32 {
    let unit = match radius {
        _ if radius < RADIUS.end => 1.0,
        ..MILLIMETRES => 0.01,
        _ => 0.001,
    };
    match RADIUS.contains(&(radius * unit)) {
        true => unit,
        false => TABLE / radius.max(f32::MIN_POSITIVE),
    }
}
