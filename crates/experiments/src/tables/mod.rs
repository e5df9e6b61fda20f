//! The papers' tables with our results beside them, for the terminal and for the docs.

mod page;
pub mod papers;
pub mod table;
mod terminal;

use std::collections::BTreeMap;

pub use page::{page, write_page};
pub use terminal::for_terminal;

use crate::{record::Record, settings::HeldOut};

/// The names of the tables.
pub fn names() -> Vec<&'static str> {
    papers::TABLES.iter().map(|table| table.name).collect()
}

/// The names of the runs that recompute the table of this name.
pub fn runs(table: &str) -> Option<Vec<&'static str>> {
    let found = papers::TABLES.iter().find(|known| known.name == table);
    found.map(table::Table::runs)
}

/// The published figure for the run of this name, if a table has one.
pub fn published(run: &str) -> Option<f64> {
    let rows = papers::TABLES.iter().flat_map(table::Table::rows);
    rows.filter(|row| row.run == Some(run))
        .find_map(|row| row.paper)
}

/// Whether `record` is a result of `run` itself, and not of changes to it.
fn fills(record: &Record, run: &str) -> bool {
    let plain = record.variant.is_some() || record.changes.is_empty();
    plain && format!("{}/{}", record.dataset, record.stem()) == run
}

/// Each row of `table` that has a run, with its published figure as text.
fn cells(table: &table::Table) -> impl Iterator<Item = (&'static str, String)> {
    let figure = |paper| format!("{paper:.1}");
    table
        .rows()
        .filter_map(move |row| Some((row.run?, row.paper.map(figure).unwrap_or_default())))
}

/// A run's name, with what sets it apart from a table's cell.
fn label(record: &Record) -> String {
    let name = format!("{}/{}", record.dataset, record.stem());
    if record.changes.is_empty() {
        name
    } else {
        format!("{name} ({})", record.changes.join(" "))
    }
}

fn scored_on(record: &Record) -> String {
    let split = if record.split == HeldOut::Test {
        "test"
    } else {
        "validation"
    };
    format!("{} {split} objects", record.data.scored)
}

/// Secondary scores on one line.
pub fn secondary(scores: &BTreeMap<String, f64>) -> String {
    let scores = scores
        .iter()
        .map(|(name, value)| format!("{} {value:.1}", name.replace('_', " ")));
    scores.collect::<Vec<_>>().join(", ")
}

/// A finished run on one line.
pub fn summary(record: &Record) -> String {
    let paper = record
        .paper
        .map_or(String::new(), |paper| format!("; the paper has {paper:.1}"));
    let (name, objects, others) = (
        label(record),
        scored_on(record),
        secondary(&record.secondary),
    );
    format!(
        "{name}: {:.2}% on {objects} ({}){paper}\n  {others}",
        record.value, record.metric
    )
}

/// Rows as a Markdown table, padded so that it also reads well as text.
fn grid(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = comfy_table::Table::new();
    table
        .load_preset(comfy_table::presets::ASCII_MARKDOWN)
        .set_header(header)
        .add_rows(rows);
    table.to_string()
}
