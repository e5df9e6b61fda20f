//! The edges of a scene graph, and what each says of its two ends.

use std::ops::Range;

use gestalt3d_geometry::{simd::*, vectorized};

use super::input::{Node, SceneGraph};
use crate::nets::graph::{Block, CueBlock, EDGE_FEATURES, Level, Wiring, write};

/// The edges into each patch.
pub const LINKS: usize = LANES;

/// One set of a scene graph's edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hop {
    /// Into this level's patches from those of the level below, or into level 0 from the grains.
    Into(usize),
    /// Between this level's patches.
    Within(usize),
}

impl Hop {
    /// The sizes that the link kernel needs. It takes any number of patches.
    pub fn level(self, channels: usize) -> Level {
        Level {
            index: usize::from(self != Self::Into(0)),
            nodes: 0,
            links: LINKS,
            channels,
            cues: false,
        }
    }
}

/// The edges of one hop into a run of patches.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    targets: &'a [Node],
    sources: &'a [Node],
    edges: &'a [u32],
    /// Brings an edge's usual length near 1.
    gain: f32,
}

impl SceneGraph {
    /// All the edges of a `hop`. They are none if the graph lacks its level.
    pub fn span(&self, hop: Hop) -> Span<'_> {
        let (Hop::Into(level) | Hop::Within(level)) = hop;
        let Some(own) = self.levels.get(level) else {
            return Span {
                targets: &[],
                sources: &[],
                edges: &[],
                gain: 1.0,
            };
        };
        let (sources, edges, reach) = match hop {
            Hop::Into(0) => (&self.grains, &own.below, 0.4),
            Hop::Into(_) => (&self.levels[level - 1].nodes, &own.below, 0.6),
            Hop::Within(_) => (&own.nodes, &own.beside, 1.3),
        };
        Span {
            targets: &own.nodes,
            sources,
            edges,
            gain: (reach * own.cell).recip(),
        }
    }
}

impl Span<'_> {
    /// The patches that its edges lead into.
    pub fn patches(&self) -> usize {
        self.targets.len()
    }

    /// The edges into some of those.
    pub fn part(&self, patches: Range<usize>) -> Self {
        Self {
            edges: &self.edges[LINKS * patches.start..LINKS * patches.end],
            targets: &self.targets[patches],
            ..*self
        }
    }

    /// The source of each edge, patch after patch.
    pub fn edges(&self) -> &[u32] {
        self.edges
    }

    /// The features of every edge, in that order.
    pub fn edge_features(&self) -> Vec<[f32; EDGE_FEATURES]> {
        let mut rows = Vec::with_capacity(self.edges.len());
        let mut block = [[0.0; LANES]; EDGE_FEATURES];
        for first in (0..self.edges.len()).step_by(LINKS) {
            vectorized!(simd => self.describe(simd, Hop::Into(0).level(0), first, &mut block, &mut CueBlock::default()));
            rows.extend((0..LANES).map(|edge| block.map(|feature| feature[edge])));
        }
        rows
    }
}

impl Wiring for Span<'_> {
    type Index = u32;

    fn wires(&self, _: Level) -> &[u32] {
        self.edges
    }

    /// Most features stay the same as the room turns about the vertical. The rest are along its walls,
    /// which lets a patch point to its object's middle.
    #[inline(always)]
    fn describe<S: Simd>(
        &self,
        simd: S,
        _: Level,
        first: usize,
        block: &mut Block,
        _: &mut CueBlock,
    ) {
        let own = &self.targets[first / LINKS];
        let mut columns = [[0.0; LANES]; 8];
        for (lane, &source) in self.edges[first..first + LANES].iter().enumerate() {
            let Node {
                place: [x, y, z],
                normal: [a, b, c],
                flatness,
                fill,
                ..
            } = self.sources[source as usize];
            for (column, value) in columns.iter_mut().zip([x, y, z, a, b, c, flatness, fill]) {
                column[lane] = value;
            }
        }
        let [x, y, z, a, b, c, flatness, fill] = &columns;
        let (q, m) = (
            Points::load(simd, &[x, y, z], 0),
            Points::load(simd, &[a, b, c], 0),
        );
        let (p, n) = (
            Points::splat(simd, own.place),
            Points::splat(simd, own.normal),
        );
        let eye = Points::splat(simd, own.eye);
        let line = q.minus(p).scaled(f32x16::splat(simd, self.gain));
        // A lone patch's neighbours are far away, and must not swamp the rest.
        let length = line.norm_squared().sqrt();
        let d = line.scaled(f32x16::splat(simd, 3.0) / length.max(3.0));
        let (flatness, fill): (f32x16<S>, f32x16<S>) =
            (load(simd, flatness, 0), load(simd, fill, 0));
        let (height, own_height) = (q.z.min(3.5), p.z.min(3.5));
        write(
            block,
            [
                d.x * 1.5,
                d.y * 1.5,
                d.z * 1.5,
                ((d.x * d.x + d.y * d.y).sqrt() - 0.7) * 2.0,
                (length.min(5.0) - 1.0) * 1.5,
                n.dot(d) * 2.5,
                m.dot(d) * 2.5,
                n.dot(d).abs() * 3.0 - 0.7,
                (n.dot(m) - 0.7) * 2.5,
                ((n.x * d.y - n.y * d.x).abs() - 0.4) * 2.0,
                n.z * 1.7,
                m.z * 1.7,
                (m.z.abs() - 0.45) * 2.5,
                n.x,
                n.y,
                m.x,
                m.y,
                (m.x.abs().max(m.y.abs()) - 0.6) * 2.5,
                (m.x * m.y).abs() * 6.0 - 0.6,
                (d.x.abs().min(d.y.abs()) - 0.2) * 3.0,
                (height - 1.1) * 1.4,
                (own_height - 1.1) * 1.4,
                (height.min(0.25) - 0.2) * 10.0,
                ((height - 0.75).abs().min(0.4) - 0.3) * 7.0,
                ((height - 0.45).abs().min(0.3) - 0.24) * 9.0,
                flatness,
                fill,
                f32x16::splat(simd, own.flatness),
                f32x16::splat(simd, own.fill),
                eye.dot(d) * 1.5,
                (eye.dot(n) - 0.6) * 3.0,
                (eye.dot(m) - 0.6) * 3.0,
            ],
        );
    }
}
