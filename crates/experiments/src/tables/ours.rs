//! The tables of our own model, patch-graph.

use super::table::{Curve, Part, Table, Test::Beats, run};

pub const OUTLIERS: Curve = Curve {
    key: "outliers",
    axis: "Outliers (%)",
    unit: "%",
    doubling: false,
};
pub const SCAN_LINES: Curve = Curve {
    key: "scan_lines",
    axis: "Scan lines",
    unit: " lines",
    doubling: true,
};

pub const CLEAN: &str = "modelnet10/patch-graph";
pub const WORN: &str = "modelnet10/patch-graph.worn";

pub const BEYOND: Table = Table {
    name: "beyond",
    title: "patch-graph beside both papers",
    about: "Our own model, in single passes. On ModelNet every object is at a random 3D pose, and the paper's figure \
        is that of its rotation-invariant network. On Sydney it is ORION's. `unchanged` is the share of objects that \
        keep their label when they are turned, moved and rescaled. `patch-graph.worn` was trained on damaged objects, and \
        `patch-graph.long` for longer on harder samples.",
    parts: &[
        Part {
            heading: "Any pose",
            also: &["voted", "unchanged"],
            rows: &[
                run("modelnet40/patch-graph")
                    .called("ModelNet40")
                    .paper(83.0),
                run("modelnet40/patch-graph.long")
                    .called("ModelNet40, long")
                    .paper(83.0),
                run(CLEAN).called("ModelNet10").paper(86.3),
                run("modelnet10/patch-graph.long")
                    .called("ModelNet10, long")
                    .paper(86.3),
                run(WORN).called("ModelNet10, worn").paper(86.3),
            ],
        },
        Part {
            heading: "Upright",
            also: &["voted", "fold_0"],
            rows: &[
                run("sydney/patch-graph")
                    .called("Sydney, weighted F1")
                    .paper(77.8),
                run("modelnet10-views/patch-graph").called("Simulated views"),
            ],
        },
    ],
    exhibits: &[],
    claims: &[
        (
            "patch-graph beats our `learned` on ModelNet40",
            Beats("modelnet40/patch-graph", "modelnet40/learned"),
        ),
        (
            "patch-graph at any pose beats our upright `orion` on ModelNet40",
            Beats("modelnet40/patch-graph", "modelnet40/orion"),
        ),
        (
            "patch-graph beats our `orion` on Sydney",
            Beats("sydney/patch-graph", "sydney/orion"),
        ),
        (
            "patch-graph beats our `orion` on single views",
            Beats("modelnet10-views/patch-graph", "modelnet10-views/orion"),
        ),
    ],
};

const WHOLE: &str = "modelnet40/patch-graph.whole";

pub const ABLATIONS: Table = Table {
    name: "ablations",
    title: "What each of patch-graph's ideas earns",
    about: "Short studies on ModelNet40, scored on validation objects cut from its training set.",
    parts: &[Part {
        heading: "ModelNet40, validation",
        also: &["class_mean"],
        rows: &[
            run(WHOLE).called("The whole model"),
            run("modelnet40/patch-graph.no-graph")
                .called("Patches pooled without edges between them"),
            run("modelnet40/patch-graph.no-angles").called("Edges without the normals' angles"),
            run("modelnet40/patch-graph.no-axes").called("Edges without the principal axes"),
            run("modelnet40/patch-graph.adamw").called("AdamW in place of Muon"),
        ],
    }],
    exhibits: &[],
    claims: &[
        (
            "Edges between patches help",
            Beats(WHOLE, "modelnet40/patch-graph.no-graph"),
        ),
        (
            "The normals' angles help",
            Beats(WHOLE, "modelnet40/patch-graph.no-angles"),
        ),
        (
            "The principal axes help",
            Beats(WHOLE, "modelnet40/patch-graph.no-axes"),
        ),
        ("Muon helps", Beats(WHOLE, "modelnet40/patch-graph.adamw")),
    ],
};
