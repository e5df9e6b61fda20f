//! ModelNet's layout: `<class>/<train or test>/<shape file>`, in a folder or an archive.

use std::{
    mem,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use crate::{
    Error, Object, Progress, Result, Split,
    archive::for_each_member,
    location::{Location, inside, list},
    source::Convert,
};

/// Files converted at once. This bounds the shapes in memory.
const GROUP: usize = 64;

/// What a path says of its object. `None` for anything else, such as the `.DS_Store` and `._` files
/// in the official zips, and the `.annot` files of the aligned ModelNet40.
pub(crate) fn identify(path: &Path) -> Option<Object<()>> {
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
        fold: None,
        heading: None,
        value: (),
    })
}

pub(crate) fn naming(path: &Path) -> Option<String> {
    identify(path).map(|object| object.name)
}

pub(crate) fn read<T: Send>(copy: &Location, convert: &Convert<T>) -> Result<Vec<Object<T>>> {
    let objects = match copy {
        Location::Folder(folder) => read_folder(folder, convert)?,
        Location::Archive(archive) => read_archive(archive, convert)?,
    };
    for split in [Split::Train, Split::Test] {
        if !objects.iter().any(|object| object.split == split) {
            let problem = format!("holds no shapes in <class>/{}/ folders", split.folder());
            return Err(Error::content(copy.path(), problem));
        }
    }
    Ok(objects)
}

fn read_folder<T: Send>(folder: &Path, convert: &Convert<T>) -> Result<Vec<Object<T>>> {
    let files = list(folder, identify)?;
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

fn read_archive<T: Send>(archive: &Path, convert: &Convert<T>) -> Result<Vec<Object<T>>> {
    let parse = |(member, bytes): (PathBuf, Vec<u8>)| {
        let path = inside(archive, &member);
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
