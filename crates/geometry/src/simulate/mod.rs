//! What a sensor would see: a depth camera, and damage to clouds.

pub(crate) mod camera;
pub(crate) mod capture;
pub(crate) mod damage;
pub(crate) mod depth_image;
