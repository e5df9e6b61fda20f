//! The papers' tables with our results beside them, for the terminal and for the docs.

mod page;
mod papers;
mod terminal;

use std::collections::BTreeMap;

pub use page::{page, write_page};
pub use papers::{parse_cells, published};
pub use terminal::for_terminal;

use crate::{cell::Cell, record::Record, settings::HeldOut};

/// Whether `record` is a result for `cell` itself: on its test set, with its profile unchanged.
fn fills(record: &Record, cell: Cell) -> bool {
    let plain = record.variant.is_none() && record.changes.is_empty();
    plain && format!("{}/{}", record.dataset, record.method) == cell.to_string()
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
