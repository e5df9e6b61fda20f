use std::fs;

use gestalt3d_geometry::Cloud;
use gestalt3d_models::{
    Array, Arrays, Calibration, Classifier, Design, Error, Format, Known, Model, Provenance,
    Unclear, random_stream,
};
use rand::Rng;

use crate::{architecture, changed, small_sets, stored};

fn model() -> Model {
    let architecture = architecture(Design::Sets(small_sets()), 3, &[]);
    let weights = architecture.parameters().into_iter().map(|parameter| {
        let values = (0..parameter.shape.iter().product())
            .map(|i: usize| (i as f32).sin())
            .collect();
        (
            parameter.name,
            Array {
                shape: parameter.shape,
                values,
            },
        )
    });
    let provenance = changed(Provenance::default(), |p| {
        p.method = "learned".into();
        p.accuracy = Some(1.5);
    });
    let calibration = changed(Calibration::default(), |calibration| {
        calibration.temperature = 0.7;
        calibration.known = Some(Known::around([(&[0.3; 8][..], 0)]).limited(vec![0.2]));
    });
    let model = Model::new(architecture, weights.collect(), provenance).unwrap();
    model.with_calibration(calibration).unwrap()
}

#[test]
fn a_model_loads_as_it_was_saved_and_rounding_shrinks_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    let sizes = [model(), model().rounded()].map(|model| {
        model.save(&path).unwrap();
        assert_eq!(Model::load(&path).unwrap(), model);
        fs::metadata(&path).unwrap().len()
    });
    assert!(sizes[1] < sizes[0]);
}

#[test]
fn damaged_foreign_and_newer_files_are_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    let refused = |cause: &str| {
        let error = Model::load(&path).unwrap_err().to_string();
        assert!(
            error.contains(path.to_str().unwrap()) && error.contains(cause),
            "{error}"
        );
    };
    model().save(&path).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    for length in (0..bytes.len()).step_by(97) {
        fs::write(&path, &bytes[..length]).unwrap();
        refused("damaged");
    }
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&path, &bytes).unwrap();
    refused("checksum");
    fs::write(&path, b"\x02\0\0\0\0\0\0\0{}").unwrap();
    refused("a safetensors file, but not a gestalt3d model");
    Format {
        kind: "checkpoint",
        version: 1,
    }
    .write(&path, &(), &Arrays::new())
    .unwrap();
    refused("a gestalt3d checkpoint, not a model");
    Format {
        kind: "model",
        version: 5,
    }
    .write(&path, &(), &Arrays::new())
    .unwrap();
    refused("needs a newer gestalt3d");
}

#[test]
fn weights_must_fit_and_be_finite() {
    let model = model();
    let refused = |change: fn(&mut Arrays), cause: &str| {
        let mut weights = model.weights().clone();
        change(&mut weights);
        let error = Model::new(model.architecture().clone(), weights, Provenance::default());
        assert!(error.unwrap_err().to_string().contains(cause), "{cause}");
    };
    refused(
        |w| drop(w.remove("classes.bias")),
        "`classes.bias` is missing",
    );
    refused(
        |w| w.get_mut("classes.weight").unwrap().shape.reverse(),
        "has shape [8, 3]",
    );
    refused(
        |w| w.get_mut("classes.bias").unwrap().values[0] = f32::NAN,
        "not finite",
    );
}

/// The sums are of the weights' magnitudes, as Python's safetensors and NumPy give them.
#[test]
fn a_file_of_each_version_opens_whole_and_saves_as_the_same_model() {
    let folder = tempfile::tempdir().unwrap();
    for (version, classes, sum, temperature, prototypes) in [
        (1, 10, 27_246.931_603, 1.0, 0),
        (2, 2, 1_077.108_979, 34.338_615, 2),
        (3, 2, 1_073.607_725, 39.346_733, 2),
        (4, 2, 865.566_935, 1.025_886_7, 4),
    ] {
        let model = Model::load(&stored(version)).unwrap();
        let values = model.weights().values().flat_map(|array| &array.values);
        assert!((values.map(|x| f64::from(x.abs())).sum::<f64>() - sum).abs() < 1e-5);
        assert_eq!(model.architecture().classes().len(), classes);
        let Calibration { known, .. } = model.calibration();
        assert_eq!(model.calibration().temperature, temperature);
        assert_eq!(known.as_ref().map_or(0, |k| k.prototypes.len()), prototypes);
        let path = folder.path().join("model");
        model.save(&path).unwrap();
        assert_eq!(Model::load(&path).unwrap(), model);
    }
}

/// The answers are those of the release that wrote version 3.
#[test]
fn files_of_earlier_versions_give_the_answers_that_they_gave() {
    let point = |i: u32| {
        [
            (i * 37 % 101, 200.0),
            (i * 53 % 103, 400.0),
            (i * i % 107, 800.0),
        ]
        .map(|(x, by)| f64::from(x) / by)
    };
    let cloud = Cloud::new(&Vec::from_iter((0..600).map(point)))
        .unwrap()
        .into();
    for (version, label, confidence, novelty) in [
        (1, "toilet", 0.397_27, 0.0),
        (2, "box", 0.945_98, 0.484_41),
        (3, "box", 0.923_79, 0.184_13),
    ] {
        let answer = Classifier::load(stored(version))
            .unwrap()
            .classify(&cloud)
            .unwrap();
        assert_eq!(answer.label, label);
        assert!((answer.confidence - confidence).abs() < 2e-3, "{answer:?}");
        assert!(
            (answer.novelty.unwrap_or(0.0) - novelty).abs() < 2e-3,
            "{answer:?}"
        );
    }
}

#[test]
fn version_4_keeps_the_cues_and_all_of_its_calibration() {
    let model = Model::load(&stored(4)).unwrap();
    let Calibration {
        known,
        rejection,
        for_views,
        ..
    } = model.calibration().clone();
    let (known, rejection, views) = (known.unwrap(), rejection.unwrap(), for_views.unwrap());
    assert!(model.architecture().design().takes_cues());
    assert_eq!(
        known.radii,
        [0.611_103_1, 0.611_103_1, 1.789_796_5, 1.789_796_5]
    );
    assert_eq!(
        (rejection.weights, rejection.bias, rejection.limits),
        (vec![0.25; 16], -1.0, [0.5, -0.25])
    );
    assert_eq!(
        (views.temperatures, views.limits),
        (vec![1.009_806_5; 2], Some([1.5, 0.0]))
    );
    assert_eq!(views.sizes[1], [0.140_775_41, 0.129_403_16]);
}

#[test]
fn version_3_keeps_the_sizes_that_were_taught() {
    let random = &mut random_stream(0, "cube", 0);
    let points = (0..500).map(|_| random.random::<[f32; 3]>().map(|x| 100.0 * x));
    let huge = Cloud::from_points(points.collect()).unwrap().into();
    let answer = |version| Classifier::load(stored(version)).unwrap().classify(&huge);
    assert!(matches!(
        answer(3),
        Err(Error::Unclear(Unclear::Scale(200.0..500.0)))
    ));
    assert!(answer(2).unwrap().is_unknown());
}

#[test]
fn no_changed_bit_goes_unnoticed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    Model::load(&stored(3)).unwrap().save(&path).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    let tensors = 8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    for bit in (0..8 * tensors).chain((8 * tensors..8 * bytes.len()).step_by(13)) {
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(Model::parse("model", &bytes).is_err(), "bit {bit}");
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
    assert!(Model::parse("model", &bytes).is_ok());
}

#[test]
fn the_checksum_covers_the_version_and_the_names_and_shapes_of_any_kind_of_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("checkpoint");
    let format = Format {
        kind: "checkpoint",
        version: 2,
    };
    let (shape, values) = (vec![2, 3], vec![0.1; 6]);
    let arrays = Arrays::from([("first".into(), Array { shape, values })]);
    format.write(&path, &[70], &arrays).unwrap();
    let bytes = fs::read(&path).unwrap();
    assert_eq!(format.parse(&path, &bytes).unwrap(), ([70], arrays));
    for (old, new) in [
        ("[70]", "[71]"),
        (r#"version\":2"#, r#"version\":1"#),
        ("first", "firsu"),
        ("[2,3]", "[3,2]"),
    ] {
        let mut bytes = bytes.clone();
        let start = bytes.windows(old.len()).position(|w| w == old.as_bytes());
        bytes[start.unwrap()..][..old.len()].copy_from_slice(new.as_bytes());
        let error = format.parse::<[u32; 1]>(&path, &bytes).unwrap_err();
        assert!(error.to_string().contains("checksum"), "{new}: {error}");
    }
}
