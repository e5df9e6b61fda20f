//! Writing a scene's objects into a folder, and replacing only what an earlier run wrote there.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use gestalt3d_formats::{Contents, FileSet, Kind, check_output, write_mask};

use super::Segmented;
use crate::{Error, Result};

/// A file's comment lies within this many bytes of its start.
const HEAD: u64 = 128;

/// What to write for a scene, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saving {
    /// The scene's own file. Its stem starts each name, and it is never written over.
    pub scene: PathBuf,
    /// For `table.pcd`, it gets `table-001.ply` and so on, and `table.png`. It is made if need be.
    pub folder: Option<PathBuf>,
    /// Where to write the [mask](Segmented::mask).
    pub mask: Option<PathBuf>,
    /// Whether the objects are turned so that z is up.
    pub upright: bool,
    /// Whether an earlier run's files for a scene of this name are replaced, and not an error.
    pub replace: bool,
}

/// The files that were written into the folder.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Saved {
    /// One for each object, in their order.
    pub objects: Vec<PathBuf>,
    /// The scene with a colour for each object.
    pub picture: Option<PathBuf>,
}

impl Saving {
    /// Writes nothing until a folder or a mask is set.
    pub fn for_scene(scene: impl Into<PathBuf>) -> Self {
        Self {
            scene: scene.into(),
            folder: None,
            mask: None,
            upright: false,
            replace: false,
        }
    }

    /// Gives now, before the work, most of the errors that saving would.
    pub fn check(&self) -> Result<()> {
        self.earlier().map(drop)
    }

    /// The name and the comment of an object's file, or of the picture. A file is known for ours by
    /// the comment that goes with its name, so a renamed copy is the user's.
    fn name_and_comment(&self, number: Option<usize>) -> (String, String) {
        let stem = match self.scene.to_str() {
            Some("-") => "stdin".into(),
            _ => self.scene.file_stem().unwrap_or_default().to_string_lossy(),
        };
        match number {
            Some(number) => (
                format!("{stem}-{number:03}.ply"),
                format!("gestalt3d segment: object {number}."),
            ),
            None => (format!("{stem}.png"), "gestalt3d segment: picture.".into()),
        }
    }

    /// The files that an earlier run wrote for a scene of this name, if they may go.
    fn earlier(&self) -> Result<Vec<PathBuf>> {
        if let Some(mask) = self.mask.as_ref().filter(|mask| mask.exists()) {
            check_output(mask, Kind::Mask, [&self.scene])?;
        }
        let Some(folder) = &self.folder else {
            return Ok(Vec::new());
        };
        let earlier = self.list(folder).map_err(|cause| Error::Folder {
            path: folder.clone(),
            cause,
        })?;
        for (file, kind) in &earlier {
            check_output(file, *kind, [&self.scene])?;
        }
        match earlier.first() {
            Some((file, _)) if !self.replace => Err(Error::Earlier(file.clone())),
            _ => Ok(earlier.into_iter().map(|(file, _)| file).collect()),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(PathBuf, Kind)>> {
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut ours = Vec::new();
        for entry in entries {
            let entry = entry?;
            let found = entry.file_name().to_string_lossy().into_owned();
            let digits = found
                .strip_suffix(".ply")
                .and_then(|name| name.rsplit('-').next());
            let number = digits.and_then(|digits| digits.parse().ok());
            let (name, comment) = self.name_and_comment(number);
            if name == found && entry.file_type()?.is_file() && has_comment(&entry.path(), &comment)
            {
                ours.push((entry.path(), number.map_or(Kind::Picture, |_| Kind::Ply)));
            }
        }
        ours.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(ours)
    }
}

impl Segmented {
    /// Writes all the files or, if any fails, none. It removes only files that an earlier run wrote, and
    /// gives [`Error::InTheWay`] where any other has a name that it needs.
    pub fn save(&self, saving: &Saving) -> Result<Saved> {
        let (earlier, mut files, mut saved) = (saving.earlier()?, FileSet::new(), Saved::default());
        if let Some(folder) = &saving.folder {
            let claim = |number: Option<usize>| {
                let (name, comment) = saving.name_and_comment(number);
                let path = folder.join(name);
                match path.symlink_metadata().is_ok() && earlier.binary_search(&path).is_err() {
                    true => Err(Error::InTheWay(path)),
                    false => Ok((path, comment)),
                }
            };
            for (object, number) in self.scene.objects.iter().zip(1..) {
                let (path, comment) = claim(Some(number))?;
                let points = match saving.upright {
                    true => self.upright_points_of(object)?,
                    false => self.points_of(object),
                };
                files.stage(&path, |draft| {
                    Contents::from(&points).write_ply(draft, &comment)
                })?;
                saved.objects.push(path);
            }
            let (path, comment) = claim(None)?;
            let drawn = self.picture(&[])?.with_comment(&comment);
            files.stage(&path, |draft| drawn.write(draft))?;
            saved.picture = Some(path);
        }
        if let Some(mask) = &saving.mask {
            let labels = self.labels()?;
            files.stage(mask, |draft| write_mask(draft, &self.order(), &labels))?;
        }
        earlier.iter().for_each(|file| files.remove(file));
        files.commit()?;
        Ok(saved)
    }
}

/// A file that cannot be read is not taken for ours.
fn has_comment(file: &Path, comment: &str) -> bool {
    let mut head = Vec::new();
    let read = File::open(file).and_then(|file| file.take(HEAD).read_to_end(&mut head));
    read.is_ok()
        && head
            .windows(comment.len())
            .any(|bytes| bytes == comment.as_bytes())
}
