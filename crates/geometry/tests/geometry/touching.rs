//! Rendered scenes of things that touch, hide each other, or stand on several supports.

use std::f32::consts::TAU;

use gestalt3d_geometry::{
    Camera, Cloud, DepthImage, Mesh, Placement, Point, Scene, Segmenter, random_rotation,
    rotation_about_z, transform,
};

/// A thing's meshes. A scene's first thing is what must be no object.
type Thing = Vec<Mesh>;

/// A profile of radii and heights, swept about a plumb line through `foot` in so many steps.
fn swept(profile: &[[f32; 2]], steps: u32, shape: impl Fn(Point) -> Point, foot: Point) -> Mesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (&[radius, z], ring) in profile.iter().zip(0..) {
        for step in 0..steps {
            let (sin, cos) = (TAU * (step as f32 + 0.5) / steps as f32).sin_cos();
            let own = shape([radius * cos, radius * sin, z]);
            vertices.push([0, 1, 2].map(|i| foot[i] + own[i]));
            let [a, b] = [step, (step + 1) % steps].map(|step| ring * steps + step);
            if ring > 0 {
                triangles.extend([[a - steps, b - steps, b], [a - steps, b, a]]);
            }
        }
    }
    Mesh::new(&vertices, triangles).unwrap()
}

fn round(profile: &[[f32; 2]], foot: Point) -> Mesh {
    swept(profile, 32, |point| point, foot)
}

fn block(foot: Point, size: Point, yaw: f32) -> Mesh {
    let corner = 0.5_f32.sqrt();
    let shape = |point: Point| {
        transform(
            &[[0, 1, 2].map(|i| point[i] * size[i])],
            rotation_about_z(yaw),
        )[0]
    };
    swept(
        &[[0.0, 0.0], [corner, 0.0], [corner, 1.0], [0.0, 1.0]],
        4,
        shape,
        foot,
    )
}

fn can(foot: Point, height: f32) -> Thing {
    vec![round(&[[0.04, 0.0], [0.04, height], [0.0, height]], foot)]
}

fn mug([x, y, z]: Point) -> Thing {
    let bars = [
        (0.06, 0.02, 0.035, 0.01),
        (0.06, 0.07, 0.035, 0.01),
        (0.075, 0.02, 0.01, 0.06),
    ];
    let handle = bars
        .map(|(out, up, length, height)| block([x + out, y, z + up], [length, 0.014, height], 0.0));
    let body = round(
        &[
            [0.045, 0.0],
            [0.045, 0.1],
            [0.04, 0.1],
            [0.04, 0.005],
            [0.0, 0.005],
        ],
        [x, y, z],
    );
    [&handle[..], &[body]].concat()
}

fn bowl(foot: Point) -> Thing {
    vec![round(
        &[
            [0.0, 0.012],
            [0.04, 0.014],
            [0.07, 0.035],
            [0.085, 0.07],
            [0.09, 0.07],
            [0.075, 0.03],
            [0.04, 0.0],
        ],
        foot,
    )]
}

fn floor() -> Thing {
    vec![block([0.0, 0.0, -0.1], [4.0, 4.0, 0.1], 0.0)]
}

fn on_legs([length, width, height]: Point) -> Thing {
    let corners = [[-0.45, -0.42], [-0.45, 0.42], [0.45, -0.42], [0.45, 0.42]];
    let legs = corners.map(|[x, y]| {
        block(
            [x * length, y * width, 0.0],
            [0.04, 0.04, height - 0.03],
            0.0,
        )
    });
    [
        &legs[..],
        &[block([0.0, 0.0, height - 0.03], [length, width, 0.03], 0.0)],
    ]
    .concat()
}

/// What a camera sees, in the scene's frame, and the number of each point's thing.
struct View {
    cloud: Cloud,
    owners: Vec<u32>,
}

fn view(things: &[Thing], eye: [f64; 3], target: [f64; 3]) -> View {
    let mut image = DepthImage::new(Camera::KINECT.looking(eye, target).unwrap()).unwrap();
    for (thing, label) in things.iter().zip(0..) {
        for mesh in thing {
            image.draw(mesh, &Placement::IDENTITY, label).unwrap();
        }
    }
    image.add_noise(0.001, 0).unwrap();
    View {
        cloud: image.cloud().unwrap(),
        owners: image.hits().map(|hit| hit.label).collect(),
    }
}

impl View {
    fn cut(&self) -> Scene {
        Segmenter::default().segment(&self.cloud).unwrap()
    }

    /// Each thing is one object, and nothing else is.
    #[track_caller]
    fn assert_found_in(&self, scene: &Scene) {
        let things = *self.owners.iter().max().unwrap();
        let matches = Vec::from_iter((1..=things).map(|thing| {
            let size = self.owners.iter().filter(|&&owner| owner == thing).count();
            let overlaps = scene.objects.iter().map(|object| {
                let shared = object
                    .indices
                    .iter()
                    .filter(|&&i| self.owners[i as usize] == thing);
                2.0 * shared.count() as f32 / (size + object.indices.len()) as f32
            });
            overlaps.fold(0.0, f32::max)
        }));
        let sizes = Vec::from_iter(scene.objects.iter().map(|object| object.indices.len()));
        assert!(
            matches.iter().all(|&f| f > 0.8) && sizes.len() == matches.len(),
            "{matches:?} {sizes:?}"
        );
    }
}

/// A stack of three, a can against it, and a carton whose middle is hidden by another.
fn pile() -> View {
    let things = [
        floor(),
        vec![block([-0.15, 0.0, 0.0], [0.24, 0.18, 0.05], 0.3)],
        vec![block([-0.15, 0.0, 0.05], [0.16, 0.11, 0.04], -0.2)],
        can([-0.15, 0.0, 0.09], 0.08),
        can([0.0, -0.02, 0.0], 0.14),
        vec![block([0.2, 0.14, 0.0], [0.24, 0.05, 0.1], 0.0)],
        vec![block([0.17, 0.02, 0.0], [0.06, 0.1, 0.24], 0.0)],
    ];
    view(&things, [0.0, -0.65, 0.55], [0.0, 0.0, 0.05])
}

#[test]
fn stacked_touching_and_hidden_things_come_apart_in_any_frame_unit_and_order() {
    let pile = pile();
    let scene = pile.cut();
    pile.assert_found_in(&scene);
    assert!(scene.objects.iter().all(|object| object.is_small));

    // These clouds do not say where the camera was.
    for (seed, unit) in [(0, 1.0), (1, 100.0), (2, 1000.0)] {
        let order = (0..pile.owners.len()).map(|i| i * 1_000_003 % pile.owners.len());
        let (points, owners): (Vec<_>, _) = order
            .map(|i| (pile.cloud.points()[i], pile.owners[i]))
            .unzip();
        let turn = random_rotation(seed).map(|row| row.map(|x| x * unit));
        let moved = View {
            cloud: Cloud::from_points(transform(&points, turn)).unwrap(),
            owners,
        };
        moved.assert_found_in(&moved.cut());
    }
}

#[test]
fn touching_things_can_be_kept_together() {
    let (pile, mut segmenter) = (pile(), Segmenter::default());
    segmenter.keep_touching = true;
    let mask = segmenter
        .segment(&pile.cloud)
        .unwrap()
        .mask(pile.owners.len());
    let stack = mask
        .iter()
        .zip(&pile.owners)
        .filter(|&(&number, owner)| number > 0 && (1..=4).contains(owner));
    assert!(stack.into_iter().all(|(&number, _)| number == 1));

    segmenter.unit = Some(0.0);
    assert!(segmenter.segment(&pile.cloud).is_err());
}

#[test]
fn the_cut_does_not_depend_on_the_threads() {
    let pile = pile();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| pile.cut())
    });
    assert!(one == three);
}

#[test]
fn a_mug_a_bowl_and_a_chair_stay_whole() {
    let mut chair = on_legs([0.45, 0.45, 0.45]);
    chair.extend([-0.2, 0.2].map(|x| block([x, 0.2, 0.45], [0.04, 0.04, 0.2], 0.0)));
    chair.push(block([0.0, 0.2, 0.65], [0.45, 0.03, 0.25], 0.0));
    for (thing, range, is_small) in [
        (mug([0.0; 3]), 0.5, true),
        (bowl([0.0; 3]), 0.6, true),
        (chair, 1.6, false),
    ] {
        for [x, y, z] in [[0.0, -1.0, 0.8], [0.8, -0.7, 0.6], [-0.5, 0.6, 1.0]] {
            let alone = view(
                &[floor(), thing.clone()],
                [x, y, z].map(|x| x * range),
                [0.0, 0.0, 0.15 * range],
            );
            let scene = alone.cut();
            alone.assert_found_in(&scene);
            assert_eq!(scene.objects[0].is_small, is_small);
        }
    }
}

#[test]
fn a_table_is_a_support_from_close_by_and_an_object_from_afar() {
    let table = on_legs([1.0, 0.6, 0.72]);
    let mut things = vec![
        [floor(), table.clone()].concat(),
        vec![block([-0.25, 0.1, 0.72], [0.16, 0.06, 0.22], 0.5)],
        mug([0.05, -0.1, 0.72]),
        can([0.3, 0.1, 0.72], 0.12),
        vec![block([0.85, 0.1, 0.0], [0.3, 0.2, 0.2], 0.4)],
    ];
    // The table has most of the first view, and the floor most of the second.
    for eye in [[0.1, -0.65, 1.35], [0.3, -1.2, 1.7]] {
        let close = view(&things, eye, [0.15, 0.0, 0.65]);
        let scene = close.cut();
        close.assert_found_in(&scene);
        let feet = scene
            .objects
            .iter()
            .map(|object| object.center[2] - object.size[2] / 2.0);
        assert_eq!(feet.filter(|foot| (foot - 0.72).abs() < 0.005).count(), 3);
    }
    things[0] = floor();
    things.push(table);
    let far = view(&things, [0.6, -2.0, 1.9], [0.2, 0.0, 0.5]);
    far.assert_found_in(&far.cut());
}

#[test]
fn the_things_on_shelves_are_objects_and_the_shelves_are_not() {
    let mut shelves = floor();
    shelves.push(block([0.0, 0.16, 0.0], [0.9, 0.02, 1.5], 0.0));
    shelves.extend([-0.45, 0.45].map(|x| block([x, 0.0, 0.0], [0.02, 0.3, 1.5], 0.0)));
    shelves.extend([0.05, 0.45, 0.85].map(|z| block([0.0, 0.0, z], [0.9, 0.3, 0.02], 0.0)));
    let mut things = vec![shelves];
    for z in [0.07, 0.47, 0.87] {
        things.extend([
            can([-0.25, -0.05, z], 0.15),
            vec![block([0.2, -0.04, z], [0.15, 0.06, 0.18], 0.4)],
        ]);
    }
    let shelved = view(&things, [0.1, -1.2, 1.3], [0.0, 0.0, 0.6]);
    shelved.assert_found_in(&shelved.cut());
}

#[test]
fn a_box_follows_a_carton_s_faces_whatever_the_seed() {
    // The camera is under the carton's top, so it sees two sides, whose footprint is a triangle.
    for yaw in [0.4_f32, 0.8, 2.1] {
        let carton = view(
            &[floor(), vec![block([0.0; 3], [0.16, 0.1, 0.35], yaw)]],
            [0.0, -0.7, 0.3],
            [0.0, 0.0, 0.1],
        );
        for seed in 0..3 {
            let mut segmenter = Segmenter::default();
            segmenter.seed = seed;
            let object = &segmenter.segment(&carton.cloud).unwrap().objects[0];
            let [x, y, _] = object.axes[0].map(|x| x as f32);
            assert!(
                (x * yaw.sin() - y * yaw.cos()).abs() < 0.02,
                "{yaw}: {x} {y}"
            );
            let errors = object
                .size
                .iter()
                .zip([0.16, 0.1, 0.35])
                .map(|(found, side)| (found - side).abs());
            assert!(errors.fold(0.0, f64::max) < 0.01, "{:?}", object.size);
        }
    }
}
