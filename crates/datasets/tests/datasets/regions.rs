use gestalt3d_datasets::{Dataset, Split};
use gestalt3d_geometry::Shape;

use crate::{offline, read_clouds, shared, unpack};

const SIDE: usize = 64;

fn png(pixel: impl Fn(usize, usize) -> u16) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, SIDE as u32, SIDE as u32);
    encoder.set_depth(png::BitDepth::Sixteen);
    let pixels = (0..SIDE * SIDE).flat_map(|i| pixel(i % SIDE, i / SIDE).to_be_bytes());
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&Vec::from_iter(pixels)).unwrap();
    drop(writer);
    bytes
}

/// A wall 2 m ahead, where a pixel is 2 cm. Two night stands of 20 × 20 pixels meet only at a corner,
/// a chair of 374 pixels is too small, and a book is of no class.
fn files() -> Vec<(String, Vec<u8>)> {
    let label = |x, y| match (x, y) {
        (2..22, 2..22) | (22..42, 22..42) => 300,
        (44..61, 2..24) => 5,
        (2..62, 44..62) => 1,
        _ => 0,
    };
    let texts = [
        (
            "classes.tsv",
            "label\tname\tclass40\n1\tbook\tbooks\n5\tchair\tchair\n300\tnight stand\tnight stand\n",
        ),
        ("intrinsics.txt", "100 0 32\n0 100 32\n0 0 1\n"),
        (
            "camera_to_upright.txt",
            "# frame\n1 1 0 0 0 0 1 0 -1 0\n2 1 0 0 0 0 1 0 -1 0\n",
        ),
        ("train.txt", "0001\r\n"),
        ("test.txt", "0002\n"),
    ];
    let mut files = Vec::from_iter(texts.map(|(name, text)| (name.to_owned(), text.into())));
    for frame in ["0001", "0002"] {
        files.push((format!("depth/{frame}.png"), png(|_, _| 2000)));
        files.push((format!("label/{frame}.png"), png(label)));
    }
    files
}

#[test]
fn a_region_is_connected_large_eroded_and_upright() {
    let home = tempfile::tempdir().unwrap();
    unpack(&files(), &home.path().join("nyuv2-frames"));
    let objects = read_clouds(home.path(), Dataset::NyuV2Regions).unwrap();
    let names = Vec::from_iter(
        objects
            .iter()
            .map(|object| &object.name["night_stand/".len()..]),
    );
    assert_eq!(
        names,
        [
            "test/0002_00",
            "test/0002_01",
            "train/0001_00",
            "train/0001_01"
        ]
    );
    assert!(objects.iter().all(|object| object.value.len() == 18 * 18));
    // Its first pixel is 29 to the left of the middle, and 29 above it.
    let corner = objects[0].value.points()[0];
    assert!(
        (0..3).all(|i| (corner[i] - [-0.58, 2.0, 0.58][i]).abs() < 1e-5),
        "{corner:?}"
    );

    // 17 steps across become 19.4, which takes in one more pixel on each side.
    let source = offline(home.path()).find(Dataset::NyuV2Regions).unwrap();
    let crops = source.read_with_surroundings(|shape| match shape {
        Shape::Cloud(cloud) => Ok(cloud.len()),
        Shape::Mesh(_) => Err("a mesh"),
    });
    assert_eq!(
        Vec::from_iter(crops.unwrap().iter().map(|crop| crop.value)),
        [20 * 20; 4]
    );
}

#[test]
fn faults_name_their_file() {
    for (name, content, cause) in [
        ("test.txt", "0001", "lists frame 1 twice"),
        ("test.txt", "0003", "holds no depth/0003.png"),
        (
            "camera_to_upright.txt",
            "1 2 3",
            "camera_to_upright.txt: needs 10 numbers",
        ),
        ("camera_to_upright.txt", "", "and a vertical"),
        ("intrinsics.txt", "1", "intrinsics.txt: needs 3 numbers"),
        ("label/0002.png", "junk", "label/0002.png"),
    ] {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("nyuv2-frames");
        unpack(&files(), &folder);
        unpack(&[(name, content)], &folder);
        let error = read_clouds(home.path(), Dataset::NyuV2Regions).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

/// Needs `../shared/data`. The counts are those of `scipy.ndimage.label` on the same images.
#[test]
fn the_real_frames_give_as_many_regions_as_scipy_finds() {
    let Some(data) = shared("data") else { return };
    let source = offline(&data).find(Dataset::NyuV2Regions).unwrap();
    let objects = source.read(|_| Ok::<_, String>(())).unwrap();
    let counts =
        [Split::Train, Split::Test].map(|side| objects.iter().filter(|o| o.split == side).count());
    assert_eq!(counts, [1843, 1613]);
}
