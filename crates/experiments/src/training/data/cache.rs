//! Prepared objects on disk, under a key of their source and of the settings that prepared them.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Read, Write},
    path::Path,
    sync::Arc,
};

use anyhow::Result;
use borsh::{BorshDeserialize, BorshSerialize};
use flate2::{Crc, CrcReader, CrcWriter};
use gestalt3d_datasets::{Dataset, Object, Objects, Source, Split, Surroundings};
use gestalt3d_formats::write_atomically;
use gestalt3d_geometry::Shape;
use gestalt3d_models::{Cues, Design, Prepared};

use crate::results::project::make_room;

/// Part of the key. Raise it when [`Design::prepare`] or the layout below changes.
const VERSION: u32 = 2;

/// Objects are prepared with a fixed seed, so that one cache serves runs of any seed.
pub const PREPARATION_SEED: u64 = 0;

/// The seed for a shape that may be aligned. Meshes of one build, sampled with one seed, would share
/// their sampling noise, and the alignment would take that for a lack of symmetry.
pub fn own_seed(shape: &Shape) -> u64 {
    let Shape::Mesh(mesh) = shape else {
        return PREPARATION_SEED;
    };
    let mut crc = Crc::new();
    for value in mesh.vertices().as_flattened() {
        crc.update(&value.to_le_bytes());
    }
    crc.sum().into()
}

/// The objects of `source`, prepared for `design`: from `folder` if they are there and intact.
pub fn prepared(
    folder: &Path,
    dataset: Dataset,
    source: &Source,
    fingerprint: &str,
    design: &Design,
) -> Result<Vec<Object<Arc<Prepared>>>> {
    let (points, neighbors) = (design.points(), design.neighbors().unwrap_or(0));
    // A grid whose whole span is given has room in its margin for what stands around an object.
    let is_alone = |facts: &Objects| matches!(facts.surroundings, Surroundings::None);
    let in_crops = matches!(design, Design::Voxel(net) if net.span.is_some())
        && !dataset.objects().is_some_and(is_alone);
    let name = format!("{}{}", dataset.name(), if in_crops { "-crops" } else { "" });
    let path = folder.join(format!(
        "{name}-{fingerprint:.16}-p{points}-n{neighbors}-v{VERSION}"
    ));
    match read(&path) {
        Ok(objects) => return Ok(objects),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
        Err(cause) => eprintln!("{}: {cause}; preparing the objects again", path.display()),
    }
    let seed = |shape: &Shape| match dataset.is_aligned() {
        true => PREPARATION_SEED,
        false => own_seed(shape),
    };
    let prepare = |shape| design.prepare(&shape, seed(&shape)).map(Arc::new);
    let objects = match in_crops {
        true => source.read_with_surroundings(prepare)?,
        false => source.read(prepare)?,
    };
    let kept =
        make_room(&path).and_then(|()| Ok(write_atomically(&path, |file| write(file, &objects))?));
    if let Err(cause) = kept {
        eprintln!("going on without a cache: {cause:#}");
    }
    Ok(objects)
}

/// The objects as a Borsh list, then its CRC-32.
fn write(file: &mut dyn Write, objects: &[Object<Arc<Prepared>>]) -> io::Result<()> {
    let rows = objects.iter().map(|o| {
        let Prepared {
            points,
            normals,
            saliency,
            intensity,
            radius,
            cues: _,
        } = &*o.value;
        let labels = (&o.name, &o.class, o.split == Split::Test, o.fold, o.heading);
        (labels, (points, normals, saliency, intensity, radius))
    });
    let mut out = BufWriter::new(CrcWriter::new(file));
    rows.collect::<Vec<_>>().serialize(&mut out)?;
    let out = out.into_inner()?;
    out.crc().sum().serialize(&mut out.into_inner())
}

fn read(path: &Path) -> io::Result<Vec<Object<Arc<Prepared>>>> {
    let mut file = File::open(path)?;
    let list_bytes = file.metadata()?.len().saturating_sub(4);
    let mut list = BufReader::new(CrcReader::new((&file).take(list_bytes)));
    let rows: Vec<((_, _, bool, _, _), (_, _, _, _, _))> = borsh::from_reader(&mut list)?;
    if list.get_ref().crc().sum() != u32::deserialize_reader(&mut file)? {
        return Err(io::Error::other("the cache does not match its checksum"));
    }
    let objects = rows.into_iter().map(|(labels, values)| {
        let (name, class, is_test, fold, heading) = labels;
        let (points, normals, saliency, intensity, radius) = values;
        Object {
            name,
            class,
            split: if is_test { Split::Test } else { Split::Train },
            fold,
            heading,
            value: Arc::new(Prepared {
                points,
                normals,
                saliency,
                intensity,
                radius,
                cues: Cues::default(),
            }),
        }
    });
    Ok(objects.collect())
}
