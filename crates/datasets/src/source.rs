use std::{
    fmt::Display,
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use gestalt3d_geometry::Shape;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::{Error, Object, Result, Split, generated, modelnet};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    Folder(PathBuf),
    Archive(PathBuf),
    Generated,
}

/// One copy of a dataset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source(pub(crate) Location);

impl Source {
    /// Its folder or archive. The generated shapes have neither.
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            Location::Folder(path) | Location::Archive(path) => Some(path),
            Location::Generated => None,
        }
    }

    /// The SHA-256 of an archive, or of all the objects' names and contents, in hexadecimal.
    pub fn fingerprint(&self) -> Result<String> {
        let digest = |path: &Path| {
            let mut hasher = Sha256::new();
            let copied = File::open(path).and_then(|mut file| io::copy(&mut file, &mut hasher));
            copied.map(|_| hasher.finalize()).map_err(Error::io(path))
        };
        let mut all = Sha256::new();
        match &self.0 {
            Location::Archive(path) => return Ok(format!("{:x}", digest(path)?)),
            Location::Folder(folder) => {
                let files = modelnet::files(folder)?;
                let digests: Vec<_> = files.par_iter().map(|(path, _)| digest(path)).collect();
                for ((_, object), digest) in files.iter().zip(digests) {
                    all.update(&object.name);
                    all.update(digest?);
                }
            }
            Location::Generated => {
                for Object {
                    name, value: boxes, ..
                } in generated::objects()
                {
                    write!(all, "{name}{boxes:?}").expect("hashing cannot fail");
                }
            }
        }
        Ok(format!("{:x}", all.finalize()))
    }

    /// Reads every object in parallel, keeps what `convert` makes of its shape, and sorts by name.
    ///
    /// A damaged archive, a broken file or a shape that `convert` refuses is an error that names
    /// the file. So is a copy without training or test objects, or with an object twice.
    pub fn read<T: Send, E: Display>(
        &self,
        convert: impl Fn(Shape) -> std::result::Result<T, E> + Sync,
    ) -> Result<Vec<Object<T>>> {
        let invalid = |path: &Path, problem| Error::Content {
            path: path.into(),
            problem,
        };
        let convert = |path: &Path, shape| convert(shape).map_err(|e| invalid(path, e.to_string()));
        let mut objects = match &self.0 {
            Location::Folder(folder) => modelnet::read_folder(folder, &convert)?,
            Location::Archive(archive) => modelnet::read_archive(archive, &convert)?,
            Location::Generated => generated::read(&convert)?,
        };
        objects.sort_by(|a, b| a.name.cmp(&b.name));

        let path = self.path().unwrap_or(Path::new(""));
        for (split, side) in [(Split::Train, "train"), (Split::Test, "test")] {
            if !objects.iter().any(|object| object.split == split) {
                return Err(invalid(
                    path,
                    format!("holds no shapes in <class>/{side}/ folders"),
                ));
            }
        }
        if let Some(twins) = objects.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(invalid(path, format!("holds {} twice", twins[0].name)));
        }
        Ok(objects)
    }
}
