//! Scores with their 95% intervals, in percent.

use std::fmt;

use super::results::disagreements;
use crate::record::{INTERVAL, Record};

const Z: f64 = 1.96;
/// Student's t at 97.5%, from one degree of freedom. Past these, the last is a little too wide.
const T: [f64; 9] = [
    12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262,
];

/// A score, or a difference of two.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// What was measured.
    pub value: f64,
    /// The bottom of its interval.
    pub low: f64,
    /// The top of its interval.
    pub high: f64,
    /// The standard deviation over seeds, where there are several.
    pub deviation: Option<f64>,
}

impl Estimate {
    /// A result's figure: with its own interval, or Student's over several seeds, or else with Wilson's.
    pub fn of(record: &Record) -> Self {
        let seeds: Vec<_> = record.seeds.values().copied().collect();
        if let [Some(&low), Some(&high)] = INTERVAL.map(|end| record.secondary.get(end)) {
            Self {
                value: record.value,
                low,
                high,
                deviation: None,
            }
        } else if seeds.len() > 1 {
            Self::over_seeds(record.value, &seeds)
        } else {
            Self::wilson(record.value, record.data.scored)
        }
    }

    /// An accuracy on so many distinct objects. Scoring them again adds no evidence.
    pub fn wilson(value: f64, objects: usize) -> Self {
        let (share, z2) = (value / 100.0, Z * Z / objects.max(1) as f64);
        let half = (z2 * share * (1.0 - share) + z2 * z2 / 4.0).sqrt();
        let end = |half: f64| 100.0 * (share + z2 / 2.0 + half) / (1.0 + z2);
        Self {
            value,
            low: end(-half).max(0.0),
            high: end(half),
            deviation: None,
        }
    }

    fn over_seeds(value: f64, seeds: &[f64]) -> Self {
        let count = seeds.len() as f64;
        let mean = seeds.iter().sum::<f64>() / count;
        let squares: f64 = seeds.iter().map(|seed| (seed - mean) * (seed - mean)).sum();
        let deviation = (squares / (count - 1.0)).sqrt();
        let half = T[(seeds.len() - 2).min(T.len() - 1)] * deviation / count.sqrt();
        Self {
            value,
            low: value - half,
            high: value + half,
            deviation: Some(deviation),
        }
    }

    /// The lead over `other`, by Newcombe's method, for errors with this correlation.
    pub fn minus(self, other: Self, correlation: f64) -> Self {
        let join = |a: f64, b: f64| (a * a + b * b - 2.0 * correlation * a * b).max(0.0).sqrt();
        let value = self.value - other.value;
        Self {
            value,
            low: value - join(self.value - self.low, other.high - other.value),
            high: value + join(self.high - self.value, other.value - other.low),
            deviation: None,
        }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.deviation {
            Some(deviation) => write!(f, "{:.1} ± {deviation:.1}", self.value),
            None => write!(f, "{:.1} ({:.1} to {:.1})", self.value, self.low, self.high),
        }
    }
}

/// A difference, with its sign.
pub fn signed(value: f64) -> String {
    format!("{value:+.1}").replace('-', "−")
}

/// How alike two runs' errors are, where each figure is the share of the same objects that its
/// list of mistakes leaves. Hard objects fail in both, which narrows the interval of a difference.
pub fn correlation(pair: [&Record; 2]) -> Option<f64> {
    let objects = pair[0].data.scored as f64;
    let listed = |record: &Record| {
        let wrong = objects * (1.0 - record.value / 100.0);
        record.seeds.len() == 1 && (wrong - record.mistakes.len() as f64).abs() < 1e-6
    };
    let differing = disagreements(pair).filter(|_| pair.into_iter().all(listed))?;
    let only_first = differing
        .iter()
        .filter(|o| o.predicted[1] == o.class)
        .count();
    let [first, second] = pair.map(|record| record.mistakes.len() as f64);
    Some(phi(objects, first, second, first - only_first as f64))
}

/// The φ coefficient from counts of mistakes, with Newcombe's correction for continuity.
fn phi(objects: f64, first: f64, second: f64, both: f64) -> f64 {
    let margins = first * (objects - first) * second * (objects - second);
    let excess = objects * both - first * second;
    let corrected = if excess > 0.0 {
        (excess - objects / 2.0).max(0.0)
    } else {
        excess
    };
    if margins > 0.0 {
        corrected / margins.sqrt()
    } else {
        0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_between(estimate: Estimate, low: f64, high: f64) {
        let near = (estimate.low - low).abs() < 0.01 && (estimate.high - high).abs() < 0.01;
        assert!(near, "{estimate:?}");
    }

    #[test]
    fn intervals_match_cases_worked_by_hand() {
        // 0.5 ± 1.96 √(0.0025 + 0.000096) / 1.038416
        let half = Estimate::wilson(50.0, 100);
        assert_between(half, 40.38, 59.62);
        // 72 ± 4.303 · 2 / √3
        assert_between(
            Estimate::over_seeds(72.0, &[70.0, 72.0, 74.0]),
            67.03,
            76.97,
        );
        // ± 9.617 √2, and ± 9.617 √(2 - 2 · 0.5)
        assert_between(half.minus(half, 0.0), -13.60, 13.60);
        assert_between(half.minus(half, 0.5), -9.62, 9.62);
        // 56 of 70 is 69.18 to 87.70, and 48 of 80 is 49.05 to 70.04.
        let lead = Estimate::wilson(80.0, 70).minus(Estimate::wilson(60.0, 80), 0.0);
        assert_between(lead, 5.24, 33.39);
    }

    #[test]
    fn shared_mistakes_correlate() {
        // (100 · 15 - 20 · 20 - 50) / (20 · 80)
        assert_eq!(phi(100.0, 20.0, 20.0, 15.0), 0.65625);
        assert_eq!(phi(100.0, 20.0, 20.0, 0.0), -0.25);
        assert_eq!(phi(100.0, 0.0, 20.0, 0.0), 0.0);
    }
}
