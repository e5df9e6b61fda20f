//! Reading, writing and sampling shapes.

use std::path::{Path, PathBuf};

use gestalt3d::formats::{Arrays, Cause, FileOrder, Format, OutputFormat, Positions};
use gestalt3d::geometry::MAX_SAMPLES;
use gestalt3d::{Contents, ReadOptions};
use pyo3::prelude::*;

use crate::array::{Array, Floats};
use crate::error::{Failure, Result, Whole, explained, parsed, within};
use crate::source::{Source, guard};
use crate::threads::run;

/// What a file leaves open, each as the text that the command takes for it.
#[pyclass(frozen, module = "gestalt3d._native")]
pub struct Reading(pub ReadOptions);

#[pymethods]
impl Reading {
    #[new]
    #[pyo3(signature = (
        *, format=None, columns=None, skip_lines=None, decimal=None, sensor=None,
        intrinsics=None, depth_unit=None, topic=None, frame=None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn new(
        format: Option<&str>,
        columns: Option<&str>,
        skip_lines: Option<&str>,
        decimal: Option<&str>,
        sensor: Option<&str>,
        intrinsics: Option<&str>,
        depth_unit: Option<&str>,
        topic: Option<String>,
        frame: Option<&str>,
    ) -> Result<Self> {
        Ok(Self(ReadOptions {
            format: parsed("format", format, str::parse)?,
            columns: parsed("columns", columns, str::parse)?,
            skip_lines: parsed("skip_lines", skip_lines, str::parse)?.unwrap_or(0),
            decimal: parsed("decimal", decimal, str::parse)?,
            sensor: parsed("sensor", sensor, str::parse)?,
            intrinsics: parsed("intrinsics", intrinsics, str::parse)?,
            depth_unit: parsed("depth_unit", depth_unit, str::parse)?,
            topic,
            frames: parsed("frame", frame, str::parse)?,
            ..ReadOptions::default()
        }))
    }
}

#[derive(IntoPyObject)]
pub struct Shape {
    points: Floats,
    normals: Option<Array<f32>>,
    colors: Option<Array<u8>>,
    intensity: Option<Array<f32>>,
    triangles: Option<Array<u32>>,
    viewpoint: Option<[f64; 3]>,
    up: Option<[f64; 3]>,
}

impl Shape {
    /// With each point in its row of `order`, and NaN in the others.
    pub fn new(contents: &Contents, order: &FileOrder) -> Self {
        fn spread<T: Copy>(rows: &[[T; 3]], order: &FileOrder, blank: T) -> Array<T> {
            Array::spread(rows.as_flattened().into(), &[3], order, blank)
        }
        let renumbered = |triangles: &[[u32; 3]]| {
            let rows = Vec::from_iter(order.rows());
            let corners = |triangle: &[u32; 3]| triangle.map(|corner| rows[corner as usize] as u32);
            Array::rows(triangles.iter().map(corners).collect())
        };
        Self {
            points: match contents.positions() {
                Positions::Single(points) => Floats::Single(spread(points, order, f32::NAN)),
                Positions::Double(points) => Floats::Double(spread(points, order, f64::NAN)),
            },
            normals: contents.normals().map(|rows| spread(rows, order, f32::NAN)),
            colors: contents.colors().map(|rows| spread(rows, order, 0)),
            intensity: (contents.intensity())
                .map(|values| Array::spread(values.into(), &[], order, f32::NAN)),
            triangles: Some(contents.triangles())
                .filter(|all| !all.is_empty())
                .map(renumbered),
            viewpoint: contents.viewpoint(),
            up: contents.up(),
        }
    }
}

impl From<Contents> for Shape {
    fn from(contents: Contents) -> Self {
        Self::new(&contents, &contents.order())
    }
}

#[pyfunction]
pub fn read(py: Python, source: Source, reading: &Reading) -> Result<Shape> {
    run(py, || Ok(source.read(&reading.0)?.into()))
}

/// An array that is no plain list of points is read as its NPY file would be.
#[pyfunction]
pub fn parse_array(py: Python, npy: &[u8], reading: &Reading) -> Result<Shape> {
    let options = ReadOptions {
        format: Some(Format::Npy),
        ..reading.0.clone()
    };
    run(py, || {
        // The root lies in no folder, so no camera's file is sought beside it.
        let contents =
            Contents::parse(Path::new("/"), npy, &options).or_else(|error| match *error.cause {
                // A file of no points is a mistake, but a sensor may see nothing.
                Cause::NoPoints { dropped } => {
                    Arrays::from(Positions::Single(vec![[f32::NAN; 3]; dropped])).try_into()
                }
                cause => Err(cause),
            });
        Ok(contents
            .map_err(|cause| Failure::value(explained(&cause)))?
            .into())
    })
}

fn sampled(contents: Contents, count: Whole, seed: Whole<u64>) -> Result<Contents> {
    let count = within("the number of points", count.0, 1..=MAX_SAMPLES)?;
    Ok(contents.sample(count, seed.0)?)
}

#[pyfunction]
pub fn sample(py: Python, source: Source, count: Whole, seed: Whole<u64>) -> Result<Shape> {
    run(py, || {
        let drawn = sampled(source.contents()?, count, seed)?;
        Ok(Shape::new(
            &drawn,
            &FileOrder::whole(drawn.positions().len()),
        ))
    })
}

/// Says whether a mesh lost its triangles.
#[pyfunction]
pub fn convert(
    py: Python,
    source: Source,
    output: PathBuf,
    count: Option<Whole>,
    seed: Whole<u64>,
) -> Result<bool> {
    run(py, || {
        let format = OutputFormat::of(&output)?;
        guard(Some(&output), format.into(), &[&source])?;
        let contents = match count {
            Some(count) => sampled(source.contents()?, count, seed)?,
            None => source.contents()?,
        };
        contents.write(&output)?;
        Ok(!contents.triangles().is_empty() && !format.keeps_triangles())
    })
}
