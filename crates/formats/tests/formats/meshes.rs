//! Faces, in the four formats that have them.

use gestalt3d_formats::Contents;

use crate::encoders::{cloud, every_format, singles};
use crate::{assert_refused, parse, points};

const SQUARE: &str = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
const VERTICES: &str = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n";
const FACE: &str = "element face 1\nproperty list uchar int vertex_indices\n";

fn text_ply(header: &str, data: &str) -> String {
    format!("ply\nformat ascii 1.0\n{header}end_header\n{data}")
}

fn obj(rest: &str) -> String {
    SQUARE
        .lines()
        .map(|line| format!("v {line}\n"))
        .collect::<String>()
        + rest
}

/// Each triangle's area in the xy plane, negative if it runs clockwise.
fn areas(contents: &Contents) -> Vec<f64> {
    let points = points(contents);
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| points[corner as usize]);
        ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0
    };
    contents.triangles().iter().map(area).collect()
}

#[test]
fn a_concave_face_covers_just_its_area_from_any_corner_in_either_direction() {
    let ell = "0 0 5\n2 0 5\n2 1 5\n1 1 5\n1 2 5\n0 2 5\n";
    for (step, sign) in [(1, 1.0), (5, -1.0)] {
        for first in 0..6 {
            let corners: String = (0..6)
                .map(|corner| format!(" {}", (first + step * corner) % 6))
                .collect();
            let areas = areas(&parse("a.off", format!("OFF\n6 1 0\n{ell}6{corners}\n")));
            assert_eq!((areas.len(), areas.iter().sum::<f64>()), (4, 3.0 * sign));
            assert!(areas.iter().all(|area| area * sign >= 0.0), "{areas:?}");
        }
    }
}

#[test]
fn an_index_out_of_range_is_refused_with_its_place() {
    for index in [4, -1, 4_294_967_296_i64] {
        let message =
            format!("a face names vertex {index}, but the 4 vertices are numbered from 0");
        assert_refused(
            "a.off",
            format!("OFF\n4 1 0\n{SQUARE}3 0 1 {index}\n"),
            &format!("line 7: {message}"),
        );
        assert_refused(
            "a.ply",
            text_ply(
                &format!("{VERTICES}{FACE}"),
                &format!("{SQUARE}3 0 1 {index}\n"),
            ),
            &format!("line 14: {message}"),
        );
    }
    for index in [5, 0, -5, 4_294_967_297_i64] {
        assert_refused(
            "a.obj",
            obj(&format!("f 1 2 {index}\nf 1 2 3\n")),
            &format!("line 5: a face names vertex {index},"),
        );
    }
    let mut file = every_format(&cloud(6, 0))
        .into_iter()
        .find(|file| file.name == "big.ply")
        .unwrap();
    *file.bytes.last_mut().unwrap() = 6;
    assert_refused("a.ply", file.bytes, "face 2: a face names vertex 6");
    assert_refused(
        "a.off",
        format!("OFF\n4 1 0\n{SQUARE}3 0 1 2.5\n"),
        "line 7: expected a count or an index, found 2.5",
    );
}

#[test]
fn counts_that_are_too_small_are_refused() {
    assert_refused(
        "a.off",
        format!("OFF\n4 1 0\n{SQUARE}3 0 1 2\n3 0 2 3\n"),
        "line 8: the file holds more data",
    );
    assert_refused(
        "a.off",
        format!("OFF\n5 1 0\n{SQUARE}3 0 1 2\n3 0 2 3\n"),
        "line 7: vertex 5 of 5",
    );
    assert_refused(
        "a.ply",
        text_ply(VERTICES, &format!("{SQUARE}2 2 2\n")),
        "line 12: the file holds more data",
    );
    assert_refused(
        "a.ply",
        text_ply(VERTICES, &SQUARE.replace('\n', " 9\n")),
        "line 8: \"9\" follows",
    );
    for file in every_format(&cloud(6, 0)) {
        if ["little.ply", "binary.stl", "binary.pcd", "rows.npy"].contains(&file.name) {
            assert_refused(
                file.name,
                [file.bytes, singles(&[1.0; 3])].concat(),
                "more data than its header counts",
            );
        }
    }
}

#[test]
fn off_has_many_headers() {
    for header in [
        "OFF\n4 1 0",
        "OFF4 1 0",
        "OFF 4 1 4",
        "OFF # a\n4 1 # b",
        "off\n4 1 0",
        "4 1 0",
    ] {
        assert_eq!(
            areas(&parse(
                "a.off",
                format!("{header}\n{SQUARE}4 0 1 2 3 0.5 0.5 0.5 1\n")
            )),
            [0.5, 0.5]
        );
    }
    for (keyword, more) in [
        ("NOFF", ""),
        ("CNOFF", " 9 9 9 255"),
        ("STCNOFF", " 9 9 9 255 0.5 0.5"),
    ] {
        let contents = parse("a.off", format!("{keyword}\n1 0 0\n1 2 3 0 -1 0{more}\n"));
        assert_eq!(
            (points(&contents), contents.normals()),
            (vec![[1.0, 2.0, 3.0]], Some(&[[0.0, -1.0, 0.0]][..]))
        );
    }
    assert_refused("a.off", "nOFF\n2\n1 0 0\n1 2\n", "three dimensions");
    assert_refused("a.off", "4OFF\n1 0 0\n1 2 3 4\n", "not a valid OFF file");
}

#[test]
fn ply_elements_come_in_any_order_with_any_properties() {
    let header = format!(
        "comment end_header\nCreated by a scanner\nelement nothing 99999999999\nelement edge 1\nproperty int a\n\
         element face 1\nproperty list uchar float texcoord\nproperty list int uint vertex_index\nproperty uchar red\n{VERTICES}"
    );
    assert_eq!(
        areas(&parse(
            "a.ply",
            text_ply(&header, &format!("7\n2 0.5 0.5 4 0 1 2 3 255\n{SQUARE}"))
        )),
        [0.5, 0.5]
    );

    let strip = format!("{VERTICES}element tristrips 1\nproperty list int int vertex_indices\n");
    assert_eq!(
        areas(&parse(
            "a.ply",
            text_ply(&strip, &format!("{SQUARE}8 0 1 3 2 -1 0 1 2\n"))
        )),
        [0.5; 3]
    );

    // PCL writes its padding as a list.
    let header = "ply\r\nformat binary_little_endian 1.0\r\nelement vertex 1\r\nproperty short z\r\nproperty list uchar uchar _\r\n\
                  property float x\r\nproperty float y\r\nproperty uchar scalar_Intensity\r\nelement face 0\r\nend_header\r\n";
    let contents = parse(
        "a.ply",
        [
            header.as_bytes(),
            &[10, 255, 2, 0, 0],
            &singles(&[1.0, 2.0]),
            &[200],
        ]
        .concat(),
    );
    assert_eq!(
        (points(&contents), contents.intensity()),
        (vec![[1.0, 2.0, -246.0]], Some(&[200.0][..]))
    );
    assert_refused(
        "a.ply",
        text_ply(
            "element vertex 1\nproperty float x\nproperty float y\n",
            "1 2\n",
        ),
        "no x, y, z fields",
    );
}

#[test]
fn obj_has_many_ways_to_say_a_square() {
    for faces in [
        "f 1/1 2/1 \\\n 3/1 4/1\n",
        "mtllib C:\\models\\\nf 1 2 3 4 # all\n",
        "g a b\nvt 0.5\ns off\nf 1 2 3\nl 1 3\no b\nusemtl\nf -4 -2 -1\n",
    ] {
        assert_eq!(areas(&parse("a.obj", obj(faces))), [0.5, 0.5], "{faces}");
    }
    assert_eq!(
        areas(&parse("a.obj", format!("f 1 2 3 4\n{}", obj("")))),
        [0.5, 0.5]
    );
    // Negative indices count back from where the face stands.
    assert_eq!(
        parse("a.obj", obj("f -1 -2 -3\nv 9 9 9\nf -1 -2 -3\n")).triangles(),
        [[3, 2, 1], [4, 3, 2]]
    );

    let cloud = parse("a.obj", "vn 0 0 1\nv 1 2 3 0.1 0.2 0.3 1\n");
    assert_eq!(
        (points(&cloud), cloud.normals()),
        (vec![[1.0, 2.0, 3.0]], Some(&[[0.0, 0.0, 1.0]][..]))
    );
    assert_refused("a.obj", obj("f 1 2 x\n"), "line 5: \"x\" is not a number");
    assert_refused(
        "a.obj",
        obj("cstype bezier\nsurf 0 1 0 1 1 2 3 4\nend\n"),
        "free-form",
    );
}

#[test]
fn stl_keeps_every_solid_and_joins_corners() {
    let facet = |last: &str| {
        format!(
            "facet normal nan nan nan\nouter loop\nvertex -0 0 0\nvertex 1 0 0\nvertex {last}\nendloop\nendfacet\n"
        )
    };
    let text = format!(
        "solid\n{}endsolid a\nsolid b\n{}end solid\n",
        facet("1 1 0"),
        facet("0 1 0").replace("-0", "0")
    );
    for text in [text.to_uppercase(), text] {
        assert_eq!(parse("a.stl", text).triangles(), [[0, 1, 2], [0, 1, 3]]);
    }
    assert_refused(
        "a.stl",
        format!("solid\n{}endsolid\n", facet("1 1 0\nvertex 0 1 0")),
        "line 9: the facet has 4 vertices",
    );

    let mut binary = every_format(&cloud(6, 0))
        .into_iter()
        .find(|file| file.name == "binary.stl")
        .unwrap()
        .bytes;
    assert_eq!(
        parse("a.stl", [&binary[..], &[0; 7]].concat())
            .triangles()
            .len(),
        2
    );
    binary[80] = 0;
    assert_eq!(parse("a.stl", binary).triangles().len(), 2);
}
