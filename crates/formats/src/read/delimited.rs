//! Delimited text: a point a line, below any titles, names and count.

use super::cells::Cells;
use super::columns::SAMPLE_ROWS;
use super::decimal::{Numbers, any_number};
use super::line::Line;
use super::roles::{NORMAL, ROLES};
use super::source::Source;
use super::table::{self, Table};
use crate::error::{Cause, Result, malformed};
use crate::{Contents, ReadOptions};

/// The layout is decided by the first rows, or by this many bytes if they are fewer.
const SAMPLE_BYTES: usize = 1 << 20;

pub fn read(mut source: Source, options: &ReadOptions) -> Result<Contents> {
    let (mut sample, mut bytes) = (Vec::new(), 0);
    while sample.len() < SAMPLE_ROWS
        && bytes < SAMPLE_BYTES
        && let Some(line) = source.line_or_comment()?
    {
        if line.number > options.skip_lines {
            bytes += line.text.len();
            sample.push((line.number, line.text.to_vec()));
        }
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
    while let Some(line) = source.line_or_comment()? {
        rows.push(line)?;
    }
    rows.end_block()?;
    rows.numbers.finish()?;
    rows.contents.unread = rows.table.unread;
    Ok(rows.contents)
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
        if filled == 1
            && (points == 0 || self.block.is_some())
            && let Some(count) = self.cells.count()
        {
            self.end_block()?;
            self.block = Some((points, count));
            return Ok(());
        }
        match self.values(filled) {
            Ok(values) => self.contents.push(values),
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
