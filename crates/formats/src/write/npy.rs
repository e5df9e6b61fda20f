//! Writing NumPy matrices.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use npyz::{AutoSerialize, WriteOptions, WriterBuilder};

use super::{rows, write_atomically};
use crate::{Contents, Error, Positions};

/// Writes `values`, a row after another, as an `f32` matrix of `width` columns.
///
/// It goes through [`write_atomically`]. No rows are fine; a width of 0 or a ragged last row is an error.
pub fn write_npy(path: impl AsRef<Path>, values: &[f32], width: usize) -> Result<(), Error> {
    write_atomically(path.as_ref(), |out| {
        if width == 0 || !values.len().is_multiple_of(width) {
            let message = format!("{} values do not make rows of {width}", values.len());
            return Err(io::Error::new(ErrorKind::InvalidInput, message));
        }
        write_matrix(out, [values.len() / width, width], values.iter().copied())
    })
}

pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let shape = [
        contents.positions.len(),
        rows::names(contents, [""; 3]).len(),
    ];
    let row = |(index, point): (usize, [f64; 3])| {
        point
            .into_iter()
            .chain(rows::attributes(contents, index).map(f64::from))
    };
    let values = contents.positions.iter().enumerate().flat_map(row);
    match contents.positions {
        Positions::Single(_) => write_matrix(out, shape, values.map(|value| value as f32)),
        Positions::Double(_) => write_matrix(out, shape, values),
    }
}

fn write_matrix<T: AutoSerialize>(
    out: &mut dyn Write,
    shape: [usize; 2],
    values: impl Iterator<Item = T>,
) -> io::Result<()> {
    let mut writer = WriteOptions::<T>::new()
        .default_dtype()
        .shape(&shape.map(|side| side as u64))
        .writer(out)
        .begin_nd()?;
    writer.extend(values)?;
    writer.finish()
}
