//! Every run that a table shows. Each is one entry, which says all that sets it apart.

use std::collections::BTreeSet;

use gestalt3d_datasets::Dataset::{
    Kitti, ModelNet10, ModelNet10Views, ModelNet40, ModelNet40Aligned, NyuV2, NyuV2Frames,
    NyuV2Regions, Sydney,
};

use super::{
    cell::Cell,
    change::Change::{self, *},
    methods::{
        descriptors::{ESF, L_ESF, L_SHOT, LEARNED, SHOT, SHOT_ESF},
        graph::PATCH_GRAPH,
        scene::SCENE_GRAPH,
        voxel::{ORION, ORION_DEEP, ORION_NO_BN, VOXNET},
    },
    run::{Bundle, Curves, Run, Weights, cell},
    settings::{HeldOut, Rotate as Turn},
};

macro_rules! runs {
    ($($name:ident = $run:expr;)*) => {
        $(#[doc = concat!("`", stringify!($run), "`")] pub const $name: &Run = &$run;)*

        /// Every named run.
        pub const NAMED: &[&Run] = &[$($name),*];
    };
}

/// What the models for any pose must put up with.
const PARTIAL: &[Change] = &[
    OneSided(0.2),
    Occluded(0.3),
    Sparse(0.2),
    Noisy(0.3),
    Strays(0.15),
];

/// L-ESF + L-SHOT as the `paper` profile has it.
const AUTHORS: &[Change] = &[
    Points(5000),
    Pairs(3200),
    PairWidths(&[64, 64, 128, 1024]),
    TrainingPatches(50),
    PatchSize(64),
    PatchCloud(5000),
    PointWidths(&[32, 32, 64, 128]),
    PatchWidths(&[128, 128, 256, 512]),
    BatchNorm(true),
    Dropout(0.5),
    LearningRate(1e-3),
];

const M10_VOXEL: Run = cell(ModelNet10, ORION);
const M10_GRAPH: Run = cell(ModelNet10, PATCH_GRAPH);
const M40_GRAPH: Run = cell(ModelNet40, PATCH_GRAPH);
/// patch-graph with more patches and wider layers, at a rate for a network that starts trained.
const LARGE: Run = M40_GRAPH.sharing(&[
    Nodes(&[256, 256, 96, 32]),
    Widths(&[96, 128, 256, 384]),
    PooledWidth(1024),
    LearningRate(3e-3),
]);
/// patch-graph at the batch and decay that suit a short run.
const ABLATED: Run = M40_GRAPH.sharing(&[Draws(2), Batch(64), WeightDecay(0.05)]);
const ANY_UNIT: Run = cell(ModelNet10Views, PATCH_GRAPH).sharing(&[
    AnyUnit(true),
    Occluded(0.3),
    Sparse(0.15),
    Noisy(0.15),
    Strays(0.1),
]);

runs! {
    // ORION's tables 1 and 2.
    SYDNEY_VOXNET = cell(Sydney, VOXNET);
    SYDNEY_ORION = cell(Sydney, ORION);
    SYDNEY_ORION_DEEP = cell(Sydney, ORION_DEEP);
    NYU_VOXNET = cell(NyuV2, VOXNET);
    NYU_ORION = cell(NyuV2, ORION);
    NYU_ORION_DEEP = cell(NyuV2, ORION_DEEP);
    REGIONS_VOXNET = cell(NyuV2Regions, VOXNET);
    REGIONS_ORION = cell(NyuV2Regions, ORION);
    REGIONS_ORION_DEEP = cell(NyuV2Regions, ORION_DEEP);
    REGIONS_LEARNED = cell(NyuV2Regions, LEARNED);
    REGIONS_PATCH_GRAPH = cell(NyuV2Regions, PATCH_GRAPH);
    M10_VOXNET = cell(ModelNet10, VOXNET).seeds(3);
    M10_ORION = M10_VOXEL.seeds(3).curves(Curves::Rotation).weights(Weights::Committed);
    M10_ORION_DEEP = cell(ModelNet10, ORION_DEEP);
    M40_VOXNET = cell(ModelNet40, VOXNET).seeds(3);
    M40_ORION_NO_BN = cell(ModelNet40, ORION_NO_BN);
    M40_ORION = cell(ModelNet40, ORION).seeds(3);
    M40_ORION_DEEP = cell(ModelNet40, ORION_DEEP);
    ALIGNED_ORION_NO_BN = cell(ModelNet40Aligned, ORION_NO_BN);
    ALIGNED_ORION = cell(ModelNet40Aligned, ORION);
    ALIGNED_ORION_DEEP = cell(ModelNet40Aligned, ORION_DEEP);
    VIEWS_VOXNET = cell(ModelNet10Views, VOXNET);
    VIEWS_ORION = cell(ModelNet10Views, ORION);
    VIEWS_LEARNED = cell(ModelNet10Views, LEARNED);

    // ORION's analysis.
    M10_CONTROL = M10_VOXEL.variant("control", &[Gamma(0.0)]).seeds(3);
    M40_CONTROL = cell(ModelNet40, ORION).variant("control", &[Gamma(0.0)]).seeds(3);
    SYDNEY_CONTROL = cell(Sydney, ORION).variant("control", &[Gamma(0.0)]);
    VOXNET_STUDY = cell(ModelNet10, VOXNET).study("study", &[]);
    GAMMA_0 = M10_VOXEL.study("gamma0", &[Gamma(0.0)]);
    GAMMA_25 = M10_VOXEL.study("gamma25", &[Gamma(0.25)]);
    GAMMA_50 = M10_VOXEL.study("gamma50", &[Gamma(0.5)]);
    GAMMA_75 = M10_VOXEL.study("gamma75", &[Gamma(0.75)]);
    CONTINUOUS = M10_VOXEL.study("continuous", &[Continuous(true), Gamma(0.5)]);
    FROM_VOXNET = M10_VOXEL.study("from-voxnet", &[BatchNorm(false), LearningRate(5e-4), Gamma(0.5)]).after(VOXNET_STUDY);

    // The descriptors.
    M10_SHOT = cell(ModelNet10, SHOT).curves(Curves::All);
    M10_ESF = cell(ModelNet10, ESF).curves(Curves::All);
    M10_SHOT_ESF = cell(ModelNet10, SHOT_ESF).curves(Curves::All);
    M10_LEARNED = cell(ModelNet10, LEARNED).curves(Curves::All).weights(Weights::Committed);
    M10_AUTHORS = cell(ModelNet10, LEARNED).sharing(AUTHORS).variant("authors", &[]).curves(Curves::All);
    M40_SHOT = cell(ModelNet40, SHOT);
    M40_ESF = cell(ModelNet40, ESF);
    M40_SHOT_ESF = cell(ModelNet40, SHOT_ESF);
    M40_LEARNED = cell(ModelNet40, LEARNED);
    L_ESF_STUDY = cell(ModelNet10, L_ESF).study("study", &[]);
    L_SHOT_STUDY = cell(ModelNet10, L_SHOT).study("study", &[]);
    LEARNED_STUDY = cell(ModelNet10, LEARNED).study("study", &[]);

    // patch-graph, and patch-graph without each of its ideas.
    M40_PATCH_GRAPH = M40_GRAPH.weights(Weights::Committed);
    M40_LARGE = LARGE.variant("large", &[Occluded(0.3), Samples(512_000)]).after(MODELNET40_BASE);
    M40_UPRIGHT = LARGE
        .variant("upright", &[Upright(true), AnyUnit(true), Rotate(Turn::Z), Occluded(0.2), Samples(224_000)])
        .after(M40_LARGE);
    M10_PATCH_GRAPH = M10_GRAPH.curves(Curves::All);
    M10_WORN = M10_GRAPH
        .variant("worn", &[Sparse(0.35), Occluded(0.4), Noisy(0.35), Strays(0.3)])
        .portable()
        .curves(Curves::All);
    SYDNEY_PATCH_GRAPH = cell(Sydney, PATCH_GRAPH);
    VIEWS_PATCH_GRAPH = cell(ModelNet10Views, PATCH_GRAPH);
    WHOLE = ABLATED.study("whole", &[]);
    NO_GRAPH = ABLATED.study("no-graph", &[Nodes(&[96]), Links(&[16]), Widths(&[64])]);
    NO_ANGLES = ABLATED.study("no-angles", &[Angles(false)]);
    NO_AXES = ABLATED.study("no-axes", &[Axes(false)]);
    ADAMW = ABLATED.study("adamw", &[Muon(false)]);

    // The detector.
    KITTI_VOXNET = cell(Kitti, VOXNET);
    CARS = cell(Kitti, ORION).weights(Weights::Bundled("cars"));
    KITTI_SEARCH = CARS.variant("search", &[Search(true), Refine(false)]).weights(Weights::Of(CARS));
    KITTI_PLAIN = CARS.variant("plain", &[Refine(false)]).weights(Weights::Of(CARS));
    KITTI_HIGHER_GAMMA = cell(Kitti, ORION).variant("higher-gamma", &[Refine(false), Gamma(0.75)]);

    // Whole rooms.
    ROOMS = cell(NyuV2Frames, SCENE_GRAPH).weights(Weights::Bundled("rooms"));
    ROOMS_STUDY = cell(NyuV2Frames, SCENE_GRAPH).variant("study", &[Split(HeldOut::Validation), Samples(2400)]);
    REAL_ROOMS_ONLY = cell(NyuV2Frames, SCENE_GRAPH).variant("real-only", &[Split(HeldOut::Validation), Samples(2400), Rendered(0.0)]);

    // The bundled classifiers.
    MODELNET40_BASE = M40_GRAPH.sharing(PARTIAL).variant("base", &[Balance(0.5), Samples(2_400_000)]).base();
    EVERYDAY = M40_GRAPH
        .sharing(PARTIAL)
        .variant("everyday", &[Balance(0.5), OneSided(0.1), LearningRate(3e-3), WeightDecay(0.05), Samples(1_400_000)])
        .after(MODELNET40_BASE)
        .bundle(Bundle::Everyday)
        .weights(Weights::Bundled("everyday"));
    BUNDLED_MODELNET40 = M40_GRAPH
        .sharing(PARTIAL)
        .variant("bundled", &[Balance(0.5), LearningRate(6e-4), Samples(128_000)])
        .after(MODELNET40_BASE)
        .bundle(Bundle::General)
        .weights(Weights::Bundled("modelnet40"));
    UNSEEN = M40_GRAPH.sharing(PARTIAL).variant("unseen", &[Samples(320_000)]).bundle(Bundle::Unseen);
    FURNITURE_BASE = ANY_UNIT.variant("base", &[Samples(512_000), Batch(128), WeightDecay(0.1)]).base();
    FURNITURE = ANY_UNIT
        .variant("bundled", &[Samples(224_000), Batch(128), LearningRate(3e-3)])
        .after(FURNITURE_BASE)
        .bundle(Bundle::Furniture)
        .weights(Weights::Bundled("furniture"));
    STREET = cell(Sydney, PATCH_GRAPH)
        .variant("bundled", &[Dim(0.35), Samples(56_000)])
        .bundle(Bundle::Street)
        .weights(Weights::Bundled("street"));
    BUNDLED_ORION = M10_VOXEL
        .variant("bundled", &[])
        .bundle(Bundle::Oriented)
        .weights(Weights::Bundled("orion"));
}

/// The named run of this name, as a result file has it.
pub fn find(name: &str) -> Option<&'static Run> {
    NAMED.iter().copied().find(|run| run.to_string() == name)
}

/// A `cell`'s main run, or its study of this name: its own, or else one that any cell may take.
pub fn resolve(cell: Cell, study: Option<&str>) -> Result<Run, String> {
    let own = NAMED.iter().filter(|run| run.cell == cell);
    let suitable = own.chain(NAMED.iter().filter(|run| run.portable));
    match (suitable.clone().find(|run| run.study == study), study) {
        (Some(run), _) => Ok(run.moved_to(cell)),
        (None, None) => Ok(super::run::cell(cell.dataset, cell.method)),
        (None, Some(study)) => {
            let known = BTreeSet::from_iter(suitable.filter_map(|run| run.study));
            let known = Vec::from_iter(known).join(", ");
            Err(format!("no study `{study}`; the studies are {known}"))
        }
    }
}

/// Reads `dataset/method` or `dataset/method.study`.
pub fn parse(name: &str) -> Result<Run, String> {
    let (dataset, rest) = name
        .split_once('/')
        .ok_or("expected DATASET/METHOD, such as modelnet10/orion")?;
    let (method, study) = rest.split_once('.').unzip();
    resolve(Cell::parse(dataset, method.unwrap_or(rest))?, study)
}
