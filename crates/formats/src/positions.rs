//! Coordinates at the precision of their file.

/// Points in a file's own frame and units.
#[derive(Clone, Debug, PartialEq)]
pub enum Positions {
    /// From binary values that `f32` holds exactly.
    Single(Vec<[f32; 3]>),
    /// From text, and from wider binary values.
    Double(Vec<[f64; 3]>),
}

/// Below this size, rounding a coordinate to `f32` moves it by at most 0.00004.
pub(crate) const NEAR_ORIGIN: f64 = 1024.0;

/// Runs the same code on the vector of either precision.
macro_rules! either {
    ($positions:expr, $points:ident => $body:expr) => {
        match $positions {
            $crate::Positions::Single($points) => $body,
            $crate::Positions::Double($points) => $body,
        }
    };
}
pub(crate) use either;

impl Positions {
    /// The number of points.
    pub fn len(&self) -> usize {
        either!(self, points => points.len())
    }

    /// Whether there is no point.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every point, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = [f64; 3]> + '_ {
        (0..self.len()).map(|index| self.at(index))
    }

    pub(crate) fn about(origin: [f64; 3], offsets: &[[f32; 3]]) -> Self {
        if origin == [0.0; 3] {
            return Self::Single(offsets.to_vec());
        }
        Self::Double(
            offsets
                .iter()
                .map(|offset| [0, 1, 2].map(|axis| origin[axis] + f64::from(offset[axis])))
                .collect(),
        )
    }

    pub(crate) fn is_near_origin(&self) -> bool {
        self.iter().flatten().all(|value| value.abs() < NEAR_ORIGIN)
    }

    /// Whether `f32` will do: each coordinate is exact in it, or is a short decimal near the origin.
    pub(crate) fn fit_single(&self) -> bool {
        // Nine digits are the most that a program prints of an `f32`.
        let is_short = |value: f64| {
            let digits = value * 10_f64.powi(8 - value.abs().log10().floor() as i32);
            (digits - digits.round()).abs() < 1e-5 && (value as f32).is_normal()
        };
        match self {
            Self::Single(_) => true,
            Self::Double(points) => points.as_flattened().iter().all(|&value| {
                f64::from(value as f32) == value || value.abs() < NEAR_ORIGIN && is_short(value)
            }),
        }
    }

    #[inline]
    pub(crate) fn at(&self, index: usize) -> [f64; 3] {
        match self {
            Self::Single(points) => points[index].map(f64::from),
            Self::Double(points) => points[index],
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, point: [f64; 3]) {
        match self {
            Self::Single(points) => points.push(point.map(|value| value as f32)),
            Self::Double(points) => points.push(point),
        }
    }
}
