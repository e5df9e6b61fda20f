//! ModelNet40 as ORION's authors aligned it by hand.

use super::modelnet40;
use crate::{
    facts::{
        Division, Facts, Headings, Holds, Metric, Objects, Sensor, Supply, Surroundings, Symmetry,
    },
    storage::class_folders,
};

pub(super) const FACTS: Facts = Facts {
    name: "modelnet40-aligned",
    terms: "ModelNet, Wu et al., CVPR 2015, aligned by Sedaghat et al., BMVC 2017. Academic research only",
    sensor: Sensor::Cad,
    lineage: modelnet40::FACTS.lineage,
    holds: Holds::Objects(Objects {
        division: Division::TestSet(class_folders::LAYOUT),
        metric: Metric::Accuracy,
        headings: Headings::Given {
            symmetry,
            left_right: None,
        },
        rotations: 12,
        surroundings: Surroundings::None,
        read: |copy, sink| class_folders::read(copy, Some(0.0), sink),
    }),
    supply: Supply::Download {
        names: &["modelnet40-aligned", "modelnet40_manually_aligned"],
        url: "https://lmb.informatik.uni-freiburg.de/resources/datasets/ORION/modelnet40_manually_aligned.tar",
    },
    packed: None,
    fingerprint: class_folders::fingerprint,
};

/// As ORION's authors count them.
fn symmetry(class: &str) -> Symmetry {
    match class {
        "bathtub" | "dresser" | "monitor" => Symmetry::Quarter,
        "airplane" | "bed" | "bookshelf" | "car" | "chair" | "desk" | "guitar" | "laptop"
        | "mantel" | "piano" | "range_hood" | "sofa" | "toilet" => Symmetry::None,
        _ => Symmetry::Round,
    }
}
