//! Writing a file so that it is either whole or untouched.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use crate::error::{Error, Fault};

/// Lets `write` fill a hidden file beside `path`, and renames it to `path` once it is on disk.
///
/// After any failure an existing file is as it was. One that is replaced keeps its permissions, a
/// link keeps pointing at it, and one that is read-only is refused. A pipe or a device is written
/// to directly.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    replace(path, write).map_err(|error| Fault::from(error).in_file(path))
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 18, file);
        write(&mut out)?;
        out.flush()
    };
    let (target, permissions) = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return fill(&File::options().write(true).open(path)?),
        Ok(old) if old.permissions().readonly() => {
            return Err(io::Error::new(
                ErrorKind::PermissionDenied,
                "the file is read-only",
            ));
        }
        Ok(old) => (fs::canonicalize(path)?, Some(old.permissions())),
        Err(error) if error.kind() == ErrorKind::NotFound => (std::path::absolute(path)?, None),
        Err(error) => return Err(error),
    };
    let draft = tempfile::Builder::new()
        .prefix(".gestalt3d-")
        .make_in(target.parent().unwrap_or(&target), |path| {
            File::create_new(path)
        })?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    fill(draft.as_file())?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}
