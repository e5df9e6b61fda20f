//! The roles of a table's columns: as the caller chose them, or as their values show.

use super::roles::{COLOR, INTENSITY, NORMAL, ROLES, Roles, plain};
use crate::Columns;
use crate::error::{Cause, malformed};

/// How many rows are examined.
pub const SAMPLE_ROWS: usize = 1000;

/// The most nameless values that a point is taken to have, unless the caller chooses among them.
pub const MAX_WIDTH: u64 = 16;

pub fn ambiguous(doubt: impl std::fmt::Display) -> Cause {
    Cause::Ambiguous {
        doubt: format!("it is not clear which columns are x, y and z: {doubt}"),
        option: "--columns X,Y,Z",
    }
}

impl Columns {
    /// Whether any column is chosen by name.
    pub(crate) fn are_named(&self) -> bool {
        self.0.iter().any(|column| column.parse::<usize>().is_err())
    }

    pub(crate) fn roles<T: AsRef<[u8]>>(&self, names: &[T], width: usize) -> Result<Roles, Cause> {
        let mut roles = [None; ROLES];
        for (place, column) in self.0.iter().enumerate() {
            let exact = || {
                names
                    .iter()
                    .position(|name| name.as_ref() == column.as_bytes())
            };
            let alike = || {
                names
                    .iter()
                    .position(|name| plain(name.as_ref()) == plain(column.as_bytes()))
            };
            let index = match column.parse::<usize>() {
                Ok(number) if number <= width => number - 1,
                Ok(number) => {
                    return Err(malformed!(
                        "there is no column {number}, only {width} columns"
                    ));
                }
                Err(_) => exact()
                    .or_else(alike)
                    .ok_or_else(|| malformed!("no column is named {column:?}"))?,
            };
            if roles.contains(&Some(index)) {
                return Err(malformed!("column {column} is chosen twice"));
            }
            roles[if (place, self.0.len()) == (NORMAL, 4) {
                INTENSITY
            } else {
                place
            }] = Some(index);
        }
        Ok(Roles(roles).with_named_color(names))
    }
}

/// Gives roles to three or more nameless columns, from their first rows.
///
/// The coordinates come first unless the values suggest otherwise, which is an error and not a
/// guess. Three columns of unit vectors are a normal, and three of bytes or of shares are a colour.
/// One column that is left over is the intensity.
pub fn infer(columns: &[Vec<f64>]) -> Result<Roles, Cause> {
    let width = columns.len();
    if width as u64 > MAX_WIDTH {
        return Err(ambiguous(format_args!("there are {width}")));
    }
    let normal = (NORMAL..width).find(|&first| is_normal(columns, first));
    if width > 3
        && let Some(doubt) = doubt_about_first_three(columns, normal)
    {
        return Err(ambiguous(doubt));
    }
    let rest: Vec<usize> = (3..width)
        .filter(|column| normal.is_none_or(|first| !(first..first + 3).contains(column)))
        .collect();
    let are = |three: &[usize], test: fn(&[f64]) -> bool| {
        three[2] == three[0] + 2 && three.iter().all(|&column| test(&columns[column]))
    };
    let is_share = |column: &[f64]| finite(column).all(|value| (0.0..=1.0).contains(&value));
    let is_opaque = |column: usize| finite(&columns[column]).all(|value| value == 255.0);
    let (intensity, color) = match rest[..] {
        [only] => (Some(only), None),
        [first, _, _] if are(&rest, is_byte) || are(&rest, is_share) => (None, Some(first)),
        [first, second, _, last] => match (are(&rest[..3], is_byte), are(&rest[1..], is_byte)) {
            (false, true) => (Some(first), Some(second)),
            (true, false) => (Some(last), Some(first)),
            (true, true) if is_opaque(last) => (None, Some(first)),
            _ => (None, None),
        },
        _ => (None, None),
    };
    let roles = Roles::from_column(0, intensity);
    Ok(roles.with_three(NORMAL, normal).with_three(COLOR, color))
}

fn doubt_about_first_three(columns: &[Vec<f64>], normal: Option<usize>) -> Option<&'static str> {
    if normal == Some(NORMAL) {
        return None;
    }
    let whole: Vec<bool> = columns
        .iter()
        .map(|column| finite(column).all(|value| value.fract() == 0.0))
        .collect();
    let steps: Vec<f64> = columns[0]
        .windows(2)
        .map(|pair| pair[1] - pair[0])
        .collect();
    // Along a row of a grid, x rises too, but y stands still.
    let is_grid_row = columns[1].len() > 2 && columns[1].windows(2).all(|pair| pair[0] == pair[1]);
    let counts = !steps.is_empty() && whole[0] && steps.iter().all(|&step| step == 1.0);
    let rises = steps.len() >= 8 && steps.iter().all(|&step| step > 0.0) && (whole[0] || !whole[3]);
    let is_huge = |column: &[f64]| {
        finite(column).any(|value| value > 1e9) && finite(column).all(|value| value > 1e9)
    };
    let fractions_follow = (1..columns.len() - 2)
        .any(|first| whole[first..first + 3] == [false; 3] && !is_normal(columns, first));

    if (counts || rises) && !is_grid_row || is_huge(&columns[0]) && !is_huge(&columns[1]) {
        Some("the first column looks like a point's number or a time")
    } else if whole[..3].contains(&true) && fractions_follow {
        Some("one of the first three has whole numbers only, and three later ones have fractions")
    } else if columns.len() >= 6
        && is_normal(columns, 0)
        && !columns[3..6].iter().all(|column| is_byte(column))
    {
        Some("the first three look like a normal")
    } else {
        None
    }
}

pub fn finite(column: &[f64]) -> impl Iterator<Item = f64> {
    column.iter().copied().filter(|value| value.is_finite())
}

pub fn is_byte(column: &[f64]) -> bool {
    finite(column).all(|value| value.fract() == 0.0 && (0.0..=255.0).contains(&value))
}

/// Whether three columns hold unit vectors, but for undefined ones that are NaN or zero.
pub fn is_normal(columns: &[Vec<f64>], first: usize) -> bool {
    let Some([x, y, z]) = columns[first..].first_chunk() else {
        return false;
    };
    let lengths = x
        .iter()
        .zip(y)
        .zip(z)
        .map(|((x, y), z)| x.hypot(*y).hypot(*z));
    let mut defined = lengths.filter(|&length| length > 0.0).peekable();
    let all_nan = x.iter().all(|value| value.is_nan());
    (defined.peek().is_some() || all_nan) && defined.all(|length| (length - 1.0).abs() < 0.02)
}

/// What to call the columns that have neither a name nor a role.
pub fn unread(roles: &Roles, width: usize) -> Vec<String> {
    match width.saturating_sub(roles.0.iter().flatten().count()) {
        0 => Vec::new(),
        1 => vec!["1 other column".into()],
        count => vec![format!("{count} other columns")],
    }
}
