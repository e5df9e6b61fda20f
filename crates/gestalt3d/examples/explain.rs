//! Lists the patches that decided a label: `cargo run --example explain chair.ply`

use gestalt3d::Classifier;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let shape = gestalt3d::read(std::env::args().nth(1).ok_or("name a shape file")?)?;
    let why = Classifier::bundled("everyday")?.explain(&shape)?;
    println!("{}, by the patches at", why.prediction.label);
    for &center in &why.patches {
        println!("  {:.3?}", why.cloud.to_global(center));
    }
    Ok(())
}
