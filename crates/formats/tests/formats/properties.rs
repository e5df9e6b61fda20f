//! What must hold in every format, on seeded random shapes.

use gestalt3d_geometry::Shape;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::encoders::{File, MAP_ORIGIN, cloud, every_format, las_formats, map_cloud};
use crate::{assert_near, assert_refused, parse, points, try_parse};

fn all_files(points: &[[f64; 3]]) -> impl Iterator<Item = File> + use<> {
    every_format(points)
        .into_iter()
        .chain(las_formats(points, 1.0 / 64.0))
}

fn text_files(points: &[[f64; 3]]) -> impl Iterator<Item = (&'static str, String)> + use<> {
    every_format(points)
        .into_iter()
        .filter(|file| file.is_text)
        .map(|file| (file.name, String::from_utf8(file.bytes).unwrap()))
}

#[test]
fn every_format_gives_its_points_back() {
    // The largest spans many buffers and two LAZ chunks.
    for (seed, faces) in [1, 2, 5, 17, 68, 333, 17_000].into_iter().enumerate() {
        let expected = cloud(3 * faces, seed as u64);
        for file in all_files(&expected) {
            let contents = parse(file.name, &file.bytes);
            assert_near(&points(&contents), &expected, 0.0, file.name);
            let corners = if file.is_mesh { 3 * faces as u32 } else { 0 };
            assert!(
                contents
                    .triangles()
                    .as_flattened()
                    .iter()
                    .copied()
                    .eq(0..corners),
                "{}",
                file.name
            );
        }
    }
}

#[test]
fn map_coordinates_keep_their_millimetres() {
    let expected = map_cloud(30, 1);
    for file in every_format(&expected)
        .into_iter()
        .chain(las_formats(&expected, 0.001))
        .filter(|file| file.holds_doubles)
    {
        assert_near(
            &points(&parse(file.name, &file.bytes)),
            &expected,
            1e-8,
            file.name,
        );
    }
}

#[test]
fn a_far_object_keeps_its_millimetres_as_a_shape() {
    let expected: Vec<_> = cloud(30, 2)
        .iter()
        .map(|point| [0, 1, 2].map(|axis| MAP_ORIGIN[axis] + point[axis] + 0.001))
        .collect();
    for file in every_format(&expected)
        .into_iter()
        .filter(|file| file.holds_doubles)
    {
        let shape = gestalt3d_formats::parse(file.name.as_ref(), &file.bytes).unwrap();
        assert_eq!(matches!(shape, Shape::Mesh(_)), file.is_mesh);
        assert_near(&points(&(&shape).into()), &expected, 2e-5, file.name);
    }
}

#[test]
fn points_that_are_not_finite_are_dropped_with_their_triangles() {
    let mut holed = cloud(30, 3);
    let expected = [&holed[..1], &holed[2..7], &holed[8..]].concat();
    (holed[1][0], holed[7][2]) = (f64::NAN, f64::INFINITY);
    for file in every_format(&holed) {
        let contents = parse(file.name, &file.bytes);
        assert_eq!(
            (points(&contents), contents.dropped()),
            (expected.clone(), 2),
            "{}",
            file.name
        );
        assert!(
            contents
                .intensity()
                .is_none_or(|intensity| intensity.len() == 28)
        );
        if file.is_mesh {
            assert_eq!(
                (contents.triangles().len(), &contents.triangles()[..2]),
                (8, &[[2, 3, 4], [7, 8, 9]][..]),
                "{}",
                file.name
            );
        }
    }
    assert_refused(
        "a.xyz",
        "nan nan nan\n",
        "no points but 1 that are not finite",
    );
}

/// A cut that nothing in the file can reveal: in the last number, or between uncounted records.
fn may_pass_unseen(file: &File, length: usize) -> bool {
    let rest = file.bytes[length..].trim_ascii_end();
    match (file.is_counted, file.is_text) {
        (true, true) => !rest.iter().any(u8::is_ascii_whitespace),
        (true, false) => false,
        (false, true) => {
            !rest
                .split(|&byte| byte == b'\n')
                .next()
                .unwrap()
                .iter()
                .any(|byte| b" ,".contains(byte))
                || file.bytes[length - 1] == b'\n'
        }
        (false, false) => length.is_multiple_of(if file.name == "kitti.bin" { 16 } else { 34 }),
    }
}

#[test]
fn a_file_cut_anywhere_is_refused_if_the_cut_can_be_seen() {
    for seed in 0..3 {
        for file in all_files(&cloud(9, seed)) {
            for length in 1..file.bytes.len() {
                let is_refused = try_parse(file.name, &file.bytes[..length]).is_err();
                assert!(
                    is_refused || may_pass_unseen(&file, length),
                    "{} cut to {length} of {} bytes",
                    file.name,
                    file.bytes.len()
                );
            }
            assert_refused(file.name, [], "the file is empty");
        }
    }
}

#[test]
fn a_cut_in_the_data_is_called_one() {
    for file in all_files(&cloud(300, 4)).filter(|file| file.is_counted) {
        let half = file.bytes.len() / 2;
        let line_end = file.bytes[half..]
            .iter()
            .position(|&byte| byte == b'\n')
            .filter(|_| file.is_text);
        assert_refused(
            file.name,
            &file.bytes[..half + line_end.unwrap_or(0)],
            "cut short",
        );
    }
}

#[test]
fn zeros_after_counted_data_are_padding() {
    let expected = cloud(12, 9);
    for file in all_files(&expected).filter(|file| file.is_counted) {
        assert_eq!(
            points(&parse(file.name, [file.bytes, vec![0; 4096]].concat())),
            expected,
            "{}",
            file.name
        );
    }
}

#[test]
fn damage_never_panics() {
    let mut random = Pcg64Mcg::seed_from_u64(5);
    for file in all_files(&cloud(12, 5)) {
        for _ in 0..300 {
            let mut bytes = file.bytes.clone();
            for _ in 0..random.random_range(1..4) {
                bytes[random.random_range(0..file.bytes.len())] =
                    [0, 255, b'9', b' ', random.random()][random.random_range(0..5)];
            }
            if let Ok(contents) = try_parse(file.name, bytes) {
                let count = contents.positions().len() as u32;
                assert!(
                    contents
                        .triangles()
                        .as_flattened()
                        .iter()
                        .all(|&corner| corner < count)
                );
                assert!(contents.positions().iter().flatten().all(f64::is_finite));
            }
        }
    }
}

#[test]
fn text_reads_alike_however_it_was_saved() {
    let expected = cloud(12, 6);
    for (name, text) in text_files(&expected) {
        let utf16 = |order: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(order)
                .collect::<Vec<u8>>()
        };
        let (first, rest) = text.split_once('\n').unwrap();
        let mut forms = vec![
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', " \t\n\n").into(),
            text.replace('\n', "\n  ").into(),
            text.replace(' ', "\t").into(),
            text.replace(' ', "   ").into(),
            text.replace('-', "\u{2212}").into(),
            text.trim_end().into(),
            format!("\u{feff}{text}").into(),
            format!("{text}\x1a").into(),
            format!("{text}\0\0\0\0\0\0\0\0").into(),
            [first.as_bytes(), b"\n# M\xfcller, 3 m\n", rest.as_bytes()].concat(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        if name != "a.csv" {
            forms.push(text.replace('.', ",").into());
        }
        for form in forms {
            assert_eq!(
                points(&parse(&name.to_uppercase(), form)),
                expected,
                "{name}"
            );
        }
    }
}

#[test]
fn a_word_for_any_coordinate_is_refused_with_its_line() {
    let cloud = cloud(6, 7);
    for (name, text) in text_files(&cloud) {
        for value in cloud.as_flattened().iter().map(f64::to_string) {
            let line = 1 + text[..text.find(&value).unwrap()].matches('\n').count();
            for word in ["oops", "1.5m", "1.2.3"] {
                assert_refused(
                    name,
                    text.replacen(&value, word, 1),
                    &format!("line {line}: \"{word}\" is not a number"),
                );
            }
        }
    }
}

#[test]
fn another_kind_of_file_is_named() {
    for file in all_files(&cloud(3, 8)) {
        assert_refused(
            file.name,
            "\n<!DOCTYPE html>\n<html>404</html>",
            "a web page",
        );
        assert_refused(
            file.name,
            "version https://git-lfs.github.com/spec/v1\noid sha256:4d\nsize 12\n",
            "Git LFS",
        );
        assert!(
            try_parse(file.name, "Not Found\n").is_err(),
            "{}",
            file.name
        );
    }
    assert_refused(
        "a.txt",
        "ply\nformat ascii 1.0\n",
        "it is a PLY file; rename it, or pass --format ply",
    );
    assert_refused("a.step", "ISO-10303-21;", "--format");
}

#[test]
fn a_line_without_end_is_refused() {
    assert_refused(
        "a.xyz",
        vec![b'1'; (1 << 24) + 1],
        "line 1: the line is longer than the limit",
    );
}
