//! Holds each method's scores and gradients on a GPU to the CPU's, and times its training on both.
//!
//! It needs no dataset. `check_cuda --rehearse` runs the GPU's operations on the CPU instead.

mod workload;

use std::{env, thread, time::Instant};

use anyhow::{Result, bail, ensure};
use experiments::catalog::{methods, profile::Profile, settings::Settings};
use gestalt3d_models::{
    Architecture, Arrays, Batch, Design, Model, Provenance, Turn, random_stream,
};
use gestalt3d_networks::{
    Device, DeviceChoice, Label, Network, PatchTargets, Precision, Trainer, Training, tune_process,
};
use rand::Rng;
use workload::Workload;

/// The errors that pass, as shares of the CPU's values. cuDNN rounds a convolution's factors to ten
/// bits, which moves some of a max-pool's winners, and their gradients with them.
const SCORES: f32 = 0.01;
const GRADIENTS: f32 = 0.1;

/// A network with one batch to learn from.
struct Case {
    architecture: Architecture,
    training: Training,
    batch: Batch,
    truth: Truth,
}

enum Truth {
    Objects(Vec<Label>),
    Rooms(PatchTargets),
}

fn main() -> Result<()> {
    let device = match &Vec::from_iter(env::args().skip(1))[..] {
        [] => Device::find(DeviceChoice::Cuda)?,
        [flag] if flag == "--rehearse" => Device::PLAIN_CPU,
        _ => bail!("usage: check_cuda [--rehearse]"),
    };
    tune_process(thread::available_parallelism()?.get());
    let (folder, mut failed) = (tempfile::tempdir()?, Vec::new());
    println!(
        "| Method | Error in scores | In gradients | Samples a second, CPU | {} |",
        device.name()
    );
    println!("|---|---|---|---|---|");
    for method in methods::all() {
        let (name, mut cases) = (method.name, Vec::new());
        let objects = |changes: &[&str]| {
            let changes = Vec::from_iter(changes.iter().map(ToString::to_string));
            Workload::new(name, &changes, 1, folder.path()).map(Case::of_objects)
        };
        if method.classifier.is_some() {
            let case = objects(&[])?;
            let has_orders =
                matches!(case.architecture.design(), Design::Voxel(net) if net.batch_norm);
            cases.push((name.to_owned(), case));
            if has_orders {
                let case = objects(&["pool_first=false"])?;
                cases.push((format!("{name}, in the authors' order"), case));
            }
        }
        if let Some(settings) = method.rooms {
            cases.push((name.to_owned(), Case::of_rooms(settings(Profile::Cpu))?));
        }
        for (name, mut case) in cases {
            case.training.precision = Precision::F32;
            if !case.check(&name, device)? {
                failed.push(name);
            }
        }
    }
    ensure!(
        failed.is_empty(),
        "these differ from the CPU: {}",
        failed.join("; ")
    );
    Ok(())
}

impl Case {
    fn of_objects(mut work: Workload) -> Self {
        let (batch, labels) = work.batches.remove(0);
        Self {
            architecture: work.architecture,
            training: work.settings.training,
            batch,
            truth: Truth::Objects(labels),
        }
    }

    /// Floors, each with a shelf over a part of it.
    fn of_rooms(settings: Settings) -> Result<Self> {
        let Design::Scene(net) = &settings.design else {
            bail!("a method for rooms needs a scene network");
        };
        let mut random = random_stream(0, "rooms", 0);
        let (mut batches, mut targets) = (Vec::new(), PatchTargets::default());
        for _ in 0..settings.training.batch {
            let points = (0..30_000).map(|i| match (i % 3, random.random::<[f32; 2]>()) {
                (0, [x, y]) => [2.0 * x, y, 0.8],
                (_, [x, y]) => [4.0 * x, 4.0 * y, 0.0],
            });
            let patches = net.patches(&Vec::from_iter(points), None, Turn::default())?;
            for is_shelf in patches.places.iter().map(|place| place[2] > 0.4) {
                targets.classes.extend([!is_shelf, is_shelf].map(f32::from));
                targets.centers.push(is_shelf.then_some([0.1, 0.2, -1.0]));
            }
            batches.push(patches.batch);
        }
        let classes = vec!["floor".into(), "shelf".into()];
        Ok(Self {
            architecture: Architecture::new(settings.design, classes, Vec::new())?,
            training: settings.training,
            batch: Batch::from_iter(batches),
            truth: Truth::Rooms(targets),
        })
    }

    /// Prints a row, and says whether it passes.
    fn check(&self, name: &str, device: Device) -> Result<bool> {
        let (trainer, expected, cpu_rate) = self.train(Device::CPU)?;
        let (_, found, rate) = self.train(device)?;
        // After one step, the first moments are the gradients times one number. A tensor whose gradient
        // is all rounding is judged beside the largest.
        let moments = || {
            expected
                .iter()
                .filter(|(name, _)| name.starts_with("first/"))
        };
        let floor = 1e-3
            * moments()
                .map(|(_, array)| norm(&array.values))
                .fold(0.0, f32::max);
        let errors =
            moments().map(|(name, array)| error(&found[name].values, &array.values, floor));
        let gradients = errors.max_by(f32::total_cmp).unwrap_or(f32::NAN);

        let weights = trainer.weights()?;
        let model = Model::new(self.architecture.clone(), weights, Provenance::default())?;
        let logits = |device| -> Result<Vec<f32>> {
            let answers = Network::new(&model, device)?.logits(&self.batch)?;
            Ok(answers
                .into_iter()
                .flat_map(|answer| [answer.classes, answer.orientations].concat())
                .collect())
        };
        let scores = error(&logits(device)?, &logits(Device::CPU)?, 0.0);
        println!("| {name} | {scores:.0e} | {gradients:.0e} | {cpu_rate:.0} | {rate:.0} |");
        Ok(scores < SCORES && gradients < GRADIENTS)
    }

    /// Gives the trainer, its state after one step, and the samples a second of its next steps.
    fn train(&self, device: Device) -> Result<(Trainer, Arrays, f64)> {
        let mut trainer = Trainer::new(self.architecture.clone(), self.training.clone(), device)?;
        self.step(&mut trainer)?;
        let (state, start) = (trainer.state()?, Instant::now());
        while start.elapsed().as_secs_f64() < 1.0 {
            self.step(&mut trainer)?;
        }
        let samples = (trainer.steps_done() - 1) as f64 * self.training.batch as f64;
        Ok((trainer, state, samples / start.elapsed().as_secs_f64()))
    }

    /// Takes a step, and waits for it.
    fn step(&self, trainer: &mut Trainer) -> Result<f64> {
        let loss = match &self.truth {
            Truth::Objects(labels) => trainer.step(&self.batch, labels),
            Truth::Rooms(targets) => trainer.step_on_patches(&self.batch, targets),
        };
        Ok(loss?.value()?)
    }
}

fn norm(values: &[f32]) -> f32 {
    values.iter().map(|value| value * value).sum::<f32>().sqrt()
}

fn error(found: &[f32], expected: &[f32], floor: f32) -> f32 {
    let differences = Vec::from_iter(found.iter().zip(expected).map(|(a, b)| a - b));
    norm(&differences) / norm(expected).max(floor)
}
