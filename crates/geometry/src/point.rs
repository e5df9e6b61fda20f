//! Points, and the caller's types that can stand for them.

use std::borrow::Cow;

/// A position or a direction, in single precision.
pub type Point = [f32; 3];

/// A caller's point or vector: `[f32; 3]`, `[f64; 3]`, or nalgebra's `Point3` or `Vector3`.
pub trait Coordinates: Copy + Sync {
    /// The x, y and z coordinates.
    fn coordinates(&self) -> [f64; 3];

    /// The same values in single precision, borrowed where they already are.
    fn as_points(values: &[Self]) -> Cow<'_, [Point]> {
        let narrow = |value: &Self| value.coordinates().map(|x| x as f32);
        Cow::Owned(values.iter().map(narrow).collect())
    }
}

impl Coordinates for [f32; 3] {
    fn coordinates(&self) -> [f64; 3] {
        self.map(f64::from)
    }

    fn as_points(values: &[Self]) -> Cow<'_, [Point]> {
        Cow::Borrowed(values)
    }
}

impl Coordinates for [f64; 3] {
    fn coordinates(&self) -> [f64; 3] {
        *self
    }
}

impl<T: nalgebra::Scalar + Copy + Sync + Into<f64>> Coordinates for nalgebra::Vector3<T> {
    fn coordinates(&self) -> [f64; 3] {
        [self[0].into(), self[1].into(), self[2].into()]
    }
}

impl<T: nalgebra::Scalar + Copy + Sync + Into<f64>> Coordinates for nalgebra::Point3<T> {
    fn coordinates(&self) -> [f64; 3] {
        self.coords.coordinates()
    }
}
