//! All the data behind a bundled classifier, by the use that it is put to.

use std::collections::BTreeMap;

use anyhow::Result;
use gestalt3d_datasets::{Dataset, HOUSEHOLD, Object, Split, class_of_scan};
use gestalt3d_geometry::{Cloud, Mesh, Shape};
use gestalt3d_models::{Design, Provenance};

use super::{
    furniture,
    real::{Real, Side},
    recipes::Stock,
    roadside, unseen,
};
use crate::{
    catalog::{
        plan::Plan,
        run::Bundle,
        settings::{HeldOut, Settings},
    },
    training::{
        context::Context,
        data::{
            collection::Collection,
            headings,
            objects::{Labelled, Objects},
        },
    },
};

/// What comes from other datasets than a run's own.
#[derive(Default)]
pub struct Extras {
    scans: Vec<(Option<&'static str>, Mesh)>,
    /// For each [`Side`].
    real: [Real; 3],
    roads: [Vec<Cloud>; 3],
}

impl Extras {
    /// Only `street` trains on patches of road, but every model is scored on them if KITTI is at hand.
    pub fn load(context: &Context, kind: Bundle) -> Result<Self> {
        let (source, mut scans) = (context.search.find(Dataset::YcbPiles)?, Vec::new());
        for split in [Split::Train, Split::Test] {
            let parts = source.poses(split)?.parts.into_iter();
            scans.extend(parts.filter_map(|part| Some((class_of_scan(&part.name)?, part.mesh))));
        }
        let mut roads = <[Vec<Cloud>; 3]>::default();
        if let Some(source) = context.search.find_local(Dataset::Kitti)? {
            for (frame, number) in source.frames()?.iter().zip(0..) {
                match frame.split {
                    Split::Test => {
                        roads[Side::Test as usize].extend(roadside::roads(frame, number)?)
                    }
                    Split::Train if kind == Bundle::Street => {
                        roads[Side::Training as usize].extend(roadside::roads(frame, number)?)
                    }
                    Split::Train => {}
                }
            }
        }
        Ok(Self {
            scans,
            real: Real::load(context)?,
            roads,
        })
    }

    /// One `side` of them, together with some of a run's own `objects`.
    pub fn stock<'a>(
        &'a self,
        side: Side,
        settings: &'a Settings,
        classes: &'a [String],
        objects: &'a [Labelled],
    ) -> Stock<'a> {
        Stock {
            settings,
            classes,
            objects,
            meshes: &[],
            scans: &self.scans,
            real: &self.real[side as usize],
            roads: &self.roads[side as usize],
        }
    }

    /// Adds their names and terms to a model's. The name of its own dataset stays last.
    pub fn credit(provenance: &mut Provenance, kind: Bundle) {
        let mut others = vec![Dataset::NyuV2Frames, Dataset::YcbPiles];
        others.extend((kind == Bundle::Street).then_some(Dataset::Kitti));
        let names = Vec::from_iter(
            others
                .iter()
                .map(|dataset| dataset.facts().lineage.collection),
        );
        provenance.dataset = format!(
            "generated shapes, {} and {}",
            names.join(", "),
            provenance.dataset
        );
        for dataset in others {
            provenance.terms += &format!("; {}", dataset.terms());
        }
    }
}

/// What a model is trained, calibrated and scored on.
pub struct Material<'a> {
    pub settings: &'a Settings,
    pub objects: Objects,
    /// Training objects that are kept from it, to calibrate it.
    pub spared: Vec<Labelled>,
    /// The classes that are kept from it.
    pub withheld: Option<Objects>,
    /// For each [`Side`], the meshes behind the objects, where those are views.
    meshes: [Vec<Object<Mesh>>; 3],
    extras: Extras,
}

impl<'a> Material<'a> {
    pub fn gather(context: &Context, plan: &'a Plan, kind: Bundle) -> Result<Self> {
        let (dataset, settings) = (plan.dataset(), &plan.settings);
        let mut objects = Collection::load(context, dataset, &settings.design)?
            .divide(settings.scoring.split, None)?;
        if dataset == Dataset::ModelNet40 {
            restore_order(context, dataset, &settings.design, &mut objects.held_out)?;
        }
        let withheld = (kind == Bundle::Unseen).then(|| unseen::withhold(&mut objects));
        if kind == Bundle::Everyday {
            add_classes(&mut objects, &HOUSEHOLD);
        }
        headings::supply(&mut objects, dataset.headings(), settings)?;

        let mut meshes = <[Vec<_>; 3]>::default();
        if dataset == Dataset::ModelNet10Views {
            // A mesh's views all take its name, so that they are spared together.
            for object in objects.training.iter_mut().chain(&mut objects.held_out) {
                object
                    .name
                    .truncate(object.name.find('#').unwrap_or(object.name.len()));
            }
        }
        let spared = objects.spare_for_calibration();
        if dataset == Dataset::ModelNet10Views {
            let sides = [&objects.training, &spared, &objects.held_out]
                .into_iter()
                .enumerate();
            let sides =
                sides.flat_map(|(side, views)| views.iter().map(move |view| (&view.name, side)));
            let sides = BTreeMap::from_iter(sides);
            for mesh in furniture::meshes(context)? {
                if let Some(&side) = sides.get(&mesh.name) {
                    meshes[side].push(mesh);
                }
            }
        }
        Ok(Self {
            settings,
            objects,
            spared,
            withheld: withheld.transpose()?,
            meshes,
            extras: if kind == Bundle::Base {
                Extras::default()
            } else {
                Extras::load(context, kind)?
            },
        })
    }

    /// The data of one `side`.
    pub fn stock(&self, side: Side) -> Stock<'_> {
        let objects = [&self.objects.training, &self.spared, &self.objects.held_out][side as usize];
        let is_tuning = side == Side::Test && self.settings.scoring.split == HeldOut::Validation;
        let extras = if is_tuning { Side::Validation } else { side };
        Stock {
            meshes: &self.meshes[side as usize],
            ..self
                .extras
                .stock(extras, self.settings, &self.objects.classes, objects)
        }
    }
}

/// Adds classes that have no objects, and keeps all in order.
fn add_classes(objects: &mut Objects, added: &[&str]) {
    let before = objects.classes.clone();
    objects
        .classes
        .extend(added.iter().map(ToString::to_string));
    objects.classes.sort();
    objects.classes.dedup();
    objects.left_right_axes = vec![0; objects.classes.len()];
    for object in objects.training.iter_mut().chain(&mut objects.held_out) {
        object.class = objects
            .classes
            .partition_point(|name| *name < before[object.class]);
    }
}

/// Puts small clouds' points back in their files' order, so that the classifier draws from them just
/// as it does for the command.
fn restore_order(
    context: &Context,
    dataset: Dataset,
    design: &Design,
    objects: &mut [Labelled],
) -> Result<()> {
    let stored = context.search.find(dataset)?.read(|shape| match shape {
        Shape::Cloud(cloud) if cloud.len() <= design.points() => {
            design.prepare_sample(cloud).map(Some)
        }
        _ => Ok(None),
    })?;
    let mut stored = BTreeMap::from_iter(
        stored
            .into_iter()
            .filter_map(|object| Some((object.name, object.value?))),
    );
    for object in objects {
        if let Some(prepared) = stored.remove(&object.name) {
            object.prepared = prepared.into();
        }
    }
    Ok(())
}
