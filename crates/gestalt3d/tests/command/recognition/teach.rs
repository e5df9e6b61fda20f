use std::{fs, path::Path};

use super::{Blocks, chair, labels, lines, points, save_points, table};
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
