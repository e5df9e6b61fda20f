//! Scoring how whole scenes are cut into objects, and how a classifier names those.

pub mod clutter;
pub mod rendered;
pub mod streets;
