//! Scoring and training a scene network.

use std::fs;

use experiments::tasks::rooms::score::{Answer, Tally};
use gestalt3d_datasets::{FURNITURE, RoomFrame, Split};
use gestalt3d_geometry::Camera;

use crate::{Sandbox, checkout, shared_data};

/// Columns of 40 pixels: 20 of chair, 20 of wall, 20 more of chair, 20 without a label, and 5 of bed.
fn frame() -> (RoomFrame, Vec<String>) {
    let label = |pixel: usize| [Some(1), Some(2), Some(1), None, Some(0)][pixel % 85 / 20];
    let frame = RoomFrame {
        name: "columns".into(),
        split: Split::Test,
        camera: Camera {
            size: [85, 40],
            ..Camera::KINECT
        },
        up: [0.0, -1.0, 0.0],
        depths: vec![1000; 85 * 40],
        labels: (0..85 * 40).map(label).collect(),
        things: Vec::new(),
        instances: Vec::new(),
    };
    (
        frame,
        ["bed/bed", "chair/chair", "wall/wall"]
            .map(String::from)
            .into(),
    )
}

fn answer(class: &str, columns: std::ops::Range<usize>) -> Answer {
    Answer {
        class: FURNITURE.iter().position(|&own| own == class).unwrap(),
        confidence: 0.5,
        pixels: (0..85 * 40)
            .filter(|pixel| columns.contains(&(pixel % 85)))
            .collect(),
    }
}

#[test]
fn regions_and_answers_are_counted_by_the_stated_rules() {
    let (frame, classes) = frame();
    let tally = |answers: &[Answer]| {
        let Tally { regions, answers } = Tally::of(&frame, &classes, answers);
        (
            regions,
            Vec::from_iter(answers.into_iter().map(|answer| answer.1)),
        )
    };
    // The bed's 200 pixels are too few to be a region.
    assert_eq!(tally(&[]), (vec![false, false], vec![]));
    // Half of a region is not enough, but two halves are.
    assert_eq!(
        tally(&[answer("chair", 0..10)]),
        (vec![false, false], vec![true])
    );
    assert_eq!(
        tally(&[answer("chair", 0..10), answer("chair", 10..20)]),
        (vec![true, false], vec![true, true])
    );
    // Pixels without a label count neither way, so the second answer is too small.
    assert_eq!(
        tally(&[answer("chair", 40..80), answer("sofa", 55..80)]),
        (vec![false, true], vec![true])
    );
    // An answer over both regions is right, and lies mostly within neither.
    assert_eq!(
        tally(&[answer("chair", 0..60), answer("sofa", 0..20)]),
        (vec![false, false], vec![true, false])
    );
}

/// Needs `../shared/data`.
#[test]
fn the_bundled_scene_network_scores_what_is_recorded_and_a_new_one_learns() {
    let Some(data) = shared_data() else { return };
    let (sandbox, result) = (Sandbox::new(), "docs/results/nyuv2-frames/scene-graph.json");
    for file in [result, "crates/models/models/rooms.safetensors"] {
        sandbox.write(file, fs::read(checkout().join(file)).unwrap());
    }
    let small = "--set split=validation --set samples=300 --set batch=2 --set cells=0.2,0.5 --set widths=32,32 --set depths=1,1";
    for run in ["--rescore --record", small] {
        let mut command = sandbox.command(&format!("run nyuv2-frames/scene-graph {run}"));
        assert!(
            command.arg("--data").arg(&data).status().unwrap().success(),
            "{run}"
        );
    }
    let read = experiments::results::record::Record::read;
    let (recorded, again) = (
        read(&checkout().join(result)).unwrap(),
        read(&sandbox.path(result)).unwrap(),
    );
    assert!(
        (recorded.value - again.value).abs() < 0.3,
        "{}",
        again.value
    );
    for key in ["answers_right", "mean_iou", "pixels_of_40_classes"] {
        assert!(
            (recorded.secondary[key] - again.secondary[key]).abs() < 0.3,
            "{key}"
        );
    }
    let new = read(&sandbox.path("runs/nyuv2-frames/scene-graph.cpu/result.json")).unwrap();
    assert!(new.secondary["iou_floor"] > 40.0, "{:?}", new.secondary);
}
