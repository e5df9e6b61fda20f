use std::{fs, path::Path};

use gestalt3d::geometry::{random_rotation, transform};
use serde_json::Value;

use super::{Blocks, bookshelf, chair, labels, lines, points, save_points, table};
use crate::{assert_fails, gestalt3d, json};

/// Classes that no bundled model has. A small and a large step differ only in size.
fn part(class: &str, number: usize) -> Blocks {
    let length = 1.0 + 0.03 * number as f32;
    let step = |unit: f32| {
        vec![
            ([0.0; 3], [unit * length, unit, 0.2 * unit]),
            ([0.0; 3], [0.3 * unit, unit, 0.8 * unit]),
        ]
    };
    match class {
        "cross" => vec![
            ([-length, -0.1, -0.1], [2.0 * length, 0.2, 0.2]),
            ([-0.1, -1.0, -0.1], [0.2, 2.0, 0.2]),
        ],
        "large step" => step(2.0),
        _ => step(1.0),
    }
}

fn fill(folder: &Path, classes: &[&str], numbers: std::ops::Range<usize>) {
    for class in classes {
        for number in numbers.clone() {
            save_points(
                folder.join(format!("{class}/{number}.ply")),
                points(&part(class, number), 1500 + number),
            );
        }
    }
}

#[test]
fn a_taught_model_names_new_objects_by_shape_and_size_and_knows_its_limits() {
    let (folder, classes) = (
        tempfile::tempdir().unwrap(),
        ["cross", "large step", "small step"],
    );
    let [parts, new, model] =
        ["parts", "new", "parts.safetensors"].map(|name| folder.path().join(name));
    fill(&parts, &classes, 0..8);
    fill(&new, &classes, 8..9);
    save_points(new.join("z/chair.ply"), points(&chair(0.45, 0.5), 2000));
    let teach = |options: &[&str]| {
        json(
            gestalt3d("teach")
                .arg(&parts)
                .arg("-o")
                .arg(&model)
                .args(options),
        )
    };
    assert!(teach(&[])["accuracy"].as_f64().unwrap() < 90.0);
    assert_eq!(teach(&["--size"])["accuracy"], 100.0);

    let (answers, _) = lines(
        gestalt3d("classify").arg(&new).arg("--model").arg(&model),
        0,
    );
    assert_eq!(
        labels(&answers),
        ["cross", "large step", "small step", "unknown"]
    );
    assert_eq!(answers[3]["nearest"].as_array().unwrap().len(), 3);
    assert_eq!(
        json(gestalt3d("models").arg(&model))["expects"],
        "a shape at any pose, in the unit of its examples"
    );
}

#[test]
fn too_few_examples_write_nothing_and_a_bad_one_is_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let [parts, model] = ["parts", "parts.safetensors"].map(|name| folder.path().join(name));
    let teach = || {
        let mut command = gestalt3d("teach");
        command.arg(&parts).arg("-o").arg(&model);
        command
    };
    fill(&parts, &["cross"], 0..2);
    assert_fails(&mut teach(), 1, "two classes or more");
    save_points(
        parts.join("table/0.ply"),
        points(&table(1.0, 1.0, 0.7), 999),
    );
    assert_fails(&mut teach(), 1, "class `table` needs two");
    assert!(!model.exists());

    save_points(
        parts.join("table/1.ply"),
        points(&table(1.2, 1.0, 0.7), 999),
    );
    fs::write(parts.join("table/2.ply"), "ply\n").unwrap();
    let (taught, notes) = lines(&mut teach(), 1);
    assert!(taught[0]["examples"] == 4 && notes.contains("2.ply") && model.exists());
}

/// Teaches the `folder`'s `parts`, and classifies its `new`.
fn teach_and_ask(folder: &Path, options: &[&str]) -> (Value, Vec<Value>) {
    let [parts, new, model] = ["parts", "new", "m.safetensors"].map(|name| folder.join(name));
    let taught = json(
        gestalt3d("teach")
            .arg(parts)
            .arg("-o")
            .arg(&model)
            .args(options),
    );
    (
        taught,
        lines(gestalt3d("classify").arg(new).arg("--model").arg(model), 0).0,
    )
}

#[test]
fn copies_of_one_shape_give_no_accuracy_and_a_model_that_knows_others_of_its_kind() {
    let shapes = [
        ("chair", chair(0.45, 0.5), chair(0.5, 0.4)),
        ("table", table(1.6, 0.8, 0.7), table(1.2, 0.8, 0.6)),
    ];
    // Exact copies, and then ones that were sampled again and turned.
    for step in [0, 1] {
        let folder = tempfile::tempdir().unwrap();
        let save = |name: String, points| save_points(folder.path().join(name), points);
        for (class, taught, other) in &shapes {
            for copy in 0..3 {
                let sample = points(taught, 4000 + 1000 * step * copy);
                let turned = transform(&sample, random_rotation((step * copy) as u64));
                save(format!("parts/{class}/{copy}.ply"), turned);
            }
            save(format!("new/{class}.ply"), points(other, 2000));
        }
        save("new/z.ply".into(), points(&bookshelf(0.8, 1.8), 2000));
        let (taught, answers) = teach_and_ask(folder.path(), &[]);
        assert!(
            taught["accuracy"].is_null() && taught["classes"]["chair"]["distinct"] == 1,
            "{taught}"
        );
        assert_eq!(labels(&answers), ["chair", "table", "unknown"]);
        assert!(
            answers[0]["confidence"].as_f64().unwrap() < 0.97,
            "{answers:?}"
        );
    }
}

#[test]
fn a_second_copy_of_every_file_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: String, blocks| save_points(folder.path().join(name), points(&blocks, 2000));
    save("new/chair.ply".into(), chair(0.5, 0.6));
    let [once, twice] = ["a", "b"].map(|copy| {
        for (number, side) in [0.3, 0.5, 0.9].into_iter().enumerate() {
            save(
                format!("parts/chair/{number}{copy}.ply"),
                chair(side, 1.0 - side),
            );
            save(
                format!("parts/table/{number}{copy}.ply"),
                table(3.0 * side, 0.8, 0.7),
            );
        }
        teach_and_ask(folder.path(), &[])
    });
    assert_eq!(twice.0["classes"]["chair"]["distinct"], 3);
    assert_eq!(once.0["accuracy"], twice.0["accuracy"]);
    for key in ["confidence", "novelty"] {
        let [a, b] = [&once, &twice].map(|run| run.1[0][key].as_f64().unwrap());
        assert!((a - b).abs() < 1e-3, "{key}: {a} {b}");
    }
}

#[test]
fn a_size_that_no_example_comes_near_is_refused_and_size_alone_names_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: String, blocks: Blocks, unit: f32| {
        let scaled = points(&blocks, 2000)
            .into_iter()
            .map(|p| p.map(|x| unit * x));
        save_points(folder.path().join(name), scaled.collect())
    };
    for number in 0..4 {
        let side = 0.4 + 0.1 * number as f32;
        save(format!("parts/chair/{number}.ply"), chair(side, 0.5), 1.0);
        save(
            format!("parts/cross/{number}.ply"),
            part("cross", 8 * number),
            2.0,
        );
    }
    for (number, unit) in [1e-3, 0.1, 1.0, 3.0, 100.0, 1e3].into_iter().enumerate() {
        save(format!("new/{number}.ply"), chair(0.55, 0.5), unit);
    }
    let (_, answers) = teach_and_ask(folder.path(), &["--size"]);
    assert_eq!(
        labels(&answers),
        ["none", "none", "chair", "unknown", "none", "none"]
    );
    assert!(answers[0]["reason"].as_str().unwrap().contains("too small"));
    assert!(answers[5]["reason"].as_str().unwrap().contains("too large"));
}
