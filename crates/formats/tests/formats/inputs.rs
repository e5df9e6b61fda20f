//! The files in `tests/inputs`, each of a kind that breaks other readers.

use std::path::Path;

use gestalt3d_formats::{Contents, ReadOptions};
use serde_json::{Map, Value};

use crate::assert_near;

/// What the message for each faulty file must say.
const MESSAGES: [(&str, &str); 10] = [
    ("cut-short.off", "12 faces promised, 5 present"),
    (
        "index-past-the-end.off",
        "line 12: a face names vertex 8, but the 8 vertices",
    ),
    (
        "count-of-billions.off",
        "4000000000 vertices, which 124 bytes cannot hold",
    ),
    ("cut-short.ply", "60 vertices promised, 51 present"),
    (
        "count-of-billions.ply",
        "4000000000 vertices, which 844 bytes cannot hold",
    ),
    (
        "compressed-cut-short.pcd",
        "the compressed block ends early",
    ),
    ("no-coordinates.pcd", "no x, y, z fields"),
    ("word-in-a-row.xyz", "line 21: \"oops\" is not a number"),
    ("empty.ply", "the file is empty"),
    ("web-page.ply", "not a valid PLY file: it is a web page"),
];

#[test]
fn every_input_gives_its_expected_result() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs");
    let expected: Map<String, Value> =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert_eq!(expected.len() + 1, folder.read_dir().unwrap().count());

    for (name, expected) in &expected {
        let outcome = Contents::read(folder.join(name), &ReadOptions::default());
        if expected.get("error").is_some() {
            let message = outcome.expect_err(name).to_string();
            let (_, cause) = MESSAGES.iter().find(|(file, _)| file == name).unwrap();
            assert!(
                message.contains(name) && message.contains(cause),
                "{message}"
            );
            continue;
        }
        let contents = outcome.unwrap();
        let count = |key: &str| {
            expected
                .get(key)
                .map(|count| count.as_u64().unwrap() as usize)
        };
        assert_eq!(
            contents.triangles().len(),
            count("triangles").unwrap_or(0),
            "{name}"
        );
        assert_eq!(
            contents.positions().len(),
            count("points").unwrap_or(8),
            "{name}"
        );
        assert_eq!(contents.dropped(), count("dropped").unwrap_or(0), "{name}");
        let bounds =
            ["min", "max"].map(|key| serde_json::from_value(expected[key].clone()).unwrap());
        assert_near(&<[_; 2]>::from(contents.bounds()), &bounds, 1e-9, name);
        contents.into_shape().unwrap();
    }
}
