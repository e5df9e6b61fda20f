//! ORION's tables and its analysis, with the paper's figures and claims.

use super::table::{
    Curve, Exhibit, Part, Standing, Table,
    Test::{Beats, FiltersSpread, Matches, VotingHelps},
    cited, run,
};
use crate::catalog::named::*;

const NO_NYUV2: &str = "we lack SUN RGB-D's files";
const NO_ALIGNED_SET: &str = "we lack the authors' aligned set";

const VOTES: Curve = Curve {
    key: "votes",
    axis: "Rotations voted over",
    unit: " rotations",
    doubling: false,
};

pub const ORION_1: Table = Table {
    name: "orion-1",
    title: "ORION, table 1",
    standing: Standing::Published,
    about: "Sydney's figure is the F1 score weighted by class support, averaged over 4 folds and 3 seeds. Its \
        headings are ours, and model-labelled. Its settings were settled within fold 0's training data, so fold 0 \
        is also given alone. `nyuv2-regions` cuts objects from NYUv2's frames by their labels, where the paper \
        cut them by boxes, so the two sets of figures cannot be compared. In the `cpu` profile, `orion-deep` \
        sees fewer samples than `orion`.",
    parts: &[
        Part {
            heading: "Sydney, weighted F1",
            also: &["fold_0"],
            rows: &[
                cited("Triangle + SVM", 67.1),
                cited("GFH + SVM", 71.0),
                run(SYDNEY_VOXNET).paper(72.0),
                run(SYDNEY_ORION).paper(77.8),
                run(SYDNEY_ORION_DEEP).paper(77.5),
            ],
        },
        Part {
            heading: "NYUv2",
            also: &[],
            rows: &[
                cited("Recursive D", 37.6),
                cited("Recursive D+C", 44.8),
                cited("3D ShapeNets", 57.9),
                run(NYU_VOXNET).paper(71.0).unless(NO_NYUV2),
                run(NYU_ORION).paper(75.4).unless(NO_NYUV2),
                run(NYU_ORION_DEEP).paper(75.5).unless(NO_NYUV2),
            ],
        },
        Part {
            heading: "nyuv2-regions, a different cut",
            also: &["class_mean"],
            rows: &[
                run(REGIONS_VOXNET),
                run(REGIONS_ORION),
                run(REGIONS_ORION_DEEP),
                run(REGIONS_LEARNED),
                run(REGIONS_PATCH_GRAPH),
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
                run(M10_VOXNET).paper(92.0),
                run(M10_ORION).paper(93.8),
                run(M10_ORION_DEEP).paper(93.9),
            ],
        },
    ],
    exhibits: &[],
    claims: &[
        (
            "ORION beats VoxNet on Sydney",
            Beats(SYDNEY_ORION, SYDNEY_VOXNET),
        ),
        ("ORION beats VoxNet on NYUv2", Beats(NYU_ORION, NYU_VOXNET)),
        (
            "ORION beats VoxNet on nyuv2-regions",
            Beats(REGIONS_ORION, REGIONS_VOXNET),
        ),
        (
            "ORION beats VoxNet on ModelNet10",
            Beats(M10_ORION, M10_VOXNET),
        ),
    ],
};

pub const VIEWS: Table = Table {
    name: "views",
    title: "Simulated depth views",
    standing: Standing::PaperStudy,
    about: "A stand-in for a depth camera's data: one simulated view of each ModelNet10 object, with sensor noise, \
        occlusion and some floor. No published figure compares with these.",
    parts: &[Part {
        heading: "ModelNet10, simulated views",
        also: &[],
        rows: &[run(VIEWS_VOXNET), run(VIEWS_ORION), run(VIEWS_LEARNED)],
    }],
    exhibits: &[],
    claims: &[(
        "ORION beats VoxNet on single views",
        Beats(VIEWS_ORION, VIEWS_VOXNET),
    )],
};

pub const ORION_2: Table = Table {
    name: "orion-2",
    title: "ORION, table 2",
    standing: Standing::Published,
    about: "ModelNet40, whose headings are not aligned. The automatic alignment is the authors' in the paper's \
        figures, and our own in ours. The paper quotes 83.0 for VoxNet, which is a mean over the classes, so it \
        stands beside our class mean. The other rows are overall accuracies, and VoxNet's published one is 85.9. \
        In the `cpu` profile, `orion-deep` sees three fifths of `orion`'s samples, so the verdict on depth holds for \
        that budget only.",
    parts: &[
        Part {
            heading: "No alignment",
            also: &[],
            rows: &[
                run(M40_VOXNET)
                    .called("voxnet, class mean")
                    .class_mean()
                    .paper(83.0),
                run(M40_VOXNET).paper(85.9),
            ],
        },
        Part {
            heading: "Automatic alignment",
            also: &[],
            rows: &[
                run(M40_ORION_NO_BN).paper(88.1),
                run(M40_ORION).paper(88.6),
                run(M40_ORION_DEEP).paper(89.4),
            ],
        },
        Part {
            heading: "Manual alignment",
            also: &[],
            rows: &[
                run(ALIGNED_ORION_NO_BN).paper(87.5).unless(NO_ALIGNED_SET),
                run(ALIGNED_ORION).paper(88.2).unless(NO_ALIGNED_SET),
                run(ALIGNED_ORION_DEEP).paper(89.7).unless(NO_ALIGNED_SET),
            ],
        },
    ],
    exhibits: &[],
    claims: &[
        (
            "ORION beats VoxNet on ModelNet40",
            Beats(M40_ORION, M40_VOXNET),
        ),
        (
            "ORION without batch norm beats VoxNet on ModelNet40",
            Beats(M40_ORION_NO_BN, M40_VOXNET),
        ),
        ("Batch norm helps ORION", Beats(M40_ORION, M40_ORION_NO_BN)),
        (
            "Four convolutions beat two",
            Beats(M40_ORION_DEEP, M40_ORION),
        ),
        (
            "Automatic alignment is as good as manual",
            Matches(M40_ORION, ALIGNED_ORION),
        ),
    ],
};

pub const ORION_ANALYSIS: Table = Table {
    name: "orion-analysis",
    title: "ORION's analysis",
    standing: Standing::PaperStudy,
    about: "γ is the weight of the orientation loss, so γ = 0 is the control. The first part has full runs. The \
        others are short studies on ModelNet10, scored on validation objects cut from its training set. \
        `orion.from-voxnet` has no batch norm: it starts from `voxnet.study` and continues at a low learning rate.",
    parts: &[
        Part {
            heading: "Full runs, on the test sets",
            also: &["single_pass"],
            rows: &[
                run(M10_CONTROL).called("ModelNet10, γ = 0"),
                run(M10_ORION).called("ModelNet10, γ = 0.25"),
                run(M40_CONTROL).called("ModelNet40, γ = 0"),
                run(M40_ORION).called("ModelNet40, γ = 0.25"),
                run(SYDNEY_CONTROL).called("Sydney, γ = 0"),
                run(SYDNEY_ORION).called("Sydney, γ = 0.25"),
            ],
        },
        Part {
            heading: "The orientation loss",
            also: &["single_pass"],
            rows: &[
                run(GAMMA_0).called("γ = 0"),
                run(GAMMA_25).called("γ = 0.25"),
                run(GAMMA_50).called("γ = 0.5"),
                run(GAMMA_75).called("γ = 0.75"),
            ],
        },
        Part {
            heading: "The grid, at γ = 0.5",
            also: &["single_pass"],
            rows: &[
                run(GAMMA_50).called("binary"),
                run(CONTINUOUS).called("continuous"),
            ],
        },
        Part {
            heading: "From VoxNet to ORION",
            also: &["single_pass"],
            rows: &[run(VOXNET_STUDY), run(FROM_VOXNET)],
        },
    ],
    exhibits: &[
        Exhibit::Disagreements([VOXNET_STUDY, GAMMA_50]),
        Exhibit::Curves(VOTES, &[VOXNET_STUDY, GAMMA_50]),
        Exhibit::Filters(FROM_VOXNET),
    ],
    claims: &[
        (
            "The orientation loss helps on ModelNet10",
            Beats(M10_ORION, M10_CONTROL),
        ),
        (
            "The orientation loss helps on ModelNet40",
            Beats(M40_ORION, M40_CONTROL),
        ),
        (
            "The orientation loss helps on Sydney",
            Beats(SYDNEY_ORION, SYDNEY_CONTROL),
        ),
        (
            "γ = 0.25 beats no orientation loss",
            Beats(GAMMA_25, GAMMA_0),
        ),
        (
            "γ = 0.5 beats no orientation loss",
            Beats(GAMMA_50, GAMMA_0),
        ),
        (
            "γ = 0.75 beats no orientation loss",
            Beats(GAMMA_75, GAMMA_0),
        ),
        ("The exact γ does not matter", Matches(GAMMA_75, GAMMA_25)),
        (
            "Binary and continuous grids do equally well",
            Matches(CONTINUOUS, GAMMA_50),
        ),
        ("Voting beats a single pass", VotingHelps(GAMMA_50)),
        (
            "ORION gives different rotations to different filters",
            FiltersSpread(FROM_VOXNET),
        ),
    ],
};
