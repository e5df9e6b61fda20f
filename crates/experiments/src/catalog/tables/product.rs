//! The tables of what the `gestalt3d` command ships: its detector and its classifiers.

use super::table::{
    Curve, Exhibit, Part, Standing, Table,
    Test::{Beats, Matches},
    run,
};
use crate::catalog::named::*;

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

pub const KITTI: Table = Table {
    name: "kitti",
    title: "ORION, figure 5: finding cars",
    standing: Standing::PaperStudy,
    about: "Bird's-eye average precision of moderate cars at 0.5 overlap, on the val drives of our 173 frames of KITTI. \
        This subset cannot be compared with published AP, and the paper gives only curves. Intervals come from \
        resampling frames, and two rows are compared on the same resamples. Times are CPU milliseconds for a scan cut to the camera's view.",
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
            run(KITTI_VOXNET).called("VoxNet over 18 rotations"),
            run(KITTI_SEARCH).called("ORION over 18 rotations"),
            run(KITTI_PLAIN).called("ORION with its own heading"),
            run(KITTI_HIGHER_GAMMA).called("That with γ = 0.75"),
            run(CARS).called("Own heading, then refined: `detect`"),
        ],
    }],
    exhibits: &[
        Exhibit::Precision(
            RECALL,
            &[
                KITTI_VOXNET,
                KITTI_SEARCH,
                KITTI_PLAIN,
                KITTI_HIGHER_GAMMA,
                CARS,
            ],
        ),
        Exhibit::Scores(
            "`detect` at its default least score",
            CARS,
            &["precision", "recall"],
        ),
        Exhibit::Scans(CARS),
    ],
    claims: &[
        (
            "ORION is a better detector than VoxNet",
            Beats(KITTI_SEARCH, KITTI_VOXNET),
        ),
        (
            "The detector's own heading does as well as a search",
            Matches(KITTI_PLAIN, KITTI_SEARCH),
        ),
        (
            "A higher γ helps the detector",
            Beats(KITTI_HIGHER_GAMMA, KITTI_PLAIN),
        ),
        ("Refining its boxes helps", Beats(CARS, KITTI_PLAIN)),
    ],
};

const NON_OBJECTS: &[&str] = &[
    "noise_rejected",
    "planes_rejected",
    "walls_rejected",
    "roads_rejected",
    "fragments_rejected",
    "merged_rejected",
];
const REGIONS: &[&str] = &[
    "regions",
    "regions_nearest_class",
    "regions_calibration_error",
    "regions_without_vertical",
    "regions_without_vertical_calibration_error",
    "regions_without_cues",
    "regions_without_cues_calibration_error",
];

pub const BUNDLED: Table = Table {
    name: "bundled",
    title: "The bundled models",
    standing: Standing::OurStudy,
    about: "Scored through the classifier that `gestalt3d classify` uses, where `unknown` and no label count as wrong. \
        `nearest class` ignores `unknown`. The calibration error is in percent, over 15 bins. `non objects rejected` is the mean \
        over six kinds, with 200 of each: walls and roads are real, from test frames, and the rest are generated as in training, \
        with other seeds and from test objects.",
    parts: &[
        Part {
            heading: "One object",
            also: &[
                "nearest_class",
                "nearest_class_with_vertical",
                "unknown",
                "calibration_error",
                "non_objects_rejected",
                "whole",
                "without_intensity",
                "heading_within_15_degrees",
            ],
            rows: &[
                run(EVERYDAY).called("`everyday`, on ModelNet40 at any pose, place and unit"),
                run(BUNDLED_MODELNET40).called("`modelnet40`, the same"),
                run(FURNITURE).called("`furniture`, on one simulated view"),
                run(STREET).called("`street`, across Sydney's folds"),
                run(BUNDLED_ORION).called("`orion`"),
            ],
        },
        Part {
            heading: "The networks that they start from, which have not trained on non-objects",
            also: &["nearest_class", "unknown"],
            rows: &[
                run(MODELNET40_BASE).called("For `everyday` and `modelnet40`"),
                run(FURNITURE_BASE).called("For `furniture`"),
            ],
        },
        Part {
            heading: "Ten ModelNet40 classes withheld from training",
            also: &[
                "calibration_error",
                "auroc",
                "known_called_unknown",
                "unseen_called_unknown",
                "taught_known_called_unknown",
                "taught_unseen_called_unknown",
            ],
            rows: &[run(UNSEEN).called("`teach`, 10 examples a class")],
        },
    ],
    exhibits: &[
        Exhibit::Scores(
            "`everyday` on the real furniture of NYUv2's test frames",
            EVERYDAY,
            REGIONS,
        ),
        Exhibit::Scores("`furniture` on the same", FURNITURE, REGIONS),
        Exhibit::Scores(
            "`everyday` on YCB-Video's real objects, as it is and taught from their 12 meshes",
            EVERYDAY,
            &["ycb_video_named", "ycb_video_taught"],
        ),
        Exhibit::Scores("`everyday` on non-objects", EVERYDAY, NON_OBJECTS),
        Exhibit::Scores(
            "`modelnet40` on non-objects",
            BUNDLED_MODELNET40,
            NON_OBJECTS,
        ),
        Exhibit::Scores("`furniture` on non-objects", FURNITURE, NON_OBJECTS),
        Exhibit::Scores("`street` on non-objects", STREET, NON_OBJECTS),
        Exhibit::Scores("`orion` on non-objects", BUNDLED_ORION, NON_OBJECTS),
        Exhibit::Curves(VIEWS, &[FURNITURE]),
        Exhibit::Curves(VIEWS_BY_MAXIMUM, &[FURNITURE]),
        Exhibit::Scores(
            "`furniture` on rendered scenes of ModelNet10's test meshes",
            FURNITURE,
            &["one_cluster", "named_in_scenes", "named_if_cut_perfectly"],
        ),
        Exhibit::Scores(
            "`street` on KITTI's val scans",
            STREET,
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
