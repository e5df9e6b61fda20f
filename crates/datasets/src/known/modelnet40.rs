//! ModelNet40: CAD objects in 40 classes, upright, with arbitrary headings.

use crate::{
    facts::{
        Division, Facts, Headings, Holds, Lineage, Metric, Objects, Sensor, Supply, Surroundings,
    },
    storage::class_folders,
};

pub(super) const FACTS: Facts = Facts {
    name: "modelnet40",
    terms: "ModelNet, Wu et al., CVPR 2015. Academic research only",
    sensor: Sensor::Cad,
    lineage: Lineage {
        collection: "ModelNet",
        split: "ModelNet40",
    },
    holds: Holds::Objects(Objects {
        division: Division::TestSet(class_folders::LAYOUT),
        metric: Metric::Accuracy,
        headings: Headings::Unknown,
        rotations: 12,
        surroundings: Surroundings::None,
        read: |copy, sink| class_folders::read(copy, None, sink),
    }),
    supply: Supply::Download {
        names: &["modelnet40"],
        url: "https://modelnet.cs.princeton.edu/ModelNet40.zip",
    },
    packed: Some((
        "modelnet40.tar.xz",
        "Our copy of ModelNet40 has 1,024 points an object, where the papers had meshes.",
    )),
    fingerprint: class_folders::fingerprint,
};
