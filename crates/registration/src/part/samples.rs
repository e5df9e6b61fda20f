//! Dense points with normals all over a part, whether it came as a mesh or as a scan.

use gestalt3d_geometry::viewpoint::Occlusion;
use gestalt3d_geometry::{
    Cloud, Facing, Mesh, Point, Shape, downsample, estimate_normals, point_spacing, remove_outliers,
};
use nalgebra::{Matrix3, Vector3};

use crate::surfel::{GOLDEN_ANGLE, Surfel, Vector, directions, extent, thinned, turning_to_z};
use crate::{Error, Input, Result};

/// Samples in a square diameter of surface: six for each pixel that looks at the part.
const DENSITY: f32 = 6.0 * (super::outside::PIXELS * super::outside::PIXELS) as f32;
const MAX_SAMPLES: usize = 400_000;

/// A scan with fewer distinct points shows no shape.
const MIN_POINTS: usize = 32;
const NEIGHBORS: usize = 16;

/// A part whose thickness has a deviation under this share of its diameter is a plane.
const FLAT: f32 = 1e-4;

/// A part's surface about its middle, in diameters.
pub(super) struct Samples {
    pub surfels: Vec<Surfel>,
    /// Whether the normals are known to face out. Otherwise each may face either way.
    pub oriented: bool,
    pub middle: Vector3<f64>,
    pub diameter: f64,
}

impl Samples {
    pub fn of(shape: &Shape) -> Result<Self> {
        let samples = match shape {
            Shape::Mesh(mesh) => Self::of_mesh(mesh)?,
            Shape::Cloud(cloud) => Self::of_scan(cloud)?,
        };
        let few = thinned(&samples.surfels, 4096);
        let mean = few.iter().map(|s| s.position).sum::<Vector>() / few.len() as f32;
        let offsets = few.iter().map(|s| (s.position - mean).cast::<f64>());
        let scatter: Matrix3<f64> = offsets.map(|offset| offset * offset.transpose()).sum();
        let variances = scatter.symmetric_eigenvalues() / few.len() as f64;
        match variances
            .iter()
            .filter(|&&v| v > f64::from(FLAT * FLAT))
            .count()
        {
            3 => Ok(samples),
            2 => Err(Error::Flat(Input::Part)),
            _ => Err(Error::NoSurface(Input::Part)),
        }
    }

    /// Points at even steps of the running area, each placed in its triangle by a sequence that
    /// leaves no gaps, as random ones would.
    fn of_mesh(mesh: &Mesh) -> Result<Self> {
        let corners =
            |triangle: &[u32; 3]| triangle.map(|i| Vector::from(mesh.vertices()[i as usize]));
        let faces = mesh.triangles().iter().map(corners);
        let faces =
            Vec::from_iter(faces.filter(|[a, b, c]| (b - a).cross(&(c - a)) != Vector::zeros()));
        let (middle, diameter) = measure(faces.as_flattened())?;
        let faces = faces.iter().map(|face| {
            let [a, b, c] = face.map(|corner| (corner - middle) / diameter);
            (
                a,
                b - a,
                c - a,
                f64::from((b - a).cross(&(c - a)).norm() / 2.0),
            )
        });
        let area: f64 = faces.clone().map(|face| face.3).sum();
        let density = f64::from(DENSITY).min(MAX_SAMPLES as f64 / area);
        let (mut surfels, mut due) = (Vec::new(), 0.5);
        for (corner, first, second, area) in faces {
            due += area * density;
            let count = due as usize - surfels.len();
            let normal = first.cross(&second).normalize();
            // The golden ratio runs across the triangle, while equal areas run away from its sharpest corner.
            let (corner, first, second) = from_sharpest(corner, first, second);
            for index in 0..count {
                let along = ((index as f32 + 0.5) / count as f32).sqrt();
                let across = (surfels.len() as f64 * 0.618_033_988_749_895).fract() as f32;
                let position = corner + first.lerp(&second, across) * along;
                surfels.push(Surfel { position, normal });
            }
        }
        Ok(Self {
            surfels,
            oriented: false,
            middle: Vector3::from(mesh.origin()) + middle.cast(),
            diameter: diameter.into(),
        })
    }

    /// Each of the scan's points becomes a small disc of samples, so that the surface has no holes.
    fn of_scan(cloud: &Cloud) -> Result<Self> {
        let size = extent(cloud.points());
        if !size.is_normal() {
            return Err(Error::NoSurface(Input::Part));
        }
        let cells = downsample(cloud.points(), size / 100.0)?;
        if cells.points.len() < MIN_POINTS {
            return Err(Error::NoSurface(Input::Part));
        }
        let spacing = point_spacing(&cells.points, 0)?;
        let normals = estimate_normals(
            &cells.points,
            NEIGHBORS,
            Facing::Toward(cloud.local_viewpoint()),
        )?;
        let kept = remove_outliers(&cells.points, 4.0 * spacing, 4)?;
        let surfel = |&cell: &u32| Surfel {
            position: cells.points[cell as usize].into(),
            normal: normals[cell as usize].into(),
        };
        let points = Vec::from_iter(kept.iter().map(surfel).filter(|s| s.normal.x.is_finite()));
        let (middle, diameter) = measure(&Vec::from_iter(points.iter().map(|s| s.position)))?;

        let radius = 0.9 * spacing / diameter;
        let each = (DENSITY * 3.0 * radius * radius)
            .min((MAX_SAMPLES / points.len()) as f32)
            .ceil();
        let disc = Vec::from_iter((0..each as usize).map(|index| {
            let (sin, cos) = (index as f32 * GOLDEN_ANGLE).sin_cos();
            Vector::new(cos, sin, 0.0) * radius * (index as f32 / each).sqrt()
        }));
        let spread = |&Surfel { position, normal }: &Surfel| {
            let (center, plane) = (
                (position - middle) / diameter,
                turning_to_z(normal).inverse(),
            );
            disc.iter().map(move |offset| Surfel {
                position: center + plane * offset,
                normal,
            })
        };
        Ok(Self {
            surfels: points.iter().flat_map(spread).collect(),
            oriented: faces_its_viewpoint(cloud, &points, middle, diameter)?,
            middle: Vector3::from(cloud.origin()) + middle.cast(),
            diameter: diameter.into(),
        })
    }
}

/// Whether a scan is one view of a part's outside from the viewpoint that it states. A scan that was
/// moved may have any viewpoint, so it has to bulge that way too.
fn faces_its_viewpoint(
    cloud: &Cloud,
    surfels: &[Surfel],
    middle: Vector,
    diameter: f32,
) -> Result<bool> {
    let viewpoint = Vector::from(cloud.local_viewpoint());
    let mean = surfels.iter().map(|s| s.position).sum::<Vector>() / surfels.len() as f32;
    let bulge: f32 = surfels.iter().map(|surfel| -surfel.height(mean)).sum();
    Ok(bulge > 0.02 * diameter * surfels.len() as f32
        && viewpoint.metric_distance(&middle) > diameter
        && Occlusion::new(cloud.points())?.is_some_and(|scan| scan.is_one_view_from(viewpoint)))
}

/// The same triangle, as the corner opposite its shortest side and the two sides from there.
fn from_sharpest(corner: Vector, first: Vector, second: Vector) -> (Vector, Vector, Vector) {
    let third = second - first;
    match Vector::new(third.norm(), second.norm(), first.norm()).imin() {
        0 => (corner, first, second),
        1 => (corner + first, -first, third),
        _ => (corner + second, -second, -third),
    }
}

/// The middle of the points' box, and their diameter: the farthest pair of their extremes.
fn measure(points: &[Vector]) -> Result<(Vector, f32)> {
    let first = *points.first().ok_or(Error::NoSurface(Input::Part))?;
    gestalt3d_geometry::check_points(&Vec::from_iter(points.iter().map(|&p| Point::from(p))))?;
    let (low, high) = points
        .iter()
        .fold((first, first), |(low, high), p| (low.inf(p), high.sup(p)));
    let farthest = |from: Vector| {
        let distances = points
            .iter()
            .map(|point| ((point - from).norm_squared(), *point));
        distances.fold(
            (0.0, from),
            |best, next| if next.0 > best.0 { next } else { best },
        )
    };
    let middle = (low + high) / 2.0;
    let from_extreme = |direction| farthest(farthest(middle + direction * (high - low).norm()).1).0;
    let diameter = directions(32).map(from_extreme).fold(0.0, f32::max).sqrt();
    match diameter.is_normal() {
        true => Ok((middle, diameter)),
        false => Err(Error::NoSurface(Input::Part)),
    }
}
