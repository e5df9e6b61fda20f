//! A scene network's figures on labelled frames. `docs/rooms.md` defines each.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gestalt3d_datasets::{FURNITURE, RoomFrame};
use gestalt3d_geometry::{NeighborSearch, Segmenter};
use gestalt3d_models::{Classifier, Prediction, Room, Rooms};
use rayon::prelude::*;

use crate::results::{
    record::Record,
    statistics::{mean, percent},
};

/// Regions and answers of fewer pixels do not count.
const MIN_PIXELS: usize = 375;
/// Two chairs are neighbours if what is seen of them comes within this many metres.
const NEIGHBORING: f32 = 0.3;

/// The group of a class such as `wall/picture`.
pub fn group_of(class: &str) -> &str {
    class.split('/').next().unwrap_or(class)
}

fn kind_of(class: &str) -> &str {
    class.rsplit('/').next().unwrap_or(class)
}

/// An object that was given one of ModelNet10's classes.
#[derive(Clone, Debug)]
pub struct Answer {
    /// An index into [`FURNITURE`].
    pub class: usize,
    /// The chance that it was given.
    pub confidence: f32,
    /// Its pixels.
    pub pixels: Vec<usize>,
}

/// How a frame's answers fare.
#[derive(Debug, Default, PartialEq)]
pub struct Tally {
    /// For each region, whether it was found and named.
    pub regions: Vec<bool>,
    /// For each answer that counts, its confidence and whether it is right.
    pub answers: Vec<(f32, bool)>,
}

impl Tally {
    /// Pixels without a label are left out. The labels have no instances, so several answers may share a region.
    pub fn of(frame: &RoomFrame, classes: &[String], answers: &[Answer]) -> Self {
        let furniture = Vec::from_iter(
            classes
                .iter()
                .map(|class| FURNITURE.iter().position(|&own| own == group_of(class))),
        );
        let (numbers, regions) = frame.regions(|class| furniture[usize::from(class)]);
        let mut seen = vec![0; regions.len() + 1];
        frame
            .pixels()
            .for_each(|pixel| seen[numbers[pixel] as usize] += 1);
        // For each region, the pixels that its answers share with it, and all that they have.
        let (mut covers, mut tally) = (vec![(0, 0); regions.len()], Self::default());
        for answer in answers {
            let known = Vec::from_iter(
                answer
                    .pixels
                    .iter()
                    .filter(|&&pixel| frame.labels[pixel].is_some()),
            );
            if known.len() < MIN_PIXELS {
                continue;
            }
            let mut shared = BTreeMap::new();
            for region in known
                .iter()
                .filter_map(|&&pixel| (numbers[pixel] as usize).checked_sub(1))
            {
                if regions[region].0 == answer.class && regions[region].1 >= MIN_PIXELS {
                    *shared.entry(region).or_insert(0) += 1;
                }
            }
            tally.answers.push((
                answer.confidence,
                2 * shared.values().sum::<usize>() > known.len(),
            ));
            for (region, count) in shared
                .into_iter()
                .filter(|&(_, count)| 2 * count > known.len())
            {
                covers[region] = (covers[region].0 + count, covers[region].1 + known.len());
            }
        }
        let counted = regions
            .iter()
            .zip(covers)
            .zip(&seen[1..])
            .filter(|((region, _), _)| region.1 >= MIN_PIXELS);
        tally.regions = counted
            .map(|((_, (shared, all)), seen)| 2 * shared > seen + all - shared)
            .collect();
        tally
    }
}

/// What `classify --scene` says of a frame: the room if it takes it for one, and the answers either way.
fn look(
    rooms: &Rooms,
    small: &Classifier,
    frame: &RoomFrame,
) -> Result<(Option<Room>, Vec<Answer>)> {
    let (cloud, pixels) = (frame.cloud()?, Vec::from_iter(frame.pixels()));
    let answer = |indices: &[u32], prediction: &Prediction| {
        Some(Answer {
            class: FURNITURE.iter().position(|&own| own == prediction.label)?,
            confidence: prediction.confidence,
            pixels: indices
                .iter()
                .map(|&index| pixels[index as usize])
                .collect(),
        })
    };
    let Ok(room) = rooms.name(&cloud, &Segmenter::default())? else {
        let named = small.classify_scene(&cloud)?;
        let answers = named
            .iter()
            .filter_map(|own| answer(&own.segment.indices, own.prediction.as_ref().ok()?));
        return Ok((None, answers.collect()));
    };
    let named = room.scene.objects.iter().zip(&room.predictions);
    let answers = named
        .filter_map(|(segment, prediction)| answer(&segment.indices, prediction))
        .collect();
    Ok((Some(room), answers))
}

fn default_classifier() -> Result<Classifier> {
    Ok(Classifier::bundled("everyday")?)
}

/// The temperature at which an uncalibrated network's mean confidence is the share of its answers that are right.
pub fn temperature(rooms: &Rooms, classes: &[String], frames: &[&RoomFrame]) -> Result<f32> {
    let small = default_classifier()?;
    let answers = frames.par_iter().map(|frame| {
        let (room, answers) = look(rooms, &small, frame)?;
        Ok(room.map_or(Vec::new(), |_| Tally::of(frame, classes, &answers).answers))
    });
    let answers = answers.collect::<Result<Vec<_>>>()?.concat();
    let right = answers.iter().filter(|answer| answer.1).count() as f32;
    let gap = |temperature: &f32| {
        let confidences = answers
            .iter()
            .map(|&(chance, _)| Rooms::confidence(chance, *temperature));
        (confidences.sum::<f32>() - right).abs()
    };
    let tried = (-30..=30).map(|step| 1.1_f32.powi(step));
    Ok(tried
        .min_by(|a, b| gap(a).total_cmp(&gap(b)))
        .filter(|_| !answers.is_empty())
        .unwrap_or(1.0))
}

/// Pixels by their true name and the name that they were given. The last column is for no name.
struct Confusion {
    names: Vec<String>,
    /// The row of each of the dataset's classes.
    rows: Vec<usize>,
    counts: Vec<Vec<u64>>,
}

impl Confusion {
    fn new(classes: &[String], name_of: fn(&str) -> &str) -> Self {
        let names = Vec::from_iter(BTreeSet::from_iter(
            classes.iter().map(|class| name_of(class).to_owned()),
        ));
        Self {
            rows: classes
                .iter()
                .map(|class| names.partition_point(|other| **other < *name_of(class)))
                .collect(),
            counts: vec![vec![0; names.len() + 1]; names.len()],
            names,
        }
    }

    fn add(&mut self, frame: &RoomFrame, (names, given): (&[String], &[u16])) {
        let columns = Vec::from_iter(
            names
                .iter()
                .map(|name| self.names.iter().position(|own| own == name)),
        );
        for (point, pixel) in frame.pixels().enumerate() {
            if let Some(class) = frame.labels[pixel] {
                let column = given
                    .get(point)
                    .and_then(|&name| columns[usize::from(name)]);
                self.counts[self.rows[usize::from(class)]][column.unwrap_or(self.names.len())] += 1;
            }
        }
    }

    fn accuracy(&self) -> f64 {
        let right: u64 = (0..self.names.len()).map(|own| self.counts[own][own]).sum();
        100.0 * right as f64 / self.counts.iter().flatten().sum::<u64>() as f64
    }

    /// Each name's intersection over union, in percent.
    fn overlaps(&self) -> impl Iterator<Item = f64> {
        (0..self.names.len()).map(|own| {
            let either = self.counts[own]
                .iter()
                .chain(self.counts.iter().map(|row| &row[own]))
                .sum::<u64>();
            100.0 * self.counts[own][own] as f64 / (either - self.counts[own][own]).max(1) as f64
        })
    }
}

/// Fills `record` with the scores on real `frames`.
pub fn measure(
    rooms: &Rooms,
    classes: &[String],
    frames: &[&RoomFrame],
    record: &mut Record,
) -> Result<()> {
    let small = default_classifier()?;
    let (mut groups, mut kinds) = (
        Confusion::new(classes, group_of),
        Confusion::new(classes, kind_of),
    );
    let (mut all, mut taken) = (Tally::default(), Vec::new());
    for frames in frames.chunks(32) {
        let looks = frames.par_iter().map(|frame| look(rooms, &small, frame));
        for (frame, (room, answers)) in frames.iter().zip(looks.collect::<Result<Vec<_>>>()?) {
            let tally = Tally::of(frame, classes, &answers);
            all.regions.extend(tally.regions);
            all.answers.extend(tally.answers);
            taken.push(room.is_some());
            let (names, given) = room
                .as_ref()
                .map(|room| room.kinds(rooms.model()))
                .unwrap_or_default();
            kinds.add(frame, (&names, &given));
            groups.add(
                frame,
                room.as_ref()
                    .map_or((&[], &[]), |room| (&room.names, &room.classes)),
            );
        }
    }
    (record.value, record.data.scored) = (percent(all.regions.iter().copied()), all.regions.len());
    record.metric = "regions of furniture found and named".into();
    record.note("answers", all.answers.len() as f64);
    if !all.answers.is_empty() {
        record.note(
            "answers_right",
            percent(all.answers.iter().map(|answer| answer.1)),
        );
        record.note(
            "mean_confidence",
            mean(all.answers.iter().map(|answer| 100.0 * f64::from(answer.0))),
        );
    }
    record.note("taken_for_rooms", percent(taken));
    for (confusion, ending) in [(&groups, ""), (&kinds, "_of_40_classes")] {
        record.note(&format!("pixels{ending}"), confusion.accuracy());
        record.note(&format!("mean_iou{ending}"), mean(confusion.overlaps()));
    }
    for (name, overlap) in groups.names.iter().zip(groups.overlaps()) {
        record.note(&format!("iou_{name}"), overlap);
    }
    Ok(())
}

/// Notes the share of neighbouring chairs in `rendered` rooms that come out as one object each.
pub fn count_chairs(
    rooms: &Rooms,
    classes: &[String],
    rendered: &[RoomFrame],
    record: &mut Record,
) -> Result<()> {
    let outcomes = rendered.par_iter().map(|frame| {
        let (cloud, pixels) = (frame.cloud()?, Vec::from_iter(frame.pixels()));
        let room = rooms.name(&cloud, &Segmenter::default())?;
        let objects = room.map_or(Vec::new(), |room| room.scene.objects);
        let chair_at = |point: usize| {
            let class = frame.labels[pixels[point]]?;
            (group_of(&classes[usize::from(class)]) == "chair")
                .then(|| frame.instances[pixels[point]])
        };
        let mut chairs = BTreeMap::<_, Vec<u32>>::new();
        for point in 0..cloud.len() {
            chair_at(point)
                .into_iter()
                .for_each(|chair| chairs.entry(chair).or_default().push(point as u32));
        }
        let mut outcomes = Vec::new();
        for (&chair, own) in chairs.iter().filter(|(_, own)| own.len() >= MIN_PIXELS) {
            let others = chairs
                .iter()
                .filter(|(other, _)| **other != chair)
                .flat_map(|(_, points)| points);
            let others =
                NeighborSearch::new(cloud.select(&Vec::from_iter(others.copied())).points())?;
            let mut gaps = own
                .iter()
                .filter_map(|&point| others.closest(cloud.points()[point as usize]));
            if gaps.any(|gap| gap.distance_squared < NEIGHBORING * NEIGHBORING) {
                let shares = objects.iter().map(|object| {
                    let shared = object
                        .indices
                        .iter()
                        .filter(|&&point| chair_at(point as usize) == Some(chair));
                    (shared.count(), object.indices.len())
                });
                let pieces = Vec::from_iter(
                    shares.filter(|&(shared, all)| 2 * shared > all && 5 * shared > own.len()),
                );
                outcomes.push(
                    matches!(pieces[..], [(shared, all)] if 2 * shared > own.len() + all - shared),
                );
            }
        }
        Ok(outcomes)
    });
    let outcomes = outcomes.collect::<Result<Vec<_>>>()?.concat();
    if !outcomes.is_empty() {
        record.note("neighbouring_chairs", outcomes.len() as f64);
        record.note("chairs_apart", percent(outcomes));
    }
    Ok(())
}
