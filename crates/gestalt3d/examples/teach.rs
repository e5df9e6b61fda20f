//! Learns a folder with a subfolder for each class: `cargo run --example teach parts/ parts.safetensors`

use std::path::PathBuf;

use gestalt3d::{Classifier, formats::list_classes};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let (folder, output) = paths
        .next()
        .zip(paths.next())
        .ok_or("name a folder and a model file")?;
    let base = Classifier::bundled("everyday")?;
    let mut classes = Vec::new();
    for (name, files) in list_classes(&folder)? {
        let mut examples = Vec::new();
        for file in files {
            examples.push(base.example(&gestalt3d::read(file)?)?);
        }
        classes.push((name, examples));
    }
    let model = base.teach(&classes, false)?.model;
    println!(
        "{:.1}% cross-validated",
        model.provenance.accuracy.unwrap_or(0.0)
    );
    Ok(model.save(&output)?)
}
