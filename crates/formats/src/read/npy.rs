//! NumPy arrays: a matrix with a row or a column for each point, records with named fields, or a depth image.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use gestalt3d_geometry::Datatype;
use npyz::{DType, Endianness, NpyHeader, Order};

use super::colors;
use super::columns::{self, MAX_WIDTH, SAMPLE_ROWS, ambiguous};
use super::record::{self, Field, number};
use super::roles::Roles;
use super::source::Source;
use crate::error::{Cause, Result, excerpt, malformed};
use crate::{Columns, Contents, Format, ReadOptions};

/// NumPy's own default limit.
const MAX_HEADER: u64 = 10_000;

/// `path` is where to look for a depth image's camera.
#[cfg_attr(not(feature = "depth"), allow(unused_variables))]
pub fn read(
    mut file: impl Read + Seek,
    size: u64,
    path: &Path,
    options: &ReadOptions,
) -> Result<Contents> {
    let chosen = options.columns.as_ref();
    let (header, offset) = read_header(&mut file)?;
    let array = Array {
        offset,
        size: size.saturating_sub(offset),
    };
    match header.dtype() {
        DType::Record(fields) => array.read_records(file, header.len(), &fields, chosen),
        dtype => {
            let value = field(&dtype, 0).ok_or_else(|| {
                Cause::Unsupported(format!(
                    "the array holds {}, not real numbers",
                    dtype.descr()
                ))
            })?;
            #[cfg(feature = "depth")]
            if let (None, Some(size)) = (chosen, image_size(&header)) {
                let no_camera = Cause::Ambiguous {
                    doubt: format!(
                        "the array may be a depth image, or {} points of {} values",
                        size[0], size[1]
                    ),
                    option: "--intrinsics FX,FY,CX,CY for an image, or --columns X,Y,Z for points",
                };
                return array
                    .read_image(file, size, header.order(), value)?
                    .project(path, options, no_camera);
            }
            array.read_matrix(file, Matrix::new(&header, value, chosen.is_some())?, chosen)
        }
    }
}

/// Gives the header and the offset of the data, after refusing what `npyz` would be slow on or panic at.
fn read_header(file: &mut impl Read) -> Result<(NpyHeader, u64)> {
    let mut bytes = Vec::new();
    file.take(MAX_HEADER + 12).read_to_end(&mut bytes)?;
    let (start, length) = match bytes.strip_prefix(b"\x93NUMPY") {
        Some([1, _, length @ ..]) if length.len() >= 2 => {
            (10, number(Datatype::U16, length, false))
        }
        Some([_, _, length @ ..]) if length.len() >= 4 => {
            (12, number(Datatype::U32, length, false))
        }
        _ => {
            return Err(Cause::WrongFormat {
                expected: Format::Npy,
                found: format!("it starts with {:?}", excerpt(&bytes)),
            }
            .into());
        }
    };
    let text = bytes[start..].get(..length as usize).ok_or_else(|| {
        malformed!("the file is cut short in its header, or that is over {MAX_HEADER} bytes")
    })?;
    let mut depths = text.iter().scan(0_u32, |depth, byte| {
        *depth = (*depth + u32::from(b"([{".contains(byte)))
            .saturating_sub(u32::from(b")]}".contains(byte)));
        Some(*depth)
    });
    // Bare digits are sizes; those after a letter are in a type, such as `<f4`, or in a name.
    let words = text.split(|byte| !byte.is_ascii_alphanumeric());
    let product: f64 = words
        .filter_map(|word| fast_float2::parse::<f64, _>(word).ok())
        .filter(|&side| side > 1.0)
        .product();
    if depths.any(|depth| depth > 4) {
        return Err(
            Cause::Unsupported("the array's fields have fields of their own".into()).into(),
        );
    }
    if product > 1e18 {
        return Err(malformed!("the header promises more values than a file can hold").into());
    }
    let header = NpyHeader::from_reader(&bytes[..])
        .map_err(|_| malformed!("the header {:?} does not describe an array", excerpt(text)))?;
    if header.uses_pickled_array() {
        return Err(Cause::Unsupported(
            "the array holds pickled Python objects; save the points as a matrix of numbers".into(),
        )
        .into());
    }
    Ok((header, (start + text.len()) as u64))
}

fn field(dtype: &DType, offset: usize) -> Option<Field> {
    let DType::Plain(plain) = dtype else {
        return None;
    };
    let letter = plain
        .type_char()
        .to_str()
        .bytes()
        .next()
        .filter(u8::is_ascii_lowercase)?;
    Some(Field {
        offset,
        datatype: record::datatype(letter, plain.size_field())?,
        big_endian: plain.endianness() == Endianness::Big,
    })
}

/// The height and width of a matrix that is too long both ways for a list of points.
#[cfg(feature = "depth")]
fn image_size(header: &NpyHeader) -> Option<[usize; 2]> {
    match Vec::from_iter(header.shape().iter().copied().filter(|&side| side != 1))[..] {
        [height, width] if height.min(width) > MAX_WIDTH => Some([height as usize, width as usize]),
        _ => None,
    }
}

struct Matrix {
    points: u64,
    width: u64,
    /// Whether each column lies in one piece.
    by_column: bool,
    value: Field,
}

impl Matrix {
    fn new(header: &NpyHeader, value: Field, chosen: bool) -> Result<Self, Cause> {
        let shape = header.shape();
        let mut sides: Vec<u64> = shape.iter().copied().filter(|&side| side != 1).collect();
        if sides.len() == 1 && shape.len() > 1 && shape[0] == 1 {
            sides.insert(0, 1);
        }
        let by_column = header.order() == Order::Fortran;
        let (points, width, by_column) = match sides[..] {
            [width @ (3 | 4 | 6 | 7), points] if points > MAX_WIDTH => (points, width, !by_column),
            [3, width @ (5 | 8..)] if !chosen => {
                return Err(ambiguous(format_args!(
                    "the array may be 3 points of {width} values, or transposed"
                )));
            }
            [points, width @ (3..)] if chosen || width <= MAX_WIDTH => (points, width, by_column),
            [_, width @ (3..)] => return Err(ambiguous(format_args!("there are {width}"))),
            [_, _, .., width @ (3..)] if chosen => (header.len() / width, width, by_column),
            [_, _, .., (3..)] => {
                return Err(ambiguous(format_args!(
                    "an array of shape {shape:?} may be one organised cloud or a batch of clouds"
                )));
            }
            _ => {
                return Err(malformed!(
                    "an array of shape {shape:?} does not hold points: expected N rows of 3 values or more"
                ));
            }
        };
        Ok(Self {
            points,
            width,
            by_column,
            value,
        })
    }
}

/// Where the data lie in the file.
struct Array {
    offset: u64,
    size: u64,
}

impl Array {
    fn source<'a>(&self, file: &'a mut (impl Read + Seek), skip: u64) -> Result<Source<'a>> {
        file.seek(SeekFrom::Start(self.offset + skip))?;
        Ok(Source::new(file, self.size))
    }

    fn check_size(&self, file: &mut (impl Read + Seek), points: u64, stride: u64) -> Result<()> {
        match points.saturating_mul(stride) {
            0 => Err(Cause::NoPoints { dropped: 0 }.into()),
            size if size > self.size => Err(Cause::CutShort {
                what: "points",
                promised: points,
                present: self.size / stride,
            }
            .into()),
            size => self.source(file, size)?.expect_padding(),
        }
    }

    #[cfg(feature = "depth")]
    fn read_image(
        &self,
        mut file: impl Read + Seek,
        size: [usize; 2],
        order: Order,
        value: Field,
    ) -> Result<super::depth::Image> {
        let ([height, width], bytes) = (size, value.datatype.size());
        let count = height as u64 * width as u64;
        self.check_size(&mut file, count, bytes as u64)?;
        let mut source = self.source(&mut file, 0)?;
        let mut values = Vec::with_capacity(source.room("pixels", count, bytes)?);
        source.records("pixels", count, bytes, |_, run| {
            values.extend(
                run.chunks_exact(bytes)
                    .map(|pixel| value.decode(pixel) as f32),
            );
        })?;
        if order == Order::Fortran {
            values = (0..height * width)
                .map(|pixel| values[pixel % width * height + pixel / width])
                .collect();
        }
        let is_float = matches!(
            value.datatype,
            Datatype::F16 | Datatype::F32 | Datatype::F64
        );
        Ok(super::depth::Image {
            size,
            values,
            is_float,
        })
    }

    fn read_records(
        &self,
        mut file: impl Read + Seek,
        points: u64,
        members: &[npyz::Field],
        chosen: Option<&Columns>,
    ) -> Result<Contents> {
        let (mut names, mut fields, mut stride) = (Vec::new(), Vec::new(), 0_usize);
        for member in members {
            if let Some(field) = field(&member.dtype, stride) {
                names.push(member.name.as_str());
                fields.push(field);
            }
            stride = stride.saturating_add(member.dtype.num_bytes().unwrap_or(usize::MAX));
        }
        let roles = match chosen {
            Some(chosen) => chosen.roles(&names, names.len())?,
            None => Roles::named(&names)
                .map_err(|_| ambiguous(format_args!("the numeric fields are {names:?}")))?,
        };
        let roles =
            roles.with_color_if(|field, is_packed| colors::fits(fields[field].datatype, is_packed));
        self.check_size(&mut file, points, stride as u64)?;
        let mut contents = record::read_points(
            &mut self.source(&mut file, 0)?,
            "points",
            points,
            &fields,
            stride,
            &roles,
        )?;
        contents.unread = roles.unread(&names);
        Ok(contents)
    }

    fn read_matrix(
        &self,
        mut file: impl Read + Seek,
        matrix: Matrix,
        chosen: Option<&Columns>,
    ) -> Result<Contents> {
        let Matrix {
            points,
            width,
            by_column,
            value,
        } = matrix;
        let bytes = value.datatype.size();
        self.check_size(&mut file, points, width.saturating_mul(bytes as u64))?;
        let width = width as usize;
        // A column's values: where they start, how far apart they are, and where in that step they lie.
        let column = |index: usize| match by_column {
            true => (index as u64 * points * bytes as u64, bytes, value),
            false => (
                0,
                width * bytes,
                Field {
                    offset: index * bytes,
                    ..value
                },
            ),
        };

        let roles = match chosen {
            Some(chosen) => chosen.roles::<&str>(&[], width)?,
            None => {
                let mut sample = vec![Vec::new(); width];
                for (index, values) in sample.iter_mut().enumerate().filter(|_| width > 3) {
                    let (skip, stride, field) = column(index);
                    self.source(&mut file, skip)?.records(
                        "points",
                        points.min(SAMPLE_ROWS as u64),
                        stride,
                        |_, run| {
                            values.extend(
                                run.chunks_exact(stride).map(|record| field.decode(record)),
                            );
                        },
                    )?;
                }
                columns::infer(&sample)?
            }
        };

        let mut contents = roles.contents(
            record::fits_single(value.datatype),
            self.source(&mut file, 0)?.room("points", points, bytes)?,
        )?;
        let wanted: Vec<_> = roles
            .0
            .iter()
            .enumerate()
            .filter_map(|(role, index)| Some((role, column((*index)?))))
            .collect();
        // Columns that share their rows are read in one pass.
        for pass in wanted.chunk_by(|(_, a), (_, b)| a.0 == b.0) {
            let (skip, stride, _) = pass[0].1;
            self.source(&mut file, skip)?
                .records("points", points, stride, |first, run| {
                    for &(role, (_, _, field)) in pass {
                        field.store(run, stride, role, first, &mut contents);
                    }
                })?;
        }
        contents.unread = columns::unread(&roles, width);
        Ok(contents)
    }
}
