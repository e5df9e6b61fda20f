//! PCL's modified Object Segmentation Database: `intrinsics.txt`, and in `depth/` and `label/` a PNG for
//! each frame, such as `learn0.png` and `test0.png`. Depths are in millimetres. Labels under 20 are the
//! table's, and from there an object has ten, one for each of its visible parts.

use std::path::Path;

use gestalt3d_geometry::{Camera, Cloud};
use png::BitDepth;

use super::nyuv2_frames::{grey, rows};
use crate::{
    clutter::ClutterFrame,
    error::{Error, Result},
    facts::{Clutter, Facts, Holds, Lineage, Sensor, Supply},
    object::Split,
    storage::location::Location,
};

pub(super) const FACTS: Facts = Facts {
    name: "mosd",
    terms: "OSD, Richtsfeld et al., IROS 2012, as modified by Alexandrov for PCL. For research only",
    sensor: Sensor::DepthCamera,
    lineage: Lineage {
        collection: "OSD",
        split: "OSD",
    },
    holds: Holds::Clutter(Clutter { read }),
    supply: Supply::Manual {
        names: &["mosd"],
        page: "https://github.com/PointCloudLibrary/data",
        steps: "lay out the frames of segmentation/mOSD as docs/scenes.md says, in a folder named mosd",
    },
    packed: Some(("mosd.tar.xz", "Our copy of mOSD lacks the frame test65.")),
    fingerprint: |copy| copy.digest(naming),
};

const LENS: &str = "intrinsics.txt";

fn naming(path: &Path) -> Option<String> {
    let file = path
        .file_name()?
        .to_str()
        .filter(|name| !name.starts_with('.'))?;
    match path.parent()?.file_name().and_then(|name| name.to_str()) {
        Some(folder @ ("depth" | "label")) if file.ends_with(".png") => {
            Some(format!("{folder}/{file}"))
        }
        _ => (file == LENS).then(|| file.into()),
    }
}

fn read(copy: &Location, split: Split) -> Result<Vec<ClutterFrame>> {
    let files = copy.load(naming)?;
    let lacks = |name: &str| Error::content(copy.path(), format!("holds no {name}"));
    let file = |name: &str| files.get(name).ok_or_else(|| lacks(name));
    let [[fx, _, cx], [_, fy, cy], _] = rows::<3>(file(LENS)?)?[..] else {
        return Err(Error::content(&file(LENS)?.path, "is not a 3 × 3 matrix"));
    };
    let camera = Camera {
        focal: [fx, fy],
        center: [cx, cy],
        ..Camera::KINECT
    };
    let side = if split == Split::Train {
        "learn"
    } else {
        "test"
    };
    let names = files
        .keys()
        .filter_map(|name| name.strip_prefix("depth/")?.strip_suffix(".png"));
    let mut names = Vec::from_iter(names.filter(|name| name.starts_with(side)));
    names.sort_by_key(|name| name.len());
    names
        .first()
        .ok_or_else(|| lacks(&format!("depth/{side}0.png")))?;

    let frame = |name: &str| {
        let (size, depths) = grey(file(&format!("depth/{name}.png"))?, BitDepth::Sixteen)?;
        let labelled = file(&format!("label/{name}.png"))?;
        let (same_size, labels) = grey(labelled, BitDepth::Eight)?;
        if size != same_size {
            return Err(Error::content(
                &labelled.path,
                "needs a depth image of its size",
            ));
        }
        let seen = depths
            .into_iter()
            .zip(labels)
            .enumerate()
            .filter(|(_, (depth, _))| *depth > 0);
        let (points, owners) = seen
            .map(|(index, (depth, label))| {
                let point = camera.back_project(
                    [index % size[0], index / size[0]],
                    f64::from(depth) / 1000.0,
                );
                (point.map(|x| x as f32), (label / 10).saturating_sub(1))
            })
            .unzip();
        let scene =
            Cloud::from_points(points).map_err(|cause| Error::content(&labelled.path, cause))?;
        Ok(ClutterFrame {
            name: name.into(),
            scene,
            owners,
        })
    };
    names.into_iter().map(frame).collect()
}
