//! Cutting up scenes, naming their objects, and finding cars.

use std::path::PathBuf;

use gestalt3d::formats::{FileOrder, Kind};
use gestalt3d::geometry::Support;
use gestalt3d::models::Setting;
use gestalt3d::{NamedObject, Saving, Segment, Segmented, Segmenter, parse, picture};
use pyo3::prelude::*;

use crate::array::Array;
use crate::error::{Failure, Result, Whole, length, parsed, within};
use crate::model::Model;
use crate::objects::Prediction;
use crate::source::{Source, guard};
use crate::threads::run;

const SUPPORTS: [(&str, Support); 3] = [
    ("plane", Support::Plane),
    ("ground", Support::Ground),
    ("none", Support::None),
];

/// How to cut up a scene.
#[pyclass(frozen, module = "gestalt3d._native")]
pub struct Cutting(Segmenter);

#[pymethods]
impl Cutting {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are the command's options")]
    fn new(
        up: Option<&str>,
        support: Option<&str>,
        tolerance: Option<f64>,
        voxel: Option<f64>,
        clearance: Option<f64>,
        min_points: Option<Whole>,
        keep_touching: bool,
        unit: Option<&str>,
        seed: Whole<u64>,
    ) -> Result<Self> {
        let named = |text: &str| {
            let found = SUPPORTS.into_iter().find(|&(name, _)| name == text);
            found
                .map(|(_, support)| support)
                .ok_or("expected plane, ground or none")
        };
        let length = |name, value: Option<f64>| {
            value
                .map(|value| Ok::<_, Failure>(length(name, value)? as f32))
                .transpose()
        };
        let mut segmenter = Segmenter::default();
        segmenter.up = parsed("up", up, parse::direction)?;
        segmenter.support = parsed("support", support, named)?.unwrap_or_default();
        segmenter.tolerance = length("tolerance", tolerance)?;
        segmenter.voxel = length("voxel", voxel)?;
        segmenter.clearance = length("clearance", clearance)?;
        segmenter.min_points = min_points.map(|count| count.0);
        segmenter.seed = seed.0;
        segmenter.keep_touching = keep_touching;
        segmenter.unit = parsed("unit", unit, parse::unit)?;
        Ok(Self(segmenter))
    }
}

#[derive(IntoPyObject)]
struct Object {
    number: usize,
    indices: Option<Array<i64>>,
    center: Array<f64>,
    size: Array<f64>,
    axes: Array<f64>,
    prediction: Option<Prediction>,
}

#[derive(IntoPyObject)]
struct Scene {
    objects: Vec<Object>,
    mask: Option<Array<i32>>,
    up: Array<f64>,
    support: &'static str,
    /// Why what looks like a room was not named as one.
    doubt: Option<String>,
}

impl Scene {
    /// `named` is empty, or has every object. A mesh has no mask and no indices.
    fn new(cut: &Segmented, order: &FileOrder, named: Vec<NamedObject>) -> Self {
        let mask = cut.mask().ok().map(|mask| Array::new(mask, order.shape()));
        let row = |&index: &u32| order.row(index as usize) as i64;
        let mut named = named.into_iter();
        let object = |(segment, number): (&Segment, usize)| Object {
            number,
            indices: mask
                .is_some()
                .then(|| Vec::from_iter(segment.indices.iter().map(row)).into()),
            center: segment.center.into(),
            size: segment.size.into(),
            axes: Array::rows(segment.axes.into()),
            prediction: named.next().map(|own| own.prediction.into()),
        };
        let support = SUPPORTS
            .into_iter()
            .find(|&(_, own)| own == cut.scene.support);
        Self {
            objects: cut.scene.objects.iter().zip(1..).map(object).collect(),
            mask,
            up: cut.scene.up.into(),
            support: match cut.room {
                Some(_) => "room",
                None => support.map_or("none", |(name, _)| name),
            },
            doubt: (cut.setting.as_ref())
                .filter(|why| matches!(why, Setting::Unit(_)))
                .map(ToString::to_string),
        }
    }
}

#[pyclass(frozen, module = "gestalt3d._native")]
pub struct SceneModels(gestalt3d::SceneModels);

impl SceneModels {
    fn in_unit(&self, unit: Option<f64>) -> gestalt3d::SceneModels {
        let mut models = self.0.clone();
        models.rooms.iter_mut().for_each(|rooms| rooms.unit = unit);
        models
    }
}

#[pymethods]
impl SceneModels {
    #[new]
    fn new(py: Python, model: Option<&Model>) -> Result<Self> {
        let model = model.map(|own| own.model.clone());
        run(py, || Ok(Self(gestalt3d::SceneModels::new(model)?)))
    }

    /// `saving` is a folder, the scene's name, whether objects are turned upright, and whether earlier files are replaced.
    fn segment(
        &self,
        py: Python,
        source: Source,
        cutting: &Cutting,
        picture: Option<PathBuf>,
        saving: Option<(PathBuf, PathBuf, bool, bool)>,
    ) -> Result<Scene> {
        let saving = saving.map(|(folder, scene, upright, replace)| {
            let mut saving = Saving::for_scene(scene);
            (saving.folder, saving.upright, saving.replace) = (Some(folder), upright, replace);
            saving
        });
        run(py, || {
            guard(picture.as_deref(), Kind::Picture, &[&source])?;
            saving.iter().try_for_each(Saving::check)?;
            let (input, order) = source.scene()?;
            let cut = self.in_unit(cutting.0.unit).segment(input, &cutting.0)?;
            if let Some(saving) = &saving {
                cut.save(saving)?;
            }
            if let Some(path) = &picture {
                cut.picture(&[])?.write(path)?;
            }
            Ok(Scene::new(&cut, &order, Vec::new()))
        })
    }

    fn classify(
        &self,
        py: Python,
        source: Source,
        cutting: &Cutting,
        picture: Option<PathBuf>,
    ) -> Result<Scene> {
        run(py, || {
            guard(picture.as_deref(), Kind::Picture, &[&source])?;
            let (input, order) = source.scene()?;
            let (cut, named) = self.in_unit(cutting.0.unit).classify(input, &cutting.0)?;
            if let Some(path) = &picture {
                cut.picture(&named)?.write(path)?;
            }
            Ok(Scene::new(&cut, &order, named))
        })
    }
}

#[derive(IntoPyObject)]
pub struct Detection {
    score: f32,
    center: Array<f64>,
    size: Array<f64>,
    yaw: f64,
    axes: Array<f64>,
}

#[pyfunction]
pub fn detect(
    py: Python,
    source: Source,
    model: &Model,
    min_score: Option<f32>,
    up: Option<&str>,
    unit: Option<&str>,
    picture: Option<PathBuf>,
) -> Result<Vec<Detection>> {
    let mut detector = model.detector()?;
    detector.min_score = within(
        "`min_score`",
        min_score.unwrap_or(detector.min_score),
        0.0..=1.0,
    )?;
    detector.up = parsed("up", up, parse::direction)?;
    detector.unit = parsed("unit", unit, parse::unit)?;
    run(py, || {
        guard(picture.as_deref(), Kind::Picture, &[&source])?;
        let (input, _) = source.scene()?;
        let cars = input.detect(&detector)?;
        if let Some(path) = &picture {
            picture::cars(input.scan()?, &detector, &cars)?.write(path)?;
        }
        let detection = |car: &gestalt3d::Detection| Detection {
            score: car.score,
            center: car.bounds.center.into(),
            size: car.bounds.size.into(),
            yaw: car.bounds.yaw,
            axes: Array::rows(car.axes.into()),
        };
        Ok(cars.iter().map(detection).collect())
    })
}
