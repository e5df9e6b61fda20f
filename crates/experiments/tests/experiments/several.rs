//! Commands that train more than one network: shards, seeds, folds, and studies that build on others.

use std::{fs::File, process::Stdio};

use crate::{Sandbox, TINY, TINY_FOLDER, shared_data};

const BRIEF: &str = "--profile quick --set samples=64 --set points=256";
const NARROW: &str = "--set filters=2,2 --set hidden=4";

fn finished(sandbox: &Sandbox, methods: [&str; 3]) -> [bool; 3] {
    methods.map(|name| {
        sandbox
            .path(&format!("runs/generated/{name}.quick/result.json"))
            .exists()
    })
}

#[test]
fn shards_share_out_the_runs_and_their_folders_merge() {
    let methods = ["voxnet", "orion", "orion-no-bn"];
    let run = format!(
        "run generated/voxnet generated/orion generated/voxnet generated/orion-no-bn {BRIEF} {NARROW}"
    );
    let (first, second) = (Sandbox::new(), Sandbox::new());
    first.run(&format!("{run} --shard 1/2"));
    second.run(&format!("{run} --shard 2/2"));
    assert_eq!(finished(&first, methods), [true, false, true]);
    assert_eq!(finished(&second, methods), [false, true, false]);

    let folder = "runs/generated/orion.quick";
    std::fs::rename(second.path(folder), first.path(folder)).unwrap();
    assert!(first.run("").contains("generated/orion "));
    let again = first.output(&run, 0).stderr;
    assert_eq!(
        String::from_utf8_lossy(&again)
            .matches("resuming after step 1 of 1")
            .count(),
        3
    );
}

#[test]
fn a_failed_run_and_a_held_one_do_not_stop_the_others() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/generated/orion.quick/lock", "");
    let lock = File::open(sandbox.path("runs/generated/orion.quick/lock")).unwrap();
    lock.lock().unwrap();
    let run = format!("run nyuv2/orion generated/orion generated/voxnet {BRIEF} {NARROW}");
    let words = [
        "skipping generated/orion",
        "these runs failed: nyuv2/orion\n",
    ];
    sandbox.fails(&run, 1, &words);
    assert_eq!(
        finished(&sandbox, ["voxnet", "orion", "orion-no-bn"]),
        [true, false, false]
    );
}

#[test]
fn seeds_are_separate_trainings_and_more_can_be_added() {
    let sandbox = Sandbox::new();
    sandbox.run(TINY);
    let alone = sandbox.result(TINY_FOLDER);
    sandbox.run(&format!("{TINY} --seeds 2"));
    sandbox.run(&format!("{TINY} --set seed=1 --variant one"));
    let (both, other) = (
        sandbox.result(TINY_FOLDER),
        sandbox.result(&format!("{TINY_FOLDER}.one")),
    );
    assert_eq!(
        Vec::from_iter(both.seeds.into_values()),
        [alone.value, other.value]
    );
    assert_eq!(
        (both.value, both.samples),
        ((alone.value + other.value) / 2.0, 128)
    );
    assert_eq!(both.mistakes, alone.mistakes);
}

#[test]
fn orion_starts_from_voxnet_s_weights() {
    let sandbox = Sandbox::new();
    // At this rate nothing moves, so the filters must be the first network's.
    sandbox.run(&format!(
        "run generated/orion.from-voxnet {BRIEF} --set filters=2,6 --set learning_rate=1e-12"
    ));
    sandbox.result("runs/generated/voxnet.quick.study");
    let filters = sandbox
        .result("runs/generated/orion.quick.from-voxnet")
        .filters
        .unwrap();
    assert_eq!((filters.class.as_str(), filters.after.len()), ("chair", 12));
    assert!(
        filters
            .after
            .iter()
            .all(|row| row.len() == 6 && (row.iter().sum::<f32>() - 1.0).abs() < 1e-4)
    );
    assert_eq!(filters.before, filters.after);
}

/// Needs `../shared/data`.
#[test]
fn sydney_scores_each_fold_once() {
    let Some(data) = shared_data() else { return };
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&format!(
        "run sydney/orion {BRIEF} {NARROW} --set rotations=2"
    ));
    assert!(
        command
            .arg("--data")
            .arg(data)
            .stdout(Stdio::null())
            .status()
            .unwrap()
            .success()
    );
    let result = sandbox.result("runs/sydney/orion.quick");
    let folds = Vec::from_iter(result.trials.iter().map(|trial| trial.fold.unwrap()));
    assert_eq!((folds, result.data.scored), (vec![0, 1, 2, 3], 588));
    assert_eq!(result.confusion.iter().flatten().sum::<u64>(), 588);
    assert_eq!(result.secondary["fold_0"], result.trials[0].value);
    assert!(
        result.metric.starts_with("weighted F1") && result.secondary.contains_key("orientation")
    );
}
