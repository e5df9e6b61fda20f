use gestalt3d_geometry::{Error, Point, VoxelSettings, random_rotation, transform, voxelize};

use crate::clouds::*;

fn occupied(points: &[Point], settings: VoxelSettings) -> Vec<([usize; 3], u8)> {
    let grid = on_every_path(|| voxelize(points, &settings).unwrap());
    let cells = grid.cells().iter().enumerate().filter(|cell| *cell.1 > 0);
    cells
        .map(|(i, &value)| ([i / 1024, i / 32 % 32, i % 32], value))
        .collect()
}

#[test]
fn the_longest_side_spans_28_cells() {
    let points = [[0.0, 0.0, 0.0], [28.0, 7.0, 3.0]];
    let settings = VoxelSettings::default();
    assert_eq!(
        occupied(&points, settings),
        [([2, 12, 14], 255), ([29, 19, 17], 255)]
    );
    let shifted = VoxelSettings {
        shift: [2, -2, 1],
        ..settings
    };
    assert_eq!(
        occupied(&points, shifted),
        [([4, 10, 15], 255), ([31, 17, 18], 255)]
    );
}

#[test]
fn continuous_cells_are_graded_against_the_mean() {
    let points = [vec![[0.0; 3]; 1], vec![[14.5; 3]; 2], vec![[28.0; 3]; 9]].concat();
    let settings = VoxelSettings {
        continuous: true,
        ..Default::default()
    };
    // The mean is 4 points, so 8 fill a cell.
    assert_eq!(
        occupied(&points, settings),
        [([2; 3], 32), ([16; 3], 64), ([29; 3], 255)]
    );
}

#[test]
fn grids_match_a_plain_twin() {
    let (points, matrix) = (lump(1003, 1), random_rotation(2));
    let turned = transform(&points, matrix);
    let end = |pick: fn(f32, f32) -> f32| {
        [0, 1, 2].map(|axis| turned.iter().map(|p| p[axis]).reduce(pick).unwrap())
    };
    let (low, high) = (end(f32::min), end(f32::max));
    let longest = minus(high, low).into_iter().fold(0.0, f32::max);
    let cell = |p: &Point| {
        [0, 1, 2].map(|a| {
            ((16.0 + (p[a] - (low[a] + high[a]) / 2.0) / longest * 28.0) as usize).clamp(2, 29)
        })
    };
    let expected: std::collections::BTreeSet<_> = turned.iter().map(cell).collect();
    let found = occupied(
        &points,
        VoxelSettings {
            matrix,
            ..Default::default()
        },
    );
    assert!(found.into_iter().map(|cell| cell.0).eq(expected));
}

#[test]
fn bad_input_is_refused() {
    let settings = VoxelSettings::default();
    assert_eq!(voxelize(&cube(0, 1), &settings), Err(Error::NoExtent));
    assert_eq!(voxelize(&[[1.0; 3]; 40], &settings), Err(Error::NoExtent));
    assert_eq!(
        voxelize(&[[f32::NAN; 3]], &settings),
        Err(Error::NonFinite { index: 0 })
    );
    let matrix = [[f32::NAN; 3]; 3];
    for bad in [
        VoxelSettings {
            shift: [0, 3, 0],
            ..settings
        },
        VoxelSettings { matrix, ..settings },
    ] {
        assert!(matches!(
            voxelize(&cube(9, 1), &bad),
            Err(Error::Setting { .. })
        ));
    }
}

#[test]
fn other_fits_keep_their_scale_and_leave_out_what_does_not_fit() {
    use gestalt3d_geometry::{Fit, voxelize_fitted};
    let points = [-5.0_f32, -1.1, 0.3, 5.0].map(|z| [0.0, 0.0, z]);
    let column = |fit, up| {
        let settings = VoxelSettings {
            shift: [0, 0, up],
            ..VoxelSettings::default()
        };
        let grid = voxelize_fitted(&points, &settings, fit).unwrap();
        let full = grid.cells().iter().enumerate().filter(|(_, c)| **c > 0);
        Vec::from_iter(full.map(|(index, _)| index - (16 * 32 + 16) * 32))
    };
    assert_eq!(column(Fit::Cell(0.2), 0), [10, 17]);
    assert_eq!(column(Fit::Span(32.0), 0), [0, 12, 16, 31]);
    assert_eq!(column(Fit::Span(32.0), -1), [11, 15, 31]);
    assert!(voxelize_fitted(&points, &VoxelSettings::default(), Fit::Cell(0.0)).is_err());
}
