use gestalt3d_geometry::{NeighborSearch, Point, nearest_neighbors};

use crate::clouds::*;

/// Clouds that trouble trees: ties, repeats, outliers, and sizes around a leaf's and a node's.
fn awkward_clouds() -> Vec<Vec<Point>> {
    let mut clouds = vec![
        lattice(25),
        line(300),
        vec![[1.0; 3]; 100],
        cube(40, 3).repeat(12),
    ];
    clouds.push([lump(500, 4), vec![[1e9, 0.0, 0.0], [-1e14, 3.0, 1e14]]].concat());
    clouds.push(cube(600, 5).iter().map(|p| p.map(|x| x.powi(9))).collect());
    clouds.extend([1, 2, 15, 16, 17, 33, 256, 257, 4200].map(|count| cube(count, 6)));
    clouds
}

#[test]
fn batched_search_matches_brute_force() {
    for points in awkward_clouds() {
        for k in [1, 10, 37] {
            let rows = on_every_path(|| nearest_neighbors(&points, k).unwrap());
            let width = k.min(points.len());
            assert_eq!(rows.len(), width * points.len());
            for (row, &center) in rows
                .chunks(width)
                .zip(&points)
                .step_by(1 + points.len() / 300)
            {
                let distance = |i: usize| distance_squared(points[i], center).to_bits();
                let mut found: Vec<_> = row.iter().map(|&i| (distance(i as usize), i)).collect();
                found.sort_unstable();
                found.dedup();
                let expected = by_distance(&points, center)
                    .into_iter()
                    .take(k)
                    .map(distance);
                assert!(
                    found.iter().map(|found| found.0).eq(expected),
                    "{} points, k = {k}",
                    points.len()
                );
            }
        }
    }
}

#[test]
fn rows_keep_their_order_in_a_cloud_of_several_rounds() {
    let points = line(300_000);
    let rows = nearest_neighbors(&points, 1).unwrap();
    assert!(rows.into_iter().eq(0..300_000));
}

#[test]
fn limits_are_refused() {
    assert!(nearest_neighbors(&cube(9, 1), 0).is_err());
    assert!(nearest_neighbors(&line(3_000_000), 1024).is_err());
    assert!(nearest_neighbors(&cube(9, 1), usize::MAX).is_err());
    assert_eq!(nearest_neighbors(&cube(0, 1), 3), Ok(vec![]));
}

#[test]
fn single_queries_match_brute_force() {
    for points in awkward_clouds() {
        let search = NeighborSearch::new(&points).unwrap();
        for query in cube(5, 7).into_iter().chain([points[0]]) {
            let distance = |i: usize| distance_squared(points[i], query);
            let nearest = search
                .nearest(query, 12)
                .into_iter()
                .map(|found| distance(found.index));
            for (found, expected) in nearest.zip(by_distance(&points, query)) {
                assert!(found <= 1.000_001 * distance(expected));
            }
            assert_eq!(search.nearest(query, usize::MAX).len(), points.len());
            let mut within: Vec<_> = search
                .within(query, 0.7)
                .iter()
                .map(|found| found.index)
                .collect();
            within.sort_unstable();
            assert!(
                within
                    .into_iter()
                    .eq((0..points.len()).filter(|&i| distance(i) <= 0.49))
            );
        }
        assert_eq!(search.nearest([f32::NAN; 3], 1), []);
        assert_eq!(search.within(points[0], -1.0), []);
    }
    let empty = NeighborSearch::new(&[]).unwrap();
    assert_eq!(
        (empty.nearest([0.0; 3], 1), empty.within([0.0; 3], 1.0)),
        (vec![], vec![])
    );
}
