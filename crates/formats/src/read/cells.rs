//! A line of delimited text, split into cells.

use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// Stands for any run of white space.
pub const BLANKS: u8 = b' ';

/// Cells past this many are not split off.
const MAX_CELLS: usize = 1 << 16;

pub struct Cells {
    delimiter: u8,
    /// Built at the first quote, since building it costs as much as hundreds of lines.
    csv: Option<Reader>,
    text: Vec<u8>,
    ranges: Vec<Range<usize>>,
}

impl Cells {
    pub fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            csv: None,
            text: Vec::new(),
            ranges: Vec::new(),
        }
    }

    /// Replaces the cells with those of `line`.
    pub fn split(&mut self, line: &[u8]) -> &Self {
        self.ranges.clear();
        line.clone_into(&mut self.text);
        let mut start = 0;
        let mut range = |cell: &[u8]| {
            start += cell.len() + 1;
            start - cell.len() - 1..start - 1
        };
        if self.delimiter == BLANKS {
            let words = line
                .split(u8::is_ascii_whitespace)
                .take_while(|&word| word != b"#");
            self.ranges.extend(
                words
                    .map(&mut range)
                    .filter(|word| !word.is_empty())
                    .take(MAX_CELLS),
            );
        } else if line.contains(&b'"') {
            self.split_quoted(line);
        } else {
            self.ranges.extend(
                line.split(|&byte| byte == self.delimiter)
                    .map(&mut range)
                    .take(MAX_CELLS),
            );
        }
        self
    }

    fn split_quoted(&mut self, mut input: &[u8]) {
        let csv = self
            .csv
            .get_or_insert_with(|| ReaderBuilder::new().delimiter(self.delimiter).build());
        csv.reset();
        // The reader wants room to spare.
        self.text.push(0);
        let (mut start, mut end) = (0, 0);
        while self.ranges.len() < MAX_CELLS {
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
