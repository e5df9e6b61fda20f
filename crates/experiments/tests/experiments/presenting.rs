//! The tables, the page, the exports and the report, on made-up results.

use std::fs;

use experiments::catalog::profile::Profile;
use experiments::results::{
    marks::Marks,
    record::{FilterShares, Mistake, Record},
};

use crate::{Sandbox, checkout};

/// A result of `run` on 100 objects, wrong on the first `wrong` of them.
fn made_up(run: &str, wrong: usize) -> Record {
    let mut record = Record::read(&checkout().join("docs/results/modelnet10/orion.json")).unwrap();
    let (dataset, stem) = run.split_once('/').unwrap();
    let (method, variant) = stem.split_once('.').unzip();
    (record.dataset, record.method) = (dataset.into(), method.unwrap_or(stem).into());
    record.variant = variant.map(String::from);
    record.value = 100.0 - wrong as f64;
    record.seeds = [(0, record.value)].into();
    record.data.scored = 100;
    record.curves.clear();
    record.marks.clear();
    let mistake = |number| Mistake {
        name: format!("object{number}"),
        class: 0,
        predicted: 1,
    };
    record.mistakes = (0..wrong).map(mistake).collect();
    record
}

fn with_curve(run: &str, key: &str, points: &[(f64, f64)]) -> Record {
    Record {
        curves: [(key.into(), points.into())].into(),
        ..made_up(run, 10)
    }
}

fn keep(sandbox: &Sandbox, folder: &str, records: impl IntoIterator<Item = Record>) {
    for record in records {
        let name = format!("{folder}/{}/{}.json", record.dataset, record.stem());
        record.write(&sandbox.path(&name)).unwrap();
    }
}

fn recording(records: impl IntoIterator<Item = Record>) -> Sandbox {
    let sandbox = Sandbox::new();
    keep(&sandbox, "docs/results", records);
    sandbox
}

fn report(sandbox: &Sandbox) -> String {
    sandbox.run("report");
    String::from_utf8(sandbox.read("runs/report.html")).unwrap()
}

/// Padding aside.
#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    let squeezed = Vec::from_iter(text.split_whitespace()).join(" ");
    for phrase in phrases {
        assert!(squeezed.contains(phrase), "no `{phrase}` in\n{text}");
    }
}

#[test]
fn a_missing_result_has_its_reason_and_its_command() {
    let sandbox = recording([
        made_up("modelnet10-views/orion", 20),
        made_up("modelnet10/learned", 9),
    ]);
    assert_says(
        &sandbox.run("tables"),
        &[
            "| orion | 75.4 | not run | we lack SUN RGB-D's files |",
            "we lack the authors' aligned set. `experiments run modelnet40-aligned/orion-no-bn ",
            "no result is recorded. `experiments run orion-analysis`",
            "lacks some of what is shown here. `experiments run modelnet10/learned`",
            "Not judged: ORION beats VoxNet on single views. `modelnet10-views/voxnet` is not run.",
        ],
    );
    sandbox.fails("tables table9", 2, &["orion-1"]);
}

#[test]
fn figures_and_claims_are_judged_by_their_intervals() {
    let seeds = |run, wrong, [a, b, c]: [f64; 3]| Record {
        seeds: [(0, a), (1, b), (2, c)].into(),
        ..made_up(run, wrong)
    };
    let sandbox = recording([
        seeds("sydney/voxnet", 28, [70.0, 72.0, 74.0]),
        seeds("sydney/orion", 25, [73.0, 75.0, 77.0]),
        made_up("modelnet10/voxnet", 20),
        made_up("modelnet10/orion", 10),
        made_up("modelnet40/voxnet", 5),
        made_up("modelnet40/orion", 20),
        Record {
            profile: Profile::Quick,
            ..made_up("modelnet40/orion-deep", 30)
        },
    ]);
    // Wilson's intervals are 82.56 to 94.48 for 90, and 71.12 to 86.66 for 80. With φ = 0.625, the
    // lead's runs from 10 - 6.14 to 10 + 7.02. Over Sydney's seeds, Student's interval is
    // ± 4.97. With Wilson's 62.51 to 79.86 for 72, that makes 72 - 10.71 to 72 + 9.30. With 65.70 to 82.45
    // for 75 and φ = 0.900, the lead's runs from 3 - √(4.09² + 2 · 4.97²) to 3 + √(4.28² + 2 · 4.97²).
    assert_says(
        &sandbox.run("tables orion-1 orion-2"),
        &[
            "| voxnet | 72.0 | 72.0 (61.3 to 81.3) | +0.0, within the interval | ± 2.0 over 3 seeds",
            "| orion | 93.8 | 90.0 (82.6 to 94.5) | −3.8, within the interval |",
            "| 80.0 (71.1 to 86.7) | −12.0, falls short |",
            "| voxnet | 85.9 | 95.0 (88.8 to 97.8) | +9.1, exceeds it",
            "Held: ORION beats VoxNet on ModelNet10. 90.0 against 80.0, a difference of +10.0 (+3.9 to +17.0).",
            "Not confirmed: ORION beats VoxNet on Sydney. 75.0 against 72.0, a difference of +3.0 (−5.1 to +11.2).",
            "Did not hold: ORION beats VoxNet on ModelNet40. 80.0 against 95.0",
            "Not judged: Four convolutions beat two.",
            "short run of",
        ],
    );
}

#[test]
fn a_curve_is_judged_at_its_worst_level() {
    for (key, learned, verdict) in [
        (
            "occlusion",
            55.0,
            "Not confirmed: Learned keeps the classical robustness to occlusion",
        ),
        (
            "occlusion",
            20.0,
            "Did not hold: Learned keeps the classical robustness to occlusion",
        ),
        (
            "noise",
            20.0,
            "Held: Learned is less robust to noise. It fares worst at 5%, beside `esf`: 20.0 against 60.0",
        ),
        ("noise", 55.0, "Not confirmed: Learned is less robust"),
        ("noise", 70.0, "Not confirmed: Learned is less robust"),
        ("rotation", 88.0, "Not confirmed: Learned is invariant"),
        ("rotation", 50.0, "Did not hold: Learned is invariant"),
    ] {
        let runs = [
            ("shot", 30.0),
            ("esf", 60.0),
            ("shot-esf", 50.0),
            ("learned", learned),
        ];
        let records = runs.map(|(method, last)| {
            with_curve(
                &format!("modelnet10/{method}"),
                key,
                &[(0.0, 90.0), (5.0, last)],
            )
        });
        assert_says(&recording(records).run("tables robustness"), &[verdict]);
    }
}

#[test]
fn comparisons_on_the_same_objects_or_frames_are_paired() {
    // 100 of 1,000 objects fail at both levels. Alone, each score is 87.98 to 91.71, and φ = 0.9944.
    let mut learned = with_curve(
        "modelnet10/learned",
        "rotation",
        &[(0.0, 90.0), (90.0, 90.0)],
    );
    learned.data.scored = 1000;
    let unpaired = recording([learned.clone()]).run("tables robustness");
    assert_says(
        &unpaired,
        &[
            "Not confirmed: Learned is invariant",
            "(−2.6 to +2.6, unpaired)",
        ],
    );
    let marks = Marks::new(
        &Vec::from_iter((0..1000).map(|i| usize::from(i < 100))),
        &[0; 1000],
    );
    learned.marks.insert("rotation".into(), vec![marks; 2]);
    let paired = recording([learned]).run("tables robustness");
    assert_says(&paired, &["Held: Learned is invariant", "(−0.4 to +0.4)"]);

    // Two detectors swing widely with the frames, but one is always a point ahead.
    let detector = |run, wrong, least: f64| Record {
        resamples: Vec::from_iter((0..40).map(|i| least + f64::from(i))),
        mistakes: Vec::new(),
        ..made_up(run, wrong)
    };
    let detectors = [
        detector("kitti/orion.plain", 19, 56.0),
        detector("kitti/orion.search", 20, 55.0),
    ];
    assert_says(
        &recording(detectors).run("tables kitti"),
        &[
            "Held: The detector's own heading does as well as a search. 81.0 against 80.0, a difference of +1.0 (+1.0 to +1.0)",
        ],
    );
}

#[test]
fn a_published_class_mean_stands_beside_our_class_mean() {
    let mut voxnet = made_up("modelnet40/voxnet", 14);
    voxnet.confusion = vec![vec![72, 8], vec![6, 14]];
    voxnet.secondary.insert("class_mean".into(), 80.0);
    // 1.96 √(0.9 · 0.1 / 80 + 0.7 · 0.3 / 20) / 2 = 0.1057
    assert_says(
        &recording([voxnet]).run("tables orion-2"),
        &[
            "| voxnet, class mean | 83.0 | 80.0 (69.4 to 90.6) | −3.0,",
            "| voxnet | 85.9 | 86.0 ",
        ],
    );
}

#[test]
fn the_bare_command_gives_four_tables_a_screen_each_and_the_pages_open_with_what_was_reproduced() {
    let sandbox = recording(Record::read_all(&checkout().join("docs/results")).unwrap());
    let printed = sandbox.run("");
    let tables = Vec::from_iter(printed.split("\n== "));
    assert_eq!(tables.len(), 4);
    for (table, name) in
        tables
            .into_iter()
            .zip(["(orion-1)", "(orion-2)", "(learned-1)", "(beyond)"])
    {
        assert!(
            table.contains(name) && table.lines().count() <= 40,
            "{table}"
        );
    }
    sandbox.run("docs");
    let page = fs::read_to_string(sandbox.path("docs/results.md")).unwrap();
    assert!(page.starts_with("# Results\n\n## What was reproduced\n"));
    let opening = page.split("\n## ").nth(1).unwrap();
    assert_says(opening, &["| `orion-1` | modelnet10 | orion | 93.8 |"]);
    assert!(
        report(&sandbox)
            .split("<h2")
            .nth(1)
            .unwrap()
            .contains("<td>93.8</td>")
    );
}

#[test]
fn the_analysis_counts_disagreements_and_leading_filters() {
    let mut orion = made_up("modelnet10/orion.gamma50", 10);
    orion.mistakes[0].predicted = 2;
    orion.mistakes[1].name = "another".into();
    let filters = Some(FilterShares {
        class: "chair".into(),
        before: vec![vec![1.0, 0.0], vec![1.0, 0.0]],
        after: vec![vec![1.0, 0.0], vec![0.0, 1.0]],
    });
    let continued = Record {
        filters,
        ..made_up("modelnet10/orion.from-voxnet", 10)
    };
    let sandbox = recording([orion, continued, made_up("modelnet10/voxnet.study", 12)]);
    assert_says(
        &report(&sandbox),
        &[
            "disagree on 5 of 100 objects. The first is right on 1 of them, the second on 3, and neither on 1.",
            "disagree: 5 of 5",
            "<b>Held:</b> ORION gives different rotations",
            "1 before, 2 after",
            "by 0% before and 50% after",
        ],
    );
}

#[test]
fn the_user_s_runs_stand_beside_the_recorded_ones_and_stay_out_of_the_docs() {
    let sandbox = recording([made_up("modelnet10/orion", 10)]);
    let changed = Record {
        changes: vec!["batch=8".into()],
        ..made_up("modelnet10/voxnet", 44)
    };
    keep(&sandbox, "runs", [made_up("modelnet10/orion", 33), changed]);
    let printed = sandbox.run("");
    assert_says(
        &printed,
        &[
            "(82.6 to 94.5) | 67.0 (cpu) |",
            "| modelnet10/voxnet (batch=8) | cpu | 56.0",
        ],
    );
    assert!(!printed.contains("56.0 (cpu)"));
    sandbox.run("docs");
    assert!(
        !fs::read_to_string(sandbox.path("docs/results.md"))
            .unwrap()
            .contains("Your runs")
    );
}

#[test]
fn a_figure_comes_and_goes_with_its_results() {
    let sandbox = recording([with_curve(
        "modelnet10/esf",
        "density",
        &[(32.0, 40.0), (1024.0, 80.0)],
    )]);
    let figure = sandbox.path("docs/figures/robustness-density.svg");
    sandbox.run("docs");
    assert_says(
        &fs::read_to_string(&figure).unwrap(),
        &["> 256 <", "> esf <"],
    );
    assert_says(
        &fs::read_to_string(sandbox.path("docs/results.md")).unwrap(),
        &["](figures/robustness-density.svg)"],
    );
    fs::remove_dir_all(sandbox.path("docs/results")).unwrap();
    sandbox.run("docs");
    assert!(!figure.exists());
}

#[test]
fn text_from_a_result_stays_text_in_every_format() {
    let odd = "=<b>|\"$x_1\", 5% & \\y\n";
    let mut record = made_up("mine/voxnet", 1);
    record.changes = vec![odd.into()];
    (
        record.classes[0],
        record.mistakes[0].name,
        record.hardware.cpu,
    ) = (odd.into(), odd.into(), odd.into());
    let filters = Some(FilterShares {
        class: odd.into(),
        before: vec![],
        after: vec![vec![]],
    });
    let sandbox = recording([
        record,
        Record {
            filters,
            ..made_up("modelnet10/orion.from-voxnet", 0)
        },
    ]);
    for (format, escaped) in [
        ("markdown", r#"(=\<b\>\|"\$x\_1", 5% \& \\y )"#),
        (
            "latex",
            r#"(=$<$b$>$$|$"\$x\_1", 5\% \& \textbackslash{}y )"#,
        ),
        ("csv", r#",100,cpu,"'=<b>|""$x_1"", 5% & \y ""#),
    ] {
        assert_says(
            &sandbox.run(&format!("tables --format {format}")),
            &[escaped],
        );
    }
    let page = report(&sandbox);
    assert!(page.contains("=&lt;b&gt;|") && !page.contains("=<b>"));
}

#[test]
fn csv_has_a_line_for_each_figure_and_each_point() {
    let sandbox = recording([with_curve("modelnet10/esf", "noise", &[(0.5, 50.0)])]);
    assert_says(
        &sandbox.run("tables learned-1 robustness --format csv"),
        &[
            "learned-1,ModelNet40,PointNet,,,89.2,published,,,,,,, ",
            "learned-1,ModelNet10,esf,modelnet10/esf,,81.1,recorded,90,82.56",
            "learned-1,ModelNet10,shot,modelnet10/shot,,83.3,not run,",
            "robustness,noise,esf,modelnet10/esf,0.5,,recorded,50,40.38",
        ],
    );
}

#[test]
fn the_report_draws_from_data_that_is_here_and_fetches_none() {
    let sandbox = recording([made_up("modelnet40/learned", 40)]);
    sandbox.run(crate::TINY);
    let page = report(&sandbox);
    assert_says(
        &page,
        &[
            "Misclassified objects: 16 of 40",
            "modelnet40 is not on this machine",
        ],
    );
    assert_eq!(page.matches("src=\"data:image/png;base64,").count(), 16);
    assert!(
        !page
            .replace("http://www.w3.org/2000/svg", "")
            .contains("://")
    );
    let printed = sandbox.output("report -o out/page.html", 0);
    assert!(!String::from_utf8_lossy(&printed.stderr).contains("download"));
    assert_eq!(sandbox.read("out/page.html"), page.as_bytes());
}

#[test]
fn results_that_make_no_sense_are_shown_without_a_fault() {
    let mut record = with_curve(
        "modelnet10/learned",
        "density",
        &[(0.0, 1e300), (-1.0, 5.0), (8.0, -1e300)],
    );
    record.curves.insert("rotation".into(), vec![]);
    record.curves.insert("noise".into(), vec![(1.0, 50.0)]);
    (record.loss_curve, record.confusion, record.data.scored) = (vec![], vec![vec![], vec![0]], 0);
    record.mistakes[0].class = 99;
    assert_says(
        &report(&recording([record])),
        &["<b>?</b>", "has no <code>rotation</code> curve"],
    );
}
