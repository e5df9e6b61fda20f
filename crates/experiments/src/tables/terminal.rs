//! What the bare command prints.

use std::fmt::Write;

use anyhow::Result;

use super::{cells, fills, grid, label, papers::TABLES, scored_on};
use crate::{project::Project, record::Record};

/// Each table with the paper's figure, the recorded one and the user's own, then any other runs.
pub fn for_terminal(project: &Project) -> Result<String> {
    let (recorded, own) = (
        Record::read_all(&project.results())?,
        Record::read_all(&project.runs())?,
    );
    let mut text = String::new();
    for table in TABLES {
        let rows = cells(table).map(|(cell, paper)| {
            let figures = |records: &[Record], none: &str| {
                let found = records
                    .iter()
                    .filter(|record| fills(record, cell))
                    .map(figure);
                found
                    .reduce(|a, b| format!("{a}, {b}"))
                    .unwrap_or(none.into())
            };
            vec![
                cell.to_string(),
                paper,
                figures(&recorded, "not run"),
                figures(&own, "-"),
            ]
        });
        let rows = grid(&["Method", "Paper", "Recorded", "Your runs"], rows);
        writeln!(
            text,
            "{}, accuracy in % (`run {}`)\n{rows}\n",
            table.title, table.name
        )?;
    }

    let in_a_table = |record| {
        TABLES
            .iter()
            .flat_map(cells)
            .any(|(cell, _)| fills(record, cell))
    };
    for (heading, records) in [
        ("Other recorded runs", &recorded),
        ("Your other runs", &own),
    ] {
        let others = records.iter().filter(|record| !in_a_table(record));
        let rows: Vec<_> = others
            .map(|r| vec![label(r), figure(r), scored_on(r)])
            .collect();
        if !rows.is_empty() {
            writeln!(
                text,
                "{heading}\n{}\n",
                grid(&["Run", "Accuracy", "Scored on"], rows)
            )?;
        }
    }
    Ok(text)
}

fn figure(record: &Record) -> String {
    format!("{:.1} ({})", record.value, record.profile.name())
}
