//! Finds an architecture's parameters, and the size of a pass, by running it on shapes alone.

use super::{EDGE_WIDTH, Hop, Level, Ops};
use crate::Batch;

/// What a parameter does, which settles how it starts and whether it is trained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A matrix or a bank of filters. The first axis is the outputs.
    Weight,
    /// A trained vector that starts at 0.
    Offset,
    /// A trained vector that starts at [`Parameter::start`].
    Gain,
    /// A running mean of batch normalisation.
    Mean,
    /// A running variance of batch normalisation.
    Variance,
}

impl Role {
    /// Whether gradients change the parameter.
    pub fn is_trained(self) -> bool {
        !matches!(self, Self::Mean | Self::Variance)
    }
}

/// One named tensor of an architecture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in a weights file.
    pub name: String,
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// What it does.
    pub role: Role,
    /// What a gain or a variance starts at.
    pub start: f32,
    /// Its share of the learning rate.
    pub rate: f64,
}

/// A back end whose tensors are shapes, and which notes what a pass would need.
#[derive(Default)]
pub(crate) struct Tracer {
    pub parameters: Vec<Parameter>,
    /// The name and level of each link.
    pub links: Vec<(String, Level)>,
    /// The values that all the layers put out.
    pub activations: usize,
    /// Whether some input was empty, or not of the length that its shape says.
    pub misfit: bool,
}

impl Tracer {
    fn note(&mut self, layer: &str, part: &str, shape: &[usize], role: Role) {
        let name = format!("{layer}.{part}");
        // A layer that is used twice shares its parameters.
        if self.parameters.iter().any(|known| known.name == name) {
            return;
        }
        self.parameters.push(Parameter {
            name,
            shape: shape.to_vec(),
            role,
            start: 1.0,
            rate: 1.0,
        });
    }

    fn input(&mut self, length: usize, shape: &[usize]) -> Vec<usize> {
        self.misfit |= length == 0 || length != shape.iter().product::<usize>();
        shape.to_vec()
    }

    fn output(&mut self, shape: Vec<usize>) -> Vec<usize> {
        self.activations += shape.iter().product::<usize>();
        shape
    }

    fn note_link(&mut self, name: &str, level: Level) {
        self.links.push((name.into(), level));
        self.note_weight(
            &format!("{name}.edge"),
            &[EDGE_WIDTH, level.features()],
            true,
        );
        self.note(
            name,
            "shift.weight",
            &[level.channels, EDGE_WIDTH],
            Role::Weight,
        );
        if level.index > 0 {
            self.note(
                name,
                "gate.weight",
                &[level.channels, EDGE_WIDTH],
                Role::Weight,
            );
            self.note(name, "gate.bias", &[level.channels], Role::Gain);
        }
    }

    fn note_weight(&mut self, layer: &str, shape: &[usize], bias: bool) {
        self.note(layer, "weight", shape, Role::Weight);
        if bias {
            self.note(layer, "bias", &shape[..1], Role::Offset);
        }
    }
}

fn channels(shape: &[usize]) -> usize {
    shape[shape.len() - 1]
}

fn with_channels(shape: &[usize], channels: usize) -> Vec<usize> {
    [&shape[..shape.len() - 1], &[channels]].concat()
}

impl Ops for Tracer {
    type Tensor = Vec<usize>;

    fn floats(&mut self, values: &[f32], shape: &[usize]) -> Vec<usize> {
        self.input(values.len(), shape)
    }

    fn fractions(&mut self, values: &[u8], shape: &[usize]) -> Vec<usize> {
        self.input(values.len(), shape)
    }

    fn shape(&self, x: &Vec<usize>) -> Vec<usize> {
        x.clone()
    }

    fn reshape(&mut self, _: Vec<usize>, shape: &[usize]) -> Vec<usize> {
        shape.to_vec()
    }

    fn concatenate(&mut self, parts: &[Vec<usize>]) -> Vec<usize> {
        with_channels(&parts[0], parts.iter().map(|part| channels(part)).sum())
    }

    fn add(&mut self, x: Vec<usize>, y: &Vec<usize>) -> Vec<usize> {
        assert_eq!(&x, y, "an architecture adds tensors of one shape");
        x
    }

    fn linear(&mut self, name: &str, x: &Vec<usize>, outputs: usize, bias: bool) -> Vec<usize> {
        self.note_weight(name, &[outputs, channels(x)], bias);
        self.output(with_channels(x, outputs))
    }

    fn convolve(
        &mut self,
        name: &str,
        x: &Vec<usize>,
        filters: usize,
        kernel: usize,
        stride: usize,
        bias: bool,
    ) -> Vec<usize> {
        self.note_weight(name, &[filters, kernel, kernel, kernel, channels(x)], bias);
        let side = |axis: usize| (x[axis] - kernel) / stride + 1;
        self.output(vec![x[0], side(1), side(2), side(3), filters])
    }

    fn normalize(&mut self, name: &str, x: Vec<usize>) -> Vec<usize> {
        for (part, role) in [
            ("scale", Role::Gain),
            ("shift", Role::Offset),
            ("mean", Role::Mean),
            ("variance", Role::Variance),
        ] {
            self.note(name, part, &[channels(&x)], role);
        }
        x
    }

    fn rectify(&mut self, x: Vec<usize>, _: f64) -> Vec<usize> {
        x
    }

    fn max_pool(&mut self, x: &Vec<usize>) -> Vec<usize> {
        vec![x[0], x[1] / 2, x[2] / 2, x[3] / 2, x[4]]
    }

    fn max(&mut self, x: &Vec<usize>) -> (Vec<usize>, Vec<usize>) {
        (vec![x[0], x[2]], vec![x[0], x[2]])
    }

    fn mean(&mut self, x: &Vec<usize>) -> Vec<usize> {
        vec![x[0], x[2]]
    }

    fn link(
        &mut self,
        name: &str,
        batch: &Batch,
        level: Level,
        nodes: Option<&Vec<usize>>,
    ) -> Vec<usize> {
        self.misfit |=
            batch.graphs.len() != batch.size || !batch.graphs.iter().all(|graph| graph.fits(level));
        self.note_link(name, level);
        self.output(vec![batch.size, level.nodes, level.links, level.channels]);
        let own = nodes.map_or(0, |nodes| channels(nodes));
        vec![batch.size, level.nodes, level.channels + own]
    }

    fn relay(
        &mut self,
        name: &str,
        batch: &Batch,
        hop: Hop,
        channels: usize,
        _: Option<&Vec<usize>>,
    ) -> Vec<usize> {
        let patches = batch.scene.span(hop).patches();
        self.misfit |= patches == 0;
        self.note_link(name, hop.level(channels));
        self.output(vec![1, patches, channels])
    }

    fn gather(&mut self, x: &Vec<usize>, rows: &[u32]) -> Vec<usize> {
        self.output(vec![1, rows.len(), channels(x)])
    }

    fn subtract_share(&mut self, name: &str, x: &Vec<usize>, _: &Vec<usize>) -> Vec<usize> {
        self.note(name, "share", &[channels(x)], Role::Offset);
        x.clone()
    }
}
