//! What a depth camera would see of meshes: one at a time, several on a floor, or a pile.

pub mod household;
pub mod piles;
pub mod rooms;
pub mod scenes;
pub mod views;
