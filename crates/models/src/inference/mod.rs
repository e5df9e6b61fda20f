//! Running a trained network in plain Rust.

mod plain;
mod product;
pub(crate) mod volume;

use std::collections::BTreeMap;

pub(crate) use plain::Plain;

use crate::{Array, Batch, Design, Link, LinkWeights, Model, Result, Role, Scores};
use product::Packed;

/// A model with its weights laid out for the kernels. It computes in f32, on the calling thread.
pub struct Inference {
    model: Model,
    matrices: BTreeMap<String, Packed>,
    links: Vec<Link>,
}

impl Inference {
    /// Packs the model's weights.
    pub fn new(model: Model) -> Self {
        let (architecture, weights) = (model.architecture(), model.weights());
        let mut parameters = architecture.parameters();
        parameters.retain(|parameter| parameter.role == Role::Weight);
        let matrices = parameters.into_iter().map(|parameter| {
            let packed = Packed::new(&weights[&parameter.name]);
            (parameter.name, packed)
        });
        let mut links = Vec::new();
        if let Design::Graph(net) = architecture.design() {
            links.extend(net.levels().map(|level| {
                let mut link = LinkWeights::default();
                for (part, name) in link.parts.iter_mut().zip(LinkWeights::names(level)) {
                    part.clone_from(&weights[&format!("link{}.{name}", level.index)].values);
                }
                Link::new(level, link)
            }));
        }
        Self {
            matrices: matrices.collect(),
            links,
            model,
        }
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The logits for a `batch` that the model's design made.
    pub fn forward(&self, batch: &Batch) -> Result<Scores<Array>> {
        let architecture = self.model.architecture();
        architecture.check_batch(batch)?;
        Ok(architecture.forward(&mut self.ops(), batch))
    }

    pub(crate) fn ops(&self) -> Plain<'_> {
        Plain {
            network: self,
            winners: Vec::new(),
        }
    }
}
