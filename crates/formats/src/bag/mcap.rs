//! MCAP storage: read from start to end, past the chunks that its index shows to be of no use.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;

use mcap::records::{Record, op};
use mcap::sans_io::{
    LinearReadEvent, LinearReader, LinearReaderOptions, SummaryReadEvent, SummaryReader,
    SummaryReaderOptions,
};
use mcap::{McapError, Summary};

use super::storage::{MAX_MESSAGE, Message, Messages, Seekable, cut_off};
use super::topics::{Channel, Survey};
use crate::error::{Fault, Result, malformed};

/// The most that is read at once, so that a wrong length reserves nothing.
const BLOCK: usize = 1 << 20;

pub fn survey(mut file: Box<dyn Seekable>, survey: &mut Survey) -> Result<()> {
    let summary = summary(&mut file)?;
    let Some((summary, counts)) = summary.as_ref().and_then(|own| Some((own, counts(own)?))) else {
        return survey_stream(file, survey);
    };
    for (id, channel) in channels(summary) {
        let count = counts.get(&id).copied().unwrap_or(0);
        let entry = survey.entry(&channel);
        entry.count(count);
        if count > 0 && entry.lacks_sample() {
            let topics = [channel.topic];
            let mut records = Records::indexed(&mut file, summary, &topics)?;
            if let Ok(Some(message)) = records.next_on(&topics) {
                entry.set_sample(message.data);
            }
        }
    }
    Ok(())
}

/// For a file without a summary, which must be read whole.
pub fn survey_stream(stream: impl Read, survey: &mut Survey) -> Result<()> {
    let mut records = Records::new(stream, None);
    let outcome = records.find(|channel, data| {
        let entry = survey.entry(channel);
        entry.count(1);
        if entry.lacks_sample() {
            entry.set_sample(data.to_vec());
        }
        None::<()>
    });
    for channel in records.channels.values() {
        survey.entry(channel);
    }
    outcome.map(drop)
}

pub fn messages(mut file: Box<dyn Seekable>, topics: &[String]) -> Result<Messages> {
    Ok(
        match summary(&mut file)?.filter(|summary| counts(summary).is_some()) {
            Some(summary) => Records::indexed(file, &summary, topics)?.on(topics),
            None => stream_messages(file, topics),
        },
    )
}

pub fn stream_messages(stream: impl Read + Send + 'static, topics: &[String]) -> Messages {
    Records::new(stream, None).on(topics)
}

/// `None` for a file that was cut off or was written without one. The file is left at its start.
fn summary(file: &mut (impl Read + Seek)) -> io::Result<Option<Summary>> {
    let options = SummaryReaderOptions::default()
        .with_file_size(file.seek(SeekFrom::End(0))?)
        .with_record_length_limit(MAX_MESSAGE);
    let mut reader = SummaryReader::new_with_options(options);
    let mut read = || {
        while let Some(event) = reader.next_event() {
            match event.ok()? {
                SummaryReadEvent::ReadRequest(need) => {
                    let count = file.read(reader.insert(need.min(BLOCK))).ok()?;
                    reader.notify_read(count);
                }
                SummaryReadEvent::SeekRequest(to) => reader.notify_seeked(file.seek(to).ok()?),
            }
        }
        Some(())
    };
    let summary = read().and_then(|()| reader.finish());
    file.rewind()?;
    Ok(summary)
}

/// The messages on each channel, if the summary accounts for all of them.
fn counts(summary: &Summary) -> Option<&BTreeMap<u16, u64>> {
    let stats = summary.stats.as_ref()?;
    let counts = &stats.channel_message_counts;
    let is_whole = counts.keys().all(|id| summary.channels.contains_key(id));
    (is_whole && (stats.message_count == 0 || !counts.is_empty())).then_some(counts)
}

fn channels(summary: &Summary) -> impl Iterator<Item = (u16, Channel)> {
    summary.channels.iter().map(|(&id, own)| {
        let channel = Channel {
            topic: own.topic.clone(),
            message_type: own
                .schema
                .as_ref()
                .map(|schema| schema.name.clone())
                .unwrap_or_default(),
            encoding: own.message_encoding.clone(),
        };
        (id, channel)
    })
}

struct Records<R> {
    stream: R,
    reader: LinearReader,
    schemas: HashMap<u16, String>,
    channels: HashMap<u16, Channel>,
}

impl<F: Read + Seek> Records<Skipping<F>> {
    fn indexed(mut file: F, summary: &Summary, topics: &[String]) -> io::Result<Self> {
        let is_wanted = |id: &u16| {
            summary
                .channels
                .get(id)
                .is_none_or(|own| topics.contains(&own.topic))
        };
        let idle = summary.chunk_indexes.iter().filter(|chunk| {
            let ids = &chunk.message_index_offsets;
            !ids.is_empty() && !ids.keys().any(is_wanted)
        });
        let mut gaps = Vec::from_iter(idle.map(|chunk| {
            chunk.chunk_start_offset..chunk.chunk_start_offset.saturating_add(chunk.chunk_length)
        }));
        gaps.sort_by_key(|gap| std::cmp::Reverse(gap.start));
        file.rewind()?;
        Ok(Self::new(
            Skipping {
                file,
                position: 0,
                gaps,
            },
            Some(summary),
        ))
    }
}

impl<R: Read> Records<R> {
    fn new(stream: R, summary: Option<&Summary>) -> Self {
        // A chunk that was cut off has no checksum to match, and may still hold whole messages.
        let options = LinearReaderOptions::default()
            .with_validate_chunk_crcs(true)
            .with_prevalidate_chunk_crcs(summary.is_some())
            .with_record_length_limit(MAX_MESSAGE);
        Self {
            stream,
            reader: LinearReader::new_with_options(options),
            schemas: HashMap::new(),
            channels: summary.into_iter().flat_map(channels).collect(),
        }
    }

    /// Shows `pick` each message until it takes one.
    fn find<T>(&mut self, mut pick: impl FnMut(&Channel, &[u8]) -> Option<T>) -> Result<Option<T>> {
        while let Some(event) = self.reader.next_event() {
            let record = match event.map_err(fault)? {
                LinearReadEvent::ReadRequest(need) => {
                    let count = self.stream.read(self.reader.insert(need.min(BLOCK)));
                    self.reader
                        .notify_read(count.map_err(|error| fault(error.into()))?);
                    continue;
                }
                // A loss of power leaves zeros at a file's end.
                LinearReadEvent::Record { opcode: 0, .. } => return Err(cut_off()),
                LinearReadEvent::Record {
                    opcode: opcode @ (op::SCHEMA | op::CHANNEL | op::MESSAGE),
                    data,
                } => mcap::parse_record(opcode, data).map_err(fault)?,
                LinearReadEvent::Record { .. } => continue,
            };
            match record {
                Record::Schema { header, .. } => drop(self.schemas.insert(header.id, header.name)),
                Record::Channel(own) => {
                    let message_type = self
                        .schemas
                        .get(&own.schema_id)
                        .cloned()
                        .unwrap_or_default();
                    self.channels.entry(own.id).or_insert(Channel {
                        topic: own.topic,
                        message_type,
                        encoding: own.message_encoding,
                    });
                }
                Record::Message { header, data } => {
                    let unknown = || {
                        fault(McapError::UnknownChannel(
                            header.sequence,
                            header.channel_id,
                        ))
                    };
                    let channel = self.channels.get(&header.channel_id).ok_or_else(unknown)?;
                    if let Some(picked) = pick(channel, &data) {
                        return Ok(Some(picked));
                    }
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn next_on(&mut self, topics: &[String]) -> Result<Option<Message>> {
        self.find(|channel, data| {
            let topic = topics.iter().position(|topic| *topic == channel.topic)?;
            Some(Message {
                topic,
                data: data.to_vec(),
            })
        })
    }

    fn on(mut self, topics: &[String]) -> Messages
    where
        R: Send + 'static,
    {
        let topics = topics.to_vec();
        Box::new(std::iter::from_fn(move || {
            self.next_on(&topics).transpose()
        }))
    }
}

fn fault(error: McapError) -> Fault {
    match error {
        McapError::UnexpectedEof => cut_off(),
        McapError::Io(error) if error.kind() == ErrorKind::UnexpectedEof => cut_off(),
        McapError::Io(error) => error.into(),
        error => malformed!("the bag is damaged: {error}").into(),
    }
}

/// A file without some of its ranges.
struct Skipping<F> {
    file: F,
    position: u64,
    /// The next one is last.
    gaps: Vec<Range<u64>>,
}

impl<F: Read + Seek> Read for Skipping<F> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(gap) = self.gaps.pop_if(|gap| gap.start <= self.position) {
            self.position = self
                .file
                .seek(SeekFrom::Start(gap.end.max(self.position)))?;
        }
        let room = self
            .gaps
            .last()
            .map_or(u64::MAX, |gap| gap.start - self.position);
        let count = self.file.by_ref().take(room).read(out)?;
        self.position += count as u64;
        Ok(count)
    }
}
