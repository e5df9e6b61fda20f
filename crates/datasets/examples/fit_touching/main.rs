//! Fits the networks with which `segment` tells touching things apart.
//!
//!     cargo run -p gestalt3d-datasets --example fit_touching -- DATA crates/geometry/src/segment/touching/weights.f32 [SCENES]
//!
//! DATA holds `ycb-meshes`, `modelnet10` and `mosd`. The networks learn from rendered scenes alone. The
//! first examples come from joining regions by their true labels, and the later ones from the
//! networks' own joins, so that they also learn what to do after a mistake. mOSD's `learn` frames and
//! some further rendered scenes only report how it goes.

mod learning;
mod scenes;
mod sensor;
mod things;

use std::{env, path::Path, sync::Mutex};

use anyhow::{Context, Result};
use gestalt3d_datasets::{
    Dataset, Search, Split,
    clutter::{GOT, Overlap},
};
use gestalt3d_geometry::{
    Cloud, Segmenter, Shape,
    surfel::thinned,
    touching::{Networks, Patchwork, Question},
};
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use learning::{Example, Learner};
use scenes::Stock;

type Random = rand_pcg::Pcg64Mcg;

/// The scenes of each round, and the steps that each network takes for one scene in each round.
const SCENES: u64 = 1500;
const STEPS: [[u64; 2]; 4] = [[2, 2], [3, 6], [3, 8], [8, 24]];
/// The share of the weight of each network's questions that is kept as examples.
const KEPT: [f32; 2] = [0.02, 0.15];

/// A scene's patches, and the object that each voxel belongs to.
struct Puzzle {
    work: Patchwork,
    truths: Vec<u16>,
    is_furniture: bool,
}

/// A puzzle with all that is needed to score it by its points.
struct Trial {
    puzzle: Puzzle,
    voxels: Vec<Option<u32>>,
    owners: Vec<u16>,
}

fn main() -> Result<()> {
    let [data, output] = [1, 2].map(|number| {
        env::args()
            .nth(number)
            .context("usage: fit_touching DATA OUTPUT [SCENES]")
    });
    let (search, output) = (Search::new(data?), output?);
    let count = env::args()
        .nth(3)
        .map_or(Ok(SCENES), |count| count.parse())?;
    let stock = stock(&search)?;
    let rendered = |seed: u64| {
        let scene = scenes::scene(&stock, seed)?;
        Trial::of(&scene.cloud, scene.owners, scene.is_furniture)
    };
    let held_out = (0..count / 5)
        .into_par_iter()
        .filter_map(|seed| rendered(seed).transpose());
    let (furniture, piles): (Vec<_>, Vec<_>) = held_out
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .partition(|trial| trial.puzzle.is_furniture);
    let real = search
        .find(Dataset::Mosd)?
        .clutter(Split::Train)?
        .into_iter();
    let real: Vec<_> = real
        .filter_map(|frame| Trial::of(&frame.scene, frame.owners, false).transpose())
        .collect::<Result<_>>()?;

    let random = &mut Random::seed_from_u64(0);
    let (mut examples, mut learners, mut networks) = ([Vec::new(), Vec::new()], None, None);
    for (round, steps) in (1..).zip(STEPS) {
        // The first round's joins are the least like those in use, so it has the fewest scenes.
        let seeds = round * count..round * count + if round == 1 { count / 4 } else { count };
        let asked = seeds.into_par_iter().map(|seed| match rendered(seed)? {
            Some(trial) => trial.puzzle.examples(networks.as_ref(), seed),
            None => Ok(Default::default()),
        });
        for new in asked.collect::<Result<Vec<_>>>()? {
            examples
                .iter_mut()
                .zip(new)
                .for_each(|(all, new)| all.extend(new));
        }
        let learners = learners
            .get_or_insert_with(|| examples.each_ref().map(|own| Learner::new(own, random)));
        let losses =
            [0, 1].map(|i| learners[i].fit(&examples[i], (steps[i] * count) as usize, random));
        let bytes = learners.each_ref().map(Learner::bytes).concat();
        let fitted = networks
            .insert(Networks::from_bytes(&bytes).context("the weights do not fit the cues")?);
        println!(
            "round {round}: {:?} examples, losses {losses:.3?}",
            examples.each_ref().map(Vec::len)
        );
        for (name, trials) in [
            ("mOSD learn", &real),
            ("piles", &piles),
            ("furniture", &furniture),
        ] {
            println!("  {name}: {}", report(trials, fitted)?);
        }
        gestalt3d_formats::write_atomically(Path::new(&output), |file| file.write_all(&bytes))?;
    }
    Ok(())
}

/// ModelNet10's training meshes, and the YCB objects that `ycb-piles` tunes on, none of which is in a real frame.
fn stock(search: &Search) -> Result<Stock> {
    let parts = search
        .find(Dataset::YcbPiles)?
        .poses(Split::Train)?
        .parts
        .into_iter();
    // These are scans of several loose pieces.
    let is_one = |name: &str| {
        !["059", "063", "070", "071"]
            .iter()
            .any(|number| name.starts_with(number))
    };
    let objects = search
        .find(Dataset::ModelNet10)?
        .read(Ok::<_, String>)?
        .into_iter();
    let furniture = objects.filter_map(|object| match object.value {
        Shape::Mesh(mesh) if object.split == Split::Train => Some(mesh),
        _ => None,
    });
    Ok(Stock {
        scans: parts
            .filter(|part| is_one(&part.name))
            .map(|part| part.mesh)
            .collect(),
        furniture: furniture.collect(),
    })
}

impl Trial {
    fn of(cloud: &Cloud, owners: Vec<u16>, is_furniture: bool) -> Result<Option<Self>> {
        let Some((work, voxels)) = Segmenter::default().patchwork(cloud)? else {
            return Ok(None);
        };
        let mut truths = vec![
            0;
            voxels
                .iter()
                .flatten()
                .max()
                .map_or(0, |&last| last as usize + 1)
        ];
        for (voxel, &owner) in voxels.iter().zip(&owners) {
            voxel.inspect(|&voxel| truths[voxel as usize] = owner);
        }
        Ok(Some(Self {
            puzzle: Puzzle {
                work,
                truths,
                is_furniture,
            },
            voxels,
            owners,
        }))
    }
}

impl Puzzle {
    /// The object that most of some voxels belong to.
    fn truth(&self, voxels: &[u32]) -> u16 {
        let mut truths = Vec::from_iter(
            thinned(voxels, 24)
                .iter()
                .map(|&voxel| self.truths[voxel as usize]),
        );
        truths.sort_unstable();
        truths
            .chunk_by(|a, b| a == b)
            .max_by_key(|run| run.len())
            .map_or(0, |run| run[0])
    }

    /// Some of the questions that come up as the `networks` join the patches, or else as the truth does.
    fn examples(&self, networks: Option<&Networks>, seed: u64) -> Result<[Vec<Example>; 2]> {
        let kept = Mutex::new([Vec::new(), Vec::new()]);
        self.work.join(&|question: &Question| {
            // The draws follow from the question, so they do not depend on which thread asks it.
            let own = question.cues.iter().fold(seed, |hash, cue| {
                hash.rotate_left(7) ^ u64::from(cue.to_bits())
            });
            let random = &mut Random::seed_from_u64(own);
            let [a, b] = question.voxels.map(|voxels| self.truth(voxels));
            let sign = if a == b { 1.0 } else { -1.0 };
            let odds = networks.map_or(3.0 * sign + random.random_range(-2.0..2.0), |networks| {
                networks.answer(question)
            });
            // A mistake about a large region costs more, and cutting furniture costs most.
            let cost = if self.is_furniture && a == b && question.network > 0 {
                2.0
            } else {
                1.0
            };
            let weight = cost * (question.voxels[1].len() as f32 / 30.0).sqrt().min(5.0);
            let interest = if networks.is_some() && sign * odds < 4.0 {
                10.0
            } else {
                1.0
            };
            let chance = (KEPT[question.network] * weight * interest).min(1.0);
            if (a, b) != (0, 0) && random.random::<f32>() < chance {
                let weight = 3.0 * KEPT[question.network] * weight / chance;
                let example = Example {
                    cues: question.cues.into(),
                    is_same: a == b,
                    weight,
                };
                kept.lock().expect("pushing cannot panic")[question.network].push((own, example));
            }
            odds
        })?;
        Ok(kept.into_inner()?.map(|mut kept| {
            kept.sort_by_key(|(own, _)| *own);
            kept.into_iter().map(|(_, example)| example).collect()
        }))
    }
}

/// The mean overlap F, and the shares of the objects that are got, and that are got nearly whole.
fn report(trials: &[Trial], networks: &Networks) -> Result<String> {
    let (mut sum, mut objects) = (0.0, Vec::new());
    for Trial {
        puzzle,
        voxels,
        owners,
    } in trials
    {
        let mut numbers = vec![0; puzzle.truths.len()];
        for (object, number) in puzzle
            .work
            .join(&|question| networks.answer(question))?
            .iter()
            .zip(1..)
        {
            object
                .iter()
                .for_each(|&voxel| numbers[voxel as usize] = number);
        }
        let mask = Vec::from_iter(
            voxels
                .iter()
                .map(|voxel| voxel.map_or(0, |voxel| numbers[voxel as usize])),
        );
        let overlap = Overlap::of(owners, &mask);
        sum += overlap.f;
        objects.extend(overlap.objects);
    }
    let share = |least: f64| {
        100.0 * objects.iter().filter(|&&f| f >= least).count() as f64 / objects.len() as f64
    };
    let mean = 100.0 * sum / trials.len() as f64;
    Ok(format!(
        "overlap F {mean:.1}; of {} objects, {:.1}% got and {:.1}% at an F of 0.9",
        objects.len(),
        share(GOT),
        share(0.9)
    ))
}
