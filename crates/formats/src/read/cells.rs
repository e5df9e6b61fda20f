//! A line of delimited text, split into cells.

use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// Stands for any run of white space.
pub const BLANKS: u8 = b' ';

pub struct Cells {
    /// None where blanks set the cells apart.
    csv: Option<Reader>,
    text: Vec<u8>,
    ranges: Vec<Range<usize>>,
}

impl Cells {
    pub fn new(delimiter: u8) -> Self {
        let csv = (delimiter != BLANKS).then(|| ReaderBuilder::new().delimiter(delimiter).build());
        Self {
            csv,
            text: Vec::new(),
            ranges: Vec::new(),
        }
    }

    /// Replaces the cells with those of `line`.
    pub fn split(&mut self, line: &[u8]) -> &Self {
        self.ranges.clear();
        self.text.clear();
        let mut start = 0;
        let Some(csv) = &mut self.csv else {
            self.text.extend_from_slice(line);
            for word in line.split(u8::is_ascii_whitespace) {
                match word {
                    [] => {}
                    b"#" => break,
                    _ => self.ranges.push(start..start + word.len()),
                }
                start += word.len() + 1;
            }
            return self;
        };
        self.text.resize(line.len() + 1, 0);
        let (mut input, mut end) = (line, 0);
        loop {
            let (result, read, written) = csv.read_field(input, &mut self.text[end..]);
            (input, end) = (&input[read..], end + written);
            match result {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::Field { .. } => {
                    self.ranges.push(std::mem::replace(&mut start, end)..end)
                }
                ReadFieldResult::End | ReadFieldResult::OutputFull => break,
            }
        }
        csv.reset();
        self
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    /// A cell without the blanks and quotes around it; empty past the last one.
    #[inline]
    pub fn get(&self, column: usize) -> &[u8] {
        match self
            .ranges
            .get(column)
            .map_or(&[][..], |range| self.text[range.clone()].trim_ascii())
        {
            [b'"', cell @ .., b'"'] => cell.trim_ascii(),
            cell => cell,
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator {
        (0..self.len()).map(|column| self.get(column))
    }

    /// The number of cells up to the last that is not empty.
    pub fn filled(&self) -> usize {
        self.iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1)
    }

    /// The whole number that is alone on the line, as a count of points is.
    pub fn count(&self) -> Option<u64> {
        str::from_utf8(self.get(0))
            .ok()
            .filter(|_| self.filled() == 1)?
            .parse()
            .ok()
    }
}
