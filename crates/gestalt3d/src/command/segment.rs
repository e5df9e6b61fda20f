//! `gestalt3d segment`

use std::path::PathBuf;

use anyhow::Result;
use gestalt3d::{Rooms, Saving, formats::Kind};
use serde_json::json;

use super::batch::{Batch, shown};
use super::choosing::{advised, direction};
use super::classify::print;
use super::cutting::{Cutting, extent, summary};
use super::item::Item;
use super::reading::Reading;
use super::{Global, joined, note};

const EXAMPLES: &str = "\
For table.pcd it writes table-001.ply and so on, largest first, and table.png with a colour for each.
Many scenes can share one folder. Frame 7 of drive/ gives drive-000007-001.ply and so on.

Examples:
  gestalt3d segment table.pcd -o objects/
  gestalt3d segment street.laz -o objects/ --support ground --tolerance 0.4";

/// Cut a scene into one file for each object
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A cloud, a depth image or a bag
    scene: PathBuf,
    /// The folder to write into. It is made if need be [default: only list the objects]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Write each point's object number, or 0, in the order of the scene's file
    #[arg(long, value_name = "OUT.npy")]
    mask: Option<PathBuf>,
    /// Roughly the scene's vertical, such as z or -y [default: found from the scene]
    #[arg(long, value_name = "AXIS|X,Y,Z", value_parser = direction, allow_hyphen_values = true)]
    up: Option<[f64; 3]>,
    /// Turn the objects so that z is up, as upright models expect [default: keep the scene's frame]
    #[arg(long)]
    upright: bool,
    /// Replace the files that `segment` wrote there for a scene of this name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    cutting: Cutting,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    let mut saving = Saving::for_scene(&args.scene);
    (saving.folder, saving.mask) = (args.output.clone(), args.mask.clone());
    (saving.upright, saving.replace) = (args.upright, args.force);
    if !args.reading.options().names_bag(&args.scene) {
        saving.check().map_err(advised)?;
    }
    if let Some(mask) = args.mask.as_ref().filter(|mask| mask.exists()) {
        args.reading.guard(mask, Kind::Mask, [&args.scene])?;
    }
    let segmenter = args.cutting.segmenter(args.up, global.seed);
    let rooms = Rooms::by_default(&segmenter)?.map(|rooms| args.cutting.in_unit(rooms));
    let work = |item: &Item| {
        let mut saving = saving.clone();
        saving.scene = item.origin.own_name();
        saving.mask = (saving.mask.map(|mask| item.output(&mask, Kind::Mask, &[]))).transpose()?;
        let cut = item
            .scene()
            .and_then(|input| input.segment_with(rooms.as_ref(), &segmenter));
        Ok((cut.map_err(advised)?, saving))
    };
    let mut batch = Batch::one(&args.scene, &args.reading);
    batch.each(work, |origin, (cut, saving)| {
        let saved = cut.save(&saving).map_err(advised)?;
        let see = saved
            .picture
            .map(|picture| format!("; see {}", shown(&picture)));
        note(summary(origin, &cut) + &see.unwrap_or_default());
        for (index, object) in cut.scene.objects.iter().enumerate() {
            let (json, text) = extent(object);
            let file = saved.objects.get(index).unwrap_or(&args.scene);
            let json = joined(json, json!({ "object": index + 1 }));
            print(global, &origin.renamed(file), (json, text))?;
        }
        Ok(())
    })?;
    batch.finish()
}
