//! Our own model, patch-graph.

use gestalt3d_datasets::{Dataset, Sensor};
use gestalt3d_models::{Design, GraphNet};

use super::method::{Method, Subject, muon};
use crate::catalog::{
    profile::Profile,
    settings::{Rotate, Sampling, Scoring, Settings, Wear},
};

/// The family's methods.
pub const METHODS: &[Method] = &[PATCH_GRAPH];

/// Upright on scans, and at any pose on designed shapes.
pub const PATCH_GRAPH: Method = Method {
    name: "patch-graph",
    about: "Ours: patches joined by pair features",
    classifier: Some(|profile, subject| tuned(profile, subject.dataset, general(profile, subject))),
    detector: None,
    rooms: None,
};

fn general(profile: Profile, subject: Subject) -> Settings {
    let upright = subject.is_scanned();
    let mut net = GraphNet::any_pose();
    net.upright = upright;
    let mut wear = Wear {
        thinned: 0.7,
        ..Wear::default()
    };
    let mut training = muon(profile.pick(48_000, 1_280_000, 6_000_000));
    training.label_smoothing = 0.2;
    // Half of a lidar's objects have under 200 points, too far apart for normals to help.
    if subject.sensor == Sensor::Lidar {
        (net.nodes, net.links) = (vec![32, 32, 16, 16], vec![16; 4]);
        (net.patch_cloud, net.angles) = (384, false);
        (wear.occluded, wear.sparse, training.batch) = (0.5, 0.5, 32);
    }
    Settings {
        design: Design::Graph(net),
        training,
        sampling: Sampling {
            // No feature tells an object from its mirror image.
            mirror: false,
            wear: Some(wear),
            ..Sampling::mirrored(if upright { 0.15 } else { 0.25 })
        },
        scoring: Scoring {
            rotate: Some(if upright { Rotate::None } else { Rotate::So3 }),
            ..Scoring::drawn(profile)
        },
    }
}

/// What one dataset's validation objects showed to be better there.
fn tuned(profile: Profile, dataset: Dataset, mut settings: Settings) -> Settings {
    if dataset == Dataset::ModelNet10 && profile == Profile::Cpu {
        settings.training.samples = 256_000;
    }
    // Real regions are few, and many are fragments.
    if let (Dataset::NyuV2Regions, Some(wear)) = (dataset, &mut settings.sampling.wear) {
        (wear.occluded, wear.sparse, wear.noisy, wear.strays) = (0.8, 0.3, 0.3, 0.15);
        settings.sampling.balance = 0.0;
    }
    if dataset == Dataset::ModelNet40 {
        settings.sampling.balance = 0.0;
        if profile != Profile::Quick {
            (settings.training.batch, settings.training.weight_decay) = (128, 0.1);
        }
    }
    settings
}
