//! A chosen number of points from a file's contents.

use gestalt3d_geometry::sample_surface;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{Contents, Positions};

impl Contents {
    /// A cloud of `count` random points, or of one if `count` is 0. The same seed gives the same points.
    ///
    /// A mesh is sampled evenly over its surface, and fails if it has no area. A cloud keeps a
    /// subset in file order, or all of its points if it has no more than `count`.
    pub fn sample(mut self, count: usize, seed: u64) -> Result<Self, gestalt3d_geometry::Error> {
        let count = count.max(1);
        if self.triangles.is_empty() {
            let (mut random, mut wanted) = (Pcg64Mcg::seed_from_u64(seed), count);
            let keep: Vec<bool> = (1..=self.positions.len())
                .rev()
                .map(|left| {
                    let keep = random.random_range(0..left) < wanted;
                    wanted -= usize::from(keep);
                    keep
                })
                .collect();
            self.retain(&keep);
            return Ok(self);
        }
        let (viewpoint, up) = (self.viewpoint, self.up);
        let mut cloud = Self::from(&sample_surface(&self.into_mesh()?, count, seed)?);
        // The samples were drawn in `f32`, and only a far origin needs more.
        if cloud.positions.fit_single() {
            cloud.positions = Positions::Single(
                cloud
                    .positions
                    .iter()
                    .map(|point| point.map(|value| value as f32))
                    .collect(),
            );
        }
        (cloud.viewpoint, cloud.up) = (viewpoint, up);
        Ok(cloud)
    }
}
