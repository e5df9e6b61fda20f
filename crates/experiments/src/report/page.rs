//! `docs/results.md` and its figures, generated from the recorded result files.

use std::{collections::BTreeMap, fs, io::ErrorKind, path::PathBuf};

use anyhow::{Context, Result};

use super::{
    document::{Block, markdown},
    tables::{costs::costs, exhibits, overview::overview, sections, untrained},
};
use crate::{
    catalog::{tables::TABLES, untrained::Tool},
    results::{
        project::{Project, write_file},
        store::Results,
    },
};

/// What follows the opening.
const GUIDE: &str = "\
## How to read the tables

`cargo run -p experiments -- docs` writes this page from the files in [results/](results).
[reports.md](reports.md) defines the intervals and verdicts, and its report adds confusion matrices, training curves and
pictures. [methods.md](methods.md) says where we depart from the papers.
";

/// Rewrites `docs/results.md` and its figures.
pub fn write_page(project: &Project) -> Result<()> {
    for (path, content) in generated(project)? {
        match content {
            Some(text) => write_file(&path, text)?,
            None => match fs::remove_file(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                outcome => outcome.with_context(|| format!("removing {}", path.display()))?,
            },
        }
    }
    Ok(())
}

/// What each generated file should hold. A figure without results should not exist.
pub fn generated(project: &Project) -> Result<BTreeMap<PathBuf, Option<String>>> {
    let results = Results::read_recorded(project)?;
    let page = project.results().with_extension("md");
    let figure_path = |name: &str| page.with_file_name("figures").join(format!("{name}.svg"));

    let mut files = BTreeMap::new();
    let mut blocks = vec![sections::legend()];
    for table in TABLES {
        blocks.extend(sections::section(table, &results)?);
        let names = table
            .exhibits
            .iter()
            .filter_map(|exhibit| exhibits::figure(exhibit, table));
        files.extend(names.map(|name| (figure_path(&name), None)));
    }
    blocks.extend(
        Tool::ALL
            .into_iter()
            .flat_map(|tool| untrained::section(tool, &results)),
    );
    blocks.extend(sections::other_runs(results.others()));
    blocks.extend(costs(&results));

    let text = format!(
        "# Results\n\n{}\n{GUIDE}\n{}",
        markdown::write(&overview(&results), None),
        markdown::write(&blocks, Some("figures"))
    );
    for block in blocks {
        if let Block::Figure(figure) = block {
            files.insert(figure_path(&figure.name), Some(figure.svg));
        }
    }
    files.insert(page, Some(text));
    Ok(files)
}
