//! Names one upright object as its views come in: `cargo run --example views front.pcd side.pcd`

use gestalt3d::Classifier;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut views = Classifier::bundled("furniture")?.views()?;
    for file in std::env::args().skip(1) {
        views.add(&gestalt3d::read(&file)?)?;
        if let Some(so_far) = views.prediction() {
            println!(
                "after {file}: {} ({:.0}%)",
                so_far.label,
                100.0 * so_far.confidence
            );
        }
    }
    Ok(())
}
