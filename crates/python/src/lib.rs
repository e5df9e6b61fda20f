//! The module `gestalt3d._native`. It only converts arguments and results, and `../gestalt3d/` gives them
//! their Python form: `_inputs.py` puts every input into one of the few forms that [`source::Source`] takes,
//! and results go back as dictionaries with the fields of that package's classes.

mod array;
mod bags;
mod error;
mod files;
mod kernels;
mod model;
mod objects;
mod poses;
mod scenes;
mod source;
mod threads;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        bags::{Frames, topics},
        files::{Reading, convert, parse_array, read, sample},
        kernels::{Describing, cluster, describe, downsample, support_radius},
        model::{Model, bundled},
        objects::{Naming, teach, teach_folder},
        poses::{Part, register, transform},
        scenes::{Cutting, SceneModels, detect},
        threads::set_threads,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const DEFAULT_MODEL: &str = gestalt3d::DEFAULT_MODEL;

    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| gestalt3d::cli::main(arguments))
    }
}
