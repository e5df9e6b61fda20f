//! The points that belong to a plane as a sensor sees it: noisier with range, and a little warped.

use rustc_hash::FxHashMap;

use crate::{
    Plane, Point, Result,
    grid::downsample::{cells_of, number_cells},
    leveling,
    search::spacing::quantile,
    transform,
};

/// A plane is measured in squares of this many spacings, from one point in so many.
const SQUARE: f32 = 24.0;
const STEP: usize = 5;
/// The steepest warp, as a rise over a run.
const WARP: f32 = 0.06;
/// The skin stays within this many times its usual thickness of the plane.
const REACH: f32 = 12.0;

/// The middle of a square's points, and how far under that they dip, where no object is.
#[derive(Clone, Copy)]
struct Square {
    level: f32,
    dip: f32,
}

fn strike_under(plane: Plane, height: f32, points: &[Point], clear: &mut [bool]) {
    for (clear, &point) in clear.iter_mut().zip(points) {
        *clear &= plane.height(point) > height;
    }
}

/// Strikes out the points on and behind a plane whose points have this standard deviation, or else
/// up to the user's `clearance`.
pub(super) fn strike(
    plane: Plane,
    noise: f32,
    spacing: f32,
    clearance: Option<f32>,
    points: &[Point],
    clear: &mut [bool],
) -> Result<()> {
    if let Some(height) = clearance {
        strike_under(plane, height, points, clear);
        return Ok(());
    }
    let (usual, level) = (
        (2.0 * noise).max(spacing),
        leveling(plane.normal.map(f64::from))?,
    );
    let is_near = |point: Point| plane.height(point).abs() <= REACH * usual;
    let squares_of = |points: &[Point]| -> Result<_> {
        let cells = cells_of(&transform(points, level), SQUARE * spacing)?;
        Ok(cells.into_iter().map(|[x, y, _]| [x, y, 0]))
    };
    let some = Vec::from_iter(
        points
            .iter()
            .step_by(STEP)
            .copied()
            .filter(|&point| is_near(point)),
    );
    let (owners, places) = number_cells(squares_of(&some)?);
    let mut heights = vec![Vec::new(); places.len()];
    for (&point, owner) in some.iter().zip(owners) {
        heights[owner as usize].push(plane.height(point));
    }
    let squares = places
        .into_iter()
        .zip(heights)
        .filter_map(|(place, heights)| {
            let level = quantile(heights.clone(), 0.5)?;
            Some((
                place,
                Square {
                    level,
                    dip: level - quantile(heights, 0.05)?,
                },
            ))
        });
    let tops = tops(squares.collect(), usual, WARP * SQUARE * spacing);

    strike_under(plane, usual, points, clear);
    let doubtful = Vec::from_iter((0..points.len()).filter(|&i| clear[i] && is_near(points[i])));
    let places = squares_of(&Vec::from_iter(doubtful.iter().map(|&i| points[i])))?;
    for (i, place) in doubtful.into_iter().zip(places) {
        clear[i] = tops
            .get(&place)
            .is_none_or(|&top| plane.height(points[i]) > top);
    }
    Ok(())
}

/// The skin's height in each square that it reaches. It spreads from the squares that lie on the plane
/// by steps of up to `rise`, and covers the squares next to its own, where objects may stand.
fn tops(mut free: FxHashMap<[i32; 3], Square>, usual: f32, rise: f32) -> FxHashMap<[i32; 3], f32> {
    let mut front = Vec::from_iter(free.extract_if(|_, square| square.level.abs() < usual / 2.0));
    let mut tops = FxHashMap::default();
    while let Some(([x, y, _], Square { level, dip })) = front.pop() {
        let top = level + (2.0 * dip).max(usual);
        for place in (0..9).map(|i| [x + i / 3 - 1, y + i % 3 - 1, 0]) {
            let (sum, count) = tops.entry(place).or_insert((0.0, 0.0));
            (*sum, *count) = (*sum + top, *count + 1.0);
            let is_even = |next: &Square| {
                (next.level - level).abs() < rise && next.dip <= (2.0 * dip).max(rise)
            };
            if free.get(&place).is_some_and(is_even) {
                front.extend(free.remove_entry(&place));
            }
        }
    }
    tops.into_iter()
        .map(|(place, (sum, count))| (place, sum / count))
        .collect()
}
