//! What can be run, as typed data: methods and their settings, named runs, and the tables that show them.

pub mod cell;
pub mod change;
pub mod methods;
pub mod named;
pub mod plan;
pub mod profile;
pub mod run;
pub mod settings;
pub mod tables;
pub mod untrained;
pub mod usage;
