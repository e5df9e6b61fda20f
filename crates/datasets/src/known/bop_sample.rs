//! Real depth frames in BOP's layout: `SOURCE/models/obj_N.ply`, and for each scene
//! `SOURCE/test/SCENE/{scene_camera.json,scene_gt.json,depth/N.png}`, perhaps with
//! `label/N.png` by the objects' numbers. Its lengths are in millimetres.

use std::{collections::BTreeMap, io::Cursor, path::Path};

use gestalt3d_formats::{Contents, DepthUnit, Intrinsics, ReadOptions};
use gestalt3d_geometry::{Mesh, Placement, Shape};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    error::{Error, Result},
    facts::{Facts, Holds, Lineage, Poses, Sensor, Supply},
    object::Split,
    poses::{KnownPart, PoseFrame, PoseSet, Truth},
    storage::location::{Loaded, Location},
};

pub(super) const FACTS: Facts = Facts {
    name: "bop-sample",
    terms: "YCB-Video, Xiang et al., RSS 2018, MIT; LINEMOD, Hinterstoisser et al., ACCV 2012, research only",
    sensor: Sensor::DepthCamera,
    lineage: Lineage {
        collection: "BOP",
        split: "BOP",
    },
    holds: Holds::Poses(Poses { read }),
    supply: Supply::Manual {
        names: &["bop-sample", "poses"],
        page: "https://bop.felk.cvut.cz/datasets/",
        steps: "put the models and some test scenes of lm and ycbv, each in its own folder, into one folder named bop-sample",
    },
    packed: None,
    fingerprint: |copy| copy.digest(naming),
};

/// The objects whose shapes have no symmetry.
const ASYMMETRIC: [(&str, &[u32]); 2] = [
    ("lm", &[1, 2, 4, 5, 6, 7, 8, 9, 12, 13, 14, 15]),
    ("ycbv", &[10, 11, 12, 14, 15]),
];

#[derive(Deserialize)]
struct Camera {
    #[serde(rename = "cam_K")]
    matrix: [f64; 9],
    depth_scale: f64,
}

#[derive(Deserialize)]
struct Annotation {
    obj_id: u32,
    #[serde(rename = "cam_R_m2c")]
    rotation: [f64; 9],
    #[serde(rename = "cam_t_m2c")]
    translation: [f64; 3],
}

fn naming(path: &Path) -> Option<String> {
    let names = Vec::from_iter(path.iter().filter_map(|name| name.to_str()));
    let depth = match names[..] {
        [.., file] if file.starts_with('.') => return None,
        [.., _, "models", file] if file.starts_with("obj_") && file.ends_with(".ply") => 3,
        [.., _, "test", _, "scene_camera.json" | "scene_gt.json"] => 4,
        [.., _, "test", _, "depth", file] if file.ends_with(".png") => 5,
        _ => return None,
    };
    Some(names[names.len() - depth..].join("/"))
}

/// Poses are scored without the label images, so those are no part of the fingerprint.
fn naming_labels(path: &Path) -> Option<String> {
    let folder = path.parent().filter(|folder| folder.ends_with("label"))?;
    let name = naming(&folder.with_file_name("depth").join(path.file_name()?))?;
    Some(name.replace("/depth/", "/label/"))
}

/// Every frame is for scoring.
fn read(copy: &Location, _: Split) -> Result<PoseSet> {
    let files = copy.load(|path| naming(path).or_else(|| naming_labels(path)))?;
    let file = |name: String| {
        files
            .get(&name)
            .ok_or_else(|| Error::content(copy.path(), format!("holds no {name}")))
    };
    let meshes = files
        .iter()
        .filter_map(|(name, file)| Some((name.strip_suffix(".ply")?, file)));
    let parts: Vec<_> = meshes
        .map(|(name, file)| part(name, file))
        .collect::<Result<_>>()?;

    let mut frames = Vec::new();
    for scene in files
        .keys()
        .filter_map(|name| name.strip_suffix("/scene_gt.json"))
    {
        let annotated: BTreeMap<u32, Vec<Annotation>> =
            json(file(format!("{scene}/scene_gt.json"))?)?;
        let listing = file(format!("{scene}/scene_camera.json"))?;
        let mut cameras: BTreeMap<u32, Camera> = json(listing)?;
        for (number, annotations) in annotated {
            let camera = cameras
                .remove(&number)
                .ok_or_else(|| Error::content(&listing.path, format!("has no frame {number}")))?;
            let depth = file(format!("{scene}/depth/{number:06}.png"))?.clone();
            let labels = files
                .get(&format!("{scene}/label/{number:06}.png"))
                .cloned();
            frames.push((
                format!("{scene}/{number}"),
                (depth, labels),
                camera,
                annotations,
            ));
        }
    }
    Ok(PoseSet {
        parts,
        frames: frames.len(),
        make: Box::new(move |parts, index| {
            let (name, depth, camera, annotations) = &frames[index];
            frame(name, depth, camera, annotations, parts)
        }),
    })
}

fn json<T: DeserializeOwned>(file: &Loaded) -> Result<T> {
    serde_json::from_str(&file.text()).map_err(|cause| Error::content(&file.path, cause))
}

fn part_name(source: &str, id: u32) -> String {
    format!("{source}/models/obj_{id:06}")
}

fn part(name: &str, file: &Loaded) -> Result<KnownPart> {
    let contents = Contents::parse(&file.path, &file.bytes, &ReadOptions::default())?;
    let vertices = Vec::from_iter(
        contents
            .positions()
            .iter()
            .map(|vertex| vertex.map(|x| x / 1000.0)),
    );
    let mesh = Mesh::new(&vertices, contents.triangles().to_vec());
    Ok(KnownPart {
        name: name.into(),
        mesh: mesh.map_err(|cause| Error::content(&file.path, cause))?,
        is_symmetric: !ASYMMETRIC
            .iter()
            .any(|(source, ids)| ids.iter().any(|&id| part_name(source, id) == name)),
    })
}

/// The pixels of an 8-bit grey PNG.
fn label_image(file: &Loaded) -> Result<Vec<u8>> {
    let fault = |cause| Error::content(&file.path, cause);
    let mut reader = png::Decoder::new(Cursor::new(&file.bytes))
        .read_info()
        .map_err(fault)?;
    let is_grey = reader.output_color_type() == (png::ColorType::Grayscale, png::BitDepth::Eight);
    let length = reader
        .output_buffer_size()
        .filter(|&length| is_grey && length <= 1 << 26);
    let mut pixels = vec![
        0;
        length.ok_or_else(|| Error::content(
            &file.path,
            "is not a camera's image in 8-bit grey"
        ))?
    ];
    reader.next_frame(&mut pixels).map_err(fault)?;
    Ok(pixels)
}

fn frame(
    name: &str,
    (depth, labels): &(Loaded, Option<Loaded>),
    camera: &Camera,
    annotations: &[Annotation],
    parts: &[KnownPart],
) -> Result<PoseFrame> {
    let options = ReadOptions {
        intrinsics: Some(Intrinsics::Values(
            [0, 4, 2, 5].map(|entry| camera.matrix[entry]),
        )),
        depth_unit: Some(DepthUnit::Step(camera.depth_scale / 1000.0)),
        ..ReadOptions::default()
    };
    let contents = Contents::parse(&depth.path, &depth.bytes, &options)?;
    let indices = Vec::from_iter((0..contents.positions().len() as u32).map(Some));
    let indices = contents.order().spread(&indices, None);
    let labels = labels
        .as_ref()
        .map(label_image)
        .transpose()?
        .unwrap_or_default();
    let shape = contents.into_shape();
    let Shape::Cloud(scene) = shape.map_err(|cause| Error::content(&depth.path, cause))? else {
        return Err(Error::content(&depth.path, "is not a depth image"));
    };
    let truth = |annotation: &Annotation| {
        let wanted = part_name(name.split('/').next().unwrap_or(name), annotation.obj_id);
        let part = parts.iter().position(|part| part.name == wanted);
        Ok(Truth {
            part: part.ok_or_else(|| {
                Error::content(&depth.path, format!("shows {wanted}.ply, which is missing"))
            })?,
            pose: Placement {
                matrix: [0, 3, 6]
                    .map(|row| [0, 1, 2].map(|column| annotation.rotation[row + column])),
                offset: annotation.translation.map(|x| x / 1000.0),
            },
            visible: None,
            points: (indices.iter().zip(&labels))
                .filter_map(|(index, &label)| {
                    index.filter(|_| u32::from(label) == annotation.obj_id)
                })
                .collect(),
        })
    };
    Ok(PoseFrame {
        name: name.into(),
        scene,
        truths: annotations.iter().map(truth).collect::<Result<_>>()?,
    })
}
