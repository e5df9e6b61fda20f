//! The committed results, weights and docs agree with each other and with the code.

use std::{env, fs};

use experiments::{cell::Cell, project::Project, record::Record, tables};
use serde_json::Value;

use crate::{Sandbox, checkout};

fn project() -> Project {
    Project { root: checkout() }
}

#[test]
fn the_results_page_is_up_to_date() {
    for (path, content) in tables::generated(&project()).unwrap() {
        let agrees = fs::read_to_string(&path).ok() == content;
        assert!(agrees, "{path:?}: run `cargo run -p experiments -- docs`");
    }
}

#[test]
fn recorded_cells_used_today_s_profiles_and_match_their_confusion() {
    let records = Record::read_all(&project().results()).unwrap();
    assert!(records.len() >= 3);
    for record in records {
        let cell = Cell::parse(&record.dataset, &record.method).unwrap();
        let settings = record.profile.settings(cell).with(&record.changes).unwrap();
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
    for method in ["voxnet", "orion", "learned"] {
        let record = Record::read(
            &project()
                .results()
                .join(format!("modelnet10/{method}.json")),
        )
        .unwrap();
        let row = readme
            .lines()
            .find(|line| line.starts_with(&format!("| `{method}`")))
            .unwrap();
        assert!(row.contains(&format!("| {:.1} |", record.value)), "{row}");
    }
}

/// Needs `../shared/data`.
#[test]
fn the_committed_weights_score_what_is_recorded() {
    let data = checkout().join("../shared/data");
    if !data.exists() {
        assert!(env::var_os("CI").is_none(), "CI needs ../shared/data");
        return eprintln!("skipped: needs ../shared/data");
    }
    for method in ["orion", "learned"] {
        let cell = format!("modelnet10/{method}");
        let record = Record::read(&project().results().join(format!("{cell}.json"))).unwrap();
        let sandbox = Sandbox::new();
        let output = sandbox
            .command("eval")
            .arg(project().weights(&cell))
            .args(["modelnet10", "--json", "--draws", "1", "--data"])
            .arg(&data)
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let scores: Value = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
        let expected = if method == "orion" {
            record.value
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
