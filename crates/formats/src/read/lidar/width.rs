//! How many bare floats make a point, and what those after x, y and z are.
//!
//! A file's size allows several widths more often than not. Two signs settle it. At the right
//! width the further columns are of another kind than coordinates: a normal, a byte, a share. And
//! the values' distribution repeats with that period, since x, y and z are rarely spread alike.

use std::ops::RangeInclusive;

use super::sample::{Sample, is_distance};
use crate::read::columns::{finite, is_byte, is_normal};
use crate::read::roles::{COLOR, NORMAL, Roles};

/// The widths that are recognised.
const WIDTHS: RangeInclusive<usize> = 3..=10;

/// The periods that are looked for. A lidar that fires its lasers in turn repeats at a multiple of its width.
const PERIODS: RangeInclusive<usize> = 3..=16;

/// The values are sorted into this many equally full bins to compare their distributions.
const BINS: usize = 8;

/// In fewer rows than this, a coordinate may keep one sign by chance.
const MANY_ROWS: usize = 12;

/// Two columns whose [`gap`] is under this may be the same coordinate of alternate points.
const ALIKE: f64 = 0.35;

type Test = fn(f64) -> bool;

/// Kinds of column that a measured coordinate is not of by chance.
const STEPPED: [Test; 2] = [|value| value.fract() == 0.0, is_byte_share];

/// Kinds that it may be of: a share, and one sign.
const RANGES: [Test; 3] = [
    |value| (0.0..=1.0).contains(&value),
    |value| value >= 0.0,
    |value| value <= 0.0,
];

/// The width of a file of `count` values, unless they leave it open. It need not divide `count`,
/// for the file may be cut short.
pub fn of(sample: &Sample, count: u64) -> Option<u8> {
    let evidence = Evidence::new(sample);
    let strongest = |widths: &mut dyn Iterator<Item = usize>| {
        let weighed = widths.map(|width| (width, evidence.for_period(width)));
        weighed.max_by(|a, b| a.1.total_cmp(&b.1))
    };
    let period = strongest(&mut { PERIODS })
        .filter(|&(_, weight)| weight > 0.0)
        .map(|(period, _)| period);
    let agrees = |width: usize| {
        period.is_none_or(|period| period.is_multiple_of(width) || width.is_multiple_of(period))
    };
    let divides = |width: usize| count.is_multiple_of(width as u64);

    let mut suited =
        WIDTHS.filter(|&width| agrees(width) && has_attributes(&sample.columns(width)));
    let width = match (strongest(&mut suited), period) {
        (Some((width, _)), _) => width,
        (None, Some(period)) => shortest_repeat(&sample.columns(period))?,
        // Only coordinates are spread exactly as coordinates are, but a share might look like positive ones.
        (None, None) => {
            let is_signed = sample.values().any(|(_, value)| value < 0.0);
            let has_rival = divides(4) || divides(5);
            (count > 3 && divides(3) && (is_signed || !has_rival)).then_some(3)?
        }
    };
    let is_sane = |column: &Vec<f64>| !column.is_empty() && finite(column).all(is_distance);
    sample.columns(width)[..NORMAL]
        .iter()
        .all(is_sane)
        .then_some(width as u8)
}

/// x, y and z come first. Three unit columns are a normal, and the first column that is neither
/// that nor a colour is the intensity.
pub fn roles(columns: &[Vec<f64>]) -> Roles {
    let normal = find_normal(columns);
    let rest = others(columns.len(), normal);
    let is_colour =
        |&column: &usize| is_byte(&columns[column]) || all(&columns[column], is_byte_share);
    let is_coloured = rest.len() == 3 && rest.iter().all(is_colour);
    // PCL pads x, y and z with a 1.
    let is_padding = |column: usize| rest.len() > 1 && all(&columns[column], |value| value == 1.0);
    let intensity = rest.iter().copied().find(|&column| !is_padding(column));
    let intensity = intensity.filter(|&column| !is_coloured && all(&columns[column], is_distance));
    let color = (is_coloured && rest[2] == rest[0] + 2).then(|| rest[0]);
    let roles = Roles::from_column(0, intensity);
    roles.with_three(NORMAL, normal).with_three(COLOR, color)
}

/// Whether there are columns after x, y and z, each of a kind that those are not all of, and they
/// are not just the next point's.
fn has_attributes(columns: &[Vec<f64>]) -> bool {
    let width = columns.len();
    let kinds = match columns[0].len() {
        0 => return false,
        1..MANY_ROWS => [&STEPPED[..], &RANGES[..1]].concat(),
        _ => [&STEPPED[..], &RANGES[..]].concat(),
    };
    let sets_apart = |kinds: &[Test], column: usize, coordinates: &[Vec<f64>]| {
        kinds.iter().any(|&kind| {
            all(&columns[column], kind) && !coordinates.iter().all(|values| all(values, kind))
        })
    };
    let normal = find_normal(columns).filter(|_| !is_normal(columns, 0));
    let is_attribute = |column| sets_apart(&kinds, column, &columns[..NORMAL]);
    let is_no_point = |first: usize| {
        (0..NORMAL).any(|axis| {
            let differs = |kinds| sets_apart(kinds, first + axis, &columns[axis..=axis]);
            differs(&STEPPED)
                || differs(&kinds) && gap(&columns[axis], &columns[first + axis]) > ALIKE
        })
    };
    width > NORMAL
        && others(width, normal).into_iter().all(is_attribute)
        && (normal.is_some() || parts(width).all(is_no_point))
}

/// The narrower widths of which several points would fill this one.
fn parts(width: usize) -> impl Iterator<Item = usize> {
    (NORMAL..width).filter(move |&part| width.is_multiple_of(part))
}

/// The width of the points that one period is made of. `None` if it could be several points or one.
fn shortest_repeat(columns: &[Vec<f64>]) -> Option<usize> {
    let period = columns.len();
    // Colours can be much like positive coordinates, and the lasers of a lidar differ in range.
    let is_signed = columns.iter().flatten().any(|&value| value < 0.0);
    let (tolerance, axes) = if is_signed { (ALIKE, 2) } else { (0.15, 3) };
    let is_point = |first: usize| {
        (0..NORMAL)
            .filter(|&axis| gap(&columns[axis], &columns[first + axis]) < tolerance)
            .count()
            >= axes
    };
    if parts(period).next().is_none() {
        return WIDTHS.contains(&period).then_some(period);
    }
    let repeats = |&width: &usize| (width..period).step_by(width).all(is_point);
    parts(period)
        .find(repeats)
        .filter(|&width| parts(width).next().is_none())
}

/// Each finite value's index in the file, and its bin.
struct Evidence(Vec<(u64, usize)>);

impl Evidence {
    fn new(sample: &Sample) -> Self {
        let values = Vec::from_iter(sample.values().filter(|(_, value)| value.is_finite()));
        let sorted = sorted(values.iter().map(|&(_, value)| value));
        let edges = Vec::from_iter(
            (1..BINS).filter_map(|bin| sorted.get(bin * sorted.len() / BINS).copied()),
        );
        let bin = |value: f64| edges.iter().filter(|&&edge| edge <= value).count();
        Self(
            values
                .into_iter()
                .map(|(index, value)| (index, bin(value)))
                .collect(),
        )
    }

    /// How much better a histogram for each column describes the values than one for all, by the
    /// Bayesian information criterion. It is positive if the columns really differ.
    fn for_period(&self, period: usize) -> f64 {
        let mut counts = vec![[0.0; BINS]; period];
        for &(index, bin) in &self.0 {
            counts[(index % period as u64) as usize][bin] += 1.0;
        }
        let pooled = std::array::from_fn(|bin| counts.iter().map(|column| column[bin]).sum());
        let log_likelihood = |counts: &[f64; BINS]| {
            let total: f64 = counts.iter().sum();
            let filled = counts.iter().filter(|&&count| count > 0.0);
            filled
                .map(|count| count * (count / total).ln())
                .sum::<f64>()
        };
        let gain = counts.iter().map(log_likelihood).sum::<f64>() - log_likelihood(&pooled);
        2.0 * gain - ((period - 1) * (BINS - 1)) as f64 * (self.0.len().max(1) as f64).ln()
    }
}

/// The Kolmogorov-Smirnov distance between two columns: 0 if they are spread alike, 1 if they lie apart.
fn gap(first: &[f64], second: &[f64]) -> f64 {
    let [first, second] = [first, second].map(|column| sorted(finite(column)));
    let share = |column: &[f64], edge: f64| {
        column.partition_point(|&value| value <= edge) as f64 / column.len() as f64
    };
    let gaps = first
        .iter()
        .chain(&second)
        .map(|&edge| (share(&first, edge) - share(&second, edge)).abs());
    gaps.fold(0.0, f64::max)
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    values
}

fn find_normal(columns: &[Vec<f64>]) -> Option<usize> {
    // A constant, such as padding with 1, 0, 0, is none.
    let varies = |column: &Vec<f64>| column.iter().any(|&value| value != column[0]);
    (NORMAL..columns.len()).find(|&first| {
        is_normal(columns, first)
            && (columns.len() == 6 || columns[first..first + 3].iter().any(varies))
    })
}

/// The columns after x, y and z, but for the normal's.
fn others(width: usize, normal: Option<usize>) -> Vec<usize> {
    (NORMAL..width)
        .filter(|column| normal.is_none_or(|first| !(first..first + 3).contains(column)))
        .collect()
}

fn all(column: &[f64], test: Test) -> bool {
    finite(column).all(test)
}

/// A byte divided by 255, as colours often are.
fn is_byte_share(value: f64) -> bool {
    (0.0..=1.0).contains(&value) && (255.0 * value - (255.0 * value).round()).abs() < 1e-4
}
