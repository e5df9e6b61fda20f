//! The formats, by extension and by their first bytes.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

/// A family of shape files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Geomview's Object File Format, with its C, N and ST forms.
    Off,
    /// Wavefront OBJ.
    Obj,
    /// The Stanford polygon format, as text or in either byte order.
    Ply,
    /// STL, as text or binary.
    Stl,
    /// PCL's Point Cloud Data, as text, binary or compressed.
    Pcd,
    /// ASPRS LAS, and its compressed form LAZ. Needs the `las` feature.
    Las,
    /// A point a line, with the cells set apart by blanks, tabs, commas, semicolons or bars.
    Delimited,
    /// A NumPy array. Needs the `npy` feature.
    Npy,
    /// A lidar's bare records, as KITTI, nuScenes and Sydney's dataset have them.
    Lidar,
    /// A depth image as a 16-bit PNG. Needs the `depth` feature.
    Depth,
    /// ASTM E57, with all of its scans at their poses. Needs the `e57` feature.
    E57,
    /// Binary glTF, with each mesh where its nodes put it. Needs the `glb` feature.
    Glb,
    /// A ROS 2 bag, as MCAP or SQLite. Needs the `bag` feature.
    Bag,
}

const EXTENSIONS: [(&str, Format); 22] = [
    ("ply", Format::Ply),
    ("pcd", Format::Pcd),
    ("off", Format::Off),
    ("obj", Format::Obj),
    ("stl", Format::Stl),
    ("las", Format::Las),
    ("laz", Format::Las),
    ("xyz", Format::Delimited),
    ("xyzn", Format::Delimited),
    ("xyzrgb", Format::Delimited),
    ("txt", Format::Delimited),
    ("csv", Format::Delimited),
    ("tsv", Format::Delimited),
    ("pts", Format::Delimited),
    ("asc", Format::Delimited),
    ("npy", Format::Npy),
    ("bin", Format::Lidar),
    ("png", Format::Depth),
    ("e57", Format::E57),
    ("glb", Format::Glb),
    ("mcap", Format::Bag),
    ("db3", Format::Bag),
];

pub(crate) const MCAP: &[u8] = b"\x89MCAP";
pub(crate) const SQLITE: &[u8] = b"SQLite format 3\0";
pub(crate) const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
pub(crate) const ROS1: &[u8] = b"#ROSBAG V";

/// The first bytes that leave no doubt, and the extension that goes with them.
const SIGNATURES: [(&[u8], Format, &str); 12] = [
    (b"ply\n", Format::Ply, "ply"),
    (b"ply\r", Format::Ply, "ply"),
    (b"OFF\n", Format::Off, "off"),
    (b"OFF\r", Format::Off, "off"),
    (b"# .PCD", Format::Pcd, "pcd"),
    (b"LASF", Format::Las, "las"),
    (b"\x93NUMPY", Format::Npy, "npy"),
    (b"\x89PNG", Format::Depth, "png"),
    (b"ASTM-E57", Format::E57, "e57"),
    (b"glTF", Format::Glb, "glb"),
    (MCAP, Format::Bag, "mcap"),
    (SQLITE, Format::Bag, "db3"),
];

impl Format {
    /// The format that a path's extension names, in either letter case.
    pub fn of(path: &Path) -> Option<Self> {
        let of = |path: &Path| path.extension()?.to_str()?.parse().ok();
        let extension = path.extension()?;
        // ROS 2 compresses a bag's file under a second extension.
        match extension.to_ascii_lowercase().to_str()? {
            "zstd" | "zst" => of(&path.with_extension("")).filter(|&inner| inner == Self::Bag),
            _ => of(path),
        }
    }

    /// The format of a file of `size` bytes that has no name, by its `start`.
    pub(crate) fn of_content(start: &[u8], size: u64) -> Self {
        if let Some(signed) = SIGNATURES.iter().find(|own| start.starts_with(own.0)) {
            return signed.1;
        }
        if start.starts_with(ZSTD) {
            return Self::Bag;
        }
        let triangles = start.get(80..).and_then(<[u8]>::first_chunk);
        if triangles.is_some_and(|&count| 84 + 50 * u64::from(u32::from_le_bytes(count)) == size) {
            return Self::Stl;
        }
        let (text, ..) = encoding_rs::UTF_8.decode(start);
        let is_binary = text.contains(|c: char| c < ' ' && !c.is_whitespace() && c != '\x1a');
        let is_off = |word: &str| {
            word.trim_start_matches(['S', 'T', 'C', 'N'])
                .starts_with("OFF")
        };
        let mut words = text
            .split(['\n', '\r'])
            .filter_map(|line| line.split_whitespace().next());
        let named = words.find_map(|word| match word {
            "ply" => Some(Self::Ply),
            "FIELDS" => Some(Self::Pcd),
            _ if is_binary => None,
            "solid" => Some(Self::Stl),
            "v" | "vn" | "mtllib" => Some(Self::Obj),
            _ => is_off(word).then_some(Self::Off),
        });
        named.unwrap_or(if is_binary {
            Self::Lidar
        } else {
            Self::Delimited
        })
    }

    /// Every known extension, in lower case and without its dot.
    pub fn extensions() -> impl Iterator<Item = &'static str> {
        EXTENSIONS.iter().map(|&(extension, _)| extension)
    }

    /// Says what a file that starts with `start` is, if it is plainly not of this format.
    pub(crate) fn impostor(self, start: &[u8]) -> Option<String> {
        const OTHERS: [(&[u8], &str); 6] = [
            (
                ROS1,
                "a ROS 1 bag; `rosbags-convert` makes a ROS 2 bag of it",
            ),
            (b"<!doctype html", "a web page, as a failed download leaves"),
            (b"<html", "a web page, as a failed download leaves"),
            (
                b"version https://git-lfs",
                "a Git LFS pointer; run `git lfs pull`",
            ),
            (
                b"PK\x03\x04",
                "a zip archive or a workbook; unpack it, or save it as CSV",
            ),
            (b"\x1f\x8b\x08", "compressed with gzip; unpack it"),
        ];
        if let Some((_, format, extension)) =
            SIGNATURES.iter().find(|shape| start.starts_with(shape.0))
        {
            return (*format != self).then(|| {
                format!("it is a {format} file; rename it, or pass --format {extension}")
            });
        }
        // Bare records have no signature, so they can begin with a short one by chance.
        let shortest = if self == Self::Lidar { 4 } else { 0 };
        let start = start.trim_ascii_start();
        OTHERS
            .iter()
            .filter(|(magic, _)| magic.len() >= shortest)
            .find(|(magic, _)| {
                start
                    .get(..magic.len())
                    .is_some_and(|s| s.eq_ignore_ascii_case(magic))
            })
            .map(|(_, what)| format!("it is {what}"))
    }
}

/// Parses an extension without its dot.
impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        EXTENSIONS
            .iter()
            .find(|(extension, _)| extension.eq_ignore_ascii_case(text))
            .map(|&(_, format)| format)
            .ok_or_else(|| {
                format!(
                    "expected one of {}",
                    Self::extensions().collect::<Vec<_>>().join(", ")
                )
            })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Off => "OFF",
            Self::Obj => "OBJ",
            Self::Ply => "PLY",
            Self::Stl => "STL",
            Self::Pcd => "PCD",
            Self::Las => "LAS",
            Self::Delimited => "delimited text",
            Self::Npy => "NPY",
            Self::Lidar => "lidar scan",
            Self::Depth => "PNG",
            Self::E57 => "E57",
            Self::Glb => "GLB",
            Self::Bag => "ROS 2 bag",
        })
    }
}
