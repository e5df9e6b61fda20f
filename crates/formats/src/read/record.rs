//! Binary records of one size, decoded a field at a time.

use super::roles::{INTENSITY, NORMAL, Roles};
use super::source::Source;
use crate::error::Result;
use crate::{Contents, Positions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// From a size in bytes and a letter, as PCD and NumPy give types: `I`, `U` or `F` in either case.
    pub fn new(letter: u8, size: u64) -> Option<Self> {
        Some(match (letter.to_ascii_uppercase(), size) {
            (b'I', 1) => Self::I8,
            (b'U', 1) => Self::U8,
            (b'I', 2) => Self::I16,
            (b'U', 2) => Self::U16,
            (b'I', 4) => Self::I32,
            (b'U', 4) => Self::U32,
            (b'I', 8) => Self::I64,
            (b'U', 8) => Self::U64,
            (b'F', 2) => Self::F16,
            (b'F', 4) => Self::F32,
            (b'F', 8) => Self::F64,
            _ => return None,
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether `f32` holds every value exactly.
    pub fn is_single(self) -> bool {
        self == Self::F32 || self.size() <= 2
    }

    /// The value at the start of `bytes`, which must be long enough.
    #[inline(always)]
    pub fn decode(self, bytes: &[u8], big_endian: bool) -> f64 {
        macro_rules! decode {
            ($type:ty) => {{
                let bytes = *bytes.first_chunk().expect("a field lies within its record");
                (if big_endian {
                    <$type>::from_be_bytes(bytes)
                } else {
                    <$type>::from_le_bytes(bytes)
                }) as f64
            }};
        }
        match self {
            Self::I8 => decode!(i8),
            Self::U8 => decode!(u8),
            Self::I16 => decode!(i16),
            Self::U16 => decode!(u16),
            Self::I32 => decode!(i32),
            Self::U32 => decode!(u32),
            Self::I64 => decode!(i64),
            Self::U64 => decode!(u64),
            Self::F16 => half(decode!(u16) as u16),
            Self::F32 => decode!(f32),
            Self::F64 => decode!(f64),
        }
    }
}

/// An IEEE 754 half-precision float, from its bits.
fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023) / 1024.0);
    let size = match exponent {
        0 => fraction * 2_f64.powi(-14),
        31 => f64::NAN,
        _ => (1.0 + fraction) * 2_f64.powi(exponent - 15),
    };
    if bits >> 15 == 0 { size } else { -size }
}

/// One value of a record.
#[derive(Clone, Copy)]
pub struct Field {
    pub offset: usize,
    pub scalar: Scalar,
    pub big_endian: bool,
}

impl Field {
    /// Fields that follow each other without gaps, and their total size.
    pub fn packed(
        scalars: impl IntoIterator<Item = Scalar>,
        big_endian: bool,
    ) -> (Vec<Self>, usize) {
        let mut stride = 0;
        let place = |scalar: Scalar| {
            stride += scalar.size();
            Self {
                offset: stride - scalar.size(),
                scalar,
                big_endian,
            }
        };
        (scalars.into_iter().map(place).collect(), stride)
    }

    #[inline(always)]
    pub fn decode(self, record: &[u8]) -> f64 {
        self.scalar.decode(&record[self.offset..], self.big_endian)
    }

    /// Decodes this field of a run of records into a role of the points from `first` on.
    pub fn store(
        self,
        run: &[u8],
        stride: usize,
        role: usize,
        first: usize,
        contents: &mut Contents,
    ) {
        match (
            role,
            &mut contents.positions,
            &mut contents.normals,
            &mut contents.intensity,
        ) {
            (..NORMAL, Positions::Single(points), ..) => {
                self.fill(run, stride, points, first, |point, value| {
                    point[role] = value as f32
                })
            }
            (..NORMAL, Positions::Double(points), ..) => {
                self.fill(run, stride, points, first, |point, value| {
                    point[role] = value
                })
            }
            (NORMAL..INTENSITY, _, Some(normals), _) => {
                self.fill(run, stride, normals, first, |normal, value| {
                    normal[role - NORMAL] = value as f32
                })
            }
            (INTENSITY, .., Some(intensity)) => {
                self.fill(run, stride, intensity, first, |intensity, value| {
                    *intensity = value as f32
                })
            }
            _ => {}
        }
    }

    fn fill<T: Clone + Default>(
        self,
        run: &[u8],
        stride: usize,
        slots: &mut Vec<T>,
        first: usize,
        set: impl Fn(&mut T, f64),
    ) {
        let records = run.chunks_exact(stride);
        slots.resize(slots.len().max(first + records.len()), T::default());
        let pairs = slots[first..].iter_mut().zip(records);
        // The usual types get loops of their own, with no test of the type inside.
        match (self.scalar, self.big_endian) {
            (Scalar::F32, false) => pairs.for_each(|(slot, record)| {
                set(slot, Scalar::F32.decode(&record[self.offset..], false))
            }),
            (Scalar::F64, false) => pairs.for_each(|(slot, record)| {
                set(slot, Scalar::F64.decode(&record[self.offset..], false))
            }),
            _ => pairs.for_each(|(slot, record)| set(slot, self.decode(record))),
        }
    }
}

/// Whether `f32` holds the coordinates in these fields exactly.
pub fn is_single(fields: &[Field], roles: &Roles) -> bool {
    roles.0[..NORMAL]
        .iter()
        .flatten()
        .all(|&field| fields[field].scalar.is_single())
}

/// Reads `count` points, a record each.
pub fn read_points(
    source: &mut Source,
    what: &'static str,
    count: u64,
    fields: &[Field],
    stride: usize,
    roles: &Roles,
) -> Result<Contents> {
    let mut contents =
        roles.contents(is_single(fields, roles), source.room(what, count, stride)?)?;
    source.records(what, count, stride, |first, run| {
        for (role, field) in roles.0.iter().enumerate() {
            if let Some(field) = *field {
                fields[field].store(run, stride, role, first, &mut contents);
            }
        }
    })?;
    Ok(contents)
}
