//! ORION's unsupervised alignment: a heading for each object of a class, and the class's symmetry.

mod consensus;
mod rings;
mod spectrum;
mod symmetry;

use std::f32::consts::TAU;

use gestalt3d_geometry::Point;
use rayon::prelude::*;

use crate::{Error, Result};
use rings::Rings;

/// The most objects of a class that are compared pair by pair. The rest are compared with these.
const REFERENCES: usize = 160;

/// How the objects of one class are turned, and how many of their turns look different.
#[derive(Clone, Debug, PartialEq)]
pub struct Alignment {
    /// For each object, in radians from 0 to 2π, anticlockwise from above: the object is the
    /// class's common pose turned by this about z. In that pose the class's best mirror plane is
    /// x = 0, so mirroring an object along x negates its heading.
    pub headings: Vec<f32>,
    /// How many of the equal turns look different: all, a half, a quarter, or one for a round
    /// class. It divides their number.
    pub orientations: usize,
}

/// Aligns the upright (z up) clouds of one class, and counts its looks among `rotations` turns.
///
/// The clouds may have any size, position and unit. One without extent gets an arbitrary heading,
/// and a point that is not finite is an error. The cost is linear in the objects, and the result
/// does not depend on the number of threads.
///
/// ```
/// use gestalt3d_geometry::{Mesh, rotation_about_z, sample_surface, transform};
///
/// let corners = [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 4.0, 0.0], [0.0, 0.0, 2.0_f32]];
/// let wedge = Mesh::new(&corners, vec![[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]])?;
/// let first = sample_surface(&wedge, 2000, 1)?.into_points();
/// let second = transform(sample_surface(&wedge, 2000, 2)?.points(), rotation_about_z(1.0));
///
/// let found = gestalt3d_descriptors::align(&[first, second], 12)?;
/// assert!((found.headings[1] - found.headings[0] - 1.0).cos() > 0.99);
/// assert_eq!(found.orientations, 12);
/// # Ok::<(), gestalt3d_descriptors::Error>(())
/// ```
pub fn align<O: AsRef<[Point]> + Sync>(objects: &[O], rotations: usize) -> Result<Alignment> {
    gestalt3d_geometry::Error::check_count("the number of rotations", rotations, 1..=360)?;
    let described: Vec<_> = objects.par_iter().map(|o| Rings::of(o.as_ref())).collect();
    let described = (described.into_iter().enumerate())
        .map(|(index, rings)| rings.map_err(|cause| Error::Object { index, cause }))
        .collect::<Result<Vec<_>>>()?;

    let count = objects.len().min(REFERENCES);
    let references = Vec::from_iter((0..count).map(|i| i * objects.len() / count));
    let spectra = Vec::from_iter(described.iter().map(|rings| &rings.spectrum));
    let headings = consensus::headings(&spectra, &references);

    let posed = references
        .iter()
        .map(|&i| described[i].turned(-headings[i]));
    let posed = Vec::from_iter(posed);
    let plane = symmetry::mirror_plane(&posed);
    Ok(Alignment {
        // A tiny negative angle's remainder rounds up to a whole turn.
        headings: Vec::from_iter(headings.iter().map(|h| (h + plane).rem_euclid(TAU) % TAU)),
        orientations: symmetry::orientations(&posed, rotations),
    })
}
