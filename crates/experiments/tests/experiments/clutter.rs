//! The runs that score `segment`.

use experiments::results::record::Record;
use png::BitDepth;

use crate::{Sandbox, checkout, shared_data};

/// An image of 160 × 120 in which the table has one value, and each of two squares another.
fn image(bits: BitDepth, [table, left, right]: [u16; 3]) -> Vec<u8> {
    let pixels = (0..160 * 120).map(|pixel| match (pixel % 160, pixel / 160) {
        (30..60, 45..75) => left,
        (100..130, 45..75) => right,
        _ => table,
    });
    let bytes =
        pixels.flat_map(|value| value.to_be_bytes().into_iter().skip(2 - bits as usize / 8));
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 160, 120);
    encoder.set_depth(bits);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&Vec::from_iter(bytes))
        .unwrap();
    file
}

#[test]
fn an_object_s_visible_parts_count_as_one() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "datasets/mosd/intrinsics.txt",
        "200 0 79.5\n0 200 59.5\n0 0 1\n",
    );
    // The squares are two objects in the first frame. The second calls them parts of one, at an F of 2/3.
    for (name, labels) in [("test0", [1, 20, 30]), ("test1", [1, 20, 21])] {
        sandbox.write(
            &format!("datasets/mosd/depth/{name}.png"),
            image(BitDepth::Sixteen, [800, 760, 700]),
        );
        sandbox.write(
            &format!("datasets/mosd/label/{name}.png"),
            image(BitDepth::Eight, labels),
        );
    }
    sandbox.run("run clutter --record");
    let record = sandbox.result("runs/mosd/segment");
    assert_eq!(
        (record.data.scored, record.secondary["overlap_f"]),
        (3, 75.0)
    );
    let page = String::from_utf8(sandbox.read("docs/results.md")).unwrap();
    assert!(page.contains("| mosd/segment | 66.7"), "{page}");

    let failed = sandbox.command("run mosd/segment.tuning").output().unwrap();
    assert!(String::from_utf8_lossy(&failed.stderr).contains("holds no depth/learn0.png"));
}

/// Needs `../shared/data`.
#[test]
fn segment_scores_what_is_recorded() {
    let Some(data) = shared_data() else { return };
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .command("run mosd/segment --threads 1 --data")
            .arg(data)
            .status()
            .unwrap()
            .success()
    );
    let recorded = Record::read(&checkout().join("docs/results/mosd/segment.json")).unwrap();
    let fresh = sandbox.result("runs/mosd/segment");
    assert!(
        (fresh.value - recorded.value).abs() < 1.0,
        "{}",
        fresh.value
    );
    assert!((fresh.secondary["overlap_f"] - recorded.secondary["overlap_f"]).abs() < 0.5);
}
