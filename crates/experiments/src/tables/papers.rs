//! The papers' tables: their published figures, and the cells that we can run.

use gestalt3d_datasets::Dataset;

use crate::cell::{Cell, Method};

/// One of the papers' tables, for one dataset.
pub struct Table {
    /// Its name for `experiments run`, which a table's datasets share.
    pub name: &'static str,
    /// Its heading.
    pub title: &'static str,
    /// The dataset of its figures.
    pub dataset: Dataset,
    /// Each method with its published accuracy.
    pub rows: &'static [(Method, f64)],
}

/// The tables that can be run.
pub const TABLES: [Table; 3] = [
    Table {
        name: "orion-1",
        title: "ORION, table 1: ModelNet10",
        dataset: Dataset::ModelNet10,
        rows: &[
            (Method::Voxnet, 92.0),
            (Method::Orion, 93.8),
            (Method::OrionDeep, 93.9),
        ],
    },
    Table {
        name: "learned-1",
        title: "L-ESF + L-SHOT, table I: ModelNet10",
        dataset: Dataset::ModelNet10,
        rows: &[(Method::Learned, 86.3)],
    },
    Table {
        name: "learned-1",
        title: "L-ESF + L-SHOT, table I: ModelNet40",
        dataset: Dataset::ModelNet40,
        rows: &[(Method::Learned, 83.0)],
    },
];

impl Table {
    /// Each cell with its published accuracy.
    pub fn cells(&self) -> impl Iterator<Item = (Cell, f64)> {
        self.rows.iter().map(|&(method, paper)| {
            (
                Cell {
                    dataset: self.dataset,
                    method,
                },
                paper,
            )
        })
    }
}

/// The published accuracy of `cell`, if a table has it.
pub fn published(cell: Cell) -> Option<f64> {
    TABLES
        .iter()
        .flat_map(Table::cells)
        .find(|(known, _)| *known == cell)
        .map(|(_, paper)| paper)
}

/// The cells that a table's name or a `dataset/method` stands for.
pub fn parse_cells(target: &str) -> Result<Vec<Cell>, String> {
    if let Some((dataset, method)) = target.split_once('/') {
        return Ok(vec![Cell::parse(dataset, method)?]);
    }
    let named = TABLES.iter().filter(|table| table.name == target);
    let cells: Vec<_> = named.flat_map(Table::cells).map(|(cell, _)| cell).collect();
    if cells.is_empty() {
        let mut names = TABLES.map(|table| table.name).to_vec();
        names.dedup();
        let names = names.join(", ");
        return Err(format!(
            "expected DATASET/METHOD, such as modelnet10/orion, or a table: {names}"
        ));
    }
    Ok(cells)
}
