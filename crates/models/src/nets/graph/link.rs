//! [`Ops::link`](crate::backend::Ops::link) for one object, as one kernel, with its gradient.
//!
//! A tensor library would write out several values for every channel of every edge. Here they stay
//! in registers, and the gradient visits only the edge that won each maximum.

use gestalt3d_geometry::{InstructionSet, simd::*, vectorized};

use rayon::prelude::*;

use super::{CUE_FEATURES, EDGE_FEATURES, Graph, Level, cued::CueBlock, pairs::Block};
use crate::nets::scene::Span;

/// The width of an edge's hidden layer.
pub const EDGE_WIDTH: usize = 2 * LANES;

type Row = [f32; EDGE_WIDTH];
type Halves<S> = [f32x16<S>; 2];

/// Edges that a link can pass messages along.
pub(crate) trait Wiring {
    /// A source's row of the link's input.
    type Index: Copy + Into<u32>;

    /// The source of each edge of `level`, node after node.
    fn wires(&self, level: Level) -> &[Self::Index];

    /// Writes the features of edges `first..first + 16`.
    fn describe<S: Simd>(
        &self,
        simd: S,
        level: Level,
        first: usize,
        block: &mut Block,
        cues: &mut CueBlock,
    );

    /// Whether any of the cues' features may be other than 0.
    fn has_cues(&self) -> bool {
        false
    }
}

impl Wiring for Graph {
    type Index = u16;

    fn wires(&self, level: Level) -> &[u16] {
        self.sources(level.index)
    }

    #[inline(always)]
    fn describe<S: Simd>(
        &self,
        simd: S,
        level: Level,
        first: usize,
        block: &mut Block,
        cues: &mut CueBlock,
    ) {
        Graph::describe(self, simd, level, first, block, cues);
    }

    fn has_cues(&self) -> bool {
        self.bearing.is_known()
    }
}

/// A link's parameters, or their gradients, laid out as [`Ops::link`](crate::backend::Ops::link) says. The
/// gate's are empty at level 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkWeights {
    /// `edge.weight`, `edge.bias`, `shift.weight`, `gate.weight` and `gate.bias`.
    pub parts: [Vec<f32>; 5],
}

impl LinkWeights {
    /// The name of each part after its layer's.
    const NAMES: [&str; 5] = [
        "edge.weight",
        "edge.bias",
        "shift.weight",
        "gate.weight",
        "gate.bias",
    ];

    /// The full name of each part that the `layer` at `level` has.
    pub fn names(layer: &str, level: Level) -> impl Iterator<Item = String> {
        let parts = &Self::NAMES[..if level.index == 0 { 3 } else { 5 }];
        parts.iter().map(move |part| format!("{layer}.{part}"))
    }

    /// Asks for the `values` of each part by its full name.
    pub fn gather(layer: &str, level: Level, values: impl Fn(&str) -> Vec<f32>) -> Self {
        let mut weights = Self::default();
        for (part, name) in weights.parts.iter_mut().zip(Self::names(layer, level)) {
            *part = values(&name);
        }
        weights
    }
}

/// For each channel of each node, the edge that won its maximum.
pub struct Winners {
    /// Its number among the node's edges.
    pub edges: Vec<i32>,
    gates: Vec<f32>,
}

impl Winners {
    fn new(values: usize) -> Self {
        Self {
            edges: vec![0; values],
            gates: vec![0.0; values],
        }
    }
}

/// One level's weights, packed for the kernel. Slices of other sizes than the level's, or a graph
/// that [`Architecture::check_batch`](crate::Architecture::check_batch) would refuse, are a panic.
pub struct Link {
    level: Level,
    weights: LinkWeights,
    /// `[feature][hidden unit]`.
    first: [Row; EDGE_FEATURES],
    /// The same for the cues' features, or zeros.
    cued: [Row; CUE_FEATURES],
    /// For each group of channels, `[hidden unit][output]`. The outputs are 32 shifts at level 0,
    /// and else 16 shifts and their 16 gates.
    second: Vec<[Row; EDGE_WIDTH]>,
}

/// AVX-512 has registers for the sums of eight rows, and the other sets for two.
macro_rules! tiled {
    ($self:ident.$kernel:ident($($argument:expr),*)) => {
        match InstructionSet::current() {
            InstructionSet::Avx512 => vectorized!(simd => $self.$kernel::<_, 8>(simd, $($argument),*)),
            _ => vectorized!(simd => $self.$kernel::<_, 2>(simd, $($argument),*)),
        }
    };
}

impl Link {
    /// Packs the `weights` of `level`.
    pub fn new(level: Level, weights: LinkWeights) -> Self {
        fn transposed<'a>(row: impl Fn(usize) -> &'a Row) -> [Row; EDGE_WIDTH] {
            std::array::from_fn(|input| std::array::from_fn(|output| row(output)[input]))
        }
        let [_, _, shift, gate, _] = weights.parts.each_ref().map(|part| part.as_chunks().0);
        let column = |feature: usize| {
            std::array::from_fn(|unit| {
                let row = &weights.parts[0][unit * level.features()..][..level.features()];
                row.get(feature).copied().unwrap_or(0.0)
            })
        };
        let group = if level.index == 0 { EDGE_WIDTH } else { LANES };
        let second = (0..level.channels).step_by(group).map(|start| {
            transposed(|i| {
                if i < group {
                    &shift[start + i]
                } else {
                    &gate[start + i - group]
                }
            })
        });
        Self {
            level,
            first: std::array::from_fn(column),
            cued: std::array::from_fn(|cue| column(EDGE_FEATURES + cue)),
            second: second.collect(),
            weights,
        }
    }

    /// The values that [`Self::forward`] writes for a node.
    pub fn outputs(&self) -> usize {
        self.level.channels * if self.level.index == 0 { 1 } else { 2 }
    }

    /// Fills `output` (`[nodes, outputs]`) from `input` (`[nodes before, channels]`, empty at level 0).
    pub fn forward(&self, graph: &Graph, input: &[f32], output: &mut [f32]) -> Winners {
        let Level {
            nodes, channels, ..
        } = self.level;
        let mut winners = Winners::new(nodes * channels);
        tiled!(self.pool(graph, input, output, &mut winners));
        for (row, own) in output.chunks_mut(2 * channels).zip(input.chunks(channels)) {
            row[channels..].copy_from_slice(own);
        }
        winners
    }

    /// From the `gradient` of a forward pass's output, adds to `by_input` and gives the weights'.
    pub fn backward(
        &self,
        graph: &Graph,
        input: &[f32],
        winners: &Winners,
        gradient: &[f32],
        by_input: &mut [f32],
    ) -> LinkWeights {
        let channels = self.level.channels;
        for (row, own) in gradient
            .chunks(2 * channels)
            .zip(by_input.chunks_mut(channels))
        {
            own.iter_mut()
                .zip(&row[channels..])
                .for_each(|(sum, part)| *sum += part);
        }
        tiled!(self.spread(graph, input, winners, gradient, by_input))
    }

    /// The greatest message into each patch of a scene's `span`, `[patches, channels]`, with the winners of
    /// each `run` of so many patches. The runs share the current rayon pool.
    pub fn relay(&self, span: Span, input: &[f32], run: usize) -> (Vec<f32>, Vec<Winners>) {
        let channels = self.level.channels;
        let mut output = vec![0.0; span.patches() * channels];
        let winners = output
            .par_chunks_mut(run * channels)
            .enumerate()
            .map(|(number, output)| {
                let part = span.part(number * run..number * run + output.len() / channels);
                let mut winners = Winners::new(output.len());
                tiled!(self.pool(&part, input, output, &mut winners));
                winners
            });
        let winners = winners.collect();
        (output, winners)
    }

    /// [`Self::backward`] for one run of [`Self::relay`].
    pub fn relay_back(
        &self,
        run: Span,
        input: &[f32],
        winners: &Winners,
        gradient: &[f32],
        by_input: &mut [f32],
    ) -> LinkWeights {
        tiled!(self.spread(&run, input, winners, gradient, by_input))
    }

    /// The hidden layer of a block's sixteen edges.
    #[inline(always)]
    fn hide<S: Simd, const T: usize>(
        &self,
        simd: S,
        block: &Block,
        cues: Option<&CueBlock>,
        hidden: &mut [Row],
    ) {
        let bias = halves(simd, &self.weights.parts[1]);
        for top in (0..LANES).step_by(T) {
            let left = &block.as_flattened()[top..];
            let mut sums =
                product::<S, T, 1, LANES, EDGE_FEATURES>(simd, left, &self.first, [bias; T]);
            if let Some(cues) = cues {
                let left = &cues.as_flattened()[top..];
                sums = product::<S, T, 1, LANES, CUE_FEATURES>(simd, left, &self.cued, sums);
            }
            for row in 0..T {
                put(
                    [sums[row][0].max(0.0), sums[row][1].max(0.0)],
                    &mut hidden[top + row],
                );
            }
        }
    }

    #[inline(always)]
    fn pool<S: Simd, const T: usize>(
        &self,
        simd: S,
        graph: &impl Wiring,
        input: &[f32],
        output: &mut [f32],
        winners: &mut Winners,
    ) {
        let level @ Level {
            links, channels, ..
        } = self.level;
        let width = output.len() / (graph.wires(level).len() / links);
        let (mut block, mut cues) = ([[0.0; LANES]; EDGE_FEATURES], CueBlock::default());
        let has_cues = graph.has_cues();
        let mut hidden = vec![[0.0; EDGE_WIDTH]; links];
        let zero = f32x16::splat(simd, 0.0);
        for (node, sources) in graph.wires(level).chunks(links).enumerate() {
            for first in (0..links).step_by(LANES) {
                graph.describe(simd, level, node * links + first, &mut block, &mut cues);
                self.hide::<S, T>(
                    simd,
                    &block,
                    has_cues.then_some(&cues),
                    &mut hidden[first..],
                );
            }
            let output = &mut output[node * width..];
            let won = &mut winners.edges[node * channels..];
            for (group, second) in self.second.iter().enumerate() {
                let mut best = [Best::new(simd); 2];
                let mut gate = zero;
                let bias = if level.index == 0 {
                    zero
                } else {
                    load(simd, &self.weights.parts[4], group * LANES)
                };
                for top in (0..links).step_by(T) {
                    let left = hidden[top..].as_flattened();
                    let sums = product::<S, T, EDGE_WIDTH, 1, EDGE_WIDTH>(
                        simd,
                        left,
                        second,
                        [[zero, bias]; T],
                    );
                    for row in 0..T {
                        let [low, high] = sums[row];
                        if level.index == 0 {
                            best[0].offer(low, top + row);
                            best[1].offer(high, top + row);
                        } else {
                            let source = sources[top + row].into() as usize * channels;
                            let near: f32x16<S> = load(simd, input, source + group * LANES);
                            gate = best[0]
                                .offer(near.mul_add(high, low), top + row)
                                .select(high, gate);
                        }
                    }
                }
                if level.index == 0 {
                    best[0].store(output, won, 2 * group * LANES);
                    best[1].store(output, won, (2 * group + 1) * LANES);
                } else {
                    best[0].store(output, won, group * LANES);
                    store(gate, &mut winners.gates, node * channels + group * LANES);
                }
            }
        }
    }

    #[inline(always)]
    fn spread<S: Simd, const T: usize>(
        &self,
        simd: S,
        graph: &impl Wiring,
        input: &[f32],
        winners: &Winners,
        gradient: &[f32],
        by_input: &mut [f32],
    ) -> LinkWeights {
        let level @ Level {
            links, channels, ..
        } = self.level;
        let [_, _, shift, gate, _]: [&[Row]; 5] =
            self.weights.parts.each_ref().map(|part| part.as_chunks().0);
        let mut parts = self
            .weights
            .parts
            .each_ref()
            .map(|part| vec![0.0; part.len()]);
        let [by_edge, by_bias, by_shift, by_gate, by_gate_bias] = &mut parts;
        let (by_shift, by_gate) = (by_shift.as_chunks_mut().0, by_gate.as_chunks_mut().0);
        let width = gradient.len() / (graph.wires(level).len() / links);
        let mut by_first = [[0.0; EDGE_WIDTH]; EDGE_FEATURES + CUE_FEATURES];
        let mut blocks = vec![([[0.0; LANES]; EDGE_FEATURES], CueBlock::default()); links / LANES];
        let has_cues = graph.has_cues();
        let (mut hidden, mut by_hidden) = (
            vec![[0.0; EDGE_WIDTH]; links],
            vec![[0.0; EDGE_WIDTH]; links],
        );
        let zero = f32x16::splat(simd, 0.0);
        for (node, sources) in graph.wires(level).chunks(links).enumerate() {
            for (number, (block, cues)) in blocks.iter_mut().enumerate() {
                graph.describe(simd, level, node * links + number * LANES, block, cues);
                self.hide::<S, T>(
                    simd,
                    block,
                    has_cues.then_some(cues),
                    &mut hidden[number * LANES..],
                );
            }
            by_hidden.fill([0.0; EDGE_WIDTH]);
            let won = &winners.edges[node * channels..][..channels];
            let gradient = &gradient[node * width..];
            for (channel, (&edge, &slope)) in won.iter().zip(gradient).enumerate() {
                let edge = edge as usize;
                let active = halves(simd, &hidden[edge]);
                let mut back = add_scaled(
                    halves(simd, &by_hidden[edge]),
                    slope,
                    halves(simd, &shift[channel]),
                );
                accumulate(simd, &mut by_shift[channel], slope, active);
                if level.index > 0 {
                    let place = sources[edge].into() as usize * channels + channel;
                    by_input[place] += slope * winners.gates[node * channels + channel];
                    let slope = slope * input[place];
                    back = add_scaled(back, slope, halves(simd, &gate[channel]));
                    accumulate(simd, &mut by_gate[channel], slope, active);
                    by_gate_bias[channel] += slope;
                }
                put(back, &mut by_hidden[edge]);
            }
            let mut bias = halves(simd, by_bias);
            for (back, active) in by_hidden.iter_mut().zip(&hidden) {
                let ([a, b], [x, y]) = (halves(simd, active), halves(simd, back));
                let passed = [
                    a.simd_gt(0.0).select(x, zero),
                    b.simd_gt(0.0).select(y, zero),
                ];
                bias = add_scaled(bias, 1.0, passed);
                put(passed, back);
            }
            put(bias, by_bias);
            for ((block, cues), back) in blocks.iter().zip(by_hidden.as_chunks::<LANES>().0) {
                add_products::<S, T>(simd, block, back, &mut by_first);
                if has_cues {
                    add_products::<S, T>(simd, cues, back, &mut by_first[EDGE_FEATURES..]);
                }
            }
        }
        for (i, value) in by_edge.iter_mut().enumerate() {
            *value = by_first[i % level.features()][i / level.features()];
        }
        LinkWeights { parts }
    }
}

/// The greatest message so far in each of sixteen channels, and its edge.
#[derive(Clone, Copy)]
struct Best<S: Simd> {
    value: f32x16<S>,
    edge: i32x16<S>,
}

impl<S: Simd> Best<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            value: f32x16::splat(simd, f32::NEG_INFINITY),
            edge: i32x16::splat(simd, 0),
        }
    }

    /// Gives the channels in which `message` takes the lead.
    #[inline(always)]
    fn offer(&mut self, message: f32x16<S>, edge: usize) -> mask32x16<S> {
        let leads = message.simd_gt(self.value);
        self.value = leads.select(message, self.value);
        self.edge = leads.select(i32x16::splat(message.simd, edge as i32), self.edge);
        leads
    }

    #[inline(always)]
    fn store(self, values: &mut [f32], edges: &mut [i32], start: usize) {
        store(self.value, values, start);
        store(self.edge, edges, start);
    }
}

/// Adds to each feature's row of `totals` its values on sixteen edges times those edges' rows of `back`.
#[inline(always)]
fn add_products<S: Simd, const T: usize>(
    simd: S,
    features: &[[f32; LANES]],
    back: &[Row; LANES],
    totals: &mut [Row],
) {
    for top in (0..features.len()).step_by(T) {
        let mut sums = [[f32x16::splat(simd, 0.0); 2]; T];
        for row in 0..T {
            sums[row] = halves(simd, &totals[top + row]);
        }
        sums = product::<S, T, LANES, 1, LANES>(simd, features[top..].as_flattened(), back, sums);
        for row in 0..T {
            put(sums[row], &mut totals[top + row]);
        }
    }
}

/// `sums` plus T rows of a matrix product. The left matrix's value (row, k) is at
/// `row * ROW + k * STEP`.
#[inline(always)]
fn product<S: Simd, const T: usize, const ROW: usize, const STEP: usize, const K: usize>(
    simd: S,
    left: &[f32],
    right: &[Row; K],
    mut sums: [Halves<S>; T],
) -> [Halves<S>; T] {
    let left = &left[..=(T - 1) * ROW + (K - 1) * STEP];
    for k in 0..K {
        let right = halves(simd, &right[k]);
        for row in 0..T {
            sums[row] = add_scaled(sums[row], left[row * ROW + k * STEP], right);
        }
    }
    sums
}

#[inline(always)]
fn add_scaled<S: Simd>([a, b]: Halves<S>, factor: f32, [x, y]: Halves<S>) -> Halves<S> {
    let factor = f32x16::splat(x.simd, factor);
    [x.mul_add(factor, a), y.mul_add(factor, b)]
}

#[inline(always)]
fn accumulate<S: Simd>(simd: S, sum: &mut Row, factor: f32, row: Halves<S>) {
    put(add_scaled(halves(simd, sum), factor, row), sum);
}

#[inline(always)]
fn halves<S: Simd>(simd: S, row: &[f32]) -> Halves<S> {
    [load(simd, row, 0), load(simd, row, LANES)]
}

#[inline(always)]
fn put<S: Simd>([low, high]: Halves<S>, row: &mut [f32]) {
    store(low, row, 0);
    store(high, row, LANES);
}
