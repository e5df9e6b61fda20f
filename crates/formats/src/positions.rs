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

    /// The least and the greatest coordinate on each axis.
    pub(crate) fn bounds(&self) -> ([f64; 3], [f64; 3]) {
        /// Four points abreast make whole vectors.
        fn of<T: Copy + PartialOrd + Into<f64>>(
            points: &[[T; 3]],
            most: T,
            least: T,
        ) -> ([f64; 3], [f64; 3]) {
            let (mut min, mut max) = ([most; 12], [least; 12]);
            let mut take = |values: &[T]| {
                for ((min, max), &value) in min.iter_mut().zip(&mut max).zip(values) {
                    *min = if value < *min { value } else { *min };
                    *max = if value > *max { value } else { *max };
                }
            };
            let (fours, rest) = points.as_flattened().as_chunks::<12>();
            fours.iter().for_each(|four| take(four));
            take(rest);
            let join = |lanes: [T; 12], pick: fn(f64, f64) -> f64| {
                [0, 1, 2].map(|axis| {
                    [3, 6, 9].iter().fold(lanes[axis].into(), |all, step| {
                        pick(all, lanes[axis + step].into())
                    })
                })
            };
            (join(min, f64::min), join(max, f64::max))
        }
        match self {
            Self::Single(points) => of(points, f32::INFINITY, f32::NEG_INFINITY),
            Self::Double(points) => of(points, f64::INFINITY, f64::NEG_INFINITY),
        }
    }

    /// Whether `f32` will do for writing.
    ///
    /// Far from the origin it must be exact. Nearer, it must keep each coordinate's decimal digits,
    /// or move it by under 10⁻⁵ of the cloud's extent on its axis, which degrees of latitude fail.
    pub(crate) fn fit_single(&self) -> bool {
        let Self::Double(points) = self else {
            return true;
        };
        let (min, max) = self.bounds();
        let fits = |value: f64, extent: f64| {
            let error = (f64::from(value as f32) - value).abs();
            let keeps_digits = || (value as f32).to_string().parse() == Ok(value);
            error == 0.0 || value.abs() < NEAR_ORIGIN && (error < 1e-5 * extent || keeps_digits())
        };
        points
            .iter()
            .all(|point| (0..3).all(|axis| fits(point[axis], max[axis] - min[axis])))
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
