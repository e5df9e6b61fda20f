//! Shows objects to a trained network, once for each rotation or draw.

use std::f32::consts::TAU;

use anyhow::{Context, Result};
use clap::ValueEnum;
use gestalt3d_datasets::Progress;
use gestalt3d_geometry::{random_rotation, rotation_about_z, transform};
use gestalt3d_models::{Batch, Design, View, random_stream};
use gestalt3d_networks::{Network, Probabilities};
use rand::Rng;
use rayon::prelude::*;

use crate::{metrics::Metrics, objects::Labelled};

const BATCH: usize = 8;

/// A random turn that each object is given before the network's pipeline sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Rotate {
    /// As stored
    None,
    /// By any angle about the vertical
    Z,
    /// To any pose
    So3,
}

/// Scores `objects`, and their headings too if they are `aligned` and stay unturned.
pub fn score(
    network: &Network,
    objects: &[Labelled],
    draws: usize,
    rotate: Rotate,
    aligned: bool,
) -> Result<Metrics> {
    let truth: Vec<_> = objects.iter().map(|object| object.class).collect();
    let answers = answers(network, objects, draws, rotate)?;
    Ok(Metrics::new(
        network.architecture(),
        &answers,
        &truth,
        aligned && rotate == Rotate::None,
    ))
}

/// What [`Metrics::value`] measures, in words.
pub fn metric(design: &Design, passes: usize) -> String {
    match design {
        Design::Voxel(_) => format!("accuracy, voted over {passes} rotations"),
        Design::Sets(_) => format!("accuracy, mean of {passes} draws"),
    }
}

/// The answers `[pass][object]`. A voxel network's passes are its rotations about z, all of one
/// pose. A set network has `draws` passes, each with new pairs, patches and poses.
fn answers(
    network: &Network,
    objects: &[Labelled],
    draws: usize,
    rotate: Rotate,
) -> Result<Vec<Vec<Probabilities>>> {
    let design = network.architecture().design();
    let passes = match design {
        Design::Voxel(net) => net.rotations,
        Design::Sets(_) => draws,
    };
    let progress = Progress::new("scoring", 0, objects.len() as u64);
    let mut answers = vec![Vec::new(); passes];
    for (number, group) in objects.chunks(BATCH).enumerate() {
        for (pass, answers) in answers.iter_mut().enumerate() {
            let inputs = group.par_iter().enumerate().map(|(offset, object)| {
                input(design, object, number * BATCH + offset, pass, rotate)
                    .with_context(|| object.name.clone())
            });
            answers
                .extend(network.predict(&Batch::from_iter(inputs.collect::<Result<Vec<_>>>()?))?);
        }
        progress.advance(group.len() as u64);
    }
    Ok(answers)
}

fn input(
    design: &Design,
    object: &Labelled,
    index: usize,
    pass: usize,
    rotate: Rotate,
) -> Result<Batch> {
    let (draw, rotation) = (pass / design.rotations(), pass % design.rotations());
    let mut random = random_stream(draw as u64, "score", index as u64);
    let view = View {
        rotation,
        seed: random.random(),
        ..View::default()
    };
    let turn = match rotate {
        Rotate::None => return Ok(design.input(&object.prepared, &view)?),
        Rotate::Z => rotation_about_z(random.random_range(0.0..TAU)),
        Rotate::So3 => random_rotation(random.random()),
    };
    // Normals and saliency are estimated afresh, as they would be for a sensor's cloud.
    let turned = design.prepare_points(transform(&object.prepared.points, turn))?;
    Ok(design.input(&turned, &view)?)
}
