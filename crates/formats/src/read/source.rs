//! A file as lines and as runs of bytes, through one small buffer.

use std::io::{ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::MAX_ELEMENTS;
use super::line::Line;
use crate::error::{Cause, Place, Result, malformed};

/// The most bytes in one line or one record.
pub const MAX_RECORD: usize = 1 << 24;

/// How much is read at once: little enough to stay in the cache while it is decoded.
const BLOCK: usize = 1 << 17;

pub struct Source<'a> {
    reader: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    size: u64,
    lines: u64,
}

impl<'a> Source<'a> {
    /// `size` bounds what a header's count may reserve; the reader decides where the data end.
    pub fn new(reader: impl Read + 'a, size: u64) -> Self {
        let buffer = vec![0; size.clamp(1, BLOCK as u64) as usize];
        Self {
            reader: Box::new(reader),
            buffer,
            start: 0,
            end: 0,
            size,
            lines: 0,
        }
    }

    /// For a file that starts as text: obeys a byte-order mark, and changes nothing without one.
    pub fn text(reader: impl Read + 'a, size: u64) -> Self {
        Self::new(
            DecodeReaderBytesBuilder::new()
                .utf8_passthru(true)
                .strip_bom(true)
                .build(reader),
            size,
        )
    }

    /// The size of the whole file in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// How many elements to make room for, when a header promises `count` of at least `bytes` each.
    pub fn room(&self, what: &'static str, count: u64, bytes: usize) -> Result<usize> {
        let fit = self.size / bytes.max(1) as u64;
        if count <= MAX_ELEMENTS {
            Ok(count.min(fit) as usize)
        } else if count > fit {
            Err(malformed!(
                "the header promises {count} {what}, which {} bytes cannot hold",
                self.size
            )
            .into())
        } else {
            Err(Cause::TooMany {
                what,
                count,
                limit: MAX_ELEMENTS,
            }
            .into())
        }
    }

    /// The next `count` bytes, or as many as are left.
    #[inline]
    pub fn next_bytes(&mut self, count: usize) -> Result<&[u8]> {
        while self.end - self.start < count && self.refill()? {}
        let start = self.start;
        self.start += count.min(self.end - start);
        Ok(&self.buffer[start..self.start])
    }

    /// Hands `count` records of `stride` bytes to `visit` in runs, with each run's first index.
    pub fn records(
        &mut self,
        what: &'static str,
        count: u64,
        stride: usize,
        mut visit: impl FnMut(usize, &[u8]),
    ) -> Result<()> {
        if stride > MAX_RECORD {
            let (count, limit) = (stride as u64, MAX_RECORD as u64);
            return Err(Cause::TooMany {
                what: "bytes in a record",
                count,
                limit,
            }
            .into());
        }
        let mut done = 0;
        while done < count && stride > 0 {
            let wanted = (count - done).min((BLOCK / stride).max(1) as u64) as usize;
            let run = self.next_bytes(wanted * stride)?;
            if run.len() < wanted * stride {
                let present = done + (run.len() / stride) as u64;
                return Err(Cause::CutShort {
                    what,
                    promised: count,
                    present,
                }
                .into());
            }
            visit(done as usize, run);
            done += wanted as u64;
        }
        Ok(())
    }

    /// Checks that only padding follows binary data, since more means that a count is wrong.
    pub fn expect_padding(&mut self) -> Result<()> {
        loop {
            let rest = self.next_bytes(BLOCK)?;
            if rest.is_empty() {
                return Ok(());
            }
            if !rest.iter().all(|&byte| is_blank(byte)) {
                return Err(malformed!("the file holds more data than its header counts").into());
            }
        }
    }

    /// Checks that no line is left, since one means that a count is wrong.
    pub fn expect_no_line(&mut self) -> Result<()> {
        match self.line()? {
            Some(line) => Err(line.fault(malformed!(
                "the file holds more data than its header counts"
            ))),
            None => Ok(()),
        }
    }

    /// The line of element `index`, of the `count` that a header promised.
    #[inline]
    pub fn promised_line(
        &mut self,
        what: &'static str,
        index: u64,
        count: u64,
    ) -> Result<Line<'_>> {
        self.line()?.ok_or_else(|| {
            Cause::CutShort {
                what,
                promised: count,
                present: index,
            }
            .into()
        })
    }

    /// The next line that is neither blank nor a `#` comment.
    #[inline]
    pub fn line(&mut self) -> Result<Option<Line<'_>>> {
        self.line_where(|first| first != b'#')
    }

    /// The next line that is not blank.
    #[inline]
    pub fn line_or_comment(&mut self) -> Result<Option<Line<'_>>> {
        self.line_where(|_| true)
    }

    #[inline]
    fn line_where(&mut self, wanted: impl Fn(u8) -> bool) -> Result<Option<Line<'_>>> {
        while let Some((start, end)) = self.next_line()? {
            if self.buffer[start..end]
                .iter()
                .find(|&&byte| !is_blank(byte))
                .is_some_and(|&first| wanted(first))
            {
                return Ok(Some(Line {
                    number: self.lines,
                    text: &self.buffer[start..end],
                }));
            }
        }
        Ok(None)
    }

    /// Finds the next line in the buffer. LF, CR LF and CR each end one.
    #[inline]
    fn next_line(&mut self) -> Result<Option<(usize, usize)>> {
        let mut length = 0;
        let ending = loop {
            let unsearched = &self.buffer[self.start + length..self.end];
            let found = memchr::memchr2(b'\n', b'\r', unsearched);
            length += found.unwrap_or(unsearched.len());
            if length > MAX_RECORD {
                let cause = malformed!("the line is longer than the limit of {MAX_RECORD} bytes");
                return Err(cause.at(Place::Line(self.lines + 1)));
            }
            match self.buffer[self.start + length..self.end] {
                [b'\r', b'\n', ..] => break 2,
                [b'\n', ..] | [b'\r', _, ..] => break 1,
                _ => {}
            }
            if !self.refill()? {
                if self.start == self.end {
                    return Ok(None);
                }
                break usize::from(found.is_some());
            }
        };
        let start = self.start;
        self.start += length + ending;
        self.lines += 1;
        Ok(Some((start, start + length)))
    }

    /// Reads more after the unread bytes. False at the end of the file.
    #[cold]
    fn refill(&mut self) -> Result<bool> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.end == self.buffer.len() {
            self.buffer.resize(2 * self.end, 0);
        }
        loop {
            match self.reader.read(&mut self.buffer[self.end..]) {
                Ok(count) => {
                    self.end += count;
                    return Ok(count > 0);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        if self.start == self.end {
            return self.reader.read(out);
        }
        let count = (&self.buffer[self.start..self.end]).read(out)?;
        self.start += count;
        Ok(count)
    }
}

/// White space, and the NUL and Ctrl-Z that files are padded with.
#[inline]
fn is_blank(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0 || byte == 0x1a
}
