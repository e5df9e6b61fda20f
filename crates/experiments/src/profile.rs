//! Each method's settings in the three profiles.

use clap::ValueEnum;
use gestalt3d_datasets::Dataset;
use gestalt3d_models::{ClassicalNet, Design, GraphNet, SetNet, VoxelNet};
use gestalt3d_networks::{Precision, Training};
use serde::{Deserialize, Serialize};

use crate::{
    cell::{Cell, Method},
    score::Rotate,
    settings::{HeldOut, Sampling, Scoring, Settings},
    wear::Wear,
};

/// A budget. It fixes the samples seen, not the minutes, so that a run repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// About two minutes a method
    Quick,
    /// What the docs record: under two hours on one core
    Cpu,
    /// The papers' sizes, for a GPU
    Paper,
}

impl Profile {
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.pick("quick", "cpu", "paper")
    }

    /// The settings of `cell` within this budget.
    pub fn settings(self, Cell { dataset, method }: Cell) -> Settings {
        if dataset == Dataset::Kitti {
            return self.detector_settings(method);
        }
        let mut settings = match method {
            Method::LEsf | Method::LShot | Method::Learned => self.set_settings(method),
            Method::Shot | Method::Esf | Method::ShotEsf => self.classical_settings(method),
            Method::PatchGraph => self.graph_settings(dataset),
            _ => self.voxel_settings(dataset, method),
        };
        let most = match (dataset, method) {
            // For each fold and seed.
            (Dataset::Sydney, _) => self.pick(8_000, 20_000, 200_000),
            (Dataset::ModelNet10Views | Dataset::NyuV2, _) => {
                self.pick(u64::MAX, 160_000, u64::MAX)
            }
            (Dataset::ModelNet10, Method::PatchGraph) => self.pick(u64::MAX, 256_000, u64::MAX),
            _ => u64::MAX,
        };
        settings.training.samples = settings.training.samples.min(most);
        // The papers' networks take Muon where a CPU's budget would leave them short of samples.
        match method {
            _ if self == Self::Paper || method == Method::PatchGraph => {}
            Method::OrionDeep => settings.training.muon = true,
            _ if method.is_voxel() && is_scanned(dataset) => {
                (settings.training.muon, settings.training.learning_rate) = (true, 4e-3);
            }
            _ if method.is_voxel()
                || matches!(dataset, Dataset::ModelNet10 | Dataset::Generated) => {}
            _ => settings.training = with_muon(settings.training),
        }
        settings.sampling.mirror &= dataset.knows_left_right();
        settings
    }

    /// The most samples that a study trains on.
    pub fn study_samples(self) -> u64 {
        self.pick(16_000, 64_000, 1_000_000)
    }

    fn pick<T>(self, quick: T, cpu: T, paper: T) -> T {
        match self {
            Self::Quick => quick,
            Self::Cpu => cpu,
            Self::Paper => paper,
        }
    }

    fn voxel_settings(self, dataset: Dataset, method: Method) -> Settings {
        let (mut net, samples, learning_rate) = match method {
            // At the usual rate its wide dense layer stops learning.
            Method::OrionDeep => (
                VoxelNet::orion_deep(),
                self.pick(2_000, 12_800, 3_000_000),
                5e-4,
            ),
            _ => (
                VoxelNet::orion(),
                self.pick(32_000, 640_000, 3_000_000),
                2e-3,
            ),
        };
        net.batch_norm = matches!(method, Method::Orion | Method::OrionDeep);
        match dataset {
            Dataset::Sydney => {
                (net.rotations, net.cell) = (18, Some(0.2));
                if method != Method::OrionDeep {
                    net.dropout = vec![0.0, 0.1, 0.3];
                }
            }
            // A crop holds the object's surroundings, which take the place of the margin.
            Dataset::NyuV2 => net.span = Some(32.0),
            _ => {}
        }
        Settings {
            design: Design::Voxel(net),
            training: Training {
                gamma: method.has_orientation().then_some(0.5),
                ..training(samples, learning_rate)
            },
            sampling: Sampling {
                balance: 0.5,
                stretch: 0.1,
                mirror: true,
                shift: Some(if is_scanned(dataset) && self != Self::Paper {
                    0
                } else {
                    2
                }),
                training_patches: None,
                training_triangles: None,
                wear: None,
            },
            scoring: Scoring {
                split: HeldOut::Test,
                draws: None,
                rotate: None,
                search: None,
                refine: None,
            },
        }
    }

    fn detector_settings(self, method: Method) -> Settings {
        let mut settings = self.voxel_settings(Dataset::Kitti, method);
        settings.design = Design::Voxel(VoxelNet {
            window: Some([27, 11]),
            cell: Some(0.2),
            rotations: 18,
            batch_norm: method == Method::Orion,
            dropout: vec![0.0, 0.1, 0.3],
            ..VoxelNet::orion()
        });
        settings.training = Training {
            samples: self.pick(64_000, 640_000, 4_000_000),
            batch: 128,
            learning_rate: 4e-3,
            label_smoothing: 0.02,
            ..with_muon(settings.training)
        };
        (settings.sampling.stretch, settings.sampling.shift) = (0.12, None);
        settings.scoring.search = method.has_orientation().then_some(false);
        settings.scoring.refine = Some(method.has_orientation());
        settings
    }

    fn set_settings(self, method: Method) -> Settings {
        let narrow = SetNet {
            points: 4096,
            pairs: 1024,
            pair_widths: vec![32, 64, 64, 256],
            patch_size: 128,
            patch_cloud: 512,
            point_widths: vec![32, 64, 128],
            patch_widths: vec![128, 256],
            batch_norm: false,
            dropout: 0.3,
            ..SetNet::paper()
        };
        let mut net = self.pick(
            SetNet {
                pairs: 512,
                ..narrow.clone()
            },
            narrow,
            SetNet::paper(),
        );
        match method {
            Method::LEsf => net.patches = 0,
            Method::LShot => net.pairs = 0,
            _ => {}
        }
        let patches = (net.patches > 0).then_some(self.pick(8, 12, net.patches));
        self.descriptor_settings(Design::Sets(net), patches, None)
    }

    fn classical_settings(self, method: Method) -> Settings {
        let mut net = ClassicalNet::joined();
        if self == Self::Paper {
            (net.points, net.patch_cloud, net.dropout) = (5000, 5000, 0.5);
            net.patch_widths = SetNet::paper().patch_widths;
        }
        match method {
            Method::Esf => net.patches = 0,
            Method::Shot => net.triangles = 0,
            _ => {}
        }
        let patches = (net.patches > 0).then_some(self.pick(8, 12, net.patches));
        let triangles = (net.triangles > 0).then_some(self.pick(4000, 4000, net.triangles));
        self.descriptor_settings(Design::Classical(net), patches, triangles)
    }

    fn graph_settings(self, dataset: Dataset) -> Settings {
        let upright = is_scanned(dataset);
        let mut net = GraphNet {
            upright,
            ..GraphNet::any_pose()
        };
        let mut wear = Wear {
            thinned: 0.7,
            ..Wear::default()
        };
        // Half of Sydney's objects have under 200 points, too far apart for normals to help.
        if dataset == Dataset::Sydney {
            (net.nodes, net.links) = (vec![32, 32, 16, 16], vec![16; 4]);
            (net.patch_cloud, net.angles) = (384, false);
            (wear.occluded, wear.sparse) = (0.5, 0.5);
        }
        let (batch, weight_decay) = match dataset {
            Dataset::Sydney => (32, 0.05),
            Dataset::ModelNet40 if self != Self::Quick => (128, 0.1),
            _ => (64, 0.05),
        };
        let samples = self.pick(48_000, 1_280_000, 6_000_000);
        Settings {
            design: Design::Graph(net),
            training: Training {
                label_smoothing: 0.2,
                batch,
                weight_decay,
                ..with_muon(training(samples, 0.0))
            },
            sampling: Sampling {
                balance: if dataset == Dataset::ModelNet40 {
                    0.0
                } else {
                    0.5
                },
                stretch: if upright { 0.15 } else { 0.25 },
                // No feature tells an object from its mirror image.
                mirror: false,
                shift: None,
                training_patches: None,
                training_triangles: None,
                wear: Some(wear),
            },
            scoring: Scoring {
                split: HeldOut::Test,
                draws: Some(self.pick(2, 5, 5)),
                rotate: Some(if upright { Rotate::None } else { Rotate::So3 }),
                search: None,
                refine: None,
            },
        }
    }

    /// The learned descriptors and the classical ones share a budget, augmentation and scoring.
    fn descriptor_settings(
        self,
        design: Design,
        training_patches: Option<usize>,
        training_triangles: Option<usize>,
    ) -> Settings {
        Settings {
            sampling: Sampling {
                balance: 0.5,
                stretch: 0.2,
                mirror: true,
                shift: None,
                training_patches,
                training_triangles,
                wear: None,
            },
            design,
            training: training(
                self.pick(48_000, 640_000, 2_000_000),
                self.pick(3e-3, 3e-3, 1e-3),
            ),
            scoring: Scoring {
                split: HeldOut::Test,
                draws: Some(self.pick(2, 5, 5)),
                rotate: None,
                search: None,
                refine: None,
            },
        }
    }
}

/// Whether objects come from a sensor, and so upright, in metres and from one side.
fn is_scanned(dataset: Dataset) -> bool {
    matches!(
        dataset,
        Dataset::Sydney | Dataset::NyuV2 | Dataset::ModelNet10Views
    )
}

/// A Muon step has a fixed cost, which a larger batch spreads.
fn with_muon(training: Training) -> Training {
    Training {
        muon: true,
        batch: 64,
        learning_rate: 6e-3,
        ..training
    }
}

fn training(samples: u64, learning_rate: f64) -> Training {
    Training {
        seed: 0,
        samples,
        batch: 32,
        learning_rate,
        weight_decay: 0.05,
        label_smoothing: 0.1,
        gamma: None,
        muon: false,
        precision: Precision::Auto,
    }
}
