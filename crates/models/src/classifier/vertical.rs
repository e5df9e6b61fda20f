//! Which way is up, and how sure that is.

/// The direction of up in a shape's frame. It need not be of unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vertical {
    /// The user or the sensor says so. A model that [takes cues](crate::Design::takes_cues) uses it.
    Known([f64; 3]),
    /// It is only the custom, such as z for a mesh or −y for a camera that may be tilted. Only a model that
    /// [needs a vertical](crate::Design::is_upright) uses it.
    Assumed([f64; 3]),
}

impl Vertical {
    /// The direction, however sure it is.
    pub fn direction(self) -> [f64; 3] {
        let (Self::Known(direction) | Self::Assumed(direction)) = self;
        direction
    }
}

impl From<[f64; 3]> for Vertical {
    fn from(direction: [f64; 3]) -> Self {
        Self::Known(direction)
    }
}
