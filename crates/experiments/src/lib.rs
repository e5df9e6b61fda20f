//! Trains and scores the papers' networks, and prints their tables.

pub mod cache;
pub mod cell;
pub mod checkpoint;
pub mod cli;
pub mod collection;
pub mod curves;
pub mod eval;
pub mod feed;
pub mod filters;
pub mod headings;
pub mod lock;
pub mod machine;
pub mod metrics;
pub mod objects;
pub mod outcome;
pub mod own;
pub mod plan;
pub mod profile;
pub mod project;
pub mod record;
pub mod run;
pub mod score;
pub mod settings;
pub mod tables;
pub mod train;
pub mod trials;
