//! `moved_masks DATA` counts how often an object of mOSD's `learn` frames keeps its label when its mask is moved.

use std::{collections::BTreeSet, env};

use anyhow::{Result, bail};
use gestalt3d_datasets::{Dataset, Search, Split, clutter::ClutterFrame};
use gestalt3d_geometry::{Camera, Point, Shape};
use gestalt3d_models::{Classifier, Error, UNKNOWN};

/// How many pixels a mask is moved by, and which ways.
const LENGTHS: [i32; 3] = [3, 6, 9];
const WAYS: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

fn main() -> Result<()> {
    let [_, data] = &Vec::from_iter(env::args())[..] else {
        bail!("usage: moved_masks DATA");
    };
    let frames = Search::new(data)
        .find(Dataset::Mosd)?
        .clutter(Split::Train)?;
    let classifier = Classifier::bundled("everyday")?;
    let (mut named, mut kept) = (0, [0; LENGTHS.len()]);
    for frame in &frames {
        for &object in BTreeSet::from_iter(frame.owners.clone()).range(1..) {
            let Some(own) = label(&classifier, frame, object, [0; 2])? else {
                continue;
            };
            named += 1;
            for (kept, length) in kept.iter_mut().zip(LENGTHS) {
                for way in WAYS {
                    let moved = label(&classifier, frame, object, way.map(|x| x * length))?;
                    *kept += usize::from(moved.as_ref() == Some(&own));
                }
            }
        }
    }
    println!("{named} objects have a label under their true masks.");
    for (kept, length) in kept.iter().zip(LENGTHS) {
        let views = named * WAYS.len();
        println!("Moved by {length} pixels, {kept} of {views} masks give the same one.");
    }
    Ok(())
}

/// The class of what lies under an `object`'s mask once that is moved `by` some pixels.
fn label(
    classifier: &Classifier,
    frame: &ClutterFrame,
    object: u16,
    by: [i32; 2],
) -> Result<Option<String>> {
    let pixels = frame.scene.points().iter().map(pixel);
    let owned = pixels.clone().zip(&frame.owners);
    let mask = owned.filter(|(_, owner)| **owner == object);
    let mask = BTreeSet::from_iter(mask.map(|([x, y], _)| [x + by[0], y + by[1]]));
    let under = (0..).zip(pixels).filter(|(_, pixel)| mask.contains(pixel));
    let cloud = frame
        .scene
        .select(&Vec::from_iter(under.map(|(index, _)| index)));
    match classifier.classify(&Shape::Cloud(cloud)) {
        Err(Error::Unclear(_)) => Ok(None),
        found => Ok(Some(found?.label).filter(|label| label != UNKNOWN)),
    }
}

/// mOSD's camera has a Kinect's lens.
fn pixel(point: &Point) -> [i32; 2] {
    let Camera { focal, center, .. } = Camera::KINECT;
    [0, 1].map(|i| (f64::from(point[i] / point[2]) * focal[i] + center[i]).round() as i32)
}
