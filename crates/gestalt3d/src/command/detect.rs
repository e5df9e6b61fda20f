//! `gestalt3d detect`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use gestalt3d::{Detection, Detector, Model, formats::Kind, geometry::UprightBox, picture};
use serde_json::{Value, json};

use super::batch::Batch;
use super::choosing::{advised, direction, unit};
use super::classify::print;
use super::item::Item;
use super::reading::Reading;
use super::{Global, Usage, note, png, score};

const EXAMPLES: &str = "\
A scan may be tilted any way. Boxes are in its own frame and unit: the size is length, width and height,
and the yaw is in radians about the vertical.

Examples:
  gestalt3d detect 000042.bin --picture cars.png
  gestalt3d detect drive/ --json --min-score 0.5
  gestalt3d detect drive.mcap --topic /velodyne_points --frame ::10
  gestalt3d detect survey.laz --unit ft";

/// Find the cars in lidar scans
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Clouds, bags, or folders of them
    #[arg(required = true, value_name = "SCAN")]
    scans: Vec<PathBuf>,
    /// Draw one scan, or each frame of one bag, from above, with its boxes
    #[arg(long, value_name = "OUT.png", value_parser = PathBufValueParser::new().try_map(png))]
    picture: Option<PathBuf>,
    /// Leave out boxes under this score, which is from 0.1 to 1
    #[arg(long, value_name = "SCORE", default_value_t = Detector::CONFIDENT, value_parser = score)]
    min_score: f32,
    /// Roughly the scans' vertical, such as z or -y [default: found from each scan]
    #[arg(long, value_name = "AXIS|X,Y,Z", value_parser = direction, allow_hyphen_values = true)]
    up: Option<[f64; 3]>,
    /// The scans' unit: m, cm, mm, ft, in, or the metres in one [default: m, which is checked]
    #[arg(long, value_name = "UNIT", value_parser = unit)]
    unit: Option<f64>,
    /// A detector's model file
    #[arg(long, value_name = "NAME|FILE", default_value = "cars")]
    model: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    let mut detector = Detector::new(Model::open(&args.model)?)?;
    (detector.min_score, detector.up, detector.unit) = (args.min_score, args.up, args.unit);
    let mut batch = Batch::new(&args.scans, &args.reading);
    if let Some(picture) = &args.picture {
        ensure!(
            batch.files.len() <= 1,
            Usage("--picture draws one scan, not several")
        );
        args.reading.guard(
            picture,
            Kind::Picture,
            batch.files.iter().chain([&args.model]),
        )?;
    }
    let work = |item: &Item| {
        let picture = args
            .picture
            .as_ref()
            .map(|path| item.output(path, Kind::Picture, &[]));
        detect(&detector, item, picture.transpose()?).map_err(advised)
    };
    batch.each(work, |origin, cars| {
        if cars.is_empty() {
            note(format_args!("{origin}: no cars"));
        }
        cars.iter()
            .try_for_each(|car| print(global, origin, line(car)))
    })?;
    batch.finish()
}

fn detect(
    detector: &Detector,
    item: &Item,
    picture: Option<PathBuf>,
) -> gestalt3d::Result<Vec<Detection>> {
    let input = item.scene()?;
    let cars = input.detect(detector)?;
    if let Some(path) = &picture {
        picture::cars(input.scan()?, detector, &cars)?.write(path)?;
    }
    Ok(cars)
}

fn line(
    &Detection {
        bounds,
        axes,
        score,
        ..
    }: &Detection,
) -> (Value, String) {
    let UprightBox { center, size, yaw } = bounds;
    let ([x, y, z], [length, width, height]) = (center, size);
    (
        json!({ "label": "car", "score": score, "center": center, "size": size, "yaw": yaw, "axes": axes, "up": axes[2] }),
        format!(
            "car ({score:.2}); {length:.1} x {width:.1} x {height:.1} at {x:.2} {y:.2} {z:.2}, yaw {yaw:.2}"
        ),
    )
}
