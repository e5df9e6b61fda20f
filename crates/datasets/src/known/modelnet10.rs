//! ModelNet10: CAD furniture in 10 classes, upright, with aligned headings.

use crate::{
    facts::{
        Division, Facts, Headings, Holds, Lineage, Metric, Objects, Sensor, Supply, Surroundings,
        Symmetry,
    },
    storage::class_folders,
};

pub(super) const FACTS: Facts = Facts {
    name: "modelnet10",
    terms: "ModelNet, Wu et al., CVPR 2015. Academic research only",
    sensor: Sensor::Cad,
    lineage: Lineage {
        collection: "ModelNet",
        split: "ModelNet10",
    },
    holds: Holds::Objects(Objects {
        division: Division::TestSet(class_folders::LAYOUT),
        metric: Metric::Accuracy,
        headings: HEADINGS,
        rotations: 12,
        surroundings: Surroundings::None,
        read: |copy, sink| class_folders::read(copy, Some(0.0), sink),
    }),
    supply: Supply::Download {
        names: &["modelnet10"],
        url: "http://3dvision.princeton.edu/projects/2014/3DShapeNets/ModelNet10.zip",
    },
    packed: Some((
        "modelnet10.tar.xz",
        "Our copy of ModelNet10 lacks 72 of the heaviest meshes, 9 of them in the test set.",
    )),
    fingerprint: class_folders::fingerprint,
};

pub(super) const HEADINGS: Headings = Headings::Given {
    symmetry,
    left_right: Some(left_right),
};

/// As ORION's authors count them.
pub(super) fn symmetry(class: &str) -> Symmetry {
    match class {
        "table" => Symmetry::Quarter,
        "bathtub" => Symmetry::Half,
        _ => Symmetry::None,
    }
}

/// The classes do not all face one way.
fn left_right(class: &str) -> usize {
    usize::from(["desk", "dresser", "monitor", "night_stand", "sofa"].contains(&class))
}
