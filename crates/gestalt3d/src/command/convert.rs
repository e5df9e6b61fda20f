//! `gestalt3d convert`

use std::borrow::Cow;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use gestalt3d::Contents;
use gestalt3d::formats::OutputFormat;
use serde_json::{Value, json};

use super::batch::Batch;
use super::item::Item;
use super::reading::Reading;
use super::{Global, joined, note};

const EXAMPLES: &str = "\
Coordinates, normals and intensity are kept, and so are colours except in NPY. Only PLY holds triangles,
and only PLY and PCD a viewpoint and a vertical. Each frame of a bag gets a file, such as scan-000007.pcd.
An existing output is replaced once the new one is whole.

Examples:
  gestalt3d convert tile.laz tile.ply
  gestalt3d convert chair.off chair.pcd --points 2048 --seed 7
  gestalt3d convert drive/ scan.pcd --frame ::10";

/// Write a shape file as PLY, PCD, NPY or XYZ
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Any file or bag that `info` reads
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A .ply, .pcd, .npy or .xyz file
    #[arg(value_name = "OUT", value_parser = PathBufValueParser::new().try_map(writable))]
    output: PathBuf,
    /// Sample N points over a mesh's surface, or keep N of a cloud's at random
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    points: Option<u32>,
    #[command(flatten)]
    reading: Reading,
}

fn writable(path: PathBuf) -> Result<PathBuf, String> {
    OutputFormat::of(&path).map_err(|error| error.cause.to_string())?;
    Ok(path)
}

pub fn run(args: &Args, global: &Global) -> anyhow::Result<()> {
    let format = OutputFormat::of(&args.output)?;
    args.reading
        .guard(&args.output, format.into(), [&args.input])?;
    let mut batch = Batch::one(&args.input, &args.reading);
    batch.each(
        |item| convert(args, item, format, global.seed),
        |origin, (json, text)| global.print(&joined(json, origin.frame_keys()), text),
    )?;
    batch.finish()
}

/// Writes one file, and gives the result as JSON and as text.
fn convert(
    args: &Args,
    item: &Item,
    format: OutputFormat,
    seed: u64,
) -> anyhow::Result<(Value, String)> {
    let mut contents = item.contents()?;
    let dropped = contents.dropped();
    if let Some(count) = args.points.map(|count| count as usize) {
        contents = Cow::Owned(contents.into_owned().sample(count, seed)?);
        if contents.positions().len() < count && item.is_first() {
            note(format_args!(
                "note: the cloud has fewer than {count} points, so all are kept"
            ));
        }
    }
    let output = item.output(&args.output, format.into(), &[])?;
    contents.write(&output)?;
    if item.is_first() {
        note_unread(&contents, dropped);
        note_unwritten(&contents, format);
    }

    let file = output.display().to_string();
    let points = contents.positions().len();
    let triangles = if format.keeps_triangles() {
        contents.triangles().len()
    } else {
        0
    };
    let json =
        json!({ "file": file, "points": points, "triangles": triangles, "dropped": dropped });
    let faces = if triangles > 0 {
        format!(" and {triangles} triangles")
    } else {
        String::new()
    };
    Ok((json, format!("wrote {points} points{faces} to {file}")))
}

/// Says what the input has and no output can have.
pub fn note_unread(contents: &Contents, dropped: usize) {
    if dropped > 0 {
        note(format_args!(
            "note: {dropped} points are not finite or mark missing returns, and were dropped"
        ));
    }
    if !contents.unread().is_empty() {
        note(format_args!(
            "note: not kept: {}",
            contents.unread().join(", ").escape_debug()
        ));
    }
}

/// Says what the contents have and this format lacks.
pub fn note_unwritten(contents: &Contents, format: OutputFormat) {
    if !contents.triangles().is_empty() && !format.keeps_triangles() {
        note("note: only the mesh's vertices were written; convert --points N samples its surface");
    }
    if contents
        .viewpoint()
        .is_some_and(|viewpoint| viewpoint != [0.0; 3])
        && !format.keeps_viewpoint()
    {
        note("note: the viewpoint was not written; PLY and PCD keep it");
    }
    if contents.colors().is_some() && !format.keeps_colors() {
        note("note: the colours were not written; PLY, PCD and XYZ keep them");
    }
    if let Some([x, y, z]) = contents.up().filter(|_| !format.keeps_viewpoint()) {
        note(format_args!(
            "note: the output does not say which way is up; give it --up {x},{y},{z} where that matters"
        ));
    }
}
