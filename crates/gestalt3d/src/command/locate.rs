//! `gestalt3d locate`

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use gestalt3d::registration::{Error, pose_to_rows};
use gestalt3d::{Instance, LocateSettings, Part, formats::Kind, picture};
use serde_json::json;

use super::batch::{Batch, shown};
use super::classify::print;
use super::item::Item;
use super::reading::Reading;
use super::{Global, Usage, matrix, note, png, score};

const EXAMPLES: &str = "\
A pose is a 4 x 4 matrix that takes the scaled part's coordinates to the scene's. A part that is not
found gets a note and no result, and the exit status is still 0. Depth images are read in metres.

Examples:
  gestalt3d locate bracket.stl bin.pcd --part-scale 0.001 --picture found.png
  gestalt3d locate bracket.stl frames/ --part-scale 0.001 --count 5 --json
  gestalt3d locate carton.pcd table.pcd";

/// Find the pose of a known part in scans
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The part: a mesh, or a scan of all of it or of one side
    part: PathBuf,
    /// Clouds, depth images, bags, or folders of them
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    /// Find up to this many instances in each scene
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: u16,
    /// Multiply the part's coordinates by this: 0.001 for a part in millimetres and scenes in metres
    #[arg(long, value_name = "S", default_value_t = 1.0, value_parser = scale, allow_negative_numbers = true)]
    part_scale: f64,
    /// Leave out instances under this score, which is from 0 to 1
    #[arg(long, value_name = "SCORE", default_value_t = LocateSettings::MIN_SCORE, value_parser = score)]
    min_score: f32,
    /// Draw one scene, or each frame of one bag, with the part at each pose
    #[arg(long, value_name = "OUT.png", value_parser = PathBufValueParser::new().try_map(png))]
    picture: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

fn scale(text: &str) -> Result<f64, &'static str> {
    let scale = text
        .parse()
        .ok()
        .filter(|scale| (1e-12..=1e12).contains(scale));
    scale.ok_or("expected a positive number, such as 0.001")
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    let mut batch = Batch::new(&args.scenes, &args.reading);
    if let Some(picture) = &args.picture {
        ensure!(
            batch.files.len() <= 1,
            Usage("--picture draws one scene, not several")
        );
        args.reading.guard(
            picture,
            Kind::Picture,
            batch.files.iter().chain([&args.part]),
        )?;
    }
    let advice = "`convert --frame N`, which saves the part as a file";
    let contents = args.reading.read_beside(&args.part, (None, None), advice)?;
    let shape = contents.into_shape().with_context(|| shown(&args.part))?;
    let part = Part::scaled(&shape, args.part_scale).with_context(|| shown(&args.part))?;
    batch.each(
        |item| locate(args, &part, item),
        |origin, found| {
            if found.is_empty() {
                note(format_args!("{origin}: the part was not found"));
            }
            found.iter().try_for_each(|Instance { pose, score, .. }| {
                let json = json!({ "pose": pose_to_rows(pose), "score": score });
                print(
                    global,
                    origin,
                    (
                        json,
                        format!("score {score:.2}\n{}", matrix::text(pose, &shape)),
                    ),
                )
            })
        },
    )?;
    batch.finish()
}

fn locate(args: &Args, part: &Part, item: &Item) -> Result<Vec<Instance>> {
    let scene = item.scene().map_err(super::choosing::advised)?.into_shape();
    let mut settings = LocateSettings::default();
    (settings.count, settings.min_score) = (args.count.into(), args.min_score);
    let found = part
        .locate(&scene, &settings)
        .map_err(|error| advised(error, args.part_scale))?;
    if let Some(path) = &args.picture {
        picture::instances(part, &scene, &found)?.write(&item.output(
            path,
            Kind::Picture,
            &[],
        )?)?;
    }
    Ok(found)
}

fn advised(error: Error, scale: f64) -> anyhow::Error {
    let advice = match error {
        Error::PartTooLarge { .. } if scale > 1.0 => "check --part-scale",
        Error::PartTooSmall { .. } if scale < 1.0 => "check --part-scale",
        Error::PartTooLarge { .. } => {
            "if the part is in millimetres and the scene in metres, give --part-scale 0.001"
        }
        Error::PartTooSmall { .. } => {
            "if the part is in metres and the scene in millimetres, give --part-scale 1000"
        }
        _ => return error.into(),
    };
    anyhow!("{error}; {advice}")
}
