//! Times the Rust calls behind the Python package's, for `scripts/compare --python`.
//!
//! Each line of standard input is `CALL RUNS LENGTH FILE OTHER`, with tabs between them, and gets the
//! median seconds back. The files are read, and the models loaded, before the clock starts. `OTHER` is
//! the part, the target or the keypoints.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use gestalt3d::descriptors::{Keypoints, Settings, describe_with};
use gestalt3d::geometry::{downsample, euclidean_clusters};
use gestalt3d::registration::refine;
use gestalt3d::{
    Classifier, Contents, DEFAULT_MODEL, Descriptor, Detector, Input, Part, Pose, SceneModels,
    Segmenter, register,
};

/// Refusals are timed too, as they are in Python.
fn median<T>(input: &Input, runs: usize, call: impl Fn(Input) -> T) -> f64 {
    let time = |_| {
        let (input, start) = (input.clone(), Instant::now());
        black_box(call(input));
        start.elapsed().as_secs_f64()
    };
    let mut times = Vec::from_iter((0..runs).map(time));
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

fn main() -> Result<(), Box<dyn Error>> {
    let (classifier, detector) = (Classifier::bundled(DEFAULT_MODEL)?, Detector::bundled()?);
    let (models, segmenter) = (SceneModels::new(None)?, Segmenter::default());
    for line in std::io::stdin().lines() {
        let line = line?;
        let [call, runs, length, file, other] = Vec::from_iter(line.split('\t'))[..] else {
            return Err("expected CALL RUNS LENGTH FILE OTHER".into());
        };
        let (runs, length) = (runs.parse()?, length.parse::<f32>()?);
        let input = Input::read(file, &Default::default())?;
        let other = Contents::read(other, &Default::default())?;
        let mut settings = Settings::default();
        settings.radius = Some(length.into());
        if call == "shot" {
            settings.keypoints = Keypoints::At(other.positions().iter().collect());
        }
        let (other, points) = (other.into_shape()?, input.scan()?.points());
        let described = |descriptor| {
            median(&input, runs, |own| {
                describe_with(own.shape(), descriptor, &settings)
            })
        };
        let seconds = match call {
            "normals" => described(Descriptor::Normals),
            "fpfh" => described(Descriptor::Fpfh),
            "shot" => described(Descriptor::Shot),
            "esf" => described(Descriptor::Esf),
            "downsample" => median(&input, runs, |_| downsample(points, length)),
            "cluster" => median(&input, runs, |_| euclidean_clusters(points, length)),
            "classify" => median(&input, runs, |own| {
                (own.require_one_object(0), classifier.classify(own.shape()))
            }),
            "segment" => median(&input, runs, |own| models.segment(own, &segmenter)?.mask()),
            "classify_scene" => median(&input, runs, |own| {
                models.classify(own, &segmenter)?.0.mask()
            }),
            "detect" => median(&input, runs, |own| own.detect(&detector)),
            "locate" => {
                let part = Part::scaled(&other, 0.001)?;
                median(&input, runs, |own| {
                    part.locate(own.shape(), &Default::default())
                })
            }
            "register" => median(&input, runs, |own| register(own.shape(), &other)),
            "icp" => median(&input, runs, |own| {
                refine(own.shape(), &other, &Pose::identity())
            }),
            _ => return Err(format!("no such call: {call}").into()),
        };
        println!("{seconds}");
    }
    Ok(())
}
