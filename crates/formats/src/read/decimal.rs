//! Numbers in delimited text, whose decimal mark may be a point or a comma.

use super::line::unusual_number;
use crate::Decimal;
use crate::error::{Cause, excerpt};

const OPTION: &str = "--decimal point or --decimal comma";

/// Parses a file's numbers, and holds them all to one decimal mark.
pub struct Numbers {
    mark: Option<Decimal>,
    /// Whether the caller, or a number with grouped thousands, has fixed the mark.
    settled: bool,
    /// Whether anything shows that commas do not group thousands.
    certain: bool,
}

/// A cell's value under either mark, for telling numbers from words.
pub fn any_number(cell: &[u8]) -> Option<f64> {
    let is_word = cell.first().is_none_or(u8::is_ascii_alphabetic) && !cell.starts_with(b"nan(");
    fast_float2::parse(cell)
        .ok()
        .or_else(|| (!is_word).then(|| Numbers::new(None, true).parse(cell).ok())?)
}

impl Numbers {
    pub fn new(chosen: Option<Decimal>, certain: bool) -> Self {
        Self {
            mark: chosen,
            settled: chosen.is_some(),
            certain,
        }
    }

    #[inline]
    pub fn parse(&mut self, cell: &[u8]) -> Result<f64, Cause> {
        match fast_float2::parse(cell) {
            Ok(value) if self.mark == Some(Decimal::Point) || !cell.contains(&b'.') => Ok(value),
            _ => self.parse_marked(cell),
        }
    }

    fn parse_marked(&mut self, cell: &[u8]) -> Result<f64, Cause> {
        if let Some(cell) = without_spaces(cell) {
            self.certain = true;
            return self.parse(&cell);
        }
        let mark = match (self.mark, cell.iter().rfind(|byte| b".,".contains(byte))) {
            (_, None) => return unusual_number(cell).ok_or_else(|| Cause::not_a_number(cell)),
            (Some(mark), _) if self.settled => mark,
            // Only the mark that groups thousands can stand twice.
            (_, Some(last))
                if (*last == b'.') == (cell.iter().filter(|&byte| byte == last).count() == 1) =>
            {
                Decimal::Point
            }
            (_, Some(_)) => Decimal::Comma,
        };
        let (decimal, grouping) = if mark == Decimal::Point {
            (b'.', b',')
        } else {
            (b',', b'.')
        };
        let (whole, fraction) = cell.split_at(
            cell.iter()
                .position(|&byte| byte == decimal)
                .unwrap_or(cell.len()),
        );
        let is_grouped = whole.contains(&grouping);
        let is_valid = !fraction.contains(&grouping)
            && (!is_grouped || groups_thousands(whole, grouping))
            && fraction != b",";
        let plain: Vec<u8> = cell
            .iter()
            .filter(|&&byte| byte != grouping)
            .map(|&byte| if byte == decimal { b'.' } else { byte })
            .collect();
        let value = fast_float2::parse(&plain)
            .ok()
            .or_else(|| unusual_number(&plain));
        let value = value
            .filter(|_| is_valid)
            .ok_or_else(|| Cause::not_a_number(cell))?;

        if *self.mark.get_or_insert(mark) != mark {
            let doubt = format!(
                "{:?} has another decimal mark than the numbers before it",
                excerpt(cell)
            );
            return Err(Cause::Ambiguous {
                doubt,
                option: OPTION,
            });
        }
        self.certain |= !groups_thousands(cell, b',');
        self.settled |= is_grouped;
        Ok(value)
    }

    /// Checks, after the last number, that the commas could only be read in one way.
    pub fn finish(&self) -> Result<(), Cause> {
        if self.mark == Some(Decimal::Comma) && !self.certain && !self.settled {
            let doubt = "every comma has three digits after it, so it may be a decimal mark or may group thousands";
            return Err(Cause::Ambiguous {
                doubt: doubt.into(),
                option: OPTION,
            });
        }
        Ok(())
    }
}

/// The digits of a number like `512 345,5`, whose thousands are set apart by any kind of space.
fn without_spaces(cell: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(cell)
        .ok()
        .filter(|text| text.contains(char::is_whitespace))?
        .replace(char::is_whitespace, " ");
    let (whole, fraction) = text.split_at(text.find(['.', ',']).unwrap_or(text.len()));
    (groups_thousands(whole.as_bytes(), b' ') && !fraction.contains(' '))
        .then(|| text.replace(' ', "").into_bytes())
}

/// Whether a whole number is written like `-12,345,678`.
fn groups_thousands(number: &[u8], separator: u8) -> bool {
    let mut groups = number
        .strip_prefix(b"-")
        .unwrap_or(number)
        .split(|&byte| byte == separator);
    let is_digits = |group: &[u8]| group.iter().all(u8::is_ascii_digit);
    groups.next().is_some_and(|first| {
        matches!(first, [b'1'..=b'9', ..]) && first.len() <= 3 && is_digits(first)
    }) && groups.all(|group| group.len() == 3 && is_digits(group))
}
