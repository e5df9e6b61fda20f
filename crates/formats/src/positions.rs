//! Coordinates at the precision of their file.

/// Points in a file's own frame and units.
#[derive(Clone, Debug, PartialEq)]
pub enum Positions {
    /// From binary values that `f32` holds exactly.
    Single(Vec<[f32; 3]>),
    /// From text, and from wider binary values.
    Double(Vec<[f64; 3]>),
}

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
