//! `gestalt3d teach`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use gestalt3d::Input;
use gestalt3d::formats::{ClassFolder, Kind, Loaded};
use gestalt3d::models::Tally;
use serde_json::json;

use super::batch::{plain, progress, shown};
use super::choosing::Choosing;
use super::reading::Reading;
use super::{Failures, Global, note};

const EXAMPLES: &str = "\
The accuracy is cross-validated over 5 folds. Ten clouds a class are a fair start, and two are the least.
One mesh a class is enough: its views through a depth camera are rendered.
Copies of one shape count once.
A bad file is reported and left out, and the exit status is then 1.

Examples:
  gestalt3d teach parts/ -o parts.safetensors --size
  gestalt3d classify new.pcd --model parts.safetensors";

/// Fit a classifier for your own objects, in seconds
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A subfolder of shape files for each class
    folder: PathBuf,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Use size too. These shapes and all later ones must then be in one unit [default: for a model in metres]
    #[arg(long)]
    size: bool,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    let classifier = args.choosing.classifier(global)?;
    classifier.require_teachable()?;
    let inputs = [&args.folder].into_iter().chain(&args.choosing.model);
    args.reading.guard(&args.output, Kind::Model, inputs)?;
    let folder = ClassFolder::open(&args.folder)?;
    if let Some(text) = folder.note() {
        note(format_args!("note: {text}"));
    }
    ensure!(
        folder.classes.len() > 1,
        "{}: needs a subfolder of shape files for each of two classes or more",
        shown(&args.folder)
    );

    let files = folder.files().count();
    let bar = progress(files)?;
    let loaded = folder.load(&args.reading.options(), |_, contents| -> Result<_> {
        bar.inc(1);
        let input = Input::try_from(contents)?;
        let upright = classifier.clone().with_up(args.choosing.vertical(&input))?;
        Ok(upright.example(input.shape())?)
    });
    bar.finish_and_clear();
    let Loaded {
        classes, failures, ..
    } = loaded?;
    failures
        .iter()
        .for_each(|error| note(format_args!("error: {error}")));
    let classes = Vec::from_iter(classes.into_iter().map(|class| (class.name, class.values)));
    let size = args.size || classifier.is_metric();
    let taught = classifier.teach(&classes, size)?;
    taught.model.save(&args.output)?;

    let accuracy = taught.model.provenance.accuracy;
    let score = match accuracy {
        Some(accuracy) => format!("{accuracy:.1}% cross-validated"),
        None => "not cross-validated".into(),
    };
    let examples: usize = classes.iter().map(|(_, examples)| examples.len()).sum();
    let mut text = format!(
        "wrote {}: {score}, on {examples} examples, by {}",
        shown(&args.output),
        match (size, taught.model.calibration().for_views.as_ref()) {
            (true, _) => "shape and size",
            (_, Some(views)) if !views.sizes.is_empty() => "shape, and by size in a sensor's views",
            _ => "shape alone (see --size)",
        }
    );
    let mut by_class = json!({});
    for ((name, _), tally) in classes.iter().zip(&taught.by_class) {
        text += &format!("\n  {}: {}", plain(name), marks(tally));
        by_class[name] = json!({ "right": tally.right, "distinct": tally.distinct, "examples": tally.examples,
                "views": tally.views, "views_right": tally.views_right });
    }
    let file = args.output.to_string_lossy();
    let json = json!({ "file": file, "accuracy": accuracy, "examples": examples, "size": size, "classes": by_class });
    global.print(&json, text)?;
    ensure!(failures.is_empty(), Failures(failures.len(), files));
    Ok(())
}

fn marks(tally: &Tally) -> String {
    let &Tally {
        examples,
        distinct,
        right,
        views,
        views_right,
        ..
    } = tally;
    let whole = match right {
        None if examples == 1 => "one mesh".into(),
        None => {
            format!("its {examples} examples are copies of one shape, so none could be left out")
        }
        Some(right) if distinct == examples => format!("{right} of {examples}"),
        Some(right) => format!("{right} of {distinct} distinct shapes, from {examples} examples"),
    };
    match views {
        0 => whole,
        _ => format!("{whole}; {views_right} of {views} rendered views"),
    }
}
