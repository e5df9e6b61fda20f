//! What can be done with a network: a folder for each kind of run, and a file for each other command.

pub mod align;
pub mod bundle;
pub mod classify;
pub mod course;
pub mod detect;
pub mod evaluation;
pub mod own;
pub mod pose;
pub mod recording;
pub mod rooms;
pub mod scene;
mod timing;
pub mod untrained;
