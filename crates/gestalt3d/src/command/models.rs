//! `gestalt3d models`

use std::path::PathBuf;

use anyhow::Result;
use gestalt3d::models::Provenance;
use gestalt3d::{BUNDLED, Bundled, Model};
use serde_json::json;

use super::batch::plain;
use super::choosing::DEFAULT_MODEL;
use super::{Global, note};

const EXAMPLES: &str = "\
Examples:
  gestalt3d models
  gestalt3d models parts.safetensors --json";

/// List the bundled models: what each expects, how it scored, and its training data's terms
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Describe these models instead
    #[arg(value_name = "NAME|FILE")]
    models: Vec<PathBuf>,
}

pub fn run(args: &Args, global: &Global) -> Result<()> {
    let all = Vec::from_iter(BUNDLED.iter().map(|bundled| PathBuf::from(bundled.name)));
    let paths = if args.models.is_empty() {
        &all
    } else {
        &args.models
    };
    if paths.is_empty() {
        note("note: this build has no bundled models");
    }
    for path in paths {
        let (name, model) = (path.to_string_lossy(), Model::open(path)?);
        let (expects, metric) = Bundled::facts(&name, &model);
        let Provenance {
            method,
            dataset,
            terms,
            accuracy,
            ..
        } = &model.provenance;
        let classes = model.architecture().classes();
        let rows = [
            ("expects", expects.clone()),
            (
                "score",
                accuracy.map_or("not measured".into(), |value| {
                    format!("{value:.1}% {metric}")
                }),
            ),
            ("training", format!("{method} on {dataset}")),
            ("terms", terms.clone()),
            ("classes", classes.join(", ")),
        ];
        let rows = rows.map(|(key, value)| format!("\n  {key:<9} {}", plain(&value)));
        let is_default = name == DEFAULT_MODEL;
        let json = json!({
            "name": name, "default": is_default, "expects": expects, "accuracy": accuracy, "metric": metric,
            "method": method, "dataset": dataset, "terms": terms, "classes": classes,
        });
        let mark = if is_default { " (the default)" } else { "" };
        global.print(
            &json,
            format_args!("{}{mark}{}", plain(&name), rows.concat()),
        )?;
    }
    Ok(())
}
