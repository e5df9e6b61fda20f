//! Tests of the architectures' shapes, their input and their files.

mod architecture;
mod calibration;
mod detector;
mod file;
mod graph;
mod input;

use gestalt3d_models::{Architecture, Design, SetNet};

fn small_sets() -> SetNet {
    SetNet {
        points: 1024,
        pairs: 500,
        pair_widths: vec![4, 8],
        patches: 20,
        patch_size: 32,
        patch_cloud: 512,
        point_widths: vec![4],
        patch_widths: vec![8],
        classifier: vec![8],
        ..SetNet::paper()
    }
}

fn architecture(design: Design, classes: usize, orientations: &[usize]) -> Architecture {
    let classes = (0..classes).map(|class| class.to_string()).collect();
    Architecture::new(design, classes, orientations.to_vec()).unwrap()
}
