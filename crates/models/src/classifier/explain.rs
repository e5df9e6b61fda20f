//! Which parts of a shape decided its label.

use std::collections::BTreeMap;

use gestalt3d_geometry::{Cloud, NeighborSearch, Point, Shape, sample_surface};
use rand::seq::index;

use super::{Classifier, Prediction};
use crate::{
    Array, Design, GraphNet, Prepared, Result, backend::Graph, random_stream, vote::greatest,
};

/// The draws whose winners are added up.
const DRAWS: usize = 24;
/// The most points that are given a weight, and those drawn from a mesh.
const MAX_POINTS: usize = 100_000;
const MESH_POINTS: usize = 20_000;
/// A point's weight is the mean over one in so many of the sample's points, and 8 at least.
const SMOOTHING: usize = 256;
/// The leading patches and pairs that are kept.
const LEADERS: usize = 12;
/// A network that is not a graph is probed by hiding this many parts, each a tenth of the shape.
const PROBES: usize = 48;

/// Why a shape got its label. Positions are in the local frame of `cloud`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The answer that is explained.
    pub prediction: Prediction,
    /// The cloud in its own order, cut to 100,000 points, or 20,000 points of a mesh.
    pub cloud: Cloud,
    /// Each point's part in the answer, from 0 to 1.
    pub weights: Vec<f32>,
    /// The centres of the patches that won most of the last max-pool, best first.
    pub patches: Vec<Point>,
    /// The ends of the pairs of patches that won most of those patches' messages, best first.
    pub pairs: Vec<[Point; 2]>,
}

/// Credit for the answer, by index into the sample.
#[derive(Default)]
struct Credit {
    points: Vec<f32>,
    patches: Vec<(usize, f32)>,
    pairs: Vec<([usize; 2], f32)>,
}

impl Classifier {
    /// Follows the answer back through each max-pool of a patch graph. Other networks have no patches
    /// or pairs to show, and a point's weight is what hiding its surroundings costs the answer.
    pub fn explain(&self, shape: &Shape) -> Result<Explanation> {
        let sample = self.sample(shape)?;
        let object = self.prepare(&sample)?;
        let evidence = self.examine(&object)?;
        let class = greatest(&evidence.logits);
        let mut credit = Credit {
            points: vec![0.0; sample.len()],
            ..Credit::default()
        };
        match self.design() {
            Design::Graph(net) => {
                for draw in 0..DRAWS {
                    self.trace(net, &object, draw, class, &mut credit)?;
                }
            }
            _ => self.probe(&object, class, &mut credit)?,
        }

        let cloud = self.shown(shape)?;
        let search = NeighborSearch::new(sample.points())?;
        let smoothed = |&point: &Point| {
            let near = search
                .nearest(point, (sample.len() / SMOOTHING).max(8))
                .into_iter();
            near.map(|neighbor| credit.points[neighbor.index])
                .sum::<f32>()
        };
        let weights = Vec::from_iter(cloud.points().iter().map(smoothed));
        let top = weights[greatest(&weights)].max(f32::MIN_POSITIVE);
        let place = |index: usize| sample.points()[index];
        Ok(Explanation {
            prediction: Prediction::new(self.model(), &evidence),
            weights: weights.into_iter().map(|weight| weight / top).collect(),
            patches: leaders(credit.patches).map(place).collect(),
            pairs: leaders(credit.pairs).map(|ends| ends.map(place)).collect(),
            cloud,
        })
    }

    fn shown(&self, shape: &Shape) -> Result<Cloud> {
        let cloud = match shape {
            Shape::Mesh(mesh) => return Ok(sample_surface(mesh, MESH_POINTS, self.seed)?),
            Shape::Cloud(cloud) => cloud,
        };
        let random = &mut random_stream(self.seed, "shown", 0);
        let drawn = index::sample(random, cloud.len(), cloud.len().min(MAX_POINTS));
        let mut kept = Vec::from_iter(drawn.iter().map(|index| index as u32));
        kept.sort_unstable();
        Ok(cloud.select(&kept))
    }

    /// A pooled channel is worth what the answer loses without it. That goes to the patch that won it.
    fn trace(
        &self,
        net: &GraphNet,
        object: &Prepared,
        draw: usize,
        class: usize,
        credit: &mut Credit,
    ) -> Result<()> {
        let (batch, mut ops) = (self.input(object, draw)?, self.network.ops());
        let encoding = self.architecture().encode(&mut ops, &batch);
        let (channels, width) = (net.pooled_width, encoding.values.len());
        let mut without = Array {
            shape: vec![channels + 1, width],
            values: encoding.values.repeat(channels + 1),
        };
        (0..channels).for_each(|channel| without.values[channel * (width + 1)] = 0.0);
        let logits = self
            .architecture()
            .classify(&mut self.network.ops(), &without)
            .classes;
        let leads = Vec::from_iter(
            logits
                .values
                .chunks(logits.shape[1])
                .map(|row| lead(row, class)),
        );

        let (graph, levels) = (&batch.graphs[0], net.nodes.len());
        let mut nodes = vec![0.0; net.nodes[levels - 1]];
        for (&winner, lead) in ops.winners[levels].iter().zip(&leads) {
            nodes[winner as usize] += (leads[channels] - lead).max(0.0);
        }
        let patches = nodes.iter().enumerate();
        credit
            .patches
            .extend(patches.map(|(node, &worth)| (graph.center(node), worth)));
        pass_down(net, graph, &ops.winners, nodes, credit);
        Ok(())
    }

    fn probe(&self, object: &Prepared, class: usize, credit: &mut Credit) -> Result<()> {
        let lead_of = |object: &Prepared| -> Result<f32> {
            Ok(lead(&self.weigh(&self.encode(object)?).logits, class))
        };
        let (whole, cloud) = (lead_of(object)?, object.cloud()?);
        let search = NeighborSearch::new(&object.points)?;
        let mut visits = vec![0.0; cloud.len()];
        for &center in object.points.iter().take(PROBES) {
            let mut shown = vec![true; cloud.len()];
            for neighbor in search.nearest(center, cloud.len() / 10) {
                shown[neighbor.index] = false;
            }
            let rest = Vec::from_iter((0..cloud.len() as u32).filter(|&i| shown[i as usize]));
            let rest = self.design().prepare_sample(cloud.select(&rest))?;
            let loss = (whole - lead_of(&rest)?).max(0.0);
            for i in (0..cloud.len()).filter(|&i| !shown[i]) {
                visits[i] += 1.0;
                credit.points[i] += (loss - credit.points[i]) / visits[i];
            }
        }
        Ok(())
    }
}

/// Above the patches, a node keeps half its credit, since it keeps its own features. The rest goes
/// along the edges that won its channels.
fn pass_down(
    net: &GraphNet,
    graph: &Graph,
    winners: &[Vec<i32>],
    mut nodes: Vec<f32>,
    credit: &mut Credit,
) {
    for level in Vec::from_iter(net.levels()).into_iter().rev() {
        let mut below = vec![0.0; net.nodes[level.index.saturating_sub(1)]];
        for (node, won) in winners[level.index].chunks(level.channels).enumerate() {
            let mut shares = vec![0.0; level.links];
            for &edge in won {
                shares[edge as usize] += nodes[node] / level.channels as f32;
            }
            below[node] += nodes[node] / 2.0;
            for (&source, share) in graph.sources(level.index)[node * level.links..]
                .iter()
                .zip(shares)
            {
                let source = usize::from(source);
                if level.index == 0 {
                    credit.points[graph.point(source)] += share;
                    continue;
                }
                below[source] += share / 2.0;
                if level.index + 1 == net.nodes.len() && source != node {
                    credit
                        .pairs
                        .push(([graph.center(node), graph.center(source)], share));
                }
            }
        }
        nodes = below;
    }
}

/// How far a class's logit is above the mean.
fn lead(logits: &[f32], class: usize) -> f32 {
    logits[class] - logits.iter().sum::<f32>() / logits.len() as f32
}

/// The items that are worth most over all the draws.
fn leaders<T: Ord>(worths: Vec<(T, f32)>) -> impl Iterator<Item = T> {
    let mut sums = BTreeMap::new();
    for (item, worth) in worths {
        *sums.entry(item).or_insert(0.0_f32) += worth;
    }
    let mut sums = Vec::from_iter(sums);
    sums.sort_by(|a, b| b.1.total_cmp(&a.1));
    sums.into_iter().take(LEADERS).map(|(item, _)| item)
}
