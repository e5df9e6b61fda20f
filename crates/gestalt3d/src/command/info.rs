//! `gestalt3d info`

use std::path::PathBuf;

use anyhow::Result;
use gestalt3d::formats::{Bag, Positions, Topic};
use serde_json::{Value, json};

use super::batch::{Batch, plain};
use super::item::Item;
use super::reading::Reading;
use super::{Global, joined};

const EXAMPLES: &str = "\
Reads PLY, PCD, OFF, OBJ, STL, GLB, LAS, LAZ, E57, delimited text (.xyz, .txt, .csv, .pts), NPY,
a lidar's .bin (KITTI, nuScenes, Sydney, or plain floats), depth images as PNG or NPY, and ROS 2 bags.
For a bag it lists the topics, and with --topic or --frame it describes frames. - is standard input.

Examples:
  gestalt3d info scan.pcd
  gestalt3d info survey.csv --columns 2,3,4 --json
  gestalt3d info depth.png --intrinsics 525,525,319.5,239.5
  gestalt3d info drive.mcap";

/// Count a shape file's points and triangles, and give their bounds, or list a bag's topics
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A cloud, a mesh, or a bag's file or folder
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    let options = args.reading.options();
    if options.names_bag(&args.file) && options.topic.is_none() && options.frames.is_none() {
        let bag = Bag::open(&args.file)?;
        let (json, text) = topics(bag.topics());
        global.print(&json, text)?;
        return Ok(bag.check()?);
    }
    let (mut batch, mut gap) = (Batch::one(&args.file, &args.reading), "");
    batch.each(shape, |_, (json, text)| {
        global.print(&json, std::mem::replace(&mut gap, "\n").to_owned() + &text)
    })?;
    batch.finish()
}

/// A bag's topics as JSON and as a table.
fn topics(topics: &[Topic]) -> (Value, String) {
    let entry = |topic: &Topic| json!({ "name": topic.name, "type": topic.message_type, "messages": topic.messages, "readable": topic.readable });
    let row = |topic: &Topic| {
        let readable = if topic.readable { "yes" } else { "no" };
        [
            &topic.name,
            &topic.message_type,
            &topic.messages.to_string(),
            readable,
        ]
        .map(plain)
    };
    let mut rows = vec![["topic", "type", "messages", "readable"].map(String::from)];
    rows.extend(topics.iter().map(row));
    // A longer cell only shifts its own row.
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].len())
            .fold(0, usize::max)
            .min(200)
    };
    let [names, types, counts] = [0, 1, 2].map(width);
    let line = |[name, kind, count, readable]: &[String; 4]| {
        format!("{name:<names$}  {kind:<types$}  {count:>counts$}  {readable}")
    };
    (
        json!({ "topics": Vec::from_iter(topics.iter().map(entry)) }),
        Vec::from_iter(rows.iter().map(line)).join("\n"),
    )
}

/// A file or a frame as JSON and as text.
fn shape(item: &Item) -> Result<(Value, String)> {
    let contents = item.contents()?;
    let (points, triangles, dropped) = (
        contents.positions().len(),
        contents.triangles().len(),
        contents.dropped(),
    );
    let (min, max) = (points > 0).then(|| contents.bounds()).unzip();
    let (normals, intensity) = (contents.normals().is_some(), contents.intensity().is_some());
    let colors = contents.colors().is_some();

    let single = matches!(contents.positions(), Positions::Single(_));
    // Near the origin, an `f32` widened to `f64` only gains digits that mean nothing.
    let number = |value: f64| {
        if single && value.abs() < 1e3 {
            (value as f32).to_string()
        } else {
            value.to_string()
        }
    };
    let point =
        |point: Option<[f64; 3]>| point.map_or("none".into(), |own| own.map(number).join(" "));
    let yes_no = |has| if has { "yes" } else { "no" }.to_owned();
    let mut rows = Vec::new();
    if let Some(frame) = &item.origin.frame {
        rows.extend([
            ("frame", frame.index.to_string()),
            ("topic", plain(&frame.topic)),
            ("stamp", frame.stamp().to_string()),
            ("frame_id", plain(&frame.frame_id)),
        ]);
    }
    rows.extend([
        ("points", points.to_string()),
        ("triangles", triangles.to_string()),
        ("dropped", dropped.to_string()),
        ("min", point(min)),
        ("max", point(max)),
        ("normals", yes_no(normals)),
        ("intensity", yes_no(intensity)),
        ("colours", yes_no(colors)),
    ]);
    for (name, vector) in [("viewpoint", contents.viewpoint()), ("up", contents.up())] {
        rows.extend(vector.map(|vector| (name, vector.map(|value| value.to_string()).join(" "))));
    }
    if !contents.unread().is_empty() {
        rows.push((
            "not read",
            contents.unread().join(", ").escape_debug().to_string(),
        ));
    }
    let text: Vec<String> = rows
        .iter()
        .map(|(name, value)| format!("{name:<10} {value}"))
        .collect();

    let json = json!({
        "points": points,
        "triangles": triangles,
        "dropped": dropped,
        "min": min,
        "max": max,
        "normals": normals,
        "intensity": intensity,
        "colors": colors,
        "viewpoint": contents.viewpoint(),
        "up": contents.up(),
    });
    Ok((joined(json, item.origin.frame_keys()), text.join("\n")))
}
