//! Standard input as a file that can be read more than once.

use std::io::{self, IsTerminal, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};

use tempfile::SpooledTempFile;

use crate::Format;

/// Beyond this many bytes, the copy moves from memory to a temporary file without a name.
const IN_MEMORY: usize = 1 << 26;

/// How much is examined for the format.
const START: u64 = 1 << 13;

/// All that came, and its size.
static COPY: LazyLock<io::Result<(Mutex<SpooledTempFile>, u64)>> = LazyLock::new(|| {
    if io::stdin().is_terminal() {
        return Err(io::Error::other(
            "standard input is a terminal; pipe a file into it",
        ));
    }
    let mut copy = SpooledTempFile::new(IN_MEMORY);
    let size = super::drain(io::stdin().lock(), &mut copy)?;
    Ok((Mutex::new(copy), size))
});

pub fn is_named(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A reader with a position of its own.
pub struct Stdin {
    copy: &'static Mutex<SpooledTempFile>,
    size: u64,
    position: u64,
}

impl Stdin {
    /// The first call waits for the input's end.
    pub fn open() -> io::Result<Self> {
        match &*COPY {
            Ok((copy, size)) => Ok(Self {
                copy,
                size: *size,
                position: 0,
            }),
            Err(error) => Err(io::Error::new(error.kind(), error.to_string())),
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The format that the content shows.
    pub fn format() -> io::Result<Format> {
        let (mut input, mut start) = (Self::open()?, Vec::new());
        input.by_ref().take(START).read_to_end(&mut start)?;
        Ok(Format::of_content(&start, input.size))
    }

    fn at_position<T>(
        &mut self,
        act: impl FnOnce(&mut SpooledTempFile) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut copy = self.copy.lock().unwrap_or_else(PoisonError::into_inner);
        copy.seek(SeekFrom::Start(self.position))?;
        let outcome = act(&mut copy)?;
        self.position = copy.stream_position()?;
        Ok(outcome)
    }
}

impl Read for Stdin {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.at_position(|copy| copy.read(out))
    }
}

impl Seek for Stdin {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.at_position(|copy| copy.seek(to))
    }
}
