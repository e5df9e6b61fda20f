//! NYUv2's whole frames, with a class for each pixel: `depth/` and `label/` with a PNG for each frame,
//! `classes.tsv`, `intrinsics.txt`, `camera_to_upright.txt`, `train.txt` and `test.txt`.

use std::{collections::BTreeMap, io::Cursor, path::Path};

use gestalt3d_geometry::Camera;
use rayon::prelude::*;

use crate::{
    error::{Error, Result},
    facts::{Facts, Holds, Lineage, Rooms, Sensor, Supply},
    object::Split,
    rooms::{FURNITURE, LabelledRooms, RoomFrame},
    storage::location::{Loaded, Location},
};

pub(super) const FACTS: Facts = Facts {
    name: "nyuv2-frames",
    terms: "NYU Depth v2, Silberman, Hoiem, Kohli and Fergus, ECCV 2012. For research only",
    sensor: Sensor::DepthCamera,
    lineage: Lineage {
        collection: "NYUv2",
        split: "NYUv2",
    },
    holds: Holds::Rooms(Rooms { read }),
    supply: Supply::Manual {
        names: &["nyuv2-frames"],
        page: "https://cs.nyu.edu/~fergus/datasets/nyu_depth_v2.html",
        steps: "lay out the frames of nyu_depth_v2_labeled.mat as docs/datasets.md says, in a folder named nyuv2-frames",
    },
    packed: Some((
        "nyuv2-frames.tar.xz",
        "The packed NYUv2 has every second pixel, 320 × 240, and its depth is within a centimetre of the original's.",
    )),
    fingerprint: |copy| copy.digest(naming),
};

/// The groups besides [`FURNITURE`] and `other`, each with the kinds that it takes in.
const GROUPS: [(&str, &[&str]); 7] = [
    (
        "wall",
        &[
            "wall",
            "picture",
            "window",
            "door",
            "blinds",
            "curtain",
            "mirror",
            "whiteboard",
            "shower_curtain",
        ],
    ),
    ("floor", &["floor", "floor_mat"]),
    ("ceiling", &["ceiling"]),
    ("cabinet", &["cabinet", "counter", "refridgerator"]),
    ("shelf", &["bookshelf", "shelves", "books"]),
    ("pillow", &["pillow"]),
    ("person", &["person"]),
];
const TABLES: [&str; 5] = [
    "classes.tsv",
    "intrinsics.txt",
    "camera_to_upright.txt",
    "train.txt",
    "test.txt",
];

fn naming(path: &Path) -> Option<String> {
    let file = path
        .file_name()?
        .to_str()
        .filter(|name| !name.starts_with('.'))?;
    let folder = path.parent()?.file_name().and_then(|name| name.to_str());
    match folder {
        Some(folder @ ("depth" | "label")) => {
            file.ends_with(".png").then(|| format!("{folder}/{file}"))
        }
        _ => TABLES.contains(&file).then(|| file.into()),
    }
}

pub(super) fn read(copy: &Location) -> Result<LabelledRooms> {
    let files = copy.load(naming)?;
    let file = |name: &str| {
        files
            .get(name)
            .ok_or_else(|| Error::content(copy.path(), format!("holds no {name}")))
    };
    let (by_label, things) = class_names(file("classes.tsv")?)?;
    let mut classes = Vec::from_iter(by_label.values().cloned());
    classes.sort();
    classes.dedup();
    let index = |name: &String| u8::try_from(classes.partition_point(|other| other < name)).ok();
    let by_label = BTreeMap::from_iter(by_label.iter().map(|(&label, name)| (label, index(name))));
    let by_label =
        Vec::from_iter((0..=u16::MAX).map(|label| by_label.get(&label).copied().flatten()));

    let lens = rows::<3>(file("intrinsics.txt")?)?;
    let [[fx, _, cx], [_, fy, cy], _] = lens[..] else {
        return Err(Error::content(
            &file("intrinsics.txt")?.path,
            "is not a 3 × 3 matrix",
        ));
    };
    let turns = rows::<10>(file("camera_to_upright.txt")?)?;
    let ups = BTreeMap::from_iter(
        turns
            .iter()
            .map(|row| (row[0] as u32, [row[7], row[8], row[9]])),
    );
    let mut listed = Vec::new();
    for (name, split) in [("train.txt", Split::Train), ("test.txt", Split::Test)] {
        listed.extend(
            rows::<1>(file(name)?)?
                .iter()
                .map(|[number]| (*number as u32, split)),
        );
    }
    listed.sort_by_key(|&(number, _)| number);
    if let Some(pair) = listed.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let problem = format!("lists frame {} twice in train.txt and test.txt", pair[0].0);
        return Err(Error::content(copy.path(), problem));
    }

    let frames = listed.into_par_iter().map(|(number, split)| {
        let name = format!("{number:04}");
        let (size, depths) = image(file(&format!("depth/{name}.png"))?)?;
        let labels = file(&format!("label/{name}.png"))?;
        let (same_size, raw) = image(labels)?;
        let Some(&up) = ups.get(&number).filter(|_| size == same_size) else {
            return Err(Error::content(
                &labels.path,
                "needs a depth image of its size, and a vertical",
            ));
        };
        Ok(RoomFrame {
            camera: Camera {
                size,
                focal: [fx, fy],
                center: [cx, cy],
                ..Camera::KINECT
            },
            labels: raw
                .iter()
                .map(|&label| by_label[usize::from(label)])
                .collect(),
            things: raw,
            instances: Vec::new(),
            name,
            split,
            up,
            depths,
        })
    });
    let frames = frames
        .collect::<Vec<_>>()
        .into_iter()
        .collect::<Result<_>>()?;
    Ok(LabelledRooms {
        classes,
        things,
        frames,
    })
}

type Names = BTreeMap<u16, String>;

/// Each label's `group/kind` and its own name, from rows of a label, its own name and its kind among the 40.
fn class_names(table: &Loaded) -> Result<(Names, Names)> {
    let class = |row: &str| {
        let row = row.replace(' ', "_");
        let [label, name, kind] = Vec::from_iter(row.split('\t')).try_into().ok()?;
        let by_kind = GROUPS
            .iter()
            .find(|(_, kinds)| kinds.contains(&kind))
            .map(|group| group.0);
        let group = FURNITURE.into_iter().find(|&own| own == name).or(by_kind);
        let (label, class) = (
            label.parse().ok()?,
            format!("{}/{kind}", group.unwrap_or("other")),
        );
        Some(((label, class), (label, name.to_owned())))
    };
    let names: Option<_> = table
        .text()
        .lines()
        .skip(1)
        .filter(|row| !row.is_empty())
        .map(class)
        .collect();
    names.ok_or_else(|| Error::content(&table.path, "needs a label, a name and a kind in each row"))
}

/// The rows of `N` numbers in a text file. Lines that start with `#` are comments.
pub(super) fn rows<const N: usize>(file: &Loaded) -> Result<Vec<[f64; N]>> {
    let row = |line: &str| {
        let numbers: Option<Vec<f64>> = line
            .split_whitespace()
            .map(|word| word.parse().ok())
            .collect();
        numbers?.try_into().ok()
    };
    let text = file.text();
    let lines = text
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let rows: Option<_> = lines.map(row).collect();
    rows.ok_or_else(|| Error::content(&file.path, format!("needs {N} numbers in each row")))
}

/// The size and the values of a 16-bit grey PNG.
fn image(file: &Loaded) -> Result<([usize; 2], Vec<u16>)> {
    grey(file, png::BitDepth::Sixteen)
}

/// The same for a PNG of 8 or 16 `bits`.
pub(super) fn grey(file: &Loaded, bits: png::BitDepth) -> Result<([usize; 2], Vec<u16>)> {
    let fault = |cause: png::DecodingError| Error::content(&file.path, cause);
    let mut reader = png::Decoder::new(Cursor::new(&file.bytes))
        .read_info()
        .map_err(fault)?;
    let is_grey = reader.output_color_type() == (png::ColorType::Grayscale, bits);
    let Some(length) = reader
        .output_buffer_size()
        .filter(|&length| is_grey && length <= 1 << 27)
    else {
        return Err(Error::content(
            &file.path,
            format!("is not a camera's image in {}-bit grey", bits as u8),
        ));
    };
    let mut bytes = vec![0; length];
    let frame = reader.next_frame(&mut bytes).map_err(fault)?;
    let values = bytes.chunks(bits as usize / 8).map(|value| {
        value
            .iter()
            .fold(0, |high, &low| high << 8 | u16::from(low))
    });
    Ok((
        [frame.width as usize, frame.height as usize],
        values.collect(),
    ))
}
