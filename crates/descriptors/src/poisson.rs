//! Drawing points by weight, with the surroundings of earlier draws excluded.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{Error, Result};

/// How many excluded points may be drawn in a row before the urn is rid of them.
const PATIENCE: usize = 12;

/// Points with the running sum of their weights.
#[derive(Default)]
struct Urn {
    points: Vec<u32>,
    running: Vec<f64>,
}

/// Draws among the points that are not excluded, and starts afresh when none is left.
pub(crate) struct PoissonSampler<'a> {
    weights: &'a [f32],
    excluded: Vec<bool>,
    /// Every point with a positive weight.
    full: Urn,
    /// Those that were left when it was last thinned. Empty while `full` serves.
    thinned: Urn,
    random: Pcg64Mcg,
}

impl Urn {
    fn new(weights: &[f32], mut points: Vec<u32>, keep: impl Fn(usize) -> bool) -> Self {
        let mut kept = 0;
        for i in 0..points.len() {
            points[kept] = points[i];
            kept += usize::from(keep(points[i] as usize));
        }
        points.truncate(kept);
        let mut total = 0.0;
        let add = |&point: &u32| {
            total += f64::from(weights[point as usize]);
            total
        };
        Self {
            running: points.iter().map(add).collect(),
            points,
        }
    }

    fn draw(&self, random: &mut Pcg64Mcg) -> u32 {
        let target = (1.0 - random.random::<f64>()) * self.running[self.running.len() - 1];
        self.points[self.running.partition_point(|&sum| sum < target)]
    }
}

impl<'a> PoissonSampler<'a> {
    pub(crate) fn new(weights: &'a [f32], seed: u64) -> Result<Self> {
        if let Some(index) = weights
            .iter()
            .position(|weight| !(0.0..f32::INFINITY).contains(weight))
        {
            return Err(Error::Weight { index });
        }
        let full = Urn::new(weights, (0..weights.len() as u32).collect(), |i| {
            weights[i] > 0.0
        });
        if full.points.is_empty() {
            return Err(Error::NoWeight);
        }
        Ok(Self {
            weights,
            excluded: vec![false; weights.len()],
            full,
            thinned: Urn::default(),
            random: Pcg64Mcg::seed_from_u64(seed),
        })
    }

    pub(crate) fn draw(&mut self) -> u32 {
        loop {
            let urn = if self.thinned.points.is_empty() {
                &self.full
            } else {
                &self.thinned
            };
            for _ in 0..PATIENCE {
                let point = urn.draw(&mut self.random);
                if !std::mem::replace(&mut self.excluded[point as usize], true) {
                    return point;
                }
            }
            self.thinned = Urn::new(self.weights, urn.points.clone(), |i| !self.excluded[i]);
            if self.thinned.points.is_empty() {
                self.full
                    .points
                    .iter()
                    .for_each(|&point| self.excluded[point as usize] = false);
            }
        }
    }

    pub(crate) fn exclude(&mut self, points: &[u32]) {
        points
            .iter()
            .for_each(|&point| self.excluded[point as usize] = true);
    }
}
