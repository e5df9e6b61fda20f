//! Colours, from the ways in which files hold them to 8 bits a channel.

use gestalt3d_geometry::{Color, Datatype};

use super::roles::{COLOR, PACKED, ROLES, Roles};
use crate::Contents;

/// Whether a field of this type can hold a channel, or a packed colour.
pub fn fits(datatype: Datatype, is_packed: bool) -> bool {
    !is_packed || datatype.size() == 4
}

/// From 0xAARRGGBB, which is PCL's `rgb` and `rgba`.
#[inline]
pub fn unpacked(bits: u32) -> Color {
    let [_, color @ ..] = bits.to_be_bytes();
    color
}

impl Roles {
    /// Spreads any packed colour among a point's `values` over the three channels.
    ///
    /// Text has it as a whole number, or as the float with its bits. An opaque colour's whole number
    /// is known by its size even where the field's type says float.
    #[inline]
    pub fn unpack(
        &self,
        mut values: [f64; ROLES],
        datatype: impl Fn(usize) -> Datatype,
    ) -> [f64; ROLES] {
        if let Some(field) = self.0[PACKED] {
            let value = values[PACKED];
            let least = match datatype(field) {
                Datatype::F32 => f64::from(0xff00_0000_u32),
                _ => f64::from(i32::MIN),
            };
            let bits = match value.fract() == 0.0 && (least..=u32::MAX.into()).contains(&value) {
                true => value as i64 as u32,
                false => (value as f32).to_bits(),
            };
            values[COLOR..PACKED].copy_from_slice(&unpacked(bits).map(f64::from));
        }
        values
    }
}

impl Contents {
    /// Before any point is read: channels that are declared as bytes need no scale.
    pub(super) fn with_color_type(
        mut self,
        roles: &Roles,
        datatype: impl Fn(usize) -> Datatype,
    ) -> Self {
        let is_byte = |field: &Option<usize>| field.map(&datatype) == Some(Datatype::U8);
        if roles.0[COLOR..PACKED].iter().all(is_byte) {
            (self.colors, self.shades) = (Some(Vec::new()), None);
        }
        self
    }

    /// Turns the shades into colours. Their greatest shows whether they run to 1, 255 or 65535.
    pub(crate) fn settle_colors(&mut self) {
        let Some(shades) = self.shades.take() else {
            return;
        };
        let (least, most) = (shades.as_flattened().iter())
            .fold((0.0, 0.0), |(least, most), &value| {
                (value.min(least), value.max(most))
            });
        let (scale, rounding) = match most {
            // A scanner without a camera leaves the channels at zero.
            0.0 if least == 0.0 => return,
            ..1.01 if least > -0.01 => (255.0, 0.5),
            ..256.0 if least == 0.0 => (1.0, 0.5),
            ..65536.0 if least == 0.0 => (1.0 / 256.0, 0.0),
            _ => return self.unread.push("colours on an unknown scale".into()),
        };
        let color = |shade: &[f32; 3]| shade.map(|value| (value * scale + rounding) as u8);
        self.colors = Some(shades.iter().map(color).collect());
    }
}
