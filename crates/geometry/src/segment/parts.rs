//! Which voxels make one object.

use super::{Scene, Support, pick};
use crate::{NeighborSearch, Point, Result, euclidean_clusters, remove_outliers};

/// A voxel with fewer others within the tolerance is an outlier.
const MIN_NEIGHBORS: usize = 2;
/// A loose part joins an object within this many tolerances.
const LOOSE: f32 = 2.5;
/// A part has under this share of its object's voxels: one such as a handle, and one such as a leg.
const HANGING: f32 = 0.5;
const STANDING: f32 = 0.08;

/// Objects stand beside each other, while an object's own parts hide each other and leave gaps from
/// top to bottom. So heights count for less. Outdoors, trees hang over cars.
pub(super) fn cluster(level: &[Point], tolerance: f32, scene: &Scene) -> Result<Vec<Vec<u32>>> {
    let squash = match scene.support {
        Support::Plane => 0.2,
        Support::Ground => 0.6,
        _ => 1.0,
    };
    let kept = remove_outliers(level, tolerance, MIN_NEIGHBORS)?;
    let squashed = pick(level, &kept).into_iter();
    let squashed = Vec::from_iter(squashed.map(|[x, y, z]| [x, y, squash * z]));
    let mut clusters = euclidean_clusters(&squashed, tolerance)?;
    if scene.support == Support::Plane && clusters.len() > 1 {
        attach(&mut clusters, &squashed, tolerance, squash * tolerance)?;
    }
    Ok(clusters
        .iter()
        .map(|cluster| pick(&kept, cluster))
        .collect())
}

/// Empties each cluster into the nearest much larger one. A part hangs if that reaches `lower` than it.
/// The largest come first.
fn attach(
    clusters: &mut Vec<Vec<u32>>,
    voxels: &[Point],
    tolerance: f32,
    lower: f32,
) -> Result<()> {
    let (mut owners, mut feet) = (vec![0; voxels.len()], vec![f32::MAX; clusters.len()]);
    for (number, cluster) in clusters.iter().enumerate() {
        for &voxel in cluster {
            owners[voxel as usize] = number;
            feet[number] = voxels[voxel as usize][2].min(feet[number]);
        }
    }
    let (search, sizes) = (
        NeighborSearch::new(voxels)?,
        Vec::from_iter(clusters.iter().map(Vec::len)),
    );
    let share = |part: usize, whole: usize| sizes[part] as f32 / sizes[whole] as f32;
    let is_part_of = |part: usize, whole: usize| {
        let hangs = feet[part] > feet[whole] + lower;
        share(part, whole) < if hangs { HANGING } else { STANDING }
    };
    for part in (1..clusters.len())
        .rev()
        .take_while(|&part| share(part, 0) < HANGING)
    {
        let probes = clusters[part][..sizes[part]]
            .iter()
            .step_by(sizes[part].div_ceil(64));
        let near =
            probes.flat_map(|&voxel| search.within(voxels[voxel as usize], LOOSE * tolerance));
        let hosts = near.filter(|near| is_part_of(part, owners[near.index]));
        if let Some(host) = hosts.min_by(|a, b| a.distance_squared.total_cmp(&b.distance_squared)) {
            let voxels = std::mem::take(&mut clusters[part]);
            clusters[owners[host.index]].extend(voxels);
        }
    }
    clusters.retain(|cluster| !cluster.is_empty());
    Ok(())
}
