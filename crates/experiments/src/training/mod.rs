//! What every training shares: its data, its batches, its loop and its checkpoints.

pub mod checkpoint;
pub mod context;
pub mod data;
pub mod feed;
mod growth;
pub mod job;
pub mod lock;
pub mod mixture;
pub mod runner;
pub mod wear;
