//! `gestalt3d classify`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use gestalt3d::formats::Kind;
use gestalt3d::models::{Error, Unclear};
use gestalt3d::{Classifier, Prediction};
use serde_json::{Value, json};

use super::batch::{Batch, plain};
use super::choosing::{Choosing, advised};
use super::cutting::{Cutting, extent, summary};
use super::item::{Item, Origin};
use super::reading::Reading;
use super::{Global, Usage, joined, note, png};

const EXAMPLES: &str = "\
An object unlike all of a model's classes is `unknown`. One that is too small or too flat gets no label.
A bad file is reported, the rest go on, and the exit status is then 1.

Examples:
  gestalt3d classify chair.ply scans/
  gestalt3d classify front.pcd side.pcd --views --model furniture --up -y
  gestalt3d classify room.pcd --scene --picture room.png";

/// The classes that are named beside `unknown`.
const NEAREST: usize = 3;

/// Name the object in each file, or every object in a scene
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Meshes, clouds, bags, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    choosing: Choosing,
    /// The files are views of one object: give one answer
    #[arg(long)]
    views: bool,
    /// Each file is a scene: give a line for each object in it
    #[arg(long, conflicts_with_all = ["views", "single"])]
    scene: bool,
    /// Take a file for one object even if it looks like a scene
    #[arg(long)]
    single: bool,
    /// With --scene: write each point's object number, or 0, in the order of the scene's file
    #[arg(long, value_name = "OUT.npy", requires = "scene")]
    mask: Option<PathBuf>,
    /// With --scene: draw the scene with each object's name on it
    #[arg(long, value_name = "OUT.png", requires = "scene", value_parser = PathBufValueParser::new().try_map(png))]
    picture: Option<PathBuf>,
    #[command(flatten)]
    cutting: Cutting,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    if args.scene {
        return scenes(args, global);
    }
    let classifier = args.choosing.classifier(global)?;
    let mut batch = Batch::new(&args.files, &args.reading);
    if args.views {
        views(args, global, &classifier, &mut batch)?;
    } else {
        let work = |item: &Item| {
            let (shape, up) = args.choosing.object(item, args.single, global)?;
            match classifier.clone().with_up(up)?.classify(&shape) {
                Err(Error::Unclear(why)) => Ok(Err(why)),
                prediction => Ok(Ok(prediction?)),
            }
        };
        batch.each(work, |file, outcome| print(global, file, answer(&outcome)))?;
    }
    batch.finish()
}

fn views(args: &Args, global: &Global, classifier: &Classifier, batch: &mut Batch) -> Result<()> {
    let (mut views, mut used, mut unclear) = (classifier.views()?, Vec::new(), None);
    batch.each(
        |item| args.choosing.object(item, args.single, global),
        |file, (shape, up)| {
            views.set_up(up)?;
            match views.add(&shape) {
                Ok(()) => used.push(match file.frame {
                    Some(_) => file.to_string(),
                    None => file.file.to_string_lossy().into_owned(),
                }),
                Err(Error::Unclear(why)) => note(format_args!(
                    "note: {file} is left out: {}",
                    unclear.insert(why)
                )),
                Err(error) => return Err(error).with_context(|| file.to_string()),
            }
            Ok(())
        },
    )?;
    let Some(outcome) = views.prediction().map(Ok).or(unclear.map(Err)) else {
        return Ok(());
    };
    let (json, text) = answer(&outcome);
    let text = format!("{text}, from {} of {} views", used.len(), batch.total);
    print(
        global,
        &args.files[0].as_path().into(),
        (joined(json, json!({ "views": used })), text),
    )
}

fn scenes(args: &Args, global: &Global) -> Result<()> {
    let segmenter = args.cutting.segmenter(args.choosing.up, global.seed);
    let mut models = args.choosing.for_scenes()?;
    models.rooms = models.rooms.map(|rooms| args.cutting.in_unit(rooms));
    let mut batch = Batch::new(&args.files, &args.reading);
    for (output, kind) in [(&args.mask, Kind::Mask), (&args.picture, Kind::Picture)] {
        if let Some(output) = output {
            ensure!(
                batch.files.len() <= 1,
                Usage("--mask and --picture are for one scene, not several")
            );
            args.reading
                .guard(output, kind, batch.files.iter().chain(&args.choosing.model))?;
        }
    }
    let work = |item: &Item| {
        let input = item.scene();
        let (cut, objects) = input
            .and_then(|input| models.classify(input, &segmenter))
            .map_err(advised)?;
        if let Some(mask) = &args.mask {
            cut.write_mask(item.output(mask, Kind::Mask, &[])?)
                .map_err(advised)?;
        }
        if let Some(picture) = &args.picture {
            cut.picture(&objects)?
                .write(&item.output(picture, Kind::Picture, &[])?)?;
        }
        let lines = objects.iter().zip(1..).map(|(object, number)| {
            let ((json, text), (bounds, place)) =
                (answer(&object.prediction), extent(&object.segment));
            (
                joined(joined(json, bounds), json!({ "object": number })),
                format!("{text}; {place}"),
            )
        });
        Ok((summary(&item.origin, &cut), Vec::from_iter(lines)))
    };
    batch.each(work, |file, (summary, lines)| {
        note(summary);
        lines
            .into_iter()
            .try_for_each(|line| print(global, file, line))
    })?;
    batch.finish()
}

pub fn print(global: &Global, origin: &Origin, (json, text): (Value, String)) -> Result<()> {
    let json = joined(json, json!({ "file": origin.file.to_string_lossy() }));
    global.print(
        &joined(json, origin.frame_keys()),
        format_args!("{origin}: {text}"),
    )
}

/// An answer as JSON and as text.
pub fn answer(outcome: &Result<Prediction, Unclear>) -> (Value, String) {
    let prediction = match outcome {
        Ok(prediction) => prediction,
        Err(why) => {
            let json = json!({ "label": null, "confidence": null, "scores": {}, "reason": why.to_string() });
            return (json, why.to_string());
        }
    };
    let Prediction {
        label,
        confidence,
        scores,
        novelty,
        ..
    } = prediction;
    let chances = Value::from_iter(scores.iter().cloned());
    let mut json =
        json!({ "label": label, "confidence": confidence, "scores": chances, "novelty": novelty });
    let mut text = format!("{label} ({:.0}%)", 100.0 * confidence);
    if prediction.is_unknown() {
        let nearest = &scores[..NEAREST.min(scores.len())];
        json["nearest"] = nearest.iter().map(|(class, _)| class.as_str()).collect();
        let nearest = nearest
            .iter()
            .map(|(class, chance)| format!("{class} {:.0}%", 100.0 * chance));
        text = format!("{label} (nearest: {})", Vec::from_iter(nearest).join(", "));
    }
    if let Some(degrees) = prediction.heading_degrees {
        json["heading_degrees"] = degrees.into();
        text += &format!(", heading {}°", degrees.round() % 360.0);
    }
    (json, plain(&text))
}
