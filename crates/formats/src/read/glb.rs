//! GLB: the meshes of a binary glTF's scene, each where its nodes put it.
//!
//! The `gltf` crate parses the file. Its accessors panic on a bad index, so we follow those ourselves.

use std::collections::HashSet;
use std::io::Read;

use gestalt3d_geometry::Datatype;
use gltf::json::accessor::ComponentType;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::root::Get;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Node, Root};
use gltf::scene::Transform;

use super::check_count;
use super::faces::corner;
use super::record::number;
use super::roles::Roles;
use crate::error::{Cause, Result, excerpt, malformed};
use crate::{Contents, Format};

/// An affine transform, by columns.
type Matrix = [[f64; 4]; 4];

const IDENTITY: Matrix = [
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0],
    [0.0, 0.0, 0.0, 1.0],
];

/// A required extension with one of these in its name changes only the look, or is understood.
const HARMLESS: [&str; 4] = ["material", "texture", "light", "KHR_mesh_quantization"];

/// The most primitives in a scene, counting each use of a mesh.
const MAX_PLACED: u64 = 1 << 22;

pub fn read(mut file: impl Read) -> Result<Contents> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let model = Model::parse(&bytes)?;
    let placed = model.placed()?;

    // A small file can use one mesh many times, so the size is known before any is copied.
    let (mut points, mut corners) = (0, 0);
    for (primitive, _) in &placed {
        let count = model
            .attribute(primitive, Semantic::Positions)?
            .map_or(0, |own| own.count);
        let indices = primitive
            .indices
            .map(|indices| model.array(indices))
            .transpose()?;
        points += count as u64;
        corners += indices.map_or(count, |indices| indices.count) as u64;
    }
    check_count("points", points)?;
    check_count("triangles", corners / 3)?;
    let mut contents = Roles::from_column(0, None).contents(false, points as usize)?;
    let any_has = |semantic: Semantic| {
        let key = Valid(semantic);
        placed
            .iter()
            .any(|(primitive, _)| primitive.attributes.contains_key(&key))
    };
    contents.colors = any_has(Semantic::Colors(0)).then(Vec::new);
    for (primitive, matrix) in &placed {
        model.add(primitive, matrix, &mut contents)?;
    }
    contents.up = Some([0.0, 1.0, 0.0]);
    let others = [
        ("normals", any_has(Semantic::Normals)),
        ("materials", !model.root.materials.is_empty()),
    ];
    contents.unread.extend(
        others
            .iter()
            .filter(|other| other.1)
            .map(|other| other.0.into()),
    );
    Ok(contents)
}

struct Model<'a> {
    root: Root,
    data: std::borrow::Cow<'a, [u8]>,
}

/// An accessor's elements, which all lie within `bytes`.
struct Array<'a> {
    bytes: &'a [u8],
    count: usize,
    stride: usize,
    width: usize,
    datatype: Datatype,
    /// What stands for 1.
    one: f64,
}

impl Array<'_> {
    fn value(&self, element: usize, part: usize) -> f64 {
        let start = element * self.stride + part * self.datatype.size();
        number(self.datatype, &self.bytes[start..], false) / self.one
    }

    fn vector(&self, element: usize) -> [f64; 3] {
        [0, 1, 2].map(|part| self.value(element, part))
    }
}

impl<'a> Model<'a> {
    fn parse(bytes: &'a [u8]) -> Result<Self, Cause> {
        let wrong = |found: String| Cause::WrongFormat {
            expected: Format::Glb,
            found,
        };
        let promised = match bytes.strip_prefix(b"glTF") {
            Some([_, _, _, _, size @ ..]) if size.len() >= 4 => {
                number(Datatype::U32, size, false) as u64
            }
            _ => return Err(wrong(format!("it starts with {:?}", excerpt(bytes)))),
        };
        let (what, present) = ("bytes", bytes.len() as u64);
        let whole = bytes
            .get(..promised.max(12) as usize)
            .ok_or(Cause::CutShort {
                what,
                promised,
                present,
            })?;
        if promised < 12 {
            return Err(wrong(format!("its header gives it {promised} bytes")));
        }
        let glb = gltf::Glb::from_slice(whole).map_err(|error| wrong(error.to_string()))?;
        let root = Root::from_slice(&glb.json).map_err(|error| wrong(error.to_string()))?;
        let required = root.extensions_required.iter();
        let unknown = required.filter(|name| !HARMLESS.iter().any(|word| name.contains(word)));
        let instancing = root
            .extensions_used
            .iter()
            .filter(|name| name.ends_with("gpu_instancing"));
        if let Some(name) = unknown.chain(instancing).next() {
            return Err(Cause::Unsupported(format!(
                "the extension {:?} is not read; export the model without it",
                excerpt(name.as_bytes())
            )));
        }
        let data = glb.bin.unwrap_or_default();
        Ok(Self { root, data })
    }

    fn get<T>(&self, what: &str, index: Index<T>) -> Result<&T, Cause>
    where
        Root: Get<T>,
    {
        let number = index.value();
        self.root
            .get(index)
            .ok_or_else(|| malformed!("there is no {what} {number}"))
    }

    /// The primitives of the default scene, each with the product of its nodes' transforms.
    fn placed(&self) -> Result<Vec<(&Primitive, Matrix)>, Cause> {
        let roots = match (self.root.scene, self.root.scenes.first()) {
            (Some(scene), _) => &self.get("scene", scene)?.nodes,
            (None, Some(scene)) => &scene.nodes,
            // A file without a scene is a library of meshes.
            (None, None) => {
                let primitives = self.root.meshes.iter().flat_map(|mesh| &mesh.primitives);
                return Ok(primitives.map(|primitive| (primitive, IDENTITY)).collect());
            }
        };
        let mut pending = Vec::from_iter(roots.iter().rev().map(|&node| (node, IDENTITY)));
        let (mut placed, mut seen) = (Vec::new(), HashSet::new());
        while let Some((index, parent)) = pending.pop() {
            if !seen.insert(index.value()) {
                return Err(malformed!(
                    "node {} has two parents, or is its own ancestor",
                    index.value()
                ));
            }
            let node = self.get("node", index)?;
            let matrix = own_matrix(node).map(|column| applied(&parent, column));
            if let Some(mesh) = node.mesh {
                // A skinned mesh follows its joints and not its node. It is taken as it was bound.
                let matrix = if node.skin.is_some() {
                    IDENTITY
                } else {
                    matrix
                };
                let primitives = &self.get("mesh", mesh)?.primitives;
                placed.extend(primitives.iter().map(|primitive| (primitive, matrix)));
            }
            let (what, count, limit) = ("placed primitives", placed.len() as u64, MAX_PLACED);
            if count > limit {
                return Err(Cause::TooMany { what, count, limit });
            }
            let children = node.children.iter().flatten().rev();
            pending.extend(children.map(|&child| (child, matrix)));
        }
        Ok(placed)
    }

    fn attribute(
        &self,
        primitive: &Primitive,
        semantic: Semantic,
    ) -> Result<Option<Array<'_>>, Cause> {
        let Some(&index) = primitive.attributes.get(&Valid(semantic)) else {
            return Ok(None);
        };
        match self.array(index)? {
            Array { width: ..3, .. } => {
                Err(malformed!("accessor {} should hold vectors", index.value()))
            }
            array => Ok(Some(array)),
        }
    }

    fn array(&self, index: Index<Accessor>) -> Result<Array<'_>, Cause> {
        let (accessor, name) = (self.get("accessor", index)?, index.value());
        let (Some(view), None) = (accessor.buffer_view, &accessor.sparse) else {
            return Err(Cause::Unsupported(format!(
                "accessor {name} is sparse, and only dense ones are read"
            )));
        };
        let view = self.get("buffer view", view)?;
        if view.buffer.value() > 0 || self.get("buffer", view.buffer)?.uri.is_some() {
            let advice =
                "the geometry is not in the file's binary part; export the model as one GLB";
            return Err(Cause::Unsupported(advice.into()));
        }
        let (Valid(component), Valid(shape)) = (accessor.component_type, accessor.type_) else {
            return Err(malformed!("accessor {name} has no known type"));
        };
        let (datatype, greatest) = match component.0 {
            ComponentType::I8 => (Datatype::I8, 127.0),
            ComponentType::U8 => (Datatype::U8, 255.0),
            ComponentType::I16 => (Datatype::I16, 32767.0),
            ComponentType::U16 => (Datatype::U16, 65535.0),
            ComponentType::U32 => (Datatype::U32, 1.0),
            ComponentType::F32 => (Datatype::F32, 1.0),
        };
        let (count, width) = (accessor.count.0 as usize, shape.multiplicity());
        let size = width * datatype.size();
        let stride = view.byte_stride.map_or(0, |stride| stride.0).max(size);
        let bytes = || {
            let own = self
                .data
                .get(view.byte_offset.map_or(0, |offset| offset.0 as usize)..)?;
            let own = own.get(..view.byte_length.0 as usize)?;
            let own = own.get(accessor.byte_offset.map_or(0, |offset| offset.0 as usize)..)?;
            own.get(..count.checked_mul(stride)?.saturating_sub(stride - size))
        };
        Ok(Array {
            bytes: bytes()
                .ok_or_else(|| malformed!("accessor {name} reaches past the end of its data"))?,
            count,
            stride,
            width,
            datatype,
            one: if accessor.normalized { greatest } else { 1.0 },
        })
    }

    fn add(
        &self,
        primitive: &Primitive,
        matrix: &Matrix,
        contents: &mut Contents,
    ) -> Result<(), Cause> {
        let Some(positions) = self.attribute(primitive, Semantic::Positions)? else {
            return Ok(());
        };
        let first = contents.positions.len() as u32;
        for [x, y, z] in (0..positions.count).map(|vertex| positions.vector(vertex)) {
            let [x, y, z, _] = applied(matrix, [x, y, z, 1.0]);
            contents.positions.push([x, y, z]);
        }
        if let Some(colors) = &mut contents.colors {
            if let Some(own) = self.attribute(primitive, Semantic::Colors(0))? {
                // Some programs do not say that their bytes are normalised.
                let scale = if (own.datatype, own.one) == (Datatype::U8, 1.0) {
                    1.0
                } else {
                    255.0
                };
                let color = |vertex| own.vector(vertex).map(|value| (value * scale + 0.5) as u8);
                colors.extend((0..own.count).map(color));
            }
            colors.resize(contents.positions.len(), [255; 3]);
        }

        let indices = primitive
            .indices
            .map(|indices| self.array(indices))
            .transpose()?;
        let count = indices
            .as_ref()
            .map_or(positions.count, |indices| indices.count);
        let (triangles, steps): (usize, fn(usize) -> [usize; 3]) = match primitive.mode {
            Valid(Mode::Triangles) => (count / 3, |i| [3 * i, 3 * i + 1, 3 * i + 2]),
            Valid(Mode::TriangleStrip) => (count.saturating_sub(2), |i| {
                [i, i + 1 + i % 2, i + 2 - i % 2]
            }),
            Valid(Mode::TriangleFan) => (count.saturating_sub(2), |i| [i + 1, i + 2, 0]),
            Valid(_) => return Ok(()),
            _ => return Err(malformed!("a primitive has no known mode")),
        };
        let vertex = |step: usize| {
            let index = indices
                .as_ref()
                .map_or(step as i64, |indices| indices.value(step, 0) as i64);
            corner(index, positions.count as u64).map(|corner| first + corner)
        };
        let is_mirrored = determinant(matrix) < 0.0;
        for [a, b, c] in (0..triangles).map(steps) {
            let [b, c] = if is_mirrored { [c, b] } else { [b, c] };
            contents
                .triangles
                .push([vertex(a)?, vertex(b)?, vertex(c)?]);
        }
        Ok(())
    }
}

fn own_matrix(node: &Node) -> Matrix {
    let parts = Transform::Decomposed {
        translation: node.translation.unwrap_or_default(),
        rotation: node.rotation.unwrap_or_default().0,
        scale: node.scale.unwrap_or([1.0; 3]),
    };
    let whole =
        |values: [f32; 16]| [0, 4, 8, 12].map(|first| [0, 1, 2, 3].map(|row| values[first + row]));
    let columns = node.matrix.map_or_else(|| parts.matrix(), whole);
    columns.map(|column| column.map(f64::from))
}

fn applied(matrix: &Matrix, vector: [f64; 4]) -> [f64; 4] {
    [0, 1, 2, 3].map(|row| {
        (0..4)
            .map(|column| matrix[column][row] * vector[column])
            .sum()
    })
}

fn determinant([a, b, c, _]: &Matrix) -> f64 {
    let term = |[i, j, k]: [usize; 3]| a[i] * (b[j] * c[k] - b[k] * c[j]);
    term([0, 1, 2]) + term([1, 2, 0]) + term([2, 0, 1])
}
