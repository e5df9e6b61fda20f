//! One copy of a dataset, and reading it.

use std::{fmt::Display, path::Path, sync::Mutex};

use gestalt3d_geometry::Shape;

use crate::{
    clutter::ClutterFrame,
    error::{Error, Result},
    facts::{Division, Holds, Objects, Reader, Supply, Surroundings},
    kitti::Frame,
    known::Dataset,
    object::{Object, Split},
    poses::PoseSet,
    rooms::LabelledRooms,
    storage::location::Location,
};

/// One copy of a dataset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub(crate) dataset: Dataset,
    /// Of a built dataset, only the name that errors give.
    pub(crate) location: Location,
}

impl Source {
    /// Its folder or archive. The generated shapes have neither.
    pub fn path(&self) -> Option<&Path> {
        let is_built = matches!(self.dataset.facts().supply, Supply::Built);
        (!is_built).then(|| self.location.path())
    }

    /// The SHA-256 of an archive, or of all the objects' names and contents, in hexadecimal. A dataset
    /// that depends on more, such as a simulation or a list of test frames, hashes that with it.
    pub fn fingerprint(&self) -> Result<String> {
        (self.dataset.facts().fingerprint)(&self.location)
    }

    /// Reads whole scans in parallel, sorted by name. A frame that lacks a file, or has a broken
    /// one, is an error that names it.
    pub fn frames(&self) -> Result<Vec<Frame>> {
        let Holds::Scans(scans) = self.dataset.facts().holds else {
            return Err(self.fault("does not hold whole scans with labelled boxes"));
        };
        (scans.read)(&self.location)
    }

    /// Reads the parts and frames of poses. [`Split::Train`] gives those for tuning, in a dataset that has any.
    pub fn poses(&self, split: Split) -> Result<PoseSet> {
        let Holds::Poses(poses) = self.dataset.facts().holds else {
            return Err(self.fault("does not hold parts with their poses"));
        };
        (poses.read)(&self.location, split)
    }

    /// Reads one side's frames of cluttered tables. [`Split::Train`] gives those for tuning.
    pub fn clutter(&self, split: Split) -> Result<Vec<ClutterFrame>> {
        let Holds::Clutter(clutter) = self.dataset.facts().holds else {
            return Err(self.fault("does not hold labelled frames of cluttered tables"));
        };
        (clutter.read)(&self.location, split)
    }

    /// Reads labelled frames of rooms in parallel. A file that is missing or broken is an error that names it.
    pub fn rooms(&self) -> Result<LabelledRooms> {
        let Holds::Rooms(rooms) = self.dataset.facts().holds else {
            return Err(self.fault("does not hold labelled frames of rooms"));
        };
        (rooms.read)(&self.location)
    }

    /// Reads every object in parallel, keeps what `convert` makes of its shape, and sorts by name.
    ///
    /// A damaged archive, a broken file or a shape that `convert` refuses is an error that names
    /// the file. So is a copy that lacks a fold or a side of its split, or has an object twice.
    pub fn read<T: Send, E: Display>(
        &self,
        convert: impl Fn(Shape) -> Result<T, E> + Sync,
    ) -> Result<Vec<Object<T>>> {
        self.read_by(|facts| Reader(facts.read), convert)
    }

    /// The same, but with what stands around each object if the dataset has that.
    pub fn read_with_surroundings<T: Send, E: Display>(
        &self,
        convert: impl Fn(Shape) -> Result<T, E> + Sync,
    ) -> Result<Vec<Object<T>>> {
        let choose = |facts: &Objects| match facts.surroundings {
            Surroundings::OnRequest(reader) => reader,
            Surroundings::None | Surroundings::Always => Reader(facts.read),
        };
        self.read_by(choose, convert)
    }

    fn read_by<T: Send, E: Display>(
        &self,
        choose: fn(&Objects) -> Reader,
        convert: impl Fn(Shape) -> Result<T, E> + Sync,
    ) -> Result<Vec<Object<T>>> {
        let facts = self.dataset.objects();
        let facts = facts.ok_or_else(|| self.fault("holds whole scans, not single objects"))?;
        let objects = Mutex::new(Vec::new());
        choose(facts).0(&self.location, &|path, object| {
            let object =
                object.convert(|shape| convert(shape).map_err(|e| Error::content(path, e)))?;
            objects.lock().expect("pushing cannot panic").push(object);
            Ok(())
        })?;
        let mut objects = objects.into_inner().expect("pushing cannot panic");
        objects.sort_by(|a, b| a.name.cmp(&b.name));

        if let Some(twins) = objects.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(self.fault(format!("holds {} twice", twins[0].name)));
        }
        let is_missing = |&split: &Split| objects.iter().all(|object| object.split != split);
        if let Division::TestSet(layout) = facts.division
            && let Some(split) = [Split::Train, Split::Test].into_iter().find(is_missing)
        {
            return Err(self.fault(format!("holds no {} objects in {layout}", split.folder())));
        }
        Ok(objects)
    }

    fn fault(&self, problem: impl ToString) -> Error {
        Error::content(self.location.path(), problem)
    }
}
