//! Keeps a model loaded and names the objects of frame after frame: `cargo run --example live`
//!
//! The frames come as bytes, laid out as in a ROS `PointCloud2`. A simulated camera stands in for the
//! driver, and circles a table and a night stand made of boxes.

use std::time::Instant;

use gestalt3d::geometry::{Camera, DepthImage, Placement};
use gestalt3d::{Classifier, Cloud, Layout, Mesh};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let classifier = Classifier::bundled("furniture")?;
    // From a message: its `point_step`, and the offsets of its x, y and z fields.
    let layout = Layout::new(16, [0, 4, 8]);
    for frame in 0..5 {
        let data = capture(0.3 * f64::from(frame))?;
        let start = Instant::now();
        let (cloud, records) = Cloud::from_strided(&data, &layout)?;
        let objects = classifier.classify_scene(&cloud)?;
        println!("frame {frame}, in {:.0?}", start.elapsed());
        for object in objects {
            let label = object
                .prediction
                .map_or_else(|why| why.to_string(), |answer| answer.label);
            let first = records[object.segment.indices[0] as usize];
            println!(
                "  {label} at {:.2?}, from record {first} on",
                object.segment.center
            );
        }
    }
    Ok(())
}

/// Each is a box's middle and its sides: the floor, a table, and a night stand.
const BOXES: [([f64; 3], [f64; 3]); 7] = [
    ([0.0, 0.0, -0.05], [4.0, 4.0, 0.1]),
    ([-0.5, 0.0, 0.58], [1.0, 0.6, 0.04]),
    ([-0.95, -0.25, 0.28], [0.05, 0.05, 0.56]),
    ([-0.95, 0.25, 0.28], [0.05, 0.05, 0.56]),
    ([-0.05, -0.25, 0.28], [0.05, 0.05, 0.56]),
    ([-0.05, 0.25, 0.28], [0.05, 0.05, 0.56]),
    ([0.7, 0.0, 0.27], [0.45, 0.4, 0.54]),
];

fn capture(angle: f64) -> Result<Vec<u8>> {
    let corners = Vec::from_iter(
        (0..8).map(|i| [1, 2, 4].map(|bit| if i & bit == 0 { -0.5 } else { 0.5_f32 })),
    );
    let faces = [
        [0, 1, 3, 2],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 3, 7, 6],
        [0, 2, 6, 4],
        [1, 3, 7, 5],
    ];
    let cube = Mesh::new(
        &corners,
        faces
            .into_iter()
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
            .collect(),
    )?;
    let position = [2.2 * angle.sin(), -2.2 * angle.cos(), 1.4];
    let mut image = DepthImage::new(Camera::KINECT.looking(position, [0.0, 0.0, 0.3])?)?;
    for (offset, [x, y, z]) in BOXES {
        let matrix = [[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]];
        image.draw(&cube, &Placement { matrix, offset }, 0)?;
    }
    image.add_noise(0.0015, 0)?;
    let pixels = image.depths().iter().enumerate();
    let points =
        pixels.map(|(i, &depth)| Camera::KINECT.back_project([i % 640, i / 640], depth.into()));
    Ok(points
        .flat_map(|[x, y, z]| [x, y, z, 0.0])
        .flat_map(|value| (value as f32).to_le_bytes())
        .collect())
}
