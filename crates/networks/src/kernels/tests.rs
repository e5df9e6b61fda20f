//! Each kernel against libtorch's own operations under autograd.

use gestalt3d_geometry::InstructionSet;
use gestalt3d_models::{
    Architecture, Batch, Design, GraphNet, SceneNet, SetNet, Turn, View, VoxelNet,
    backend::{Level, Ops, Role},
    random_stream,
};
use rand::Rng;
use tch::{Kind, Tensor};

use super::gradients;
use crate::{Device, backend::Backend, dropout::Masks, weights};

/// One pass in training: the `network`'s output, the gradients of the weights that it uses, and the
/// running statistics. With a number of `calls`, our kernels make them. Else there is only autograd.
fn pass(
    architecture: &Architecture,
    batch: &Batch,
    kind: Kind,
    calls: Option<usize>,
    network: &impl Fn(&Architecture, &mut Backend, &Batch) -> Tensor,
) -> Vec<(String, Tensor)> {
    let mut arrays = weights::initial(architecture, 0);
    let (mut random, parameters) = (random_stream(0, "offsets", 0), architecture.parameters());
    let (trained, running): (Vec<_>, Vec<_>) = parameters.iter().partition(|p| p.role.is_trained());
    for vector in trained.iter().filter(|p| p.role != Role::Weight) {
        for value in &mut arrays.get_mut(&vector.name).unwrap().values {
            *value += random.random_range(-0.3..0.3);
        }
    }
    let mut weights = weights::to_tensors(&arrays, Device::CPU).unwrap();
    if kind == Kind::Double {
        weights.values_mut().for_each(|t| *t = t.to_kind(kind));
    }
    let tensors = Vec::from_iter(
        trained
            .iter()
            .map(|p| weights[&p.name].set_requires_grad(true)),
    );
    let masks = &mut Masks::new(0);
    let device = calls.map_or(Device::PLAIN_CPU, |_| Device::CPU);
    let mut backend = Backend::new(&weights, device, kind, Some((masks, 5)));
    let output = network(architecture, &mut backend, batch).to_kind(Kind::Float);
    let slopes = Vec::from_iter((0..output.numel()).map(|_| random.random_range(-1.0..1.0_f32)));
    let loss = (&output * Tensor::from_slice(&slopes).view_as(&output)).sum(None);
    assert_eq!(backend.cuts.len(), calls.unwrap_or(0));
    let found = match calls {
        Some(_) => gradients(&loss, &Vec::from_iter(&tensors), &backend.cuts, batch).unwrap(),
        None => Tensor::run_backward(&[loss], &tensors, false, false),
    };
    let names = trained.iter().map(|p| p.name.clone());
    let found = names
        .zip(found)
        .filter(|(_, by)| by.defined() && largest(by) > 0.0);
    let running = running
        .iter()
        .map(|p| (p.name.clone(), weights[&p.name].copy()));
    found
        .chain(running)
        .chain([("output".into(), output)])
        .collect()
}

fn largest(tensor: &Tensor) -> f64 {
    tensor.abs().max().double_value(&[])
}

/// On every instruction set, and with the same bits on any number of threads.
fn assert_matches_autograd(
    design: Design,
    batch: &Batch,
    calls: usize,
    network: impl Fn(&Architecture, &mut Backend, &Batch) -> Tensor + Sync,
) {
    // The instruction set is the whole process's.
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock();
    let architecture = Architecture::new(design, vec![String::new(); 2], vec![]).unwrap();
    let run = |calls| pass(&architecture, batch, Kind::Float, calls, &network);
    let expected = run(None);
    for set in Vec::from_iter(InstructionSet::available())
        .into_iter()
        .rev()
    {
        set.select().unwrap();
        let found = run(Some(calls));
        assert_eq!(found.len(), expected.len());
        for ((name, ours), (_, theirs)) in found.iter().zip(&expected) {
            let error = largest(&(ours - theirs)) / largest(theirs).max(1e-9);
            assert!(error < 2e-4, "{name} on {set:?}: {error}");
        }
    }
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| {
            tch::set_num_threads(1);
            run(Some(calls))
        })
    });
    assert!(one == three);
}

fn assert_links_match(
    nodes: [usize; 3],
    widths: [usize; 3],
    calls: usize,
    network: impl Fn(&Architecture, &mut Backend, &Batch) -> Tensor + Sync,
) {
    let mut net = GraphNet::any_pose();
    (net.nodes, net.widths) = (nodes.into(), widths.into());
    (net.links, net.pooled_width) = (vec![16, 32, 16], 8);
    net.cues = true;
    let design = Design::Graph(net);
    let mut random = random_stream(0, "clouds", 0);
    let batch = Batch::from_iter([300, 90, 9].map(|count| {
        let points = (0..count).map(|_| random.random()).collect();
        let mut prepared = design.prepare_points(points).unwrap();
        prepared.cues.up = (count == 300).then_some([0.6, 0.0, 0.8]);
        prepared.cues.sensor = (count != 90).then_some([1.0, -5.0, 3.0]);
        design.input(&prepared, &View::default()).unwrap()
    }));
    assert_matches_autograd(design, &batch, calls, network);
}

#[test]
fn the_link_matches_libtorch_and_autograd_on_every_instruction_set() {
    assert_links_match([40, 20, 6], [64, 32, 32], 3, |network, ops, batch| {
        network.encode(ops, batch)
    });
}

#[test]
fn gradients_cross_skip_connections_branches_and_shared_weights() {
    assert_links_match([20; 3], [32; 3], 6, |_, ops, batch| {
        let layer = |ops: &mut Backend, index: usize, nodes: Option<&Tensor>| {
            let level = Level {
                index,
                nodes: 20,
                links: [16, 32, 16][index],
                channels: 32,
                cues: true,
            };
            let messages = ops.link(&format!("link{index}"), batch, level, nodes);
            let mixed = ops.linear(&format!("mix{index}"), &messages, 32, false);
            ops.rectify(mixed, 0.1)
        };
        let first = layer(ops, 0, None);
        let second = layer(ops, 1, Some(&first));
        let second = ops.add(second, &first);
        let _unused = layer(ops, 2, Some(&first));
        let again = layer(ops, 1, Some(&second));
        // A kernel without input, called after others.
        let branch = layer(ops, 0, None);
        let last = layer(ops, 2, Some(&again));
        let last = ops.add(last, &branch);
        ops.concatenate(&[last, second, first])
    });
}

/// A detector's window is a small grid with unequal sides. Its voxels are graded, so few sums tie.
fn windows(filters: &[usize], [side, layers]: [usize; 2]) -> (VoxelNet, Batch) {
    let mut net = VoxelNet::orion();
    (net.window, net.cell) = (Some([side, layers]), Some(0.2));
    (net.filters, net.dropout) = (filters.into(), vec![0.3; filters.len() + 1]);
    let mut random = random_stream(0, "voxels", 0);
    let mut cell = |_| random.random::<u8>() * u8::from(random.random_bool(0.2));
    let object = |_| Batch::of_voxels((0..side * side * layers).map(&mut cell).collect());
    (net, (0..3).map(object).collect())
}

fn encode(network: &Architecture, ops: &mut Backend, batch: &Batch) -> Tensor {
    network.encode(ops, batch)
}

#[test]
fn the_voxel_kernels_match_autograd_in_each_order_of_layers() {
    // Odd sides leave cells that no window or pool reaches, and 24 filters fit no kernel.
    for (filters, sides, first_kernel, batch_norm, pool_first, calls) in [
        (&[32, 32][..], [18, 13], 5, true, true, 4),
        (&[32, 32], [16, 11], 5, true, false, 4),
        (&[32, 16], [17, 11], 4, false, false, 4),
        (&[16, 64, 256], [17, 13], 3, true, true, 6),
        (&[24, 32, 24], [15, 13], 3, true, true, 1),
        (&[24, 32, 16], [15, 13], 3, true, true, 3),
        (&[16, 48, 16], [23, 15], 3, false, false, 6),
        (&[48], [9, 8], 1, true, true, 2),
    ] {
        let (mut net, batch) = windows(filters, sides);
        (net.first_kernel, net.batch_norm, net.pool_first) = (first_kernel, batch_norm, pool_first);
        assert_matches_autograd(Design::Voxel(net), &batch, calls, encode);
    }
}

/// At the real size libtorch's own f32 statistics drift, so f64 is the judge.
#[test]
fn the_voxel_kernels_keep_their_precision_over_whole_grids() {
    assert_precise(VoxelNet::orion(), 8, 4);
    let mut deep = VoxelNet::orion_deep();
    deep.filters = vec![16, 16, 32, 16];
    assert_precise(deep, 7, 8);
}

fn assert_precise(net: VoxelNet, objects: usize, calls: usize) {
    let design = Design::Voxel(net.revised());
    let mut random = random_stream(0, "sheets", 0);
    let sheet = |_| {
        let points = (0..2000).map(|_| random.random::<[f32; 2]>());
        let points = points.map(|[x, y]| [x, y, 0.3 * (5.0 * x * y).sin()]);
        let prepared = design.prepare_points(points.collect()).unwrap();
        design.input(&prepared, &View::default()).unwrap()
    };
    let batch = (0..objects).map(sheet).collect();
    let architecture = Architecture::new(design, vec![String::new(); 2], vec![]).unwrap();
    let run = |kind, calls| pass(&architecture, &batch, kind, calls, &encode);
    let exact = run(Kind::Double, None);
    for ((name, ours), (_, exact)) in run(Kind::Float, Some(calls)).iter().zip(&exact) {
        let error = ((ours - exact).norm() / exact.norm()).double_value(&[]);
        assert!(error < 3e-3, "{name}: {error}");
    }
}

/// Rounding moves some winners, so gradients are compared as wholes.
#[test]
fn in_bf16_the_voxel_kernels_are_as_near_to_f32_as_autograd_is() {
    let (mut net, batch) = windows(&[32, 32, 32], [17, 13]);
    (net.first_kernel, net.pool_first) = (3, true);
    let architecture =
        Architecture::new(Design::Voxel(net), vec![String::new(); 2], vec![]).unwrap();
    let run = |kind, calls| pass(&architecture, &batch, kind, calls, &encode);
    let exact = run(Kind::Float, None);
    let [ours, theirs] = [Some(5), None].map(|calls| {
        let pairs = run(Kind::BFloat16, calls).into_iter().zip(&exact);
        let errors = pairs.map(|((_, a), (_, b))| (a - b).norm() / b.norm().clamp_min(1e-9));
        errors
            .map(|error| error.double_value(&[]))
            .fold(0.0, f64::max)
    });
    assert!(ours < 0.25 && ours < 1.5 * theirs, "{ours} {theirs}");
}

#[test]
fn a_scene_graph_of_two_rooms_matches_autograd() {
    let mut net = SceneNet::rooms();
    (net.cells, net.widths, net.depths) = (vec![0.2, 0.5, 1.0], vec![32, 64, 32], vec![1, 0, 1]);
    let mut random = random_stream(0, "rooms", 0);
    let rooms = [600, 40].map(|count| {
        let points =
            Vec::from_iter((0..count).map(|_| random.random::<[f32; 3]>().map(|x| 1.5 * x)));
        net.patches(&points, None, Turn::default()).unwrap().batch
    });
    // Seven links, and a fused activation after each of them and after both steps up.
    assert_matches_autograd(Design::Scene(net), &Batch::from_iter(rooms), 16, encode);
}

/// 600 pairs of 512 channels take two parts, and the cut between them falls within a set.
#[test]
fn a_set_network_with_batch_norm_matches_autograd_whatever_the_signs_of_its_scales() {
    let mut net = SetNet::paper();
    (net.pairs, net.pair_widths) = (150, vec![16, 512]);
    (net.patches, net.patch_size) = (5, 12);
    (net.point_widths, net.patch_widths) = (vec![16, 32], vec![48]);
    let mut random = random_stream(0, "members", 0);
    let mut batch = Batch::default();
    for (name, length) in [("pairs", 4 * 150 * 5), ("patches", 4 * 5 * 12 * 3)] {
        batch.put(name, (0..length).map(|_| random.random()).collect());
    }
    batch.size = 4;
    assert_matches_autograd(Design::Sets(net), &batch, 5, |network, ops, batch| {
        for name in ["pairs1.scale", "patches0.scale"] {
            let _ = ops.weights[name].detach().narrow(0, 3, 9).neg_();
        }
        network.encode(ops, batch)
    });
}
