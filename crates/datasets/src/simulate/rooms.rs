//! Simulated depth frames of furnished rooms, with each pixel's class and piece of furniture known.

use std::{
    f32::consts::{FRAC_PI_2, PI, TAU},
    ops::Range,
};

use gestalt3d_geometry::{Camera, DepthImage, Mesh, Placement, Result, UprightBox};
use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;

use super::views::NOISE;
use crate::{
    object::{Object, Split},
    rooms::RoomFrame,
};

/// Each class's longest side from above, and its height, in metres.
const SIZES: [(&str, Range<f64>, Range<f64>); 10] = [
    ("bathtub", 1.5..1.8, 0.5..0.65),
    ("bed", 1.9..2.2, 0.7..1.3),
    ("chair", 0.45..0.65, 0.78..1.05),
    ("desk", 1.1..1.8, 0.72..0.85),
    ("dresser", 0.8..1.5, 0.8..1.3),
    ("monitor", 0.4..0.62, 0.36..0.5),
    ("night_stand", 0.42..0.62, 0.5..0.7),
    ("sofa", 1.6..2.4, 0.75..0.95),
    ("table", 1.0..2.0, 0.7..0.78),
    ("toilet", 0.62..0.75, 0.68..0.82),
];
const ALONG_WALLS: [&str; 10] = [
    "bed",
    "bed",
    "sofa",
    "sofa",
    "desk",
    "desk",
    "dresser",
    "night_stand",
    "toilet",
    "bathtub",
];
const STRUCTURE: [&str; 3] = ["floor", "ceiling", "wall"];

struct Piece<'a> {
    class: &'a str,
    mesh: &'a Mesh,
    placement: Placement,
    bounds: UprightBox,
}

/// A room while it is being furnished. Its middle is at zero.
struct Plan<'a> {
    meshes: &'a [Object<Mesh>],
    half: [f64; 2],
    pieces: Vec<Piece<'a>>,
    random: Pcg64,
}

/// A 320 × 240 view of a room that is furnished from ModelNet10's `meshes`. Chairs stand around a table or in
/// a row, and the rest along the walls. Each pixel gets the first of `classes` that is of its group and of
/// the same kind, or else of its group.
pub fn render_room(meshes: &[Object<Mesh>], classes: &[String], seed: u64) -> Result<RoomFrame> {
    let mut random = Pcg64::seed_from_u64(seed);
    let half = [(); 2].map(|()| random.random_range(1.9..3.2));
    let mut plan = Plan {
        meshes,
        half,
        pieces: Vec::new(),
        random,
    };
    plan.seat()?;
    for _ in 0..8 {
        plan.line_a_wall()?;
    }
    let camera = plan.aim()?;
    let mut image = DepthImage::new(camera)?;
    let height = plan.random.random_range(2.3..3.0);
    for (mesh, label) in shell(half, height)?.iter().zip(0..) {
        image.draw(mesh, &Placement::IDENTITY, label)?;
    }
    for (piece, label) in plan.pieces.iter().zip(STRUCTURE.len() as u32..) {
        image.draw(piece.mesh, &piece.placement, label)?;
    }
    image.add_noise(NOISE, plan.random.random())?;

    let index = |group: &str| {
        let find = |start: String| classes.iter().position(|class| class.starts_with(&start));
        find(format!("{group}/{group}"))
            .or_else(|| find(format!("{group}/")))
            .map(|index| index as u8)
    };
    let names = STRUCTURE
        .into_iter()
        .chain(plan.pieces.iter().map(|piece| piece.class));
    let labels = Vec::from_iter(names.map(index));
    let pixels = image.depths().len();
    let mut frame = RoomFrame {
        name: format!("rendered-{seed}"),
        split: Split::Train,
        up: camera.pose.matrix[2],
        camera: Camera {
            pose: Placement::IDENTITY,
            ..camera
        },
        depths: vec![0; pixels],
        labels: vec![None; pixels],
        things: Vec::new(),
        instances: vec![0; pixels],
    };
    for hit in image.hits() {
        let pixel = hit.pixel[1] * camera.size[0] + hit.pixel[0];
        frame.depths[pixel] = (1000.0 * image.depths()[pixel]) as u16;
        frame.labels[pixel] = labels[hit.label as usize];
        frame.instances[pixel] = (hit.label as u16).saturating_sub(STRUCTURE.len() as u16 - 1);
    }
    Ok(frame)
}

impl<'a> Plan<'a> {
    /// Chairs of one make, a hand's breadth or less apart, in rows on both sides of a table or without one.
    fn seat(&mut self) -> Result<()> {
        let turn =
            self.random.random_range(0..4) as f32 * FRAC_PI_2 + self.random.random_range(-0.2..0.2);
        let (sin, cos) = f64::from(turn).sin_cos();
        let at =
            |along: f64, across: f64| [along * cos - across * sin, along * sin + across * cos, 0.0];
        let (mut length, mut across) = (
            self.random.random_range(1.3..2.4),
            self.random.random_range(0.45..0.6),
        );
        if self.random.random_bool(0.7)
            && let Some(table) = self.pick("table")
        {
            let table = self.stand(table, turn, at(0.0, 0.0))?;
            let [long, short] =
                [f64::max, f64::min].map(|end| end(table.bounds.size[0], table.bounds.size[1]));
            (length, across) = (long + 0.3, short / 2.0 + self.random.random_range(0.0..0.3));
            self.pieces.push(table);
        }
        let Some(chair) = self.pick("chair") else {
            return Ok(());
        };
        for (side, facing) in [(1.0, 0.0), (-1.0, PI)] {
            let step = chair.1 + self.random.random_range(0.0..0.15);
            let count = (length / step) as usize;
            for place in 0..count {
                let foot = at(
                    step * (place as f64 - (count - 1) as f64 / 2.0),
                    side * across,
                );
                let askew = self.random.random_range(-0.25..0.25);
                let piece = self.stand(chair, turn + facing + askew, foot)?;
                self.pieces.push(piece);
            }
        }
        Ok(())
    }

    /// One more piece with its back to a wall, if there is room for it. A desk may get a monitor.
    fn line_a_wall(&mut self) -> Result<()> {
        let class = *ALONG_WALLS
            .choose(&mut self.random)
            .expect("there are classes");
        let Some(choice) = self.pick(class) else {
            return Ok(());
        };
        let wall = self.random.random_range(0..4_usize);
        let turn = wall as f32 * FRAC_PI_2;
        let (sin, cos) = f64::from(turn).sin_cos();
        let trial = self.stand(choice, turn, [0.0; 3])?.bounds;
        let reach = |[x, y]: [f64; 2]| {
            trial
                .footprint()
                .iter()
                .map(|c| c[0] * x + c[1] * y)
                .fold(0.0, f64::max)
        };
        let out =
            self.half[1 - wall % 2] - reach([-sin, cos]) - self.random.random_range(0.01..0.12);
        let along = (self.half[wall % 2] - reach([cos, sin])) * self.random.random_range(-1.0..1.0);
        let foot = [along * cos - out * sin, along * sin + out * cos, 0.0];
        let piece = self.stand(choice, turn, foot)?;
        if self
            .pieces
            .iter()
            .any(|other| other.bounds.shared_area(&piece.bounds) > 0.0)
        {
            return Ok(());
        }
        self.pieces.push(piece);
        if let Some(monitor) = self.pick("monitor").filter(|_| class == "desk") {
            let monitor = self.stand(monitor, turn, [foot[0], foot[1], choice.2])?;
            self.pieces.push(monitor);
        }
        Ok(())
    }

    /// A mesh of a class, with a length and a height.
    fn pick(&mut self, class: &str) -> Option<(&'a Object<Mesh>, f64, f64)> {
        let own = Vec::from_iter(self.meshes.iter().filter(|mesh| mesh.class == class));
        let (_, length, height) = SIZES.into_iter().find(|size| size.0 == class)?;
        let random = &mut self.random;
        Some((
            own.choose(random)?,
            random.random_range(length),
            random.random_range(height),
        ))
    }

    /// At a `turn` of 0, its back is toward y.
    fn stand(
        &self,
        (object, length, height): (&'a Object<Mesh>, f64, f64),
        turn: f32,
        foot: [f64; 3],
    ) -> Result<Piece<'a>> {
        let mesh = &object.value;
        let (unit, [x, y, _]) = Placement::standing(mesh, 1.0, 0.0, [0.0; 3])?;
        let heading = turn + FRAC_PI_2 - back_of(object, &unit, [x, y]);
        let (mut placement, size) = Placement::standing(
            mesh,
            length / x.max(y).max(0.1),
            heading,
            [foot[0], foot[1], 0.0],
        )?;
        let stretch = height / size[2].max(0.05);
        placement.matrix[2][2] *= stretch;
        placement.offset[2] = placement.offset[2] * stretch + foot[2];
        let bounds = UprightBox {
            center: foot,
            size,
            yaw: heading.into(),
        };
        Ok(Piece {
            class: &object.class,
            mesh,
            placement,
            bounds,
        })
    }

    /// From a free place at a robot's or a person's height, toward some piece.
    fn aim(&mut self) -> Result<Camera> {
        let mut position = [0.0; 3];
        for _ in 0..20 {
            let (sin, cos) = f64::from(self.random.random_range(0.0..TAU)).sin_cos();
            let out = self.random.random_range(0.8..0.97) / sin.abs().max(cos.abs());
            position = [
                cos * out * self.half[0],
                sin * out * self.half[1],
                self.random.random_range(0.6..1.7),
            ];
            if self
                .pieces
                .iter()
                .all(|piece| !piece.bounds.holds([position[0], position[1], 0.0], 0.2))
            {
                break;
            }
        }
        let [x, y] = [(); 2].map(|()| self.random.random_range(-0.9..0.9));
        Camera::KINECT
            .binned(2)
            .looking(position, [x, y, self.random.random_range(0.4..0.9)])
    }
}

/// The direction of a piece's back in its mesh. A seat's or a bed's is where it is highest, and any other's is
/// a long side.
fn back_of(object: &Object<Mesh>, unit: &Placement, [x, y]: [f64; 2]) -> f32 {
    let mesh = &object.value;
    if !["bed", "chair", "sofa", "toilet"].contains(&object.class.as_str()) {
        return if x > y { FRAC_PI_2 } else { 0.0 };
    }
    let corners = mesh
        .triangles()
        .as_flattened()
        .iter()
        .map(|&index| mesh.vertices()[index as usize]);
    let origin = mesh.origin();
    let places = Vec::from_iter(
        corners.map(|corner| unit.apply([0, 1, 2].map(|i| origin[i] + f64::from(corner[i])))),
    );
    let top = places.iter().map(|place| place[2]).fold(0.0, f64::max);
    let high = places.iter().filter(|place| place[2] > 0.85 * top);
    let (east, north) = high.fold((0.0, 0.0), |(east, north), place| {
        (east + place[0] / x, north + place[1] / y)
    });
    (f64::atan2(north, east) as f32 / FRAC_PI_2).round() * FRAC_PI_2
}

/// The floor, the ceiling and the walls.
fn shell([x, y]: [f64; 2], height: f64) -> Result<[Mesh; 3]> {
    let corners = [0.0, height].map(|z| [[-x, -y, z], [x, -y, z], [x, y, z], [-x, y, z]]);
    let quads = |quads: &[[u32; 4]]| {
        let triangles = quads
            .iter()
            .flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Mesh::new(corners.as_flattened(), triangles.collect())
    };
    let walls = [[0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];
    Ok([
        quads(&[[0, 1, 2, 3]])?,
        quads(&[[4, 5, 6, 7]])?,
        quads(&walls)?,
    ])
}
