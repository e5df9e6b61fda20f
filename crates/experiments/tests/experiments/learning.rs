//! Each network learns the generated shapes, where chance is 17%.

use crate::Sandbox;

fn learns(method: &str, changes: &str) -> experiments::results::record::Record {
    let sandbox = Sandbox::new();
    let changes: String = changes
        .split(' ')
        .map(|change| format!(" --set {change}"))
        .collect();
    sandbox.run(&format!(
        "run generated/{method} --profile quick --set batch=16 {changes}"
    ));
    let result = sandbox.result(&format!("runs/generated/{method}.quick"));
    assert!(result.value >= 85.0, "{method}: {}", result.value);
    result
}

const NARROW: &str = "points=4096 filters=16,16 samples=2400";
const SETS: &str = "points=1024 pairs=256 patches=16 draws=1 samples=4000";

#[test]
fn voxnet() {
    learns("voxnet", NARROW);
}

#[test]
fn orion_learns_headings_too() {
    let result = learns("orion", "points=4096 filters=16,16 samples=6400");
    // Knowing the class alone would give 14%.
    assert!(
        result.secondary["orientation"] >= 50.0,
        "{:?}",
        result.secondary
    );
}

#[test]
fn orion_without_batch_norm_on_continuous_grids() {
    learns("orion-no-bn", &format!("{NARROW} continuous=true"));
}

#[test]
fn orion_deep() {
    learns(
        "orion-deep",
        &format!("{NARROW} filters=16,16,16,16 dropout=0,0,0,0,0.2"),
    );
}

#[test]
fn l_esf() {
    learns("l-esf", "points=1024 pairs=256 draws=1 samples=4000");
}

#[test]
fn l_shot() {
    learns("l-shot", "points=1024 patches=24 draws=1 samples=8000");
}

#[test]
fn learned_at_any_pose_with_and_without_batch_norm() {
    for batch_norm in [false, true] {
        let result = learns("learned", &format!("{SETS} batch_norm={batch_norm}"));
        assert!(
            result.secondary["rotated"] >= 85.0,
            "{:?}",
            result.secondary
        );
    }
}

#[test]
fn classical_descriptors_at_any_pose() {
    for (method, changes) in [
        ("esf", "triangles=2000 training_triangles=2000"),
        ("shot", "patches=16"),
    ] {
        let result = learns(
            method,
            &format!("points=1024 draws=1 samples=4000 {changes}"),
        );
        assert!(
            result.secondary["rotated"] >= 85.0,
            "{method}: {:?}",
            result.secondary
        );
    }
}

#[test]
fn patch_graph_at_any_pose_from_damaged_samples() {
    let small = "points=512 nodes=32,16 links=16,16 widths=32,32 pooled_width=64 classifier=32";
    let result = learns(
        "patch-graph",
        &format!("{small} draws=1 samples=3200 occluded=0.2 strays=0.2"),
    );
    assert!(
        result.secondary["unchanged"] >= 99.0,
        "{:?}",
        result.secondary
    );
}

/// Three small steps at the papers' own sizes.
#[test]
fn every_method_takes_steps_of_its_paper_profile() {
    let sandbox = Sandbox::new();
    for (number, class) in ["low", "low", "high", "high"].into_iter().enumerate() {
        let corners = format!("0 0 0\n3 0 0\n0 2 0\n0 0 {}", 1 + number);
        let mesh = format!("OFF\n4 4 0\n{corners}\n3 0 1 2\n3 0 1 3\n3 0 2 3\n3 1 2 3\n");
        let side = ["train", "test"][number % 2];
        sandbox.write(
            &format!("datasets/modelnet10/{class}/{side}/{number}.off"),
            mesh,
        );
    }
    for method in experiments::catalog::methods::all().filter(|m| m.classifier.is_some()) {
        sandbox.run(&format!(
            "run modelnet10/{method} --profile paper --seeds 1 --set samples=6 --set batch=2"
        ));
        let result = sandbox.result(&format!("runs/modelnet10/{method}.paper"));
        assert_eq!(
            (result.samples, result.loss_curve.len()),
            (6, 3),
            "{method}"
        );
        assert!(
            result
                .loss_curve
                .iter()
                .all(|&loss| loss > 0.0 && loss < 1e3),
            "{method}: {:?}",
            result.loss_curve
        );
    }
}
