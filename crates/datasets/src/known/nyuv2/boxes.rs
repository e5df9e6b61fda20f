//! SUN RGB-D's boxes. Its files have X to the right, Y down and Z ahead of the levelled camera.

use std::f32::consts::TAU;

use gestalt3d_geometry::Point;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    error::{Error, Result},
    storage::location::Loaded,
};

/// A crop's side, in longest sides of its box: ORION's grid has 32 cells, and the object fills 28.
pub(crate) const CROP: f32 = 32.0 / 28.0;

/// An upright box about an object of one of ModelNet10's classes.
pub(super) struct ObjectBox {
    /// Its place in the file's `objects`, from 0.
    pub index: usize,
    pub class: &'static str,
    /// The turn from the common pose, in which the box's first edge faces -y.
    pub heading: f32,
    center: Point,
    /// From one corner of its base to the next, and on to the third.
    edges: [[f32; 2]; 2],
    height: f32,
    crop_side: f32,
}

#[derive(Deserialize)]
struct Annotation {
    objects: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Polygon {
    x: Vec<f32>,
    z: Vec<f32>,
    ymin: f32,
    ymax: f32,
}

/// Passes over deleted entries, entries without a polygon, and other classes.
pub(super) fn read(file: &Loaded) -> Result<Vec<ObjectBox>> {
    let annotation: Annotation =
        serde_json::from_str(&file.text()).map_err(|cause| Error::content(&file.path, cause))?;
    let mut boxes = Vec::new();
    for (index, object) in annotation.objects.iter().enumerate() {
        let class = object["name"].as_str().and_then(class_of);
        if let (Some(class), Some(polygon)) = (class, object["polygon"].get(0)) {
            let polygon = Polygon::deserialize(polygon).map_err(|cause| cause.to_string());
            let found = polygon.and_then(|polygon| ObjectBox::new(index, class, &polygon));
            let invalid = |cause| Error::content(&file.path, format!("object {index}: {cause}"));
            boxes.push(found.map_err(invalid)?);
        }
    }
    Ok(boxes)
}

/// Names are free text, with remarks such as `:occluded` after them. Narrower kinds, such as
/// `coffee_table` and `sofa_chair`, are classes of their own in SUN RGB-D.
fn class_of(name: &str) -> Option<&'static str> {
    let letters = name.split(':').next()?.replace([' ', '_', '-'], "");
    match &*letters.to_lowercase() {
        "nightstand" => Some("night_stand"),
        "couch" => Some("sofa"),
        name => crate::rooms::FURNITURE
            .into_iter()
            .find(|&class| class == name),
    }
}

impl ObjectBox {
    fn new(index: usize, class: &'static str, polygon: &Polygon) -> Result<Self, String> {
        let (&[x0, x1, x2, _, ..], &[y0, y1, y2, _, ..]) = (&polygon.x[..], &polygon.z[..]) else {
            return Err("a box needs four corners in X and Z".into());
        };
        let edges = [[x1 - x0, y1 - y0], [x2 - x1, y2 - y1]];
        let height = (polygon.ymax - polygon.ymin).abs();
        let sides = edges.map(|[x, y]| x.hypot(y));
        // The second edge leads away from the first.
        let [back_x, back_y] = edges[1];
        Ok(Self {
            index,
            class,
            heading: (-back_x).atan2(back_y).rem_euclid(TAU),
            center: [x0 + x2, y0 + y2, -polygon.ymin - polygon.ymax].map(|sum| sum / 2.0),
            edges,
            height,
            crop_side: CROP * height.max(sides[0]).max(sides[1]),
        })
    }

    /// Whether the point is in the box.
    pub fn holds(&self, point: Point) -> bool {
        let [x, y, z] = self.offset(point);
        let within = |&[dx, dy]: &[f32; 2]| 2.0 * (x * dx + y * dy).abs() < dx * dx + dy * dy;
        2.0 * z.abs() < self.height && self.edges.iter().all(within)
    }

    /// Whether the point is in the crop: a cube along the frame's axes. One along the box's own
    /// would give the heading away.
    pub fn is_near(&self, point: Point) -> bool {
        self.offset(point)
            .iter()
            .all(|x| 2.0 * x.abs() <= self.crop_side)
    }

    fn offset(&self, point: Point) -> Point {
        [0, 1, 2].map(|axis| point[axis] - self.center[axis])
    }
}
