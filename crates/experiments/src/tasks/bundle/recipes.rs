//! What each bundled classifier trains on, and in what shares.

use anyhow::{Context as _, Result};
use gestalt3d_datasets::{FURNITURE, Object, depth_view, household_thing};
use gestalt3d_geometry::{Cloud, Mesh, random_rotation, sample_surface};
use gestalt3d_models::{Design, proportions};
use rand::{Rng, distr::weighted::WeightedIndex, seq::IndexedRandom};

use super::{
    non_objects::{NonObjects, any},
    real::Real,
    viewing::{self, STANDING, surface_of, tabletop_view},
};
use crate::{
    catalog::{
        run::Bundle,
        settings::{Settings, Wear},
    },
    training::{
        data::objects::Labelled,
        mixture::{Part, Random, Sample},
    },
};

/// How often each household class is drawn. Boxes vary the most, and are the commonest.
const HOUSEHOLD_SHARES: [(&str, f64); 7] = [
    ("ball", 0.7),
    ("bottle", 1.4),
    ("bowl", 1.1),
    ("box", 2.4),
    ("can", 1.5),
    ("cup", 1.5),
    ("plate", 0.5),
];
/// A view of a box that is flatter than this shows one face, and could be of anything.
const ONE_FACE: f32 = 0.06;
/// Degrees above the level from which furniture is seen.
const EYE_LEVEL: [f32; 2] = [5.0, 55.0];

/// The data of one side: that which is trained on, or that which calibrates.
#[derive(Clone, Copy)]
pub struct Stock<'a> {
    pub settings: &'a Settings,
    /// The model's classes. The index after the last stands for none of them.
    pub classes: &'a [String],
    /// The run's own dataset.
    pub objects: &'a [Labelled],
    /// The meshes behind those objects, where they are views.
    pub meshes: &'a [Object<Mesh>],
    /// YCB's scans, each with any household class.
    pub scans: &'a [(Option<&'static str>, Mesh)],
    pub real: &'a Real,
    /// Real patches of road.
    pub roads: &'a [Cloud],
}

impl<'a> Stock<'a> {
    /// The objects of a model of this `kind`.
    pub fn known(self, kind: Bundle) -> Result<Vec<Part<'a>>> {
        Ok(match kind {
            Bundle::Everyday => vec![
                Part {
                    up: 0.25,
                    ..self.own(0.42)?
                },
                self.viewed(0.09)?,
                self.generated(0.21, true),
                Part {
                    wear: self.wear(),
                    ..self.generated(0.02, false)
                },
                self.scanned(0.025),
                self.regions(0.09, &self.real.furniture)?,
                self.regions(0.025, &self.real.things)?,
            ],
            Bundle::Furniture => vec![
                self.own(0.2)?,
                self.rendered(0.12, |mesh, random| {
                    Ok(sample_surface(mesh, viewing::POINTS, random.random())?)
                }),
                self.rendered(0.06, |mesh, random| {
                    Ok(depth_view(mesh, &random.next_u64().to_string())?)
                }),
                self.rendered(0.2, |mesh, random| {
                    viewing::view(mesh, STANDING, EYE_LEVEL, random)
                }),
                self.regions(0.26, &self.real.furniture)?,
            ],
            Bundle::Street => vec![self.own(0.55)?],
            _ => vec![self.own(0.82)?],
        })
    }

    /// What such a model is to reject: non-objects, and shapes of other classes.
    pub fn unknown(self, kind: Bundle) -> Vec<Part<'a>> {
        let (share, others) = match kind {
            Bundle::Everyday => (0.12, 0.025),
            Bundle::Street => (0.13, 0.02),
            _ => (0.13, 0.04),
        };
        let kinds = self.non_objects().kinds(share).into_iter();
        let mut parts = Vec::from_iter(kinds.map(|(_, part)| part));
        parts.push(self.strangers(others));
        parts
    }

    pub fn non_objects(self) -> NonObjects<'a> {
        NonObjects {
            design: self.design(),
            class: self.classes.len(),
            objects: self.objects,
            surfaces: &self.real.surfaces,
            roads: self.roads,
        }
    }

    fn design(self) -> &'a Design {
        &self.settings.design
    }

    fn wear(self) -> Wear {
        self.settings.sampling.wear.clone().unwrap_or_default()
    }

    pub fn index(self, class: &str) -> Result<usize> {
        let index = self.classes.iter().position(|name| name == class);
        index.with_context(|| format!("the model has no class `{class}`"))
    }

    /// Chances that favour rare classes as the settings' `balance` says.
    fn chances(self, classes: &[usize], balance: f64) -> Result<WeightedIndex<f64>> {
        let mut sizes = vec![0.0_f64; self.classes.len()];
        classes.iter().for_each(|&class| sizes[class] += 1.0);
        Ok(WeightedIndex::new(
            classes.iter().map(|&class| sizes[class].powf(-balance)),
        )?)
    }

    fn own_chances(self) -> Result<WeightedIndex<f64>> {
        self.chances(
            &Vec::from_iter(self.objects.iter().map(|object| object.class)),
            self.settings.sampling.balance,
        )
    }

    /// The run's own objects, as any run trains on them.
    fn own(self, share: f64) -> Result<Part<'a>> {
        let chances = self.own_chances()?;
        Ok(Part {
            wear: self.wear(),
            stretch: self.settings.sampling.stretch,
            ..Part::new(share, move |random| {
                Sample::of(&self.objects[random.sample(&chances)]).map(Some)
            })
        })
    }

    /// Views of those, whose points are first made into a surface.
    fn viewed(self, share: f64) -> Result<Part<'a>> {
        let chances = self.own_chances()?;
        let draw = move |random: Random| {
            let Labelled {
                prepared, class, ..
            } = &self.objects[random.sample(&chances)];
            let surface = surface_of(&prepared.points)?;
            Ok(Some(Sample::new(
                viewing::view(&surface, STANDING, EYE_LEVEL, random)?,
                *class,
            )))
        };
        Ok(Part {
            stretch: 0.15,
            ..Part::new(share, draw)
        })
    }

    /// What `show` makes of the meshes.
    fn rendered(self, share: f64, show: fn(&Mesh, Random) -> Result<Cloud>) -> Part<'a> {
        let draw = move |random: Random| {
            let mesh = any(self.meshes, random)?;
            // A mesh may be too thin to see.
            let cloud = show(&mesh.value, random).ok();
            cloud
                .map(|cloud| Ok(Sample::new(cloud, self.index(&mesh.class)?)))
                .transpose()
        };
        Part {
            stretch: 0.15,
            ..Part::new(share, draw)
        }
    }

    /// Generated household things, as views or whole.
    fn generated(self, share: f64, as_views: bool) -> Part<'a> {
        Part::new(share, move |random| {
            let (class, _) = HOUSEHOLD_SHARES
                .choose_weighted(random, |(_, share)| if as_views { *share } else { 1.0 })?;
            let mesh = household_thing(class, random.random())?;
            self.household(&mesh, class, as_views, random)
        })
    }

    /// YCB's scans of such things, with each class as often as the next.
    fn scanned(self, share: f64) -> Part<'a> {
        Part::new(share, move |random| {
            let class = any(&HOUSEHOLD_SHARES, random)?.0;
            let own = Vec::from_iter(self.scans.iter().filter(|(own, _)| *own == Some(class)));
            let as_view = random.random_bool(0.9);
            self.household(&any(&own, random)?.1, class, as_view, random)
        })
    }

    fn household(
        self,
        mesh: &Mesh,
        class: &str,
        as_view: bool,
        random: Random,
    ) -> Result<Option<Sample>> {
        let cloud = match as_view {
            true => tabletop_view(mesh, class, random)?,
            false => sample_surface(mesh, viewing::POINTS, random.random())?,
        };
        let is_telling = class != "box" || proportions(cloud.points())[0] > ONE_FACE;
        Ok(is_telling.then_some(Sample::new(cloud, self.index(class)?)))
    }

    /// Real regions, which are few, and so are cut and stretched hard.
    fn regions(self, share: f64, regions: &'a [(&'static str, Cloud)]) -> Result<Part<'a>> {
        let classes: Vec<_> = regions
            .iter()
            .map(|(class, _)| self.index(class))
            .collect::<Result<_>>()?;
        let is_furniture = regions.iter().all(|(class, _)| FURNITURE.contains(class));
        let chances = self.chances(&classes, if is_furniture { 0.15 } else { 0.4 })?;
        let mut part = Part::new(share, move |random| {
            let number = random.sample(&chances);
            Ok(Some(Sample::new(
                regions[number].1.clone(),
                classes[number],
            )))
        });
        (part.wear.occluded, part.wear.noisy, part.stretch) = (0.4, 0.15, 0.2);
        Ok(part)
    }

    /// Shapes of no class: YCB's tools, jumbles of solids, real soft things, and any household things that are unlike the model's.
    fn strangers(self, share: f64) -> Part<'a> {
        let is_furniture = self.classes.len() == FURNITURE.len();
        let draw = move |random: Random| {
            let tools = Vec::from_iter(self.scans.iter().filter(|(class, _)| class.is_none()));
            let (pose, made);
            let mesh = match random.random_range(0..10) {
                0..2 => {
                    return Ok(Some(Sample::new(
                        any(&self.real.strangers, random)?.clone(),
                        self.classes.len(),
                    )));
                }
                2..5 => {
                    pose = random_rotation(random.random());
                    &any(&tools, random)?.1
                }
                kind => {
                    let lacking = ["ball", "bottle", "bowl", "can", "cup"];
                    let class = if is_furniture && kind > 6 {
                        any(&lacking, random)?
                    } else {
                        "jumble"
                    };
                    (pose, made) = (STANDING, household_thing(class, random.random())?);
                    &made
                }
            };
            let cloud = match random.random_bool(if self.design().takes_cues() {
                0.5
            } else {
                0.15
            }) {
                true => viewing::view(mesh, pose, [15.0, 65.0], random)?,
                false => sample_surface(
                    mesh,
                    self.design().traits().points_in_a_look,
                    random.random(),
                )?,
            };
            Ok(Some(Sample::new(cloud, self.classes.len())))
        };
        Part {
            stretch: 0.6,
            ..Part::new(share, draw)
        }
    }
}
