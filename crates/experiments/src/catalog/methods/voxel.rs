//! VoxNet and ORION: convolutions over an occupancy grid.

use gestalt3d_datasets::{Dataset, Sensor, Surroundings};
use gestalt3d_models::{Design, VoxelNet};
use gestalt3d_networks::Training;

use super::method::{Method, Subject, muon};
use crate::catalog::{
    profile::Profile,
    settings::{Sampling, Scoring, Settings, Wear},
};

/// The family's methods.
pub const METHODS: &[Method] = &[VOXNET, ORION, ORION_NO_BN, ORION_DEEP];

macro_rules! two_convolutions {
    ($name:literal, $about:literal, $parts:expr) => {
        Method {
            name: $name,
            about: $about,
            classifier: Some(|profile, subject| shallow(profile, subject, $parts)),
            detector: Some(|profile| detector(profile, $parts)),
            rooms: None,
        }
    };
}

/// The baseline.
pub const VOXNET: Method = two_convolutions!(
    "voxnet",
    "Two convolutions, without orientation outputs or batch normalisation",
    Parts {
        orientations: false,
        batch_norm: false
    }
);
/// The paper's main network.
pub const ORION: Method = two_convolutions!(
    "orion",
    "Two convolutions, with orientation outputs and batch normalisation",
    WHOLE
);
/// The network of its table 2's first row.
pub const ORION_NO_BN: Method = two_convolutions!(
    "orion-no-bn",
    "ORION without batch normalisation",
    Parts {
        orientations: true,
        batch_norm: false
    }
);
/// Its extended network.
pub const ORION_DEEP: Method = Method {
    name: "orion-deep",
    about: "ORION with four convolutions",
    classifier: Some(deep),
    detector: None,
    rooms: None,
};

/// The weight of the orientation loss in the paper, and the one that a CPU's budget suits.
const GAMMA: f64 = 0.5;
const CPU_GAMMA: f64 = 0.25;
/// The span of an object, and of a crop about one, for four convolutions, which see nothing of the grid's last three
/// layers. The object touches 24 cells, as in the authors' code, and its faces lie in the middle of theirs.
const DEEP_SPAN: f64 = 23.0;
const DEEP_CROP_SPAN: f64 = 26.0;
/// The side of a cell in metres, and the dropout, for a lidar's few points.
const LIDAR_CELL: Option<f64> = Some(0.2);
const LIDAR_DROPOUT: [f64; 3] = [0.0, 0.1, 0.3];

/// What ORION adds to VoxNet.
#[derive(Clone, Copy)]
struct Parts {
    orientations: bool,
    batch_norm: bool,
}

const WHOLE: Parts = Parts {
    orientations: true,
    batch_norm: true,
};

fn shallow(profile: Profile, subject: Subject, parts: Parts) -> Settings {
    let mut net = VoxelNet::orion();
    // A crop's surroundings take the place of the grid's margin.
    net.span = is_cropped(subject).then_some(32.0);
    if profile == Profile::Paper {
        if subject.sensor == Sensor::Lidar {
            net.dropout = LIDAR_DROPOUT.into();
        }
        return as_published(subject, parts, net, 2e-3);
    }
    net.dropout = vec![0.0, 0.0, 0.3];
    let samples = profile.pick(32_000, cpu_samples(subject), 0);
    for_a_cpu(subject, parts, net, muon(samples))
}

fn cpu_samples(subject: Subject) -> u64 {
    match subject.dataset {
        Dataset::ModelNet10 => 160_000,
        _ if subject.is_scanned() => 96_000,
        _ => 256_000,
    }
}

fn deep(profile: Profile, subject: Subject) -> Settings {
    let mut net = VoxelNet::orion_deep();
    net.span = match subject.sensor {
        Sensor::Lidar => None,
        _ if is_cropped(subject) => Some(DEEP_CROP_SPAN),
        Sensor::Cad | Sensor::DepthCamera => Some(DEEP_SPAN),
    };
    if profile == Profile::Paper {
        // In the authors' order of layers, a higher rate kills the dense layer's units.
        return as_published(subject, WHOLE, net, 5e-4);
    }
    net.dropout = vec![0.0, 0.0, 0.0, 0.2, 0.3];
    let (samples, rate) = match subject.sensor {
        Sensor::Lidar => (14_400, 4e-3),
        Sensor::Cad | Sensor::DepthCamera => (cpu_samples(subject) * 3 / 5, 3e-3),
    };
    let mut training = muon(profile.pick(2_000, samples, 0));
    (training.batch, training.learning_rate) = (32, rate);
    for_a_cpu(subject, WHOLE, net, training)
}

fn is_cropped(subject: Subject) -> bool {
    match subject.objects.surroundings {
        Surroundings::Always | Surroundings::OnRequest(_) => true,
        Surroundings::None => false,
    }
}

/// The authors' order of layers, dropout, shifts and γ.
fn as_published(subject: Subject, parts: Parts, net: VoxelNet, rate: f64) -> Settings {
    let mut training = Training::new(3_000_000, rate);
    training.gamma = parts.orientations.then_some(GAMMA);
    let sampling = Sampling {
        shift: Some(2),
        ..Sampling::mirrored(0.1)
    };
    classifier(subject, parts, net, training, sampling)
}

/// A short run cannot learn to ignore shifts. Muon's steps do not need a slower dense layer.
fn for_a_cpu(subject: Subject, parts: Parts, net: VoxelNet, mut training: Training) -> Settings {
    let mut net = if parts.batch_norm { net.revised() } else { net };
    net.dense_rate = 1.0;
    training.gamma = parts.orientations.then_some(CPU_GAMMA);
    let mut wear = Wear::default();
    // A lidar's objects are few, and are seen at any range and behind one another.
    if subject.sensor == Sensor::Lidar {
        (wear.occluded, wear.sparse, wear.thinned) = (0.5, 0.3, 0.5);
        net.dropout.pop();
        net.dropout.push(0.4);
        (net.continuous, training.batch) = (true, 32);
        training.learning_rate = training.learning_rate.min(4e-3);
    }
    let sampling = Sampling {
        shift: Some(0),
        wear: subject.is_scanned().then_some(wear),
        ..Sampling::mirrored(0.2)
    };
    classifier(subject, parts, net, training, sampling)
}

fn classifier(
    subject: Subject,
    parts: Parts,
    mut net: VoxelNet,
    training: Training,
    sampling: Sampling,
) -> Settings {
    (net.batch_norm, net.rotations) = (parts.batch_norm, subject.objects.rotations);
    net.cell = match subject.sensor {
        Sensor::Lidar => LIDAR_CELL,
        Sensor::Cad | Sensor::DepthCamera => None,
    };
    Settings {
        design: Design::Voxel(net),
        training,
        sampling,
        scoring: Scoring::ONCE,
    }
}

fn detector(profile: Profile, parts: Parts) -> Settings {
    let gamma = parts.orientations.then_some(GAMMA);
    let mut net = VoxelNet::orion();
    (net.window, net.cell, net.rotations) = (Some([27, 11]), LIDAR_CELL, 18);
    (net.batch_norm, net.dropout) = (parts.batch_norm, LIDAR_DROPOUT.into());
    let mut training = muon(profile.pick(64_000, 640_000, 4_000_000));
    (training.batch, training.learning_rate) = (128, 4e-3);
    (training.label_smoothing, training.gamma) = (0.02, gamma);
    Settings {
        design: Design::Voxel(net),
        training,
        sampling: Sampling::mirrored(0.12),
        scoring: Scoring {
            search: gamma.map(|_| false),
            refine: Some(gamma.is_some()),
            ..Scoring::ONCE
        },
    }
}

#[cfg(test)]
mod tests {
    use gestalt3d_models::{Architecture, Model, Provenance, View};
    use gestalt3d_networks::{Device, Network, Trainer};

    use super::*;
    use crate::catalog::named::{M10_ORION, M10_ORION_DEEP};

    /// A cube's surface, with a hole in the face that lies at this `place` along this `axis`.
    fn cube(axis: usize, place: i32) -> Vec<[f32; 3]> {
        let cells = (0..41 * 41 * 41).map(|i| [i % 41, i / 41 % 41, i / 41 / 41].map(|x| x - 20));
        let is_kept = |cell: &[i32; 3]| {
            let faces = cell.iter().filter(|x| x.abs() == 20).count();
            let is_far_out = |i: usize| i != axis && cell[i].abs() > 10;
            faces > 0 && (cell[axis] != place || (0..3).any(is_far_out))
        };
        Vec::from_iter(cells.filter(is_kept).map(|cell| cell.map(|x| x as f32)))
    }

    #[test]
    fn a_network_sees_every_face_of_an_object() {
        for run in [M10_ORION, M10_ORION_DEEP] {
            for profile in [Profile::Cpu, Profile::Paper] {
                let Settings {
                    design,
                    mut training,
                    ..
                } = run.cell.settings(profile).unwrap();
                training.gamma = None;
                let classes = vec![String::new(); 2];
                let architecture = Architecture::new(design.clone(), classes, vec![]).unwrap();
                let trainer = Trainer::new(architecture.clone(), training, Device::CPU).unwrap();
                let weights = trainer.weights().unwrap();
                let model = Model::new(architecture, weights, Provenance::default()).unwrap();
                let network = Network::new(&model, Device::CPU).unwrap();
                let encode = |axis, place| {
                    let object = design.prepare_points(cube(axis, place)).unwrap();
                    let grid = design.input(&object, &View::default()).unwrap();
                    network.encode(&grid).unwrap()
                };
                // No face lies at 99.
                let whole = encode(0, 99);
                for (axis, place) in [(0, -20), (0, 20), (1, -20), (1, 20), (2, -20), (2, 20)] {
                    assert!(encode(axis, place) != whole, "{run} {axis} {place}");
                }
            }
        }
    }
}
