use std::{fs, path::Path};

use gestalt3d::geometry::{random_rotation, rotation_about_z, transform};
use gestalt3d::{BUNDLED, Cloud, Shape};
use gestalt3d_datasets::{Dataset, Search, Split};
use serde_json::Value;

use super::{bookshelf, chair, labels, lines, points, save, save_points, shared, table};
use crate::{assert_fails, gestalt3d, input, json};

/// At a pose, place and unit that follow from the `seed`.
fn moved(points: &[[f32; 3]], seed: u64) -> Cloud {
    let unit = 10_f64.powi((seed % 7) as i32 - 3);
    let turned = transform(points, random_rotation(seed)).into_iter();
    let placed = turned.map(|point| point.map(|x| unit * (f64::from(x) + seed as f64)));
    Cloud::new(&Vec::from_iter(placed)).unwrap()
}

/// Needs `../shared/samples`.
#[test]
fn the_sample_meshes_are_named() {
    let Some(folder) = shared("samples/modelnet") else {
        return;
    };
    let (answers, _) = lines(gestalt3d("classify").arg(&folder).args(["--up", "z"]), 0);
    assert_eq!(
        labels(&answers),
        ["bathtub", "chair", "monitor", "table", "toilet"]
    );
}

/// Needs `../shared/data`.
#[test]
fn the_default_model_scores_what_it_states() {
    let Some(data) = shared("data") else { return };
    let folder = tempfile::tempdir().unwrap();
    let source = Search::new(&data)
        .find_local(Dataset::ModelNet40)
        .unwrap()
        .unwrap();
    let objects = source.read(|shape| match shape {
        Shape::Cloud(cloud) => Ok(cloud),
        Shape::Mesh(_) => Err("a mesh"),
    });
    let test = Vec::from_iter(
        objects
            .unwrap()
            .into_iter()
            .filter(|object| object.split == Split::Test),
    );
    for (object, seed) in test.iter().zip(0..) {
        save(
            folder.path().join(format!("{seed:04}.ply")),
            &moved(object.value.points(), seed),
        );
    }
    let (answers, _) = lines(gestalt3d("classify").arg(folder.path()), 0);
    let right = labels(&answers)
        .into_iter()
        .zip(&test)
        .filter(|(label, object)| *label == object.class);
    let accuracy = 100.0 * right.count() as f64 / test.len() as f64;
    let stated = json(gestalt3d("models").arg("everyday"))["accuracy"]
        .as_f64()
        .unwrap();
    assert!((accuracy - stated).abs() < 0.5, "{accuracy} {stated}");
}

#[test]
fn furniture_made_of_boxes_is_named_at_any_pose_unit_and_density() {
    let (folder, mut expected) = (tempfile::tempdir().unwrap(), Vec::new());
    for (name, blocks) in [
        ("table", table(1.4, 0.8, 0.7)),
        ("chair", chair(0.45, 0.5)),
        ("bookshelf", bookshelf(0.9, 1.8)),
    ] {
        for count in [700, 10_000, 200_000] {
            let mut points = points(&blocks, count);
            points.push([900.0; 3]);
            save(
                folder.path().join(format!("{}.ply", expected.len())),
                &moved(&points, expected.len() as u64),
            );
            expected.push(name);
        }
    }
    let run = |threads| {
        lines(
            gestalt3d("classify")
                .arg(folder.path())
                .args(["--threads", threads]),
            0,
        )
        .0
    };
    let answers = run("1");
    assert_eq!(labels(&answers), expected);
    assert_eq!(answers, run("3"));
    let scores = answers[0]["scores"].as_object().unwrap();
    assert_eq!(
        (scores.len(), &scores["table"]),
        (44, &answers[0]["confidence"])
    );
    assert!((scores.values().filter_map(Value::as_f64).sum::<f64>() - 1.0).abs() < 1e-4);
}

#[test]
fn a_bad_file_is_reported_and_a_degenerate_one_gets_a_reason() {
    let folder = tempfile::tempdir().unwrap();
    let good = save_points(
        folder.path().join("chair.ply"),
        points(&chair(0.45, 0.5), 2000),
    );
    let files = [
        "cut-short.ply",
        "degenerate-plane.xyz",
        "degenerate-line.xyz",
        "degenerate-one-point-repeated.xyz",
        "absent.ply",
    ];
    let (answers, notes) = lines(gestalt3d("classify").args(files.map(input)).arg(good), 1);
    assert_eq!(labels(&answers), ["none", "none", "none", "chair"]);
    for (answer, reason) in answers.iter().zip(["too flat", "too flat", "too small"]) {
        assert!(
            answer["reason"].as_str().unwrap().starts_with(reason),
            "{answer}"
        );
    }
    assert!(
        ["cut-short.ply", "absent.ply", "2 of 6"]
            .iter()
            .all(|word| notes.contains(word)),
        "{notes}"
    );
}

#[test]
fn upright_models_take_a_vertical_and_orion_follows_a_turn() {
    let (folder, chair) = (
        tempfile::tempdir().unwrap(),
        points(&chair(0.45, 0.5), 20_000),
    );
    let answer = |degrees: f32, up: &str| {
        let turned = transform(&chair, rotation_about_z(degrees.to_radians())).into_iter();
        let points = turned.map(|[x, y, z]| if up == "z" { [x, y, z] } else { [x, -z, y] });
        let file = save_points(folder.path().join("chair.ply"), points.collect());
        json(
            gestalt3d("classify")
                .arg(file)
                .args(["--model", "orion", "--up", up]),
        )
    };
    let heading = |answer: Value| answer["heading_degrees"].as_f64().unwrap();
    let turn = heading(answer(100.0, "z")) - heading(answer(0.0, "z"));
    assert!((turn.rem_euclid(360.0) - 100.0).abs() < 15.0, "{turn}");
    assert_eq!(answer(0.0, "-y")["label"], "chair");
}

#[test]
fn views_in_their_own_frames_give_one_answer() {
    let (folder, chair) = (
        tempfile::tempdir().unwrap(),
        points(&chair(0.45, 0.5), 4000),
    );
    for seed in 0..3 {
        let seen = gestalt3d::geometry::Damage::OneSide
            .apply(&Cloud::new(&chair).unwrap(), seed)
            .unwrap();
        save(
            folder.path().join(format!("{seed}.ply")),
            &moved(seen.points(), seed),
        );
    }
    let views = || {
        let mut command = gestalt3d("classify");
        command
            .arg(folder.path())
            .arg(input("degenerate-line.xyz"))
            .arg("--views");
        command
    };
    let answer = json(&mut views());
    assert_eq!(
        (&answer["label"], answer["views"].as_array().unwrap().len()),
        (&"chair".into(), 3)
    );
    assert_fails(views().args(["--model", "orion"]), 1, "is a voxel network");
}

/// Needs `../shared/samples`.
#[test]
fn street_takes_metres_with_or_without_intensity() {
    let Some(folder) = shared("samples/pcl") else {
        return;
    };
    let (scratch, car) = (
        tempfile::tempdir().unwrap(),
        super::read_cloud(&folder.join("car6.pcd")),
    );
    let answer = |unit: f32| {
        let file = save_points(
            scratch.path().join("car.ply"),
            car.points().iter().map(|p| p.map(|x| unit * x)).collect(),
        );
        json(gestalt3d("classify").arg(file).args(["--model", "street"]))
    };
    assert!(answer(1.0)["label"].is_string());
    // No car is 40 cm or 40 m long.
    for unit in [0.1, 10.0] {
        assert!(
            ["unknown", "none"].contains(&labels(&[answer(unit)])[0]),
            "{unit}"
        );
    }
    assert!(
        answer(1000.0)["reason"]
            .as_str()
            .unwrap()
            .contains("metres")
    );
}

#[test]
fn models_are_listed_and_wrong_ones_refused() {
    let (models, _) = lines(&mut gestalt3d("models"), 0);
    assert_eq!(models.len(), BUNDLED.len());
    assert!(
        models
            .iter()
            .all(|model| model["accuracy"].is_f64() && model["terms"] != "")
    );
    let files =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../models/models")).unwrap();
    assert!(
        files
            .map(|file| file.unwrap().metadata().unwrap().len())
            .sum::<u64>()
            < 9_000_000
    );

    let shape = input("points-only.obj");
    for (model, cause) in [
        ("sofas".into(), "the bundled ones are everyday"),
        ("cars".into(), "use it with `detect`"),
        (input("web-page.ply"), "web-page.ply"),
    ] {
        assert_fails(
            gestalt3d("classify")
                .arg(&shape)
                .arg("--model")
                .arg::<std::path::PathBuf>(model),
            1,
            cause,
        );
    }
    assert_fails(
        gestalt3d("classify").arg(&shape).args(["--up", "0,0,0"]),
        2,
        "expected an axis",
    );
}
