//! All the results on one web page that needs no other file.

mod pictures;
mod runs;

use std::{fs, io::Read, path::Path};

use anyhow::{Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use gestalt3d_datasets::Search;
use gestalt3d_models::Detector;

use super::{
    document::html,
    tables::{overview::overview, sections},
};
use crate::{
    catalog::{
        profile::Profile,
        run::Run,
        tables::{Exhibit, TABLES},
    },
    results::{
        project::{PICTURE, Project, write_file},
        store::Results,
    },
};
use pictures::Pictures;

const DOCTYPE: &[u8] = b"<!doctype html";
/// The most mistakes shown for one run.
const MAX_MISTAKES: usize = 16;
/// The most shown for all runs together, at about 2 kB each.
const MAX_PICTURES: usize = 1000;

/// Writes the page to `path`, but not over a file that is anything other than a web page.
pub fn write(project: &Project, search: &Search, path: &Path) -> Result<()> {
    if path.is_file() {
        let mut start = Vec::new();
        fs::File::open(path)?
            .take(DOCTYPE.len() as u64)
            .read_to_end(&mut start)?;
        ensure!(
            start.is_empty() || start.eq_ignore_ascii_case(DOCTYPE),
            "{} is not a web page, so it is not replaced",
            path.display()
        );
    }
    write_file(path, page(project, search)?)
}

fn page(project: &Project, search: &Search) -> Result<String> {
    let results = &Results::read(project)?;
    let pictures = &mut Pictures::new(search);
    let mut links = String::new();
    let mut body = html::write(&overview(results)) + &html::write(&[sections::legend()]);
    for table in TABLES {
        links += &format!("<a href=\"#{0}\">{0}</a>\n", table.name);
        body += &html::write(&sections::section(table, results)?);
        for exhibit in table.exhibits {
            if let Exhibit::Scans(run) = exhibit {
                body.extend(scans(project, run));
            }
            if let Exhibit::Disagreements(runs) = exhibit {
                for (whose, pair) in results.pairs(*runs) {
                    body.extend(runs::differences(&whose, pair, pictures));
                }
            }
        }
    }
    for tool in crate::catalog::untrained::Tool::ALL {
        links += &format!("<a href=\"#{0}\">{0}</a>\n", tool.table());
        body += &html::write(&super::tables::untrained::section(tool, results));
    }
    body += &html::write(&sections::other_runs(results.others()));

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
fn scans(project: &Project, run: &Run) -> impl Iterator<Item = String> {
    let own = [Profile::Quick, Profile::Cpu, Profile::Paper].map(|profile| {
        let path = project.folder_of(run, profile, run.study).join(PICTURE);
        (format!(" (yours, {})", profile.name()), path)
    });
    let pictures = [(String::new(), project.scans(run))].into_iter().chain(own);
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
