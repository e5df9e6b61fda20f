//! PLY: vertices, faces, triangle strips and a camera, in any order among other elements.

use super::colors;
use super::faces::{Faces, corner};
use super::line::whole;
use super::ply_header::{self, Element, Encoding};
use super::record::{self, Field, number};
use super::roles::Roles;
use super::source::{MAX_RECORD, Source};
use crate::Contents;
use crate::error::{Cause, Place, Result, malformed};

pub fn read(mut source: Source) -> Result<Contents> {
    let (encoding, elements) = ply_header::read(&mut source)?;
    let mut vertex_elements = elements.iter().filter(|element| element.name == b"vertex");
    let (Some(vertex), None) = (vertex_elements.next(), vertex_elements.next()) else {
        return Err(malformed!("the header should declare one vertex element").into());
    };
    source.room("vertices", vertex.count, 1)?;

    let mut body = Body { source, encoding };
    let (mut contents, mut faces, mut viewpoint) = (None, Faces::default(), None);
    for element in &elements {
        match &element.name[..] {
            b"vertex" => contents = Some(body.vertices(element)?),
            _ if element.count == 0 => {}
            b"face" | b"tristrips" => body.faces(element, vertex.count, &mut faces)?,
            b"camera" => viewpoint = body.camera(element)?,
            _ => body.rows(element, ("element", "elements"), None, |_| Ok(()))?,
        }
    }
    match encoding {
        Encoding::Text => body.source.expect_no_line()?,
        Encoding::Binary { .. } => body.source.expect_padding()?,
    }

    let mut contents = contents.expect("the vertex element is among the elements");
    contents.triangles = faces.triangulate(&contents.positions)?;
    contents.viewpoint = viewpoint;
    Ok(contents)
}

struct Body<'a> {
    source: Source<'a>,
    encoding: Encoding,
}

/// One element's values.
struct Row {
    place: Place,
    /// A value for each property; a list's is its length.
    values: Vec<f64>,
    /// The entries of the list that was asked for.
    list: Vec<i64>,
}

impl Body<'_> {
    fn vertices(&mut self, element: &Element) -> Result<Contents> {
        let properties = &element.properties;
        let names: Vec<&[u8]> = properties
            .iter()
            .map(|property| {
                if property.length.is_none() {
                    &property.name[..]
                } else {
                    &[]
                }
            })
            .collect();
        let datatype = |field: usize| properties[field].datatype;
        let roles = Roles::named(&names)?
            .with_color_if(|field, is_packed| colors::fits(datatype(field), is_packed));
        let mut contents = match self.encoding {
            Encoding::Binary { big_endian }
                if properties.iter().all(|property| property.length.is_none()) =>
            {
                let (fields, stride) = Field::packed(
                    properties.iter().map(|property| property.datatype),
                    big_endian,
                );
                record::read_points(
                    &mut self.source,
                    "vertices",
                    element.count,
                    &fields,
                    stride,
                    &roles,
                )?
            }
            _ => {
                let room = self
                    .source
                    .room("vertices", element.count, 2 * properties.len())?;
                let mut contents = roles
                    .contents(false, room)?
                    .with_color_type(&roles, datatype);
                self.rows(element, ("vertex", "vertices"), None, |row| {
                    let values = roles
                        .0
                        .map(|field| field.map_or(0.0, |field| row.values[field]));
                    contents.push(roles.unpack(values, datatype));
                    Ok(())
                })?;
                contents
            }
        };
        contents.unread = roles.unread(&names);
        Ok(contents)
    }

    fn faces(&mut self, element: &Element, vertices: u64, faces: &mut Faces) -> Result<()> {
        let lists = || {
            element
                .properties
                .iter()
                .enumerate()
                .filter(|(_, property)| property.length.is_some())
        };
        let (list, _) = lists()
            .find(|(_, property)| property.name.starts_with(b"vertex_ind"))
            .or_else(|| lists().next().filter(|_| lists().count() == 1))
            .ok_or_else(|| malformed!("the faces have no list named vertex_indices"))?;
        let is_strip = element.name == b"tristrips";
        let mut corners = Vec::new();
        self.rows(element, ("face", "faces"), Some(list), |row| {
            for run in row.list.split(|&index| is_strip && index == -1) {
                corners.clear();
                for &index in run {
                    corners.push(corner(index, vertices).map_err(|cause| cause.at(row.place))?);
                }
                if !is_strip {
                    faces.push(&corners)?;
                    continue;
                }
                // Every other triangle of a strip runs backwards.
                for (step, three) in corners.windows(3).enumerate() {
                    faces.push(&[three[step % 2], three[1 - step % 2], three[2]])?;
                }
            }
            Ok(())
        })
    }

    fn camera(&mut self, element: &Element) -> Result<Option<[f64; 3]>> {
        let find = |name: &[u8]| {
            element
                .properties
                .iter()
                .position(|property| property.name == name)
        };
        let fields = [find(b"view_px"), find(b"view_py"), find(b"view_pz")];
        let mut viewpoint = None;
        self.rows(element, ("camera", "cameras"), None, |row| {
            if let ([Some(x), Some(y), Some(z)], 1) = (fields, element.count) {
                viewpoint = Some([x, y, z].map(|field| row.values[field]));
            }
            Ok(())
        })?;
        Ok(viewpoint)
    }

    /// Visits each instance of an element, keeping the entries of the property `list`.
    fn rows(
        &mut self,
        element: &Element,
        (kind, what): (&'static str, &'static str),
        list: Option<usize>,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        if element.properties.is_empty() {
            return Ok(());
        }
        self.source
            .room(what, element.count, element.properties.len())?;
        let mut row = Row {
            place: Place::Line(0),
            values: vec![0.0; element.properties.len()],
            list: Vec::new(),
        };
        for index in 0..element.count {
            row.list.clear();
            let properties = element.properties.iter().zip(&mut row.values).enumerate();
            match self.encoding {
                Encoding::Text => {
                    let mut line = self.source.promised_line(what, index, element.count)?;
                    row.place = Place::Line(line.number);
                    for (field, (property, value)) in properties {
                        if property.length.is_none() {
                            *value = line.real()?;
                            continue;
                        }
                        for _ in 0..line.count()? {
                            if list == Some(field) {
                                row.list.push(line.integer()?);
                            } else {
                                line.real()?;
                            }
                        }
                    }
                    line.expect_done()?;
                }
                Encoding::Binary { big_endian } => {
                    row.place = Place::Element(kind, index + 1);
                    let cut_short = || Cause::CutShort {
                        what,
                        promised: element.count,
                        present: index,
                    };
                    for (field, (property, value)) in properties {
                        let first = property.length.unwrap_or(property.datatype);
                        let bytes = self
                            .source
                            .next_bytes(first.size())?
                            .get(..first.size())
                            .ok_or_else(cut_short)?;
                        *value = number(first, bytes, big_endian);
                        if property.length.is_none() {
                            continue;
                        }
                        let size = property.datatype.size();
                        let length = *value as usize;
                        if length as f64 != *value || length > MAX_RECORD / size {
                            return Err(
                                malformed!("a list cannot have {value} entries").at(row.place)
                            );
                        }
                        let entries = self
                            .source
                            .next_bytes(length * size)?
                            .get(..length * size)
                            .ok_or_else(cut_short)?;
                        if list == Some(field) {
                            for entry in entries.chunks_exact(size) {
                                row.list.push(
                                    whole(number(property.datatype, entry, big_endian))
                                        .map_err(|cause| cause.at(row.place))?,
                                );
                            }
                        }
                    }
                }
            }
            visit(&row)?;
        }
        Ok(())
    }
}
