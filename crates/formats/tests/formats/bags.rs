//! ROS 2 bags that other libraries wrote. `written/bags.py` has the formulas of their values.

use std::fs;
use std::path::Path;

use gestalt3d_formats::{Bag, Contents, Frame, Listing, ReadOptions};

use crate::{assert_near, points, tree, written};

fn on(topic: &str) -> ReadOptions {
    ReadOptions {
        topic: Some(topic.into()),
        ..ReadOptions::default()
    }
}

fn bytes(name: &str) -> Vec<u8> {
    fs::read(written(name)).unwrap()
}

/// The frames and the errors in their order.
fn read(path: &Path, options: &ReadOptions) -> Vec<Result<Frame, String>> {
    let frames = match Bag::open(path).and_then(|bag| bag.frames(options)) {
        Ok(frames) => frames.collect(),
        Err(error) => vec![Err(error)],
    };
    (frames
        .into_iter()
        .map(|frame| frame.map_err(|error| error.to_string())))
    .collect()
}

fn only(bag: &str, topic: &str) -> Result<Contents, String> {
    Contents::read(written(bag), &on(topic)).map_err(|error| error.to_string())
}

/// The numbers of a frame's points that are not missing.
fn measured(count: u32) -> impl Iterator<Item = u32> {
    (0..count).filter(|&i| i != 5)
}

fn formula(frame: u64, count: u32) -> Vec<[f64; 3]> {
    let point = |i: u32| [i.into(), frame as f64 + 1.0, -f64::from(i) / 4.0];
    measured(count).map(point).collect()
}

#[track_caller]
fn assert_drive(frames: &[Result<Frame, String>], numbers: impl IntoIterator<Item = u64>) {
    let numbers = Vec::from_iter(numbers);
    assert_eq!(frames.len(), numbers.len());
    for (frame, number) in frames.iter().zip(numbers) {
        let Frame {
            header, contents, ..
        } = frame.as_ref().unwrap();
        let stamp = (1_700_000_000 + number as i64) * 1_000_000_000 + 123_456_789;
        assert_eq!((header.index, header.stamp_ns), (number, stamp));
        assert_eq!((&*header.topic, &*header.frame_id), ("/points", "lidar"));
        assert_eq!(points(contents), formula(number, 500));
    }
}

#[test]
fn every_storage_and_compression_gives_the_same_topics_and_frames() {
    for name in [
        "mcap",
        "mcap/mcap.mcap",
        "mcap-chunks",
        "mcap-file",
        "mcap-file/mcap-file.mcap.zstd",
        "mcap-message",
        "lz4.mcap",
        "sqlite",
        "sqlite/sqlite.db3",
        "sqlite-file",
    ] {
        let bag = Bag::open(written(name)).unwrap();
        let topics = (bag.topics().iter())
            .map(|own| (&*own.name, &*own.message_type, own.messages, own.readable));
        let expected = [
            ("/chatter", "std_msgs/msg/String", 6, false),
            ("/points", "sensor_msgs/msg/PointCloud2", 6, true),
        ];
        assert_eq!(Vec::from_iter(topics), expected, "{name}");
        bag.check().unwrap();
        assert_drive(&read(&written(name), &ReadOptions::default()), 0..6);
    }
}

#[test]
fn frames_are_chosen_by_number_or_by_slice() {
    let choose = |text: &str| ReadOptions {
        frames: Some(text.parse().unwrap()),
        ..on("points")
    };
    let path = written("lz4.mcap");
    for (text, numbers) in [
        ("4", &[4][..]),
        ("1:3", &[1, 2]),
        ("::4", &[0, 4]),
        ("1:99:2", &[1, 3, 5]),
    ] {
        assert_drive(&read(&path, &choose(text)), numbers.iter().copied());
        let total = Bag::open(&path)
            .unwrap()
            .frames(&choose(text))
            .unwrap()
            .total();
        assert_eq!(total, numbers.len() as u64);
    }
    for text in ["", "-1", "3:3", "::0", "1:2:3:4", "a"] {
        assert!(
            text.parse::<gestalt3d_formats::FrameRange>().is_err(),
            "{text}"
        );
    }
    assert_eq!(
        points(&Contents::read(&path, &choose("2")).unwrap()),
        formula(2, 500)
    );
    for (options, expected) in [
        (choose("6"), "run from 0 to 5"),
        (on("/points"), "there are 6; settle it with --frame N"),
        (
            on("/chatter"),
            "neither clouds nor depth; clouds or depth images are on /points",
        ),
        (on("/point"), "there is no topic"),
    ] {
        let error = Contents::read(&path, &options).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_split_bag_is_one_with_or_without_its_metadata() {
    let (first, second) = (bytes("mcap/mcap.mcap"), bytes("later/later.mcap"));
    let metadata =
        b"rosbag2_bagfile_information:\n  relative_file_paths:\n    - old/z.mcap\n    - a.mcap\n";
    let folder = tree(&[
        ("killed/run_0.mcap", &first),
        ("killed/run_1.mcap", &second),
        ("killed/run_1.mcap.zstd", b"half written"),
        ("killed/metadata.yaml", b""),
        ("listed/metadata.yaml", metadata),
        ("listed/z.mcap", &first),
        ("listed/a.mcap", &second),
        ("loose/left_0.mcap", &first),
        ("loose/right_0.mcap", &second),
        ("single/any.mcap", &first),
    ]);
    let path = |name| folder.path().join(name);
    let expected = [
        "killed",
        "listed",
        "loose/left_0.mcap",
        "loose/right_0.mcap",
        "single",
    ]
    .map(path);
    assert_eq!(Listing::of(folder.path()).shapes, expected);
    for name in ["killed", "listed"] {
        assert_drive(&read(&path(name), &ReadOptions::default()), 0..8);
    }

    fs::remove_file(path("listed/a.mcap")).unwrap();
    let frames = read(&path("listed"), &ReadOptions::default());
    assert_drive(&frames[..6], 0..6);
    assert!(matches!(&frames[6..], [Err(error)] if error.contains("a.mcap")));
}

#[test]
fn a_bag_that_is_cut_anywhere_gives_whole_frames_and_then_an_error() {
    // A file that is compressed as a whole comes in blocks that are longer than these bags.
    for (name, most) in [
        ("mcap/mcap.mcap", 6),
        ("lz4.mcap", 6),
        ("sqlite/sqlite.db3", 5),
        ("mcap-chunks/mcap-chunks.mcap", 6),
        ("sqlite-file/sqlite-file.db3.zstd", 0),
    ] {
        let (whole, folder) = (bytes(name), tree(&[]));
        let path = folder.path().join(Path::new(name).file_name().unwrap());
        let mut counts = Vec::new();
        for length in (0..whole.len())
            .step_by(whole.len() / 97)
            .chain([whole.len() - 1])
        {
            fs::write(&path, &whole[..length]).unwrap();
            let mut frames = read(&path, &ReadOptions::default());
            let error = frames.pop().unwrap().expect_err(name);
            assert!(
                length < 16 || error.contains("cut short"),
                "{length}: {error}"
            );
            assert_drive(&frames, 0..frames.len() as u64);
            assert!(Bag::open(&path).and_then(|bag| bag.check()).is_err());
            counts.push(frames.len());
        }
        assert!(
            counts.is_sorted() && counts.last() == Some(&most),
            "{name}: {counts:?}"
        );
        // Frames that share a chunk come back one by one.
        assert!(name != "mcap/mcap.mcap" || (0..=6).all(|count| counts.contains(&count)));
    }
}

#[test]
fn a_changed_byte_never_panics_and_never_passes_a_checksum() {
    for name in ["lz4.mcap", "sqlite/sqlite.db3", "depths/depths.mcap"] {
        let (whole, folder) = (bytes(name), tree(&[]));
        let path = folder.path().join(Path::new(name).file_name().unwrap());
        let options = on(if name.starts_with("depths") {
            "/a/depth"
        } else {
            "/points"
        });
        let mut refused = 0;
        for place in (0..whole.len()).step_by(whole.len() / 151) {
            let mut changed = whole.clone();
            changed[place] ^= 0x15;
            fs::write(&path, changed).unwrap();
            let frames = read(&path, &options);
            refused += usize::from(frames.iter().any(Result::is_err));
            for frame in frames.iter().flatten().filter(|_| name == "lz4.mcap") {
                assert_eq!(points(&frame.contents), formula(frame.header.index, 500));
            }
        }
        assert!(refused > 0, "{name}");
    }
}

#[test]
fn reading_a_database_leaves_its_folder_as_it_was() {
    // Bytes 18 and 19 say that it has a write-ahead log, as with ROS's `resilient` preset.
    let mut database = bytes("sqlite/sqlite.db3");
    database[18..20].fill(2);
    let folder = tree(&[("odd ?#% name.db3", &database)]);
    assert_drive(
        &read(
            &folder.path().join("odd ?#% name.db3"),
            &ReadOptions::default(),
        ),
        0..6,
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn any_layout_of_fields_gives_the_same_points() {
    for topic in ["/pcl", "/big_endian", "/padded_rows", "/odd"] {
        let contents = only("layouts", topic).unwrap();
        assert_eq!(points(&contents), formula(0, 12), "{topic}");
        let colors = Vec::from_iter(measured(12).map(|i| [i as u8, 0, 255 - i as u8]));
        assert_eq!(contents.colors().unwrap(), colors, "{topic}");
        assert_eq!(
            contents.intensity().unwrap(),
            Vec::from_iter(measured(12).map(|i| i as f32))
        );
        assert!(contents.order().rows().eq(measured(12).map(|i| i as usize)));
        assert_eq!(contents.viewpoint().is_none(), topic == "/odd");
    }
    let odd = only("layouts", "/odd").unwrap();
    assert_eq!(odd.normals().unwrap(), [[0.0, 0.0, 1.0]; 11]);
    assert_eq!(odd.unread(), ["ring"]);

    let frames = read(&written("layouts"), &on("/short"));
    assert!(
        matches!(&frames[..], [Ok(_), Err(error), Ok(_)] if error.contains("frame 1: 100 bytes of data cannot hold 12 points"))
    );
    let frames = read(&written("layouts"), &ReadOptions::default());
    assert!(
        matches!(&frames[..], [Err(error)] if error.ends_with("/pcl, /short; settle it with --topic"))
    );
}

/// What a pinhole camera with `zoom` times the recorded focal lengths makes of the depth image.
fn projected(zoom: f64) -> Vec<[f64; 3]> {
    let point = |i: u32| {
        let (column, row, z) = (
            f64::from(i % 8),
            f64::from(i / 8),
            1.0 + f64::from(i) / 100.0,
        );
        [
            (column - 3.5) * z / (20.0 * zoom),
            (row - 2.5) * z / (25.0 * zoom),
            z,
        ]
    };
    measured(48).map(point).collect()
}

#[test]
fn depth_images_find_their_camera_in_any_encoding() {
    for (topic, zoom, tolerance) in [
        ("/b/floats", 1.0, 1e-6),
        ("/b/big_endian", 1.0, 1e-6),
        ("/b/infrared", 1.0, 1e-6),
        ("/b/depth/compressedDepth", 1.0, 1e-6),
        ("/b/floats/compressedDepth", 1.0, 2e-4),
        ("/elsewhere/depth", 1.0, 1e-6),
        ("/binned/depth", 1.0, 1e-6),
        ("/lens/image_rect", 2.0, 1e-6),
    ] {
        let contents = only("depths", topic).unwrap();
        assert_near(&points(&contents), &projected(zoom), tolerance, topic);
        assert_eq!(
            (contents.order().shape(), contents.dropped()),
            (&[6, 8][..], 1)
        );
    }
    // Each CameraInfo follows its image, and the second one zooms in.
    let frames = read(&written("depths"), &on("/a/depth"));
    assert_eq!(frames.len(), 2);
    for (frame, zoom) in frames.into_iter().zip([1.0, 2.0]) {
        assert_near(
            &points(&frame.unwrap().contents),
            &projected(zoom),
            1e-6,
            "zoom",
        );
    }
    let bag = Bag::open(written("depths")).unwrap();
    let others = (bag.topics().iter())
        .filter(|topic| !topic.readable && topic.message_type.ends_with("Image"));
    assert_eq!(
        Vec::from_iter(others.map(|topic| &topic.name)),
        ["/b/infrared", "/b/picture"]
    );
}

#[test]
fn a_raw_images_points_fall_on_their_pixels_through_the_lens() {
    let distorted = |[x, y, z]: [f64; 3]| {
        let (x, y) = (x / z, y / z);
        let (r2, k1, p1) = (x * x + y * y, -0.3, -0.03);
        let radial = 1.0 + k1 * r2;
        [
            (x * radial + 2.0 * p1 * x * y) * z,
            (y * radial + p1 * (r2 + 2.0 * y * y)) * z,
            z,
        ]
    };
    let found = points(&only("depths", "/lens/image_raw").unwrap());
    assert_near(
        &Vec::from_iter(found.into_iter().map(distorted)),
        &projected(1.0),
        1e-6,
        "lens",
    );
}

#[test]
fn a_depth_image_without_a_fitting_camera_asks_for_one() {
    for (topic, expected) in [
        ("/unknown/depth", "no CameraInfo goes with"),
        (
            "/binned/other_size",
            "is for 8 x 6 pixels, and the image has 8 x 3",
        ),
    ] {
        let error = only("depths", topic).unwrap_err();
        assert!(
            error.contains(expected) && error.contains("--intrinsics"),
            "{error}"
        );
    }
    let options = ReadOptions {
        intrinsics: "60,75,3.5,2.5".parse().ok(),
        depth_unit: "cm".parse().ok(),
        ..on("/unknown/depth")
    };
    let expected = Vec::from_iter(
        projected(3.0)
            .into_iter()
            .map(|point| point.map(|value| 10.0 * value)),
    );
    assert_near(
        &points(&Contents::read(written("depths"), &options).unwrap()),
        &expected,
        1e-5,
        "given",
    );
}

#[test]
fn what_is_no_ros_2_bag_is_named() {
    let ros1 = b"#ROSBAG V2.0\n";
    let folder = tree(&[
        ("a.bag", ros1),
        ("a.mcap", ros1),
        ("b.db3", b"ply\n"),
        ("c.ply", &bytes("lz4.mcap")),
    ]);
    for (name, expected) in [
        ("a.bag", "rosbags-convert"),
        ("a.mcap", "rosbags-convert"),
        ("b.db3", "it is a PLY file"),
        ("c.ply", "--format mcap"),
    ] {
        let error = gestalt3d_formats::read(folder.path().join(name)).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}
