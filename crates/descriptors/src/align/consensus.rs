//! One heading for each object, from the distance curves between objects.

use std::array::from_fn;

use rayon::prelude::*;

use super::spectrum::{Curve, HARMONICS, Spectrum, TURNS, peak, peak_angle};

/// An object's distances are measured against that to its neighbour of this rank.
const SCALE_RANK: usize = 7;
/// The references that are tried as the one that all others first follow.
const STARTS: usize = 16;
const MAX_SWEEPS: usize = 10;

/// Each object's heading in radians, up to one common angle. `references` are sorted indices.
pub fn headings(spectra: &[&Spectrum], references: &[usize]) -> Vec<f32> {
    let spectra = balanced(spectra);
    let curves = |object: usize| {
        let to = |&other: &usize| match other == object {
            true => [f32::INFINITY; TURNS],
            false => spectra[object].distances(&spectra[other]),
        };
        Vec::from_iter(references.iter().map(to))
    };
    let distances: Vec<_> = references.par_iter().map(|&i| curves(i)).collect();
    let scales = Vec::from_iter(distances.iter().map(|row| scale(row)));
    let mut votes: Vec<_> = (distances.into_par_iter())
        .map(|row| affinities(row, &scales))
        .collect();

    // A shape with many near copies gets no more say than a rare one.
    let strength = |row: &Vec<Curve>| row.iter().map(|curve| curve[peak(curve)]).sum::<f32>();
    let weights = Vec::from_iter(votes.iter().map(|row| (strength(row) + 1e-12).powf(-0.5)));
    for (row, &own) in votes.iter_mut().zip(&weights) {
        weigh(row, &weights, own);
    }

    let turns = agree(&votes);
    let heading = |object| match references.binary_search(&object) {
        Ok(i) => peak_angle(&tally(&votes[i], &turns)),
        Err(_) => {
            let mut row = affinities(curves(object), &scales);
            weigh(&mut row, &weights, 1.0);
            peak_angle(&tally(&row, &turns))
        }
    };
    (0..spectra.len()).into_par_iter().map(heading).collect()
}

/// Evens out the harmonics' strengths over the class. Otherwise a cabinet's four walls drown the
/// faint odd harmonics that tell its front from its back.
fn balanced(spectra: &[&Spectrum]) -> Vec<Spectrum> {
    let mut power = vec![[1e-5; HARMONICS]; spectra.first().map_or(0, |first| first.0.len())];
    for spectrum in spectra {
        for (power, [re, im]) in power.iter_mut().zip(&spectrum.0) {
            *power = from_fn(|k| power[k] + (re[k] * re[k] + im[k] * im[k]) / spectra.len() as f32);
        }
    }
    let gains = Vec::from_iter(power.iter().map(|ring| ring.map(|p: f32| p.powf(-0.4))));
    let balance = |spectrum: &&Spectrum| {
        let rings = spectrum.0.iter().zip(&gains);
        let rings = rings.map(|(ring, gain)| ring.map(|part| from_fn(|k| part[k] * gain[k])));
        Spectrum(rings.collect())
    };
    spectra.iter().map(balance).collect()
}

/// How far an object's near neighbours are, each at its best turn.
fn scale(distances: &[Curve]) -> f32 {
    let least = |curve: &Curve| curve.iter().copied().fold(f32::INFINITY, f32::min);
    let mut least = Vec::from_iter(distances.iter().map(least).filter(|d| d.is_finite()));
    least.sort_by(f32::total_cmp);
    least.truncate(SCALE_RANK + 1);
    least.last().map_or(1.0, |distance| distance.max(1e-2))
}

/// Turns an object's distances to the references into votes, which fall off about as exp(-3d).
fn affinities(mut distances: Vec<Curve>, scales: &[f32]) -> Vec<Curve> {
    let own = scale(&distances);
    for (curve, other) in distances.iter_mut().zip(scales) {
        let rate = 0.5 / (own * other).sqrt();
        *curve = curve.map(|distance| (1.0 + rate * distance).recip().powi(8));
    }
    distances
}

fn weigh(votes: &mut [Curve], weights: &[f32], own: f32) {
    for (curve, weight) in votes.iter_mut().zip(weights) {
        *curve = curve.map(|vote| vote * weight * own);
    }
}

/// The support for each heading of one object, from references that have these turns.
fn tally(votes: &[Curve], turns: &[usize]) -> Curve {
    let mut sum = [0.0; TURNS];
    for (curve, &turn) in votes.iter().zip(turns) {
        let (wrapped, rest) = sum.split_at_mut(turn);
        for (part, votes) in [(rest, &curve[..]), (wrapped, &curve[TURNS - turn..])] {
            part.iter_mut().zip(votes).for_each(|(sum, v)| *sum += v);
        }
    }
    sum
}

/// The references' turns with the most support, by coordinate ascent from several starts.
fn agree(votes: &[Vec<Curve>]) -> Vec<usize> {
    let ascend = |leader: usize| {
        let mut turns = Vec::from_iter(votes.iter().map(|row| peak(&row[leader])));
        let mut support = 0.0_f32;
        for _ in 0..MAX_SWEEPS {
            let before = turns.clone();
            support = 0.0;
            for (object, row) in votes.iter().enumerate() {
                let sum = tally(row, &turns);
                turns[object] = peak(&sum);
                support += sum[turns[object]];
            }
            if turns == before {
                break;
            }
        }
        (support, turns)
    };
    let starts = votes.len().min(STARTS);
    let leaders = (0..starts).into_par_iter();
    let outcomes: Vec<_> = leaders.map(|i| ascend(i * votes.len() / starts)).collect();
    let best = outcomes.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, turns)| turns).unwrap_or_default()
}
