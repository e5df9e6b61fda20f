//! The mirror plane and the rotational symmetry of objects that share a pose.

use std::array::from_fn;

use rayon::prelude::*;

use super::rings::Rings;
use super::spectrum::{Curve, HARMONICS, TURNS, peak_angle, synthesize};

/// A turn changes a class's look if it takes the median object this many times as far from its
/// nearest fellow.
const DIFFERENT: f32 = 1.2;

/// The angle by which the class's best mirror plane is turned from x = 0.
pub fn mirror_plane(posed: &[Rings]) -> f32 {
    // Mirroring along x conjugates a harmonic and negates the odd ones. So this is the series of
    // the summed spectrum's match with its mirror image, which peaks at twice the plane's angle.
    let [mut real, mut imaginary] = [[0.0; HARMONICS]; 2];
    for ring in 0..posed.first().map_or(0, |first| first.spectrum.0.len()) {
        for k in 0..HARMONICS {
            let sum = |part: usize| posed.iter().map(|o| o.spectrum.0[ring][part][k]).sum();
            let [re, im]: [f32; 2] = from_fn(sum);
            let sign = if k % 2 == 0 { -1.0 } else { 1.0 };
            real[k] += sign * (re * re - im * im);
            imaginary[k] += sign * 2.0 * re * im;
        }
    }
    peak_angle(&synthesize(&[real, imaginary])) / 2.0
}

/// How many of `rotations` equal turns look different.
pub fn orientations(posed: &[Rings], rotations: usize) -> usize {
    let curves: Vec<_> = (0..posed.len())
        .into_par_iter()
        .map(|object| estrangement(posed, object))
        .collect();
    let same = |turn: usize| {
        let different = curves.iter().filter(|curve| curve[turn] > DIFFERENT);
        2 * different.count() <= curves.len()
    };
    if (0..TURNS).all(same) {
        return 1;
    }
    let repeats = |&order: &usize| {
        rotations.is_multiple_of(order) && (1..order).all(|step| same(step * TURNS / order))
    };
    rotations / [4, 2].into_iter().find(repeats).unwrap_or(1)
}

/// At each turn, an object's distance to its nearest fellow, over that when it is not turned.
/// An object alone is compared with itself. No distance counts as less than the sampling noise.
fn estrangement(posed: &[Rings], object: usize) -> Curve {
    let Rings { spectrum, noise } = &posed[object];
    let mut nearest = [f32::INFINITY; TURNS];
    for other in (0..posed.len()).filter(|&other| other != object || posed.len() == 1) {
        let distances = spectrum.distances(&posed[other].spectrum);
        nearest = from_fn(|turn| nearest[turn].min(distances[turn]));
    }
    // The median of a few objects averages out little chance, so they need a wider margin.
    let floor = (noise * (1.0 + 1.0 / posed.len() as f32)).max(f32::EPSILON);
    nearest.map(|distance| distance / nearest[0].max(floor))
}
