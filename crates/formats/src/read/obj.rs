//! OBJ: the vertices and faces of all groups together. Materials are never opened.

use super::faces::Faces;
use super::line::Line;
use super::source::Source;
use crate::error::{Cause, Place, Result, excerpt, malformed};
use crate::{Contents, Format, Positions};

#[derive(Default)]
struct Object {
    points: Vec<[f64; 3]>,
    normals: Vec<[f32; 3]>,
    faces: Faces,
    corners: Vec<u32>,
    /// The highest vertex that a face names, and where. It may be defined further down.
    highest: Option<(i64, Place)>,
    shades: Vec<[f32; 3]>,
    curved: bool,
}

pub fn read(mut source: Source) -> Result<Contents> {
    let mut object = Object::default();
    let mut joined = Vec::new();
    while let Some(line) = source.line()? {
        // A backslash continues a statement, unless it ends a name, as a Windows folder's does.
        let continues = !joined.is_empty()
            || matches!(
                { line }.word(),
                Some(
                    b"v" | b"vn"
                        | b"vt"
                        | b"f"
                        | b"l"
                        | b"p"
                        | b"curv"
                        | b"curv2"
                        | b"surf"
                        | b"parm"
                        | b"trim"
                        | b"hole"
                )
            );
        match line
            .text
            .trim_ascii_end()
            .strip_suffix(b"\\")
            .filter(|_| continues)
        {
            Some(part) => joined.extend(part.iter().chain(b" ")),
            None if joined.is_empty() => object.statement(line)?,
            None => {
                joined.extend(line.text);
                object.statement(Line {
                    text: &joined,
                    ..line
                })?;
                joined.clear();
            }
        }
    }
    if !joined.is_empty() {
        return Err(malformed!("the file is cut short: its last line ends in a backslash").into());
    }

    let vertices = object.points.len();
    match object.highest {
        Some((index, place)) if index as u64 > vertices as u64 => {
            return Err(Cause::IndexOutOfRange {
                index,
                vertices: vertices as u64,
                first: 1,
            }
            .at(place));
        }
        _ if object.curved => {
            return Err(Cause::Unsupported(
                "the file has free-form surfaces; export it as polygons".into(),
            )
            .into());
        }
        _ => {}
    }
    let mut contents = Contents::new(Positions::Double(object.points));
    contents.triangles = object.faces.triangulate(&contents.positions)?;
    // Faces pick their own normals. Only a cloud's go with its vertices, in order.
    if contents.triangles.is_empty() && object.normals.len() == vertices {
        contents.normals = Some(object.normals);
    } else if !object.normals.is_empty() {
        contents.unread.push("normals".into());
    }
    if !object.shades.is_empty() {
        object.shades.resize(vertices, [f32::NAN; 3]);
        contents.shades = Some(object.shades);
    }
    Ok(contents)
}

impl Object {
    fn statement(&mut self, mut line: Line) -> Result<()> {
        match line.word().unwrap_or_default() {
            b"v" => {
                self.points.push(line.point()?);
                // One more number is a weight, which only free-form surfaces use.
                if { line }.skip_numbers()? >= 3 {
                    self.shades.resize(self.points.len() - 1, [f32::NAN; 3]);
                    self.shades.push(line.point()?.map(|value| value as f32));
                }
            }
            b"vn" => self.normals.push(line.point()?.map(|value| value as f32)),
            b"f" | b"fo" => self.face(line)?,
            b"surf" => self.curved = true,
            [b'v' | b'f', b'0'..=b'9', ..] => {
                return Err(line.fault(malformed!("a blank is missing after v or f")));
            }
            // Groups, materials, textures, lines, and statements that programs add of their own.
            keyword @ [b'a'..=b'z', ..]
                if keyword
                    .iter()
                    .all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_') => {}
            keyword => {
                let found = format!("{:?} is not one of its statements", excerpt(keyword));
                return Err(line.fault(Cause::WrongFormat {
                    expected: Format::Obj,
                    found,
                }));
            }
        }
        Ok(())
    }

    fn face(&mut self, line: Line) -> Result<()> {
        self.corners.clear();
        let vertices = self.points.len() as u64;
        for word in line.words() {
            let mut parts = word
                .split(|&byte| byte == b'/')
                .map(|text| Line { text, ..line });
            let index = parts.next().unwrap_or(line).integer()?;
            for mut part in parts.filter(|part| !part.text.is_empty()) {
                part.integer()?;
            }
            let from_zero = if index < 0 {
                index + vertices as i64
            } else {
                index - 1
            };
            let corner = u32::try_from(from_zero).map_err(|_| {
                line.fault(Cause::IndexOutOfRange {
                    index,
                    vertices,
                    first: 1,
                })
            })?;
            if self.highest.is_none_or(|(highest, _)| index > highest) && index > 0 {
                self.highest = Some((index, Place::Line(line.number)));
            }
            self.corners.push(corner);
        }
        if self.corners.len() < 3 {
            return Err(line.fault(malformed!(
                "the line is cut short: a face has {} corners",
                self.corners.len()
            )));
        }
        self.faces.push(&self.corners)
    }
}
