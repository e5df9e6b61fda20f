//! A part's pose, and the motion between two scans.

use std::path::PathBuf;

use gestalt3d::formats::Kind;
use gestalt3d::registration::{moved, pose_from_rows, pose_to_rows, refine};
use gestalt3d::{Contents, LocateSettings, Pose, picture};
use pyo3::prelude::*;

use crate::array::Array;
use crate::error::{Result, Whole};
use crate::files::Shape;
use crate::source::{Source, guard};
use crate::threads::run;

type Rows = [[f64; 4]; 4];

fn matrix(pose: &Pose) -> Array<f64> {
    Array::rows(pose_to_rows(pose).into())
}

#[derive(IntoPyObject)]
struct Instance {
    pose: Array<f64>,
    score: f32,
}

#[pyclass(frozen, module = "gestalt3d._native")]
pub struct Part(gestalt3d::Part);

#[pymethods]
impl Part {
    #[new]
    fn new(py: Python, source: Source, scale: f64) -> Result<Self> {
        run(py, || {
            Ok(Self(gestalt3d::Part::scaled(
                source.object()?.shape(),
                scale,
            )?))
        })
    }

    #[getter]
    fn diameter(&self) -> f64 {
        self.0.diameter()
    }

    fn locate(
        &self,
        py: Python,
        scene: Source,
        count: Whole,
        min_score: Option<f32>,
        picture: Option<PathBuf>,
    ) -> Result<Vec<Instance>> {
        let mut settings = LocateSettings::default();
        (settings.count, settings.min_score) = (count.0, min_score.unwrap_or(settings.min_score));
        run(py, || {
            guard(picture.as_deref(), Kind::Picture, &[&scene])?;
            let scene = scene.scene()?.0.into_shape();
            let found = self.0.locate(&scene, &settings)?;
            if let Some(path) = &picture {
                picture::instances(&self.0, &scene, &found)?.write(path)?;
            }
            let instance = |own: &gestalt3d::Instance| Instance {
                pose: matrix(&own.pose),
                score: own.score,
            };
            Ok(found.iter().map(instance).collect())
        })
    }
}

#[derive(IntoPyObject)]
pub struct Registration {
    pose: Array<f64>,
    fitness: f64,
    rmse: f64,
}

#[pyfunction]
pub fn register(
    py: Python,
    #[pyo3(from_py_with = Source::scan)] source: Source,
    #[pyo3(from_py_with = Source::scan)] target: Source,
    initial: Option<Rows>,
    picture: Option<PathBuf>,
) -> Result<Registration> {
    let initial = initial.map(pose_from_rows).transpose()?;
    run(py, || {
        guard(picture.as_deref(), Kind::Picture, &[&source, &target])?;
        let (source, target) = rayon::join(|| source.object(), || target.object());
        let (source, target) = (source?.into_shape(), target?.into_shape());
        let found = match &initial {
            Some(initial) => refine(&source, &target, initial)?,
            None => gestalt3d::register(&source, &target)?,
        };
        if let Some(path) = &picture {
            picture::registration(&source, &target, &found.pose)?.write(path)?;
        }
        Ok(Registration {
            pose: matrix(&found.pose),
            fitness: found.fitness,
            rmse: found.rmse,
        })
    })
}

#[pyfunction]
pub fn transform(py: Python, source: Source, pose: Rows) -> Result<Shape> {
    let pose = pose_from_rows(pose)?;
    run(py, || {
        let (input, order) = source.scene()?;
        Ok(Shape::new(
            &Contents::from(&moved(input.shape(), &pose)?),
            &order,
        ))
    })
}
