//! The tables of what the `gestalt3d` command ships: its detector and its classifiers.

use super::table::{
    Curve, Exhibit, Part, Table,
    Test::{Beats, Matches},
    run,
};

const RECALL: Curve = Curve {
    key: "recall",
    axis: "Recall (%)",
    unit: "%",
    doubling: false,
};
const VIEWS: Curve = Curve {
    key: "views",
    axis: "Views, joined by their mean",
    unit: " views",
    doubling: true,
};
const VIEWS_BY_MAXIMUM: Curve = Curve {
    key: "views_by_maximum",
    axis: "Views, joined by their maximum",
    ..VIEWS
};

const VOXNET: &str = "kitti/voxnet";
const SEARCH: &str = "kitti/orion.search";
const PLAIN: &str = "kitti/orion.plain";
const HIGHER: &str = "kitti/orion.higher-gamma";
const REFINED: &str = "kitti/orion";
const FURNITURE: &str = "modelnet10-views/patch-graph.bundled";

pub const KITTI: Table = Table {
    name: "kitti",
    title: "ORION, figure 5: finding cars",
    about: "Bird's-eye average precision of moderate cars at 0.5 overlap, on the val drives of our 173 frames of KITTI. \
        This subset cannot be compared with published AP, and the paper gives only curves. Intervals come from \
        resampling frames. Times are CPU milliseconds for a scan cut to the camera's view.",
    parts: &[Part {
        heading: "KITTI subset, val",
        also: &[
            "birds_eye_at_0.7",
            "3d_at_0.5",
            "image_at_0.5",
            "heading_similarity",
            "ms_scoring",
            "ms_a_scan",
            "found_again",
        ],
        rows: &[
            run(VOXNET).called("VoxNet over 18 rotations"),
            run(SEARCH).called("ORION over 18 rotations"),
            run(PLAIN).called("ORION with its own heading"),
            run(HIGHER).called("That with γ = 0.75"),
            run(REFINED).called("Own heading, then refined: `detect`"),
        ],
    }],
    exhibits: &[
        Exhibit::Precision(RECALL, &[VOXNET, SEARCH, PLAIN, HIGHER, REFINED]),
        Exhibit::Scores(
            "`detect` at its default least score",
            REFINED,
            &["precision", "recall"],
        ),
    ],
    claims: &[
        (
            "ORION is a better detector than VoxNet",
            Beats(SEARCH, VOXNET),
        ),
        (
            "Its own heading does as well as the search",
            Matches(PLAIN, SEARCH),
        ),
        ("A higher γ helps", Beats(HIGHER, PLAIN)),
        ("Refining helps", Beats(REFINED, PLAIN)),
    ],
};

pub const BUNDLED: Table = Table {
    name: "bundled",
    title: "The bundled models",
    about: "Scored through the classifier that `gestalt3d classify` uses, where `unknown` and no label count as wrong. \
        `nearest class` ignores `unknown`. The calibration error is in percent, over 15 bins.",
    parts: &[
        Part {
            heading: "One object",
            also: &[
                "nearest_class",
                "unknown",
                "calibration_error",
                "whole",
                "without_intensity",
                "heading_within_15_degrees",
            ],
            rows: &[
                run("modelnet40/patch-graph.bundled")
                    .called("`modelnet40`, at any pose, place and unit"),
                run(FURNITURE).called("`furniture`, on one simulated view"),
                run("sydney/patch-graph.bundled").called("`street`, across Sydney's folds"),
                run("modelnet10/orion.bundled").called("`orion`"),
            ],
        },
        Part {
            heading: "Ten ModelNet40 classes withheld from training",
            also: &[
                "calibration_error",
                "auroc",
                "known_called_unknown",
                "unseen_called_unknown",
            ],
            rows: &[run("modelnet40/patch-graph.unseen").called("`teach`, 10 examples a class")],
        },
    ],
    exhibits: &[
        Exhibit::Curves(VIEWS, &[FURNITURE]),
        Exhibit::Curves(VIEWS_BY_MAXIMUM, &[FURNITURE]),
        Exhibit::Scores(
            "`furniture` on rendered scenes of ModelNet10's test meshes",
            FURNITURE,
            &["one_cluster", "named_in_scenes", "named_if_cut_perfectly"],
        ),
        Exhibit::Scores(
            "`street` on KITTI's val scans",
            "sydney/patch-graph.bundled",
            &[
                "kitti_cars_cut_out",
                "kitti_cars_named",
                "kitti_cars_precision",
                "kitti_pedestrians_cut_out",
                "kitti_pedestrians_named",
                "kitti_pedestrians_precision",
            ],
        ),
    ],
    claims: &[],
};
