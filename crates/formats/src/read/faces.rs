//! Polygons, cut into triangles.

use std::ops::Range;

use earcut::Earcut;

use super::MAX_ELEMENTS;
use crate::Positions;
use crate::error::{Cause, Result};

/// The most corners of a polygon that is not convex: cutting one takes more than linear time.
const MAX_CONCAVE_CORNERS: usize = 10_000;

/// Faces as they are read, which may be before their vertices.
#[derive(Default)]
pub struct Faces {
    /// Each polygon as a fan about its first corner, which is right if it is convex.
    triangles: Vec<[u32; 3]>,
    /// The fans of more than one triangle.
    fans: Vec<Range<u32>>,
}

/// An index that counts from 0, checked.
#[inline]
pub fn corner(index: i64, vertices: u64) -> Result<u32, Cause> {
    match u32::try_from(index) {
        Ok(corner) if u64::from(corner) < vertices => Ok(corner),
        _ => Err(Cause::IndexOutOfRange {
            index,
            vertices,
            first: 0,
        }),
    }
}

impl Faces {
    pub fn with_capacity(triangles: usize) -> Self {
        Self {
            triangles: Vec::with_capacity(triangles),
            fans: Vec::new(),
        }
    }

    /// Adds a polygon. One or two corners make no surface, and add nothing.
    #[inline]
    pub fn push(&mut self, corners: &[u32]) -> Result<()> {
        let start = self.triangles.len();
        self.triangles.extend(
            corners
                .windows(2)
                .skip(1)
                .map(|edge| [corners[0], edge[0], edge[1]]),
        );
        let count = self.triangles.len() as u64;
        if count > MAX_ELEMENTS {
            return Err(Cause::TooMany {
                what: "triangles",
                count,
                limit: MAX_ELEMENTS,
            }
            .into());
        }
        if corners.len() > 3 {
            self.fans.push(start as u32..count as u32);
        }
        Ok(())
    }

    /// Gives n − 2 triangles for n corners, wound like their polygon and covering just its area.
    pub fn triangulate(mut self, positions: &Positions) -> Result<Vec<[u32; 3]>> {
        let mut cutter = Earcut::new();
        let (mut corners, mut outline, mut ears) = (Vec::new(), Vec::new(), Vec::<u32>::new());
        for fan in self.fans {
            let fan = &mut self.triangles[fan.start as usize..fan.end as usize];
            corners.clear();
            corners.extend([fan[0][0], fan[0][1]]);
            corners.extend(fan.iter().map(|triangle| triangle[2]));
            flatten(&corners, positions, &mut outline);
            let folds = outline
                .windows(2)
                .any(|edge| turn(outline[0], edge[0], edge[1]) < 0.0);
            if !folds
                || !outline
                    .as_flattened()
                    .iter()
                    .all(|value| value.abs() < 1e100)
            {
                continue;
            }
            if corners.len() > MAX_CONCAVE_CORNERS {
                let (count, limit) = (corners.len() as u64, MAX_CONCAVE_CORNERS as u64);
                return Err(Cause::TooMany {
                    what: "corners in a concave face",
                    count,
                    limit,
                }
                .into());
            }
            cutter.earcut(outline.iter().copied(), &[], &mut ears);
            // Corners that lie in a line make no ear: their triangles have no area.
            fan.fill([corners[0]; 3]);
            for (triangle, ear) in fan.iter_mut().zip(ears.as_chunks::<3>().0) {
                let [a, b, c] = ear.map(|index| index as usize);
                let order = if turn(outline[a], outline[b], outline[c]) < 0.0 {
                    [a, c, b]
                } else {
                    [a, b, c]
                };
                *triangle = order.map(|index| corners[index]);
            }
        }
        Ok(self.triangles)
    }
}

/// Projects a polygon along the axis nearest its normal, so that it runs anticlockwise.
fn flatten(corners: &[u32], positions: &Positions, outline: &mut Vec<[f64; 2]>) {
    let first = positions.at(corners[0] as usize);
    let project = |corner: u32, (u, v): (usize, usize)| {
        let point = positions.at(corner as usize);
        [point[u] - first[u], point[v] - first[v]]
    };
    let area = |plane| -> f64 {
        corners
            .windows(2)
            .map(|edge| turn([0.0; 2], project(edge[0], plane), project(edge[1], plane)))
            .sum()
    };
    let mut widest = ((0, 1), 0.0);
    for (u, v) in [(0, 1), (1, 2), (2, 0)] {
        let area = area((u, v));
        if area.abs() > widest.1 {
            widest = (if area > 0.0 { (u, v) } else { (v, u) }, area.abs());
        }
    }
    outline.clear();
    outline.extend(corners.iter().map(|&corner| project(corner, widest.0)));
}

/// Twice the area of a triangle, positive if it runs anticlockwise.
fn turn(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}
