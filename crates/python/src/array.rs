//! Vectors that become NumPy arrays without a copy.

use gestalt3d::formats::FileOrder;
use numpy::{Element, IntoPyArray, PyArrayDyn, ndarray::ArrayD};
use pyo3::prelude::*;

use crate::error::Failure;

pub struct Array<T> {
    values: Vec<T>,
    shape: Vec<usize>,
}

impl<T: Copy> Array<T> {
    pub fn new(values: Vec<T>, shape: &[usize]) -> Self {
        let shape = shape.into();
        Self { values, shape }
    }

    pub fn rows<const N: usize>(rows: Vec<[T; N]>) -> Self {
        let shape = [rows.len(), N];
        Self::new(rows.into_flattened(), &shape)
    }

    /// From an entry of this `shape` for each point that was kept, one for each of the caller's.
    pub fn spread(values: Vec<T>, shape: &[usize], order: &FileOrder, blank: T) -> Self {
        Self {
            values: order.spread_rows(values, shape.iter().product(), blank),
            shape: [order.shape(), shape].concat(),
        }
    }
}

impl<T: Copy> From<Vec<T>> for Array<T> {
    fn from(values: Vec<T>) -> Self {
        let shape = [values.len()];
        Self::new(values, &shape)
    }
}

impl<T: Copy> From<[T; 3]> for Array<T> {
    fn from(vector: [T; 3]) -> Self {
        Vec::from(vector).into()
    }
}

impl<'py, T: Element> IntoPyObject<'py> for Array<T> {
    type Target = PyArrayDyn<T>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let array = ArrayD::from_shape_vec(self.shape, self.values).map_err(Failure::value)?;
        Ok(array.into_pyarray(py))
    }
}

/// Coordinates at the precision that they came in.
#[derive(IntoPyObject)]
pub enum Floats {
    Single(Array<f32>),
    Double(Array<f64>),
}
