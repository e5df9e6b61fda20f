//! Descriptors, downsampling and clustering.

use gestalt3d::descriptors::{Keypoints, Settings, describe_in_blocks, describe_with};
use gestalt3d::formats::FileOrder;
use gestalt3d::geometry::{self, Coordinates, Downsampled, euclidean_clusters};
use gestalt3d::{Cloud, Descriptor, Shape};
use pyo3::prelude::*;

use crate::array::{Array, Floats};
use crate::error::{Failure, Result, Whole, length};
use crate::source::{Points, Source, triples};
use crate::threads::{run, run_kernel};

const DESCRIPTORS: [(&str, Descriptor); 8] = [
    ("normals", Descriptor::Normals),
    ("lrf", Descriptor::Lrf),
    ("shot", Descriptor::Shot),
    ("fpfh", Descriptor::Fpfh),
    ("esf", Descriptor::Esf),
    ("pairs", Descriptor::Pairs),
    ("patches", Descriptor::Patches),
    ("voxels", Descriptor::Voxels),
];

/// A descriptor and its settings.
#[pyclass(frozen, module = "gestalt3d._native")]
pub struct Describing(Descriptor, Settings);

#[pymethods]
impl Describing {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are the command's options")]
    fn new(
        descriptor: &str,
        neighbors: Whole,
        radius: Option<f64>,
        viewpoint: Option<[f64; 3]>,
        own_normals: bool,
        count: Option<Whole>,
        patch_size: Whole,
        seed: Whole<u64>,
    ) -> Result<Self> {
        let Some((_, descriptor)) = DESCRIPTORS
            .into_iter()
            .find(|&(name, _)| name == descriptor)
        else {
            let names = DESCRIPTORS.map(|(name, _)| name).join(", ");
            return Err(Failure::value(format_args!(
                "{descriptor:?} is none of the descriptors: {names}"
            )));
        };
        let mut settings = Settings::default();
        (settings.neighbors, settings.patch_size) = (neighbors.0, patch_size.0);
        settings.radius = radius.map(|radius| length("radius", radius)).transpose()?;
        (settings.viewpoint, settings.own_normals) = (viewpoint, own_normals);
        (settings.count, settings.seed) = (count.map(|count| count.0), seed.0);
        Ok(Self(descriptor, settings))
    }
}

#[pyfunction]
pub fn describe(
    py: Python,
    source: Source,
    describing: &Describing,
    keypoints: Option<Source>,
) -> Result<Array<f32>> {
    use Descriptor::{Fpfh, Lrf, Normals, Shot};
    let (descriptor, mut settings) = (describing.0, describing.1.clone());
    let keypoints = keypoints.filter(|_| matches!(descriptor, Lrf | Shot | Fpfh));
    let is_by_point = matches!(descriptor, Normals | Lrf | Shot | Fpfh);
    // Only normals are quick enough for a thread's waking to count, unless the cloud is tiny.
    let weight = if descriptor == Normals { 1 } else { 8 };
    let size = source.rows().filter(|_| is_by_point && keypoints.is_none());
    run_kernel(py, size.map(|rows| rows * weight), || {
        let contents = source.contents()?;
        let mut order = contents.order();
        settings.viewpoint = settings.viewpoint.or(contents.viewpoint());
        if let Some(keypoints) = keypoints {
            let keypoints = keypoints.contents()?;
            order = keypoints.order();
            settings.keypoints = Keypoints::At(keypoints.positions().iter().collect());
        }
        let matrix = describe_with(&contents.into_shape()?, descriptor, &settings)?;
        let shape = [matrix.rows().len(), matrix.columns];
        Ok(match is_by_point {
            true => Array::spread(matrix.values, &shape[1..], &order, f32::NAN),
            false => Array::new(matrix.values, &shape),
        })
    })
}

#[pyfunction]
pub fn support_radius(py: Python, source: Source, seed: Whole<u64>) -> Result<Option<f64>> {
    let mut settings = Settings::default();
    (settings.keypoints, settings.seed) = (Keypoints::At(Vec::new()), seed.0);
    run(py, || {
        Ok(describe_in_blocks(source.object()?.shape(), Descriptor::Lrf, &settings)?.radius())
    })
}

/// This kernel takes little longer than a copy would, so it reads the caller's array in place.
#[pyfunction]
pub fn downsample(
    py: Python,
    points: Points,
    voxel: f64,
    with_owners: bool,
) -> Result<(Floats, Option<Array<i64>>)> {
    let side = length("voxel", voxel)?;
    Ok(match &points {
        Points::Single(array) => {
            let kernel = |points: &_| geometry::downsample(points, side as f32);
            let (centroids, owners) = thin(py, triples(array)?, with_owners, kernel)?;
            (Floats::Single(centroids), owners)
        }
        Points::Double(array) => {
            let kernel = |points: &_| geometry::downsample_f64(points, side);
            let (centroids, owners) = thin(py, triples(array)?, with_owners, kernel)?;
            (Floats::Double(centroids), owners)
        }
    })
}

/// The centroids of all but the missing returns, and if asked, each row's centroid or else -1.
fn thin<T: Copy + Send + Sync>(
    py: Python,
    points: &[[T; 3]],
    with_owners: bool,
    kernel: impl Fn(&[[T; 3]]) -> geometry::Result<Downsampled<[T; 3]>> + Sync,
) -> Result<(Array<T>, Option<Array<i64>>)>
where
    [T; 3]: Coordinates,
{
    // It has one thread, so no job is too large for the caller's.
    run_kernel(py, Some(0), || {
        let order = FileOrder::without(points.len(), &Cloud::missing_returns(points));
        let cells = kernel(&order.kept(points)).map_err(too_fine("voxel"))?;
        let owners = with_owners.then(|| cells.owners.into_iter().map(i64::from).collect());
        let owners = owners.map(|owners| Array::spread(owners, &[], &order, -1));
        Ok((Array::rows(cells.points), owners))
    })
}

#[pyfunction]
pub fn cluster(
    py: Python,
    source: Source,
    tolerance: f64,
    min_points: Whole,
) -> Result<Array<i32>> {
    let tolerance = length("tolerance", tolerance)? as f32;
    run_kernel(py, source.rows(), || {
        let (input, order) = source.scene()?;
        let points = match input.shape() {
            Shape::Cloud(cloud) => cloud.points(),
            Shape::Mesh(mesh) => mesh.vertices(),
        };
        let mut numbers = vec![0; points.len()];
        let clusters = euclidean_clusters(points, tolerance).map_err(too_fine("tolerance"))?;
        for (cluster, number) in clusters
            .iter()
            .filter(|own| own.len() >= min_points.0)
            .zip(1..)
        {
            cluster
                .iter()
                .for_each(|&index| numbers[index as usize] = number);
        }
        Ok(Array::spread(numbers, &[], &order, 0))
    })
}

/// The library's refusal names a point, by its place among those that were kept.
fn too_fine(name: &str) -> impl Fn(geometry::Error) -> Failure {
    move |error| match error {
        geometry::Error::OutOfRange { .. } => Failure::value(format_args!(
            "`{name}` is too small for points that lie so far out: a grid reaches 10⁹ cells each way"
        )),
        error => error.into(),
    }
}
