//! ModelNet's layout: `<class>/<train or test>/<shape file>`, in a folder or an archive.

use std::{
    mem,
    path::{Path, PathBuf},
};

use gestalt3d_geometry::Shape;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::{Error, Object, Progress, Result, Split, archive::for_each_member};

/// Files converted at once. This bounds the shapes in memory.
const GROUP: usize = 64;

/// Turns the shape at a path into what the caller keeps.
pub(crate) type Convert<'a, T> = dyn Fn(&Path, Shape) -> Result<T> + Sync + 'a;

/// What a path says of its object. `None` for anything else, such as the `.DS_Store` and `._` files
/// in the official zips.
fn identify(path: &Path) -> Option<Object<()>> {
    let mut parts = path.iter().rev().map(|part| part.to_string_lossy());
    let (file, side, class) = (parts.next()?, parts.next()?, parts.next()?);
    let split = match &*side {
        "train" => Split::Train,
        "test" => Split::Test,
        _ => return None,
    };
    let hidden = file.starts_with('.') || class.starts_with('.');
    (!hidden && gestalt3d_formats::is_shape_file(path)).then(|| Object {
        name: format!("{class}/{side}/{file}"),
        class: class.into(),
        split,
        value: (),
    })
}

/// The dataset's files under `folder`, in the order of their paths.
pub(crate) fn files(folder: &Path) -> Result<Vec<(PathBuf, Object<()>)>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let path = entry
            .map_err(|cause| Error::io(folder)(cause.into()))?
            .into_path();
        files.extend(identify(&path).map(|object| (path, object)));
    }
    Ok(files)
}

pub(crate) fn read_folder<T: Send>(folder: &Path, convert: &Convert<T>) -> Result<Vec<Object<T>>> {
    let files = files(folder)?;
    let progress = Progress::new(
        format!("reading {}", folder.display()),
        0,
        files.len() as u64,
    );
    let mut objects = Vec::new();
    for group in files.chunks(GROUP) {
        let read = group.par_iter().map(|(path, object)| {
            Ok(object.with_value(convert(path, gestalt3d_formats::read(path)?)?))
        });
        for object in read.collect::<Vec<Result<_>>>() {
            objects.push(object?);
        }
        progress.advance(group.len() as u64);
    }
    Ok(objects)
}

pub(crate) fn read_archive<T: Send>(
    archive: &Path,
    convert: &Convert<T>,
) -> Result<Vec<Object<T>>> {
    let parse = |(member, bytes): (PathBuf, Vec<u8>)| {
        let path = archive.join(member.strip_prefix("/").unwrap_or(&member));
        let value = gestalt3d_formats::parse(&path, &bytes).map_err(Error::from);
        let value = value.and_then(|shape| convert(&path, shape));
        identify(&member).map(|object| Ok(object.with_value(value?)))
    };
    let (mut group, mut objects) = (Vec::new(), Vec::new());
    // A broken shape waits for the archive's checksum: the fault may be the archive's.
    for_each_member(
        archive,
        |member| identify(member).is_some(),
        |member, bytes| {
            group.push((member, bytes));
            if group.len() == GROUP {
                objects.par_extend(mem::take(&mut group).into_par_iter().filter_map(parse));
            }
        },
    )?;
    objects.par_extend(group.into_par_iter().filter_map(parse));
    objects.into_iter().collect()
}
