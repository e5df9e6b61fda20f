//! Tests of the architectures' shapes, their input and their files.

mod architecture;
mod calibration;
mod cues;
mod detector;
mod file;
mod graph;
mod input;

use gestalt3d_models::{Architecture, Design, SetNet};

/// `settings` after a `change`, since they cannot be written out from another crate.
fn changed<T>(mut settings: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut settings);
    settings
}

fn small_sets() -> SetNet {
    changed(SetNet::paper(), |net| {
        net.points = 1024;
        net.pairs = 500;
        net.pair_widths = vec![4, 8];
        net.patches = 20;
        net.patch_size = 32;
        net.patch_cloud = 512;
        net.point_widths = vec![4];
        net.patch_widths = vec![8];
        net.classifier = vec![8];
    })
}

fn architecture(design: Design, classes: usize, orientations: &[usize]) -> Architecture {
    let classes = (0..classes).map(|class| class.to_string()).collect();
    Architecture::new(design, classes, orientations.to_vec()).unwrap()
}

/// A model file of this version. 1 is `learned` on ModelNet10. The others are a tiny random patch
/// graph that was taught boxes of 0.3 and tins of 0.1, with their size.
fn stored(version: u32) -> std::path::PathBuf {
    let folder = env!("CARGO_MANIFEST_DIR");
    format!("{folder}/tests/stored/model-{version}.safetensors").into()
}
