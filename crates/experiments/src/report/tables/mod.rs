//! The catalog's tables, filled with results.

mod clutter;
pub mod costs;
pub mod exhibits;
pub mod overview;
pub mod poses;
pub mod rows;
pub mod sections;
pub mod spreadsheet;
pub mod untrained;
