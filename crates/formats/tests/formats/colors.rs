//! Colours, from every format that has them and through every one that is written.

use gestalt3d_formats::{Color, Contents, OutputFormat, ReadOptions};

use crate::{parse, written};

const COLORS: [Color; 3] = [[255, 0, 10], [0, 128, 20], [1, 2, 3]];

/// Three points, each followed by its colour as `spell` has it.
fn rows(start: &str, spell: impl Fn(Color) -> String) -> String {
    let positions = ["1.5 0.5 0.25", "0.5 2.5 0.75", "0.25 0.5 3.5"];
    let rows = positions.iter().zip(COLORS);
    String::from_iter(rows.map(|(position, color)| format!("{start}{position} {}\n", spell(color))))
}

fn scaled(factor: f64) -> impl Fn(Color) -> String {
    move |color| {
        color
            .map(|value| (f64::from(value) * factor).to_string())
            .join(" ")
    }
}

fn bits([red, green, blue]: Color) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

#[test]
fn text_gives_colours_on_any_scale() {
    let ply = |kind: &str, names: &[&str], body: String| {
        let own = String::from_iter(names.iter().map(|name| format!("property {kind} {name}\n")));
        format!(
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n{own}end_header\n{body}"
        )
    };
    let pcd = |name: &str, kind: &str, body: String| {
        format!("FIELDS x y z {name}\nSIZE 4 4 4 4\nTYPE F F F {kind}\nWIDTH 3\nDATA ascii\n{body}")
    };
    let (bytes, shares, names) = (scaled(1.0), scaled(1.0 / 255.0), ["red", "green", "blue"]);
    let opaque = |color| (bits(color) | 0xff00_0000).to_string();
    for (name, text) in [
        ("a.ply", ply("uchar", &names, rows("", &bytes))),
        ("a.ply", ply("ushort", &names, rows("", scaled(257.0)))),
        (
            "a.ply",
            ply(
                "float",
                &["diffuse_red", "diffuse_green", "diffuse_blue"],
                rows("", &shares),
            ),
        ),
        (
            "a.pcd",
            pcd("rgb", "U", rows("", |color| bits(color).to_string())),
        ),
        ("a.pcd", pcd("rgba", "U", rows("", opaque))),
        ("a.pcd", pcd("rgb", "F", rows("", opaque))),
        (
            "a.pcd",
            pcd(
                "rgb",
                "F",
                rows("", |color| format!("{:e}", f32::from_bits(bits(color)))),
            ),
        ),
        ("a.obj", rows("v ", &shares)),
        (
            "a.off",
            format!("COFF\n3 0 0\n{}", rows("", |color| bytes(color) + " 255")),
        ),
        ("a.xyz", rows("", &bytes)),
        ("a.xyz", rows("", |color| bytes(color) + " 255")),
        ("a.xyzrgb", rows("", &shares)),
        (
            "a.pts",
            format!("3\n{}", rows("", |color| format!("7 {}", bytes(color)))),
        ),
        (
            "a.txt",
            format!("//X Y Z B G R\n{}", rows("", |[r, g, b]| bytes([b, g, r]))),
        ),
    ] {
        assert_eq!(parse(name, &text).colors(), Some(&COLORS[..]), "{text}");
    }
    let dark = ply("uchar", &names, rows("", |_| "1 0 1".into()));
    assert_eq!(parse("a.ply", dark).colors(), Some(&[[1, 0, 1]; 3][..]));
    for (name, text) in [
        ("a.csv", "x,y,z,rgb\n1,2,3,#ff0000\n"),
        ("a.csv", "x,y,z,r,g,b\n1,2,3,-5,70000,2\n"),
        (
            "a.pcd",
            "FIELDS x y z rgb\nSIZE 4 4 4 1\nTYPE F F F U\nCOUNT 1 1 1 3\nWIDTH 1\nDATA ascii\n1 2 3 4 5 6\n",
        ),
    ] {
        let contents = parse(name, text);
        assert!(
            contents.colors().is_none() && contents.unread().len() == 1,
            "{text}"
        );
    }
}

#[test]
fn las_gives_colours_of_8_or_16_bits() {
    for name in ["format-2.las", "format-3.laz", "format-7.laz"] {
        let contents = Contents::read(written(name), &ReadOptions::default()).unwrap();
        assert_eq!(contents.colors(), Some(&COLORS[..]), "{name}");
    }
}

#[test]
fn colours_stay_with_their_points_through_every_writer() {
    // The second is so far out that PCD is written as text.
    for x in ["1.5", "512345.501"] {
        let text = format!(
            "x y z r g b intensity\n{x} 2 3 255 0 10 7\nnan 0 0 9 9 9 9\n4 5 6 0 128 20 8\n7 8 9 1 2 3 9\n"
        );
        let contents = parse("a.txt", text);
        for (name, format) in [
            ("b.ply", OutputFormat::Ply),
            ("b.pcd", OutputFormat::Pcd),
            ("b.xyz", OutputFormat::Xyz),
        ] {
            let mut bytes = Vec::new();
            contents.write_to(&mut bytes, format).unwrap();
            let back = Contents::from(&parse(name, bytes).into_shape().unwrap());
            assert_eq!(back.colors(), Some(&COLORS[..]), "{name}");
            assert_eq!(back.intensity(), Some(&[7.0, 8.0, 9.0][..]), "{name}");
        }
    }
}

#[test]
fn ply_and_pcd_keep_the_vertical() {
    let contents = Contents::read(written("nodes.glb"), &ReadOptions::default()).unwrap();
    for (name, format) in [("b.ply", OutputFormat::Ply), ("b.pcd", OutputFormat::Pcd)] {
        let mut bytes = Vec::new();
        contents.write_to(&mut bytes, format).unwrap();
        assert_eq!(parse(name, bytes).up(), Some([0.0, 1.0, 0.0]));
    }
}
