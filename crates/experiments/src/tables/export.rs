//! `experiments tables`, and what the bare command prints.

use std::io::Write;

use anyhow::Result;
use clap::{ValueEnum, builder::PossibleValuesParser};

use super::{names, papers::TABLES, results::Results, sections, spreadsheet};
use crate::{
    document::{latex, markdown, text},
    project::Project,
};

/// The arguments of `experiments tables`.
#[derive(Default, clap::Args)]
pub struct Export {
    /// The tables [default: all of them, and the runs that are in none]
    #[arg(value_name = "TABLE", value_parser = PossibleValuesParser::new(names()))]
    tables: Vec<String>,
    /// How to write them
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
    Csv,
    Latex,
}

/// Each table with the paper's figure, the recorded one and the user's own, then any other runs.
pub fn for_terminal(project: &Project) -> Result<String> {
    Export::default().text(project)
}

impl Export {
    /// Prints the tables.
    pub fn execute(&self, project: &Project, out: &mut dyn Write) -> Result<()> {
        Ok(out.write_all(self.text(project)?.as_bytes())?)
    }

    fn text(&self, project: &Project) -> Result<String> {
        let results = Results::read(project)?;
        let all = self.tables.is_empty();
        let tables = TABLES
            .iter()
            .filter(|table| all || self.tables.iter().any(|name| name == table.name));
        let write = match self.format {
            Format::Csv => return spreadsheet::write(tables, all, &results),
            Format::Text => text::write,
            Format::Markdown => |blocks: &[_]| markdown::write(blocks, None),
            Format::Latex => latex::write,
        };
        let mut blocks = vec![sections::legend()];
        for table in tables {
            blocks.extend(sections::section(table, &results)?);
        }
        if all {
            blocks.extend(sections::other_runs(&results));
        }
        Ok(write(&blocks))
    }
}
