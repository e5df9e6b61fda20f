//! Prepared objects on disk, under a key of their source and of the settings that prepared them.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Read, Write},
    path::Path,
};

use anyhow::Result;
use borsh::{BorshDeserialize, BorshSerialize};
use flate2::{CrcReader, CrcWriter};
use gestalt3d_datasets::{Dataset, Object, Source, Split};
use gestalt3d_models::{Design, Prepared};

use crate::project::write_atomically;

/// Part of the key. Raise it when [`Design::prepare`] or the layout below changes.
const VERSION: u32 = 1;

/// Every object is prepared with this seed, so that one cache serves runs of any seed.
pub const PREPARATION_SEED: u64 = 0;

/// The objects of `source`, prepared for `design`: from `folder` if they are there and intact.
pub fn prepared(
    folder: &Path,
    dataset: Dataset,
    source: &Source,
    fingerprint: &str,
    design: &Design,
) -> Result<Vec<Object<Prepared>>> {
    let (points, neighbors) = (design.points(), design.neighbors().unwrap_or(0));
    let name = dataset.name();
    let path = folder.join(format!(
        "{name}-{fingerprint:.16}-p{points}-n{neighbors}-v{VERSION}"
    ));
    match read(&path) {
        Ok(objects) => return Ok(objects),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
        Err(cause) => eprintln!("{}: {cause}; preparing the objects again", path.display()),
    }
    let objects = source.read(|shape| design.prepare(&shape, PREPARATION_SEED))?;
    if let Err(cause) = write_atomically(&path, |file| write(file, &objects)) {
        eprintln!("going on without a cache: {cause:#}");
    }
    Ok(objects)
}

/// The objects as a Borsh list, then its CRC-32.
fn write(file: &mut dyn Write, objects: &[Object<Prepared>]) -> io::Result<()> {
    let rows = objects.iter().map(
        |Object {
             name,
             class,
             split,
             value,
             ..
         }| {
            (
                name,
                class,
                *split == Split::Test,
                &value.points,
                &value.normals,
                &value.saliency,
            )
        },
    );
    let mut out = BufWriter::new(CrcWriter::new(file));
    rows.collect::<Vec<_>>().serialize(&mut out)?;
    let out = out.into_inner()?;
    out.crc().sum().serialize(&mut out.into_inner())
}

fn read(path: &Path) -> io::Result<Vec<Object<Prepared>>> {
    let mut file = File::open(path)?;
    let list_bytes = file.metadata()?.len().saturating_sub(4);
    let mut list = BufReader::new(CrcReader::new((&file).take(list_bytes)));
    let rows: Vec<(String, String, bool, _, _, _)> = borsh::from_reader(&mut list)?;
    if list.get_ref().crc().sum() != u32::deserialize_reader(&mut file)? {
        return Err(io::Error::other("the cache does not match its checksum"));
    }
    let objects = rows
        .into_iter()
        .map(|(name, class, is_test, points, normals, saliency)| Object {
            name,
            class,
            split: if is_test { Split::Test } else { Split::Train },
            fold: None,
            heading: None,
            value: Prepared {
                points,
                normals,
                saliency,
            },
        });
    Ok(objects.collect())
}
