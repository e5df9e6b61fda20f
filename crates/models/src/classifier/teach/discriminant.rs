//! A linear discriminant on the pooled vector, and another on the size.

use nalgebra::{DMatrix, DVector};

use super::example::SIZE_SPREAD;
use crate::{Array, Error, Evidence, Result};

/// The share of the features' covariance that is replaced by their mean variance.
const SHRINKAGE: f32 = 0.5;
/// The same where hundreds of rendered views show how the features vary.
const RENDERED_SHRINKAGE: f32 = 0.2;

/// One draw of an example, or one rendered view.
pub(super) struct Row<'a> {
    pub pooled: &'a [f32],
    pub log_size: f32,
    pub class: usize,
    /// An example's draws weigh 1 together.
    pub weight: f32,
    pub is_rendered: bool,
}

/// Logits as `weights × features + bias`, and the same for the logarithm of the size.
pub(super) struct Discriminant {
    weights: DMatrix<f32>,
    bias: DVector<f32>,
    by_size: Vec<[f32; 2]>,
}

impl Discriminant {
    /// Each class is a Gaussian, and all share one covariance.
    pub fn new(rows: &[Row], classes: usize) -> Result<Self> {
        let width = rows[0].pooled.len();
        let values = rows.iter().flat_map(|row| row.pooled.iter().copied());
        let mut columns = DMatrix::from_iterator(width, rows.len(), values);
        let (center, variances) = (columns.column_mean(), columns.column_variance());
        let floor = 0.1 * variances.mean() + 1e-6;
        let scale = variances.map(|variance| (variance + floor).sqrt().recip());
        let (mut counts, mut sizes) = (vec![0.0; classes], vec![0.0; classes]);
        for row in rows {
            counts[row.class] += row.weight;
            sizes[row.class] += (row.log_size - sizes[row.class]) * row.weight / counts[row.class];
        }
        let mut means = DMatrix::zeros(width, classes);
        for (row, mut column) in rows.iter().zip(columns.column_iter_mut()) {
            column -= &center;
            column.component_mul_assign(&scale);
            (means.column_mut(row.class)).axpy(row.weight / counts[row.class], &column, 1.0);
        }
        let total: f32 = counts.iter().sum();
        for (row, mut column) in rows.iter().zip(columns.column_iter_mut()) {
            column -= means.column(row.class);
            column *= (row.weight / total).sqrt();
        }
        let shrinkage = if rows.iter().any(|row| row.is_rendered) {
            RENDERED_SHRINKAGE
        } else {
            SHRINKAGE
        };
        let mut covariance = &columns * columns.transpose() * (1.0 - shrinkage);
        let ridge = shrinkage / (1.0 - shrinkage) * covariance.trace() / width as f32 + 1e-3;
        covariance.set_diagonal(&covariance.diagonal().add_scalar(ridge));
        let factors = covariance
            .cholesky()
            .ok_or(Error::Unsuited("gives features that are not finite"))?;
        let solved = factors.solve(&means);
        let weights = DMatrix::from_fn(classes, width, |class, i| solved[(i, class)] * scale[i]);
        let offsets = DVector::from_fn(classes, |class, _| {
            -0.5 * solved.column(class).dot(&means.column(class))
        });

        let squares = rows
            .iter()
            .map(|row| row.weight * (row.log_size - sizes[row.class]).powi(2));
        let variance =
            squares.sum::<f32>() / (total - classes as f32).max(1.0) + SIZE_SPREAD.powi(2);
        let typical = sizes.iter().sum::<f32>() / classes as f32;
        let by_size = sizes.iter().map(|size| {
            let slope = (size - typical) / variance;
            [slope, -slope * (size + typical) / 2.0]
        });
        Ok(Self {
            bias: offsets - &weights * center,
            weights,
            by_size: by_size.collect(),
        })
    }

    /// The logits by shape are multiplied by `gain`. Those by size count if there is a `log_size`.
    pub fn weigh(&self, pooled: &[f32], log_size: Option<f32>, gain: f32) -> Evidence {
        let by_shape = &self.weights * DVector::from_column_slice(pooled) + &self.bias;
        let classes = by_shape.iter().zip(&self.by_size);
        let logits = classes.map(|(logit, [slope, offset])| {
            gain * logit + log_size.map_or(0.0, |size| slope * size + offset)
        });
        Evidence {
            logits: logits.collect(),
            features: pooled.iter().copied().chain(log_size).collect(),
            ..Evidence::default()
        }
    }

    /// The same sums as the weights of a network's last layer.
    pub fn arrays(&self, gain: f32, size: bool) -> [(String, Array); 2] {
        let (mut weights, mut bias) = (Vec::new(), Vec::new());
        for (class, &[slope, offset]) in self.by_size.iter().enumerate() {
            weights.extend(self.weights.row(class).iter().map(|weight| gain * weight));
            weights.extend(size.then_some(slope));
            bias.push(gain * self.bias[class] + if size { offset } else { 0.0 });
        }
        let array = |shape, values| Array { shape, values };
        [
            (
                "classes.weight".into(),
                array(vec![bias.len(), weights.len() / bias.len()], weights),
            ),
            ("classes.bias".into(), array(vec![bias.len()], bias)),
        ]
    }
}
