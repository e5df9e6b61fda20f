//! `gestalt3d describe`

mod rows;

use std::path::PathBuf;

use anyhow::Context;
use clap::ValueEnum;
use clap::builder::{PathBufValueParser, TypedValueParser};
use gestalt3d::formats::write_npy;
use gestalt3d::geometry::{MAX_NEIGHBORS, MAX_SAMPLES, RADII};
use gestalt3d::{Contents, ReadOptions};
use serde_json::json;

use super::choosing::Choosing;
use super::reading::Reading;
use super::{Global, has_extension, note, protect_input};
use rows::Subject;

const EXAMPLES: &str = "\
The output is a matrix of f32. A row that is undefined is NaN, and the command says how many are.
For a mesh, normals, lrf and shot have rows for its vertices; the rest describe its surface.

Examples:
  gestalt3d describe scan.pcd --descriptor normals -o normals.npy
  gestalt3d describe scan.pcd --descriptor shot --radius 0.03 --stride 10 -o shot.npy
  gestalt3d describe chair.off --descriptor esf -o esf.npy";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Descriptor {
    /// 3 values for each finite point, in file order, facing the viewpoint
    Normals,
    /// 9 values for each keypoint: the x, y and z axes of SHOT's local reference frame
    Lrf,
    /// 352 values for each keypoint, as PCL's SHOT352
    Shot,
    /// One row of 640 values, as PCL's ESFSignature640
    Esf,
    /// 5 values for each random pair: distance, three cosines and occupancy, as L-ESF takes
    Pairs,
    /// x, y and z of each point of each salient patch, in its own frame, as L-SHOT takes
    Patches,
    /// One row of 32 x 32 x 32 cells, each 0 or 1, with z fastest
    Voxels,
    /// One row: the pooled vector of a trained model, which `teach` fits its classes to
    Embedding,
}

/// Compute normals, local frames or shape descriptors, and write them as NPY
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A cloud or a mesh
    file: PathBuf,
    /// What to compute
    #[arg(long)]
    descriptor: Descriptor,
    /// The .npy file to write
    #[arg(short, long, value_name = "OUT.npy", value_parser = PathBufValueParser::new().try_map(npy))]
    output: PathBuf,
    /// The points that each normal is fitted to, counting its own [default: 10]
    #[arg(long, value_name = "K", value_parser = between(3, MAX_NEIGHBORS))]
    neighbors: Option<usize>,
    /// lrf, shot: the support, in the file's units [default: enough for about 100 points]
    #[arg(long, value_name = "R", value_parser = radius, allow_negative_numbers = true)]
    radius: Option<f64>,
    /// lrf, shot: make every S-th point a keypoint [default: 1]
    #[arg(long, value_name = "S", value_parser = between(1, u32::MAX as usize))]
    stride: Option<usize>,
    /// lrf, shot: take the keypoints from this file, in the same coordinates
    #[arg(long, value_name = "FILE", conflicts_with = "stride")]
    keypoints: Option<PathBuf>,
    /// normals, shot: where normals face [default: the file's viewpoint, or else 0,0,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = position, allow_hyphen_values = true)]
    viewpoint: Option<[f64; 3]>,
    /// shot, pairs, patches: use the cloud's own normals instead of estimating them
    #[arg(long, conflicts_with = "viewpoint")]
    file_normals: bool,
    /// pairs, patches: how many to draw [default: 1024 pairs, 50 patches]
    #[arg(long, value_name = "N", value_parser = between(1, u32::MAX as usize))]
    count: Option<usize>,
    /// patches: the points in each [default: 32]
    #[arg(long, value_name = "N", value_parser = between(1, u32::MAX as usize))]
    patch_size: Option<usize>,
    /// First draw N points from the shape: those that `convert --points N` writes for this seed
    #[arg(long, value_name = "N", value_parser = between(1, MAX_SAMPLES))]
    points: Option<usize>,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    reading: Reading,
}

fn between(least: u8, most: usize) -> clap::builder::RangedU64ValueParser<usize> {
    (u64::from(least)..=most as u64).into()
}

fn npy(path: PathBuf) -> Result<PathBuf, &'static str> {
    has_extension(&path, "npy")
        .then_some(path)
        .ok_or("the name must end in .npy")
}

fn radius(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|radius| RADII.contains(radius))
        .ok_or("expected a positive length, from 1e-15 to 1e15")
}

fn position(text: &str) -> Result<[f64; 3], &'static str> {
    let number = |word: &str| {
        word.trim()
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
    };
    let numbers: Option<Vec<f64>> = text.split(',').map(number).collect();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or("expected three numbers, such as 0,0,1.5")
}

pub fn run(args: &Args, global: &Global) -> anyhow::Result<()> {
    for input in std::iter::once(&args.file).chain(&args.keypoints) {
        protect_input(input, &args.output)?;
    }
    note_unused_options(args);
    let contents = args.reading.read(&args.file)?;
    let dropped = contents.dropped();
    note_dropped(&contents, "points");
    let keypoints = args
        .keypoints
        .as_ref()
        .map(|path| Contents::read(path, &ReadOptions::default()))
        .transpose()?;
    keypoints
        .iter()
        .for_each(|keypoints| note_dropped(keypoints, "keypoints"));

    let rows = Subject::new(contents, args, global)
        .and_then(|subject| subject.describe(keypoints.as_ref()))
        .with_context(|| args.file.display().to_string())?;
    write_npy(&args.output, &rows.values, rows.width)?;

    let (file, count, width) = (
        args.output.display().to_string(),
        rows.values.len() / rows.width,
        rows.width,
    );
    let undefined = rows
        .values
        .iter()
        .step_by(width)
        .filter(|value| value.is_nan())
        .count();
    let json = json!({
        "file": file,
        "rows": count,
        "columns": width,
        "undefined": undefined,
        "dropped": dropped,
        "radius": rows.radius,
    });
    global.print(
        &json,
        format_args!("wrote {count} x {width} values to {file}; undefined rows (NaN): {undefined}"),
    )
}

fn note_dropped(contents: &Contents, what: &str) {
    if contents.dropped() > 0 {
        note(format_args!(
            "note: {} {what} are not finite and have no row",
            contents.dropped()
        ));
    }
}

fn note_unused_options(args: &Args) {
    use Descriptor::*;
    let options: [(&str, bool, &[Descriptor]); 10] = [
        ("model", args.choosing.model.is_some(), &[Embedding]),
        ("up", args.choosing.up.is_some(), &[Embedding]),
        (
            "neighbors",
            args.neighbors.is_some(),
            &[Normals, Shot, Pairs, Patches],
        ),
        ("radius", args.radius.is_some(), &[Lrf, Shot]),
        ("stride", args.stride.is_some(), &[Lrf, Shot]),
        ("keypoints", args.keypoints.is_some(), &[Lrf, Shot]),
        ("viewpoint", args.viewpoint.is_some(), &[Normals, Shot]),
        ("file-normals", args.file_normals, &[Shot, Pairs, Patches]),
        ("count", args.count.is_some(), &[Pairs, Patches]),
        ("patch-size", args.patch_size.is_some(), &[Patches]),
    ];
    for (option, given, users) in options {
        if given && !users.contains(&args.descriptor) {
            note(format_args!(
                "note: --{option} has no effect on this descriptor"
            ));
        }
    }
}
