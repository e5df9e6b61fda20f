//! Names the object in a file: `cargo run --example classify chair.ply`

use gestalt3d::Classifier;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let shape = gestalt3d::read(std::env::args().nth(1).ok_or("name a shape file")?)?;
    let prediction = Classifier::bundled("everyday")?.classify(&shape)?;
    println!(
        "{} ({:.0}%)",
        prediction.label,
        100.0 * prediction.confidence
    );
    Ok(())
}
