//! SQLite storage: a table of topics, and one of messages.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, ErrorCode, OpenFlags};
use tempfile::{NamedTempFile, TempPath};

use super::storage::{Message, Messages, cut_off};
use super::topics::{Channel, Survey};
use crate::Format;
use crate::error::{Cause, Fault, Result, malformed};

#[derive(Debug)]
pub struct Database {
    connection: Mutex<Connection>,
    /// Whether the file ends before its header says.
    is_cut: bool,
    /// A temporary copy, which goes once the connection is closed.
    _copy: Option<TempPath>,
}

/// A message, without its data.
struct Row {
    id: i64,
    topic: i64,
    time: i64,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        // SQLite would fill a last page that was cut with zeros, and pass it for whole.
        if Extent::of(&mut file)?.spare > 0 {
            return Self::copy_of(file);
        }
        let mut log = path.canonicalize()?.into_os_string();
        log.push("-wal");
        let has_log = fs::metadata(log).is_ok_and(|log| log.len() > 0);
        Ok(Self {
            connection: connect(path, has_log)?,
            is_cut: Extent::of(&mut file)?.is_cut && !has_log,
            _copy: None,
        })
    }

    /// Opens a temporary copy of the whole pages in a stream.
    pub fn copy_of(mut stream: impl Read) -> Result<Self> {
        let mut copy = NamedTempFile::new()?;
        match io::copy(&mut stream, &mut copy) {
            Err(error) if error.kind() != ErrorKind::UnexpectedEof => {
                let cause = format!("it cannot be unpacked into a temporary file: {error}");
                return Err(io::Error::new(error.kind(), cause).into());
            }
            _ => {}
        }
        let Extent {
            size,
            spare,
            is_cut,
        } = Extent::of(copy.as_file_mut())?;
        copy.as_file().set_len(size - spare)?;
        let copy = copy.into_temp_path();
        let connection = connect(&copy, false)?;
        // Where an open file can lose its name, not even a killed process leaves it behind.
        let _ = fs::remove_file(&copy);
        Ok(Self {
            connection,
            is_cut,
            _copy: Some(copy),
        })
    }

    pub fn survey(&self, survey: &mut Survey) -> Result<()> {
        let channels = self.channels()?;
        let mut samples = HashMap::new();
        for channel in channels.values() {
            survey.entry(channel);
        }
        let outcome = self.scan(|row| {
            if let Some(channel) = channels.get(&row.topic) {
                survey.entry(channel).count(1);
                samples.entry(row.topic).or_insert(row.id);
            }
        });
        for (topic, id) in samples {
            let entry = survey.entry(&channels[&topic]);
            if entry.lacks_sample()
                && let Ok(data) = self.data(id)
            {
                entry.set_sample(data);
            }
        }
        outcome
    }

    pub fn messages(self: Arc<Self>, topics: &[String]) -> Result<Messages> {
        let channels = self.channels()?;
        let mut rows = Vec::new();
        let ending = self.scan(|row| {
            let name = channels.get(&row.topic).map(|channel| &channel.topic);
            let topic = topics.iter().position(|topic| Some(topic) == name);
            rows.extend(topic.map(|topic| (row.time, row.id, topic)));
        });
        rows.sort_unstable();
        let messages = (rows.into_iter()).map(move |(_, id, topic)| {
            Ok(Message {
                topic,
                data: self.data(id)?,
            })
        });
        Ok(Box::new(messages.chain(ending.err().map(Err))))
    }

    fn channels(&self) -> Result<HashMap<i64, Channel>> {
        let read = |connection: &Connection| -> rusqlite::Result<_> {
            let mut query =
                connection.prepare("SELECT id, name, type, serialization_format FROM topics")?;
            let channel = |row: &rusqlite::Row| {
                let (topic, message_type, encoding) = (row.get(1)?, row.get(2)?, row.get(3)?);
                Ok((
                    row.get(0)?,
                    Channel {
                        topic,
                        message_type,
                        encoding,
                    },
                ))
            };
            query.query_map([], channel)?.collect()
        };
        read(&self.connection()).map_err(|error| self.fault(error))
    }

    /// Visits the messages in the table's own order, which needs no index that a cut could have spoilt.
    fn scan(&self, mut visit: impl FnMut(Row)) -> Result<()> {
        let mut read = |connection: &Connection| -> rusqlite::Result<()> {
            let mut query =
                connection.prepare("SELECT id, topic_id, timestamp FROM messages NOT INDEXED")?;
            let mut rows = query.query([])?;
            while let Some(row) = rows.next()? {
                let (id, topic, time) = (row.get(0)?, row.get(1)?, row.get(2)?);
                visit(Row { id, topic, time });
            }
            Ok(())
        };
        read(&self.connection()).map_err(|error| self.fault(error))?;
        if self.is_cut { Err(cut_off()) } else { Ok(()) }
    }

    fn data(&self, id: i64) -> Result<Vec<u8>> {
        let data =
            (self.connection()).query_row("SELECT data FROM messages WHERE id = ?", [id], |row| {
                row.get(0)
            });
        data.map_err(|error| self.fault(error))
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn fault(&self, error: rusqlite::Error) -> Fault {
        if self.is_cut { cut_off() } else { fault(error) }
    }
}

/// Unless a write-ahead log must be read too, SQLite is told to lock and to create nothing.
fn connect(path: &Path, has_log: bool) -> Result<Mutex<Connection>> {
    let path = std::path::absolute(path)?;
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let escaped = String::from_iter(bytes.map(|byte| format!("%{byte:02x}")));
    let address = format!("file:{escaped}?immutable={}", u8::from(!has_log));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(address, flags).map_err(fault)?;
    // Despite its name, this only lets SQLite read a file that is shorter than its header says.
    (connection.pragma_update(None, "writable_schema", true)).map_err(fault)?;
    Ok(Mutex::new(connection))
}

fn fault(error: rusqlite::Error) -> Fault {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt) => malformed!("the bag is damaged: {error}"),
        _ if error.to_string().starts_with("no such") => Cause::WrongFormat {
            expected: Format::Bag,
            found: "the database lacks its tables of topics and messages".into(),
        },
        _ => malformed!("the database cannot be read: {error}"),
    }
    .into()
}

/// A database file's length beside what its header says.
struct Extent {
    size: u64,
    /// The bytes after the last whole page.
    spare: u64,
    is_cut: bool,
}

impl Extent {
    /// Leaves the file at its start.
    fn of(file: &mut File) -> Result<Self> {
        let mut header = [0; 32];
        file.rewind()?;
        file.read_exact(&mut header).map_err(|_| cut_off())?;
        file.rewind()?;
        let page = match u16::from_be_bytes([header[16], header[17]]) {
            ..512 => 1 << 16,
            page => u64::from(page),
        };
        let [.., a, b, c, d] = header;
        let (pages, size) = (
            u64::from(u32::from_be_bytes([a, b, c, d])),
            file.metadata()?.len(),
        );
        Ok(Self {
            size,
            spare: size % page,
            is_cut: size < pages * page,
        })
    }
}
