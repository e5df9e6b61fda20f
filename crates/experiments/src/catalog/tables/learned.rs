//! The tables and figures of L-ESF + L-SHOT, with the paper's figures and claims.

use super::table::{
    Curve, Exhibit, Part, Standing, Table,
    Test::{Beats, FallsBehind, Flat, KeepsUp},
    cited, run,
};
use crate::catalog::{named::*, run::Run};

const DENSITY: Curve = Curve {
    key: "density",
    axis: "Points kept",
    unit: " points",
    doubling: true,
};
const OCCLUSION: Curve = Curve {
    key: "occlusion",
    axis: "Points removed (%)",
    unit: "%",
    doubling: false,
};
const NOISE: Curve = Curve {
    key: "noise",
    axis: "Noise: σ (% of the diameter)",
    unit: "%",
    doubling: false,
};
const ROTATION: Curve = Curve {
    key: "rotation",
    axis: "Turn about a random axis (degrees)",
    unit: " degrees",
    doubling: false,
};
const OUTLIERS: Curve = Curve {
    key: "outliers",
    axis: "Outliers (%)",
    unit: "%",
    doubling: false,
};
const SCAN_LINES: Curve = Curve {
    key: "scan_lines",
    axis: "Scan lines",
    unit: " lines",
    doubling: true,
};

pub const LEARNED_1: Table = Table {
    name: "learned-1",
    title: "L-ESF + L-SHOT, table I",
    standing: Standing::Published,
    about: "`shot`, `esf` and `shot-esf` put the classical descriptors under the same classifier as `learned`, which \
        is L-ESF + L-SHOT cut down for a CPU. `learned.authors` is the network at its published size. \
        Each figure is the mean over several random draws of the test objects' descriptors.",
    parts: &[
        Part {
            heading: "ModelNet10",
            also: &["rotated"],
            rows: &[
                cited("3D ShapeNets", 83.5),
                cited("VoxNet", 92.0),
                cited("Kd-Networks", 94.0),
                run(M10_SHOT).paper(83.3),
                run(M10_ESF).paper(81.1),
                run(M10_SHOT_ESF).paper(85.2),
                run(M10_LEARNED).paper(86.3),
                run(M10_AUTHORS).paper(86.3),
            ],
        },
        Part {
            heading: "ModelNet40",
            also: &["rotated"],
            rows: &[
                cited("3D ShapeNets", 77.0),
                cited("VoxNet, class mean", 83.0),
                cited("PointNet", 89.2),
                cited("Kd-Networks", 91.8),
                cited("MVCNN", 90.1),
                run(M40_SHOT).paper(73.9),
                run(M40_ESF).paper(70.4),
                run(M40_SHOT_ESF).paper(76.9),
                run(M40_LEARNED).paper(83.0),
            ],
        },
    ],
    exhibits: &[],
    claims: &[
        (
            "Learned beats classical on ModelNet10",
            Beats(M10_LEARNED, M10_SHOT_ESF),
        ),
        (
            "Learned beats classical on ModelNet40",
            Beats(M40_LEARNED, M40_SHOT_ESF),
        ),
        (
            "At its published size, learned beats classical on ModelNet10",
            Beats(M10_AUTHORS, M10_SHOT_ESF),
        ),
    ],
};

pub const LEARNED_PARTS: Table = Table {
    name: "learned-parts",
    title: "L-ESF and L-SHOT alone",
    standing: Standing::PaperStudy,
    about: "Short studies on ModelNet10, scored on validation objects cut from its training set.",
    parts: &[Part {
        heading: "ModelNet10, validation",
        also: &[],
        rows: &[run(L_ESF_STUDY), run(L_SHOT_STUDY), run(LEARNED_STUDY)],
    }],
    exhibits: &[],
    claims: &[
        (
            "Local patches add to the pairs",
            Beats(LEARNED_STUDY, L_ESF_STUDY),
        ),
        (
            "Pairs add to the local patches",
            Beats(LEARNED_STUDY, L_SHOT_STUDY),
        ),
    ],
};

const CLASSICAL: &[&Run] = &[M10_SHOT, M10_ESF, M10_SHOT_ESF];
const DESCRIPTORS: &[&Run] = &[
    M10_SHOT,
    M10_ESF,
    M10_SHOT_ESF,
    M10_LEARNED,
    M10_AUTHORS,
    M10_PATCH_GRAPH,
    M10_WORN,
];

pub const ROBUSTNESS: Table = Table {
    name: "robustness",
    title: "L-ESF + L-SHOT, figures 2 to 4, and three more",
    standing: Standing::PaperStudy,
    about: "Accuracy on ModelNet10's test objects after damage, from one draw a level. The papers' networks were \
        trained on clean objects, `patch-graph` on thinned ones too, and `patch-graph.worn` on all of this damage but \
        scan lines. The paper draws its curves without numbers, and has only the first three. `learned` is cut down \
        for a CPU, and `learned.authors` has its published size.",
    parts: &[],
    exhibits: &[
        Exhibit::Curves(DENSITY, DESCRIPTORS),
        Exhibit::Curves(OCCLUSION, DESCRIPTORS),
        Exhibit::Curves(NOISE, DESCRIPTORS),
        Exhibit::Curves(OUTLIERS, DESCRIPTORS),
        Exhibit::Curves(SCAN_LINES, DESCRIPTORS),
        Exhibit::Curves(
            ROTATION,
            &[
                M10_SHOT,
                M10_ESF,
                M10_SHOT_ESF,
                M10_LEARNED,
                M10_AUTHORS,
                M10_PATCH_GRAPH,
                M10_WORN,
                M10_ORION,
            ],
        ),
    ],
    claims: &[
        (
            "Learned keeps the classical robustness to density",
            KeepsUp(DENSITY, M10_LEARNED, CLASSICAL),
        ),
        (
            "Learned keeps the classical robustness to occlusion",
            KeepsUp(OCCLUSION, M10_LEARNED, CLASSICAL),
        ),
        (
            "Learned is less robust to noise",
            FallsBehind(NOISE, M10_LEARNED, CLASSICAL),
        ),
        (
            "Learned is invariant to rotation",
            Flat(ROTATION, M10_LEARNED),
        ),
        (
            "At its published size, learned keeps the classical robustness to density",
            KeepsUp(DENSITY, M10_AUTHORS, CLASSICAL),
        ),
        (
            "At its published size, learned keeps the classical robustness to occlusion",
            KeepsUp(OCCLUSION, M10_AUTHORS, CLASSICAL),
        ),
        (
            "At its published size, learned is less robust to noise",
            FallsBehind(NOISE, M10_AUTHORS, CLASSICAL),
        ),
        (
            "At its published size, learned is invariant to rotation",
            Flat(ROTATION, M10_AUTHORS),
        ),
    ],
};
