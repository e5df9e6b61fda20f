//! Simulated depth views of ModelNet10's meshes: a stand-in for a depth camera's data.

use std::path::Path;

use gestalt3d_geometry::Shape;

use super::modelnet10;
use crate::{
    error::{Error, Result},
    facts::{Division, Facts, Holds, Metric, Objects, Sensor, Surroundings},
    object::{Object, Sink, Split},
    simulate::views,
    storage::{
        class_folders,
        location::{Location, hash},
    },
};

const TRAINING_VIEWS: usize = 4;

pub(super) const FACTS: Facts = Facts {
    name: "modelnet10-views",
    terms: "Simulated views of ModelNet, Wu et al., CVPR 2015. Academic research only",
    sensor: Sensor::DepthCamera,
    lineage: modelnet10::FACTS.lineage,
    holds: Holds::Objects(Objects {
        division: Division::TestSet(class_folders::LAYOUT),
        metric: Metric::Accuracy,
        headings: modelnet10::HEADINGS,
        rotations: 12,
        surroundings: Surroundings::None,
        read,
    }),
    supply: modelnet10::FACTS.supply,
    packed: modelnet10::FACTS.packed,
    fingerprint,
};

/// Covers the simulation as well as the meshes.
fn fingerprint(copy: &Location) -> Result<String> {
    let meshes = class_folders::fingerprint(copy)?;
    Ok(hash(&format!("views {} of {meshes}", views::VERSION)))
}

fn read(copy: &Location, sink: &Sink) -> Result<()> {
    class_folders::read(copy, None, &|path: &Path, object: Object<Shape>| {
        let Shape::Mesh(mesh) = &object.value else {
            let problem = "only a mesh can be viewed, and this has no faces";
            return Err(Error::content(path, problem));
        };
        let names = match object.split {
            Split::Train => (0..TRAINING_VIEWS)
                .map(|view| format!("{}#{view}", object.name))
                .collect(),
            Split::Test => vec![object.name.clone()],
        };
        names.into_iter().try_for_each(|name| {
            let (cloud, heading) = views::view(mesh, &name).map_err(|e| Error::content(path, e))?;
            let view = Object {
                name,
                heading: Some(heading),
                ..object.with_value(cloud.into())
            };
            sink(path, view)
        })
    })
}
