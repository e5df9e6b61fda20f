//! Starting a wide network from a narrower one's weights, with the same answers.
//!
//! Each new channel copies an old one, and the copies share that one's outgoing weights. This is Net2WiderNet, by Chen,
//! Goodfellow and Shlens (2016).

use gestalt3d_models::{Array, Arrays};

/// Puts the `old` weights into a new network's `state`. Matrices and vectors are widened to fit.
pub fn inherit(state: &mut Arrays, old: &Arrays) {
    for (name, old) in old {
        let fresh = state.get(name).filter(|fresh| is_wider(fresh, old));
        let array = fresh.map_or_else(|| old.clone(), |fresh| widened(old, fresh));
        state.insert(name.clone(), array);
    }
}

fn is_wider(fresh: &Array, old: &Array) -> bool {
    fresh.values.len() > old.values.len()
        && matches!((fresh.shape.len(), old.shape.len()), (1, 1) | (2, 2))
        && (fresh.shape.iter().zip(&old.shape)).all(|(fresh, old)| fresh >= old)
}

/// Copies stand side by side, so an input that is joined from parts of equal width stays in step with them.
///
/// Copies with equal shares would stay equal for ever. The `fresh` random weights, less their mean, set them apart.
fn widened(old: &Array, fresh: &Array) -> Array {
    let [old_width, width] = [old, fresh].map(|array| array.values.len() / array.shape[0]);
    let source = |column: &usize| column * old_width / width;
    let columns = Vec::from_iter(0..width);
    let mut values = Vec::with_capacity(fresh.values.len());
    for (row, random) in fresh.values.chunks(width).enumerate() {
        let old_row = &old.values[row * old.shape[0] / fresh.shape[0] * old_width..];
        for (copies, weight) in (columns.chunk_by(|a, b| source(a) == source(b))).zip(old_row) {
            let random = &random[copies[0]..][..copies.len()];
            let count = copies.len() as f32;
            let mean = random.iter().sum::<f32>() / count;
            values.extend(random.iter().map(|own| weight / count + (own - mean)));
        }
    }
    Array {
        shape: fresh.shape.clone(),
        values,
    }
}

#[cfg(test)]
mod tests {
    use gestalt3d_geometry::{Cloud, random_rotation};
    use gestalt3d_models::{Architecture, Classifier, Design, Model};
    use gestalt3d_networks::{Device, Trainer, Training};

    use super::*;

    #[test]
    fn a_widened_graph_gives_the_same_logits_from_channels_that_differ() {
        let narrow = Model::open("modelnet40").unwrap();
        let Design::Graph(mut net) = narrow.architecture().design().clone() else {
            panic!("not a graph");
        };
        (net.widths, net.pooled_width) = (vec![96, 128, 256, 384], 800);
        let classes = narrow.architecture().classes().to_vec();
        let architecture = Architecture::new(Design::Graph(net), classes, Vec::new()).unwrap();
        let trainer = Trainer::new(architecture.clone(), Training::new(1, 1.0), Device::CPU);
        let mut weights = trainer.unwrap().weights().unwrap();
        inherit(&mut weights, narrow.weights());

        let copies = &weights["wide.weight"].values[..2];
        assert_ne!(copies[0], copies[1]);
        let wide = Model::new(architecture, weights, narrow.provenance.clone()).unwrap();
        let points = (0..300).map(|seed| random_rotation(seed)[0]).collect();
        let cloud = Cloud::from_points(points).unwrap().into();
        let [narrow, wide] = [narrow, wide].map(|model| {
            Classifier::new(model)
                .unwrap()
                .evidence(&cloud)
                .unwrap()
                .logits
        });
        let is_close = narrow.iter().zip(&wide).all(|(a, b)| (a - b).abs() < 1e-3);
        assert!(is_close, "{narrow:?} {wide:?}");
    }
}
