//! The faults of real depth cameras, in random amounts: ragged and rounded edges, shadows, holes,
//! ripples and steps.

use gestalt3d_geometry::{Camera, DepthImage};
use rand::Rng;

use crate::Random;

/// Smooth noise from −1 to 1, with knots this many pixels apart.
fn ripples([columns, rows]: [usize; 2], apart: usize, random: &mut Random) -> Vec<f32> {
    let mut line = || {
        let knots =
            Vec::from_iter((0..columns / apart + 2).map(|_| 2.0 * random.random::<f32>() - 1.0));
        let runs = knots.windows(2).flat_map(|ends| {
            (0..apart).map(|i| ends[0] + (ends[1] - ends[0]) * i as f32 / apart as f32)
        });
        Vec::from_iter(runs.take(columns))
    };
    let lines = Vec::from_iter((0..rows / apart + 2).map(|_| line()));
    let mut values = Vec::with_capacity(columns * rows);
    for row in 0..rows {
        let (share, ends) = ((row % apart) as f32 / apart as f32, &lines[row / apart..]);
        values.extend(
            ends[0]
                .iter()
                .zip(&ends[1])
                .map(|(a, b)| a + (b - a) * share),
        );
    }
    values
}

/// Averages each pixel with those within `radius` steps of a `stride`, unless they differ by more than `jump`.
fn smoothed(depths: &[f32], stride: usize, radius: usize, jump: f32) -> Vec<f32> {
    let (mut sums, mut counts) = (depths.to_vec(), vec![1.0; depths.len()]);
    for shift in (1..=radius).map(|step| step * stride) {
        let beside = depths
            .iter()
            .zip(&depths[2 * shift..])
            .zip(&depths[shift..]);
        for ((sum, count), ((a, b), own)) in sums[shift..]
            .iter_mut()
            .zip(&mut counts[shift..])
            .zip(beside)
        {
            let is_even = (a - own).abs().max((b - own).abs()) < jump && (a + b).is_finite();
            (*sum, *count) = if is_even {
                (*sum + a + b, *count + 2.0)
            } else {
                (*sum, *count)
            };
        }
    }
    sums.iter()
        .zip(counts)
        .map(|(sum, count)| sum / count)
        .collect()
}

/// Each pixel that gives a depth, with that and its label. The things are about `range` away.
pub fn measure(
    image: &DepthImage,
    camera: &Camera,
    range: f32,
    random: &mut Random,
) -> Vec<([usize; 2], f32, u16)> {
    let (size @ [columns, rows], focal) = (camera.size, camera.focal[0] as f32);
    let mut labels = vec![0; columns * rows];
    image
        .hits()
        .for_each(|hit| labels[hit.pixel[1] * columns + hit.pixel[0]] = hit.label as u16);
    let mut depths = image.depths().to_vec();
    let is_ideal = random.random_bool(0.2);
    if !is_ideal {
        let [across, down] = [(); 2].map(|()| ripples(size, random.random_range(2..6), random));
        let (ragged, swells) = (random.random_range(0.5..1.8), random.random_bool(0.5));
        let jump = range * random.random_range(0.012..0.04);
        let last = depths.len() - 2;
        let sources = Vec::from_iter((0..depths.len()).map(|i| {
            let moved = |noise: f32| (ragged * noise + 2.5) as usize;
            let own = (i + moved(across[i]) + moved(down[i]) * columns)
                .saturating_sub(2 * columns + 2)
                .clamp(columns, last - columns);
            let beside = [own - 1, own + 1, own - columns, own + columns].into_iter();
            beside
                .filter(|_| swells)
                .find(|&other| depths[other] < depths[own] - jump)
                .unwrap_or(own)
        }));
        (depths, labels) = sources
            .iter()
            .map(|&source| (depths[source], labels[source]))
            .unzip();
        let radius = random.random_range(1..=4);
        // A stereo or time-of-flight camera also leaves points in the air between surfaces.
        let (radius, blurred) = if random.random_bool(0.12) {
            (radius.min(2), 8.0 * jump)
        } else {
            (radius, jump)
        };
        depths = smoothed(
            &smoothed(&depths, 1, radius, blurred),
            columns,
            radius,
            blurred,
        );

        let (holes, holed) = (
            ripples(size, random.random_range(5..20), random),
            random.random_range(0.75..1.2),
        );
        let steepest = random.random_range(3.0..12.0) / focal;
        let baseline = focal * range * random.random_range(0.0..0.1);
        let (whole, loses_edges) = (depths.clone(), blurred == jump && random.random_bool(0.6));
        for row in 0..rows - 1 {
            // A projector beside the camera lights nothing behind what is nearer to it.
            let mut lit = f32::MAX;
            for (column, i) in (0..columns - 1)
                .rev()
                .map(|column| (column, row * columns + column))
            {
                let projected = column as f32 - baseline / whole[i];
                let slope = (whole[i + 1] - whole[i])
                    .abs()
                    .max((whole[i + columns] - whole[i]).abs());
                let is_steep = slope > steepest * whole[i] * (1.0 + 0.5 * across[i])
                    && (loses_edges || (slope < jump && blurred == jump));
                if projected > lit + 1.0 || is_steep || (holes[i] > holed && labels[i] > 0) {
                    depths[i] = f32::INFINITY;
                }
                lit = lit.min(projected);
            }
        }
    }
    // Each grows with the square of the depth, but no camera is used where it shows nothing.
    let worst = (1.2 / range).min(1.0).sqrt();
    let white = worst * random.random_range(0.0..if is_ideal { 0.005 } else { 0.002 });
    let [wavy, step] = [0.003, 0.004].map(|most| {
        if is_ideal {
            0.0
        } else {
            worst * random.random_range(0.0..most)
        }
    });
    let waves = ripples(size, random.random_range(3..14), random);
    let seen = (0..depths.len())
        .filter(|&i| depths[i].is_finite())
        .map(|i| {
            let [a, b] = [(); 2].map(|()| random.random::<f32>());
            let inverse = depths[i].recip() + white * (a - b) + wavy * waves[i];
            let inverse = if step > 0.001 {
                (inverse / step).round() * step
            } else {
                inverse
            };
            ([i % columns, i / columns], inverse.recip(), labels[i])
        });
    seen.collect()
}
