//! The tables: published figures, the runs that answer them, and the claims that rest on them.

mod learned;
mod orion;
mod ours;
mod product;
mod rooms;
mod table;

pub use table::{Curve, Exhibit, Figure, Part, Row, Standing, Table, Test};

use super::{cell::Cell, run::Run};

/// Every table, in the order in which they are shown.
pub const TABLES: &[Table] = &[
    orion::ORION_1,
    orion::VIEWS,
    orion::ORION_2,
    orion::ORION_ANALYSIS,
    learned::LEARNED_1,
    learned::LEARNED_PARTS,
    learned::ROBUSTNESS,
    ours::BEYOND,
    ours::ABLATIONS,
    product::KITTI,
    product::BUNDLED,
    rooms::WHOLE_ROOMS,
];

/// The names of the tables.
pub fn names() -> Vec<&'static str> {
    TABLES
        .iter()
        .map(|table| table.name)
        .chain(super::untrained::Tool::ALL.map(|tool| tool.table()))
        .collect()
}

/// The table of this name.
pub fn named(name: &str) -> Option<&'static Table> {
    TABLES.iter().find(|table| table.name == name)
}

/// The published figure that a cell's own compares with, if a table has one.
pub fn published(cell: Cell) -> Option<f64> {
    let is_main = |run: &Run| run.cell == cell && run.study.is_none();
    let rows = TABLES.iter().flat_map(Table::rows);
    rows.filter(|row| row.figure == Figure::Main && row.run.is_some_and(is_main))
        .find_map(|row| row.paper)
}
