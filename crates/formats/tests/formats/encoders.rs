//! Files in every format and encoding, written from the specifications and not by our writers.

use std::collections::HashMap;
use std::io::Cursor;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub type Points = Vec<[f64; 3]>;

pub const MAP_ORIGIN: [f64; 3] = [512_345.0, 5_403_201.0, 200.0];

/// Points in steps of 1/64, which every encoding holds exactly.
pub fn cloud(count: usize, seed: u64) -> Points {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    (0..count)
        .map(|_| [(); 3].map(|_| f64::from(2 * random.random_range(-1500..1500) + 1) / 64.0))
        .collect()
}

/// Points in millimetre steps, over 100 km of a map.
pub fn map_cloud(count: usize, seed: u64) -> Points {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    (0..count)
        .map(|_| {
            MAP_ORIGIN
                .map(|origin| (origin * 1e3 + f64::from(random.random_range(0..100_000_000))) / 1e3)
        })
        .collect()
}

pub struct File {
    pub name: &'static str,
    pub bytes: Vec<u8>,
    pub is_text: bool,
    /// Whether the file says where it ends, by a count or a closing word.
    pub is_counted: bool,
    pub holds_doubles: bool,
    pub is_mesh: bool,
}

/// The points in every encoding. A mesh joins each three into a triangle.
pub fn every_format(points: &[[f64; 3]]) -> Vec<File> {
    let (count, faces) = (points.len(), points.len() / 3);
    let rows = |prefix: &str, gap: &str| {
        points
            .iter()
            .map(|[x, y, z]| format!("{prefix}{x}{gap}{y}{gap}{z}\n"))
            .collect::<String>()
    };
    let face_rows = |prefix: &str, first: usize| {
        (0..faces)
            .map(|face| 3 * face + first)
            .map(|a| format!("{prefix} {a} {} {}\n", a + 1, a + 2))
            .collect::<String>()
    };
    let ply = |format: &str, scalar: &str| {
        format!(
            "ply\nformat {format} 1.0\nelement vertex {count}\nproperty {scalar} x\nproperty {scalar} y\nproperty {scalar} z\n\
             element face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
        )
    };
    let binary_faces = |order: fn(u32) -> [u8; 4]| {
        (0..faces as u32)
            .flat_map(|face| {
                [
                    &[3][..],
                    [0, 1, 2]
                        .map(|corner| order(3 * face + corner))
                        .as_flattened(),
                ]
                .concat()
            })
            .collect::<Vec<u8>>()
    };
    let facet = |three: &[[f64; 3]]| {
        let corners: String = three
            .iter()
            .map(|[x, y, z]| format!("vertex {x} {y} {z}\n"))
            .collect();
        format!("facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n")
    };
    let values = points.as_flattened();
    let by_column: Vec<f64> = (0..3)
        .flat_map(|axis| points.iter().map(move |point| point[axis]))
        .collect();
    let big_doubles: Vec<u8> = values
        .iter()
        .flat_map(|value| value.to_be_bytes())
        .collect();
    let stl_facets = points
        .chunks(3)
        .flat_map(|three| [vec![0; 12], singles(three.as_flattened()), vec![0; 2]].concat());
    let pcd = |size: u8, data: &str| {
        pcd_header(
            &format!("FIELDS x y z\nSIZE {size} {size} {size}\nTYPE F F F"),
            count,
            data,
        )
    };

    // The flags are t for text, c for counted, d for doubles and m for a mesh.
    let file = |name, flags: &str, bytes: Vec<u8>| File {
        name,
        bytes,
        is_text: flags.contains('t'),
        is_counted: flags.contains('c'),
        holds_doubles: flags.contains('d'),
        is_mesh: flags.contains('m'),
    };
    vec![
        file(
            "a.off",
            "tcdm",
            format!(
                "OFF\n{count} {faces} 0\n{}{}",
                rows("", " "),
                face_rows("3", 0)
            )
            .into(),
        ),
        file(
            "a.obj",
            "tdm",
            (rows("v ", " ") + &face_rows("f", 1)).into(),
        ),
        file(
            "text.ply",
            "tcdm",
            (ply("ascii", "float") + &rows("", " ") + &face_rows("3", 0)).into(),
        ),
        file(
            "little.ply",
            "cm",
            [
                ply("binary_little_endian", "float").into(),
                singles(values),
                binary_faces(u32::to_le_bytes),
            ]
            .concat(),
        ),
        file(
            "big.ply",
            "cdm",
            [
                ply("binary_big_endian", "double").into(),
                big_doubles.clone(),
                binary_faces(u32::to_be_bytes),
            ]
            .concat(),
        ),
        file(
            "text.stl",
            "tcdm",
            format!(
                "solid\n{}endsolid\n",
                points.chunks(3).map(facet).collect::<String>()
            )
            .into(),
        ),
        file(
            "binary.stl",
            "cm",
            [
                format!("{:80}", "solid a").into(),
                (faces as u32).to_le_bytes().into(),
                stl_facets.collect::<Vec<u8>>(),
            ]
            .concat(),
        ),
        file(
            "text.pcd",
            "tcd",
            [pcd(4, "ascii"), rows("", " ").into()].concat(),
        ),
        file(
            "binary.pcd",
            "c",
            [pcd(4, "binary"), singles(values)].concat(),
        ),
        file(
            "doubles.pcd",
            "cd",
            [pcd(8, "binary"), doubles(values)].concat(),
        ),
        file(
            "compressed.pcd",
            "c",
            [pcd(4, "binary_compressed"), lzf_block(&singles(&by_column))].concat(),
        ),
        file("a.xyz", "td", rows("", " ").into()),
        file("a.csv", "td", format!("x,y,z\n{}", rows("", ",")).into()),
        file("a.pts", "tcd", format!("{count}\n{}", rows("", " ")).into()),
        file(
            "rows.npy",
            "c",
            npy("'<f4'", false, &format!("{count}, 3"), &singles(values)),
        ),
        file(
            "columns.npy",
            "cd",
            npy("'<f8'", true, &format!("{count}, 3"), &doubles(&by_column)),
        ),
        file(
            "big.npy",
            "cd",
            npy("'>f8'", false, &format!("{count}, 3"), &big_doubles),
        ),
        file(
            "kitti.bin",
            "",
            points
                .iter()
                .flat_map(|&[x, y, z]| singles(&[x, y, z, 0.25]))
                .collect(),
        ),
        file(
            "sydney.bin",
            "",
            points
                .iter()
                .flat_map(|&point| sydney_record(point))
                .collect(),
        ),
    ]
}

/// LAS and LAZ in their old and new point formats. They cannot hold NaN.
pub fn las_formats(points: &[[f64; 3]], scale: f64) -> Vec<File> {
    let file = |(name, format)| File {
        name,
        bytes: las(points, scale, format, name.ends_with('z')),
        is_text: false,
        is_counted: true,
        holds_doubles: true,
        is_mesh: false,
    };
    [
        ("old.las", 1),
        ("new.las", 6),
        ("old.laz", 3),
        ("new.laz", 7),
    ]
    .map(file)
    .into()
}

pub fn singles(values: &[f64]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|&value| (value as f32).to_le_bytes())
        .collect()
}

pub fn doubles(values: &[f64]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

pub fn pcd_header(fields: &str, count: usize, data: &str) -> Vec<u8> {
    format!(
        "# .PCD v0.7\nVERSION 0.7\n{fields}\nWIDTH {count}\nHEIGHT 1\nPOINTS {count}\nDATA {data}\n"
    )
    .into()
}

pub fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [
        b"\x93NUMPY\x01\x00",
        &(header.len() as u16).to_le_bytes()[..],
        header.as_bytes(),
        data,
    ]
    .concat()
}

fn sydney_record([x, y, z]: [f64; 3]) -> Vec<u8> {
    let floats = singles(&[x, y, z, y.atan2(x), x.hypot(y).hypot(z)]);
    [
        &1_320_370_765_239_626_i64.to_le_bytes()[..],
        &[108, 34],
        &floats,
        &7_i32.to_le_bytes(),
    ]
    .concat()
}

/// The two sizes and the LZF stream, with greedy matching.
pub fn lzf_block(data: &[u8]) -> Vec<u8> {
    let (mut packed, mut seen) = (Vec::new(), HashMap::new());
    let (mut literal, mut at) = (0, 0);
    let flush = |packed: &mut Vec<u8>, run: &[u8]| {
        run.chunks(32)
            .for_each(|run| packed.extend([&[run.len() as u8 - 1], run].concat()))
    };
    while at + 3 <= data.len() {
        let Some(from) = seen
            .insert(&data[at..at + 3], at)
            .filter(|from| at - from <= 8192)
        else {
            at += 1;
            continue;
        };
        flush(&mut packed, &data[literal..at]);
        let length = data[at..]
            .iter()
            .zip(&data[from..])
            .take(264)
            .take_while(|(a, b)| a == b)
            .count();
        let [low, high] = ((at - from - 1) as u16).to_le_bytes();
        match length {
            ..9 => packed.extend([(length as u8 - 2) << 5 | high, low]),
            _ => packed.extend([7 << 5 | high, (length - 9) as u8, low]),
        }
        at += length;
        literal = at;
    }
    flush(&mut packed, &data[literal..]);
    [
        [packed.len(), data.len()]
            .map(|size| (size as u32).to_le_bytes())
            .concat(),
        packed,
    ]
    .concat()
}

/// Written by the `las` crate, with each point's index for its intensity.
pub fn las(points: &[[f64; 3]], scale: f64, format: u8, compressed: bool) -> Vec<u8> {
    let mut builder = las::Builder::from((1, if format > 3 { 4 } else { 2 }));
    builder.point_format = las::point::Format {
        is_compressed: compressed,
        extra_bytes: 2,
        ..las::point::Format::new(format).unwrap()
    };
    let [x, y, z] = points[0].map(|value| las::Transform {
        scale,
        offset: value.round(),
    });
    builder.transforms = las::Vector { x, y, z };
    let format = builder.point_format;
    let mut writer =
        las::Writer::new(Cursor::new(Vec::new()), builder.into_header().unwrap()).unwrap();
    for (index, &[x, y, z]) in points.iter().enumerate() {
        let point = las::Point {
            x,
            y,
            z,
            intensity: index as u16,
            gps_time: format.has_gps_time.then_some(x),
            color: format.has_color.then_some(las::Color::new(1, 2, 3)),
            nir: format.has_nir.then_some(4),
            extra_bytes: vec![5, index as u8],
            ..las::Point::default()
        };
        writer.write_point(point).unwrap();
    }
    writer.into_inner().unwrap().into_inner()
}

pub fn depth_png(width: u32, values: &[u16]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, values.len() as u32 / width);
    encoder.set_depth(png::BitDepth::Sixteen);
    let pixels: Vec<u8> = values
        .iter()
        .flat_map(|value| value.to_be_bytes())
        .collect();
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&pixels)
        .unwrap();
    bytes
}
