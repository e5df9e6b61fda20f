//! What an edge says of its two ends. No feature changes when the object is turned or mirrored.

use gestalt3d_geometry::{simd::*, vectorized};

use super::{CUE_FEATURES, Graph, Level, cued::CueBlock, input::Vertex};

/// The number of features of an edge.
pub const EDGE_FEATURES: usize = 32;

/// Sixteen edges into one node, as `[feature][edge]`.
pub(crate) type Block = [[f32; LANES]; EDGE_FEATURES];

impl Graph {
    /// The [features](Level::features) of every edge of a `level` that this graph has, in the order of its sources.
    pub fn edge_features(&self, level: Level) -> Vec<Vec<f32>> {
        let mut rows = Vec::with_capacity(level.nodes * level.links);
        let mut block = [[0.0; LANES]; EDGE_FEATURES];
        let mut cues = [[0.0; LANES]; CUE_FEATURES];
        for first in (0..level.nodes * level.links).step_by(LANES) {
            vectorized!(simd => self.describe(simd, level, first, &mut block, &mut cues));
            let features = block.iter().chain(&cues).take(level.features());
            rows.extend((0..LANES).map(|edge| features.clone().map(|row| row[edge]).collect()));
        }
        rows
    }

    /// Writes the features of edges `first..first + 16`, each with a mean near 0 and a spread near
    /// 1. Features that are switched off are left as they are.
    ///
    /// Wherever a feature depends on the sign of a normal or an axis, it fades to 0 as that sign
    /// becomes a toss-up, so that no feature jumps.
    #[inline(always)]
    pub(super) fn describe<S: Simd>(
        &self,
        simd: S,
        level: Level,
        first: usize,
        block: &mut Block,
        cues: &mut CueBlock,
    ) {
        let edges = &self.levels[level.index];
        let node = self.nodes[first / level.links];
        let vertices = if level.index == 0 {
            &self.points
        } else {
            &self.nodes
        };
        let mut columns = [[0.0; LANES]; 8];
        for (lane, &source) in edges.sources[first..first + LANES].iter().enumerate() {
            let Vertex {
                place: [x, y, z],
                normal: [a, b, c],
                certainty,
                intensity,
            } = vertices[usize::from(source)];
            for (column, value) in columns
                .iter_mut()
                .zip([x, y, z, a, b, c, certainty, intensity])
            {
                column[lane] = value;
            }
        }
        let [x, y, z, a, b, c, certainty, intensity] = &columns;
        let (p, n) = (
            Points::splat(simd, node.place),
            Points::splat(simd, node.normal),
        );
        let (q, m) = (
            Points::load(simd, &[x, y, z], 0),
            Points::load(simd, &[a, b, c], 0),
        );
        let line = q.minus(p).scaled(f32x16::splat(simd, edges.gain));
        let (length, reach) = (line.norm_squared().sqrt(), p.norm_squared().sqrt());
        let radial = p.scaled(f32x16::splat(simd, 1.0) / (reach + 1e-3));

        self.bearing.describe(simd, [n, q, m, line], length, cues);

        let (general, rest) = block.split_at_mut(7);
        let (angles, axes) = rest.split_at_mut(10);
        write(
            general,
            [
                length - 1.0,
                radial.dot(line) * 1.5,
                (reach - 1.0) * 3.0,
                (q.norm_squared().sqrt() - 1.0) * 3.0,
                load::<_, f32x16<S>>(simd, intensity, 0) * 4.0,
                f32x16::splat(simd, self.whole[0]),
                f32x16::splat(simd, self.whole[1]),
            ],
        );
        if self.angles {
            let signed_n = n.scaled(f32x16::splat(simd, 1.5 * node.certainty));
            let signed_m = m.scaled(load::<_, f32x16<S>>(simd, certainty, 0) * 1.5);
            let across = Points {
                x: n.y * radial.z - n.z * radial.y,
                y: n.z * radial.x - n.x * radial.z,
                z: n.x * radial.y - n.y * radial.x,
            };
            write(
                angles,
                [
                    signed_n.dot(line) / (length + 1e-2),
                    signed_m.dot(line) / (length + 1e-2),
                    signed_n.dot(line),
                    signed_m.dot(line),
                    signed_n.dot(signed_m) * 0.6,
                    (n.dot(m).abs() - 0.6) * 3.0,
                    radial.dot(signed_m),
                    (p.dot(n) - 0.45) * 3.0,
                    (q.dot(m) - 0.45) * 3.0,
                    (across.dot(line).abs() - 0.3) * 3.0,
                ],
            );
        }
        if self.axes {
            let along = [(q.x, line.x, m.x), (q.y, line.y, m.y), (q.z, line.z, m.z)];
            for (axis, (place, line, normal)) in along.into_iter().enumerate() {
                let sign = 1.7 * self.certainty[axis];
                write(
                    &mut axes[5 * axis..],
                    [
                        place * sign,
                        line * sign,
                        (place.abs() - 0.45) * 3.0,
                        (line.abs() - 0.5) * 2.0,
                        (normal.abs() - 0.5) * 3.0,
                    ],
                );
            }
        }
    }
}

#[inline(always)]
pub(crate) fn write<S: Simd, const N: usize>(rows: &mut [[f32; LANES]], features: [f32x16<S>; N]) {
    for i in 0..N {
        store(features[i], &mut rows[i], 0);
    }
}
