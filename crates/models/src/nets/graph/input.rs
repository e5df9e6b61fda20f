//! From an object's points to its graph.

use gestalt3d_geometry::{Facing, Point, estimate_normals, to_unit_sphere, transform};
use rand::Rng;

use super::{GraphNet, Level, axes::to_principal_axes, cued::Bearing, nearest::Candidates};
use crate::{
    Batch, Cues, Prepared, Result, View,
    nets::prepared::{scale, zero_undefined},
    random_stream,
};

/// Patch centres are chosen among this many random points for each, which few outliers get into.
const CANDIDATES_A_PATCH: usize = 4;

/// Each point moves along its radius by up to this share. That turns with the object, and settles
/// the ties of gridded clouds, which rounding would settle differently at each pose.
const TIE_BREAK: f32 = 2e-3;

/// A normal's sign is fully trusted where its tangent plane passes this far from the centroid.
const CLEAR_SIDE: f32 = 0.1;

/// A point in the object's principal axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Vertex {
    pub place: Point,
    /// Of unit length and facing away from the centroid, or 0.
    pub normal: Point,
    /// From 0 for a normal that could as well face the other way, to 1.
    pub certainty: f32,
    pub intensity: f32,
}

/// The edges into one level's nodes.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Edges {
    /// Each node's sources: points at level 0, and else nodes of the level before.
    pub sources: Vec<u16>,
    pub nodes: usize,
    /// Brings an edge's usual length near 1.
    pub gain: f32,
}

/// One object as a patch graph sees it.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    pub(super) points: Vec<Vertex>,
    /// The patches' centres, in farthest-point order.
    pub(super) nodes: Vec<Vertex>,
    pub(super) levels: Vec<Edges>,
    /// How far each principal axis's direction is trusted.
    pub(super) certainty: [f32; 3],
    /// Two standardised numbers for the whole: proportions or, upright, size and height.
    pub(super) whole: [f32; 2],
    /// The first point's index in the object, and each patch centre's among the points.
    first: usize,
    centers: Vec<usize>,
    pub(super) angles: bool,
    pub(super) axes: bool,
    pub(super) bearing: Bearing,
}

impl Graph {
    /// The source of each edge of `level`, node after node. Empty where there is no such level.
    pub fn sources(&self, level: usize) -> &[u16] {
        self.levels.get(level).map_or(&[], |edges| &edges.sources)
    }

    /// The index in the object of one of the graph's points.
    pub(crate) fn point(&self, point: usize) -> usize {
        self.first + point
    }

    /// The index in the object of a node's centre.
    pub(crate) fn center(&self, node: usize) -> usize {
        self.point(self.centers[node])
    }

    /// Whether the graph was made for a network with this `level`.
    pub(crate) fn fits(&self, level: Level) -> bool {
        let edges = self.sources(level.index).len();
        edges == level.nodes * level.links && self.levels[level.index].nodes == level.nodes
    }
}

impl GraphNet {
    pub(super) fn graph(&self, object: &Prepared, view: &View) -> Result<Batch> {
        let mut random = random_stream(view.seed, "graph", 0);
        let run = object.random_run(self.patch_cloud, &mut random);
        let mut points = object.points[run.clone()].to_vec();
        for point in &mut points {
            let nudge = 1.0 + TIE_BREAK * (random.random::<f32>() - 0.5);
            *point = scale(scale(*point, view.stretch), [nudge; 3]);
        }
        let sphere = to_unit_sphere(&mut points)?;
        let radius = object.radius * sphere.radius;
        let axes = to_principal_axes(&mut points, self.upright);
        let mut normals = estimate_normals(&points, self.neighbors, Facing::AwayFrom([0.0; 3]))?;
        zero_undefined(&mut normals);

        let intensity = object
            .intensity
            .get(run.clone())
            .filter(|_| self.upright && !self.any_unit);
        let vertex = |i: usize| {
            let (place, normal) = (points[i], normals[i]);
            Vertex {
                place,
                normal,
                certainty: (scale(place, normal).iter().sum::<f32>() / CLEAR_SIDE).min(1.0),
                intensity: intensity
                    .map(|values| values[i].clamp(0.0, 1.0))
                    .filter(|value| !value.is_nan())
                    .unwrap_or(0.0),
            }
        };
        let pool = points.len().min(CANDIDATES_A_PATCH * self.nodes[0]);
        let centers = Candidates::new(&points[..pool]).farthest(self.nodes[0]);
        let places = Vec::from_iter(centers.iter().map(|&i| points[i]));
        let levels = self.levels().map(|level| {
            let sources = match level.index.checked_sub(1) {
                None => &points[..],
                Some(before) => &places[..self.nodes[before].min(points.len())],
            };
            let spread = (sources.len() as f32 / level.links as f32).max(1.0).sqrt();
            Edges {
                sources: Candidates::new(sources).nearest(&places[..level.nodes], level.links),
                nodes: level.nodes,
                gain: spread / 1.2,
            }
        });

        let size = radius * axes.size;
        let whole = match (self.upright, self.axes) {
            (true, _) if self.any_unit => {
                [8.0 * (axes.spreads[1] - 0.4), 6.0 * (axes.spreads[2] - 0.5)]
            }
            (true, _) => [size.ln(), (size * axes.spreads[2] + 0.03).ln() + 0.7],
            (false, true) => [8.0 * (axes.spreads[1] - 0.5), 8.0 * (axes.spreads[2] - 0.3)],
            (false, false) => [0.0; 2],
        };
        let turned = |vector: Point| transform(&[vector], axes.frame)[0];
        let Cues { up, sensor } = object.cues;
        let up = if self.upright {
            Some([0.0, 0.0, 1.0])
        } else {
            up
        };
        let sensor = sensor.map(|sensor| {
            let sensor = scale(sensor, view.stretch);
            turned([0, 1, 2].map(|axis| (sensor[axis] - sphere.center[axis]) / sphere.radius))
        });
        let bearing = match self.cues {
            true => Bearing::new(&points, up.map(turned), sensor),
            false => Bearing::default(),
        };
        let graph = Graph {
            points: (0..points.len()).map(vertex).collect(),
            nodes: centers.iter().map(|&i| vertex(i)).collect(),
            levels: levels.collect(),
            certainty: axes.certainty,
            whole,
            first: run.start,
            centers: centers.clone(),
            angles: self.angles,
            axes: self.axes,
            bearing,
        };
        Ok(Batch {
            graphs: vec![graph],
            ..Batch::of_one()
        })
    }
}
