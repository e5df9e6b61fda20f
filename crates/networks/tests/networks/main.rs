//! Tests of the networks on libtorch, on random input.

mod forward;
mod inference;
mod plain;
mod training;

use gestalt3d_models::{
    Architecture, Batch, Design, GraphNet, SetNet, View, VoxelNet, random_stream,
};
use gestalt3d_networks::{Device, Label, Precision, Trainer, Training, tune_process};
use rand::Rng;

const OBJECTS: usize = 4;

fn sets(batch_norm: bool) -> Architecture {
    let net = SetNet {
        pairs: 300,
        pair_widths: vec![8, 8, 16],
        patches: 6,
        patch_size: 10,
        point_widths: vec![8, 8],
        patch_widths: vec![8, 16],
        batch_norm,
        classifier: vec![16],
        ..SetNet::paper()
    };
    Architecture::new(Design::Sets(net), vec!["a".into(), "b".into()], vec![]).unwrap()
}

fn graph() -> Architecture {
    let net = GraphNet {
        nodes: vec![20, 4],
        links: vec![16, 16],
        widths: vec![32, 32],
        pooled_width: 8,
        classifier: vec![8],
        ..GraphNet::any_pose()
    };
    Architecture::new(Design::Graph(net), vec!["a".into(), "b".into()], vec![]).unwrap()
}

fn orion() -> Architecture {
    let net = VoxelNet {
        filters: vec![3, 4],
        hidden: 8,
        ..VoxelNet::orion()
    };
    Architecture::new(
        Design::Voxel(net),
        vec!["a".into(), "b".into()],
        vec![12, 3],
    )
    .unwrap()
}

fn training(precision: Precision) -> Training {
    tune_process(1);
    Training {
        seed: 7,
        samples: 8 * OBJECTS as u64,
        batch: OBJECTS,
        learning_rate: 0.02,
        weight_decay: 0.05,
        label_smoothing: 0.1,
        gamma: Some(0.5),
        muon: false,
        precision,
    }
}

/// Input for any of the architectures.
fn batch(step: u64) -> (Batch, Vec<Label>) {
    let mut random = random_stream(0, "test", step);
    let cells = (0..OBJECTS << 15)
        .map(|_| 255 * u8::from(random.random_bool(0.1)))
        .collect();
    let mut value = |()| random.random_range(-2.0..2.0);
    let pairs = (0..OBJECTS * 300)
        .map(|_| [(); 5].map(&mut value))
        .collect();
    let patches = (0..OBJECTS * 60).map(|_| [(); 3].map(&mut value)).collect();
    let design = graph().design().clone();
    let graphs = (0..OBJECTS).flat_map(|_| {
        let prepared = design.prepare_points((0..50).map(|_| [(); 3].map(&mut value)).collect());
        design
            .input(&prepared.unwrap(), &View::default())
            .unwrap()
            .graphs
    });
    let graphs = graphs.collect();
    let labels = (0..OBJECTS)
        .map(|i| Label {
            class: i % 2,
            rotation: i,
        })
        .collect();
    (
        Batch {
            size: OBJECTS,
            cells,
            pairs,
            patches,
            graphs,
            ..Batch::default()
        },
        labels,
    )
}

fn train_until(trainer: &mut Trainer, steps: u64) {
    for step in trainer.steps_done()..steps {
        let (batch, labels) = batch(step);
        trainer.step(&batch, &labels).unwrap().value().unwrap();
    }
}

fn trained(architecture: &Architecture, precision: Precision, steps: u64) -> Trainer {
    let mut trainer = Trainer::new(architecture.clone(), training(precision), Device::CPU).unwrap();
    train_until(&mut trainer, steps);
    trainer
}
