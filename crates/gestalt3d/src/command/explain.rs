//! `gestalt3d explain`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PathBufValueParser, TypedValueParser};
use gestalt3d::{formats::Kind, geometry::Point, picture};
use serde_json::json;

use super::batch::{shown, with_place};
use super::choosing::Choosing;
use super::classify::{answer, print};
use super::item::Item;
use super::reading::Reading;
use super::{Global, has_extension, joined};

const EXAMPLES: &str = "\
Points run from grey through yellow to red with their part in the answer. Blue squares are the leading
patches, and blue lines the leading pairs. A PLY has that part as `quality`, and the pairs as edges.

Examples:
  gestalt3d explain chair.off -o chair.png
  gestalt3d explain scan.pcd --model street -o why.ply";

/// Show the points, pairs and patches that decided an object's label
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A cloud or a mesh
    file: PathBuf,
    /// A picture from three sides, or coloured points
    #[arg(short, long, value_name = "OUT.png|OUT.ply", value_parser = PathBufValueParser::new().try_map(writable))]
    output: PathBuf,
    /// Take a file for one object even if it looks like a scene
    #[arg(long)]
    single: bool,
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
    let is_picture = has_extension(&args.output, "png");
    let kind = if is_picture { Kind::Picture } else { Kind::Ply };
    let inputs = [&args.file].into_iter().chain(&args.choosing.model);
    args.reading.guard(&args.output, kind, inputs)?;
    let classifier = args.choosing.classifier(global)?;
    let options = args.reading.options();
    let item = Item::only(&args.file, &options)?;
    let (shape, up) = (args.choosing.object(&item, args.single, global))
        .map_err(|error| with_place(error, &item.origin))?;
    let why = classifier.with_up(up)?.explain(&shape);
    let why = why.with_context(|| item.origin.to_string())?;
    match is_picture {
        true => picture::explanation(&why, up.direction())?.write(&args.output)?,
        false => picture::write_explanation(&why, &args.output)?,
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
        &item.origin,
        (
            joined(json, parts),
            format!("{text}; wrote {}", shown(&args.output)),
        ),
    )
}
