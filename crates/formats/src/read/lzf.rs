//! LZF, as PCD compresses its data, unpacked as it is read so that the whole is never in memory.

use std::io::{self, ErrorKind, Read};

/// The farthest that a copy reaches back.
const WINDOW: usize = 1 << 13;

/// How much is unpacked at once.
const BLOCK: usize = 1 << 16;

/// Three bytes can stand for 264.
pub const MAX_RATIO: u64 = 88;

pub struct Lzf<R> {
    packed: io::BufReader<R>,
    /// A window of bytes that were handed out, then those that were not.
    unpacked: Vec<u8>,
    handed: usize,
}

impl<R: Read> Lzf<R> {
    pub fn new(packed: R) -> Self {
        Self {
            packed: io::BufReader::with_capacity(BLOCK, packed),
            unpacked: Vec::new(),
            handed: 0,
        }
    }

    #[inline]
    fn byte(&mut self) -> io::Result<usize> {
        let mut byte = [0];
        self.packed.read_exact(&mut byte)?;
        Ok(byte[0].into())
    }

    /// Unpacks one literal run or one copy.
    #[inline]
    fn step(&mut self, control: usize) -> io::Result<()> {
        let end = self.unpacked.len();
        if control < 32 {
            self.unpacked.resize(end + control + 1, 0);
            return self.packed.read_exact(&mut self.unpacked[end..]);
        }
        let length = match control >> 5 {
            7 => 9 + self.byte()?,
            short => 2 + short,
        };
        let distance = ((control & 31) << 8) + self.byte()? + 1;
        let start = end.checked_sub(distance).ok_or_else(|| {
            io::Error::new(ErrorKind::InvalidData, "the compressed block is damaged")
        })?;
        // A copy that overlaps its source repeats it, so each pass can take twice as much.
        while self.unpacked.len() < end + length {
            let count = (end + length - self.unpacked.len()).min(self.unpacked.len() - start);
            self.unpacked.extend_from_within(start..start + count);
        }
        Ok(())
    }
}

impl<R: Read> Read for Lzf<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.handed == self.unpacked.len() {
            self.unpacked.drain(..self.handed.saturating_sub(WINDOW));
            self.handed = self.unpacked.len();
            while self.unpacked.len() < WINDOW + BLOCK {
                let control = match self.byte() {
                    Err(error) if error.kind() == ErrorKind::UnexpectedEof => break,
                    control => control?,
                };
                self.step(control).map_err(|error| match error.kind() {
                    ErrorKind::UnexpectedEof => io::Error::new(
                        ErrorKind::UnexpectedEof,
                        "the file is cut short: the compressed block ends early",
                    ),
                    _ => error,
                })?;
            }
        }
        let count = (&self.unpacked[self.handed..]).read(out)?;
        self.handed += count;
        Ok(count)
    }
}
