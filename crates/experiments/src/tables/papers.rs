//! The tables: published figures, the runs that answer them, and the papers' claims.

use super::ours::{ABLATIONS, BEYOND, CLEAN, OUTLIERS, SCAN_LINES, WORN};
use super::product::{BUNDLED, KITTI};
use super::table::{
    Curve, Exhibit, Part, Table,
    Test::{Beats, FallsBehind, FiltersSpread, Flat, KeepsUp, Matches, VotingHelps},
    cited, run,
};

/// Every table, in the order in which they are shown.
pub const TABLES: &[Table] = &[
    ORION_1,
    VIEWS,
    ORION_2,
    ORION_ANALYSIS,
    LEARNED_1,
    LEARNED_PARTS,
    ROBUSTNESS,
    BEYOND,
    ABLATIONS,
    KITTI,
    BUNDLED,
];

/// What to say where a result from one of these copies of the data stands beside a published figure.
pub const COPIES: &[(&str, &str)] = &[
    (
        "modelnet10.tar.xz",
        "Our copy of ModelNet10 lacks 72 of the heaviest meshes, 9 of them in the test set.",
    ),
    (
        "modelnet40.tar.xz",
        "Our copy of ModelNet40 has 1,024 points an object, where the papers had meshes.",
    ),
];

const GPU: &str = "waits for a GPU";
const NO_NYUV2: &str = "we lack SUN RGB-D's files";
const NO_ALIGNED_SET: &str = "we lack the authors' aligned set";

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
const VOTES: Curve = Curve {
    key: "votes",
    axis: "Rotations voted over",
    unit: " rotations",
    doubling: false,
};

const ORION_1: Table = Table {
    name: "orion-1",
    title: "ORION, table 1",
    about: "Sydney's figure is the F1 score weighted by class support, averaged over 4 folds and 3 seeds. Its \
        headings are ours, and model-labelled. Its settings were settled within fold 0's training data, so fold 0 \
        is also given alone.",
    parts: &[
        Part {
            heading: "Sydney, weighted F1",
            also: &["fold_0"],
            rows: &[
                cited("Triangle + SVM", 67.1),
                cited("GFH + SVM", 71.0),
                run("sydney/voxnet").paper(72.0),
                run("sydney/orion").paper(77.8),
                run("sydney/orion-deep").paper(77.5).unless(GPU),
            ],
        },
        Part {
            heading: "NYUv2",
            also: &[],
            rows: &[
                cited("Recursive D", 37.6),
                cited("Recursive D+C", 44.8),
                cited("3D ShapeNets", 57.9),
                run("nyuv2/voxnet").paper(71.0).unless(NO_NYUV2),
                run("nyuv2/orion").paper(75.4).unless(NO_NYUV2),
                run("nyuv2/orion-deep").paper(75.5).unless(NO_NYUV2),
            ],
        },
        Part {
            heading: "ModelNet10",
            also: &[],
            rows: &[
                cited("FusionNet", 93.1),
                cited("VRN, one network", 93.6),
                cited("3D ShapeNets", 83.5),
                cited("DeepPano", 85.5),
                run("modelnet10/voxnet").paper(92.0),
                run("modelnet10/orion").paper(93.8),
                run("modelnet10/orion-deep").paper(93.9).unless(GPU),
            ],
        },
    ],
    exhibits: &[],
    claims: &[
        (
            "ORION beats VoxNet on Sydney",
            Beats("sydney/orion", "sydney/voxnet"),
        ),
        (
            "ORION beats VoxNet on NYUv2",
            Beats("nyuv2/orion", "nyuv2/voxnet"),
        ),
        (
            "ORION beats VoxNet on ModelNet10",
            Beats("modelnet10/orion", "modelnet10/voxnet"),
        ),
    ],
};

const VIEWS: Table = Table {
    name: "views",
    title: "Simulated depth views",
    about: "A stand-in for a depth camera's data: one simulated view of each ModelNet10 object, with sensor noise, \
        occlusion and some floor. No published figure compares with these.",
    parts: &[Part {
        heading: "ModelNet10, simulated views",
        also: &[],
        rows: &[
            run("modelnet10-views/voxnet"),
            run("modelnet10-views/orion"),
            run("modelnet10-views/learned"),
        ],
    }],
    exhibits: &[],
    claims: &[(
        "ORION beats VoxNet on single views",
        Beats("modelnet10-views/orion", "modelnet10-views/voxnet"),
    )],
};

const ORION_2: Table = Table {
    name: "orion-2",
    title: "ORION, table 2",
    about: "ModelNet40, whose headings are not aligned. The automatic alignment is the authors' in the paper's \
        figures, and our own in ours.",
    parts: &[
        Part {
            heading: "No alignment",
            also: &[],
            rows: &[run("modelnet40/voxnet").paper(83.0)],
        },
        Part {
            heading: "Automatic alignment",
            also: &[],
            rows: &[
                run("modelnet40/orion-no-bn").paper(88.1),
                run("modelnet40/orion").paper(88.6),
                run("modelnet40/orion-deep").paper(89.4).short(),
            ],
        },
        Part {
            heading: "Manual alignment",
            also: &[],
            rows: &[
                run("modelnet40-aligned/orion-no-bn")
                    .paper(87.5)
                    .unless(NO_ALIGNED_SET),
                run("modelnet40-aligned/orion")
                    .paper(88.2)
                    .unless(NO_ALIGNED_SET),
                run("modelnet40-aligned/orion-deep")
                    .paper(89.7)
                    .unless(NO_ALIGNED_SET),
            ],
        },
    ],
    exhibits: &[],
    claims: &[
        (
            "ORION beats VoxNet",
            Beats("modelnet40/orion", "modelnet40/voxnet"),
        ),
        (
            "It does so without batch norm too",
            Beats("modelnet40/orion-no-bn", "modelnet40/voxnet"),
        ),
        (
            "Batch norm helps",
            Beats("modelnet40/orion", "modelnet40/orion-no-bn"),
        ),
        (
            "Four convolutions beat two",
            Beats("modelnet40/orion-deep", "modelnet40/orion"),
        ),
        (
            "Automatic alignment is as good as manual",
            Matches("modelnet40/orion", "modelnet40-aligned/orion"),
        ),
    ],
};

const ORION_ANALYSIS: Table = Table {
    name: "orion-analysis",
    title: "ORION's analysis",
    about: "Short studies on ModelNet10, scored on validation objects cut from its training set. γ is the weight of \
        the orientation loss, so γ = 0 is the control. `orion.from-voxnet` has no batch norm: it starts from \
        `voxnet.study` and continues at a low learning rate.",
    parts: &[
        Part {
            heading: "The orientation loss",
            also: &["single_pass"],
            rows: &[
                run("modelnet10/orion.gamma0").called("γ = 0"),
                run("modelnet10/orion.gamma25").called("γ = 0.25"),
                run("modelnet10/orion.gamma50").called("γ = 0.5"),
                run("modelnet10/orion.gamma75").called("γ = 0.75"),
            ],
        },
        Part {
            heading: "The grid, at γ = 0.5",
            also: &["single_pass"],
            rows: &[
                run("modelnet10/orion.gamma50").called("binary"),
                run("modelnet10/orion.continuous").called("continuous"),
            ],
        },
        Part {
            heading: "From VoxNet to ORION",
            also: &["single_pass"],
            rows: &[
                run("modelnet10/voxnet.study"),
                run("modelnet10/orion.from-voxnet"),
            ],
        },
    ],
    exhibits: &[
        Exhibit::Disagreements(["modelnet10/voxnet.study", "modelnet10/orion.gamma50"]),
        Exhibit::Curves(
            VOTES,
            &["modelnet10/voxnet.study", "modelnet10/orion.gamma50"],
        ),
        Exhibit::Filters("modelnet10/orion.from-voxnet"),
    ],
    claims: &[
        (
            "γ = 0.25 beats the control",
            Beats("modelnet10/orion.gamma25", "modelnet10/orion.gamma0"),
        ),
        (
            "γ = 0.5 beats the control",
            Beats("modelnet10/orion.gamma50", "modelnet10/orion.gamma0"),
        ),
        (
            "γ = 0.75 beats the control",
            Beats("modelnet10/orion.gamma75", "modelnet10/orion.gamma0"),
        ),
        (
            "The exact γ does not matter",
            Matches("modelnet10/orion.gamma75", "modelnet10/orion.gamma25"),
        ),
        (
            "Binary and continuous grids do equally well",
            Matches("modelnet10/orion.continuous", "modelnet10/orion.gamma50"),
        ),
        (
            "Voting beats a single pass",
            VotingHelps("modelnet10/orion.gamma50"),
        ),
        (
            "ORION gives different rotations to different filters",
            FiltersSpread("modelnet10/orion.from-voxnet"),
        ),
    ],
};

const LEARNED_1: Table = Table {
    name: "learned-1",
    title: "L-ESF + L-SHOT, table I",
    about: "`shot`, `esf` and `shot-esf` put the classical descriptors under the same classifier as `learned`, which \
        is L-ESF + L-SHOT. Each figure is the mean over several random draws of the test objects' descriptors.",
    parts: &[
        Part {
            heading: "ModelNet10",
            also: &["rotated"],
            rows: &[
                cited("3D ShapeNets", 83.5),
                cited("VoxNet", 92.0),
                cited("Kd-Networks", 94.0),
                run("modelnet10/shot").paper(83.3),
                run("modelnet10/esf").paper(81.1),
                run("modelnet10/shot-esf").paper(85.2),
                run("modelnet10/learned").paper(86.3),
            ],
        },
        Part {
            heading: "ModelNet40",
            also: &["rotated"],
            rows: &[
                cited("3D ShapeNets", 77.0),
                cited("VoxNet", 83.0),
                cited("PointNet", 89.2),
                cited("Kd-Networks", 91.8),
                cited("MVCNN", 90.1),
                run("modelnet40/shot").paper(73.9),
                run("modelnet40/esf").paper(70.4),
                run("modelnet40/shot-esf").paper(76.9),
                run("modelnet40/learned").paper(83.0),
            ],
        },
    ],
    exhibits: &[],
    claims: &[
        (
            "Learned beats classical on ModelNet10",
            Beats("modelnet10/learned", "modelnet10/shot-esf"),
        ),
        (
            "Learned beats classical on ModelNet40",
            Beats("modelnet40/learned", "modelnet40/shot-esf"),
        ),
    ],
};

const LEARNED_PARTS: Table = Table {
    name: "learned-parts",
    title: "L-ESF and L-SHOT alone",
    about: "Short studies on ModelNet10, scored on validation objects cut from its training set.",
    parts: &[Part {
        heading: "ModelNet10, validation",
        also: &[],
        rows: &[
            run("modelnet10/l-esf.study"),
            run("modelnet10/l-shot.study"),
            run("modelnet10/learned.study"),
        ],
    }],
    exhibits: &[],
    claims: &[
        (
            "Local patches add to the pairs",
            Beats("modelnet10/learned.study", "modelnet10/l-esf.study"),
        ),
        (
            "Pairs add to the local patches",
            Beats("modelnet10/learned.study", "modelnet10/l-shot.study"),
        ),
    ],
};

const LEARNED: &str = "modelnet10/learned";
const CLASSICAL: &[&str] = &["modelnet10/shot", "modelnet10/esf", "modelnet10/shot-esf"];
const DESCRIPTORS: &[&str] = &[
    CLASSICAL[0],
    CLASSICAL[1],
    CLASSICAL[2],
    LEARNED,
    CLEAN,
    WORN,
];

const ROBUSTNESS: Table = Table {
    name: "robustness",
    title: "L-ESF + L-SHOT, figures 2 to 4, and three more",
    about: "Accuracy on ModelNet10's test objects after damage, from one draw a level. The papers' networks were \
        trained on clean objects, `patch-graph` on thinned ones too, and `patch-graph.worn` on all of this damage but \
        scan lines. The paper draws its curves without numbers, and has only the first three.",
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
                CLASSICAL[0],
                CLASSICAL[1],
                CLASSICAL[2],
                LEARNED,
                CLEAN,
                WORN,
                "modelnet10/orion",
            ],
        ),
    ],
    claims: &[
        (
            "Learned keeps the classical robustness to density",
            KeepsUp(DENSITY, LEARNED, CLASSICAL),
        ),
        (
            "Learned keeps the classical robustness to occlusion",
            KeepsUp(OCCLUSION, LEARNED, CLASSICAL),
        ),
        (
            "Learned is less robust to noise",
            FallsBehind(NOISE, LEARNED, CLASSICAL),
        ),
        ("Learned is invariant to rotation", Flat(ROTATION, LEARNED)),
    ],
};
