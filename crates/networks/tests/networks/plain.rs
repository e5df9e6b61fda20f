//! The tensor operations as plain loops, for inference.

use gestalt3d_models::{
    Array, Arrays, Batch,
    backend::{EDGE_FEATURES, EDGE_WIDTH, Hop, Level, Ops},
};

pub struct Plain<'a>(pub &'a Arrays);

fn build(shape: &[usize], value: impl Fn(&[usize]) -> f32) -> Array {
    let element = |mut flat: usize| {
        let mut index = shape.to_vec();
        for length in index.iter_mut().rev() {
            (*length, flat) = (flat % *length, flat / *length);
        }
        value(&index)
    };
    Array {
        shape: shape.to_vec(),
        values: (0..shape.iter().product()).map(element).collect(),
    }
}

fn at(array: &Array, index: &[usize]) -> f32 {
    array.values[index
        .iter()
        .zip(&array.shape)
        .fold(0, |flat, (i, length)| flat * length + i)]
}

fn cube(side: usize) -> impl Iterator<Item = [usize; 3]> {
    (0..side.pow(3)).map(move |i| [i / side / side, i / side % side, i % side])
}

impl Plain<'_> {
    fn get(&self, layer: &str, part: &str) -> &Array {
        &self.0[&format!("{layer}.{part}")]
    }

    fn biased(&self, layer: &str, x: Array, bias: bool) -> Array {
        let bias = bias.then(|| self.get(layer, "bias"));
        build(&x.shape, |i| {
            at(&x, i) + bias.map_or(0.0, |bias| bias.values[i[i.len() - 1]])
        })
    }
}

impl Ops for Plain<'_> {
    type Tensor = Array;

    fn floats(&mut self, values: &[f32], shape: &[usize]) -> Array {
        Array {
            shape: shape.to_vec(),
            values: values.to_vec(),
        }
    }

    fn fractions(&mut self, values: &[u8], shape: &[usize]) -> Array {
        self.floats(
            &Vec::from_iter(values.iter().map(|&value| f32::from(value) / 255.0)),
            shape,
        )
    }

    fn shape(&self, x: &Array) -> Vec<usize> {
        x.shape.clone()
    }

    fn reshape(&mut self, x: Array, shape: &[usize]) -> Array {
        self.floats(&x.values, shape)
    }

    fn concatenate(&mut self, parts: &[Array]) -> Array {
        let last = parts[0].shape.len() - 1;
        let columns: Vec<_> = parts
            .iter()
            .flat_map(|p| (0..p.shape[last]).map(move |c| (p, c)))
            .collect();
        let shape = [&parts[0].shape[..last], &[columns.len()]].concat();
        build(&shape, |i| {
            let (part, column) = columns[i[last]];
            at(part, &[&i[..last], &[column]].concat())
        })
    }

    fn add(&mut self, x: Array, y: &Array) -> Array {
        build(&x.shape, |i| at(&x, i) + at(y, i))
    }

    fn linear(&mut self, name: &str, x: &Array, outputs: usize, bias: bool) -> Array {
        let (weight, mut shape) = (self.get(name, "weight"), x.shape.clone());
        let inputs = std::mem::replace(shape.last_mut().unwrap(), outputs);
        let products = x.values.chunks(inputs).flat_map(|row| {
            weight
                .values
                .chunks(inputs)
                .map(move |w| w.iter().zip(row).map(|(w, x)| w * x).sum::<f32>())
        });
        self.biased(
            name,
            Array {
                shape,
                values: products.collect(),
            },
            bias,
        )
    }

    fn convolve(
        &mut self,
        name: &str,
        x: &Array,
        filters: usize,
        kernel: usize,
        stride: usize,
        bias: bool,
    ) -> Array {
        let (weight, side) = (self.get(name, "weight"), (x.shape[1] - kernel) / stride + 1);
        let sums = build(&[x.shape[0], side, side, side, filters], |i| {
            let taps =
                cube(kernel).flat_map(|tap| (0..x.shape[4]).map(move |channel| (tap, channel)));
            let product = |([a, b, c], channel): ([usize; 3], usize)| {
                let cell = [
                    i[0],
                    stride * i[1] + a,
                    stride * i[2] + b,
                    stride * i[3] + c,
                    channel,
                ];
                at(x, &cell) * at(weight, &[i[4], a, b, c, channel])
            };
            taps.map(product).sum()
        });
        self.biased(name, sums, bias)
    }

    fn normalize(&mut self, name: &str, x: Array) -> Array {
        let parts = ["scale", "shift", "mean", "variance"].map(|part| self.get(name, part));
        build(&x.shape, |i| {
            let [scale, shift, mean, variance] = parts.map(|part| part.values[i[i.len() - 1]]);
            (at(&x, i) - mean) / (variance + 1e-5).sqrt() * scale + shift
        })
    }

    fn rectify(&mut self, x: Array, slope: f64) -> Array {
        build(&x.shape, |i| at(&x, i).max(slope as f32 * at(&x, i)))
    }

    fn max_pool(&mut self, x: &Array) -> Array {
        let side = x.shape[1] / 2;
        build(&[x.shape[0], side, side, side, x.shape[4]], |i| {
            let cell = |[a, b, c]: [usize; 3]| {
                at(x, &[i[0], 2 * i[1] + a, 2 * i[2] + b, 2 * i[3] + c, i[4]])
            };
            cube(2).map(cell).fold(f32::MIN, f32::max)
        })
    }

    fn max(&mut self, x: &Array) -> (Array, Array) {
        let winner = |i: &[usize]| {
            let members = (0..x.shape[1]).map(|member| (at(x, &[i[0], member, i[1]]), member));
            members.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
        };
        let shape = [x.shape[0], x.shape[2]];
        (
            build(&shape, |i| winner(i).0),
            build(&shape, |i| winner(i).1 as f32),
        )
    }

    fn mean(&mut self, x: &Array) -> Array {
        build(&[x.shape[0], x.shape[2]], |i| {
            (0..x.shape[1])
                .map(|member| at(x, &[i[0], member, i[1]]))
                .sum::<f32>()
                / x.shape[1] as f32
        })
    }

    fn link(&mut self, name: &str, batch: &Batch, level: Level, nodes: Option<&Array>) -> Array {
        let Level {
            links, channels, ..
        } = level;
        let features = Vec::from_iter(
            batch
                .graphs
                .iter()
                .flat_map(|graph| graph.edge_features(level)),
        );
        let features = self.floats(
            &features.concat(),
            &[batch.size, level.nodes * links, level.features()],
        );
        let hidden = self.linear(&format!("{name}.edge"), &features, EDGE_WIDTH, true);
        let hidden = self.rectify(hidden, 0.0);
        let shift = self.linear(&format!("{name}.shift"), &hidden, channels, false);
        let gated = nodes.map(|nodes| {
            (
                nodes,
                self.linear(&format!("{name}.gate"), &hidden, channels, true),
            )
        });
        let message = |object: usize, edge: usize, channel: usize| {
            let source = usize::from(batch.graphs[object].sources(level.index)[edge]);
            let near = |(nodes, gate): &(&Array, Array)| {
                at(nodes, &[object, source, channel]) * at(gate, &[object, edge, channel])
            };
            at(&shift, &[object, edge, channel]) + gated.as_ref().map_or(0.0, near)
        };
        let outputs = channels + nodes.map_or(0, |_| channels);
        build(&[batch.size, level.nodes, outputs], |i| match nodes {
            Some(nodes) if i[2] >= channels => at(nodes, &[i[0], i[1], i[2] - channels]),
            _ => (0..links)
                .map(|link| message(i[0], i[1] * links + link, i[2]))
                .fold(f32::MIN, f32::max),
        })
    }

    fn relay(
        &mut self,
        name: &str,
        batch: &Batch,
        hop: Hop,
        channels: usize,
        nodes: Option<&Array>,
    ) -> Array {
        let (span, links) = (batch.scene.span(hop), hop.level(channels).links);
        let features = self.floats(
            span.edge_features().as_flattened(),
            &[1, span.edges().len(), EDGE_FEATURES],
        );
        let hidden = self.linear(&format!("{name}.edge"), &features, EDGE_WIDTH, true);
        let hidden = self.rectify(hidden, 0.0);
        let mut messages = self.linear(&format!("{name}.shift"), &hidden, channels, false);
        if let Some(nodes) = nodes {
            let (near, gate) = (
                self.gather(nodes, span.edges()),
                self.linear(&format!("{name}.gate"), &hidden, channels, true),
            );
            messages = build(&messages.shape, |i| {
                at(&messages, i) + at(&near, i) * at(&gate, i)
            });
        }
        build(&[1, span.patches(), channels], |i| {
            let own = (0..links).map(|link| at(&messages, &[0, i[1] * links + link, i[2]]));
            own.fold(f32::MIN, f32::max)
        })
    }

    fn gather(&mut self, x: &Array, rows: &[u32]) -> Array {
        build(&[1, rows.len(), x.shape[2]], |i| {
            at(x, &[0, rows[i[1]] as usize, i[2]])
        })
    }

    fn subtract_share(&mut self, name: &str, x: &Array, maximum: &Array) -> Array {
        let share = self.get(name, "share");
        build(&x.shape, |i| {
            at(x, i) - share.values[i[2]] * at(maximum, &[i[0], i[2]])
        })
    }
}
