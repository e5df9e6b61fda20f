//! Holds each method's scores and gradients on a GPU to the CPU's, and times its training on both.
//!
//! It needs no dataset. `check_cuda --rehearse` runs the GPU's operations on the CPU instead.

mod workload;

use std::{env, thread, time::Instant};

use anyhow::{Result, bail, ensure};
use experiments::catalog::methods;
use gestalt3d_models::{Arrays, Design};
use gestalt3d_networks::{Device, DeviceChoice, Network, Precision, Trainer, tune_process};
use workload::Workload;

/// The errors that pass, as shares of the CPU's values. cuDNN rounds a convolution's factors to ten
/// bits, which moves some of a max-pool's winners, and their gradients with them.
const SCORES: f32 = 0.01;
const GRADIENTS: f32 = 0.1;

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
    for method in methods::all().filter(|method| method.classifier.is_some()) {
        let mut work = Workload::new(method.name, &[], 2, folder.path())?;
        work.settings.training.precision = Precision::F32;
        let mut works = vec![(method.name.to_owned(), work)];
        if matches!(&works[0].1.settings.design, Design::Voxel(net) if net.batch_norm) {
            let changes = ["pool_first=false", "precision=f32"].map(String::from);
            let work = Workload::new(method.name, &changes, 2, folder.path())?;
            works.push((format!("{}, in the authors' order", method.name), work));
        }
        for (name, work) in works {
            if !check(&name, &work, device)? {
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

/// Prints a row, and says whether it passes.
fn check(name: &str, work: &Workload, device: Device) -> Result<bool> {
    let (trainer, expected, cpu_rate) = train(work, Device::CPU)?;
    let (_, found, rate) = train(work, device)?;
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
    let errors = moments().map(|(name, array)| error(&found[name].values, &array.values, floor));
    let gradients = errors.max_by(f32::total_cmp).unwrap_or(f32::NAN);

    let model = work.model(&trainer)?;
    let logits = |device| -> Result<Vec<f32>> {
        let answers = Network::new(&model, device)?.logits(&work.batches[0].0)?;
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
fn train(work: &Workload, device: Device) -> Result<(Trainer, Arrays, f64)> {
    let (mut trainer, (batch, labels)) = (work.trainer(device)?, &work.batches[0]);
    trainer.step(batch, labels)?.value()?;
    let (state, start) = (trainer.state()?, Instant::now());
    while start.elapsed().as_secs_f64() < 1.0 {
        work.round(&mut trainer)?;
    }
    let samples = (trainer.steps_done() - 1) as f64 * batch.size as f64;
    Ok((trainer, state, samples / start.elapsed().as_secs_f64()))
}

fn norm(values: &[f32]) -> f32 {
    values.iter().map(|value| value * value).sum::<f32>().sqrt()
}

fn error(found: &[f32], expected: &[f32], floor: f32) -> f32 {
    let differences = Vec::from_iter(found.iter().zip(expected).map(|(a, b)| a - b));
    norm(&differences) / norm(expected).max(floor)
}
