//! The papers' tables with our results beside them, for the terminal and for the docs.

mod claims;
pub(crate) mod estimate;
mod exhibits;
mod export;
mod ours;
mod page;
pub(crate) mod papers;
mod product;
pub(crate) mod results;
pub(crate) mod sections;
mod spreadsheet;
pub(crate) mod table;

use std::collections::BTreeMap;

pub use export::{Export, for_terminal};
pub use page::{generated, write_page};

use crate::{profile::Profile, record::Record};
use results::{label, name, scored_on};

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

/// Whether `record` stopped training too early to stand for its method.
fn is_short(record: &Record) -> bool {
    let mut rows = papers::TABLES.iter().flat_map(table::Table::rows);
    let run = name(record);
    match record.profile {
        Profile::Quick => true,
        Profile::Cpu => rows.any(|row| row.short && row.run == Some(&run)),
        Profile::Paper => false,
    }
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
