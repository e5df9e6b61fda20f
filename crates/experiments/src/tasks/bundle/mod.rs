//! The models inside the `gestalt3d` command: trained, calibrated, and scored as a user meets them.

mod course;
mod furniture;
pub mod judge;
mod material;
mod non_objects;
mod oriented;
mod parts;
mod real;
mod recipes;
pub mod rehearsal;
mod rejecting;
mod roadside;
mod street;
pub mod unseen;
mod viewing;

pub use course::{rescore, run};
