//! Finds the cars in a lidar scan: `cargo run --example detect 000042.bin`

use gestalt3d::{Detector, Shape};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Shape::Cloud(scan) = gestalt3d::read(std::env::args().nth(1).ok_or("name a scan")?)? else {
        return Err("that is a mesh".into());
    };
    for car in Detector::bundled()?.detect(&scan)? {
        println!(
            "{:.2} at {:.1?}, yaw {:.2}",
            car.score, car.bounds.center, car.bounds.yaw
        );
    }
    Ok(())
}
