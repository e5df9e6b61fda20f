//! Real things on a table, and things that are no object.

use gestalt3d::geometry::{Capture, Point, random_rotation, transform};
use gestalt3d::{Classifier, Cloud, Contents, Mesh};
use gestalt3d_datasets::household_thing;

use super::{labels, lines, mesh, save, save_points, shared};
use crate::{gestalt3d, json};

/// Evenly spread from −1 to 1 along each axis.
fn scattered(count: u64) -> impl Iterator<Item = Point> {
    (0..count).map(|seed| [0, 1, 2].map(|axis| random_rotation(3 * seed + axis)[0][0]))
}

/// Needs `../shared/samples`.
#[test]
fn the_milk_scene_has_a_box_and_two_bottles() {
    let Some(folder) = shared("samples/pcl") else {
        return;
    };
    let scene = folder.join("milk_cartoon_all_small_clorox.pcd");
    let (mut objects, _) = lines(gestalt3d("classify").arg(scene).arg("--scene"), 0);
    assert!(!labels(&objects).contains(&"sofa"));
    objects.retain(|object| {
        object["size"][0].as_f64() < Some(0.2) && object["points"].as_u64() > Some(5000)
    });
    let mut names = labels(&objects);
    names.sort();
    assert_eq!(names, ["bottle", "bottle", "box"]);
    assert_eq!(
        json(gestalt3d("classify").arg(folder.join("milk.pcd")))["label"],
        "box"
    );
}

#[test]
fn the_same_points_are_a_ball_from_one_side_and_a_bowl_from_the_other() {
    let folder = tempfile::tempdir().unwrap();
    let disc = Vec::from_iter(scattered(3000).filter(|[x, y, _]| x * x + y * y < 0.94));
    for (name, sign) in [("ball", -1.0), ("bowl", 1.0)] {
        for unit in [0.06, 60.0] {
            let place = |&[x, y, _]: &Point| {
                [x, y, 12.0 + sign * (1.0 - x * x - y * y).sqrt()].map(|x| unit * x)
            };
            let file = save_points(
                folder.path().join("view.ply"),
                disc.iter().map(place).collect(),
            );
            assert_eq!(json(gestalt3d("classify").arg(file))["label"], name);
        }
    }
}

#[test]
fn a_mask_that_is_off_to_one_side_still_gives_a_ball() {
    let folder = tempfile::tempdir().unwrap();
    let mask = scattered(3000).filter(|[x, y, _]| x * x + y * y < 1.0);
    let seen = mask.map(|[x, y, _]| {
        let x = x + 0.2;
        let (squared, wall) = (1.0 - x * x - y * y, 14.5);
        let z = if squared > 0.0 {
            12.0 - squared.sqrt()
        } else {
            wall
        };
        [x * z / 12.0, y * z / 12.0, z]
    });
    let file = save_points(folder.path().join("view.ply"), seen.collect());
    assert_eq!(json(gestalt3d("classify").arg(file))["label"], "ball");
}

#[test]
fn every_bundled_classifier_rejects_noise_and_a_rough_patch_of_ground() {
    let patch = scattered(900)
        .map(|[x, y, z]| [2.0 * x, 1.6 * y, 0.03 * z])
        .collect();
    let ball = Vec::from_iter(scattered(2700))
        .chunks(3)
        .map(|three| [0, 1, 2].map(|i| three.iter().map(|point| point[i]).sum()))
        .collect();
    let clouds = [patch, ball, scattered(900).collect()]
        .map(|points| Cloud::from_points(points).unwrap().into());
    for model in ["everyday", "modelnet40", "furniture", "street", "orion"] {
        let classifier = Classifier::bundled(model).unwrap();
        for (number, cloud) in clouds.iter().enumerate() {
            let answer = classifier.classify(cloud).unwrap();
            assert!(
                answer.is_unknown(),
                "{model} {number}: {} {:?}",
                answer.label,
                answer.novelty
            );
        }
    }
}

#[test]
fn one_mesh_a_class_teaches_the_parts_views_and_their_sizes_in_another_unit() {
    let folder = tempfile::tempdir().unwrap();
    let [parts, views, model] =
        ["parts", "views", "parts.safetensors"].map(|name| folder.path().join(name));
    let scaled = |mesh: &Mesh, unit: f32| {
        let vertices = transform(
            mesh.vertices(),
            [[unit, 0.0, 0.0], [0.0, unit, 0.0], [0.0, 0.0, unit]],
        );
        Mesh::new(&vertices, mesh.triangles().to_vec()).unwrap()
    };
    let (block, cup) = (
        mesh(&vec![([0.0; 3], [1.0, 2.0, 2.6])]),
        household_thing("cup", 1).unwrap(),
    );
    let mut expected = Vec::new();
    for (name, millimetres) in [
        ("cup", scaled(&cup, 40.0)),
        ("large", scaled(&block, 80.0)),
        ("small", scaled(&block, 35.0)),
    ] {
        std::fs::create_dir_all(parts.join(name)).unwrap();
        Contents::from(&millimetres)
            .write(parts.join(name).join("part.ply"))
            .unwrap();
        for seed in 0..8 {
            let capture = Capture {
                pose: random_rotation(seed),
                elevation: 0.7,
                points: 2000,
            };
            save(
                views.join(format!("{name}{seed}.pcd")),
                &capture.of(&scaled(&millimetres, 0.001), seed).unwrap(),
            );
            expected.push(name);
        }
    }
    let taught = json(gestalt3d("teach").arg(&parts).arg("-o").arg(&model));
    assert!(
        taught["accuracy"].is_null() && taught["classes"]["cup"]["views"].as_u64() > Some(300),
        "{taught}"
    );
    let answers = |folder| {
        lines(
            gestalt3d("classify").arg(folder).arg("--model").arg(&model),
            0,
        )
        .0
    };
    let seen = answers(&views);
    let right = labels(&seen)
        .into_iter()
        .zip(expected)
        .filter(|(label, name)| label == name);
    assert!(right.count() >= 21, "{:?}", labels(&seen));
    assert_eq!(labels(&answers(&parts.join("cup"))), ["cup"]);
}
