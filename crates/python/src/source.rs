//! The forms in which a shape arrives. Arrays are copied, so other threads may go on to change them.

use std::path::{Path, PathBuf};

use gestalt3d::formats::{
    Arrays, Cause, FileOrder, Kind, PointCloud2, PointField, Positions, check_output,
};
use gestalt3d::{Cloud, Contents, Input, ReadOptions};
use numpy::{
    Element, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::error::{Failure, Result, explained};

pub enum Source {
    File(PathBuf),
    Arrays(Box<Arrays>),
    Message(Message),
    /// Already offsets about an origin.
    Cloud(Box<Cloud>),
}

/// A `PointCloud2`. Each field is a name, an offset, a type and a count.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Message {
    frame_id: String,
    height: u32,
    width: u32,
    fields: Vec<(String, u32, u8, u32)>,
    is_bigendian: bool,
    point_step: u32,
    row_step: u32,
    #[pyo3(from_py_with = values)]
    data: Vec<u8>,
}

impl FromPyObject<'_, '_> for Source {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(if object.is_instance_of::<PyUntypedArray>() {
            Self::Arrays(points(&object)?.into())
        } else if object.is_instance_of::<PyString>() {
            Self::File(object.extract()?)
        } else if object.is_instance_of::<PyDict>() {
            Self::Message(object.extract().map_err(|_| {
                Failure::value(
                    "the message has a size, an offset or a type that no PointCloud2 can have",
                )
            })?)
        } else {
            Self::Arrays(shape(&object)?.into())
        })
    }
}

impl Source {
    /// For work that needs only a scan's measured points, and takes hardly longer than a copy of its doubles would.
    pub fn scan(object: &Bound<PyAny>) -> PyResult<Self> {
        let Ok(array) = object.cast::<PyArrayDyn<f64>>() else {
            return object.extract();
        };
        let array = array.try_readonly()?;
        let points = triples(&array)?;
        let order = FileOrder::without(points.len(), &Cloud::missing_returns(points));
        match Cloud::new(&order.kept(points)).map_err(Failure::from)? {
            cloud if cloud.is_empty() => object.extract(),
            cloud => Ok(Self::Cloud(cloud.into())),
        }
    }

    /// How many rows it has, if that is known before any work.
    pub fn rows(&self) -> Option<usize> {
        match self {
            Self::Arrays(arrays) if arrays.triangles.is_empty() => Some(arrays.positions.len()),
            _ => None,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            _ => None,
        }
    }

    /// A file must have points, as for the command. An array need not.
    pub fn contents(self) -> Result<Contents> {
        self.read(&ReadOptions::default())
    }

    pub fn read(self, options: &ReadOptions) -> Result<Contents> {
        let refusal = |cause: Cause| Failure::value(explained(&cause));
        match self {
            Self::File(path) => Ok(Contents::read(path, options)?),
            Self::Arrays(arrays) => Contents::try_from(*arrays).map_err(refusal),
            Self::Message(message) => message.decode().map_err(refusal),
            Self::Cloud(cloud) => Ok(Contents::from(&*cloud)),
        }
    }

    /// One object, which must have points.
    pub fn object(self) -> Result<Input> {
        let contents = match self {
            Self::Cloud(cloud) => return Ok(Input::from(*cloud)),
            other => other.contents()?,
        };
        match contents.dropped() {
            _ if !contents.positions().is_empty() => Ok(contents.try_into()?),
            0 => Err(Failure::value("there are no points")),
            dropped => Err(Failure::value(format_args!(
                "there are no points but {dropped} that are not finite or mark a missing return"
            ))),
        }
    }

    /// A scene, which is empty if the sensor saw nothing, and the rows that its points came from.
    pub fn scene(self) -> Result<(Input, FileOrder)> {
        let contents = match self {
            Self::File(path) => Contents::read_unless_empty(path, &ReadOptions::default())?
                .unwrap_or_else(|| Contents::from(&Cloud::default())),
            other => other.contents()?,
        };
        let order = contents.order();
        Ok((contents.try_into()?, order))
    }
}

/// Refuses an `output` that would replace one of the `inputs` or a file of another kind.
pub fn guard(output: Option<&Path>, kind: Kind, inputs: &[&Source]) -> Result<()> {
    let Some(output) = output else {
        return Ok(());
    };
    if kind == Kind::Picture && !has_extension(output, "png") {
        let name = output.display();
        return Err(Failure::value(format_args!(
            "{name}: a picture's name must end in .png"
        )));
    }
    let files = inputs.iter().filter_map(|input| input.path());
    Ok(check_output(output, kind, files)?)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

impl Message {
    fn decode(self) -> std::result::Result<Contents, Cause> {
        let field = |(name, offset, datatype, count)| PointField {
            name,
            offset,
            datatype,
            count,
        };
        PointCloud2 {
            frame_id: &self.frame_id,
            height: self.height,
            width: self.width,
            fields: &Vec::from_iter(self.fields.into_iter().map(field)),
            is_bigendian: self.is_bigendian,
            point_step: self.point_step,
            row_step: self.row_step,
            data: &self.data,
        }
        .decode()
    }
}

/// An array of either precision, with its last axis for x, y and z.
pub enum Points<'py> {
    Single(PyReadonlyArrayDyn<'py, f32>),
    Double(PyReadonlyArrayDyn<'py, f64>),
}

impl<'py> FromPyObject<'_, 'py> for Points<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(match object.cast::<PyArrayDyn<f32>>() {
            Ok(array) => Self::Single(array.try_readonly()?),
            Err(_) => Self::Double(object.extract()?),
        })
    }
}

/// The rows of a C-ordered array, in place.
pub fn triples<'a, T: Element>(array: &'a PyReadonlyArrayDyn<T>) -> PyResult<&'a [[T; 3]]> {
    Ok(array.as_slice()?.as_chunks().0)
}

fn points(object: &Bound<PyAny>) -> PyResult<Arrays> {
    let (positions, sides) = match object.extract()? {
        Points::Single(array) => (
            Positions::Single(triples(&array)?.into()),
            array.shape().to_vec(),
        ),
        Points::Double(array) => (
            Positions::Double(triples(&array)?.into()),
            array.shape().to_vec(),
        ),
    };
    let mut arrays = Arrays::from(positions);
    if let [height, width, _] = sides[..] {
        arrays.size = Some([height, width]);
    }
    Ok(arrays)
}

/// A `gestalt3d.Shape`.
fn shape(object: &Bound<PyAny>) -> PyResult<Arrays> {
    let field =
        |name: &str| Ok::<_, PyErr>(Some(object.getattr(name)?).filter(|field| !field.is_none()));
    let mut arrays = points(&object.getattr("points")?)?;
    arrays.normals = field("normals")?.as_ref().map(rows).transpose()?;
    arrays.colors = field("colors")?.as_ref().map(rows).transpose()?;
    arrays.intensity = field("intensity")?.as_ref().map(values).transpose()?;
    arrays.triangles = field("triangles")?.as_ref().map_or(Ok(Vec::new()), rows)?;
    arrays.viewpoint = object.getattr("viewpoint")?.extract()?;
    arrays.up = object.getattr("up")?.extract()?;
    Ok(arrays)
}

fn values<T: Element + Copy>(object: &Bound<PyAny>) -> PyResult<Vec<T>> {
    Ok(object
        .extract::<PyReadonlyArrayDyn<T>>()?
        .as_slice()?
        .into())
}

fn rows<T: Element + Copy>(object: &Bound<PyAny>) -> PyResult<Vec<[T; 3]>> {
    Ok(triples(&object.extract()?)?.into())
}
