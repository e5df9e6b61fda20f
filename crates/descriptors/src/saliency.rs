//! L-SHOT's attention: points are salient where neighbouring normals meet at rare angles.

use gestalt3d_geometry::{Coordinates, Error, Local, Point, nearest_neighbors};

use crate::Result;

/// The histogram's bins, of 5° each from 0° to 90°.
const BINS: usize = 18;

/// The probability of drawing each point as a patch's centre. The probabilities sum to one.
///
/// The angles between each normal and those of its `neighbors` nearest points (counting itself,
/// as normals do) go into one histogram. Signs are ignored, since a flipped normal is no feature.
/// With `u` one over the number of bins in use, an angle whose bin holds a share `p` scores
/// `max(u - p, 0)`, and a point scores the sum over its neighbours. The result is the mean of the
/// scores' distribution and the uniform one.
///
/// NaN normals score nothing. Where nothing scores, as on a plane, the result is uniform.
pub fn saliency(
    points: &[impl Coordinates],
    normals: &[impl Coordinates],
    neighbors: usize,
) -> Result<Vec<f32>> {
    local_saliency(
        &Local::new(points)?.points,
        &Local::directions(normals),
        neighbors,
    )
}

fn local_saliency(points: &[Point], normals: &[Point], neighbors: usize) -> Result<Vec<f32>> {
    Error::check_length("normals", normals.len(), points.len())?;
    let nearest = nearest_neighbors(points, neighbors)?;
    let width = neighbors.min(points.len()).max(1);
    let edges: [f32; BINS - 1] =
        std::array::from_fn(|i| (90.0 * (i + 1) as f32 / BINS as f32).to_radians().cos());

    // The extra bin takes the pairs that have no angle.
    let mut counts = [0_usize; BINS + 1];
    let mut bins = Vec::with_capacity(nearest.len());
    for (index, (row, a)) in nearest.chunks(width).zip(normals).enumerate() {
        for &other in row {
            let b = normals[other as usize];
            let cosine = (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]).abs();
            let bin = edges.iter().filter(|&&edge| cosine <= edge).count();
            let bin = if other as usize != index && cosine.is_finite() {
                bin
            } else {
                BINS
            };
            counts[bin] += 1;
            bins.push(bin as u8);
        }
    }

    let rarity = rarity(&counts[..BINS]);
    let score = |row: &[u8]| row.iter().map(|&bin| rarity[usize::from(bin)]).sum::<f64>();
    let total: f64 = counts
        .iter()
        .zip(rarity)
        .map(|(&count, rarity)| count as f64 * rarity)
        .sum();
    let uniform = 1.0 / points.len() as f64;
    let probability = |row| {
        if total > 0.0 {
            0.5 * (score(row) / total + uniform)
        } else {
            uniform
        }
    };
    Ok(bins
        .chunks(width)
        .map(|row| probability(row) as f32)
        .collect())
}

/// How far each bin's share falls short of an even one.
fn rarity(counts: &[usize]) -> [f64; BINS + 1] {
    let total = counts.iter().sum::<usize>() as f64;
    let even = 1.0 / counts.iter().filter(|&&count| count > 0).count() as f64;
    std::array::from_fn(|bin| match counts.get(bin) {
        Some(&count) if count > 0 => (even - count as f64 / total).max(0.0),
        _ => 0.0,
    })
}
