//! `gestalt3d segment`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use gestalt3d::formats::{Color, Picture};
use gestalt3d::geometry::{Point, Scene, leveling, rotation_about_z, transform};
use gestalt3d::{Cloud, Contents};
use serde_json::json;

use super::batch::shown;
use super::choosing::direction;
use super::classify::print;
use super::cutting::{Cutting, extent, summary};
use super::reading::Reading;
use super::{Global, joined, note, protect_input};

const EXAMPLES: &str = "\
For table.pcd it writes table-001.ply and so on, largest first, and table.png with a colour for each.
Many scenes can share one folder.

Examples:
  gestalt3d segment table.pcd -o objects/
  gestalt3d segment street.laz -o objects/ --support ground --tolerance 0.4";

const PALETTE: [Color; 10] = [
    [215, 48, 39],
    [31, 119, 180],
    [44, 160, 44],
    [255, 140, 0],
    [130, 80, 190],
    [0, 180, 190],
    [227, 90, 180],
    [140, 86, 60],
    [170, 170, 0],
    [20, 40, 110],
];
/// The most points that the picture draws.
const DRAWN: usize = 1_000_000;

/// Cut a scene into one file for each object
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A cloud or a depth image
    scene: PathBuf,
    /// The folder to write into. It is made if need be
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// Roughly the scene's vertical, such as z or -y [default: from its planes]
    #[arg(long, value_name = "AXIS|X,Y,Z", value_parser = direction, allow_hyphen_values = true)]
    up: Option<[f64; 3]>,
    /// Turn the objects so that z is up, as upright models expect [default: keep the scene's frame]
    #[arg(long)]
    upright: bool,
    /// Replace the files that a scene of this name left in the folder
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    cutting: Cutting,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    let stem = args.scene.file_stem().unwrap_or_default().to_string_lossy();
    let mut earlier = earlier_files(&args.output, &stem).with_context(|| shown(&args.output))?;
    for file in &earlier {
        protect_input(&args.scene, file)?;
        if !args.force {
            bail!(
                "{} exists: choose another folder, or replace this scene's files with --force",
                shown(file)
            );
        }
    }
    let contents = args.reading.read_unless_empty(&args.scene)?;
    let (cloud, scene) = args
        .cutting
        .cut(contents, args.up, global.seed)
        .with_context(|| shown(&args.scene))?;
    fs::create_dir_all(&args.output).with_context(|| shown(&args.output))?;

    let mut lines = Vec::new();
    for (object, number) in scene.objects.iter().zip(1..) {
        let (file, own) = (
            args.output.join(format!("{stem}-{number:03}.ply")),
            cloud.select(&object.indices),
        );
        Contents::from(&if args.upright {
            upright(&own, scene.up)?
        } else {
            own
        })
        .write(&file)?;
        let (json, text) = extent(object);
        lines.push((file, (joined(json, json!({ "object": number })), text)));
    }
    let picture = args.output.join(format!("{stem}.png"));
    draw(&cloud, &scene)?.write(&picture)?;
    earlier.retain(|file| *file != picture && lines.iter().all(|line| line.0 != *file));
    for stale in earlier {
        fs::remove_file(&stale).with_context(|| shown(&stale))?;
    }
    note(format_args!(
        "{}; see {}",
        summary(&args.scene, &scene),
        shown(&picture)
    ));
    lines
        .into_iter()
        .try_for_each(|(file, line)| print(global, &file, line))
}

/// The files in `folder` with names that this scene's could have.
fn earlier_files(folder: &Path, stem: &str) -> std::io::Result<Vec<PathBuf>> {
    if !folder.try_exists()? {
        return Ok(Vec::new());
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        let rest = name.to_str().and_then(|name| name.strip_prefix(stem));
        let number = rest.and_then(|rest| rest.strip_prefix('-')?.strip_suffix(".ply"));
        let is_object =
            number.is_some_and(|n| n.len() >= 3 && n.bytes().all(|digit| digit.is_ascii_digit()));
        files.extend((is_object || rest == Some(".png")).then(|| entry.path()));
    }
    files.sort();
    Ok(files)
}

fn upright(cloud: &Cloud, up: [f64; 3]) -> Result<Cloud> {
    let turned = Cloud::from_points(transform(cloud.points(), leveling(up)?))?;
    Ok(match cloud.intensity() {
        Some(intensity) => turned.with_intensity(intensity.to_vec())?,
        None => turned,
    })
}

/// From 30° up on the sensor's side, and from above. What is no object's is grey.
fn draw(cloud: &Cloud, scene: &Scene) -> Result<Picture> {
    let mut colors = vec![None; cloud.len()];
    for (object, &color) in scene.objects.iter().zip(PALETTE.iter().cycle()) {
        object
            .indices
            .iter()
            .for_each(|&index| colors[index as usize] = Some(color));
    }
    let drawn = Vec::from_iter((0..cloud.len() as u32).step_by(cloud.len().div_ceil(DRAWN).max(1)));
    let color = |index: usize| colors[drawn[index] as usize];
    let level = leveling(scene.up)?;
    let largest = scene
        .objects
        .first()
        .map_or([0.0; 3], |object| cloud.to_local(object.center));
    let ends = transform(&[cloud.local_viewpoint(), largest], level);
    let ahead = rotation_about_z((ends[1][0] - ends[0][0]).atan2(ends[1][1] - ends[0][1]));
    let points = transform(&transform(cloud.select(&drawn).points(), level), ahead);
    let shown = |&index: &usize| scene.objects.is_empty() || color(index).is_some();
    let framed = Vec::from_iter((0..points.len()).filter(shown).map(|index| points[index]));

    let slanted: [Point; 3] = [[1.0, 0.0, 0.0], [0.0, 0.5, 0.866], [0.0, -0.866, 0.5]];
    let mut picture = Picture::new(1400, 600);
    for (number, eye) in [slanted, Picture::ABOVE].into_iter().enumerate() {
        let mut panel = picture.panel([2, 1], number, eye, &framed);
        panel.dots(&points, 2, |index| color(index).unwrap_or([215; 3]));
    }
    Ok(picture)
}
