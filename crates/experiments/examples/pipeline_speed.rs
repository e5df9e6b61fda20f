//! Our half of `scripts/compare-pipeline`: `pipeline_speed DRIVERS SAMPLES` prints a table of times.

use std::{env, fs, hint::black_box, path::Path, process::Command, time::Instant};

use anyhow::{Context, Result, bail};
use experiments::{catalog::named, results::project::Project};
use gestalt3d_geometry::{Cloud, Segmenter, Shape};
use gestalt3d_models::{Classifier, Detector, Inference, Model, Rooms, View};
use gestalt3d_networks::{Device, Network, tune_process};
use serde_json::Value;

const RUNS: usize = 21;

fn main() -> Result<()> {
    let [_, drivers, samples] = &Vec::from_iter(env::args())[..] else {
        bail!("usage: pipeline_speed DRIVERS SAMPLES");
    };
    tune_process(1);
    let cloud = |name: &str| match gestalt3d_formats::read(Path::new(samples).join(name))? {
        Shape::Cloud(cloud) => Ok(cloud),
        Shape::Mesh(_) => bail!("{name} is a mesh"),
    };
    let project = Project::find()?;
    let model = |run| Model::load(&project.weights(run).unwrap_or_default());
    let default = model(named::EVERYDAY)?;

    println!(
        "| Work | Threads | Ours (ms) | Peer | Peer's (ms) | Speed-up |\n|---|---|---|---|---|---|"
    );
    object(&default, cloud("pcl/car6.pcd")?, Path::new(drivers))?;
    scene(
        &default,
        &cloud("pcl/milk_cartoon_all_small_clorox.pcd")?,
        Path::new(drivers),
    )?;
    rooms(
        &cloud("rooms/office1.pcd")?,
        &cloud("rooms/room_scan1.pcd")?,
    )?;
    let (detector, scan) = (
        Detector::new(model(named::CARS)?)?,
        cloud("kitti/000001.bin")?,
    );
    for threads in [1, 2] {
        row(
            "A whole KITTI scan to cars",
            threads,
            median(threads, || detector.detect(&scan))?,
            None,
        );
    }
    Ok(())
}

fn object(model: &Model, cloud: Cloud, drivers: &Path) -> Result<()> {
    let esf = pcl(drivers, &cloud, &[])?["esf"].as_f64();
    let (classifier, shape) = (Classifier::new(model.clone())?, Shape::from(cloud));
    let ours = median(1, || classifier.classify(&shape))?;
    row(
        "car6 to a label, over 5 draws",
        1,
        ours,
        esf.map(|ms| ("PCL's ESF alone", ms)),
    );

    let design = model.architecture().design();
    let (plain, torch) = (
        Inference::new(model.clone()),
        Network::new(model, Device::CPU)?,
    );
    let prepared = design.prepare(&shape, 0)?;
    let draws = (0..5).map(|seed| {
        let mut view = View::default();
        view.seed = seed;
        design.input(&prepared, &view)
    });
    let batch = draws.collect::<Result<_, _>>()?;
    let input = &batch;
    let peer = (
        "libtorch, with our link kernel",
        median(1, move || torch.logits(input))?,
    );
    row(
        "The network alone, on those draws",
        1,
        median(1, || plain.forward(&batch))?,
        Some(peer),
    );
    Ok(())
}

fn scene(model: &Model, cloud: &Cloud, drivers: &Path) -> Result<()> {
    let mut segmenter = Segmenter::default();
    let parted = median(1, || segmenter.segment(cloud))?;
    row(
        "The milk scene to objects, with touching ones parted",
        1,
        parted,
        None,
    );
    // PCL's pipeline only clusters.
    segmenter.keep_touching = true;
    let found = segmenter.segment(cloud)?;
    // The defaults. A voxel of 2.5 spacings holds about six points, and an object has at least 100.
    let [threshold, voxel, tolerance] = [2.0, 2.5, 8.0].map(|spacings| spacings * found.spacing);
    let theirs = pcl(drivers, cloud, &[threshold, voxel, tolerance, 16.0])?;
    let ours = median(1, || segmenter.segment(cloud))?;
    let work = format!("The milk scene to {} clusters", found.objects.len());
    for (key, order) in [("plane_first", "plane"), ("voxels_first", "voxels")] {
        let peer = format!("PCL, {order} first: {} clusters", theirs["objects"]);
        row(
            &work,
            1,
            ours,
            theirs[key].as_f64().map(|ms| (peer.as_str(), ms)),
        );
    }
    let classifier = Classifier::new(model.clone())?;
    row(
        "The milk scene to labels",
        2,
        median(2, || classifier.classify_scene(cloud))?,
        None,
    );
    Ok(())
}

fn rooms(frame: &Cloud, scan: &Cloud) -> Result<()> {
    let (rooms, segmenter) = (Rooms::bundled()?, Segmenter::default());
    let time =
        |threads, cloud: &Cloud| median(threads, || anyhow::Ok(rooms.name(cloud, &segmenter)??));
    for threads in [1, 2] {
        row(
            "A 640 × 480 frame of a room to named objects",
            threads,
            time(threads, frame)?,
            None,
        );
    }
    for (copies, work) in [
        (1, "A scan of a whole room"),
        (10, "Ten of those side by side"),
    ] {
        let moved = |copy: u8| {
            scan.points().iter().map(move |&[x, y, z]| {
                [
                    x + 30.0 * f32::from(copy % 4),
                    y + 15.0 * f32::from(copy / 4),
                    z,
                ]
            })
        };
        let cloud = Cloud::from_points((0..copies).flat_map(moved).collect())?;
        row(work, 1, time(1, &cloud)?, None);
    }
    Ok(())
}

fn pcl(drivers: &Path, cloud: &Cloud, settings: &[f32]) -> Result<Value> {
    let (file, values) = (drivers.join("points.f32"), cloud.points().as_flattened());
    fs::write(
        &file,
        Vec::from_iter(values.iter().flat_map(|x| x.to_le_bytes())),
    )?;
    let mut driver = Command::new(drivers.join("pcl_pipeline"));
    let output = driver
        .arg(file)
        .args(settings.iter().map(f32::to_string))
        .output()?;
    serde_json::from_slice(&output.stdout).context("PCL's driver failed")
}

/// In milliseconds.
fn median<T, E: Into<anyhow::Error>>(
    threads: usize,
    work: impl Fn() -> Result<T, E> + Send,
) -> Result<f64> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    pool.install(move || {
        let mut times = Vec::new();
        for _ in 0..RUNS {
            let start = Instant::now();
            black_box(work().map_err(Into::into)?);
            times.push(1e3 * start.elapsed().as_secs_f64());
        }
        times.sort_by(f64::total_cmp);
        Ok(times[RUNS / 2])
    })
}

fn row(work: &str, threads: usize, ours: f64, peer: Option<(&str, f64)>) {
    let peer = peer.map_or("| |".into(), |(name, ms)| {
        format!("{name} | {ms:.1} | {:.1}×", ms / ours)
    });
    println!("| {work} | {threads} | {ours:.1} | {peer} |");
}
