//! Sydney's model-labelled headings: how they are derived, and the committed copy.
//!
//! On one-sided scans the general alignment matches the sides that the sensor saw, and so cannot
//! tell front from back. Each object's long axis is fitted instead (see `docs/alignment.md`).

use gestalt3d_descriptors::Alignment;
use gestalt3d_geometry::Point;

use super::footprint::{box_heading, plate_heading};

/// What `experiments align sydney` prints, with commas for its tabs.
/// A link to `datasets/sydney-headings.csv`, which packaging follows.
const LABELS: &str = include_str!("sydney-headings.csv");

/// The heading of an object of the folds, such as `car.77.10974.bin`, in radians anticlockwise about
/// z, which is up. At 0 it is long along y, so mirroring along x negates the heading.
pub fn sydney_heading(name: &str) -> Option<f32> {
    let [_, _, degrees, _] = rows().find(|row| row[0] == name)?;
    degrees.parse().ok().map(f32::to_radians)
}

/// How many of 18 equal turns of a class get different labels. It is 1 for an unknown class.
pub fn sydney_orientations(class: &str) -> usize {
    let row = rows().find(|row| row[1] == class);
    row.and_then(|row| row[3].parse().ok()).unwrap_or(1)
}

fn rows() -> impl Iterator<Item = [&'static str; 4]> {
    let fields = |line: &'static str| Vec::from_iter(line.split(',')).try_into().ok();
    LABELS.lines().skip(1).filter_map(fields)
}

/// Headings up to a half turn. A class without a dependable axis has one orientation, at 0.
pub(super) fn derive(class: &str, clouds: &[Vec<Point>], rotations: usize) -> Alignment {
    let halved = rotations / if rotations.is_multiple_of(2) { 2 } else { 1 };
    let (heading, orientations): (fn(&[Point]) -> f32, _) = match class {
        "4wd" | "building" | "bus" | "car" | "truck" | "ute" | "van" => (box_heading, halved),
        "traffic_sign" => (plate_heading, halved),
        _ => (|_| 0.0, 1),
    };
    let heading = |cloud: &Vec<_>| {
        if cloud.is_empty() {
            0.0
        } else {
            heading(cloud)
        }
    };
    Alignment {
        headings: clouds.iter().map(heading).collect(),
        orientations,
    }
}
