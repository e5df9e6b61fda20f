use std::collections::HashSet;

use gestalt3d_geometry::{Cell, OccupancyGrid, Trace};

use crate::clouds::*;

#[test]
fn cells_are_those_within_one_of_a_point() {
    let points = lump(300, 1);
    let grid = on_every_path(|| OccupancyGrid::new(&points).unwrap());
    let sphere = grid.sphere();
    let mut expected = HashSet::new();
    for &point in &points {
        let home =
            minus(point, sphere.center).map(|x| ((x / sphere.radius * 32.0 + 32.0) as i32).min(63));
        assert_eq!(grid.cell(point).coordinates().map(i32::from), home);
        expected.extend((0..27).map(|i| {
            [
                home[0] + i / 9 - 1,
                home[1] + i / 3 % 3 - 1,
                home[2] + i % 3 - 1,
            ]
        }));
    }
    for at in (0..1 << 18).map(|i| [i >> 12, i >> 6 & 63, i & 63]) {
        assert_eq!(
            grid.is_occupied(Cell::new(at.map(|x| x as u8))),
            expected.contains(&at),
            "{at:?}"
        );
    }
}

/// Bresenham's algorithm with its usual error terms.
fn plain_trace(grid: &OccupancyGrid, [from, to]: [Cell; 2]) -> Trace {
    let (mut at, to) = (
        from.coordinates().map(i32::from),
        to.coordinates().map(i32::from),
    );
    let delta = [0, 1, 2].map(|axis| to[axis] - at[axis]);
    let length = delta.iter().map(|d| d.abs()).max().unwrap().max(1);
    let mut errors = [-length; 3];
    let mut hits = 0;
    for _ in 0..length {
        hits += u8::from(grid.is_occupied(Cell::new(at.map(|x| x as u8))));
        for axis in 0..3 {
            errors[axis] += 2 * delta[axis].abs();
            if errors[axis] > 0 {
                at[axis] += delta[axis].signum();
                errors[axis] -= 2 * length;
            }
        }
    }
    Trace {
        length: length as u8,
        hits,
    }
}

#[test]
fn traces_match_plain_bresenham() {
    let grid = OccupancyGrid::new(&cube(1500, 2)).unwrap();
    let cells: Vec<_> = cube(20_002, 3)
        .iter()
        .map(|p| Cell::new(p.map(|x| (32.0 * x + 32.0) as u8)))
        .collect();
    let mut lines = cells.as_chunks::<2>().0.to_vec();
    let (low, high) = (Cell::new([0; 3]), Cell::new([63; 3]));
    lines.extend([[low, high], [high, low], [high, high], [cells[0], cells[0]]]);
    let traces = on_every_path(|| grid.trace(&lines));
    assert!(
        traces
            .into_iter()
            .eq(lines.iter().map(|&line| plain_trace(&grid, line)))
    );
    assert_eq!(grid.trace(&[]), []);
}

#[test]
fn a_line_between_two_points_meets_only_its_ends() {
    let points = [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]];
    let grid = OccupancyGrid::new(&points).unwrap();
    // Cells 0, 1 and 62 are marked, and 63 is left out.
    assert_eq!(
        grid.trace(&[points.map(|point| grid.cell(point))]),
        [Trace {
            length: 63,
            hits: 3
        }]
    );
}
