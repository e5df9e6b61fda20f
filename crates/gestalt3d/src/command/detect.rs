//! `gestalt3d detect`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use gestalt3d::formats::Picture;
use gestalt3d::geometry::{Ground, UprightBox, quantile};
use gestalt3d::{Cloud, Contents, Detection, Detector, Shape};
use serde_json::json;

use super::batch::{Batch, shown};
use super::choosing::load;
use super::classify::print;
use super::reading::Reading;
use super::{Global, Usage, has_extension, note, protect_input};

const EXAMPLES: &str = "\
A scan is in metres, with z up. Boxes are in its frame: the size is length, width and height, and the yaw
is in radians about z.

Examples:
  gestalt3d detect 000042.bin --picture cars.png
  gestalt3d detect drive/ --json --min-score 0.5";

/// Find the cars in lidar scans
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Clouds, or folders of them
    #[arg(required = true, value_name = "SCAN")]
    scans: Vec<PathBuf>,
    /// Draw one scan from above, with its boxes
    #[arg(long, value_name = "OUT.png", value_parser = PathBufValueParser::new().try_map(png))]
    picture: Option<PathBuf>,
    /// Leave out boxes under this score, which is from 0.1 to 1
    #[arg(long, value_name = "SCORE", default_value_t = gestalt3d::models::Detector::CONFIDENT, value_parser = score)]
    min_score: f32,
    /// A detector's model file
    #[arg(long, value_name = "NAME|FILE", default_value = "cars")]
    model: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

fn png(path: PathBuf) -> Result<PathBuf, &'static str> {
    has_extension(&path, "png")
        .then_some(path)
        .ok_or("the name must end in .png")
}

fn score(text: &str) -> Result<f32, &'static str> {
    let score = text
        .parse()
        .ok()
        .filter(|score| (0.0..=1.0).contains(score));
    score.ok_or("expected a number from 0 to 1")
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    let mut detector = Detector::new(load(&args.model)?)?;
    detector.min_score = args.min_score;
    let mut batch = Batch::new(&args.scans);
    ensure!(
        args.picture.is_none() || batch.files.len() <= 1,
        Usage("--picture draws one scan, not several")
    );
    batch.each(|file| detect(args, &detector, file), |file, cars| {
        if cars.is_empty() {
            note(format_args!("{}: no cars", shown(file)));
        }
        cars.into_iter().try_for_each(|Detection { bounds, score }| {
            let UprightBox { center: center @ [x, y, z], size: size @ [length, width, height], yaw } = bounds;
            let json = json!({ "label": "car", "score": score, "center": center, "size": size, "yaw": yaw });
            let text = format!("car ({score:.2}); {length:.1} x {width:.1} x {height:.1} at {x:.2} {y:.2} {z:.2}, yaw {yaw:.2}");
            print(global, file, (json, text))
        })
    })?;
    batch.finish()
}

fn detect(args: &Args, detector: &Detector, file: &Path) -> Result<Vec<Detection>> {
    let contents = args.reading.read_unless_empty(file)?;
    let up = contents.as_ref().and_then(Contents::up);
    let shape = contents.map(Contents::into_shape).transpose()?;
    let Shape::Cloud(mut scan) = shape.unwrap_or(Cloud::default().into()) else {
        bail!("this is a mesh, not a scan; `convert --points N` samples one");
    };
    ensure!(
        up.is_none_or(|up| up[2] != 0.0),
        "this is a camera's frame, and the detector needs z up"
    );
    if up.is_some() {
        let mirrored = scan
            .points()
            .iter()
            .map(|&point| scan.to_global(point))
            .map(|[x, y, z]| [x, y, -z]);
        scan = Cloud::new(&Vec::from_iter(mirrored))?;
    }
    let mut cars = detector.detect(&scan)?;
    if let Some(path) = &args.picture {
        protect_input(file, path)?;
        draw(&scan, &cars)?.write(path)?;
    }
    for car in cars.iter_mut().filter(|_| up.is_some()) {
        car.bounds.center[2] *= -1.0;
    }
    Ok(cars)
}

/// The bulk of the scan and every box, with x to the right. The ground is pale, and so are unsure boxes.
fn draw(scan: &Cloud, cars: &[Detection]) -> Result<Picture> {
    let (points, ground) = (scan.points(), Ground::under(scan.points())?);
    let end = |share| {
        [0, 1, 2]
            .map(|i| quantile(points.iter().map(|point| point[i]).collect(), share).unwrap_or(0.0))
    };
    let local = |car: &Detection| UprightBox {
        center: scan.to_local(car.bounds.center).map(f64::from),
        ..car.bounds
    };
    let corners = cars
        .iter()
        .flat_map(|car| local(car).footprint())
        .map(|[x, y]| [x as f32, y as f32, 0.0]);
    let mut picture = Picture::new(1400, 900);
    let framed = Vec::from_iter(corners.chain([end(0.01), end(0.99)]));
    let mut panel = picture.panel([1, 1], 0, Picture::ABOVE, &framed);
    panel.dots(points, 1, |index| {
        if ground.heights()[index] > 0.25 {
            [40; 3]
        } else {
            [200; 3]
        }
    });
    for car in cars {
        panel.footprint(
            &local(car),
            2,
            if car.score >= gestalt3d::models::Detector::CONFIDENT {
                [20, 70, 220]
            } else {
                [150, 180, 240]
            },
        );
    }
    Ok(picture)
}
