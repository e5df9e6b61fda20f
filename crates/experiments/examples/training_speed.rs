//! Our half of `scripts/compare-training`: times training steps on batches that it also saves.
//!
//! `training_speed METHOD THREADS BATCHES FOLDER [KEY=VALUE]...` writes a briefly trained model, some
//! batches and our scores for the first of them into FOLDER. Then, for each line on standard input,
//! it takes a step on each batch and prints the seconds that this took. On one thread they are CPU
//! seconds, which other work on the machine disturbs less.

mod workload;

use std::{env, io, path::Path, time::Instant};

use anyhow::{Result, bail};
use cpu_time::ProcessTime;
use gestalt3d_models::{Array, Arrays, Batch, Format, Model, Provenance, softmax};
use gestalt3d_networks::{Device, Label, Network, Trainer, tune_process};
use workload::Workload;

fn main() -> Result<()> {
    let [_, method, threads, batches, folder, changes @ ..] = &Vec::from_iter(env::args())[..]
    else {
        bail!("usage: training_speed METHOD THREADS BATCHES FOLDER [KEY=VALUE]...");
    };
    let (threads, folder) = (threads.parse()?, Path::new(folder));
    tune_process(threads);
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()?;
    let mut work = Workload::new(method, changes, batches.parse()?, folder)?;
    let training = &mut work.settings.training;
    training.precision = training.precision.resolve(Device::CPU);

    let mut trainer = work.trainer(Device::CPU)?;
    (0..work.batches.len()).try_for_each(|_| work.round(&mut trainer))?;
    let model = work.model(&trainer)?;
    model.save(&folder.join("model.safetensors"))?;
    let arrays = for_the_peer(&model, &work.batches)?;
    let format = Format {
        kind: "batches",
        version: 1,
    };
    format.write(&folder.join("batches.safetensors"), &work.settings, &arrays)?;

    println!("ready");
    for _ in io::stdin().lines() {
        let (start, busy) = (Instant::now(), ProcessTime::now());
        work.round(&mut trainer)?;
        let time = if threads == 1 {
            busy.elapsed()
        } else {
            start.elapsed()
        };
        println!("{}", time.as_secs_f64());
    }
    Ok(())
}

impl Workload {
    fn trainer(&self, device: Device) -> Result<Trainer> {
        let training = self.settings.training.clone();
        Ok(Trainer::new(self.architecture.clone(), training, device)?)
    }

    /// Takes a step on each batch, and waits for it.
    fn round(&self, trainer: &mut Trainer) -> Result<()> {
        for (batch, labels) in &self.batches {
            trainer.step(batch, labels)?.value()?;
        }
        Ok(())
    }

    fn model(&self, trainer: &Trainer) -> Result<Model> {
        let architecture = self.architecture.clone();
        Ok(Model::new(
            architecture,
            trainer.weights()?,
            Provenance::default(),
        )?)
    }
}

fn for_the_peer(model: &Model, batches: &[(Batch, Vec<Label>)]) -> Result<Arrays> {
    let answers = Network::new(model, Device::CPU)?.logits(&batches[0].0)?;
    let all: Batch = batches.iter().map(|(batch, _)| batch.clone()).collect();
    let labels = || batches.iter().flat_map(|(_, labels)| labels);
    let orientation = |label: &Label| {
        model
            .architecture()
            .orientation_label(label.class, label.rotation)
    };
    let columns = [
        ("cells", all.cells.iter().copied().map(f32::from).collect()),
        ("pairs", all.floats("pairs").to_vec()),
        ("patches", all.floats("patches").to_vec()),
        (
            "classes",
            labels().map(|label| label.class as f32).collect(),
        ),
        (
            "orientations",
            labels()
                .filter_map(orientation)
                .map(|output| output as f32)
                .collect(),
        ),
        (
            "answers",
            answers
                .into_iter()
                .flat_map(|answer| softmax(&answer.classes, 1.0))
                .collect(),
        ),
    ];
    let array = |values: Vec<f32>| Array {
        shape: vec![values.len()],
        values,
    };
    Ok(columns
        .into_iter()
        .map(|(name, values)| (name.into(), array(values)))
        .collect())
}
