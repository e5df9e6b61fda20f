//! From whatever a user has to a sample like those that the network trained on.

use gestalt3d_geometry::{Cloud, Point, Shape, downsample, quantile, sample_surface, transform};
use nalgebra::{Matrix3, Vector3};
use rand::seq::index;
use rustc_hash::FxHashSet;

use super::{Classifier, strays::Body};
use crate::{Error, Prepared, Result, random_stream};

/// Strays and crowded parts are sought among this many points, or the design's if that is more.
const CANDIDATES: usize = 8192;
/// The fewest distinct points to judge, and the fewest where size in metres helps.
const MIN_POINTS: usize = 64;
const MIN_METRIC_POINTS: usize = 12;
/// A shape is flat if its least spread is under this share of its greatest.
const FLAT: f32 = 2e-3;
/// No cell keeps over this many times the points of a typical one.
const CROWDED: f32 = 2.5;
/// The radii of objects that could be in metres.
const METRES: std::ops::RangeInclusive<f32> = 0.05..=40.0;
/// An object may be this many times larger or smaller than the examples of a taught class. That
/// allows for a partial view, and is under the ratio of an inch to a centimetre.
const SCALE: f32 = 2.5;

/// Why a shape gets no label.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Unclear {
    /// It has too few points.
    #[error("too small to judge: {found} distinct points, where the model needs {least}")]
    TooFewPoints {
        /// Its distinct points.
        found: usize,
        /// The fewest that the model takes.
        least: usize,
    },
    /// Its points lie on one plane or one line.
    #[error("too flat to judge: the points lie on one plane or line")]
    Flat,
    /// The model uses size, and no object that it knows is near this one's.
    #[error(
        "too large or too small to judge: {0} units across, where the model expects an object in metres"
    )]
    Size(f32),
    /// The model was taught sizes, and this object is so many times the nearest of them.
    #[error(
        "too {} to judge: {} times the size of the nearest example, so perhaps in another unit",
        if *.0 > 1.0 { "large" } else { "small" },
        if *.0 > 1.0 { format!("{:.1}", .0) } else { format!("1/{:.1}", .0.recip()) }
    )]
    Scale(f32),
}

impl Classifier {
    pub(super) fn take(&self, shape: &Shape) -> Result<Prepared> {
        self.prepare(&self.sample(shape)?)
    }

    fn wanted(&self) -> usize {
        self.design().traits().points_in_use
    }

    /// Some of the shape's points, in random order and in its own frame.
    pub(super) fn sample(&self, shape: &Shape) -> Result<Cloud> {
        match shape {
            Shape::Mesh(mesh) => {
                // A mesh that was made from a scan has specks too.
                let sample = sample_surface(mesh, self.wanted(), self.seed)?;
                let sample = Body::of(&sample, self.design())?.cloud;
                // No sensor saw a mesh, however flat it is, so its viewpoint is put within it.
                let within = sample.to_global(sample.points()[0]);
                Ok(sample.with_viewpoint(within))
            }
            Shape::Cloud(cloud) => {
                let drawn = self.draw(cloud, full_intensity(cloud))?;
                (self.without_spill(&drawn.cloud)?).map_or_else(|| self.thinned(&drawn), Ok)
            }
        }
    }

    /// The same for a cloud that no mask has cut. Intensities are divided by `full`.
    pub(super) fn sample_cloud(&self, cloud: &Cloud, full: f32) -> Result<Cloud> {
        self.thinned(&self.draw(cloud, full)?)
    }

    /// The candidates for a sample: distinct points in random order, without strays.
    fn draw(&self, cloud: &Cloud, full: f32) -> Result<Body> {
        let points = cloud.points();
        let count = self.wanted().max(CANDIDATES).min(points.len());
        let drawn = index::sample(
            &mut random_stream(self.seed, "subset", 0),
            points.len(),
            count,
        );
        let mut kept = Vec::from_iter(drawn.iter().map(|i| i as u32));
        let mut seen = FxHashSet::with_capacity_and_hasher(count, Default::default());
        kept.retain(|&i| seen.insert(points[i as usize].map(f32::to_bits)));

        let mut drawn = cloud.select(&kept);
        if let Some(values) = drawn.intensity() {
            let values = values.iter().map(|x| x / full).collect();
            drawn = drawn.with_intensity(values)?;
        }
        Body::of(&drawn, self.design())
    }

    /// As many of a `body`'s points as the network uses, with its crowded parts thinned.
    pub(super) fn thinned(&self, body: &Body) -> Result<Cloud> {
        let mut kept = Vec::from_iter(0..body.cloud.len() as u32);
        if kept.len() > self.design().points() && !self.design().is_metric() {
            let cells = downsample(body.cloud.points(), body.bulk / 5.0)?;
            let mut thin = thinning(&cells.owners, cells.points.len());
            kept.retain(|_| thin.next() == Some(true));
        }
        kept.truncate(self.wanted());
        Ok(body.cloud.select(&kept))
    }

    /// Stands a sample upright, and refuses one that cannot be judged.
    pub(super) fn prepare(&self, sample: &Cloud) -> Result<Prepared> {
        let design = self.design();
        let least = if design.is_metric() {
            MIN_METRIC_POINTS
        } else {
            MIN_POINTS
        };
        let (found, least) = (sample.len(), least.min(design.points()));
        if found < least {
            return Err(Error::Unclear(Unclear::TooFewPoints { found, least }));
        }
        let (mut points, mut viewpoint) = (sample.points().to_vec(), sample.local_viewpoint());
        if design.is_upright() {
            points = transform(&points, self.level);
            viewpoint = transform(&[viewpoint], self.level)[0];
        }
        let seen = Cloud::from_points(points)?.with_viewpoint(viewpoint.map(f64::from));
        let up = self.knows_up.then_some(self.level[2]);
        let mut object = design.prepare_with_cues(seen, up)?;
        object.intensity = sample.intensity().unwrap_or_default().to_vec();
        object.cues = self.architecture().usable(object.cues);
        let [least, _, greatest] = proportions(&object.points);
        if least < FLAT * greatest {
            return Err(Error::Unclear(Unclear::Flat));
        }
        if design.is_metric() && !METRES.contains(&object.radius) {
            return Err(Error::Unclear(Unclear::Size(2.0 * object.radius)));
        }
        self.check_scale(object.log_size())?;
        Ok(object)
    }

    /// Refuses a size that is far from all those that the model was taught.
    fn check_scale(&self, log_size: f32) -> Result<()> {
        let ranges = self.model().log_sizes.iter();
        let gaps = ranges.map(|&[least, most]| log_size - log_size.max(least).min(most));
        match gaps.min_by(|a, b| a.abs().total_cmp(&b.abs())) {
            Some(gap) if gap.abs() > SCALE.ln() => Err(Error::Unclear(Unclear::Scale(gap.exp()))),
            _ => Ok(()),
        }
    }
}

/// The top of a cloud's intensity scale: 1, a byte's or two bytes'.
pub(super) fn full_intensity(cloud: &Cloud) -> f32 {
    let values = cloud.intensity().unwrap_or_default().iter().copied();
    match values.filter(|value| value.is_finite()).fold(0.0, f32::max) {
        ..=1.0 => 1.0,
        ..=255.0 => 255.0,
        _ => 65_535.0,
    }
}

/// For each point, whether its cell still has room for it.
fn thinning(owners: &[u32], cells: usize) -> impl Iterator<Item = bool> {
    let mut room = vec![0.0; cells];
    owners.iter().for_each(|&owner| room[owner as usize] += 1.0);
    let most = CROWDED * quantile(room.clone(), 0.5).unwrap_or(0.0).max(4.0);
    room.fill(most);
    owners.iter().map(move |&owner| {
        room[owner as usize] -= 1.0;
        room[owner as usize] >= 0.0
    })
}

/// The spreads of `points` along their principal axes, least first, as shares of the whole.
pub fn proportions(points: &[Point]) -> [f32; 3] {
    let columns = points
        .iter()
        .map(|&point| Vector3::from(point).cast::<f64>());
    let mean = columns.clone().sum::<Vector3<f64>>() / points.len().max(1) as f64;
    let variances = columns
        .map(|p| p - mean)
        .map(|p| p * p.transpose())
        .sum::<Matrix3<f64>>()
        .symmetric_eigenvalues();
    let mut spreads = [0, 1, 2].map(|i| (variances[i] / variances.sum()).max(0.0).sqrt() as f32);
    spreads.sort_by(f32::total_cmp);
    spreads
}
