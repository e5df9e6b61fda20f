//! Names what is in a room, or on a table, as `classify --scene` does: `cargo run --example room office.pcd`

use gestalt3d::{Classifier, Input, ReadOptions, Rooms, Segmenter};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1).ok_or("name a scene")?;
    let scene = Input::read_scene(file, &ReadOptions::default())?;
    let cut = scene.segment_with(Some(&Rooms::bundled()?), &Segmenter::default())?;
    for object in cut.name(&Classifier::bundled("everyday")?)? {
        let label = object
            .prediction
            .map_or_else(|why| why.to_string(), |answer| answer.label);
        println!("{label} at {:.2?}", object.segment.center);
    }
    Ok(())
}
