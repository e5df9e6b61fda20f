//! Views of a user's meshes through a simulated depth camera, so that a model taught from CAD knows real scans.

use gestalt3d_geometry::{Capture, Mesh, random_rotation};
use rand::Rng;
use rayon::prelude::*;

use super::Example;
use crate::{Classifier, Error, Result, random_stream};

/// The views of one class, which its meshes share. Fewer are rendered where all the classes would need over `IN_ALL`.
const VIEWS: std::ops::RangeInclusive<usize> = 24..=320;
const IN_ALL: usize = 6400;
/// One view in so many is shown without its viewpoint, as some files have none.
const UNPLACED: usize = 4;

/// What the network made of one simulated view.
pub(super) struct Rendered {
    pub pooled: Vec<f32>,
    pub log_size: f32,
    /// Whether it was told the viewpoint.
    pub is_view: bool,
    /// The index of the mesh among its class's examples.
    pub example: usize,
}

impl Classifier {
    /// Each class's views, which are none if it has no mesh. The network is told of viewpoints only if it is to
    /// be told of them later.
    pub(super) fn render(
        &self,
        classes: &[&[Example]],
        placed: bool,
    ) -> Result<Vec<Vec<Rendered>>> {
        let count = (IN_ALL / classes.len()).clamp(*VIEWS.start(), *VIEWS.end());
        let render = |examples: &&[Example]| {
            let meshes = examples
                .iter()
                .enumerate()
                .filter(|(_, example)| example.mesh.is_some());
            let views = Vec::from_iter(meshes.cycle().take(count).enumerate());
            let views = views
                .into_par_iter()
                .filter_map(|(number, (index, example))| {
                    let (mesh, level) = example.mesh.as_ref()?;
                    let placed = placed && !number.is_multiple_of(UNPLACED);
                    self.view(mesh, *level, index, number, placed).transpose()
                });
            views.collect()
        };
        classes.par_iter().map(render).collect()
    }

    /// A model for any pose sees the mesh from any side, and an upright one sees it standing. Too little may be seen to judge.
    fn view(
        &self,
        mesh: &Mesh,
        level: [[f32; 3]; 3],
        example: usize,
        number: usize,
        placed: bool,
    ) -> Result<Option<Rendered>> {
        let random = &mut random_stream(self.seed, "render", number as u64);
        let capture = Capture {
            pose: if self.design().is_upright() {
                level
            } else {
                random_rotation(random.random())
            },
            elevation: random.random_range(10.0..65_f32).to_radians(),
            points: self.design().traits().points_in_a_look,
        };
        let mut object = match self.plain().prepare(&capture.of(mesh, random.random())?) {
            Err(Error::Unclear(_)) => return Ok(None),
            object => object?,
        };
        object.cues.sensor.take_if(|_| !placed);
        Ok(Some(Rendered {
            pooled: self.encode_pass(&object, number)?,
            log_size: object.log_size(),
            is_view: object.cues.sensor.is_some(),
            example,
        }))
    }
}
