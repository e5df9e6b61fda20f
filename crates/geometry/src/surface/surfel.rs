//! Points with normals, and ways to spread samples over them and views around them.

use nalgebra::{IsometryMatrix3, Matrix3, Rotation3, Vector3};

use crate::{Point, quantile};

/// A position or a direction.
pub type Vector = Vector3<f32>;

/// A motion between two local frames.
pub type Rigid = IsometryMatrix3<f32>;

/// A small piece of surface. Its normal has unit length.
#[derive(Debug, Clone, Copy, Default)]
pub struct Surfel {
    /// Where it is.
    pub position: Vector,
    /// The way that it faces.
    pub normal: Vector,
}

impl Surfel {
    /// The same piece after a motion.
    #[inline(always)]
    pub fn moved(&self, motion: &Rigid) -> Self {
        Self {
            position: motion.rotation * self.position + motion.translation.vector,
            normal: motion.rotation * self.normal,
        }
    }

    /// How far a point lies in front of the surfel's plane.
    #[inline(always)]
    pub fn height(&self, point: Vector) -> f32 {
        self.normal.dot(&(point - self.position))
    }
}

/// A rotation that takes the unit vector `axis` to z (Duff et al., 2017).
#[inline]
pub fn turning_to_z(axis: Vector) -> Rotation3<f32> {
    let [x, y, z]: Point = axis.into();
    let sign = 1.0_f32.copysign(z);
    let bend = -1.0 / (sign + z);
    let skew = x * y * bend;
    let rows = [
        [1.0 + sign * x * x * bend, sign * skew, -sign * x],
        [skew, sign + y * y * bend, -y],
        [x, y, z],
    ];
    Rotation3::from_matrix_unchecked(Matrix3::from(rows).transpose())
}

/// Unit vectors spread evenly over the sphere, along a Fibonacci spiral.
#[inline]
pub fn directions(count: usize) -> impl Iterator<Item = Vector> {
    (0..count).map(move |index| {
        let z = 1.0 - (2 * index + 1) as f32 / count as f32;
        let (sin, cos) = (index as f32 * GOLDEN_ANGLE).sin_cos();
        let across = (1.0 - z * z).sqrt();
        Vector::new(across * cos, across * sin, z)
    })
}

/// The turn, in radians, that spreads the points of a spiral most evenly.
pub const GOLDEN_ANGLE: f32 = 2.399_963;

/// Up to `count` of the values, spread over all of them but in step with no row of an image.
pub fn thinned<T: Copy>(values: &[T], count: usize) -> Vec<T> {
    if values.len() <= count {
        return values.to_vec();
    }
    let start = |run: usize| (run as u64 * values.len() as u64 / count as u64) as usize;
    let pick = |run: usize| {
        let scrambled = (run as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let length = (start(run + 1) - start(run)) as u64;
        values[start(run) + ((scrambled * length) >> 32) as usize]
    };
    (0..count).map(pick).collect()
}

/// The diagonal of the box that holds the bulk of the points, so that stray ones do not count.
pub fn extent(points: &[Point]) -> f32 {
    let sample = thinned(points, 2048);
    let end = |axis: usize, share| {
        quantile(sample.iter().map(|point| point[axis]).collect(), share).unwrap_or(0.0)
    };
    Vector::from_fn(|axis, _| end(axis, 0.995) - end(axis, 0.005)).norm()
}

/// Where a ray of this length falls in an equal-area projection about z, within a disc of radius 2.
#[inline(always)]
pub fn project(ray: Vector, range: f32) -> [f32; 2] {
    let factor = (2.0 / (range * (range + ray.z)).max(1e-20)).sqrt();
    [ray.x * factor, ray.y * factor]
}
