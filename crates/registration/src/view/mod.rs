//! A scene as its sensor saw it: a range image, whatever the order of its points.
//!
//! Inside, the sensor is at zero, z is the mean of its rays, and the part's diameter is the unit.

mod backdrop;
pub(crate) mod normals;

use gestalt3d_geometry::{Point, point_spacing, quantile, vectorized};

use crate::surfel::{Rigid, Surfel, Vector, project, thinned, turning_to_z};
use crate::{Error, Input, Result};
use backdrop::Backdrop;

/// Empty pixels about the image, so that a window never leaves it.
const BORDER: usize = 4;

/// A part must be this many of the scene's points across, at the least.
const MIN_POINTS_ACROSS: f32 = 4.0;

const MAX_PIXELS: f32 = 2e6;

/// A normal's window reaches this many pixels from its middle.
const WINDOW: isize = 2;

/// A near part is no more than this many pixels across.
const PIXELS_ACROSS: f32 = 48.0;

/// The part could not be told where pixels are wider than this share of its diameter.
const MAX_FOOTPRINT: f32 = 0.15;

/// Nor could it where the noise is greater than this share.
const MAX_NOISE: f32 = 0.06;

/// The nearest surface along each ray.
pub(crate) struct View {
    /// From this frame to the scene's local one, both in diameters.
    pub to_scene: Rigid,
    raster: Raster,
    /// Row by row. A position is NaN where nothing was seen, and a normal where none can be fitted.
    pixels: Vec<Surfel>,
    /// The least range among each pixel and its eight neighbours.
    clearances: Vec<f32>,
    /// The deviation of a pixel from its surface, divided by its squared range.
    noise: f32,
    backdrop: Backdrop,
}

/// Square pixels on Lambert's projection of the whole sphere, so that a lidar's sweep fits too.
#[derive(Clone, Copy)]
struct Raster {
    corner: [f32; 2],
    /// A pixel's side in radians.
    angle: f32,
    size: [usize; 2],
}

impl Raster {
    /// Pixel 0, which is always empty, stands for all that is outside the image.
    #[inline(always)]
    fn pixel(&self, ray: Vector, range: f32) -> usize {
        let place = project(ray, range);
        let [column, row] = [0, 1].map(|axis| {
            ((place[axis] - self.corner[axis]) * self.angle.recip()) as i32 - BORDER as i32
        });
        let [columns, rows] = self.size.map(|count| (count - 2 * BORDER) as u32);
        match ((column as u32) < columns) & ((row as u32) < rows) {
            true => (row as usize + BORDER) * self.size[0] + column as usize + BORDER,
            false => 0,
        }
    }
}

impl View {
    /// Looks at `points` from `viewpoint`, finely enough for a part of this `diameter`. A pixel is
    /// at least `coarseness` times as wide as the points are apart.
    pub fn new(
        points: &[Point],
        viewpoint: Vector,
        diameter: f32,
        coarseness: f32,
    ) -> Result<Self> {
        let sample = thinned(points, 4096);
        let rays = sample
            .iter()
            .filter_map(|&point| (Vector::from(point) - viewpoint).try_normalize(0.0));
        let turn = turning_to_z(
            rays.sum::<Vector>()
                .try_normalize(0.0)
                .unwrap_or(Vector::z()),
        );
        let to_view = turn.matrix() / diameter;
        let rays = Vec::from_iter(
            points
                .iter()
                .map(|&point| to_view * (Vector::from(point) - viewpoint)),
        );

        let raster = Self::raster_for(&rays, diameter, coarseness)?;
        let columns = Self::nearest_surfaces(&rays, &raster);
        let (pixels, deviations) = normals::fit(&columns, raster.size[0], raster.angle, WINDOW);
        let ranges = Vec::from_iter(pixels.iter().map(|pixel| pixel.position.norm()));
        let scaled = deviations
            .iter()
            .zip(&ranges)
            .step_by(7)
            .map(|(deviation, range)| deviation / (range * range));
        let mut view = Self {
            to_scene: Rigid::from_parts((viewpoint / diameter).into(), turn.inverse()),
            noise: quantile(scaled.filter(|noise| noise.is_finite()).collect(), 0.5).unwrap_or(0.0),
            clearances: least_about(&least_about(&ranges, 1), raster.size[0]),
            raster,
            pixels,
            backdrop: Backdrop::default(),
        };
        view.backdrop = backdrop::find(&view);
        Ok(view)
    }

    fn raster_for(rays: &[Vector], diameter: f32, coarseness: f32) -> Result<Raster> {
        let sample = thinned(rays, 4096);
        let ranges = Vec::from_iter(sample.iter().map(Vector::norm).filter(|&range| range > 0.0));
        let [near, nearer_third] =
            [0.1, 0.33].map(|share| quantile(ranges.clone(), share).unwrap_or(0.0));
        let place = |ray: &Vector| {
            let [u, v] = project(*ray, ray.norm());
            [u, v, 0.0]
        };
        let places = Vec::from_iter(sample.iter().map(place));
        // In a scan that was thinned on a grid, the near points are the widest angles apart.
        let close = Vec::from_iter(
            sample
                .iter()
                .filter(|ray| ray.norm() <= nearer_third)
                .map(place),
        );
        let spacing = point_spacing(&close, 0).map_err(|_| Error::NoSurface(Input::Scene))?;
        let spacing = spacing * (sample.len() as f32 / rays.len() as f32).sqrt();
        if spacing * near * MIN_POINTS_ACROSS > 1.0 {
            return Err(Error::PartTooSmall {
                diameter: diameter.into(),
                spacing: (spacing * near * diameter).into(),
            });
        }
        let ends = |axis: usize| {
            let values = places.iter().map(|place| place[axis]);
            let (low, high) = values.fold((2.0_f32, -2.0_f32), |(low, high), v| {
                (low.min(v), high.max(v))
            });
            // The sample may have missed the outermost points.
            (low - 0.02 * (high - low), 1.04 * (high - low))
        };
        let [(left, width), (top, height)] = [0, 1].map(ends);
        let angle = (coarseness * spacing)
            .max(1.0 / (PIXELS_ACROSS * near))
            .max(width.max(height) / MAX_PIXELS.sqrt());
        Ok(Raster {
            corner: [left, top].map(|edge| edge - BORDER as f32 * angle),
            angle,
            size: [width, height].map(|side| (side / angle) as usize + 1 + 2 * BORDER),
        })
    }

    /// Each pixel's mean of the points on its nearest surface, as columns of x, y and z.
    fn nearest_surfaces(rays: &[Vector], raster: &Raster) -> [Vec<f32>; 3] {
        let mut places = vec![(0_u32, 0.0); rays.len()];
        vectorized!(_ => {
            for (place, &ray) in places.iter_mut().zip(rays) {
                let range = (ray.x * ray.x + ray.y * ray.y + ray.z * ray.z).sqrt();
                *place = (if range > 0.0 { raster.pixel(ray, range) as u32 } else { 0 }, range);
            }
        });
        let mut nearest = vec![f32::INFINITY; raster.size[0] * raster.size[1]];
        for &(pixel, range) in &places {
            nearest[pixel as usize] = nearest[pixel as usize].min(range);
        }
        let mut sums = vec![nalgebra::Vector4::zeros(); nearest.len()];
        for (ray, &(pixel, range)) in rays.iter().zip(&places) {
            if pixel != 0 && range <= nearest[pixel as usize] * (1.0 + 4.0 * raster.angle) {
                sums[pixel as usize] += ray.push(1.0);
            }
        }
        [0, 1, 2].map(|axis| sums.iter().map(|sum| sum[axis] / sum.w).collect())
    }

    /// The pixel in the direction of a `point` at this `range`.
    #[inline(always)]
    pub fn pixel_toward(&self, point: Vector, range: f32) -> usize {
        self.raster.pixel(point, range)
    }

    /// What the sensor saw in a pixel, or NaN.
    #[inline(always)]
    pub fn seen(&self, pixel: usize) -> &Surfel {
        &self.pixels[pixel]
    }

    /// The least range that it measured in and about a pixel.
    #[inline(always)]
    pub fn clearance(&self, pixel: usize) -> f32 {
        self.clearances[pixel]
    }

    /// The table or wall that a pixel sees, if it sees one.
    #[inline(always)]
    pub fn backdrop(&self, pixel: usize) -> Option<&Surfel> {
        self.backdrop.plane_of(pixel)
    }

    /// A pixel's width at this range.
    #[inline(always)]
    pub fn footprint(&self, range: f32) -> f32 {
        self.raster.angle * range
    }

    /// The deviation of a pixel from its surface at this range.
    #[inline(always)]
    pub fn noise(&self, range: f32) -> f32 {
        self.noise * range * range
    }

    /// The pixels that could be on the part: they are fine enough, and on no plane that is too wide.
    pub fn foreground(&self) -> Vec<Surfel> {
        let is_fine = |pixel: &Surfel| {
            let range = pixel.position.norm();
            self.footprint(range) < MAX_FOOTPRINT && self.noise(range) < MAX_NOISE
        };
        let kept = self.pixels.iter().enumerate().filter(|&(index, pixel)| {
            self.backdrop.plane_of(index).is_none() && pixel.normal.x.is_finite() && is_fine(pixel)
        });
        kept.map(|(_, pixel)| *pixel).collect()
    }
}

/// The least of each value and those a `stride` before and after it, passing over NaN.
fn least_about(values: &[f32], stride: usize) -> Vec<f32> {
    let mut least = vec![f32::NAN; values.len()];
    let threes = values
        .iter()
        .zip(&values[stride..])
        .zip(&values[2 * stride..]);
    for (least, ((before, own), after)) in least[stride..].iter_mut().zip(threes) {
        *least = before.min(*own).min(*after);
    }
    least
}
