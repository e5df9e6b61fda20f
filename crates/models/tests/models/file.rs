use std::fs;

use gestalt3d_models::{Array, Arrays, Calibration, Design, Format, Known, Model, Provenance};

use crate::{architecture, small_sets};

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
    let provenance = Provenance {
        method: "learned".into(),
        accuracy: Some(1.5),
        ..Default::default()
    };
    let calibration = Calibration {
        temperature: 0.7,
        known: Some(Known::around([(&[0.3; 8][..], 0)]).limited(vec![0.2])),
    };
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
        version: 3,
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
