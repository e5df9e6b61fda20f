//! Non-maximum suppression.

use rustc_hash::FxHashMap;

use super::Detection;

/// Keeps each box unless its footprint overlaps a better one's that was kept by more than `overlap`,
/// as intersection over union. The best come first.
pub fn suppress(mut boxes: Vec<Detection>, overlap: f64) -> Vec<Detection> {
    boxes.sort_by(|a, b| b.score.total_cmp(&a.score));
    let diagonals = boxes
        .iter()
        .map(|found| found.bounds.size[0].hypot(found.bounds.size[1]));
    let side = diagonals.fold(f64::MIN_POSITIVE, f64::max);
    let mut kept = FxHashMap::<[i64; 2], Vec<Detection>>::default();
    boxes.retain(|found| {
        let [x, y] = [0, 1].map(|axis| (found.bounds.center[axis] / side).floor() as i64);
        let squares = (0..9).map(|i| [x.wrapping_add(i / 3 - 1), y.wrapping_add(i % 3 - 1)]);
        let mut near = squares.filter_map(|square| kept.get(&square)).flatten();
        let is_alone = near.all(|better| better.bounds.footprint_overlap(&found.bounds) <= overlap);
        if is_alone {
            kept.entry([x, y]).or_default().push(*found);
        }
        is_alone
    });
    boxes
}
