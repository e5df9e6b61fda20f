//! A cloud 5,000 km away, in double precision, is described as it is at the origin.

use gestalt3d_descriptors::{esf, pair_features, saliency, sample_patches, shot};
use gestalt3d_geometry::{
    Cloud, Facing, Point, VoxelSettings, estimate_normals, local_frames, voxelize,
};
use nalgebra::{Point3, Vector3};

use crate::clouds::lump;
use crate::esf::distance;
use crate::shot::cosine;

fn far([x, y, z]: Point) -> Point3<f64> {
    Point3::new(x, y, z).cast() + Vector3::new(5e6, -5e6, 300.0)
}

fn assert_close(a: &[f32], b: &[f32], tolerance: f32) {
    assert!(a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < tolerance));
}

#[test]
fn map_coordinates_give_the_same_descriptors() {
    let (near, sensor) = (lump(3000, 1), [0.1, 0.2, 0.0]);
    let map: Vec<_> = near.iter().copied().map(far).collect();

    let normals = estimate_normals(&near, 10, Facing::Toward(sensor)).unwrap();
    let map_normals = estimate_normals(&map, 10, Facing::Toward(far(sensor))).unwrap();
    assert_close(normals.as_flattened(), map_normals.as_flattened(), 1e-4);
    let cloud = Cloud::new(&map).unwrap().with_viewpoint(far(sensor).into());
    assert_eq!(
        estimate_normals(cloud.points(), 10, Facing::Toward(cloud.local_viewpoint())).unwrap(),
        map_normals
    );

    let frames = [
        local_frames(&near, &near[..99], 0.3),
        local_frames(&map, &map[..99], 0.3),
    ];
    let [a, b] = frames.map(|frames| frames.unwrap().into_flattened().into_flattened());
    assert_close(&a, &b, 1e-4);

    let directions: Vec<Vector3<f64>> = map_normals
        .iter()
        .map(|&n| Vector3::from(n).cast())
        .collect();
    let [a, b] = [
        shot(&near, &normals, &near[..99], 0.3),
        shot(&map, &directions, &map[..99], 0.3),
    ]
    .map(Result::unwrap);
    assert!(a.iter().zip(&b).all(|(a, b)| cosine(a, b) > 0.9999));

    assert!(distance(&esf(&near, 1).unwrap(), &esf(&map, 1).unwrap()) < 0.002);

    let [a, b] = [
        pair_features(&near, &normals, 500, 1),
        pair_features(&map, &directions, 500, 1),
    ]
    .map(Result::unwrap);
    assert_close(a.as_flattened(), b.as_flattened(), 1e-3);

    let weights = saliency(&near, &normals, 9).unwrap();
    assert_close(&weights, &saliency(&map, &directions, 9).unwrap(), 1e-5);
    let [a, b] = [
        sample_patches(&near, &weights, 20, 32, 1),
        sample_patches(&map, &weights, 20, 32, 1),
    ]
    .map(Result::unwrap);
    assert_close(a.points.as_flattened(), b.points.as_flattened(), 1e-4);

    assert!(
        voxelize(&near, &VoxelSettings::default()) == voxelize(&map, &VoxelSettings::default())
    );
}
