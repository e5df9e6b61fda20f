//! NPY's types and shapes.

use crate::encoders::{cloud, doubles, npy, singles};
use crate::{assert_refused, columns, parse, parse_with, points};

#[test]
fn any_real_type_is_read() {
    let integers: Vec<u8> = [1_i64, -2, 3]
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect();
    for (descr, data) in [
        ("'<i8'", &integers[..]),
        ("'|i1'", &[1, 254, 3]),
        ("'>i2'", &[0, 1, 255, 254, 0, 3]),
        ("'<f2'", &[0, 0x3c, 0, 0xc0, 0, 0x42]),
    ] {
        assert_eq!(
            points(&parse("a.npy", npy(descr, false, "1, 3", data))),
            [[1.0, -2.0, 3.0]],
            "{descr}"
        );
    }
    assert_refused(
        "a.npy",
        npy("'<c8'", false, "1, 3", &[0; 24]),
        "not real numbers",
    );
    assert_refused(
        "a.npy",
        npy("'<U1'", false, "1, 3", &[0; 12]),
        "not real numbers",
    );
    assert_refused("a.npy", npy("'|O'", false, "1,", &[0; 9]), "pickled");
}

#[test]
fn records_are_read_by_name() {
    let descr = "[('id', '|S2'), ('z', '<f4'), ('rgb', '|u1', (3,)), ('x', '<f8'), ('y', '<f4'), ('intensity', '|u1')]";
    let data = [
        b"p1".to_vec(),
        singles(&[3.0]),
        vec![9; 3],
        doubles(&[1.1]),
        singles(&[2.0]),
        vec![7],
    ]
    .concat();
    let contents = parse("a.npy", npy(descr, false, "1,", &data));
    assert_eq!(
        (points(&contents), contents.intensity()),
        (vec![[1.1, 2.0, 3.0]], Some(&[7.0][..]))
    );
}

#[test]
fn shapes_are_read_if_they_can_mean_one_thing() {
    let cloud = cloud(20, 0);
    let data = doubles(cloud.as_flattened());
    let transposed: Vec<f64> = (0..3)
        .flat_map(|axis| cloud.iter().map(move |point| point[axis]))
        .collect();
    assert_eq!(
        points(&parse("a.npy", npy("'<f8'", false, "1, 20, 3", &data))),
        cloud
    );
    assert_eq!(
        points(&parse("a.npy", npy("'<f8'", true, "3, 20", &data))),
        cloud
    );
    assert_eq!(
        points(&parse(
            "a.npy",
            npy("'<f8'", false, "3, 20", &doubles(&transposed))
        )),
        cloud
    );

    let organised = npy("'<f8'", false, "4, 5, 3", &data);
    assert_refused(
        "a.npy",
        &organised,
        "a batch of clouds; settle it with --columns",
    );
    assert_eq!(
        points(&parse_with("a.npy", &organised, &columns("1,2,3"))),
        cloud
    );
    assert_refused("a.npy", npy("'<f8'", false, "2, 30", &data), "--columns");
    for shape in ["60,", "30, 2", "60, 1", ""] {
        assert_refused(
            "a.npy",
            npy("'<f8'", false, shape, &data),
            "does not hold points",
        );
    }
    assert_refused("a.npy", npy("'<f8'", false, "0, 3", &[]), "no points");
}

#[test]
fn further_columns_are_told_by_their_values() {
    let with = |before: &[f64], after: &[f64]| {
        let values: Vec<f64> = cloud(20, 0)
            .iter()
            .flat_map(|point| [before, point, after].concat())
            .collect();
        npy(
            "'<f4'",
            false,
            &format!("20, {}", values.len() / 20),
            &singles(&values),
        )
    };
    assert_eq!(
        parse("a.npy", with(&[], &[0.5])).intensity(),
        Some(&[0.5; 20][..])
    );
    assert_eq!(
        parse("a.npy", with(&[], &[0.6, 0.0, -0.8])).normals(),
        Some(&[[0.6, 0.0, -0.8]; 20][..])
    );
    assert_eq!(parse("a.npy", with(&[], &[0.9, 0.8, 0.7])).normals(), None);
    assert_refused("a.npy", with(&[4.0], &[]), "--columns");
    assert_eq!(
        points(&parse_with("a.npy", with(&[4.0], &[]), &columns("2,3,4"))),
        cloud(20, 0)
    );
}

#[test]
fn a_header_cannot_exhaust_the_parser() {
    assert_refused(
        "a.npy",
        npy(&"[(".repeat(2000), false, "1, 3", &[]),
        "fields of their own",
    );
    assert_refused(
        "a.npy",
        npy("'<f4'", false, "4294967296, 4294967296, 3", &[]),
        "more values than a file can hold",
    );
    assert_refused(
        "a.npy",
        b"\x93NUMPY\x02\x00\xff\xff\xff\xff{",
        "cut short in its header",
    );
}
