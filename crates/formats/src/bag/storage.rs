//! One file of a bag, in either storage and with any compression around it.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::mcap;
use super::sqlite::Database;
use super::topics::Survey;
use crate::Format;
use crate::error::{Cause, Fault, Result, excerpt, malformed};
use crate::format::{MCAP, SQLITE, ZSTD};
use crate::read::stdin::{self, Stdin};

/// The most bytes in a message or a chunk.
pub const MAX_MESSAGE: usize = 1 << 30;

pub struct Message {
    /// Its topic's place among those that were asked for.
    pub topic: usize,
    pub data: Vec<u8>,
}

/// An error is the last item that should be taken.
pub type Messages = Box<dyn Iterator<Item = Result<Message>> + Send>;

pub trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

pub fn cut_off() -> Fault {
    malformed!("the bag is cut short, as when a recording or a copy is interrupted").into()
}

#[derive(Debug)]
pub struct Part {
    pub path: PathBuf,
    /// A bag's only database stays open, so that it is unpacked only once.
    kept: Option<OnceLock<Arc<Database>>>,
}

enum Storage {
    Mcap(Box<dyn Seekable>),
    PackedMcap(Box<dyn Read + Send>),
    Sqlite(Arc<Database>),
}

impl Part {
    pub fn new(path: PathBuf, is_alone: bool) -> Self {
        Self {
            path,
            kept: is_alone.then(OnceLock::new),
        }
    }

    /// Adds the file's topics and counts, as far as they go.
    pub fn survey(&self, survey: &mut Survey) -> Result<()> {
        match self.open()? {
            Storage::Mcap(file) => mcap::survey(file, survey),
            Storage::PackedMcap(stream) => mcap::survey_stream(stream, survey),
            Storage::Sqlite(database) => database.survey(survey),
        }
    }

    /// The messages on these topics, in the order of their recording.
    pub fn messages(&self, topics: &[String]) -> Messages {
        let messages = self.open().and_then(|storage| match storage {
            Storage::Mcap(file) => mcap::messages(file, topics),
            Storage::PackedMcap(stream) => Ok(mcap::stream_messages(stream, topics)),
            Storage::Sqlite(database) => database.messages(topics),
        });
        messages.unwrap_or_else(|fault| Box::new(std::iter::once(Err(fault))))
    }

    fn open(&self) -> Result<Storage> {
        if let Some(database) = self.kept.as_ref().and_then(OnceLock::get) {
            return Ok(Storage::Sqlite(database.clone()));
        }
        let mut file = self.file()?;
        let mut start = start_of(&mut file)?;
        file.rewind()?;
        let is_packed = start.starts_with(ZSTD);
        if is_packed {
            start = start_of(zstd::Decoder::new(&mut file)?).map_err(|_| cut_off())?;
            file.rewind()?;
        }
        let database = match (
            start.starts_with(MCAP),
            start.starts_with(SQLITE),
            is_packed,
        ) {
            (true, _, false) => return Ok(Storage::Mcap(file)),
            (true, _, true) => {
                return Ok(Storage::PackedMcap(Box::new(BufReader::new(
                    zstd::Decoder::new(file)?,
                ))));
            }
            (_, true, true) => Database::copy_of(zstd::Decoder::new(file)?)?,
            (_, true, false) if stdin::is_named(&self.path) => Database::copy_of(file)?,
            (_, true, false) => Database::open(&self.path)?,
            _ if start.is_empty() => return Err(Cause::Empty.into()),
            _ => {
                let expected = Format::Bag;
                let found = expected.impostor(&start);
                let found =
                    found.unwrap_or_else(|| format!("it starts with {:?}", excerpt(&start)));
                return Err(Cause::WrongFormat { expected, found }.into());
            }
        };
        let database = Arc::new(database);
        if let Some(kept) = &self.kept {
            kept.get_or_init(|| database.clone());
        }
        Ok(Storage::Sqlite(database))
    }

    fn file(&self) -> Result<Box<dyn Seekable>> {
        if stdin::is_named(&self.path) {
            return Ok(Box::new(Stdin::open()?));
        }
        if !fs::metadata(&self.path)?.is_file() {
            let advice = "a bag is read more than once; pipe it to standard input, and name it -";
            return Err(Cause::Unsupported(advice.into()).into());
        }
        Ok(Box::new(File::open(&self.path)?))
    }
}

fn start_of(file: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.take(64).read_to_end(&mut start)?;
    Ok(start)
}
