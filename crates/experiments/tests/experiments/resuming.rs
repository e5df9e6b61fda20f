use std::{fs, process::Stdio, thread, time::Duration};

use experiments::catalog::settings::leaves;
use gestalt3d_models::Format;
use serde_json::Value;

use crate::{Sandbox, TINY, TINY_FOLDER, checkout};

const CHECKPOINT: &str = "runs/generated/learned.quick/checkpoint.safetensors";
const MODEL: &str = "runs/generated/learned.quick/model.safetensors";

const FORMAT: Format = Format {
    kind: "checkpoint",
    version: 2,
};

fn header(sandbox: &Sandbox) -> Option<Value> {
    Some(FORMAT.read(&sandbox.path(CHECKPOINT)).ok()?.0)
}

fn steps_saved(sandbox: &Sandbox) -> u64 {
    header(sandbox).map_or(0, |header| header["history"]["steps"].as_u64().unwrap())
}

#[test]
fn a_run_killed_again_and_again_ends_on_the_same_weights() {
    let run = format!("{TINY} --set samples=9600");
    let left_alone = Sandbox::new();
    left_alone.run(&run);

    // With a checkpoint after every step, most kills land in the middle of a write.
    let killed = Sandbox::new();
    for after in [1, 20, 40] {
        let mut command = killed.command(&format!("{run} --checkpoint-every 0"));
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        while steps_saved(&killed) < after && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert!(
        (40..300).contains(&steps_saved(&killed)),
        "the run was not interrupted"
    );
    killed.run(&run);
    assert!(killed.read(MODEL) == left_alone.read(MODEL));
    assert_eq!(
        killed.result(TINY_FOLDER).loss_curve,
        left_alone.result(TINY_FOLDER).loss_curve
    );
}

#[test]
fn a_checkpoint_of_other_settings_or_a_damaged_one_is_refused_and_kept() {
    let sandbox = Sandbox::new();
    sandbox.run(TINY);
    let mut saved = sandbox.read(CHECKPOINT);
    let words = [
        "checkpoint.safetensors",
        "seed was 0, now 4",
        "--variant",
        "add --set 'seed=0'",
    ];
    sandbox.fails(&format!("{TINY} --set seed=4"), 1, &words);
    sandbox.run(&format!("{TINY} --set seed=4 --variant other"));
    sandbox.run(&format!("{TINY} --set muon=true --variant muon"));
    sandbox.fails(&format!("{TINY} --variant muon"), 1, &["muon was true"]);
    assert!(sandbox.read(CHECKPOINT) == saved);

    saved.truncate(saved.len() - 9);
    sandbox.write(CHECKPOINT, &saved);
    sandbox.fails(TINY, 1, &["checkpoint.safetensors", "damaged"]);
    assert!(sandbox.read(CHECKPOINT) == saved);
}

#[test]
fn a_checkpoint_of_format_1_still_resumes() {
    let sandbox = Sandbox::new();
    let stored = checkout().join("crates/experiments/tests/stored");
    sandbox.write(
        CHECKPOINT,
        fs::read(stored.join("checkpoint-1.safetensors")).unwrap(),
    );
    assert!((1..300).contains(&steps_saved(&sandbox)));
    // Its own settings are given in full, since the profile may have changed since.
    let mut header = header(&sandbox).unwrap();
    let settings = leaves(&mut header["made_with"]["settings"]).into_iter();
    let changes: String = settings
        .map(|(key, value)| format!(" --set {key}={value}"))
        .collect();
    let output = sandbox.output(
        &format!("run generated/learned --profile quick {changes}"),
        0,
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("resuming after step"));
    assert_eq!(steps_saved(&sandbox), 300);
}

#[test]
fn a_checkpoint_without_a_span_carries_on_with_the_usual_one() {
    let sandbox = Sandbox::new();
    let run = "run generated/orion-deep --profile quick --set filters=2,2,2,2 --set points=256 \
        --set rotations=1 --set samples=32 --set gamma=0";
    sandbox.run(&format!("{run} --set span=28"));
    let path = sandbox.path("runs/generated/orion-deep.quick/checkpoint.safetensors");
    let (mut header, state): (Value, _) = FORMAT.read(&path).unwrap();
    let design = header["made_with"]["settings"]["design"].as_object_mut();
    let net = design.unwrap().values_mut().find_map(Value::as_object_mut);
    assert!(net.unwrap().remove("span").is_some());
    FORMAT.write(&path, &header, &state).unwrap();

    sandbox.fails(run, 1, &["add --set 'span=28.0'"]);
    sandbox.run(&format!("{run} --set span=28"));
}

#[test]
fn a_run_that_another_process_holds_is_refused() {
    let sandbox = Sandbox::new();
    let lock = format!("{TINY_FOLDER}/lock");
    sandbox.write(&lock, "");
    let file = fs::File::open(sandbox.path(&lock)).unwrap();
    file.lock().unwrap();
    sandbox.fails(TINY, 1, &["another process"]);
}

#[test]
fn a_damaged_cache_is_prepared_again() {
    let sandbox = Sandbox::new();
    sandbox.run(TINY);
    let cache = fs::read_dir(sandbox.path("datasets/cache"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let sound = fs::read(&cache).unwrap();
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for damaged in [&flipped[..], &sound[..100], &[255; 40]] {
        fs::write(&cache, damaged).unwrap();
        sandbox.run(TINY);
        assert!(fs::read(&cache).unwrap() == sound);
    }
    sandbox.run(&format!("{TINY} --set neighbors=5 --variant five"));
    assert_eq!(
        fs::read_dir(sandbox.path("datasets/cache"))
            .unwrap()
            .count(),
        2
    );
}
