//! E57 and GLB, whose parts each have a pose. `written/shapes.py` says what the files hold.

use std::fs;

use serde_json::{Value, json};

use crate::{assert_near, assert_refused, parse, points, try_parse, written};

#[test]
fn e57_scans_stand_at_their_poses() {
    let bytes = fs::read(written("scans.e57")).unwrap();
    let contents = parse("a.e57", &bytes);
    let expected = [
        [1.0, 0.0, 0.0],
        [0.0, 2.0, 0.0],
        [0.0, 0.0, 3.0],
        [500_000.0, 5_400_001.0, 200.0],
        [500_000.0, 5_400_000.0, 203.0],
    ];
    assert_near(&points(&contents), &expected, 1e-8, "scans");
    assert_eq!(contents.intensity().unwrap(), [5.0, 6.0, 7.0, 5.0, 7.0]);
    assert_eq!(
        contents.colors().unwrap()[1..],
        [[0, 128, 20], [1, 2, 3], [255, 0, 10], [1, 2, 3]]
    );
    assert_eq!((contents.dropped(), contents.viewpoint()), (1, None));
    assert_refused("a.e57", &bytes[..bytes.len() - 1024], "cut short");
}

#[test]
fn glb_meshes_stand_where_their_nodes_put_them() {
    let bytes = fs::read(written("nodes.glb")).unwrap();
    let contents = parse("a.glb", &bytes);
    let vertices = points(&contents);
    let triangles = contents
        .triangles()
        .iter()
        .map(|corners| corners.map(|corner| vertices[corner as usize]));
    let turned = [[10.0, 2.0, 2.0], [6.0, 0.0, 2.0], [10.0, 0.0, 8.0]];
    let mirrored = [[8.0, 0.0, 0.0], [10.0, 0.0, 6.0], [10.0, 4.0, 0.0]];
    assert_eq!(Vec::from_iter(triangles), [turned, mirrored]);
    assert_eq!(
        contents.colors().unwrap()[3..],
        [[255, 0, 10], [0, 128, 20], [1, 2, 3]]
    );
    assert_refused("a.glb", &bytes[..bytes.len() - 1], "cut short");
}

/// A square as a strip of quantised corners, 4 bytes apart, with `change` made to its description.
fn square(change: impl Fn(&mut Value)) -> Vec<u8> {
    let half = 0.5_f64.sqrt();
    let mut root = json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_mesh_quantization"],
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "translation": [0, 0, 5], "rotation": [0, 0, half, half], "scale": [2, 3, 1] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 16, "byteStride": 4 }],
        "buffers": [{ "byteLength": 16 }],
    });
    change(&mut root);
    let text = format!("{:1024}", root.to_string());
    let data = [0, 0, 0, 9, 255, 0, 0, 9, 0, 255, 0, 9, 255, 255, 0, 9];
    let [version, size, first, second] = [2_u32, 28 + 1024 + 16, 1024, 16].map(u32::to_le_bytes);
    [
        &b"glTF"[..],
        &version,
        &size,
        &first,
        b"JSON",
        text.as_bytes(),
        &second,
        b"BIN\0",
        &data,
    ]
    .concat()
}

#[test]
fn glb_takes_strips_strides_and_a_transform_in_parts() {
    let contents = parse("a.glb", square(|_| {}));
    let expected = [
        [0.0, 0.0, 5.0],
        [0.0, 2.0, 5.0],
        [-3.0, 0.0, 5.0],
        [-3.0, 2.0, 5.0],
    ];
    assert_near(&points(&contents), &expected, 1e-6, "square");
    assert_eq!(contents.triangles(), [[0, 1, 2], [1, 3, 2]]);
    let cloud = square(|root| root["meshes"][0]["primitives"][0]["mode"] = 0.into());
    assert!(parse("a.glb", cloud).triangles().is_empty());

    for (part, key, value, expected) in [
        ("nodes", "children", json!([0]), "its own ancestor"),
        ("nodes", "mesh", json!(1), "there is no mesh 1"),
        ("accessors", "count", json!(5), "past the end"),
        ("accessors", "type", json!("SCALAR"), "should hold vectors"),
        ("buffers", "uri", json!("other.bin"), "not in the file"),
    ] {
        assert_refused(
            "a.glb",
            square(|root| root[part][0][key] = value.clone()),
            expected,
        );
    }
    let draco = square(|root| root["extensionsRequired"][0] = "KHR_draco_mesh_compression".into());
    assert_refused("a.glb", draco, "KHR_draco_mesh_compression");
}

#[test]
fn a_changed_byte_never_panics() {
    for name in ["scans.e57", "nodes.glb"] {
        let whole = fs::read(written(name)).unwrap();
        let mut refused = 0;
        for place in 0..whole.len().min(1200) {
            let mut changed = whole.clone();
            changed[place] ^= 1 << (place % 8);
            refused += usize::from(try_parse(name, changed).is_err());
        }
        assert!(refused > 100, "{name}");
    }
}
