use gestalt3d_datasets::{Dataset, HOUSEHOLD, Split, class_of_scan, household_thing};
use gestalt3d_geometry::{NeighborSearch, sample_surface};

use crate::{offline, shared};

#[test]
fn generated_things_stand_on_the_level_with_the_proportions_of_their_classes() {
    // Height over width along x.
    let heights = [
        0.9..1.1,
        0.8..5.3,
        0.2..0.7,
        0.2..3.6,
        0.3..3.4,
        0.4..1.8,
        0.05..0.16,
    ];
    for (class, expected) in HOUSEHOLD.into_iter().zip(heights) {
        for seed in 0..40 {
            let thing = household_thing(class, seed).unwrap();
            let [[left, right], _, [foot, top]] = [0, 1, 2].map(|axis| {
                let values = thing
                    .vertices()
                    .iter()
                    .map(|&vertex| f64::from(vertex[axis]) + thing.origin()[axis]);
                values.fold([f64::MAX, f64::MIN], |[low, high], x| {
                    [low.min(x), high.max(x)]
                })
            });
            let height = top / (right - left);
            assert!(
                foot.abs() < 1e-6 && expected.contains(&height),
                "{class} {seed}: {foot} {height}"
            );
            assert!(thing != household_thing(class, seed + 1).unwrap());
        }
    }
}

#[test]
fn the_objects_of_the_real_frames_are_never_trained_on() {
    for number in [
        "002", "003", "004", "006", "008", "009", "010", "011", "025", "036", "040", "061",
    ] {
        assert_eq!(class_of_scan(&format!("{number}_thing")), None);
    }
    assert_eq!(class_of_scan("024_bowl"), Some(Some("bowl")));
    assert_eq!(class_of_scan("048_hammer"), Some(None));
}

/// Needs `../shared/data`.
#[test]
fn a_real_frame_s_labelled_points_lie_on_the_posed_mesh() {
    let Some(data) = shared("data") else { return };
    let set = offline(&data)
        .find(Dataset::BopSample)
        .unwrap()
        .poses(Split::Test)
        .unwrap();
    let frame = set.frame(set.frames - 1).unwrap();
    for truth in &frame.truths {
        let surface = sample_surface(&set.parts[truth.part].mesh, 5000, 0).unwrap();
        let posed = surface.points().iter().map(|&point| {
            frame
                .scene
                .to_local(truth.pose.apply(surface.to_global(point)))
        });
        let posed = Vec::from_iter(posed);
        let (search, own) = (
            NeighborSearch::new(&posed).unwrap(),
            frame.scene.select(&truth.points),
        );
        let is_near = |point: &&[f32; 3]| {
            let nearest = posed[search.nearest(**point, 1)[0].index];
            (0..3).all(|axis| (nearest[axis] - point[axis]).abs() < 0.015)
        };
        assert!(
            own.len() > 300 && 10 * own.points().iter().filter(is_near).count() > 8 * own.len()
        );
    }
}
