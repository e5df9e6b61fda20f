//! `gestalt3d register`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PathBufValueParser, TypedValueParser};
use gestalt3d::formats::{Kind, OutputFormat};
use gestalt3d::registration::{moved, pose_to_rows, refine, register};
use gestalt3d::{Contents, Pose, Registration, Shape, picture};
use serde_json::{Value, json};

use super::batch::{Batch, shown};
use super::classify::print;
use super::convert::{note_unread, note_unwritten};
use super::item::Item;
use super::reading::Reading;
use super::{Global, matrix, png};

const EXAMPLES: &str = "\
The pose is a 4 x 4 matrix that takes the source's coordinates to the target's. The fitness is the share
of the source that then lies on the target, and the rmse is that share's distance from the target's surface.
Scans that do not overlap are an error, with exit status 1. A bag as the source gives a pose for each frame.

Examples:
  gestalt3d register second.pcd first.pcd -o second-moved.pcd
  gestalt3d register 000043.bin 000042.bin --initial identity --json
  gestalt3d register scan.laz map.laz --initial guess.txt
  gestalt3d register drive/ drive/ --frame 1:5 --target-frame 0";

/// Find the pose that lays one scan on another
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The cloud or mesh to move, or a bag of them
    source: PathBuf,
    /// The one that stays, in the same unit
    target: PathBuf,
    /// Only refine this pose: `identity`, 16 numbers by rows, or a file with those or with the output of --json
    #[arg(long, value_name = "POSE", allow_hyphen_values = true)]
    initial: Option<PathBuf>,
    /// Write the source at its pose, as .ply, .pcd, .npy or .xyz
    #[arg(short, long, value_name = "MOVED")]
    output: Option<PathBuf>,
    /// Draw both scans at the pose
    #[arg(long, value_name = "OUT.png", value_parser = PathBufValueParser::new().try_map(png))]
    picture: Option<PathBuf>,
    /// If the target is a bag: its frame, counted from 0
    #[arg(long, value_name = "N")]
    target_frame: Option<u64>,
    /// If the target is a bag: its topic [default: that of --topic, or the only one]
    #[arg(long, value_name = "NAME")]
    target_topic: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    fn inputs(&self) -> Vec<&PathBuf> {
        let scans = [&self.source, &self.target].into_iter();
        scans.chain(&self.initial).collect()
    }
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    if let Some(output) = &args.output {
        args.reading
            .guard(output, OutputFormat::of(output)?.into(), args.inputs())?;
    }
    if let Some(picture) = &args.picture {
        args.reading.guard(picture, Kind::Picture, args.inputs())?;
    }
    let initial = args
        .initial
        .as_deref()
        .map(|pose| matrix::read(pose).with_context(|| format!("--initial {}", shown(pose))));
    let initial = initial.transpose()?;
    let choice = (args.target_topic.as_ref(), args.target_frame);
    let advice = "--target-frame N and, if need be, --target-topic";
    let target = args.reading.read_beside(&args.target, choice, advice)?;
    let target = target.into_shape().with_context(|| shown(&args.target))?;

    let mut batch = Batch::one(&args.source, &args.reading);
    batch.each(
        |item| lay(args, item, &target, initial.as_ref()),
        |origin, (json, text)| match origin.frame {
            Some(_) => print(global, origin, (json, text)),
            None => global.print(&json, text),
        },
    )?;
    batch.finish()
}

/// Registers one source, writes its outputs, and gives its result as JSON and as text.
fn lay(
    args: &Args,
    item: &Item,
    target: &Shape,
    initial: Option<&Pose>,
) -> Result<(Value, String)> {
    let contents = item.contents()?.into_owned();
    if args.output.is_some() && item.is_first() {
        note_unread(&contents, contents.dropped());
    }
    let source = contents.into_shape()?;
    let found = match initial {
        Some(initial) => refine(&source, target, initial),
        None => register(&source, target),
    };
    let Registration {
        pose,
        fitness,
        rmse,
        ..
    } = found.with_context(|| format!("onto {}", shown(&args.target)))?;
    if let Some(output) = &args.output {
        let (contents, format) = (
            Contents::from(&moved(&source, &pose)?),
            OutputFormat::of(output)?,
        );
        contents.write(item.output(output, format.into(), &args.inputs())?)?;
        if item.is_first() {
            note_unwritten(&contents, format);
        }
    }
    if let Some(path) = &args.picture {
        picture::registration(&source, target, &pose)?.write(&item.output(
            path,
            Kind::Picture,
            &[],
        )?)?;
    }
    Ok((
        json!({ "pose": pose_to_rows(&pose), "fitness": fitness, "rmse": rmse }),
        format!(
            "fitness {fitness:.2}, rmse {rmse:.5}\n{}",
            matrix::text(&pose, &source)
        ),
    ))
}
