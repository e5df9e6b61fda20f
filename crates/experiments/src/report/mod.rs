//! `experiments report`: all the results on one web page that needs no other file.

mod pictures;
mod runs;

use std::{fs, io::Write, path::PathBuf};

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use gestalt3d_datasets::Search;
use gestalt3d_models::Detector;

use crate::{
    cli::Context,
    document::html,
    kitti,
    project::{Project, write_atomically},
    tables::{papers::TABLES, results::Results, sections, table::Exhibit},
};
use pictures::Pictures;

/// The most mistakes shown for one run.
const MAX_MISTAKES: usize = 16;
/// The most shown for all runs together, at about 2 kB each.
const MAX_PICTURES: usize = 1000;

/// The arguments of `experiments report`.
#[derive(clap::Args)]
pub struct Report {
    /// Where to write the page [default: runs/report.html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Report {
    /// Writes the page, and prints where it is.
    pub fn execute(self, context: &Context, out: &mut dyn Write) -> Result<()> {
        let page = page(&context.project, &context.search)?;
        let path = self
            .output
            .unwrap_or(context.project.runs().join("report.html"));
        write_atomically(&path, |file| file.write_all(page.as_bytes()))?;
        Ok(writeln!(out, "{}", path.display())?)
    }
}

fn page(project: &Project, search: &Search) -> Result<String> {
    let results = &Results::read(project)?;
    let pictures = &mut Pictures::new(search);
    let mut links = String::new();
    let mut body = html::write(&[sections::legend()]) + &html::write(&sections::overview(results));
    for table in TABLES {
        links += &format!("<a href=\"#{0}\">{0}</a>\n", table.name);
        body += &html::write(&sections::section(table, results)?);
        if table.name == "kitti" {
            body.extend(scans(project));
        }
        for exhibit in table.exhibits {
            if let Exhibit::Disagreements(runs) = exhibit {
                for (whose, pair) in results.pairs(*runs) {
                    body.extend(runs::differences(&whose, pair, pictures));
                }
            }
        }
    }
    body += &html::write(&sections::other_runs(results));

    let count = results.own.len() + results.recorded.len();
    let limit = MAX_MISTAKES.min(MAX_PICTURES / count.max(1));
    for (name, title, records) in [
        ("own", "Your runs", &results.own),
        ("recorded", "Recorded runs", &results.recorded),
    ] {
        if !records.is_empty() {
            links += &format!("<a href=\"#{name}\">{title}</a>\n");
            body += &format!(
                "<h2 id=\"{name}\">{title}</h2>\n\
                 <p>Open a run for its training curve, confusion matrix and misclassified objects.</p>\n"
            );
        }
        for record in records {
            body += &runs::details(record, pictures, limit)?;
        }
    }
    let style = include_str!("style.css");
    Ok(format!(
        include_str!("page.html"),
        style = style,
        links = links,
        body = body
    ))
}

/// The detector's pictures: the recorded one, and the user's from each profile.
fn scans(project: &Project) -> impl Iterator<Item = String> {
    let own = ["quick", "cpu", "paper"].map(|profile| {
        let path = project
            .runs()
            .join(format!("kitti/orion.{profile}"))
            .join(kitti::PICTURE);
        (format!(" (yours, {profile})"), path)
    });
    let pictures = [(String::new(), project.scans())].into_iter().chain(own);
    pictures.filter_map(|(whose, path)| {
        Some(format!(
            "<figure><img style=\"max-width:100%\" alt=\"Scans from above, with boxes\" src=\"data:image/png;base64,{}\">\n\
             <figcaption>KITTI's scans from above{whose}: labelled cars in green, vans in grey, and detections that \
             score {least} or more in blue.</figcaption></figure>\n",
            BASE64_STANDARD.encode(fs::read(path).ok()?),
            least = Detector::CONFIDENT,
        ))
    })
}
