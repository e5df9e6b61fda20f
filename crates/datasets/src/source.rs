use std::{fmt::Display, io::Write, path::Path};

use gestalt3d_geometry::Shape;
use sha2::{Digest, Sha256};

use crate::{
    Dataset, Error, Object, Result, generated, kitti, location::Location, modelnet, nyu, sydney,
    views,
};

/// Turns the shape at a path into what the caller keeps.
pub(crate) type Convert<'a, T> = dyn Fn(&Path, Shape) -> Result<T> + Sync + 'a;

/// One copy of a dataset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub(crate) dataset: Dataset,
    /// `None` for the generated shapes.
    pub(crate) location: Option<Location>,
}

impl Source {
    /// Its folder or archive. The generated shapes have neither.
    pub fn path(&self) -> Option<&Path> {
        self.location.as_ref().map(Location::path)
    }

    /// The SHA-256 of an archive, or of all the objects' names and contents, in hexadecimal.
    /// Simulated views hash that again, with the version of their simulation, and NYUv2 with its split.
    pub fn fingerprint(&self) -> Result<String> {
        let mut all = Sha256::new();
        match (self.dataset, &self.location) {
            (_, None) => {
                for Object { name, value, .. } in generated::objects() {
                    write!(all, "{name}{value:?}").expect("hashing cannot fail");
                }
            }
            (Dataset::Sydney, Some(copy)) => return copy.digest(sydney::naming),
            (Dataset::ModelNet10Views, Some(copy)) => {
                let meshes = copy.digest(modelnet::naming)?;
                all.update(format!("views {} of {meshes}", views::VERSION));
            }
            (Dataset::Kitti, Some(copy)) => return copy.digest(kitti::naming),
            (Dataset::NyuV2, Some(copy)) => return nyu::fingerprint(copy),
            (_, Some(copy)) => return copy.digest(modelnet::naming),
        }
        Ok(format!("{:x}", all.finalize()))
    }

    /// Reads KITTI's frames in parallel, sorted by name. A frame that lacks a file, or has a broken
    /// one, is an error that names it.
    pub fn frames(&self) -> Result<Vec<kitti::Frame>> {
        match (self.dataset, &self.location) {
            (Dataset::Kitti, Some(copy)) => kitti::read(copy),
            _ => Err(Error::content(
                Path::new(self.dataset.name()),
                "holds single objects, not whole scans",
            )),
        }
    }

    /// Reads every object in parallel, keeps what `convert` makes of its shape, and sorts by name.
    ///
    /// A damaged archive, a broken file or a shape that `convert` refuses is an error that names
    /// the file. So is a copy that lacks a fold or a side of its split, or has an object twice.
    pub fn read<T: Send, E: Display>(
        &self,
        convert: impl Fn(Shape) -> Result<T, E> + Sync,
    ) -> Result<Vec<Object<T>>> {
        let convert = |path: &Path, shape| convert(shape).map_err(|e| Error::content(path, e));
        let mut objects = match (self.dataset, &self.location) {
            (_, None) => generated::read(&convert)?,
            (Dataset::Sydney, Some(copy)) => sydney::read(copy, &convert)?,
            (Dataset::ModelNet10Views, Some(copy)) => views::read(copy, &convert)?,
            (Dataset::NyuV2, Some(copy)) => nyu::read(copy, &convert)?,
            (Dataset::Kitti, Some(copy)) => {
                return Err(Error::content(
                    copy.path(),
                    "holds whole scans, not single objects",
                ));
            }
            (dataset, Some(copy)) => {
                let mut objects = modelnet::read(copy, &convert)?;
                for object in &mut objects {
                    object.heading = dataset.is_aligned().then_some(0.0);
                }
                objects
            }
        };
        objects.sort_by(|a, b| a.name.cmp(&b.name));

        if let Some(twins) = objects.windows(2).find(|pair| pair[0].name == pair[1].name) {
            let path = self.path().unwrap_or(Path::new(""));
            return Err(Error::content(
                path,
                format!("holds {} twice", twins[0].name),
            ));
        }
        Ok(objects)
    }
}
