//! No score comes from training data, and no run takes the place of another.

use std::fs;

use experiments::{catalog::profile::Profile, results::record::Record};
use gestalt3d_models::Model;

use crate::{Sandbox, checkout};

const TRAIN: &str = "train mine --method l-esf --set points=64 --set pairs=32 --set pair_widths=4,4 \
    --set classifier=4 --set draws=1 --set samples=64 -o";

/// No two are alike.
fn wedge(number: usize) -> String {
    let (long, high) = (2 + number, 2 + number % 3);
    format!(
        "OFF\n4 4 0\n0 0 0\n9 0 0\n0 {long} 0\n0 0 {high}\n3 0 1 2\n3 0 1 3\n3 0 2 3\n3 1 2 3\n"
    )
}

/// Ten loose shapes in each of two classes.
fn with_loose_shapes() -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 0..20 {
        sandbox.write(
            &format!("mine/{}/{number:02}.off", ["a", "b"][number / 10]),
            wedge(number),
        );
    }
    sandbox
}

fn copy_in(sandbox: &Sandbox, file: &str) -> Vec<u8> {
    let bytes = fs::read(checkout().join(file)).unwrap();
    sandbox.write(file, &bytes);
    bytes
}

#[test]
fn eval_never_scores_the_shapes_that_train_used() {
    let sandbox = with_loose_shapes();
    sandbox.run(&format!("{TRAIN} m.safetensors"));
    sandbox.fails("eval m.safetensors mine", 1, &["learned from"]);
    // Under any name, in any folder.
    sandbox.write("other/a/test/copy.off", wedge(3));
    sandbox.write("other/b/copy.off", wedge(12));
    sandbox.write("other/b/new.off", wedge(30));
    let printed = sandbox.run("eval m.safetensors other");
    assert!(
        printed.contains("new.off") && printed.contains("on 1 objects"),
        "{printed}"
    );

    // An older model lists no shapes, but names its folder.
    let mut model = Model::load(&sandbox.path("m.safetensors")).unwrap();
    model.provenance.seen.clear();
    model.save(&sandbox.path("old.safetensors")).unwrap();
    sandbox.fails("eval old.safetensors mine", 1, &["learned from"]);
    sandbox.write("mine/a/test/new.off", wedge(31));
    assert!(
        sandbox
            .run("eval old.safetensors mine")
            .contains("on 1 objects")
    );
}

#[test]
fn the_test_folder_changes_nothing_in_a_model_but_its_score() {
    let [first, second] = [40, 60].map(|number| {
        let sandbox = with_loose_shapes();
        sandbox.write("mine/a/test/1.off", wedge(number));
        sandbox.write("mine/b/test/2.off", wedge(number / 2 + 1));
        sandbox.write("mine/b/test/copy.off", wedge(15));
        let printed = sandbox.run(&format!("{TRAIN} m.safetensors"));
        for words in [
            "trained on 18 objects",
            "calibrated on 2 more",
            "on the 2 held out",
        ] {
            assert!(printed.contains(words), "{printed}");
        }
        Model::load(&sandbox.path("m.safetensors")).unwrap()
    });
    assert!(first.calibration().known.is_some());
    assert_eq!(first.calibration(), second.calibration());
    assert!(first.weights() == second.weights());
}

#[test]
fn a_model_is_not_scored_on_a_dataset_that_it_may_have_seen() {
    let sandbox = Sandbox::new();
    copy_in(&sandbox, "crates/models/models/street.safetensors");
    copy_in(&sandbox, "crates/models/models/modelnet40.safetensors");
    for street in [
        "street",
        "sydney/patch-graph.bundled",
        "crates/models/models/street.safetensors",
    ] {
        sandbox.fails(&format!("eval {street} sydney"), 1, &["every fold"]);
    }
    sandbox.write("ModelNet10/bed/test/1.off", wedge(0));
    for dataset in ["modelnet10", "modelnet10-views", "ModelNet10"] {
        sandbox.fails(&format!("eval modelnet40 {dataset}"), 1, &["may be among"]);
    }
}

#[test]
fn rescoring_street_trains_nothing() {
    let (sandbox, result) = (
        Sandbox::new(),
        "docs/results/sydney/patch-graph.bundled.json",
    );
    let weights = copy_in(&sandbox, "crates/models/models/street.safetensors");
    copy_in(&sandbox, result);
    // There is no data here to train on.
    sandbox.run("run sydney/patch-graph.bundled --rescore --record");
    assert!(sandbox.read("crates/models/models/street.safetensors") == weights);
    let [before, after] =
        [checkout().join(result), sandbox.path(result)].map(|path| Record::read(&path).unwrap());
    assert_eq!(before, after);
}

#[test]
fn only_a_named_run_at_its_full_budget_is_recorded_under_its_name() {
    let sandbox = Sandbox::new();
    let mut larger = Record::read(&checkout().join("docs/results/modelnet10/orion.json")).unwrap();
    larger.profile = Profile::Paper;
    larger.trials.truncate(1);
    larger.trials.extend_from_within(..);
    larger
        .write(&sandbox.path("docs/results/modelnet10/orion.json"))
        .unwrap();
    for (run, words) in [
        ("kitti/orion --profile quick", "a quick run"),
        ("sydney/patch-graph.bundled --profile quick", "a quick run"),
        ("bundled --profile quick", "a quick run"),
        (
            "modelnet40/patch-graph --variant bundled --set samples=64",
            "a named run",
        ),
        ("modelnet10/orion", "larger profile"),
        ("modelnet10/orion --rescore", "mean of 2 trainings"),
    ] {
        sandbox.fails(&format!("run {run} --record"), 2, &[words]);
    }
    assert!(!sandbox.path("runs").exists() && !sandbox.path("crates").exists());
}

#[test]
fn no_output_replaces_an_input_or_a_file_of_another_kind() {
    let sandbox = with_loose_shapes();
    sandbox.write("notes", "mine");
    for command in [TRAIN, "report -o"] {
        for file in ["notes", "mine/a/00.off"] {
            let before = sandbox.read(file);
            sandbox.fails(&format!("{command} {file}"), 1, &[file]);
            assert_eq!(sandbox.read(file), before);
        }
    }
}
