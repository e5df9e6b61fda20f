//! Naming single objects, and teaching new ones.

use std::path::PathBuf;

use gestalt3d::formats::{ClassFolder, Kind};
use gestalt3d::models::{self, Example, Vertical};
use gestalt3d::{Classifier, Error, Input, Unclear, parse, picture};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::array::Array;
use crate::error::{Failure, Result, Whole, parsed};
use crate::model::Model;
use crate::source::{Source, guard, has_extension};
use crate::threads::run;

#[derive(Default, IntoPyObject)]
pub struct Prediction {
    label: Option<String>,
    confidence: Option<f32>,
    scores: Vec<(String, f32)>,
    novelty: Option<f32>,
    heading_degrees: Option<f32>,
    reason: Option<String>,
}

impl From<std::result::Result<gestalt3d::Prediction, Unclear>> for Prediction {
    fn from(outcome: std::result::Result<gestalt3d::Prediction, Unclear>) -> Self {
        match outcome {
            Ok(prediction) => Self {
                label: Some(prediction.label),
                confidence: Some(prediction.confidence),
                scores: prediction.scores,
                novelty: prediction.novelty,
                heading_degrees: prediction.heading_degrees,
                reason: None,
            },
            Err(why) => Self {
                reason: Some(why.to_string()),
                ..Self::default()
            },
        }
    }
}

#[derive(IntoPyObject)]
struct Explanation {
    prediction: Prediction,
    points: Array<f64>,
    weights: Array<f32>,
    patches: Array<f64>,
    pairs: Array<f64>,
}

/// A classifier, and how it takes its input.
#[pyclass(frozen, module = "gestalt3d._native")]
pub struct Naming {
    classifier: Classifier,
    up: Option<[f64; 3]>,
    single: bool,
    seed: u64,
}

impl Naming {
    fn object(&self, source: Source) -> Result<Input> {
        let input = source.object()?;
        if !self.single {
            input.require_one_object(self.seed)?;
        }
        Ok(input)
    }

    fn up_of(&self, input: &Input) -> Vertical {
        self.up.map_or(input.vertical(), Vertical::Known)
    }

    fn classifier_for(&self, input: &Input) -> models::Result<Classifier> {
        self.classifier.clone().with_up(self.up_of(input))
    }

    fn example(&self, input: &Input) -> gestalt3d::Result<Example> {
        Ok(self.classifier_for(input)?.example(input.shape())?)
    }

    fn lesson(
        &self,
        classes: Vec<(String, Vec<Example>)>,
        size: bool,
        skipped: Vec<String>,
    ) -> Result<Taught> {
        let size = size || self.classifier.is_metric();
        let taught = self.classifier.teach(&classes, size)?;
        let tally = |((name, _), tally): (_, models::Tally)| {
            (
                name,
                (
                    tally.right,
                    tally.distinct,
                    tally.examples,
                    tally.views,
                    tally.views_right,
                ),
            )
        };
        Ok(Taught {
            tallies: classes
                .into_iter()
                .zip(taught.by_class)
                .map(tally)
                .collect(),
            model: taught.model.into(),
            skipped,
        })
    }
}

#[pymethods]
impl Naming {
    #[new]
    fn new(model: &Model, up: Option<&str>, single: bool, seed: Whole<u64>) -> Result<Self> {
        Ok(Self {
            classifier: model.classifier()?.with_seed(seed.0),
            up: parsed("up", up, parse::direction)?,
            single,
            seed: seed.0,
        })
    }

    fn classify(&self, py: Python, source: Source) -> Result<Prediction> {
        run(py, || {
            let input = self.object(source)?;
            match self.classifier_for(&input)?.classify(input.shape()) {
                Err(models::Error::Unclear(why)) => Ok(Err(why).into()),
                prediction => Ok(Ok(prediction?).into()),
            }
        })
    }

    /// Also gives the place of each view that was left out, and why.
    fn classify_views(
        &self,
        py: Python,
        sources: Vec<Source>,
    ) -> Result<(Prediction, Vec<(usize, String)>)> {
        run(py, || {
            let (mut views, mut unclear) = (self.classifier.views()?, Vec::new());
            for (place, source) in sources.into_iter().enumerate() {
                let input = self.object(source)?;
                views.set_up(self.up_of(&input))?;
                match views.add(input.shape()) {
                    Err(models::Error::Unclear(why)) => unclear.push((place, why)),
                    added => added?,
                }
            }
            let first = unclear.first().map(|&(_, why)| Err(why));
            let outcome = views.prediction().map(Ok).or(first);
            let outcome = outcome.ok_or_else(|| Failure::value("there are no views"))?;
            let left_out = unclear.iter().map(|(place, why)| (*place, why.to_string()));
            Ok((outcome.into(), left_out.collect()))
        })
    }

    fn embedding(&self, py: Python, source: Source) -> Result<Array<f32>> {
        run(py, || {
            let input = self.object(source)?;
            Ok(self
                .classifier_for(&input)?
                .embedding(input.shape())?
                .into())
        })
    }

    fn explain(&self, py: Python, source: Source, output: Option<PathBuf>) -> Result<Explanation> {
        run(py, || {
            let is_cloud = output
                .as_ref()
                .is_some_and(|path| has_extension(path, "ply"));
            guard(
                output.as_deref(),
                if is_cloud { Kind::Ply } else { Kind::Picture },
                &[&source],
            )?;
            let input = self.object(source)?;
            let why = self.classifier_for(&input)?.explain(input.shape())?;
            match &output {
                Some(path) if is_cloud => picture::write_explanation(&why, path)?,
                Some(path) => {
                    picture::explanation(&why, self.up_of(&input).direction())?.write(path)?
                }
                None => {}
            }
            let placed = |points: &[[f32; 3]]| {
                Vec::from_iter(points.iter().map(|&point| why.cloud.to_global(point)))
            };
            Ok(Explanation {
                points: Array::rows(placed(why.cloud.points())),
                patches: Array::rows(placed(&why.patches)),
                pairs: Array::new(
                    placed(why.pairs.as_flattened()).into_flattened(),
                    &[why.pairs.len(), 2, 3],
                ),
                weights: why.weights.into(),
                prediction: Ok(why.prediction).into(),
            })
        })
    }
}

/// A class's right answers, distinct shapes, examples, rendered views and right answers on those.
type Tally = (Option<usize>, usize, usize, usize, usize);

#[derive(IntoPyObject)]
pub struct Taught {
    model: Model,
    tallies: Vec<(String, Tally)>,
    skipped: Vec<String>,
}

#[pyfunction]
pub fn teach(
    py: Python,
    naming: &Naming,
    classes: Vec<(String, Vec<Source>)>,
    size: bool,
) -> Result<Taught> {
    run(py, || {
        naming.classifier.require_teachable()?;
        let class = |(name, sources): (String, Vec<Source>)| {
            let example = |(place, source): (usize, Source)| match naming.example(&source.object()?)
            {
                Err(Error::Unclear(why)) => Err(Failure::value(format_args!(
                    "example {place} of `{name}` is {why}"
                ))),
                example => Ok(example?),
            };
            let examples: Result<_> = sources.into_par_iter().enumerate().map(example).collect();
            Ok((name, examples?))
        };
        let classes: Result<_> = classes.into_iter().map(class).collect();
        naming.lesson(classes?, size, Vec::new())
    })
}

#[pyfunction]
pub fn teach_folder(py: Python, naming: &Naming, folder: PathBuf, size: bool) -> Result<Taught> {
    run(py, || {
        naming.classifier.require_teachable()?;
        let example = |_: &_, contents| naming.example(&Input::try_from(contents)?);
        let loaded = ClassFolder::open(&folder)?.load(&Default::default(), example)?;
        let classes = loaded
            .classes
            .into_iter()
            .map(|class| (class.name, class.values));
        let skipped = loaded.failures.iter().map(ToString::to_string);
        naming.lesson(classes.collect(), size, skipped.collect())
    })
}
