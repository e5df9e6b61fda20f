//! The committed results, weights and docs agree with each other and with the code.

use std::fs;

use experiments::{
    catalog::{
        named,
        plan::{Choices, Plan},
    },
    report::page,
    results::{project::Project, record::Record, store::Results},
};
use serde_json::Value;

use crate::{Sandbox, checkout, shared_data};

fn project() -> Project {
    Project { root: checkout() }
}

#[test]
fn the_results_page_is_up_to_date() {
    for (path, content) in page::generated(&project()).unwrap() {
        let agrees = fs::read_to_string(&path).ok() == content;
        assert!(agrees, "{path:?}: run `cargo run -p experiments -- docs`");
    }
}

#[test]
fn recorded_cells_used_today_s_profiles_and_match_their_confusion() {
    let records = Results::read_recorded(&project()).unwrap().recorded;
    assert!(records.len() >= 3);
    for record in records {
        let cell = record.name();
        let choices = Choices {
            profile: record.profile,
            changes: Vec::new(),
            variant: None,
            seeds: None,
        };
        let Plan {
            settings, changes, ..
        } = Plan::new(*named::find(&cell).unwrap(), &choices).unwrap();
        assert_eq!(changes, record.changes, "{cell}");
        assert_eq!(
            serde_json::to_value(settings).unwrap(),
            record.settings,
            "{cell}"
        );
        if !record.metric.starts_with("accuracy") {
            let mean =
                record.trials.iter().map(|t| t.value).sum::<f64>() / record.trials.len() as f64;
            assert!((mean - record.value).abs() < 1e-9, "{cell}");
            continue;
        }
        let right: u64 = record
            .confusion
            .iter()
            .enumerate()
            .map(|(class, row)| row[class])
            .sum();
        let all: u64 = record.confusion.iter().flatten().sum();
        assert!(
            (100.0 * right as f64 / all as f64 - record.value).abs() < 1e-9,
            "{cell}"
        );
    }
}

#[test]
fn the_readme_repeats_the_recorded_figures() {
    let readme = fs::read_to_string(checkout().join("README.md")).unwrap();
    let columns = ["modelnet10", "modelnet40", "sydney", "modelnet10-views"];
    for method in ["voxnet", "orion", "learned", "patch-graph"] {
        let start = format!("| `{method}`");
        let row = readme
            .lines()
            .find(|line| line.starts_with(&start))
            .unwrap();
        let cells = Vec::from_iter(row.split('|').skip(2));
        for (column, dataset) in columns.into_iter().enumerate() {
            let path = project().results().join(format!("{dataset}/{method}.json"));
            let expected = path
                .exists()
                .then(|| format!("{:.1}", Record::read(&path).unwrap().value));
            assert_eq!(
                cells[column].split_whitespace().next(),
                expected.as_deref(),
                "{row}"
            );
        }
    }
}

/// Needs `../shared/data`.
#[test]
fn the_committed_weights_score_what_is_recorded() {
    let Some(data) = shared_data() else { return };
    for (dataset, method, rotate) in [
        ("modelnet10", "orion", "none"),
        ("modelnet10", "learned", "none"),
        ("modelnet40", "patch-graph", "so3"),
    ] {
        let cell = format!("{dataset}/{method}");
        let record = Record::read(&project().results().join(format!("{cell}.json"))).unwrap();
        let sandbox = Sandbox::new();
        let output = sandbox
            .command("eval")
            .arg(project().weights(named::find(&cell).unwrap()).unwrap())
            .args([
                dataset, "--rotate", rotate, "--json", "--draws", "1", "--data",
            ])
            .arg(&data)
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let scores: Value = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
        let expected = if method == "orion" {
            record.trials[0].value
        } else {
            record.passes[0]
        };
        // Another CPU's rounding may tip an object or two.
        assert!(
            (scores["value"].as_f64().unwrap() - expected).abs() < 0.35,
            "{cell}: {scores}"
        );
    }
}

/// Needs `../shared/data`.
#[test]
fn the_bundled_detector_scores_what_is_recorded_and_a_new_one_trains() {
    let Some(data) = shared_data() else { return };
    let (sandbox, result) = (Sandbox::new(), "docs/results/kitti/orion.json");
    for file in [result, "crates/models/models/cars.safetensors"] {
        sandbox.write(file, fs::read(checkout().join(file)).unwrap());
    }
    for run in [
        "kitti/orion --rescore --record",
        "kitti/orion.plain --set samples=12800",
    ] {
        let mut command = sandbox.command(&format!("run {run}"));
        assert!(
            command.arg("--data").arg(&data).status().unwrap().success(),
            "{run}"
        );
    }
    let recorded = Record::read(&checkout().join(result)).unwrap().value;
    assert!(sandbox.read(result) != fs::read(checkout().join(result)).unwrap());
    assert!((Record::read(&sandbox.path(result)).unwrap().value - recorded).abs() < 1.0);
    assert!(sandbox.result("runs/kitti/orion.cpu.plain").value > 5.0);
}
