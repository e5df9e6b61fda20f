//! Binary records of one size, decoded a field at a time.

use gestalt3d_geometry::Datatype;

use super::colors;
use super::roles::{COLOR, INTENSITY, NORMAL, PACKED, Roles};
use super::source::Source;
use crate::error::{Cause, Result};
use crate::{Contents, Positions};

/// The type with a size in bytes and a letter, as PCD and NumPy give them: `I`, `U` or `F` in either case.
pub fn datatype(letter: u8, size: u64) -> Option<Datatype> {
    use Datatype::*;
    let types: &[Datatype] = match letter.to_ascii_uppercase() {
        b'I' => &[I8, I16, I32, I64],
        b'U' => &[U8, U16, U32, U64],
        b'F' => &[F16, F32, F64],
        _ => &[],
    };
    types
        .iter()
        .copied()
        .find(|datatype| datatype.size() as u64 == size)
}

/// Whether `f32` holds every value of a type exactly.
pub fn fits_single(datatype: Datatype) -> bool {
    datatype == Datatype::F32 || datatype.size() <= 2
}

/// The value at the start of `bytes`, which must be long enough.
#[inline(always)]
pub fn number(datatype: Datatype, bytes: &[u8], big_endian: bool) -> f64 {
    datatype
        .decode(bytes, big_endian)
        .expect("a field lies within its record")
}

/// One value of a record.
#[derive(Clone, Copy)]
pub struct Field {
    pub offset: usize,
    pub datatype: Datatype,
    pub big_endian: bool,
}

impl Field {
    /// Fields that follow each other without gaps, and their total size.
    pub fn packed(
        datatypes: impl IntoIterator<Item = Datatype>,
        big_endian: bool,
    ) -> (Vec<Self>, usize) {
        let mut stride = 0;
        let place = |datatype: Datatype| {
            stride += datatype.size();
            Self {
                offset: stride - datatype.size(),
                datatype,
                big_endian,
            }
        };
        (datatypes.into_iter().map(place).collect(), stride)
    }

    #[inline(always)]
    pub fn decode(self, record: &[u8]) -> f64 {
        number(self.datatype, &record[self.offset..], self.big_endian)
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
            (COLOR.., ..) => self.store_color(run, stride, role, first, contents),
            _ => {}
        }
    }

    fn store_color(
        self,
        run: &[u8],
        stride: usize,
        role: usize,
        first: usize,
        contents: &mut Contents,
    ) {
        match (role, &mut contents.shades, &mut contents.colors) {
            (PACKED, _, Some(colors)) => {
                // PCL calls these bits a float.
                let datatype = Datatype::U32;
                Self { datatype, ..self }.fill(run, stride, colors, first, |color, bits| {
                    *color = colors::unpacked(bits as u32)
                })
            }
            (_, Some(shades), _) => self.fill(run, stride, shades, first, |shade, value| {
                shade[role - COLOR] = value as f32
            }),
            (.., Some(colors)) => self.fill(run, stride, colors, first, |color, value| {
                color[role - COLOR] = value as u8
            }),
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
        match (self.datatype, self.big_endian) {
            (Datatype::F32, false) => pairs.for_each(|(slot, record)| {
                set(slot, number(Datatype::F32, &record[self.offset..], false))
            }),
            (Datatype::F64, false) => pairs.for_each(|(slot, record)| {
                set(slot, number(Datatype::F64, &record[self.offset..], false))
            }),
            (Datatype::U32, false) => pairs.for_each(|(slot, record)| {
                set(slot, number(Datatype::U32, &record[self.offset..], false))
            }),
            (Datatype::U8, _) => {
                pairs.for_each(|(slot, record)| set(slot, record[self.offset].into()))
            }
            _ => pairs.for_each(|(slot, record)| set(slot, self.decode(record))),
        }
    }
}

/// Whether `f32` holds the coordinates in these fields exactly.
fn is_single(fields: &[Field], roles: &Roles) -> bool {
    roles.0[..NORMAL]
        .iter()
        .flatten()
        .all(|&field| fits_single(fields[field].datatype))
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
    let mut contents = prepare(fields, roles, source.room(what, count, stride)?)?;
    source.records(what, count, stride, |first, run| {
        store_all(fields, roles, run, stride, first, &mut contents)
    })?;
    Ok(contents)
}

/// Empty contents for records of these fields, with room for `room` points.
pub fn prepare(fields: &[Field], roles: &Roles, room: usize) -> Result<Contents, Cause> {
    let contents = roles.contents(is_single(fields, roles), room)?;
    Ok(contents.with_color_type(roles, |field| fields[field].datatype))
}

/// Decodes a run of records into the points from `first` on.
pub fn store_all(
    fields: &[Field],
    roles: &Roles,
    run: &[u8],
    stride: usize,
    first: usize,
    contents: &mut Contents,
) {
    for (role, field) in roles.0.iter().enumerate() {
        if let Some(field) = *field {
            fields[field].store(run, stride, role, first, contents);
        }
    }
}
