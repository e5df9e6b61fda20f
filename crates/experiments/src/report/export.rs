//! The tables as one text.

use anyhow::Result;
use clap::ValueEnum;

use super::{
    document::{Block, latex, markdown, text},
    tables::{sections, spreadsheet, untrained},
};
use crate::{
    catalog::{tables::TABLES, untrained::Tool},
    results::store::Results,
};

/// How tables are written.
#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// GitHub's Markdown
    Markdown,
    /// A line for each figure, unrounded
    Csv,
    /// A fragment that needs no packages
    Latex,
}

/// What the bare command prints: the papers' tables and ours in brief, then the user's other runs.
pub fn main_tables(results: &Results) -> String {
    let (main, rest): (Vec<_>, Vec<_>) = TABLES.iter().partition(|table| table.is_main());
    let mut blocks = Vec::from_iter(
        main.into_iter()
            .flat_map(|table| sections::brief(table, results)),
    );
    blocks.extend(sections::other_runs([
        Vec::new(),
        results.others()[1].clone(),
    ]));
    let rest = Vec::from_iter(
        rest.into_iter()
            .map(|table| table.name)
            .chain(Tool::ALL.map(Tool::table)),
    )
    .join(", ");
    blocks.push(Block::Paragraph(format!(
        "Scores are in percent, with 95% intervals. `experiments tables NAME` adds a table's notes and the \
         evidence for each verdict. The other tables are {rest}."
    )));
    text::write(&blocks)
}

/// The tables of these `names` in full or, without any, all of them and the runs that are in none.
pub fn export(names: &[String], format: Format, results: &Results) -> Result<String> {
    let all = names.is_empty();
    let tables = TABLES
        .iter()
        .filter(|table| all || names.iter().any(|name| name == table.name));
    let is_named = |tool: &Tool| all || names.iter().any(|name| name == tool.table());
    let tools = Vec::from_iter(Tool::ALL.into_iter().filter(is_named));
    let write = match format {
        Format::Csv => return spreadsheet::write(tables, &tools, all, results),
        Format::Text => text::write,
        Format::Markdown => |blocks: &[_]| markdown::write(blocks, None),
        Format::Latex => latex::write,
    };
    let mut blocks = vec![sections::legend()];
    for table in tables {
        blocks.extend(sections::section(table, results)?);
    }
    for tool in tools {
        blocks.extend(untrained::section(tool, results));
    }
    if all {
        blocks.extend(sections::other_runs(results.others()));
    }
    Ok(write(&blocks))
}
