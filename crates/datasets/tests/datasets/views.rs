use std::{collections::BTreeSet, f32::consts::TAU, fs, path::Path};

use gestalt3d_datasets::{Dataset, Object, Result};
use gestalt3d_geometry::{Cloud, Point, rotation_about_z, transform};
use tempfile::tempdir;

use crate::{offline, read_clouds, unpack, zip};

/// A wall along x, 1,000 long and 800 high, with a level shelf on its +y side at a height of 500.
const SHELF: &str = "OFF\n8 2 0\n0 0 0\n1000 0 0\n1000 0 800\n0 0 800\n\
    0 0 500\n1000 0 500\n1000 400 500\n0 400 500\n4 0 1 2 3\n4 4 5 6 7\n";

fn files(mesh: &str, count: usize) -> Vec<(String, &str)> {
    let train = (0..count).map(|index| format!("ModelNet10/desk/train/desk_{index:04}.off"));
    let names = train.chain(["ModelNet10/desk/test/desk_9999.off".into()]);
    names.map(|name| (name, mesh)).collect()
}

fn views(home: &Path) -> Result<Vec<Object<Cloud>>> {
    read_clouds(home, Dataset::ModelNet10Views)
}

fn views_of(mesh: &str, count: usize) -> Result<Vec<Object<Cloud>>> {
    let home = tempdir().unwrap();
    unpack(&files(mesh, count), home.path());
    views(home.path())
}

fn quantile(points: &[Point], axis: usize, share: f32) -> f32 {
    let mut values = Vec::from_iter(points.iter().map(|point| point[axis]));
    values.sort_by(f32::total_cmp);
    values[(share * (values.len() - 1) as f32) as usize]
}

#[test]
fn a_view_depends_on_its_name_and_not_on_the_copy() {
    let few = views_of(SHELF, 1).unwrap();
    let train = |view| format!("desk/train/desk_0000.off#{view}");
    let names = [
        "desk/test/desk_9999.off".into(),
        train(0),
        train(1),
        train(2),
        train(3),
    ];
    assert_eq!(
        Vec::from_iter(few.iter().map(|view| view.name.clone())),
        names
    );
    let headings = few.iter().map(|view| view.heading.unwrap().to_bits());
    assert_eq!(BTreeSet::from_iter(headings).len(), 5);

    let home = tempdir().unwrap();
    fs::write(home.path().join("ModelNet10.zip"), zip(&files(SHELF, 3))).unwrap();
    assert_eq!(views(home.path()).unwrap()[..5], few);
    let fingerprint = |dataset| {
        offline(home.path())
            .find(dataset)
            .unwrap()
            .fingerprint()
            .unwrap()
    };
    assert_ne!(
        fingerprint(Dataset::ModelNet10Views),
        fingerprint(Dataset::ModelNet10)
    );
}

#[test]
fn undoing_the_heading_gives_the_common_pose_standing_on_a_floor() {
    let (mut quadrants, mut walls, mut floors) = (BTreeSet::new(), 0, 0);
    for view in views_of(SHELF, 15).unwrap() {
        let (points, heading) = (view.value.points(), view.heading.unwrap());
        assert!((100..=2048).contains(&points.len()));
        assert_eq!(
            (view.value.origin(), view.value.viewpoint()),
            ([0.0; 3], Some([0.0; 3]))
        );
        assert!(quantile(points, 1, 0.0) > 0.7 && quantile(points, 1, 1.0) < 4.8);
        quadrants.insert((4.0 * heading / TAU) as usize);

        // Scaled, the shelf is 0.3 to 0.45 m below the top, and the floor 0.8 to 1.2 m.
        let (bottom, top) = (quantile(points, 2, 0.0), quantile(points, 2, 1.0));
        assert!(top - bottom < 1.3, "{}", view.name);
        let level = quantile(points, 2, 0.1) - bottom < 0.05;
        floors += usize::from(level && top - bottom > 0.75);

        let mut posed = transform(points, rotation_about_z(-heading));
        posed.retain(|point| point[2] > top - 0.55);
        let shelf_end = quantile(&posed, 1, 1.0);
        posed.retain(|point| point[2] > top - 0.2);
        if posed.len() > 50 {
            // Above the shelf there is only the wall: thin along y.
            let (back, front) = (quantile(&posed, 1, 0.1), quantile(&posed, 1, 0.9));
            assert!(front - back < 0.08, "{}", view.name);
            // The camera is on the shelf's side of the wall where the wall's y is negative.
            assert!(front > -0.3 || shelf_end - front > 0.3, "{}", view.name);
            walls += usize::from(front < -0.3);
        }
    }
    assert!(
        quadrants.len() == 4 && walls > 15 && floors > 30,
        "{walls} {floors}"
    );
}

#[test]
fn a_thin_mesh_still_gets_its_points() {
    let pole = "OFF\n6 2 0\n0 0 0\n1 0 0\n0 1 0\n0 0 100\n1 0 100\n0 1 100\n4 0 1 4 3\n4 0 2 5 3\n";
    let views = views_of(pole, 2).unwrap();
    assert!(views.len() == 9 && views.iter().all(|view| view.value.len() >= 100));

    let hair = pole.replace("100", "1000000");
    for (mesh, problem) in [(&hair[..], "too thin"), ("OFF\n1 0 0\n0 0 0\n", "no faces")] {
        let error = views_of(mesh, 1).unwrap_err().to_string();
        assert!(
            error.contains("desk_9999.off") && error.contains(problem),
            "{error}"
        );
    }
}
