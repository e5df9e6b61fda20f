//! A ROS `sensor_msgs/PointCloud2`, from its fields and bytes.

use gestalt3d_geometry::Datatype;

use super::record::{self, Field};
use super::roles::Roles;
use super::{check_count, colors};
use crate::Contents;
use crate::error::{Cause, excerpt, malformed};

/// Frames that stand still while the sensor moves (REP 105), so that their origin is no viewpoint.
const FIXED_FRAMES: [&str; 4] = ["map", "odom", "world", "earth"];

/// The points that are decoded together, while their bytes are in the cache.
const RUN: usize = 2048;

/// A ROS `sensor_msgs/PointField`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PointField {
    /// Such as `x`, `normal_x`, `intensity` or `rgb`.
    pub name: String,
    /// Bytes from the point's start.
    pub offset: u32,
    /// ROS's code for the number type, such as 7 for `FLOAT32`.
    pub datatype: u8,
    /// How many numbers the field has.
    pub count: u32,
}

/// A ROS `sensor_msgs/PointCloud2`, with the message's own names.
///
/// ```
/// use gestalt3d_formats::{PointCloud2, PointField};
///
/// let field = |name: &str, offset| PointField { name: name.into(), offset, datatype: 7, count: 1 };
/// let values = [f32::NAN, 0.0, 0.0, 1.0, 2.0, 3.0];
/// let message = PointCloud2 {
///     frame_id: "lidar",
///     height: 1,
///     width: 2,
///     fields: &[field("x", 0), field("y", 4), field("z", 8)],
///     is_bigendian: false,
///     point_step: 12,
///     row_step: 24,
///     data: &values.map(f32::to_le_bytes).concat(),
/// };
/// let contents = message.decode()?;
/// assert_eq!((contents.bounds().0, contents.dropped()), ([1.0, 2.0, 3.0], 1));
/// # Ok::<(), gestalt3d_formats::Cause>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct PointCloud2<'a> {
    /// The header's frame. One that is named `…optical…` has −y up, and `map` and `odom` have no viewpoint.
    pub frame_id: &'a str,
    /// The number of rows.
    pub height: u32,
    /// The points in a row.
    pub width: u32,
    /// What a point holds, in any order and with any gaps.
    pub fields: &'a [PointField],
    /// Whether numbers have their most significant byte first.
    pub is_bigendian: bool,
    /// Bytes from one point to the next.
    pub point_step: u32,
    /// Bytes from one row to the next.
    pub row_step: u32,
    /// The points. The bytes need no alignment.
    pub data: &'a [u8],
}

impl PointCloud2<'_> {
    /// The measured points, which may be none, with their normals, intensity and colours.
    ///
    /// [`Contents::order`] tells where each stood in the list of all `height` × `width`.
    pub fn decode(&self) -> Result<Contents, Cause> {
        let count = u64::from(self.height) * u64::from(self.width);
        check_count("points", count)?;
        let mut contents = match count {
            0 if self.height == 0 && !self.data.is_empty() => {
                return Err(malformed!("the cloud has data, and a height of 0"));
            }
            0 => Roles::from_column(0, None).contents(true, 0)?,
            _ => self.points(count)?.finish(),
        };
        let frame = self.frame_id.rsplit('/').next().unwrap_or_default();
        contents.viewpoint = (!FIXED_FRAMES.contains(&frame)).then_some([0.0; 3]);
        contents.up = frame.contains("optical").then_some([0.0, -1.0, 0.0]);
        Ok(contents)
    }

    fn points(&self, count: u64) -> Result<Contents, Cause> {
        let names = Vec::from_iter(self.fields.iter().map(|field| &field.name));
        let roles = Roles::named(&names)?.with_color_if(|field, is_packed| {
            self.field(field)
                .is_some_and(|own| colors::fits(own.datatype, is_packed))
        });
        let unused = Field {
            offset: 0,
            datatype: Datatype::U8,
            big_endian: false,
        };
        let mut fields = vec![unused; names.len()];
        for &field in roles.0.iter().flatten() {
            fields[field] = self.field(field).ok_or_else(|| {
                malformed!(
                    "the field {:?} is not one number of a known type within a point's {} bytes",
                    excerpt(names[field].as_bytes()),
                    self.point_step
                )
            })?;
        }

        let (step, (width, row_step)) = (self.point_step as usize, self.rows(count)?);
        let mut contents = record::prepare(&fields, &roles, count as usize)?;
        let rows = self.data.chunks(row_step).take(count as usize / width);
        for run in rows.flat_map(|row| row[..width * step].chunks(RUN * step)) {
            let first = contents.positions.len();
            record::store_all(&fields, &roles, run, step, first, &mut contents);
        }
        contents.unread = roles.unread(&names);
        Ok(contents)
    }

    /// `None` unless the field is one number within the point. Some drivers leave `count` at 0.
    fn field(&self, index: usize) -> Option<Field> {
        let own = &self.fields[index];
        let datatype = match own.datatype {
            9 => Datatype::I64,
            10 => Datatype::U64,
            code => Datatype::from_ros(code)?,
        };
        let end = u64::from(own.offset) + datatype.size() as u64;
        (own.count <= 1 && end <= self.point_step.into()).then_some(Field {
            offset: own.offset as usize,
            datatype,
            big_endian: self.is_bigendian,
        })
    }

    /// The points in a row, and the bytes from one to the next. `row_step` is often wrong, so it is
    /// believed only where the data have room for padding.
    fn rows(&self, count: u64) -> Result<(usize, usize), Cause> {
        let [height, width, step, row_step] =
            [self.height, self.width, self.point_step, self.row_step].map(u64::from);
        let size = self.data.len() as u64;
        if size < count * step {
            return Err(malformed!(
                "{size} bytes of data cannot hold {count} points of {step} bytes"
            ));
        }
        if height == 1 || size == count * step {
            return Ok((count as usize, size as usize));
        }
        match row_step >= width * step && size >= (height - 1) * row_step + width * step {
            true => Ok((width as usize, row_step as usize)),
            false => Err(malformed!(
                "{size} bytes of data are not {height} rows of {row_step} bytes with {width} points of {step} bytes in each"
            )),
        }
    }
}
