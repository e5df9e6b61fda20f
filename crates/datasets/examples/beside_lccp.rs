//! Our half of `scripts/compare-clutter`: `beside_lccp DRIVER DATA` prints a table of scores and times.

use std::{env, fs, path::Path, process::Command};

use anyhow::{Context, Result, bail};
use cpu_time::ProcessTime;
use gestalt3d_datasets::{
    Dataset, Search, Split,
    clutter::{GOT, Overlap},
};
use gestalt3d_geometry::{Cloud, Segmenter};

/// LCCP's smaller pieces are dropped, as ours are.
const MIN_POINTS: usize = 100;

fn main() -> Result<()> {
    let [_, driver, data] = &Vec::from_iter(env::args())[..] else {
        bail!("usage: beside_lccp DRIVER DATA");
    };
    let frames = Search::new(data)
        .find(Dataset::Mosd)?
        .clutter(Split::Test)?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()?;
    let mut rows = [
        "`segment`",
        "`segment --keep-touching`",
        "PCL's LCCP, after a plane fit",
    ]
    .map(|name| (name, Vec::new(), 0.0));
    for frame in &frames {
        let cuts = [
            ours(&frame.scene, false)?,
            ours(&frame.scene, true)?,
            lccp(Path::new(driver), &frame.scene)?,
        ];
        for ((_, overlaps, time), (mask, milliseconds)) in rows.iter_mut().zip(cuts) {
            overlaps.push(Overlap::of(&frame.owners, &mask));
            *time += milliseconds / frames.len() as f64;
        }
    }
    println!(
        "| On mOSD's {} test frames | Overlap F | Objects got | Mean CPU time on one thread (ms) |\n|---|---|---|---|",
        frames.len()
    );
    for (name, overlaps, time) in rows {
        let f = 100.0 * overlaps.iter().map(|overlap| overlap.f).sum::<f64>() / frames.len() as f64;
        let objects = Vec::from_iter(overlaps.iter().flat_map(|overlap| &overlap.objects));
        let got = objects.iter().filter(|&&&f| f >= GOT).count();
        println!(
            "| {name} | {f:.1} | {got} of {} | {time:.1} |",
            objects.len()
        );
    }
    Ok(())
}

/// A mask, and the milliseconds that it took.
fn ours(cloud: &Cloud, keep_touching: bool) -> Result<(Vec<i32>, f64)> {
    let mut segmenter = Segmenter::default();
    segmenter.keep_touching = keep_touching;
    let start = ProcessTime::now();
    let mask = segmenter.segment(cloud)?.mask(cloud.len());
    Ok((mask, 1e3 * start.elapsed().as_secs_f64()))
}

fn lccp(driver: &Path, cloud: &Cloud) -> Result<(Vec<i32>, f64)> {
    let folder = tempfile::tempdir()?;
    let [points, labels] = ["points.f32", "labels.u32"].map(|name| folder.path().join(name));
    fs::write(
        &points,
        Vec::from_iter(
            cloud
                .points()
                .as_flattened()
                .iter()
                .flat_map(|x| x.to_le_bytes()),
        ),
    )?;
    let output = Command::new(driver)
        .args([&points, &labels])
        .env("OMP_NUM_THREADS", "1")
        .output()?;
    let milliseconds = String::from_utf8(output.stdout)?
        .trim()
        .parse()
        .context("PCL's driver failed")?;
    let labels = Vec::from_iter(
        fs::read(labels)?
            .as_chunks()
            .0
            .iter()
            .map(|&label| u32::from_le_bytes(label) as usize),
    );
    let mut sizes = vec![0; labels.iter().max().map_or(0, |last| last + 1)];
    labels.iter().for_each(|&label| sizes[label] += 1);
    let kept = labels.iter().map(|&label| {
        if sizes[label] < MIN_POINTS {
            0
        } else {
            label as i32
        }
    });
    Ok((kept.collect(), milliseconds))
}
