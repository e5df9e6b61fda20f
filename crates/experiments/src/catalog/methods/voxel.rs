//! VoxNet and ORION: convolutions over an occupancy grid.

use gestalt3d_datasets::{Sensor, Surroundings};
use gestalt3d_models::{Design, VoxelNet};
use gestalt3d_networks::Training;

use super::method::{Method, Subject, muon};
use crate::catalog::{
    profile::Profile,
    settings::{Sampling, Scoring, Settings},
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
        gamma: None,
        batch_norm: false
    }
);
/// The paper's main network.
pub const ORION: Method = two_convolutions!(
    "orion",
    "Two convolutions, with orientation outputs and batch normalisation",
    Parts {
        gamma: GAMMA,
        batch_norm: true
    }
);
/// The network of its table 2's first row.
pub const ORION_NO_BN: Method = two_convolutions!(
    "orion-no-bn",
    "ORION without batch normalisation",
    Parts {
        gamma: GAMMA,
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

const GAMMA: Option<f64> = Some(0.5);
/// The side of a cell in metres, and the dropout, for a lidar's few points.
const LIDAR_CELL: Option<f64> = Some(0.2);
const LIDAR_DROPOUT: [f64; 3] = [0.0, 0.1, 0.3];

/// What ORION adds to VoxNet.
struct Parts {
    /// The weight of the orientation loss.
    gamma: Option<f64>,
    batch_norm: bool,
}

/// On scans, a CPU's budget would leave AdamW short of samples, so Muon takes its place.
fn shallow(profile: Profile, subject: Subject, parts: Parts) -> Settings {
    let mut net = VoxelNet::orion();
    net.batch_norm = parts.batch_norm;
    if subject.sensor == Sensor::Lidar {
        net.dropout = LIDAR_DROPOUT.into();
    }
    let mut training = Training::new(profile.pick(32_000, 640_000, 3_000_000), 2e-3);
    training.gamma = parts.gamma;
    if subject.is_scanned() && profile != Profile::Paper {
        (training.muon, training.learning_rate) = (true, 4e-3);
    }
    classifier(profile, subject, net, training)
}

/// At the usual rate its wide dense layer stops learning.
fn deep(profile: Profile, subject: Subject) -> Settings {
    let mut net = VoxelNet::orion_deep();
    net.batch_norm = true;
    let mut training = Training::new(profile.pick(2_000, 12_800, 3_000_000), 5e-4);
    (training.gamma, training.muon) = (GAMMA, profile != Profile::Paper);
    classifier(profile, subject, net, training)
}

fn classifier(
    profile: Profile,
    subject: Subject,
    mut net: VoxelNet,
    training: Training,
) -> Settings {
    net.rotations = subject.objects.rotations;
    net.cell = match subject.sensor {
        Sensor::Lidar => LIDAR_CELL,
        Sensor::Cad | Sensor::DepthCamera => None,
    };
    // A crop's surroundings take the place of the grid's margin.
    net.span = match subject.objects.surroundings {
        Surroundings::Always | Surroundings::OnRequest(_) => Some(32.0),
        Surroundings::None => None,
    };
    let stays = subject.is_scanned() && profile != Profile::Paper;
    Settings {
        design: Design::Voxel(net),
        training,
        sampling: Sampling {
            shift: Some(if stays { 0 } else { 2 }),
            ..Sampling::mirrored(0.1)
        },
        scoring: Scoring::ONCE,
    }
}

fn detector(profile: Profile, Parts { gamma, batch_norm }: Parts) -> Settings {
    let mut net = VoxelNet::orion();
    (net.window, net.cell, net.rotations) = (Some([27, 11]), LIDAR_CELL, 18);
    (net.batch_norm, net.dropout) = (batch_norm, LIDAR_DROPOUT.into());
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
