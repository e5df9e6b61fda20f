//! The tables of our own model, patch-graph.

use super::table::{Part, Standing, Table, Test::Beats, run};
use crate::catalog::named::*;

pub const BEYOND: Table = Table {
    name: "beyond",
    title: "patch-graph beside both papers",
    standing: Standing::Ours,
    about: "Our own model, in single passes. At any pose every object is turned at random, and the paper's figure \
        is that of the rotation-invariant network. Upright, it is ORION's. `unchanged` is the share of objects that \
        keep their label when they are turned, moved and rescaled. `patch-graph.worn` was trained on damaged objects, and \
        `patch-graph.large` has more patches and wider layers. The upright network for ModelNet40 is as large.",
    parts: &[
        Part {
            heading: "Any pose",
            also: &["voted", "unchanged"],
            rows: &[
                run(M40_PATCH_GRAPH).called("ModelNet40").paper(83.0),
                run(M40_LARGE).called("ModelNet40, large").paper(83.0),
                run(M10_PATCH_GRAPH).called("ModelNet10").paper(86.3),
                run(M10_WORN).called("ModelNet10, worn").paper(86.3),
            ],
        },
        Part {
            heading: "Upright",
            also: &["voted", "fold_0"],
            rows: &[
                run(M40_UPRIGHT)
                    .called("ModelNet40, at any heading")
                    .paper(89.7),
                run(SYDNEY_PATCH_GRAPH)
                    .called("Sydney, weighted F1")
                    .paper(77.8),
                run(VIEWS_PATCH_GRAPH).called("Simulated views"),
            ],
        },
    ],
    exhibits: &[],
    claims: &[
        (
            "patch-graph beats our `learned` on ModelNet40",
            Beats(M40_PATCH_GRAPH, M40_LEARNED),
        ),
        (
            "patch-graph at any pose beats our upright `orion` on ModelNet40",
            Beats(M40_PATCH_GRAPH, M40_ORION),
        ),
        (
            "patch-graph beats our `orion` on Sydney",
            Beats(SYDNEY_PATCH_GRAPH, SYDNEY_ORION),
        ),
        (
            "patch-graph beats our `orion` on single views",
            Beats(VIEWS_PATCH_GRAPH, VIEWS_ORION),
        ),
    ],
};

pub const ABLATIONS: Table = Table {
    name: "ablations",
    title: "What each of patch-graph's ideas earns",
    standing: Standing::OurStudy,
    about: "Short studies on ModelNet40, scored on validation objects cut from its training set.",
    parts: &[Part {
        heading: "ModelNet40, validation",
        also: &["class_mean"],
        rows: &[
            run(WHOLE).called("The whole model"),
            run(NO_GRAPH).called("Patches pooled without edges between them"),
            run(NO_ANGLES).called("Edges without the normals' angles"),
            run(NO_AXES).called("Edges without the principal axes"),
            run(ADAMW).called("AdamW in place of Muon"),
        ],
    }],
    exhibits: &[],
    claims: &[
        ("Edges between patches help", Beats(WHOLE, NO_GRAPH)),
        ("The normals' angles help", Beats(WHOLE, NO_ANGLES)),
        ("The principal axes help", Beats(WHOLE, NO_AXES)),
        ("Muon helps patch-graph", Beats(WHOLE, ADAMW)),
    ],
};
