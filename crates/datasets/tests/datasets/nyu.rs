//! Frames that are rendered with known boxes, and two real frames of SUN RGB-D.

use std::fs;

use gestalt3d_datasets::{Dataset, Object, Result, Split};
use gestalt3d_geometry::{Camera, Cloud, DepthImage, Mesh, Placement, rotation_about_z, transform};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::{offline, read_clouds, shared, unpack, zip};

type Files = Vec<(String, Vec<u8>)>;

/// The camera is this far above the floor.
const EYE: f64 = 1.4;

/// Something 0.8 m wide, 0.6 m deep and 0.7 m high, which faces -y before it is turned.
#[derive(Clone, Copy)]
struct Seat {
    place: [f64; 2],
    heading: f64,
}

const SEATS: [Seat; 2] = [
    Seat {
        place: [-0.6, 2.6],
        heading: 0.5,
    },
    Seat {
        place: [0.8, 3.0],
        heading: 4.0,
    },
];

impl Seat {
    fn placement(self) -> Placement {
        let (sin, cos) = self.heading.sin_cos();
        Placement {
            matrix: [[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]],
            offset: [self.place[0], self.place[1], -EYE],
        }
    }

    /// The front edge comes first, from either end.
    fn entry(self, name: &str, first_x: f64) -> Value {
        let corners = [
            [first_x, -0.3],
            [-first_x, -0.3],
            [-first_x, 0.3],
            [first_x, 0.3],
        ];
        let corners = corners.map(|[x, y]| self.placement().apply([x, y, 0.0]));
        let [x, z] = [0, 1].map(|axis| corners.map(|corner| corner[axis]));
        json!({"name": name, "polygon": [{"X": x, "Z": z, "Ymin": EYE - 0.7, "Ymax": EYE}]})
    }
}

/// A slope from the foot of the front to the top of the back.
fn seat_mesh() -> Mesh {
    let corners = [
        [-0.4, -0.3, 0.0],
        [0.4, -0.3, 0.0],
        [0.4, 0.3, 0.7],
        [-0.4, 0.3, 0.7],
    ];
    Mesh::new(&corners, vec![[0, 1, 2], [0, 2, 3]]).unwrap()
}

/// The seats on a floor, from a camera that looks down at a slope of 7 in 24.
fn depth_png() -> Vec<u8> {
    let camera = Camera::KINECT
        .binned(4)
        .looking([0.0; 3], [0.0, 24.0, -7.0]);
    let mut image = DepthImage::new(camera.unwrap()).unwrap();
    let floor = [[-20.0, 0.0, -EYE], [20.0, 0.0, -EYE], [0.0, 7.0, -EYE]];
    let floor = Mesh::new(&floor, vec![[0, 1, 2]]).unwrap();
    image.draw(&floor, &Placement::IDENTITY, 0).unwrap();
    for seat in SEATS {
        image.draw(&seat_mesh(), &seat.placement(), 1).unwrap();
    }
    let stored = |&depth: &f32| match depth.is_finite() {
        true => ((1000.0 * depth).round() as u16)
            .rotate_left(3)
            .to_be_bytes(),
        false => [0; 2],
    };
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 160, 120);
    encoder.set_depth(png::BitDepth::Sixteen);
    let pixels = Vec::from_iter(image.depths().iter().flat_map(stored));
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&pixels)
        .unwrap();
    bytes
}

fn frame(number: usize, objects: Value) -> Files {
    let files = [
        (
            "annotation3Dfinal/index.json",
            json!({"objects": objects}).to_string().into(),
        ),
        ("depth/frame.png", depth_png()),
        (
            "intrinsics.txt",
            "131.25 0 80.5 0 131.25 60.5 0 0 1\n".into(),
        ),
        (
            "extrinsics/2015.txt",
            "1 0 0 0\r\n0 0.96 0.28 0\r\n0 -0.28 0.96 0\r\n".into(),
        ),
        ("extrinsics/2014.txt", "1 0 0 0\n0 1 0 0\n0 0 1 0\n".into()),
        ("depth/._frame.png", "junk".into()),
        ("depth_bfx/frame.png", "junk".into()),
    ];
    let place = |(name, bytes)| (format!("SUNRGBD/kv1/NYUdata/NYU{number:04}/{name}"), bytes);
    files.map(place).into()
}

/// A chair in each of the frames.
fn chairs(numbers: &[usize]) -> Files {
    let chair = |&number| frame(number, json!([SEATS[0].entry("chair", 0.4)]));
    numbers.iter().flat_map(chair).collect()
}

fn read(files: &Files) -> Result<Vec<Object<Cloud>>> {
    let home = tempdir().unwrap();
    unpack(files, home.path());
    read_clouds(home.path(), Dataset::NyuV2)
}

fn names(files: &Files) -> Vec<String> {
    read(files)
        .unwrap()
        .into_iter()
        .map(|object| object.name)
        .collect()
}

#[test]
fn a_crop_holds_its_object_at_its_heading_and_the_floor_around_it() {
    let objects = json!([SEATS[0].entry("chair", 0.4), SEATS[1].entry("sofa", -0.4)]);
    let mut files = [frame(1, objects.clone()), frame(60, objects)].concat();
    files.push((
        "SUNRGBD/kv2/kinect2data/0001/intrinsics.txt".into(),
        "junk".into(),
    ));
    let objects = read(&files).unwrap();
    let home = tempdir().unwrap();
    fs::write(home.path().join("SUNRGBD.zip"), zip(&files)).unwrap();
    assert_eq!(read_clouds(home.path(), Dataset::NyuV2).unwrap(), objects);
    assert_eq!(objects.len(), 4);

    for object in objects {
        let seat = SEATS[usize::from(object.class == "sofa")];
        let heading = object.heading.unwrap();
        assert!((f64::from(heading) - seat.heading).abs() < 1e-4);
        assert_eq!(object.value.viewpoint(), Some([0.0; 3]));

        let foot = seat.placement().offset;
        let points = object.value.points().iter();
        let points = Vec::from_iter(points.map(|p| [0, 1, 2].map(|i| p[i] - foot[i] as f32)));
        // Half of 32/28 of 0.8 m is 0.457 m.
        let reach = points
            .iter()
            .map(|p| p[0].abs().max(p[1].abs()))
            .fold(0.0, f32::max);
        assert!((0.45..0.4572).contains(&reach), "{reach}");
        let posed = transform(&points, rotation_about_z(-heading));
        let (floor, slope): (Vec<&[f32; 3]>, Vec<_>) =
            posed.iter().partition(|p| p[2].abs() < 0.002);
        assert!(floor.len() > 50 && slope.len() > 50);
        for [x, y, z] in slope {
            assert!(
                x.abs() < 0.402 && (z - (y + 0.3) * 7.0 / 6.0).abs() < 0.003,
                "{x} {y} {z}"
            );
        }
    }
}

#[test]
fn only_boxes_of_the_ten_classes_with_points_in_them_become_objects() {
    let seat = SEATS[0];
    let unseen = Seat {
        place: [0.0, -3.0],
        ..seat
    };
    // Its crop has some floor, but the box itself is in the air.
    let mut afloat = Seat {
        place: [0.3, 1.9],
        ..seat
    }
    .entry("bed", 0.4);
    afloat["polygon"][0]["Ymax"] = json!(EYE - 0.05);
    let objects = json!([
        null,
        seat.entry("chair:occluded", 0.4),
        [],
        {"name": "table", "polygon": []},
        seat.entry("Night stand_:truncated:occluded", 0.4),
        seat.entry("sofa_chair", 0.4),
        {"name": "wall", "polygon": [{"X": 1}]},
        unseen.entry("desk", 0.4),
        afloat,
        seat.entry("toilet", 0.0),
    ]);
    let files = [frame(1, objects), frame(2, json!([])), chairs(&[60])].concat();
    let expected = [
        "chair/test/NYU0060_000",
        "chair/train/NYU0001_001",
        "night_stand/train/NYU0001_004",
    ];
    assert_eq!(names(&files), expected);
}

#[test]
fn a_missing_or_broken_file_is_named() {
    let triangle = r#"{"objects": [null, {"name": "bed", "polygon": [{"X": [0, 1, 1], "Z": [0, 0, 1], "Ymin": 0, "Ymax": 1}]}]}"#;
    let faults = [
        ("annotation3Dfinal/index.json", None, "holds no"),
        (
            "annotation3Dfinal/index.json",
            Some("{\"objects\": ["),
            "EOF",
        ),
        ("annotation3Dfinal/index.json", Some("{}"), "objects"),
        (
            "annotation3Dfinal/index.json",
            Some(triangle),
            "object 1: a box needs four corners",
        ),
        ("depth/", None, "holds no"),
        ("depth/frame.png", Some("not a picture"), "frame.png"),
        ("intrinsics.txt", None, "holds no"),
        (
            "intrinsics.txt",
            Some("500 0 nan 0 500 60 0 0 1"),
            "fx 0 cx",
        ),
        ("extrinsics/", None, "holds no"),
        (
            "extrinsics/2015.txt",
            Some("0 0 0 0 0 0 0 0 0 0 0 0"),
            "a rotation",
        ),
    ];
    for (file, content, problem) in faults {
        let (mut files, file) = (chairs(&[1, 60]), format!("NYU0060/{file}"));
        files.retain(|(name, _)| !name.contains(&file));
        files.extend(content.map(|text| (format!("SUNRGBD/kv1/NYUdata/{file}"), text.into())));
        let error = read(&files).unwrap_err().to_string();
        assert!(error.contains(&file) && error.contains(problem), "{error}");
    }
    assert!(
        read(&chairs(&[1]))
            .unwrap_err()
            .to_string()
            .contains("no test objects")
    );
}

#[test]
fn frames_are_split_in_runs_unless_a_list_lies_beside_the_copy() {
    let home = tempdir().unwrap();
    unpack(&chairs(&[1, 52, 53, 56, 97, 100, 101]), home.path());
    let frames = |split| {
        let objects = read_clouds(home.path(), Dataset::NyuV2)
            .unwrap()
            .into_iter();
        let side = objects.filter(|object| object.split == split);
        Vec::from_iter(side.map(|o| o.name[o.name.len() - 8..][..4].parse::<u32>().unwrap()))
    };
    let fingerprint = || offline(home.path()).find(Dataset::NyuV2)?.fingerprint();
    assert_eq!(
        (frames(Split::Train), frames(Split::Test)),
        (vec![1, 52, 101], vec![56, 97])
    );
    let in_runs = fingerprint().unwrap();

    let list = home.path().join("nyuv2-test.txt");
    fs::write(&list, "\u{feff}1\r\n0053\r\n").unwrap();
    assert_eq!(
        (frames(Split::Train), frames(Split::Test)),
        (vec![52, 56, 97, 100, 101], vec![1, 53])
    );
    assert_ne!(fingerprint().unwrap(), in_runs);
    for text in ["0\n1\n", "1.png", ""] {
        fs::write(&list, text).unwrap();
        assert!(
            fingerprint()
                .unwrap_err()
                .to_string()
                .contains("nyuv2-test.txt")
        );
    }
}

#[test]
fn real_frames_have_a_level_floor_at_a_plausible_height() {
    let Some(samples) = shared("samples/sunrgbd") else {
        return;
    };
    // One box that takes in the whole room.
    let room = json!({"X": [-4, 4, 4, -4], "Z": [0, 0, 8, 8], "Ymin": -3, "Ymax": 3});
    let annotation = json!({"objects": [{"name": "bed", "polygon": [room]}]}).to_string();
    let mut files = Files::new();
    for (sample, frame) in [
        ("img_0063", "NYU0001"),
        ("2014-12-18_11-31-54_260595134347", "NYU0060"),
    ] {
        let sample = samples.join(sample);
        let only = |folder| {
            fs::read_dir(sample.join(folder))
                .unwrap()
                .next()
                .unwrap()
                .unwrap()
                .path()
        };
        let copies = [
            ("depth/frame.png", only("depth")),
            ("extrinsics/tilt.txt", only("extrinsics")),
            ("intrinsics.txt", sample.join("intrinsics.txt")),
        ];
        files.extend(
            copies.map(|(name, path)| (format!("nyuv2/{frame}/{name}"), fs::read(path).unwrap())),
        );
        files.push((
            format!("nyuv2/{frame}/annotation3Dfinal/index.json"),
            annotation.clone().into(),
        ));
    }
    let rooms = read(&files).unwrap();
    assert_eq!(rooms.len(), 2);
    for room in rooms {
        let mut points = room.value.points().to_vec();
        points.sort_by(|a, b| a[2].total_cmp(&b[2]));
        let lowest = points[points.len() / 200][2];
        assert!((-1.8..-0.7).contains(&lowest), "{lowest}");

        // Before levelling, these floors rise by 0.20 and 0.37 m in a metre.
        points.retain(|point| point[2] < lowest + 0.08);
        points.sort_by(|a, b| a[1].total_cmp(&b[1]));
        let [near, far] = [0, 1].map(|half| {
            let half = &mut points
                .chunks(points.len().div_ceil(2))
                .nth(half)
                .unwrap()
                .to_vec();
            let ahead = half[half.len() / 2][1];
            half.sort_by(|a, b| a[2].total_cmp(&b[2]));
            [ahead, half[half.len() / 2][2]]
        });
        let slope = (far[1] - near[1]) / (far[0] - near[0]);
        assert!(near[0] > 1.0 && far[0] < 4.0, "{near:?} {far:?}");
        assert!(slope.abs() < 0.1, "{slope}");
    }
}
