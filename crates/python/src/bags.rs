//! ROS 2 bags.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use gestalt3d::formats::{self, Bag};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::error::Result;
use crate::files::{Reading, Shape};
use crate::threads::run;

#[derive(IntoPyObject)]
pub struct Topic {
    name: String,
    message_type: String,
    messages: u64,
    readable: bool,
}

#[pyfunction]
pub fn topics(py: Python, path: PathBuf) -> Result<Vec<Topic>> {
    let topic = |topic: &formats::Topic| Topic {
        name: topic.name.clone(),
        message_type: topic.message_type.clone(),
        messages: topic.messages,
        readable: topic.readable,
    };
    run(py, || {
        Ok(Bag::open(&path)?.topics().iter().map(topic).collect())
    })
}

#[derive(IntoPyObject)]
struct Header {
    index: u64,
    topic: String,
    stamp: f64,
    stamp_ns: i64,
    frame_id: String,
}

/// A bag's frames, each read when it is asked for.
#[pyclass(frozen, module = "gestalt3d._native")]
pub struct Frames(Mutex<formats::Frames>);

#[pymethods]
impl Frames {
    #[new]
    fn new(py: Python, path: PathBuf, reading: &Reading) -> Result<Self> {
        run(py, || {
            Ok(Self(Bag::open(&path)?.frames(&reading.0)?.into()))
        })
    }

    fn next(&self, py: Python) -> Result<Option<(Shape, Header)>> {
        // A thread that waited for its turn inside the pool could hold up the one that it waits for.
        let mut frames = (self.0.lock_py_attached(py)).unwrap_or_else(PoisonError::into_inner);
        let frames = &mut *frames;
        run(py, || {
            Ok(frames.next().transpose()?.map(|frame| {
                let header = Header {
                    stamp: frame.header.stamp(),
                    index: frame.header.index,
                    topic: frame.header.topic,
                    stamp_ns: frame.header.stamp_ns,
                    frame_id: frame.header.frame_id,
                };
                (frame.contents.into(), header)
            }))
        })
    }
}
