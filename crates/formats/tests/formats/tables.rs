//! Delimited text as people and their programs save it.

use gestalt3d_formats::{Decimal, ReadOptions};

use crate::encoders::cloud;
use crate::{assert_refused, columns, parse, parse_with, points};

/// Twenty rows after `top`, with `{x}`, `{y}`, `{z}` and the row's number `{n}` filled in.
fn table(top: &str, row: &str) -> String {
    let fill = |(n, [x, y, z]): (usize, [f64; 3])| {
        [("{n}", n as f64), ("{x}", x), ("{y}", y), ("{z}", z)]
            .iter()
            .fold(row.to_owned(), |row, (key, value)| {
                row.replace(key, &value.to_string())
            })
            + "\n"
    };
    top.to_owned()
        + &cloud(20, 0)
            .into_iter()
            .enumerate()
            .map(fill)
            .collect::<String>()
}

#[test]
fn layouts_that_mean_one_thing_are_read() {
    for (top, row) in [
        ("", "{x}, {y}, {z}"),
        ("", "{x} , {y} , {z}"),
        ("", "{x};{y};{z};"),
        ("", "{x}|{y}|{z}"),
        ("", "\"{x}\", \"{y}\", \"{z}\""),
        ("", "{x}\t\t{y}\t\t{z}"),
        ("", "{x} {y} {z} # checked"),
        ("", "{x}\t{y}\t{z}\ttree 5"),
        ("", "P{n} {x} {y} {z}"),
        ("", "{x} {y} {z} 255 128 0"),
        ("", "{x},{y},{z}\n,,"),
        ("Survey hall 2\n", "{x} {y} {z}"),
        ("% x y z of the north wall\n", "{x} {y} {z}"),
        ("sep=;\nReport;;\n;;\nX [m];Y [m];Z [m]\n", "{x};{y};{z}"),
        (
            "Scan of 2024 01 02\nid Z (m) Y (m) X (m)\n",
            "{n} {z} {y} {x}",
        ),
        ("x,y,z\nm,m,m\n", "{x},{y},{z}"),
        ("# z y x\n", "{z},{y},{x}"),
        ("//X Y Z R G B\n20\n", "{x} {y} {z} 1 2 3"),
        (",x,y,z\n", "{n},{x},{y},{z}"),
        (
            "Point,Northing,Easting,Elevation,Code\n",
            "{n},{y},{x},{z},\"wall, north\"",
        ),
        ("note,x,y,z\n", "\"two\nlines\",{x},{y},{z}"),
        ("x,y,z,note\n", "{x},{y},{z},2\" pipe"),
        ("x;y;z;note\n;;;remark\n", "{x};{y};{z}"),
        ("x\ty\tz\tintensity\n", "{x}\t{y}\t{z}\t"),
        ("\"Points:0\",\"Points:1\",\"Points:2\"\n", "{x},{y},{z}"),
        ("x,y,z\n", "{x},{y},{z}\nx,y,z"),
        ("", "1\n{x} {y} {z}"),
        ("", "20111104T013925.239626,108,34,{x},{y},{z},6.2,5.9,{n}"),
    ] {
        let contents = parse("a.csv", table(top, row));
        assert_eq!(
            (points(&contents), contents.dropped()),
            (cloud(20, 0), 0),
            "{top}{row}"
        );
    }
}

#[test]
fn layouts_that_could_mean_two_things_ask_for_the_columns() {
    for (top, row, chosen) in [
        ("", "{n} {x} {y} {z}", "2,3,4"),
        ("", "{n}.25 {x} {y} {z}", "2,3,4"),
        ("", "1700000000.5 {x} {y} {z}", "2,3,4"),
        ("", "255 128 0 {x} {y} {z}", "4,5,6"),
        ("", "0.6 0.64 0.48 {x} {y} {z}", "4,5,6"),
        ("", "1320370765.2,108,34,{x},{y},{z},6.2,5.9,{n}", "4,5,6"),
        ("", "01:39:25.2,108,34,{x},{y},{z},6.2,5.9,{n}", "4,5,6"),
        ("Hoch,Rechts,Höhe\n", "{y},{x},{z}", "rechts,hoch,Höhe"),
        ("lat lon alt\n", "{y} {x} {z}", "lon,lat,alt"),
        ("x,y,z,x\n", "1,{y},{z},{x}", "4,2,3"),
        ("Point ID X Y Z R G B\n", "{n} {x} {y} {z} 1 2 3", "2,3,4"),
    ] {
        assert_refused("a.txt", table(top, row), "; settle it with --columns");
        assert_eq!(
            points(&parse_with("a.txt", table(top, row), &columns(chosen))),
            cloud(20, 0),
            "{top}{row}"
        );
    }
    assert_refused("a.csv", table("id,x,y\n", "{n},{x},{y}"), "--columns");

    let pandas = table("0,1,2\n", "{x},{y},{z}");
    assert_refused("a.csv", &pandas, "--skip-lines 1");
    assert_eq!(
        points(&parse_with(
            "a.csv",
            pandas,
            &ReadOptions {
                skip_lines: 1,
                ..ReadOptions::default()
            }
        )),
        cloud(20, 0)
    );
}

#[test]
fn normals_and_intensity_are_kept() {
    let normal = Some([0.0, 0.6, -0.8]);
    for (top, row, normals, intensity) in [
        ("", "{x} {y} {z} 0.5", None, Some(0.5)),
        ("", "{x} {y} {z} 0 0.6 -0.8", normal, None),
        ("", "{x} {y} {z} 255 128 0 0 0.6 -0.8", normal, None),
        ("", "{x} {y} {z} -1200 10 20 30", None, Some(-1200.0)),
        ("20\n", "{x} {y} {z} 12 10 20 30", None, Some(12.0)),
        ("", "{x} {y} {z} 12 10 20 30", None, None),
        ("x y z i\n", "{x} {y} {z} 3", None, Some(3.0)),
        ("i x y z\n", "{n} {x} {y} {z}", None, None),
        (
            "Nx,Ny,Nz,Intensity,X,Y,Z\n",
            "0,0.6,-0.8,7,{x},{y},{z}",
            normal,
            Some(7.0),
        ),
        (
            "",
            "20111104T013925.239626,108,34,{x},{y},{z},6.2,5.9,{n}",
            None,
            Some(108.0),
        ),
    ] {
        let contents = parse("a.txt", table(top, row));
        assert_eq!(
            (
                contents.normals().map(|all| all[19]),
                contents.intensity().map(|all| all[19])
            ),
            (normals, intensity),
            "{top}{row}"
        );
    }
    assert_eq!(
        parse_with("a.txt", "9 1 2 3\n", &columns("2,3,4,1")).intensity(),
        Some(&[9.0][..])
    );
}

#[test]
fn decimal_marks_and_thousands() {
    for text in [
        "512345,5;5403201;-2,25",
        "512345,5 5403201 -2,25",
        "\"512345,5\",5403201,\"-2,25\"",
        "512.345,5;5.403.201;-2,25",
        "512,345.5\t5,403,201\t-2.25",
        "512 345,5;5\u{202f}403\u{202f}201;-2,25",
        "5.123455D+05 5.403201e6 -2.25",
    ] {
        assert_eq!(
            points(&parse("a.csv", text)),
            [[512_345.5, 5_403_201.0, -2.25]],
            "{text}"
        );
    }
    let either = "1,234\t2,500\t3\n";
    assert_refused("a.txt", either, "--decimal");
    for (decimal, expected) in [
        (Decimal::Comma, [1.234, 2.5, 3.0]),
        (Decimal::Point, [1234.0, 2500.0, 3.0]),
    ] {
        assert_eq!(
            points(&parse_with(
                "a.txt",
                either,
                &ReadOptions {
                    decimal: Some(decimal),
                    ..ReadOptions::default()
                }
            )),
            [expected]
        );
    }
    assert_refused(
        "a.csv",
        "1,5;2;3\n1.234;2;3\n",
        "line 2: \"1.234\" has another decimal mark",
    );
    assert_refused(
        "a.txt",
        "512 345,5\t403 201,5\t2,5\n",
        "spaces may group thousands",
    );
    assert_refused(
        "a.csv",
        table("x,y,z\n", "{x},{y},{z}").replace('.', ","),
        "commas are also decimal marks",
    );
    assert_refused(
        "a.csv",
        table("", "{x},{y},{z}").replace('.', ","),
        "three with decimal commas",
    );
}

#[test]
fn a_faulty_row_is_refused_with_its_line() {
    for (row, message) in [
        ("1,,3,9,9,9", "column 2 is empty"),
        ("#N/A,2,3,9,9,9", "\"#N/A\" is not a number"),
        ("1,2,3,9,oops,9", "\"oops\" is not a number"),
        ("1,2,3,9", "the line is cut short"),
        (
            "1,2,3,9,9,9,9",
            "the line has 7 values where the others have 6",
        ),
        ("Total,2,3,9,9,9", "the row \"Total\" sums up the others"),
        ("1,2,3,9,9,\"9", "a quote opens here"),
    ] {
        let rows = table("", "{x},{y},{z},1,2,3");
        assert_refused(
            "a.csv",
            format!("{row}\n{rows}"),
            &format!("line 1: {message}"),
        );
        // Past the rows that decide the layout.
        assert_refused(
            "a.csv",
            format!("{}{row}\n", rows.repeat(60)),
            &format!("line 1201: {message}"),
        );
    }
    assert_refused(
        "a.pts",
        table("19\n", "{x} {y} {z}"),
        "counts 19 points, but 20 follow",
    );
    assert_refused(
        "a.xyz",
        "1.5 2.5 3.5 ".repeat(20),
        "there are 60; settle it with --columns",
    );
    assert_refused("a.xyz", "1 2\n3 4\n", "line 1: the line is cut short");
    assert_eq!(parse("a.csv", "id,x,y,z\n1,,,\n2,1,2,3\n").dropped(), 1);
}
