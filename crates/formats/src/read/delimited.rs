//! Delimited text: a point a line, below any titles, names and count.

use gestalt3d_geometry::Datatype;

use super::cells::Cells;
use super::columns::SAMPLE_ROWS;
use super::decimal::{Numbers, any_number};
use super::line::Line;
use super::roles::{NORMAL, ROLES};
use super::source::Source;
use super::table::{self, Table};
use crate::error::{Cause, Place, Result, excerpt, malformed};
use crate::{Contents, ReadOptions};

/// The layout is decided by the first rows, or by this many bytes if they are fewer.
const SAMPLE_BYTES: usize = 1 << 20;

/// The most lines that one quoted cell may span.
const MAX_CELL_LINES: u64 = 100;

/// What a spreadsheet's last rows are called when they sum up the others.
const SUMMARIES: [&str; 7] = [
    "total",
    "totals",
    "subtotal",
    "grand total",
    "sum",
    "mean",
    "average",
];

pub fn read(source: Source, options: &ReadOptions) -> Result<Contents> {
    let mut source = Records {
        source,
        skip: options.skip_lines,
        text: Vec::new(),
    };
    let (mut sample, mut bytes) = (Vec::new(), 0);
    while sample.len() < SAMPLE_ROWS
        && bytes < SAMPLE_BYTES
        && let Some(line) = source.next()?
    {
        bytes += line.text.len();
        sample.push((line.number, line.text.to_vec()));
    }
    let sample: Vec<Line> = sample
        .iter()
        .map(|(number, text)| Line {
            number: *number,
            text,
        })
        .collect();
    let table = Table::survey(&sample, options.columns.as_ref())?;

    let mut rows = Rows {
        cells: Cells::new(table.delimiter),
        // Semicolons are what spreadsheets turn to where the comma is the decimal mark.
        numbers: Numbers::new(options.decimal, table.delimiter == b';'),
        contents: table.roles.contents(false, 0)?,
        block: None,
        table,
    };
    let (above, below) = sample.split_at(rows.table.start);
    rows.block = above
        .iter()
        .rev()
        .find_map(|line| rows.cells.split(line.text).count())
        .map(|count| (0, count));
    for &line in below {
        rows.push(line)?;
    }
    while let Some(line) = source.next()? {
        rows.push(line)?;
    }
    rows.end_block()?;
    rows.numbers.finish()?;
    rows.contents.unread = rows.table.unread;
    if rows.table.is_sydney {
        rows.contents.mark_as_sydney();
    }
    Ok(rows.contents)
}

/// Lines, joined where a quoted cell holds a line break.
struct Records<'a> {
    source: Source<'a>,
    skip: u64,
    text: Vec<u8>,
}

impl Records<'_> {
    fn next(&mut self) -> Result<Option<Line<'_>>> {
        let number = loop {
            match self.source.line_or_comment()? {
                Some(line) if line.number <= self.skip => {}
                Some(line) => {
                    line.text.clone_into(&mut self.text);
                    break line.number;
                }
                None => return Ok(None),
            }
        };
        let is_odd = |text: &[u8]| memchr::memchr_iter(b'"', text).count() % 2 == 1;
        // A quote within a cell, as in `2" pipe`, opens nothing.
        let opens = |quote: usize| quote == 0 || b",;\t|".contains(&self.text[quote - 1]);
        let mut open = is_odd(&self.text)
            && memchr::memchr_iter(b'"', &self.text).any(opens)
            && table::comment(&self.text).is_none();
        while open {
            let line = self
                .source
                .line_or_comment()?
                .filter(|line| line.number - number < MAX_CELL_LINES);
            let line = line.ok_or_else(|| {
                malformed!("a quote opens here and is not closed").at(Place::Line(number))
            })?;
            self.text.extend(b" ".iter().chain(line.text));
            open = !is_odd(line.text);
        }
        Ok(Some(Line {
            number,
            text: &self.text,
        }))
    }
}

struct Rows {
    table: Table,
    cells: Cells,
    numbers: Numbers,
    contents: Contents,
    /// How many points came before the last count line, and how many it promised.
    block: Option<(usize, u64)>,
}

impl Rows {
    fn push(&mut self, line: Line) -> Result<()> {
        if table::comment(line.text).is_some() {
            return Ok(());
        }
        self.cells.split(line.text);
        self.push_cells().map_err(|cause| line.fault(cause))
    }

    fn push_cells(&mut self) -> Result<(), Cause> {
        let points = self.contents.positions.len();
        let filled = self.cells.filled();
        if filled == 0 {
            return Ok(());
        }
        if self.cells.len() == 1
            && (points == 0 || self.block.is_some())
            && let Some(count) = self.cells.count()
        {
            self.end_block()?;
            self.block = Some((points, count));
            return Ok(());
        }
        let label = self
            .cells
            .get(0)
            .strip_suffix(b":")
            .unwrap_or(self.cells.get(0));
        if SUMMARIES
            .iter()
            .any(|summary| label.eq_ignore_ascii_case(summary.as_bytes()))
        {
            return Err(malformed!(
                "the row {:?} sums up the others and is not a point; delete it",
                excerpt(label)
            ));
        }
        match self.values(filled) {
            // A remark on a row of its own.
            Ok([x, ..])
                if x.is_nan() && self.cells.iter().all(|cell| any_number(cell).is_none()) => {}
            Ok(values) => self
                .contents
                .push(self.table.roles.unpack(values, |_| Datatype::F64)),
            // Files that were joined end to end repeat their header.
            Err(_) if self.cells.iter().eq(&self.table.names) => {}
            Err(cause) => return Err(cause),
        }
        Ok(())
    }

    fn values(&mut self, filled: usize) -> Result<[f64; ROLES], Cause> {
        let (cells, (fewest, most)) = (&self.cells, self.table.widths);
        let columns = self.table.roles.0;
        let is_hole = || {
            columns[..NORMAL]
                .iter()
                .flatten()
                .all(|&column| cells.get(column).is_empty())
        };
        if cells.len() < fewest || filled > most {
            // A word says more about the fault than a count of cells does.
            let word = columns
                .iter()
                .flatten()
                .map(|&column| cells.get(column))
                .find(|cell| !cell.is_empty() && any_number(cell).is_none());
            return Err(match word {
                Some(word) => Cause::not_a_number(word),
                None if filled > most => {
                    malformed!("the line has {filled} values where the others have {most}")
                }
                None => malformed!(
                    "the line is cut short: it has {} values where {fewest} are expected",
                    cells.len()
                ),
            });
        }
        let mut values = [f64::NAN; ROLES];
        for (role, column) in columns.into_iter().enumerate() {
            let Some(column) = column else { continue };
            match cells.get(column) {
                // An empty cell is how tables write NaN, but one lost coordinate is more likely a slip.
                [] if role >= NORMAL || is_hole() => {}
                [] => return Err(malformed!("column {} is empty", column + 1)),
                cell => values[role] = self.numbers.parse(cell)?,
            }
        }
        match self
            .table
            .checked
            .iter()
            .map(|&column| cells.get(column))
            .find(|cell| !cell.is_empty() && any_number(cell).is_none())
        {
            Some(word) => Err(Cause::not_a_number(word)),
            None => Ok(values),
        }
    }

    fn end_block(&self) -> Result<(), Cause> {
        let Some((before, promised)) = self.block else {
            return Ok(());
        };
        match (self.contents.positions.len() - before) as u64 {
            present if present < promised => Err(Cause::CutShort {
                what: "points",
                promised,
                present,
            }),
            present if present > promised => Err(malformed!(
                "a line counts {promised} points, but {present} follow it"
            )),
            _ => Ok(()),
        }
    }
}
