//! `experiments run kitti`: trains the sliding-box detector, and scores it.

pub mod precision;
mod score;
mod street;
mod windows;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use gestalt3d_datasets::{Dataset, Split, kitti::Frame};
use gestalt3d_models::{Architecture, Design, Detector, Model, Window};

use crate::{
    checkpoint::{Checkpoint, History},
    lock,
    objects::DataCopy,
    plan::Plan,
    record::Record,
    settings::{HeldOut, Settings},
    trials::Runner,
};
use street::Street;
use windows::Windows;

/// The picture of scans in a run's folder.
pub const PICTURE: &str = "scans.png";

/// Each round's share of the samples. After each but the last, hard negatives are mined.
const ROUNDS: [f64; 4] = [0.1, 0.2, 0.3, 0.4];

/// Trains what is not yet trained, unless a `trained` model is given, and scores it.
pub fn run(
    runner: &Runner,
    plan: &Plan,
    trained: Option<(Model, History)>,
) -> Result<(Model, Record)> {
    let (context, scoring) = (runner.context, &plan.settings.scoring);
    let source = context.search.find(Dataset::Kitti)?;
    let frames = source.frames()?;
    let (training, held_out) = divide(&frames, scoring.split);
    ensure!(
        !training.is_empty() && !held_out.is_empty(),
        "too few frames to hold some out"
    );
    let data = DataCopy::of(&source, Dataset::Kitti, training.len())?;
    let (mut model, history) = match trained {
        Some(trained) => trained,
        None => train(runner, plan, &training, &data.sha256)?,
    };

    let mut detector = Detector::new(model.clone())?;
    (detector.search, detector.refine) =
        (scoring.search == Some(true), scoring.refine == Some(true));
    detector.min_score = 0.0;
    let mut record = Record::unscored(plan, model.architecture(), &[history], data)?;
    let picture = score::measure(&detector, &held_out, &mut record)?;
    picture.write(&plan.folder(&context.project).join(PICTURE))?;
    model.provenance.accuracy = (scoring.split == HeldOut::Test).then_some(record.value);
    Ok((model, record.of_one_trial()))
}

/// Neighbouring frames show the same cars, so validation holds out whole drives: all but the one with
/// most labels. Where the drives are not known, it holds out the last fifth.
fn divide(frames: &[Frame], split: HeldOut) -> (Vec<&Frame>, Vec<&Frame>) {
    let (mut training, test): (Vec<_>, _) =
        frames.iter().partition(|frame| frame.split == Split::Train);
    if split == HeldOut::Test {
        return (training, test);
    }
    let mut labels = BTreeMap::new();
    for frame in &training {
        *labels.entry(&frame.drive).or_insert(0) += frame.labels.len();
    }
    match labels.iter().max_by_key(|(_, count)| **count) {
        Some((&largest, _)) if labels.len() > 1 => training
            .into_iter()
            .partition(|frame| frame.drive == *largest),
        _ => {
            let held_out = training.split_off(training.len() - training.len() / 5);
            (training, held_out)
        }
    }
}

/// Runs that differ only in how the network is used share one training, in a folder named by its settings.
fn train(
    runner: &Runner,
    plan: &Plan,
    frames: &[&Frame],
    sha256: &str,
) -> Result<(Model, History)> {
    let mut settings = plan.settings.clone();
    (settings.scoring.search, settings.scoring.refine) = (None, None);
    let folder = runner
        .context
        .project
        .runs()
        .join(format!("kitti/networks/{:08x}", settings.key(sha256)?));
    let _lock = lock::wait_for(&folder)?;

    let (design, window) = (&settings.design, Window::of(&settings.design)?);
    let streets = frames.iter().map(|frame| Street::new(frame, &window));
    let streets = streets.collect::<Result<Vec<_>>>()?;
    let mut windows = Windows::new(&streets, &settings)?;
    let architecture = architecture(design, settings.training.gamma.is_some())?;
    let (mut model, mut history) = (None::<Model>, History::default());
    for (share, round) in ROUNDS.into_iter().zip(0..) {
        if let Some(model) = &model {
            windows.mine(&Detector::new(model.clone())?, round);
        }
        let mut part: Settings = settings.clone();
        part.training.samples = (share * settings.training.samples as f64).ceil() as u64;
        let checkpoint = Checkpoint::new(&folder.join(format!("round{round}")), &part, sha256);
        let name = format!("{} round {round}", plan.name());
        let job = runner.job(&name, &architecture, &part, &checkpoint, model.as_ref());
        let (weights, own) = job.train_on(|step| Ok(windows.batch(round, step)))?;
        history = history.then(own);
        let trained = Model::new(architecture.clone(), weights, plan.provenance())?;
        model = Some(trained.rounded().with_box_size(windows.car_size())?);
    }
    Ok((model.expect("there is a round"), history))
}

fn architecture(design: &Design, has_orientation: bool) -> Result<Architecture> {
    let orientations = if has_orientation {
        vec![1, design.rotations()]
    } else {
        Vec::new()
    };
    Ok(Architecture::new(
        design.clone(),
        vec!["background".into(), "car".into()],
        orientations,
    )?)
}
