use std::fs;

use gestalt3d::{Classifier, Cloud};

use super::{bookshelf, chair, points, read_cloud, save_points, table};
use crate::{assert_fails, gestalt3d, json};

#[test]
fn removing_the_highest_ranked_points_hurts_more_than_removing_random_ones() {
    for model in ["everyday", "furniture", "orion"] {
        let (classifier, mut kept) = (Classifier::bundled(model).unwrap(), [0.0; 2]);
        for blocks in [
            table(1.4, 0.8, 0.7),
            chair(0.45, 0.5),
            chair(0.6, 0.35),
            bookshelf(0.9, 1.8),
        ] {
            // These are in random order.
            let points = points(&blocks, 4000);
            let why = classifier
                .explain(&Cloud::new(&points).unwrap().into())
                .unwrap();
            let mut classes = classifier.model().architecture().classes().iter();
            let class = classes
                .position(|name| *name == why.prediction.scores[0].0)
                .unwrap();
            let mut ranked = Vec::from_iter(0..4000);
            ranked.sort_by(|&a: &u32, &b| {
                why.weights[a as usize].total_cmp(&why.weights[b as usize])
            });
            for (sum, order) in kept.iter_mut().zip([ranked, Vec::from_iter(0..4000)]) {
                let rest = why.cloud.select(&order[..2800]).into();
                let logits = classifier.evidence(&rest).unwrap().logits;
                *sum += logits[class] - logits.iter().sum::<f32>() / logits.len() as f32;
            }
        }
        assert!(kept[0] < 0.99 * kept[1], "{model}: {kept:?}");
    }
}

#[test]
fn it_writes_a_picture_or_the_same_points_in_colour() {
    let folder = tempfile::tempdir().unwrap();
    let [ply, png] = ["why.ply", "why.png"].map(|name| folder.path().join(name));
    let file = save_points(
        folder.path().join("chair.ply"),
        points(&chair(0.45, 0.5), 3000),
    );
    for output in [&ply, &png] {
        let answer = json(gestalt3d("explain").arg(&file).arg("-o").arg(output));
        assert_eq!(
            (&answer["label"], answer["pairs"].as_array().unwrap().len()),
            (&"chair".into(), 12)
        );
    }
    assert!(fs::read(png).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(
        read_cloud(&ply).points()[..3000],
        *read_cloud(&file).points()
    );
    assert_fails(
        gestalt3d("explain").arg(&file).arg("-o").arg(&file),
        1,
        "would replace the input",
    );
}
