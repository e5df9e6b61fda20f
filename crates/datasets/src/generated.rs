//! Furniture-like shapes built from boxes. They stand on z = 0, with x from left to right and their
//! backs towards +y.

use std::path::Path;

use gestalt3d_geometry::{Mesh, Shape};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::{Object, Result, Split, source::Convert};

const TRAINING_OBJECTS: usize = 60;
const TEST_OBJECTS: usize = 20;

/// A box, as its range along x, y and z, in metres.
type Block = [[f32; 2]; 3];

/// Draws a length from a range.
type Draw<'a> = dyn FnMut(f32, f32) -> f32 + 'a;

type Builder = fn(&mut Draw) -> Vec<Block>;

const CLASSES: [(&str, Builder); 6] = [
    ("bed", bed),
    ("bookshelf", bookshelf),
    ("chair", chair),
    ("sofa", sofa),
    ("stool", stool),
    ("table", table),
];

/// Every object as its boxes. They are the same on every call.
pub(crate) fn objects() -> Vec<Object<Vec<Block>>> {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut objects = Vec::new();
    for (class, build) in CLASSES {
        for index in 0..TRAINING_OBJECTS + TEST_OBJECTS {
            let (split, side) = if index < TRAINING_OBJECTS {
                (Split::Train, "train")
            } else {
                (Split::Test, "test")
            };
            objects.push(Object {
                name: format!("{class}/{side}/{class}_{index:04}"),
                class: class.into(),
                split,
                fold: None,
                heading: Some(0.0),
                value: build(&mut |low, high| random.random_range(low..high)),
            });
        }
    }
    objects
}

pub(crate) fn read<T: Send>(convert: &Convert<T>) -> Result<Vec<Object<T>>> {
    let converted = objects().into_par_iter().map(|object| {
        let shape = Shape::Mesh(mesh(&object.value));
        Ok(object.with_value(convert(Path::new(&object.name), shape)?))
    });
    converted.collect()
}

fn mesh(blocks: &[Block]) -> Mesh {
    // Corner i has the high x, y and z where bits 0, 1 and 2 of i are set.
    const FACES: [[u32; 4]; 6] = [
        [0, 4, 6, 2],
        [1, 3, 7, 5],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 2, 3, 1],
        [4, 5, 7, 6],
    ];
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for [x, y, z] in blocks {
        let first = vertices.len() as u32;
        vertices.extend((0..8).map(|i| [x[i & 1], y[i >> 1 & 1], z[i >> 2]]));
        for [a, b, c, d] in FACES.map(|face| face.map(|corner| first + corner)) {
            triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    Mesh::new(&vertices, triangles).expect("boxes have finite corners and valid faces")
}

/// A top of the given thickness on four legs.
fn on_legs([width, depth, height]: [f32; 3], top: f32, leg: f32) -> Vec<Block> {
    let mut blocks = vec![[[0.0, width], [0.0, depth], [height - top, height]]];
    for x in [0.0, width - leg] {
        for y in [0.0, depth - leg] {
            blocks.push([[x, x + leg], [y, y + leg], [0.0, height - top]]);
        }
    }
    blocks
}

/// The same, with a board of the given height rising from the back edge.
fn with_back(size @ [width, depth, height]: [f32; 3], top: f32, leg: f32, back: f32) -> Vec<Block> {
    let mut blocks = on_legs(size, top, leg);
    blocks.push([[0.0, width], [depth - leg, depth], [height, height + back]]);
    blocks
}

fn table(draw: &mut Draw) -> Vec<Block> {
    on_legs(
        [draw(1.1, 2.0), draw(0.6, 1.0), draw(0.5, 0.8)],
        draw(0.02, 0.08),
        draw(0.04, 0.1),
    )
}

fn stool(draw: &mut Draw) -> Vec<Block> {
    let side = draw(0.3, 0.45);
    on_legs(
        [side, side, draw(0.45, 0.8)],
        draw(0.02, 0.08),
        draw(0.02, 0.05),
    )
}

fn chair(draw: &mut Draw) -> Vec<Block> {
    let seat = [draw(0.4, 0.55), draw(0.4, 0.55), draw(0.4, 0.5)];
    with_back(seat, draw(0.02, 0.08), draw(0.02, 0.06), draw(0.3, 0.6))
}

fn bed(draw: &mut Draw) -> Vec<Block> {
    let frame = [draw(0.9, 1.7), draw(1.9, 2.2), draw(0.4, 0.6)];
    with_back(frame, draw(0.2, 0.35), draw(0.05, 0.12), draw(0.25, 0.6))
}

fn sofa(draw: &mut Draw) -> Vec<Block> {
    let seat @ [width, depth, height] = [draw(1.4, 2.4), draw(0.75, 1.0), draw(0.35, 0.45)];
    let (thickness, arm) = (draw(0.12, 0.25), draw(0.12, 0.28));
    let mut blocks = with_back(seat, draw(0.25, 0.33), thickness, draw(0.3, 0.5));
    for x in [0.0, width - thickness] {
        blocks.push([
            [x, x + thickness],
            [0.0, depth - thickness],
            [height, height + arm],
        ]);
    }
    blocks
}

fn bookshelf(draw: &mut Draw) -> Vec<Block> {
    let [width, depth, height] = [draw(0.6, 1.4), draw(0.25, 0.4), draw(1.2, 2.1)];
    let (board, gaps) = (draw(0.02, 0.04), draw(3.0, 7.0) as usize);
    let mut blocks = vec![[[0.0, width], [depth - board, depth], [0.0, height]]];
    blocks.extend([0.0, width - board].map(|x| [[x, x + board], [0.0, depth], [0.0, height]]));
    for shelf in 0..=gaps {
        let z = (height - board) * shelf as f32 / gaps as f32;
        blocks.push([[0.0, width], [0.0, depth], [z, z + board]]);
    }
    blocks
}
