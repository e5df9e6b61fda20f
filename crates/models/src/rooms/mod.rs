//! Naming everything in a room at once, where cutting it up first cannot work.

mod grouping;
mod setting;
mod things;
mod tiles;

use std::sync::{Arc, OnceLock};

use gestalt3d_geometry::{Bearings, Cloud, Scene, Segment, Segmenter, leveling, transform};

pub use setting::Setting;

use crate::{
    Bundled, Design, Error, Inference, Model, NamedObject, Prediction, Result, SceneNet, UNKNOWN,
    require_within,
};
use grouping::Thing;
use tiles::Answers;

/// These classes are a room's structure, and never objects.
const STRUCTURE: [&str; 3] = ["floor", "wall", "ceiling"];
/// What is in this class, or is named with too little confidence, is cut by geometry.
const OTHER: &str = "other";

/// A scene network that is ready to name rooms. Clones share its weights, and any thread may use one.
#[derive(Clone)]
pub struct Rooms {
    loaded: Arc<OnceLock<Loaded>>,
    /// The metres in one of the scenes' units. Without it, a room must be in metres or millimetres.
    pub unit: Option<f64>,
    /// Furniture is named if its patches' mean chance is at least this.
    pub min_chance: f32,
}

/// The network, ready for use.
struct Loaded {
    network: Inference,
    net: SceneNet,
    classes: Vec<String>,
    /// The class of each of the network's outputs.
    groups: Vec<usize>,
}

/// What is in a room.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Room {
    /// Its objects, those with most points first, and its vertical. The structure counts as removed.
    pub scene: Scene,
    /// What each of those objects is. What is no furniture that the model knows is `unknown`.
    pub predictions: Vec<Prediction>,
    /// The names of the classes.
    pub names: Vec<String>,
    /// Each point's class, as an index into `names`.
    pub classes: Vec<u16>,
    /// Each point's patch, and each patch's chance of each of the network's outputs.
    owners: Vec<u32>,
    chances: Vec<Vec<f32>>,
}

impl Loaded {
    fn new(model: Model) -> Result<Self> {
        let Design::Scene(net) = model.architecture().design().clone() else {
            return Err(Error::Unsuited("is not one for whole rooms"));
        };
        // An output such as `wall/picture` is a kind of its class.
        let outputs = model.architecture().classes().iter();
        let (classes, groups) = merged(outputs.map(|name| name.split('/').next().unwrap_or(name)));
        require_within("classes", classes.len(), 1..=usize::from(u16::MAX))?;
        Ok(Self {
            network: Inference::new(model),
            net,
            classes,
            groups,
        })
    }
}

impl Rooms {
    /// Any model but a scene network's is an error.
    pub fn new(model: Model) -> Result<Self> {
        Ok(Self {
            loaded: Arc::new(Loaded::new(model)?.into()),
            ..Self::deferred()
        })
    }

    /// The bundled network, in a build that has it. It is unpacked when the first room comes.
    pub(crate) fn deferred() -> Self {
        Self {
            loaded: Arc::default(),
            unit: None,
            min_chance: 0.5,
        }
    }

    /// No thread waits for another's load, which a fork could leave unfinished for ever.
    fn loaded(&self) -> &Loaded {
        self.loaded.get().unwrap_or_else(|| {
            let model = Bundled::find("rooms").and_then(|bundled| bundled.model());
            let loaded = model
                .and_then(Loaded::new)
                .expect("the bundled network is sound");
            self.loaded.get_or_init(|| loaded)
        })
    }

    /// The model.
    pub fn model(&self) -> &Model {
        self.loaded().network.model()
    }

    /// The classes that it gives to points.
    pub fn classes(&self) -> &[String] {
        &self.loaded().classes
    }

    /// Names what is in `cloud`, on the current rayon pool. The inner error says why that is no room: then a
    /// [`Segmenter`] alone does better. The `segmenter` supplies any hint of the vertical and the seed,
    /// and cuts up what is neither structure nor furniture.
    pub fn name(
        &self,
        cloud: &Cloud,
        segmenter: &Segmenter,
    ) -> Result<std::result::Result<Room, Setting>> {
        self.name_from(
            cloud,
            &Bearings::of(cloud, segmenter.up, segmenter.seed)?,
            segmenter,
        )
    }

    /// The same for a cloud whose `bearings` are already known.
    pub fn name_from(
        &self,
        cloud: &Cloud,
        bearings: &Bearings,
        segmenter: &Segmenter,
    ) -> Result<std::result::Result<Room, Setting>> {
        self.unit
            .map_or(Ok(()), |unit| require_within("unit", unit, 1e-6..=1e3))?;
        let unit = match setting::unit_of_room(cloud.len(), bearings, self.unit) {
            Ok(unit) => unit,
            Err(setting) => return Ok(Err(setting)),
        };
        let to_metres = leveling(bearings.up)?.map(|row| row.map(|x| x * unit as f32));
        let sensor = bearings
            .sees_from_viewpoint
            .then(|| transform(&[cloud.local_viewpoint()], to_metres)[0]);
        let answers = tiles::answers(self, &transform(cloud.points(), to_metres), sensor)?;
        self.room(cloud, bearings, segmenter, answers).map(Ok)
    }

    fn room(
        &self,
        cloud: &Cloud,
        bearings: &Bearings,
        segmenter: &Segmenter,
        answers: Answers,
    ) -> Result<Room> {
        let chances = Vec::from_iter(
            answers
                .chances
                .iter()
                .map(|own| sums(own, &self.loaded().groups, self.loaded().classes.len())),
        );
        let likeliest = Vec::from_iter(chances.iter().map(|own| crate::vote::greatest(own)));
        let is_structure =
            |class: usize| STRUCTURE.contains(&self.loaded().classes[class].as_str());
        let is_furniture =
            |class: usize| !is_structure(class) && self.loaded().classes[class] != OTHER;
        let things = grouping::things(
            &answers,
            &likeliest,
            is_furniture,
            self.loaded().net.cells[0] as f32,
        )?;

        let mut counts = vec![0.0; chances.len()];
        answers
            .owners
            .iter()
            .for_each(|&patch| counts[patch as usize] += 1.0);
        let mut numbers = vec![None; chances.len()];
        let mut named = Vec::new();
        for Thing { class, patches } in things {
            let mean = mean_chances(
                &chances,
                patches.iter().map(|&patch| (patch, counts[patch as usize])),
            );
            if mean[class] >= self.min_chance {
                patches
                    .iter()
                    .for_each(|&patch| numbers[patch as usize] = Some(named.len()));
                named.push((Vec::new(), self.prediction(&mean, Some(class))));
            }
        }
        let mut rest = Vec::new();
        for (&patch, index) in answers.owners.iter().zip(0..) {
            match numbers.get(patch as usize).copied().flatten() {
                Some(number) => named[number].0.push(index),
                None if !is_structure(likeliest[patch as usize]) => rest.push(index),
                None => {}
            }
        }

        // The network has already taken away what the rest stands on.
        let mut scene = segmenter.cluster(&cloud.select(&rest), bearings)?;
        let others = scene.objects.drain(..).map(|mut segment| {
            segment
                .indices
                .iter_mut()
                .for_each(|index| *index = rest[*index as usize]);
            let patches = segment
                .indices
                .iter()
                .step_by(8)
                .map(|&index| (answers.owners[index as usize], 1.0));
            let prediction = self.prediction(&mean_chances(&chances, patches), None);
            (segment, prediction)
        });
        let mut objects = Vec::from_iter(others);
        let least = segmenter.min_points.unwrap_or(0);
        for (indices, prediction) in named.into_iter().filter(|(own, _)| own.len() >= least) {
            let segment = Segment::around(cloud, indices, bearings.up)?;
            objects.extend(segment.map(|segment| (segment, prediction)));
        }
        objects.sort_by_key(|(segment, _)| std::cmp::Reverse(segment.indices.len()));
        let predictions;
        (scene.objects, predictions) = objects.into_iter().unzip();

        let classes = Vec::from_iter(
            answers
                .owners
                .iter()
                .map(|&patch| likeliest[patch as usize] as u16),
        );
        scene.removed = classes
            .iter()
            .filter(|&&class| is_structure(class.into()))
            .count();
        Ok(Room {
            scene,
            predictions,
            names: self.loaded().classes.clone(),
            classes,
            owners: answers.owners,
            chances: answers.chances,
        })
    }

    /// An object whose patches have these `mean` chances, and which is of this `class` or is unknown.
    fn prediction(&self, mean: &[f32], class: Option<usize>) -> Prediction {
        let mut scores = Vec::from_iter(
            self.loaded()
                .classes
                .iter()
                .cloned()
                .zip(mean.iter().copied()),
        );
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        let Some(class) = class else {
            return Prediction::of(UNKNOWN, scores[0].1, scores);
        };
        let confidence = Self::confidence(mean[class], self.model().calibration().temperature);
        Prediction::of(&self.loaded().classes[class], confidence, scores)
    }

    /// The confidence of an object whose patches have this mean `chance`. A model's `temperature` makes the
    /// mean confidence the share of its named objects that are right.
    pub fn confidence(chance: f32, temperature: f32) -> f32 {
        chance.powf(temperature)
    }
}

impl Room {
    /// Each object with its name.
    pub fn objects(&self) -> Vec<NamedObject> {
        let named = |(segment, prediction): (&Segment, &Prediction)| NamedObject {
            segment: segment.clone(),
            prediction: Ok(prediction.clone()),
        };
        self.scene
            .objects
            .iter()
            .zip(&self.predictions)
            .map(named)
            .collect()
    }

    /// Whether a class is floor, wall or ceiling.
    pub fn is_structure(&self, class: u16) -> bool {
        self.names
            .get(usize::from(class))
            .is_some_and(|name| STRUCTURE.contains(&name.as_str()))
    }

    /// The finer kinds that a `model` tells apart, such as `door` and `lamp`, and each point's.
    pub fn kinds(&self, model: &Model) -> (Vec<String>, Vec<u16>) {
        let outputs = model.architecture().classes().iter();
        let (kinds, groups) = merged(outputs.map(|name| name.rsplit('/').next().unwrap_or(name)));
        let likeliest =
            |own: &Vec<f32>| crate::vote::greatest(&sums(own, &groups, kinds.len())) as u16;
        let likeliest = Vec::from_iter(self.chances.iter().map(likeliest));
        (
            kinds,
            self.owners
                .iter()
                .map(|&patch| likeliest[patch as usize])
                .collect(),
        )
    }
}

/// The distinct `names` in order, and each entry's index among them.
fn merged<'a>(names: impl Iterator<Item = &'a str> + Clone) -> (Vec<String>, Vec<usize>) {
    let distinct = Vec::from_iter(std::collections::BTreeSet::from_iter(names.clone()));
    let groups = names.map(|name| distinct.partition_point(|other| *other < name));
    (
        distinct.iter().map(ToString::to_string).collect(),
        groups.collect(),
    )
}

fn sums(chances: &[f32], groups: &[usize], count: usize) -> Vec<f32> {
    let mut sums = vec![0.0; count];
    chances
        .iter()
        .zip(groups)
        .for_each(|(chance, &group)| sums[group] += chance);
    sums
}

/// The mean of some patches' chances, each with its weight.
fn mean_chances(chances: &[Vec<f32>], patches: impl Iterator<Item = (u32, f32)>) -> Vec<f32> {
    let (mut mean, mut total) = (vec![0.0; chances[0].len()], f32::MIN_POSITIVE);
    for (patch, weight) in patches {
        mean.iter_mut()
            .zip(&chances[patch as usize])
            .for_each(|(sum, chance)| *sum += weight * chance);
        total += weight;
    }
    mean.iter().map(|sum| sum / total).collect()
}
