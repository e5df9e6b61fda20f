//! `gestalt3d explain`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PathBufValueParser, TypedValueParser};
use gestalt3d::formats::{Color, Picture, write_colored_ply};
use gestalt3d::geometry::{Point, Sphere, leveling, transform};
use gestalt3d::models::Explanation;
use serde_json::json;

use super::batch::shown;
use super::choosing::Choosing;
use super::classify::{answer, print};
use super::reading::Reading;
use super::{Global, has_extension, joined, protect_input};

const EXAMPLES: &str = "\
Points run from grey through yellow to red with their part in the answer. Blue squares are the leading
patches, and blue lines the leading pairs. A PLY has that part as `quality`, and the pairs as edges.

Examples:
  gestalt3d explain chair.off -o chair.png
  gestalt3d explain scan.pcd --model street -o why.ply";

const BLUE: Color = [20, 70, 200];
/// Right, up and toward the eye: from the front, the side and above.
const EYES: [[Point; 3]; 3] = [
    [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]],
    [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]],
    Picture::ABOVE,
];

/// Show the points, pairs and patches that decided an object's label
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A cloud or a mesh
    file: PathBuf,
    /// A picture from three sides, or coloured points
    #[arg(short, long, value_name = "OUT.png|OUT.ply", value_parser = PathBufValueParser::new().try_map(writable))]
    output: PathBuf,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    reading: Reading,
}

fn writable(path: PathBuf) -> Result<PathBuf, &'static str> {
    let known = has_extension(&path, "png") || has_extension(&path, "ply");
    known
        .then_some(path)
        .ok_or("the name must end in .png or .ply")
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    protect_input(&args.file, &args.output)?;
    let contents = args.reading.read(&args.file)?;
    let up = args.choosing.up_of(&contents);
    let classifier = args.choosing.classifier(global)?.with_up(up)?;
    let shape = contents.into_shape().with_context(|| shown(&args.file))?;
    let why = classifier
        .explain(&shape)
        .with_context(|| shown(&args.file))?;
    if has_extension(&args.output, "png") {
        draw(&why, up, &args.output)?;
    } else {
        let paint = |index: usize| (heat(why.weights[index]), why.weights[index]);
        write_colored_ply(&args.output, &why.cloud, paint, &why.pairs)?;
    }

    let place = |&point: &Point| why.cloud.to_global(point);
    let parts = json!({
        "output": args.output.to_string_lossy(),
        "patches": Vec::from_iter(why.patches.iter().map(place)),
        "pairs": Vec::from_iter(why.pairs.iter().map(|ends| ends.each_ref().map(place))),
    });
    let (json, text) = answer(&Ok(why.prediction));
    print(
        global,
        &args.file,
        (
            joined(json, parts),
            format!("{text}; wrote {}", shown(&args.output)),
        ),
    )
}

fn draw(why: &Explanation, up: [f64; 3], path: &Path) -> Result<()> {
    let level = leveling(up)?;
    let points = transform(why.cloud.points(), level);
    // One cube frames every side, so that they share a scale.
    let middle = Sphere::around(&points)?.center;
    let reach = points
        .iter()
        .flat_map(|p| [0, 1, 2].map(|i| (p[i] - middle[i]).abs()))
        .fold(0.0, f32::max);
    let cube = [-reach, reach].map(|offset| middle.map(|x| x + offset));
    let mut picture = Picture::new(1260, 420);
    for (number, eye) in EYES.into_iter().enumerate() {
        let mut panel = picture.panel([3, 1], number, eye, &cube);
        panel.dots(&points, if points.len() < 5000 { 5 } else { 3 }, |index| {
            heat(why.weights[index])
        });
        for ends in transform(why.pairs.as_flattened(), level).as_chunks().0 {
            panel.line(*ends, 1, BLUE);
        }
        panel.dots(&transform(&why.patches, level), 8, |_| BLUE);
    }
    Ok(picture.write(path)?)
}

fn heat(weight: f32) -> Color {
    let stops = [
        [195.0, 198.0, 205.0],
        [250.0, 200.0, 60.0],
        [200.0, 20.0, 20.0],
    ];
    let (stop, share) = if weight < 0.4 {
        (0, weight / 0.4)
    } else {
        (1, (weight - 0.4) / 0.6)
    };
    [0, 1, 2].map(|i| (stops[stop][i] + share * (stops[stop + 1][i] - stops[stop][i])) as u8)
}
