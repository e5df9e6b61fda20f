//! `gestalt3d describe`

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::{PathBufValueParser, TypedValueParser};
use gestalt3d::descriptors::{Blocks, Descriptor, Keypoints, Matrix, Settings, describe_in_blocks};
use gestalt3d::formats::{Kind, write_npy_blocks};
use gestalt3d::geometry::{MAX_NEIGHBORS, MAX_SAMPLES, RADII};
use gestalt3d::{Contents, Input, ReadOptions};
use serde_json::{Value, json};

use super::batch::Batch;
use super::choosing::Choosing;
use super::item::Item;
use super::reading::Reading;
use super::{Global, has_extension, joined, note};

const EXAMPLES: &str = "\
The output is a matrix of f32. A row that is undefined is NaN, and the command says how many are.
For a mesh, normals, lrf, shot and fpfh have rows for its vertices; the rest describe its surface.

Examples:
  gestalt3d describe scan.pcd --descriptor normals -o normals.npy
  gestalt3d describe scan.pcd --descriptor shot --radius 0.03 --stride 10 -o shot.npy
  gestalt3d describe chair.off --descriptor esf -o esf.npy";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Choice {
    /// 3 values for each point that is kept, in file order, facing the viewpoint
    Normals,
    /// 9 values for each keypoint: the x, y and z axes of SHOT's local reference frame
    Lrf,
    /// 352 values for each keypoint, as PCL's SHOT352
    Shot,
    /// 33 values for each keypoint, as PCL's FPFHSignature33
    Fpfh,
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

impl Choice {
    /// `None` for what a model computes.
    fn descriptor(self) -> Option<Descriptor> {
        Some(match self {
            Self::Normals => Descriptor::Normals,
            Self::Lrf => Descriptor::Lrf,
            Self::Shot => Descriptor::Shot,
            Self::Fpfh => Descriptor::Fpfh,
            Self::Esf => Descriptor::Esf,
            Self::Pairs => Descriptor::Pairs,
            Self::Patches => Descriptor::Patches,
            Self::Voxels => Descriptor::Voxels,
            Self::Embedding => return None,
        })
    }
}

/// Compute normals, local frames or shape descriptors, and write them as NPY
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A cloud, a mesh, or a bag, whose frames each get a file such as out-000007.npy
    file: PathBuf,
    /// What to compute
    #[arg(long)]
    descriptor: Choice,
    /// The .npy file to write
    #[arg(short, long, value_name = "OUT.npy", value_parser = PathBufValueParser::new().try_map(npy))]
    output: PathBuf,
    /// The points that each normal is fitted to, counting its own [default: 10]
    #[arg(long, value_name = "K", value_parser = between(3, MAX_NEIGHBORS))]
    neighbors: Option<usize>,
    /// lrf, shot, fpfh: the support, in the file's units [default: enough for about 100 points]
    #[arg(long, value_name = "R", value_parser = radius, allow_negative_numbers = true)]
    radius: Option<f64>,
    /// lrf, shot, fpfh: make every S-th point a keypoint [default: 1]
    #[arg(long, value_name = "S", value_parser = between(1, u32::MAX as usize))]
    stride: Option<usize>,
    /// lrf, shot, fpfh: take the keypoints from this file, in the same coordinates
    #[arg(long, value_name = "FILE", conflicts_with = "stride")]
    keypoints: Option<PathBuf>,
    /// normals, shot, fpfh: where normals face [default: the file's viewpoint, or else 0,0,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = position, allow_hyphen_values = true)]
    viewpoint: Option<[f64; 3]>,
    /// shot, fpfh, pairs, patches: use the cloud's own normals instead of estimating them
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
    let inputs = [&args.file].into_iter().chain(&args.keypoints);
    let inputs = Vec::from_iter(inputs.chain(&args.choosing.model));
    args.reading
        .guard(&args.output, Kind::Matrix, inputs.clone())?;
    note_unused_options(args);
    let mut batch = Batch::one(&args.file, &args.reading);
    batch.each(
        |item| {
            write(
                args,
                global,
                item,
                &item.output(&args.output, Kind::Matrix, &inputs)?,
            )
        },
        |origin, (json, text)| global.print(&joined(json, origin.frame_keys()), text),
    )?;
    batch.finish()
}

/// Describes one shape, and gives the result as JSON and as text.
fn write(
    args: &Args,
    global: &Global,
    item: &Item,
    output: &Path,
) -> anyhow::Result<(Value, String)> {
    let contents = item.contents()?.into_owned();
    let dropped = contents.dropped();
    if item.is_first() {
        note_dropped(&contents, "points");
    }
    let settings = settings(args, global, &contents)?;

    let blocks = blocks(args, global, contents, &settings)?;
    let ([rows, columns], radius) = (blocks.shape(), blocks.radius());
    if let (Some(radius), None) = (radius, args.radius) {
        note(format_args!(
            "note: using --radius {radius}; give the same one for descriptors that are to be compared"
        ));
    }
    let mut undefined = 0;
    let blocks = blocks.inspect(|block| undefined += block.as_ref().map_or(0, Matrix::undefined));
    write_npy_blocks(output, [rows, columns], blocks)?;

    let file = output.display().to_string();
    let json = json!({
        "file": file,
        "rows": rows,
        "columns": columns,
        "undefined": undefined,
        "dropped": dropped,
        "radius": radius,
    });
    let text =
        format!("wrote {rows} x {columns} values to {file}; undefined rows (NaN): {undefined}");
    Ok((json, text))
}

fn settings(args: &Args, global: &Global, contents: &Contents) -> anyhow::Result<Settings> {
    let mut settings = Settings::default();
    settings.neighbors = args.neighbors.unwrap_or(settings.neighbors);
    settings.radius = args.radius;
    settings.viewpoint = args.viewpoint.or(contents.viewpoint());
    settings.own_normals = args.file_normals;
    settings.count = args.count;
    settings.patch_size = args.patch_size.unwrap_or(settings.patch_size);
    settings.seed = global.seed;
    settings.keypoints = match &args.keypoints {
        Some(path) => {
            let keypoints = Contents::read(path, &ReadOptions::default())?;
            note_dropped(&keypoints, "keypoints");
            Keypoints::At(keypoints.positions().iter().collect())
        }
        None => Keypoints::Every(args.stride.unwrap_or(1)),
    };
    Ok(settings)
}

fn blocks(
    args: &Args,
    global: &Global,
    mut contents: Contents,
    settings: &Settings,
) -> anyhow::Result<Blocks> {
    if let Some(count) = args.points {
        contents = contents.sample(count, global.seed)?;
    }
    let input = Input::try_from(contents)?;
    let (up, shape) = (args.choosing.vertical(&input), input.into_shape());
    if let Some(descriptor) = args.descriptor.descriptor() {
        return Ok(describe_in_blocks(&shape, descriptor, settings)?);
    }
    let values = args
        .choosing
        .classifier(global)?
        .with_up(up)?
        .embedding(&shape)?;
    let columns = values.len();
    Ok(Matrix::new(values, columns).into())
}

fn note_dropped(contents: &Contents, what: &str) {
    if contents.dropped() > 0 {
        note(format_args!(
            "note: {} {what} are missing returns and have no row",
            contents.dropped()
        ));
    }
}

fn note_unused_options(args: &Args) {
    use Choice::*;
    let options: [(&str, bool, &[Choice]); 10] = [
        ("model", args.choosing.model.is_some(), &[Embedding]),
        ("up", args.choosing.up.is_some(), &[Embedding]),
        (
            "neighbors",
            args.neighbors.is_some(),
            &[Normals, Shot, Fpfh, Pairs, Patches],
        ),
        ("radius", args.radius.is_some(), &[Lrf, Shot, Fpfh]),
        ("stride", args.stride.is_some(), &[Lrf, Shot, Fpfh]),
        ("keypoints", args.keypoints.is_some(), &[Lrf, Shot, Fpfh]),
        (
            "viewpoint",
            args.viewpoint.is_some(),
            &[Normals, Shot, Fpfh],
        ),
        (
            "file-normals",
            args.file_normals,
            &[Shot, Fpfh, Pairs, Patches],
        ),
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
