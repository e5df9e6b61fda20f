//! The layout of delimited text, as its first lines show it.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::cells::{BLANKS, Cells};
use super::columns::{self, ambiguous};
use super::decimal::any_number;
use super::line::Line;
use super::roles::{self, COLOR, INTENSITY, NORMAL, Roles, SYDNEY, plain};
use crate::Columns;
use crate::error::{Cause, Result, excerpt, malformed};

/// Where two do equally well, the earlier wins.
const DELIMITERS: [u8; 5] = [b';', b'\t', b'|', b',', BLANKS];

/// What may stand in a row of units, as [`plain`] gives it.
const UNITS: [&str; 20] = [
    "", "m", "mm", "cm", "km", "um", "ft", "in", "metre", "metres", "meter", "meters", "feet", "s",
    "ms", "ns", "deg", "rad", "db", "unit",
];

pub struct Table {
    pub delimiter: u8,
    /// The index of the first line below the titles, the names and the units.
    pub start: usize,
    pub names: Vec<Vec<u8>>,
    pub roles: Roles,
    /// The fewest and the most cells in a row. Notes at its end may be missing, or hold blanks.
    pub widths: (usize, usize),
    /// The columns without a role in which a word is an error.
    pub checked: Vec<usize>,
    /// Whether the rows are those of the Sydney Urban Objects.
    pub is_sydney: bool,
    pub unread: Vec<String>,
}

/// The text after a comment's mark. A spreadsheet's `#N/A` or `#REF!` marks none.
pub fn comment(line: &[u8]) -> Option<&[u8]> {
    match line.trim_ascii_start() {
        [
            b'#',
            b'#' | b'A'..=b'Z',
            b'#' | b'/' | b'A'..=b'Z',
            rest @ ..,
        ] if is_error_cell(rest) => None,
        [b'#' | b'%', text @ ..] | [b'/', b'/', text @ ..] | [b'`', b'`', b'`', text @ ..] => {
            Some(text)
        }
        _ => None,
    }
}

/// Whether the end of a cell in capitals is followed by two or more numbers and no word.
fn is_error_cell(rest: &[u8]) -> bool {
    let mut cells = rest.split(|byte| DELIMITERS.contains(byte));
    let in_capitals = cells
        .next()
        .is_some_and(|cell| !cell.iter().any(u8::is_ascii_lowercase));
    in_capitals
        && cells
            .filter(|cell| !cell.is_empty())
            .take(2)
            .filter(|cell| any_number(cell).is_some())
            .count()
            == 2
}

/// What a line holds under one delimiter.
#[derive(Clone, Copy, Default)]
struct Census {
    cells: usize,
    numbers: usize,
    words: usize,
    starts_with_number: bool,
}

/// The first lines, split one way.
struct Reading<'a> {
    lines: &'a [Line<'a>],
    delimiter: u8,
    cells: RefCell<Cells>,
    /// An entry for each line; a comment's is empty.
    census: Vec<Census>,
    /// The commonest number of cells among the lines with three numbers or more.
    width: usize,
}

impl Table {
    pub fn survey(lines: &[Line], chosen: Option<&Columns>) -> Result<Self> {
        let occurs = |&delimiter: &u8| {
            delimiter == BLANKS || lines.iter().any(|line| line.text.contains(&delimiter))
        };
        let readings = DELIMITERS
            .into_iter()
            .filter(occurs)
            .map(|delimiter| Reading::new(lines, delimiter));
        let reading = readings
            .min_by_key(|reading| Reverse(reading.merit(chosen)))
            .expect("blanks are always tried");
        // A comment may name the columns with blanks, whatever the rows use.
        let header = reading
            .header(reading.delimiter, chosen)
            .or_else(|| reading.header(BLANKS, chosen));
        let (start, names) = match header {
            Some((index, names)) => (index + 1 + usize::from(reading.is_units(index + 1)), names),
            None => (reading.first_data()?, Vec::new()),
        };

        let width = reading.width.max(names.len()).max(3);
        let values = reading.values(start, width);
        let is_numeric = |column: usize| values[column].iter().any(Option::is_some);
        let roles = match chosen {
            Some(chosen) => chosen.roles(&names, width)?,
            None if names.is_empty() => reading.infer(start, &values)?,
            None => {
                let mut roles = Roles::named(&names)?;
                roles.0[INTENSITY] = roles.0[INTENSITY].filter(|&column| is_numeric(column));
                roles
            }
        };
        let roles = roles.with_color_if(|column, _| is_numeric(column));
        if chosen.is_none_or(Columns::are_named) && !names.is_empty() {
            reading.check_header(start, names.len())?;
        }

        let fewest = (0..width)
            .rfind(|&column| is_numeric(column) || roles.of(column).is_some())
            .map_or(0, |last| last + 1);
        let most = if reading.delimiter == BLANKS && fewest < width {
            usize::MAX
        } else {
            width
        };
        let is_checked = |&column: &usize| {
            roles.of(column).is_none()
                && values[column].iter().flatten().count() * 2 > values[column].len()
        };
        let checked = (0..width)
            .filter(|_| chosen.is_none() && names.is_empty())
            .filter(is_checked)
            .collect();
        let unread = if names.is_empty() {
            columns::unread(&roles, fewest)
        } else {
            roles.unread(&names)
        };
        Ok(Self {
            delimiter: reading.delimiter,
            start,
            names,
            roles,
            widths: (fewest, most),
            checked,
            is_sydney: reading.is_sydney() && roles.0[..NORMAL] == SYDNEY.0[..NORMAL],
            unread,
        })
    }
}

impl<'a> Reading<'a> {
    fn new(lines: &'a [Line<'a>], delimiter: u8) -> Self {
        let mut cells = Cells::new(delimiter);
        let count = |line: &Line| {
            if comment(line.text).is_some() {
                return Census::default();
            }
            let cells = cells.split(line.text);
            let numbers = cells.iter().filter_map(any_number).count();
            let words = cells.iter().filter(|cell| !cell.is_empty()).count() - numbers;
            Census {
                cells: cells.len(),
                numbers,
                words,
                starts_with_number: any_number(cells.get(0)).is_some(),
            }
        };
        let census: Vec<Census> = lines.iter().map(count).collect();
        let mut widths = BTreeMap::new();
        for (index, line) in census
            .iter()
            .enumerate()
            .filter(|(_, line)| line.numbers >= 3)
        {
            widths.entry(line.cells).or_insert((0, Reverse(index))).0 += 1;
        }
        let width = widths
            .into_iter()
            .max_by_key(|&(_, rank)| rank)
            .map_or(0, |(width, _)| width);
        Self {
            lines,
            delimiter,
            cells: cells.into(),
            census,
            width,
        }
    }

    fn is_row(&self, line: &Census) -> bool {
        line.numbers >= 3 && line.cells == self.width
    }

    /// The right delimiter splits the header, and makes the most rows alike with the fewest oddments.
    fn merit(&self, chosen: Option<&Columns>) -> impl Ord + use<> {
        let rows = || self.census.iter().filter(|line| self.is_row(line));
        let oddments: usize = rows().map(|line| line.cells - line.numbers).sum();
        let numbers: usize = self.census.iter().map(|line| line.numbers).sum();
        let header_fits = self
            .header(self.delimiter, chosen)
            .is_some_and(|(_, names)| self.width == 0 || names.len() == self.width);
        (
            self.width > 0,
            header_fits,
            rows().count(),
            Reverse(oddments),
            numbers,
        )
    }

    /// A line as the names of columns, without units that stand apart from them.
    fn names(&self, index: usize, delimiter: u8) -> Vec<Vec<u8>> {
        let text = self.lines[index].text;
        let is_unit = |cell: &[u8]| delimiter == BLANKS && matches!(cell, [b'(' | b'[', ..]);
        let (mut own, mut other) = (self.cells.borrow_mut(), Cells::new(delimiter));
        let cells = if delimiter == self.delimiter {
            &mut *own
        } else {
            &mut other
        };
        cells
            .split(comment(text).unwrap_or(text))
            .iter()
            .filter(|cell| !is_unit(cell))
            .map(<[u8]>::to_vec)
            .collect()
    }

    /// The last line above the first row that names the coordinates.
    fn header(&self, delimiter: u8, chosen: Option<&Columns>) -> Option<(usize, Vec<Vec<u8>>)> {
        // Without rows a header only improves the message, so a short search will do.
        let above = self
            .census
            .iter()
            .position(|line| self.is_row(line))
            .unwrap_or(self.lines.len().min(8));
        (0..above)
            .rev()
            .map(|index| (index, self.names(index, delimiter)))
            .find(|(index, names)| {
                // Prose may mention x, y and z too.
                let is_prose =
                    delimiter != self.delimiter || comment(self.lines[*index].text).is_some();
                let names_coordinates = match chosen.filter(|chosen| chosen.are_named()) {
                    Some(chosen) => chosen.roles(names, names.len()).is_ok(),
                    None => Roles::named(names).is_ok(),
                };
                names_coordinates && (!is_prose || delimiter != BLANKS || names.len() == self.width)
            })
    }

    fn is_units(&self, index: usize) -> bool {
        index < self.lines.len()
            && self.census[index].numbers == 0
            && self
                .names(index, self.delimiter)
                .iter()
                .all(|cell| UNITS.contains(&plain(cell).as_str()))
    }

    /// The first line that is more like a row, even a faulty one, than like a title.
    fn first_data(&self) -> Result<usize> {
        let is_data = |line: &Census| {
            line.numbers >= 3
                || line.numbers == 2 && line.cells >= self.width && line.words <= 1
                || line.starts_with_number && line.numbers + line.words > 1
        };
        self.census.iter().position(is_data).ok_or_else(|| {
            match self.lines.iter().find(|line| comment(line.text).is_none()) {
                Some(line) => line.fault(malformed!(
                    "expected rows of three numbers or more, found {:?}",
                    excerpt(line.text)
                )),
                None => Cause::NoPoints { dropped: 0 }.into(),
            }
        })
    }

    /// Names fit their columns only if there are as many.
    fn check_header(&self, start: usize, names: usize) -> Result<()> {
        let Some(index) = (start..self.lines.len()).find(|&index| self.is_row(&self.census[index]))
        else {
            return Ok(());
        };
        let cells = self
            .cells
            .borrow_mut()
            .split(self.lines[index].text)
            .filled();
        if cells > names || self.delimiter == BLANKS && cells < names {
            let hint = if self.delimiter == b',' {
                ", as when commas are also decimal marks"
            } else {
                ""
            };
            return Err(self.lines[index].fault(ambiguous(format_args!(
                "rows of {cells} cells stand under {names} names{hint}"
            ))));
        }
        Ok(())
    }

    /// The rows from `start` on, by column. What is not a number is `None`.
    fn values(&self, start: usize, width: usize) -> Vec<Vec<Option<f64>>> {
        let mut values = vec![Vec::new(); width];
        let mut cells = self.cells.borrow_mut();
        for (line, _) in self
            .lines
            .iter()
            .zip(&self.census)
            .skip(start)
            .filter(|(_, census)| self.is_row(census))
        {
            for (column, cell) in values.iter_mut().zip(cells.split(line.text).iter()) {
                column.push(any_number(cell));
            }
        }
        values
    }

    /// Whether there are nine columns, and the first is a time such as `20111104T013925.239626`.
    fn is_sydney(&self) -> bool {
        let row = self.census.iter().position(|line| self.is_row(line));
        let is_time =
            |time: &Vec<u8>| time.get(8) == Some(&b'T') && time[..8].iter().all(u8::is_ascii_digit);
        let width = |row: usize| self.cells.borrow_mut().split(self.lines[row].text).filled();
        row.map(width) == Some(9)
            && row.is_some_and(|row| self.names(row, self.delimiter).first().is_some_and(is_time))
    }

    /// The roles of columns that no line names as x, y and z.
    fn infer(&self, start: usize, values: &[Vec<Option<f64>>]) -> Result<Roles> {
        if self.is_sydney() {
            return Ok(SYDNEY);
        }
        self.check_for_other_names(start)?;
        if self.delimiter == BLANKS {
            let by_tabs = self.names(start, b'\t');
            if (3..self.width).contains(&by_tabs.len())
                && by_tabs.iter().all(|cell| any_number(cell).is_some())
            {
                let doubt = "spaces may group thousands or set values apart".into();
                return Err(self.lines[start].fault(Cause::Ambiguous {
                    doubt,
                    option: "a first line that names the columns",
                }));
            }
        }

        let is_numeric = |column: &Vec<Option<f64>>| column.iter().any(Option::is_some);
        let labels = values.iter().position(is_numeric).unwrap_or(0);
        let numeric = values[labels..]
            .iter()
            .take_while(|column| is_numeric(column));
        let numeric: Vec<Vec<f64>> = numeric
            .map(|column| {
                column
                    .iter()
                    .map(|value| value.unwrap_or(f64::NAN))
                    .collect()
            })
            .collect();
        let line = self.lines[start];
        if labels > 0 && values.iter().filter(|column| is_numeric(column)).count() > 3 {
            return Err(line.fault(ambiguous(
                "the first column is not numbers, and more than three others are",
            )));
        }
        if numeric.len() < 3 {
            // Reading the rows will name the cell that is at fault.
            return Ok(Roles::from_column(0, None));
        }
        if self.delimiter == b',' && are_halves(&numeric) {
            return Err(line.fault(ambiguous("the six whole numbers may be three with decimal commas, which need another delimiter")));
        }
        let mut roles = columns::infer(&numeric)?;
        // Leica's layout, which a count announces, has the intensity before the colours.
        let is_counted = self.lines[..start]
            .iter()
            .any(|line| self.cells.borrow_mut().split(line.text).count().is_some());
        if is_counted && numeric.len() == 7 && roles.0[NORMAL..COLOR].iter().all(Option::is_none) {
            let is_colored = numeric[4..].iter().all(|column| columns::is_byte(column));
            roles = Roles::from_column(0, Some(3)).with_three(COLOR, is_colored.then_some(4));
        }
        Ok(Roles(
            roles.0.map(|column| column.map(|column| column + labels)),
        ))
    }

    /// Refuses a header whose names are not x, y and z, since its columns may be anything.
    fn check_for_other_names(&self, start: usize) -> Result<()> {
        for index in (0..start).rev().take(3) {
            let names = self.names(index, self.delimiter);
            let is_title = self.delimiter == BLANKS || comment(self.lines[index].text).is_some();
            let filled = names.iter().filter(|name| !name.is_empty()).count();
            let is_known = names.iter().any(|name| roles::is_positional(name));
            if filled >= 3 && names.len() == self.width && (is_known || !is_title) {
                return Err(self.lines[index].fault(ambiguous(format_args!(
                    "they are named {:?}",
                    excerpt(self.lines[index].text)
                ))));
            }
        }
        // pandas names the columns of a bare array 0, 1, 2, and writes every float with a point.
        let first = self.names(start, self.delimiter);
        let is_numbered = first
            .iter()
            .filter(|name| !name.is_empty())
            .enumerate()
            .all(|(index, name)| *name == index.to_string().as_bytes());
        let has_fractions = |index: usize| {
            self.names(index, self.delimiter)
                .iter()
                .filter(|cell| cell.contains(&b'.'))
                .count()
                >= 3
        };
        if self.delimiter != BLANKS
            && is_numbered
            && start + 1 < self.lines.len()
            && (start + 1..self.lines.len()).all(has_fractions)
        {
            let doubt = "0, 1, 2 may be a point or the names of the columns".into();
            return Err(self.lines[start].fault(Cause::Ambiguous {
                doubt,
                option: "--skip-lines 1 if they are names, or --columns 1,2,3",
            }));
        }
        Ok(())
    }
}

/// Whether six columns could be the whole parts and fractions of three, and not x, y, z and a colour.
fn are_halves(columns: &[Vec<f64>]) -> bool {
    let all =
        |column: usize, test: fn(f64) -> bool| columns[column].iter().all(|&value| test(value));
    columns.len() == 6
        && (0..6).all(|column| all(column, |value| value.fract() == 0.0))
        && [1, 3, 5]
            .into_iter()
            .all(|column| all(column, |value| value >= 0.0))
        && !(3..6).all(|column| all(column, |value| (0.0..=255.0).contains(&value)))
}
